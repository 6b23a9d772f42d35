"""The output of commands that work through files."""

from __future__ import annotations

import sys

from moo_engine.shell.layout import plain_text
from moo_engine.shell.views import View, visible
from moo_repl.script import Plain


class Report(Plain):
    """Findings and failures are what was asked for, so all goes to standard output; but progress, to a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self._colour: Plain | None = None
        self._has_progress = False
        if sys.stdout.isatty():
            from moo_repl.terminal import Terminal

            self._colour = Terminal()

    def show(self, view: View) -> None:
        self.progress("")
        if self._colour:
            self._colour.show(view)
        else:
            print(plain_text(view), flush=True)

    def progress(self, text: str) -> None:
        if sys.stderr.isatty() and (text or self._has_progress):
            from shutil import get_terminal_size

            self.write(f"\r\x1b[K{visible(text)[: get_terminal_size().columns - 1]}", sys.stderr)
            self._has_progress = bool(text)
