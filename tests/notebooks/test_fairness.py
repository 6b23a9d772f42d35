"""Every check passes right answers, whatever else the student has done, and fails the likely wrong ones."""

import nbformat
import pytest
from nbclient import NotebookClient

from moo_engine.shell.shell import Shell
from moo_engine.views.text import plain_text
from moo_engine.workspace.front_end import FrontEnd
from moo_kernel.teaching.course import filled, has_tag, lessons, solved
from tests.notebooks.answers import EXERCISES, MESS, PYTHON, RESETS
from tests.notebooks.refresh import has_failed


class Silent(FrontEnd):
    def show(self, view):
        pass


def cases(lesson, table):
    """Each exercise with its check and, for each answer, its cell and whether it is right."""
    cells = {cell.id: cell for cell in nbformat.read(lesson, 4).cells}
    for model in solved(lesson)["cells"]:
        if has_tag(model, "exercise") and (name := model["id"]) in table:
            answers = [(model["source"], True), (cells[name].source, False)]
            for answer in table[name].right + table[name].wrong:
                code, change = answer if isinstance(answer, tuple) else (answer, ("", ""))
                answers.append(
                    (filled(cells[name].source.replace(*change), code.split("~~")), answer in table[name].right)
                )
            yield cells[name].source, cells[f"{name}-check"].source, table[name].play.splitlines(), answers


def teaching_cells(lesson):
    cells = [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    return [cell.source for cell in cells if not (has_tag(cell, "exercise") or has_tag(cell, "check"))]


def is_python(lesson):
    return nbformat.read(lesson, 4).metadata.kernelspec.language == "python"


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [each for each in lessons() if not is_python(each)], ids=lambda path: path.stem)
def test_checks_tell_right_from_wrong(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell, faults = Shell(Silent(), keeps_changes=False), []
    for cell in teaching_cells(lesson):
        shell.run(cell)
    is_moo = shell.session.server.dialect.name != "cool"
    shell.run("%checkpoint start")
    for unsolved, check, play, answers in cases(lesson, EXERCISES):
        for answer, is_right in answers:
            for has_played in False, True:
                assert not shell.run("%restore start").failure
                for cell in [unsolved, *play] if has_played else ():
                    shell.run(cell)
                if not is_moo:
                    shell.run("%server west")
                assert not (failure := shell.run(answer).failure), f"{answer}\n{plain_text(failure)}"
                for cell in play + MESS.strip().splitlines() * is_moo if has_played else ():
                    shell.run(cell)
                if (not (failure := shell.run(check).failure)) != is_right:
                    faults.append(f"played: {has_played}\n{answer}\n{plain_text(failure) if failure else 'passed'}")
        assert not shell.run("%restore start").failure
        for cell in [step for answer, is_right in answers if not is_right for step in (answer, *play, check)]:
            shell.run(cell)
        if not is_moo:
            shell.run("%server west")
        if failure := shell.run(answers[0][0]).failure or shell.run(check).failure:
            faults.append(f"after the wrong answers:\n{answers[0][0]}\n{plain_text(failure)}")
    shell.close()
    assert not faults, "\n\n".join(faults)


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [*filter(is_python, lessons())], ids=lambda path: path.stem)
def test_checks_in_python_tell_right_from_wrong(lesson, tmp_path):
    steps = [(cell, False) for cell in teaching_cells(lesson) if "plt" not in cell]
    for _, check, play, answers in cases(lesson, PYTHON):
        for answer, is_right in answers:
            cells = [RESETS.get(lesson.stem, ""), answer, *play]
            steps += [*[(cell, False) for cell in cells], (check, not is_right)]
    script = nbformat.v4.new_notebook(metadata=nbformat.read(lesson, 4).metadata)
    script.cells = [nbformat.v4.new_code_cell(cell) for cell, _ in steps]
    NotebookClient(script, timeout=120, allow_errors=True).execute(cwd=tmp_path)
    assert [(cell.source, has_failed(cell)) for cell in script.cells] == steps


def test_every_exercise_has_answers_to_try():
    names = {cell.id for lesson in lessons() for cell in nbformat.read(lesson, 4).cells if has_tag(cell, "exercise")}
    assert names == {*EXERCISES, *PYTHON}
