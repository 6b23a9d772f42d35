"""A world for a test to use up: the session's own, put back afterwards, or a copy if it is being served."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import replace

from moo_engine.formats.packing import pack_task, unpack_task
from moo_engine.runtime.meter import Meter
from moo_engine.runtime.saved import KnownRoutines
from moo_engine.workspace.session import Session
from moo_engine.world.image import Image
from moo_engine.world.server import Server

_TICKS_PER_START = 15  # So that tasks which do nothing but wait again use up the allowance too.


@contextmanager
def sandbox(session: Session) -> Iterator[Session]:
    """A session on the simulated clock, which no one watches and nothing stores."""
    if session.tcp:
        session = type(session)(session.namespace.on(_copy_of(session.server)), session.name, session.encoding)
    with ExitStack() as afterwards:
        for member in session.members().values():
            afterwards.enter_context(_unwired(member))
        afterwards.callback(session.return_to, session.moment())
        session.server.clock.stopped_at = session.server.now()
        yield session


@contextmanager
def _unwired(session: Session) -> Iterator[None]:
    """Its journal forgets the time between, too, so that `%undo` finds nothing there to take back."""
    namespace, simulation = session.namespace, session.namespace.simulation
    namespace.simulation = copy(simulation)
    try:
        with session.server.detached(), session.db.trial():
            yield
    finally:
        namespace.simulation = simulation


def _copy_of(server: Server) -> Server:
    """With its simulated players, and none of the real ones."""
    db, dialect = server.db, server.dialect
    # Compiled code belongs to one server, so the verbs are copied too.
    records = [replace(each.copy(), verbs=tuple(map(replace, each.verbs))) for each in db.objects.values()]
    known = KnownRoutines()
    tasks = [unpack_task(pack_task(task), dialect, known) for task in server.scheduler.all()]
    twin = type(server)(Image(type(db)(records, db.max_object, db.players), dialect, tasks))
    fresh = twin.snapshot()
    moved = (then := server.snapshot())._replace(mark=fresh.mark, scheduler=fresh.scheduler)
    if hasattr(then, "__dict__"):  # A language's own snapshot holds more than its fields.
        vars(moved).update(vars(then))
    twin.restore(moved)
    return twin


class TickRation:
    """While entered, all tasks together get `ticks`, cell code's too. After that each ends at its first tick."""

    def __init__(self, meter: Meter, ticks: int) -> None:
        self._meter, self._left = meter, ticks

    @property
    def is_spent(self) -> bool:
        return self._left - self._used() <= 0

    def __enter__(self) -> None:
        self._meter.start(0, 0)
        self._meter.rations.append(self._ration)

    def __exit__(self, *_: object) -> None:
        self._meter.rations.remove(self._ration)

    def _used(self) -> int:
        return self._meter.budget - self._meter.ticks_left

    def _ration(self, ticks: int) -> int:
        self._left -= self._used() + _TICKS_PER_START
        return min(ticks, max(1, self._left))
