"""`%%test`: runs a test's lines one at a time in a shell of its own, and judges each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, NamedTuple

from moo_engine.shell.magic import find_magic
from moo_engine.shell.shell import Shell, Supervisor
from moo_engine.syntax import cells
from moo_engine.syntax.magics import Body
from moo_engine.syntax.program import Program
from moo_engine.syntax.scan import Nesting
from moo_engine.tools.debugger.aftermath import Aftermath
from moo_engine.tools.testing.assertion import refuse_idle_comparison
from moo_engine.tools.testing.expectations import CLOSED, NOTHING, Expectation, difference, match, parse_expectation
from moo_engine.tools.testing.sandbox import TickRation, sandbox
from moo_engine.views.data import Failure, Notice, Said, Span, Text, Transcript, View
from moo_engine.views.errors import CellError, ShellError
from moo_engine.views.sources import line_heading
from moo_engine.views.spelling import did_you_mean
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.session import Session
from moo_engine.world import events
from moo_engine.world.language import core_for
from moo_engine.world.server import Server

TICKS = 3_000_000
_SECONDS = 15  # For each TICKS; it stops loops whose every tick is slow. nbgrader gives a cell 30.
_COMMENT = re.compile(r'\s*(?:#(?:\s.*)?|"[#\s]*(?:BEGIN|END) [A-Z ]+";?\s*)')  # A comment, or a marker of nbgrader's.
_WAIT = re.compile(r"\s*@wait\s+([0-9.]+)\s*")  # As transcripts write it.
_LASTING = (
    "world",
    "resume",
    "save",
    "export",
    "edit",
    "play",
    "test",
)  # Magics whose effect reaches outside the test.
_MOST_RECALLED = 20


class Comment(NamedTuple):
    line: int


def run_test(shell: Shell, name: str, body: Body, ticks: int = TICKS) -> int:
    """Returns how many checks it made. Raises CellError if it fails."""
    aftermath = Aftermath(shell)
    with sandbox(shell.session) as session, shell.supervisor.watching(session):
        aftermath.follow(session)
        trial = _Trial(shell, session, ticks)
        try:
            with trial.shell.using(session):
                trial.run_body(body)
            return trial.checks
        except CellError as error:
            aftermath.keep(trial.shell.conversation.last_failure)
            failure = trial.explained(error.failure)
            takes_back = error.takes_back
    shell.check_interrupt()
    shell.conversation.last_failure = trial.shell.conversation.last_failure or shell.conversation.last_failure
    for view in trial.recorder.views:
        shell.show(view)
    lines = [Span(f"Test failed: {name}", "error"), *failure.lines]
    raise CellError(Failure("Test failed", f"{name}: {failure.summary}", lines), takes_back=takes_back)


def is_testing(shell: Shell) -> bool:
    return isinstance(shell.supervisor, _Trial)


class _Recorder(FrontEnd):
    def __init__(self) -> None:
        self.said: list[Said] = []
        self.views: list[View] = []  # From magics such as %show, for whoever has to mend the test.

    def show(self, view: View) -> None:
        if isinstance(view, Transcript):
            self.said += view.lines
        elif not isinstance(view, Notice | Failure):
            self.views.append(view)


class TestSplitter(cells.Splitter):
    """`is_player` tells an expectation from a prompt's input, where it is not indented."""

    takes_pastes = False  # A mistyped expectation must be an error, and not a command.

    def __init__(
        self, body: str, is_player: Callable[[str], bool], prompted: Callable[[], str | None],
        new_nesting: Callable[[], Nesting],
    ) -> None:  # fmt: skip
        super().__init__(body, lambda name: True, prompted, new_nesting)
        self._is_player = is_player

    def _addressed(self, line: str, place: int) -> Any:
        if _COMMENT.fullmatch(line):
            return Comment(place)
        if wait := _WAIT.fullmatch(line):
            return cells.MagicCall("wait", wait[1], place)
        expectation = parse_expectation(line, place)
        if expectation and (expectation.is_indented or self._prompted() is None or self._is_player(expectation.who)):
            return expectation
        return super()._addressed(line, place)


class _Trial(Supervisor):
    def __init__(self, outer: Shell, session: Session, ticks: int) -> None:
        self.recorder = _Recorder()
        self.shell = Shell(self.recorder, supervisor=self)
        self._outer, self._session, self._namespace, self.shell.cell = outer, session, session.namespace, outer.cell
        self.shell.debugger = outer.debugger if session.server is outer.session.server else None
        self.checks, self._had_chain = 0, outer.namespace.simulation.chain_was_cut
        self._ticks, self._allowance = ticks, TickRation(session.server.task.meter, ticks)
        self._seconds = _SECONDS * max(1, ticks // TICKS)
        self._deadline, self._is_late = monotonic() + self._seconds, False
        self._step: cells.Piece | None = None
        self._failed: list[events.TaskFailed] = []
        self._unfinished: list[tuple[int, Server, int]] = []  # The line of some code, and the task that it left.
        self._recalled: list[Said] = []  # The conversation up to the last step that went well.
        self._known = {name.lower() for name in session.namespace.players()}
        for member in session.members().values():
            member.server.watchers.append(self._watch)

    def run_body(self, body: Body) -> None:
        splitter = TestSplitter(
            body.text, self.shell.is_connected, self.shell.still_prompted, self._namespace.presentation.nesting
        )
        pieces: Iterator[cells.Piece | Expectation | Comment] = iter(splitter)
        expected: dict[str, list[Expectation]] = {}
        with self._allowance:
            for piece in pieces:
                piece = piece._replace(line=piece.line + body.line)
                if isinstance(piece, Expectation):
                    lines = expected.setdefault(piece.who.lower(), [])
                    self._admit(piece, lines)
                    lines.append(piece)
                elif not isinstance(piece, Comment):
                    self._judge(expected)
                    expected, self._step = {}, piece
                    self._take_step(piece, splitter)
            self._judge(expected)
        if self._step is None:
            raise ShellError("There is nothing in this test.", "Its lines go under %%test, in the same cell.")
        if self._namespace.simulation.chain_was_cut and not self._had_chain:
            raise ShellError("Tasks keep starting others with no delay, and never stop.")
        for line, server, task_id in self._unfinished:
            if server.scheduler.find(task_id):
                raise ShellError(f"Line {line + 1}:  This code is still waiting, so the rest of it never ran.")

    def will_execute(self, program: Program, line: int) -> None:
        if isinstance(self._step, cells.Code):
            refuse_idle_comparison(program, line)

    def claims_waiting(self, task_id: int) -> bool:
        self._unfinished.append((self.shell.line, self._session.server, task_id))
        return True

    def explained(self, failure: Failure) -> Failure:
        hint = "%%test NAME --ticks N allows more."
        if self._is_late:
            summary = f"The test ran for more than {self._seconds} seconds."
            return Failure(failure.name, summary, [*self._heading(), Span(summary, "error"), Span(hint, "hint")])
        lines = list(failure.lines)
        if self._allowance.is_spent:
            lines.append(Span(f"A test may use {self._ticks:,} ticks in all. Does a loop never end? {hint}", "hint"))
        elif self._recalled:
            lines.append(Span("Before that:", "dim"))
            for said in self._recalled:
                form = "{}> {:.200}" if said.kind == "typed" else "  {}: {:.200}"
                lines.append(Span("    " + form.format(said.who, said.text), "dim"))
        return failure._replace(lines=lines)

    def _watch(self, event: events.Event) -> None:
        if isinstance(event, events.TaskFailed):
            self._failed.append(event)
            return
        if isinstance(event, events.Closed):
            event = events.Sent(event.player, event.label, CLOSED, "server")
        elif isinstance(event, events.Polled):
            self._is_late = monotonic() > self._deadline and not self.shell.debugger
            if self._is_late or self._outer.is_interrupted:
                self.shell.interrupt()
            elif self._outer.session.tcp:
                self._outer.session.server.stand_aside(0)
        self.shell.conversation.watch(event)

    def _take_step(self, piece: cells.Piece, splitter: cells.Splitter) -> None:
        who = piece.who if isinstance(piece, cells.Typed) else None
        if who and not self.shell.is_connected(who):
            if core_for(self._namespace.simulation).find_player(who) is None:
                raise self._stranger(who, piece.line, "cannot type")
            with self.shell.conversation.muted():
                self._session.connect(who)
        view = self.shell.run_piece(piece, splitter.is_done)
        self._outer.check_interrupt()
        self.shell.check_interrupt()
        self.shell.conversation.flush()
        self._known.update([name.lower() for name in self._namespace.players()])
        if view and isinstance(piece, cells.MagicCall | cells.Question):
            self.shell.show(view)

    def run_piece(self, piece: cells.Piece, run: Callable[[], View | None]) -> View | None:
        if isinstance(piece, cells.MagicCall):
            magic = find_magic(self._namespace.magics(), piece.name)
            if magic.name in _LASTING or (magic.group == "other worlds" and magic.name != "link"):
                hint = (
                    "A line holding only a period ends a test." if magic.name == "test" else "Put it before the test."
                )
                raise ShellError(f"Line {piece.line + 1}:  {magic.title} cannot be used inside a test.", hint)
            self.checks += magic.name == "assert"
        return run()

    def _admit(self, expectation: Expectation, above: list[Expectation]) -> None:
        """`above` has what the same player is to see before it."""
        expectation.validate()
        who, where = expectation.who, f"Line {expectation.line + 1}:  "
        if self._step is None:
            raise ShellError(
                f"{where}Nothing has happened yet for {who} to see.", "Put this under a typed line or code."
            )
        if who.lower() not in self._known and all(said.who.lower() != who.lower() for said in self.recorder.said):
            raise self._stranger(who, expectation.line, "sees nothing")
        if above and (expectation.says(NOTHING) or above[0].says(NOTHING)):
            raise ShellError(f"{where}{who} cannot see both {NOTHING} and something.")

    def _stranger(self, who: str, line: int, consequence: str) -> ShellError:
        hint = did_you_mean(who, self._namespace.players(), "{}") or f"Put %connect {who} above it."
        return ShellError(f"Line {line + 1}:  {who} is not connected, and so {consequence}.", hint)

    def _judge(self, expected: dict[str, list[Expectation]]) -> None:
        """Compare what the last step led to with the lines under it."""
        said, failed, self.recorder.said, self._failed = self.recorder.said, self._failed, [], []
        self.checks += len(expected)
        diff: list[Text] = []
        surprised, spelled_out = [], list[tuple[Expectation, str]]()
        for who, lines in expected.items():
            seen = [each.text for each in said if each.who.lower() == who and each.kind != "typed"]
            if (matched := match(lines, seen)) is None:
                surprised.append(lines[0].who)
                diff += difference(lines, seen)
            spelled_out += matched or ()
        diff = [Span("(- expected, + seen)", "dim"), *diff] if diff else []
        for event in failed:
            message = event.failure.message
            mention = next(((each, line) for each, line in spelled_out if each.spells_out(message.strip(), line)), None)
            if mention is None or self._allowance.is_spent:
                self.shell.conversation.last_failure = event.failure
                error = self._namespace.presentation.task_failure(event.failure, event.player)
                raise CellError(Failure(error.name, message, [*self._heading(), *error.lines, *diff]))
            spelled_out.remove(mention)
        if diff:
            summary = f"{' and '.join(surprised)} did not see what was expected"
            raise CellError(Failure("Difference", summary, [*self._heading(), *diff]))
        self._recalled = [*self._recalled, *said][-_MOST_RECALLED:]

    def _heading(self) -> list[Text]:
        if self._step is None:
            return []
        first, more, _ = cells.text_of(self._step).strip().partition("\n")
        return [[*line_heading(self.shell.cell, self._step.line + 1, first), first + (" ..." if more else "")]]
