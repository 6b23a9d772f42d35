"""What running code asks of the world around it."""

from __future__ import annotations

from typing import Protocol

from moo_engine.values.types import Obj, Value
from moo_engine.vm.frames import Continuation


class Host(Protocol):
    def new_fork(self, programmer: Obj, delay: Value) -> int:
        """An id for a task about to be forked. Raises E_TYPE or E_INVARG for a bad delay, or E_QUOTA."""

    def fork(self, task_id: int, delay: Value, continuation: Continuation) -> None:
        """Queue a task whose delay `new_fork` has accepted."""

    def poll(self) -> None:
        """Called about twenty times a second while one task keeps running."""

    def log(self, message: str, error: bool = False) -> None:
        """Add a line to the server log."""
