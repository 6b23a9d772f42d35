"""A browser's requests to `moolab serve --web`, without the browser."""

import http.client
import shutil
import socket
import ssl
import subprocess
from typing import NamedTuple
from urllib.parse import urlencode

import pytest
import websocket


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def make_certificate(folder):
    """For 127.0.0.1, in the files `cert` and `key`."""
    program = shutil.which("openssl") or pytest.skip("needs openssl on PATH")
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    command = [program, *words.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "cert"


class Answer(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage


class Visitor:
    prefix = ""  # Of every path.

    def __init__(self, server, certificate=None):
        self.port, self.cookie = int(server.await_log(r"serving pages on port (\d+)")[1]), ""
        self._tls = certificate and ssl.create_default_context(cafile=certificate)

    def ask(self, path, body=None, **headers):
        kind = http.client.HTTPSConnection if self._tls else http.client.HTTPConnection
        connection = kind("127.0.0.1", self.port, timeout=20, **({"context": self._tls} if self._tls else {}))
        headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"Cookie": self.cookie}
        if isinstance(body, dict):
            body, headers["Content-Type"] = urlencode(body), "application/x-www-form-urlencoded"
        connection.request("GET" if body is None else "POST", self.prefix + path, body, headers)
        answer = connection.getresponse()
        self.cookie = answer.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        try:
            return Answer(answer.status, answer.read().decode(), answer.headers)
        finally:
            connection.close()

    def log_in(self, name, password):
        assert self.ask("/login", {"name": name, "password": password}).status == 303
        return self

    def play(self, **options):
        address = f"{'wss' if self._tls else 'ws'}://127.0.0.1:{self.port}{self.prefix}/socket"
        options |= {"sslopt": {"context": self._tls}, "origin": f"https://127.0.0.1:{self.port}"} if self._tls else {}
        return Terminal(websocket.create_connection(address, 20, cookie=self.cookie, **options))


class Terminal:
    def __init__(self, socket):
        self.socket, self.send = socket, socket.send

    def until(self, text):
        seen = bytearray()
        while text.encode() not in seen[-100_000:]:
            more = self.socket.recv()
            assert more, f"closed after {seen}"
            seen += more
        return seen.decode(errors="replace")

    def closing_code(self):
        while (frame := self.socket.recv_frame()).opcode != websocket.ABNF.OPCODE_CLOSE:
            pass
        return int.from_bytes(frame.data[:2], "big")
