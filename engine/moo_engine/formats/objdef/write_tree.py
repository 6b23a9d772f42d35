"""Naming the files of a source tree, and putting them in the place of an earlier tree's."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from moo_engine.db.database import Database
from moo_engine.formats.files import Unwritable, excerpt
from moo_engine.formats.objdef.manifest import MANIFEST, manifest_text
from moo_engine.formats.objdef.read_tree import CONSTANTS, is_object_file, source_files
from moo_engine.formats.objdef.render import Renderer, shown_code
from moo_engine.values.types import SYSTEM, Hidden, Obj
from moo_engine.world.image import Image

# Safe as a file's name on any system, and as a constant.
_SAFE = re.compile(
    r"(?!(?:constants|sysobj|true|false|con|prn|aux|nul|com\d|lpt\d|e_\w*|(?:end)?(?:object|verb))$)[a-z][a-z0-9_]{0,60}"
).fullmatch


def object_names(db: Database) -> dict[Obj, str]:
    """An object is called by its `import_export_id`, as in mooR, or else by its first `$name`."""
    names = {SYSTEM: "sysobj"} if SYSTEM in db.objects else {}
    offers = [(number, slot.value) for number, r in db.objects.items() if (slot := r.slots.get("import_export_id"))]
    offers = [offer for offer in offers if type(offer[0]) is not Hidden]
    offers.sort(key=lambda offer: offer[0].number)
    for key in map(str.lower, db.objects[SYSTEM].defined if names else ()):
        if isinstance(number := db.value(SYSTEM, key), Obj) and number in db.objects:
            offers.append((number, key))
    taken: set[str] = set()
    for number, name in offers:
        if isinstance(name, str) and _SAFE(name) and number not in names and name not in taken:
            taken.add(names.setdefault(number, name))
    return names


def write_tree(image: Image, folder: Path, encoding: str) -> None:
    """Every file is written aside before any is moved into place, and a failed move puts the old ones back."""
    is_new = not folder.exists()
    folder.mkdir(0o700, parents=True, exist_ok=True)  # A world holds password hashes.
    drafts = folder / f".moolab-{os.urandom(6).hex()}.tmp"
    try:
        (drafts / "old").mkdir(parents=True)
        stale = {path.name for path in source_files(folder) if is_object_file(path)}
        changed = []
        for name, text in _files(image):
            data, path = text.encode("ascii" if name == MANIFEST else encoding), folder / name
            exists = os.path.lexists(path)
            if exists and name not in stale and not (name in (MANIFEST, CONSTANTS) and path.is_file()):
                raise Unwritable(f"{excerpt(name)} is in the way, and defines no object; move it")
            stale.discard(name)
            if not exists or path.read_bytes() != data:
                (drafts / name).write_bytes(data)
                changed.append(name)
        _swap(folder, drafts, [*stale, *changed], changed)
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _files(image: Image) -> Iterator[tuple[str, str]]:
    db, names = image.db, object_names(image.db)
    constants = {number: names[number].upper() for number in sorted(names, key=lambda number: number.number)}
    yield CONSTANTS, "".join(f"define {name} = {number};\n" for number, name in constants.items())
    renderer, codes = Renderer(db, constants), {}
    for number, record in db.objects.items():
        if type(number) is Hidden:
            continue
        codes[number] = [shown_code(verb.program) for verb in record.verbs]
        yield f"{names.get(number, number.number)}.moo", renderer.object(record, codes[number])
    yield MANIFEST, manifest_text(image, codes)


def _swap(folder: Path, drafts: Path, leaving: list[str], arriving: list[str]) -> None:
    moves = [(folder / name, drafts / "old" / name) for name in leaving if os.path.lexists(folder / name)]
    moves += [(drafts / name, folder / name) for name in arriving]
    done = 0
    try:
        for source, target in moves:
            source.replace(target)
            done += 1
    except BaseException:
        for source, target in reversed(moves[:done]):
            target.replace(source)
        raise
