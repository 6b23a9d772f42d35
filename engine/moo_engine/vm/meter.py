"""Ticks and seconds.

Compiled code counts down one shared variable, `ticks`, and calls `overdraft` when that runs out.
Ticks are handed to it a slice at a time, and the end of a slice is where the clock and the
interrupt flag are checked.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from time import monotonic
from types import CellType
from typing import Any

from moo_engine.values.errors import Abort
from moo_engine.vm.stack import Link, Routine

UNLIMITED = 1 << 60
_SLICE = 250  # CPython allocates no integer this small.
_FEWEST_ROUNDS, _MOST_AHEAD = 30, 200_000
_POLL_SECONDS = 0.05
_SAMPLE_SHARE = 300  # Samples are at least this share of a task's ticks apart.


class Meter:
    def __init__(self, poll: Callable[[], None]) -> None:
        self.interrupted = False
        self._halted = ""
        self._poll = poll
        self._reserve = 0
        self.budget = 0
        # Where the task was now and then, once it had used half its ticks: its caller, routine and line.
        self.samples: list[tuple[Link, Routine, int]] = []
        self._sample_at = self._uneven_at = 0
        self._deadline = self._next_look = math.inf
        ticks = 0

        def overdraft(lines: tuple[int, ...], unpaid: int = 0) -> None:
            """Refill the slice, or abort at the operation that took the last tick.

            `lines` has the line of each operation since the last check, negated where the real
            server does not test the count. All but `unpaid` of them have been subtracted.
            """
            nonlocal ticks
            if (reserve := self._reserve + ticks - _SLICE) > self._sample_at:
                self._reserve, ticks = reserve, _SLICE
            elif reserve > 0:
                # A sample ends a slice of uneven length. After a full one, a loop is mostly found at the same lines.
                if self._reserve == self._uneven_at:
                    self._sample(abs(lines[min(max(0, len(lines) - 1 + ticks - unpaid), len(lines) - 1)]), reserve)
                spare = reserve**2 % 7919 % ((_SLICE - unpaid + 1) // 2)
                self._reserve = self._uneven_at = reserve + spare
                ticks = _SLICE - spare
            elif (left := self.ticks_left - unpaid) <= 0:
                for line in lines[max(0, len(lines) - 1 + left) :]:
                    if line > 0:
                        raise Abort("ticks", line)
            else:
                self._reserve, ticks = 0, self._reserve + ticks
            if monotonic() >= self._next_look:
                self.check_clock(abs(lines[-1]))

        def settle(lines: tuple[int, ...]) -> None:
            """Charge for the operations that ran before an error."""
            nonlocal ticks
            ticks -= len(lines)
            if ticks <= 0:
                overdraft(lines)

        self.overdraft, self.settle = overdraft, settle
        # The closure variable `ticks` of every compiled function.
        self.cell: CellType = (settle.__closure__ or ())[settle.__code__.co_freevars.index("ticks")]

    def start(self, ticks: int, seconds: float) -> None:
        now = monotonic()
        self.cell.cell_contents = first = _SLICE if ticks > _SLICE else ticks
        self.budget, self._reserve, self._halted = ticks, ticks - first, ""
        self._deadline, self._sample_at = now + seconds, ticks // 2
        if self.samples:
            self.samples = []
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
        self.halt("interrupted")

    def halt(self, reason: str) -> None:
        """Abort the running task, if there is one, at its next tick. Safe from another thread."""
        self._halted, self._next_look = reason, 0
        self._reserve, self.cell.cell_contents = self.ticks_left, 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Neither the time nor the ticks used meanwhile count against the task."""
        seconds = self.seconds_left
        try:
            with self._set_aside():
                yield
        finally:
            self._deadline, self._next_look = monotonic() + seconds, 0

    @contextmanager
    def _set_aside(self) -> Iterator[None]:
        state = self.cell.cell_contents, self._reserve, self.budget, self._deadline, self._sample_at, self.samples
        try:
            yield
        finally:
            self.cell.cell_contents, self._reserve, self.budget, self._deadline, self._sample_at, self.samples = state

    def pay_ahead(self, walk: Any, cost: int, line: int) -> Iterator[Any] | None:
        """Pay from the reserve for the next rounds of a loop, and give their items; None if too few are worth it."""
        left = walk.__length_hint__()
        if (
            left < _FEWEST_ROUNDS
            or (rounds := min(left, min(_MOST_AHEAD, self._reserve - self._sample_at) // cost)) <= 0
        ):
            return None
        self.check_clock(line)
        self._reserve -= rounds * cost
        return walk if rounds == left else islice(walk, rounds)

    def _sample(self, line: int, reserve: int) -> None:
        frame = sys._getframe(2)
        if routine := frame.f_globals.get("own_routine"):
            self.samples.append((frame.f_locals["up"], routine, line))
        self._sample_at = max(0, reserve - self.budget // _SAMPLE_SHARE)

    def check_clock(self, line: int = 0) -> None:
        """Abort if time is up. Built-ins that can take long call this as they go."""
        if (now := monotonic()) < self._next_look:
            return
        if self.interrupted:
            raise Abort("interrupted", line)
        if self._halted not in ("", "interrupted"):
            raise Abort(self._halted, line)
        if now >= self._deadline:
            raise Abort("seconds", line)
        with self._set_aside():
            self._poll()  # Which may run other tasks.
        self._next_look = 0 if self.interrupted or self._halted else min(monotonic() + _POLL_SECONDS, self._deadline)
