"""Splits a cell into its pieces: code, typed lines, magics and questions.

What a line is depends on who is connected and who is being prompted, which earlier pieces change.
So pieces are found one at a time, and each is run before the next is looked for.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from moo_engine.syntax.line_forms import MAGIC, NAMED_LINE, OWN_LINE
from moo_engine.syntax.pasted import (
    COMMAND,
    MooNesting,
    assigned_in,
    continues,
    holds_commands,
    is_command,
    is_prose,
    program_end,
    with_plain_spaces,
)
from moo_engine.syntax.scan import Nesting

_QUESTION = re.compile(r"\s*(\S(?:.*?[^\s?])?)(\?\??)\s*")


class Code(NamedTuple):
    text: str
    line: int  # How many lines of the cell are above it.


class Typed(NamedTuple):
    who: str | None  # None for the current player.
    text: str
    line: int


class MagicCall(NamedTuple):
    name: str
    arguments: str
    line: int
    body: str | None = None  # Of a `%%` magic. It starts on the next line.
    is_closed: bool = True  # A body ended with a line holding only a period.


class Question(NamedTuple):
    subject: str
    with_source: bool
    line: int


Piece = Code | Typed | MagicCall | Question


def text_of(piece: Piece) -> str:
    """How a piece starts, to name it by."""
    match piece:
        case Typed():
            return f"{piece.who or ''}> {piece.text}"
        case MagicCall():
            return f"{'%' if piece.body is None else '%%'}{piece.name} {piece.arguments}"
    return piece[0]


def cell_lines(cell: str) -> list[str]:
    return re.split(r"\r\n?|\n", cell.removeprefix("\ufeff"))


class Splitter:
    """`prompted()` names the player, if any, whose `read()` or `.program` takes the cell's next line."""

    takes_pastes = True  # Whether a cell with commands in it is read as `syntax.pasted` describes.

    def __init__(
        self,
        cell: str,
        is_connected: Callable[[str], bool],
        prompted: Callable[[], str | None],
        new_nesting: Callable[[], Nesting],
    ) -> None:
        self._lines = cell_lines(cell.rstrip("\r\n"))
        self._is_connected, self._prompted, self._new_nesting = is_connected, prompted, new_nesting
        self._next = 0
        self._typed_through = -1  # A verb's code is never run as the cell's, even if `@program` was refused.
        self._is_known: Callable[[str], bool] | None = None  # Set if the cell holds pasted text.
        self._has_bare_lines = False  # Prose or a plain command has been typed, so this is hardly a cell of code.
        self._has_prose = False  # Then the cell is someone's text, and the code in it is only an example.
        self.examples: list[int] = []  # The places of lines that would have been code, but for the prose above them.
        self._may_nest = True  # Until an example leaves a block open: following each to the end would be quadratic.
        self._assigned: set[str] = set()  # By the code so far, which may not have run yet.
        if self.takes_pastes and any(map(COMMAND, self._lines)) and isinstance(nesting := new_nesting(), MooNesting):
            self._expect_paste(nesting.is_known)

    def _expect_paste(self, is_known: Callable[[str], bool]) -> None:
        if holds_commands(self._lines, is_known):
            self._is_known = lambda name: name.lower() in self._assigned or is_known(name)
            self._lines = [*map(with_plain_spaces, self._lines)]

    @property
    def is_done(self) -> bool:
        """Whether only blank lines are left."""
        return not any(self._lines[place].strip() for place in range(self._next, len(self._lines)))

    def __iter__(self) -> Iterator[Piece]:
        while (place := self._next) < len(self._lines):
            self._next += 1
            line = self._lines[place]
            piece = self._addressed(line, place)
            if piece is None or self._is_text(piece):
                if (who := self._prompted()) is not None:
                    piece = Typed(who, line, place)
                elif place <= self._typed_through:
                    piece = Typed(None, line, place)
                elif self._has_prose and line.strip():
                    piece = self._as_pasted(line, place)
            if piece is None and (piece := self._unaddressed(line, place)) and self._is_known:
                self._typed_through = program_end(self._lines, place) or -1
                self._has_bare_lines |= isinstance(piece, Typed) and not (COMMAND(line) or OWN_LINE.fullmatch(line))
                self._has_prose = isinstance(piece, Typed) and is_prose(line)
            if isinstance(piece, MagicCall) and piece.body is not None:
                piece = self._with_body(piece)
            if piece or line.strip():
                yield piece or self._unless_stray(self._code(place))

    def _addressed(self, line: str, place: int) -> Piece | None:
        """A line that is never a prompt's input."""
        if (magic := MAGIC.fullmatch(line)) and magic[3].strip() not in ("?", "??"):
            return MagicCall(magic[2].lower(), magic[3].strip(), place, "" if magic[1] == "%%" else None)
        if (named := NAMED_LINE.fullmatch(line)) and self._is_connected(named[1]):
            return Typed(named[1], named[2] or "", place)
        return None

    def _as_pasted(self, line: str, place: int) -> Typed:
        self._typed_through = program_end(self._lines, place) or -1
        if not isinstance(self._unaddressed(line, place), Typed) and re.search(r"[(=]", line):
            self.examples.append(place)
        return Typed(None, line, place)

    def _is_text(self, piece: Piece) -> bool:
        """Text for an editor may start with a percent sign, as in `%N winds the toy.`"""
        return isinstance(piece, MagicCall) and bool(self._is_known and not self._is_known(f"%{piece.name}"))

    def _unaddressed(self, line: str, place: int) -> Piece | None:
        if own := OWN_LINE.fullmatch(line):
            is_tabbed = self._is_known and own[2] and "\t" in line[: own.start(2)]  # A server skips only spaces.
            return Typed(None, line if is_tabbed else own[1] or own[2] or "", place)
        if self._is_known and is_command(line, self._is_known):
            return Typed(None, line, place)
        if line.rstrip().endswith("?") and "/*" not in line and (question := _QUESTION.fullmatch(line)):
            return Question(question[1], question[2] == "??", place)
        return None

    def _with_body(self, call: MagicCall) -> MagicCall:
        start, lines = self._next, self._lines
        end = next((place for place in range(start, len(lines)) if lines[place].strip() == "."), len(lines))
        self._next = end + 1
        return call._replace(body="\n".join(lines[start:end]), is_closed=end < len(lines))

    def _unless_stray(self, code: Code) -> Piece:
        """Among prose, what only looks like code is typed too, so that it does not stop the paste."""
        nesting = self._new_nesting() if self._has_bare_lines else None
        if not isinstance(nesting, MooNesting) or nesting.could_run(code.text):
            return code
        end = next((place for place in range(code.line + 1, self._next) if COMMAND(self._lines[place])), self._next)
        self._may_nest &= self._next < len(self._lines)
        self._next, self._typed_through = code.line + 1, end - 1
        self._assigned.clear()
        return Typed(None, self._lines[code.line], code.line)

    def _code(self, start: int) -> Code:
        """It runs up to a line of another kind that is outside every bracket and block."""
        nesting, lines, fed, latest = self._new_nesting(), self._lines, start, ""
        while (place := self._next) < len(lines):
            goes_on = False
            if self._is_known:
                self._assigned |= assigned_in(lines[place - 1])
                latest = lines[place - 1] if lines[place - 1].strip() else latest
                goes_on = continues(latest, lines[place]) and not OWN_LINE.fullmatch(lines[place])
            if self._addressed(lines[place], place) or (not goes_on and self._unaddressed(lines[place], place)):
                for line in lines[fed:place]:
                    nesting.feed(line)
                if nesting.is_at_rest or not self._may_nest:
                    break
                fed = place
            self._next += 1
        return Code("\n".join(lines[start : self._next]).rstrip(), start)
