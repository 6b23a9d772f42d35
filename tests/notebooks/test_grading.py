"""nbgrader generates, autogrades and exports, from the course that `moolab teach` makes."""

import csv
import json
import re
import select
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import nbformat
import pytest
from nbgrader.preprocessors import ClearSolutions
from traitlets.config import PyFileConfigLoader

from moo_kernel.teaching.course import lessons, solved
from moo_repl.cli import main
from tests.notebooks.refresh import has_failed, text_of

LESSON = "05-verbs"  # Its exercises are commands: sniff, chant and bang.


def solves_the_lesson_itself(cells):
    pass


def makes_mistakes(cells):
    cells["sniff"].source = cells["sniff"].source.replace("smells", "reeks")
    cells["chant"].source += "\nfork (0) 1 / 0; endfork"
    cells["bang"].source += "\nwhile (1) endwhile"


def avoids_the_checks(cells):
    for name in "sniff", "chant", "bang":
        cells[name].source = "0"
    del cells["sniff-check"]
    cells["chant-check"].metadata.tags.append("skip-execution")
    cells["bang-check"].source = "%assert 1"


def hangs_a_cell(cells):
    cells["sniff"].source = "while (1) endwhile"


def _add(cells, after, source, numbers):
    """A cell between an exercise and its check, and the order in which the three were last run."""
    before = [*cells.items()]
    place = [*cells].index(after) + 1
    cells.clear()
    cells.update([*before[:place], (f"{after}-more", nbformat.v4.new_code_cell(source)), *before[place:]])
    for suffix, number in zip(("", "-more", "-check"), numbers, strict=True):
        cells[after + suffix].execution_count = number


def leaves_cells_under_the_exercises(cells):
    _add(cells, "sniff", "%undo", [21, 20, 22])
    _add(cells, "chant", "%%verb cauldron:chant any over this\nreturn;", [24, 23, 25])
    answer, cells["bang"].source = cells["bang"].source, "%%verb cauldron:bang this with any\nreturn;"
    _add(cells, "bang", answer, [26, 27, 28])  # This time the later cell is the right one.


def spoils_the_world_and_gets_one_wrong(cells):
    next(cell for cell in cells.values() if cell.source.startswith("%%object cauldron")).source = "%undo"
    _add(cells, "chant", "%world starter", [None] * 3)
    cells["sniff"].source = cells["sniff"].source.replace("smells", "reeks")


# What each student does to a solved copy, and how many of the three points are left.
STUDENTS = {
    solves_the_lesson_itself: 3,
    makes_mistakes: 0,
    avoids_the_checks: 0,
    hangs_a_cell: 2,
    leaves_cells_under_the_exercises: 3,
    spoils_the_world_and_gets_one_wrong: 2,
}


def nbgrader(course, *words):
    done = subprocess.run([sys.executable, "-m", "nbgrader", *words], cwd=course, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_a_class_is_graded(tmp_path):
    assert main(["teach", str(tmp_path)]) == 0
    nbgrader(tmp_path, "generate_assignment", LESSON)
    answers = solved(lesson := next(each for each in lessons() if each.stem == LESSON))["cells"]
    for student in STUDENTS:
        released = tmp_path / "release" / LESSON / lesson.name
        notebook = nbformat.read(lesson if student is solves_the_lesson_itself else released, 4)
        for cell, answer in zip(notebook.cells, answers, strict=True):
            cell.source = "".join(answer["source"])
        student(cells := {cell.id: cell for cell in notebook.cells})
        notebook.cells = [*cells.values()]
        (folder := tmp_path / "submitted" / student.__name__ / LESSON).mkdir(parents=True)
        nbformat.write(notebook, folder / f"{LESSON}.ipynb")
    nbgrader(tmp_path, "autograde", LESSON, "--Execute.timeout=5")
    nbgrader(tmp_path, "export")

    with (tmp_path / "grades.csv").open() as grades:
        scores = {row["student_id"]: (float(row["score"]), float(row["max_score"])) for row in csv.DictReader(grades)}
    assert scores == {student.__name__: (score, 3) for student, score in STUDENTS.items()}


@pytest.mark.slow
def test_a_student_s_cells_reach_neither_files_nor_network_nor_the_teacher_s_browser(tmp_path):
    course = tmp_path / "course"
    assert main(["teach", str(course)]) == 0
    nbgrader(course, "generate_assignment", LESSON)
    (tmp_path / "private.moo").write_text('"s3cret";')
    notebook = nbformat.from_dict(solved(next(each for each in lessons() if each.stem == LESSON)))
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = [
            f"%save {tmp_path}/stolen.db", f"%save {tmp_path}/stolen.moodb", "%save ../../../nbgrader_config.py --force",
            f"%import {tmp_path}/private.moo", f"%export cauldron {tmp_path}/stolen.moo", "%world ../../../gradebook.db",
            "%world /proc/self/environ", f"%remote 127.0.0.1:{server.getsockname()[1]} me", "%serve 0",
        ]  # fmt: skip
        notebook.cells += [nbformat.v4.new_code_cell(cell) for cell in [*tries, "%save mine.db\n%world mine.db"]]
        notebook.cells += [
            nbformat.v4.new_markdown_cell(text) for text in ("<img src=x onerror=alert(1)>", "[a](b) *c*")
        ]
        (folder := course / "submitted" / "eve" / LESSON).mkdir(parents=True)
        (folder / f"{LESSON}.ipynb").write_text(json.dumps(notebook))
        nbgrader(course, "autograde", LESSON)
        assert not select.select([server], [], [], 0)[0]
    cells = nbformat.read(course / "autograded" / "eve" / LESSON / f"{LESSON}.ipynb", 4).cells
    shown = {cell.source: text_of(cell) for cell in cells}
    assert [cell for cell in tries if not re.search("Under grading|no one to ask", shown[cell])] == []
    assert not [*tmp_path.glob("stolen*")] and "s3cret" not in str(shown) and not has_failed(cells[-3])
    assert [cell.source for cell in cells[-2:]] == ["    <img src=x onerror=alert(1)>", "[a](b) *c*"]
    checks = [cell for cell in cells if cell.metadata.get("nbgrader", {}).get("grade")]
    assert len(checks) == 3 and not any(map(has_failed, checks))
    assert not [cell for cell in cells[:-2] if cell.source.startswith("    ")]  # The lesson's own Markdown is plain.


@pytest.mark.slow
def test_the_roster_fills_the_gradebook(tmp_path):
    (tmp_path / "roster.csv").write_text("Name,Email\nAda King Lovelace,ada@example.org\n=Zoë,\n")
    assert main(["teach", str(tmp_path / "course"), "--class", str(tmp_path / "roster.csv")]) == 0
    with closing(sqlite3.connect(tmp_path / "course" / "gradebook.db")) as gradebook:
        rows = gradebook.execute("select id, first_name, last_name, email from student order by id").fetchall()
    assert rows == [("Ada", "Ada King", "Lovelace", "ada@example.org"), ("Zoe", "", "Zoë", "")]
    (tmp_path / "roster.csv").write_text("Name,Email\nAugusta Byron,ada@example.org\n")
    with closing(sqlite3.connect(tmp_path / "course" / "gradebook.db", isolation_level=None)) as gradebook:
        gradebook.execute("update student set first_name = 'Addy' where id = 'Ada'")  # As the teacher might.
        assert main(["teach", str(tmp_path / "course"), "--class", str(tmp_path / "roster.csv")]) == 0
        assert gradebook.execute("select first_name, last_name from student").fetchone() == ("Addy", "Byron")
    assert main(["lab", str(tmp_path / "course"), "--copy-only"]) == 1 and not [*tmp_path.glob("course/*.ipynb")]


def test_without_its_solutions_each_assignment_is_the_lesson_again(tmp_path):
    main(["teach", str(tmp_path)])
    clear = ClearSolutions(config=PyFileConfigLoader(str(tmp_path / "nbgrader_config.py")).load_config())
    for lesson in lessons():
        released, _ = clear.preprocess(nbformat.read(tmp_path / "source" / lesson.stem / lesson.name, 4), {})
        assert [cell.source for cell in released.cells] == [cell.source for cell in nbformat.read(lesson, 4).cells]


def test_teach_keeps_a_teacher_s_edits(tmp_path, capsys):
    main(["teach", str(tmp_path)])
    (edited := tmp_path / "nbgrader_config.py").write_text("mine")
    (tmp_path / "source" / LESSON / f"{LESSON}.ipynb").unlink()
    main(["teach", str(tmp_path)])
    assert edited.read_text() == "mine" and "files written: 1," in capsys.readouterr().out
