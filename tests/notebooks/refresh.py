"""Runs a lesson as a student would. As a command, it rewrites the lessons' outputs:

python -m tests.notebooks.refresh [NUMBER...]
"""

import os
import re
import sys
import tempfile
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import nbformat
from nbclient import NotebookClient

from moo_kernel.teaching.course import assignment, has_tag, help_cells, lessons
from moo_repl.commands.install_kernel import install


class Run(NamedTuple):
    notebook: nbformat.NotebookNode  # With fresh outputs, but for exercises and checks, which are left unrun.
    faults: list


@contextmanager
def own_jupyter(folder):
    """Kernels run this checkout, whatever is registered on the machine, and read no one's settings."""
    install(folder / "data")
    names = "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    settings = {name: str(folder / name.lower()) for name in names}
    with patch.dict(os.environ, settings, JUPYTER_PATH=str(folder / "data")):
        yield


def text_of(cell):
    """All that a cell shows. The kernel divides that into outputs by the time that it takes, so they are joined."""
    parts = [
        "\n".join(each.get("traceback", ())) + each.get("text", "") + each.get("data", {}).get("text/plain", "")
        for each in cell.get("outputs", ())
    ]
    text = "".join(part.removesuffix("\n") + "\n" for part in parts if part)
    return " ".join(re.sub(r"[\d.,]*\d", "0", text).split()) if has_tag(cell, "varies") else text


def has_failed(cell):
    return any(each.output_type == "error" or each.get("name") == "stderr" for each in cell.outputs)


def mark_for_grading(cell):
    """Lessons carry nbgrader's marks, so that a student can hand in the copy that they have been working in."""
    is_check = has_tag(cell, "check")
    cell.metadata.deletable = False
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": cell.id,
        "grade": is_check,
        "locked": is_check,
        "solution": not is_check,
        "task": False,
        **({"points": 1} if is_check else {}),
    }


def put_help(notebook, lesson):
    """Under each check go its hints and its answer, from the lesson's solutions."""
    texts, cells = iter(help_cells(lesson)), []
    for cell in notebook.cells:
        cells += [] if has_tag(cell, "hints") or has_tag(cell, "answer") else [cell]
        for tag, text in zip(("hints", "answer"), next(texts), strict=True) if has_tag(cell, "check") else ():
            name = f"{cell.id.removesuffix('-check')}-{tag}"
            cells.append(nbformat.v4.new_markdown_cell(text, id=name, metadata={"tags": [tag]}))
    notebook.cells = cells


def run(lesson, folder):
    """Each exercise and its check are run twice: as they stand, and then solved as in the teacher's copy."""
    notebook, answers = nbformat.read(lesson, 4), assignment(lesson)["cells"]
    steps = []  # Each is a cell, what it is, and whether it should fail.
    for cell, answer in zip(notebook.cells, answers, strict=True):
        if has_tag(cell, "exercise"):
            solution = nbformat.v4.new_code_cell(answer["source"])
            steps.append((deepcopy(cell), f"the unsolved exercise {cell.id}", False))
        elif has_tag(cell, "check"):
            steps.append((deepcopy(cell), f"{cell.id}, with its exercise unsolved,", True))
            steps.append((solution, f"the solution for {cell.id}", False))
            steps.append((deepcopy(cell), f"{cell.id}, with its exercise solved,", False))
        elif cell.cell_type == "code":
            steps.append((cell, f"the cell {cell.source[:40]!r}", has_tag(cell, "raises-exception")))
        if has_tag(cell, "exercise") or has_tag(cell, "check"):
            cell.outputs = []
            mark_for_grading(cell)
    script = nbformat.v4.new_notebook(metadata=notebook.metadata)
    script.cells = [cell for cell, _, _ in steps]
    NotebookClient(script, timeout=120, allow_errors=True, record_timing=False).execute(cwd=folder)
    notebook.metadata = {key: script.metadata[key] for key in ("kernelspec", "language_info")}
    notebook.metadata.language_info.pop("version")
    for cell in notebook.cells:  # A cell with a number looks as if it had been run in the reader's world.
        for part in cell, *cell.get("outputs", ()):
            if "execution_count" in part:
                part.execution_count = None
    put_help(notebook, lesson)
    faults = [
        f"{lesson.name}: {what} {'did not fail' if should_fail else 'failed'}\n{text_of(cell)}"
        for cell, what, should_fail in steps
        if has_failed(cell) != should_fail
    ]
    return Run(notebook, faults)


def main(numbers):
    faults = []
    with tempfile.TemporaryDirectory() as folder, own_jupyter(Path(folder)):
        for lesson in lessons():
            if not numbers or int(lesson.name[:2]) in numbers:
                result = run(lesson, folder)
                nbformat.write(result.notebook, lesson)
                faults += result.faults
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main([int(word) for word in sys.argv[1:]]))
