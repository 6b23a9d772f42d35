"""The state and the moves that lowering any language needs: temporaries, sites, loops and handlers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from moo_engine.compiler import ir
from moo_engine.compiler.ir import Code, Const, Operand, Position
from moo_engine.syntax.nodes import Node

DISCARD = "_"  # As the wanted destination of a value that nothing reads.
RETURN = -1  # As the target of an exit.


@dataclass(eq=False, repr=False)
class Cleanup:
    """A `finally` that exits must go through. `why` numbers the exit to carry on with afterwards."""

    done: int
    why: str
    value: str
    first_target: int  # Targets numbered from here on are inside it.
    exits: list[int] = field(default_factory=list)


class Assembler:
    def __init__(self, first_line: int) -> None:
        self.code: Code = []
        self.line = first_line - 1
        self.live: list[str] = []  # Temporaries are a stack.
        self.known: set[str] = set()  # The variables that are certainly set here.
        self.sites: dict[int, ir.CallOp | ir.Spawn] = {}
        self.lines: dict[int, Node] = {}
        self.cleanups: list[Cleanup] = []
        self._targets = 0

    def begin_line(self, node: Node) -> None:
        self.line += 1
        self.lines[self.line] = node
        self.code.append(ir.Line(Position(self.line, node)))

    def tick(self, *, checked: bool = True, line: int = 0) -> None:
        line = line or self.line
        self.code.append(ir.Tick(line if checked else -line))

    def temporary(self) -> ir.Temporary:
        self.live.append(name := ir.Temporary.at(len(self.live)))
        return name

    def walk(self) -> ir.Walk:
        self.live.append(name := ir.Walk(f"i{len(self.live)}"))
        return name

    def target(self) -> int:
        self._targets += 1
        return self._targets

    def op(
        self, name: str, operands: Sequence[Operand], node: Node | None, into: str | None = None, detail: Any = None
    ) -> str:
        """Add an operation whose result goes `into` a name, or a new temporary."""
        result = into or self.temporary()
        self.code.append(
            ir.Op(None if result == DISCARD else result, name, tuple(operands), Position(self.line, node), detail)
        )
        return result

    def move(self, value: Operand, into: str | None = None) -> str:
        return into if into is not None and into in (value, DISCARD) else self.op("move", [value], None, into)

    def call(self, builtin: str | None, operands: Sequence[Operand], packed: bool, node: Node, into: str | None) -> str:
        live, site = tuple(self.live), len(self.sites) + 1
        result = into or self.temporary()
        self.sites[site] = ir.CallOp(
            None if result == DISCARD else result,
            builtin,
            tuple(operands),
            packed,
            Position(self.line, node),
            site,
            live,
        )
        self.code.append(self.sites[site])
        return result

    @contextmanager
    def inside(self, code: Code) -> Iterator[None]:
        """Add to `code`, which may or may not run."""
        outer, known, depth = self.code, set(self.known), len(self.live)
        self.code = code
        yield
        self.code, self.known = outer, known
        del self.live[depth:]

    def branch(self, test: Operand, *, last_use: bool = True) -> ir.Branch:
        self.code.append(branch := ir.Branch(test, [], [], last_use and isinstance(test, ir.Temporary)))
        return branch

    def choose(self, test: Operand, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        """Exactly one of two pieces of code runs, so a variable that both set is set."""
        branch = self.branch(test)
        with self.inside(branch.then):
            then()
            known = self.known
        with self.inside(branch.otherwise):
            otherwise()
            known &= self.known
        self.known = known

    def leave(self, target: int, value: Operand) -> None:
        """Jump to `target` or RETURN `value`, by way of any `finally` in between."""
        if self.cleanups and target < self.cleanups[-1].first_target:
            cleanup = self.cleanups[-1]
            if target not in cleanup.exits:
                cleanup.exits.append(target)
            if target == RETURN:
                self.move(value, cleanup.value)
            self.move(Const(cleanup.exits.index(target) + 2), cleanup.why)
            self.code.append(ir.Jump(cleanup.done))
        else:
            self.code.append(ir.Leave(value) if target == RETURN else ir.Jump(target))

    def protect(self, body: Callable[[], object], cleanup: Callable[[], object]) -> None:
        """try body finally cleanup. Python's own `finally` would also run when the task suspends."""
        why, value = self.move(Const(0)), self.temporary()
        done = self.target()
        pending = Cleanup(done, why, value, done)
        attempt = ir.Try([], value, [], postpones=True)
        self.cleanups.append(pending)
        with self.inside(attempt.body):
            body()
        self.cleanups.pop()
        with self.inside(attempt.handler):
            self.move(Const(1), why)
        self.code.append(ir.Block(done, [attempt]) if pending.exits else attempt)
        cleanup()
        test = self.temporary()
        self.branch(self.op("same", [why, Const(1)], None, test)).then.append(ir.Reraise(value))
        for number, target in enumerate(pending.exits, 2):
            with self.inside(self.branch(self.op("same", [why, Const(number)], None, test)).then):
                self.leave(target, value)
