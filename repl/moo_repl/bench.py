"""What the `moolab` fixture gives a Python test: a shell whose failures are pytest's."""

from __future__ import annotations

import os
from contextlib import chdir
from pathlib import Path
from textwrap import dedent
from typing import Any

import pytest

from moo_engine.analysis.checker import Checker, Finding
from moo_engine.api import World
from moo_engine.formats import DEFAULT_WORLD, FormatError
from moo_engine.formats.documents import defines_objects, read_document
from moo_engine.shell.batch.check_files import anchored
from moo_engine.shell.shell import Shell
from moo_engine.values.copying import copied
from moo_engine.values.literals import quote
from moo_engine.views.data import Failure, View
from moo_engine.views.text import plain_text
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.written import written_verbs


class _Printer(FrontEnd):
    """pytest keeps what is printed, and shows it beside a failure."""

    def __init__(self) -> None:
        self.failures: list[Failure] = []  # Of players' commands and forks, which do not end a cell.

    def show(self, view: View) -> None:
        if isinstance(view, Failure):
            self.failures.append(view)
        if text := plain_text(view):
            print(text)


class Bench:
    """Paths are relative to `folder`, which is the test file's."""

    def __init__(
        self, folder: Path, world: str | os.PathLike[str] | None = None, dialect: str | None = None,
        encoding: str = "utf-8", *, world_folder: Path | None = None,
    ) -> None:  # fmt: skip
        self._folder, self._encoding = folder, encoding
        self._printer = _Printer()
        with chdir(world_folder or folder):
            self.shell = Shell(
                self._printer, anchored(os.fspath(world or DEFAULT_WORLD)), dialect, encoding, keeps_changes=False
            )

    @property
    def world(self) -> World:
        """The same world, variables and players, through the Python API."""
        return self.shell.session.world

    def run(self, cell: str) -> Any:
        """Run a cell, which may be indented, and return its value, if any. An error in any task fails the test."""
        __tracebackhide__ = True
        self._printer.failures.clear()
        value = self._run(dedent(cell).strip("\n"), self._folder)
        if self._printer.failures:
            pytest.fail(plain_text(self._printer.failures[0]))
        return value

    def test(self, body: str, name: str = "") -> None:
        """Run the body of a `%%test`, which is then taken back."""
        __tracebackhide__ = True
        self._run(f"%%test {quote(name) if name else ''}\n" + dedent(body).strip("\n"), self._folder)

    def load(self, path: str | os.PathLike[str]) -> None:
        """Run a script or a notebook, or import a file of objects."""
        __tracebackhide__ = True
        place = self._folder / path
        try:
            document = read_document(place, self._encoding)
        except FormatError as error:
            raise pytest.fail.Exception(str(error)) from None
        for cell in document.cells:
            if defines_objects(document):
                self._run(f"%import {quote(place.name)} --encoding {self._encoding}", place.parent)
            else:
                self._run(cell.text, place.parent, cell.may_fail)

    def check(self, *, strict: bool = False) -> list[Finding]:
        """The findings in the verbs written so far, as in `assert moolab.check() == []`."""
        session = self.shell.session
        return list(Checker(session.namespace, strict).verbs(written_verbs(session), lambda text: None))

    def _run(self, cell: str, folder: Path, may_fail: bool = False) -> Any:
        __tracebackhide__ = True
        with chdir(folder):
            reply = self.shell.run(cell)
        if reply.failure and not may_fail:
            pytest.fail(plain_text(reply.failure))
        return copied(self.shell.last_value) if reply.result else None
