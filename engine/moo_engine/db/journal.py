"""The record of which objects changed, and what they were before."""

from __future__ import annotations

from dataclasses import dataclass, field

from moo_engine.db.objects import Object
from moo_engine.values.types import Obj


@dataclass(eq=False, repr=False)
class Mark:
    """A moment that the database can return to.

    Each mark leads to the next, so history that no one holds a mark for is freed.
    """

    max_object: int
    players: list[Obj]
    before: dict[Obj, Object | None] = field(default_factory=dict)  # Changed between this mark and the next.
    following: Mark | None = None

    def originals(self) -> dict[Obj, Object | None]:
        """Each object changed since this mark, as it was then; None if it did not exist."""
        found: dict[Obj, Object | None] = {}
        mark: Mark | None = self
        while mark is not None:
            for number, original in mark.before.items():
                found.setdefault(number, original)
            mark = mark.following
        return found

    def original(self, number: Obj) -> Object | None:
        """What `originals` has for one object, if anything."""
        mark: Mark | None = self
        while mark is not None and number not in mark.before:
            mark = mark.following
        return mark.before[number] if mark else None

    def shorten(self) -> None:
        """Skip the later marks, so that a long-lived one does not keep them from being freed."""
        while (following := self.following) and following.following:
            for number, original in following.before.items():
                self.before.setdefault(number, original)
            self.following = following.following


class Journal:
    """Going back is a change like any other, so every mark stays good, even a later one."""

    def __init__(self) -> None:
        self.epoch = 0  # An object that carries this number is already recorded.
        self.latest: Mark | None = None
        self.previous: Mark | None = None  # The one before that.
        self.unsaved: set[Obj] | None = None  # None until a store asks.
        self.unweighed: dict[Obj, Object | None] | None = None  # None until a served world's allowances ask.
        self.recorded = 0

    def add(self, mark: Mark) -> None:
        if self.latest is not None:
            self.latest.following = mark
        self.previous, self.latest = self.latest, mark

    def drop(self, mark: Mark) -> None:
        """Forget a mark, if it is still the latest, so that brief marks do not pile up."""
        previous = self.previous
        if self.latest is mark and previous is not None and previous.following is mark:
            for number, original in mark.before.items():
                previous.before.setdefault(number, original)
            self.latest, self.previous, previous.following = previous, None, None

    def record(self, number: Obj, current: Object | None) -> None:
        """Call before `number` changes."""
        if self.unsaved is not None:
            self.unsaved.add(number)
        if self.unweighed is not None and number not in self.unweighed:
            self.unweighed[number] = current and current.copy()
        self.recorded += 1
        if self.latest is not None and number not in self.latest.before:
            self.latest.before[number] = current and current.copy()
        if current is not None:
            current.epoch = self.epoch
