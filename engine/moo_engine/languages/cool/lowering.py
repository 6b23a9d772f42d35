"""Lowers COOL statements, counting lines as the listing does."""

from __future__ import annotations

from collections.abc import Callable

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Const, Local, Lowered, Position
from moo_engine.compiler.lower.assembler import DISCARD, RETURN
from moo_engine.compiler.routine import Routine
from moo_engine.languages.cool import nodes as c
from moo_engine.languages.cool.expressions import CALL_ID, CoolExpressions
from moo_engine.languages.cool.programs import MOST_NESTED_ARMS
from moo_engine.syntax import nodes as n


def lower(routine: Routine) -> Lowered:
    """Raises CompileError if the routine's program does not parse."""
    lowering = CoolStatements(routine)
    lowering.method()
    tree = lowering.tree
    # A waiting call always has its id, caller and arguments, since ps() shows them.
    variables = tuple(dict.fromkeys([*tree.spellings, "caller", "args", CALL_ID]))
    kept = frozenset(tree.assigned if lowering.is_cell else ())
    return Lowered(lowering.code, variables, kept, False, lowering.sites, lowering.lines)


class CoolStatements(CoolExpressions):
    def __init__(self, routine: Routine) -> None:
        super().__init__(routine)
        self._loops: list[tuple[int, int]] = []  # Where `continue` and `break` go.

    def method(self) -> None:
        tree, call_id = self.tree, Local.named(CALL_ID)
        for name in tree.spellings:
            if name in tree.lent:
                self.op("or zero", [Local.named(name)], None, Local.named(name))
            elif name not in c.BUILT_IN_VARIABLES:
                self.move(Const(0), Local.named(name))
        if tree.functions & {"lock", "unlock"} or any(type(node) is c.At for node in n.walk(*tree.body)):
            self.op("new call", [], None, call_id)
        if "lock" in tree.functions:
            self.protect(lambda: self.block(tree.body), lambda: self.op("release", [call_id], None, DISCARD))
        else:
            self.block(tree.body)
        self.tick(line=max(self.line, 1))

    def block(self, body: n.Block, stacked: int = 0) -> None:
        depth = len(self.live)
        self.stacked += stacked
        for statement in body:
            self.begin_line(statement)
            self.statement(statement)
            del self.live[depth:]
        self.stacked -= stacked

    def statement(self, node: n.Statement) -> None:
        match node:
            case n.Evaluate():
                self.value(node.expression, DISCARD)
                self.tick()
            case c.Assignment():
                self.assign(node)
            case n.Return():
                value = self.value(node.value or n.Literal(node.start, node.end, 0))
                self.tick()
                self.leave(RETURN, value)
            case c.Raise():
                error = self.value(node.error)
                self.tick()
                self.unless_failed(
                    lambda: self.op("error", [error], node.error, DISCARD),
                    lambda: self.op("raise", [error], node, DISCARD),
                )
            case c.CountedExit():
                self.tick()
                self.leave(self._loops[-node.loops][node.keyword == "break"], Const(0))
            case c.CoolIf():
                self.choice(node)
            case c.For():
                self.for_loop(node)
            case n.While() | c.DoWhile():
                self.while_loop(node)
            case c.At():
                self.at(node)

    def unless_failed(self, check: Callable[[], object], rest: Callable[[], object]) -> None:
        """A statement that has no value is skipped when its error is ignored."""
        if not self.tree.ignored:
            check()
            rest()
            return
        passed = self.move(Const(0))
        with self.ignoring():
            check()
            self.move(Const(1), passed)
        with self.inside(self.branch(passed).then):
            rest()

    def assign(self, node: c.Assignment) -> None:
        key = node.variable.name.lower()
        local = Local.named(key) if key in self.tree.spellings and key != "player" else None
        if local and node.index is None:
            self.store(node.value, local)
            self.tick()
            return
        operands = self.values([node.index, node.value] if node.index else [node.value])
        self.tick()
        name = Const(node.variable.name)
        with self.ignoring():
            if local:
                self.op("set index", [local, *operands], node, local)
            elif key == "player":
                self.op("set player", operands, node, "env")
                if self.is_cell:
                    self.move("env", "onward")
            else:
                if node.index:
                    whole = self.op("property", ["this", name], node.variable)
                    operands = [self.op("set index", [whole, *operands], node)]
                self.op("assign", [Const(key), name, *operands], node, DISCARD)

    def condition(self, node: n.Expression) -> ir.Branch:
        depth = len(self.live)
        test = self.test(node)
        self.tick()
        del self.live[depth:]
        return self.branch(test)

    def choice(self, node: c.CoolIf) -> None:
        """A long chain of arms is laid out flat, each jumping to the end."""
        line = self.line
        whole = ir.Block(self.target(), []) if len(node.arms) > MOST_NESTED_ARMS else None
        outer = self.code
        if whole:
            self.code.append(whole)
            self.code = whole.body
        for place, arm in enumerate(node.arms):
            if place:
                self.begin_line(arm)
            branch = self.condition(arm.condition)
            with self.inside(branch.then):
                self.block(arm.body, 1)
            if whole:
                branch.then.append(ir.Jump(whole.done))
            else:
                self.code = branch.otherwise
        if node.otherwise is not None:
            self.line += 1
            self.tick()
            self.block(node.otherwise, 1)
        self.code = outer
        self.tick(line=line)
        self.line += 1

    def loop_body(self, again: int, done: int, body: n.Block, stacked: int) -> None:
        self._loops.append((again, done))
        self.block(body, stacked)
        self._loops.pop()
        self.line += 1

    def for_loop(self, node: c.For) -> None:
        depth, line = len(self.live), self.line
        operands = self.values([node.first, node.last] if node.last else [node.first])
        self.ticks(1 if node.last else 2)
        del self.live[depth:]
        walk, key = self.walk(), node.variable.name.lower()
        with self.ignoring() as afterwards:
            self.op("span" if node.last else "walk", operands, node if node.last else node.first, walk)
            with self.inside(afterwards):
                self.op("walk", [Const([])], None, walk)
        item = "item" if key in c.BUILT_IN_VARIABLES else Local.named(key)  # Their names never mean a method variable.
        self.code.append(loop := ir.Loop(self.target(), self.target(), [], walk, item))
        with self.inside(loop.body):
            self.tick(line=line)
            self.loop_body(loop.again, loop.done, node.body, 3)
            self.tick(line=line)

    def while_loop(self, node: n.While | c.DoWhile) -> None:
        line = self.line
        if isinstance(node, c.DoWhile):
            self.tick()
        self.code.append(loop := ir.Loop(self.target(), self.target(), []))
        with self.inside(loop.body):
            if isinstance(node, n.While):
                self.tick()
                self.condition(node.condition).otherwise.append(ir.Jump(loop.done))
                self.loop_body(loop.again, loop.done, node.body, 1)
                self.tick(line=line)
                return
            self.code.append(once := ir.Block(self.target(), []))  # `continue` goes to the test.
            with self.inside(once.body):
                self.loop_body(once.done, loop.done, node.body, 1)
            self.line -= 1
            self.begin_line(node.condition)
            self.condition(node.condition).otherwise.append(ir.Jump(loop.done))

    def at(self, node: c.At) -> None:
        time = self.move(self.value(node.time))
        self.tick()

        def fork() -> None:
            site = len(self.sites) + 1
            self.sites[site] = thread = ir.Spawn(
                self.op("new thread", [], None), time, [], Position(self.line, node), site
            )
            self.code.append(thread)
            outer = self.live, self.cleanups, self._loops, self.stacked
            self.live, self.cleanups, self._loops, self.stacked = [], [], [], len(self.tree.spellings) + 1
            with self.inside(thread.body):
                self.block(node.body)
            self.live, self.cleanups, self._loops, self.stacked = outer

        self.unless_failed(lambda: self.call("at", [time], False, node.time, DISCARD), fork)
        self.line += 1
