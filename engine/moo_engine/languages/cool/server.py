"""The COOLMUD server: its hooks, its limits, and the loop that runs its threads."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from moo_engine.compiler.options import Options
from moo_engine.languages.cool.config import CONFIG, parse_config
from moo_engine.languages.cool.connections import CoolInput, CoolLogins
from moo_engine.languages.cool.links import Heard, Links
from moo_engine.languages.cool.messages import Message, Sender
from moo_engine.languages.cool.objects import Objects
from moo_engine.languages.cool.output import Output
from moo_engine.languages.cool.programming import Programming
from moo_engine.languages.cool.task import CoolTask, traceback_lines
from moo_engine.languages.cool.thread_host import ThreadHost
from moo_engine.languages.cool.threads import Threads
from moo_engine.languages.cool.values import NEWLINE
from moo_engine.languages.cool.waiting import Await, Letter, Thread, player_of
from moo_engine.runtime.frames import Continuation
from moo_engine.runtime.task import Budget, Failed, Returned
from moo_engine.syntax.program import Program
from moo_engine.values.errors import Abort
from moo_engine.values.types import SYSTEM, Obj, Value
from moo_engine.world.connections import Connection
from moo_engine.world.events import TaskFailed
from moo_engine.world.image import Image, WaitingTask
from moo_engine.world.runner import Snapshot
from moo_engine.world.simulation import SimulationError

_TICKS_PER_SECOND = 2000  # The original has no limit in seconds, but it has no strings of megabytes either.
_LEAST_SECONDS = 5
_LONGEST_STREAK = 500  # After so many turns of threads, input and timers get one.


class _Snapshot(Snapshot):
    letters: list[Letter]
    serial: int
    servers: list[str]
    linked: dict[str, float]
    heard: dict[tuple[str, int], Heard]
    calling: dict[str, tuple[float, int]]


class CoolServer(ThreadHost):
    logins: CoolLogins

    def __init__(self, image: Image, *, simulated: bool = True) -> None:
        def traceback(stack: Any, message: str) -> list[str]:
            return traceback_lines(stack, message, self.links.name)

        super().__init__(replace(image, dialect=replace(image.dialect, traceback_lines=traceback)), simulated=simulated)
        self.config = parse_config(self.ledger.get(CONFIG) or "")
        self.files: Path | None = None  # The one folder that echo_file() may read.
        self.objects = Objects(self.db)
        self.task = CoolTask(self, self.objects, lambda: self.links.name)
        self.task.adopt(Options(max_concat_catchable=True))
        self.threads, self.output = Threads(self), Output(self)
        self.links, self.logins = Links(self, self.threads), CoolLogins(self, self.threads, self.output)
        self.programming = Programming(self, self.links, self.output)
        self.input = CoolInput(self, self.logins, self.programming, self.output)
        self.threads.rebuild([])
        self._streak = 0

    def configure(self, settings: str) -> None:
        """Before the start, take other settings than those saved with the world. Raises FormatError."""
        self.config = parse_config(settings)
        self.ledger.put(CONFIG, "", settings)
        self.links.servers = self.config.server_names()

    def start(self) -> None:
        self.threads.send(SYSTEM, "boot_server", [], Sender(SYSTEM, SYSTEM))
        self.links.call_all()
        self.plan_checkpoint()

    def initialise(self, number: Obj) -> None:
        """Queue the message that a new object gets from whoever loaded its source."""
        self.threads.send(number, "init", [], Sender(SYSTEM, SYSTEM))

    def announce_shutdown(self, leaving: Iterable[Connection]) -> None:
        self.log(f"SHUTDOWN: {self.shutdown_reason}")
        for connection in leaving:
            self.output.write(connection, "*** The server has been shut down. ***", source="server")
        self.links.say_goodbye()

    def compile_cell(self, text: str, variables: Collection[str], player: Obj) -> Program:
        """A cell runs as a method of its player's, so it can name that object's variables."""
        if (record := self.objects.find(player)) is None:
            raise SimulationError(f"Code cannot run on {player}, which has been destroyed.")
        return self.programming.compiler().cell(record, text, variables)

    # Running

    def step(self, undisturbed_until: float = 0) -> bool:
        return self.step_alone() or self.links.carrier.step(self)

    def step_alone(self) -> bool:
        """Give one thread its turn. A line of input waits until none is ready."""
        took_any = False
        if not self.threads.ready or self._streak >= _LONGEST_STREAK:
            if self.shutdown_reason is not None:
                return False
            self.output.flush()
            if self._rest_by <= monotonic():
                self.rest()
            self._streak, took_any = 0, self._take_due()
        if not self.threads.ready:
            if self._rest_by < inf:
                self.rest()
            return took_any
        self._streak += 1
        self._rest_by = min(self._rest_by, self._next_rest)
        self.threads.run_next()
        return True

    def _take_due(self) -> bool:
        """Make ready all whose time has come, or else take one line of input."""
        scheduler, now = self.scheduler, self.now()
        took_any = self.do_chores(now) | self.links.call_again()
        scheduler.wake(now)
        while turn := scheduler.begin_turn():
            (queue, work), took_any = turn, True
            try:
                if not isinstance(work, WaitingTask):
                    self._rest_by = 0
                    self.run_line(queue, work)
                    break
                self.threads.time_is_up(work)
            finally:
                scheduler.end_turn(queue, 0)
        return took_any

    def next_due(self) -> float:
        return min(super().next_due(), self.links.next_call(), self.links.carrier.next_due())

    def resume(self, task_id: int, continuation: Continuation, value: Value = 0) -> None:
        """Begin a cell, as a method of the player who runs it."""
        cell = continuation.innermost
        cell = replace(cell, this=cell.programmer, variables=cell.variables | {"caller": cell.programmer, "args": []})
        self.rest()
        self.begin_stretch()
        self.threads.run(task_id, Thread(), Continuation([cell], self.config.max_age), value)
        self._rest_by = 0

    def fork(self, task_id: int, delay: Any, continuation: Continuation) -> None:
        self.threads.fork(task_id, delay, continuation)

    def conclude(self, thread: Thread, outcome: Returned | Failed) -> None:
        if len(thread.origin) > 1:
            self.links.answer(thread.origin, outcome)
        elif isinstance(outcome, Failed) and (outcome.stack or isinstance(outcome.error, Abort)):  # Else no such hook.
            player = outcome.stack[-1].player if outcome.stack else self.task.player
            self.emit(TaskFailed(self.task.id, player, outcome))
            if thread.origin and not (isinstance(outcome.error, Abort) and outcome.error.reason == "interrupted"):
                own = self.output.of(player) if player is not SYSTEM else [self.output.numbered(thread.origin[0])]
                for connection in filter(None, own):
                    lines = self.dialect.traceback_lines(outcome.stack, outcome.message)
                    self.output.write(connection, NEWLINE.join(lines), source="traceback")

    def send_remote(self, message: Message, continuation: Continuation) -> Await:
        return self.links.request(message, continuation)

    def resend_remote(self, detail: list[Any]) -> Await | None:
        return self.links.resend(detail)

    def report(self, task_id: int, player: Obj, failure: Failed) -> None:
        self.conclude(Thread(), failure)

    def notify(self, player: Obj, line: str, may_drop: bool = True) -> bool:
        self.output.tell(player, line)
        return True

    def boot(self, player: Obj) -> None:
        for connection in self.output.of(player):
            self.logins.hang_up(connection)

    def wizards(self) -> list[Obj]:
        """By custom they are listed in `#0.wizards`."""
        listed = self.db.value(SYSTEM, "wizards")
        known = [each for each in (listed if type(listed) is list else []) if type(each) is Obj]
        return [each for each in known if type(self.db.value(each, "password")) is str]

    # Limits and chores

    def budget(self, foreground: bool) -> Budget:
        ticks = self.config.max_ticks
        return Budget(ticks, max(_LEAST_SECONDS, ticks / _TICKS_PER_SECOND), self.config.max_age)

    def holder(self, task: WaitingTask) -> Obj:
        return player if type(player := player_of(task)) is Obj else SYSTEM

    def evict(self, task_ids: list[int]) -> None:
        super().evict(task_ids)
        self.threads.rebuild(self.threads.ready.letters())

    def load_options(self) -> bool:
        return False

    def checkpoint(self) -> None:
        self.save("sync")

    def shift_times(self, seconds: float) -> None:
        super().shift_times(seconds)
        self.links.calling = {name: (due + seconds, calls) for name, (due, calls) in self.links.calling.items()}
        self.links.carrier.shift_times(self, seconds)

    # Undoing

    def snapshot(self) -> Snapshot:
        snapshot = _Snapshot(*super().snapshot())
        snapshot.letters, snapshot.serial = self.threads.ready.letters(), self.threads.serial
        snapshot.servers, snapshot.linked = list(self.links.servers), dict(self.links.linked)
        snapshot.heard, snapshot.calling = dict(self.links.heard), dict(self.links.calling)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        assert isinstance(snapshot, _Snapshot)
        super().restore(snapshot)
        if not self.links.carrier.leaves_process:  # Or the others would drop messages whose ids they have seen.
            self.threads.serial = snapshot.serial
            self.links.servers, self.links.linked = list(snapshot.servers), dict(snapshot.linked)
            self.links.heard, self.links.calling = dict(snapshot.heard), dict(snapshot.calling)
        self.threads.rebuild(snapshot.letters)
