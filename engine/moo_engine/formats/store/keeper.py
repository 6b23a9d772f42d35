"""Keeping a running world in its store."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from moo_engine.formats.files import FormatError, renamed
from moo_engine.formats.store.changes import VARIABLE, Changes, everything, pairs, still_of
from moo_engine.formats.store.committer import Committer
from moo_engine.formats.store.file import OTHERS, Replaced, StoreFile, unused
from moo_engine.formats.store.reading import StoredWorld
from moo_engine.world.image import WaitingTask
from moo_engine.world.runner import Runner


class Keeper:
    """Copies what changed whenever the server says that it is between tasks, for another thread to commit.

    Call its methods only between tasks, on the thread that has the world. With no `stored` to go
    on from, it replaces whatever `file` holds. It closes `file`.
    """

    def __init__(
        self, server: Runner, file: StoreFile, stored: StoredWorld | None = None, origin: str = "", worker: int = OTHERS
    ) -> None:
        self.path: Path = file.path
        self.worker = OTHERS if stored and stored.facts.get("worked_in") == OTHERS else worker  # Who makes the changes.
        self.changes = 0  # How often the world has been seen to change.
        self.report: Callable[[FormatError | None], None] = lambda failure: None  # See `Committer`.
        self.origin = stored.origin if stored else origin
        self._server, self._file = server, file
        self._writer = Committer(file, stored.entries if stored else None, self._report)
        self._tasks: dict[int, WaitingTask] = {}
        self._seen: dict[str, list[Any]] = {}
        self._last_glance: tuple[Any, ...] = ()
        self._stored_worker = 0
        self._news: list[str] = []
        self._notes: dict[str, Any] = (
            {name: value for name, value in stored.facts.items() if name.startswith(VARIABLE)} if stored else {}
        )
        if stored is None:
            self._keep_everything()
        else:
            self._tasks = {task.id: task for task in stored.image.tasks}
            server.db.take_unsaved()
            server.scheduler.unsaved = None
            self._changed_facts()
            self._seen |= {"connections": [*stored.image.connections], "stopped_at": [stored.image.stopped_at]}
        server.callbacks.rests.append(self.keep)
        server.callbacks.sizes.append(self._size)

    def keep(self) -> bool:
        """Returns whether the store is falling behind."""
        if self._writer.has_lost_file:
            self._writer.has_lost_file = False
            if isinstance(self._writer.failure, Replaced):
                self._move_away()
            self._keep_everything()
            return False
        db = self._server.db
        if not db.journal.unsaved and self._server.scheduler.unsaved == [] and self._glance() == self._last_glance:
            return False  # As after most commands.
        changes = Changes(self._changed_facts(), {}, self._changed_tasks())
        if db.journal.unsaved:
            for number in db.take_unsaved():
                changes.objects[number] = still_of(db.objects[number]) if number in db.objects else None
        if not changes:
            return False
        self.changes += 1
        if self._stored_worker != self.worker:
            changes.world["worked_in"] = self._stored_worker = self.worker
        return self._writer.add(changes)

    def note(self, facts: dict[str, Any]) -> None:
        """Store facts of the caller's own, in place of those that it gave last."""
        changed = {
            name: facts.get(name) for name in {*self._notes, *facts} if self._notes.get(name) is not facts.get(name)
        }
        self._notes = facts
        if changed:
            self._writer.add(Changes(changed))

    def _report(self, failure: FormatError | None) -> None:
        if isinstance(failure, Replaced):
            self._server.request_rest()
        else:
            self.report(failure)

    def _move_away(self) -> None:
        """What was put in the store's place is someone's work, and so is this world. Keep both."""
        try:
            file = StoreFile(unused(renamed(self.path, "-live")))
        except FormatError:
            return  # The writer fails again in a second, which brings this back.
        self._writer.close()
        self._file.close()
        replaced, self.path, self._file, self._writer = self.path, file.path, file, Committer(file, None, self._report)
        message = f"{replaced} was replaced while it was in use, and is left as it now is."
        self._news.append(f"{message} This world is kept in {self.path} from now on.")
        self._server.log(self._news[-1], True)
        self.changes += 1

    def take_news(self) -> list[str]:
        """What the log has been told, for a user who does not read that."""
        news, self._news = self._news, []
        return news

    def flush(self, give_up: Callable[[], bool] = lambda: False) -> None:
        """Wait until the world as it stands is on the disk. Raises FormatError."""
        for _ in range(2):
            self.keep()
            self._writer.flush(give_up)
            if not self._writer.has_lost_file:
                break
        if self._writer.failure:
            raise self._writer.failure

    def close(self) -> None:
        """Store the world as it stands, and let go of it even if that raises FormatError."""
        try:
            self.flush()
        finally:
            server = self._server
            server.callbacks.rests.remove(self.keep)
            server.callbacks.sizes.remove(self._size)
            server.scheduler.unsaved = None
            server.db.end_unsaved()
            self._writer.close()
            self._file.close()

    def _size(self) -> int | None:
        if not self.path.exists():
            self._writer.flush(lambda: False)  # The first copy is still being written.
        return self.path.stat().st_size if self.path.exists() else None

    def _keep_everything(self) -> None:
        server = self._server
        image = server.image()
        server.db.take_unsaved()
        server.scheduler.unsaved, self._tasks = [], {task.id: task for task in image.tasks}
        self._seen.clear()
        changes = everything(image)
        changes.world |= self._changed_facts() | self._notes | {"origin": self.origin, "worked_in": self.worker}
        self._writer.add(changes)

    def _changed_tasks(self) -> dict[int, WaitingTask | None]:
        scheduler, known = self._server.scheduler, self._tasks
        ids, scheduler.unsaved = scheduler.unsaved, []
        if ids is None:  # As after an undo.
            ids = [*known, *[task.id for task in scheduler.all()]]
            # Tasks that wake together run in the order that they are stored in, so they are all written again.
            times = {task.wakes for task in scheduler.all() if task is not known.get(task.id)}
            for task_id in [task.id for task in scheduler.all() if task.wakes in times]:
                known.pop(task_id, None)
        changed = {}
        for task_id in reversed(dict.fromkeys(reversed(ids))):  # By their latest arrivals.
            # A running cell's task ends with its kernel, so it must not come back with the world.
            task = None if task_id in self._server.awaited else scheduler.find(task_id)
            if task is not known.get(task_id):
                changed[task_id] = task
                if task is None:
                    del known[task_id]
                else:
                    known[task_id] = task
        return changed

    def _glance(self) -> tuple[Any, ...]:
        """All that the facts come from, in a form that is quick to compare."""
        server, db = self._server, self._server.db
        return db.max_object, db.players, server.clock.stopped_at, server.connections.changes, server.ledger.entries

    def _changed_facts(self) -> dict[str, Any]:
        server, db, self._last_glance = self._server, self._server.db, self._glance()
        stopped_at = server.clock.stopped_at if len(server.scheduler) else None
        changed: dict[str, Any] = {}
        for name, value in ("max_object", db.max_object), ("players", db.players), ("stopped_at", stopped_at):
            if self._differs(name, [value]):
                changed[name] = value
        if self._differs("connections", [*server.connections]):
            changed["connections"] = [[each.player, each.listener] for each in server.connections.newest_first()]
        if self._differs("names", [server.ledger.entries]):
            changed["names"] = pairs(server.ledger.entries.items())
        return changed

    def _differs(self, name: str, now: list[Any]) -> bool:
        then, self._seen[name] = self._seen.get(name), now
        return then != now
