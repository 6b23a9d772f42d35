"""Runs cells. The kernel and the terminal each hold one `Shell`."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from moo_engine.analysis.completion import Item
from moo_engine.analysis.cursor_context import CursorContext
from moo_engine.formats import DEFAULT_WORLD, FormatError, full_name, is_store
from moo_engine.formats.receipts import Receipt
from moo_engine.formats.recent import COPIES_PER_NOTEBOOK, SHELL, Recent, recent_worlds
from moo_engine.formats.store.file import MAKER, OTHERS
from moo_engine.platform.background import thread_id
from moo_engine.project.config import is_project
from moo_engine.project.watching import watcher_of
from moo_engine.runtime.task import Failed, Returned
from moo_engine.shell.magic import find_magic, run_magic
from moo_engine.shell.questions import answer
from moo_engine.shell.reminders import reminders
from moo_engine.shell.workbench import open_session, workbench_of
from moo_engine.sync.links import Remotes
from moo_engine.sync.parts import listed
from moo_engine.sync.pasting import misnumbered
from moo_engine.syntax import cells
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.tools.debugger.debugger import Debugger
from moo_engine.values.types import Value
from moo_engine.views.data import Failure, Notice, Result, Span, View
from moo_engine.views.errors import CellError, ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.views.text import plain_text
from moo_engine.workspace.conversation import Conversation
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.history import History
from moo_engine.workspace.progress import job, timed_as_one
from moo_engine.workspace.session import Session
from moo_engine.world.events import Event
from moo_engine.world.simulation import SimulationError

if TYPE_CHECKING:
    from moo_engine.net.web.state import PrepareClass

_TAKES_BACK = re.compile(r"^\s*%(?:un|re)do\b", re.IGNORECASE | re.MULTILINE)
_OPENS_WORLD = re.compile(r"\s*%world[ \t]+\S", re.IGNORECASE)
_LONG_PROGRAM = 30_000  # Characters, which take about a fifth of a second to compile.


class CellReply(NamedTuple):
    """How a cell ended. All else that it showed has gone to the front end."""

    result: Result | None = None
    failure: Failure | None = None


class Status(NamedTuple):
    world: str
    player: str
    now: float
    is_simulated: bool
    tasks: int


class Supervisor:
    """Lets a tool that runs cells for its own ends, as the test runner does, see and steer each step."""

    def run_piece(self, piece: cells.Piece, run: Callable[[], View | None]) -> View | None:
        return run()

    def will_execute(self, program: Program, line: int) -> None:
        pass

    def claims_waiting(self, task_id: int) -> bool:
        """Cell code is still waiting, as that task. True if the user need not be told."""
        return False

    def will_leave(self, session: Session) -> None:
        pass

    def watching(self, session: Session) -> AbstractContextManager[None]:
        """Is entered while a test runs in `session`."""
        return nullcontext()


class Shell:
    def __init__(
        self, front: FrontEnd, world: str = DEFAULT_WORLD, dialect: str | None = None, encoding: str = "utf-8",
        *, keeps_changes: bool = True, supervisor: Supervisor | None = None,
    ) -> None:  # fmt: skip
        self.front, self.supervisor = front, supervisor or Supervisor()
        self.keeps_changes = keeps_changes  # Whether a world that is opened from a store is written through to it.
        self.conversation = Conversation(front, lambda: self.session, lambda: self.is_running)
        self.history = History(self)
        self.cell = ""  # The text of the running cell.
        self.line = 0  # How many lines of the cell are above the running piece.
        self.irrevocable: list[str] = []  # What this cell did that cannot be taken back, as in "wrote a.db".
        self.playing = False  # Every line is the current player's command.
        self.last_value: Value | None = None  # Of the last code in this cell.
        self.debugger: Debugger | None = None  # Made when it is first wanted.
        self.prepare_class: PrepareClass | None = None  # For `%serve --web`. The front end sets it.
        self.remotes = Remotes()  # What %remote has opened.
        self.running_files: list[Path] = []  # By %run, outermost first.
        self.saved: set[Path] = set()  # What its cells have saved.
        self._recipe = hashlib.sha256()  # Of all the cells that it has run.
        self._first_world = world, dialect, encoding
        self._session: Session | None = None
        self._prompted: str | None = None
        self._typists: set[str] = set()
        self.is_interrupted = False
        self._reader: int | None = None  # The thread that is reading a world's file, which it can drop at any point.
        self._held: ExitStack | None = None  # While a cell runs, the worlds that it has to itself.

    @property
    def session(self) -> Session:
        """The first world is opened when it is first needed; that can raise FormatError."""
        if self._session is None:
            self.open(*self._first_world)
        assert self._session is not None
        return self._session

    @property
    def namespace(self) -> Namespace:
        return self.session.namespace

    # For front ends

    def run(self, cell: str) -> CellReply:
        """Run a cell. Nothing is raised: a fault of moolab's own is a failure too."""
        self.is_interrupted, self.irrevocable, self.last_value = False, [], None
        self._recipe.update(repr(cell).encode())
        try:
            with timed_as_one(), ExitStack() as self._held:
                try:
                    if self._session is None and _OPENS_WORLD.match(cell):
                        self._open_any()
                    self.hold_world()
                    self.session.server.task.meter.interrupted = self.is_interrupted
                    self.reload()
                    return CellReply(result=self._run_whole(cell))
                finally:
                    if self._session:
                        self._session.end_cell()
                        autosave = self._session.autosave
                        with job(self.front.progress, "Storing the changes") if autosave.keeper else nullcontext():
                            warnings = autosave.commit()
                        for warning in warnings:
                            self.show(Notice(warning, "warning"))
                    if self.debugger:
                        self.debugger.end_cell()
                    self.conversation.end_cell()
                    self.front.progress("")
                    self.playing = self.playing and self.namespace.current is not None
        except Exception as error:
            return CellReply(failure=self._with_offer(_failure_of(error)))
        finally:
            self._held = None

    def _open_any(self) -> None:
        """A project that does not build must not stand in the way of a cell that opens another world."""
        try:
            self.open(*self._first_world)
        except FormatError:
            if not is_project(self._first_world[0]):
                raise
            self.open(DEFAULT_WORLD)

    def catch_up(self) -> None:
        """Between cells, on the real clock: run what has come due, and show what the simulated players saw."""
        if self._session and not self._session.server.clock.simulated and not self.is_running:
            with self._session.exclusive():
                if not self._session.tcp:
                    self.namespace.simulation.settle()
                self.conversation.end_cell()

    @property
    def is_running(self) -> bool:
        return self._held is not None

    def interrupt(self) -> None:
        """Stop the running cell at the next safe point. Call it from a signal handler or another thread."""
        self.is_interrupted = True
        if self._session:
            self._session.server.task.meter.interrupt()
        if self._reader == thread_id():
            self._reader = None
            raise KeyboardInterrupt

    def completeness(self, cell: str) -> Literal["complete", "invalid", "incomplete", "unclosed body"]:
        """Whether a cell can run as it is. A `%%` body with no closing period can, but more may be meant."""
        connecting = cell.lower().split()  # Players that the cell itself may connect.
        pieces = [*self.split(cell, lambda: None, connecting)]
        last = pieces[-1] if pieces and not self.playing else None
        if isinstance(last, cells.MagicCall) and not last.is_closed:
            return "unclosed body"
        if isinstance(last, cells.Code):
            try:
                self.namespace.compile(last.text)
            except CompileError as error:
                return "incomplete" if error.problems[0].at_end else "invalid"
        return "complete"

    def status(self) -> Status:
        namespace, server = self.namespace, self.session.server
        player = namespace.current or namespace.name_of(namespace.player)
        return Status(self.session.name, player, server.now(), server.clock.simulated, len(server.scheduler))

    def close(self) -> None:
        self.remotes.close()
        if self._session:
            self._session.close()

    # For magics

    def show(self, view: View) -> None:
        self.conversation.flush()
        self.front.show(view)

    def reload(self) -> None:
        """Take in the project's files that have been saved, as a step of its own."""
        try:
            if (watcher := watcher_of(self.session)) and watcher.has_news():
                with self.history.step("the reloading of saved files"):
                    changed = watcher.reload(self.session)
                if changed:
                    self.show(Notice(f"Reloaded {listed(changed)}.", "dim"))
        except FormatError as error:
            self.show(Notice(f"Not reloaded, so the world is as it was. {error}", "warning"))

    def hold_world(self) -> None:
        """Keep a served world's players waiting until the cell ends or stands aside."""
        assert self._held is not None
        self._held.enter_context(self.session.exclusive())

    def authors(self) -> list[str]:
        """What a save may replace the earlier saves of: see `formats.receipts`. The notebook is given apart."""
        session = self.session
        sources = [self._recipe.hexdigest(), session.autosave.path]
        return [f"{each} on {session.autosave.source}" for each in sources if each]

    def earlier_worlds(self) -> list[Recent]:
        """Those that `%resume` could reopen, latest first."""
        own = self._session and self._session.autosave.path
        worlds = recent_worlds(self.front.owner or SHELL) if self.keeps_changes else []
        return [each for each in worlds if not own or each.store != own.resolve()]

    def open(
        self, name: str, dialect: str | None = None, encoding: str = "utf-8", resumed: Recent | None = None
    ) -> Session:
        session = self._read(name, dialect, encoding, resumed)

        def watch(event: Event) -> None:
            if self._session and self._session.hears(session):
                self.conversation.watch(event)

        session.server.watchers.append(watch)
        session.server.task.linker.compile_watchers.append(self.compiling)
        former = self._session
        try:
            self.enter(session)
        except Exception:
            session.close()  # It may hold a store.
            raise
        if former:
            session.follow(former)
        with self.conversation.muted():
            session.start()
        if self.front.owner:
            session.autosave.keep_work(self.front.owner)
        for note in session.server.notes:
            self.show(Notice(note, "warning"))
        return session

    def enter(self, session: Session) -> None:
        if self._session and self._session is not session:
            if self._session.tcp:
                raise ShellError("This world is being served, so the shell cannot leave it.", "%serve stop closes it.")
            self.conversation.flush()
            self.supervisor.will_leave(self._session)
            if not session.hears(self._session):
                self._session.close()
        self._session, self._prompted = session, None

    @contextmanager
    def using(self, session: Session) -> Iterator[None]:
        """Meanwhile run pieces in `session`, as if in a cell."""
        former = self._session, self._held
        self._session, self._held = session, self._held or ExitStack()
        try:
            yield
        finally:
            self._session, self._held = former

    def items_for(self, context: CursorContext) -> Iterable[Item]:
        return workbench_of(self.session.server).items_for(context)

    def debugging(self) -> Debugger:
        self.debugger = self.debugger or Debugger(self)
        return self.debugger

    def evaluate(self, text: str, line: int = 0) -> Value:
        """The value of some cell code; 0 if it has none."""
        value = self._execute(text, line)
        return 0 if value is None else value

    def type(self, who: str | None, line: str) -> None:
        """Have a player, by default the current one, type a line."""
        namespace = self.namespace
        if who is None:
            with self.conversation.muted():
                who = self.session.connect(namespace.current or namespace.name_of(namespace.player)).label
        connection = namespace.connection(who)
        self.conversation.typed(connection.label, line)
        namespace.simulation.type(connection, line)
        self._prompted = connection.label
        self._typists.add(connection.label)

    def run_text(self, text: str, lines_above: int = 0) -> Result | None:
        """Run the pieces of a cell or of a magic's body, and return the result that ends it, if any."""
        splitter = self.split(text, self.still_prompted)
        stepwise = _TAKES_BACK.search(text)  # So that in a script it takes back the line before, not the whole script.
        for piece in splitter:
            with self.history.step(cells.text_of(piece)) if stepwise else nullcontext():
                view = self.run_piece(piece._replace(line=piece.line + lines_above), splitter.is_done)
            self.session.server.rest()  # The next piece may never end.
            self.check_interrupt()
            if isinstance(view, Result) and splitter.is_done:
                return view
            if view is not None:
                self.show(view)
        if splitter.examples:
            line = splitter.examples[0] + lines_above + 1
            advice = "To run it, put it in a cell of its own."
            self.show(Notice(f"Code that follows prose was typed, as in a paste (first at line {line}). {advice}"))
        return None

    def check_interrupt(self) -> None:
        if self.is_interrupted:
            raise CellError(Failure("Interrupted", "", [Span("Interrupted.", "error")]))

    # The rest

    def _with_offer(self, failure: Failure) -> Failure:
        """Offer `%resume` if the error shows a name that only the earlier world had."""
        if not (self.front.owner and self._session and not self._session.autosave.is_resumed):
            return failure
        with suppress(OSError):
            shown = {*re.findall(r"\$?\w+", plain_text(failure).lower())} & {*re.findall(r"\$?\w+", self.cell.lower())}
            for place, earlier in enumerate(self.earlier_worlds()[:COPIES_PER_NOTEBOOK], 1):
                if lost := [name for name in earlier.names if name in shown and self.namespace.resolve(name) is None]:
                    command = "%resume" if place == 1 else f"%resume {place}"
                    hint = Span(f"An earlier world here had {lost[0]}. {command} brings that world back.", "hint")
                    return failure._replace(lines=[*failure.lines, hint])
        return failure

    def _read(self, name: str, dialect: str | None, encoding: str, resumed: Recent | None) -> Session:
        path, document = Path(full_name(name)), self.front.document
        worker = MAKER if path in self.saved or (document and Receipt(path).written_by([document])) else OTHERS
        try:
            with job(self.front.progress, f"Opening {name}"):
                try:
                    self._reader = None if is_store(name) else thread_id()  # A store is locked and written.
                    return open_session(
                        name, dialect, encoding, keeps=self.keeps_changes, worker=worker, resumed=resumed
                    )
                finally:
                    self._reader = None
        except KeyboardInterrupt:
            self.check_interrupt()
            raise

    def split(self, text: str, prompted: Callable[[], str | None], expected: Container[str] = ()) -> cells.Splitter:
        """`expected` has the names, in lower case, of players who are to count as connected."""
        return cells.Splitter(
            text, lambda name: name.lower() in expected or self.is_connected(name), prompted,
            lambda: self.namespace.presentation.nesting(),
        )  # fmt: skip

    def is_connected(self, name: str) -> bool:
        return self.namespace.simulation.connection(name) is not None

    def still_prompted(self) -> str | None:
        simulation = self.namespace.simulation
        if (
            self._prompted
            and (connection := simulation.connection(self._prompted))
            and simulation.is_prompting(connection)
        ):
            return self._prompted
        return self.namespace.current if self.playing else None

    def begin_cell(self, cell: str) -> None:
        self.cell, self._prompted = cell, None
        self._typists.clear()

    def _run_whole(self, cell: str) -> Result | None:
        self.begin_cell(cell)
        with self.history.cell(cell) as before:
            value = self.run_text(cell)
            for notice in reminders(self.session, before, self._typists):
                self.show(notice)
            if self._typists and before.session is self.session:
                for notice in misnumbered(self.namespace, cells.cell_lines(cell), before.snapshot.mark):
                    self.show(notice)
            return value

    def run_piece(self, piece: cells.Piece, is_last: bool) -> View | None:
        return self.supervisor.run_piece(piece, lambda: self._run_piece(piece, is_last))

    def _run_piece(self, piece: cells.Piece, is_last: bool) -> View | None:
        self.line, workbench = piece.line, workbench_of(self.session.server)
        if self.debugger:
            self.debugger.begin(piece)
        match piece:
            case cells.Typed():
                self.type(piece.who, piece.text)
            case cells.MagicCall():
                return run_magic(workbench.adapt(find_magic(self.namespace.magics(), piece.name)), self, piece)
            case cells.Question():
                return answer(self, piece.subject, piece.with_source)
            case cells.Code() if rest := workbench.take_definitions(self, piece):
                piece = rest
                value = self.last_value = self._execute(piece.text, piece.line)
                # In the middle of a cell, a semicolon says that the value is not wanted.
                last_line = piece.text.rpartition("\n")[2].lower()
                wanted = is_last or not piece.text.endswith(";") or "return" in last_line.split()
                return self.namespace.presentation.result(value) if value is not None and wanted else None
        return None

    def _execute(self, text: str, line: int) -> Value | None:
        try:
            with self.compiling(text):
                program = self.namespace.compile(text)
        except CompileError as error:
            raise self.syntax_error(error, line) from None
        return self.execute(program, line)

    def compiling(self, source: str) -> AbstractContextManager[None]:
        if len(source) <= _LONG_PROGRAM or not self.is_running:
            return nullcontext()
        if len(source) > 5 * _LONG_PROGRAM:  # Python's compiler lets no other thread report while it works.
            self.front.progress("Compiling")
        return job(self.front.progress, "Compiling")

    def execute(self, program: Program, line: int) -> Value | None:
        self.supervisor.will_execute(program, line)
        namespace, program.origin = self.namespace, (self.cell, line)
        run = namespace.run(program)
        if isinstance(run.outcome, Failed):
            self.conversation.last_failure = run.outcome
            failure = namespace.presentation.task_failure(run.outcome, None)
            namespace.simulation.settle()
            raise CellError(failure)
        namespace.simulation.settle()
        if run.overrun:
            used, allowed = run.overrun
            self.show(Notice(f"That took {used:,} ticks; a real server stops a task at {allowed:,}.", "warning"))
        if not isinstance(run.outcome, Returned):
            if not self.supervisor.claims_waiting(run.task_id):
                self.show(Notice(f"This code is still waiting, as task {run.task_id}."))
            return None
        return run.outcome.value

    def syntax_error(self, error: CompileError, lines_above: int) -> CellError:

        return CellError(self.namespace.presentation.syntax_failure(error, lines_above), takes_back=True)


def _failure_of(error: Exception) -> Failure:
    if isinstance(error, CellError):
        return error.failure
    if isinstance(error, FormatError | SimulationError):
        return ShellError(str(error)).failure
    if isinstance(error, OSError):
        return ShellError(f"{error.filename}: {error.strerror}" if error.filename else str(error)).failure
    if os.environ.get("MOOLAB_DEBUG"):
        raise error
    message = f"moolab itself went wrong: {type(error).__name__}: {error}"
    return ShellError(
        message, "%undo takes this cell back. Set MOOLAB_DEBUG=1 to see where, and please report it."
    ).failure
