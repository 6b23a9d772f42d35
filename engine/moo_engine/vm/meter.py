"""Ticks and seconds.

Compiled code counts down one shared variable, `ticks`, and calls `overdraft` when that runs out.
Ticks are handed to it a slice at a time, and the end of a slice is where the clock and the
interrupt flag are checked.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from time import monotonic
from types import CellType

from moo_engine.values.errors import Abort

UNLIMITED = 1 << 60
_SLICE = 250  # CPython allocates no integer this small.
_POLL_SECONDS = 0.05


class Meter:
    def __init__(self, poll: Callable[[], None]) -> None:
        self.cell = CellType(0)  # The closure variable `ticks` of every compiled function.
        self.interrupted = False
        self._poll = poll
        self._reserve = 0
        self.budget = 0
        self._deadline = self._next_look = math.inf

    def start(self, ticks: int, seconds: float) -> None:
        now = monotonic()
        self.cell.cell_contents = first = min(ticks, _SLICE)
        self.budget, self._reserve = ticks, ticks - first
        self._deadline = now + seconds
        self._next_look = 0 if self.interrupted else now + _POLL_SECONDS

    @property
    def ticks_left(self) -> int:
        left: int = self.cell.cell_contents + self._reserve
        return left

    @property
    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def interrupt(self) -> None:
        """Abort the running task, and each later one until `interrupted` is cleared. Safe in a signal handler."""
        self.interrupted = True
        self._next_look = 0

    def check_clock(self, line: int = 0) -> None:
        """Abort if time is up. Built-ins that can take long call this as they go."""
        if (now := monotonic()) < self._next_look:
            return
        if self.interrupted:
            raise Abort("interrupted", line)
        if now >= self._deadline:
            raise Abort("seconds", line)
        state = self.cell.cell_contents, self._reserve, self.budget, self._deadline
        self._poll()  # Which may run other tasks.
        self.cell.cell_contents, self._reserve, self.budget, self._deadline = state
        self._next_look = 0 if self.interrupted else min(monotonic() + _POLL_SECONDS, self._deadline)

    def overdraft(self, lines: tuple[int, ...], unpaid: int = 0) -> None:
        """Refill the slice, or abort at the operation that took the last tick.

        `lines` has the line of each operation since the last check, negated where the real server
        does not test the count. All but `unpaid` of them have been subtracted.
        """
        cell = self.cell
        top_up = _SLICE - cell.cell_contents
        if self._reserve > top_up and unpaid < _SLICE:
            self._reserve -= top_up
            cell.cell_contents = _SLICE
        elif (left := self.ticks_left - unpaid) <= 0:
            for line in lines[max(0, len(lines) - 1 + left) :]:
                if line > 0:
                    raise Abort("ticks", line)
        if monotonic() >= self._next_look:
            self.check_clock(abs(lines[-1]))

    def settle(self, lines: tuple[int, ...]) -> None:
        """Charge for the operations that ran before an error."""
        self.cell.cell_contents -= len(lines)
        if self.cell.cell_contents <= 0:
            self.overdraft(lines)
