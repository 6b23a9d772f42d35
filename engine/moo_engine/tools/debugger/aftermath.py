"""The objects as a failed test left them, for `%debug` to look at after they have been put back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from moo_engine.db.objects import Object
from moo_engine.runtime.task import Failed
from moo_engine.values.types import Obj
from moo_engine.workspace.console import Console
from moo_engine.workspace.session import Session


class Aftermath:
    """Make it before the test starts."""

    def __init__(self, shell: Console) -> None:
        self._shell, self._session = shell, shell.session
        self._start, self._is_copy = self._session.db.mark(), False
        self._records: dict[Obj, Object | None] = {}
        self._totals = self._session.db.max_object, self._session.db.players

    def follow(self, session: Session) -> None:
        """The test runs in `session`, which is a copy if the shell's world is being served."""
        if session is not self._session:
            self._session, self._start, self._is_copy = session, session.db.mark(), True

    def keep(self, failure: Failed | None) -> None:
        """Call it before the test's changes are taken back."""
        db = self._session.db
        if failure:
            self._records = {
                each: (record := db.objects.get(each)) and record.copy() for each in self._start.originals()
            }
            self._totals = db.max_object, db.players
            self._shell.conversation.scene = failure, self._revisited

    @contextmanager
    def _revisited(self) -> Iterator[None]:
        """All that is done to objects meanwhile is taken back."""
        db = self._session.db
        with self._shell.using(self._session), db.trial():
            if self._is_copy:  # Nothing has touched it since, except perhaps an interrupt at an earlier visit.
                self._session.server.task.meter.interrupted = False
            else:
                db.restore(self._start)
            db.put_records({number: record and record.copy() for number, record in self._records.items()})
            db.max_object, db.players = self._totals
            yield
