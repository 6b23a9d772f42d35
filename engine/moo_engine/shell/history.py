"""Undo and checkpoints."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from moo_engine.db.journal import Mark
from moo_engine.shell.errors import CellError, ShellError
from moo_engine.shell.progress import job
from moo_engine.shell.session import Moment
from moo_engine.shell.views import Failure, Span

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell

MOST_UNDOS = 200


class History:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._undos: deque[tuple[Moment, str]] = deque(maxlen=MOST_UNDOS)  # Each with the text that then ran.
        self.checkpoints: dict[str, Moment] = {}  # Oldest first.
        self._recording = True

    @contextmanager
    def step(self, text: str) -> Iterator[Moment]:
        """Run something that `%undo` takes back as one, if it changes anything."""
        before = self._shell.session.moment()
        self._recording = True
        try:
            yield before
        finally:
            if self._recording and (before.session is not self._shell.session or before.session.differs_from(before)):
                self._undos.append((before, text))
            self._recording = False  # A step around this one has nothing left to record.
            for moment in *self.checkpoints.values(), before.session.opening:
                _shorten(moment.snapshot.mark)

    @contextmanager
    def cell(self, text: str) -> Iterator[Moment]:
        """A step that leaves no trace if it ends in a syntax error."""
        undos, checkpoints = self._undos.copy(), dict(self.checkpoints)
        with self.step(text) as before:
            try:
                yield before
            except CellError as error:
                if not error.takes_back:
                    raise
                self._undos, self.checkpoints = undos, checkpoints
                raise CellError(self._take_back(before, error.failure)) from None

    def _take_back(self, before: Moment, failure: Failure) -> Failure:
        shell, notes = self._shell, []
        if before.session.was_shared_since(before):
            notes.append("Other players have acted since this cell began, so what it did before the error stands.")
        elif before.session is not shell.session or before.session.differs_from(before):
            self.go_to(before)
            notes.append("All that this cell did has been taken back.")
        if shell.irrevocable:
            notes.append(f"It had already {' and '.join(shell.irrevocable)}, which cannot be taken back.")
        return failure._replace(lines=[*failure.lines, *[Span(note, "dim") for note in notes]])

    def undo(self) -> str:
        """Go back one step, and return the text that is undone."""
        if not self._undos:
            raise ShellError("There is nothing to undo.")
        moment, text = self._undos[-1]
        self.go_to(moment)
        self._undos.pop()
        self._recording = False
        return text

    def go_to(self, moment: Moment) -> None:
        if moment.session.was_shared_since(moment):
            raise ShellError(
                "Others have changed this world since then, and going back would take back what they did.",
                "%diff shows what has changed.",
            )
        self._shell.enter(moment.session)
        with job(self._shell.front.progress, "Going back"):
            moment.session.return_to(moment)


def _shorten(mark: Mark) -> None:
    """Have a long-lived mark skip the later ones, so that they can be freed."""
    while (following := mark.following) and following.following:
        for number, original in following.before.items():
            mark.before.setdefault(number, original)
        mark.following = following.following
