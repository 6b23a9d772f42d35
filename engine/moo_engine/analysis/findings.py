"""Findings as the shell shows them."""

from __future__ import annotations

from collections.abc import Sequence

from moo_engine.analysis.checker import Checker, Finding
from moo_engine.db.objects import Verb
from moo_engine.views.data import Group, Lines, Notice, Span, Text, View, columns, visible
from moo_engine.views.namespace import Namespace
from moo_engine.views.wording import counted

_MOST_ON_SAVING = 5


def place_of(finding: Finding) -> str:
    """A file's line is written `path:line`, which editors follow."""
    if finding.path and finding.line and not (finding.verb or finding.cell):
        return f"{finding.path}:{finding.line}"
    parts = [finding.cell and f"cell {finding.cell}", finding.verb, finding.line and f"line {finding.line}"]
    return ": ".join(filter(None, [finding.path, ", ".join([part for part in parts if part])]))


def finding_lines(finding: Finding) -> list[Text]:
    heading: Text = [Span(f"{place_of(finding)}: ", "warning"), finding.message, Span(f" [{finding.code}]", "dim")]
    if not finding.source:
        return [heading]
    source, start = finding.source.replace("\t", " "), finding.column - 1 - finding.indent
    lines: list[Text] = [heading, ["    ", Span(source, "code")]]
    if finding.column and 0 <= start <= len(source):
        before, marked = visible(source[:start]), visible(source[start : finding.end_column - 1 - finding.indent])
        lines.append(Span(" " * (4 + columns(before)) + "^" * max(1, columns(marked)), "warning"))
    return lines


def report(found: Sequence[Finding], verbs: int) -> View:
    summary = Notice(f"Checked {counted(verbs, 'verb', zero='no')}: {counted(len(found), 'finding', zero='no')}.")
    return Group([Lines([line for each in found for line in finding_lines(each)]), summary]) if found else summary


def on_saving(namespace: Namespace, saved: str, verbs: Sequence[Verb]) -> View:
    """`saved`, and under it a line for each of the first few findings."""
    checker = Checker(namespace)
    if not (found := [finding for verb in verbs for finding in checker.verb(verb)]):
        return Notice(saved)
    lines = [finding_lines(each)[0] for each in found[:_MOST_ON_SAVING]]
    if more := len(found) - len(lines):
        lines.append(Span(f"... and {more:,} more, which %check lists.", "dim"))
    return Group([Notice(saved), Lines(lines)])
