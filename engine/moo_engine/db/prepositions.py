"""The prepositions that commands and verbs' argument specifiers use."""

from __future__ import annotations

from collections.abc import Sequence

ANY_PREPOSITION, NO_PREPOSITION = -2, -1

# Databases store a preposition as its place here.
PREPOSITIONS = (
    "with/using",
    "at/to",
    "in front of",
    "in/inside/into",
    "on top of/on/onto/upon",
    "out of/from inside/from",
    "over",
    "through",
    "under/underneath/beneath",
    "behind",
    "beside",
    "for/about",
    "is",
    "as",
    "off/off of",
)
_NAMES = (*PREPOSITIONS, "any", "none")  # Negative numbers count from the end.
_PHRASES = [(phrase.split(), number) for number, group in enumerate(PREPOSITIONS) for phrase in group.split("/")]
_FIRST_WORDS = frozenset(phrase[0] for phrase, _ in _PHRASES)


def preposition_name(number: int) -> str:
    return _NAMES[number]


def parse_preposition(text: str) -> int | None:
    """The specifier that `text` names: "none", "any", a phrase, a group of phrases, or a group's number."""
    if text.lower() in ("any", "none"):
        return ANY_PREPOSITION if text.lower() == "any" else NO_PREPOSITION
    text = text.removeprefix("#")
    if text.isascii() and text.isdigit():
        return int(text) if len(text) < 9 and int(text) < len(PREPOSITIONS) else None
    unquoted = text.partition("/")[0].replace('"', "").replace("\\", "")  # The real server reads it as a command.
    words = [word for word in unquoted.lower().split(" ") if word]
    return next((number for phrase, number in _PHRASES if phrase == words), None)


def find_preposition(words: Sequence[str]) -> tuple[int, int, int]:
    """The first preposition in `words`, and the slice that it takes up."""
    folded = [*map(str.lower, words)]
    for start, word in () if _FIRST_WORDS.isdisjoint(folded) else enumerate(folded):
        if word in _FIRST_WORDS:
            for phrase, number in _PHRASES:
                if folded[start : start + len(phrase)] == phrase:
                    return number, start, start + len(phrase)
    return NO_PREPOSITION, len(words), len(words)
