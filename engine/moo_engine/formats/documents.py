"""Notebooks and scripts, as the cells that they hold."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from moo_engine.formats.commands.dumps import is_dump
from moo_engine.formats.files import FormatError, read_text
from moo_engine.formats.objdef import is_objdef
from moo_engine.world.language import is_other_language

NOTEBOOK, SCRIPT = ".ipynb", ".moo"


class Cell(NamedTuple):
    text: str
    number: int = 0  # Among all of a notebook's cells, from 1. A script is one cell with no number.
    may_fail: bool = False


class Document(NamedTuple):
    path: Path
    cells: list[Cell]
    kernel: str = "moo"


def read_document(path: Path, encoding: str = "utf-8") -> Document:
    """Raises FormatError. The tags are nbclient's, so that a notebook runs here as it does there."""
    if path.suffix.lower() != NOTEBOOK:
        return Document(path, [Cell(read_text(path, encoding).replace("\r", "\n"))])
    try:
        notebook = json.loads(read_text(path))  # Always UTF-8, by its specification.
    except json.JSONDecodeError as error:
        raise FormatError(path, f"this is not a notebook: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        notebook = None
    try:
        spec = notebook.get("metadata", {}).get("kernelspec") or {}
        kernel = "moo" if str(spec.get("language", "")).lower() == "moo" else str(spec.get("name", "moo"))
        return Document(path, list(_code_cells(notebook["cells"])), kernel)
    except (AttributeError, KeyError, TypeError):
        raise FormatError(path, "this is not a notebook of format 4; open it in Jupyter and save it") from None


def defines_objects(document: Document) -> bool:
    """Whether it is a file for `%import`, and no script: object definitions, an export or `@dump` output."""
    if document.path.suffix.lower() == NOTEBOOK:
        return False
    text = document.cells[0].text
    return (is_objdef(text) or is_dump(text)) and not is_other_language(text)  # Its scripts may start with `object`.


def _code_cells(cells: Any) -> Iterator[Cell]:
    for number, cell in enumerate(cells, 1):
        tags = cell.get("metadata", {}).get("tags") or ()
        if cell["cell_type"] == "code" and "skip-execution" not in tags:
            yield Cell("".join(cell["source"]), number, "raises-exception" in tags)


def files_under(folder: Path, is_whole: Callable[[Path], bool]) -> Iterator[Path]:
    """In order of name, less hidden ones. A folder that `is_whole` is given itself, before what it holds."""
    for place, folders, names in os.walk(folder, onerror=_unreadable):
        folders[:] = sorted([name for name in folders if name[0] != "." and name != "node_modules"])
        folders[:] = [name for name in folders if not Path(place, name, "pyvenv.cfg").exists()]
        if is_whole(Path(place)):
            yield Path(place)
        yield from filter(Path.is_file, [Path(place, name) for name in sorted(names) if name[0] != "."])


def _unreadable(error: OSError) -> None:
    raise FormatError(error.filename, f"cannot be read: {error.strerror}")
