"""A forgiving scanner, for text that need not compile: colouring, indenting, and finding where code ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from moo_engine.syntax.rules import KEYWORDS
from moo_engine.syntax.strings import OPEN_STRING

_TOKENS = re.compile(
    rf"""(?P<space>\s+)
    |(?P<comment>/\*(?:[^*]++|\*[^/])*+(?:\*/|\*?\Z))
    |(?P<string>{OPEN_STRING})
    |(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<object>\#-?[0-9]+)
    |(?P<name>[A-Za-z_][A-Za-z0-9_]*)
    |(?P<symbol>&&|\|\||[=!<>]=|=>|->|<<|>>|[|&^]\.(?![.0-9])|\.\.|[-+*/%^=<>!?|@$.:,;()\[\]{{}}`'~&])
    |(?P<other>.)""",
    re.VERBOSE,
)

OPENERS = {"if": "endif", "for": "endfor", "while": "endwhile", "fork": "endfork", "try": "endtry"}
CLAUSES = frozenset(["elseif", "else", "except", "finally"])
BRACKETS = {"(": ")", "[": "]", "{": "}", "`": "'"}
CLOSING_WORDS, CLOSING_BRACKETS = frozenset(OPENERS.values()), frozenset(BRACKETS.values())
_CLOSERS = {**OPENERS, **BRACKETS}
_CLOSING = frozenset(_CLOSERS.values())


class Token(NamedTuple):
    kind: str  # "keyword", or the name of a group above.
    text: str
    start: int


def scan(text: str) -> Iterator[Token]:
    for found in _TOKENS.finditer(text):
        kind = found.lastgroup or ""
        yield Token("keyword" if kind == "name" and found[0].lower() in KEYWORDS else kind, found[0], found.start())


class Nesting:
    """What is open after the lines fed so far. A closer that matches nothing is left for the parser to report."""

    def __init__(self) -> None:
        self.open: list[str] = []  # What would close each, outermost first.
        self._comment = False
        self._dangling = False

    def feed(self, line: str) -> None:
        text = ("/* " if self._comment else "") + line + "\n"
        self._comment = False
        for found in _TOKENS.finditer(text):
            if (kind := found.lastgroup) == "comment":
                self._comment = found[0].endswith("\n")
            elif kind != "space":
                word = found[0].lower()
                if word in _CLOSERS:
                    self.open.append(_CLOSERS[word])
                elif word in _CLOSING and self.open:
                    self.open.pop()
                self._dangling = word == "in" or (kind == "symbol" and word not in _CLOSING and word not in ";$")

    @property
    def is_at_rest(self) -> bool:
        """Whether the code could end here."""
        return not (self.open or self._comment or self._dangling)


def solid_tokens(code: str) -> list[Token]:
    return [token for token in scan(code) if token.kind not in ("space", "comment")]
