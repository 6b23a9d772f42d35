"""Maps: hash tables that put their keys in order only when someone asks for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from moo_engine.values.booleans import Bool
from moo_engine.values.instances import Instance
from moo_engine.values.types import Err, Extension, Obj, Value

_NONE_WRITTEN: Mapping[Any, Value] = MappingProxyType({})

# Keys of different types sort as: integers, objects, errors, floats, booleans, strings, anonymous objects, waifs.
_OBJ, _ERR, _FLOAT, _BOOL, _STR = range(1, 6)


def hashed(key: Any) -> Any:
    """What the table knows `key` as. None for a list or a map, which cannot be keys."""
    kind = type(key)
    if kind is str:
        return key.lower()
    if kind is int or kind is Obj or kind is Err:
        return key
    if kind is float:
        return (_FLOAT, key)
    if kind is Bool:
        return (_BOOL, key.number)
    return (key.type_code, key.serial) if isinstance(key, Instance) else None


def rank(known: Any) -> tuple[int, Any]:
    """Sorts hashed keys."""
    kind = type(known)
    if kind is tuple:
        return known  # type: ignore[no-any-return]
    if kind is Obj or kind is Err:
        return (_OBJ if kind is Obj else _ERR, known.number)
    return (_STR if kind is str else 0, known)


class Map(Extension, dict[Any, Any]):
    """Values by hashed key. Like a list, it is never changed once it can be reached from two places."""

    type_code = 10
    written = _NONE_WRITTEN  # Each key that is not the same as its hashed form.
    _order: list[Any] | None = None  # Compiled code adds keys without a word, so this is good only if as long.

    @classmethod
    def of(cls, pairs: Iterable[tuple[Value, Value]]) -> Map:
        made = cls()
        for key, value in pairs:
            made.put(key, value)
        return made

    @classmethod
    def from_parts(cls, parts: list[Any]) -> Map:
        if any(hashed(key) is None for key in parts[::2]):
            raise ValueError("a list or a map cannot be a map's key")
        return cls.of(zip(parts[::2], parts[1::2], strict=True))

    def copy(self) -> Map:
        twin = Map(self)
        twin._order = self._order
        if self.written:
            twin.written = dict(self.written)
        return twin

    def put(self, key: Any, value: Value) -> None:
        known = key.lower() if type(key) is str else hashed(key)
        self[known] = value
        written: Any = self.written
        if known != key:
            if written is _NONE_WRITTEN:
                self.written = written = {}
            written[known] = key
        elif known in written:
            del written[known]

    def discard(self, key: Value) -> bool:
        """Whether it had `key`."""
        if self.pop(known := hashed(key), None) is None:
            return False
        written: Any = self.written
        if known in written:
            del written[known]
        self._order = None
        return True

    def find(self, key: Value, case_matters: bool = False) -> Value | None:
        value: Value | None = self.get(known := hashed(key))
        return None if case_matters and type(key) is str and self.written.get(known, known) != key else value

    def order(self) -> list[Any]:
        """The hashed keys, sorted. The list is shared."""
        if self._order is None or len(self._order) != len(self):
            try:
                self._order = sorted(self)
            except TypeError:
                self._order = sorted(self, key=rank)
        return self._order

    def ordered_keys(self) -> list[Value]:
        order = self.order()
        return [*map(self.written.get, order, order)] if self.written else order.copy()

    def ordered_values(self) -> list[Value]:
        return [*map(self.__getitem__, self.order())]

    def entries(self) -> Iterator[tuple[Value, Value]]:
        return zip(self.ordered_keys(), self.ordered_values())  # noqa: B905 - `strict` is slow.

    def text(self) -> str:
        return "[map]"

    def parts(self) -> list[Value]:
        return [part for entry in self.entries() for part in entry]

    def literal(self) -> Iterator[tuple[str, Value | None]]:
        before = "["
        for key, value in self.entries():
            yield before, key
            yield " -> ", value
            before = ", "
        yield "]" if self else "[]", None

    def pairs(self, other: Any) -> Iterable[tuple[Value, Value]] | None:
        if self.keys() == other.keys() and self.written == other.written:  # Then their order does not matter.
            return zip(self.values(), map(other.get, self), strict=True)
        return zip(self.parts(), other.parts(), strict=True) if len(self) == len(other) else None
