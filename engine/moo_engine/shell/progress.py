"""Tells the user that something which takes more than a second is still going."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from time import monotonic

PATIENCE = 1.0  # Seconds before the first report, and between reports.

Report = Callable[[str], None]  # Empty text ends the reports.

_began: ContextVar[float | None] = ContextVar("began", default=None)


@contextmanager
def timed_as_one() -> Iterator[None]:
    """Count the seconds of all work within from now, so that several short steps in a row are reported too."""
    former = _began.set(monotonic())
    try:
        yield
    finally:
        _began.reset(former)


class Stopwatch:
    """For work that pauses often, as MOO code does."""

    def __init__(self, started: float | None = None) -> None:
        self._started = self._reported = started or _began.get() or monotonic()

    def is_due(self) -> bool:
        if (now := monotonic()) - self._reported < PATIENCE:
            return False
        self._reported = now
        return True

    def until_due(self) -> float:
        return self._reported + PATIENCE - monotonic()

    def text(self, doing: str) -> str:
        return f"{doing} ({monotonic() - self._started:.0f} s)"


@contextmanager
def job(report: Report, doing: str) -> Iterator[None]:
    """For work that never pauses, such as reading a file. `report` is called from another thread."""
    stopwatch, done, has_reported = Stopwatch(), threading.Event(), False

    def watch() -> None:
        nonlocal has_reported
        while not done.wait(PATIENCE if has_reported else max(stopwatch.until_due(), PATIENCE / 10)):
            has_reported = True
            report(stopwatch.text(doing))

    watcher = threading.Thread(target=copy_context().run, args=[watch], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if has_reported:
            report("")
