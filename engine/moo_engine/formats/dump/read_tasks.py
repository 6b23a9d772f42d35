"""The waiting tasks and the connections that end a dump."""

from __future__ import annotations

import re
from typing import NamedTuple

from moo_engine.compiler.routine import START, Routine
from moo_engine.formats.dump.keywords import modernize
from moo_engine.formats.dump.reader import UNBOUND, Reader
from moo_engine.formats.packing import ForkBody
from moo_engine.runtime.frames import Continuation, VerbFrame
from moo_engine.runtime.stack import no_command
from moo_engine.syntax.rules import COMMAND_VARIABLES
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.world.image import WaitingTask

_MARKER = re.compile(r"[78]\n-?[0-9]+\n|5\n").match  # What only a C server's stack holds.
_CALL = re.compile(r"^(?:-?[0-9]+ ){5}(-?[0-9]+) (-?[0-9]+) -?[0-9]+ -?[0-9]+\n(?:.*\n){5}(.*)", re.MULTILINE)


class DumpedCall(NamedTuple):
    this: Value
    player: Obj
    programmer: Obj
    definer: Obj
    debug: bool
    verb: str
    names: str


class ForeignTask(NamedTuple):
    """What can be said of a task that a C server suspended."""

    id: int
    programmer: Obj
    definer: Obj
    names: str  # Of its innermost verb.


def foreign_task(text: str) -> ForeignTask:
    head, calls = re.match(r"-?[0-9]+ (-?[0-9]+)", text), _CALL.findall(text)
    programmer, definer, names = calls[-1] if calls else (-1, -1, "")
    return ForeignTask(int(head[1]) if head else 0, Obj(int(programmer)), Obj(int(definer)), names)


class TaskReader:
    """A later format overrides the parts that it changed."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._old_blanks: list[int] = []  # Where format 0 has the type -1 for "no value".

    def value(self) -> Value | None:
        reader = self.reader
        if reader.version == 0 and reader.text.startswith("-1\n", reader.at):
            self._old_blanks.append(reader.at)
            return reader.value("-1")
        return reader.value(UNBOUND)

    def text_since(self, start: int) -> str:
        """As the format that we write has it."""
        blanks, self._old_blanks = [place for place in self._old_blanks if place >= start], []
        spans = zip([start, *[place + len("-1") for place in blanks]], [*blanks, self.reader.at], strict=True)
        return UNBOUND.join([self.reader.text[first:last] for first, last in spans])

    def forks(self) -> list[WaitingTask]:
        reader = self.reader
        reader.within = "the queued tasks"
        for _ in range(reader.count("clocks", " clocks")):
            reader.line()
        return [self.fork() for _ in range(reader.count("queued tasks", " queued tasks"))]

    def fork(self) -> WaitingTask:
        reader = self.reader
        _, first_line, wakes, task_id = map(int, reader.fields("%d %d %d %d", "a task's line, time and id"))
        call, variables = self.call(), self.variables()
        source, renamed = modernize(reader.program(), reader.version, reader.syntax, variables)
        variables = {renamed.get(name.lower(), name): value for name, value in variables.items()}
        body = ForkBody(source, reader.syntax, first_line, list(variables))
        bound = {name.lower(): value for name, value in variables.items() if value is not None}
        _, *defaults = no_command(call.player)
        command = (call.player, *map(bound.get, COMMAND_VARIABLES[1:], defaults))
        routine = Routine(body, call.definer, call.names, call.programmer, call.debug, is_open=True)
        frame = VerbFrame(routine, START, call.this, call.verb, call.programmer, command, bound, {})
        return WaitingTask(task_id, "forked", Continuation([frame]), wakes)

    def call(self) -> DumpedCall:
        self.value()
        return self.call_numbers()

    def call_numbers(self) -> DumpedCall:
        reader = self.reader
        fields = reader.fields(" ".join(["%d"] * 9), "a task's nine numbers")
        this, player, programmer, definer = (reader.objects[fields[place]] for place in (0, 3, 5, 6))
        *_, verb, names = (reader.line() for _ in range(6))
        return DumpedCall(this, player, programmer, definer, int(fields[8]) != 0, verb, names)

    def variables(self) -> dict[str, Value | None]:
        reader = self.reader
        return {reader.line(): self.value() for _ in range(reader.count("variables", " variables"))}

    def suspended(self) -> list[str]:
        """The text of each task that a C server suspended."""
        self.reader.within = "the suspended tasks"
        if self.reader.at_end() and self.reader.version < 4:
            return []
        return [self.suspended_task() for _ in range(self.reader.count("suspended tasks", " suspended tasks"))]

    def suspended_task(self) -> str:
        reader, start = self.reader, self.reader.at
        if code := reader.fields("%d %d(?: (.+))?", "a task's time and id")[2]:
            reader.at -= len(code) + 1
            self.value()
        depth = int(reader.fields("%d %d %d(?: %d)?", "a task's depth")[0])
        pieces = [self.text_since(start)]
        for _ in range(depth + 1):
            start = reader.at
            if reader.version < 3:
                pieces.append(f"language version {reader.version}\n")  # Which the format that we write needs.
            else:
                reader.fields("language version %d", "a language version")
            self.skip_activation()
            pieces.append(self.text_since(start))
        return "".join(pieces)

    def skip_activation(self) -> None:
        reader = self.reader
        reader.program()
        self.variables()
        for _ in range(reader.count("stack slots", " rt_stack slots in use")):
            if marker := _MARKER(reader.text, reader.at):
                reader.at = marker.end()
            else:
                self.value()
        self.call()
        self.value()
        if int(reader.fields("%d %d(?: %d)?", "a task's place in its program")[1]):
            function = reader.line()
            while function == "call_function":
                (function,) = reader.fields("bf_call_function data: fname = (.*)", "the state of call_function()")
            if function in ("move", "create", "recreate", "recycle"):
                reader.fields(f"bf_{function.replace('recreate', 'create')} data: .*", f"the state of {function}()")

    def connections(self) -> list[tuple[Obj, Obj]]:
        reader = self.reader
        reader.within = "the connections"
        if reader.at_end():
            return []
        count, listed = reader.fields("%d active connections( with listeners)?", "the number of connections")
        if not listed:
            return [(reader.object("a player"), SYSTEM) for _ in range(int(count))]
        pairs = [reader.fields("%d %d", "a player and a listener") for _ in range(int(count))]
        return [(reader.objects[player], reader.objects[listener]) for player, listener in pairs]
