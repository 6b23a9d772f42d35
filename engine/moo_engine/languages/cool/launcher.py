"""What `moolab serve` does besides for a COOL world: its settings, its folder of files, and its links."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from moo_engine.languages.cool.flat_file import settings_beside
from moo_engine.languages.cool.server import CoolServer
from moo_engine.languages.cool.udp import UdpLinks
from moo_engine.net.hosting import HostingError
from moo_engine.net.tcp import TcpServer
from moo_engine.world.language import Launcher


class CoolLauncher(Launcher):
    def configure(self, server: CoolServer, world: Path, files: Path | None, init: bool) -> int:
        if world.is_file() and (settings := settings_beside(world)) is not None:
            server.configure(settings)
        if files:
            if not files.is_dir():
                raise HostingError(f"--files: {files} is not a folder")
            server.files = files.resolve()
        for number in server.db.objects if init else ():
            server.initialise(number)
        return server.config.player_port

    @contextmanager
    def started(self, server: CoolServer, tcp: TcpServer) -> Iterator[None]:
        with closing(UdpLinks(server, tcp)) if len(server.config.servers) > 1 else nullcontext() as links:
            server.start()
            if links:
                links.start()
            yield
