"""A browser's connection to the world. A player's page and notebooks share one, or each would cut the other off."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from moo_engine.net.tcp import TcpServer
from moo_engine.net.web.page_socket import PageSocket
from moo_engine.net.wire import BufferedWire
from moo_engine.world.connections import Connection

ENDED = 4000  # The world closed the connection, so the page does not open another by itself.
_GOING_AWAY, _TRY_LATER = 1001, 1013
_MOST_HELD = 3_000_000  # Bytes of output for notebooks, and of input that the world has yet to take.
_LISTENING_SECONDS = 1  # A notebook that waits for an answer asks more often than this.
_PING_SECONDS = 25  # A proxy closes a connection that is silent for a minute.


class WebWire(BufferedWire):
    """The methods for notebooks are for the server's own thread, and borrow the world themselves."""

    def __init__(self, tcp: TcpServer, port: int, host: str, page: PageSocket | None) -> None:
        super().__init__(port, host, 0, "utf-8")
        self._tcp, self._server, self._page = tcp, tcp.server, page
        self.connection: Connection | None = None
        self._input, self._has_gone = bytearray(), False
        self._on_readable: Callable[[], None] | None = None
        self.notebook_asked_at: float | None = None  # None while the page is the one that last typed.
        self._notebook_marks = ("", "")  # Its PREFIX and SUFFIX, while the page types.
        self._for_notebook, self._has_output = bytearray(), asyncio.Event()
        self._next_ping = tcp.loop.call_later(_PING_SECONDS, self._ping) if page else None

    # For notebooks

    def type_in_notebook(self, text: str) -> bool:
        """False if the lines would be taken as the answer to something that the page was asked."""
        assert self.connection
        with self._tcp.borrow():
            if self.notebook_asked_at is None and not self.closing:
                queue = self._server.scheduler.queues[self.connection.player]
                if self._page and (queue.reader or queue.draft):
                    return False
                queue.prefix, queue.suffix = self._notebook_marks
            self.notebook_asked_at = time.monotonic()
            self._input += self._encoded(text)
        self._deliver()
        return True

    async def notebook_output(self, seconds: float) -> bytes:
        if self.notebook_asked_at is not None:
            self.notebook_asked_at = time.monotonic()
        if not self._for_notebook:
            self._has_output.clear()
            timer = self._tcp.loop.call_later(seconds, self._has_output.set)
            await self._has_output.wait()
            timer.cancel()
        with self._tcp.borrow():
            output, self._for_notebook = bytes(self._for_notebook), bytearray()
        return output

    def hang_up(self) -> None:
        self._has_gone = True
        self._deliver()

    @property
    def is_full(self) -> bool:
        return len(self._input) > _MOST_HELD

    # For the server

    def send_line(self, line: str, may_drop: bool) -> bool:
        if self.notebook_asked_at is not None:
            if not self._for_notebook:
                self._tcp.loop.call_soon_threadsafe(self._has_output.set)  # A cell may be what sends it.
            if len(self._for_notebook) < _MOST_HELD:
                self._for_notebook += line.encode(errors="replace") + b"\r\n"
            is_own_doing = self.connection and self._server.turn == self.connection.player
            if is_own_doing and time.monotonic() < self.notebook_asked_at + _LISTENING_SECONDS:
                return True
        return super().send_line(line, may_drop)

    def push(self) -> None:
        if (page := self._page) and page.unsent:
            page.flush()
        super().push()
        if page and page.has_gone and not self._input:  # Its last lines count.
            self.broken = True

    def watch(self, loop: asyncio.AbstractEventLoop, on_readable: Callable[[], None] | None) -> None:
        if on_readable and not self._on_readable:
            loop.call_soon(self._deliver)
        self._on_readable = on_readable
        if self._page:
            self._page.watch(loop, on_readable, self._ask_for_push)

    def receive(self, most: int) -> bytes | None:
        if (page := self._page) and not self._input:
            if not page.has_gone and (typed := page.receive()):
                self._take_back_from_notebook()
                self._input += self._encoded(typed)
            if page.unsent:
                self.changed(self)
            self._has_gone = page.has_gone
        data = bytes(self._input[:most])
        del self._input[:most]
        if self._input or self._has_gone:
            self._tcp.loop.call_soon(self._deliver)
        return data if data or self._has_gone else None

    def release(self, loop: asyncio.AbstractEventLoop) -> None:
        self._close(ENDED if self._server.shutdown_reason is None else _GOING_AWAY)

    def turn_away(self, reason: str) -> None:
        self._close(_TRY_LATER, reason)

    def _close(self, code: int, reason: str = "") -> None:
        self.closing, self._on_readable = True, None
        self._has_output.set()
        if self._page and self._next_ping:
            self._next_ping.cancel()
            self._page.close(self._tcp.loop, code, reason)

    def _write(self, data: bytes) -> int:
        if self._page:
            if self._page.unsent and not self.closing:
                return 0  # What waits stays with us, where it has a limit.
            self._page.send(data)
        return len(data)

    def _encoded(self, text: str) -> bytes:
        """As a telnet client would send it."""
        return text.encode(self._tcp.encoding, "replace").replace(b"\xff", b"\xff\xff")

    def _take_back_from_notebook(self) -> None:
        if self.notebook_asked_at is not None and self.connection:
            queue = self._server.scheduler.queues[self.connection.player]
            self._notebook_marks, self.notebook_asked_at = (queue.prefix, queue.suffix), None
            queue.prefix = queue.suffix = ""

    def _deliver(self) -> None:
        if self._on_readable and (self._input or self._has_gone) and not self.closing:
            self._on_readable()

    def _ask_for_push(self) -> None:
        self.changed(self)
        self._tcp.wake()

    def _ping(self) -> None:
        assert self._page
        with self._tcp.borrow():
            self._page.ping()
            self.changed(self)
            # Only now, since a cell may have kept us waiting, and the browser must have its time to answer.
            self._next_ping = self._tcp.loop.call_later(_PING_SECONDS, self._ping)
