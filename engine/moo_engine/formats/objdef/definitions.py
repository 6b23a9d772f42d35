"""What objdef text says, as written: whatever it leaves out is None. Offsets are into that text."""

from __future__ import annotations

from dataclasses import dataclass, field

from moo_engine.db.objects import FERTILE, PLAYER, PROGRAMMER, READABLE, WIZARD, WRITABLE
from moo_engine.values.types import Obj, Value

FLAG_ATTRIBUTES = {
    "player": PLAYER,
    "wizard": WIZARD,
    "programmer": PROGRAMMER,
    "fertile": FERTILE,
    "readable": READABLE,
    "writeable": WRITABLE,
}


class ObjdefError(Exception):
    """`at_end` says that more text could put it right."""

    def __init__(self, message: str, start: int, end: int, at_end: bool = False) -> None:
        super().__init__(message)
        self.message, self.start, self.end, self.at_end = message, start, end, at_end


@dataclass(slots=True)
class PropertyDefinition:
    """From `property` or `override` to the semicolon."""

    offset: int  # Of its name.
    name: str
    overrides: bool  # Written with `override`, so an ancestor defines it.
    value: Value | None
    owner: Obj | None
    perms: int | None


@dataclass(slots=True)
class VerbDefinition:
    """From `verb` to `endverb`."""

    offset: int  # Of its names.
    names: str
    dobj: str
    preposition: int
    iobj: str
    owner: Obj | None
    perms: int | None
    source: str  # Not yet parsed, and without the indentation that its lines share.
    source_offset: int  # Where the first line of `source` starts, before its indentation.
    written: str  # The same lines as they stand in the text.

    def locate(self, position: int) -> int:
        """The offset in the objdef text of an offset in `source`, such as a compile error's."""
        row = self.source.count("\n", 0, position)
        to_line_end = len(self.source[position:].partition("\n")[0])
        return self.source_offset + len("\n".join(self.written.split("\n")[: row + 1])) - to_line_end


@dataclass(slots=True)
class ObjectDefinition:
    """From `object` to `endobject`."""

    offset: int = 0
    label: str = ""  # What follows `object`, such as "#12" or "LAMP".
    number: Obj | None = None  # None too if the label is a name that stands for nothing yet.
    name: str | None = None
    parent: Obj | None = None
    more_parents: tuple[Obj, ...] = ()  # From `parents: {A, B}`, in dialects that allow several.
    owner: Obj | None = None
    location: Obj | None = None
    flags: dict[int, bool] = field(default_factory=dict)  # By bit, those that it mentions.
    properties: list[PropertyDefinition] = field(default_factory=list)
    verbs: list[VerbDefinition] = field(default_factory=list)
