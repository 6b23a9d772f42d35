"""The server extension, in a real Jupyter server."""

import asyncio
import json
import socket
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from tornado.websocket import websocket_connect
from traitlets.config import Config

from tests.notebooks.refresh import own_jupyter

CONFIG = Path(__file__).parents[2] / "kernel" / "server_config.json"


def test_a_kernels_messages_are_sent_without_delay(tmp_path, monkeypatch):
    async def delays():
        server = ServerApp(
            config=Config(json.loads(CONFIG.read_text())), ip="127.0.0.1", port=0, root_dir=str(tmp_path)
        )
        monkeypatch.setattr(server, "init_signal", lambda: None)
        server.initialize(["--IdentityProvider.token=secret"], find_extensions=False, new_httpserver=True)
        kernel = await server.kernel_manager.start_kernel(kernel_name="moo")
        try:
            page = await websocket_connect(f"ws://127.0.0.1:{server.port}/api/kernels/{kernel}/channels?token=secret")
            await page.read_message()
            (connection,) = server.kernel_websocket_connection_class._open_sockets
            sock = connection.websocket_handler.ws_connection.stream.socket
            is_delayed = not sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
            page.close()
            return is_delayed
        finally:
            await server.kernel_manager.shutdown_all(now=True)
            server.http_server.stop()

    with own_jupyter(tmp_path):
        assert not asyncio.run(delays())
