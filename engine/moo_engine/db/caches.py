"""Tables that let compiled code reach a verb or property with one dictionary look-up."""

from __future__ import annotations

from typing import Any

from moo_engine.values.types import Obj

Table = dict[Obj, Any]


class Caches:
    """Compiled code holds the tables themselves, so they are emptied and never replaced."""

    def __init__(self) -> None:
        self._tables: dict[tuple[str, str], dict[Obj | None, Table]] = {}
        self._entries: dict[Obj, dict[int, Table]] = {}
        self._written: dict[int, Table] = {}
        self.verbs: dict[Obj, dict[str, Any]] = {}  # Callable verbs by name, for objects that define verbs.

    def table(self, use: str, name: str, programmer: Obj | None = None) -> Table:
        """The table to "call", "read" or "write" `name` with a programmer's permissions, or anyone's."""
        return self._tables.setdefault((use, name), {}).setdefault(programmer, {})

    def remember(self, table: Table, number: Obj, entry: object) -> None:
        table[number] = entry
        self._entries.setdefault(number, {})[id(table)] = table

    def remember_written(self, table: Table, number: Obj, slot: object) -> None:
        """Remember a slot that the journal has recorded, until it next needs to hear of a write."""
        self.remember(table, number, slot)
        self._written[id(table)] = table

    def forget_written(self) -> None:
        for table in self._written.values():
            table.clear()
        self._written.clear()

    def forget_property(self, number: Obj, name: str) -> None:
        if number in self._entries and (tables := self._tables.get(("read", name))):
            for table in tables.values():
                table.pop(number, None)

    def forget(self, number: Obj) -> None:
        self.verbs.pop(number, None)
        if tables := self._entries.pop(number, None):
            for table in tables.values():
                table.pop(number, None)

    def forget_all(self) -> None:
        self.verbs.clear()
        for number in list(self._entries):
            self.forget(number)
