"""Tables that let compiled code reach a verb or property with one dictionary look-up."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from moo_engine.db.objects import Object
from moo_engine.values.types import Obj

Table = dict[Obj, Any]
_T = TypeVar("_T")

_MOST_NAMES, _LONGEST_NAME = 50_000, 200


class Caches:
    """Compiled code holds the tables themselves, so they are emptied and never replaced."""

    def __init__(self) -> None:
        self._tables: dict[str, dict[str, dict[Obj | None, Table]]] = {}
        self.commands: Table = {}  # For each object, the verbs that each word of a command names.
        self.defined: Table = {}  # For each object, its own verb of each name that has been asked for.
        self.missing: dict[str, Table] = {}  # By name, the objects that code has found to lack a property.
        self.reads = self.by_name("read")
        self._entries: dict[Obj, dict[int, Table]] = {}
        self._written: dict[int, Table] = {}
        self.verbs: dict[Obj, dict[str, Any]] = {}  # Callable verbs by name, for objects that define verbs.

    def by_name(self, use: str) -> dict[str, dict[Obj | None, Table]]:
        """The tables to "call", "pass", "read" or "write", by name in lower case and then by programmer."""
        return self._tables.setdefault(use, {})

    def by_programmer(self, use: str, name: str) -> dict[Obj | None, Table]:
        names = self.by_name(use)
        if name not in names and (len(names) >= _MOST_NAMES or len(name) > _LONGEST_NAME):
            return {}  # Which stays empty: programs can make up names without end.
        return names.setdefault(name, {})

    def table(self, use: str, name: str, programmer: Obj | None = None) -> Table:
        """A programmer of None stands for the server, which needs no permission."""
        return self.by_programmer(use, name).setdefault(programmer, {})

    def remember(self, table: Table, number: Obj, entry: object) -> None:
        if len(tables := self._entries.setdefault(number, {})) < _MOST_NAMES:
            table[number], tables[id(table)] = entry, table

    def by_word(self, table: Table, record: Object, word: str, most: int, find: Callable[[Object, str], _T]) -> _T:
        """`find(record, word)`, remembered in `table` for about `most` words an object."""
        known: dict[str, _T] | None = table.get(record.id)
        if known is None or len(known) > most:
            self.remember(table, record.id, known := {})
        elif word in known:
            return known[word]
        found = find(record, word)
        if len(word) < 100:  # A long line must not stay in memory.
            known[word] = found
        return found

    def remember_written(self, table: Table, number: Obj, slot: object) -> None:
        """Remember a slot that the journal has recorded, until it next needs to hear of a write."""
        self.remember(table, number, slot)
        self._written[id(table)] = table

    def forget_written(self) -> None:
        for table in self._written.values():
            table.clear()
        self._written.clear()

    def forget_property(self, number: Obj, name: str) -> None:
        if number in self._entries and (tables := self.reads.get(name)):
            for table in tables.values():
                table.pop(number, None)

    def forget_absence(self, name: str) -> None:
        """A property of this name is being defined."""
        self.reads.get(name, {}).get(None, {}).clear()
        self.missing.get(name, {}).clear()

    def remember_missing(self, name: str, number: Obj) -> None:
        if len(self.missing) < _MOST_NAMES and len(name) <= _LONGEST_NAME:
            self.remember(self.missing.setdefault(name, {}), number, True)

    def forget(self, number: Obj) -> None:
        self.verbs.pop(number, None)
        if tables := self._entries.pop(number, None):
            for table in tables.values():
                table.pop(number, None)

    def forget_all(self) -> None:
        self.verbs.clear()
        for number in list(self._entries):
            self.forget(number)
