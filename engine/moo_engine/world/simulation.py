"""Driving a server by hand: running cell code, typing as simulated players, and moving the clock."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from moo_engine.compiler.routine import START, Routine
from moo_engine.db.objects import PLAYER
from moo_engine.runtime.frames import Continuation, VerbFrame
from moo_engine.runtime.stack import no_command
from moo_engine.runtime.task import Failed, Outcome, Suspended
from moo_engine.syntax.program import Program
from moo_engine.values.errors import Abort
from moo_engine.values.types import NOTHING, Obj, Value
from moo_engine.world.connections import Connection, NoNetwork, Wire
from moo_engine.world.events import Polled
from moo_engine.world.server import Server

CELL = "cell"  # What tracebacks call cell code.

# Tasks that other tasks start with no delay get this many ticks before the clock moves or the cell ends.
CHAIN_TICKS = 5_000_000
_ENDLESS_CHAIN_TICKS = 50_000  # Once a chain has outrun that, and until it ends.
_TICKS_PER_TASK = 100
_CHAIN_SECONDS, _ENDLESS_CHAIN_SECONDS = 5, 0.1  # For a chain whose ticks are slow.

PATIENCE = 3600  # How many seconds a cell in `suspend()` waits for another task to resume it.
_POLL_SECONDS = 0.05


class SimulationError(Exception):
    """The world cannot do what was asked. Its text is a sentence for the user."""


class CellRun(NamedTuple):
    # Suspended only if it is reading, or waits for a `resume()` that did not come. It is then an ordinary waiting task.
    outcome: Outcome
    task_id: int
    ticks: int  # In all.
    # The most that it used between suspensions beyond what a real server allows, as (used, allowed); or None.
    overrun: tuple[int, int] | None


class Simulation:
    """Every loop here stops when `server.task.meter.interrupt()` is called. The caller clears that flag."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._left_over = 0  # How many zero-delay tasks were still to run when they were last cut short.
        self._next_poll = 0.0

    @property
    def interrupted(self) -> bool:
        return self.server.task.meter.interrupted

    @property
    def chain_was_cut(self) -> bool:
        return self._left_over > 0

    def wizard(self) -> Obj:
        """Whose permissions cell code has, unless another's are asked for."""
        db = self.server.db
        if not db.wizards:
            raise SimulationError("This world has no wizard to run code as.")
        return min(db.wizards, key=lambda wizard: (not db.objects[wizard].flags & PLAYER, wizard.number))

    # Cells

    def run(self, program: Program, scope: dict[str, Value], player: Obj | None = None) -> CellRun:
        """Run a cell's program with no limits, moving the clock for as long as it suspends.

        `scope` holds its variables, by name in lower case, and gets those that it assigns.
        Tasks that it leaves due have not run yet: call `settle`.
        """
        server, player = self.server, self.wizard() if player is None else player
        routine = Routine(program, NOTHING, CELL, player, debug=True, is_open=True, scope=scope)
        frame = VerbFrame(routine, START, NOTHING, "", player, no_command(player), dict(scope), {})
        task_id, meter = server.new_task_id(), server.task.meter
        run: CellRun | None = None

        def record(outcome: Outcome) -> None:
            nonlocal run
            used, allowed = meter.budget - meter.ticks_left, server.budget(run is None).ticks
            ticks, overrun = (run.ticks, run.overrun) if run else (0, None)
            if used >= allowed and used > (overrun or (0, 0))[0]:
                overrun = used, allowed
            run = CellRun(outcome, task_id, ticks + used, overrun)

        server.awaited[task_id] = record
        try:
            server.resume(task_id, Continuation([frame]))
            self._see_through(task_id)
        finally:
            del server.awaited[task_id]
        assert run is not None
        waiting = server.scheduler.find(task_id)
        is_overgrown = task_id in server.memory.overgrown
        if type(run.outcome) is Suspended and (self.interrupted or is_overgrown or not waiting):
            reason = "killed" if not waiting else "memory" if is_overgrown else "interrupted"
            if waiting:
                server.scheduler.kill(task_id)
            stack = server.task.stack_of(run.outcome.continuation)
            text = "Task ran out of memory" if reason == "memory" else f"Task {reason}"
            return run._replace(outcome=Failed(Abort(reason), text, 0, stack))
        return run

    def _see_through(self, task_id: int) -> None:
        server = self.server
        while (waiting := server.scheduler.find(task_id)) and not self.interrupted:
            if task_id in server.memory.overgrown:
                return
            patience = 0 if waiting.kind == "reading" else PATIENCE
            until = server.now() + patience if waiting.wakes is None else waiting.wakes
            self._advance(until, lambda: server.scheduler.find(task_id) is not waiting)
            if waiting.wakes is None and server.scheduler.find(task_id) is waiting:
                return

    # Players

    def open_connection(self, label: str, meant_for: Obj | None = None) -> Connection:
        """A simulated connection that has been greeted, and has not logged in unless the greeting did that."""
        server = self.server
        wire = Wire(port=next(iter(server.network.listeners), 7777))
        connection = server.logins.accept(wire)
        wire.remote_port = 49152 + connection.serial % 16384
        connection.label, connection.meant_for = label, meant_for
        self.settle()
        return connection

    def connection(self, label: str) -> Connection | None:
        """Look a connection up each time: `restore` replaces them."""
        key = label.lower()
        return next((each for each in self.server.connections.values() if each.label.lower() == key), None)

    def type(self, connection: Connection, line: str) -> None:
        self.server.input.receive(connection, line)
        self.settle()

    def is_prompting(self, connection: Connection) -> bool:
        """Whether the connection's next line goes to `read()` or `.program`."""
        queue = self.server.scheduler.queues.get(connection.player)
        return queue is not None and bool(queue.reader or queue.draft)

    def disconnect(self, connection: Connection) -> None:
        self.server.logins.hang_up(connection)
        self.settle()

    # Time

    def start(self) -> None:
        """Start the world. Tasks that are already due may be an endless chain, so they get a short turn."""
        self.server.scheduler.wake(self.server.now())
        self._left_over = self.server.scheduler.backlog()
        self.server.start()
        self.settle()

    def settle(self) -> None:
        """Run all that is due now."""
        self._run_due(_never)

    def wait(self, seconds: float) -> None:
        """Let time pass, running each task when it is due. On the real clock this takes that long."""
        until = self.server.now() + seconds
        self._advance(until, _never)
        if self.server.clock.simulated and not self.interrupted:
            self.server.clock.stopped_at = until
        while self.server.now() < until and not self.interrupted:
            self._advance(until, _never)

    def _advance(self, until: float, done: Callable[[], bool]) -> None:
        """A simulated clock stops at the last task due by `until`."""
        server, clock = self.server, self.server.clock
        while True:
            self._run_due(done)
            if done() or self.interrupted:
                return
            now = clock.now()
            due = server.next_due()
            if clock.simulated:
                if due > until:
                    return
                clock.stopped_at = max(now, due)
            elif now >= until:
                return
            else:
                server.emit(Polled())
                server.stand_aside(max(0, min(due - now, until - now, _POLL_SECONDS)))

    def _run_due(self, done: Callable[[], bool]) -> None:
        server, meter = self.server, self.server.task.meter
        server.scheduler.wake(server.now())
        already_due = server.scheduler.backlog() - self._left_over
        if self.chain_was_cut:
            already_due *= 2  # The chain takes every other turn.
        allowance: float = _ENDLESS_CHAIN_TICKS if self.chain_was_cut else CHAIN_TICKS
        seconds = _ENDLESS_CHAIN_SECONDS if self.chain_was_cut else _CHAIN_SECONDS
        while not (done() or meter.interrupted):
            started = monotonic()
            meter.start(0, 0)  # In case this step runs no code.
            if not server.step():
                self._left_over = 0
                self._shut_down_if_asked()
                return
            if already_due > 0 or done():
                already_due -= 1
            else:
                allowance -= _TICKS_PER_TASK + meter.budget - meter.ticks_left
                seconds -= monotonic() - started
                if allowance <= 0 or seconds <= 0:
                    server.scheduler.wake(server.now())
                    self._left_over = server.scheduler.backlog()
                    return
            # Not before the first step: a served world's thread would take the line that was just typed.
            if monotonic() >= self._next_poll:
                self._poll()

    def _poll(self) -> None:
        self.server.emit(Polled())
        self.server.stand_aside(0)
        self._next_poll = monotonic() + _POLL_SECONDS

    def _shut_down_if_asked(self) -> None:
        """A world that is not served has no process to stop: its players are cut off, and it goes on."""
        server = self.server
        if server.shutdown_reason is not None and isinstance(server.network, NoNetwork):
            server.announce_shutdown(server.connections.newest_first())
            server.shutdown_reason = None
            for connection in server.connections.newest_first():
                server.logins.hang_up(connection)


def _never() -> bool:
    return False
