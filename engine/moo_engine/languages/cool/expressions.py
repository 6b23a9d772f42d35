"""Lowers COOL expressions. Each instruction of the original's stack machine costs one tick."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Const, Local, Operand
from moo_engine.compiler.lower.assembler import DISCARD, Assembler
from moo_engine.compiler.routine import Routine
from moo_engine.languages.cool import nodes as c
from moo_engine.languages.cool.programs import tree_of
from moo_engine.languages.cool.values import BITS
from moo_engine.syntax import nodes as n
from moo_engine.values.types import SYSTEM, wrap

STACK_SIZE = 128  # How many values one method call can hold: its variables, and each list that it is building.
CALL_ID = "0call"  # The variable that holds a method call's id, once it has one. No program can name it.

_COMPARISONS = frozenset(["==", "!=", "<", "<=", ">", ">="])


class CoolExpressions(Assembler):
    """Each method returns the operand that holds the value. `into` is a wish, which it may ignore."""

    def __init__(self, routine: Routine) -> None:
        super().__init__(routine.program.first_line)
        self.tree, self.is_cell = tree_of(routine.program), routine.program.is_cell
        self.stacked = len(self.tree.spellings) + 1  # What the original's stack would hold here.
        self._ignored = Const([*self.tree.ignored])

    def ticks(self, count: int) -> None:
        for _ in range(count):
            self.tick()

    @contextmanager
    def ignoring(self, result: str = DISCARD) -> Iterator[ir.Code]:
        """If the code inside raises an error that the method ignores, that is the `result`. Gives what then runs."""
        if not self.tree.ignored:
            yield []
            return
        self.code.append(attempt := ir.Try([], ir.Temporary.at(len(self.live) + 1), []))  # The next may be the result.
        afterwards: ir.Code = []
        with self.inside(attempt.body):
            yield afterwards
        with self.inside(attempt.handler):
            branch = self.branch(
                self.op("ignores", [attempt.error, self._ignored], None, ir.Temporary.at(len(self.live) + 2))
            )
            branch.otherwise.append(ir.Reraise(attempt.error))
            with self.inside(branch.then):
                if result != DISCARD:
                    self.op("error code", [attempt.error], None, result)
                self.code += afterwards

    def attempt(self, name: str, operands: Sequence[Operand], node: n.Node, into: str | None) -> str:
        """Add an operation that may fail."""
        result = into or self.temporary()
        with self.ignoring(result):
            self.op(name, operands, node, result)
        return result

    def value(self, node: n.Expression, into: str | None = None) -> Operand:
        depth = len(self.live)
        match node:
            case n.Literal():
                self.tick()
                return Const(self.tree.value_of(node))
            case n.Variable():
                return self.read(node, into)
            case n.Unary(operator="-", operand=n.Literal(value=int(number))):
                self.ticks(2)
                return Const(wrap(-number, BITS))
            case n.Unary(operator="-"):
                name, operands = "unary -", [self.value(node.operand)]
            case n.Binary(operator="&&" | "||"):
                return self.logical(node)
            case n.Binary() if node.operator not in _COMPARISONS:
                name, operands = node.operator, self.values([node.left, node.right])
            case n.Binary() | n.Unary():
                test = self.test(node)
                del self.live[depth:]
                return self.op("flag", [test], node, into)
            case n.Conditional():
                result = self.temporary()
                test = self.test(node.condition)
                self.ticks(2)
                self.choose(
                    test, lambda: self.store(node.consequent, result), lambda: self.store(node.alternative, result)
                )
                del self.live[depth + 1 :]
                return result
            case c.SystemVariable():
                name, operands = "property", [Const(SYSTEM), Const(node.name)]
            case c.Parents():
                name, operands = "parents", []
            case n.Index():
                name, operands = "index", self.values([node.sequence, node.index])
            case c.Slice():
                name, operands = "range", self.values(n.children(node))  # type: ignore[arg-type]
                if node.first is None or node.last is None:
                    operands.insert(1 if node.last else 2, Const(1 if node.last else 0))
            case n.ListOf():
                operands = self.items(node.items, node)
                self.tick()
                del self.live[depth:]
                return self.op("list", operands, node, into, _splices(node.items))
            case n.MapOf():
                name, operands = "map", [self.op("list", self.values(node.items), node, None, _splices(node.items))]
            case c.Send():
                operands = self.values([node.target, node.name] if node.computed else [node.target])
                if not node.computed and isinstance(node.name, n.Literal):
                    operands.append(Const(node.name.value))
                return self.invoke(None, operands, node.arguments, node, into, depth)
            case c.Pass():
                return self.invoke("pass", [Const(self.tree.ancestor(node))], node.arguments, node, into, depth)
            case n.Call():
                return self.invoke(node.name.lower(), [], node.arguments, node, into, depth)
            case _:
                raise TypeError(node)
        self.tick()
        del self.live[depth:]
        return self.attempt(name, operands, node, into)

    def store(self, node: n.Expression, into: str) -> None:
        depth = len(self.live)
        self.move(self.value(node, into), into)
        del self.live[depth:]

    def values(self, nodes: Sequence[n.Expression]) -> list[Operand]:
        """Assignment is a statement, so a variable cannot change while it waits as an operand."""
        operands = []
        for node in nodes:
            operands.append(self.value(node))
            self.stacked += 1
        self.stacked -= len(nodes)
        return operands

    def read(self, node: n.Variable, into: str | None) -> Operand:
        self.tick()
        key = node.name.lower()
        if key == "player":
            return self.op("player", [], node, into)
        if key in c.BUILT_IN_VARIABLES or key in self.tree.spellings:
            return "this" if key == "this" else Local.named(key)
        if key in self.tree.bound:
            return Const(self.tree.bound[key])
        return self.attempt("property", ["this", Const(node.name)], node, into)

    def test(self, node: n.Expression) -> Operand:
        """An operand whose Python truth is the node's truth."""
        depth = len(self.live)
        if isinstance(node, n.Binary) and node.operator in _COMPARISONS:
            operands = self.values([node.left, node.right])
            self.tick()
            del self.live[depth:]
            if node.operator in ("==", "!="):
                return self.op(node.operator, operands, node)
            return self.attempt(node.operator, operands, node, None)
        if isinstance(node, n.Binary) and node.operator in ("&&", "||"):
            return self.logical(node, as_test=True)
        if isinstance(node, n.Unary) and node.operator == "!":
            name, operand = "!", self.test(node.operand)
            self.tick()
        else:
            name, operand = "truth", self.value(node)
        del self.live[depth:]
        return self.op(name, [operand], node)

    def logical(self, node: n.Binary, *, as_test: bool = False) -> Operand:
        depth = len(self.live)
        left = self.test(node.left)
        self.ticks(2)
        del self.live[depth:]
        branch, result = self.branch(left), ir.Temporary.at(depth)
        undecided, decided = (branch.then, branch.otherwise)[:: 1 if node.operator == "&&" else -1]
        with self.inside(undecided):
            self.move(self.test(node.right) if as_test else self.value(node.right), result)
        with self.inside(decided):
            self.move(Const(int(node.operator == "||")), result)
        return self.temporary()

    def items(self, items: n.Items, node: n.Node) -> list[Operand]:
        """The operands of a list or an argument list. All of its elements must fit on the stack."""
        operands: list[Operand] = []
        spliced: list[Operand] = []
        stacked = self.stacked
        self.stacked += 1
        self.tick()
        for item in items:
            operand = self.value(item.items if isinstance(item, n.Splice) else item)
            if isinstance(item, n.Splice):
                self.tick()
                spliced.append(operand := self.splice(operand, item))
            else:
                self.stacked += 1
            operands.append(operand)
        room, self.stacked = STACK_SIZE - self.stacked, stacked
        if (spliced or room < 0) and not self.is_cell:
            self.op("fit", spliced, node, DISCARD, (len(spliced), room))
        return operands

    def splice(self, operand: Operand, node: n.Splice) -> Operand:
        if not self.tree.ignored:
            self.op("splice", [operand], node, DISCARD)
            return operand
        with self.ignoring(result := self.temporary()) as afterwards:
            self.op("splice", [operand], node, DISCARD)
            self.move(operand, result)
            with self.inside(afterwards):  # The error takes the place of the elements.
                self.op("list", [result], None, result, (False,))
        return result

    def invoke(
        self, builtin: str | None, operands: list[Operand], arguments: n.Items, node: n.Node, into: str | None,
        depth: int,
    ) -> Operand:  # fmt: skip
        given, splices = self.items(arguments, node), _splices(arguments)
        if builtin == "pass":
            given, splices, operands = [*operands, *given], (False, *splices), []
        elif builtin:  # Sending is free: the original has saved the count before it adds to it.
            self.tick()
        operands += [self.op("list", given, node, None, splices)] if any(splices) else given
        if builtin in ("lock", "unlock"):
            self.op("lend", [Local.named(CALL_ID)], None, DISCARD)
        elif builtin == "psub":
            pairs: list[Operand] = [part for name in self.tree.spellings for part in (Const(name), Local.named(name))]
            self.op("lend", [self.op("list", pairs, None, None, (False,) * len(pairs))], None, DISCARD)
        del self.live[depth:]
        result = into or ir.Temporary.at(depth)
        with self.ignoring(result):
            self.call(builtin, operands, any(splices), node, result)
        return into or self.temporary()


def _splices(items: n.Items) -> tuple[bool, ...]:
    return tuple([isinstance(item, n.Splice) for item in items])
