"""The store, if any, that a session's world is written through to."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from sys import intern
from tempfile import TemporaryDirectory

from moo_engine.formats import FormatError, full_name, recent
from moo_engine.formats.recent import Recent
from moo_engine.formats.serving import holding
from moo_engine.formats.store.changes import VARIABLE
from moo_engine.formats.store.file import MAKER, OTHERS
from moo_engine.formats.store.keeper import Keeper
from moo_engine.formats.worlds import recall, seen_by
from moo_engine.values.types import SYSTEM, Value
from moo_engine.views.namespace import Namespace
from moo_engine.world.runner import Snapshot
from moo_engine.world.weights import MEGABYTE, weigh

_PLAYERS, _SEEN = "simulated players", "files seen"
MOST_VARIABLE_BYTES = 32 * MEGABYTE


class Autosave:
    """A world opened from a store is kept there, and a served one beside its file. A terminal or a notebook
    keeps any other in the user's data folder, once it has changed.
    """

    def __init__(self, namespace: Namespace, name: str, opening: Callable[[], Snapshot]) -> None:
        self.source = full_name(name)  # What the world was first opened from, before any `%resume`.
        self.is_resumed = False
        self.returning: list[str] = []  # The simulated players of a resumed world. The current one is first.
        self._earlier_names: list[str] = []
        self.keeper: Keeper | None = None
        self.is_own_choice = False  # The user did not name the store, so they must be told of it.
        self.owner = ""  # Whose `%resume` is to find it.
        self._namespace, self._server, self._opening = namespace, namespace.server, opening
        self._recent: Recent | None = None
        self._seen: tuple[object, str] = None, ""  # What the world has read and written, and that as JSON.
        self._committed = 0  # The keeper's count of changes, when they were last known to be on the disk.
        self._left: tuple[Path, str, object] | None = None  # The store at `release`, its origin, and its state.
        self._warnings: list[str] = []
        self._variables: dict[str, Value] = {}  # As they were when last weighed.
        self._too_large: set[str] = set()
        self._scratch: TemporaryDirectory[str] | None = None

    @property
    def path(self) -> Path | None:
        return self.keeper.path if self.keeper else self._left[0] if self._left else None

    def is_in(self, path: str | Path) -> bool:
        return self.keeper is not None and Path(path).expanduser().resolve() == self.keeper.path.resolve()

    def keep_work(self, owner: str) -> None:
        self.owner = owner
        if self.keeper is None:
            self._server.callbacks.rests.append(self._start_if_changed)

    def resume(self, earlier: Recent, facts: Mapping[str, Value]) -> None:
        self.source, self.is_resumed, self._earlier_names = earlier.world, True, earlier.names
        self.returning = str(facts.get(_PLAYERS, "")).split()
        seen = json.loads(str(facts.get(_SEEN, "{}")))
        recall(self._server.db, {Path(place): contents for place, contents in seen.items()})

    def share(self) -> None:
        """Other people are about to work in the store."""
        if self.keeper:
            self.keeper.worker = OTHERS

    def checkpoint(self) -> bool:
        """What `dump_database()` does while the world is served from a shell."""
        try:
            if self.keeper:
                self.keeper.flush()
        except FormatError:
            return False
        return True

    def _facts(self) -> dict[str, Value]:
        """What an automatic copy keeps besides the world."""
        namespace = self._namespace
        players = sorted(namespace.players(), key=lambda name: name != namespace.current)
        variables = {VARIABLE + name: value for name, value in self._variables_to_keep().items()}
        if (seen := seen_by(self._server.db)) is not self._seen[0]:
            self._seen = seen, json.dumps({str(place): contents for place, contents in seen.items()})
        return variables | {_PLAYERS: intern(" ".join(players)), _SEEN: self._seen[1]}

    def _variables_to_keep(self) -> dict[str, Value]:
        """A huge one, which a runaway loop leaves, would take minutes to store, and could fill a browser's storage."""
        now, before = self._namespace.variables, self._variables
        for name in [name for name, value in now.items() if before.get(name) is not value]:
            self._too_large.discard(name)
            if weigh([now[name]], {}) > MOST_VARIABLE_BYTES:
                self._too_large.add(name)
                limit = f"{MOST_VARIABLE_BYTES // MEGABYTE} MB"
                self._warnings.append(f"The variable {name} holds over {limit}, so %resume will not bring it back.")
        self._variables = dict(now)
        return {name: value for name, value in now.items() if name not in self._too_large}

    def _known_names(self) -> list[str]:
        """The names that cells could use in it after a `%resume`, less those that it was opened with."""
        system, then = self._server.db.objects.get(SYSTEM), self._opening().mark.original(SYSTEM)
        defined = {*system.defined} - {*(then or system).defined} if system else ()
        variables = self._namespace.variables if self.is_own_choice else self._namespace.bound()
        return sorted({*variables, *[f"${name.lower()}" for name in defined], *self._earlier_names})

    def move_to(self, store: Path, origin: str, *, fresh: bool = False, worker: int = OTHERS) -> Path | None:
        """Keep the world in a new store from now on. Returns the new name of what was there. Raises FormatError."""

        with holding(store) as file:
            old = file.set_aside() if fresh and store.exists() else None
            self.release()
            self._stop_watching()
            self.keeper, self.is_own_choice, self._left = (
                Keeper(self._server, file, origin=origin, worker=worker),
                False,
                None,
            )
            self._committed = -1
        return old

    def move_to_scratch(self) -> None:
        """Keep the world in a store that goes when this does."""

        self._scratch = TemporaryDirectory(prefix="moolab-", ignore_cleanup_errors=True)
        self.move_to(Path(self._scratch.name, "test.moodb"), "")

    def commit(self) -> list[str]:
        """Call after each cell. Returns what the user must be warned of."""
        server = self._server
        if self.keeper is None and self._left:
            self._return()
        server.rest()
        try:
            if keeper := self.keeper:
                if self.is_own_choice:
                    keeper.note(self._facts())
                if keeper.changes != self._committed or not self.is_own_choice:  # Variables need not be waited for.
                    keeper.flush(lambda: server.task.meter.interrupted)
                self._remember(keeper)
                self._warnings += keeper.take_news()
        except FormatError as error:
            self._warnings.append(f"Not saved: {error}. The store holds its last good state; %save PATH makes a copy.")
        warnings, self._warnings = self._warnings, []
        return warnings

    def _remember(self, keeper: Keeper) -> None:
        has_changed, self._committed = keeper.changes != self._committed, keeper.changes
        if self.owner and (has_changed or self._recent):
            now = Recent(keeper.path.resolve(), self.owner, self.source, self._known_names())
            if now != self._recent:
                recent.remember(now)
            elif has_changed:
                recent.refresh(now)
            self._recent = now

    def release(self) -> None:
        """Let others write the store. If it cannot be brought up to date, raise FormatError and keep it."""
        if keeper := self.keeper:
            keeper.flush()
            self._remember(keeper)
            keeper.close()
            self.keeper, self._left = None, (keeper.path, keeper.origin, _state_of(keeper.path))

    def _return(self) -> None:
        """`%undo` has brought this world back. It must not replace what was stored meanwhile."""
        assert self._left is not None
        (path, origin, state), is_own_choice = self._left, self.is_own_choice
        try:
            if _state_of(path) != state:
                raise FormatError(path, "it has changed since this world was last in it")
            self.move_to(path, origin, worker=MAKER if is_own_choice else OTHERS)
            self.is_own_choice = is_own_choice
        except FormatError as error:
            self._left = None
            self._start()
            self._warnings.append(f"{error}. This world is kept in {self.path or 'no store'} instead.")

    def _start_if_changed(self) -> None:
        server, then = self._server, self._opening()
        # A notebook's variables are lost at each restart. In a terminal, a sum is not worth a file.
        has_variables = self.owner != recent.SHELL and server.variables.keys() - self._namespace.bound().keys()
        if then.mark.originals() or len(server.scheduler) != len(then.scheduler) or has_variables:
            self._start()

    def _stop_watching(self) -> None:
        with suppress(ValueError):
            self._server.callbacks.rests.remove(self._start_if_changed)

    def _start(self) -> None:

        self._stop_watching()
        try:
            recent.remove_old_copies()
            self.move_to(recent.new_copy(self.owner or recent.SHELL, self.source), "", worker=MAKER)
            self.is_own_choice = True
        except (FormatError, OSError) as error:
            self._warnings.append(f"This work cannot be kept ({error}), so %save it yourself.")


def _state_of(path: Path) -> object:
    """SQLite counts commits in a file's header."""
    try:
        with path.open("rb") as file:
            return file.read(100), os.fstat(file.fileno()).st_mtime_ns
    except OSError:
        return None
