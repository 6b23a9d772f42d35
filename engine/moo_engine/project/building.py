"""Putting a project's objects into a world: all of them at first, and later only what the files have changed."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from moo_engine import formats
from moo_engine.db.database import Database
from moo_engine.db.objects import CHOWN, DEBUG, EXECUTE, PLAYER, READ, Object, Verb
from moo_engine.formats.files import FormatError
from moo_engine.formats.objdef import PropertyDefinition
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.formats.objdef.scanner import INCLUDE
from moo_engine.formats.portable import keyed, with_leaves
from moo_engine.project.config import CONFIG, Config, is_project, read_config, shown
from moo_engine.project.sources import Place, Source, Sources, parents_of
from moo_engine.runtime.dialect import Dialect
from moo_engine.sync.packing import MADE_NAMES
from moo_engine.sync.parts import descends
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, SYSTEM, Obj, Value
from moo_engine.views.spelling import did_you_mean
from moo_engine.world.image import Image
from moo_engine.world.ledger import CELL_NAMES, Account, Ledger


class Built(NamedTuple):
    """What the files last gave an object. It is in the world's ledger, so `%undo` takes it back with the object."""

    number: Obj
    is_borrowed: bool  # The core has it, and the project only adds to it.
    digests: dict[str, int]  # Of the text of each part, by key.


def _unpacked(stored: Any) -> Built | None:
    is_whole = type(stored) is list and len(stored) == 3
    return Built(stored[0], bool(stored[1]), dict(stored[2])) if is_whole else None


BUILT = Account(
    "project object ", _unpacked, lambda it: [it.number, int(it.is_borrowed), [[*pair] for pair in it.digests.items()]]
)


class Project:
    """A project's files, and the objects that they have become in one world. Every method can raise FormatError."""

    def __init__(self, config: Config, db: Database, dialect: Dialect, ledger: Ledger) -> None:
        self.config, self.db, self.dialect, self.ledger = config, db, dialect, ledger
        self.sources = Sources(config, dialect.syntax)
        self._applied: dict[str, tuple[Source, object]] = {}  # By label, with the ledger's entry that resulted.

    @property
    def folder(self) -> Path:
        return self.config.folder

    def numbers(self) -> dict[str, Obj]:
        """By label."""
        return {label: built.number for label, built in self.ledger.all(BUILT).items()}

    def source_of(self, number: Obj) -> Source | None:
        return next((self.sources.objects.get(label) for label, each in self.numbers().items() if each is number), None)

    def place_of(self, number: Obj, member: Verb | str | None = None) -> Place | None:
        """Where an object is written, or a verb of it, or its property of that name. None if no file has it."""
        if (source := self.source_of(number)) is None:
            return None
        key = "" if member is None else self.key_of(member) if isinstance(member, Verb) else f".{member.lower()}"
        return source.place(key) if not key or key in source.spans else None

    def key_of(self, verb: Verb) -> str:
        return next((key for key, each in keyed(self.db.objects[verb.definer].verbs).items() if each == verb), ":")

    def verbs(self) -> list[tuple[Verb, Place]]:
        """Those that the files define, file by file."""
        found = []
        for label, number in self.numbers().items():
            if (source := self.sources.objects.get(label)) and (record := self.db.objects.get(number)):
                found += [(verb, source.place(key)) for key, verb in keyed(record.verbs).items() if key in source.verbs]
        return sorted(found, key=lambda pair: pair[1])

    def update(self, texts: Mapping[Path, str] | None = None, *, compiles: bool = True) -> list[str]:
        """Bring the world up to date with the files, and return the labels of what changed. On an error, nothing has.

        A value is set only if its text has changed, so what was played stays. Unless it `compiles`
        them, verbs with mistakes are taken too.
        """
        self.sources.read(texts)
        entries, changed = self.ledger.entries, list[str]()
        with self.db.brief_mark() as mark:
            try:
                changed = _Update(self, compiles).run()
                return changed
            finally:
                if not changed:
                    self.db.rewind(mark)
                    self.ledger.entries = entries


def build(
    folder: Path, dialect: str | None = None, texts: Mapping[Path, str] | None = None, *, compiles: bool = True
) -> tuple[Project, Image]:
    """A project on a fresh core. Raises FormatError."""
    config = read_config(folder.expanduser().resolve())
    image = open_core(config, dialect)
    project = Project(config, image.db, image.dialect, Ledger(image.names))
    project.update(texts, compiles=compiles)
    image.names = project.ledger.entries
    return project, image


def open_core(config: Config, dialect: str | None = None) -> Image:
    below, seen = config, {config.folder}
    while is_project(below.core) and below.core not in formats.worlds.built_in_worlds():
        if (folder := Path(below.core).resolve()) in seen:
            raise FormatError(shown(config.folder / CONFIG), "a project cannot be its own core")
        below, seen = read_config(folder), {*seen, folder}
    image = formats.load(config.core, dialect or config.dialect, config.encoding)
    if "add_verb" not in image.dialect.builtins:
        raise FormatError(
            shown(config.folder / CONFIG), f"a project needs a MOO core, and this is {image.dialect.name}"
        )
    # If the core is a project too, its objects are not this one's.
    image.names = {key: value for key, value in image.names.items() if not key.startswith(BUILT.prefix)}
    return image


def implied_aliases(source: Source, is_exit: bool) -> list[Value]:
    """Unless a file gives aliases, players can call the object by its name or by its label."""
    word = source.label.lstrip("$")
    name = source.definition.name or word
    return [name] if is_exit or name.lower() == word else [name, word]


def require_compiling(source: Source, key: str, program: Program) -> None:
    try:
        program.tree()
    except CompileError as error:
        line = source.place(key).code_line + error.source.count("\n", 0, error.problems[0].start)
        cause = f"the verb {source.verbs[key].names} does not compile: {error.problems[0].message}"
        raise FormatError(shown(source.file.path), cause, line) from None


def _digest(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace")) >> 1


def _shape(digests: dict[str, int]) -> object:
    return digests.get("parent"), {key for key in digests if key[:1] == "."}


class _Update:
    def __init__(self, project: Project, compiles: bool) -> None:
        self.project, self.db, self.ledger, self.compiles = project, project.db, project.ledger, compiles
        self.sources, self.objects = project.sources, project.sources.objects
        self.before = {label: it for label, it in self.ledger.all(BUILT).items() if it.number in self.db.objects}
        self.built = {label: it for label, it in self.before.items() if label in self.objects}
        players = sorted(self.db.wizards, key=lambda who: (not self.db.objects[who].flags & PLAYER, who.number))
        self.owner = players[0] if players else NOTHING

    def run(self) -> list[str]:
        project, entries = self.project, self.ledger.entries
        gone = [label for label in self.before if label not in self.objects]
        for label in gone:
            self.remove(label, self.before[label])
        for label, source in self.objects.items():
            if label not in self.built:
                self.make(label, source)
        is_same_cast = not gone and len(self.built) == len(self.before)
        stale = [
            source
            for label, source in self.objects.items()
            if not is_same_cast or project._applied.get(label) != (source, entries.get(BUILT.prefix + label))
        ]
        digests = {source.label: self.digests(source) for source in stale}
        reshaped = {
            each.label for each in stale if _shape(self.built[each.label].digests) != _shape(digests[each.label])
        }
        for label, source in self.objects.items():  # What they override may have come or gone.
            if any(self.sources.names.get(parent) in reshaped for parent in parents_of(source.definition)):
                reshaped.add(label)
                digests[label] = digests.get(label) or self.digests(source)
        stale = [source for label, source in self.objects.items() if label in digests]
        given = {each.label: self.rename(each, digests[each.label]) for each in stale}
        for source in stale:
            self.withdraw(given[source.label], digests[source.label], source)
        for source in stale:
            self.fill(source, given[source.label].digests, digests[source.label])
        changed = []
        for source in stale:
            old, new = self.built[source.label], digests[source.label]
            self.place(source, old.digests, new)
            if [*old.digests.items()] != [*new.items()]:
                changed.append(source.label)
                self.ledger.put(BUILT, source.label, old._replace(digests=new))
        for source in stale:
            project._applied[source.label] = source, self.ledger.entries.get(BUILT.prefix + source.label)
        return [*changed, *gone]

    def record(self, source: Source) -> Object:
        return self.db.objects[self.built[source.label].number]

    def make(self, label: str, source: Source) -> None:
        db, system = self.db, self.db.objects.get(SYSTEM)
        known = db.value(SYSTEM, label[1:]) if label[0] == "$" else None
        if type(known) is Obj and known in db.objects:
            self.built[label] = Built(known, True, {})
            return
        record = db.create((), self.owner)
        self.built[label] = Built(record.id, False, {})
        self.list_in(self.owner, "owned_objects", record.id, True)
        if label[0] != "$":
            self.ledger.put(CELL_NAMES, label, record.id)
            return
        self.ledger.put(MADE_NAMES, label, 1)
        if type(known) is Obj and system:
            db.set_value(system, label[1:], record.id)
        elif system is None or db.is_taken(system, label[1:]) or label[1:] in self.project.dialect.properties:
            source.fail(f"the core already has another use for the name {label}")
        else:
            db.add_property(system, source.definition.label[1:], record.id, system.owner, READ | CHOWN)

    def remove(self, label: str, built: Built) -> None:
        db, record = self.db, self.db.objects[built.number]
        self.withdraw(built, {}, None)
        self.ledger.entries = {k: v for k, v in self.ledger.entries.items() if k not in (label, BUILT.prefix + label)}
        if built.is_borrowed:
            return
        if label[0] == "$" and db.objects[SYSTEM].defines(label[1:]):
            db.rename_property(db.objects[SYSTEM], label[1:], None)
        self.list_in(record.owner, "owned_objects", record.id, False)
        start = db.value(SYSTEM, "player_start")
        refuge = start if type(start) is Obj and start in db.objects and start is not record.id else NOTHING
        for inside in [db.objects[each] for each in db.contents(record.id)]:
            db.move(inside, refuge if inside.flags & PLAYER else NOTHING)
        db.move(record, NOTHING)
        db.destroy(record)

    def list_in(self, holder: Value | None, key: str, number: Obj, is_in: bool) -> None:
        listed = self.db.value(holder, key)
        if type(holder) is Obj and type(listed) is list and (number in listed) != is_in:
            others = [each for each in listed if each is not number]
            self.db.set_value(self.db.objects[holder], key, [*others, number] if is_in else others)

    def meaning(self, name: str) -> Value | None:
        if name in self.built:
            return self.built[name].number
        return self.db.value(SYSTEM, name[1:]) if name[0] == "$" else None

    def value(self, value: Value) -> Any:
        def change(leaf: Any) -> Any:
            return self.meaning(self.sources.names[leaf]) if type(leaf) is Obj and leaf in self.sources.names else leaf

        return with_leaves(value, change)

    def object(self, source: Source, number: Obj, key: str) -> Obj:
        meant = self.value(number)
        if type(meant) is not Obj or (meant is not NOTHING and meant not in self.db.objects):
            source.fail(f"{self.sources.names.get(number, number)} is not an object of the core", key)
        return meant

    def code(self, source: str) -> str:
        return self.sources.code(source, lambda label: self.built[label].number)

    def digests(self, source: Source) -> dict[str, int]:
        for name, offset in source.uses.items():
            if self.meaning(name) is None:
                known = [each.definition.label for each in self.objects.values()]
                known += [f"${each}" for each in self.db.system_names()]
                written = source.file.text[offset : offset + len(name)]
                cause = f"neither the core nor the project has {written}." if name[0] == "$" else ""
                advice = did_you_mean(written, known)
                source.file.fail(f"{cause or f'no object has the label {written}.'} {advice}".strip(), offset)
        texts = {key: source.file.text[start:end] for key, (start, end) in source.spans.items()}
        texts |= {key: text + source.file.included for key, text in texts.items() if INCLUDE in text}
        texts |= {key: self.code(texts[key]) for key in source.verbs}
        return {"": 0} | {key: _digest(text) for key, text in texts.items()}

    def rename(self, source: Source, new: dict[str, int]) -> Built:
        """A property that differs only by its name keeps what was played. Returns what the files gave, so renamed."""
        built, record = self.built[source.label], self.record(source)
        old, names = dict(built.digests), {f".{each.name.lower()}": each.name for each in source.definition.properties}
        for before, after in zip([key for key in old if key[:1] == "."], names, strict=False):
            text = source.file.text[slice(*source.spans[after])]
            former = text.replace(f" {names[after]}", f" {before[1:]}", 1)
            if before in new or after in old or _digest(former) != old[before]:
                continue
            if record.defines(before[1:]) and not self.db.is_taken(record, after[1:]):
                self.db.rename_property(record, before[1:], names[after])
            if not self.db.slot(record, before[1:]):
                del old[before]
                old[after] = new[after]
        return built._replace(digests=old)

    def withdraw(self, built: Built, new: dict[str, int], source: Source | None) -> None:
        """Take away what the files no longer give."""
        db, record = self.db, self.db.objects[built.number]
        if descends(db, record, "exit"):
            self.list_in(db.value(record.id, "source"), "exits", record.id, False)
            self.list_in(db.value(record.id, "dest"), "entrances", record.id, False)
        properties = source.definition.properties if source else []
        overridden = {f".{each.name.lower()}" for each in properties if each.overrides}
        for key in built.digests:
            if key[:1] == "." and record.defines(key[1:]) and (key not in new or key in overridden):
                db.rename_property(record, key[1:], None)
            elif key[:1] == "." and key not in new and db.slot(record, key[1:]):
                db.set_value(record, key[1:], None)
            elif key in FLAG_ATTRIBUTES and key not in new:
                db.set_flags(record, record.flags & ~FLAG_ATTRIBUTES[key])
        if source is None:
            db.set_verbs(record, tuple([verb for key, verb in keyed(record.verbs).items() if key not in built.digests]))

    def fill(self, source: Source, old: dict[str, int], new: dict[str, int]) -> None:
        db, record, definition = self.db, self.record(source), source.definition
        is_own = not self.built[source.label].is_borrowed
        if definition.parent is not None:
            self.set_parents(source, record)
        elif is_own:
            source.fail(f"{definition.label} needs a parent, as in `parent: $thing`")
        if (not old or old.get("name") != new.get("name")) and (is_own or definition.name is not None):
            db.set_name(record, definition.name or source.label.lstrip("$"))
        if definition.owner is not None:
            db.set_owner(record, self.object(source, definition.owner, "owner"))
        for bit, is_set in definition.flags.items():
            db.set_flags(record, record.flags | bit if is_set else record.flags & ~bit)
        for each in definition.properties:
            key = f".{each.name.lower()}"
            self.put_property(source, record, each, old.get(key) != new[key])
        is_renamed = not old or old.get("name") != new.get("name") or ".aliases" in old
        if is_own and is_renamed and ".aliases" not in new and db.slot(record, "aliases"):
            db.set_value(record, "aliases", implied_aliases(source, descends(db, record, "exit")))
        present = keyed(record.verbs)
        made = {key: self.verb(source, key, present.get(key), old.get(key) != new[key]) for key in source.verbs}
        others = {key: verb for key, verb in present.items() if key in made or key not in old}
        verbs = tuple(((made | others | made) if is_own else others | made).values())
        if verbs != record.verbs:
            db.set_verbs(record, verbs)

    def set_parents(self, source: Source, record: Object) -> None:
        db, check = self.db, self.project.dialect.check_parents
        parents = tuple([self.object(source, each, "parent") for each in parents_of(source.definition)])
        parents = tuple([each for each in parents if each is not NOTHING])
        if parents == record.parents:
            return
        if parents[1:] and check is None:
            source.fail('this dialect allows one parent; dialect = "toaststunt" allows several', "parent")
        if any(record in db.lineage(db.objects[each]) for each in parents):
            source.fail("an object cannot descend from itself", "parent")
        if clashes := db.clashes(record, parents):
            source.fail(f"the parent has a property {clashes[0]}, which this object or a child also defines", "parent")
        db.change_parents(record, parents)

    def put_property(self, source: Source, record: Object, given: PropertyDefinition, is_changed: bool) -> None:
        db, key, label = self.db, given.name.lower(), source.definition.label
        if key in self.project.dialect.properties:
            source.fail(f"{key} is built in; set it with an attribute, as in `name: ...`", f".{key}")
        slot = db.slot(record, key)
        if slot is None and given.overrides:
            advice = did_you_mean(key, db.property_names(record)) or "Write `property` to define it."
            source.fail(f"{label} inherits no property {given.name}. {advice}", f".{key}")
        if slot is None:
            if db.is_taken(record, key):
                source.fail(f"a descendant of {label} already defines {given.name}", f".{key}")
            db.add_property(record, given.name, 0, record.owner, READ | CHOWN)
        elif not is_changed and key in record.slots:
            return
        owns = record.defines(key)  # As in `%%object`, `property` also sets one that is inherited.
        db.set_value(record, key, self.value(given.value) if given.value is not None else 0 if owns else None)
        now = record.slots[key]
        owner = now.owner if given.owner is None else self.object(source, given.owner, f".{key}")
        perms = given.perms if given.perms is not None else READ | CHOWN if owns else now.perms
        if (owner, perms) != (now.owner, now.perms):
            db.set_property_info(record, key, owner, perms)

    def verb(self, source: Source, key: str, present: Verb | None, is_changed: bool) -> Verb:
        given, record, file = source.verbs[key], self.record(source), source.file
        origin = file.text, file.line(given.source_offset) - 1
        if present and not is_changed:
            if present.program and present.program.source == self.code(given.source):
                present.program.origin = origin
            return present
        program = Program(self.code(given.source), self.sources.syntax) if given.source else None
        if program:
            program.origin = origin
        if program and self.compiles:
            require_compiling(source, key, program)
        owner = record.owner if given.owner is None else self.object(source, given.owner, key)
        perms = READ | EXECUTE | DEBUG if given.perms is None else given.perms
        return Verb(record.id, given.names, owner, perms, given.dobj, given.preposition, given.iobj, program)

    def place(self, source: Source, old: dict[str, int], new: dict[str, int]) -> None:
        db, record, location = self.db, self.record(source), source.definition.location
        if location is not None and old.get("location") != new["location"]:
            place = where = self.object(source, location, "location")
            while place is not NOTHING:
                if place is record.id:
                    source.fail(f"{source.definition.label} cannot be inside itself", "location")
                place = db.objects[place].location
            db.move(record, where)
        if descends(db, record, "exit"):
            self.list_in(db.value(record.id, "source"), "exits", record.id, True)
            self.list_in(db.value(record.id, "dest"), "entrances", record.id, True)
