"""Lowers MOO statements, counting lines as the canonical listing does."""

from __future__ import annotations

from typing import NamedTuple

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Const, Local, Lowered, Position
from moo_engine.compiler.lower.assembler import DISCARD, RETURN
from moo_engine.compiler.lower.expressions import UNTESTED, Expressions
from moo_engine.compiler.routine import Routine
from moo_engine.syntax import nodes as n

# After a call of one of these, the verb may be running with other permissions.
PERMISSION_CHANGERS = frozenset(["set_task_perms", "call_function"])


def lower(routine: Routine, untested: frozenset[str] = UNTESTED) -> Lowered:
    """Raises CompileError if the routine's program does not parse."""
    lowering = Statements(routine, untested)
    tree = lowering.tree
    lowering.block(tree.body)
    variables = tuple(name for name in tree.spellings if name not in lowering.constants)
    changes_programmer = bool(tree.functions & PERMISSION_CHANGERS)
    return Lowered(
        lowering.code, variables, frozenset(tree.assigned), changes_programmer, lowering.sites, lowering.lines
    )


class _Enclosing(NamedTuple):
    names: list[str]
    loop: ir.Loop
    line: int
    checked: bool


class Statements(Expressions):
    def __init__(self, routine: Routine, untested: frozenset[str] = UNTESTED) -> None:
        super().__init__(routine, untested)
        self._loops: list[_Enclosing] = []

    def block(self, body: n.Block) -> None:
        depth = len(self.live)
        for statement in body:
            self.begin_line(statement)
            self.statement(statement)
            del self.live[depth:]

    def statement(self, node: n.Statement) -> None:
        match node:
            case n.Evaluate():
                self.value(node.expression, DISCARD)
                return
            case n.Return():
                self.leave(RETURN, self.value(node.value) if node.value else Const(0))
                return
            case n.Exit():
                self.exit(node)
                return
            case n.If():
                self.arms(node, 0)
            case n.ForList() | n.ForRange():
                self.for_loop(node)
            case n.While():
                self.while_loop(node)
            case n.Fork():
                self.fork(node)
            case n.TryExcept():
                self.try_except(node)
            case n.TryFinally():
                self.tick(checked=False)
                self.protect(lambda: self.block(node.body), lambda: self.clause(node.cleanup))
        self.line += 1  # The closing keyword.

    def clause(self, body: n.Block) -> None:
        self.line += 1
        self.block(body)

    def arms(self, node: n.If, start: int) -> None:
        """The arms of an `if` from `start` on. A long chain is cut into runs, to keep it shallow."""
        if len(node.arms) - start > 20:
            self.code.append(chain := ir.Block(self.target(), []))
            with self.inside(chain.body):
                for place, arm in enumerate(node.arms):
                    with self.inside(self.branch(self.condition(arm, place)).then):
                        self.block(arm.body)
                        self.code.append(ir.Jump(chain.done))
                self.arms(node, len(node.arms))
        elif start < len(node.arms):
            arm = node.arms[start]
            self.choose(self.condition(arm, start), lambda: self.block(arm.body), lambda: self.arms(node, start + 1))
        elif node.otherwise:
            self.clause(node.otherwise)

    def condition(self, arm: n.Arm, place: int) -> ir.Operand:
        if place:
            self.begin_line(arm)
        depth = len(self.live)
        test = self.test(arm.condition)
        self.tick()
        del self.live[depth:]
        return test

    def loop_body(self, loop: ir.Loop, names: list[str | None], line: int, body: n.Block, checked: bool = True) -> None:
        self._loops.append(_Enclosing([name.lower() for name in names if name], loop, line, checked))
        self.block(body)
        self._loops.pop()

    def for_loop(self, node: n.ForList | n.ForRange) -> None:
        depth, line = len(self.live), self.line
        key = node.key if isinstance(node, n.ForList) else None
        if isinstance(node, n.ForRange):
            name, operands = "span", self.values([node.first, node.last])
        else:
            name, operands = "walk pairs" if key else "walk", [self.value(node.items)]
        self.tick(checked=(checked := name not in self.untested))
        del self.live[depth:]
        walk = self.op(name, operands, node.items if isinstance(node, n.ForList) else node, self.walk())
        loop = ir.Loop(
            self.target(),
            self.target(),
            [],
            walk,
            ir.Temporary.at(depth + 1) if key else Local.named(node.variable),
        )
        (self.code if self.debug else self.branch(walk).then).append(loop)
        with self.inside(loop.body):
            variable = self.bind(node.variable)
            if key:
                self.op("item", [loop.item], None, variable, 0)
                self.op("item", [loop.item], None, self.bind(key), 1)
            self.loop_body(loop, [node.variable, key], line, node.body, checked)
            self.tick(line=line, checked=checked)  # The next test.

    def while_loop(self, node: n.While) -> None:
        self.code.append(loop := ir.Loop(self.target(), self.target(), []))
        with self.inside(loop.body):
            depth, line = len(self.live), self.line
            if node.variable:
                self.store(node.condition, Local.named(node.variable))
            test = self.bind(node.variable) if node.variable else self.test(node.condition)
            self.tick(checked=not node.variable)
            self.branch(test).otherwise.append(ir.Jump(loop.done))
            del self.live[depth:]
            known = set(self.known)
            self.loop_body(loop, [node.variable], line, node.body)
        self.known = known

    def exit(self, node: n.Exit) -> None:
        wanted = node.loop and node.loop.lower()
        enclosing = next(each for each in reversed(self._loops) if wanted is None or wanted in each.names)
        self.tick(checked=False)
        self.leave(enclosing.loop.done if node.keyword == "break" else enclosing.loop.again, Const(0))

    def leave(self, target: int, value: ir.Operand) -> None:
        direct = not self.cleanups or target >= self.cleanups[-1].first_target
        for enclosing in self._loops if direct and target != RETURN else ():
            if target == enclosing.loop.again and enclosing.loop.walk:
                self.tick(line=enclosing.line, checked=enclosing.checked)  # The next test of a `for`.
        super().leave(target, value)

    def fork(self, node: n.Fork) -> None:
        delay = self.move(self.value(node.delay))
        self.tick()
        task_id = self.op("new fork", [delay], node.delay)
        fork = ir.Spawn(task_id, delay, [], Position(self.line, node), len(self.sites) + 1)
        self.sites[fork.site] = fork
        with self.inside(self.code if self.debug else self.branch(task_id, last_use=False).then):
            if node.variable:
                self.move(task_id, self.bind(node.variable))
            self.code.append(fork)
            outer = self.live, self.cleanups, self._loops
            self.live, self.cleanups, self._loops = [], [], []
            with self.inside(fork.body):
                self.block(node.body)
            self.live, self.cleanups, self._loops = outer

    def try_except(self, node: n.TryExcept) -> None:
        try_line = self.line
        codes = []
        for handler, line in zip(node.handlers, _handler_lines(node, try_line), strict=True):
            self.line = line
            codes.append(self.codes(handler.codes, handler))
        self.line = try_line
        self.tick(checked=False)
        self.code.append(attempt := ir.Try([], ir.Temporary.at(len(self.live)), []))
        with self.inside(attempt.body):
            self.block(node.body)
        with self.inside(attempt.handler):
            self.temporary()
            for handler, caught in zip(node.handlers, codes, strict=True):
                matched, unmatched = self.if_catches(attempt.error, caught)
                with self.inside(matched):
                    self.begin_line(handler)
                    if handler.variable:
                        self.op("caught", [attempt.error], None, self.bind(handler.variable))
                        self.tick()
                    self.block(handler.body)
                self.code = unmatched
            self.code.append(ir.Reraise(attempt.error))


def _handler_lines(node: n.TryExcept, line: int) -> list[int]:
    """The line of each `except`, whose codes are evaluated before the body."""
    lines = []
    for body in (node.body, *[handler.body for handler in node.handlers[:-1]]):
        line += 1 + sum(map(_own_lines, n.walk(*body)))
        lines.append(line)
    return lines


def _own_lines(node: n.Node) -> int:
    match node:
        case n.If():
            return 1 + bool(node.otherwise)
        case n.Evaluate() | n.Return() | n.Exit() | n.Arm() | n.Handler():
            return 1
        case n.TryFinally():
            return 3
    return 2 if isinstance(node, n.Statement) else 0
