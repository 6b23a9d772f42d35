"""A document's folds and the kind of each of its words. Both need its outline alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from moo_engine.analysis.outline import Extent, Outline
from moo_engine.syntax.clauses import clauses_of
from moo_engine.syntax.rules import PRESET_VARIABLES, Syntax
from moo_engine.syntax.scan import CLAUSES, CLOSING_WORDS, OPENERS, scan
from moo_engine.syntax.strings import OPEN_STRING

# As the Language Server Protocol names them.
KINDS = (
    "keyword",
    "string",
    "number",
    "comment",
    "variable",
    "property",
    "method",
    "function",
    "class",
    "enumMember",
    "macro",
)
_HEAD_WORD = re.compile(
    rf"(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))|(?P<string>{OPEN_STRING})|(?P<number>\b[0-9][\w.]*)|(?P<name>[$#]?-?\w+)"
).finditer
_HEAD_KEYWORDS = frozenset("object endobject define verb endverb property override true false this any none".split())


class ClassifiedWord(NamedTuple):
    start: int
    end: int
    kind: str
    is_built_in: bool = False


def _code(outline: Outline) -> list[Extent]:
    return sorted([*outline.code, *[span for _, _, span in outline.verbs()]])


def folds(outline: Outline) -> Iterator[Extent]:
    """Each ends before the line that closes it."""
    text = outline.text

    def before(offset: int) -> int:
        return text.rfind("\n", 0, offset)

    for subject in outline.subjects:
        yield Extent(subject.span.start, before(subject.span.end) if subject.form == "object" else subject.span.end)
        for member in subject.members if subject.form != "verb" else ():
            yield Extent(member.head.start, member.code.end if member.code else member.end)
    for start, end in _code(outline):
        opened: list[int] = []
        for keyword, first, _ in clauses_of(text[start:end]):
            if opened and (keyword in CLAUSES or keyword in CLOSING_WORDS):
                yield Extent(opened.pop(), before(start + first))
            if keyword in OPENERS or keyword in CLAUSES:
                opened.append(start + first)


def words(outline: Outline, syntax: Syntax) -> list[ClassifiedWord]:
    """In order, and none overlaps another."""
    text, found = outline.text, list[ClassifiedWord]()
    for start, end in _code(outline):
        found += _code_words(text[start:end], start, syntax)
    for call, line in outline.magics:
        start = text.index("%", line.start)
        found.append(ClassifiedWord(start, start + len(call.name) + 1 + (call.body is not None), "macro"))
    members = [each for subject in outline.subjects for each in subject.members if each.name]
    found += [ClassifiedWord(*each.name_span, "method" if each.kind == "verb" else "property") for each in members]
    regions = (
        [each.span for each in outline.subjects if each.form == "%%object"]
        if outline.is_script
        else [Extent(0, len(text))]
    )
    holes = sorted([*_code(outline), *[each.name_span for each in members], *[line for _, line in outline.magics]])
    for position, limit in regions:
        for start, end in [*[each for each in holes if position <= each.start < limit], Extent(limit, limit)]:
            is_quoted = text[position - 1 : position + 1].endswith('"') and text[position - 1] != "\n"
            found += _head_words(
                text,
                position + (is_quoted and position > 0),
                start - (text[start - 1 : start] == '"' and start < limit),
            )
            position = max(position, end)
    kept: list[ClassifiedWord] = []
    for word in sorted(found):
        if word.end > word.start >= (kept[-1].end if kept else 0):
            kept.append(word)
    return kept


def _head_words(text: str, start: int, end: int) -> Iterator[ClassifiedWord]:
    for found in _HEAD_WORD(text, start, end):
        kind = found.lastgroup or ""
        if kind == "name":
            is_keyword = found[0].lower() in _HEAD_KEYWORDS or text[found.end() : found.end() + 1] == ":"
            kind = "keyword" if is_keyword else "class" if found[0][0] in "$#" or found[0].isupper() else ""
        if kind:
            yield ClassifiedWord(*found.span(), kind)


def _code_words(source: str, shift: int, syntax: Syntax) -> Iterator[ClassifiedWord]:
    comments = {
        start for keyword, start, end in clauses_of(source) if re.fullmatch(rf"{OPEN_STRING}\s*;", source[start:end])
    }
    constants = {name.lower() for name in (*syntax.constants, *syntax.errors)}
    tokens = [token for token in scan(source) if token.kind != "space"]
    texts = [token.text.lower() for token in tokens] + [""]
    for place, (kind, text, start) in enumerate(tokens):
        before, word, after, is_built_in = texts[place - 1], texts[place], texts[place + 1], False
        if kind == "name":
            if before in (".", ":", "$"):
                kind = "method" if after == "(" or before == ":" else "property" if before == "." else "class"
            elif after == "(" and before not in ("while", "fork", "except"):
                kind, is_built_in = "function", word in syntax.functions
            else:
                kind, is_built_in = "enumMember" if word in constants else "variable", word in PRESET_VARIABLES
        kind = "class" if kind == "object" else "comment" if start in comments else kind
        if kind in KINDS:
            yield ClassifiedWord(shift + start, shift + start + len(text), kind, is_built_in)
