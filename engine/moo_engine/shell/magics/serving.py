"""The magics that open a world to real MUD clients."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from moo_engine.formats import serving
from moo_engine.formats.store.file import is_being_written
from moo_engine.net import hosting
from moo_engine.net.classroom import is_class
from moo_engine.net.hosting import HostingError, set_password
from moo_engine.net.roster import read_roster
from moo_engine.net.tcp import TcpServer
from moo_engine.net.web.options import WebOptions, option_words
from moo_engine.platform.system import quoted
from moo_engine.shell.arguments import Integer, PathName, PlayerName, Word
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.views.data import Notice, View
from moo_engine.views.errors import ShellError

if TYPE_CHECKING:
    from moo_engine.net.web.state import Web


@magic("other worlds")
def serve(
    shell: Shell, port: Word | None = None, *, port_: Word = "7777", host: Word | None = None,
    class_: PathName | None = None, quota: Integer | None = None, roster_encoding: Word = "utf-8",
    store: PathName | None = None, fresh: bool = False, allow_outbound: bool = False, web: Integer | None = None,
    web_url: Word | None = None, course: PathName | None = None, no_answers: bool = False,
    pyodide: PathName | None = None, tls_cert: PathName | None = None, tls_key: PathName | None = None,
) -> View:  # fmt: skip
    """Open this world to MUD clients and browsers on 127.0.0.1, while cells keep working. `%serve stop` closes it.

        %serve 7777
        %serve 7777 --web 8080
        %serve 7777 --class roster.csv --web 8080

    The clock becomes the real one. Port 0 picks any free port. The world is kept in a store from
    then on, and the options are those of `moolab serve`.
    """

    port, tcp = port or port_, shell.session.tcp
    was_served = tcp is not None
    if port == "stop":
        shell.session.stop_serving()
        return Notice("The world is no longer served." if tcp else "The world was not being served.")
    if not (port.isdecimal() and len(port) < 6 and int(port) <= 65535):
        raise ShellError(f"{port} is not a port.", "Give a number from 0 to 65535, or `stop`.", takes_back=True)
    if quota is not None and not 0 <= quota < 10**9:
        raise ShellError(f"{quota} is not a number of objects.", takes_back=True)
    if tcp and (int(port) not in (0, tcp.port) or host not in (None, tcp.host)):
        raise ShellError(f"This world is already served, on port {tcp.port} of {tcp.host}.", "%serve stop closes it.")
    if web is not None and not 0 <= web <= 65535:
        raise ShellError(f"{web} is not a port.", "Give --web a number from 0 to 65535.", takes_back=True)
    pages = WebOptions(web, web_url, _path(course), no_answers, _path(pyodide))
    try:
        pages.check(host or hosting.LOOPBACK, tcp.port if tcp else int(port))
        tls = hosting.tls_context(_path(tls_cert), _path(tls_key))
    except HostingError as error:
        raise ShellError(str(error), takes_back=True) from None
    opened = _web_of(tcp) if tcp else None
    if tcp:
        _require_same_way(tcp, opened, pages, has_tls=tls is not None, has_class=class_ is not None)
    roster = read_roster(Path(class_), roster_encoding) if class_ else None
    news = [] if tcp else _choose_store(shell, Path(store) if store else None, fresh)
    session = shell.session
    server, keeper, host = session.server, session.autosave.keeper, host or hosting.LOOPBACK
    assert keeper is not None
    more = pages.words() + option_words(quota=quota, tls_cert=tls_cert, tls_key=tls_key)
    again = f'%serve stop, then %serve {port} --class "{class_}"{more} --host {hosting.EVERY_ADDRESS}'
    wording = hosting.Wording(lambda name: f"%password {name}", again)
    try:
        if roster:
            session.sharing.seal()
            quota = hosting.DEFAULT_QUOTA if quota is None else quota
            news += hosting.enrol_class(server, keeper, roster, quota, is_served=tcp is not None)
            if opened and opened.class_:
                opened.class_.enrolment_changed()
        if tcp is None:
            before = server.now()
            tcp = hosting.open_port(
                server, int(port), host, wording, news.append, encoding=session.encoding, allow_outbound=allow_outbound,
                tls=tls, proxy=web_url, store=keeper.path,
            )  # fmt: skip
            server.shift_times(server.now() - before)
            session.serve(tcp)
            shell.hold_world()
            shell.irrevocable.append(f"opened port {tcp.port}")
    except hosting.HostingError as error:
        raise ShellError(str(error)) from None
    if web_url or hosting.admits_strangers(server, tcp.host):
        session.sharing.seal()  # Going back could take a password away.
    for line in [*news, hosting.directions(tcp, wording)] if roster and not web_url else news:
        shell.show(Notice(line))
    if web is not None and opened is None:
        _open_pages(shell, tcp, keeper.path, pages, was_served)
    where = f"Serving on {tcp.host}, port {tcp.port}, and keeping the world in {_shown(keeper.path)}."
    return Notice(where if tcp.tls or web is not None else f"{where} Try: telnet {tcp.host} {tcp.port}")


def _path(name: str | None) -> Path | None:
    return Path(name).expanduser() if name else None


def _web_of(tcp: TcpServer) -> Web | None:
    from moo_engine.net.web.state import Web  # Most worlds have no pages, and need not load what they use.

    return next((each for each in tcp.companions if isinstance(each, Web)), None)


def _require_same_way(tcp: TcpServer, opened: Web | None, pages: WebOptions, has_tls: bool, has_class: bool) -> None:
    """A served world can be given more students, or pages if it has none. Anything else needs a new start."""
    if has_tls and not tcp.tls:
        problem = "This world is already served, without TLS."
    elif opened and pages.web is not None and pages != opened.options:
        problem = f"This world's pages are already served, with{opened.options.words()}."
    elif opened and has_class and not opened.class_:
        problem = "This world's pages are already served, without a class."
    elif pages.web_url and not opened:
        problem = "This world is already served, without --web-url."
    else:
        return
    raise ShellError(problem, "Run %serve stop, and then this again.")


def _open_pages(shell: Shell, tcp: TcpServer, store: Path, pages: WebOptions, was_served: bool) -> None:
    from moo_engine.net.web.app import open_pages

    try:
        open_pages(tcp, store, pages, shell.prepare_class, lambda line, is_problem: shell.show(Notice(line)))
    except BaseException as error:
        if not was_served:
            shell.session.stop_serving()
        if isinstance(error, HostingError):
            raise ShellError(str(error)) from None
        raise
    shell.irrevocable.append("opened the web port")


def _choose_store(shell: Shell, named: Path | None, fresh: bool) -> list[str]:
    """See that the shell's world is kept where a served one belongs. Returns what to say of that."""

    session, autosave = shell.session, shell.session.autosave
    if not shell.keeps_changes:  # A notebook under test must not touch the store that it really serves.
        if autosave.keeper is None:
            autosave.move_to_scratch()
        return []
    if autosave.keeper and (autosave.is_in(named) if named else not autosave.is_own_choice):
        if fresh:
            raise ShellError(f"This world is the one in {_shown(autosave.keeper.path)}, so --fresh does not apply.")
        return []
    store, origin = named or serving.store_beside(session.name), serving.origin_of(session.name)
    if is_being_written(store):
        advice = "Stop that, or give this one a store of its own with --store FILE."
        raise ShellError(f"Another server or notebook is using {_shown(store)}.", advice)
    if fresh or not store.exists():
        old = autosave.move_to(store, origin, fresh=fresh)
        return [f"The earlier {store.name} is now {_shown(old)}."] if old else []
    is_unchanged = (
        not session.opening.snapshot.mark.originals() and not shell.namespace.variables.keys() - shell.namespace.bound()
    )
    if is_unchanged and not autosave.is_resumed and serving.comes_from(store, origin):
        shell.open(str(store), None, session.encoding).autosave.source = autosave.source
        return [f"Resuming from {_shown(store)}."]
    raise ShellError(
        f"{_shown(store)} holds an earlier run, with all that its players did. This world differs. Which do you mean?",
        f"To go on with that, start with `%world {quoted(_shown(store))}`."
        " To serve this one, add --fresh, which keeps that under a new name.",
    )


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@magic("other worlds")
def password(shell: Shell, name: PlayerName) -> View:
    """Set a player's password. It is asked for, so that it is in no cell, output or history.

    %password Wizard
    """

    try:
        session = shell.session
        done = set_password(
            session.server, name, lambda prompt: shell.front.ask(prompt, secret=True), session.autosave.path
        )
    except HostingError as error:
        raise ShellError(str(error)) from None
    if is_class(session.server):
        session.sharing.seal()  # Going back would leave the sheet wrong.
    return Notice(done)
