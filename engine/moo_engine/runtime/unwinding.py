"""What a compiled function calls when an error or a suspension passes through it, or it forks."""

from __future__ import annotations

from types import TracebackType
from typing import Any

from moo_engine.compiler.emit.control_flow import Owed, Spot
from moo_engine.compiler.ir import Local, Walk
from moo_engine.compiler.routine import Routine, Site
from moo_engine.runtime.frames import Continuation, Suspend, VerbFrame
from moo_engine.runtime.host import Host
from moo_engine.runtime.meter import Meter
from moo_engine.runtime.stack import Command, Link
from moo_engine.runtime.walks import freeze
from moo_engine.syntax.rules import COMMAND_VARIABLES
from moo_engine.values.errors import Abort, Unwind
from moo_engine.values.types import Obj, Value


class Unwinder:
    """One for each compiled function. The line of Python that failed says where in the routine it was."""

    def __init__(
        self, host: Host, meter: Meter, routine: Routine, spots: dict[int, Spot], variables: list[str]
    ) -> None:
        self._host, self._meter, self._routine, self._spots = host, meter, routine, spots
        self._variables = [(str(Local.named(name)), name) for name in variables]
        self._places: dict[int, tuple[Site, Owed, Any]] = {}

    def _place(self, traceback: TracebackType) -> tuple[Site, Owed, Any]:
        """Kept by the offset in the code, since Python is slow to work out a line."""
        place, owed, saves = self._spots[traceback.tb_lineno]
        plan = saves and (saves[0], [(str(name), type(name) is Walk) for name in saves[1]])
        return self._places.setdefault(traceback.tb_lasti, (Site(self._routine, *place), owed, plan))

    def locate(self, error: Any, up: Link, this: Value, verb: str, programmer: Obj, command: Command) -> Any:
        """Record the stack in an error that was raised here, and pay for the ticks used before it."""
        if error.link is not None:
            return error
        if type(error) is Abort and error.line:
            site = Site(self._routine, error.line, self._routine.lowered.lines.get(error.line))
            error.link = (up, site, this, verb, programmer, command)
            return error
        site, owed, _ = self._places.get(error.__traceback__.tb_lasti) or self._place(error.__traceback__)
        error.link = (up, site, this, verb, programmer, command)
        if owed:
            try:
                self._meter.settle(owed)
            except Unwind as abort:
                self.locate(abort, up, this, verb, programmer, command)
                raise
        return error

    def save(self, stop: Suspend, names: dict[str, Any]) -> None:
        traceback: Any = stop.__traceback__
        site, live = (self._places.get(traceback.tb_lasti) or self._place(traceback))[2]
        stop.frames.append(frame := self._frame(site, names))
        for name, is_walk in live:
            if (value := names.get(name)) is not None:
                frame.temporaries[name] = freeze(value) if is_walk else int(value) if type(value) is bool else value

    def fork(self, task_id: int, delay: Value, site: int, names: dict[str, Any]) -> None:
        self._host.fork(task_id, delay, Continuation([self._frame(site, names)]))

    def keep(self, names: dict[str, Any]) -> None:
        """Leave a cell's variables for the next one."""
        assert self._routine.scope is not None
        for local, name in self._variables:
            if name in self._routine.lowered.assigned and (value := names.get(local)) is not None:
                self._routine.scope[name] = value

    def _frame(self, site: int, names: dict[str, Any]) -> VerbFrame:
        variables = {}
        for local, name in self._variables:  # A comprehension would cost a call, at each suspension.
            if (value := names.get(local)) is not None:
                variables[name] = value
        if self._routine.is_open:
            given = names["frame"].variables
            variables = {name: given[name] for name in COMMAND_VARIABLES if name in given} | variables
        programmer = names.get("progr", self._routine.owner)
        return VerbFrame(self._routine, site, names["this"], names["verb"], programmer, names["env"], variables, {})
