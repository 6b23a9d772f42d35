"""Who may do what (manual, section 2.2). Each `require_` function raises a MOO error or returns."""

from __future__ import annotations

from moo_engine.db.database import Database
from moo_engine.db.objects import FERTILE, PROPERTY_BITS, READABLE, VERB_BITS, WRITABLE, Object, Slot, Verb
from moo_engine.values.errors import E_INVARG, E_PERM, MooError
from moo_engine.values.types import Err, Obj

OBJECT_BITS = {"r": READABLE, "w": WRITABLE, "f": FERTILE}


def require_valid(db: Database, number: Obj, code: Err = E_INVARG) -> Object:
    if (record := db.objects.get(number)) is None:
        raise MooError(code, "object", number)
    return record


def require_readable(db: Database, programmer: Obj, number: Obj) -> Object:
    """A valid object whose verbs and properties may be listed."""
    if (record := db.objects.get(number)) is None or not record.flags & READABLE:
        require_object(db, programmer, record := require_valid(db, number), "r")
    return record


def require_wizard(db: Database, programmer: Obj, action: str) -> None:
    """`action` completes the sentence "Only a wizard may ..."."""
    if programmer not in db.wizards:
        raise MooError(E_PERM, "wizard", action)


def require_object(db: Database, programmer: Obj, record: Object, bit: str = "") -> None:
    """Allow the owner and wizards, and anyone if the object has `bit`: "r", "w" or "f"."""
    if not (record.owner is programmer or programmer in db.wizards or record.flags & OBJECT_BITS.get(bit, 0)):
        raise MooError(E_PERM, "denied", "object", record.id, record.name, record.owner, bit)


def require_property(db: Database, programmer: Obj, number: Obj, name: str, slot: Slot, bit: str = "") -> None:
    if not (slot.owner is programmer or programmer in db.wizards or slot.perms & PROPERTY_BITS.get(bit, 0)):
        raise MooError(E_PERM, "denied", "property", number, name, slot.owner, bit)


def require_verb(db: Database, programmer: Obj, verb: Verb, bit: str) -> None:
    if not (verb.owner is programmer or programmer in db.wizards or verb.perms & VERB_BITS[bit]):
        raise MooError(E_PERM, "denied", "verb", verb.definer, verb.names, verb.owner, bit)
