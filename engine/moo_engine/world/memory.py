"""Limits on the memory that one task may take, and that waiting tasks may hold.

Counting bytes as values are made would slow every operator. So a thread watches the size of the
process, and tasks are weighed only when that has grown.
"""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from sys import getsizeof
from typing import TYPE_CHECKING, Any

from moo_engine.values.errors import MooError
from moo_engine.values.types import Extension, Obj
from moo_engine.vm.frames import VerbFrame
from moo_engine.world.image import WaitingTask

if TYPE_CHECKING:
    from moo_engine.world.runner import Runner

MEGABYTE = 1 << 20
MOST_TASK_GROWTH = 512 * MEGABYTE
MOST_WAITING_BYTES = 256 * MEGABYTE
_WEIGH_AFTER = 128 * MEGABYTE
_LOOK_SECONDS = 0.05
_ITEM = 32  # What a number counts for.


class MemoryGuard:
    def __init__(self, server: Runner) -> None:
        self._server = server
        self._size = 0  # Of the process, at the latest look; 0 before the first.
        self._at_rest = 0  # When the running task began.
        self._weighed_at = 0  # The least that it has been since tasks were weighed.

    @contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._watch, args=(done,), name="moolab memory", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(self, done: threading.Event) -> None:
        process = None
        while not done.wait(_LOOK_SECONDS):
            if process is None:
                from psutil import Process

                process = Process()
                self._at_rest = 0
            self._size = size = process.memory_info().rss
            self._at_rest, self._weighed_at = min(self._at_rest or size, size), min(self._weighed_at or size, size)
            if size - self._at_rest > MOST_TASK_GROWTH:
                self._server.task.meter.halt("memory")
                self._at_rest = size

    def rest(self) -> None:
        """Call between tasks."""
        self._at_rest = self._size
        if self._size - self._weighed_at > _WEIGH_AFTER:
            self.trim()

    def trim(self) -> None:
        """Until waiting tasks hold no more than they may, kill the heaviest task of whoever holds most."""
        server, seen = self._server, dict[int, object]()
        self._weighed_at = self._size
        tasks: defaultdict[Obj, list[tuple[int, int]]] = defaultdict(list)
        held, killed = Counter[Obj](), Counter[Obj]()
        waiting = [task for task in server.scheduler.all() if task.id not in server.awaited]
        for task in waiting:
            tasks[task.owner].append((weight := _weigh(_values_of(task), seen), task.id))
            held[task.owner] += weight
        if (total := held.total()) <= MOST_WAITING_BYTES:
            return
        for own in tasks.values():
            own.sort()
        while total > MOST_WAITING_BYTES:
            owner = max(held, key=held.__getitem__)
            weight, task_id = tasks[owner].pop()
            server.scheduler.kill(task_id)
            total, held[owner] = total - weight, held[owner] - weight
            killed[owner] += 1
        for owner, count in killed.items():
            limit = f"waiting tasks may hold only {MOST_WAITING_BYTES // MEGABYTE} MB between them"
            message = f"Killed {count} of the waiting tasks of {owner}: {limit}."
            server.log(message, True)
            server.tell(owner, message)


def _values_of(task: WaitingTask) -> list[Any]:
    values: list[Any] = [task.value, task.continuation.local]
    for frame in task.continuation.frames:
        if isinstance(frame, VerbFrame):
            values += frame.variables.values()
            values += [each.value if isinstance(each, MooError) else each for each in frame.temporaries.values()]
        else:
            values += frame.state
        values += frame.command
    return values


def _weigh(values: list[Any], seen: dict[int, object]) -> int:
    """The bytes of what is in `values` and not yet in `seen`."""
    total, pending = 0, [values]
    while pending:
        items = pending.pop()
        total += _ITEM * len(items)
        for item in [item for item in items if type(item) is not int]:
            if type(item) is str and len(item) < 1000:
                total += len(item)
            elif isinstance(item, str | list | Extension) and id(item) not in seen:
                seen[id(item)] = item
                if isinstance(item, str):
                    total += getsizeof(item)
                else:
                    pending.append(item if isinstance(item, list) else item.parts())
    return total
