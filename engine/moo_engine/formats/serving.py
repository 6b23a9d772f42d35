"""Which store a world is kept in, and opening a world along with its store."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from moo_engine.builtins.binary import use_encoding
from moo_engine.formats.files import FormatError, check_encoding, data_folder, set_aside
from moo_engine.formats.objdef.replacing import finish_save
from moo_engine.formats.store.codec import holds_world
from moo_engine.formats.store.file import OTHERS, StoreFile, fact
from moo_engine.formats.store.keeper import Keeper
from moo_engine.formats.store.reading import StoredWorld, read_store, rescue_advice
from moo_engine.formats.worlds import built_in_worlds, chosen_dialect, is_store, load, reporting
from moo_engine.platform.system import can_write
from moo_engine.world.language import server_for
from moo_engine.world.server import Server

ENDING = ".moodb"


class Kept(NamedTuple):
    server: Server  # Not yet started.
    keeper: Keeper
    is_resumed: bool
    facts: dict[str, Any]  # Those that the store had.


class Diverged(FormatError):
    """The store beside a world was not made from that world as it is now."""


def store_beside(world: str) -> Path:
    """Where a served world is kept: `x.moodb` for `x.db`. A built-in world's is in the current folder."""
    path = Path(os.path.abspath(os.path.expanduser(world)))
    store = path.with_name((path.stem if path.is_file() else path.name) + ENDING) if path.name else path / ENDING
    if can_write(store.parent):
        return store
    return data_folder("worlds") / f"{store.stem}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}{ENDING}"


def dump_beside(store: Path, world: str) -> Path:
    """Where a served world's checkpoints go: `x.db.new` for `x.db`. Each store has its own."""
    source = Path(os.path.abspath(world))
    return store.with_name(f"{source.name if source.stem == store.stem else store.stem + source.suffix}.new")


def origin_of(world: str) -> str:
    """What tells whether a world's file or source tree has changed. A new release's built-in world has not."""
    if world in built_in_worlds():
        return world
    path, digest = Path(world).expanduser(), hashlib.sha256()
    finish_save(path)
    files = sorted([*path.glob("**/*.moo"), *path.glob("*.json")]) if path.is_dir() else [path]
    for file in filter(Path.is_file, files):
        if file.parent.name.startswith(".moolab-"):
            continue
        with file.open("rb") as stream:
            digest.update(os.fsencode(file.relative_to(path)) + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def comes_from(store: Path, origin: str) -> bool:
    return holds_world(store) and fact(store, "origin") == [origin]


def open_store(
    path: Path, dialect: str | None = None, encoding: str = "utf-8", *, simulated: bool = True, worker: int = OTHERS
) -> Kept:
    """The world in a store, which its changes are written through to. Raises FormatError."""
    with holding(path) as file:
        return _resume(file, _read(file, dialect, encoding), simulated, worker)


def open_to_serve(
    world: str, dialect: str | None, encoding: str, store: Path | None = None, *, fresh: bool = False
) -> Kept:
    """A world as its store has it, or as its file has it if there is no store yet. Raises FormatError."""
    if is_store(world):
        if store or fresh:
            raise FormatError(world, "this is a store already, so --store and --fresh do not apply")
        return open_store(Path(world).expanduser(), dialect, encoding, simulated=False)
    store = store or store_beside(world)
    if world not in built_in_worlds() and not os.path.exists(os.path.expanduser(world)):
        load(world)  # Which says what is wrong.
    with holding(store) as file:
        origin = origin_of(world)
        if store.exists() and not fresh:
            if not holds_world(store):
                advice = rescue_advice(store) or "; move it, or name another file with --store"
                raise FormatError(store, f"this is not a moolab store, or it is damaged{advice}")
            kept = _read(file, dialect, encoding)
            if kept.origin != origin:
                raise Diverged(store, f"this store was not made from {world} as it is now")
            return _resume(file, kept, False)
        if (dump := dump_beside(store, world)).exists() and not fresh:
            raise FormatError(
                dump,
                f"serving {world} would overwrite this file, which may hold later work. Serve this file to go on"
                " from it, or add --fresh, which keeps it under a new name",
            )
        server = server_for(load(world, dialect, encoding), simulated=False)
        if store.exists():
            server.notes.append(f"The earlier {store.name} is now {file.set_aside()}.")
        if dump.exists():
            server.notes.append(f"The earlier {dump.name} is now {set_aside(dump)}.")
        return Kept(server, Keeper(server, file, origin=origin), False, {})


def _read(file: StoreFile, dialect: str | None, encoding: str) -> StoredWorld:
    check_encoding(file.path, encoding)
    with reporting(file.path, "read"):
        stored = read_store(file, chosen_dialect(file.path, dialect))
    use_encoding(stored.image.db, encoding)
    return stored


def _resume(file: StoreFile, stored: StoredWorld, simulated: bool, worker: int = OTHERS) -> Kept:
    server = server_for(stored.image, simulated=simulated)
    return Kept(server, Keeper(server, file, stored, worker=worker), True, stored.facts)


@contextmanager
def holding(path: Path) -> Iterator[StoreFile]:
    """The right to write a store, which is given up if the block fails."""
    file = StoreFile(path)
    try:
        yield file
    except BaseException:
        file.close()
        raise
