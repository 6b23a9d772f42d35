"""A whole world from source, and back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from moo_engine.db.database import Database
from moo_engine.formats.files import FormatError
from moo_engine.languages.cool.config import CONFIG, parse_config
from moo_engine.languages.cool.definitions import SYMBOLS, Compiled, Compiler, decompile
from moo_engine.languages.cool.dialect import DIALECT
from moo_engine.languages.cool.objects import ROOT, Objects
from moo_engine.languages.cool.parser import COMMENT, STRING, Chunk, chunks
from moo_engine.syntax.problems import CompileError
from moo_engine.values.types import Obj
from moo_engine.world.image import Image
from moo_engine.world.ledger import Ledger

# A line that starts with `#` is the C preprocessor's, unless it plainly starts with an object.
_MARKS = re.compile(rf"{STRING}|{COMMENT}|^(#(?!-?[0-9]+\s*(?:[.,;:@)}}\]]|$)).*)", re.MULTILINE)
_DEFINE = re.compile(r"#\s*define\s+([A-Za-z_]\w*)\s+#(-?[0-9]{1,9})\s*", re.ASCII)
_MOST_NOTES = 5


def load_source(path: Path, text: str, settings: str) -> Image:
    """Raises FormatError. What only the old server would refuse, such as a variable since removed, is a note."""
    config = parse_config(settings)
    ledger = Ledger({})
    if settings:
        ledger.put(CONFIG, "", settings)

    def without_mark(found: re.Match[str]) -> str:
        if found[1] and (define := _DEFINE.fullmatch(found[1])):
            ledger.put(SYMBOLS, define[1].lower(), Obj(int(define[2])))
        return "" if found[1] else found[0]

    text = _MARKS.sub(without_mark, re.sub(r"\r\n?", "\n", text))
    objects, definitions = Objects(Database()), [*chunks(text)]
    if not definitions:
        raise FormatError(path, "this holds no objects")
    compiler = Compiler(objects, DIALECT.syntax, ledger, config.server_names())
    compiler.name_objects(definitions)
    notes: list[str] = []
    missing: dict[Obj, Obj] = {}  # Each parent that did not exist, with a child of it.
    for chunk in definitions:
        compiled = _compile(compiler, path, text, chunk, notes)
        if compiled.number in missing:
            cause = f"{compiled.number} is a parent of {missing[compiled.number]}, so it must come before it"
            raise FormatError(path, cause, _line(text, chunk.start))
        missing |= {parent: compiled.number for parent in compiled.parents if not objects.find(parent)}
        compiler.install(compiled)
    objects.note_number(objects.db.max_object)
    return Image(objects.db, DIALECT, names=ledger.entries, notes=notes)


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _compile(compiler: Compiler, path: Path, text: str, chunk: Chunk, notes: list[str]) -> Compiled:
    def first_problem(error: CompileError) -> tuple[str, int]:
        problem = error.problems[0]
        expected = f"; expected {' or '.join(sorted(problem.expected))}" if 0 < len(problem.expected) < 5 else ""
        return " ".join(problem.message.split()) + expected, _line(text, chunk.start + problem.start)

    try:
        return compiler.definition(chunk)
    except CompileError as refusal:
        try:
            compiled = replace(compiler, lenient=True).definition(chunk)
        except CompileError as error:
            raise FormatError(path, *first_problem(error)) from None
        if len(notes) < _MOST_NOTES:
            cause, line = first_problem(refusal)
            notes.append(f"{cause}, in {chunk.heading} at line {line}. The object was loaded all the same.")
        return compiled


def source_lines(image: Image) -> Iterator[str]:
    """Raises TooLarge. Threads are not written."""
    objects, db = Objects(image.db), image.db
    for name, number in Ledger(image.names).all(SYMBOLS).items():
        if objects.find(number):
            yield f"#define {name.upper()} {number}"
    written: set[Obj] = set()
    for number in sorted(db.objects, key=lambda each: (each is not ROOT, each.number)):
        pending = [number]
        while pending:
            if unwritten := [parent for parent in db.objects[pending[-1]].parents if parent not in written]:
                pending += reversed(unwritten)
            elif (ready := pending.pop()) not in written:
                written.add(ready)
                yield from decompile(objects, db.objects[ready], comments=True)
                yield ""
