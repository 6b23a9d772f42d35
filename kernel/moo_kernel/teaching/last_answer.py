"""A step of nbgrader's autograder, which runs a notebook from top to bottom. A student does not.

They may leave `%undo`, or a first attempt, in a cell under an exercise, then go back up and run a right answer.
From top to bottom that cell would spoil the answer. So the answer is run again after it, as the student ran it.
"""

from __future__ import annotations

from typing import Any

from nbconvert.preprocessors.base import Preprocessor
from nbformat import v4
from traitlets import Bool

_NOTE = "*The answer was last run after the cells that follow it. So it is run again here, before its test.*"


class LastAnswer(Preprocessor):
    """It must come before the step that clears the cells' numbers."""

    enabled = Bool(True)

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        cells, answer, after_stale = list[Any](), None, 0
        for cell in nb.cells:
            marks = cell.metadata.get("nbgrader", {})
            if cell.cell_type != "code":
                pass
            elif marks.get("solution"):
                answer, after_stale = cell, 0
            elif marks.get("grade"):
                if answer and after_stale and _passed_after(cell, answer):
                    again = v4.new_markdown_cell(_NOTE), v4.new_code_cell(answer.source)  # type: ignore[no-untyped-call]
                    cells[after_stale:after_stale] = again
                answer = None
            elif answer and _turn(cell) < _turn(answer):
                after_stale = len(cells) + 1
            cells.append(cell)
        nb.cells = cells
        return nb, resources


def _turn(cell: Any) -> int:
    """When it was last run, or 0."""
    return count if isinstance(count := cell.get("execution_count"), int) else 0


def _passed_after(check: Any, answer: Any) -> bool:
    """Only an order that worked for the student is followed."""
    return _turn(check) > _turn(answer) and all(each.get("output_type") != "error" for each in check.get("outputs", ()))
