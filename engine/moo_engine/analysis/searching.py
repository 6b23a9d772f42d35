"""Finding text in a world's verbs and values, and showing many finds a page at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.uses import Use
from moo_engine.db.objects import Object, Verb
from moo_engine.platform import regexes
from moo_engine.values.literals import to_literal
from moo_engine.views.data import Group, Lines, Link, Notice, Section, Span, Table, Text, View
from moo_engine.views.errors import ShellError
from moo_engine.views.verbs import link_to, source_of
from moo_engine.views.wording import counted

_T = TypeVar("_T")
_WIDEST = 100
_MOST_SECONDS = 1
PAGE = 200


Finder = Callable[[str], tuple[int, int] | None]  # The start and end of the first match in a line.


class Find(NamedTuple):
    place: str
    link: Link
    line: int  # Or the place in a list; 0 for any other value.
    text: str
    start: int
    end: int


def text_finds(
    members: MemberIndex, records: Iterable[Object], find: Finder, literal: str, with_values: bool,
    page: int | None = None,
) -> Iterator[Find]:  # fmt: skip
    """`literal` is text in lower case that every match has. Finds that are not on `page` are only for counting."""
    # A dump has brackets that the listing does not, and listing every verb would take seconds.
    bare, count = _bare(literal), 0
    is_countable = page is not None and re.fullmatch(r"[\w$#.:]+", literal)  # No such bracket falls inside this.
    first, last = ((page or 1) - 1) * PAGE, (page or 1) * PAGE

    def finds_in(verb: Verb, text: str) -> list[Find]:
        place, lines = (members.verb_title(verb), link_to(members.db, verb)), map(str.strip, text.split("\n"))
        return [Find(*place, number, line, *span) for number, line in enumerate(lines, 1) if (span := find(line))]

    for record in records:
        for verb in record.verbs:
            if verb.program and bare in _bare(verb.program.source.lower()):
                found = finds_in(verb, verb.program.source) if is_countable and verb.program.stored else None
                if found is None or (count < last and count + len(found) > first):
                    found = finds_in(verb, source_of(verb))
                count += len(found)
                yield from found
        for key, slot in record.slots.items() if with_values else ():
            if slot.value is not None and key != "password":
                items = enumerate(slot.value, 1) if type(slot.value) is list else [(0, slot.value)]
                for number, item in items:
                    if span := find(line := to_literal(item)):
                        count += 1
                        yield Find(f"{members.title(record.id)}.{key}", Link(f"{record.id}.{key}"), number, line, *span)


def text_finder(text: str) -> Finder:
    search = re.compile(re.escape(text), re.IGNORECASE).search
    return lambda line: found.span() if (found := search(line)) else None


def pattern_finder(pattern: str) -> Finder:
    """For a regular expression. One that backtracks without end is stopped."""
    try:
        search = regexes.compiled(pattern, re.IGNORECASE).search
    except ValueError as error:
        raise ShellError(f"{pattern} is not a regular expression: {error}.", takes_back=True) from None

    def find(line: str) -> tuple[int, int] | None:
        try:
            return found.span() if (found := regexes.within(_MOST_SECONDS, search, line)) else None
        except TimeoutError:
            raise ShellError("This pattern takes too long on one line.", "Avoid a repeat inside a repeat.") from None

    return find


def _bare(text: str) -> str:
    return text.replace("(", "").replace(")", "")


def _marked(find: Find) -> list[str | Span]:
    """A long line is cut around the match."""
    first = max(0, min(find.start - _WIDEST // 3, len(find.text) - _WIDEST))
    text, end = find.text[: first + _WIDEST], min(find.end, first + _WIDEST)
    before, after = "…" if first else "", "…" if len(text) < len(find.text) else ""
    return [before + text[first : find.start], Span(text[find.start : end], "match"), text[end:] + after]


def _number(find: Find, width: int = 0) -> Span:
    return Span(
        f"{find.line or '':>{width}}", "dim", Link(find.link.target, find.line if ":" in find.link.target else 0)
    )


def finds_view(finds: Iterable[Find]) -> View:
    """Each verb or property, with its lines under it."""
    lines: list[Text] = []
    for (place, link), group in groupby(finds, lambda each: (each.place, each.link)):
        lines.append(Span(place, "strong", link))
        lines += [["  ", _number(each, 3), "  ", *_marked(each)] for each in group]
    return Lines(lines)


def page_of(items: Sequence[_T], page: int | None, size: int = PAGE) -> tuple[Sequence[_T], list[View]]:
    """Some of the items, or without a `page` all, and a notice of how to see the rest."""
    if page is None or (page == 1 and len(items) <= size):
        return items, []
    first, last = (page - 1) * size, min(page * size, len(items))
    if first >= len(items):
        return [], [Notice(f"There is no page {page}: the last is {max(1, -(-len(items) // size))}.")]
    onward = f" --page {page + 1} shows the next, and --all shows all." if last < len(items) else ""
    return items[first:last], [Notice(f"These are {first + 1:,} to {last:,} of {len(items):,}.{onward}")]


def uses_view(members: MemberIndex, uses: Sequence[Use], kind: str, page: int | None, hint: str = "") -> View:
    shown, notices = page_of(uses, page, PAGE // 2)
    rows: list[tuple[Text, ...]] = []
    for use in shown:
        source, verb = use.code.source, use.code.verb
        first = source.rfind("\n", 0, use.start) + 1
        line = source[first:].partition("\n")[0]
        column = use.start - first - (len(line) - len(line.lstrip()))
        assert verb
        row, end = source.count("\n", 0, first) + 1, column + use.end - use.start
        find = Find(members.verb_title(verb), link_to(members.db, verb), row, line.strip(), column, end)
        rows.append((Span(find.place, "", find.link), _number(find), _marked(find), Span(use.note, "dim")))
    table = [Table(("Verb", "Line", "Text", "Note" if any(use.note for use in shown) else ""), rows)] if rows else []
    title = Span(counted(len(uses), f"{kind} use", zero="No") + hint, "strong")
    return Section(title, [*table, *notices]) if uses else Group([Notice(f"No {kind} uses.")])
