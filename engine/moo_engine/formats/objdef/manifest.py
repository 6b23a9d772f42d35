"""The one file of a source tree that holds what objdef has no place for.

Every entry is optional. All but the list of files give way to the object files, which people edit.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from moo_engine.db.database import Database
from moo_engine.db.objects import PLAYER, WIZARD, Object, Slot, Verb
from moo_engine.formats.files import FormatError, Unwritable, read_text
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.formats.objdef.read_tree import CONSTANTS, source_files
from moo_engine.formats.objdef.read_tree import MANIFEST as MANIFEST
from moo_engine.formats.objdef.render import is_recoverable
from moo_engine.formats.packing import checked, pack, pack_task, typed, unpack, unpack_task
from moo_engine.formats.programs import fingerprint
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.saved import KnownRoutines
from moo_engine.syntax.program import Program
from moo_engine.values.types import Hidden, Obj
from moo_engine.world.image import Image
from moo_engine.world.language import LANGUAGES

VERSION = 1
_NAMED_FLAGS = sum(FLAG_ATTRIBUTES.values())


def manifest_text(image: Image, codes: dict[Obj, list[str]], files: dict[str, int]) -> str:
    """`codes` holds the code of each object's verbs as its file shows it, and `files` each file's object."""
    db, records = image.db, sorted(image.db.objects.values(), key=lambda record: record.id.number)
    hidden, records = [r for r in records if type(r.id) is Hidden], [r for r in records if type(r.id) is not Hidden]
    # With several parents, each list of children is a part of one order.
    is_tangled = any(record.parents[1:] for record in records)
    parts = {
        "version": VERSION,
        "dialect": image.dialect.name,
        "max_object": db.max_object,
        "players": [player.number for player in db.players],
        "children": {} if is_tangled else _unsorted({record.id: db.children(record.id) for record in records}),
        "births": [record.id.number for record in sorted(records, key=lambda r: r.child_order) if is_tangled],
        "contents": _unsorted({record.id: db.contents(record.id) for record in records}),
        "flags": {record.id.number: other for record in records if (other := record.flags & ~_NAMED_FLAGS)},
        "last_moves": {record.id.number: pack(record.last_move) for record in records if record.last_move is not None},
        "instances": {Hidden.BASE - record.id.number: _pack_instance(record) for record in reversed(hidden)},
        "programs": {
            key: [fingerprint(code), verb.program.stored, verb.program.source]
            for record in records
            for (key, verb), code in zip(_keyed_verbs(record), codes[record.id], strict=True)
            if verb.program and not is_recoverable(verb.program, code)
        },
        "names": {name: pack(value) for name, value in image.names.items()},
        "tasks": {place: pack_task(task) for place, task in enumerate(image.tasks)},
        "foreign_tasks": {place: [fingerprint(text), text] for place, text in enumerate(image.foreign_tasks)},
        "connections": [[player.number, listener.number] for player, listener in image.connections],
        # The last entry is there so that any other line can be deleted, comma and all.
        "files": dict(sorted(files.items(), key=lambda entry: entry[1])) | {MANIFEST: None},
    }
    entries = [f'  "{name}": {_spread(part)}' for name, part in parts.items() if part not in ({}, [])]
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _spread(part: Any) -> str:
    """JSON with a line for each entry, which suits a diff."""
    if not isinstance(part, dict):
        return json.dumps(part)
    return "{\n" + ",\n".join(f"    {json.dumps(str(key))}: {json.dumps(each)}" for key, each in part.items()) + "\n  }"


def _unsorted(groups: dict[Obj, list[Obj]]) -> dict[int, list[int]]:
    numbered = {holder.number: [m.number for m in members if type(m) is Obj] for holder, members in groups.items()}
    return {holder: members for holder, members in numbered.items() if members != sorted(members)}


def _pack_instance(record: Object) -> list[Any]:
    """A waif or an anonymous object, which has no file of its own."""
    if record.verbs or record.defined:
        raise Unwritable("an anonymous object defines verbs or properties, which a source tree has no place for")
    slots = [[key, s.owner, s.perms, *([] if s.value is None else [s.value])] for key, s in record.slots.items()]
    return pack([record.name, record.owner, record.flags, list(record.parents), slots])


def _add_instance(db: Database, serial: int, parts: Any) -> None:
    """What the object files no longer give it is left out."""
    name, owner, flags, parents, slots = parts
    made = db.create(tuple([each for each in parents if each in db.objects]), typed(owner, Obj), Hidden.at(serial))
    own = {
        key: Slot(value[0] if value else None, typed(slot_owner, Obj), typed(perms, int))
        for key, slot_owner, perms, *value in slots
        if db.slot(made, key) is not None
    }
    flags = typed(flags, int) & ~(PLAYER | WIZARD)
    db.put_records({made.id: replace(made, name=typed(name, str), owner=owner, flags=flags, slots=own)})


def _keyed_verbs(record: Object) -> Iterator[tuple[str, Verb]]:
    """Keys that last while other verbs come and go."""
    seen: Counter[str] = Counter()
    for verb in record.verbs:
        seen[verb.names] += 1
        yield f"{record.id}:{verb.names}:{seen[verb.names]}", verb


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.path = folder / MANIFEST
        with checked(self.path, "this file"):
            self._parts = typed(json.loads(read_text(self.path)), dict) if self.path.exists() else {}
            if self._parts.get("version", VERSION) > VERSION:
                raise ValueError("a newer release of moolab wrote it")
            self.dialect: str = self._parts.get("dialect", next(iter(LANGUAGES)))
            if self.dialect not in LANGUAGES:
                raise ValueError(f"{self.dialect} is not a dialect")

    def require_files(self, folder: Path, objects: Container[Obj]) -> None:
        """An object may move to another file, but one that is nowhere was more likely lost than removed."""
        with checked(self.path, "this file"):
            listed = self._parts.get("files")
            lost = [(name, number) for name, number in (listed or {}).items() if number is not None]
            lost = [(name, number) for name, number in lost if Obj(typed(number, int)) not in objects]
        if lost:
            (name, number), others = lost[0], f" (as are {len(lost) - 1:,} more)" if lost[1:] else ""
            state = "no longer defines" if (folder / name).exists() else "is missing, and it defined"
            advice = f"restore it, or if you meant to remove the object, delete the file's line in {MANIFEST}"
            raise FormatError(folder / name, f"this file {state} #{number}, which is lost{others}; {advice}")
        for path in source_files(folder) if listed is None and self.path.exists() else ():
            if not path.stat().st_size and path.name != CONSTANTS:
                raise FormatError(
                    path, "this file is empty; restore it, or delete it if you meant to remove its object"
                )

    def image(self, objects: dict[Obj, Object], dialect: Dialect) -> Image:
        part = self._parts.get
        with checked(self.path, "this file"):
            self._reorder(objects, "children", "parent", "child_order")
            for place, number in enumerate(reversed(_numbers(part("births", []))), 1):
                if number in objects:
                    objects[number].child_order = -place
            for number, data in part("last_moves", {}).items():
                if moved := objects.get(Obj(int(number))):
                    moved.last_move = unpack(data, dialect.syntax)
            self._reorder(objects, "contents", "location", "content_order")
            for number, bits in part("flags", {}).items():
                if record := objects.get(Obj(int(number))):
                    record.flags |= typed(bits, int) & 0xFFFF & ~_NAMED_FLAGS
            self._restore_programs(objects, dialect)
            flagged = dict.fromkeys(number for number, record in objects.items() if record.flags & PLAYER)
            players = dict.fromkeys(number for number in _numbers(part("players", [])) if number in flagged) | flagged
            max_object = max([typed(part("max_object", -1), int), -1, *(number.number for number in objects)])
            image = Image(Database(objects.values(), max_object, players), dialect)
            for serial, data in part("instances", {}).items():
                if not dialect.syntax.extensions:
                    raise ValueError("this dialect has no waifs or anonymous objects")
                _add_instance(image.db, int(serial), unpack(data, dialect.syntax))
            image.names = {name: unpack(data, dialect.syntax) for name, data in part("names", {}).items()}
            known = KnownRoutines()
            image.tasks = [unpack_task(data, dialect, known) for data in part("tasks", {}).values()]
            for mark, text in part("foreign_tasks", {}).values():
                if mark != fingerprint(text):  # It goes into a dump unread.
                    raise ValueError("an entry of foreign_tasks was edited; restore or delete it")
                image.foreign_tasks.append(text)
            image.connections = [(player, listener) for player, listener in map(_numbers, part("connections", []))]
        return image

    def _reorder(self, objects: dict[Obj, Object], name: str, link: str, order: str) -> None:
        """Those listed come first, and any that were added by hand follow in order of number."""
        for holder, members in self._parts.get(name, {}).items():
            for place, number in enumerate(_numbers(members), -len(members)):
                if (record := objects.get(number)) and getattr(record, link).number == int(holder):
                    setattr(record, order, place)

    def _restore_programs(self, objects: dict[Obj, Object], dialect: Dialect) -> None:
        if programs := self._parts.get("programs"):
            for key, verb in [pair for record in objects.values() for pair in _keyed_verbs(record)]:
                mark, stored, source = programs.get(key, (None, False, ""))
                if mark == fingerprint(verb.program.source if verb.program else ""):
                    verb.program = Program(typed(source, str), dialect.syntax, stored=bool(stored))


def _numbers(data: Any) -> list[Obj]:
    return [Obj(typed(number, int)) for number in data]
