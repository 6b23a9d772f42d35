"""Loading and saving a world in whichever format its file has."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast
from weakref import WeakKeyDictionary

from moo_engine.collector import paused_collector
from moo_engine.db.database import Database
from moo_engine.dialects import DIALECT_NAMES, dialect_named
from moo_engine.formats.built_in import read_built_in
from moo_engine.formats.files import CORES, FormatError, Unwritable, check_encoding, excerpt
from moo_engine.formats.store.codec import holds_work
from moo_engine.vm.dialect import Dialect
from moo_engine.world.image import Image

DEFAULT_WORLD = "starter"

Place = str | os.PathLike[str]


class Codec(Protocol):
    """What a format's module defines."""

    def holds_world(self, path: Path, encoding: str) -> bool:
        """Whether what is at `path` looks like a world of this format."""

    def read(self, path: Path, dialect: Dialect | None, encoding: str) -> Image: ...

    def write(self, image: Image, path: Path, encoding: str) -> None:
        """Replace what is at `path`, or leave it as it was and raise."""


class Format(NamedTuple):
    name: str
    endings: tuple[str, ...]  # Of the names that choose it.
    module: str  # Imported when first needed.
    guards_input: bool = False  # A world is never saved over the file that it came from.

    @property
    def codec(self) -> Codec:
        return cast(Codec, import_module(f"{__package__}.{self.module}"))


TEXT_DUMP = Format("text dump", (".db", ".new"), "dump.codec", guards_input=True)
SOURCE_TREE = Format("source tree", ("/",), "objdef.codec")
STORE = Format("store", (".moodb",), "store.codec")
FLAT_FILE = Format("COOL flat file", (".cool",), "flat", guards_input=True)
FORMATS = (TEXT_DUMP, STORE, SOURCE_TREE, FLAT_FILE)

_inputs: WeakKeyDictionary[Database, Path] = WeakKeyDictionary()


def built_in_worlds() -> list[str]:
    return sorted(core.name for core in CORES.iterdir() if core.is_dir() and core.name.isalnum())


def is_store(world: str) -> bool:
    with reporting(world, "read"):
        return world not in built_in_worlds() and STORE.codec.holds_world(Path(os.path.expanduser(world)), "")


def chosen_dialect(world: Place, name: str | None) -> Dialect | None:
    if name is not None and name not in DIALECT_NAMES:
        raise FormatError(world, f"{excerpt(name)} is not a dialect; choose from {', '.join(DIALECT_NAMES)}")
    return dialect_named(name) if name else None


def load(name_or_path: Place, dialect: str | None = None, encoding: str = "utf-8") -> Image:
    """A built-in world by its name, or the world at a path. Raises FormatError."""
    check_encoding(name_or_path, encoding)
    chosen = chosen_dialect(name_or_path, dialect)
    with reporting(name_or_path, "read"):
        if name_or_path in built_in_worlds():
            path, encoding = CORES / name_or_path, "utf-8"
            if (path := next(path.glob("*.cool"), path)).is_dir():
                return read_built_in(path, chosen, lambda: SOURCE_TREE.codec.read(path, chosen, encoding))
        elif not (path := Path(name_or_path).expanduser()).exists():
            raise FormatError(path, f"no such file; the built-in worlds are {', '.join(built_in_worlds())}")
        if not (path.is_file() or path.is_dir()):
            raise FormatError(path, "this is neither a file nor a folder")
        form = SOURCE_TREE if path.is_dir() else _holding(path, encoding) or _named(path.name) or TEXT_DUMP
        image = form.codec.read(path, chosen, encoding)
        if form.guards_input:
            _inputs[image.db] = path.resolve()
        return image


def save(image: Image, path: Place, *, encoding: str = "utf-8", force: bool = False) -> None:
    """Write `image` in the format that the name of `path` chooses. Raises FormatError, and leaves the old file."""
    check_encoding(path, encoding)
    with reporting(path, "written"):
        form, target = _format_to_write(path, encoding), Path(path).expanduser()
        form = _for_language(form, image, path)
        if target.exists():
            if (source := _inputs.get(image.db)) and source.exists() and source.samefile(target):
                raise FormatError(
                    path, f"the world came from this {form.name}, which is never written to; use a new name"
                )
            if not (target.is_dir() if form is SOURCE_TREE else target.is_file()):
                raise FormatError(path, f"a {form.name} needs a {'folder' if form is SOURCE_TREE else 'file'} here")
            if not (force or _is_empty(target) or form.codec.holds_world(target, encoding)):
                raise FormatError(path, f"this exists and is not a {form.name}; use --force to write there anyway")
            if not force and holds_work(target):
                raise FormatError(
                    path, "a server or a shell has kept its work in this store; use --force to replace it"
                )
        form.codec.write(image, target, encoding)


def convert(
    source: Place, target: Place, *, dialect: str | None = None, encoding: str = "utf-8", force: bool = False
) -> list[str]:
    """Load `source` and save it as `target`. Returns the notes on loading it."""
    image = load(source, dialect, encoding)
    save(image, target, encoding=encoding, force=force)
    return image.notes


def _named(name: str) -> Format | None:
    return next((form for form in FORMATS if name.lower().replace(os.sep, "/").endswith(form.endings)), None)


def _holding(path: Path, encoding: str) -> Format | None:
    return next((form for form in FORMATS if form.codec.holds_world(path, encoding)), None)


def _format_to_write(place: Place, encoding: str) -> Format:
    name, path = os.fspath(place), Path(place).expanduser()
    if form := _named(name) or (path.is_file() and _holding(path, encoding)):
        return form
    if name and (path.is_dir() or not path.suffix):  # A `Path` drops the final slash.
        return SOURCE_TREE
    choices = ", ".join(f"{form.endings[0]} for a {form.name}" for form in FORMATS)
    raise FormatError(place, f"the name does not say which format to write; end it with {choices}")


def _for_language(form: Format, image: Image, path: Place) -> Format:
    """A store holds either language, and each other format only one. A served world's `.new` suits its own."""
    is_cool = image.dialect.name == "cool"
    if is_cool and os.fspath(path).endswith(".new"):
        return FLAT_FILE
    if form is not STORE and is_cool != (form is FLAT_FILE):
        ending = (FLAT_FILE if is_cool else TEXT_DUMP).endings[0]
        raise FormatError(path, f"a {form.name} cannot hold a {image.dialect.name} world; use {ending} or .moodb")
    return form


def _is_empty(path: Path) -> bool:
    return all(entry.name.startswith(".") for entry in path.iterdir()) if path.is_dir() else not path.stat().st_size


@contextmanager
def reporting(path: Place, done: str) -> Iterator[None]:
    """Turn what can go wrong with a file into FormatError, and pause the collector, which would find nothing."""
    if "\0" in os.fspath(path):
        raise FormatError(path, "a file's name cannot hold a null character")
    try:
        with paused_collector():
            yield
    except OSError as error:
        raise FormatError(path, f"cannot be {done}: {error.strerror or error}") from None
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise FormatError(path, f"{error.encoding} has no {character!r}; choose another --encoding") from None
    except Unwritable as error:
        raise FormatError(path, f"cannot be {done}: {error}") from None
