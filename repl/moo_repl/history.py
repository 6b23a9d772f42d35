"""The cells that were typed, kept from one run to the next in a file that only the user can read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from platformdirs import user_data_path
from prompt_toolkit.auto_suggest import AutoSuggest, Suggestion
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

MOST_CELLS = 5000  # Recalled from earlier runs.

_PASSWORD = re.compile(
    r"""(?:^|>)[ \t]*@?(?:co(?:n(?:n(?:e(?:ct?)?)?)?)?|(?<!@)cr(?:e(?:a(?:te?)?)?)?)[ \t]+[^\s=(]\S*[ \t]+\S
    | @(?:new-?)?passw
    | (?:password|crypt|argon2(?:_verify)?|make_player)[ \t]*\(
    | password"?\)?[ \t]*=(?!=)
    | --password""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def carries_password(cell: str) -> bool:
    return _PASSWORD.search(cell) is not None


class CellHistory(FileHistory):
    """A cell with a password can be recalled until the shell ends, but is never written or suggested."""

    def __init__(self) -> None:
        self.path = user_data_path("moolab", appauthor=False) / "history"
        self.is_answering = False  # A verb is reading the line, and may have asked for a password.
        self._answers: set[str] = set()
        super().__init__(self.path)

    def is_private(self, cell: str) -> bool:
        return cell in self._answers or carries_password(cell)

    def prepare(self) -> None:
        """Raises OSError."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(self.path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
        self.path.chmod(0o600)

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            yield from islice(super().load_history_strings(), MOST_CELLS)

    def store_string(self, string: str) -> None:
        if self.is_answering:
            self._answers.add(string)
        if not self.is_private(string):
            with suppress(OSError, UnicodeError):  # The cell must run all the same.
                self.prepare()
                super().store_string(string)


class FromHistory(AutoSuggest):
    """Suggests the rest of the latest line that began as this one does."""

    def __init__(self, history: CellHistory) -> None:
        self._history = history

    def get_suggestion(self, buffer: Buffer, document: Document) -> Suggestion | None:
        typed = document.current_line.lstrip()
        if typed and document.is_cursor_at_the_end:
            for cell in reversed(self._history.get_strings()):
                if typed in cell and not self._history.is_private(cell):
                    for line in map(str.lstrip, reversed(cell.split("\n"))):
                        if line.startswith(typed):
                            return Suggestion(line.removeprefix(typed))
        return None
