"""`%%moo` and `%moo`, for Python notebooks."""

from __future__ import annotations

import atexit
import getpass
import signal
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from IPython.core.magic import no_var_expand
from IPython.display import publish_display_data

from moo_engine.api import World
from moo_engine.project.config import default_world
from moo_engine.shell.shell import Shell
from moo_engine.values.copying import copied
from moo_engine.views.data import Failure, Result
from moo_kernel.bundles import Content, error_content, result_bundle
from moo_kernel.ipython_host import identity, interruptible
from moo_kernel.notebook import Notebook, interrupt_cell
from moo_kernel.teaching import prepare_class

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


class MooCellError(Exception):
    """A MOO cell failed. IPython shows its lines in place of Python's frames."""

    def __init__(self, failure: Failure) -> None:
        self.failure, self._content = failure, error_content(failure)
        super().__init__(self._content["evalue"])

    def _render_traceback_(self) -> Any:
        return self._content["traceback"]


class Moo:
    """The MOO side of a Python notebook: `moo.value` is the last MOO cell's value, and `moo.world` its world."""

    def __init__(self, ipython: InteractiveShell) -> None:
        self._ipython = ipython
        ask = interruptible(lambda prompt, secret: (getpass.getpass if secret else input)(prompt))
        self._notebook = Notebook(_publish, ask, identity())
        self._notebook.has_terminals = False  # They need the MOO kernel's comm.
        self.shell = Shell(self._notebook, default_world())
        self.shell.prepare_class = prepare_class
        self.value: Any = None
        self._between_cells = ExitStack()

    @property
    def world(self) -> World:
        """The world that `%%moo` cells run in, with the same variables and players."""
        return self.shell.session.world

    def run(self, cell: str) -> Result | None:
        """Run a MOO cell, and show all of it but the result. Raises MooCellError."""
        self._between_cells.close()
        self._notebook.begin_cell()
        handler = signal.signal(signal.SIGINT, lambda number, frame: interrupt_cell(self.shell))
        try:
            reply = self.shell.run(cell)
        finally:
            signal.signal(signal.SIGINT, handler)
            self._notebook.end_cell()
            # What Python has the players do is Python's to read, and no part of the next MOO cell.
            self._between_cells.enter_context(self.shell.conversation.muted())
        self.value = copied(self.shell.last_value) if reply.result else None
        if reply.failure:
            raise MooCellError(reply.failure)
        for text in self._notebook.next_cells:
            self._ipython.set_next_input(f"%%moo\n{text}")
        return reply.result


def _publish(kind: str, content: Content) -> None:
    if kind == "stream":
        print(content["text"], end="", flush=True)
    else:
        update = kind == "update_display_data"
        publish_display_data(content["data"], transient=content.get("transient"), update=update)  # type: ignore[no-untyped-call]


def register(ipython: InteractiveShell) -> None:
    """Loading it again, as `%reload_ext` does, keeps the world."""
    state = getattr(ipython.find_line_magic("moo"), "state", None) or Moo(ipython)  # type: ignore[no-untyped-call]

    def moo(line: str, cell: str | None = None) -> Any:
        """`%%moo` runs a MOO cell. `%moo CODE` runs one line, and returns its value to Python."""
        if cell is None:
            state.run(line)
            return state.value
        if result := state.run(f"{line}\n{cell}" if line.strip() else cell):
            _publish("display_data", {"data": result_bundle(result)})
        return None

    vars(moo)["state"] = state
    ipython.register_magic_function(no_var_expand(moo), "line_cell")  # MOO's `$name` and `{...}` are not Python's.
    ipython.user_ns.setdefault("moo", state)
    atexit.register(state.shell.close)
