"""Whole dumps: formats 1 to 4 are read, and 4 is written."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from moo_engine.db.database import Database
from moo_engine.dialects import dialect_named
from moo_engine.formats.dump.read_objects import read_objects, read_programs
from moo_engine.formats.dump.read_tasks import TaskReader
from moo_engine.formats.dump.reader import Reader
from moo_engine.formats.files import FormatError, read_text
from moo_engine.vm.dialect import Dialect
from moo_engine.world.image import Image

_TITLE = "** LambdaMOO Database, Format Version "
_HEADER = re.compile(re.escape(_TITLE) + r"([0-9]{1,9}) \*\*\n")


def holds_world(path: Path, encoding: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256).removeprefix(codecs.BOM_UTF8)
    return start.decode(encoding, "replace").startswith(_TITLE)


def read(path: Path, dialect: Dialect | None, encoding: str) -> Image:
    text = read_text(path, encoding)
    if (header := _HEADER.match(text)) is None:
        raise FormatError(path, f'this is not a world: a text dump starts with "{_TITLE}4 **"', 1)
    if not 1 <= (version := int(header[1])) <= 4:
        raise FormatError(path, f"this dump has format {version}, and formats 1 to 4 can be read", 1)
    dialect = dialect or dialect_named("lambdamoo")
    reader = Reader(path, text, dialect.syntax, version)
    reader.at = header.end()
    return _read_image(reader, dialect)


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
