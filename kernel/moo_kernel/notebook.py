"""The front end that a notebook is: it gathers views into few outputs, and sends them while the cell runs."""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from moo_engine.platform.background import Alarm, later
from moo_engine.shell.shell import Shell
from moo_engine.views import data as v
from moo_engine.views.text import plain_text
from moo_engine.workspace.front_end import FrontEnd
from moo_kernel.bundles import Content
from moo_kernel.markup import to_html

MOST_CHARACTERS = 10_000_000  # Of players' output in one cell. A browser cannot keep up with an endless loop.
_DELAY = 0.2  # Seconds that a view waits for others to share its output.
_MOST_RICH_OUTPUTS = 8  # After these, short text goes as a stream, which Jupyter joins into one output.
_LONGEST_STREAM = 10_000  # Characters at a time. Jupyter's server drops a fast stream, and browsers lay out all of it.


def interrupt_cell(shell: Shell) -> None:
    """All that SIGINT does. It only sets a flag, so that no change to the world is left half made."""
    if shell.is_running:
        shell.interrupt()


def file_at(path: Path, line: int) -> Content:
    """The extension knows files by their place from the notebook's folder, where the kernel runs."""
    return {"path": Path(os.path.relpath(path.resolve())).as_posix(), "line": line}


class Notebook(FrontEnd):
    """`publish` takes a Jupyter message's type and content, and is called from a timer's thread too.

    `ask` takes a prompt and whether the answer is secret, and gives None if there is no answer. `identity` stands
    for the notebook's path where Jupyter does not give that.
    """

    has_terminals = True

    def __init__(
        self,
        publish: Callable[[str, Content], None],
        ask: Callable[[str, bool], str | None],
        identity: str = "notebook",
    ) -> None:
        self._publish, self._ask = publish, ask
        path = os.environ.get("JPY_SESSION_NAME")
        self.owner = self.document = os.path.abspath(path) if path else identity
        self.listeners: list[Callable[[v.View], None]] = []  # Each is given every view that goes to a cell.
        self.opener: Callable[[Content], bool] = lambda file: False  # Has the extension open a file.
        self._diversion: Callable[[v.View], None] | None = None
        self._lock = threading.RLock()
        self._timer: Alarm | None = None
        self._views: list[v.View] = []
        self._lines: list[v.Said] = []  # Those of the last transcript in `_views`, which later ones join.
        self._progress = self._shown_progress = self._progress_id = ""
        self._outputs = self._characters = self._dropped = 0
        self._delay = _DELAY
        self.next_cells: list[str] = []
        self._cells: set[str] | None = None

    def note_cells(self, texts: list[str]) -> None:
        """The extension tells what the cells hold, while JupyterLab's debugger is on."""
        self._cells = {*texts}

    def has_lost(self, cell: str) -> bool:
        """Whether a cell that once ran is known to have been edited or deleted."""
        return self._cells is not None and cell not in self._cells

    def begin_cell(self) -> None:
        with self._lock:
            self.flush()
            self._outputs = self._characters = self._dropped = 0
            self._progress_id, self._delay, self.next_cells = "", _DELAY, []

    def end_cell(self) -> None:
        if self._dropped:
            limit = f"a cell shows at most {MOST_CHARACTERS:,} characters of players' output"
            self.show(v.Notice(f"{self._dropped:,} more lines were left out: {limit}.", "warning"))
        self.flush()

    @contextmanager
    def diverted(self, show: Callable[[v.View], None]) -> Iterator[None]:
        """Meanwhile views go to `show` and to no cell, and there is no one to ask."""
        self._diversion = show
        try:
            yield
        finally:
            self._diversion = None

    def show(self, view: v.View) -> None:
        if self._diversion:
            self._diversion(view)
            return
        for listener in self.listeners:
            listener(view)
        with self._lock:
            if isinstance(view, v.Transcript):
                self._add_lines(view)
            else:
                self._views.append(view)
            self._flush_soon()

    def progress(self, text: str) -> None:
        with self._lock:
            if text != self._progress and not self._diversion:
                self._progress = text
                self._flush_soon()

    def edit(self, text: str) -> None:
        self.next_cells.append(text)

    def open_file(self, path: Path, line: int) -> bool:
        return self.opener(file_at(path, line))

    def ask(self, prompt: str, *, secret: bool = False) -> str | None:
        self.flush()
        return None if self._diversion else self._ask(v.visible(prompt), secret)

    def flush(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            views, self._views, self._timer = self._views, [], None
            if views:
                self._send(views)
            if self._progress != self._shown_progress:
                self._send_progress()

    def _add_lines(self, transcript: v.Transcript) -> None:
        if not (self._views and isinstance(self._views[-1], v.Transcript)):
            self._lines = []
            self._views.append(v.Transcript(self._lines))
        for place, said in enumerate(transcript.lines):
            if self._characters >= MOST_CHARACTERS:
                self._dropped += len(transcript.lines) - place
                break
            self._characters += len(said.who) + len(said.text) + 3
            self._lines.append(said)

    def _flush_soon(self) -> None:
        if self._timer is None:
            self._timer = later(self._delay, self.flush)

    def _send(self, views: list[v.View]) -> None:
        group = v.Group([view for view in views if not isinstance(view, v.Transcript) or view.lines])
        if not group.parts:
            return
        # Each output ends its last line, so that a client can join them as it does streams.
        text = (text := plain_text(group)) and text + "\n"
        is_talk = all(isinstance(view, v.Transcript | v.Notice | v.Result) for view in views)
        if is_talk and self._outputs >= _MOST_RICH_OUTPUTS and len(text) <= _LONGEST_STREAM:
            self._delay = _DELAY
            if text:
                self._publish("stream", {"name": "stdout", "text": text})
            return
        self._outputs += 1
        if len(text) > _LONGEST_STREAM:  # A flood comes in ever larger outputs, and so in few.
            self._delay *= 2
        self._publish("display_data", {"data": {"text/plain": text, "text/html": to_html(group)}, "metadata": {}})

    def _send_progress(self) -> None:
        """Its plain text is empty, since it is no part of what the cell printed."""
        kind = "update_display_data" if self._progress_id else "display_data"
        self._progress_id, self._shown_progress = self._progress_id or uuid.uuid4().hex, self._progress
        data = {"text/plain": "", "text/html": self._progress and to_html(v.Notice(self._progress))}
        self._publish(kind, {"data": data, "metadata": {}, "transient": {"display_id": self._progress_id}})
