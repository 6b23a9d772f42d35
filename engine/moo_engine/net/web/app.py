"""Opening the web port. It runs on the world's own event loop."""

from __future__ import annotations

import logging
import re
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.netutil import bind_sockets
from tornado.web import Application

from moo_engine.net.classroom import is_class, sheet_beside
from moo_engine.net.hosting import HostingError, cannot_listen, reachable_name
from moo_engine.net.tcp import TcpServer
from moo_engine.net.web import notebooks, pages, play, teacher
from moo_engine.net.web.address import WebAddress
from moo_engine.net.web.options import Say, WebOptions
from moo_engine.net.web.page_socket import MOST_MESSAGE
from moo_engine.net.web.state import Class, PrepareClass, Web
from moo_engine.platform.system import quoted

_HERE = Path(__file__).parent


def _routes(class_: Class | None) -> list[tuple[str, type[pages.Page], dict[str, Any]]]:
    routes: dict[str, type[pages.Page]] = {"": play.Play, "socket": play.Socket}
    folders = [("static/(.*)", pages.Static, _HERE / "static")]
    if class_:
        routes |= {
            "login": pages.Login,
            "logout": pages.Logout,
            "notebooks": notebooks.Notebooks,
            "hand-in": notebooks.HandInPage,
            "progress": notebooks.Progress,
            "work": notebooks.WorkPage,
            "(feedback|handed-in)": notebooks.StoredPage,
            "teacher": teacher.Overview,
            "student": teacher.OneStudent,
            "slips": teacher.Slips,
            "site/moolab-link": play.LinkPage,
            r"site/api/contents/(.*/|)all\.json": notebooks.FolderPage,
            # Its copy of the site would outlast a login, and hide new releases.
            r"site/offline\.js": pages.MissingPage,
            "site/files/(.*)": notebooks.OfferedFile,
        }
    if class_ and class_.site:
        routes[r"site/(jupyter-lite\.json)"] = notebooks.SiteSettings
        folders.append(("site/(.*)", notebooks.SiteFiles, class_.site))
    return [
        *[(pattern, page, {}) for pattern, page in routes.items()],
        *[(pattern, page, {"path": str(path), "default_filename": "index.html"}) for pattern, page, path in folders],
    ]


class _Port(HTTPServer):
    """It can be closed at once, with its connections. Tornado's way to do that needs the loop to go on running."""

    def initialize(self, *arguments: Any, **options: Any) -> None:
        super().initialize(*arguments, **options)
        self._streams: dict[object, IOStream] = {}

    def start_request(self, server_conn: Any, request_conn: Any) -> Any:
        self._streams[server_conn] = server_conn.stream
        return super().start_request(server_conn, request_conn)

    def on_close(self, server_conn: object) -> None:
        super().on_close(server_conn)
        self._streams.pop(server_conn, None)

    def close(self) -> None:
        self.stop()
        for stream in [*self._streams.values()]:
            stream.close()


def open_pages(tcp: TcpServer, store: Path, options: WebOptions, prepare_class: PrepareClass | None, say: Say) -> None:
    """They are served once `tcp` runs, and until it closes. Raises HostingError or FormatError."""
    server, address, class_ = tcp.server, WebAddress(tcp.host, options.web_url, tcp.tls is not None), None
    try:
        sockets = bind_sockets(options.web or 0, tcp.host, backlog=1024)
    except (OSError, TypeError, ValueError) as error:
        raise cannot_listen(options.web or 0, tcp.host, error) from None
    try:
        if is_class(server):
            if prepare_class is None:
                raise HostingError("A class's pages are served only by `moolab serve`, a notebook or moo-repl.")
            class_ = prepare_class(server, store, options, say)
    except BaseException:
        for each in sockets:
            each.close()
        raise
    port, host = sockets[0].getsockname()[1], reachable_name(tcp.host)
    url = address.public or f"{'https' if tcp.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"
    web = Web(tcp, address, "moolab" if store.stem == "starter" else store.stem, port, url, class_, options)
    prefix = re.escape(address.path)
    application = Application(
        [(f"(?:{prefix})?/{pattern}", page, given) for pattern, page, given in _routes(class_)], web=web,
        template_path=str(_HERE / "templates"), default_handler_class=pages.MissingPage, log_function=lambda page: None,
    )  # fmt: skip
    pages.Static.reset()  # A notebook that serves again may have built the site anew.
    logging.getLogger("tornado.general").setLevel(logging.CRITICAL)  # It reports every stray or broken connection.
    # A hand-in has a limit of its own.
    http = _Port(
        application, ssl_options=tcp.tls, max_body_size=MOST_MESSAGE, idle_connection_timeout=120, body_timeout=300
    )
    web.closers += [http.close, *[each.close for each in sockets]]
    tcp.companions.append(web)
    tcp.loop.call_soon_threadsafe(http.add_sockets, sockets)
    say(f"WEB: serving pages on port {port} of {tcp.host}", False)
    if class_:
        course = quoted(class_.coursework.folder)
        say(f"Hand-ins go to the course in {course}. To grade them: moolab lab {course}", False)
        say(f"For your own page and the login slips, log in as a wizard: see {sheet_beside(store)}", False)
    say(f"{'The address for the board' if class_ else 'To play in a browser'}: {url}", False)
