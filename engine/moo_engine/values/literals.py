"""Values as text: what `tostr()` and `toliteral()` give."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, repeat

from moo_engine.values.errors import TooLarge
from moo_engine.values.types import Err, Extension, Obj, Value

LONGEST_STRING = 33_554_423


def float_text(number: float) -> str:
    text = f"{number:.15g}"
    return text if "." in text or "e" in text else text + ".0"


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def to_str(value: Value) -> str:
    if type(value) is str:
        return value
    if type(value) is Obj:
        return f"#{value.number}"
    if type(value) is float:
        return float_text(value)
    if type(value) is list:
        return "{list}"
    if type(value) is Err:
        return value.message
    return value.text() if isinstance(value, Extension) else repr(value)


def literal_pieces(value: Value, digits: Callable[[float], str] = float_text) -> Iterator[str]:
    """The literal of `value`, a little at a time, so that a reader can stop early."""
    outer: list[tuple[Iterator[tuple[str, Value | None]], str]] = []
    parts: Iterator[tuple[str, Value | None]] = iter([("", value)])
    closing = ""
    while True:
        for text, part in parts:
            if type(part) is str:
                yield text + quote(part)
            elif type(part) is float:
                yield text + digits(part)
            elif type(part) is list:
                yield text + "{"
                outer.append((parts, closing))
                parts, closing = zip(chain([""], repeat(", ")), part, strict=False), "}"
                break
            elif type(part) is not int and isinstance(part, Extension):
                yield text
                outer.append((parts, closing))
                parts, closing = iter(part.literal()), ""
                break
            else:
                yield text if part is None else text + repr(part)
        else:
            if not outer:
                return
            yield closing
            parts, closing = outer.pop()


def to_literal(value: Value, limit: int = LONGEST_STRING, digits: Callable[[float], str] = float_text) -> str:
    """The literal of `value`; raises TooLarge if that is longer than `limit`."""
    pieces = []
    for piece in literal_pieces(value, digits):
        limit -= len(piece)
        if limit < 0:
            raise TooLarge
        pieces.append(piece)
    return "".join(pieces)
