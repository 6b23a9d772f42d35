"""Limits on the memory that one task may take, and that waiting tasks may hold.

Counting bytes as values are made would slow every operator. So the size of the process is
watched, and tasks are weighed only when that has grown.
"""

from __future__ import annotations

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

from moo_engine.platform.background import every
from moo_engine.platform.process import processor_clock, resident_size
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.values.types import Obj
from moo_engine.world.runner import Runner
from moo_engine.world.weights import MEGABYTE, weigh

MOST_TASK_GROWTH = 512 * MEGABYTE
MOST_HELD = 256 * MEGABYTE  # By all waiting tasks.
_WEIGH_AFTER = 128 * MEGABYTE
_LOOK_SECONDS = 0.05


class MemoryGuard:
    def __init__(self, server: Runner) -> None:
        self.most_seconds = inf  # Of processor time for one stretch of a task, unless that is a wizard's.
        self.overgrown: set[int] = set()  # Awaited tasks that have passed the limit, over all their stretches.
        self._server = server
        self._size = 0  # Of the process, at the latest look; 0 before the first.
        self._at_rest = 0  # When the running task began.
        self._weighed_at = 0  # The least that it has been since tasks were weighed.

    @contextmanager
    def watching(self) -> Iterator[None]:
        meter, clock, self._at_rest = self._server.task.meter, processor_clock(), 0
        stretch, used, last, collected_at = 0, 0.0, 0.0, resident_size() if IS_PYPY else 0
        cells: dict[int, int] = {}  # The size when each awaited task began.

        def look() -> None:
            nonlocal stretch, used, last, collected_at, cells
            # The meter looks at the clock every few hundred ticks, and each of those can be slow.
            now = clock()
            used = 0 if stretch != meter.stretches else used if meter.is_compiling else used + now - last
            stretch, last = meter.stretches, now
            if used and self._is_overdue(used) and stretch == meter.stretches:
                meter.halt("seconds")
            size = self._size = resident_size()
            if IS_PYPY and size - collected_at > _WEIGH_AFTER:  # Or its garbage could pass for what a task holds.
                gc.collect()
                collected_at = size = self._size = resident_size()
            self._at_rest, self._weighed_at = min(self._at_rest or size, size), min(self._weighed_at or size, size)
            cells = {task_id: min(cells.get(task_id, size), size) for task_id in [*self._server.awaited]}
            self.overgrown = {task_id for task_id, least in cells.items() if size - least > MOST_TASK_GROWTH}
            if size - self._at_rest > MOST_TASK_GROWTH:
                meter.halt("memory")
                self._at_rest = size

        with every(_LOOK_SECONDS, look):
            yield

    def _is_overdue(self, used: float) -> bool:
        server = self._server
        if server.turn is None or server.task.id in server.awaited:
            return False
        return used > server.task.meter.seconds or (used > self.most_seconds and server.limited_player() is not None)

    def rest(self) -> None:
        """Call between tasks."""
        self._at_rest = self._at_rest and self._size
        if self._size - self._weighed_at > _WEIGH_AFTER:
            self.trim()

    def trim(self) -> None:
        gc.collect()  # Python counts objects, not bytes, so a few caught errors can hold on to huge values.
        server, self._weighed_at = self._server, self._size
        waiting = [task for task in server.scheduler.all() if task.id not in server.awaited]
        for owner, task_ids in _excess([(server.holder(task), task.values(), task.id) for task in waiting]).items():
            server.evict(task_ids)
            killed = f"Killed {len(task_ids)} of the waiting tasks of {owner}"
            server.log(
                message := f"{killed}: waiting tasks may hold only {MOST_HELD // MEGABYTE} MB between them.", True
            )
            server.tell(owner, message)


def _excess(holdings: list[tuple[Obj, list[Any], int]]) -> dict[Obj, list[int]]:
    """The tasks that must go, by owner, for the rest to fit: each time, the heaviest of whoever holds most."""
    seen: dict[int, object] = {}
    own: defaultdict[Obj, list[tuple[int, int]]] = defaultdict(list)
    held = Counter[Obj]()
    for place, (owner, values, _) in enumerate(holdings):
        own[owner].append((weight := weigh(values, seen), place))
        held[owner] += weight
    excess: defaultdict[Obj, list[int]] = defaultdict(list)
    if (total := held.total()) > MOST_HELD:
        for weights in own.values():
            weights.sort()
    while total > MOST_HELD:
        owner = max(held, key=held.__getitem__)
        weight, place = own[owner].pop()
        total, held[owner] = total - weight, held[owner] - weight
        excess[owner].append(holdings[place][2])
    return excess
