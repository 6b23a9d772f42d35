"""Writing a new project's folder."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path

from moo_engine import formats
from moo_engine.formats.files import FormatError
from moo_engine.formats.worlds import built_in_worlds
from moo_engine.project.config import CONFIG, SOURCES, TESTS
from moo_engine.values.types import SYSTEM, Obj

_TARGET = """
# A live MOO, for `moolab deploy live`. The password is asked for, or read from MOOLAB_PASSWORD.
# [targets.live]
# address = "moo.example.org:7777"
# player = "your name"
"""
_BELL = """\
// Cells and tests know BELL as `bell`.
object BELL
  name: "silver bell"
  parent: {parent}

  // This is only its first value: a deploy never resets what players have done.
  property rings = 0;

  verb "ring" (this none none)
    this.rings = this.rings + 1;
    notify(player, tostr("Ting! That makes ", this.rings, "."));
  endverb
endobject
"""
_TEST = """\
%connect alice

%%test the bell counts its rings
move(bell, alice);
alice> ring silver bell
  alice: Ting! That makes 1.
%assert bell.rings == 1
.
"""
_WORKFLOW = """\
name: test
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Set the repository's variable MOOLAB_SOURCE to what pip should install moolab from: a git URL, or a wheel's.
      - run: pip install "${MOOLAB_SOURCE:?set the variable MOOLAB_SOURCE}"
        env:
          MOOLAB_SOURCE: ${{ vars.MOOLAB_SOURCE }}
      - run: moolab check
      - run: moolab test
"""


def check_vacant(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and all(each.name == ".git" for each in folder.iterdir())):
        raise FormatError(folder, "this exists and is not an empty folder; choose a new name")


def settings(folder: Path, core: str, dialect: str | None, encoding: str) -> str:
    place = core if core in built_in_worlds() else Path(os.path.relpath(os.path.expanduser(core), folder)).as_posix()
    place = f"./{place}" if place != core and place in built_in_worlds() else place
    given = {"core": place, "dialect": dialect, "encoding": None if encoding == "utf-8" else encoding}
    return "".join([f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in given.items() if value])


def write_files(folder: Path, files: Mapping[str, str], encoding: str) -> None:
    """moolab.toml goes last, so that a folder which is only half written is no project."""
    check_vacant(folder)
    usual = {".gitignore": "*.moodb*\n.ipynb_checkpoints/\n", ".github/workflows/test.yml": _WORKFLOW}
    contents = {
        name: text.encode(encoding if name.endswith(".moo") else "utf-8") for name, text in (usual | {**files}).items()
    }
    for name in sorted(contents, key=lambda name: name == CONFIG):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents[name])


def create(folder: Path, core: str, dialect: str | None, encoding: str) -> None:
    """A project with one object and one test. Raises FormatError."""
    check_vacant(folder)
    image = formats.load(core, dialect, encoding)
    if "add_verb" not in image.dialect.builtins:
        raise FormatError(core, f"a project needs a MOO core, and this is {image.dialect.name}")
    named = [f"${name}" for name in ("thing", "root_class") if type(image.db.value(SYSTEM, name)) is Obj]
    files = {
        CONFIG: settings(folder, core, dialect, encoding) + _TARGET,
        f"{SOURCES}/bell.moo": _BELL.format(parent=named[0] if named else "#-1"),
        f"{TESTS}/bell.moo": _TEST,
    }
    write_files(folder, files, encoding)
