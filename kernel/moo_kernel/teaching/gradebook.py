"""Putting a course's students in nbgrader's gradebook.

A server runs this as a program, since nbgrader takes seconds to load and its class need not wait for that.
"""

from __future__ import annotations

import os
import sys
import sysconfig
from pathlib import Path

from moo_engine.net.coursework import COURSE_ID, Coursework

FILLED = ".gradebook-filled"  # Its time is that of the latest filling.


def fill_gradebook(folder: Path) -> None:
    """What the teacher has written there stays. It needs nbgrader."""
    from nbgrader.api import Gradebook  # type: ignore[import-untyped]

    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])  # For `alembic`.
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}", COURSE_ID) as gradebook:
        named = {each.id for each in gradebook.students if each.first_name or each.last_name}
        for name, student in Coursework(folder).students().items():
            first, _, last = student.name.rpartition(" ")
            details = {"first_name": first, "last_name": last, "email": student.email, "lms_user_id": student.id}
            if name not in named:
                # grades.csv is opened in spreadsheets, which run a cell that starts with one of these.
                gradebook.update_or_create_student(name, **{key: text.lstrip("=+-@") for key, text in details.items()})
    (folder / FILLED).touch()


if __name__ == "__main__":
    fill_gradebook(Path(sys.argv[1]))
