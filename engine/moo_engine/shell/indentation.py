"""How far to indent a line of a cell, as it is typed."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from moo_engine.shell.places import InCode, InDefinition, peeking, place_of
from moo_engine.syntax.scan import CLAUSES, OPENERS, Nesting

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell

STEP = "  "
_DEDENTING = frozenset([*CLAUSES, *OPENERS.values(), "endverb", "endobject", "endmethod", "endat", ")", "]", "}", "."])
_FIRST_WORD = re.compile(r"\s*(\w+|\.(?=\s*$)|[)\]}])")


def next_indent(shell: Shell, text: str) -> str:
    """The indent of a new line after `text`."""
    return own_indent(shell, text + "\n")


def dedents(line: str) -> bool:
    """Whether a line stands level with the one that opened its block."""
    return _first_word(line) in _DEDENTING


def own_indent(shell: Shell, text: str) -> str:
    """The indent that the last line of `text` should have."""
    above, newline, line = text.rpartition("\n")
    word = _first_word(line)
    with peeking(shell):
        place = place_of(shell, above + newline, len(above + newline))
        if word == "." or not isinstance(place, InCode | InDefinition):
            return ""
        header = place.header_indent if isinstance(place, InCode) else None
        if word == "endverb" and header is not None:
            return header
        return _indent(shell.session.nesting(), place.text, "" if header is None else header + STEP, word in _DEDENTING)
    return ""


def _first_word(line: str) -> str:
    return found[1].lower() if (found := _FIRST_WORD.match(line)) else ""


def _indent(nesting: Nesting, code: str, level: str, closes: bool) -> str:
    opened: list[
        tuple[str, str]
    ] = []  # For each block and bracket, the indent of its first line and of what follows it.
    for line in filter(str.strip, code.split("\n")):
        nesting.feed(line)
        if (depth := len(nesting.open)) < len(opened):
            level = opened[depth][1]
            del opened[depth:]
            continue
        own = line.removesuffix(line.lstrip())
        level = own + STEP * (_first_word(line) in CLAUSES)
        while len(opened) < depth:
            opened.append((own, level))
            level = own + STEP
    return opened[-1][0] if closes and opened else level
