"""What each language gives the shell, and opening a world with it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from moo_engine.analysis.completion import Item, items_for
from moo_engine.analysis.cursor_context import CursorContext
from moo_engine.api import open_server
from moo_engine.formats import is_store
from moo_engine.formats.recent import Recent
from moo_engine.formats.serving import open_store
from moo_engine.formats.store.file import MAKER, OTHERS
from moo_engine.platform.system import can_write
from moo_engine.syntax.cells import Code
from moo_engine.syntax.magics import Magic
from moo_engine.workspace.console import Console
from moo_engine.workspace.session import Session
from moo_engine.world.language import language_named
from moo_engine.world.server import Server


class Workbench(NamedTuple):
    session: Callable[[Server, str, str], Session]  # Given the world's name and encoding.
    items_for: Callable[[CursorContext], Iterable[Item]] = items_for  # What completion offers.
    adapt: Callable[[Magic], Magic] = lambda magic: magic  # Gives the magic that does that one's job here.
    # Runs as much of some code as is not plain statements, and returns the rest.
    take_definitions: Callable[[Console, Code], Code | None] = lambda shell, piece: piece


def workbench_of(server: Server) -> Workbench:
    workbench: Workbench = language_named(server.dialect.name).workbench()
    return workbench


def open_session(
    name: str, dialect: str | None = None, encoding: str = "utf-8", *, keeps: bool = True, worker: int = OTHERS,
    resumed: Recent | None = None,
) -> Session:  # fmt: skip
    """A session that is not yet started. Unless it `keeps` its changes, a store is only read. Raises FormatError."""
    is_kept = keeps and is_store(name)
    path = Path(name).expanduser().absolute() if is_kept else None
    if not (path and can_write(path) and can_write(path.resolve().parent)):
        server = open_server(name, dialect, encoding)
        if is_kept:
            server.notes.append(f"{name} is read-only, so changes are not written to it.")
        return workbench_of(server).session(server, name, encoding)
    is_automatic = resumed is not None and resumed.is_automatic
    server, keeper, _, facts = open_store(path, dialect, encoding, worker=MAKER if is_automatic else worker)
    session = workbench_of(server).session(server, resumed.world if resumed and is_automatic else name, encoding)
    session.autosave.keeper, session.autosave.is_own_choice = keeper, is_automatic
    if resumed:
        session.autosave.resume(resumed, facts)
    return session
