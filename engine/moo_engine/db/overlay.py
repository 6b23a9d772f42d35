"""A scratch database, for asking what a world would be like with some changes."""

from __future__ import annotations

from moo_engine.db.database import Database
from moo_engine.db.objects import CHOWN, READ, Object, Slot
from moo_engine.values.types import Obj, Value


class Overlay(Database):
    """Shares another database's records, so only one that `own` has returned may be changed."""

    def __init__(self, base: Database) -> None:
        super().__init__((), base.max_object, base.players)
        self.objects.update(base.objects)
        self.wizards.update(base.wizards)
        self._children.update(base._children)
        self._contents.update(base._contents)
        self._copied: set[Obj] = set()  # The objects whose children are listed apart from the base's.
        self._own: set[Obj] = set()

    def own(self, number: Obj) -> Object:
        """An object's record, which is copied the first time."""
        if number not in self._own:
            self._own.add(number)
            self.objects[number] = self.objects[number].copy()
        return self.objects[number]

    def put(self, record: Object, parents: tuple[Obj, ...]) -> None:
        for parent in {*record.parents, *parents} - self._copied:
            self._children[parent] = dict(self._children.get(parent, {}))
            self._copied.add(parent)
        for parent in record.parents:
            self._children[parent].pop(record.id, None)
        for parent in parents:
            self._children[parent][record.id] = None
        record.parents, self.objects[record.id] = parents, record

    def put_attributes(self, record: Object, name: str | None, owner: Obj | None, location: Obj | None) -> None:
        """None leaves one as it is."""
        record.name = record.name if name is None else name
        record.owner = record.owner if owner is None else owner
        if location is not None and location in self.objects:
            record.location = location

    def put_property(self, record: Object, name: str, value: Value | None) -> None:
        """Defines it, unless the object has it already."""
        if self.nearest_slot(record, name.lower()) is None:
            record.defined += (name,)
            value = 0 if value is None else value
        if value is not None:
            record.slots[name.lower()] = Slot(value, record.owner, READ | CHOWN)
