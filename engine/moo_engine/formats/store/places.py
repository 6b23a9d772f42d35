"""Which store a world is kept in, and opening a world along with its store."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from moo_engine.formats.files import FormatError
from moo_engine.formats.store.codec import holds_world
from moo_engine.formats.store.file import Busy, StoreFile, fact
from moo_engine.formats.store.keeper import Keeper
from moo_engine.formats.store.reading import read_store
from moo_engine.formats.worlds import built_in_worlds, chosen_dialect, is_store, load, reporting
from moo_engine.world.server import Server
from moo_engine.world.servers import server_for

ENDING = ".moodb"


class Kept(NamedTuple):
    server: Server  # Not yet started.
    keeper: Keeper
    is_resumed: bool


class Diverged(FormatError):
    """The store beside a world was not made from that world as it is now."""


def data_folder() -> Path:
    """Where work is kept that has no place of its own."""
    from platformdirs import user_data_path

    folder = user_data_path("moolab", appauthor=False) / "worlds"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def store_beside(world: str) -> Path:
    """Where a served world is kept: `x.moodb` for `x.db`. A built-in world's is in the current folder."""
    path = Path(os.path.abspath(os.path.expanduser(world)))
    store = path.with_name((path.stem if path.is_file() else path.name) + ENDING) if path.name else path / ENDING
    if os.access(store.parent, os.W_OK):
        return store
    return data_folder() / f"{store.stem}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}{ENDING}"


def unused(path: Path) -> Path:
    """`path`, or the first of `x-2.moodb`, `x-3.moodb`... that no one has."""
    choices = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(each for each in choices if not (each.exists() or is_being_written(each)))


def is_being_written(store: Path) -> bool:
    try:
        StoreFile(store).close()
    except Busy:
        return True
    return False


def shell_store(world: str) -> Path:
    """A new name for a shell to keep its work on `world` under."""
    return unused(data_folder() / f"shell-{time.strftime('%Y%m%d-%H%M%S')}-{_label(world)}{ENDING}")


def latest_shell_store(world: str | None = None) -> Path | None:
    """The store that a shell last worked in: on `world`, or on any."""
    name = re.compile(rf"shell-\d+-\d+-{re.escape(_label(world)) if world else '.*'}(-\d+)?\{ENDING}")
    stores = [path for path in data_folder().iterdir() if name.fullmatch(path.name)]
    return max(stores, key=lambda path: path.stat().st_mtime_ns, default=None)


def _label(world: str) -> str:
    return re.sub(r"\W+", "_", Path(os.path.abspath(world)).stem)[:40]


def origin_of(world: str) -> str:
    """What tells whether a world's file or source tree has changed. A new release's built-in world has not."""
    if world in built_in_worlds():
        return world
    path, digest = Path(world).expanduser(), hashlib.sha256()
    files = sorted([*path.glob("**/*.moo"), *path.glob("*.json")]) if path.is_dir() else [path]
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            digest.update(os.fsencode(file.relative_to(path)) + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def comes_from(store: Path, origin: str) -> bool:
    return holds_world(store) and fact(store, "origin") == [origin]


def set_aside(file: StoreFile) -> Path | None:
    """Give whatever has the store's name another, which is returned."""
    if not file.path.exists():
        return None
    if holds_world(file.path):
        with suppress(FormatError):
            fact(file.path, "origin")  # Reading it finishes any commit that a kill cut short.
    return file.path.rename(unused(file.path.with_stem(f"{file.path.stem}-old")))


def open_store(path: Path, dialect: str | None = None, *, simulated: bool = True) -> Kept:
    """The world in a store, which its changes are written through to. Raises FormatError."""
    with holding(path) as file:
        return _resume(file, dialect, simulated)


def open_to_serve(
    world: str, dialect: str | None, encoding: str, store: Path | None = None, *, fresh: bool = False
) -> Kept:
    """A world as its store has it, or as its file has it if there is no store yet. Raises FormatError."""
    if is_store(world):
        if store or fresh:
            raise FormatError(world, "this is a store already, so --store and --fresh do not apply")
        return open_store(Path(world).expanduser(), dialect, simulated=False)
    store = store or store_beside(world)
    if world not in built_in_worlds() and not os.path.exists(os.path.expanduser(world)):
        load(world)  # Which says what is wrong.
    with holding(store) as file:
        origin = origin_of(world)
        if not fresh and comes_from(store, origin):
            return _resume(file, dialect, False)
        server = server_for(load(world, dialect, encoding), simulated=False)
        if store.exists() and not fresh:
            if not holds_world(store):
                raise FormatError(store, "this is not a moolab store; move it, or name another file with --store")
            raise Diverged(store, f"this store was not made from {world} as it is now")
        if old := set_aside(file):
            server.notes.append(f"The earlier {store.name} is now {old}.")
        return Kept(server, Keeper(server, file, origin=origin), False)


def _resume(file: StoreFile, dialect: str | None, simulated: bool) -> Kept:
    with reporting(file.path, "read"):
        stored = read_store(file.path, chosen_dialect(file.path, dialect))
    server = server_for(stored.image, simulated=simulated)
    return Kept(server, Keeper(server, file, stored), True)


@contextmanager
def holding(path: Path) -> Iterator[StoreFile]:
    """The right to write a store, which is given up if the block fails."""
    file = StoreFile(path)
    try:
        yield file
    except BaseException:
        file.close()
        raise
