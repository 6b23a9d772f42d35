"""The magic that opens a world to real MUD clients."""

from __future__ import annotations

from typing import TYPE_CHECKING

from moo_engine.shell.arguments import Word
from moo_engine.shell.errors import ShellError
from moo_engine.shell.magic import magic
from moo_engine.shell.views import Notice, View

if TYPE_CHECKING:
    from moo_engine.shell.shell import Shell


@magic("other worlds")
def serve(shell: Shell, port: Word = "7777") -> View:
    """Open this world to MUD clients on 127.0.0.1, while cells keep working. `%serve stop` closes it.

        %serve 7777

    The clock becomes the real one. Port 0 picks any free port.
    """
    from moo_engine.net.tcp import TcpServer

    session = shell.session
    if port == "stop":
        was_served = session.tcp is not None
        session.stop_serving()
        return Notice("The world is no longer served." if was_served else "The world was not being served.")
    if not (port.isdecimal() and len(port) < 6 and int(port) <= 65535):
        raise ShellError(f"{port} is not a port.", "Give a number from 0 to 65535, or `stop`.", takes_back=True)
    if session.tcp and int(port) not in (0, session.tcp.port):
        raise ShellError(f"This world is already served, on port {session.tcp.port}.", "%serve stop closes it.")
    if session.tcp is None:
        before = session.server.now()
        try:
            tcp = TcpServer(session.server, int(port), encoding=session.encoding)
        except OSError as error:
            raise ShellError(f"Cannot listen on port {port}: {error.strerror}.", "Try another port.") from None
        session.server.shift_times(session.server.now() - before)
        session.serve(tcp)
        shell.hold_world()
        shell.irrevocable.append(f"opened port {tcp.port}")
    assert session.tcp is not None
    return Notice(
        f"Serving on {session.tcp.host}, port {session.tcp.port}. Try: telnet {session.tcp.host} {session.tcp.port}"
    )
