"""Whole source trees."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from moo_engine.formats.files import CORES, FormatError, read_text
from moo_engine.formats.objdef.manifest import MANIFEST, Manifest
from moo_engine.formats.objdef.moor import features, is_moor
from moo_engine.formats.objdef.read_tree import is_object_file, read_objects, source_files
from moo_engine.formats.objdef.replacing import SAVING
from moo_engine.formats.objdef.write_tree import write_tree
from moo_engine.formats.programs import check_programs
from moo_engine.runtime.dialect import Dialect
from moo_engine.world.image import Image
from moo_engine.world.language import Format, language_named

_NEAREST_TO_MOOR = "toaststunt"  # It too has maps, booleans, 64-bit integers and Argon2.
_READ_AS = "This is a mooR tree, read as {}. A save has moolab's spelling; moolab convert --moor writes mooR's."
_LACKED = "uses parts of mooR's own language that moolab lacks"


def holds_world(path: Path, encoding: str) -> bool:
    """A folder of loose objects, such as are kept for `%import`, is not a world to replace."""
    return any((path / name).exists() for name in (MANIFEST, SAVING)) or any(
        is_object_file(path / name) for name in ("sysobj.moo", "0.moo")
    )


def read(path: Path, dialect: Dialect | None, encoding: str) -> Image:
    manifest = Manifest(path)
    is_foreign = not manifest.path.exists() and path.parent != CORES
    texts = [read_text(file, encoding) for file in source_files(path)] if is_foreign else []
    is_moors = any(map(is_moor, texts))
    dialect = dialect or language_named(_NEAREST_TO_MOOR if is_moors else manifest.dialect).dialect
    notes = [_READ_AS.format(dialect.title)] if is_moors else []
    try:
        objects = read_objects(path, dialect, encoding, notes, partial(manifest.require_files, path), is_moors=is_moors)
    except FormatError as error:
        if used := features(texts):
            raise FormatError(error.path, f"{error.cause}. This tree {_LACKED}: {used}", error.line) from None
        raise
    if not objects and not manifest.path.exists():
        raise FormatError(path, "this is not a world: no .moo file in this folder defines an object")
    image = manifest.image(objects, dialect)
    image.notes = notes
    if path.parent != CORES:  # The tests compile the built-in worlds.
        faults = check_programs(path, objects.values(), dialect.syntax)
        used = features(texts) if faults else ""
        image.notes += [f"This tree {_LACKED}: {used}. So {faults[0]}"] if used else faults
    return image


SOURCE_TREE = Format("source tree", ("/",), holds_world, read, write_tree)
