"""MOO patterns, translated to the syntax that `re` and `regex` share."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from math import comb
from typing import NamedTuple

from moo_engine.values.equality import fold
from moo_engine.values.errors import E_INVARG, E_QUOTA, MooError

LONGEST_PATTERN = 10_000
_MOST_NESTING, _MOST_BRANCHES = 99, 100  # The real server's limits.
_QUICK_STEPS = 20_000_000  # About a tenth of a second.

_TOKEN = r"(?s)%.|\[\^?+\]?+[^\]]*+\]|[*+?]+|."
_WORD, _OTHER = r"[^\W_]", r"[\W_]"
_WORD_START, _WORD_END = f"(?<!{_WORD})(?={_WORD})", f"(?<={_WORD})(?!{_WORD})"
_ATOMS = {
    ".": ".",
    "%w": _WORD,
    "%W": _OTHER,
    "%<": f"(?:{_WORD_START})",
    "%>": f"(?:{_WORD_END})",
    "%b": rf"(?=\A|\Z|{_WORD_START}|{_WORD_END})",
    "%B": f"(?=(?<={_WORD}){_WORD}|(?<={_OTHER}){_OTHER})",
}


class Translation(NamedTuple):
    """Group 1 of `source` is the whole pattern, and MOO's groups follow."""

    source: str
    quick_below: int  # A search of a shorter subject ends soon, however it backtracks.


@dataclass(slots=True)
class _Piece:
    """Part of a pattern. It can match at one place in at most `ways` * length ** `loops` ways."""

    source: str
    ways: int = 1
    loops: int = 0


@dataclass(slots=True)
class _Group:
    number: int
    branches: list[list[_Piece]] = field(default_factory=lambda: [[]])

    def close(self) -> _Piece:
        ways = 0
        for branch in self.branches:
            product = 1
            for piece in branch:
                product = min(product * piece.ways, _QUICK_STEPS)
            ways += product
        loops = max(sum(piece.loops for piece in branch) for branch in self.branches)
        source = "|".join("".join(piece.source for piece in branch) for branch in self.branches)
        return _Piece(f"({source})" if self.number <= 9 else f"(?:{source})", ways, loops)


def translate(pattern: str, case_matters: bool) -> Translation:
    """Unless `case_matters`, the result is for a subject that has been folded. Raises E_INVARG or E_QUOTA."""
    if len(pattern) > LONGEST_PATTERN:
        raise MooError(E_QUOTA, "because", f"A pattern can have at most {LONGEST_PATTERN} characters.")
    tokens: list[str] = re.findall(_TOKEN, pattern)
    groups, opened, closed = [_Group(0)], 0, set()
    for place, token in enumerate(tokens):
        branch = groups[-1].branches[-1]
        if token == "%(":
            groups.append(_Group(opened := opened + 1))
            if len(groups) - 1 > _MOST_NESTING:
                raise _malformed(f"Groups can be nested at most {_MOST_NESTING} deep.")
        elif token == "%)":
            if len(groups) == 1:
                raise _malformed('This pattern has a "%)" with no "%(" before it.')
            group = groups.pop()
            closed.add(group.number)
            groups[-1].branches[-1].append(group.close())
        elif token == "%|":
            groups[-1].branches.append([])
            if sum(len(group.branches) - 1 for group in groups) > _MOST_BRANCHES:
                raise _malformed(f'A choice can have at most {_MOST_BRANCHES} "%|".')
        elif token[0] in "*+?":
            if not branch:
                raise _malformed(f'"{token[0]}" has nothing before it to repeat. To match one, write "%{token[0]}".')
            if branch[-1].source != "^":
                _repeat(branch[-1], token)
        elif token == "^" and branch:
            raise _malformed('"^" belongs at the start of a pattern, group or choice. To match one, write "%^".')
        elif token == "$" and tokens[place + 1 : place + 2] not in ([], ["%|"], ["%)"]):
            raise _malformed('"$" belongs at the end of a pattern, group or choice. To match one, write "%$".')
        elif token[0] == "%" and "1" <= token[-1] <= "9":
            number = int(token[1])
            branch.append(_Piece(f"(?:\\{number + 1})", loops=1) if number in closed else _Piece("(?!)"))
        else:
            branch.append(_Piece(_atom(token, case_matters)))
    if len(groups) > 1:
        raise _malformed('This pattern has a "%(" with no "%)" after it.')
    whole = groups[0].close()
    # `re` takes time to compile a range in proportion to its width.
    wide = any(token[0] == "[" and not token.isascii() for token in tokens)
    return Translation(whole.source, 0 if wide else _quick_below(whole, len(tokens) + 1))


def _atom(token: str, case_matters: bool) -> str:
    if token in ("^", "$"):
        return token
    if token == "%":
        raise _malformed('A pattern cannot end in "%". To match one, write "%%".')
    if token == "[":
        raise _malformed('This pattern has a "[" with no "]" after it. To match one, write "%[".')
    if token in _ATOMS:
        return _ATOMS[token]
    text = token if case_matters else fold(token)
    if token[0] != "[":
        return re.escape(text[-1])
    negated = text[1] == "^"
    members = re.findall(r"(?s)(.)(?:-(.))?", text[1 + negated : -1])
    ranges = [_member(low) + (f"-{_member(high)}" if high > low else "") for low, high in members]
    return f"[{'^' * negated}{''.join(ranges)}]"


def _member(character: str) -> str:
    return character if character.isalnum() or not character.isascii() else f"\\x{ord(character):02x}"


def _repeat(piece: _Piece, operators: str) -> None:
    """Stacked operators are not lazy or possessive: each repeats what the one before gives."""
    operator = operators[0] if len(set(operators)) == 1 else "*"
    piece.source += operator
    if operator == "?":
        piece.ways += 1
    elif piece.ways > 1 or piece.loops:
        piece.ways = _QUICK_STEPS  # Repeating a choice can take exponential time.
    else:
        piece.loops = 1


def _quick_below(whole: _Piece, size: int) -> int:
    """The loops and the starting place share out the subject; each way to do so costs `size` steps."""
    sharers, allowed = whole.loops + 1, _QUICK_STEPS // (whole.ways * size)
    if sharers > 20:
        return 0
    return bisect_right(range(allowed), allowed, key=lambda length: comb(length + sharers, sharers))


def _malformed(reason: str) -> MooError:
    return MooError(E_INVARG, "because", reason)
