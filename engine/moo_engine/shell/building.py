"""Making and updating objects and verbs from their source, for the magics that build."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from moo_engine.db.objects import CHOWN, DEBUG, EXECUTE, READ, Object, Verb
from moo_engine.db.prepositions import NO_PREPOSITION, preposition_name
from moo_engine.formats.objdef import ObjectDefinition, PropertyDefinition
from moo_engine.shell.errors import ShellError
from moo_engine.shell.session import Session
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.errors import MooError
from moo_engine.values.types import NOTHING, Obj
from moo_engine.world.cores import core_of

Specifiers = tuple[str, int, str]
METHOD: Specifiers = ("this", NO_PREPOSITION, "this")  # No command can match it.


def specifiers_of(verb: Verb) -> Specifiers:
    return verb.dobj, verb.preposition, verb.iobj


def specifiers_text(specifiers: Specifiers) -> str:
    dobj, preposition, iobj = specifiers
    return f"{dobj} {preposition_name(preposition)} {iobj}"


def source_of(verb: Verb) -> str:
    """A verb's text as its author wrote it, or for one that came from a dump, as `verb_code()` lists it."""
    program = verb.program
    if program is None:
        return ""
    try:
        return "\n".join(program.listing()) if program.stored else program.syntax.written(program.source).rstrip("\n")
    except CompileError:
        return program.source.rstrip("\n")


def put_verb(
    session: Session, target: Object, old: Verb | None, names: str, specifiers: Specifiers, program: Program,
    owner: Obj | None = None, perms: int | None = None,
) -> Verb:  # fmt: skip
    """Add a verb, or replace `old`, which keeps its owner and permissions unless others are given."""
    owner = owner if owner is not None else old.owner if old else session.player
    perms = perms if perms is not None else old.perms if old else READ | EXECUTE | DEBUG
    verb = Verb(target.id, names, owner, perms, *specifiers, program)
    if old:
        session.db.replace_verb(old, verb)
    else:
        session.db.add_verb(verb)
    return verb


def set_parent(session: Session, record: Object, parent: Obj, more: tuple[Obj, ...] = ()) -> None:
    db, parents = session.db, () if parent is NOTHING else (parent, *more)
    if record.parents == parents or (record.parent is parent and not more):
        return
    if more:
        _require_several(session, [_valid(session, each) for each in parents])
    if any(record in db.lineage(_valid(session, each)) for each in parents):
        raise ShellError(f"{session.label(record.id)} cannot descend from itself.", takes_back=True)
    if db.clashes(record, parents):
        message = (
            f"{session.label(parent)} has a property that {session.label(record.id)} or a child of it also defines."
        )
        raise ShellError(message, "Delete or rename one of the two first.", takes_back=True)
    db.change_parents(record, parents)


def _require_several(session: Session, parents: list[Object]) -> None:
    if "chparents" not in session.server.dialect.builtins:
        hint = "Open the world with --dialect toaststunt for several."
        raise ShellError("In this dialect an object has one parent.", hint, takes_back=True)
    from moo_engine.dialects.toaststunt.builtins.hierarchy import require_compatible

    try:
        require_compatible(session.db, parents)
    except MooError as error:
        raise ShellError(error.cause[1], takes_back=True) from None


def apply_definition(session: Session, record: Object, definition: ObjectDefinition, programs: list[Program]) -> None:
    """Give `record` all that `definition` mentions. `programs` are those of its verbs. No verb is called."""
    db = session.db
    if definition.parent is not None:
        set_parent(session, record, definition.parent, definition.more_parents)
    if definition.name is not None:
        db.set_name(record, definition.name)
    if definition.owner is not None:
        db.set_owner(record, definition.owner)
    for bit, is_set in definition.flags.items():
        db.set_flags(record, record.flags | bit if is_set else record.flags & ~bit)
    for each in definition.properties:
        _put_property(session, record, each)
    unclaimed: dict[str, list[Verb]] = {}  # By signature, the first last.
    for known in reversed(record.verbs):
        unclaimed.setdefault(signature(known.names, specifiers_of(known)), []).append(known)
    for verb, program in zip(definition.verbs, programs, strict=True):
        specifiers = verb.dobj, verb.preposition, verb.iobj
        old = alike.pop() if (alike := unclaimed.get(signature(verb.names, specifiers))) else None
        put_verb(session, record, old, verb.names, specifiers, program, verb.owner, verb.perms)
    if definition.location is not None and definition.location is not record.location:
        place = definition.location
        while place is not NOTHING:
            if place is record.id:
                raise ShellError(f"{session.label(record.id)} cannot be inside itself.", takes_back=True)
            place = _valid(session, place).location
        db.move(record, definition.location)


def _valid(session: Session, number: Obj) -> Object:
    if (record := session.db.objects.get(number)) is None:
        raise ShellError(f"There is no object {number}.", takes_back=True)
    return record


def _put_property(session: Session, record: Object, definition: PropertyDefinition) -> None:
    db, name, key = session.db, definition.name, definition.name.lower()
    if key in session.server.dialect.properties:
        hint = f'Write "{key}: VALUE" instead.' if key in ("name", "owner", "location") else "Choose another name."
        raise ShellError(f'Every object already has a built-in property "{key}".', hint, takes_back=True)
    if db.slot(record, key) is None:
        if definition.overrides:
            message = f'{session.label(record.id)} inherits no property "{name}" to override.'
            raise ShellError(message, 'Write "property" to define it.', takes_back=True)
        if db.is_taken(record, key):
            raise ShellError(f'A descendant of {session.label(record.id)} already defines "{name}".', takes_back=True)
        perms = READ | CHOWN if definition.perms is None else definition.perms
        db.add_property(record, name, 0, record.owner, perms)
    if definition.value is not None:
        db.set_value(record, key, definition.value)
    old = db.slot(record, key)
    assert old is not None
    owner = old.owner if definition.owner is None else definition.owner
    wanted = replace(old, owner=owner, perms=old.perms if definition.perms is None else definition.perms)
    if (wanted.owner, wanted.perms) != (old.owner, old.perms):
        db.set_property_info(record, key, wanted.owner, wanted.perms)


class Run(NamedTuple):
    """What `%%object` or `%import` last made under a name, and the members that it gave it."""

    record: Object | None = None
    properties: Sequence[str] = ()
    verbs: Sequence[str] = ()
    is_adopted: bool = False  # No run made it: the `$name` was there already.


def _key(name: str) -> str:
    return f"object {name.lower()}"  # No variable can have this name.


def remember_run(session: Session, name: str, record: Object, properties: list[str], verbs: list[str]) -> None:
    session.server.names[_key(name)] = [record.id, properties, verbs, record.name]


def new_object(session: Session, parent: Obj, title: str) -> Object:
    """If it takes a recycled number, that no longer stands for what earlier runs made."""
    new = core_of(session.simulation).make_object(parent, title, session.player)
    names = session.server.names
    for key, made in names.items():
        if key.startswith(_key("")) and type(made) is list and len(made) == 4 and made[0] is new:
            names[key] = [new, [], [], 0]
    return session.db.objects[new]


def last_run(session: Session, name: str) -> Run:
    """A number proves nothing by itself: LambdaCore gives a recycled one to the next object, and so can a wizard."""
    db, now = session.db, session.resolve(name)
    named = db.objects.get(now) if type(now) is Obj else None
    made: Any = session.server.names.get(_key(name))
    if type(made) is list and len(made) == 4 and type(made[0]) is Obj:
        number, properties, verbs, title = made
        if name[0] != "$" or number is now:
            record = db.objects.get(number)
            if record and (
                record.name == title
                or any(each.lower() in properties for each in record.defined)
                or any(signature(each.names, specifiers_of(each)) in verbs for each in record.verbs)
            ):
                return Run(record, properties, verbs)
        if named and named.name == title and number not in db.objects:  # It was renumbered.
            return Run(named, properties, verbs)
        if number is now:
            return Run()
    return Run(named, is_adopted=True) if named and name[0] == "$" else Run()


def signature(names: str, specifiers: Specifiers) -> str:
    return f"{names.lower()} ({specifiers_text(specifiers)})"


def remove_members(session: Session, record: Object, properties: set[str], verbs: set[str]) -> None:
    db = session.db
    for key in properties:
        if db.definer(record, key) is record:
            db.rename_property(record, key, None)
        elif db.slot(record, key):
            db.set_value(record, key, None)
    for each in record.verbs:
        if signature(each.names, specifiers_of(each)) in verbs:
            db.replace_verb(each, None)
