"""The step of nbgrader's autograder that runs a notebook, such that a student's other cells cannot cost them marks.

They may have left a `%world`, recycled the cauldron, or changed one of the teacher's cells. So if a check fails, their
answers are put into the notebook as it was released, and that is run too. A check that passes there has passed.
"""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import nbformat
from nbgrader.coursedir import CourseDirectory  # type: ignore[import-untyped]
from nbgrader.preprocessors import Execute  # type: ignore[import-untyped]
from nbgrader.utils import determine_grade, is_grade  # type: ignore[import-untyped]

_NOTE = "This test failed here, but passes when your answers are run without your other changes. That counts.\n"


class SecondRun(Execute):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> tuple[Any, Any]:
        clean = self._released_with_answers(nb, resources["nbgrader"])
        nb, resources = super().preprocess(nb, resources)
        failed = [cell for cell in nb.cells if is_grade(cell) and _shortfall(cell)]
        if clean and failed and _code(clean) != _code(nb):
            again = {_name(cell): cell for cell in super().preprocess(clean, resources)[0].cells}
            for cell in failed:
                if (other := again.get(_name(cell))) and _shortfall(other) < _shortfall(cell):
                    note = nbformat.v4.new_output("stream", text=_NOTE)  # type: ignore[no-untyped-call]
                    cell.outputs = [note, *other.outputs]
        return nb, resources

    def _released_with_answers(self, nb: Any, names: dict[str, str]) -> Any:
        """Its tests come from `nb` too, where nbgrader has put back the hidden ones. None if it was not generated."""
        course = CourseDirectory(parent=self)
        folder = course.format_path(course.release_directory, ".", names["assignment"])
        try:
            clean = nbformat.read(f"{folder}/{names['notebook']}.ipynb", 4)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            return None
        marked = {name: cell for cell in nb.cells if (name := _name(cell))}
        clean.cells = [deepcopy(marked.get(_name(cell), cell)) for cell in clean.cells if _name(cell) in {"", *marked}]
        return clean


def _name(cell: Any) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def _code(nb: Any) -> list[str]:
    return [cell.source for cell in nb.cells if cell.cell_type == "code" and cell.source.strip()]


def _shortfall(check: Any) -> float:
    score, most = determine_grade(check)
    return 0.0 if score is None else float(most - score)  # None is for the teacher to mark.
