"""Objects, their two hierarchies, and going back to a mark."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from moo_engine.db.caches import Caches
from moo_engine.db.journal import Journal, Mark
from moo_engine.db.objects import PROGRAMMER, WIZARD, Object
from moo_engine.values.types import NOTHING, Obj

_MOST_RELISTED = 50  # Longer contents are listed when next read, and not at each move.


class Hierarchy:
    """The part of `Database` that knows which objects exist and where."""

    def __init__(self, objects: Iterable[Object] = (), max_object: int = -1, players: Iterable[Obj] = ()) -> None:
        self.objects: dict[Obj, Object] = {record.id: record for record in objects}
        self.max_object = max_object
        self.players = list(players)  # Replaced, never changed: `players()` hands it out.
        self.wizards = {number for number, record in self.objects.items() if record.flags & WIZARD}  # Never replaced.
        self.journal = Journal()
        self.caches = Caches()
        self._location_slots, self._contents_slots = self.caches.built_in["location"], self.caches.built_in["contents"]
        self._children: dict[Obj, dict[Obj, None]] = {}
        self._contents: dict[Obj, dict[Obj, None]] = {}
        self._order = max((max(r.child_order, r.content_order) for r in self.objects.values()), default=0)
        self._link(list(self.objects.values()))

    def is_wizard(self, who: Obj) -> bool:
        return who in self.wizards

    def is_programmer(self, who: Obj) -> bool:
        record = self.objects.get(who)
        return record is not None and record.flags & PROGRAMMER != 0

    def children(self, number: Obj) -> list[Obj]:
        return [*self._children.get(number, ())]

    def contents(self, number: Obj) -> list[Obj]:
        return [*self._contents.get(number, ())]

    def first_content(self, number: Obj) -> Obj:
        return next(iter(contents)) if (contents := self._contents.get(number)) else NOTHING

    def lineage(self, record: Object) -> list[Object]:
        """`record` and its ancestors: depth first, left to right, each once."""
        line = [record]
        while len(record.parents) == 1:
            line.append(record := self.objects[record.parents[0]])
        if record.parents:
            seen: dict[Obj, Object] = {}
            pending = list(reversed(record.parents))
            while pending:
                if (number := pending.pop()) not in seen:
                    seen[number] = self.objects[number]
                    pending += reversed(seen[number].parents)
            line += seen.values()
        return line

    def descendants(self, record: Object) -> Iterator[Object]:
        """`record` and all below it: depth first, each once."""
        seen: set[Obj] = set()
        pending = [record.id]
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                yield self.objects[number]
                if children := self._children.get(number):
                    pending += reversed(children)

    def move(self, record: Object, where: Obj) -> None:
        """Change a location, calling no verbs."""
        self.touch(record)
        number, old = record.id, record.location
        if old is not NOTHING:
            del self._contents[old][number]
            if old in self._contents_slots:
                self._relist(old)
        if where is not NOTHING:
            if where in self._contents:
                self._contents[where][number] = None
            else:
                self._contents[where] = {number: None}
            if where in self._contents_slots:
                self._relist(where)
        record.location = where
        record.content_order = self._order = self._order + 1
        if number in self._location_slots:
            self._location_slots[number].value = where

    def _relist(self, place: Obj) -> None:
        if len(contents := self._contents[place]) <= _MOST_RELISTED:
            self._contents_slots[place].value = [*contents]
        else:
            del self._contents_slots[place]
            self.caches.forget_property(place, "contents")

    def touch(self, record: Object) -> None:
        """Tell the journal that `record` is about to change."""
        if record.epoch != self.journal.epoch:
            self.journal.record(record.id, record)

    def mark(self) -> Mark:
        """This moment, to `restore` or compare with later."""
        mark = Mark(self.max_object, self.players)
        self.journal.add(mark)
        self.new_epoch()
        return mark

    def restore(self, mark: Mark) -> None:
        self._replace({number: record and record.copy() for number, record in mark.originals().items()})
        self.max_object, self.players = mark.max_object, mark.players

    def rewind(self, mark: Mark) -> None:
        """`restore`, as if nothing had happened since. Later marks are then no good."""
        self.restore(mark)
        mark.before, mark.following, self.journal.latest = {}, None, mark
        self.new_epoch()

    def drop_mark(self, mark: Mark) -> None:
        """Say that a brief mark will not be used again."""
        self.journal.drop(mark)

    @contextmanager
    def brief_mark(self) -> Iterator[Mark]:
        """A mark that is good only within the block."""
        had_marks = self.journal.latest is not None
        try:
            yield self.mark()
        finally:
            if not had_marks:
                self.journal.latest = None  # Or a copy would be kept of each object that ever changes.

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Whatever is done meanwhile is taken back, and leaves no trace in the journal."""
        with self.brief_mark() as mark:
            try:
                yield
            finally:
                self.rewind(mark)

    def put_records(self, records: dict[Obj, Object | None]) -> None:
        """Put changed copies in the place of some objects' records."""
        self._replace(records)

    def take_unsaved(self) -> set[Obj]:
        """The objects changed, made or recycled since the last call. The first call starts the record."""
        unsaved, self.journal.unsaved = self.journal.unsaved or set(), set()
        self.new_epoch()
        return unsaved

    def take_unweighed(self) -> dict[Obj, Object | None]:
        """As `take_unsaved`, for another reader, and with each object as it was before."""
        unweighed, self.journal.unweighed = self.journal.unweighed or {}, {}
        self.new_epoch()
        return unweighed

    def end_unsaved(self) -> None:
        self.journal.unsaved = None

    def end_unweighed(self) -> None:
        self.journal.unweighed = None

    def new_epoch(self) -> None:
        """Have the journal hear again of objects that it has already seen change."""
        self.journal.epoch += 1
        self.caches.forget_written()

    def _forget_below(self, record: Object) -> None:
        """Drop what is cached for `record` and whatever inherits from it."""
        most = len(self.caches.entries) // 2  # To find more would take longer than to forget everything.
        if not (children := self._children.get(record.id)):
            self.caches.forget(record.id)
        elif len(children) > most or len(family := [*islice(self.descendants(record), most + 1)]) > most:
            self.caches.forget_all()
        else:
            for member in family:
                self.caches.forget(member.id)

    def _set_parents(self, record: Object, parents: tuple[Obj, ...]) -> None:
        for parent in record.parents:
            del self._children[parent][record.id]
        for parent in parents:
            if parent in self._children:
                self._children[parent][record.id] = None
            else:
                self._children[parent] = {record.id: None}
        record.parents = parents
        record.child_order = self._order = self._order + 1

    def _replace(self, records: dict[Obj, Object | None]) -> None:
        """Put whole records in place of the present ones; None removes one."""
        moved = []
        for number, record in records.items():
            current = self.objects.get(number)
            self.journal.record(number, current)
            if current is None or record is None or _place(current) != _place(record):
                if current is not None:
                    for parent in current.parents:
                        del self._children[parent][number]
                    self._contents.get(current.location, {}).pop(number, None)
                if record is not None:
                    moved.append(record)
            if record is None:
                self.objects.pop(number, None)
            else:
                self.objects[number] = record
            self._note_wizard(number, record.flags if record else 0)
        self._link(moved)
        if records:
            self.caches.forget_all()

    def _note_wizard(self, number: Obj, flags: int) -> None:
        if flags & WIZARD:
            self.wizards.add(number)
        else:
            self.wizards.discard(number)

    def _link(self, records: list[Object]) -> None:
        """Enter `records` in the indexes of children and contents, in their stored order."""
        children = [(parent, record) for record in records for parent in record.parents]
        contents = [(record.location, record) for record in records if record.location is not NOTHING]
        for index, entries, order in (
            (self._children, children, "child_order"),
            (self._contents, contents, "content_order"),
        ):
            unsorted = set()
            for holder, record in entries:
                members = index.setdefault(holder, {})
                if members and getattr(self.objects[next(reversed(members))], order) > getattr(record, order):
                    unsorted.add(holder)
                members[record.id] = None
            for holder in unsorted:
                ranks = {member: getattr(self.objects[member], order) for member in index[holder]}
                index[holder] = dict.fromkeys(sorted(ranks, key=ranks.__getitem__))


def _place(record: Object) -> tuple[object, ...]:
    return record.parents, record.child_order, record.location, record.content_order
