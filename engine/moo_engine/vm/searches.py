"""The `in` operator, which indexes a list that it is asked to search again and again.

A list seen here never changes, except that its only holder may add to its end.
"""

from __future__ import annotations

from typing import Any

from moo_engine.values.equality import position
from moo_engine.values.types import Err, Obj

_MOST_LISTS, _LONGEST, _MOST_KEYS = 32, 100_000, 300_000
_SEARCHES_BEFORE_INDEXING, _LEAST_WORK = 4, 30
_SKIPPED = 12  # Searches that go unrecorded after a list is met for the first time.

_OWN_KEYS = frozenset([int, Obj, Err])
_PLAIN = _OWN_KEYS | {str}
_CORE = _PLAIN | {float, list}


def key_of(value: Any) -> Any:
    """What is the same for equal values, as Python compares it; None unless `value` is plain or a list of such."""
    if (kind := type(value)) is not list:
        return value.lower() if kind is str else value if kind in _OWN_KEYS else None
    if _OWN_KEYS.issuperset(map(type, value)):
        return tuple(value)
    return tuple(map(key_of, value)) if _PLAIN.issuperset(map(type, value)) else None


class _Index:
    __slots__ = ("items", "places", "size", "work")

    def __init__(self, items: list[Any] | None) -> None:
        self.items = items
        self.places: dict[Any, int] = {}
        self.size = -1  # How many of the items are in `places`, once any are.
        self.work = 0  # How many were gone through before that.


class Indexes:
    """The latest lists that one world has searched. Each is held, so that its id stays its own."""

    def __init__(self) -> None:
        self.by_id: dict[int, _Index] = {}
        self._keys = 0

    def add(self, items: list[Any]) -> _Index:
        if len(self.by_id) >= _MOST_LISTS:
            self._drop(next(iter(self.by_id)))
        return self.by_id.setdefault(id(items), _Index(items))

    def _drop(self, identity: int) -> None:
        index = self.by_id.pop(identity)
        self._keys -= max(index.size, 0)
        index.items, index.places = None, {}

    def catch_up(self, index: _Index, items: list[Any]) -> bool:
        """Index the items that are new, if the list has earned it."""
        if (done := index.size) < 0:
            index.work += len(items)
            if index.work < _LEAST_WORK + len(items) * _SEARCHES_BEFORE_INDEXING:
                return False
            done = 0
        places = index.places
        for item in items[done:]:
            done += 1
            if (kind := type(item)) is str:
                places.setdefault(item.lower(), done)
            elif kind in _OWN_KEYS:
                places.setdefault(item, done)
            elif kind in _CORE and (kind is float or _CORE.issuperset(map(type, item))):
                places.setdefault(key_of(item), done)
            else:  # A dialect's own value may equal a plain one, as true does 1.
                self._keys -= max(index.size, 0)
                index.places, index.size, index.work = {}, -1, -(1 << 60)
                return False
        self._keys += done - max(index.size, 0)
        index.size = done
        if self._keys > _MOST_KEYS:
            for identity in self.by_id.keys() - {id(items)}:
                self._drop(identity)
        return True


_NO_INDEX = _Index(None)


class Search:
    """One `in` of one routine. Most search the same list time after time, or else a new one each time."""

    __slots__ = ("_index", "_skips")

    def __init__(self) -> None:
        self._index, self._skips = _NO_INDEX, 0

    def find(self, value: Any, items: list[Any], indexes: Indexes) -> int:
        index = self._index
        if items is not index.items:
            if self._skips:
                self._skips -= 1
                return position(value, items)
            if (known := indexes.by_id.get(id(items))) is None:
                if len(items) <= _LONGEST:
                    self._index, self._skips = indexes.add(items), _SKIPPED
                return position(value, items)
            index = self._index = known
        if index.size != len(items) and not indexes.catch_up(index, items):
            return position(value, items)
        if (kind := type(value)) is str:
            return index.places.get(value.lower(), 0)
        if kind is int or kind is Obj:
            return index.places.get(value, 0)
        return position(value, items) if (key := key_of(value)) is None else index.places.get(key, 0)
