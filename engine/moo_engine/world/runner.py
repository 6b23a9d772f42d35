"""The lower half of every server: a clock, waiting tasks and connections, and the loop that runs them."""

from __future__ import annotations

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass, field
from math import ceil, inf
from random import Random
from traceback import walk_tb
from typing import Any, NamedTuple

from moo_engine.compiler.options import Options
from moo_engine.db.journal import Mark
from moo_engine.platform import background
from moo_engine.runtime.frames import Continuation
from moo_engine.runtime.host import Listener, Network, Wait
from moo_engine.runtime.meter import UNLIMITED
from moo_engine.runtime.task import Budget, Failed, Outcome, Suspended, Task
from moo_engine.syntax.problems import CompileError
from moo_engine.values.errors import E_INVARG, E_TYPE, Abort, MooError
from moo_engine.values.types import NOTHING, SYSTEM, Err, Obj, Value
from moo_engine.world.clock import Clock
from moo_engine.world.connections import Connection, Connections, NoNetwork, Wire
from moo_engine.world.events import Closed, Event, Logged, NotProgrammed, Polled, Sent, Source, Watcher
from moo_engine.world.image import Image, WaitingTask
from moo_engine.world.ledger import Ledger
from moo_engine.world.queues import InputLine, Queue
from moo_engine.world.scheduler import Scheduler
from moo_engine.world.settings import Settings

_TICKS_PER_SIMULATED_SECOND = 1_000_000
_WORK_PER_REST, _LEAST_WORK, _MOST_WORK = 50, 0.005, 0.1  # How long background tasks run between calls of `rest`.


class Snapshot(NamedTuple):
    """A moment to return to. It stays good however often it is used."""

    mark: Mark
    scheduler: Scheduler
    connections: list[Connection]
    connections_made: int
    listeners: dict[int, Listener]
    stopped_at: float | None
    random_states: tuple[Any, Any]
    ledger: Mapping[str, Value]
    options: Options


@dataclass(slots=True)
class Callbacks:
    """How whoever stores or serves a world takes part in running it."""

    rests: list[Callable[[], bool | None]] = field(default_factory=list)  # See `rest`. True asks for the next soon.
    checkpoints: list[Callable[[Image], bool]] = field(default_factory=list)  # Each says whether it saved the world.
    sizes: list[Callable[[], int | None]] = field(default_factory=list)  # Of its files. The last one counts.
    pauses: list[Callable[[], AbstractContextManager[None]]] = field(default_factory=list)  # See `stand_aside`.


class Runner(ABC):
    settings_class = Settings
    delay_types: tuple[type, ...] = (int,)
    usage_per_second = 1  # Queues take turns by whole units of use, which on the real server are seconds.

    def __init__(self, image: Image, *, simulated: bool = True) -> None:
        self.db, self.dialect = image.db, image.dialect
        self.settings = self.settings_class(self.db, self.dialect)
        self.ledger, self.notes, self.foreign_tasks = Ledger(image.names), image.notes, image.foreign_tasks
        self.variables = dict(image.variables)  # Of cells.
        self.task = Task(self.db, self.dialect, self)
        self.clock = Clock(simulated)
        self.random, self._task_ids = Random(), Random()
        self.scheduler = Scheduler()
        self.connections = Connections()
        self.watchers: list[Watcher] = []
        # Tasks that a caller is waiting for, as for a cell. They have no limits, and it hears how each stretch ends.
        self.awaited: dict[int, Callable[[Outcome], None]] = {}
        self.shutdown_reason: str | None = None
        self.checkpoint_requested = False

        self.network: Network = NoNetwork()  # Until it is served.
        self.callbacks = Callbacks()

        self._rest_by = inf  # The monotonic time from which the next task must wait for `rest`.
        self._next_rest = 0.0
        self._seconds = 0.0  # The running task's limit.
        self.turn: Obj | None = None  # Whose queue the running task came from.
        self._tally = 0  # Of changes, when the running cell last had nothing half done.
        self._alone: tuple[int, Queue, float] | None = None  # See `step`.
        self._connections_made = 0
        self._end_of_time = 2 ** (self.dialect.syntax.integer_bits - 1) - 1
        for waiting in image.tasks:
            self.scheduler.add(waiting)
            if waiting.kind == "reading":
                self.scheduler.queue(waiting.reader).awaits_return = waiting.reader.number >= 0

    # What a language supplies

    @abstractmethod
    def budget(self, foreground: bool) -> Budget:
        """The limits of a task that starts now."""

    @abstractmethod
    def require_room(self, programmer: Obj) -> None:
        """Raise an error if `programmer` may queue no more tasks."""

    @abstractmethod
    def run_line(self, queue: Queue, line: InputLine) -> None:
        """Act on a line of input."""

    @abstractmethod
    def report(self, task_id: int, player: Obj, failure: Failed) -> None:
        """Deal with a task that failed."""

    @abstractmethod
    def do_chores(self, now: float) -> bool:
        """Do what is due between tasks, such as closing booted connections. True if that ran any code."""

    @abstractmethod
    def next_chore(self) -> float:
        """When `do_chores` next has timed work; infinity if never."""

    @abstractmethod
    def tidy(self, *, is_short_of_memory: bool = False) -> None:
        """Enforce the limits that are checked between tasks."""

    @abstractmethod
    def notify(self, player: Obj, line: str, may_drop: bool = True) -> bool: ...

    @abstractmethod
    def boot(self, player: Obj) -> None: ...

    @abstractmethod
    def load_options(self) -> bool: ...

    # Running

    def step(self, undisturbed_until: float = 0) -> bool:
        """Run the next task or line of input. False if nothing was due.

        The caller promises no input before the monotonic time `undisturbed_until`, so until then
        a background task that has the world to itself need not stop for `suspend(0)`.
        """
        if self.shutdown_reason is not None:
            return False
        scheduler, now = self.scheduler, self.clock.now()
        did_chores = self.do_chores(now)
        if self._rest_by <= time.monotonic():
            self.rest()
        scheduler.wake(now)
        if (turn := scheduler.begin_turn()) is None:
            if self._rest_by < inf:
                self.rest()
            return did_chores
        queue, work = turn
        self.turn = queue.player
        try:
            if isinstance(work, WaitingTask):
                self._alone = None if work.id in self.awaited else (work.id, queue, undisturbed_until)
                self._rest_by = self._next_rest
                self.resume(work.id, work.continuation, work.value)
            else:
                if self._rest_by < inf:  # So that it sees nothing of background work that is about to be taken back.
                    self.rest()
                self._rest_by = 0
                self.run_line(queue, work)
        finally:
            self._alone = self.turn = None
            scheduler.end_turn(queue, (self.clock.now() - now) * self.usage_per_second)
        return True

    def rest(self) -> None:
        """Tell the store that no task is half done.

        `step` does so after each typed line and server task. Background tasks in quick succession
        share one call: any whose work is not yet stored is still stored as waiting, and runs again.
        """
        self._rest_by = inf
        started = time.monotonic()
        self.tidy()
        is_behind = False
        for callback in self.callbacks.rests[:]:
            is_behind |= bool(callback())
        ended = time.monotonic()
        work = 0 if is_behind else (ended - started) * _WORK_PER_REST
        self._next_rest = ended + (_LEAST_WORK if work < _LEAST_WORK else min(work, _MOST_WORK))

    def stand_aside(self, seconds: float) -> None:
        """Let other threads have the world for some seconds."""
        background.poll()
        with ExitStack() as paused:
            for pause in reversed(self.callbacks.pauses):
                paused.enter_context(pause())
            background.sleep(seconds)

    @contextmanager
    def detached(self, *, watched: bool = False) -> Iterator[None]:
        """Meanwhile nothing is stored, no other thread gets a turn, and unless it is `watched` no one hears of it."""
        former = self.watchers, self.callbacks
        self.watchers, self.callbacks = self.watchers if watched else [], Callbacks(sizes=self.callbacks.sizes)
        try:
            yield
        finally:
            self.watchers, self.callbacks = former

    def request_rest(self) -> None:
        """Have `rest` called soon, even if no task runs. Safe from any thread."""
        self._rest_by = 0
        self.network.wake()

    def limited_player(self) -> Obj | None:
        """Who answers for the running task under a class's limits. None for a login, a cell or a wizard's own work."""
        turn, task = self.turn, self.task
        if turn is None or turn.number < 0 or task.id in self.awaited:
            return None
        player = task.player if self.db.is_wizard(turn) else turn
        return None if self.db.is_wizard(player) else player

    def holder(self, task: WaitingTask) -> Obj:
        """Who answers for the memory that a waiting task holds."""
        return task.owner

    def evict(self, task_ids: list[int]) -> None:
        for task_id in task_ids:
            self.scheduler.kill(task_id)

    def next_due(self) -> float:
        """Once `step` has returned false: when it will next have work, if no input comes. May be infinity."""
        return min(self.scheduler.next_wake(), self.next_chore())

    def resume(self, task_id: int, continuation: Continuation, value: Value = 0) -> None:
        """Run a task from where it stopped. An error value is raised there."""
        budget = self.budget(False)
        self._seconds = budget.seconds
        listener = self.awaited.get(task_id)
        if listener:
            budget = Budget(UNLIMITED, inf, budget.depth)
            if not continuation.max_depth:
                self.rest()  # A cell is starting, and may never end.
            self._rest_by = inf  # Other threads may call `step` before it does.
            self.begin_stretch()
        try:
            outcome = self.task.resume(task_id, budget, continuation, MooError(value) if type(value) is Err else value)
        except Exception as fault:
            if listener and not isinstance(fault, MemoryError | RecursionError):
                raise
            outcome = self.contain(task_id, fault)
        self._alone = None  # An error handler runs under the same id, and in the foreground.
        if listener:
            self._rest_by = 0
            listener(outcome)
        if type(outcome) is Suspended:
            self.park(task_id, outcome)
        elif type(outcome) is Failed and not listener:
            self.report(task_id, continuation.frames[0].command[0], outcome)

    def contain(self, task_id: int, fault: Exception) -> Failed:
        """Have a fault of Python's or of ours end one task, and not everyone's game."""
        if isinstance(fault, MemoryError):
            fault.__traceback__ = fault.__context__ = None  # Its frames hold the task's values.
            self.log(f"Task {task_id} ran out of memory", True)
            self.tidy(is_short_of_memory=True)
            return Failed(Abort("memory"), "Task ran out of memory", 0, [])
        if isinstance(fault, RecursionError):
            self.log(f"Task {task_id} filled Python's stack", True)
            return Failed(Abort("memory"), "Task ran out of memory: its verb calls are nested too deeply", 0, [])
        if os.environ.get("MOOLAB_DEBUG"):
            raise fault

        frame, line = [*walk_tb(fault.__traceback__)][-1]
        place = f"{os.path.basename(frame.f_code.co_filename)}, line {line}"
        self.log(f"INTERNAL ERROR in task {task_id}: {type(fault).__name__} in {place}", True)  # No text of the task's.
        return Failed(Abort("fault"), f"Task ended by a fault in moolab itself ({type(fault).__name__})", 0, [])

    def park(self, task_id: int, outcome: Suspended) -> None:
        continuation, (wakes, reader) = outcome
        if reader is None:
            self.scheduler.add(WaitingTask(task_id, "suspended", continuation, wakes))
        else:
            self.scheduler.add(WaitingTask(task_id, "reading", continuation, None, reader=reader))

    def new_task_id(self) -> int:
        while not (task_id := self._task_ids.getrandbits(31)) or self.scheduler.find(task_id):
            pass
        return task_id

    def seed(self, seed: int) -> None:
        """Make random numbers and task ids repeatable."""
        self.random.seed(seed)
        self._task_ids.seed(f"tasks {seed}")

    def shift_times(self, seconds: float) -> None:
        """Call after the clock has been set `seconds` later, so that waits and idle times keep their lengths."""
        self.scheduler.shift(seconds)
        for connection in self.connections.values():
            connection.active_at += seconds
            if connection.logged_in_at is not None:
                connection.logged_in_at += seconds

    def emit(self, event: Event) -> None:
        for watcher in self.watchers:
            watcher(event)

    # For running code

    def new_fork(self, programmer: Obj, delay: Value) -> int:
        self._check_delay(delay)
        self.require_room(programmer)
        return self.new_task_id()

    def fork(self, task_id: int, delay: Any, continuation: Continuation) -> None:
        self.scheduler.add(WaitingTask(task_id, "forked", continuation, min(self.now() + delay, self._end_of_time)))

    def suspension(self, programmer: Obj, delay: Value | None) -> Wait | None:
        now = self.clock.now()
        wakes = inf if delay is None else now + self._check_delay(delay)
        self.require_room(programmer)
        if wakes == now and self.scheduler.is_idle(now) and self._would_run_next(now):
            ticks, self._seconds, _ = self.budget(False)
            self.task.meter.start(ticks, self._seconds)
            return None
        return Wait(wakes if wakes < self._end_of_time else None)

    def _would_run_next(self, now: float) -> bool:
        """Given that no other queue has work."""
        if self._alone is None:
            return False
        task_id, queue, until = self._alone
        if queue.due or queue.lines or task_id != self.task.id or time.monotonic() >= until:
            return False
        is_asked = self.checkpoint_requested or self.shutdown_reason is not None
        return not is_asked and self.next_chore() > now

    def _check_delay(self, delay: Any) -> float:
        if type(delay) not in self.delay_types:
            raise MooError(E_TYPE, "because", "A delay is a whole number of seconds.")
        seconds: float = delay
        if seconds < 0:
            raise MooError(E_INVARG, "because", "A delay cannot be negative.")
        return seconds

    def now(self) -> float:
        return self.clock.now()

    def seconds_left(self) -> int:
        meter = self.task.meter
        if self.task.id in self.awaited:
            return int(self.budget(True).seconds)
        if self.clock.simulated:
            return max(0, int(self._seconds) - (meter.budget - meter.ticks_left) // _TICKS_PER_SIMULATED_SECOND)
        return max(0, ceil(meter.seconds_left))

    def disk_size(self) -> int | None:
        return self.callbacks.sizes[-1]() if self.callbacks.sizes else None

    def poll(self) -> None:
        background.poll()
        self.emit(Polled())
        # A task is atomic, so only a cell that has changed nothing yet can let others in.
        if self.task.id in self.awaited and not self.is_half_done:
            self.stand_aside(0)
            self.begin_stretch()

    def begin_stretch(self) -> None:
        self.db.new_epoch()
        self._tally = self.db.journal.recorded + self.scheduler.changes

    @property
    def is_half_done(self) -> bool:
        """Whether the running cell has changed the world since it began or last suspended."""
        return self._tally != self.db.journal.recorded + self.scheduler.changes

    def log(self, message: str, error: bool = False) -> None:
        self.emit(Logged(message, error))

    def code_refused(self, error: CompileError) -> None:
        if self.task.id not in self.awaited:  # Cell code shows the messages as its value.
            self.emit(NotProgrammed(self.task.player, error))

    def request_checkpoint(self) -> None:
        self.checkpoint_requested = True

    def request_shutdown(self, reason: str) -> None:
        self.shutdown_reason = reason

    # Connections

    def add_connection(self, wire: Wire, listener: Obj = SYSTEM) -> Connection:
        self._connections_made += 1
        player = Obj(NOTHING.number - self._connections_made)
        connection = Connection(player, wire, self.now(), listener, serial=self._connections_made)
        self._attach(connection)
        return connection

    def _attach(self, connection: Connection) -> None:
        self.connections.add(connection)
        queue = self.scheduler.queue(connection.player)
        queue.connected, queue.listener = True, connection.listener

    def send(self, connection: Connection, line: str, source: Source = "server") -> None:
        connection.wire.send_line(line, True)
        if connection.wire.simulated:
            self.emit(Sent(connection.player, connection.label, line, source))

    def tell(self, player: Obj, line: str, source: Source = "server") -> None:
        """Send a line of the server's own, if `player` is there to see it."""
        if (connection := self.connections.get(player)) and not connection.booted:
            self.send(connection, line, source)

    def close(self, connection: Connection) -> None:
        """End a connection, calling no hook."""
        if self.connections.is_open(connection):
            self.connections.remove(connection)
            self.scheduler.disconnect(self.scheduler.queues[connection.player])
            connection.wire.close()
            if connection.wire.simulated:
                self.emit(Closed(connection.player, connection.label))

    # Saving and undoing, both between tasks

    def image(self) -> Image:
        """The world as it stands. It shares the live database, so write it before running anything more."""
        connected = [(connection.player, connection.listener) for connection in self.connections.newest_first()]
        tasks = self.scheduler.all()
        stopped_at = self.clock.stopped_at if tasks else None
        return Image(self.db, self.dialect, tasks, connected, self.ledger.entries, {}, self.foreign_tasks, stopped_at)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self.db.mark(),
            self.scheduler.copy(),
            [copy(connection) for connection in self.connections.values() if connection.wire.simulated],
            self._connections_made,
            dict(self.network.listeners),
            self.clock.stopped_at,
            (self.random.getstate(), self._task_ids.getstate()),
            self.ledger.entries,
            self.task.options,
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Go back. Sockets and real ports cannot be taken back, so they stay as they are."""
        sockets = [connection for connection in self.connections.values() if not connection.wire.simulated]
        self.db.restore(snapshot.mark)
        self.scheduler = snapshot.scheduler.copy()
        for connection in self.connections.newest_first():
            self.connections.remove(connection)
        for connection in [*map(copy, snapshot.connections), *sockets]:
            self._attach(connection)
        for queue in list(self.scheduler.queues.values()):
            if queue.connected and queue.player not in self.connections:
                self.scheduler.disconnect(queue)
        if isinstance(self.network, NoNetwork):
            self.network.listeners = dict(snapshot.listeners)
            self.clock.stopped_at, self._connections_made = snapshot.stopped_at, snapshot.connections_made
        self.random.setstate(snapshot.random_states[0])
        self._task_ids.setstate(snapshot.random_states[1])
        self.ledger.entries = snapshot.ledger
        self.task.adopt(snapshot.options)
        self._rest_by = 0
