"""The kernel `moo`: Jupyter's requests, answered by the shell."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from ipykernel import kernel_protocol_version  # type: ignore[attr-defined]
from ipykernel.kernelbase import Kernel
from tornado.ioloop import PeriodicCallback

from moo_engine.shell.errors import ShellError
from moo_engine.shell.shell import Shell
from moo_kernel.bundles import Content, bundle, error_content, result_bundle
from moo_kernel.notebook import Notebook, interrupt_handler

LANGUAGE = {
    "name": "moo",
    "version": "1.8",
    "mimetype": "text/x-moo",
    "file_extension": ".moo",
    "codemirror_mode": "moo",
    "pygments_lexer": "lambdamoo",
}
_CATCH_UP_MILLISECONDS = 100


class MooKernel(Kernel):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self.notebook = Notebook(self.publish, self._ask)
        self.moo = Shell(self.notebook)  # ipykernel takes an attribute called `shell` for IPython's.
        self._request: Content = {}  # The last cell's. What happens between cells is shown under it.

    def start(self) -> None:
        signal.signal(signal.SIGINT, interrupt_handler(self.moo))
        super().start()  # type: ignore[no-untyped-call]
        PeriodicCallback(self.moo.catch_up, _CATCH_UP_MILLISECONDS).start()

    def pre_handler_hook(self) -> None:
        """Keep our handler of SIGINT, where ipykernel would put Python's."""

    def post_handler_hook(self) -> None:
        """There is no handler to put back."""

    @property
    def kernel_info(self) -> Content:
        release = version("moolab")
        return {
            "protocol_version": kernel_protocol_version,
            "implementation": "moolab",
            "implementation_version": release,
            "language_info": LANGUAGE,
            "banner": f"moolab {release}. Type MOO code, or %help.",
            "help_links": [],
            "supported_features": [],
        }

    async def create_subshell_request(self, socket: Any, ident: Any, parent: Content) -> None:
        refusal = ShellError("A world runs one cell at a time, so there are no subshells.").failure
        assert self.session
        self.session.send(socket, "create_subshell_reply", {"status": "error", **error_content(refusal)}, parent, ident)

    def publish(self, kind: str, content: Content) -> None:
        """Send output to the last cell that ran. Any thread may."""
        if self.session and self._request:
            self.session.send(self.iopub_socket, kind, content, self._request, self._topic(kind))  # type: ignore[no-untyped-call]

    async def do_execute(  # type: ignore[override]
        self,
        code: str,
        silent: bool,
        store_history: bool = True,
        user_expressions: Any = None,
        allow_stdin: bool = False,
    ) -> Content:
        self.notebook.begin_cell()
        earlier, self._request = self._request, {} if silent else self.get_parent("shell")  # type: ignore[no-untyped-call]
        self._allow_stdin = allow_stdin
        count = {"execution_count": self.execution_count}
        try:
            result, failure = self.moo.run(code)
            self.notebook.end_cell()
            if result:
                self.publish("execute_result", {"data": result_bundle(result), "metadata": {}, **count})
        except Exception as error:  # ipykernel would leave the client with no reply.
            self.log.exception("Cannot finish the cell")
            message = f"moolab itself went wrong: {type(error).__name__}: {error}"
            failure = ShellError(message, "Jupyter's log says where. Please report it.").failure
        if failure:
            self.publish("error", content := error_content(failure))
        self._request = self._request or earlier
        if failure:
            return {"status": "error", **content, **count}
        payload = [{"source": "set_next_input", "text": text, "replace": False} for text in self.notebook.next_cells]
        return {"status": "ok", "payload": payload, "user_expressions": {}, **count}

    async def do_is_complete(self, code: str) -> Content:
        reply = {"status": "unknown"}
        with self._logging_faults():
            status = self.moo.completeness(code)
            if status in ("incomplete", "unclosed body"):
                from moo_engine.shell.indentation import next_indent

                return {"status": "incomplete", "indent": next_indent(self.moo, code)}
            reply["status"] = status
        return reply

    async def do_complete(self, code: str, cursor_pos: int) -> Content:
        from moo_engine.shell.completion import Completions, complete

        start, end, items = Completions(cursor_pos, cursor_pos, [])
        with self._logging_faults():
            start, end, items = complete(self.moo, code, cursor_pos)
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

    async def do_inspect(self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()) -> Content:
        data: Content = {}
        with self._logging_faults():
            from moo_engine.shell.inspection import inspect_at

            if (view := inspect_at(self.moo, code, cursor_pos, detail_level > 0)) is not None:
                data = bundle(view)
        return {"status": "ok", "found": bool(data), "data": data, "metadata": {}}

    async def do_shutdown(self, restart: bool) -> Content:
        """This is the control thread. The main one closes the shell, once its cell has stopped."""
        interrupt_handler(self.moo)(signal.SIGINT, None)
        return {"status": "ok", "restart": restart}

    @contextmanager
    def _logging_faults(self) -> Iterator[None]:
        """So that the client still gets its reply."""
        try:
            yield
        except Exception:
            self.log.exception("Cannot answer the request")

    def _ask(self, prompt: str, secret: bool) -> str:
        return self.getpass(prompt) if secret else self.raw_input(prompt)  # type: ignore[no-untyped-call]
