"""The running thread: sending messages, and taking up method calls that had to wait.

A message is a plain call for as long as no other thread is ready. While one is, each message and each
reply suspends its thread, so that they take turns as they do in the original's one queue.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from moo_engine.db.caches import Table
from moo_engine.db.objects import Object
from moo_engine.languages.cool import errors as e
from moo_engine.languages.cool.errors import because
from moo_engine.languages.cool.messages import HandBack, Message, Sender
from moo_engine.languages.cool.objects import Objects
from moo_engine.languages.cool.templates import match_command
from moo_engine.languages.cool.values import NEWLINE, OBJECT, Remote, read_object, type_name
from moo_engine.languages.cool.waiting import RunQueue, Thread
from moo_engine.runtime.frames import Continuation, Suspend, VerbFrame
from moo_engine.runtime.linker import links_of
from moo_engine.runtime.stack import THIS, Activation, Command, Link, no_command, root_link
from moo_engine.runtime.support import too_deep
from moo_engine.runtime.task import Failed, Outcome, Returned, Suspended, Task
from moo_engine.values.errors import Abort, MooError, Unwind
from moo_engine.values.types import NOTHING, Obj, Value
from moo_engine.world.runner import Runner
from moo_engine.world.simulation import CELL

_TRACEBACK_LINE = re.compile(r'(?:raised in|called from) method "(.*)" on (#.*), line ([0-9]{1,9})')


class CoolTask(Task):
    def __init__(self, server: Runner, objects: Objects, local_name: Callable[[], str]) -> None:
        super().__init__(server.db, server.dialect, server)
        self.objects, self._local_name = objects, local_name
        self.running, self.ready = Thread(), RunQueue()  # This thread, and the others that could run.
        self.lent: Any = None  # What compiled code gives the next built-in besides its arguments.
        self._filled: dict[str, Table] = {}

    @property
    def this(self) -> Object:
        """For a built-in declared with `frame=True`: the object whose method called it."""
        return self.objects.require(self.link[THIS])

    # Sending

    def dispatch(self, target: Any, name: Any) -> Callable[..., Value]:
        """What compiled code calls to send a message."""
        if type(target) is not Obj and type(target) is not Remote:
            raise because(e.E_INVIND, f"Only an object takes messages, and this is a {type_name(target)}.")
        if type(name) is not str:
            raise because(e.E_TYPE, f"A method's name is a string, and this is a {type_name(name)}.")
        if isinstance(target, Remote) or self.ready:
            return _post
        function, table = self.method(target, name), self.db.caches.table("call", name.lower())
        self.db.caches.remember(table, target, function)
        self._filled[name.lower()] = table
        return function

    def take_turns(self) -> None:
        """Another thread is ready, so messages must come back to `dispatch`."""
        while self._filled:
            self._filled.popitem()[1].clear()

    def method(self, start: Any, name: str) -> Callable[..., Value]:
        record = self.objects.require(start)
        return self._call_verb if name.lower() == "call_verb" else self._entry(record, name)

    def _entry(self, record: Object, name: str) -> Callable[..., Value]:
        if (method := self.objects.method(record, name)) is None:
            raise MooError(e.E_METHODNF, "method", record.id, name)
        return self.linker.entry(self.routine(method))

    def _call_verb(self, link: Link, this: Obj, name: str, args: list[Value], command: Command, room: int) -> Value:
        if room < 0:
            raise too_deep()
        if len(args) != 1 or type(line := args[0]) is not str:
            raise because(e.E_NARGS if len(args) != 1 else e.E_ARGTYPE, "call_verb takes one string, a command.")
        record = self.objects.require(this)
        if (found := match_command(self.objects, record, line)) is None:
            return 1
        return self._entry(record, found[0])(link, this, *found, command, room)

    # Running

    def proceed(
        self, continuation: Continuation, result: Value | MooError | Abort | Message, sender: Sender | None = None
    ) -> Outcome:
        """Give the innermost call its result, or deliver the message that it sent, and go on outwards."""
        frames, depth = list(continuation.frames), continuation.max_depth
        links = (
            [root_link(sender.caller, no_command(sender.player))] if sender else links_of(continuation, self.dialect)
        )
        while frames or isinstance(result, Message):
            self.outer_frames = frames
            try:
                if isinstance(result, Message):
                    (target, name, args, start), link = result, links[-1]
                    self.objects.require(target)
                    result = self.method(start, name)(link, target, name, args, link[-1], depth - len(frames) - 1)
                elif isinstance(frame := frames.pop(), VerbFrame) and frame.this in self.db.objects:
                    self.programmer = frame.programmer
                    result = self.linker.resume(links[len(frames)], frame, depth - len(frames) - 1, result)
                elif not isinstance(result, Abort):
                    result = 0  # A method does not go on once its object is destroyed.
            except Suspend as stop:
                return Suspended(Continuation(frames + stop.frames[::-1], depth), stop.request)
            except (MooError, Abort) as error:
                result = error
            if frames and self.ready and not isinstance(result, Unwind):
                return Suspended(Continuation(frames, depth), HandBack(result))
        return self._failure(result) if isinstance(result, Unwind) else Returned(result)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        running, lent = self.running, self.lent
        try:
            with super().set_aside():
                yield
        finally:
            self.running, self.lent = running, lent

    def _failure(self, error: MooError | Abort) -> Failed:
        if isinstance(error, Abort):
            return super()._failure(error)
        error.args = (e.code_of(error), *error.cause)
        failure = super()._failure(error)
        remote = _remote_calls(error.value, self._local_name()) if type(error.value) is str else []
        return failure._replace(value=0, stack=remote + failure.stack)


def _post(link: Link, target: Any, name: str, args: list[Value], command: Command, room: int) -> Value:
    if room < 0:
        raise too_deep()
    raise Suspend(Message(target, name, args, target))


def _remote_calls(traceback: str, local_name: str) -> list[Activation]:
    """The part of an error's way that another server has reported."""
    calls = []
    for name, where, line in _TRACEBACK_LINE.findall(traceback.replace(NEWLINE, "\n")):
        if found := OBJECT.fullmatch(where):
            definer: Any = read_object(found, local_name)
            calls.append(Activation(definer, name, NOTHING, definer, NOTHING, int(line), None))
    return calls


def traceback_lines(stack: list[Activation], message: str, server: str = "local") -> list[str]:
    """What the server prints for an uncaught error."""
    lines = [f"ERROR:  {message}"]
    for entry in stack:
        name = entry.site.routine.names if entry.site else entry.verb
        place = f'method "{name}" on {entry.definer}' + (f"@{server}" if type(entry.definer) is Obj else "")
        is_cell = entry.site is not None and entry.site.routine.program.is_cell
        lines.append(f"{'called from' if lines[1:] else 'raised in'} {CELL if is_cell else place}, line {entry.line}")
    return lines
