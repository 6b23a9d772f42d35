"""What `%import` does."""

from __future__ import annotations

import re
import unicodedata
from itertools import chain, count
from pathlib import Path
from typing import Any, NoReturn

from moo_engine.db.objects import FERTILE, PROPERTY_BITS, Object
from moo_engine.db.permissions import OBJECT_BITS
from moo_engine.formats.commands.dumps import has_create, is_part_of_dump
from moo_engine.formats.commands.reader import read_commands
from moo_engine.formats.commands.writer import HEADING
from moo_engine.formats.files import FormatError, read_text
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, VerbDefinition, is_objdef, parse_objects
from moo_engine.formats.objdef.moor import features
from moo_engine.formats.objdef.read_tree import CONSTANTS, included
from moo_engine.formats.objdef.scanner import INCLUDE
from moo_engine.formats.portable import BOOKKEEPING, renumbered, with_leaves
from moo_engine.sync.parts import listed
from moo_engine.sync.pasting import Paste, typist
from moo_engine.syntax.line_forms import MAGIC
from moo_engine.syntax.pasted import COMMAND, with_plain_spaces
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, SYSTEM, Obj, Value
from moo_engine.views.data import Group, Notice, View
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.building import define, last_run, new_object, set_parent, withdraw
from moo_engine.workspace.console import Console
from moo_engine.world.simulation import SimulationError

_NAMED = -(2**40)  # From here down, stand-ins for the names in a file until it is known what they mean.
_ONE_NAME = "--as takes one variable's name, for a file of one object"
_SCRIPT_MAGICS = ("world", "connect", "object", "verb", "test", "assert")


def import_file(
    shell: Console, path: str, name: str | None, parent: Object | None, encoding: str, *, paste: bool = False
) -> View:
    try:
        if Path(path).is_dir():
            raise FormatError(path, "this is a folder; name a file in it, or open it with %world")
        if name and not shell.namespace.syntax.is_name(name):
            raise FormatError(path, _ONE_NAME)
        reading = _Import(shell.namespace, Path(path), encoding)
        if paste and is_objdef(reading.text):
            raise FormatError(path, "this is an object's source, which has no commands to type; leave out --paste")
        if paste or (definitions := reading.parse(name)) is None:
            return _paste(shell, reading, name, parent)
        namespace, chosen = shell.namespace, shell.namespace.programmer
        try:
            with shell.conversation.muted():
                return reading.run(definitions, name, parent)
        finally:
            namespace.programmer = chosen
    except (FormatError, SimulationError) as error:
        raise ShellError(str(error), takes_back=True) from None


def _paste(shell: Console, reading: _Import, name: str | None, parent: Object | None) -> View:
    namespace, lines = shell.namespace, reading.text.split("\n")
    for place, line in enumerate(lines, 1):
        if (magic := MAGIC.fullmatch(line)) and magic[2] in _SCRIPT_MAGICS:
            raise FormatError(reading.path, "this is a script of cells, which %run runs", place)
    if not any(map(COMMAND, lines)):
        raise FormatError(reading.path, "it defines no object, and holds no commands")
    paste = Paste(shell, reading.path, reading.text)
    paste.run(parent.id if parent else None)
    names = reading.names([ObjectDefinition(name=namespace.name_of(number)) for number in paste.made])
    notices = []
    for place, (number, suggested) in enumerate(zip(paste.made, names, strict=True)):
        known_as = name if name and not place else _unused(namespace, suggested, number)
        namespace.bind(known_as, number)
        notices.append(Notice(f"Made {known_as}, {namespace.label(number)}."))
    return Group([*notices, *paste.notices(), Notice("%undo takes the whole import back.")])


def _unused(namespace: Namespace, name: str, made: Obj) -> str:
    """A script must not take over the user's variables. It may take the name of its earlier self's object."""
    for choice in chain([name], (f"{name}_{number}" for number in count(2))):
        held = namespace.resolve(choice)
        is_namesake = type(held) is Obj and namespace.name_of(held) in ("", namespace.name_of(made))
        if held is None or (is_namesake and held not in namespace.db.players):
            break
    return choice


def variable_for(namespace: Namespace, text: str) -> str:
    """A name for cells that resembles `text`."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    name, syntax = "_".join(re.findall("[a-z0-9]+", plain)) or "object", namespace.syntax
    taken = name in ("me", "here", "player", "this", "caller", "verb", "args") or name.upper() in syntax.constants
    return name if syntax.is_name(name) and not taken else f"the_{name}"


def plain_parent(namespace: Namespace) -> Obj:
    """The parent for an object that names none."""
    choices = [
        namespace.resolve("$thing"),
        namespace.resolve("$root_class"),
        namespace.db.objects[namespace.player].parent,
    ]
    return next((each for each in choices if type(each) is Obj and each in namespace.db.objects), NOTHING)


class _Import:
    def __init__(self, namespace: Namespace, path: Path, encoding: str) -> None:
        self.namespace, self.path, self.encoding = namespace, path, encoding
        self.syntax = namespace.syntax
        self.text = read_text(path, encoding).replace("\r", "\n")
        if not is_objdef(self.text):
            self.text = "\n".join(map(with_plain_spaces, self.text.split("\n")))
        self.is_dump = not (is_objdef(self.text) or self.text.lstrip().startswith(HEADING))
        self.stand_ins: dict[str, Obj] = {}
        self.constants: dict[str, Value] = {}  # Those of a source tree that the file is part of.
        self.numbers: dict[Obj, Obj] = {}  # From the file's to this world's.
        self.made: set[Obj] = set()
        self.kept: list[Obj] = []
        self.warnings: list[str] = []

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def fail(self, cause: str, offset: int) -> NoReturn:
        raise FormatError(self.path, cause, self.line(offset)) from None

    def run(self, definitions: list[ObjectDefinition], name: str | None, parent: Object | None) -> View:
        namespace = self.namespace
        if not definitions:
            raise FormatError(self.path, "it defines no object")
        if name and len(definitions) > 1:
            raise FormatError(self.path, _ONE_NAME)
        names = [name] if name else self.names(definitions)
        notices, records = [], []
        if self.is_dump:
            self.choose_importer(last_run(namespace, names[0]).record)
        for each, known_as in zip(definitions, names, strict=True):
            record = last_run(namespace, known_as).record
            notices.append(f"{'Updated' if record else 'Made'} {known_as}")
            if record is None:
                record = new_object(namespace, plain_parent(namespace), known_as)
                self.made.add(record.id)
            elif not self.controls(record.owner):
                cause = f"{known_as} belongs to {namespace.label(record.owner)}, so {self.importer} may not update it"
                self.fail(f"{cause}; --as NAME makes another object", each.offset)
            records.append(record)
            label = each.label.lower()
            for number in each.number, self.stand_ins.get(label), self.constants.get(label):
                if type(number) is Obj and self.numbers.setdefault(number, record.id) is not record.id:
                    self.fail(f"{each.label} is defined twice", each.offset)
        for each in definitions:
            is_created = self.is_dump and each.parent is not None
            each.parent = parent.id if parent and each.parent not in self.numbers else self.parent(each)
            self.require_fertile(each)
            each.location = None if each.location is None else self.numbers.get(each.location)
            if is_created and each.number is not None and self.numbers[each.number] in self.made:
                namespace.db.move(
                    namespace.db.objects[self.numbers[each.number]], namespace.player
                )  # As `@create` does.
        pending = {record.id: (each, known) for record, each, known in zip(records, definitions, names, strict=True)}
        while pending:  # Parents first, so that their children can override what they define.
            ready = [number for number, (each, _) in pending.items() if each.parent not in pending]
            for number in ready or [*pending]:
                self.install(namespace.db.objects[number], *pending.pop(number))
        if self.kept:
            self.warnings.append(f"These numbers were kept, and may mean other objects here: {listed(self.kept)}.")
        done = [Notice(f"{text}, {namespace.label(record.id)}.") for text, record in zip(notices, records, strict=True)]
        return Group([*done, *[Notice(text, "warning") for text in dict.fromkeys(self.warnings)]])

    def choose_importer(self, earlier: Object | None) -> None:
        """A dump belongs to the player who would paste it. Unless `%as` says otherwise, an update changes no owner."""
        namespace = self.namespace
        is_kept = earlier and namespace.programmer is None and earlier.owner in namespace.db.players
        namespace.programmer = earlier.owner if earlier and is_kept else typist(namespace)

    @property
    def importer(self) -> str:
        return self.namespace.label(self.namespace.player)

    def controls(self, owner: Obj) -> bool:
        return owner is self.namespace.player or self.namespace.db.is_wizard(self.namespace.player)

    def require_fertile(self, definition: ObjectDefinition) -> None:
        for number in definition.parent, *definition.more_parents:
            parent = self.namespace.db.objects.get(number) if number is not None else None
            if parent and not (parent.flags & FERTILE or self.controls(parent.owner)):
                cause = (
                    f"{self.namespace.label(parent.id)} is not fertile, so {self.importer} may not make a child of it"
                )
                self.fail(cause, definition.offset)

    def may_set(self, record: Object, name: str) -> bool:
        """An inherited property may belong to a wizard, whose verbs trust it."""
        slot = self.namespace.db.slot(record, name.lower())
        if slot is None or slot.perms & PROPERTY_BITS["w"] or self.controls(slot.owner):
            return True
        self.warnings.append(f"The property {name} was not set: it belongs to {self.namespace.label(slot.owner)}.")
        return False

    def owner(self, named: Obj | None) -> Obj | None:
        """A dump may name the owner of a member. As in a paste, only a wizard can give one away, and to a player."""
        db = self.namespace.db
        if named is None or not self.is_dump:
            return None
        if named in db.players and self.controls(named):
            if named is not self.namespace.player:
                self.warnings.append(f"The dump gives some members to {self.namespace.label(named)}.")
            return named
        self.warnings.append(f"What the dump gives to {named} belongs to {self.importer} here, and has their rights.")
        return None

    def parse(self, name: str | None) -> list[ObjectDefinition] | None:
        """None for commands that have to be run. So is a flawed dump, which a paste gets through, unless it updates."""
        is_new = last_run(self.namespace, name or self.names([ObjectDefinition()])[0]).record is None
        may_type = self.is_dump and is_new and has_create(self.text)
        if not (is_objdef(self.text) or is_part_of_dump(self.text)):
            return None
        tree = self.path.with_name(CONSTANTS)
        if is_objdef(self.text) and tree.is_file():
            try:
                parse_objects(read_text(tree, self.encoding), self.syntax, None, self.constants)
            except ObjdefError as error:
                raise FormatError(tree, error.message) from None
        try:
            if is_objdef(self.text):
                return parse_objects(self.text, self.syntax, self.stand_in)
            definitions, gaps = read_commands(
                self.text, self.syntax, lambda n: self.stand_in(n) if n[0] == "$" else None
            )
        except ObjdefError as error:
            if may_type:
                return None
            self.fail(error.message + self.lacking(), error.start)
        if any(map(self.adds_to_world, definitions)) or (may_type and self.is_flawed(definitions)):
            return None
        if gaps:
            self.warnings.append(f"The dump lacks what its maker could not read: line {listed(map(self.line, gaps))}.")
        for each in definitions:
            each.label = ""  # It is only how the commands found the object.
        return definitions

    def is_flawed(self, definitions: list[ObjectDefinition]) -> bool:
        """Whether a verb does not compile, or a value names what this world lacks."""
        try:
            for verb in chain.from_iterable([each.verbs for each in definitions]):
                Program.compile(verb.source, self.syntax)
        except CompileError:
            return True
        names = {*self.stand_ins.values()} - {each.parent for each in definitions}
        return any(self.meaning(each) is None for each in names)

    def lacking(self) -> str:
        used = features([self.text]) if is_objdef(self.text) else ""
        return used and f". The file uses parts of mooR's own language that moolab lacks: {used}"

    def adds_to_world(self, definition: ObjectDefinition) -> bool:
        """Whether the commands mean an object that should be here already.

        A dump with no `@create` says `@args`, never `@verb`.
        """
        label = definition.label.lower()
        if (label.startswith("$") or label in ("me", "here")) and self.namespace.resolve(label) is not None:
            return True
        if definition.parent is not None or not re.search(rf"(?im)^\s*@verb +{re.escape(label)}:", self.text):
            return False
        return not label.startswith("#") or definition.number in self.namespace.db.objects

    def stand_in(self, name: str) -> Value:
        if name.startswith(INCLUDE):
            return included(self.path.parent, self.path, self.encoding, name) or ""
        value = self.constants.get(name.lower())
        if value is not None and type(value) is not Obj:
            return value
        return self.stand_ins.setdefault(name.lower(), Obj(_NAMED - len(self.stand_ins)))

    def names(self, definitions: list[ObjectDefinition]) -> list[str]:
        stem, names = self.path.name.lstrip(".").partition(".")[0], list[str]()
        for each in definitions:
            label = "" if each.label.startswith("#") else each.label
            name = variable_for(self.namespace, label or (len(definitions) > 1 and each.name) or stem)
            names.append(f"{name}_{len(names) + 1}" if name in names else name)
        return names

    def name_of(self, number: Obj | None) -> str | None:
        return next((name for name, each in self.stand_ins.items() if each is number), None)

    def meaning(self, number: Obj) -> Value | None:
        """What an object in the file is here. A source tree's THING is `$thing`."""
        if number in self.numbers or number.number > _NAMED:
            if number not in self.numbers and number.number > 0:
                self.kept.append(number)
            return self.numbers.get(number, number)
        name, resolve = self.name_of(number) or "", self.namespace.resolve
        choices = resolve(f"${name}"), resolve(name), {"sysobj": SYSTEM, "nothing": NOTHING}.get(name.lstrip("$"))
        value = next((each for each in choices if each is not None), None)
        return self.meaning(known) if value is None and type(known := self.constants.get(name)) is Obj else value

    def parent(self, definition: ObjectDefinition) -> Obj | None:
        if definition.parent is None:
            return None
        namespace, parent = self.namespace, self.meaning(definition.parent)
        if type(parent) is Obj and (parent is NOTHING or parent in namespace.db.objects):
            return parent
        wanted = self.name_of(definition.parent) or definition.parent
        if namespace.resolve("$thing") is not None:
            self.fail(f"this world has no {wanted} to be the parent; choose one with --parent", definition.offset)
        self.warnings.append(
            f"This world has no {wanted}, so the parent is {namespace.label(plain_parent(namespace))}."
        )
        return plain_parent(namespace)

    def value(self, value: Value, offset: int) -> Value:
        def change(leaf: Any) -> Value:
            meant = self.meaning(leaf) if type(leaf) is Obj else leaf
            return self.fail(f"{self.name_of(leaf)} is not defined in this world", offset) if meant is None else meant

        return with_leaves(value, change)

    def program(self, verb: VerbDefinition) -> Program:
        try:
            return Program.compile(renumbered(verb.source, self.meaning), self.syntax)
        except CompileError as error:
            below = error.source.count("\n", 0, error.problems[0].start) if verb.written else 0
            cause = f"the verb {verb.names} does not compile: {error.problems[0].message}{self.lacking()}"
            raise FormatError(self.path, cause, self.line(verb.source_offset) + below) from None

    def install(self, record: Object, definition: ObjectDefinition, name: str) -> None:
        namespace = self.namespace
        if any(on and bit not in OBJECT_BITS.values() for bit, on in definition.flags.items()):
            self.warnings.append(f"{name} was not made a player, a programmer or a wizard.")
        definition.flags = {bit: on for bit, on in definition.flags.items() if bit in OBJECT_BITS.values()}
        definition.owner = None
        definition.properties = [
            each for each in definition.properties if not (each.overrides and each.name.lower() in BOOKKEEPING)
        ]
        earlier = last_run(namespace, name)
        has_aliases = any(each.name.lower() == "aliases" for each in definition.properties)
        if record.id in self.made and not has_aliases and type(namespace.db.value(record.id, "aliases")) is list:
            namespace.db.set_value(record, "aliases", [*dict.fromkeys([definition.name or name, name])])
        withdraw(namespace, record, earlier, definition)
        try:
            if definition.parent is not None:  # Now, so that it has the properties whose owners are asked for.
                set_parent(namespace, record, definition.parent, definition.more_parents)
        except ShellError as error:
            self.fail(str(error), definition.offset)
        definition.properties = [each for each in definition.properties if self.may_set(record, each.name)]
        lacking = []
        for each in definition.properties:
            # What the other world's parent had and this one's lacks, the object defines for itself.
            if self.is_dump and each.overrides and namespace.db.slot(record, each.name.lower()) is None:
                lacking.append(each.name)
            each.owner, each.overrides = self.owner(each.owner), False
            each.value = None if each.value is None else self.value(each.value, each.offset)
        if lacking := [each for each in lacking if each != "aliases"]:
            self.warnings.append(f"The parent here lacks {listed(lacking)}, so {name} was given its own.")
        for verb in definition.verbs:
            verb.owner = self.owner(verb.owner)
        programs = [self.program(verb) for verb in definition.verbs]
        try:
            define(namespace, name, record, earlier, definition, programs)
        except ShellError as error:
            self.fail(str(error), definition.offset)
        namespace.bind(name, record.id)
