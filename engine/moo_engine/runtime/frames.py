"""A task that is not running, as data. Nothing here is changed once it is made, so it can be shared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from moo_engine.compiler.routine import Routine
from moo_engine.runtime.stack import BuiltinSite, Command
from moo_engine.values.errors import MooError
from moo_engine.values.types import Obj, Value


@dataclass(slots=True, eq=False, repr=False)
class VerbFrame:
    """A routine stopped at a call, or about to run the body of a fork."""

    routine: Routine
    site: int  # Calls and forks are numbered from 1, in the order of evaluation.
    this: Value
    verb: str
    programmer: Obj
    command: Command
    variables: dict[str, Value]  # By name in lower case. Presets that the program never mentions are left out.
    temporaries: dict[str, Value | MooError]


@dataclass(slots=True, eq=False, repr=False)
class BuiltinFrame:
    """A built-in function waiting for a verb that it called: see `steps`."""

    site: BuiltinSite
    step: str
    state: tuple[Value, ...]
    command: Command


@dataclass(slots=True, eq=False, repr=False)
class Continuation:
    """The rest of a task."""

    frames: list[VerbFrame | BuiltinFrame]  # Outermost first. The first and the last are VerbFrames.
    max_depth: int = 0  # 0 for a fork, which takes the limit in force when it starts.
    local: Value | None = None  # See `Task.local`.

    @property
    def innermost(self) -> VerbFrame:
        frame = self.frames[-1]
        assert isinstance(frame, VerbFrame)
        return frame


class Suspend(Exception):
    """Raised by a built-in to stop its task. Each verb on the way out adds its frame.

    `request` comes back to the host in `Suspended`.
    """

    def __init__(self, request: Any) -> None:
        self.request = request
        self.frames: list[VerbFrame | BuiltinFrame] = []  # Innermost first.


class Onward(Suspend):
    """Ends one part of a long routine that was resumed. `request` is the result that the next part starts with."""


RECOMPILE = object()  # The request to go on at once, in freshly compiled code.
