"""COOL's flat file: the source of each object, parents first. Its settings are in `NAME.cfg` beside it."""

from __future__ import annotations

import re
from pathlib import Path

from moo_engine.formats.expansion import check_expansion
from moo_engine.formats.files import FormatError, Unwritable, new_file, read_text
from moo_engine.languages.cool.config import parse_config
from moo_engine.languages.cool.dialect import DIALECT
from moo_engine.languages.cool.world_source import load_source, source_lines
from moo_engine.runtime.dialect import Dialect
from moo_engine.values.errors import TooLarge
from moo_engine.world.image import Image
from moo_engine.world.language import Format

_START = r"(?is)(?:\s++|#[^\n]*+|/\*.*?\*/)*+object\s++[#\w]"


def holds_world(path: Path, encoding: str) -> bool:
    if not path.is_file() or path.suffix == ".moo":
        return False
    with path.open(encoding=encoding, errors="replace") as file:
        return re.match(_START, file.read(65_536).removeprefix("\ufeff")) is not None


def settings_beside(path: Path) -> str | None:
    """The text of a world's `.cfg`, if it has one. Raises FormatError."""

    settings = path.with_name(path.name.removesuffix(".new")).with_suffix(".cfg")
    if not settings.is_file():
        return None
    parse_config(text := read_text(settings), settings)
    return text


def read(path: Path, dialect: Dialect | None, encoding: str) -> Image:

    if dialect is not None and dialect is not DIALECT:
        raise FormatError(path, f"this is COOL source, which cannot be read as {dialect.name}")
    return load_source(path, read_text(path, encoding), settings_beside(path) or "")


def write(image: Image, path: Path, encoding: str) -> list[str]:

    with new_file(path, encoding) as file:
        for record in image.db.objects.values():
            for name, slot in record.slots.items():
                check_expansion(slot.value or 0, f"the variable {name} of {record.id}")
        try:
            file.writelines(f"{line}\n" for line in source_lines(image))
        except TooLarge:
            raise Unwritable("a variable is too large to write out as source; a .moodb store can hold it") from None
    return []


FLAT_FILE = Format("COOL flat file", (".cool", ".new"), holds_world, read, write, guards_input=True)
