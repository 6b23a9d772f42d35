"""Between offsets in a text and the protocol's lines and columns."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import Any

Json = dict[str, Any]

ENCODINGS = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1), "utf-32": ("utf-32-le", 4)}  # And bytes to a unit.


class LineIndex:
    """For a text whose lines end with line feeds. Columns count the units of `encoding`."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text, (self._codec, self._unit) = text, ENCODINGS[encoding]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *[found.end() for found in re.finditer("\n", self.text)]]

    def width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "surrogatepass")) // self._unit

    def row(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    def position(self, offset: int) -> Json:
        row = self.row(offset)
        return {"line": row, "character": self.width(self.text[self._starts[row] : offset])}

    def range(self, start: int, end: int) -> Json:
        return {"start": self.position(start), "end": self.position(end)}

    def offset(self, position: Json) -> int:
        """A position past the end of a line or of the text is at that end."""
        row, column = max(0, int(position["line"])), max(0, int(position["character"]))
        if row >= len(self._starts):
            return len(self.text)
        start = self._starts[row]
        line = self.text[start : self._starts[row + 1] - 1 if row + 1 < len(self._starts) else None][:column]
        if line.isascii():
            return start + len(line)
        return start + bisect_right(range(1, len(line) + 1), column, key=lambda count: self.width(line[:count]))


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
