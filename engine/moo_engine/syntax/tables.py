"""Makes lark's parsers. Their tables take 0.1 s to build, so they are kept in the user's cache folder."""

from __future__ import annotations

from io import BytesIO
from typing import Any

import lark

from moo_engine.platform.cache import recall, remember


def lalr_parser(grammar: str, builder: object, **options: Any) -> lark.Lark:
    """Lark's own cache has no checksum, so a damaged file there could change what a program means."""
    key = f"{lark.__version__} {options} {grammar}"
    if not (tables := recall("tables", key)):
        lark.Lark(grammar, parser="lalr", **options).save(file := BytesIO())
        remember("tables", key, tables := file.getvalue())
    return lark.Lark.__new__(lark.Lark)._load(BytesIO(tables), transformer=builder)  # `load` takes no options.
