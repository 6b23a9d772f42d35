"""Make an nbgrader course: its configuration, and each lesson as a solved assignment. No file is replaced."""

from __future__ import annotations

import argparse
import json
import os
from importlib.util import find_spec
from pathlib import Path

from moo_kernel.shipped import TEACHING, folder_of
from moo_repl.course import assignment, lessons

CONFIGURATION = "nbgrader_config.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="~/moolab-course", help="(default: %(default)s)")


def run(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    files = {folder / CONFIGURATION: (folder_of(TEACHING) / CONFIGURATION).read_text("utf-8")}
    for lesson in lessons():
        files[folder / "source" / lesson.stem / lesson.name] = json.dumps(assignment(lesson), indent=1) + "\n"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It will hold solutions and marks.
    missing = [path for path in files if not os.path.lexists(path)]
    for path in missing:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], "utf-8")
    print(f"The course is in {folder} (files written: {len(missing)}, kept as they were: {len(files) - len(missing)}).")
    if find_spec("nbgrader") is None:
        print("Grading needs nbgrader, which is moolab's extra, [teach].")
    print(
        f"In that folder, this makes the students' copy of a lesson: nbgrader generate_assignment {lessons()[1].stem}"
    )
