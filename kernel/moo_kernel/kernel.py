"""The kernel `moo`: ipykernel's side of it. What it answers is in `replies`."""

from __future__ import annotations

import _thread
import signal
import sys
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from ipykernel import kernel_protocol_version  # type: ignore[attr-defined]
from ipykernel.kernelbase import Kernel
from tornado.ioloop import PeriodicCallback

from moo_kernel.ipython_host import identity, interruptible
from moo_kernel.language_info import LANGUAGE
from moo_kernel.teaching import prepare_class

if TYPE_CHECKING:
    from moo_kernel.bundles import Content
    from moo_kernel.debug_adapter import Adapter
    from moo_kernel.replies import Replies

_CATCH_UP_MILLISECONDS = 100


class MooKernel(Kernel):
    """It must have no attribute called `shell`: ipykernel would take that for IPython's."""

    msg_types = [*Kernel.msg_types, "comm_open", "comm_msg", "comm_close"]  # noqa: RUF012
    _request: Content | None = None  # The last cell's. What happens between cells is shown under it.
    _question: Content | None = None  # While a cell waits for an answer: its prompt, and the client that was asked.

    @cached_property
    def replies(self) -> Replies:
        """The engine is loaded once the kernel has greeted its first client, while that is still connecting."""
        from moo_engine.platform.collector import freeze, paused_collector

        with paused_collector():  # Modules and a world are kept, so a search of them would free nothing.
            from moo_kernel.replies import Replies

            replies = Replies(self.publish, interruptible(self._ask), self.log, identity(), self._send_comm)
            freeze()
        replies.shell.prepare_class = prepare_class
        signal.signal(signal.SIGINT, lambda number, frame: replies.interrupt())
        PeriodicCallback(replies.shell.catch_up, _CATCH_UP_MILLISECONDS).start()
        return replies

    @property
    def is_loaded(self) -> bool:
        return "replies" in vars(self)

    def pre_handler_hook(self) -> None:
        """Keep our handler of SIGINT, where ipykernel would put Python's."""

    def post_handler_hook(self) -> None:
        if not self.is_loaded:
            self.io_loop.call_later(0.005, lambda: self.replies)  # The reply leaves first, on another thread.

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
            "supported_features": ["debugger"],
        }

    async def create_subshell_request(self, socket: Any, ident: Any, parent: Content) -> None:
        refusal = {"status": "error", "ename": "Error", "evalue": "A world runs one cell at a time.", "traceback": []}
        assert self.session
        self.session.send(socket, "create_subshell_reply", refusal, parent, ident)

    def publish(self, kind: str, content: Content) -> None:
        """Send output to the last cell that ran. Any thread may."""
        if self.session and (request := self._request):
            self.session.send(self.iopub_socket, kind, content, request, self._topic(kind))  # type: ignore[no-untyped-call]

    def _send_comm(self, kind: str, content: Content) -> None:
        assert self.session
        self.session.send(self.iopub_socket, kind, content, self.get_parent("shell"), self._topic(kind))  # type: ignore[no-untyped-call]

    async def comm_msg(self, stream: Any, ident: Any, parent: Content) -> None:
        self.replies.comms.receive(parent["header"]["msg_type"], parent["content"])

    comm_open = comm_close = comm_msg

    async def comm_info_request(self, stream: Any, ident: Any, parent: Content) -> None:
        assert self.session
        content = (
            self.replies.comms.info(parent["content"].get("target_name"))
            if self.is_loaded
            else {"status": "ok", "comms": {}}
        )
        self.session.send(stream, "comm_info_reply", content, parent, ident)

    async def do_execute(  # type: ignore[override]
        self, code: str, silent: bool, store_history: bool, user_expressions: Any, allow_stdin: bool
    ) -> Content:
        self.replies.notebook.begin_cell()
        earlier, self._request = self._request, None if silent else self.get_parent("shell")  # type: ignore[no-untyped-call]
        self._allow_stdin = allow_stdin
        reply = self.replies.execute(code, self.execution_count, user_expressions)
        self._request = self._request or earlier
        return reply

    async def do_is_complete(self, code: str) -> Content:
        return self.replies.is_complete(code)

    async def do_complete(self, code: str, cursor_pos: int) -> Content:
        return self.replies.complete(code, cursor_pos)

    async def do_inspect(self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()) -> Content:
        return self.replies.inspect(code, cursor_pos, detail_level > 0)

    @cached_property
    def _adapter(self) -> Adapter:
        from moo_kernel.debug_adapter import Adapter
        from moo_kernel.debug_panes import Panes

        def panes() -> Panes:
            return Panes(self.replies.shell, self.replies.notebook.has_lost)

        return Adapter(panes, self.io_loop.add_callback, self._publish_debug_event, self.log)

    async def do_debug_request(self, msg: Content) -> Content:
        if msg.get("command") == "question":  # From the extension: no other channel is answered while a cell waits.
            reply = {"type": "response", "seq": 0, "request_seq": msg.get("seq", 0), "command": "question"}
            return {**reply, "success": True, "body": self._question or {}}
        return await self._adapter.answer(msg)

    async def interrupt_request(self, stream: Any, ident: Any, parent: Content) -> None:
        """The kernelspec asks for this message, since on Windows some editors' signal ends the process."""
        if sys.platform == "win32":  # Where ipykernel ignores it.
            _thread.interrupt_main()
            assert self.session
            self.session.send(stream, "interrupt_reply", {"status": "ok"}, parent, ident)
        else:
            await super().interrupt_request(stream, ident, parent)  # type: ignore[no-untyped-call]

    async def do_shutdown(self, restart: bool) -> Content:
        """This is the control thread. The main one closes the shell, once its cell has stopped."""
        if self.is_loaded:
            self.replies.interrupt()
        return {"status": "ok", "restart": restart}

    def _ask(self, prompt: str, secret: bool) -> str:
        self._question = {"prompt": prompt, "client": (self._request or {}).get("header", {}).get("session")}
        try:
            return self.getpass(prompt) if secret else self.raw_input(prompt)  # type: ignore[no-untyped-call]
        finally:
            self._question = None
