"""A page's WebSocket, once its request has been checked.

Tornado's own spends as long on each message as the world does on a command. So this takes the socket from Tornado,
and reads and writes it as the MUD port does its own, with `websockets` for the protocol.
"""

from __future__ import annotations

import codecs
import socket
import ssl
from asyncio import AbstractEventLoop
from collections.abc import Callable, Iterable
from contextlib import suppress

from websockets.datastructures import Headers
from websockets.frames import DATA_OPCODES, Frame
from websockets.http11 import Request
from websockets.protocol import OPEN, SERVER, Protocol
from websockets.server import ServerProtocol

from moo_engine.net.telnet import MAX_LINE_BYTES

MOST_MESSAGE = MAX_LINE_BYTES + 1000
_MOST_UNSENT = 20_000_000  # Beyond what the world sends at once: it can only be answers to a flood of pings.
_NOT_NOW = BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError


def acceptance(headers: Iterable[tuple[str, str]]) -> bytes | None:
    """The answer to a request with these headers. None if they do not ask for a WebSocket."""
    wanted = [(name, value) for name, value in headers if name.lower().startswith(("connection", "upgrade", "sec-web"))]
    answer = ServerProtocol().accept(Request("/", Headers(wanted)))
    return answer.serialize() if answer.status_code == 101 else None


class PageSocket:
    """It never blocks. Whichever thread has the world may use it, but only the loop's may `watch` or `close`."""

    def __init__(self, sock: socket.socket, acceptance: bytes) -> None:
        self._socket, self._protocol = sock, Protocol(SERVER, max_size=MOST_MESSAGE)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")  # A message may come in several frames.
        self.unsent = acceptance
        self.has_gone = self._is_reading = self._is_writing = self._is_silent = False
        with suppress(OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def receive(self) -> str:
        """What has been typed. Each message ends a line."""
        try:
            data = self._socket.recv(65_536)  # More than a TLS record, so that none of one waits unnoticed.
        except _NOT_NOW:
            return ""
        except OSError:
            data = b""
        protocol, self._is_silent = self._protocol, False
        protocol.receive_data(data)
        if not data or protocol.state is not OPEN:
            self.has_gone = True
        self.flush()
        return "".join([
            self._decoder.decode(frame.data, frame.fin) + ("\n" if frame.fin else "")
            for frame in protocol.events_received()
            if isinstance(frame, Frame) and frame.opcode in DATA_OPCODES
        ])  # fmt: skip

    def send(self, data: bytes) -> None:
        if not self.has_gone:
            self._protocol.send_binary(data)
            self.flush()

    def ping(self) -> None:
        """A browser that has sent nothing since the last ping has gone, unless we have not been listening."""
        if self._is_silent and self._is_reading and not self.unsent:
            self.has_gone = True
        if not self.has_gone:
            self._is_silent = self._is_reading
            self._protocol.send_ping(b"")
            self.flush()

    def flush(self) -> None:
        if unsent := self.unsent + b"".join(self._protocol.data_to_send()):
            try:
                self.unsent = unsent[self._socket.send(unsent) :]
            except _NOT_NOW:
                self.unsent = unsent
                self.has_gone |= len(unsent) > _MOST_UNSENT
            except OSError:
                self.unsent, self.has_gone = b"", True

    def watch(
        self, loop: AbstractEventLoop, on_readable: Callable[[], None] | None, on_writable: Callable[[], None]
    ) -> None:
        if on_readable and not self._is_reading:
            loop.add_reader(self._socket, on_readable)
        elif self._is_reading and not on_readable:
            loop.remove_reader(self._socket)
        if self.unsent and not self._is_writing:
            loop.add_writer(self._socket, on_writable)
        elif self._is_writing and not self.unsent:
            loop.remove_writer(self._socket)
        self._is_reading, self._is_writing = on_readable is not None, bool(self.unsent)

    def close(self, loop: AbstractEventLoop, code: int, reason: str = "") -> None:
        loop.remove_reader(self._socket)
        loop.remove_writer(self._socket)
        if not self.has_gone:
            self._protocol.send_close(code, reason)
            self.flush()
        self.has_gone = True
        with suppress(OSError):
            self._socket.recv(1 << 20)  # Closing with input unread would reset the connection, losing our output.
        self._socket.close()
