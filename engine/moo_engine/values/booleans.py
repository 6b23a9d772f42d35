"""`true` and `false`."""

from __future__ import annotations

from typing import Any

from moo_engine.values.types import Extension, Value


class Bool(Extension):
    """There are two, so compare with `is`. Each equals its integer."""

    __slots__ = ("number",)
    type_code = 14

    def __init__(self, number: int) -> None:
        self.number = number

    def text(self) -> str:
        return "true" if self.number else "false"

    __repr__ = text

    def parts(self) -> list[Value]:
        return [self.number]

    def __bool__(self) -> bool:
        return self is TRUE

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, int) and other == self.number)

    def __hash__(self) -> int:
        return self.number

    def __deepcopy__(self, memo: object) -> Bool:
        return self


FALSE, TRUE = Bool(0), Bool(1)


def boolean(truth: object) -> Bool:
    return TRUE if truth else FALSE


def boolean_from_parts(parts: list[Any]) -> Bool:
    (number,) = parts
    return boolean(number)
