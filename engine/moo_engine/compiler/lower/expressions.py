"""Lowers MOO expressions, in the real server's order and at its cost in ticks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Const, Local, Operand
from moo_engine.compiler.lower.assembler import DISCARD, Assembler
from moo_engine.compiler.routine import Routine
from moo_engine.syntax import nodes as n
from moo_engine.syntax.rules import CALL_VARIABLES, COMMAND_VARIABLES

_COMPARISONS = frozenset(["==", "!=", "<", "<=", ">", ">="])

# The operators that take a tick without testing whether one is left.
UNTESTED = frozenset({"^"})


class Expressions(Assembler):
    """Each method returns the operand that holds the value. `into` is a wish, which it may ignore."""

    def __init__(self, routine: Routine, untested: frozenset[str] = UNTESTED) -> None:
        program = routine.program
        super().__init__(program.first_line)
        self.untested = untested
        self.tree, self.syntax, self.debug = program.tree(), program.syntax, routine.debug
        presets = {name.lower(): value for name, value in self.syntax.constants.items()}
        self.constants = {} if routine.is_open else {k: v for k, v in presets.items() if k not in self.tree.assigned}
        self.known = {Local.named(name) for name in (*presets, *CALL_VARIABLES, *COMMAND_VARIABLES)}
        self._indexed: list[Operand] = []  # What `$` measures.

    def value(self, node: n.Expression, into: str | None = None) -> Operand:
        depth = len(self.live)
        match node:
            case n.Literal():
                return Const(node.value)
            case n.Variable():
                return self.read(node)
            case n.Assign():
                return self.assign(node, into)
            case n.Binary(operator="&&" | "||") if into == DISCARD:
                test = self.test(node.left)
                self.tick()
                del self.live[depth:]
                branch = self.branch(test)
                with self.inside(branch.then if node.operator == "&&" else branch.otherwise):
                    self.value(node.right, DISCARD)
                return DISCARD
            case n.Binary(operator="&&" | "||"):
                result = self.store(node.left, self.temporary())
                self.tick()
                branch = self.branch(result, last_use=False)
                with self.inside(branch.then if node.operator == "&&" else branch.otherwise):
                    self.store(node.right, result)
                return result
            case n.Binary() if node.operator not in _COMPARISONS:
                operands = self.values([node.left, node.right])
                self.tick(checked=node.operator not in self.untested)
                name = node.operator
            case n.Binary() | n.Unary(operator="!"):
                name, operands = "flag", [self.test(node)]
            case n.Property():
                name, operands = "property", self.values([node.target, node.name])
                self.tick()
            case n.VerbCall():
                operands = self.values([node.target, node.name], node.arguments)
                return self.invoke(None, operands, node.arguments, node, into, depth)
            case n.Call():
                if node.name.lower() in self.syntax.functions:
                    return self.invoke(node.name.lower(), [], node.arguments, node, into, depth)
                arguments = (n.Literal(node.start, node.end, node.name), *node.arguments)
                return self.invoke("call_function", [], arguments, node, into, depth)
            case n.Index() | n.Range():
                operands = self.values([node.sequence], n.children(node)[1:])
                operands += self.subscripts(operands[0], node)
                self.tick()
                name = "index" if isinstance(node, n.Index) else "range"
            case n.ListOf():
                return self.list_of(node.items, node, into)
            case n.Unary():
                name, operands = f"unary {node.operator}", [self.value(node.operand)]
                self.tick(checked=node.operator == "-")
            case n.Conditional():
                result = self.temporary()
                test = self.test(node.condition)
                self.tick()
                self.choose(
                    test, lambda: self.store(node.consequent, result), lambda: self.store(node.alternative, result)
                )
                del self.live[depth + 1 :]
                return result
            case n.Bound():
                name, operands = "last" if node.symbol == "$" else "first", [self._indexed[-1]]
            case n.Catch():
                return self.catch(node)
            case n.MapOf():
                # The real server evaluates each value before its key.
                pairs = zip(node.items[1::2], node.items[::2], strict=True)
                operands = self.values([part for pair in pairs for part in pair])
                del self.live[depth:]
                return self.op("map", operands, node, into, len(operands))
            case _:
                raise TypeError(node)
        del self.live[depth:]
        return self.op(name, operands, node, into)

    def store(self, node: n.Expression, into: str) -> str:
        depth = len(self.live)
        self.move(self.value(node, into), into)
        del self.live[depth:]
        return into

    def test(self, node: n.Expression) -> Operand:
        """An operand that is as true as `node` is, but need not be a MOO value."""
        depth = len(self.live)
        if isinstance(node, n.Unary) and node.operator == "!":
            name, operands = "!", [self.test(node.operand)]
        elif isinstance(node, n.Binary) and node.operator in _COMPARISONS:
            name, operands = node.operator, self.values([node.left, node.right])
        elif isinstance(node, n.Binary) and node.operator in ("&&", "||"):
            left = self.test(node.left)
            self.tick()
            del self.live[depth:]
            branch, result = self.branch(left), ir.Temporary.at(depth)
            undecided, decided = (branch.then, branch.otherwise)[:: 1 if node.operator == "&&" else -1]
            with self.inside(undecided):
                self.move(self.test(node.right), result)
            with self.inside(decided):
                self.move(Const(int(node.operator == "||")), result)
            return self.temporary()
        else:
            return self.value(node)
        self.tick()
        del self.live[depth:]
        return self.op(name, operands, node)

    def read(self, node: n.Variable) -> Operand:
        key = node.name.lower()
        if key in self.constants:
            return Const(self.constants[key])
        if (name := Local.named(key)) not in self.known:
            if not self.debug:
                return self.op("read", [name], node, detail=node.name)
            self.op("read", [name], node, DISCARD, detail=node.name)
            self.known.add(name)
        return name

    def values(self, nodes: Sequence[n.Expression], later: Sequence[n.Node] = ()) -> list[Operand]:
        return [self.hold(self.value(node), nodes, place + 1, later) for place, node in enumerate(nodes)]

    def hold(self, operand: Operand, nodes: Sequence[n.Node], start: int = 0, later: Sequence[n.Node] = ()) -> Operand:
        """Copy a variable's value if `nodes[start:]` or `later` might assign it before the value is used."""
        at_risk = isinstance(operand, Local) and operand.key in self.tree.assigned_within
        if at_risk and any(type(node) is n.Assign for node in n.walk(*nodes[start:], *later)):
            return self.move(operand)
        return operand

    def subscripts(self, sequence: Operand, node: n.Index | n.Range, later: Sequence[n.Node] = ()) -> list[Operand]:
        self._indexed.append(sequence)
        operands = self.values([node.index] if isinstance(node, n.Index) else [node.first, node.last], later)
        self._indexed.pop()
        return operands

    def items(self, items: n.Items) -> list[Operand]:
        """The operands of a list or an argument list, which costs one tick after its first item."""
        operands: list[Operand] = []
        for place, item in enumerate(items):
            operands.append(self.hold(self.value(item.items if isinstance(item, n.Splice) else item), items, place + 1))
            if place == 0:
                self.tick()
            if isinstance(item, n.Splice) and self.debug:
                self.op("splice", operands[-1:], item, DISCARD)
        return operands

    def list_of(self, items: n.Items, node: n.Node, into: str | None = None) -> Operand:
        depth = len(self.live)
        operands = self.items(items)
        del self.live[depth:]
        return self.op("list", operands, node, into, tuple([isinstance(item, n.Splice) for item in items]))

    def invoke(
        self,
        builtin: str | None,
        operands: list[Operand],
        arguments: n.Items,
        node: n.Node,
        into: str | None,
        depth: int,
    ) -> Operand:
        packed = any(type(argument) is n.Splice for argument in arguments)
        operands += [self.list_of(arguments, node)] if packed else self.items(arguments)
        self.tick()
        del self.live[depth:]
        return self.call(builtin, operands, packed, node, into)

    def codes(self, codes: n.Items, node: n.Node) -> Operand | None:
        """The errors that a handler catches; None for all."""
        if not codes:
            return None
        if all(type(code) is n.Literal for code in codes):
            self.tick()
            return Const([code.value for code in codes if isinstance(code, n.Literal)])
        return self.list_of(codes, node)

    def if_catches(self, error: str, codes: Operand | None) -> tuple[ir.Code, ir.Code]:
        """Where to put the code for when `codes` match `error`, and for when they do not."""
        if codes is None:
            return self.code, []
        branch = self.branch(self.op("catches", [error, codes], None))
        self.live.pop()
        return branch.then, branch.otherwise

    def catch(self, node: n.Catch) -> Operand:
        result = self.temporary()
        depth = len(self.live)
        codes = self.codes(node.codes, node)
        self.tick(checked=False)
        self.code.append(attempt := ir.Try([], ir.Temporary.at(len(self.live)), []))
        with self.inside(attempt.body):
            self.store(node.body, result)
        with self.inside(attempt.handler):
            matched, unmatched = self.if_catches(self.temporary(), codes)
            unmatched.append(ir.Reraise(attempt.error))
            with self.inside(matched):
                if node.default:
                    del self.live[depth:]
                    self.store(node.default, result)
                else:
                    self.tick()
                    self.op("code", [attempt.error], node, result)
        del self.live[depth:]
        return result

    # Assignments

    def bind(self, name: str) -> str:
        self.known.add(variable := Local.named(name))
        return variable

    def assign(self, node: n.Assign, into: str | None) -> Operand:
        target = node.target
        if isinstance(target, n.Variable):
            self.store(node.value, Local.named(target.name))
            self.tick()
            return self.bind(target.name)
        if isinstance(target, n.ListOf):
            if into == DISCARD and self.assign_each(target, node.value):
                return DISCARD
            return self.scatter(target, node.value)
        if isinstance(target, n.Property):
            operands = self.values([target.target, target.name, node.value])
            self.tick()
            return self.op("set property", operands, target, into)
        return self.assign_part(node)

    def assign_part(self, node: n.Assign) -> Operand:
        """root[i][j] = value: read down to the part, then rebuild each level on the way back up."""
        path: list[n.Index | n.Range] = []
        root = node.target
        while isinstance(root, n.Index | n.Range):
            path.insert(0, root)
            root = root.sequence
        if isinstance(root, n.Property):
            owner = self.values([root.target, root.name], [node.target, node.value])
            self.tick()
            part: Operand = self.op("property", owner, root)
        else:
            part = self.hold(self.value(root), [node.target, node.value])
        levels = []
        for step in path:
            levels.append([part, *self.subscripts(part, step, [node.target, node.value])])
            if step is not path[-1]:
                part = self.op("part", levels[-1], step)
        variable = Local.named(root.name) if isinstance(root, n.Variable) else None
        value = self.value(node.value)
        part = value = self.move(value) if value == variable else value
        for step, level in zip(reversed(path), reversed(levels), strict=True):
            if isinstance(step, n.Index):
                self.tick()
            name = "set index" if isinstance(step, n.Index) else "set range"
            part = self.op(name, [*level, part], step, variable if step is path[0] else None)
        self.tick()
        if isinstance(root, n.Variable):
            self.bind(root.name)
        else:
            self.op("set property", [*owner, part], root, DISCARD)
        return value

    def assign_each(self, target: n.ListOf, source: n.Expression) -> bool:
        """The statement `{a, b} = {x, y};` needs no list. False if it is not of that form."""
        names = [item.name for item in target.items if isinstance(item, n.Variable)]
        items = source.items if isinstance(source, n.ListOf) else ()
        if not len(names) == len(target.items) == len(items) or any(type(item) is n.Splice for item in items):
            return False
        values = [self.move(each) if isinstance(each, Local) else each for each in self.items(items)]
        self.tick(checked=False)
        for name, value in zip(names, values, strict=True):
            self.move(value, self.bind(name))
        return True

    def scatter(self, target: n.ListOf, source: n.Expression) -> Operand:
        names = [_target_name(item).lower() for item in target.items]
        shape = "".join(
            ["?" if type(i) is n.OptionalTarget else "@" if type(i) is n.Splice else "r" for i in target.items]
        )
        whole = self.hold(self.value(source), [target])
        if not isinstance(whole, str) or (isinstance(whole, Local) and whole.key in names):
            whole = self.move(whole)
        self.tick(checked=False)
        counts = (shape.count("r"), None if "@" in shape else len(shape))
        if self.debug:
            self.op("scatter", [whole], target, DISCARD, counts)
            self.distribute(whole, target, names, shape)
        else:
            whole = self.op("scatter", [whole], target, None, counts)
            with self.inside(self.branch(self.op("is list", [whole], None)).then):
                self.distribute(whole, target, names, shape)
        return whole

    def distribute(self, whole: Operand, target: n.ListOf, names: list[str], shape: str) -> None:
        in_order = shape.lstrip("r").lstrip("?") in ("", "@")
        items = whole if in_order else self.op("align", [whole], None, detail=shape)
        test = self.temporary()

        def is_given(place: int) -> Operand:
            return self.op("longer", [whole], None, test, shape.count("r") + shape.count("?", 0, place))

        def take(place: int) -> None:
            self.op(
                "rest" if in_order and shape[place] == "@" else "item", [items], None, self.bind(names[place]), place
            )

        def fall_back(place: int) -> None:
            if isinstance(item := target.items[place], n.OptionalTarget) and item.default:
                self.store(item.default, Local.named(names[place]))
                self.tick()
                self.bind(names[place])

        # Defaults run last. If no name is repeated, the optional targets can wait with them.
        distinct = len(set(names)) == len(names)
        for place, kind in enumerate(shape):
            if kind != "?":
                take(place)
            elif not distinct:
                with self.inside(self.branch(is_given(place)).then):
                    take(place)
        for place, kind in enumerate(shape):
            if kind == "?":
                self.choose(is_given(place), partial(take, place) if distinct else tuple, partial(fall_back, place))


def _target_name(item: n.Expression) -> str:
    named = item.items if isinstance(item, n.Splice) else item
    assert isinstance(named, n.Variable | n.OptionalTarget)
    return named.name
