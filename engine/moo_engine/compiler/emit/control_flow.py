"""Writes lowered control flow as Python, and settles ticks.

Ticks pile up at compile time and are paid all at once before anything that could show the
count: a call, a write, a jump or a return. An error pays for those still owed from `places`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from moo_engine.compiler import ir
from moo_engine.compiler.ir import DEAREST, Code, Payment, Position
from moo_engine.platform.pypy import IS_PYPY

Owed = tuple[int, ...]  # The line of each tick that is not yet paid.
_MOST_PAID_AHEAD = 100

LOCATE = "locate(e, up, this, verb, progr, env)"


class Spot(NamedTuple):
    """What a line of the generated Python is doing."""

    place: Position
    owed: Owed
    saves: tuple[int, tuple[str, ...]] | None  # A call's site, and the temporaries that are needed after it.


@dataclass(eq=False, repr=False)
class _Breakable:
    again: int | None
    done: int
    passing: set[int] = field(default_factory=set)  # Jumps that leave it for somewhere further out.


class ControlFlow(ABC):
    optimizes: bool

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.spots: dict[int, Spot] = {}  # By index into `lines`.
        self.payments: dict[int, Payment] = {}  # Likewise.
        self.owed: Owed = ()
        self.margin = ""
        self.loop_depth = 0
        self.jumps_far = False
        self._breakables: list[_Breakable] = []

    @abstractmethod
    def operand(self, operand: ir.Operand) -> str: ...

    @abstractmethod
    def simple(self, instruction: ir.Instruction) -> None:
        """Write an instruction that holds no code of this task."""

    @abstractmethod
    def as_test(self, instruction: ir.Op | ir.CallOp) -> str | None:
        """The instruction as one Python expression, if it can be one."""

    @abstractmethod
    def cannot_fail(self, instruction: ir.Instruction) -> bool:
        """Whether the instruction is quick, raises nothing, and changes nothing but a variable."""

    def write(self, text: str, spot: Spot | None = None) -> None:
        if spot:
            self.spots[len(self.lines)] = spot
        self.lines.append(self.margin + text)

    def settle(self) -> None:
        while self.owed:
            self.write(self._payment(Payment(self.owed[:DEAREST]), len(self.lines)))
            self.owed = self.owed[DEAREST:]

    def _payment(self, payment: Payment, place: int) -> str:
        self.payments[place] = payment
        cost = len(payment.lines) - payment.unpaid
        if IS_PYPY:
            return f"meter.count -= {cost}; meter.count > {payment.unpaid} or meter.overdrawn({cost})"
        return f"ticks = ticks[{cost}]" if cost else "ticks[0]"

    def block(self, code: Code, settled: bool = False) -> bool:
        """Write `code`, and say whether its end can be reached. If `settled`, nothing is owed at its end."""
        place = 0
        while place < len(code):
            instruction = code[place]
            place += 1
            if isinstance(instruction, ir.Tick):
                self.owed += (instruction.line,)
                if len(self.owed) >= DEAREST:
                    self.settle()
                continue
            if type(instruction) is ir.Line and self.optimizes:
                continue
            test, spot = None, None
            if type(instruction) is ir.Op or type(instruction) is ir.CallOp:
                after = self._after_ticks(code, place)
                branch = code[after] if after < len(code) else None
                if isinstance(branch, ir.Branch) and branch.last_use and branch.test == instruction.result:
                    test = self.as_test(instruction)
                if test is None or branch is None:
                    self.simple(instruction)
                    continue
                spot = Spot(instruction.place, self.owed, None)
                self.owed += tuple([tick.line for tick in code[place:after] if isinstance(tick, ir.Tick)])
                instruction, place = branch, after + 1
            if isinstance(instruction, ir.Branch):
                # At the end of a loop, each arm pays for the loop's next test along with its own ticks.
                is_last = settled and self._after_ticks(code, place) == len(code)
                header = f"if {test or self.operand(instruction.test)}:"
                if not self._branch(instruction, header, spot, code[place:] if is_last else None):
                    return False
                if is_last:
                    return True
            elif not self._compound(instruction):
                return False
        if settled or len(self.owed) > DEAREST:  # An arm that owes less is settled by one payment.
            self.settle()
        return True

    @staticmethod
    def _after_ticks(code: Code, place: int) -> int:
        while place < len(code) and type(code[place]) is ir.Tick:
            place += 1
        return place

    def _nested(self, header: str, code: Code, settled: bool = False, spot: Spot | None = None) -> bool:
        self.write(header, spot)
        self.margin += " "
        length = len(self.lines)
        reached = self.block(code, settled)
        if len(self.lines) == length:
            self.write("pass")
        self.margin = self.margin[:-1]
        return reached

    def _branch(self, branch: ir.Branch, header: str, spot: Spot | None, tail: Code | None) -> bool:
        before = self.owed
        ends: list[tuple[Owed, int]] = []
        for arm_header, arm in (header, branch.then), ("else:", branch.otherwise):
            self.owed = before
            if self._nested(arm_header, arm + (tail or []), tail is not None, spot):
                ends.append((self.owed, len(self.lines)))
                self.lines.append("")  # Room to settle, once it is known what the other arm owes.
            spot = None
        if not ends:
            return False
        least = min([owed for owed, _ in ends], key=len)
        if any(owed != least and owed[-1] < 0 for owed, _ in ends):
            least = ()  # An untested tick may overdraw the count, and the blame must not fall on the other arm's lines.
        for owed, place in ends:
            if owed != least:
                self.lines[place] = f"{self.margin} {self._payment(Payment(owed, len(least)), place)}"
        if self.lines[-3:] == [self.margin + "else:", self.margin + " pass", ""]:
            del self.lines[-3:]
        self.owed = least
        return True

    def _compound(self, instruction: ir.Instruction) -> bool:
        match instruction:
            case ir.Leave():
                self.settle()
                self.write(f"return {self.operand(instruction.value)}")
                return False
            case ir.Reraise():
                self.settle()
                self.write(f"raise {instruction.error}")
                return False
            case ir.Jump():
                self.settle()
                self._jump(instruction.target)
                return False
            case ir.Loop():
                self.settle()
                self.loop_depth += 1
                if not IS_PYPY:  # Where a payment costs next to nothing.
                    self._rounds_paid_ahead(instruction)
                header = f"for {instruction.item} in {instruction.walk}:" if instruction.walk else "while True:"
                self._breakable(_Breakable(instruction.again, instruction.done), header, instruction.body)
                self.loop_depth -= 1
            case ir.Block():
                body = [*instruction.body, ir.Jump(instruction.done)]
                self._breakable(_Breakable(None, instruction.done), "while True:", body)
            case ir.Try():
                self._try(instruction)
            case _:
                self.simple(instruction)
        return True

    def _rounds_paid_ahead(self, loop: ir.Loop) -> None:
        """Where nothing in a `for` could show the count, first run the rounds that can be paid for in bulk."""
        work = [each for each in loop.body if not isinstance(each, ir.Tick | ir.Line)]
        ticks = [each for each in loop.body if isinstance(each, ir.Tick)]
        if loop.walk and work and ticks and len(work) <= _MOST_PAID_AHEAD and all(map(self.cannot_fail, work)):
            self.write(f"while rounds := pay_ahead({loop.walk}, {len(ticks)}, {abs(ticks[-1].line)}):")
            self.margin += " "
            self._nested(f"for {loop.item} in rounds:", work)
            self.margin = self.margin[:-1]

    def _try(self, attempt: ir.Try) -> None:
        # The handler stands outside Python's `except`, where it may suspend and nest freely.
        self._nested("try:", attempt.body, settled=True)
        self.write(f"except MooError as e: {attempt.error} = {LOCATE}")
        self.write(f"else: {attempt.error} = 0")
        self.owed = ()
        self._nested(f"if {attempt.error}:", attempt.handler, settled=True)
        self.owed = ()

    def _breakable(self, breakable: _Breakable, header: str, body: Code) -> None:
        self._breakables.append(breakable)
        self._nested(header, body, settled=True)
        self._breakables.pop()
        self.owed = ()
        if breakable.passing:
            outer = self._breakables[-1]
            for target, keyword in (outer.again, "continue"), (outer.done, "break"):
                if target in breakable.passing:
                    self.write(f"if jump == {target}: jump = 0; {keyword}")
            if further := breakable.passing - {outer.again, outer.done}:
                outer.passing |= further
                self.write("if jump: break")

    def _jump(self, target: int) -> None:
        inner = self._breakables[-1]
        if target in (inner.again, inner.done):
            self.write("continue" if target == inner.again else "break")
        else:
            inner.passing.add(target)
            self.jumps_far = True
            self.write(f"jump = {target}; break")
