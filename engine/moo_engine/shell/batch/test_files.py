"""Runs a script or a notebook for its tests, going on past those that fail."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, chdir, nullcontext
from pathlib import Path
from time import perf_counter
from typing import Literal, NamedTuple

from moo_engine.compiler.routine import Routine
from moo_engine.formats.documents import NOTEBOOK, Cell, Document
from moo_engine.formats.objdef import is_objdef
from moo_engine.platform.background import later
from moo_engine.project.building import BUILT
from moo_engine.project.watching import project_of
from moo_engine.shell.shell import Shell, Supervisor
from moo_engine.syntax import cells
from moo_engine.syntax.strings import unquoted
from moo_engine.tools.testing.coverage import Coverage
from moo_engine.views.data import Failure, Span, View
from moo_engine.views.errors import CellError, ShellError, unexpected_errors
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.session import Session
from moo_engine.workspace.written import written_verbs


class TestCase(NamedTuple):
    """A test or an assertion; or, as an "error", whatever else stopped a file."""

    path: str
    name: str
    outcome: Literal["passed", "failed", "error"]
    seconds: float = 0.0
    cell: int = 0
    line: int = 0
    failure: Failure | None = None


def timed_out(seconds: float) -> Failure:
    return ShellError(f"This did not end within {seconds:g} seconds.", "--timeout SECONDS allows longer.").failure


def stopped(failure: Failure) -> Failure:
    return failure._replace(lines=[*failure.lines, Span("The rest of this file was not run.", "dim")])


class Silent(FrontEnd):
    def show(self, view: View) -> None:
        pass


class ProjectCoverage(Coverage):
    """A verb in a project's file is one verb, whichever file's tests reach it."""

    def __init__(self) -> None:
        super().__init__()
        self._included: set[Path] = set()
        self._home = Path.cwd()  # Each file runs in its own folder.

    def include_project(self, session: Session) -> None:
        if (project := project_of(session)) and project.folder not in self._included:
            self._included.add(project.folder)
            running = self.path
            for verb, place in project.verbs():
                self.path = os.path.relpath(place.path, self._home)
                self.include(session.namespace, verb, 0, place.code_line - 1)
            self.path = running

    def _key(self, namespace: Namespace, routine: Routine) -> tuple[str, ...]:
        key = super()._key(namespace, routine)
        origin, built = routine.program.origin, namespace.server.ledger.all(BUILT).values()
        is_in_file = origin and is_objdef(origin[0]) and any(each.number is routine.definer for each in built)
        return ("", *key[1:]) if is_in_file else key


class DocumentRunner(Supervisor):
    """For one document. `timeout` is for each test, and for each other piece of a cell."""

    def __init__(
        self, world: tuple[str, str | None, str], report: Callable[[TestCase], None], coverage: ProjectCoverage | None,
        timeout: float, selects: Callable[[str], bool] | None = None,
    ) -> None:  # fmt: skip
        self.shell = Shell(Silent(), *world, keeps_changes=False, supervisor=self)
        self._session: Session | None = None  # Once a piece has run in it.
        self._report, self._coverage, self._timeout = report, coverage, timeout
        self._path, self._now = "", Cell("")
        self._numbers: dict[int, int] = {}  # Of the cells, by the identity of their text.
        self._is_late = False
        self._selects = selects  # Given its name, whether a test is to run.

    def run_document(self, document: Document) -> None:
        self._path, self.shell.front.document = str(document.path), str(document.path.absolute())
        self._numbers = {id(cell.text): cell.number for cell in document.cells}
        if self._coverage:
            self._coverage.path = self._path
        with chdir(document.path.parent):
            try:
                for self._now in document.cells:
                    started = perf_counter()
                    failure = self.shell.run(self._now.text).failure
                    if self._is_late:
                        failure = timed_out(self._timeout)
                    elif self.shell.is_interrupted:
                        raise KeyboardInterrupt
                    if failure and (self._is_late or not self._now.may_fail):
                        self._record("outside any test", "error", started, self.shell.line, stopped(failure))
                        break
                else:
                    if (errors := self.shell.conversation.unexpected) and document.path.suffix.lower() != NOTEBOOK:
                        self._record(
                            "outside any test", "error", perf_counter(), self.shell.line, unexpected_errors(errors)
                        )
                if self._session:
                    with self._session.exclusive():
                        self.will_leave(self._session)
            finally:
                self.shell.close()

    def watching(self, session: Session) -> AbstractContextManager[None]:
        return self._coverage.watching(session.namespace) if self._coverage else nullcontext()

    def will_leave(self, session: Session) -> None:
        if not self._coverage:
            return
        self._coverage.include_project(session)
        for verb in written_verbs(session):
            text, line = (verb.program and verb.program.origin) or ("", 0)
            number = self._numbers.get(id(text))
            self._coverage.include(session.namespace, verb, number or 0, None if number is None else line)

    def run_piece(self, piece: cells.Piece, run: Callable[[], View | None]) -> View | None:
        alarm = later(self._timeout, self._give_up)
        try:
            if isinstance(piece, cells.MagicCall) and piece.name in ("test", "assert") and not self._now.may_fail:
                return self._run_case(piece, run)
            return run()
        finally:
            alarm.cancel()
            self._session = self.shell.session

    def _give_up(self) -> None:
        self._is_late = True
        self.shell.interrupt()

    def _run_case(self, call: cells.MagicCall, run: Callable[[], View | None]) -> View | None:
        is_test, started, failure = call.name == "test", perf_counter(), None
        name = test_name(call.arguments) if is_test else f"%assert {call.arguments}"
        if self._selects and not self._selects(name):
            return None
        try:
            with nullcontext() if is_test else self.watching(self.shell.session):
                run()
        except CellError as error:
            self.shell.check_interrupt()
            failure = error.failure
        self._record(name, "failed" if failure else "passed", started, call.line, failure)
        return None

    def _record(
        self, name: str, outcome: Literal["passed", "failed", "error"], started: float, line: int,
        failure: Failure | None,
    ) -> None:  # fmt: skip
        self._report(TestCase(self._path, name, outcome, perf_counter() - started, self._now.number, line + 1, failure))


def test_name(arguments: str) -> str:
    return unquoted(re.sub(r"(?:^|\s)--ticks[\s=]+\S+", "", arguments).strip()) or "a test with no name"
