"""Reading and writing properties and finding verbs, with permission checks, filling the caches on the way."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from moo_engine.db.builtin_properties import check_type
from moo_engine.db.database import Database
from moo_engine.db.objects import READ, Object, Slot, Verb
from moo_engine.db.permissions import require_property, require_valid, require_wizard
from moo_engine.values.errors import E_INVIND, E_PROPNF, E_TYPE, E_VERBNF, MooError
from moo_engine.values.types import NOTHING, Obj, Value

if TYPE_CHECKING:
    from moo_engine.vm.task import Task


class Members:
    """Compiled code comes here when a cache misses."""

    def __init__(self, task: Task) -> None:
        self._task, self._db, self._built_in = task, task.db, task.dialect.properties

    def _record(self, operator: str, target: Value, name: Value) -> Object:
        if type(target) is not Obj or type(name) is not str:
            raise MooError(E_TYPE, "operands", operator, target, name)
        if (record := self._db.objects.get(target)) is None:
            raise MooError(E_INVIND, "object", target)
        return record

    def read_property(self, target: Any, name: Any, programmer: Obj) -> Any:
        db, record = self._db, self._record(".", target, name)
        key = name.lower()
        if (built_in := self._built_in.get(key)) is not None:
            if key in self._task.options.protected_properties:
                require_wizard(db, programmer, f"read the {key} property, which is protected")
            holder: Slot | None = Slot(built_in.read(db, record), NOTHING, 0)
        else:
            if (slot := db.slot(record, key)) is None:
                if type(target) is Obj:
                    db.caches.remember_missing(key, target)
                raise MooError(E_PROPNF, "property", target, name)
            if not slot.perms & READ:
                require_property(db, programmer, target, name, slot, "r")
            holder = slot if slot.value is not None else db.holder(record, key)
        assert holder is not None
        if type(target) is Obj:
            db.caches.remember(db.caches.table("read", key, programmer), target, holder)
        return holder.value

    def write_property(self, target: Any, name: Any, value: Value, programmer: Obj) -> Value:
        db, record = self._db, self._record(".", target, name)
        key = name.lower()
        if (built_in := self._built_in.get(key)) is not None:
            check_type(built_in, key, value)
            if key in self._task.options.protected_properties:
                require_wizard(db, programmer, f"set the {key} property, which is protected")
            was_wizard = db.is_wizard(target)
            built_in.write(db, programmer, record, value)
            if was_wizard != db.is_wizard(target):
                self._task.host.log(f"{'DE' * was_wizard}WIZARDED: {target} by programmer {programmer}")
            return value
        if (slot := db.slot(record, key)) is None:
            raise MooError(E_PROPNF, "property", target, name)
        require_property(db, programmer, target, name, slot, "w")
        slot = db.set_value(record, key, value)
        if type(target) is Obj:
            db.caches.remember_written(db.caches.table("write", key, programmer), target, slot)
        return value

    def find_verb(self, target: Any, name: Any) -> Callable[..., Value]:
        if (verb := self._db.callable_verb(self._record(":", target, name), name)) is None:
            raise MooError(E_VERBNF, "verb", target, name)
        return self._function("call", target, name, verb)

    def find_overridden(self, definer: Obj, name: str) -> Callable[..., Value]:
        return self._function("pass", definer, name, overridden_verb(self._db, definer, name))

    def _function(self, use: str, target: Value, name: str, verb: Verb) -> Callable[..., Value]:
        linker, caches = self._task.linker, self._db.caches
        function = linker.entry(linker.routine(verb))
        if type(target) is Obj:
            caches.remember(caches.table(use, name.lower()), target, function)
        return function


def overridden_verb(db: Database, definer: Obj, name: str) -> Verb:
    """The verb that `pass()` runs from a verb of `definer`'s."""
    record = require_valid(db, definer, E_INVIND)
    for parent in record.parents:
        if verb := db.callable_verb(db.objects[parent], name):
            return verb
    if not record.parents:
        raise MooError(E_INVIND, "because", f"{definer} has no parent to pass to.")
    raise MooError(E_VERBNF, "verb", record.parent, name)
