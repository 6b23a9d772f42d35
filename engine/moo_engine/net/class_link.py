"""How a kernel in a browser reaches the class's world: by requests to the server that its site came from."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module

from moo_engine.net.client import Client, RemoteError

ADDRESS = "class"  # As in `%remote class`.
_SITE = "MOOLAB_SITE_URL"
_NO_ANSWER = "The class's server does not answer. Your notebook is safe; try again soon."


def open_class_client(pause: Callable[[], None]) -> Client:
    """The browser's cookie says who the student is, so it is logged in from the start. Raises RemoteError."""
    if _SITE not in os.environ:
        raise RemoteError("%remote class works only in the notebooks of a class's own pages. Here, give HOST:PORT.")
    client = Client(ADDRESS, 0, "utf-8", pause, link=_ClassLink(os.environ[_SITE] + "moolab-link"))
    client.address = ADDRESS
    return client


class _ClassLink:
    """It stands in for a socket, but never closes: the server connects the student again whenever it must."""

    def __init__(self, url: str) -> None:
        self._url, self._received = url, b""

    def _exchange(self, lines: str) -> bytes:
        request = import_module("js").XMLHttpRequest.new()
        request.open("POST", self._url, False)
        try:
            request.send(lines)
        except import_module("pyodide.ffi").JsException:
            raise RemoteError(_NO_ANSWER) from None
        if request.status in (404, 405, 501):
            raise RemoteError("These notebooks do not come from a class's server, so there is no world to reach.")
        if request.status != 200:
            is_ours = str(request.getResponseHeader("Content-Type")).startswith("text/plain")  # Not a proxy's page.
            raise RemoteError(str(request.responseText)[:300] if is_ours else _NO_ANSWER)
        return str(request.responseText).encode()

    def send(self, data: bytes | memoryview, /) -> int:
        self._received += self._exchange(bytes(data).decode())
        return len(data)

    def recv(self, most: int, /) -> bytes:
        if not (received := self._received or self._exchange("")):
            raise TimeoutError
        self._received = received[most:]
        return received[:most]

    def fileno(self) -> int:
        return 0

    def close(self) -> None:
        self._received = b""
