"""What tools and syncing ask of whoever runs cells. The shell is one."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from moo_engine.analysis.completion import Item
from moo_engine.analysis.cursor_context import CursorContext
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import Value
from moo_engine.views.data import Result, View
from moo_engine.views.errors import CellError
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.conversation import Conversation
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.workspace.session import Session


class Console(Protocol):
    front: FrontEnd
    conversation: Conversation
    cell: str  # The text of the running cell.
    line: int  # How many lines of the cell are above the running piece.
    irrevocable: list[str]  # What this cell did that cannot be taken back, as in "wrote a.db".

    @property
    def session(self) -> Session: ...

    @property
    def namespace(self) -> Namespace: ...

    def enter(self, session: Session) -> None: ...

    def using(self, session: Session) -> AbstractContextManager[None]: ...

    def show(self, view: View) -> None: ...

    def run_text(self, text: str, lines_above: int = 0) -> Result | None: ...

    def evaluate(self, text: str, line: int = 0) -> Value: ...

    def execute(self, program: Program, line: int) -> Value | None: ...

    def syntax_error(self, error: CompileError, lines_above: int) -> CellError: ...

    def interrupt(self) -> None: ...

    def check_interrupt(self) -> None: ...

    def items_for(self, context: CursorContext) -> Iterable[Item]: ...

    def authors(self) -> list[str]: ...
