"""The `in` operator, which indexes a long list that it is asked to search again and again.

Compiled code gives up a list's ownership before searching it, so a list seen here never changes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from moo_engine.values.equality import position
from moo_engine.values.types import Err, Obj, Value

SHORTEST, _LONGEST = 12, 100_000  # Compiled code gives a shorter list straight to `position`.
_SEARCHES_BEFORE_INDEXING = 5
_MOST_LISTS = 16


def new_search() -> Callable[[Value, list[Any]], int]:
    # By the list's id: how often it was searched, or its index; and the list, so that the id stays its own.
    counts: dict[int, tuple[int, list[Any]]] = {}
    indexes: dict[int, dict[Any, int]] = {}

    def search(value: Any, items: list[Any]) -> int:
        if index := indexes.get(id(items)):
            if (kind := type(value)) is str:
                return index.get(value.lower(), 0)
            if kind is Obj or kind is int:
                return index.get(value, 0)
        elif len(items) <= _LONGEST:
            note(items)
        return position(value, items)

    def note(items: list[Any]) -> None:
        key = id(items)
        if key not in counts and len(counts) >= _MOST_LISTS:
            del counts[oldest := next(iter(counts))]
            indexes.pop(oldest, None)
        count = counts[key][0] + 1 if key in counts else 1
        counts[key] = count, items
        if count == _SEARCHES_BEFORE_INDEXING and {*map(type, items)} <= {str, int, Obj, Err}:
            keys = [item.lower() if type(item) is str else item for item in reversed(items)]
            indexes[key] = dict(zip(keys, range(len(items), 0, -1), strict=True))

    return search
