"""Each lesson runs in its real kernel, prints what is committed, and has exercises that tell right from wrong."""

import re

import nbformat
import pytest

from moo_kernel.teaching.course import has_tag, lessons, solutions_of
from moo_repl.cli import main
from tests.notebooks.refresh import run, text_of

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)


@each_lesson
def test_the_lesson_runs_as_committed(lesson, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "XXX+9:30")  # Nobody's, so not the one that the outputs were made in.
    fresh, faults = run(lesson, tmp_path)
    assert not faults, "\n".join(faults)
    for old, new in zip(nbformat.read(lesson, 4).cells, fresh.cells, strict=True):
        advice = f"stale: run `python -m tests.notebooks.refresh {lesson.name[:2]}`"
        assert (text_of(old), old.metadata) == (text_of(new), new.metadata), advice
        assert old.source == new.source, advice
    assert not [*tmp_path.iterdir()]  # It leaves nothing in the student's folder.


@each_lesson
def test_the_lesson_has_the_usual_shape(lesson):
    cells = nbformat.read(lesson, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    opening = "\n".join(cell.source for cell in code[:2])
    assert all(re.search(f"^%{name} ", opening, re.MULTILINE) for name in ("world", "seed", "clock"))
    order = "".join("e" * has_tag(cell, "exercise") + "c" * has_tag(cell, "check") or "." for cell in code)
    assert re.fullmatch(r"\.+(ec)+", order)
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert re.findall("^### (.*)", prose, re.MULTILINE) == re.findall(
        "^## (.*)", solutions_of(lesson).read_text(), re.MULTILINE
    )
    assert all("Hint 2" in cell.source for cell in cells if has_tag(cell, "hints"))
    assert all((lesson.parent / link).is_file() for link in re.findall(r"\]\((.*?\.ipynb)\)", prose))


def test_a_student_s_folder_has_the_lessons_and_no_solutions(tmp_path):
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    assert sorted(path.name for path in tmp_path.rglob("*")) == [lesson.name for lesson in lessons()]


def test_a_teacher_can_withhold_the_answers(tmp_path):
    assert main(["lab", str(tmp_path / "lessons"), "--copy-only", "--no-answers"]) == 0
    assert main(["teach", str(tmp_path / "course"), "--no-answers"]) == 0
    assert "word[1] + word[$]" in lessons()[1].read_text()
    assert "word[1] + word[$]" not in (tmp_path / "lessons" / lessons()[1].name).read_text()
    for path in tmp_path.rglob("*.ipynb"):
        assert "Hint 2" in path.read_text() and "One answer" not in path.read_text()


def test_solutions_are_printed_on_request(capsys):
    assert main(["solutions", "2"]) == 0
    assert "return word[1] + word[$];" in capsys.readouterr().out
    assert main(["solutions", "0"]) == 1
    assert "from 1 to 14" in capsys.readouterr().err
