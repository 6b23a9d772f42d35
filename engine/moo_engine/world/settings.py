"""The properties of `$server_options` (manual, section 5.2.1)."""

from __future__ import annotations

from moo_engine.db.database import Database
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.vm.dialect import Dialect
from moo_engine.vm.options import Options
from moo_engine.vm.task import Budget

MESSAGES = {
    "boot_msg": ["*** Disconnected ***"],
    "connect_msg": ["*** Connected ***"],
    "create_msg": ["*** Created ***"],
    "recycle_msg": ["*** Recycled ***"],
    "redirect_from_msg": ["*** Redirecting connection to new port ***"],
    "redirect_to_msg": ["*** Redirecting old connection to this port ***"],
    "server_full_msg": [
        "*** Sorry, but the server cannot accept any more connections right now.",
        "*** Please try again later.",
    ],
    "timeout_msg": ["*** Timed-out waiting for login. ***"],
}
_LEAST_DEPTH = 50
_MOST_CONCATENATED = 2**31 - 1


class Settings:
    """Each is read afresh from the database whenever it is needed."""

    def __init__(self, db: Database, dialect: Dialect) -> None:
        self.db, self.dialect = db, dialect

    def get(self, name: str, listener: Obj = SYSTEM) -> Value | None:
        """A listening object's own `server_options`, if it has one, stands in for #0's."""
        db = self.db
        holder = db.value(listener, "server_options")
        if holder is None and listener is not SYSTEM:
            holder = db.value(SYSTEM, "server_options")
        return db.value(holder, name)

    def integer(self, name: str, default: int) -> int:
        return _integer(self.get(name), default)

    def message(self, name: str, listener: Obj) -> list[str]:
        if (value := self.get(name, listener)) is None:
            return MESSAGES[name]
        return [line for line in (value if type(value) is list else [value]) if type(line) is str]

    def budget(self, foreground: bool) -> Budget:
        value, holder = self.db.value, self.db.value(SYSTEM, "server_options")
        if foreground:
            ticks = _integer(value(holder, "fg_ticks"), self.dialect.fg_ticks)
            seconds = _integer(value(holder, "fg_seconds"), 5)
        else:
            ticks = _integer(value(holder, "bg_ticks"), self.dialect.bg_ticks)
            seconds = _integer(value(holder, "bg_seconds"), 3)
        depth = _integer(value(holder, "max_stack_depth"), _LEAST_DEPTH)
        return Budget(max(ticks, 100), max(seconds, 1), max(depth, _LEAST_DEPTH))

    def task_limit(self, programmer: Obj) -> int:
        """How many tasks `programmer` may have waiting; negative for any number."""
        own = self.db.value(programmer, "queued_task_limit")
        return own if type(own) is int and own >= 0 else self.integer("queued_task_limit", -1)

    def connect_timeout(self, listener: Obj) -> int:
        """Seconds that a connection may be silent before it has logged in; 0 for ever."""
        value = self.get("connect_timeout", listener)
        return 300 if value is None else max(_integer(value, 0), 0)

    def flush_command(self) -> str:
        value = self.get("default_flush_command")
        return ".flush" if value is None else value if type(value) is str else ""

    def dump_interval(self) -> int:
        seconds = _integer(self.db.value(SYSTEM, "dump_interval"), 0)
        return seconds if seconds >= 60 else 3600

    def compiled_options(self) -> Options:
        def limit(name: str, default: int, least: int) -> int:
            value = self.integer(name, default)
            return max(value, least) if value > 0 else _MOST_CONCATENATED

        defaults = Options()
        return Options(
            limit("max_string_concat", defaults.max_string_concat, 1015),
            limit("max_list_concat", defaults.max_list_concat, 1022),
            bool(self.get("max_concat_catchable")),
            frozenset(name for name in self.dialect.builtins if self.get(f"protect_{name}")),
            frozenset(name for name in self.dialect.properties if self.get(f"protect_{name}")),
        )


def _integer(value: Value | None, default: int) -> int:
    return value if type(value) is int else default
