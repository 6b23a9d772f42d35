"""The properties of `$server_options` (manual, section 5.2.1)."""

from __future__ import annotations

from moo_engine.compiler.options import Options
from moo_engine.db.database import Database
from moo_engine.platform.pypy import MOST_CALLS
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.task import Budget
from moo_engine.values.types import SYSTEM, Obj, Value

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
        self._budgets: dict[bool, tuple[Value | None, Value | None, Value | None, Budget]] = {}  # With their sources.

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
        db = self.db
        holder = db.value(SYSTEM, "server_options")
        ticks = db.value(holder, "fg_ticks" if foreground else "bg_ticks")
        seconds = db.value(holder, "fg_seconds" if foreground else "bg_seconds")
        depth = db.value(holder, "max_stack_depth")
        if (last := self._budgets.get(foreground)) and last[0] is ticks and last[1] is seconds and last[2] is depth:
            return last[3]
        budget = Budget(
            max(_integer(ticks, self.dialect.fg_ticks if foreground else self.dialect.bg_ticks), 100),
            max(_integer(seconds, 5 if foreground else 3), 1),
            min(max(_integer(depth, _LEAST_DEPTH), _LEAST_DEPTH), MOST_CALLS),
        )
        self._budgets[foreground] = ticks, seconds, depth, budget
        return budget

    def task_limit(self, programmer: Obj) -> int:
        """How many tasks `programmer` may have waiting; negative for any number."""
        db = self.db
        if type(limit := db.value(programmer, "queued_task_limit")) is not int or limit < 0:
            limit = db.value(db.value(SYSTEM, "server_options"), "queued_task_limit")
        return limit if type(limit) is int else -1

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
