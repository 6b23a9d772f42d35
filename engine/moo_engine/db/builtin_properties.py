"""The properties that every object has (manual, section 2.2.2)."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from moo_engine.db.database import Database
from moo_engine.db.objects import FERTILE, PLAYER, PROGRAMMER, READABLE, WIZARD, WRITABLE, Object
from moo_engine.db.permissions import require_object, require_wizard
from moo_engine.values.errors import E_PERM, E_TYPE, MooError
from moo_engine.values.types import Obj, Value


class BuiltinProperty(NamedTuple):
    read: Callable[[Database, Object], Value]
    write: Callable[[Database, Obj, Object, Value], None]  # Checks the programmer's permission.
    kind: type | None = None  # The one type that it can be given.


def _write_name(db: Database, programmer: Obj, record: Object, value: Value) -> None:
    assert isinstance(value, str)
    if record.flags & PLAYER:
        require_wizard(db, programmer, "rename a player")
    require_object(db, programmer, record)
    db.set_name(record, value)


def _write_owner(db: Database, programmer: Obj, record: Object, value: Value) -> None:
    assert isinstance(value, Obj)
    require_wizard(db, programmer, "change an object's owner")
    db.set_owner(record, value)


def _write_place(db: Database, programmer: Obj, record: Object, value: Value) -> None:
    raise MooError(E_PERM, "because", "Only move() changes an object's location and contents.")


def flag_property(bit: int, wizards_only: str = "") -> BuiltinProperty:
    def write(db: Database, programmer: Obj, record: Object, value: Value) -> None:
        if wizards_only:
            require_wizard(db, programmer, wizards_only)
        require_object(db, programmer, record)
        db.set_flags(record, record.flags | bit if value else record.flags & ~bit)

    return BuiltinProperty(lambda db, record: 1 if record.flags & bit else 0, write)


def wrong_type(builtin: BuiltinProperty, name: str) -> MooError:
    holds = "a string" if builtin.kind is str else "an object"
    return MooError(E_TYPE, "because", f"The {name} property must be {holds}.")


BUILTIN_PROPERTIES: Mapping[str, BuiltinProperty] = {
    "name": BuiltinProperty(lambda db, record: record.name, _write_name, str),
    "owner": BuiltinProperty(lambda db, record: record.owner, _write_owner, Obj),
    "location": BuiltinProperty(lambda db, record: record.location, _write_place),
    "contents": BuiltinProperty(lambda db, record: db.contents(record.id), _write_place),
    "programmer": flag_property(PROGRAMMER, "set the programmer bit"),
    "wizard": flag_property(WIZARD, "set the wizard bit"),
    "r": flag_property(READABLE),
    "w": flag_property(WRITABLE),
    "f": flag_property(FERTILE),
}
