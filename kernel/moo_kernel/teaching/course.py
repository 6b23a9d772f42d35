"""The lessons and their solutions, putting the two together, and making an nbgrader course. See docs/course.md."""

from __future__ import annotations

import json
import os
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from moo_engine.net.coursework import COURSE_ID, without_answers
from moo_kernel.shipped import LESSONS, TEACHING, folder_of

Cell = dict[str, Any]  # As in a notebook's JSON.

CONFIGURATION = "nbgrader_config.py"

_GAP = re.compile(r'^( *)(?:"Your code here\.";|# Your code here\.)$', re.MULTILINE)
_BLOCK = re.compile(r"^```\w*\n(.*?)\n```$", re.MULTILINE | re.DOTALL)


def lessons() -> list[Path]:
    return sorted(folder_of(LESSONS).glob("*.ipynb"))


def solutions_of(lesson: Path) -> Path:
    return folder_of(TEACHING) / "solutions" / f"{lesson.stem}.md"


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", ())


def filled(exercise: str, blocks: list[str]) -> str:
    """An exercise's text, with each gap filled by the next of `blocks`, which is used up."""
    return _GAP.sub(lambda gap: textwrap.indent(blocks.pop(0), gap[1]), exercise)


def help_cells(lesson: Path) -> list[tuple[str, str]]:
    """For each exercise, the Markdown of its hints, each inside the one before, and of its answer."""
    cells = []
    for section in re.split(r"^## .*", solutions_of(lesson).read_text("utf-8"), flags=re.MULTILINE)[1:]:
        hints = ""
        for number, hint in reversed([*enumerate(re.findall(r"^Hint: (.*)", section, re.MULTILINE), 1)]):
            hints = f"<details><summary>Hint {number}</summary>\n\n{hint}\n\n{hints}</details>\n"
        answer = "\n\n".join(block[0] for block in _BLOCK.finditer(section))
        cells.append((hints.rstrip(), f"<details><summary>One answer</summary>\n\n{answer}\n\n</details>"))
    return cells


def solved(lesson: Path, wrap: Callable[[str], str] = str) -> dict[str, Any]:
    """The notebook, with each gap in its exercises filled by the next block of its solutions, passed through `wrap`."""
    notebook: dict[str, Any] = json.loads(lesson.read_text("utf-8"))
    blocks = [*map(wrap, _BLOCK.findall(solutions_of(lesson).read_text("utf-8")))]
    exercises = [cell for cell in notebook["cells"] if has_tag(cell, "exercise")]
    if (gaps := sum(len(_GAP.findall("".join(cell["source"]))) for cell in exercises)) != len(blocks):
        raise ValueError(f"{lesson.name} has {gaps} gaps to fill, and its solutions have {len(blocks)} blocks")
    for cell in exercises:
        cell["source"] = filled("".join(cell["source"]), blocks)
    return notebook


def assignment(lesson: Path) -> dict[str, Any]:
    """The lesson as an nbgrader source: solved, with each solution between nbgrader's markers."""
    kernel = json.loads(lesson.read_text("utf-8"))["metadata"]["kernelspec"]
    mark = "### {} SOLUTION" if kernel["language"] == "python" else '"{} SOLUTION";'
    return solved(lesson, lambda code: "\n".join([mark.format("BEGIN"), code, mark.format("END")]))


def is_course(folder: Path) -> bool:
    return (folder / CONFIGURATION).is_file()


def make_course(folder: Path, *, shows_answers: bool = True) -> tuple[int, int]:
    """Add what `folder` lacks. Returns how many files were written, and how many were kept as they were."""
    files = {folder / CONFIGURATION: (folder_of(TEACHING) / CONFIGURATION).read_text("utf-8")}
    for lesson in lessons():
        notebook = assignment(lesson) if shows_answers else without_answers(assignment(lesson))
        files[folder / "source" / lesson.stem / lesson.name] = json.dumps(notebook, indent=1) + "\n"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It will hold solutions and marks.
    for part in "inbound", "outbound":
        (folder / "exchange" / COURSE_ID / part).mkdir(parents=True, exist_ok=True)
    missing = [path for path in files if not os.path.lexists(path)]
    for path in missing:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], "utf-8")
    return len(missing), len(files) - len(missing)


def outdated_settings(folder: Path) -> list[str]:
    """What to tell a teacher whose configuration, which is never replaced, sets no exchange."""
    if "Exchange.root" in (path := folder / CONFIGURATION).read_text("utf-8", "replace"):
        return []
    return [f"{path} sets no exchange, so Release and Collect will not work. Rename it, and run this again."]
