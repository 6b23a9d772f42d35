"""Waifs and anonymous objects. Each value is a handle on a record that the database keeps under a `Hidden` key."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from moo_engine.values.types import Extension, Hidden, Obj, Value


class Instance(Extension):
    """Handles on one record are equal. The record lasts until no handle can be reached."""

    __slots__ = ("__weakref__", "key")
    key: Obj

    __bool__ = False.__bool__

    @property
    def serial(self) -> int:
        return Hidden.BASE - self.key.number

    def pairs(self, other: Any) -> Iterable[tuple[Value, Value]] | None:
        return () if self.key is other.key else None

    def __repr__(self) -> str:
        return next(iter(self.literal()))[0]


class Anon(Instance):
    __slots__ = ()
    type_code = 12

    def __init__(self, key: Obj) -> None:
        self.key = key

    def text(self) -> str:
        return "*anonymous*"

    def members(self) -> tuple[Obj, str]:
        return self.key, ""

    def parts(self) -> list[Value]:
        return [self.serial]


class Waif(Instance):
    """`class_` and `owner` are those that it was made with, for its literal. Its record has the present ones."""

    __slots__ = ("class_", "owner")
    type_code = 13

    def __init__(self, key: Obj, class_: Obj, owner: Obj) -> None:
        self.key, self.class_, self.owner = key, class_, owner

    def text(self) -> str:
        return "[[waif]]"

    def literal(self) -> Iterable[tuple[str, Value | None]]:
        return [(f"[[class = {self.class_}, owner = {self.owner}]]", None)]

    def members(self) -> tuple[Obj, str]:
        return self.key, ":"

    def parts(self) -> list[Value]:
        return [self.serial, self.class_, self.owner]


NO_ANON = Anon(Hidden.at(0))  # Never valid. It stands for one that its reader may not hold.


def instance_from_parts(parts: list[Any]) -> Instance:
    if [*map(type, parts)] not in ([int], [int, Obj, Obj]) or not 0 <= parts[0] < -Hidden.BASE:
        raise ValueError("a waif or anonymous object is malformed")
    key = Hidden.at(parts[0])
    return Waif(key, parts[1], parts[2]) if parts[1:] else Anon(key)


def instances_in(values: Iterable[Any], seen: set[int]) -> Iterator[Instance]:
    """The handles in `values`, at any depth. `seen` holds the lists and maps already searched, which must live on."""
    pending = [values]
    while pending:
        for value in pending.pop():
            if (kind := type(value)) is str or kind is int or kind is Obj:
                continue
            if isinstance(value, Instance):
                yield value
            elif isinstance(value, (list, dict)) and id(value) not in seen:
                seen.add(id(value))
                pending += [value] if kind is list else [value.values(), value.written.values()]  # type: ignore[union-attr]
