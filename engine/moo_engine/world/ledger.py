"""What moolab saves with a world besides its objects and tasks. No MOO code can read it.

On disk it is one table. Each owner declares an `Account`, whose keys start with a prefix of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from moo_engine.values.types import Value

_T = TypeVar("_T")


@dataclass(frozen=True)
class Account(Generic[_T]):
    """`unpack` gives None for an entry that has been damaged, which then counts as absent."""

    prefix: str
    unpack: Callable[[Any], _T | None]
    pack: Callable[[_T], Any] = lambda value: value


CELL_NAMES: Account[Value] = Account("", lambda value: value)  # What magics have bound for cells, in lower case.
PLAYER_NAMES: Account[int] = Account("cell player ", int)  # Those of them that `%connect` has bound.


class Ledger:
    def __init__(self, entries: Mapping[str, Value]) -> None:
        self.entries = entries  # Replaced and never changed, so a snapshot can share it.
        self._sections: dict[str, tuple[object, Mapping[str, Any]]] = {}  # By prefix, with the entries then.

    def get(self, section: Account[_T], name: str = "") -> _T | None:
        stored = self.entries.get(section.prefix + name)
        return None if stored is None else section.unpack(stored)

    def put(self, section: Account[_T], name: str, value: _T) -> None:
        self.entries = {**self.entries, section.prefix + name: section.pack(value)}

    def all(self, section: Account[_T]) -> Mapping[str, _T]:
        """By name. Every prefix but that of CELL_NAMES has a space in it, and no cell's name has."""
        prefix, entries = section.prefix, self.entries
        if prefix not in self._sections or self._sections[prefix][0] is not entries:
            keys = [key for key in entries if (key.startswith(prefix) if prefix else " " not in key)]
            found = {key[len(prefix) :]: value for key in keys if (value := section.unpack(entries[key])) is not None}
            self._sections[prefix] = entries, found
        return self._sections[prefix][1]
