"""The outline of a file of objects, a script or a cell: where its objects, members and code are.

It takes any text, however broken, and needs no world.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

from moo_engine.analysis.remarks import Remark
from moo_engine.formats.objdef import is_objdef
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.formats.objdef.moor import is_moor
from moo_engine.formats.objdef.parser import REST_OF_HEADER, read_code
from moo_engine.syntax import cells
from moo_engine.syntax.line_forms import EXPECTATION, NAMED_LINE, PROGRAM_COMMAND
from moo_engine.syntax.magics import words
from moo_engine.syntax.pasted import MooNesting
from moo_engine.syntax.scan import Nesting
from moo_engine.syntax.strings import OPEN_STRING, STRING, VERB_NAME, unquoted
from moo_engine.world.language import is_other_language

_GAP = re.compile(r"(?:[\s;]++|//.*+|/\*(?s:.*?)\*/)*+").match
_ATTRIBUTES = "|".join(["name", "parents?", "owner", "location", "writable", *FLAG_ATTRIBUTES])
_OPENS = rf"(?:object|endobject|define|verb|property|override)\b|(?:{_ATTRIBUTES})[ \t]*+:"
# A member runs to its semicolon, or to where the next one starts.
_MEMBER = re.compile(
    rf"""(?s:.)(?:(?:\s++|//.*+|/\*(?s:.*?)(?:\*/|\Z))*+(?!{_OPENS})
         (?:{OPEN_STRING}|\((?:{STRING}|[^()"\n]){{0,200}}+\)|[$\w]++|[^;]))*+(?:\s*+;)?""",
    re.IGNORECASE | re.VERBOSE,
).match
_LABEL = re.compile(r"object\b[ \t]*+([#$]?-?\w*+)", re.I).match
_NAMED = re.compile(rf'(property|override|define|verb)\b[ \t]*+({STRING}|[^\s(=;"]*+)', re.I).match
_VERB_REST = re.compile(
    rf"[ \t]*+\([^()\n]*+\)(?:\s*+(?:owner|flags)\s*+:(?!\s*+\w*+\s*+\()\s*+(?:{STRING}|[#$]?-?\w*+))*+|.*+", re.I
).match
_NEXT_MEMBER = re.compile(r'^[ \t]*+(?:verb[ \t]++(?:"|\S++[ \t]*+\()|endobject\b)|\Z', re.I | re.M).search
_VERB_TARGET = re.compile(rf"(.+?):({VERB_NAME})").fullmatch
_ANSWER = re.compile(r"[^;(){}=]*").fullmatch
# After these, the world is not what it was in ways that only running them would show.
_CHANGING = frozenset("world import run pull resume restore undo redo server link there practice".split())


class Extent(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset <= self.end


@dataclass(eq=False)
class Member:
    kind: str  # "verb", "property", "override", "define", or "attribute" for anything else.
    head: Extent  # All of it, but for a verb's code and what follows that.
    name: str = ""
    name_span: Extent = Extent(0, 0)  # noqa: RUF009  Inside any quotes.
    code: Extent | None = None
    end: int = 0
    specifiers: str = ""  # For `%%verb`, whose head is no object definition.


@dataclass(eq=False)
class Subject:
    """An object that the text defines; or with the form "verb", one that `%%verb` or `@program` adds to."""

    form: Literal["object", "%%object", "verb"]
    label: str
    label_span: Extent
    span: Extent
    parent: str = ""  # As `%%object` gives it.
    members: list[Member] = field(default_factory=list)


@dataclass(eq=False)
class Outline:
    text: str
    subjects: list[Subject] = field(default_factory=list)
    constants: list[Member] = field(default_factory=list)
    code: list[Extent] = field(default_factory=list)  # What a cell would run.
    problems: list[Remark] = field(default_factory=list)
    is_script: bool = False
    magics: list[tuple[cells.MagicCall, Extent]] = field(default_factory=list)  # Each with its first line.
    world: list[str] = field(default_factory=list)  # The words of the `%world` that a file starts with.
    players: set[str] = field(default_factory=set)  # Whom it connects, in lower case.
    commanded: set[str] = field(default_factory=set)  # The words of typed `@` commands, which may make members.
    foreseen: int = 1 << 62  # From this offset on, the world cannot be foreseen.
    fixed: list[Extent] = field(default_factory=list)  # Code that shares its lines with something else.

    def verbs(self) -> Iterator[tuple[Subject, Member, Extent]]:
        return ((subject, each, each.code) for subject in self.subjects for each in subject.members if each.code)

    def shape(self) -> list[str]:
        """All that decides which objects and members there are."""
        heads = [each.head for subject in self.subjects for each in subject.members]
        labels = [f"{each.label} {each.parent} {len(each.members)}" for each in self.subjects]
        spans = [*heads, *[each.head for each in self.constants]]
        return [*self.world, *labels, *sorted(self.players), *[self.text[start:end] for start, end in spans]]


def plain(text: str) -> str:
    """The same offsets, with only line feeds to end lines."""
    text = " " + text[1:] if text.startswith("\ufeff") else text
    return text.replace("\r\n", " \n").replace("\r", "\n")


def is_foreign(text: str) -> bool:
    """Whether a file is in another language, or in mooR's spelling. Neither can be outlined."""
    return is_other_language(text) or (is_objdef(text) and is_moor(text))


def outline_of_file(text: str) -> Outline:
    """`text` is `plain`. A file that defines no objects is a script; the body of one verb reads as a script too."""
    if not is_objdef(text):
        return outline_of_cell(text, None)
    outline = Outline(text)
    _read_members(outline, None, 0, len(text))
    return outline


def _nesting() -> Nesting:
    return MooNesting(lambda name: name.startswith("%"))


def outline_of_cell(
    text: str, players: Collection[str] | None, is_playing: bool = False, nesting: Callable[[], Nesting] = _nesting
) -> Outline:
    """Without the names of the `players` who are connected, every `name> line` is taken for a typed one."""
    outline = Outline(text, is_script=True)
    _CellReader(outline, players, is_playing, nesting).read(text, 0, 0)
    return outline


def _read_members(outline: Outline, subject: Subject | None, position: int, limit: int) -> None:
    text, is_file = outline.text[:limit], subject is None

    def complain(start: int, end: int, message: str) -> None:
        outline.problems.append(Remark("syntax", start, end, message, is_unfinished=" has no end" in message))

    def leave(end: int, is_closed: bool) -> None:
        if subject and is_file:
            subject.span = Extent(subject.span.start, end)
            if not is_closed:
                complain(subject.span.start, subject.label_span.end, "This object has no endobject.")

    while (gap := _GAP(text, position)) and (start := gap.end()) < limit:
        if text.startswith("/*", start):
            complain(start, start + 2, "This comment has no end: close it with */.")
            break
        if is_file and (label := _LABEL(text, start)):
            leave(position, False)
            subject = Subject("object", label[1], Extent(*label.span(1)), Extent(start, limit))
            outline.subjects.append(subject)
            position = label.end()
            if not label[1].strip("#$-"):
                complain(start, position, "An object needs a label, a $name or a number here.")
        elif text[start : start + 9].lower() == "endobject":
            position = start + 9
            if subject is None:
                complain(start, position, "No object is open for this endobject to close.")
            leave(position, True)
            subject = None if is_file else subject
        else:
            member = _member(text, start, complain)
            position = member.end
            if subject:
                subject.members.append(member)
            elif member.kind == "define":
                outline.constants.append(member)
            else:
                complain(*member.head, 'Expected "object" or "define".')
    leave(limit, False)


def _member(text: str, start: int, complain: Callable[[int, int, str], None]) -> Member:
    named = _NAMED(text, start)
    kind = named[1].lower() if named else "attribute"
    found = _VERB_REST(text, named.end()) if named and kind == "verb" else _MEMBER(text, start)
    assert found
    end = start + len(text[start : found.end()].rstrip())
    member = Member(kind, Extent(start, end), end=max(end, start + 1))
    if named:
        member.name, member.name_span = unquoted(named[2]), _inside_quotes(named[2], named.start(2))
    if kind == "verb":
        rest = REST_OF_HEADER(text, end)
        first = rest.end() if rest else end
        if code := read_code(text, first):
            member.code, member.end = Extent(first, first + len(code[1])), code[2]
        else:
            following = _NEXT_MEMBER(text, first)
            member.end = following.start() if following else len(text)
            member.code = Extent(first, first + len(text[first : member.end].rstrip()))
            complain(*member.name_span, "This verb has no endverb.")
    return member


def _inside_quotes(written: str, start: int) -> Extent:
    is_quoted = written.startswith('"')
    return Extent(start + is_quoted, start + len(written) - is_quoted)


class _CellReader:
    def __init__(
        self, outline: Outline, players: Collection[str] | None, is_playing: bool, nesting: Callable[[], Nesting]
    ) -> None:
        self._outline, self._nesting, self._is_playing = outline, nesting, is_playing
        self._players = None if players is None else {name.lower() for name in players}
        self._lines = outline.text.split("\n")
        self._starts = [0, *accumulate([len(line) + 1 for line in self._lines])]
        self._draft: Subject | None = None  # After `@program`, until the period.
        self._asked = -1  # The line after a typed one, which may be the answer to a prompt.

    def _is_connected(self, name: str) -> bool:
        is_open = self._players is None or self._outline.foreseen < len(self._outline.text)
        return is_open or name.lower() in (self._players or ()) or name.lower() in self._outline.players

    def _typist(self) -> str | None:
        line = self._lines[self._asked] if 0 <= self._asked < len(self._lines) else ""
        return "" if self._is_playing or self._draft or (line.strip() and _ANSWER(line)) else None

    def _line(self, number: int) -> Extent:
        return Extent(self._starts[number], self._starts[number + 1] - 1)

    def read(self, text: str, above: int, depth: int) -> None:
        for piece in cells.Splitter(text, self._is_connected, self._typist, self._nesting):
            number = piece.line + above
            start, self._asked = self._starts[number], -1
            match piece:
                case cells.Code():
                    self._outline.code.append(Extent(start, start + len(piece.text)))
                case cells.Typed():
                    self._typed(piece.text, number)
                case cells.MagicCall():
                    self._magic(piece, number, depth)

    def _typed(self, text: str, number: int) -> None:
        line, self._asked = self._line(number), number + 1
        if draft := self._draft:
            member = draft.members[0]
            draft.span, member.end = Extent(draft.span.start, line.end), line.end
            if text.strip() == ".":
                self._draft, self._asked = None, -1
            elif (
                text != self._lines[number]
            ):  # Each line has the player's name before it, so the code is not in one piece.
                member.code = None
            elif member.code:
                member.code = Extent(member.code.start, line.end)
        elif PROGRAM_COMMAND.fullmatch(text) and len(given := text.split()) > 1:
            code = Extent(*[min(line.end + 1, len(self._outline.text))] * 2)
            self._draft = self._verb(line, given[1], " ".join(given[2:]), code)
        if text.lstrip().startswith(("@", ";")) and not draft:
            self._outline.commanded.update(re.findall(r"\w+", text.lower().replace("*", "")))

    def _verb(self, line: Extent, title: str, specifiers: str, code: Extent) -> Subject | None:
        if not (parts := _VERB_TARGET(title)):
            return None
        start = self._outline.text.index(title, line.start)
        name_span = _inside_quotes(parts[2], start + parts.start(2))
        member = Member("verb", line, unquoted(parts[2]), name_span, code, code.end, specifiers or "this none this")
        subject = Subject(
            "verb", parts[1], Extent(start, start + len(parts[1])), Extent(line.start, code.end), "", [member]
        )
        self._outline.subjects.append(subject)
        return subject

    def _magic(self, call: cells.MagicCall, number: int, depth: int) -> None:
        outline, line = self._outline, self._line(number)
        given = [word.text for word in words(call.arguments)]
        outline.magics.append((call, line))
        if call.name == "world" and self._players is None and not (outline.code or outline.magics[1:]):
            outline.world = [unquoted(word) for word in given]
        elif call.name in _CHANGING:
            outline.foreseen = min(outline.foreseen, line.end)
        if call.name == "play":
            self._is_playing = bool(given) or not self._is_playing
        if call.name in ("connect", "as", "play"):
            outline.players.update([unquoted(name.rstrip(",")).lower() for name in given])
        if call.name == "assert" and call.arguments:
            start = outline.text.rindex(call.arguments, line.start, line.end)
            outline.code.append(Extent(start, start + len(call.arguments)))
            outline.fixed.append(outline.code[-1])
        if call.body is None:
            return
        first = min(line.end + 1, len(outline.text))
        body = Extent(first, first + len(call.body))
        if call.name == "verb" and given:
            self._verb(line, given[0], " ".join(given[1:4]), body)
        elif call.name == "object" and given:
            start = outline.text.index(given[0], outline.text.lower().index("object", line.start) + 6)
            label, parent = Extent(start, start + len(given[0])), "".join(given[1:2])
            outline.subjects.append(
                Subject("%%object", unquoted(given[0]), label, Extent(line.start, body.end), parent)
            )
            _read_members(outline, outline.subjects[-1], *body)
        elif call.name != "there" and depth < 3:
            self.read(_without_expectations(call.body) if call.name == "test" else call.body, number + 1, depth + 1)
            self._asked = -1


def _without_expectations(body: str) -> str:
    """What a player must see becomes a typed line, which is likewise no code."""
    lines = body.split("\n")
    return "\n".join(
        [">" if EXPECTATION.fullmatch(each) and not NAMED_LINE.fullmatch(each) else each for each in lines]
    )
