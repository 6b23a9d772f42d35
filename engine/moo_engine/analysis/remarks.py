"""What a check has to say about a place in a program, and the two ways in which code says that it is meant."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from moo_engine.syntax import nodes as n
from moo_engine.values.types import Err
from moo_engine.views.spelling import did_you_mean

_IGNORE = re.compile(r"\s*check:\s*ignore\s+(.*)", re.IGNORECASE)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits do not overlap."""
    parts, position = [], 0
    for start, end, new in sorted(edits):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


class Remark(NamedTuple):
    code: str
    start: int
    end: int
    message: str
    raises: str = ""  # The error that this will cause, such as "E_VERBNF".
    fix: Edit | None = None
    is_unfinished: bool = False  # More text at the end could put it right.
    is_hook: bool = False  # It may be an optional verb, of objects that others will write.

    @property
    def is_error(self) -> bool:
        """Whether the code will not compile. Any other finding is a warning."""
        return self.code in ("syntax", "unknown-builtin") or (self.code == "dialect" and not self.raises)

    def moved(self, by: int) -> Remark:
        fix = self.fix and Edit(self.fix.start + by, self.fix.end + by, self.fix.text)
        return self._replace(start=self.start + by, end=self.end + by, fix=fix)


def misspelt(remark: Remark, place: n.Node, name: str, known: Iterable[str], form: str = '"{}"') -> Remark:
    """The remark, with the nearest of `known` as a guess and as a fix. The name starts the text at `place`."""
    near = [each for each in known if abs(len(each) - len(name)) <= len(name)]
    if len(near) > 300:  # Comparing is slow, and a slip seldom spoils both ends of a word.
        near = [each for each in near if each[:2].lower() == name[:2].lower() or each[-2:].lower() == name[-2:].lower()]
    if not (guess := did_you_mean(name, near, "{}").removeprefix("Did you mean ").removesuffix("?")):
        return remark
    is_bare = guess.isidentifier() and (place.end - place.start == len(name) or isinstance(place, n.Call))
    fix = Edit(place.start, place.start + len(name), guess) if is_bare else None
    return remark._replace(message=f"{remark.message} Did you mean {form.format(guess)}?", fix=fix)


def comment_text(statement: n.Node) -> str | None:
    match statement:
        case n.Evaluate(expression=n.Literal(value=str() as text)):
            return text
    return None


def unsilenced(remarks: Iterable[Remark], body: n.Block) -> list[Remark]:
    """Those that are not under a `"check: ignore CODE";` comment, where their error is caught, or in dead code."""
    if not (remarks := list(remarks)):
        return []
    quiet = _ignored(body)
    quiet += [(each.start, each.end, {"ANY"}) for each in remarks if each.code == "unreachable"]
    for node in n.walk(*body):
        if isinstance(node, n.Catch):
            quiet.append((node.start, node.body.end, _caught(node.codes) if node.codes else {"ANY"}))
        elif isinstance(node, n.TryExcept):  # ANY around whole statements is a safety net, and expects no one error.
            start, end = node.start, node.handlers[0].start
            quiet += [(start, end, _caught(each.codes) if each.codes else {"hook"}) for each in node.handlers]
        for field in "body", "otherwise", "cleanup":
            if type(block := getattr(node, field, None)) is tuple:
                quiet += _ignored(block)
    quiet.sort(key=lambda span: -span[0])
    kept, reach = [], dict[str, int]()  # How far the spans that have begun keep each word quiet.
    for remark in sorted(remarks, key=lambda each: each.start):
        while quiet and quiet[-1][0] <= remark.start:
            _, end, words = quiet.pop()
            reach |= {word: max(end, reach.get(word, 0)) for word in words}
        causes = remark.code, remark.raises, remark.raises and "ANY", "hook" if remark.is_hook else ""
        if all(reach.get(word, 0) <= remark.start for word in causes):
            kept.append(remark)
    return kept


def _caught(codes: n.Items) -> set[str]:
    return {each.value.name for each in codes if isinstance(each, n.Literal) and type(each.value) is Err}


def _ignored(block: n.Block) -> list[tuple[int, int, set[str]]]:
    """A comment covers the next statement, or with "everywhere" the whole program."""
    spans, following = [], None
    for statement in reversed(block):
        if (text := comment_text(statement)) is None:
            following = statement
        elif request := _IGNORE.match(text):
            words = set(re.findall(r"[a-z-]+", request[1].lower()))
            if "everywhere" in words:
                spans.append((0, 1 << 62, words))
            elif following:
                spans.append((statement.end, following.end, words))
    return spans
