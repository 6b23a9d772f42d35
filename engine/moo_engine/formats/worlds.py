"""Loading and saving a world in whichever format its file has."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary

from moo_engine.builtins.binary import use_encoding
from moo_engine.db.database import Database
from moo_engine.formats import receipts
from moo_engine.formats.built_in import read_built_in
from moo_engine.formats.catalogue import format_held, format_of, format_to_write, formats_of, is_alike
from moo_engine.formats.dump.codec import loss_of_format
from moo_engine.formats.files import (
    CORES,
    FormatError,
    Occupied,
    Unwritable,
    check_encoding,
    drafting,
    excerpt,
    install,
)
from moo_engine.formats.objdef.codec import SOURCE_TREE
from moo_engine.formats.objdef.handwork import keep_handwork
from moo_engine.formats.objdef.replacing import finish_save, replace_tree, tree_contents
from moo_engine.formats.receipts import Contents
from moo_engine.formats.store.codec import STORE
from moo_engine.formats.store.file import MAKER, StoreFile, worker_of
from moo_engine.platform.collector import paused_collector
from moo_engine.runtime.dialect import Dialect
from moo_engine.world.image import Image
from moo_engine.world.language import LANGUAGES, Format, language_named

DEFAULT_WORLD = "starter"
PROJECT_FILE = "moolab.toml"
# By the file that marks such a folder: what builds it, given a dialect's name. Those that build stand above this.
BUILDERS: dict[str, Callable[[Path, str | None], Image]] = {}


Place = str | os.PathLike[str]

_inputs: WeakKeyDictionary[Database, Path] = WeakKeyDictionary()
_seen: WeakKeyDictionary[Database, dict[Path, Contents]] = WeakKeyDictionary()  # What a world last read or wrote.


def built_in_worlds() -> list[str]:
    return sorted(core.name for core in CORES.iterdir() if core.is_dir() and core.name.isalnum())


def is_store(world: str) -> bool:
    with reporting(world, "read"):
        return world not in built_in_worlds() and STORE.holds_world(Path(os.path.expanduser(world)), "")


def chosen_dialect(world: Place, name: str | None) -> Dialect | None:
    if name is not None and name not in LANGUAGES:
        raise FormatError(world, f"{excerpt(name)} is not a dialect; choose from {', '.join(LANGUAGES)}")
    return language_named(name).dialect if name else None


def load(name_or_path: Place, dialect: str | None = None, encoding: str = "utf-8") -> Image:
    """A built-in world by its name, or the world at a path. Raises FormatError."""
    check_encoding(name_or_path, encoding)
    image = _load(name_or_path, dialect, encoding)
    use_encoding(image.db, encoding)
    return image


def _load(name_or_path: Place, dialect: str | None, encoding: str) -> Image:
    chosen = chosen_dialect(name_or_path, dialect)
    with reporting(name_or_path, "read"):
        if name_or_path in built_in_worlds():
            path, encoding = CORES / name_or_path, "utf-8"
            if (path := next(path.glob("world.*"), path)).is_dir():
                return read_built_in(path, chosen, lambda: SOURCE_TREE.read(path, chosen, encoding))
        elif not (path := Path(name_or_path).expanduser()).exists():
            raise FormatError(path, f"no such file; the built-in worlds are {', '.join(built_in_worlds())}")
        if not (path.is_file() or path.is_dir()):
            raise FormatError(path, "this is neither a file nor a folder")
        if build := next((each for mark, each in BUILDERS.items() if (path / mark).is_file()), None):
            return build(path, dialect)
        form = SOURCE_TREE if path.is_dir() else format_of(path, encoding, dialect) or formats_of(dialect)[0]
        contents = None if form.guards_input else _contents(path)
        image = form.read(path, chosen, encoding)
        if contents is None:
            _inputs[image.db] = path.resolve()
        else:
            _seen[image.db] = {path.resolve(): contents}
        return image


def save(
    image: Image, path: Place, *, encoding: str = "utf-8", force: bool = False, authors: Collection[str] = (),
    document: str = "",
) -> list[str]:  # fmt: skip
    """Write `image` in the format that the name of `path` chooses, and return notes for the user.

    Without `force`, it replaces only what this world or one of `authors` (see `receipts`) left there, unchanged.
    The notebook or script `document` is an author too, but one that may since have been edited, so the user is told.
    Raises FormatError, or its subclass Occupied, and leaves what was there.
    """
    check_encoding(path, encoding)
    with reporting(path, "written"):
        form, target = format_to_write(path, image.dialect, encoding), Path(path).expanduser().resolve()
        if target.exists():
            _check_kind(form, image, path, target, encoding, force)
        elif form is SOURCE_TREE:
            target.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            store = stack.enter_context(closing(StoreFile(Path(path).expanduser()))) if form is STORE else None
            draft = stack.enter_context(drafting(target if target.is_dir() else target.parent))
            notes = form.write(image, draft, encoding)
            notes += loss_of_format(image) if form in (STORE, SOURCE_TREE) else []
            if target.is_dir() and not force:
                finish_save(target)
                keep_handwork(target, draft, image.dialect.syntax, encoding)
            new, old = _contents(draft), _contents(target) if target.exists() and not _is_empty(target) else None
            seen, receipt = seen_by(image.db).get(target), receipts.Receipt(target)
            exact, authors = receipt.written_by(authors), [*authors, document] if document else authors
            known = [*([] if seen is None else [seen]), *receipt.written_by(authors)]
            if not (force or old in (None, new, *known)):
                if not (store and known and worker_of(target) == MAKER):
                    raise _refusal(form, path, known, old or {})
                notes.append(f"The earlier {target.name}, with the work done in it, is now {store.set_aside()}.")
            elif not (force or old in (None, new, seen)):
                copy = receipts.keep_copy(target)
                if old not in exact:
                    notes.append(f"{path} was saved by other cells or code. That version is now {copy}")
            receipts.record(authors, target, new, *[old] if old in known else ())  # Either, if this is cut short.
            if store:
                store.install(draft)
            elif form is SOURCE_TREE:
                replace_tree(draft, target, old or {}, new)
            else:
                install(draft, target)
            _seen[image.db] = {**seen_by(image.db), target: new}
        return notes


def seen_by(db: Database) -> Mapping[Path, Contents]:
    """What a world last read or wrote in each place. The same object is returned until that changes."""
    return _seen.setdefault(db, {})


def recall(db: Database, seen: Mapping[Path, Contents]) -> None:
    """Have a resumed world know what it had seen."""
    _seen[db] = {**seen, **seen_by(db)}


def is_own(path: Path, authors: Collection[str]) -> bool:
    """Whether one of `authors` wrote what is at `path`, and it has not changed since."""
    return _contents(path) in receipts.Receipt(path.resolve()).written_by(authors)


def convert(
    source: Place, target: Place, *, dialect: str | None = None, encoding: str = "utf-8", force: bool = False
) -> list[str]:
    """Load `source` and save it as `target`. Returns the notes on both."""
    image = load(source, dialect, encoding)
    return image.notes + save(image, target, encoding=encoding, force=force, authors=[f"convert {full_name(source)}"])


def full_name(world: Place) -> str:
    """A name for a world that means the same from any folder."""
    return os.fspath(world) if world in built_in_worlds() else os.path.realpath(os.path.expanduser(world))


def _contents(path: Path) -> Contents:
    return tree_contents(path) if path.is_dir() else receipts.contents_of(path)


def _check_kind(form: Format, image: Image, path: Place, target: Path, encoding: str, force: bool) -> None:
    if (source := _inputs.get(image.db)) and source.exists() and source.samefile(target):
        raise FormatError(path, f"the world came from this {form.name}, which is never written to; use a new name")
    if (target / PROJECT_FILE).is_file():
        raise FormatError(path, "this is a project, whose files you edit; save the whole world under another name")
    if not (target.is_dir() if form is SOURCE_TREE else target.is_file()):
        raise FormatError(path, f"a {form.name} needs a {'folder' if form is SOURCE_TREE else 'file'} here")
    if not (force or _is_empty(target) or is_alike(format_held(target, encoding), form)):
        raise Occupied(path, f"this exists and is not a {form.name}; use --force to write there anyway")


def _refusal(form: Format, path: Place, known: list[Contents], now: Contents) -> Occupied:
    if form is STORE and worker_of(Path(path).expanduser()):
        problem, advice = "a server or a shell has kept its work in this store", "Open it to go on with that work"
    elif known:
        problem = f"{receipts.changes(known[0], now)} since this world last read or wrote the {form.name}"
        advice = "Open it again to take that in"
    else:
        problem, advice = (
            f"this {form.name} holds a world that this one has neither read nor written",
            "Open it to look",
        )
    return Occupied(
        path, f"{problem}, so nothing was saved. {advice}, or save under a new name. (--force would discard it.)"
    )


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
