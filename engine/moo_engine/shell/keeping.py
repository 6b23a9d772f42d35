"""The store, if any, that a session's world is written through to."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from moo_engine.formats import FormatError

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

    from moo_engine.formats.store.keeper import Keeper
    from moo_engine.shell.session import Session


class Keeping:
    """A world opened from a store is kept there, and a served one beside its file. A terminal keeps any other
    in the user's data folder, once it has changed.
    """

    def __init__(self, session: Session) -> None:
        self.keeper: Keeper | None = None
        self.is_own_choice = False  # The user did not name the store, so they must be told of it.
        self._session = session
        self._left: tuple[Path, str, object] | None = None  # The store at `release`, its origin, and its state.
        self._warnings: list[str] = []
        self._scratch: TemporaryDirectory[str] | None = None

    @property
    def path(self) -> Path | None:
        return self.keeper.path if self.keeper else self._left[0] if self._left else None

    def is_in(self, path: str | Path) -> bool:
        return self.keeper is not None and Path(path).expanduser().resolve() == self.keeper.path.resolve()

    def keep_work(self) -> None:
        if self.keeper is None:
            self._session.server.on_rest = self._start_if_changed

    def move_to(self, store: Path, origin: str, *, fresh: bool = False) -> Path | None:
        """Keep the world in a new store from now on. Returns the new name of what was there. Raises FormatError."""
        from moo_engine.formats.store.keeper import Keeper
        from moo_engine.formats.store.places import holding, set_aside

        with holding(store) as file:
            old = set_aside(file) if fresh else None
            self.release()
            self.keeper, self.is_own_choice, self._left = Keeper(self._session.server, file, origin=origin), False, None
        return old

    def move_to_scratch(self) -> None:
        """Keep the world in a store that goes when this does."""
        from tempfile import TemporaryDirectory

        self._scratch = TemporaryDirectory(prefix="moolab-", ignore_cleanup_errors=True)
        self.move_to(Path(self._scratch.name, "test.moodb"), "")

    def commit(self) -> list[str]:
        """Call after each cell. Returns what the user must be warned of."""
        server = self._session.server
        if self.keeper is None and self._left:
            self._return()
        server.rest()
        try:
            if self.keeper:
                self.keeper.flush(lambda: server.task.meter.interrupted)
        except FormatError as error:
            self._warnings.append(f"Not saved: {error}. The store holds its last good state; %save PATH makes a copy.")
        warnings, self._warnings = self._warnings, []
        return warnings

    def release(self) -> None:
        """Let others write the store. If it cannot be brought up to date, raise FormatError and keep it."""
        if keeper := self.keeper:
            keeper.flush()
            keeper.close()
            self.keeper, self._left = None, (keeper.path, keeper.origin, _state_of(keeper.path))

    def _return(self) -> None:
        """`%undo` has brought this world back. It must not replace what was stored meanwhile."""
        assert self._left is not None
        (path, origin, state), is_own_choice = self._left, self.is_own_choice
        try:
            if _state_of(path) != state:
                raise FormatError(path, "it has changed since this world was last in it")
            self.move_to(path, origin)
            self.is_own_choice = is_own_choice
        except FormatError as error:
            self._left = None
            self._start()
            self._warnings.append(f"{error}. This world is kept in {self.path or 'no store'} instead.")

    def _start_if_changed(self) -> None:
        server, then = self._session.server, self._session.opening.snapshot
        if then.mark.originals() or len(server.scheduler) != len(then.scheduler):
            self._start()

    def _start(self) -> None:
        from moo_engine.formats.store.places import shell_store

        self._session.server.on_rest = None
        try:
            self.move_to(shell_store(self._session.name), "")
            self.is_own_choice = True
        except (FormatError, OSError) as error:
            self._warnings.append(f"This shell cannot keep its work ({error}), so %save it yourself.")


def _state_of(path: Path) -> object:
    """SQLite counts commits in a file's header."""
    try:
        with path.open("rb") as file:
            return file.read(100), os.fstat(file.fileno()).st_mtime_ns
    except OSError:
        return None
