"""The kernel `moo` in a browser: Pyodide's side of it. What it answers is in `replies`, as for the native one."""

from __future__ import annotations

import errno
import json
import logging
import os
import signal
import socket
from types import FrameType
from typing import Any, NoReturn, Protocol

from moo_engine.api import World
from moo_engine.platform import background, process
from moo_engine.platform.system import NO_PORTS
from moo_kernel import notebook
from moo_kernel.bundles import Content
from moo_kernel.replies import Replies


class Worker(Protocol):
    """The worker: see kernel/lite/src/worker.ts. Contents and headers cross to it as JSON."""

    def publish(self, kind: str, content: str, parent: str) -> None: ...

    def ask(self, prompt: str, secret: bool) -> str | None:
        """None if the user pressed Stop."""

    def allocated(self) -> int: ...


def prepare() -> None:
    """Make the parser and the starter world ready, while JupyterLab is still starting and has named no notebook."""
    World().eval("0")


class BrowserKernel:
    def __init__(self, host: Worker, path: str, folder: str) -> None:
        self._host = host
        self._request = self._cell = ""  # Headers. What happens between cells is shown under the last one.
        self._count, self._may_ask = 0, False
        process.heap.count = host.allocated
        # Emscripten would imitate sockets with WebSockets, which no MOO speaks.
        socket.socket.__init__ = socket.getaddrinfo = _refuse  # type: ignore[method-assign]
        os.makedirs(folder, exist_ok=True)
        os.chdir(folder)
        self._replies = Replies(self._publish, self._ask, logging.getLogger("moolab"), path, self._tell_requester)
        signal.signal(signal.SIGINT, lambda number, frame: self._replies.interrupt())
        signal.signal(signal.SIGALRM, _ring_alarms)

    def answer(self, header: str, content: str) -> str:
        """The content of the reply to a message."""
        self._request = header
        return json.dumps(self._answer(json.loads(header)["msg_type"], json.loads(content)))

    def catch_up(self) -> None:
        self._replies.shell.catch_up()
        background.poll()

    def _answer(self, kind: str, content: Content) -> Content:
        replies = self._replies
        match kind:
            case "execute_request":
                return self._execute(content)
            case "complete_request":
                return replies.complete(content["code"], content["cursor_pos"])
            case "inspect_request":
                return replies.inspect(content["code"], content["cursor_pos"], content.get("detail_level", 0) > 0)
            case "is_complete_request":
                return replies.is_complete(content["code"])
            case "history_request":
                return {"status": "ok", "history": []}
            case "comm_info_request":
                return replies.comms.info(content.get("target_name"))
            case "comm_open" | "comm_msg" | "comm_close":
                replies.comms.receive(kind, content)
                return {}
        return {"status": "error", "ename": "Error", "evalue": f"This kernel has no {kind}.", "traceback": []}

    def _execute(self, content: Content) -> Content:
        is_silent, self._may_ask = content.get("silent", False), content.get("allow_stdin", False)
        self._replies.notebook.begin_cell()
        earlier, self._cell = self._cell, "" if is_silent else self._request
        self._count += not is_silent and content.get("store_history", True)
        self._publish("execute_input", {"code": content["code"], "execution_count": self._count})
        reply = self._replies.execute(content["code"], self._count, content.get("user_expressions"))
        self._cell, self._may_ask = self._cell or earlier, False
        return reply

    def _publish(self, kind: str, content: Content) -> None:
        if self._cell:
            self._host.publish(kind, json.dumps(content), self._cell)

    def _tell_requester(self, kind: str, content: Content) -> None:
        self._host.publish(kind, json.dumps(content), self._request)

    def _ask(self, prompt: str, secret: bool) -> str | None:
        if not self._may_ask:
            return None
        if (answer := self._host.ask(prompt, secret)) is None:
            self._replies.interrupt()
        return answer


def _refuse(*arguments: Any, **options: Any) -> NoReturn:
    raise OSError(errno.EOPNOTSUPP, NO_PORTS)


def _ring_alarms(number: int, frame: FrameType | None) -> None:
    """In place of the alarms' thread. That would wait for the notebook's lock, which does not keep a handler out."""
    while frame and frame.f_globals is not vars(notebook):
        frame = frame.f_back
    if frame is None:
        background.poll()
