"""Indents and spaces MOO code. Only the white space between tokens changes."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache

from moo_engine.syntax.clauses import clauses_of
from moo_engine.syntax.scan import BRACKETS, CLAUSES, CLOSING_BRACKETS, CLOSING_WORDS, OPENERS, Token, scan

STEP = "  "
_PREFIXES = frozenset("-!~?@")  # Where no operand stands before them.


def lay_out(source: str, margin: str = "") -> str:
    """For code that parses. Each clause starts a line, and the author's breaks inside one are kept."""
    clauses = [each for each in clauses_of(source) if source[each.start : each.end] != ";"]
    starts = {each.start: each.keyword for each in clauses}
    ends, parts = [each.end for each in clauses], list[str]()
    depth, position = 0, 0
    brackets: list[int] = []  # For each that is open, the indent of the line that opened it.
    indent = 0  # Of the present line, in steps.
    previous: Token | None = None  # Not a comment.
    is_after_operand = is_after_prefix = is_after_comment = False
    for token in scan(source):
        kind, text, start = token
        if kind == "space":
            continue
        breaks, keyword = min(source.count("\n", position, start), 2), starts.get(start)
        place = bisect_right(ends, start)
        is_inside = keyword is None and place < len(clauses) and clauses[place].start < start
        if keyword is not None:
            depth -= keyword in CLOSING_WORDS or keyword in CLAUSES
            is_after_operand = False
            if previous and not breaks:
                breaks = 1
        if not parts or breaks:
            if not is_inside:
                indent = depth
            elif brackets:
                indent = brackets[-1] + (text not in CLOSING_BRACKETS)
            else:
                indent = depth + 1
            parts.append(("\n" * breaks if parts else "") + margin + STEP * indent)
        elif kind == "comment" or is_after_comment:
            parts.append("" if kind != "comment" and text in (";", ",", *CLOSING_BRACKETS) else " ")
        elif previous and previous.text in ("|", "&", "^") and text[0] == "." and kind == "number":
            parts.append(
                " " if start > position else ""
            )  # ToastStunt reads `a ^.5` as `a ^. 5`, and LambdaMOO as `a ^ .5`.
        elif previous and (_is_spaced(previous, token, is_after_prefix) or _would_join(previous.text, text[:8])):
            parts.append(" ")
        parts.append(text)
        position, is_after_comment = start + len(text), kind == "comment"
        if is_after_comment:
            continue
        depth += keyword in OPENERS or keyword in CLAUSES
        if text in BRACKETS:
            # A head's own lines go deeper than its body, or they would look like a part of it.
            brackets.append(indent + (not brackets and indent < depth))
        elif text in CLOSING_BRACKETS and brackets:
            brackets.pop()
        is_after_prefix = text in _PREFIXES and not is_after_operand
        is_named_block = previous is not None and previous.text.lower() in ("while", "fork", "except")
        is_after_operand = (
            kind in ("name", "number", "object", "string")
            or text in CLOSING_BRACKETS
            or text.lower() in ("$", "any")
            or (text == "^" and not is_after_operand)
        )
        if is_named_block and kind == "name":
            token = token._replace(kind="keyword")  # `while name (...)` is no call.
        elif is_after_operand and kind in ("symbol", "keyword"):
            token = token._replace(kind="closer")
        previous = token
    return "".join(parts)


def _is_spaced(before: Token, after: Token, is_after_prefix: bool) -> bool:
    if (
        is_after_prefix
        or before.text in (*BRACKETS, ".", ":", "..")
        or after.text in (*CLOSING_BRACKETS, ",", ";", "..")
    ):
        return False
    if after.text in (".", ":") or (before.text == "$" and after.kind == "name"):
        return False
    return not (after.text in ("(", "[") and before.kind not in ("keyword", "symbol"))


@lru_cache(maxsize=4096)
def _would_join(before: str, after: str) -> bool:
    """As `1` and `.name` would, into a float."""
    if before[-1] == '"' or after[0] == '"':
        return False
    return len(before) not in [token.start for token in scan(before + after)]
