"""Print an answer to each exercise of a lesson: the lines that go in place of "Your code here."."""

from __future__ import annotations

import argparse

from moo_kernel.teaching.course import lessons, solutions_of
from moo_repl.commands import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", type=int, help="the lesson's number")


def run(options: argparse.Namespace) -> None:
    course = lessons()
    if not 1 <= options.lesson <= len(course):
        raise CommandError(f"There is no lesson {options.lesson}: they go from 1 to {len(course)}.")
    print(solutions_of(course[options.lesson - 1]).read_text("utf-8"), end="")
