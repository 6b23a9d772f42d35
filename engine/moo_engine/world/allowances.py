"""How much each student's objects may hold in a class, so that no one can fill the server's memory or its disk.

Refusing a write as it happens would slow every assignment. So the objects that changed are weighed
between tasks, and growth past the allowance is taken back. What was there before is never touched.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from moo_engine.db.journal import Mark
from moo_engine.db.objects import Object, Slot
from moo_engine.values.types import Obj, Value
from moo_engine.world.memory import MEGABYTE, weigh

if TYPE_CHECKING:
    from moo_engine.world.server import Server

_OPTION, _USUAL_MEGABYTES = "max_student_megabytes", 32
_ENTRY = 512  # What an object, a property or a verb counts for, besides its name and its value or program.
_SMALL = 100  # The length of a string that is no burden.
_QUIET_SECONDS = 10


class _Weighed(NamedTuple):
    record: Object  # A copy.
    account: Obj  # Its owner, if that is a student. Any other object answers for itself.
    weight: int
    values: dict[int, int]  # Their weights by `id`, so that only new ones are walked.


class Allowances:
    """Call its methods between tasks."""

    def __init__(self, server: Server, students: Iterable[Obj]) -> None:
        self._server, self._db, self._students = server, server.db, frozenset(students)
        self._weighed: dict[Obj, _Weighed] = {}
        self._held = Counter[Obj]()
        self._quiet_until: dict[Obj, float] = {}  # Or the log would fill the disk instead.
        self._db.take_unweighed()
        self._weigh(self._db.objects)

    def enforce(self) -> None:
        if not self._db.journal.unweighed:
            return
        changed, held = self._db.take_unweighed(), self._held.copy()
        before = {number: self._weighed[number].record for number in changed if number in self._weighed}
        self._weigh(changed)
        megabytes = self._server.settings.integer(_OPTION, _USUAL_MEGABYTES)
        accounts = {number: self._weighed[number].account for number in changed if number in self._weighed}
        over = {each for each in accounts.values() if self._held[each] > max(held[each], megabytes * MEGABYTE)}
        if not over:
            return
        numbers = [number for number, account in accounts.items() if account in over]
        for number in sorted(numbers, key=lambda number: len(self._db.lineage(self._db.objects[number]))):
            self._put_back(self._db.objects[number], before.get(number) or Object(number))
        self._weigh(self._db.take_unweighed())
        for account in over:
            self._announce(account, megabytes)

    def _weigh(self, numbers: Iterable[Obj]) -> None:
        for number in numbers:
            if old := self._weighed.pop(number, None):
                self._held[old.account] -= old.weight
            if record := self._db.objects.get(number):
                account = record.owner if record.owner in self._students else number
                new = self._weighed[number] = _Weighed(record.copy(), account, *_weight(record, old))
                self._held[account] += new.weight
            elif number not in self._students:
                del self._held[number]

    def _put_back(self, record: Object, then: Object) -> None:
        """Give an object its earlier name, verbs and properties, as far as its present ancestors allow."""
        db, own = self._db, {name.lower() for name in record.defined}
        defined = tuple([name for name in then.defined if name.lower() in own or not db.is_taken(record, name.lower())])
        kept = {name.lower() for name in defined}
        slots = {
            key: _latest_if_small(slot, record.slots.get(key))
            for key, slot in then.slots.items()
            if key in kept or (key not in own and db.slot(record, key) is not None)
        }
        records: dict[Obj, Object | None] = {}
        if gone := own - kept:
            for each in db.descendants(record):
                records[each.id] = replace(each, slots={k: slot for k, slot in each.slots.items() if k not in gone})
        name = record.name if _is_small(record.name) and _is_small(then.name) else then.name
        records[record.id] = replace(record, name=name, verbs=then.verbs, defined=defined, slots=slots)
        db.restore(Mark(db.max_object, db.players, records))

    def _announce(self, account: Obj, megabytes: int) -> None:
        server = self._server
        what = f"the objects of {account}" if account in self._students else str(account)
        message = (
            f"The latest changes to {what} were taken back, since {what} may hold only {megabytes} MB"
            f" ($server_options.{_OPTION})."
        )
        if monotonic() >= self._quiet_until.get(account, 0):
            self._quiet_until[account] = monotonic() + _QUIET_SECONDS
            server.log(message, True)
        for player in {account, server.task.player}:
            server.tell(player, message)


def _weight(record: Object, old: _Weighed | None) -> tuple[int, dict[int, int]]:
    known, values = old.values if old else {}, {}
    total = _ENTRY * (1 + len(record.slots) + len(record.verbs))
    total += weigh([record.name, *record.slots, *record.defined], {})
    total += weigh([part for verb in record.verbs for part in (verb.names, verb.program)], {})
    for slot in record.slots.values():
        if not _is_small(value := slot.value) and id(value) not in values:
            values[id(value)] = known.get(id(value)) or weigh([value], {})
    return total + sum(values.values()), values


def _is_small(value: Value | None) -> bool:
    return type(value) in (int, float, Obj) or value is None or (type(value) is str and len(value) <= _SMALL)


def _latest_if_small(then: Slot, now: Slot | None) -> Slot:
    """A quota that was spent stays spent, and a new password stands."""
    return now if now and _is_small(now.value) and _is_small(then.value) else then
