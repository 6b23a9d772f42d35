"""Make an nbgrader course: its configuration, and each lesson as a solved assignment. No file is replaced."""

from __future__ import annotations

import argparse
from importlib.util import find_spec
from pathlib import Path

from moo_engine.net.coursework import Coursework
from moo_engine.net.roster import read_roster
from moo_engine.platform.system import quoted
from moo_kernel.teaching.course import make_course, outdated_settings
from moo_kernel.teaching.gradebook import fill_gradebook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="~/moolab-course", help="(default: %(default)s)")
    parser.add_argument("--class", dest="roster", type=Path, help="a CSV file of students to put in the gradebook")
    parser.add_argument("--roster-encoding", default="utf-8", metavar="E", help="the roster's (default: utf-8)")
    parser.add_argument("--no-answers", action="store_true", help="leave the answers out of the students' copies")


def run(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    roster = read_roster(options.roster.expanduser(), options.roster_encoding) if options.roster else None
    written, kept = make_course(folder, shows_answers=not options.no_answers)
    print(f"The course is in {folder} (files written: {written}, kept as they were: {kept}).")
    for note in outdated_settings(folder) + (roster.notes if roster else []):
        print(note)
    if options.no_answers and kept > 1:
        print("The assignments that were kept are unchanged, and may still show their answers.")
    if find_spec("nbgrader") is None:
        print("Grading needs nbgrader, which is moolab's extra, [teach]. Run this again once you have it.")
    elif roster:
        ids = Coursework(folder).identify([(student, None) for student in roster.students])
        fill_gradebook(folder)
        print(f"The gradebook has the roster's students: {len(ids)}.")
    print(f"To release, collect and grade: moolab lab {quoted(folder)}")
