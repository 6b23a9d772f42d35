"""What every page checks before it answers, and logging in and out."""

from __future__ import annotations

import time
from math import ceil
from typing import Any

from tornado.web import Finish, HTTPError, RequestHandler, StaticFileHandler

from moo_engine.net.passwords import is_password, name_of
from moo_engine.net.web.state import Class, Web
from moo_engine.net.web.wire import WebWire
from moo_engine.values.types import Obj
from moo_engine.world.language import core_for, simulation_for
from moo_engine.world.server import Server

_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


class PageError(HTTPError):
    """`text` is shown to the user."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(status)
        self.text = text


class Page(RequestHandler):
    """In a class it needs a login, unless it `is_open`.

    A notebook may be serving the world, so a page borrows it for more than a single look-up. It cannot borrow it twice.
    """

    is_open = False
    is_for_scripts = False  # Its refusals are plain text, and never lead to the login page.
    policy = _POLICY

    @property
    def web(self) -> Web:
        web: Web = self.settings["web"]
        return web

    @property
    def server(self) -> Server:
        return self.web.tcp.server

    @property
    def class_(self) -> Class:
        assert self.web.class_
        return self.web.class_

    @property
    def player(self) -> Obj:
        player: Obj = self.current_user
        return player

    @property
    def client(self) -> str:
        return self.web.address.client(self.request.remote_ip or "", self.request.headers.get("X-Forwarded-For", ""))

    @property
    def cookie_name(self) -> str:
        return f"moolab-{self.web.port}"  # Browsers share cookies among the ports of a host.

    @property
    def way_up(self) -> str:
        """The way from this page to the first. Links are relative, since a proxy may put the pages anywhere."""
        depth = self.request.path.removeprefix(self.web.address.path + "/").lstrip("/").count("/")
        return "../" * depth or "./"

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("Content-Security-Policy", self.policy)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")

    def get_current_user(self) -> Obj | None:
        if not self.web.class_:
            return None
        with self.web.tcp.borrow():
            return self.class_.sessions.player(self.get_cookie(self.cookie_name) or "")

    def prepare(self) -> None:
        request, address = self.request, self.web.address
        if not address.is_own_host(request.host_name):
            self.is_for_scripts = True
            raise PageError(403, "This server does not answer to that name. Its owner can add one with --web-url.")
        origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site", "none")
        is_foreign = site not in ("none", "same-origin") and request.method != "GET"
        if not address.is_own_origin(origin, request.host) if origin else is_foreign:
            raise PageError(403, "That request came from another site. Behind a proxy, the server needs --web-url.")
        if self.web.class_ and not self.is_open and self.current_user is None:
            if self.is_for_scripts:
                raise PageError(401, "You are no longer logged in. Log in again in another tab, and then retry.")
            self.redirect(self.way_up + "login", status=303)
            raise Finish

    def get_template_namespace(self) -> dict[str, Any]:
        player, class_ = self.current_user, self.web.class_
        return super().get_template_namespace() | {
            "root": self.way_up,
            "title": self.web.title,
            "user": None if player is None else name_of(self.server, player),
            "is_teacher": player is not None and self.server.db.is_wizard(player),
            "is_student": bool(class_ and player in class_.ids),
        }

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        text = error.text if isinstance(error, PageError) else f"{self._reason}."
        if self.is_for_scripts:
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.finish(text)
        else:
            self.render("message.html", text=text)

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if not isinstance(error, HTTPError):
            self.log(f"INTERNAL ERROR on the page {self.request.path[:100]}: {error!r}", True)

    def log(self, message: str, is_error: bool = False) -> None:
        with self.web.tcp.borrow():
            self.server.log(message, is_error)

    def wire_of(self, player: Obj) -> WebWire | None:
        connection = self.server.connections.get(player)
        return connection.wire if connection and isinstance(connection.wire, WebWire) else None


class MissingPage(Page):
    is_open = True

    def prepare(self) -> None:
        super().prepare()
        raise PageError(404, "There is no such page.")


class Static(Page, StaticFileHandler):
    is_open = is_for_scripts = True

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "private, no-cache")
        if kind := {"js": "text/javascript", "mjs": "text/javascript", "wasm": "application/wasm"}.get(
            path.rpartition(".")[2]
        ):
            self.set_header("Content-Type", kind)  # Windows's registry may say otherwise.


class Login(Page):
    is_open = True

    def get(self) -> None:
        self.render("login.html", name="", problem="")

    def post(self) -> None:
        name, password = self.get_body_argument("name", "")[:200], self.get_body_argument("password", "")[:200]
        tcp, now = self.web.tcp, time.monotonic()
        guess = self.client, "#" if name.startswith("#") else name.lower()  # The MUD port counts the same.
        if due := tcp.throttle.charge(None, guess, now):
            self.set_status(429)
            self.render("login.html", name=name, problem=f"Too many tries. Wait {ceil(due - now)} s, and try again.")
            return
        with tcp.borrow():
            player = core_for(simulation_for(self.server)).find_player(name) if name else None
            token = (
                player is not None and is_password(self.server, player, password) and self.class_.sessions.begin(player)
            )
        if player is None or not token:
            self.set_status(403)
            self.render("login.html", name=name, problem="That name and password do not match. Capitals count.")
            return
        tcp.throttle.refund(guess)
        self.log(f"WEB LOGIN: {name_of(self.server, player)} ({player}) from {self.client}")
        self.set_cookie(
            self.cookie_name, token, path=self.web.address.path + "/", httponly=True,
            samesite="Lax", secure=self.web.address.is_secure,
        )  # fmt: skip
        self.redirect("teacher" if self.server.db.is_wizard(player) else "./", status=303)


class Logout(Page):
    def post(self) -> None:
        self.class_.sessions.end(self.get_cookie(self.cookie_name) or "")
        if self.wire_of(self.player):
            with self.web.tcp.borrow():
                self.server.boot(self.player)
        self.clear_cookie(self.cookie_name, path=self.web.address.path + "/")
        self.redirect("login", status=303)
