"""The lessons and their solutions, and putting the two together. See docs/course.md."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from moo_kernel.shipped import LESSONS, TEACHING, folder_of

Cell = dict[str, Any]  # As in a notebook's JSON.

_GAP = re.compile(r'^( *)(?:"Your code here\.";|# Your code here\.)$', re.MULTILINE)
_BLOCK = re.compile(r"^```\w*\n(.*?)\n```$", re.MULTILINE | re.DOTALL)


def lessons() -> list[Path]:
    return sorted(folder_of(LESSONS).glob("*.ipynb"))


def solutions_of(lesson: Path) -> Path:
    return folder_of(TEACHING) / "solutions" / f"{lesson.stem}.md"


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", ())


def solved(lesson: Path, wrap: Callable[[str], str] = str) -> dict[str, Any]:
    """The notebook, with each gap in its exercises filled by the next block of its solutions, passed through `wrap`."""
    notebook: dict[str, Any] = json.loads(lesson.read_text("utf-8"))
    blocks = _BLOCK.findall(solutions_of(lesson).read_text("utf-8"))
    exercises = [cell for cell in notebook["cells"] if has_tag(cell, "exercise")]
    if (gaps := sum(len(_GAP.findall("".join(cell["source"]))) for cell in exercises)) != len(blocks):
        raise ValueError(f"{lesson.name} has {gaps} gaps to fill, and its solutions have {len(blocks)} blocks")
    for cell in exercises:
        cell["source"] = _GAP.sub(lambda gap: textwrap.indent(wrap(blocks.pop(0)), gap[1]), "".join(cell["source"]))
    return notebook


def assignment(lesson: Path) -> dict[str, Any]:
    """The lesson as an nbgrader source: solved, with each solution between nbgrader's markers."""
    kernel = json.loads(lesson.read_text("utf-8"))["metadata"]["kernelspec"]
    mark = "### {} SOLUTION" if kernel["language"] == "python" else '"{} SOLUTION";'
    return solved(lesson, lambda code: "\n".join([mark.format("BEGIN"), code, mark.format("END")]))
