"""Open a world to MUD clients. Checkpoints, dump_database() and shutting down write WORLD.new, and never WORLD."""

from __future__ import annotations

import argparse
import gc
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from moo_repl.commands import CommandError, add_reading_options

if TYPE_CHECKING:
    from moo_engine.net.tcp import TcpServer
    from moo_engine.world.image import Image
    from moo_engine.world.server import Server

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("world", metavar="WORLD", nargs="?", help="a world's path, or a built-in world's name")
    parser.add_argument("--port", type=_port, help="the port, or 0 for any free one (default: 7777, or a .cfg's)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add_reading_options(parser)
    parser.add_argument("--allow-outbound", action="store_true", help="let wizards call open_network_connection()")
    parser.add_argument("--files", metavar="DIR", help="COOL: the one folder that echo_file() may read")
    parser.add_argument("--init", action="store_true", help="COOL: send init() to every object first")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0 to 65535")
    return int(text)


def run(options: argparse.Namespace) -> int:
    from moo_engine import formats
    from moo_engine.api import open_server
    from moo_engine.net.tcp import TcpServer
    from moo_engine.world.events import Logged

    world = options.world or formats.DEFAULT_WORLD
    server = open_server(world, options.dialect, options.encoding, simulated=False)
    gc.freeze()  # The collector need not walk the whole world again and again.
    server.watchers.append(lambda event: _log(event.message, event.error) if type(event) is Logged else None)
    for note in server.notes:
        server.log(note)
    target = os.path.abspath(world) + ".new"

    def dump(image: Image) -> bool:
        try:
            formats.save(image, target, encoding=options.encoding, force=True)
            size = os.path.getsize(target)
        except (formats.FormatError, OSError) as error:
            server.log(f"The world was not saved: {error}", True)
            return False
        server.disk_size = lambda: size
        server.log(f"Saved the world to {target}")
        return True

    server.dump = dump
    if os.path.exists(target):
        server.log(f"{target} is from an earlier run and will be replaced. To go on from it, serve that file.", True)
    port, started = 7777, _started
    if server.dialect.name == "cool":
        from moo_repl.commands import serve_cool

        port, started = serve_cool.configure(server, options), serve_cool.started
    port = port if options.port is None else options.port
    try:
        tcp = TcpServer(server, port, options.host, encoding=options.encoding, allow_outbound=options.allow_outbound)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise CommandError(f"cannot listen on port {port} of {options.host}: {reason}") from None
    _handle_signals(tcp)
    with started(server, tcp):
        tcp.run()
    saved = dump(server.image())
    tcp.close()
    return 0 if saved else 1


@contextmanager
def _started(server: Server, tcp: TcpServer) -> Iterator[None]:
    server.start()
    yield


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
