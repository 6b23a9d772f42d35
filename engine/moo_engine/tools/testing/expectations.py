"""The lines of a test that say what a player must see, and comparing them with what the player saw."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from moo_engine.platform import regexes
from moo_engine.syntax.line_forms import EXPECTATION
from moo_engine.views.data import Span, Text
from moo_engine.views.errors import ShellError

NOTHING, ANY_LINES, CLOSED = "<nothing>", "<any lines>", "<closed>"
_PATTERN_SECONDS = 1
_MOST_SHOWN, _WIDEST = 30, 300


class Expectation(NamedTuple):
    who: str
    text: str
    is_pattern: bool
    is_indented: bool
    line: int  # How many lines are above it.

    def says(self, word: str) -> bool:
        return not self.is_pattern and self.text.strip() == word

    def matches(self, seen: str) -> bool:
        """Spaces at the end of a line do not count, since editors remove them; nor a web page's no-break ones."""
        if not self.is_pattern:
            return self.text.rstrip().replace("\xa0", " ") == seen.rstrip().replace("\xa0", " ")
        try:
            whole = regexes.compiled(self.text.rstrip()).fullmatch
            return any(regexes.within(_PATTERN_SECONDS, whole, each) for each in {seen, seen.rstrip()})
        except TimeoutError:
            raise ShellError(f"Line {self.line + 1}:  This regular expression takes too long to match.") from None

    def spells_out(self, part: str, seen: str) -> bool:
        """Whether it matches `seen` because of `part`, as `.*` does not."""
        return part in seen and not self.matches(seen.replace(part, "?" * len(part)))

    def validate(self) -> None:
        try:
            regexes.compiled(self.text.rstrip() if self.is_pattern else "")
        except ValueError as error:
            message = f"Line {self.line + 1}:  This is not a regular expression: {error}."
            raise ShellError(message, f"For plain text write {self.who}: TEXT", takes_back=True) from None


def parse_expectation(text: str, line: int) -> Expectation | None:
    form = EXPECTATION.fullmatch(text)
    return form and Expectation(form[2], form[4] or "", form[3] == "~", bool(form[1]), line)


def match(expected: Sequence[Expectation], seen: Sequence[str]) -> list[tuple[Expectation, str]] | None:
    """Each line with what expected it, if `seen` is as expected; otherwise None."""
    runs: list[list[Expectation]] = [[]]  # With any lines between one and the next.
    for each in expected:
        if each.says(ANY_LINES):
            runs.append([])
        elif not each.says(NOTHING):
            runs[-1].append(each)
    place, matched = 0, list[tuple[Expectation, str]]()
    for run in runs:
        last = len(seen) - len(run)
        starts = range(max(place, last) if run is runs[-1] else place, (min(0, last) if run is runs[0] else last) + 1)
        fits = (start for start in starts if all(each.matches(seen[start + n]) for n, each in enumerate(run)))
        if (start := next(fits, None)) is None:
            return None
        place = start + len(run)
        matched += zip(run, seen[start:place], strict=True)
    return matched


def difference(expected: Sequence[Expectation], seen: Sequence[str]) -> list[Text]:
    """One player's lines as a diff: `-` for what was expected and not seen, `+` for the reverse."""
    who, unseen = expected[0].who, max(0, len(seen) - 10 * _MOST_SHOWN - len(expected))
    seen = seen[: len(seen) - unseen]
    # A pattern stands for the first line that it matches, so that the two pair off.
    keys = [next(filter(each.matches, seen), each) for each in expected]
    lines: list[Text] = []
    for tag, first, last, start, end in SequenceMatcher(None, keys, list(seen), autojunk=False).get_opcodes():
        skips = tag != "equal" and any(each.says(ANY_LINES) for each in expected[first:last])
        for each in expected[first:last] if tag != "equal" else ():
            if not each.says(ANY_LINES):
                lines.append(Span(f"- {who}{':~'[each.is_pattern]} {each.text}", "removed"))
        mark, style = (" ", "dim") if tag == "equal" or skips else ("+", "added")
        shown = seen[start:end][:_MOST_SHOWN]
        lines += [Span(f"{mark} {who}: {text[:_WIDEST]}{'…' if len(text) > _WIDEST else ''}", style) for text in shown]
        if more := end - start - len(shown) + (unseen if end == len(seen) > start else 0):
            lines.append(Span(f"{mark} ... and {more:,} more lines", style))
    return lines if seen else [*lines, Span(f"+ {who}: {NOTHING}", "added")]
