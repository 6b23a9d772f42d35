"""One player's queue: the lines they have typed, their tasks that are due, and how their input is treated."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from moo_engine.syntax.size import MOST_CHARACTERS
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.world.image import WaitingTask

MAX_QUEUED_INPUT = 65_536  # A socket is not read while its queue holds more characters than this.


@dataclass(slots=True)
class InputLine:
    text: str
    kind: Literal["plain", "out-of-band", "quoted", "web"] = "plain"  # The last follows the start of an HTTP request.


class Draft(NamedTuple):
    """A program being typed in, a line at a time."""

    object: Obj
    verb: str
    lines: list[str]


@dataclass(slots=True, eq=False, repr=False)
class Queue:
    """It outlives its connection for as long as it has work."""

    player: Obj
    listener: Obj = SYSTEM
    connected: bool = False

    lines: deque[InputLine] = field(default_factory=deque)
    size: int = 0  # Of `lines`, with their line ends.
    out_of_band: int = 0  # How many of `lines` are.
    reader: WaitingTask | None = None
    awaits_return: bool = False  # `reader` was saved with the world, and waits for the player to connect again.
    last_task: int = 0  # The task that the latest line started.

    due: deque[int] = field(default_factory=deque)  # Task ids. Those since killed are skipped.
    background: int = 0  # Forked and suspended tasks, due or not.
    active: bool = False  # Whether it is in line for a turn.
    usage: float = 0  # Seconds spent on its tasks since it joined the line.

    hold_input: bool = False
    disable_oob: bool = False
    flush_command: str = ""
    disabled_commands: frozenset[str] = frozenset()
    prefix: str = ""
    suffix: str = ""
    draft: Draft | None = None
    draft_size: int = 0  # Of its lines, with their line ends.

    def copy(self) -> Queue:
        draft = self.draft and self.draft._replace(lines=list(self.draft.lines))
        return replace(self, lines=self.lines.copy(), due=self.due.copy(), draft=draft)

    @property
    def out_of_input(self) -> bool:
        return not (self.connected or self.lines or self.awaits_return)

    def add_to_draft(self, line: str) -> None:
        """Once it is too long to compile, the rest is not kept."""
        assert self.draft is not None
        size = self.draft_size if self.draft.lines else 0
        if size <= MOST_CHARACTERS + 1:
            self.draft.lines.append(line)
            self.draft_size = size + len(line) + 1

    def put(self, line: InputLine, at_front: bool = False) -> None:
        (self.lines.appendleft if at_front else self.lines.append)(line)
        self.size += len(line.text) + 1
        self.out_of_band += line.kind == "out-of-band"

    def take(self, out_of_band: bool | None = None) -> InputLine | None:
        """The first line; or the first that is, or is not, out of band."""
        if self.lines and not (out_of_band or self.out_of_band):
            line = self.lines.popleft()
            self.size -= len(line.text) + 1
            return line
        lines, special = self.lines, 0 if self.disable_oob else self.out_of_band
        if not (special if out_of_band else len(lines) if out_of_band is None else len(lines) - special):
            return None
        if out_of_band is None or not special:
            line = lines.popleft()
        else:
            line = next(line for line in lines if (line.kind == "out-of-band") == out_of_band)
            lines.remove(line)
        self.size -= len(line.text) + 1
        self.out_of_band -= line.kind == "out-of-band"
        return line

    def clear(self) -> None:
        self.lines.clear()
        self.size = self.out_of_band = 0
