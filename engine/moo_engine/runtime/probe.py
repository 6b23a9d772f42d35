"""Follows the calls that observed code makes, through suspensions too, and tells observers of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from moo_engine.compiler import ir
from moo_engine.compiler.emit.emitter import Emitter
from moo_engine.compiler.emit.observed import ObservedEmitter
from moo_engine.compiler.routine import ENTRY, START, Routine, Site
from moo_engine.runtime.frames import Suspend, VerbFrame
from moo_engine.runtime.linker import site_of
from moo_engine.runtime.stack import SITE, THIS, UP, BuiltinSite, Command, Link
from moo_engine.runtime.support import Quiet, absorb
from moo_engine.runtime.task import Task
from moo_engine.values.errors import MooError, Unwind
from moo_engine.values.types import NOTHING, Obj, Value

Ending = Value | Unwind | Suspend | None  # None is from a cell that runs off its end.


@dataclass(slots=True, eq=False)
class ObservedCall:
    """One activation of a routine. It is the same object before and after a suspension."""

    site: Site  # The line that it is on.
    parent: ObservedCall | None
    this: Value
    verb: str
    programmer: Obj
    command: Command
    args: list[Value] | None = None  # None if it began from a saved frame.
    saved: VerbFrame | None = None  # While it is not on Python's stack.
    up: Any = None  # The link that it was called with, once it has run.
    is_fork: bool = False
    has_waited: bool = False
    is_nested: bool = False  # Its caller is on Python's stack, as it is unless the task has suspended.

    @property
    def routine(self) -> Routine:
        return self.site.routine

    @property
    def is_command(self) -> bool:
        """Whether it is the verb that a typed line chose."""
        return self.parent is None and self.args is not None and self.up[THIS] is not NOTHING

    @property
    def typed(self) -> str:
        """That line; empty if the call's arguments did not come from the server's command parser."""
        argstr = self.command[1]
        return f"{self.verb} {argstr}".rstrip()[:200] if self.is_command and (argstr or not self.args) else ""

    def stack(self) -> Iterator[ObservedCall]:
        """Itself and then its callers."""
        call: ObservedCall | None = self
        while call:
            yield call
            call = call.parent


class Observer:
    """Every `enter` has its `leave`. A call that suspends leaves, and enters again."""

    def enter(self, call: ObservedCall) -> None: ...

    def line(self, call: ObservedCall) -> None: ...

    def leave(self, call: ObservedCall, ending: Ending) -> None: ...

    def wrote(self, call: ObservedCall, target: Value, name: Value, value: Value, former: Value | None) -> None: ...

    def fork(self, call: ObservedCall, task_id: int) -> None: ...

    def run_as(self, call: ObservedCall) -> None:
        """Its programmer has changed."""

    def handle(self, call: ObservedCall, error: MooError) -> None:
        """An error has come to a handler or a `finally`, which may yet pass it on."""

    def pass_on(self, call: ObservedCall, error: MooError) -> None: ...

    def ignore(self, call: ObservedCall, error: MooError) -> None:
        """An error has become a value, since the verb lacks the `d` bit."""


def observe(task: Task, observer: Observer) -> Probe:
    """Add an observer, between tasks."""
    probe = task.linker.instrument
    if not isinstance(probe, Probe):
        probe = Probe(task)
    probe.observers = (*probe.observers, observer)
    return probe


class Probe:
    emitter_class: type[Emitter] = ObservedEmitter

    def __init__(self, task: Task) -> None:
        self.task, linker = task, task.linker
        self.observers: tuple[Observer, ...] = ()
        self.current: Any = None  # The running ObservedCall.
        self._waiting: dict[VerbFrame, ObservedCall] = {}
        self._writing: tuple[Value, Value, Value, Value | None] | None = None
        self._time_out = 0.0
        linker.instrument = self
        linker.discard_code()

    def remove(self, observer: Observer) -> None:
        """Do this between tasks. With the last observer, the observed code goes too."""
        self.observers = tuple([each for each in self.observers if each is not observer])
        if not self.observers:
            self.task.linker.instrument = None
            self.task.linker.discard_code()

    def clock(self) -> float:
        """Seconds, less those spent compiling and unobserved."""
        return perf_counter() - self._time_out

    @contextmanager
    def unobserved(self) -> Iterator[None]:
        observers, self.observers, now = self.observers, (), self.clock()
        try:
            yield
        finally:
            self.observers, self._time_out = observers, perf_counter() - now

    # Calls

    def wrap(self, routine: Routine, site: int, compile_: Callable[[], Callable[..., Value]]) -> Callable[..., Value]:
        with self.unobserved():
            function = compile_()
        function.__globals__.update(
            probe=self, quietly=Quiet(self.task.linker.names, self._absorb), absorb=self._absorb
        )
        top = Site(routine, routine.program.first_line, None)

        def entry(up: Link, this: Value, verb: str, args: list[Value], command: Command, room: int) -> Value:
            if room < 0:  # The call fails in its caller.
                return function(up, this, verb, args, command, room)
            caller_up = up[UP] if type(up[SITE]) is not BuiltinSite else up[UP][UP]
            is_nested = self.current is not None and self.current.up is caller_up
            parent = self.current if is_nested else self._saved_caller(up)
            call = ObservedCall(top, parent, this, verb, routine.owner, command, args, is_nested=is_nested)
            return self._run(call, function, up, this, verb, args, command, room)

        def resumption(up: Link, frame: VerbFrame, room: int, outcome: Any) -> Value:
            call = self._waiting.get(frame) or self._adopt(
                frame, None if frame.site == START else self._saved_caller(up)
            )
            del self._waiting[frame]
            call.saved, call.is_nested = None, False
            return self._run(call, function, up, frame, room, outcome)

        return entry if site == ENTRY else resumption

    def _saved_caller(self, up: Link) -> ObservedCall | None:
        call = None
        for frame in self.task.outer_frames if up[UP] else ():
            if isinstance(frame, VerbFrame):
                call = self._waiting.get(frame) or self._adopt(frame, call)
        return call

    def _adopt(self, frame: VerbFrame, parent: ObservedCall | None) -> ObservedCall:
        """A cell, a fork, or a call that suspended while no one was watching."""
        routine = frame.routine
        stop = None if frame.site == START else self.task.dialect.lowered(routine).sites[frame.site]
        site = site_of(routine, frame.site, self.task.dialect)
        call = self._waiting[frame] = ObservedCall(
            site, parent, frame.this, frame.verb, frame.programmer, frame.command
        )
        call.saved, call.is_fork = frame, isinstance(stop, ir.Spawn)
        call.has_waited = isinstance(stop, ir.CallOp)
        return call

    def _run(self, call: ObservedCall, function: Callable[..., Value], up: Link, *arguments: Any) -> Value:
        outer, self.current, call.up = self.current, call, up
        for observer in self.observers:
            observer.enter(call)
        try:
            result = function(up, *arguments)
        except (Unwind, Suspend) as stop:
            if isinstance(stop, Suspend) and isinstance(frame := stop.frames[-1], VerbFrame):
                call.saved, call.has_waited, self._waiting[frame] = frame, True, call
            self._leave(call, stop)
            raise
        else:
            self._leave(call, result)
            return result
        finally:
            self.current = outer

    def _leave(self, call: ObservedCall, ending: Ending) -> None:
        for observer in reversed(self.observers):
            observer.leave(call, ending)

    # For observed code

    def line(self, site: Site) -> None:
        call = self.current
        call.site = site
        for observer in self.observers:
            observer.line(call)

    def will_write(self, target: Value, name: Value, value: Value) -> None:
        former = self.task.db.value(target, name.lower()) if type(target) is Obj and type(name) is str else None
        self._writing = target, name, value, former

    def wrote(self) -> None:
        writing, self._writing = self._writing, None
        for observer in self.observers:
            if writing:
                observer.wrote(self.current, *writing)

    def fork(self, task_id: int) -> None:
        for observer in self.observers:
            observer.fork(self.current, task_id)

    def run_as(self, programmer: Obj) -> None:
        if programmer is not self.current.programmer:
            self.current.programmer = programmer
            for observer in self.observers:
                observer.run_as(self.current)

    def handle(self, error: MooError) -> None:
        for observer in self.observers:
            observer.handle(self.current, error)

    def pass_on(self, error: MooError) -> None:
        for observer in self.observers:
            observer.pass_on(self.current, error)

    def _absorb(self, error: MooError) -> Value:
        value = absorb(error)
        self._writing = None
        for observer in self.observers:
            observer.ignore(self.current, error)
        return value
