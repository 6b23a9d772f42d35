"""What a pull would take from the target: the same comparison as a deploy's, read the other way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from moo_engine.formats.portable import Part
from moo_engine.sync.states import LISTS_OF_EXITS, ORDER, Base, Copy, Parts, Record, agree, digest
from moo_engine.syntax.rules import Syntax


class News(NamedTuple):
    """A part that has changed on the target. Both parts have the target's numbers."""

    key: str
    ours: Part | None
    theirs: Part | None
    is_edited: bool  # It has changed here too.


def news(wanted: Parts, record: Record, copy: Copy, syntax: Syntax) -> Iterator[News]:
    for key in dict.fromkeys([*copy.parts, *record.bases]):
        ours, theirs, base = wanted.get(key), copy.parts.get(key), record.bases.get(key, Base())
        is_changed = key not in (ORDER, "exit", *LISTS_OF_EXITS) and digest(theirs) != base.there
        if is_changed and not agree(ours, theirs, syntax):
            yield News(key, ours, theirs, base.is_edit(digest(ours)))
