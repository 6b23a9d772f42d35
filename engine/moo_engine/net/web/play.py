"""The page to play in, and the two ways that a browser's lines reach the world."""

from __future__ import annotations

import time

from moo_engine.net.web.page_socket import PageSocket, acceptance
from moo_engine.net.web.pages import Page, PageError
from moo_engine.net.web.wire import WebWire

_POLL_SECONDS = 0.2
_IDLE_SECONDS = 120  # After which a connection that only notebooks use is closed. Their next line opens another.


class Play(Page):
    def get(self) -> None:
        self.render("play.html")


class Socket(Page):
    """Text from the page is typed lines. What the world sends goes back as bytes, in UTF-8."""

    is_for_scripts = True

    def get(self) -> None:
        if (answer := acceptance(self.request.headers.get_all())) is None:
            raise PageError(
                400, "This address is for a WebSocket. A proxy must pass the Upgrade and Connection headers."
            )
        tcp, stream = self.web.tcp, self.detach()
        stream.io_loop.remove_handler(stream.socket)
        page = PageSocket(stream.socket, answer)
        page.flush()
        wire = WebWire(tcp, self.web.port, self.client, page)
        wire.connection = tcp.admit(wire, self.current_user)
        if wire.connection is None:
            wire.turn_away("The server is full.")


class LinkPage(Page):
    """For `net.class_link`. A kernel waits for each answer, which it can do for a request but not for a WebSocket."""

    is_for_scripts = True

    def prepare(self) -> None:
        super().prepare()
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        if self.server.db.is_wizard(self.player):  # The notebook might be a student's.
            raise PageError(403, "A notebook here cannot act as a wizard. Log in as a student to try it.")

    async def post(self) -> None:
        wire, text = self.wire_of(self.player), self.request.body.decode(errors="replace")
        wire = wire or self._connect()
        if text and wire.is_full:
            raise PageError(429, "The world has not yet read what was sent before. Try again in a moment.")
        if text and not wire.type_in_notebook(text):
            raise PageError(
                409, "The world is waiting for your answer on the Play page. Give it, or type @abort there."
            )
        self.finish(await wire.notebook_output(_POLL_SECONDS))

    def _connect(self) -> WebWire:
        tcp = self.web.tcp
        wire = WebWire(tcp, self.web.port, self.client, None)
        wire.connection = tcp.admit(wire, self.player)
        if wire.connection is None:
            raise PageError(503, "The server is full.")
        if wire.connection.logged_in_at is None:
            wire.hang_up()
            raise PageError(403, "The world would not let you in. The Play page shows why.")

        def close_if_idle() -> None:
            if wire.closing or time.monotonic() > (wire.notebook_asked_at or 0) + _IDLE_SECONDS:
                wire.hang_up()
            else:
                tcp.loop.call_later(_IDLE_SECONDS, close_if_idle)

        tcp.loop.call_later(_IDLE_SECONDS, close_if_idle)
        return wire
