"""The frames of a task that has stopped or failed: their variables, and running code among them."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from types import FrameType

from moo_engine.compiler.routine import START, Routine, Site
from moo_engine.runtime.frames import Suspend, VerbFrame
from moo_engine.runtime.probe import ObservedCall
from moo_engine.runtime.stack import SITE, THIS, UP, Command, Link
from moo_engine.runtime.support import with_presets
from moo_engine.runtime.task import Budget, Task
from moo_engine.syntax.program import Program
from moo_engine.values.errors import E_PERM, MooError, Unwind
from moo_engine.values.types import NOTHING, Obj, Value


@dataclass(eq=False)
class Frame:
    up: Link
    site: Site
    this: Value
    verb: str
    programmer: Obj
    command: Command
    variables: dict[str, Value]  # Those that the program mentions and has set, by name in lower case.
    call: ObservedCall | None = None  # None once the task has ended.
    python: FrameType | None = None  # While it is on Python's stack.

    def presets(self, task: Task) -> dict[str, Value]:
        """All that code in it can read."""
        known = with_presets(self._saved(self.site.routine, self._given() | self.variables), task.dialect.syntax)
        return {name: known[name] for name in known.keys() - self.forgotten()}

    def forgotten(self) -> set[str]:
        """A task that waits keeps `args` and `caller` only for a verb that mentions them."""
        if self.site.routine.program.is_cell:
            return set()
        return {"args", "caller"} - self._given().keys() - self.variables.keys()

    def _given(self) -> dict[str, Value]:
        given: dict[str, Value] = {}
        if self.call and self.call.args is not None:
            given["args"] = self.call.args
        if self.up[UP] is not None or self.up[THIS] is not NOTHING:
            given["caller"] = self.up[THIS]
        return given

    def routine_for(self, program: Program) -> Routine:
        """A cell's program, as if it stood here."""
        own = self.site.routine
        return Routine(program, own.definer, own.names, self.programmer, True, is_open=True, scope={})

    def evaluate(self, task: Task, routine: Routine, budget: Budget, lent: dict[str, Value]) -> Value | None:
        """Run what `routine_for` gave, and keep what it assigns. Raises MooError or Abort.

        `lent` has more variables for it to read. The task's own ticks and seconds are left alone.
        """
        assigned = routine.scope = {}
        frame = self._saved(routine, lent | self.presets(task))
        with task.set_aside(), task.meter.paused():
            task.meter.start(budget.ticks, budget.seconds)
            task.player, task.programmer = self.command[0], self.programmer
            try:
                return task.linker.resume(self.up, frame, budget.depth, 0)
            except Suspend:
                raise MooError(E_PERM).saying("Code that the debugger runs cannot suspend or read") from None
            finally:
                self._assign(
                    {name: value for name, value in assigned.items() if value is not frame.variables.get(name)}
                )

    def _saved(self, routine: Routine, variables: dict[str, Value]) -> VerbFrame:
        return VerbFrame(routine, START, self.this, self.verb, self.programmer, self.command, variables, {})

    def _assign(self, changes: dict[str, Value]) -> None:
        if changes and self.call and not self.python:
            raise MooError(E_PERM).saying("This call's variables cannot be changed until it resumes")
        self.variables.update(changes)
        if self.python:
            # The debugger may have put a list where it must not be changed in place.
            shared = {name: None for name in self.python.f_locals if name.startswith("o_")}
            _set_locals(self.python, {f"v_{name}": value for name, value in changes.items()} | shared)


def _set_locals(frame: FrameType, changes: dict[str, Value | None]) -> None:
    if changes:
        frame.f_locals.update(changes)
        if sys.version_info < (3, 13):  # Until then, `f_locals` is a copy.
            import ctypes

            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


def running_frames(call: ObservedCall, link: Link | None = None) -> list[Frame]:
    """The stack of the running `call`, innermost first. Give the `link` that describes it if it is in a call."""
    link = link or (call.up, call.site, call.this, call.verb, call.programmer, call.command)
    python = _compiled([frame for frame, _ in traceback.walk_stack(sys._getframe())])
    frames = _frames(link, python)
    for frame, each in zip(frames, call.stack(), strict=False):
        frame.call = each
        if each.saved:
            frame.variables = dict(each.saved.variables)
        else:
            frame.python = python.get(id(frame.up))
    return frames


def failed_frames(error: Unwind) -> list[Frame]:
    """The stack as it was when `error` was raised, with each variable as its verb left it."""
    if error.link is None:
        return []
    return _frames(error.link, _compiled([frame for frame, _ in traceback.walk_tb(error.__traceback__)]))


def _compiled(frames: Iterable[FrameType]) -> dict[int, FrameType]:
    """Python's frames of compiled code, by the identity of the link that each was called with."""
    return {id(frame.f_locals["up"]): frame for frame in frames if "own_routine" in frame.f_globals}


def _frames(link: Link, python: dict[int, FrameType]) -> list[Frame]:
    frames = []
    while link[UP] is not None:
        if type(link[SITE]) is Site:
            names = found.f_locals if (found := python.get(id(link[UP]))) else {}
            variables = {name[2:]: value for name, value in names.items() if name[:2] == "v_" and value is not None}
            frames.append(Frame(*link, variables))
        link = link[UP]
    return frames
