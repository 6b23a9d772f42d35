"""The objects of a source tree's files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from moo_engine.db.objects import CHOWN, DEBUG, EXECUTE, READ, WIZARD, Object, Slot, Verb
from moo_engine.formats.files import FormatError, excerpt, read_text
from moo_engine.formats.inheritance import Heritage, Inheritance, find_bad_link
from moo_engine.formats.objdef.definitions import ObjdefError, ObjectDefinition
from moo_engine.formats.objdef.parser import is_objdef, parse_objects
from moo_engine.formats.objdef.scanner import GAP, INCLUDE
from moo_engine.runtime.dialect import Dialect
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Obj, Value

CONSTANTS, MANIFEST = "constants.moo", "moolab.json"
_LABEL = re.compile(GAP + r"object\s+([#\w]+)", re.IGNORECASE).match


class _Source(NamedTuple):
    path: Path
    text: str

    def fail(self, cause: str, offset: int) -> NoReturn:
        raise FormatError(self.path, cause, self.text.count("\n", 0, offset) + 1) from None


def source_files(folder: Path) -> list[Path]:
    """The files that may hold objects, constants first."""
    files = [path for path in folder.iterdir() if path.suffix == ".moo" and path.name[0] != "." and path.is_file()]
    return [*sorted(files, key=lambda path: (path.name != CONSTANTS, path.name)), *_in_subfolders(folder)]


def _in_subfolders(folder: Path) -> Iterator[Path]:
    """Scripts, exports and other worlds may be kept there too, so a file counts only if it is clearly the tree's."""
    constants: set[str] | None = None
    for place, folders, names in os.walk(folder):
        folders[:] = sorted([name for name in folders if name[0] != "." and not _is_apart(Path(place, name))])
        for path in [Path(place, name) for name in sorted(names) if name.endswith(".moo") and name[0] != "."]:
            is_copy = (folder / path.name).exists() and (folder / MANIFEST).exists()
            if path.parent == folder or is_copy or not is_object_file(path):
                continue
            if constants is None:
                constants = {*re.findall(r"\bdefine\s+(\w+)", _any_text(folder / CONSTANTS).lower())}
            label = _LABEL(text := _any_text(path))
            is_numbered = label is None or label[1][0] == "#" or label[1].lower() in constants
            if is_numbered and not text.startswith("// Exported"):
                yield path


def _is_apart(folder: Path) -> bool:
    return any((folder / name).exists() for name in (MANIFEST, CONSTANTS, "moolab.toml", "pyvenv.cfg"))


def included(root: Path, file: Path, encoding: str, name: str) -> str | None:
    """The Resolver for `file`. Includes must be under `root`, or a tree could read any of the user's files."""
    if not name.startswith(INCLUDE):
        return None
    if "\0" in name or not (path := (file.parent / name.removeprefix(INCLUDE)).resolve()).is_relative_to(
        root.resolve()
    ):
        raise FormatError(file, f"it is outside {root.resolve().name}/")
    if not path.is_file():
        raise FormatError(file, "there is no such file")
    text = read_text(path, encoding)
    return text if path.read_bytes().endswith(b"\n") else text[:-1]


def _any_text(path: Path) -> str:
    """Enough of the text to find its keywords, whatever its encoding."""
    try:
        return read_text(path, "latin-1").replace("\0", "").replace("\r", "\n").lstrip("\xff\xfe")
    except FormatError:
        return ""


def is_object_file(path: Path) -> bool:
    return is_objdef(text := _any_text(path)) and "endobject" in text.lower()


def read_objects(
    folder: Path, dialect: Dialect, encoding: str, notes: list[str], check: Callable[[Container[Obj]], None],
    *, is_moors: bool = False,
) -> dict[Obj, Object]:  # fmt: skip
    """The objects in order of number, which is also their order among siblings and in their locations."""
    check(found := _definitions(folder, dialect, encoding, notes, is_moors))
    wizard = next((number for number, (_, each) in found.items() if each.flags.get(WIZARD)), None)
    objects = {number: _record(number, each, wizard, dialect) for number, (_, each) in found.items()}
    if fault := find_bad_link(objects):
        source, definition = found[fault[0]]
        source.fail(fault[1], definition.offset)
    children: dict[Obj, list[Object]] = {}
    for record in objects.values():
        for parent in record.parents or [NOTHING]:
            children.setdefault(parent, []).append(record)
    waiting = {record.id: len(record.parents) for record in objects.values() if record.parents[1:]}
    if waiting and "chparents" not in dialect.builtins:
        source, definition = found[next(iter(waiting))]
        source.fail("this dialect allows one parent; --dialect toaststunt allows several", definition.offset)
    inheritance, pending = Inheritance(objects), children.get(NOTHING, [])
    while pending:
        record = pending.pop()
        if record.id in waiting:  # It comes up once for each parent, and is ready the last time.
            waiting[record.id] -= 1
            if waiting[record.id]:
                continue
        _add_properties(record, inheritance.from_parents(record.parents), *found[record.id], dialect)
        pending += children.get(record.id, ())
    return objects


def _definitions(
    folder: Path, dialect: Dialect, encoding: str, notes: list[str], is_moors: bool
) -> dict[Obj, tuple[_Source, ObjectDefinition]]:
    constants: dict[str, Value] = {}
    found: dict[Obj, tuple[_Source, ObjectDefinition]] = {}
    for path in source_files(folder):
        source = _Source(path, read_text(path, encoding).replace("\r", "\n"))
        try:
            resolve = partial(included, folder, path, encoding)
            definitions = parse_objects(source.text, dialect.syntax, resolve, constants, from_moors_spelling=is_moors)
        except ObjdefError as error:
            if is_objdef(source.text) or "endobject" in source.text or path.name == CONSTANTS:
                source.fail(error.message, error.start)
            notes.append(f"{excerpt(path.name)} was skipped: it defines no object.")
            continue
        for each in definitions:
            if each.number is None:
                source.fail(f"{each.label} has no number; add `define {each.label} = #N;` to {CONSTANTS}", each.offset)
            if each.number.number < 0:
                source.fail("an object's number cannot be negative", each.offset)
            if each.number in found:
                source.fail(f"{each.number} is also defined in {found[each.number][0].path.name}", each.offset)
            found[each.number] = source, each
    return {number: found[number] for number in sorted(found, key=lambda number: number.number)}


def _record(number: Obj, definition: ObjectDefinition, wizard: Obj | None, dialect: Dialect) -> Object:
    # Obj is always false, so `or` cannot choose among these.
    owner = next(each for each in (definition.owner, wizard, number) if each is not None)
    record = Object(number, definition.name or "", owner, sum(bit for bit, on in definition.flags.items() if on))
    if definition.parent is not None and definition.parent is not NOTHING:
        record.parents = (definition.parent, *definition.more_parents)
    if definition.location is not None:
        record.location = definition.location
    record.child_order = record.content_order = number.number
    record.verbs = tuple(
        Verb(
            number,
            verb.names,
            owner if verb.owner is None else verb.owner,
            READ | EXECUTE | DEBUG if verb.perms is None else verb.perms,
            verb.dobj,
            verb.preposition,
            verb.iobj,
            Program(verb.source, dialect.syntax) if verb.source else None,
        )
        for verb in definition.verbs
    )
    return record


def _add_properties(
    record: Object, heritage: Heritage, source: _Source, definition: ObjectDefinition, dialect: Dialect
) -> None:
    for each in definition.properties:
        key, name = each.name.lower(), excerpt(each.name)
        if each.overrides != (key in heritage.info):
            if key in dialect.properties:
                source.fail(f"{name} is built in; set it with an attribute, as in `name: ...`", each.offset)
            fix = "does not inherit {}; write `property`" if each.overrides else "inherits {}; write `override`"
            source.fail(f"{record.id} {fix.format(name)}", each.offset)
        usual_owner, usual_perms = heritage.info.get(key, (None, READ | CHOWN))
        owner = next(who for who in (each.owner, usual_owner, record.owner) if who is not None)
        perms = usual_perms if each.perms is None else each.perms
        if not each.overrides:
            record.slots[key] = Slot(0 if each.value is None else each.value, owner, perms)
        elif each.value is not None or not heritage.is_default(key, record, owner, perms):
            record.slots[key] = Slot(each.value, owner, perms)
    record.defined = tuple(each.name for each in definition.properties if not each.overrides)
