"""Whole source trees."""

from __future__ import annotations

from pathlib import Path

from moo_engine.db.database import Database
from moo_engine.db.objects import PLAYER
from moo_engine.dialects import dialect_named
from moo_engine.formats.objdef.read_tree import read_objects
from moo_engine.vm.dialect import Dialect
from moo_engine.world.image import Image


def holds_world(path: Path, encoding: str) -> bool:
    return path.is_dir()


def read(path: Path, dialect: Dialect | None, encoding: str) -> Image:
    dialect, notes = dialect or dialect_named("lambdamoo"), []
    objects = read_objects(path, dialect, encoding, notes)
    players = [number for number, record in objects.items() if record.flags & PLAYER]
    return Image(Database(objects.values(), max(n.number for n in objects), players), dialect, notes=notes)
