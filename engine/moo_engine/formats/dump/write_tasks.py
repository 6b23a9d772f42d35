"""Writing the waiting tasks and connections that end a dump."""

from __future__ import annotations

import math

from moo_engine.compiler.routine import START
from moo_engine.formats.dump.reader import UNBOUND
from moo_engine.formats.dump.write_objects import dumped_text, ended
from moo_engine.formats.dump.writer import Writer
from moo_engine.formats.packing import ForkBody
from moo_engine.formats.programs import compiles
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.frames import VerbFrame
from moo_engine.runtime.saved import fork_parts
from moo_engine.values.types import NOTHING, Obj, Value
from moo_engine.world.image import Image, WaitingTask

_LAST_SECOND = 2**31 - 1


def has_place(task: WaitingTask) -> bool:
    """Whether the task is a fork that a C server can run."""
    if task.kind != "forked" or len(task.continuation.frames) != 1:
        return False
    program = task.continuation.innermost.routine.program
    return not isinstance(program, ForkBody) or (compiles(program) and dumped_text(program) == program.source)


def whole_second(task: WaitingTask) -> int:
    return min(math.ceil(task.wakes or 0), _LAST_SECOND)


def write_tasks(writer: Writer, image: Image, forks: list[WaitingTask]) -> None:
    writer.put(f"0 clocks\n{len(forks)} queued tasks\n")
    for task in forks:
        frame = task.continuation.innermost
        first_line, text, variables = _parts(frame, image.dialect)
        writer.put(f"0 {first_line} {whole_second(task)} {task.id}\n")
        _write_call(writer, frame)
        writer.put(f"{len(variables)} variables\n")
        for name, value in variables.items():
            writer.line(name)
            writer.value(value, f"the variable {name} of task {task.id}", UNBOUND)
        writer.put(ended(text))
        writer.flush()
    writer.put(f"{len(image.foreign_tasks)} suspended tasks\n{''.join(image.foreign_tasks)}")


def write_connections(writer: Writer, image: Image) -> None:
    writer.put(f"{len(image.connections)} active connections with listeners\n")
    for player, listener in image.connections:
        writer.put(f"{player.number} {listener.number}\n")


def _parts(frame: VerbFrame, dialect: Dialect) -> tuple[int, str, dict[str, Value | None]]:
    if isinstance(body := frame.routine.program, ForkBody) and frame.site == START:
        return body.first_line, body.source, {name: frame.variables.get(name.lower()) for name in body.variables}

    first_line, lines, variables = fork_parts(frame, dialect)
    return first_line, "\n".join(lines), variables


def _write_call(writer: Writer, frame: VerbFrame) -> None:
    """The negative numbers and the four words fill fields that no server reads."""
    routine = frame.routine
    this, player = ((each if isinstance(each, Obj) else NOTHING).number for each in (frame.this, frame.command[0]))
    writer.put("0\n-111\n")
    writer.activation(frame)
    writer.put(f"{this} -7 -8 {player} -9 {frame.programmer.number} {routine.definer.number} -10 ")
    writer.put(f"{writer.debug_bit if routine.debug else 0}\nNo\nMore\nParse\nInfos\n")
    writer.line(frame.verb)
    writer.line(routine.names)
