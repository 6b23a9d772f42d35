"""MOO's equality: case is ignored, 1 is not 1.0, and lists may be nested to any depth."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from moo_engine.values.types import Extension, Obj, Value


def fold(text: str) -> str:
    """`text` in lower case with every character in its place, for searching."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "i").lower().replace("ς", "σ")


def equal(left: Any, right: Any, case_matters: bool = False) -> bool:
    if left is right:
        return True
    kind = type(left)
    if kind is not type(right):
        return _equal_across_types(left, right) if left == right else False
    if kind is str:
        return bool(left == right or (not case_matters and left.lower() == right.lower()))
    if kind is list:
        return len(left) == len(right) and _all_equal(zip(left, right, strict=True), case_matters)
    if isinstance(left, Extension):
        return (pairs := left.pairs(right)) is not None and _all_equal(pairs, case_matters)
    return bool(left == right)


def _equal_across_types(left: Any, right: Any) -> bool:
    """Of the pairs that Python calls equal, MOO agrees about true and 1, but not about 1.0 and 1."""
    return type(left) is not float and type(right) is not float


def _all_equal(first: Iterable[tuple[Any, Any]], case_matters: bool) -> bool:
    pending = [first]
    seen: set[tuple[int, int]] = set()  # Shared parts are compared once: `l = {l, l}` doubles cheaply.
    while pending:
        for left, right in pending.pop():
            if left is right:
                continue
            kind = type(left)
            if kind is not type(right):
                if not (left == right and _equal_across_types(left, right)):
                    return False
            elif kind is list or (kind is not str and kind is not int and isinstance(left, Extension)):
                if (key := (id(left), id(right))) in seen:
                    continue
                seen.add(key)
                if kind is list and len(left) != len(right):
                    return False
                if (pairs := zip(left, right, strict=True) if kind is list else left.pairs(right)) is None:
                    return False
                pending.append(pairs)
            elif left != right and (kind is not str or case_matters or left.lower() != right.lower()):
                return False
    return True


def position(value: Value, items: list[Any], case_matters: bool = False) -> int:
    """Where `value` first occurs in `items`, counting from 1, or 0."""
    if type(value) is str and not case_matters:
        folded, index = value.lower(), 0
        for item in items:
            index += 1  # noqa: SIM113 - most lists are too short to repay an enumerate().
            if type(item) is str and item.lower() == folded:
                return index
    elif (kind := type(value)) is Obj:
        return items.index(value) + 1 if value in items else 0
    elif kind is not int and (kind is list or isinstance(value, Extension)):
        for index, item in enumerate(items, 1):
            if (type(item) is kind or item == value) and equal(value, item, case_matters):
                return index
    elif value in items:
        # Python's search is right but for finding 1.0 when asked for 1.
        index = items.index(value) + 1
        if type(items[index - 1]) is kind:
            return index
        for later in range(index - 1, len(items)):
            if items[later] == value and equal(items[later], value):
                return later + 1
    return 0
