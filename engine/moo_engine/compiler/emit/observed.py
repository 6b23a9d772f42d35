"""Writes Python that tells `probe` of each line, write, fork and handled error."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

from moo_engine.compiler import ir
from moo_engine.compiler.emit.control_flow import Spot
from moo_engine.compiler.emit.emitter import Emitter
from moo_engine.compiler.lower.statements import PERMISSION_CHANGERS
from moo_engine.syntax.nodes import node


@node
class _Report(ir.Instruction):
    text: str


def line_starts(lowered: ir.Lowered) -> dict[ir.Instruction, ir.Position]:
    """The instructions at which control comes to a line.

    A statement that does nothing, such as a comment, has none. A loop's line is come to for each test.
    """
    starts: dict[ir.Instruction, ir.Position] = {}
    pending = [lowered.code]
    while pending:
        code = pending.pop()
        for marker, first in pairwise(code):
            if isinstance(marker, ir.Line) and not isinstance(first, ir.Line):
                tests_first = isinstance(first, ir.Loop) and not first.walk and first.body
                starts[ir.bodies(first)[0][0] if tests_first else marker] = marker.place
        for each in code:
            pending += [each.body] if isinstance(each, ir.Spawn) else ir.bodies(each)
            if isinstance(each, ir.Loop) and each.walk:
                starts.update(_next_tests(each, lowered))
    return starts


def _next_tests(loop: ir.Loop, lowered: ir.Lowered) -> dict[ir.Instruction, ir.Position]:
    """The ticks that a `for` spends to go round again: at its end, and at each `continue`."""
    if not (loop.body and isinstance(last := loop.body[-1], ir.Tick)):
        return {}
    place = ir.Position(abs(last.line), lowered.lines.get(abs(last.line)))
    ticks = [last]
    for code in [loop.body, *[body for each in ir.instructions(loop.body) for body in ir.bodies(each)]]:
        ticks += [
            tick
            for tick, jump in pairwise(code)
            if isinstance(jump, ir.Jump) and jump.target == loop.again and isinstance(tick, ir.Tick)
        ]
    return {tick: place for tick in ticks if tick.line == last.line}


class ObservedEmitter(Emitter):
    optimizes = False

    @cached_property
    def _starts(self) -> dict[ir.Instruction, ir.Position]:
        return line_starts(self.lowered)

    def block(self, code: ir.Code, settled: bool = False) -> bool:
        marked: ir.Code = []
        for each in code:
            if place := self._starts.get(each):
                marked.append(ir.Line(place))
            if isinstance(each, ir.Try):
                each = ir.Try(each.body, each.error, [_Report(f"probe.handle({each.error})"), *each.handler])
            elif isinstance(each, ir.Reraise):
                marked.append(_Report(f"probe.pass_on({each.error})"))
            if not isinstance(each, ir.Line):
                marked.append(each)
        return super().block(marked, settled)

    def simple(self, instruction: ir.Instruction) -> None:
        match instruction:
            case ir.Line():
                self.settle()
                site = self.constant(instruction.place)
                self.write(f"probe.line({site})", Spot(instruction.place, (), None))
            case _Report():
                self.write(instruction.text)
            case ir.Op() if instruction.name == "set property" or instruction.name in self._dialect.traits.own_writes:
                target, name, value = map(self.operand, instruction.operands)
                self.write(
                    f"probe.will_write({target if instruction.name == 'set property' else 'this'}, {name}, {value})"
                )
                super().simple(instruction)
                self.write("probe.wrote()")
            case ir.Spawn():
                super().simple(instruction)
                self.write(f"probe.fork({self.operand(instruction.task_id)})")
            case ir.CallOp() if instruction.builtin in PERMISSION_CHANGERS:
                super().simple(instruction)
                self.write("probe.run_as(progr)")
            case _:
                super().simple(instruction)
