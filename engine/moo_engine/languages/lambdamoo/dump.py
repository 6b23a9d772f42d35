"""LambdaMOO's text dump."""

from __future__ import annotations

from pathlib import Path

from moo_engine.formats.dump import codec
from moo_engine.languages.lambdamoo.dialect import DIALECT
from moo_engine.runtime.dialect import Dialect
from moo_engine.world.image import Image
from moo_engine.world.language import Format

LATEST = 4


def _holds_world(path: Path, encoding: str) -> bool:
    return codec.version_of(path, encoding) in range(LATEST + 1)


def _read(path: Path, dialect: Dialect | None, encoding: str) -> Image:
    return codec.with_notes(*codec.read_dump(path, *codec.open_dump(path, encoding, LATEST), dialect or DIALECT))


TEXT_DUMP = Format("text dump", (".db", ".new"), _holds_world, _read, codec.write, guards_input=True)
