"""Open a world to MUD clients. Its changes are kept in a store, x.moodb for x.db, which the next run resumes."""

from __future__ import annotations

import argparse
import re
import signal
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from moo_engine import formats
from moo_engine.formats.files import set_aside
from moo_engine.formats.serving import Diverged, Kept, dump_beside, open_to_serve
from moo_engine.formats.store.keeper import Keeper
from moo_engine.formats.worlds import is_own
from moo_engine.net import hosting
from moo_engine.net.hosting import EVERY_ADDRESS, Wording
from moo_engine.net.roster import read_roster
from moo_engine.net.tcp import TcpServer
from moo_engine.net.web.options import WebOptions, option_words
from moo_engine.platform import collector, pypy
from moo_engine.platform.system import quoted
from moo_engine.project.config import default_world
from moo_engine.world.events import Logged
from moo_engine.world.image import Image
from moo_engine.world.language import language_named
from moo_engine.world.server import Server
from moo_kernel.teaching import prepare_class
from moo_repl.commands import CommandError, add_reading_options

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("world", metavar="WORLD", nargs="?", help="a world's path, or a built-in world's name")
    parser.add_argument("--port", type=_port, help="the port, or 0 for any free one (default: 7777, or a .cfg's)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add_store_option(parser)
    parser.add_argument("--fresh", action="store_true", help="start again from WORLD; the old store is renamed")
    parser.add_argument("--class", dest="roster", type=Path, help="a CSV file of students to make players for")
    parser.add_argument("--quota", type=_quota, metavar="N", help="the objects that a new student may make (100)")
    parser.add_argument("--roster-encoding", default="utf-8", metavar="E", help="the roster's (default: utf-8)")
    parser.add_argument("--web", type=_port, metavar="PORT", help="also serve pages: one to play in, and a class's")
    parser.add_argument("--web-url", metavar="URL", help="the pages' address, if a proxy or another name leads here")
    parser.add_argument("--course", type=Path, metavar="DIR", help="the class's course (default: NAME-course)")
    parser.add_argument("--no-answers", action="store_true", help="leave the answers out of the class's notebooks")
    parser.add_argument("--pyodide", type=Path, metavar="PATH", help="a copy of Pyodide, as for `moolab site`")
    parser.add_argument("--tls-cert", type=Path, metavar="FILE", help="a PEM certificate, to encrypt every port")
    parser.add_argument("--tls-key", type=Path, metavar="FILE", help="its private key, if that is in another file")
    add_reading_options(parser)
    parser.add_argument("--allow-outbound", action="store_true", help="let wizards call open_network_connection()")
    parser.add_argument("--files", type=Path, metavar="DIR", help="COOL: the one folder that echo_file() may read")
    parser.add_argument("--init", action="store_true", help="COOL: send init() to every object first")


def add_store_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--store", type=Path, metavar="FILE", help="where to keep the world (default: NAME.moodb)")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0 to 65535")
    return int(text)


def _quota(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text} is not a number of objects")
    return int(text)


def run(options: argparse.Namespace) -> None:
    try:
        _serve(options)
    except hosting.HostingError as error:
        raise CommandError(error) from None


def _serve(options: argparse.Namespace) -> None:
    tls = hosting.tls_context(options.tls_cert, options.tls_key)
    web = WebOptions(*[getattr(options, name) for name in WebOptions._fields])
    web.check(options.host, 7777 if options.port is None else options.port)
    options.world, roster = options.world or default_world(), None
    if options.roster:
        roster = read_roster(options.roster.expanduser(), options.roster_encoding)
    with collector.paused_collector():
        server, keeper, is_resumed, _ = open_world(options)
        collector.freeze()  # The collector need not walk the whole world again and again.
    with closing(keeper):
        pypy.tune_for_serving()
        server.watchers.append(lambda event: _log(event.message, event.error) if type(event) is Logged else None)
        keeper.report = lambda failure: _log(
            f"{failure}. It holds its last good state, and saving is tried each second." if failure
            else f"{keeper.path} is up to date again.", failure is not None,
        )  # fmt: skip
        for note in server.notes:
            server.log(note)
        server.callbacks.checkpoints.append(lambda image: _dump(server, keeper, image, options))
        launcher = language_named(server.dialect.name).launcher
        port = launcher.configure(server, Path(options.world), options.files, options.init)
        options.port = port if options.port is None else options.port
        wording = _wording(options, web)
        quota = hosting.DEFAULT_QUOTA if options.quota is None else options.quota
        news = hosting.enrol_class(server, keeper, roster, quota) if roster else []
        tcp = hosting.open_port(
            server, options.port, options.host, wording, server.log, encoding=options.encoding,
            allow_outbound=options.allow_outbound, tls=tls, proxy=options.web_url, store=keeper.path,
        )  # fmt: skip
        server.log(f"{'Resuming from' if is_resumed else 'Keeping this world in'} {keeper.path}")
        news += [hosting.directions(tcp, wording)] if roster and not options.web_url else []
        for line in news:
            server.log(line)
        if options.web is not None:
            from moo_engine.net.web.app import open_pages  # It would slow the start of a server with no pages.

            open_pages(tcp, keeper.path, web, prepare_class, server.log)
        _handle_signals(tcp)
        with launcher.started(server, tcp):
            tcp.run()
        _dump(server, keeper, server.image(), options)
    tcp.close()


def open_world(options: argparse.Namespace) -> Kept:
    store = options.store and options.store.expanduser()
    try:
        return open_to_serve(options.world, options.dialect, options.encoding, store, fresh=options.fresh)
    except Diverged as error:
        raise CommandError(
            f"{options.world} has changed since {error.path} was made, or is not where that came from."
            f" Which do you mean?\n  The store, with all that was done in it:  moolab serve {quoted(error.path)}"
            f"\n  The file; the store is kept, renamed:     moolab serve {_world_words(options)} --fresh"
        ) from None


def _world_words(options: argparse.Namespace) -> str:
    given = {"--store": options.store, "--dialect": options.dialect}
    given["--encoding"] = options.encoding != "utf-8" and options.encoding
    return " ".join(
        map(quoted, [options.world, *[word for name, value in given.items() if value for word in (name, str(value))]])
    )


def _wording(options: argparse.Namespace, web: WebOptions) -> Wording:
    world, roster = _world_words(options), quoted(str(options.roster))
    if options.roster_encoding != "utf-8":
        roster += f" --roster-encoding {quoted(options.roster_encoding)}"
    more = web.words() + option_words(quota=options.quota, tls_cert=options.tls_cert, tls_key=options.tls_key)
    return Wording(
        lambda name: f"moolab password {world} {quoted(name)}",
        f"moolab serve {world} --class {roster} --port {options.port}{more} --host {EVERY_ADDRESS}",
    )


def _dump(server: Server, keeper: Keeper, image: Image, options: argparse.Namespace) -> bool:
    """Bring the store up to date, and write a text dump beside it as a real server would."""

    with suppress(formats.FormatError):  # `report` has said so.
        keeper.flush()
    target, authors = dump_beside(keeper.path, options.world), [f"server of {keeper.path.resolve()}"]
    try:
        if target.is_file() and not is_own(target, authors):
            server.log(f"This server did not write {target} as it was, so that is now {set_aside(target)}.", True)
        for note in formats.save(image, target, encoding=options.encoding, authors=authors):
            server.log(note, True)
    except (formats.FormatError, OSError) as error:
        server.log(f"No text dump was written: {error}", True)
        return False
    server.log(f"Saved the world to {target}")
    return True


def _log(message: str, error: bool) -> None:
    text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], message)
    with suppress(OSError):  # A closed terminal must not stop the game.
        print(f"{time.strftime('%b %d %H:%M:%S')}: {'*** ' if error else ''}{text}", file=sys.stderr, flush=True)


def _handle_signals(tcp: TcpServer) -> None:
    def stop(*_: object) -> None:
        if tcp.server.shutdown_reason is not None:  # Asked twice: don't wait for the running task.
            tcp.server.task.meter.interrupt()
        tcp.stop()

    def checkpoint(*_: object) -> None:
        tcp.server.request_checkpoint()
        tcp.wake()

    handlers = {"SIGINT": stop, "SIGTERM": stop, "SIGHUP": stop, "SIGUSR1": stop, "SIGUSR2": checkpoint}
    for name, handler in handlers.items():
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN):  # As under nohup.
            signal.signal(number, handler)
