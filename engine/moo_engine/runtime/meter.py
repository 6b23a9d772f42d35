"""Ticks and seconds.

Ticks are handed out a slice at a time, and the end of a slice is where the clock and the interrupt flag are checked.
Compiled code pays from the slice: on PyPy by subtracting from `Meter.count`, and on CPython through a `ChainMeter`.

Seconds are processor time, as on the real server. The wall clock, which is quicker to read, says when to look at them.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from time import monotonic
from types import CellType, FrameType
from typing import Any

from moo_engine.compiler.ir import DEAREST, Payment
from moo_engine.compiler.routine import Routine
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.runtime.stack import Link
from moo_engine.values.errors import Abort

UNLIMITED = 1 << 60
_SLICE, _SAMPLED_SLICE = 700, 250
# On PyPy the end of a slice leaves machine code, and each place where that often happens is compiled anew.
_LONGEST_SLICE = 100_000 if IS_PYPY else _SLICE
_FEWEST_ROUNDS, _MOST_AHEAD = 30, 200_000
_POLL_SECONDS = 0.05
_SAMPLE_SHARE = 300  # Samples are at least this share of a task's ticks apart.

_processor_time = getattr(time, "thread_time", time.process_time)  # A browser has no threads.


class Meter:
    def __init__(self, poll: Callable[[], None]) -> None:
        self.interrupted = False
        self.stretches = 0  # How often a task has started or resumed.
        self.is_compiling = False
        self._compiling_seconds = 0.0
        self._halted = ""
        self._poll = poll
        self.budget = 0
        self.rations: list[Callable[[int], int]] = []  # Each may cut down the ticks that a task is to start with.
        self.closure: tuple[CellType, ...] | None = None  # Of every compiled function.
        self.count = 0  # The ticks in this slice.
        self.reserve = 0  # The ticks beyond this slice.
        # Where the task was now and then, once it had used half its ticks: its caller, routine and line.
        self.samples: list[tuple[Link, Routine, int]] = []
        self.sample_at = self._uneven_at = 0
        self.seconds = self._deadline = self.next_look = math.inf

    def settle(self, lines: tuple[int, ...]) -> None:
        """Charge for the operations that ran before an error."""
        if self.count > len(lines):
            self.count -= len(lines)
        else:
            self.charge(Payment(lines), None)

    def overdrawn(self, cost: int) -> None:
        """Compiled code has just taken `cost` from a slice that had too little."""
        self.count += cost
        self.charge_line(sys._getframe(1))

    def charge_line(self, frame: FrameType) -> None:
        self.charge(frame.f_globals["payments"][frame.f_lineno], frame)

    def charge(self, payment: Payment, frame: FrameType | None) -> None:
        """Make a payment, or abort at the operation that took the last tick."""
        lines, unpaid = payment
        left = self.ticks_left - len(lines) + unpaid
        in_slice = left - self.reserve
        if left <= unpaid:
            self._hand_out(0, left)
            for line in lines[max(0, len(lines) - 1 + left - unpaid) :]:
                if line > 0:
                    raise Abort("ticks", line)
        elif left - _SLICE > self.sample_at:
            self._hand_out(min(_LONGEST_SLICE, left - self.sample_at - 1), left)
        elif self.reserve == self._uneven_at and in_slice > unpaid:
            self._hand_out(in_slice, left)
        else:
            # A sample ends a slice of uneven length. After a full one, a loop is mostly found at the same lines.
            if frame and self.reserve == self._uneven_at:
                self._sample(frame, abs(lines[max(0, len(lines) - 1 + in_slice - unpaid)]), left)
            self._hand_out(min(left, _SAMPLED_SLICE - left**2 % 7919 % (_SAMPLED_SLICE // 2)), left)
            self._uneven_at = self.reserve
        self.check_clock(abs(lines[-1]))

    def _hand_out(self, count: int, left: int) -> None:
        self.count, self.reserve = count, left - count

    def start(self, ticks: int, seconds: float) -> None:
        for ration in self.rations:
            ticks = ration(ticks)
        self.stretches += 1
        first = min(_LONGEST_SLICE, ticks // 2) if IS_PYPY and ticks > 2 * _SLICE else _SLICE
        self._hand_out(first if ticks > first else max(ticks, 0), ticks)
        self.budget, self._halted = ticks, ""
        self.seconds, self._deadline, self.sample_at = seconds, _processor_time() + seconds, ticks // 2
        if self.samples:
            self.samples = []
        self.next_look = 0 if self.interrupted else monotonic() + _POLL_SECONDS

    @property
    def ticks_left(self) -> int:
        return self.reserve + self.count

    @property
    def seconds_left(self) -> float:
        """Only for the thread that runs the task."""
        return self._deadline - _processor_time()

    def interrupt(self) -> None:
        """Abort the running task, and each later one until `interrupted` is cleared. Safe in a signal handler."""
        self.interrupted = True
        self.halt("interrupted")

    def halt(self, reason: str) -> None:
        """Abort the running task, if there is one, at its next tick. Safe from another thread."""
        self._halted, self.next_look = reason, 0
        self._hand_out(0, self.ticks_left)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Neither the time nor the ticks used meanwhile count against the task."""
        seconds = self.seconds_left
        try:
            with self._set_aside():
                yield
        finally:
            self._deadline, self.next_look = _processor_time() + seconds, 0

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """The time does not count: the real server compiled its verbs before the task began."""
        self.is_compiling, began = True, _processor_time()
        try:
            yield
        finally:
            self.is_compiling = False
            self._deadline += (spent := _processor_time() - began)
            self._compiling_seconds += spent

    def running_time(self) -> float:
        """A clock of this thread's processor time, which stands still while a verb is compiled."""
        return _processor_time() - self._compiling_seconds

    @contextmanager
    def _set_aside(self) -> Iterator[None]:
        left, reserve = self.ticks_left, self.reserve
        state = self.budget, self.seconds, self._deadline, self.sample_at, self.samples
        try:
            yield
        finally:
            self._hand_out(left - reserve, left)
            self.budget, self.seconds, self._deadline, self.sample_at, self.samples = state

    def pay_ahead(self, walk: Any, cost: int, line: int) -> Iterator[Any] | None:
        """Pay from the reserve for the next rounds of a loop, and give their items; None if too few are worth it."""
        left = walk.__length_hint__()
        if left < _FEWEST_ROUNDS or (rounds := min(left, min(_MOST_AHEAD, self.reserve - self.sample_at) // cost)) <= 0:
            return None
        self.check_clock(line)
        self.reserve -= rounds * cost
        return walk if rounds == left else islice(walk, rounds)

    def _sample(self, frame: FrameType, line: int, left: int) -> None:
        self.samples.append((frame.f_locals["up"], frame.f_globals["own_routine"], line))
        self.sample_at = max(0, left - _SAMPLED_SLICE - self.budget // _SAMPLE_SHARE)

    def check_clock(self, line: int = 0) -> None:
        """Abort if time is up. Built-ins that can take long call this as they go."""
        if monotonic() < self.next_look:
            return
        if self.interrupted:
            raise Abort("interrupted", line)
        if self._halted not in ("", "interrupted"):
            raise Abort(self._halted, line)
        if (left := self.seconds_left) <= 0:
            raise Abort("seconds", line)
        with self._set_aside():
            self._poll()  # Which may run other tasks.
        self.next_look = 0 if self.interrupted or self._halted else monotonic() + min(_POLL_SECONDS, left)


class ChainMeter(Meter):
    """Code pays with `ticks = ticks[cost]`, on one shared variable, which takes neither arithmetic nor a test.

    For that, a count is a tuple of the counts below it. The lowest counts are objects that call the meter instead.
    """

    def __init__(self, poll: Callable[[], None]) -> None:
        super().__init__(poll)
        self.counts: list[Any] = [_Low(self, count) for count in range(DEAREST + 1)]
        for count in range(DEAREST + 1, _SLICE + 1):
            self.counts.append((count, *self.counts[: -DEAREST - 1 : -1]))
        self.cell = CellType(self.counts[0])
        self.closure = (self.cell,)

    def settle(self, lines: tuple[int, ...]) -> None:
        if type(count := self.cell.cell_contents) is tuple and len(lines) <= DEAREST:
            self.cell.cell_contents = count[len(lines)]
        else:
            self.charge(Payment(lines), None)

    def _hand_out(self, count: int, left: int) -> None:
        self.cell.cell_contents, self.reserve = self.counts[count], left - count

    @property
    def ticks_left(self) -> int:
        count = self.cell.cell_contents
        left: int = self.reserve + (count[0] if type(count) is tuple else count.count)
        return left


class _Low:
    """A count that a payment might use up."""

    __slots__ = ("count", "meter")

    def __init__(self, meter: ChainMeter, count: int) -> None:
        self.meter, self.count = meter, count

    def __getitem__(self, cost: int) -> Any:
        meter = self.meter
        if (reserve := meter.reserve + self.count - cost - _SLICE) > meter.sample_at and monotonic() < meter.next_look:
            meter.reserve = reserve
            meter.cell.cell_contents = full = meter.counts[-1]
            return full
        meter.charge_line(sys._getframe(1))
        return meter.cell.cell_contents
