"""Writing a new source tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from moo_engine.db.database import Database
from moo_engine.formats.objdef.manifest import MANIFEST, manifest_text
from moo_engine.formats.objdef.read_tree import CONSTANTS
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
    for key in map(str.lower, db.system_names()):
        if isinstance(number := db.value(SYSTEM, key), Obj) and number in db.objects:
            offers.append((number, key))
    taken: set[str] = set()
    for number, name in offers:
        if isinstance(name, str) and _SAFE(name) and number not in names and name not in taken:
            taken.add(names.setdefault(number, name))
    return names


def write_tree(image: Image, folder: Path, encoding: str) -> list[str]:
    folder.mkdir(0o700)  # A world holds password hashes.
    for name, text in _files(image):
        (folder / name).write_bytes(text.encode("ascii" if name == MANIFEST else encoding))
    return []


def _files(image: Image) -> Iterator[tuple[str, str]]:
    db, names = image.db, object_names(image.db)
    constants = {number: names[number].upper() for number in sorted(names, key=lambda number: number.number)}
    yield CONSTANTS, "".join(f"define {name} = {number};\n" for number, name in constants.items())
    renderer, codes, files = Renderer(db, constants), {}, {}
    for number, record in db.objects.items():
        if type(number) is Hidden:
            continue
        codes[number] = [shown_code(verb.program) for verb in record.verbs]
        files[name := f"{names.get(number, number.number)}.moo"] = number.number
        yield name, renderer.object(record, codes[number])
    yield MANIFEST, manifest_text(image, codes, files)
