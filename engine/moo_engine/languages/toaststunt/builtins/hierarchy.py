"""Inheritance from several parents, and searches among objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from moo_engine.builtins import objects
from moo_engine.builtins.strings import index
from moo_engine.compiler.builtin import builtin
from moo_engine.db.database import Database
from moo_engine.db.objects import PLAYER, Object
from moo_engine.db.permissions import require_object, require_valid
from moo_engine.languages.toaststunt.builtins.declaring import extends
from moo_engine.languages.toaststunt.builtins.references import key_of, objects_in, record_of
from moo_engine.runtime.task import Task
from moo_engine.values.errors import E_INVARG, E_INVIND, E_RECMOVE, MooError
from moo_engine.values.instances import Anon, Waif
from moo_engine.values.types import NOTHING, SYSTEM, Obj, Value


@builtin(pure=True)
def parent(task: Task, object_: Value) -> Obj:
    """The first of the parents of `object`, or #-1. Raises E_INVARG if `object` is not valid.

    For example:

        parent(create(#-1))  =>  #-1
    """
    return record_of(task, object_).parent


@builtin(pure=True)
def parents(task: Task, object_: Value) -> list[Any]:
    """The objects that `object` inherits from directly, in the order of search.

    For example:

        parents(create(#-1))  =>  {}
    """
    return list(record_of(task, object_).parents)


@builtin(pure=True)
@extends(objects.children)
def children(task: Task, object_: Value) -> list[Any]:
    """Anonymous objects are left out."""
    return [child for child in task.db.children(record_of(task, object_).id) if type(child) is Obj]


@builtin(pure=True)
def ancestors(task: Task, object_: Value, with_itself: Value = 0) -> list[Any]:
    """All that `object` inherits from, in the order of search; first `object`, if `with_itself` is true."""
    _, *above = task.db.lineage(record_of(task, object_))
    return ([object_] if with_itself else []) + [record.id for record in above]


@builtin(pure=True)
def descendants(task: Task, object_: Value, with_itself: Value = 0) -> list[Any]:
    """All that inherits from `object` and has a number; first `object`, if `with_itself` is true."""
    _, *below = task.db.descendants(record_of(task, object_))
    return ([object_] if with_itself else []) + [record.id for record in below if type(record.id) is Obj]


@builtin()
@extends(objects.chparent)
def chparent(task: Task, object_: Value, new_parent: Obj) -> None:
    chparents(task, object_, [] if new_parent is NOTHING else [new_parent])


@builtin()
def chparents(task: Task, object_: Value, new_parents: list[Any]) -> None:
    """Like chparent(), with a list of parents. Raises E_INVARG if two of their ancestors define one property.

    For example:

        chparents(lamp, {$thing, $lightable})
    """
    db, key, numbers = task.db, key_of(object_), tuple(objects_in(new_parents))
    record, above = require_valid(db, key), [require_valid(db, number) for number in numbers]
    require_object(db, task.programmer, record)
    for each in above:
        require_object(db, task.programmer, each, "f")
    if any(record in db.lineage(each) for each in above):
        raise MooError(E_RECMOVE, "because", f"{key} would be its own ancestor.")
    require_compatible(db, above)
    if names := db.clashes(record, numbers):
        raise MooError(E_INVARG, "because", f'A new parent has a property "{names[0]}", as {key} or a descendant has.')
    db.change_parents(record, numbers)


def require_compatible(db: Database, parents: list[Object]) -> None:
    """Refuse a parent that is named twice, and two ancestors that define one name."""
    if len(parents) < 2 and not (parents and any(each.parents[1:] for each in db.lineage(parents[0]))):
        return
    if len(set(parents)) < len(parents):
        raise MooError(E_INVARG, "because", "An object cannot have the same parent twice.")
    definers: dict[str, Obj] = {}
    for ancestor in {each for parent in parents for each in db.lineage(parent)}:
        for name in ancestor.defined:
            if (other := definers.setdefault(name.lower(), ancestor.id)) is not ancestor.id:
                first, second = sorted([other, ancestor.id], key=lambda number: number.number)
                raise MooError(E_INVARG, "because", f'{first} and {second} both define a property "{name}".')


def _inherits(db: Database, record: Object, wanted: list[Obj]) -> Obj | None:
    """The first of `wanted` that is `record` or one of its ancestors."""
    line = db.lineage(record)
    for number in wanted:
        if db.objects.get(number) in line:
            return number
    return None


@builtin(pure=True)
def isa(task: Task, object_: Value, parents: Value, which: int = 0) -> Value:
    """Whether `object`, or a waif's class, is one of `parents` (an object or a list) or descends from one.

    If `which` is true, the first such parent, or #-1.

        isa(player, parent(player))  =>  1
    """
    key = object_.key if type(object_) is Waif else key_of(object_)
    wanted = [parents] if type(parents) is Obj else [parents.key] if type(parents) is Anon else objects_in(parents)
    found = _inherits(task.db, record, wanted) if (record := task.db.objects.get(key)) else None
    if not which:
        return 0 if found is None else 1
    return NOTHING if found is None else parents if type(parents) is Anon else found


@builtin(pure=True)
def occupants(
    task: Task, objects: list[Any], parents: Value | None = None, players_only: int = 0, inverse: int = 0
) -> list[Any]:
    """Those of `objects` that descend from one of `parents`, or with `inverse` from none; by default, the players.

    For example:

        occupants(player.location.contents, $thing)
    """
    db, wanted = task.db, None if parents is None else objects_in(parents)
    if any(type(each) is not Obj or each not in db.objects for each in objects):
        raise MooError(E_INVARG, "because", "occupants() takes a list of valid objects.")
    return [
        record.id
        for record in map(db.objects.__getitem__, objects)
        if (wanted is None or (_inherits(db, record, wanted) is None) == bool(inverse))
        and (record.flags & PLAYER or not (players_only or wanted is None))
    ]


@builtin(pure=True)
def locations(task: Task, object_: Obj, stop: Obj = SYSTEM, stop_is_parent: int = 0) -> list[Any]:
    """What `object` is in, what that is in, and so on, ending before `stop` or, on request, a descendant of it.

    Raises E_INVIND if `object` is not valid.
    """
    db, found = task.db, []
    record = require_valid(db, object_, E_INVIND)
    while record.location is not NOTHING:
        record = db.objects[record.location]
        if stop is not SYSTEM and (_inherits(db, record, [stop]) is not None if stop_is_parent else record.id is stop):
            break
        found.append(record.id)
    return found


def _in_order(records: list[Object]) -> list[Any]:
    return sorted([record.id for record in records if type(record.id) is Obj], key=lambda number: number.number)


@builtin(wizard=True)
def locate_by_name(task: Task, text: str, case_matters: int = 0) -> list[Any]:
    """Every object whose name contains `text`."""
    return _in_order([record for record in task.db.objects.values() if index(record.name, text, case_matters)])


@builtin(pure=True)
def owned_objects(task: Task, owner: Obj) -> list[Any]:
    """Every object that `owner` owns. Raises E_INVIND if `owner` is not valid."""
    require_valid(task.db, owner, E_INVIND)
    return _in_order([record for record in task.db.objects.values() if record.owner is owner])


def _recycled(db: Database, start: int) -> Iterator[Obj]:
    return (number for number in map(Obj, range(start, db.max_object + 1)) if number not in db.objects)


@builtin(pure=True)
def recycled_objects(task: Task) -> list[Any]:
    """The numbers up to max_object() that no object has, which recreate() can use."""
    return [*_recycled(task.db, 0)]


@builtin(pure=True)
def next_recycled_object(task: Task, start: Obj = SYSTEM) -> Value:
    """The first number from `start` to max_object() that no object has, or 0 if there is none."""
    if not 0 <= start.number <= task.db.max_object:
        raise MooError(E_INVARG, "because", f"Start from a number between #0 and #{task.db.max_object}.")
    return next(_recycled(task.db, start.number), 0)
