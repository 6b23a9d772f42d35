"""Putting a server's listing of a verb into its author's text, with as few lines changed as can be."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from moo_engine.sync.states import listing
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.scan import scan


def merged(written: list[str], theirs: list[str], margin: str, syntax: Syntax) -> list[str]:
    """`written`, changed to say what `theirs` says. Its comments, blank lines and untouched lines stay as they are."""
    ours, theirs = listing("\n".join(written), syntax), listing("\n".join(theirs), syntax)
    step = _indent_step(written)
    result = _patched(written, ours, theirs, margin, step)
    if listing("\n".join(result), syntax) == theirs:
        return result
    comments = [margin + token.text for token in scan("\n".join(written)) if token.kind == "comment"]
    return [
        *[line for each in comments for line in each.split("\n")],
        *[_laid_out(line, margin, step) for line in theirs],
    ]


def _patched(written: list[str], ours: list[str], theirs: list[str], margin: str, step: str) -> list[str]:
    """A block is the fewest whole lines of `written` that are whole lines of its listing `ours`."""
    ends, listed_ends = _token_counts(written), _token_counts(ours)
    following: dict[int, list[str]] = {}  # By how many lines of `ours` are above them: the lines that are new.
    kept: dict[int, str] = {}  # By its place in `ours`, each line that stays, as it is now indented.
    old, now = [[line.strip() for line in lines] for lines in (ours, theirs)]
    for tag, a, b, c, d in SequenceMatcher(None, old, now, autojunk=False).get_opcodes():
        if tag == "equal":
            kept |= zip(range(a, b), theirs[c:d], strict=True)
        else:
            following[a + 1 if b > a else a] = theirs[c:d]
    result, first, done = [_laid_out(line, margin, step) for line in following.get(0, [])], 0, 0
    for last, count in enumerate(ends):
        if count is None or (count not in (0, *listed_ends) and last < len(ends) - 1):
            continue
        block, upto = written[first : last + 1], sum([each is not None and each <= count for each in listed_ends])
        places = range(done, upto)
        if all(place in kept for place in places) and not any(place + 1 in following for place in places[:-1]):
            shift = (_depth(kept[done]) - _depth(ours[done])) // 2 if places else 0
            result += [_shifted(line, shift, step) for line in block]
            result += [_laid_out(line, margin, step) for line in following.get(upto, []) if places]
        else:
            new = [line for at in places for line in (*([kept[at]] if at in kept else []), *following.get(at + 1, []))]
            comments = [token.text for token in scan("\n".join(block)) if token.kind == "comment"]
            new = [_laid_out(line, margin, step) for line in new] or [margin for _ in comments[:1]]
            if comments:
                gap = re.search(r"\S([ \t]+)" + re.escape(comments[0]), "\n".join(block))
                new[-1] += ((gap[1] if gap else " ") if new[-1].strip() else "") + " ".join(comments)
            result += "\n".join(new).split("\n") if new else []
        first, done = last + 1, upto
    return result


def _token_counts(lines: list[str]) -> list[int | None]:
    """How many tokens there are up to the end of each line, parentheses aside. None within a comment."""
    counts, total = list[int | None](), 0
    for kind, text, _ in scan("\n".join(lines) + "\n" if lines else ""):
        total += kind not in ("space", "comment") and text not in "()"
        counts += [None if kind == "comment" else total] * text.count("\n")
    return counts


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _indent_step(written: list[str]) -> str:
    depths = sorted({line[: _depth(line)] for line in written if line.strip()}, key=len)
    return (depths[1].removeprefix(depths[0]) if depths[1:] else "") or "  "


def _laid_out(line: str, margin: str, step: str) -> str:
    return margin + step * (_depth(line) // 2) + line.strip()


def _shifted(line: str, levels: int, step: str) -> str:
    return (
        line
        if not line.strip()
        else step * levels + line
        if levels >= 0
        else re.sub(f"^({step}){{0,{-levels}}}", "", line)
    )


def with_markers(ours: list[str], theirs: list[str], target: str) -> list[str]:
    """Both, with conflict markers wherever they differ. As in git, one conflict spans up to three equal lines."""
    groups = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    conflicts: list[list[int]] = []
    for _, a, b, c, d in [each for each in groups if each[0] != "equal"]:
        if conflicts and a - conflicts[-1][1] <= 3:
            a, _, c, _ = conflicts.pop()
        conflicts.append([a, b, c, d])
    lines, done = list[str](), 0
    for a, b, c, d in conflicts:
        lines += [*ours[done:a], "<<<<<<< files", *ours[a:b], "=======", *theirs[c:d], f">>>>>>> {target}"]
        done = b
    return lines + ours[done:]
