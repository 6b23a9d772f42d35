"""The running task: what built-in functions see, and how a host starts and resumes one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from moo_engine.compiler.builtin import Builtin
from moo_engine.compiler.options import Options
from moo_engine.db.database import Database
from moo_engine.db.objects import Verb
from moo_engine.db.permissions import require_wizard
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.runtime.dialect import Dialect
from moo_engine.runtime.frames import RECOMPILE, BuiltinFrame, Continuation, Suspend, VerbFrame
from moo_engine.runtime.host import Host
from moo_engine.runtime.linker import Linker, links_of
from moo_engine.runtime.meter import ChainMeter, Meter
from moo_engine.runtime.stack import PERMS, THIS, Activation, Command, Link, activations, no_command, root_link
from moo_engine.runtime.steps import Invoke, Step, calling
from moo_engine.runtime.support import runtime_names
from moo_engine.values.errors import Abort, MooError, Unwind
from moo_engine.values.types import NOTHING, SYSTEM, Obj, Value


class Budget(NamedTuple):
    ticks: int  # `meter.UNLIMITED` for no limit.
    seconds: float
    depth: int = 50


class Returned(NamedTuple):
    value: Value  # Or None, from a cell that runs off its end.


class Suspended(NamedTuple):
    continuation: Continuation
    request: Any  # What the built-in gave to `Suspend`.


class Failed(NamedTuple):
    """An uncaught error, or an abort."""

    error: MooError | Abort
    message: str
    value: Value
    stack: list[Activation]


Outcome = Returned | Suspended | Failed


class Task:
    """A world has one of these, since one task runs at a time."""

    def __init__(self, db: Database, dialect: Dialect, host: Host) -> None:
        self.db, self.dialect, self.host = db, dialect, host
        self.meter = Meter(self._poll) if IS_PYPY else ChainMeter(self._poll)
        self.id = 0
        self.player: Obj = NOTHING  # For whom the task was started.
        self.local: Value | None = None  # What the task keeps for itself, in dialects that have task_local().
        # Set before each call of a built-in that takes the task and is not pure.
        self.programmer: Obj = NOTHING
        # Set before each call of a built-in declared with `frame=True`.
        self.command: Command = no_command(NOTHING)  # What a verb that it calls would get.
        self.link: Link = root_link(NOTHING, self.command)  # The calling verb; `link[UP]` is that verb's caller.
        self.room = 0  # How many more calls the stack has room for.
        self.latest_match: list[Value] | None = None  # Which substitute() need not check.
        self.outer_frames: list[VerbFrame | BuiltinFrame] = []  # Those below the one that was last resumed.
        self.linker = Linker(db, dialect, host, self.meter, self._runtime_names)
        self.options, self.routine = self.linker.options, self.linker.routine

    # For hosts

    def start(
        self, task_id: int, budget: Budget, verb: Verb, this: Value, name: str, args: list[Value],
        command: Command, caller: Value = NOTHING,
    ) -> Outcome:  # fmt: skip
        """Run `verb` as a new task."""
        if task_id != self.id:  # A command's verb and a task's error handler go on with the same one.
            self.local = None
        self.id, self.player = task_id, command[0]
        self.meter.start(budget.ticks, budget.seconds)
        try:
            function = self.linker.entry(self.routine(verb))
            return Returned(function(root_link(caller, command), this, name, args, command, budget.depth - 1))
        except Suspend as stop:
            return self._stopped([], stop, budget.depth)
        except (MooError, Abort) as error:
            return self._failure(error)

    def resume(self, task_id: int, budget: Budget, continuation: Continuation, result: Value | MooError = 0) -> Outcome:
        """Run a fork or an open routine, or give a suspended task the result of the call that stopped it."""
        self.id, self.player = task_id, continuation.frames[0].command[0]
        self.local = continuation.local
        self.meter.start(budget.ticks, budget.seconds)
        return self._run(continuation, continuation.max_depth or budget.depth, result)

    def adopt(self, options: Options) -> bool:
        """Use `options` from now on. If that returns true inside a task, raise `Suspend(RECOMPILE)`."""
        changed, self.options = options != self.options, options
        if changed:
            self.linker.options = options
            self.linker.discard_code()
        return changed

    def stack_of(self, continuation: Continuation) -> list[Activation]:
        """Where a waiting task is, innermost first. A fork is at its `fork` statement."""
        return activations(links_of(continuation, self.dialect)[-1])

    # For built-ins

    def call_builtin(self, builtin: Builtin, arguments: list[Value]) -> Any:
        """Call a built-in, or the verb that stands in for a protected one. May return an `Invoke`."""
        if builtin.name in self.options.protected_functions and self.link[THIS] is not SYSTEM:
            name, system = f"bf_{builtin.name}", self.db.objects.get(SYSTEM)
            if system and (verb := self.db.callable_verb(system, name)):
                return calling(self.routine(verb), SYSTEM, name, arguments)
            require_wizard(self.db, self.programmer, f"call {builtin.name}(), which is protected")
        return builtin.call(self, arguments)

    def finish(self, result: Any) -> Value:
        """See a built-in through the verbs that it calls."""
        link, command, room = self.link, self.command, self.room
        _, _, caller, verb, programmer, variables = link
        while type(result) is Invoke:
            routine, this, name, args, site, then, state, own_command = result
            up = link if site is None else (link, site, caller, verb, programmer, variables)
            try:
                result = self.linker.entry(routine)(up, this, name, args, own_command or command, room - 1)
            except Suspend as stop:
                if site and then:
                    stop.frames.append(BuiltinFrame(site, then.__name__, state, command))
                raise
            except Unwind as error:
                if then and error.link is not None:
                    self._stand_in(link, command, room)
                    self._abandon(then, state)
                raise
            self.link, self.command = link, command  # Four at once would build a tuple.
            self.room, self.programmer = room, programmer
            if then:
                result = then(self, result, *state)
        return 0 if result is None else result

    # The rest

    def _runtime_names(self) -> dict[str, Any]:
        builtins = self.dialect.builtins

        def invoke(name: str, link: Link, command: Command, room: int, arguments: list[Value]) -> Any:
            self.link, self.command, self.room, self.programmer = link, command, room, link[PERMS]
            result = self.call_builtin(builtins[name], arguments)
            return self.finish(result) if type(result) is Invoke else result

        def run_as(programmer: Obj, who: Value) -> Value:
            self.programmer = programmer
            builtins["set_task_perms"].call(self, [who])
            return who

        own = {"task": self, "finish": self.finish, "invoke": invoke, "run_as": run_as}
        own |= {"meter": self.meter, "pay_ahead": self.meter.pay_ahead, "new_fork": self.host.new_fork}
        return runtime_names(self.db, self.dialect, self.dialect.operators(self), own)

    def _stand_in(self, link: Link, command: Command, room: int) -> None:
        self.link, self.command, self.room, self.programmer = link, command, room, link[PERMS]

    def _abandon(self, then: Step, state: tuple[Value, ...]) -> None:
        self.programmer = NOTHING
        with suppress(MooError):
            result = then(self, 0, *state)
            while type(result) is Invoke:
                *_, following, state, _ = result
                result = following and following(self, 0, *state)

    def _stopped(self, outer: list[VerbFrame | BuiltinFrame], stop: Suspend, depth: int) -> Outcome:
        stop.__traceback__ = None  # It and the frames that it passed through hold one another.
        rest = Continuation(outer + stop.frames[::-1], depth, self.local)
        return self._run(rest, depth, 0) if stop.request is RECOMPILE else Suspended(rest, stop.request)

    def _run(self, continuation: Continuation, depth: int, result: Value | MooError | Abort) -> Outcome:
        """Resume the innermost frame, and hand what comes of it to the next."""
        frames, links, room = continuation.frames.copy(), links_of(continuation, self.dialect), depth
        for frame in frames:
            if type(frame) is VerbFrame:
                room -= 1
        while frames:
            frame, self.outer_frames = frames.pop(), frames
            try:
                if not isinstance(frame, VerbFrame):
                    self._stand_in(links[len(frames)], frame.command, room)
                    then = self.dialect.steps[frame.step]
                    if isinstance(result, Unwind):
                        self._abandon(then, frame.state)
                    else:
                        result = self.finish(then(self, result, *frame.state))
                else:
                    room += 1
                    self.programmer = frame.programmer
                    result = self.linker.resume(links[len(frames)], frame, room - 1, result)
            except Suspend as stop:
                return self._stopped(frames, stop, depth)
            except (MooError, Abort) as error:
                result = error
        return self._failure(result) if isinstance(result, Unwind) else Returned(result)

    def _failure(self, error: MooError | Abort) -> Failed:
        if isinstance(error, MooError):
            message, value = self.dialect.describe_error(error)
        else:
            ran_out = error.reason in ("ticks", "seconds", "memory")
            message, value = f"Task ran out of {error.reason}" if ran_out else f"Task {error.reason}", 0
        return Failed(error, message, value, activations(error.link) if error.link else [])

    def _poll(self) -> None:
        with self.set_aside():
            self.host.poll()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Let other code run in the middle of this task."""
        state = self.id, self.local, self.player, self.programmer, self.link, self.command, self.room
        try:
            yield
        finally:
            self.id, self.local, self.player, self.programmer, self.link, self.command, self.room = state
