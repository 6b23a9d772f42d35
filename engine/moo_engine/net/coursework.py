"""A class's notebooks on disk: what is handed out, handed in and returned, where nbgrader's exchange keeps them."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from moo_engine.formats.files import FormatError, replacing, sync
from moo_engine.net.classroom import player_names
from moo_engine.net.roster import Student

COURSE_ID = "moo"  # As in the nbgrader_config.py that `moolab teach` writes.
MOST_NOTEBOOK_BYTES = 5_000_000
MOST_STUDENT_BYTES = 200_000_000  # Of all the versions that one student has handed in.
_TIMESTAMP = "%Y-%m-%d %H:%M:%S.%f UTC"
_IN_A_NAME = "%Y%m%dT%H%M%S.%f UTC"  # Windows allows no colon there.

Notebook = dict[str, Any]


class Refused(Exception):
    """Its text tells the student why a hand-in was not taken."""


class HandIn(NamedTuple):
    assignment: str
    time: datetime
    path: Path  # Of the notebook.
    feedback: Path | None  # Once the teacher has released it.

    @property
    def key(self) -> str:
        return self.path.parent.name.rpartition("+")[2]


def tags_of(cell: Mapping[str, Any]) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", ()))


def without_answers(notebook: Notebook) -> Notebook:
    return {**notebook, "cells": [cell for cell in notebook["cells"] if "answer" not in tags_of(cell)]}


def checks_in(notebook: Notebook) -> list[str]:
    marks = [cell.get("metadata", {}).get("nbgrader", {}) for cell in notebook.get("cells", ())]
    return [each["grade_id"] for each in marks if each.get("grade") and not each.get("solution")]


def is_moo(notebook: Notebook) -> bool:
    return bool(notebook.get("metadata", {}).get("kernelspec", {}).get("name") == "moo")


def read_notebook(path: Path) -> Notebook:
    """Empty if it cannot be read, as while it is being written."""
    with suppress(OSError, ValueError):
        if isinstance(notebook := json.loads(path.read_bytes()), dict):
            return notebook
    return {}


def _is_notebook(data: bytes) -> bool:
    """nbgrader collects only the latest hand-in, so one that it cannot read would hide a good one."""
    try:
        notebook = json.loads(data.decode())
        cells = notebook["cells"]
        sources = [cell["source"] for cell in cells]
        lines = [line for source in sources for line in (source if isinstance(source, list) else [source])]
        return notebook["nbformat"] == 4 and isinstance(cells, list) and all(isinstance(each, str) for each in lines)
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def _read_table(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError):
        raise FormatError(path, "this is no longer the JSON that moolab wrote; restore it from a backup") from None


def _write_table(path: Path, table: Mapping[str, Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path, "utf-8", private=True) as file:
        json.dump(table, file, indent=1)


class Coursework:
    """`folder` is an nbgrader course. `lessons` are offered to everyone, without being released."""

    def __init__(self, folder: Path, lessons: Iterable[Path] = (), *, shows_answers: bool = True) -> None:
        self.folder, self._shows_answers = folder, shows_answers
        self._exchange = folder / "exchange" / COURSE_ID
        self._lessons = {path.name: path for path in lessons if is_moo(read_notebook(path))}

    @cached_property
    def token(self) -> str:
        """Tells this course from another at the same address, even after its folder has moved."""
        if not (table := _read_table(path := self.folder / "course.json")).get("token"):
            _write_table(path, table := {"token": secrets.token_hex(8)})
        return str(table["token"])

    def students(self) -> dict[str, Student]:
        """All who have been given an id."""
        return {name: Student(*entry["student"]) for name, entry in _read_table(self.folder / "students.json").items()}

    def identify(self, students: list[tuple[Student, int | None]]) -> list[str]:
        """Each student's id in the gradebook, given with their player's number if they have a player.

        An id is never given to someone else, since hand-ins and marks are filed under it.
        """
        path = self.folder / "students.json"
        table, ids = _read_table(path), dict[int, str]()
        unclaimed = {name: (Student(*entry["student"]), entry["player"]) for name, entry in table.items()}
        for needs_player in True, False:
            for place, (student, player) in enumerate(students):
                known = (
                    name for name, (other, number) in unclaimed.items()
                    if (number == player or not needs_player) and _is_same(student, other)
                )  # fmt: skip
                if place not in ids and (name := next(known, None)):
                    ids[place] = name
                    del unclaimed[name]
        taken = {name.lower() for name in table}
        for place, (student, player) in enumerate(students):
            if place not in ids:
                ids[place] = next(name for name in player_names(student) if name.lower() not in taken)
                taken.add(ids[place].lower())
            former = table.get(ids[place], {}).get("player")
            table[ids[place]] = {"student": list(student), "player": former if player is None else player}
        if table != _read_table(path):
            _write_table(path, table)
        return [ids[place] for place in range(len(students))]

    # Handing out

    def offered(self) -> dict[str, Path]:
        """The files that students get, by their paths in the students' folder.

        Two assignments may have files of one name, so each has a folder. A lesson stays where students already have it.
        """
        outbound = self._exchange / "outbound"
        released = {
            path.relative_to(assignment if f"{assignment.name}.ipynb" in self._lessons else outbound).as_posix(): path
            for assignment in sorted(outbound.glob("*"))
            for path in sorted(assignment.rglob("*"))
            if path.is_file()
        }
        return self._lessons | {name: path for name, path in released.items() if not re.search(r"(^|/)\.", name)}

    def content(self, path: Path) -> bytes:
        """Of a file that is offered."""
        if self._shows_answers or path.suffix != ".ipynb":
            return path.read_bytes()
        return json.dumps(without_answers({"cells": [], **read_notebook(path)})).encode()

    # Handing in

    def hand_in(self, student: str, name: str, data: bytes) -> HandIn:
        """`name` only chooses among the notebooks that are offered. Raises Refused or OSError."""
        assignment, name = self._assignment_of(name)
        if not _is_notebook(data):
            raise Refused("That is not a notebook, so it was not handed in.")
        earlier = self.hand_ins(student)
        latest = [each for each in earlier if each.assignment == assignment][:1]
        for each in earlier:
            if latest and each.path == latest[0].path.with_name(name) and each.path.read_bytes() == data:
                return each
        if sum(each.path.stat().st_size for each in earlier) + len(data) > MOST_STUDENT_BYTES:
            raise Refused(f"You have handed in {MOST_STUDENT_BYTES // 10**6} MB, which is the limit. Ask your teacher.")
        now, key = datetime.now(UTC), secrets.token_hex(8)
        (draft := self._exchange / "arriving" / key).mkdir(parents=True)
        try:
            for other in latest[0].path.parent.glob("*.ipynb") if latest else ():  # nbgrader collects only the latest.
                shutil.copyfile(other, draft / other.name)
            (draft / name).write_bytes(data)
            (draft / "timestamp.txt").write_text(now.strftime(_TIMESTAMP))
            (draft / "submission_secret.txt").write_text(secrets.token_hex(64))
            for file in draft.iterdir():
                sync(file)
            (inbound := self._exchange / "inbound").mkdir(exist_ok=True)
            arrived = draft.rename(inbound / f"{student}+{assignment}+{now.strftime(_IN_A_NAME)}+{key}")
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        sync(inbound)
        if sys.platform == "win32":  # nbgrader has no Collect there.
            shutil.copytree(arrived, self.folder / "submitted" / student / assignment, dirs_exist_ok=True)
        return HandIn(assignment, now, arrived / name, None)

    def _assignment_of(self, name: str) -> tuple[str, str]:
        path = self.offered().get(name)
        is_lesson = path == self._lessons.get(name)
        if path is None or path.suffix != ".ipynb" or not (is_lesson or path.parents[1] == self._exchange / "outbound"):
            advice = "If you renamed or moved it, change that back."
            raise Refused(f"{name[:80]} is not one of the course's notebooks. {advice}")
        if not is_moo(read_notebook(path)):  # Grading it would run a student's Python as the teacher.
            raise Refused(f"Only MOO notebooks can be handed in here, and {name} is not one.")
        return path.stem if is_lesson else path.parent.name, path.name

    def hand_ins(self, student: str) -> list[HandIn]:
        """Latest first."""
        found = []
        for folder in self._exchange.glob(f"inbound/{student}+*"):
            with suppress(OSError, ValueError):  # The teacher may have put something else here.
                time = datetime.strptime((folder / "timestamp.txt").read_text(), _TIMESTAMP).replace(tzinfo=UTC)
                secret = (folder / "submission_secret.txt").read_text()
                assignment = folder.name.removeprefix(f"{student}+").rsplit("+", 2)[0]
                for path in sorted(folder.glob("*.ipynb")):
                    digest = hashlib.md5((secret + path.stem).encode(), usedforsecurity=False).hexdigest()
                    feedback = self._exchange / "feedback" / f"{digest}.html"
                    found.append(HandIn(assignment, time, path, feedback if feedback.is_file() else None))
        return sorted(found, key=lambda each: each.time, reverse=True)

    # What students' notebooks say that they have passed

    def progress(self, student: str) -> dict[str, dict[str, bool]]:
        """By notebook and then by check."""
        return _read_table(self.folder / "progress" / f"{student}.json")

    def report(self, student: str, name: str, results: Mapping[str, object]) -> None:
        """`results` says whether each check that has been run passed. Those of no known notebook are ignored."""
        if (path := self.offered().get(name)) and (checks := checks_in(read_notebook(path))):
            table = self.progress(student)
            now = {check: results.get(check, table.get(name, {}).get(check)) is True for check in checks}
            if now != table.get(name):
                _write_table(self.folder / "progress" / f"{student}.json", table | {name: now})


def _is_same(one: Student, other: Student) -> bool:
    marks, others = one.marks(), other.marks()
    if marks.keys() & others.keys():
        return bool(marks.items() & others.items())
    return one.name.casefold() == other.name.casefold()
