"""Formats the code in a script or a file of objects, and proves that its meaning is as it was."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moo_engine.analysis.outline import Extent, Member, Outline, Subject
from moo_engine.analysis.remarks import Edit, edited
from moo_engine.syntax.layout import STEP, lay_out
from moo_engine.syntax.recovery import recover
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.scan import scan
from moo_engine.syntax.unparse import unparse

_COMMENT_LINE = re.compile(r"(?<=\n)[ \t]*(?=//)")


class Formatted(NamedTuple):
    text: str
    skipped: list[int]  # The offsets, in the text as it was, of mistakes. The code around each is left as it is.


def format_code(source: str, syntaxes: Sequence[Syntax], margin: str = "", is_cell: bool = False) -> str | int:
    """By the first syntax that reads it. If none does, the offset of the first mistake."""
    for syntax in syntaxes:
        before = recover(source, syntax, is_cell=is_cell)
        if not before.problems:
            text = lay_out(source, margin)
            if text == source:
                return text
            after = recover(text, syntax, is_cell=is_cell)
            if after.problems:
                return 0
            listings = [unparse(each.tree.body, each.tree.spellings, syntax) for each in (before, after)]
            return text if listings[0] == listings[1] and _tokens(source) == _tokens(text) else 0
    return before.problems[0].start


def _tokens(source: str) -> list[str]:
    return [token.text for token in scan(source) if token.kind != "space"]


def format_outlined(outline: Outline, syntaxes: Sequence[Syntax]) -> Formatted:
    text, edits = outline.text, list[Edit]()
    if outline.problems:  # Where each verb ends is then a guess.
        return Formatted(text, [each.start for each in outline.problems])
    skipped = []

    def code(span: Extent, margin: str, is_cell: bool = False) -> str | None:
        found = format_code(text[span.start : span.end], syntaxes, margin, is_cell)
        if isinstance(found, int):
            skipped.append(span.start + found)
            return None
        return found

    for span in outline.code:
        if span not in outline.fixed and (new := code(span, "", is_cell=True)) is not None:
            edits.append(Edit(*span, new))
    for subject, member, span in outline.verbs():
        margin = {"object": STEP, "%%object": "", "verb": None}[subject.form]
        if margin is None:
            span = Extent(span.start, span.start + len(text[span.start : span.end].rstrip()))
        if (new := code(span, "" if margin is None else margin + STEP)) is not None:
            edits.append(Edit(*span, new) if margin is None else _verb(text, member, span, new, margin))
    for subject in outline.subjects:
        if subject.form != "verb":
            edits += _margins(text, subject)
    return Formatted(edited(text, edits), sorted(skipped))


def _verb(text: str, member: Member, span: Extent, new: str, margin: str) -> Edit:
    """The code goes on lines of its own, between the head and `endverb`."""
    start, lead = (span.start, "") if text[span.start - 1] == "\n" else (member.head.end, "\n")
    return Edit(start, member.end - len("endverb"), lead + (new and new + "\n") + margin)


def _margins(text: str, subject: Subject) -> Iterator[Edit]:
    is_file = subject.form == "object"
    margin, position = STEP if is_file else "", subject.label_span.end
    starts = [(each.head.start, margin) for each in subject.members]
    if is_file:
        starts += [(subject.span.start, ""), (subject.span.end - len("endobject"), "")]
    for start, wanted in starts:
        line = text.rfind("\n", 0, start) + 1
        if not text[line:start].strip():
            yield Edit(line, start, wanted)
    for start, end in [*[(each.head.start, each.end) for each in subject.members], (subject.span.end, 0)]:
        if "/*" not in text[position:start]:
            yield from [Edit(*found.span(), margin) for found in _COMMENT_LINE.finditer(text, position, start)]
        position = end
