"""A Jupyter server extension that has kernels' messages sent to the browser at once.

Jupyter leaves Nagle's algorithm on. Once a panel has asked the kernel a few things in a row, the browser's side
delays its acknowledgements, and the next cell's answer then waits 40 ms for one.
"""

from __future__ import annotations

from typing import Any

_SETTING = "kernel_websocket_connection_class"


def _load_jupyter_server_extension(server: Any) -> None:
    settings = server.web_app.settings

    class PromptConnection(settings[_SETTING]):  # type: ignore[misc, valid-type]
        def connect(self) -> Any:
            if self.websocket_handler.ws_connection:  # Unless the page has already gone.
                self.websocket_handler.set_nodelay(True)
            return super().connect()

    settings[_SETTING] = PromptConnection


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
