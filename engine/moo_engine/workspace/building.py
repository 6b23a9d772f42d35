"""Making and updating objects and verbs from their source, for the magics that build."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from moo_engine.db.objects import CHOWN, DEBUG, EXECUTE, READ, Object, Verb
from moo_engine.formats.objdef import ObjectDefinition, PropertyDefinition
from moo_engine.formats.programs import fingerprint
from moo_engine.syntax.program import Program
from moo_engine.values.errors import MooError
from moo_engine.values.types import NOTHING, Obj, Value
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.views.verbs import Specifiers, specifiers_of, specifiers_text
from moo_engine.world.language import core_for
from moo_engine.world.ledger import Account


def put_verb(
    namespace: Namespace, target: Object, old: Verb | None, names: str, specifiers: Specifiers, program: Program | None,
    owner: Obj | None = None, perms: int | None = None,
) -> Verb:  # fmt: skip
    """Add a verb, or replace `old`, which keeps its owner and permissions unless others are given."""
    owner = owner if owner is not None else old.owner if old else namespace.player
    perms = perms if perms is not None else old.perms if old else READ | EXECUTE | DEBUG
    verb = Verb(target.id, names, owner, perms, *specifiers, program)
    if old:
        namespace.db.replace_verb(old, verb)
    else:
        namespace.db.add_verb(verb)
    return verb


def set_parent(namespace: Namespace, record: Object, parent: Obj, more: tuple[Obj, ...] = ()) -> None:
    db, parents = namespace.db, () if parent is NOTHING else (parent, *more)
    if record.parents == parents or (record.parent is parent and not more):
        return
    if more:
        _require_several(namespace, [_valid(namespace, each) for each in parents])
    if any(record in db.lineage(_valid(namespace, each)) for each in parents):
        raise ShellError(f"{namespace.label(record.id)} cannot descend from itself.", takes_back=True)
    if db.clashes(record, parents):
        message = (
            f"{namespace.label(parent)} has a property that {namespace.label(record.id)} or a child of it also defines."
        )
        raise ShellError(message, "Delete or rename one of the two first.", takes_back=True)
    db.change_parents(record, parents)


def _require_several(namespace: Namespace, parents: list[Object]) -> None:
    if namespace.dialect.check_parents is None:
        hint = "Open the world with --dialect toaststunt for several."
        raise ShellError("In this dialect an object has one parent.", hint, takes_back=True)

    try:
        namespace.dialect.check_parents(namespace.db, parents)
    except MooError as error:
        raise ShellError(error.cause[1], takes_back=True) from None


def apply_definition(
    namespace: Namespace, record: Object, definition: ObjectDefinition, programs: list[Program]
) -> list[Verb]:
    """Give `record` all that `definition` mentions. `programs` are those of its verbs. No verb is called."""
    db = namespace.db
    if definition.parent is not None:
        set_parent(namespace, record, definition.parent, definition.more_parents)
    if definition.name is not None:
        db.set_name(record, definition.name)
    if definition.owner is not None:
        db.set_owner(record, definition.owner)
    for bit, is_set in definition.flags.items():
        db.set_flags(record, record.flags | bit if is_set else record.flags & ~bit)
    for each in definition.properties:
        _put_property(namespace, record, each)
    unclaimed: dict[str, list[Verb]] = {}  # By signature, the first last.
    for known in reversed(record.verbs):
        unclaimed.setdefault(signature(known.names, specifiers_of(known)), []).append(known)
    made = []
    for verb, program in zip(definition.verbs, programs, strict=True):
        specifiers = verb.dobj, verb.preposition, verb.iobj
        old = alike.pop() if (alike := unclaimed.get(signature(verb.names, specifiers))) else None
        made.append(put_verb(namespace, record, old, verb.names, specifiers, program, verb.owner, verb.perms))
    if definition.location is not None and definition.location is not record.location:
        place = definition.location
        while place is not NOTHING:
            if place is record.id:
                raise ShellError(f"{namespace.label(record.id)} cannot be inside itself.", takes_back=True)
            place = _valid(namespace, place).location
        db.move(record, definition.location)
    return made


def _valid(namespace: Namespace, number: Obj) -> Object:
    if (record := namespace.db.objects.get(number)) is None:
        raise ShellError(f"There is no object {number}.", takes_back=True)
    return record


def _put_property(namespace: Namespace, record: Object, definition: PropertyDefinition) -> None:
    db, name, key = namespace.db, definition.name, definition.name.lower()
    if key in namespace.dialect.properties:
        hint = f'Write "{key}: VALUE" instead.' if key in ("name", "owner", "location") else "Choose another name."
        raise ShellError(f'Every object already has a built-in property "{key}".', hint, takes_back=True)
    if db.slot(record, key) is None:
        if definition.overrides:
            message = f'{namespace.label(record.id)} inherits no property "{name}" to override.'
            raise ShellError(message, 'Write "property" to define it.', takes_back=True)
        if db.is_taken(record, key):
            raise ShellError(f'A descendant of {namespace.label(record.id)} already defines "{name}".', takes_back=True)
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
    # What the runs changed that was there before, each as its kind, its name, and what to put back.
    originals: Sequence[Any] = ()


class Build(NamedTuple):
    """A `Run` as it is saved with the world."""

    number: Obj
    properties: list[str]
    verbs: list[str]
    title: Value  # The object's name then; 0 once its number has gone to another.
    originals: list[Any]


def _unpacked(made: Any) -> Build | None:
    is_whole = type(made) is list and len(made) >= 4 and type(made[0]) is Obj
    return Build._make([*made, []][:5]) if is_whole else None


_BUILDS = Account("object ", _unpacked, list)  # By name in lower case.


def remove_property(namespace: Namespace, record: Object, key: str) -> None:
    """Delete it, or if it is inherited, clear it."""
    db = namespace.db
    if db.definer(record, key) is record:
        db.rename_property(record, key, None)
    elif db.slot(record, key):
        db.set_value(record, key, None)


def withdraw(namespace: Namespace, record: Object, earlier: Run, definition: ObjectDefinition) -> None:
    """Take back what the earlier run gave `record`, except for the properties that `definition` gives it too."""
    db, originals = namespace.db, {(kind, name): former for kind, name, *former in earlier.originals}
    for key in {*earlier.properties} - {each.name.lower() for each in definition.properties}:
        if db.slot(record, key) and (".", key) in originals:
            db.set_value(record, key, originals[".", key][0])
        else:
            remove_property(namespace, record, key)
    verbs, given, gave = [], Counter(earlier.verbs), originals.get(("gave", ""))
    defined = {signature(each.names, (each.dobj, each.preposition, each.iobj)) for each in definition.verbs}
    for verb in record.verbs:
        given[key := signature(verb.names, specifiers_of(verb))] -= 1
        is_rewritten = gave is not None and key not in defined and _mark_of(verb) not in gave[0]
        if given[key] < 0 or is_rewritten:
            verbs.append(verb)
        elif former := originals.pop((":", key), None):
            owner, perms, source, is_stored = former
            program = Program(source, namespace.syntax, stored=bool(is_stored)) if source else None
            verbs.append(replace(verb, owner=owner, perms=perms, program=program))
    db.set_verbs(record, tuple(verbs))
    for (kind, name), former in originals.items():
        if kind == "flag":
            db.set_flags(record, record.flags & ~name | former[0])
        elif kind == "info" and db.slot(record, name):
            db.set_property_info(record, name, *former)
        elif kind == "owner":
            db.set_owner(record, former[0])
        elif kind == "name" and record.name == former[1]:
            db.set_name(record, former[0])
        elif kind == "location" and definition.location is None and record.location is former[1]:
            db.move(record, NOTHING)


def _mark_of(verb: Verb) -> int:
    return fingerprint(verb.program.source if verb.program else "") >> 1  # So that it fits a MOO integer.


def define(
    namespace: Namespace, name: str, record: Object, earlier: Run, definition: ObjectDefinition, programs: list[Program]
) -> None:
    """After `withdraw`, give `record` what a first run of `definition` would, and remember that under `name`."""
    db, properties = namespace.db, [each.name.lower() for each in definition.properties]
    signatures = [signature(each.names, (each.dobj, each.preposition, each.iobj)) for each in definition.verbs]
    before = {signature(each.names, specifiers_of(each)): each for each in reversed(record.verbs)}
    originals = [each for each in earlier.originals if each[0] == "first" or (each[0] == "." and each[1] in properties)]
    if not any(each[0] == "first" for each in originals):
        originals.append(["first", "", [*before] if earlier.is_adopted or name[0] == "$" else []])
    first = next(each[2] for each in originals if each[0] == "first")  # The verbs that were there before any run.
    originals += [["flag", bit, record.flags & bit] for bit in definition.flags]
    originals += [] if definition.owner is None else [["owner", "", record.owner]]
    originals += [] if definition.name is None else [["name", "", record.name, definition.name]]
    if definition.location is not None and not earlier.is_adopted:
        originals.append(["location", "", NOTHING, definition.location])
    for key in [key for key in signatures if key in before and key in first]:
        verb, program = before[key], before[key].program
        originals.append(
            [":", key, verb.owner, verb.perms, program.source if program else "", int(bool(program and program.stored))]
        )
    for key, each in zip(properties, definition.properties, strict=True):
        if (
            key not in earlier.properties
            and name[0] == "$"
            and (own := record.slots.get(key))
            and own.value is not None
        ):
            originals.append([".", key, own.value])
        if each.owner is not None or each.perms is not None:
            slot = db.slot(record, key)
            originals.append(["info", key, *((slot.owner, slot.perms) if slot else (record.owner, READ | CHOWN))])
    made = apply_definition(namespace, record, definition, programs)
    originals.append(["gave", "", [*map(_mark_of, made)]])
    originals += [
        ["declared", each.name.lower(), each.value] for each in definition.properties if each.value is not None
    ]
    kept = [each for each in record.verbs if signature(each.names, specifiers_of(each)) in first]
    db.set_verbs(record, tuple(dict.fromkeys([*kept, *made, *record.verbs])))
    were_there = {each[1] for each in originals if each[0] == "."}
    ranks = {key: place for place, key in enumerate(properties) if key not in were_there}
    in_order = iter(
        sorted([each for each in record.defined if each.lower() in ranks], key=lambda each: ranks[each.lower()])
    )
    db.order_properties(record, tuple([next(in_order) if each.lower() in ranks else each for each in record.defined]))
    namespace.server.ledger.put(_BUILDS, name.lower(), Build(record.id, properties, signatures, record.name, originals))


def declared_state(namespace: Namespace, record: Object) -> tuple[str, dict[str, Value]]:
    """The name and the values that `%%object` last gave it. If none made it, its present name and no values."""
    for made in namespace.server.ledger.all(_BUILDS).values():
        if made.number is record.id and type(made.title) is str:
            values = {key: rest[0] for kind, key, *rest in made.originals if kind == "declared"}
            return made.title, {key: value for key, value in values.items() if namespace.db.slot(record, key)}
    return record.name, {}


def new_object(namespace: Namespace, parent: Obj, title: str) -> Object:
    """If it takes a recycled number, that no longer stands for what earlier runs made."""
    new = core_for(namespace.simulation).make_object(parent, title, namespace.player)
    for name, made in namespace.server.ledger.all(_BUILDS).items():
        if made.number is new:
            namespace.server.ledger.put(_BUILDS, name, Build(new, [], [], 0, []))
    return namespace.db.objects[new]


def last_run(namespace: Namespace, name: str) -> Run:
    """A number proves nothing by itself: LambdaCore gives a recycled one to the next object, and so can a wizard."""
    db, now = namespace.db, namespace.resolve(name)
    named = db.objects.get(now) if type(now) is Obj else None
    if made := namespace.server.ledger.get(_BUILDS, name.lower()):
        number, properties, verbs, title, originals = made
        if name[0] != "$" or number is now:
            record = db.objects.get(number)
            if record and (
                record.name == title
                or any(each.lower() in properties for each in record.defined)
                or any(signature(each.names, specifiers_of(each)) in verbs for each in record.verbs)
            ):
                return Run(record, properties, verbs, False, originals)
        if named and named.name == title and number not in db.objects:  # It was renumbered.
            return Run(named, properties, verbs, False, originals)
        if number is now:
            return Run()
    return Run(named, is_adopted=True) if named and name[0] == "$" else Run()


def signature(names: str, specifiers: Specifiers) -> str:
    return f"{names.lower()} ({specifiers_text(specifiers)})"
