"""The parts of a local object, ready to be shipped."""

from __future__ import annotations

import re
from collections.abc import Iterable

from moo_engine.db.database import Database
from moo_engine.db.objects import PROPERTY_BITS, SHADOWED, VERB_BITS, Object, Verb, letters
from moo_engine.db.permissions import OBJECT_BITS
from moo_engine.db.prepositions import preposition_name
from moo_engine.formats.portable import BOOKKEEPING, LONGEST_PART, Part, exact_literal, roles_last
from moo_engine.formats.programs import some
from moo_engine.sync.remote import parent_part
from moo_engine.sync.states import LISTS_OF_EXITS, Parts
from moo_engine.syntax.problems import CompileError
from moo_engine.values.errors import TooLarge
from moo_engine.values.instances import instances_in
from moo_engine.values.literals import quote
from moo_engine.values.types import NOTHING, SYSTEM, Obj
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.views.verbs import source_of

# A line that `@program` or the server would take for a command; text that a server would drop; a number in a comment.
_UNSAFE = re.compile(r"^\s*(?:[.@?]|#\$)|[^\t\n -~]|/\*(?:[^*#]++|\*(?!/))*+#", re.MULTILINE).search
# LambdaCore sets the first, and JHCore all.
_BLANKS = {("key", "0"), ("offered", "#-1"), ("dependents", "{}"), ("unique", "0")}


def parts_of(record: Object) -> list[Part]:
    """All but its owners, its location, and what the core keeps there for itself."""
    parts = [
        Part("name", "name", quote(record.name)),
        parent_part(record.parents),
        Part("flags", "flags", quote(letters(record.flags, OBJECT_BITS))),
    ]
    own = {name.lower(): name for name in record.defined}
    for key in [*own, *sorted(record.slots.keys() - own.keys() - set(BOOKKEEPING))]:
        if (slot := record.slots[key]).value is not None and not key.endswith(SHADOWED):
            if any(True for _ in instances_in([slot.value], set())):
                message = f"{record.id}.{key} holds a waif or an anonymous object, which has no literal to ship."
                raise ShellError(message, "Clear it here, and let a verb make one there.")
            try:
                text = exact_literal(slot.value)
            except TooLarge:
                message = f"{record.id}.{key} is too large to ship: the limit is {LONGEST_PART:,} characters."
                raise ShellError(message) from None
            flags = letters(slot.perms, PROPERTY_BITS) if key in own else None
            parts.append(Part("property", own.get(key, key), text, flags))
    return parts + [verb_part(verb) for verb in record.verbs]


def verb_part(verb: Verb) -> Part:
    """Its code is the author's text where that travels safely, and otherwise as a server would list it."""
    code = source_of(verb)
    try:
        if verb.program:
            verb.program.tree()
            code = "\n".join(verb.program.listing()) if _UNSAFE(code) else code
    except CompileError as error:
        raise ShellError(f"{verb.definer}:{verb.names} does not compile. {error.messages()[0]}") from None
    arguments = verb.dobj, preposition_name(verb.preposition), verb.iobj
    return Part("verb", verb.names, code, letters(verb.perms, VERB_BITS), arguments)


def descends(db: Database, record: Object, name: str) -> bool:
    """Whether the object with that `$name` is one of its ancestors."""
    return db.value(SYSTEM, name) in [each.id for each in db.lineage(record)[1:]]


def is_blank(part: Part) -> bool:
    """Whether it is an empty value that a core gives to each new object."""
    return part.flags is None and (part.name.lower(), part.text) in _BLANKS


def link_exits(db: Database, record: Object, parts: Parts, listers: Iterable[Object] = ()) -> None:
    """An exit says which rooms list it, so a room's lists stay behind. `listers` may list one that has no source."""
    if descends(db, record, "room"):
        for key in LISTS_OF_EXITS:
            parts.pop(key, None)
    if descends(db, record, "exit"):
        rooms = []
        for end, key in ("source", "exits"), ("dest", "entrances"):
            room = db.value(record.id, end)
            candidates = [room] if type(room) is Obj and room in db.objects else [each.id for each in listers]
            lists = [(each, db.value(each, key)) for each in candidates]
            rooms.append(next((each for each, held in lists if type(held) is list and record.id in held), NOTHING))
        parts["exit"] = Part("exit", "exit", exact_literal([*rooms]))


def dollar_names(namespace: Namespace) -> dict[str, Obj]:
    """The `$names` of this world that code can spell."""
    return {name: each for name, each in named_objects(namespace.db).items() if namespace.syntax.is_name(name[1:])}


def named_objects(db: Database) -> dict[str, Obj]:
    """By `$name`, in lower case and in the order of their definition."""
    values = {f"${name}": db.value(SYSTEM, name) for name in map(str.lower, db.system_names())}
    return roles_last({name: value for name, value in values.items() if type(value) is Obj and value in db.objects})


def is_portable(namespace: Namespace, record: Object) -> bool:
    """Whether it belongs in a player's hands."""
    return not {namespace.resolve("$room"), namespace.resolve("$exit")} & {
        each.id for each in namespace.db.lineage(record)
    }


def listed(items: Iterable[object], most: int = 12) -> str:
    return some([*dict.fromkeys(map(str, items))], most)
