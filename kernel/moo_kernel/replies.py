"""The shell's answers to Jupyter's requests. None raises, since ipykernel would leave the client with no reply."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from logging import Logger

from moo_engine.analysis.completion import Completions
from moo_engine.formats import FormatError
from moo_engine.project.config import default_world
from moo_engine.shell.assistance import complete, findings_in, inspect_at, next_indent
from moo_engine.shell.shell import CellReply, Shell
from moo_engine.views.data import visible
from moo_engine.views.errors import ShellError
from moo_kernel.bundles import Content, bundle, error_content, result_bundle
from moo_kernel.comms import Comms
from moo_kernel.markup import to_html
from moo_kernel.notebook import Notebook, interrupt_cell
from moo_kernel.terminals import TerminalPanels
from moo_kernel.world_panel import WorldPanel


class Replies:
    """`publish`, `ask` and `identity` are as for `Notebook`. Comm messages go to `send_comm`, by default `publish`."""

    def __init__(
        self, publish: Callable[[str, Content], None], ask: Callable[[str, bool], str | None], log: Logger,
        identity: str = "notebook", send_comm: Callable[[str, Content], None] | None = None,
    ) -> None:  # fmt: skip
        self._publish, self._log = publish, log
        self.notebook = Notebook(publish, ask, identity)
        self.shell = Shell(self.notebook, default_world())
        self.comms = Comms(send_comm or publish, log)
        self.comms.methods |= {"findings": self._findings, "cells": self.notebook.note_cells}
        self.notebook.opener = self._open_file
        self._panel = WorldPanel(self.shell, self.notebook, self.comms)
        self._terminals = TerminalPanels(
            self.shell, self.notebook, self.comms, lambda cell: self._run(cell, is_play=True)
        )
        with self._logging_faults(), suppress(FormatError):  # The first cell reports a project that does not build.
            self.shell.namespace.compile("0")  # So that the first cell waits for neither the world nor the parser.

    def interrupt(self) -> None:
        interrupt_cell(self.shell)

    def execute(self, code: str, count: int, expressions: Mapping[str, str] | None = None) -> Content:
        numbered = {"execution_count": count}
        try:
            result, failure = self._run(code)
            self.notebook.end_cell()
            if result:
                self._publish("execute_result", {"data": result_bundle(result), "metadata": {}, **numbered})
        except Exception as error:
            self._log.exception("Cannot finish the cell")
            message = f"moolab itself went wrong: {type(error).__name__}: {error}"
            failure = ShellError(message, "Jupyter's log says where. Please report it.").failure
        if failure:
            content = error_content(failure)
            if self.comms.is_open:  # An error's message has no place for HTML.
                self.comms.tell("failure", traceback="\n".join(content["traceback"]), html=to_html(failure))
            self._publish("error", content)
            return {"status": "error", **content, **numbered}
        payload = [{"source": "set_next_input", "text": text, "replace": False} for text in self.notebook.next_cells]
        for text in self.notebook.next_cells:
            self.comms.tell("edit", text=text)
        values = {name: self._value_of(text) for name, text in (expressions or {}).items()}
        return {"status": "ok", "payload": payload, "user_expressions": values, **numbered}

    def _run(self, cell: str, *, is_play: bool = False) -> CellReply:
        if self.comms.is_open:
            with self._logging_faults():
                self._panel.begin_cell()
        reply = self.shell.run(cell)
        self.comms.tell("changed", isPlay=is_play)
        return reply

    def _open_file(self, file: Content) -> bool:
        self.comms.tell("file", **file)
        return self.comms.is_open

    def _findings(self, text: str) -> list[Content]:
        return [
            {"start": each.start, "end": each.end, "message": visible(each.message), "isError": each.is_error}
            for each in findings_in(self.shell, text)
        ]

    def _value_of(self, expression: str) -> Content:
        with self.notebook.diverted(lambda view: None):
            result, failure = self.shell.run(expression)
        if failure:
            return {"status": "error", **error_content(failure)}
        return {"status": "ok", "data": result_bundle(result) if result else {"text/plain": ""}, "metadata": {}}

    def is_complete(self, code: str) -> Content:

        with self._logging_faults():
            if (status := self.shell.completeness(code)) in ("incomplete", "unclosed body"):
                return {"status": "incomplete", "indent": next_indent(self.shell, code)}
            return {"status": status}
        return {"status": "unknown"}

    def complete(self, code: str, cursor: int) -> Content:

        start, end, items = Completions(cursor, cursor, [])
        with self._logging_faults():
            start, end, items = complete(self.shell, code, cursor)
        types = [
            {"start": start, "end": end, "text": item.text, "type": item.kind, "signature": item.detail}
            for item in items
        ]
        return {
            "status": "ok",
            "matches": [item.text for item in items],
            "cursor_start": start,
            "cursor_end": end,
            "metadata": {"_jupyter_types_experimental": types},
        }

    def inspect(self, code: str, cursor: int, with_source: bool) -> Content:

        data: Content = {}
        with self._logging_faults():
            if (view := inspect_at(self.shell, code, cursor, with_source)) is not None:
                data = bundle(view)
        return {"status": "ok", "found": bool(data), "data": data, "metadata": {}}

    @contextmanager
    def _logging_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._log.exception("Cannot answer the request")
