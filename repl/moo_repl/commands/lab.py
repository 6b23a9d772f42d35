"""Copy the lessons to a folder of yours, never over your edits, and open the first in JupyterLab.

A folder that `moolab teach` made opens in nbgrader's Formgrader, and nothing is copied to it.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from moo_engine.net.coursework import read_notebook, without_answers
from moo_engine.platform.system import how_to_install
from moo_kernel.shipped import LESSONS, folder_of
from moo_kernel.teaching.course import is_course, outdated_settings
from moo_repl.commands import CommandError
from moo_repl.commands.install_kernel import install

# JupyterLab otherwise opens with a question about its news, over the lesson. The user's own setting still wins.
_DEFAULT_SETTINGS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}
_GRADER = "/formgrader"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="~/moolab-lessons", help="(default: %(default)s)")
    parser.add_argument("--port", type=int, help="JupyterLab's port (default: the first free one from 8888)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--copy-only", action="store_true", help="copy the lessons, and start nothing")
    parser.add_argument("--no-answers", action="store_true", help="leave the answers out of the copies")


def run(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    if options.copy_only:
        if is_course(folder):
            raise CommandError(f"{folder} is a teacher's course, so the students' lessons do not belong in it.")
        print(f"The lessons are in {copy_lessons(folder, not options.no_answers).parent}.")
        return
    if find_spec("jupyterlab") is None:
        raise CommandError(
            f"JupyterLab is not installed. {how_to_install('lab', 'jupyterlab')} Or use the shell, moo-repl."
        )
    if is_course(folder):
        if find_spec("nbgrader") is None:
            raise CommandError(
                f"{folder} is a course, and grading needs nbgrader. {how_to_install('teach', 'nbgrader')}"
            )
        os.chdir(folder)  # nbgrader looks for its settings here.
        news, arguments = (
            [*outdated_settings(folder), f"The course is in {folder}."],
            [f"--LabApp.default_url={_GRADER}"],
        )
    else:
        news, arguments = [f"The lessons are in {folder}."], [str(copy_lessons(folder, not options.no_answers))]
    print(*news, "Press Ctrl-C twice to stop JupyterLab.", flush=True)
    arguments += ["--allow-root", "--ServerApp.root_dir", str(folder)]
    arguments += ["--no-browser"] if options.no_browser else []
    arguments += [f"--port={options.port}"] if options.port is not None else []
    # First on Jupyter's path, so that the lessons run on this moolab, whatever else is registered as `moo`.
    with tempfile.TemporaryDirectory(prefix="moolab-") as data:
        install(Path(data))
        (settings := Path(data, "labconfig")).mkdir()
        (settings / "default_setting_overrides.json").write_text(json.dumps(_DEFAULT_SETTINGS))
        _put_first("JUPYTER_PATH", data)
        _put_first("JUPYTER_CONFIG_PATH", data)
        _put_first("PATH", sysconfig.get_path("scripts"))  # The lessons send students to `moolab` in a terminal.
        from jupyterlab.labapp import LabApp

        LabApp.launch_instance(arguments)  # type: ignore[no-untyped-call]


def _put_first(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))


def copy_lessons(folder: Path, shows_answers: bool = True) -> Path:
    """Add the files that `folder` lacks, and return the first lesson there."""
    source = folder_of(LESSONS)
    for path in source.rglob("*"):
        target = folder / (name := path.relative_to(source))
        if path.is_file() and not any(part.startswith(".") for part in name.parts) and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            if shows_answers or path.suffix != ".ipynb":
                shutil.copyfile(path, target)
            else:
                target.write_text(json.dumps(without_answers(read_notebook(path)), indent=1) + "\n", "utf-8")
    return folder / min(source.glob("*.ipynb")).name
