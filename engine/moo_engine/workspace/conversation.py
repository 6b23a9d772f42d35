"""Turns what happens in a world into views: the players' conversation, and errors in their tasks."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import gmtime, monotonic, strftime

from moo_engine.analysis.hints.refusals import refusal_hint
from moo_engine.runtime.task import Failed
from moo_engine.values.errors import MooError
from moo_engine.values.types import Err, Obj
from moo_engine.views.data import VOICES, Notice, Said, Span, Transcript, View
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.progress import Stopwatch
from moo_engine.workspace.recording import Recording
from moo_engine.workspace.session import Session
from moo_engine.world import events

_MOST_HELD_LINES = 5000
_BAFFLED = re.compile("understand that|^Try this instead")  # What cores say when a `huh` verb gives up too.
_LAST_DATE = 250_000_000_000  # Python has no dates much later.
_SECRET = re.compile(r"^(\s*@(?:new-?)?passw\S*)\s+\S.*", re.IGNORECASE)
_MOST_FAILURES = 5  # Explained in one cell; the rest are counted.
_MOST_OFFERS = 3  # Of `%explain`, in one cell. A pasted tutorial would get one for each line of its prose.
_TAB = "A line starts with a tab, which a MOO takes as part of the command's name. Indent it with spaces instead."


class Conversation:
    """Lines are held for a moment so that front ends get them in batches."""

    def __init__(self, front: FrontEnd, session: Callable[[], Session], is_running: Callable[[], bool]) -> None:
        self._front, self._session, self._is_running = front, session, is_running
        self.last_failure: Failed | None = None
        # A failure, with what brings back the world that it happened in for a while.
        self.scene: tuple[Failed, Callable[[], AbstractContextManager[None]]] | None = None
        self.recording = Recording()
        self._command = "", ""  # Who last typed, and what.
        self._lines: list[Said] = []
        self._remarks: list[View] = []  # Shown after the lines that they are about.
        self._voices: dict[str, str] = {}
        self._explained: set[tuple[object, ...]] = set()
        # Each error in others' tasks that no `%expect` has claimed.
        self.unexpected: deque[str] = deque(maxlen=_MOST_HELD_LINES)
        self._unexplained = 0
        self._offered: set[str] = set()
        self._muted = False
        self._stopwatch: Stopwatch | None = None  # Started when a cell first pauses.
        self._first_time = 0.0  # The world's, at that moment.
        self._doubt: events.NotUnderstood | None = None  # About the line that was last typed.

    def voice(self, who: str) -> str:
        return self._voices.setdefault(who.lower(), VOICES[len(self._voices) % len(VOICES)])

    def typed(self, who: str, line: str) -> None:
        self._doubt, self._command, line = None, (who, line), _SECRET.sub(r"\1 ********", line)
        self.recording.begin(self._session(), f"{who}> {line}")
        self._lines.append(Said(who, self.voice(who), line, "typed"))

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Leave out what players see, such as a login banner. Errors are still shown."""
        was_muted, self._muted = self._muted, True
        try:
            yield
        finally:
            self._muted = was_muted

    def watch(self, event: events.Event) -> None:
        namespace = self._session().namespace
        self._offer_explanation(event)
        match event:
            case events.Polled() if self._is_running():
                self.flush()
                self._report_progress()
            case events.TaskFailed():
                self._explain(event)
            case events.NotProgrammed() if event.player in namespace.server.connections:
                self._explain_syntax(event)
            case events.Sent() if not self._muted:
                self._lines.append(Said(event.label, self.voice(event.label), event.line, event.source))
                self.recording.hear(self._lines[-1])
                who, command = self._command
                if who == event.label and (hint := refusal_hint(namespace, event.player, command, event.line)):
                    self._remarks.append(Notice(hint, "hint"))
                    self._command = "", ""
            case events.Undelivered() if event.player is namespace.server.task.player is namespace.player:
                if not self._muted:  # Cell code is telling its own player, who need not be connected.
                    who = namespace.name_of(event.player) or str(event.player)
                    self._lines.append(Said(who, self.voice(who), event.line))
            case events.Closed() if not self._muted:
                self._lines.append(Said(event.label, self.voice(event.label), "(disconnected)", "server"))
                self.recording.hear(self._lines[-1])
        if len(self._lines) >= _MOST_HELD_LINES:
            if self._is_running():
                self.flush()
            else:  # A served world goes on between cells, with no one watching.
                del self._lines[: _MOST_HELD_LINES // 2]

    def restart_stopwatch(self) -> None:
        """The time so far was the user's, and not the cell's."""
        self._stopwatch, self._first_time = Stopwatch(monotonic()), self._session().server.now()

    def _report_progress(self) -> None:
        server, stopwatch = self._session().server, self._stopwatch
        if stopwatch is None:
            self._stopwatch, self._first_time = Stopwatch(), server.now()
        elif stopwatch.is_due():
            has_moved = server.clock.simulated and self._first_time < server.now() < _LAST_DATE
            clock = strftime("; the clock is at %Y-%m-%d %H:%M:%S", gmtime(server.now())) if has_moved else ""
            waiting = "; players wait until it ends or suspends" if self._session().tcp and server.is_half_done else ""
            self._front.progress(stopwatch.text(f"Running{clock}{waiting}"))

    def _offer_explanation(self, event: events.Event) -> None:
        if type(event) is events.NotUnderstood:
            self._doubt = event
        doubt = None if self._muted else self._doubt
        if doubt and type(event) is events.Sent and doubt.player is event.player and _BAFFLED.search(event.line):
            who = f"{event.label}> " if event.label != self._session().namespace.current else ""
            line = f"{doubt.command.verb} {doubt.command.argstr}".strip()
            hint = _TAB if doubt.command.verb.startswith("\t") else f"To see why: %explain {who}{line}"
            if hint not in self._offered and (len(self._offered) < _MOST_OFFERS or hint == _TAB):
                self._offered.add(hint)
                self._remarks.append(Notice(hint, "hint"))
            self._doubt = None

    def _explain(self, event: events.TaskFailed) -> None:

        failure = event.failure
        if getattr(failure.error, "reason", "") == "interrupted":
            return
        self.last_failure = failure
        code = failure.error.code if isinstance(failure.error, MooError) else None
        self._note(event.player, f"{failure.message} ({code.name})" if type(code) is Err else failure.message)
        key = (failure.message, *[(entry.definer, entry.verb, entry.line) for entry in failure.stack[:1]])
        if key in self._explained or len(self._explained) >= _MOST_FAILURES:
            self._unexplained += 1
        else:
            self._explained.add(key)
            self._remarks.append(self._session().namespace.presentation.task_failure(failure, event.player))

    def _explain_syntax(self, event: events.NotProgrammed) -> None:

        namespace, key = self._session().namespace, (event.error.source,)
        self._note(event.player, f"Verb not programmed: {event.error.messages()[0]}")
        if (
            namespace.server.connections[event.player].wire.simulated
            and key not in self._explained
            and len(self._explained) < _MOST_FAILURES
        ):
            self._explained.add(key)
            failure = namespace.presentation.syntax_failure(event.error, 0)
            title = Span(f"In the code that {namespace.name_of(event.player)} gave for a verb:", "dim")
            self._remarks.append(failure._replace(lines=[title, *failure.lines]))

    def _note(self, player: Obj, summary: str) -> None:
        connection = self._session().server.connections.get(player)
        if self._is_running() and (connection is None or connection.wire.simulated):
            self.unexpected.append(summary)

    def flush(self) -> None:
        lines, remarks, self._lines, self._remarks = self._lines, self._remarks, [], []
        for view in [Transcript(lines), *remarks] if lines else remarks:
            self._front.show(view)

    def end_cell(self) -> None:
        if self._unexplained:
            count = self._unexplained
            self._remarks.append(Notice(f"{count} more task{'s' if count > 1 else ''} failed.", "warning"))
        if self.recording.steps and self._is_running():
            self.recording.end_cell(self._session())
        self._command = "", ""
        self._explained.clear()
        self._offered.clear()
        self._unexplained, self._stopwatch = 0, None
        self.flush()
