"""A thread that is not running, as plain data, and the order in which ready threads run."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from heapq import heappop, heappush
from math import inf
from typing import Any, Literal, NamedTuple, TypeAlias

from moo_engine.cool.expressions import CALL_ID
from moo_engine.cool.task import Message, Sender
from moo_engine.values.types import Value
from moo_engine.vm.frames import Continuation, VerbFrame
from moo_engine.world.image import WaitingTask

TIMEOUT = 30  # Seconds, for a lock and for a remote reply.
SINCE = "since"  # Among a frame's temporaries: its place in the order in which calls began to wait.

# What the innermost call waits for, and the `detail` of each:
#   timer    the time                  lock     the object, the lock's name and the call that asks
#   message  the fields of a Message   remote   the server, the message's id, its datagram and how often it was sent
#   value    the value                 error    the error, the traceback so far, and why
State: TypeAlias = Literal["timer", "lock", "message", "remote", "value", "error"]


@dataclass(slots=True)
class Thread:
    """A `WaitingTask` holds one as its value. It is ready to run when the task has no time to wake."""

    ticks: int = 0  # Used so far.
    # Who hears how it ends: no one, {a connection's number}, or {a server, its message's id, the caller, the callee}.
    origin: list[Any] = field(default_factory=list)
    locks: list[list[Any]] = field(default_factory=list)  # Each an object, a name and the call that holds it.
    state: State = "value"
    detail: list[Any] = field(default_factory=list)

    def as_value(self) -> Value:
        return [self.ticks, self.origin, self.locks, self.state, self.detail]

    @classmethod
    def of(cls, waiting: WaitingTask) -> Thread:
        """A copy, whose lists are to be replaced and never changed."""
        assert isinstance(waiting.value, list)
        return cls(*waiting.value)


def calls_of(continuation: Continuation) -> list[VerbFrame]:
    return [frame for frame in continuation.frames if isinstance(frame, VerbFrame)]


def id_of(call: VerbFrame) -> Any:
    return call.variables[CALL_ID]


def since(call: VerbFrame) -> Any:
    return call.temporaries[SINCE]


class Letter(NamedTuple):
    """A message that starts a thread."""

    message: Message
    sender: Sender
    depth: int
    ticks: int
    origin: list[Any]


class RunQueue:
    """Rounds of two halves: calls that can go on, longest waiting first; then messages, in the order sent."""

    def __init__(self) -> None:
        self.newest = 0  # When the latest call began to wait.
        self._now: list[tuple[int, int]] = []
        self._later: list[tuple[int, int]] = []
        self._messages: deque[int | Letter] = deque()
        self._cursor: float = inf  # A call that began to wait after this is still in time for this round.
        self._delivering = False

    def __len__(self) -> int:
        return len(self._now) + len(self._later) + len(self._messages)

    def letters(self) -> list[Letter]:
        return [each for each in self._messages if isinstance(each, Letter)]

    def wake(self, waiting_since: int, task_id: int) -> None:
        heappush(self._now if waiting_since > self._cursor else self._later, (waiting_since, task_id))

    def post(self, message: int | Letter) -> None:
        self._messages.append(message)

    def take(self) -> int | Letter:
        """The id of a waiting task, or a new thread's message. The queue must not be empty."""
        if not (self._now or self._delivering):
            self._now, self._later = self._later, []
            self._delivering = bool(self._messages)
        if self._now:
            waiting_since, task_id = heappop(self._now)
            self._cursor = waiting_since if waiting_since < self.newest else inf
            return task_id
        self._cursor, self._delivering = inf, len(self._messages) > 1
        return self._messages.popleft()
