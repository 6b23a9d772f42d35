"""Writing a source tree that mooR reads: its spelling in the verbs, and no `moolab.json`."""

from __future__ import annotations

import re
from pathlib import Path

from moo_engine.formats import receipts
from moo_engine.formats.files import Occupied, Unwritable, drafting
from moo_engine.formats.objdef.moor import HEADING, mixes_bit_operators, to_moor
from moo_engine.formats.objdef.read_tree import CONSTANTS
from moo_engine.formats.objdef.render import Renderer, shown_code
from moo_engine.formats.objdef.replacing import replace_tree, tree_contents
from moo_engine.formats.objdef.write_tree import object_names
from moo_engine.formats.programs import compiles, some, stand_in
from moo_engine.syntax.program import Program
from moo_engine.syntax.strings import STRING
from moo_engine.values.types import Hidden
from moo_engine.world.image import Image

_LONG_NUMBER = re.compile(rf"{STRING}|/\*(?s:.*?)\*/|#(-?[0-9]{{10,}})")
# mooR compares a line's first nine bytes with its keywords, and crashes if that would cut a character in two.
_EARLY_TEXT = re.compile(r"^[ \t]*+(?=.{0,8}[^\0-\x7f]).{1,9}", re.MULTILINE)


def write_for_moor(image: Image, folder: Path, author: str, *, force: bool = False) -> list[str]:
    """Returns notes. Without `force` it replaces only what `author` wrote. Raises Unwritable or Occupied."""
    if folder.exists() and not folder.is_dir():
        raise Unwritable("a source tree needs a folder here")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with drafting(folder if folder.exists() else folder.parent) as draft:
        draft.mkdir(0o700)  # A world holds password hashes.
        notes = _write(image, draft)
        new, old = tree_contents(draft), tree_contents(folder) if folder.exists() else {}
        if not (force or old in ({}, new, *receipts.Receipt(folder.resolve()).written_by([author]))):
            raise Occupied(folder, "this holds other work, so nothing was written. (--force would discard it.)")
        receipts.record([author], folder.resolve(), new)
        replace_tree(draft, folder, old, new)
    return notes


def _escaped(start: re.Match[str]) -> str:
    return re.sub("[\x80-\uffff]", lambda found: f"\\u{ord(found[0]):04X}", start[0])


def _write(image: Image, folder: Path) -> list[str]:
    db, names, syntax, broken = image.db, object_names(image.db), image.dialect.syntax, []
    constants = {number: names[number].upper() for number in sorted(names, key=lambda number: number.number)}
    lines = [HEADING, *[f"define {name} = {number};" for number, name in constants.items()], ""]
    (folder / CONSTANTS).write_bytes("\n".join(lines).encode())
    renderer = Renderer(db, constants)
    for number, record in db.objects.items():
        if type(number) is Hidden:
            raise Unwritable("this world holds waifs or anonymous objects, which mooR's format has no place for")
        if record.parents[1:]:
            raise Unwritable(f"{number} has several parents, and mooR allows one")
        codes = []
        for verb in record.verbs:
            program = verb.program
            if program and (not compiles(program) or program.tree().unknown_functions):
                broken.append(f"{number}:{verb.names.partition(' ')[0]}")
                program = Program(stand_in(program.source), syntax)
            code = shown_code(program)
            if program and mixes_bit_operators(code):
                code = "\n".join(program.listing(parenthesize=True))
            codes.append(to_moor(code, syntax))
        text = renderer.object(record, codes)
        for digits in _LONG_NUMBER.findall(text):
            if digits and not -(2**31) <= int(digits) < 2**31:
                raise Unwritable(f"{number} mentions #{digits}, and mooR's object numbers have 32 bits")
        (folder / f"{names.get(number, number.number)}.moo").write_bytes(_EARLY_TEXT.sub(_escaped, text).encode())
    notes = [f"These verbs do not compile, so their text was written as comments: {some(broken)}."] if broken else []
    if waiting := len(image.tasks) + len(image.foreign_tasks):
        notes.append(f"Waiting tasks were left out ({waiting:,}), since mooR's format has no place for them.")
    return notes
