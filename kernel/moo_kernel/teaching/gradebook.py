"""Putting a course's students in nbgrader's gradebook.

A server runs this as a program, since nbgrader takes seconds to load and its class need not wait for that.
"""

from __future__ import annotations

import json
import os
import sys
import sysconfig
from pathlib import Path

from moo_engine.net.coursework import COURSE_ID, Coursework

FILLED = ".gradebook-filled"  # It holds what the latest filling put there, and has its time.


def fill_gradebook(folder: Path) -> None:
    """A correction in the roster is followed, but what the teacher has written there stays. It needs nbgrader."""
    from nbgrader.api import Gradebook  # type: ignore[import-untyped]

    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])  # For `alembic`.
    try:
        filled = json.loads((folder / FILLED).read_bytes())
    except (OSError, ValueError):
        filled = {}
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}", COURSE_ID) as gradebook:
        present = {each.id: each for each in gradebook.students}
        for name, student in Coursework(folder).students().items():
            first, _, last = student.name.rpartition(" ")
            details = {"first_name": first, "last_name": last, "email": student.email, "lms_user_id": student.id}
            # grades.csv is opened in spreadsheets, which run a cell that starts with one of these.
            details = {key: text.lstrip("=+-@") for key, text in details.items()}
            ours = {
                key: text for key, text in details.items()
                if getattr(present.get(name), key, None) in (None, "", filled.get(name, {}).get(key))
            }  # fmt: skip
            gradebook.update_or_create_student(name, **ours)
            filled[name] = details
    (folder / FILLED).write_text(json.dumps(filled))


if __name__ == "__main__":
    fill_gradebook(Path(sys.argv[1]))
