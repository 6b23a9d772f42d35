"""The debugger: decides when running code stops, and hands each stop to a prompt or to an editor's panel."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple
from weakref import WeakKeyDictionary

from moo_engine.compiler.routine import Routine
from moo_engine.platform.background import thread_id
from moo_engine.runtime.frames import Suspend
from moo_engine.runtime.inspection import Frame, failed_frames, running_frames
from moo_engine.runtime.probe import Ending, ObservedCall, Observer, Probe, observe
from moo_engine.syntax import cells
from moo_engine.tools.debugger.breakpoints import (
    Breakpoint,
    Document,
    document_of,
    find_origin,
    is_set_on,
    next_statement,
    typed_programs,
)
from moo_engine.tools.debugger.prompt import Prompt
from moo_engine.tools.debugger.stop import Action, Stop
from moo_engine.tools.statement_lines import stopping_lines
from moo_engine.values.errors import Abort, Unwind
from moo_engine.values.types import Obj
from moo_engine.views.data import Notice, Span, Table, Text, View
from moo_engine.views.errors import CellError, ShellError
from moo_engine.views.sources import Titles, error_text, first_line, text_of
from moo_engine.views.values import short_literal
from moo_engine.views.wording import counted
from moo_engine.workspace.console import Console
from moo_engine.workspace.session import Session

PAUSED = "*** The world is paused in a debugger. What you type will be answered when it goes on. ***"


class Editor(NamedTuple):
    """A visual debugger, which takes stops in place of the prompt."""

    attend: Callable[[Stop], Action]
    gutters: Mapping[Document, list[Breakpoint]]
    stops_at_errors: bool


class Debugger(Observer):
    def __init__(self, shell: Console) -> None:
        self._shell = shell
        self.breakpoints: list[Breakpoint] = []
        self._editor: Editor | None = None
        self._wants_pause = False
        self._session: Session | None = None
        self._left: WeakKeyDictionary[Session, list[Breakpoint]] = WeakKeyDictionary()  # %undo may return to a world.
        self._probe: Probe | None = None
        self._by_line: WeakKeyDictionary[Routine, dict[int, list[Breakpoint]]] = WeakKeyDictionary()
        self._numbered = self._passed = 0
        self._thread: int | None = None  # The running cell's.
        self._in_code = self._has_warned = self._is_unattended = self._is_revisiting = False
        self._step: Action | None = None
        self._from: ObservedCall | None = None  # None while a step waits for the next task to start.
        self._entered: ObservedCall | None = None  # Until its first line.
        self._is_armed = False  # A gutter has a breakpoint on the line that a player is typing.
        self._prompt = Prompt(shell, self)

    # Breakpoints

    def add(self, new: Breakpoint) -> View:
        """One at the same place is replaced, so that running a cell twice is safe."""
        self._follow_world()
        place = new.verb, new.heir, new.line
        old = next((each for each in self.breakpoints if (each.verb, each.heir, each.line) == place), None)
        self._numbered += old is None
        new.number = old.number if old else self._numbered
        self._keep([*[each for each in self.breakpoints if each is not old], new])
        condition = f", if {new.condition}" if new.condition else ""
        served = " While it holds a task, the served world's players wait." if self._shell.session.tcp else ""
        return Notice(f"Breakpoint {new.number}: {_place(new)}{condition}.{served}")

    def clear(self, numbers: list[str]) -> View:
        known = {str(each.number): each for each in self.breakpoints}
        if missing := [number for number in numbers if number not in known]:
            raise ShellError(f"There is no breakpoint {missing[0]}.", "%break lists them.")
        self._keep([each for number, each in known.items() if numbers and number not in numbers])
        return Notice(f"Cleared {counted(len(known) - len(self.breakpoints), 'breakpoint')}.")

    def listing(self) -> View:
        rows: list[list[Text]] = [
            [str(each.number), _place(each), Span(each.condition, "code"), f"{each.hits:,}"]
            for each in self.breakpoints
        ]
        none = Notice("There are no breakpoints. %break OBJ:VERB sets one.")
        return Table(("Number", "Place", "Condition", "Stops"), rows) if rows else none

    def use_editor(self, editor: Editor | None) -> None:
        """Call it again when a gutter changes. Any thread may."""
        self._editor, self._by_line = editor, WeakKeyDictionary()

    def pause(self) -> None:
        """Stop the running cell at its next statement. Any thread may ask."""
        self._wants_pause = self._thread is not None

    def _keep(self, breakpoints: list[Breakpoint]) -> None:
        self.breakpoints = sorted(breakpoints, key=lambda each: each.number)
        self._by_line = WeakKeyDictionary()

    def _place_breakpoints(self, routine: Routine) -> dict[int, list[Breakpoint]]:
        db, editor, program = self._shell.session.db, self._editor, routine.program
        wanted = [(each.line, each) for each in self.breakpoints if is_set_on(db, each.verb, routine)]
        if editor:
            find_origin(db, routine, [each for each in editor.gutters if isinstance(each, str)])
            for shown, marks in editor.gutters.items():
                if isinstance(shown, tuple) and is_set_on(db, shown, routine):
                    wanted += [(each.line, each) for each in marks]
            document, offset = document_of(routine)
            if isinstance(document, str):
                # A breakpoint on the line that names a verb stops at its start.
                first, last = (
                    first_line(program) - (not program.is_cell),
                    first_line(program) + text_of(program).count("\n"),
                )
                lines = [(each.line - offset, each) for each in editor.gutters.get(document, ())]
                wanted += [(line, each) for line, each in lines if first <= line <= last]
        placed: dict[int, list[Breakpoint]] = {}
        starts = stopping_lines(self._shell.namespace, routine) if wanted else {}
        for line, each in wanted if starts else ():
            # Past the last statement, as when the verb has been shortened, it stops at that one.
            placed.setdefault(starts[next_statement(starts, line) or max(starts)], []).append(each)
        return placed

    # For the shell

    def begin(self, piece: cells.Piece) -> None:
        self._thread, self._in_code = thread_id(), isinstance(piece, cells.Code)
        cell, editor, line = self._shell.cell, self._editor, piece.line + 1
        marks = editor.gutters.get(cell, ()) if editor and isinstance(piece, cells.Typed) else ()
        # One on a line of `@program` is for the verb that is being typed.
        self._is_armed = any(each.line == line for each in marks) and not any(
            first <= line <= first + len(body) + 1 for first, _, body in typed_programs(cell)
        )
        self._follow_world()
        self._switch()

    def end_cell(self) -> None:
        if self._passed:
            passed, self._passed = counted(self._passed, "time"), 0
            reason = "real players' tasks, and those that a served world runs by itself, do not stop"
            self._shell.show(Notice(f"Breakpoints were passed {passed}: {reason}.", "warning"))
        self._thread = self._step = self._from = None
        self._has_warned = self._is_unattended = self._is_armed = self._wants_pause = False
        self._switch()

    def step_through(self, text: str, lines_above: int) -> View | None:
        self._step, self._from = "step", None
        try:
            return self._shell.run_text(text, lines_above)
        finally:
            self._step = None

    def examine(self, error: Unwind) -> None:
        """Stop where a task failed."""
        if not (frames := failed_frames(error)):
            raise ShellError("That error was not raised in any verb, so there is nothing to look at.")
        self._follow_world()
        title = error_text(self._shell.namespace, error)
        if self._editor:
            self._shell.show(Notice(f"Stopped at {title}. It is open in the debugger's panel.", "warning"))
        self._stop(Stop(self._shell, "exception", title, frames))

    def revisit(self, error: Unwind, scene: Callable[[], AbstractContextManager[None]]) -> None:
        """Examine a test's failure in `scene`, which may be a copy of the world. Breakpoints stay the world's own."""
        self._follow_world()
        self._warn_players()
        self._shell.show(Notice("Until you leave the debugger, the objects are as the test left them."))
        self._is_revisiting = True
        try:
            with scene():
                self.examine(error)
        finally:
            self._is_revisiting = False

    def _follow_world(self) -> None:
        if self._session is not self._shell.session and not self._is_revisiting:
            if self._session:
                self._left[self._session] = self.breakpoints
            self._keep(self._left.pop(self._shell.session, []))
            self._unhook()
            self._session = self._shell.session

    def _switch(self) -> None:
        """Code is observed only while something could stop it."""
        if not (self.breakpoints or self._editor or self._step):
            self._unhook()
        elif self._session and not self._probe:
            self._probe = observe(self._session.server.task, self)

    def _unhook(self) -> None:
        if self._probe:
            self._probe.remove(self)
            self._probe = None

    # As an observer

    def enter(self, call: ObservedCall) -> None:
        self._entered = None if call.has_waited or call.is_fork else call

    def line(self, call: ObservedCall) -> None:
        entered, self._entered = self._entered, None
        known, routine = self._by_line, call.site.routine
        if (placed := known.get(routine)) is None:
            placed = known[routine] = self._place_breakpoints(routine)
        here = placed.get(call.site.line)
        if not (here or self._step or self._is_armed or self._wants_pause):
            return
        if routine.program.is_cell and not (self._in_code or call.is_fork or call.has_waited):
            return  # It is a magic's argument.
        here = [each for each in here or () if (each.line or call is entered) and self._applies(each, call)]
        if not self._may_stop(call):
            self._passed += bool(here) and not self._is_unattended
            return
        for each in here:
            if title := self._triggered(each, call):
                each.hits += 1
                self._hold(call, "breakpoint", title, running_frames(call))
                return
        if self._is_armed and call.is_command:
            self._hold(call, "breakpoint", "Breakpoint", running_frames(call))
        elif self._wants_pause or self._has_arrived(call):
            self._hold(call, "pause" if self._wants_pause else "step", "", running_frames(call))

    def leave(self, call: ObservedCall, ending: Ending) -> None:
        if isinstance(ending, Suspend):
            return
        is_error = isinstance(ending, Unwind) and getattr(ending, "reason", "") not in ("interrupted", "killed")
        editor = self._editor
        if is_error and editor and editor.stops_at_errors and call.parent is None and self._may_stop(call):
            assert isinstance(ending, Unwind)
            self.examine(ending)
        if call is not self._from or not self._step:
            return
        self._from = call.parent
        if isinstance(ending, Unwind):  # On to whoever catches it.
            self._step = "next" if call.parent else None
        elif call.parent and ending is not None and self._may_stop(call):
            title = f"{Titles(self._shell.namespace).of(call.routine)} returned {short_literal(ending)}"
            self._hold(call.parent, "step", title, running_frames(call.parent, call.up), call.up)

    def _applies(self, breakpoint_: Breakpoint, call: ObservedCall) -> bool:
        if breakpoint_.heir is None:
            return True
        db = self._shell.session.db
        record = db.objects.get(call.this) if type(call.this) is Obj else None
        return record is not None and any(each.id is breakpoint_.heir for each in db.lineage(record))

    def _may_stop(self, call: ObservedCall) -> bool:
        if self._thread != thread_id() or self._is_unattended:
            return False
        *_, root = call.stack()
        connection = self._shell.session.server.connections.get(root.command[0])
        return connection is None or connection.wire.simulated or root.routine.program.is_cell

    def _triggered(self, breakpoint_: Breakpoint, call: ObservedCall) -> str:
        """What to call the stop; empty if the condition is false."""
        title = f"Breakpoint {breakpoint_.number or ''}".strip()
        if breakpoint_.number and breakpoint_.line > text_of(call.routine.program).count("\n") + 1:
            title += f" (the verb no longer has a line {breakpoint_.line})"
        if not breakpoint_.condition:
            return title
        assert self._probe is not None
        frames = running_frames(call)
        try:
            with self._probe.unobserved():
                stop = Stop(self._shell, "", "", frames)
                return title if stop.evaluate(frames[0], breakpoint_.condition, breakpoint_.compiled) else ""
        except CellError as error:
            return f"{title}, whose condition failed with {error.failure.summary}"

    def _has_arrived(self, call: ObservedCall) -> bool:
        if self._step is None:
            return False
        if self._from is None:
            is_task = call.is_command or call.is_fork
            return call.routine.program.is_cell or (self._step == "step" and is_task)
        return self._from in call.stack() if self._step == "step" else self._step == "next" and call is self._from

    def _hold(self, call: ObservedCall, reason: str, title: str, frames: list[Frame], link: object = None) -> None:
        """Keep a running task waiting. `link` says where it is, if that is not in compiled code."""
        shell, stop = self._shell, Stop(self._shell, reason, title, frames)
        self._is_armed = self._wants_pause = False
        meter = shell.session.server.task.meter
        action = "quit" if meter.interrupted else self._stop(stop)
        self._step = None if action in ("continue", "quit") else action
        self._from = stop.frames[stop.selected].call or call
        if action == "quit" or meter.interrupted:
            shell.interrupt()
            abort = Abort("interrupted")
            abort.link = link
            raise abort

    def _stop(self, stop: Stop) -> Action:
        shell = self._shell
        shell.conversation.flush()
        self._warn_players()
        with shell.session.server.task.meter.paused(), self._probe.unobserved() if self._probe else nullcontext():
            action = (self._editor or self._prompt).attend(stop)
        shell.conversation.restart_stopwatch()
        self._is_unattended = action is None and not stop.has_ended
        return action or "continue"

    def _warn_players(self) -> None:
        session = self._shell.session
        if session.tcp and not self._has_warned:
            self._has_warned = True
            real = [each for each in session.server.connections.values() if not each.wire.simulated]
            for connection in real:
                session.server.send(connection, PAUSED)
                connection.wire.push()
            told = f" {counted(len(real), 'connection has', 'connections have')} been told so." if real else ""
            text = f"This world is being served, and its real players must wait while it is stopped.{told}"
            self._shell.show(Notice(text, "warning"))


def _place(breakpoint_: Breakpoint) -> str:
    return f"{breakpoint_.title}, {f'line {breakpoint_.line}' if breakpoint_.line else 'at its start'}"
