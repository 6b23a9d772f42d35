"""Making a world from a store's entries, trusting none of them."""

from __future__ import annotations

import glob
import json
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from moo_engine.db.database import Database
from moo_engine.db.objects import ARGUMENT_SPECIFIERS, PLAYER, Object, Slot, Verb
from moo_engine.db.prepositions import PREPOSITIONS
from moo_engine.formats.files import FormatError
from moo_engine.formats.inheritance import find_bad_link
from moo_engine.formats.packing import CannotResume, checked, moment, typed, unpack_task
from moo_engine.formats.store.changes import OBJECT_FIELDS, VARIABLE, still_of
from moo_engine.formats.store.entries import Entries
from moo_engine.formats.store.file import StoreFile, fetch
from moo_engine.formats.store.parts import PartReader
from moo_engine.platform.system import quoted
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.saved import KnownRoutines
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Hidden, Obj
from moo_engine.world.image import Image, WaitingTask
from moo_engine.world.language import LANGUAGES, language_named

_BLANK = Object(NOTHING)  # Its fields show what type each must have.


class StoredWorld(NamedTuple):
    image: Image
    entries: Entries  # For going on from here.
    origin: str  # A digest of the file that the world was served from, or a built-in world's name; or empty.
    facts: dict[str, Any]  # All that it says of the world as a whole.


def read_store(store: Path | StoreFile, dialect: Dialect | None = None) -> StoredWorld:
    """Raises FormatError."""
    path = store if isinstance(store, Path) else store.path
    try:
        return _read(path, fetch(store) if isinstance(store, Path) else store.fetch(), dialect)
    except FormatError as error:
        raise FormatError(path, error.cause + rescue_advice(path)) from None


def rescue_advice(store: Path) -> str:
    """Names the latest text dump that a server wrote beside a store that will not open."""
    dumps = [each for each in store.parent.glob(f"{glob.escape(store.stem)}.*new") if each.suffix == ".new"]
    if not dumps:
        return ""
    dump = max(dumps, key=lambda each: each.stat().st_mtime)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(dump.stat().st_mtime))
    return f". {dump} has the world as it was at {when}; to go on from that: moolab serve {quoted(dump)}"


def _read(path: Path, rows: list[tuple[Any, Any, Any, Any]], dialect: Dialect | None) -> StoredWorld:
    with checked(path, "the store"):
        kinds: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for kind, number, name, text in rows:
            kinds[kind].append((typed(number, int), typed(name, str), typed(text, str)))
        rows.clear()
        if dialect is None:
            (name,) = json.loads({name: text for _, name, text in kinds["world"]}["dialect"])
            if name not in LANGUAGES:
                raise ValueError(f"{name} is not a dialect")
            dialect = language_named(name).dialect
        return _Reading(kinds, dialect).stored()


class _Reading:
    def __init__(self, kinds: defaultdict[str, list[tuple[int, str, str]]], dialect: Dialect) -> None:
        self._kinds, self._dialect = kinds, dialect
        self._notes: list[str] = []
        self._reader, self._entries = PartReader(dialect.syntax), Entries()
        for number, _, text in sorted(kinds.pop("part", ())):
            self._reader.add(number, text)
        self._entries.parts.adopt(self._reader.parts.values())

    def _each(self, kind: str) -> Iterable[tuple[int, str, list[Any]]]:
        for number, name, text in self._kinds.pop(kind, ()):
            entry, used = self._reader.read(text)
            if used:
                self._entries.uses[kind, number, name] = used
            yield number, name, typed(entry, list)

    def stored(self) -> StoredWorld:
        world = {name: value for _, name, (value,) in self._each("world")}
        objects = self._objects()
        players, max_object = [typed(player, Obj) for player in world["players"]], typed(world["max_object"], int)
        if set(players) != {number for number, record in objects.items() if record.flags & PLAYER}:
            raise ValueError("its list of players is not that of the objects with the player flag")
        highest = max([-1, *[number.number for number in objects]])
        if not highest <= max_object < 1 << (self._dialect.syntax.integer_bits - 1):
            raise ValueError("its max_object is out of range")
        image = Image(Database(objects.values(), max_object, players), self._dialect, self._tasks())
        image.notes = self._notes
        image.connections = [(typed(player, Obj), typed(listener, Obj)) for player, listener in world["connections"]]
        image.names = {typed(name, str): value for name, value in world["names"]}
        image.variables = {name.removeprefix(VARIABLE): world[name] for name in world if name.startswith(VARIABLE)}
        image.foreign_tasks = [typed(text, str) for text in world["foreign_tasks"]]
        self._entries.objects = {number: still_of(record) for number, record in objects.items()}
        image.stopped_at = moment(world["stopped_at"]) if "stopped_at" in world else None
        return StoredWorld(image, self._entries, typed(world.get("origin", ""), str), world)

    def _objects(self) -> dict[Obj, Object]:
        records = {number: _object(Hidden.or_plain(number), entry) for number, _, entry in self._each("object")}
        keys: dict[str, str] = {}
        for number, name, (owner, perms, *value) in self._each("property"):
            key = keys.get(name) or keys.setdefault(name, typed(json.loads(name), str))
            records[number].slots[key] = Slot(value[0] if value else None, typed(owner, Obj), typed(perms, int))
        verbs: defaultdict[int, dict[int, Verb]] = defaultdict(dict)
        for number, place, entry in self._each("verb"):
            verbs[number][int(place)] = self._verb(records[number].id, dict(entry))
        for number, placed in verbs.items():
            records[number].verbs = tuple([placed[place] for place in range(len(placed))])
        objects = {records[number].id: records[number] for number in sorted(records)}
        if bad := find_bad_link(objects):
            raise ValueError(bad[1])
        _check_properties(objects)
        return objects

    def _verb(self, definer: Obj, fields: dict[str, Any]) -> Verb:
        program = None
        if "source" in fields:
            source, stored, line = typed(fields.pop("source"), str), fields.pop("stored"), fields.pop("first_line")
            program = Program(source, self._dialect.syntax, stored=bool(stored), first_line=typed(line, int))
        verb = Verb(definer, program=program, **fields)
        for value, kind in (verb.names, str), (verb.owner, Obj), (verb.perms, int), (verb.preposition, int):
            typed(value, kind)
        if not ({verb.dobj, verb.iobj} <= {*ARGUMENT_SPECIFIERS} and -2 <= verb.preposition < len(PREPOSITIONS)):
            raise ValueError(f"a verb of {definer} has malformed arguments")
        return verb

    def _tasks(self) -> list[WaitingTask]:
        placed, known = [], KnownRoutines()
        for task_id, _, (place, kind, wakes, state, *variables) in self._each("task"):
            data = {"id": task_id, "kind": kind, "wakes": wakes[0] if wakes else None, "state": state}
            data |= {"variables": variables} if variables else {}
            try:
                placed.append((typed(place, int), unpack_task(data, self._dialect, known, lambda state, syntax: state)))
            except CannotResume as error:  # One task must not keep a class from its world.
                self._notes.append(f"In this store, {error}. The world goes on without it.")
        placed.sort(key=lambda pair: pair[0])
        self._entries.last_place = placed[-1][0] if placed else 0
        self._entries.tasks = {task.id for _, task in placed}
        return [task for _, task in placed]


def _object(number: Obj, entry: list[Any]) -> Object:
    record = Object(number)
    if type(number) is Obj and number.number < 0:
        raise ValueError(f"{number} is no object's number")
    for name, value in entry:
        if name not in OBJECT_FIELDS:
            raise ValueError(f"{number} has an unknown field")
        if type(usual := getattr(_BLANK, name)) is tuple:
            value = tuple(typed(value, list))
        elif usual is not None and not isinstance(value, type(usual)):
            raise ValueError(f"the {name} of {number} is of the wrong type")
        setattr(record, name, value)
    return record


def _check_properties(objects: dict[Obj, Object]) -> None:
    for record in objects.values():
        for name in record.defined:
            if name.lower() not in record.slots:
                raise ValueError(f"{record.id} defines the property {name}, but has no value for it")
