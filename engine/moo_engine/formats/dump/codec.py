"""Whole dumps in formats 1 to 4, which later formats build on. Format 4 is written."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from weakref import WeakKeyDictionary

from moo_engine.db.database import Database
from moo_engine.formats.dump.appendix import Appendix, write_appendix
from moo_engine.formats.dump.read_objects import read_objects, read_programs
from moo_engine.formats.dump.read_tasks import TaskReader
from moo_engine.formats.dump.reader import Reader
from moo_engine.formats.dump.write_objects import write_objects, write_programs
from moo_engine.formats.dump.write_tasks import has_place, write_connections, write_tasks
from moo_engine.formats.dump.writer import Writer
from moo_engine.formats.files import FormatError, new_file, read_text
from moo_engine.formats.programs import check_programs
from moo_engine.runtime.dialect import Dialect
from moo_engine.world.image import Image

TITLE = "** LambdaMOO Database, Format Version "
_HEAD_BYTES = 1 << 17  # Room for the numbers of some 20,000 players.
_HEADER = re.compile(re.escape(TITLE) + r"([0-9]{1,9}) \*\*\n")
_UNTITLED = re.compile(r"(?:[0-9]{1,9}\r?\n){4,}+#0\b")  # Format 0 starts with its counts and its players.
_formats_read: WeakKeyDictionary[Database, int] = WeakKeyDictionary()


def version_of(path: Path, encoding: str) -> int | None:
    """None if it is no dump, and -1 if its title is damaged."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
    if found := re.match(re.escape(TITLE) + "([0-9]{0,9})", start):
        return int(found[1] or -1)
    return 0 if _UNTITLED.match(start) else None


def open_dump(path: Path, encoding: str, latest: int) -> tuple[str, int, int]:
    """Its text, the end of its title, and its format."""
    text = read_text(path, encoding)
    if _UNTITLED.match(text):
        return text, 0, 0
    if (header := _HEADER.match(text)) is None:
        if text.startswith(TITLE):
            cause = "the title is damaged, or an editor has added spaces or changed the line ends to carriage returns"
            raise FormatError(path, cause, 1)
        raise FormatError(path, f'this is not a world: a text dump starts with "{TITLE}4 **"', 1)
    if not 1 <= (version := int(header[1])) <= latest:
        raise FormatError(path, f"this dump has format {version}, and formats 1 to {latest} can be read", 1)
    return text, header.end(), version


def read_dump(path: Path, text: str, start: int, version: int, dialect: Dialect) -> tuple[Reader, Image]:
    reader = Reader(path, text, dialect.syntax, version)
    reader.at = start
    appendix = Appendix(reader)
    image = _read_image(reader, dialect)
    appendix.apply(image)
    return reader, image


def with_notes(reader: Reader, image: Image) -> Image:
    dialect, _formats_read[image.db] = image.dialect, reader.version
    image.notes += check_programs(reader.path, image.db.objects.values(), dialect.syntax)
    if count := len(image.foreign_tasks):
        tasks = "1 task" if count == 1 else f"{count} tasks"
        image.notes.append(f"{tasks} that another server suspended cannot resume here, but will be saved unchanged.")
    if reader.wrapped:
        image.notes.append(
            f"Integers wider than {dialect.syntax.integer_bits} bits were wrapped ({reader.wrapped} in all)."
        )
    return image


def write(image: Image, path: Path, encoding: str) -> list[str]:
    db = image.db
    program_count = sum(verb.program is not None for record in db.objects.values() for verb in record.verbs)
    header = [f"{TITLE}4 **", db.max_object + 1, program_count, 0, len(db.players)]
    with new_file(path, encoding) as file:
        writer = Writer(file)
        for line in [*header, *(player.number for player in db.players)]:
            writer.put(f"{line}\n")
        write_objects(writer, db)
        originals = write_programs(writer, db.objects.values())
        write_tasks(writer, image, [task for task in image.tasks if has_place(task)])
        write_connections(writer, image)
        write_appendix(writer, image, originals)
        writer.flush()
    return writer.notes + change_of_format(image, 4)


def loss_of_format(image: Image) -> list[str]:
    """For a store or a tree, which does not record what format the world came in."""
    if (read := _formats_read.get(image.db, 4)) in (4, 17):
        return []
    return [f"The world was read in format {read}, which is not kept. A dump made from this will be in a newer format."]


def change_of_format(image: Image, written: int) -> list[str]:
    if (read := _formats_read.get(image.db, written)) >= written:
        return []
    return [f"The world was read in format {read} and written in format {written}, which older servers cannot load."]


def _read_image(reader: Reader, dialect: Dialect) -> Image:
    object_count, program_count = reader.count("objects"), reader.count("programs")
    reader.number("a number")
    players = [(reader.at, reader.object("a player")) for _ in range(reader.count("players"))]
    objects = read_objects(reader, object_count)
    for start, player in players:
        if player not in objects:
            reader.fail(f"the players include {player}, which does not exist", start)
    read_programs(reader, objects, program_count)
    image = Image(Database(objects.values(), object_count - 1, [player for _, player in players]), dialect)
    tasks = TaskReader(reader)
    image.tasks, image.foreign_tasks, image.connections = tasks.forks(), tasks.suspended(), tasks.connections()
    return image
