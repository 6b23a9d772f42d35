"""The built-in source trees. Every start reads one, so its objects are kept ready in the user's cache folder."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

from moo_engine.db.database import Database
from moo_engine.platform.cache import recall, remember
from moo_engine.runtime.dialect import Dialect
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Err
from moo_engine.world.image import Image
from moo_engine.world.language import language_named


def read_built_in(tree: Path, dialect: Dialect | None, read: Callable[[], Image]) -> Image:
    """What `read()` gives for `tree`, which has nothing but objects in it."""
    files = sorted([(each.name, each.stat().st_mtime_ns, each.stat().st_size) for each in os.scandir(tree)])
    key = f"{tree} {dialect and dialect.name} {files}"
    if data := recall("worlds", key):
        dialect = language_named(pickle.load(file := BytesIO(data))).dialect
        return Image(Database(*_Reader(file, dialect.syntax).load()), dialect)
    image = read()
    pickle.dump(image.dialect.name, file := BytesIO())
    _Writer(file).dump(([*image.db.objects.values()], image.db.max_object, image.db.players))
    remember("worlds", key, file.getvalue())
    return image


class _Writer(pickle.Pickler):
    def persistent_id(self, obj: object) -> str | None:
        """Each error and each syntax is made only once."""
        return obj.name if isinstance(obj, Err) else "" if isinstance(obj, Syntax) else None


class _Reader(pickle.Unpickler):
    def __init__(self, file: Any, syntax: Syntax) -> None:
        super().__init__(file)
        self._syntax = syntax

    def persistent_load(self, pid: str) -> Err | Syntax:
        return self._syntax.errors[pid] if pid else self._syntax
