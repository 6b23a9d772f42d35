"""A COOL server's links to other processes: one UDP socket, which talks only to the servers that are listed."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress
from time import time

from moo_engine.languages.cool.config import ServerAddress
from moo_engine.languages.cool.datagrams import LONGEST_DATAGRAM
from moo_engine.languages.cool.links import Carrier
from moo_engine.languages.cool.server import CoolServer
from moo_engine.net.hosting import HostingError, is_loopback
from moo_engine.net.tcp import TcpServer

_LONGEST_WAIT = 0.2  # Between looks at whether it has been closed.


class UdpLinks(Carrier):
    """Opens the port of the server's own `server` line, on the host that `tcp` listens on; or raises HostingError."""

    leaves_process = True

    def __init__(self, server: CoolServer, tcp: TcpServer) -> None:
        self._server, self._tcp = server, tcp
        (_, own), *others = server.config.servers.items()
        self._addresses = {name: found for name, listed in others if (found := self._resolve(name, listed))}
        self._names = {address: name for name, address in self._addresses.items()}
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(("127.0.0.1" if ":" in tcp.host and is_loopback(tcp.host) else tcp.host, own.port))
        except OSError as error:
            self._socket.close()
            raise HostingError(f"cannot listen for other servers on UDP port {own.port}: {error.strerror}") from None
        self._socket.settimeout(_LONGEST_WAIT)
        self._closed, self._reading = False, threading.Lock()
        self._thread = threading.Thread(target=self._listen, name=f"moolab links {own.port}", daemon=True)
        server.links.carrier, server.links.first_id = self, int(time() * 1000) % 2**30
        server.log(f"LINK: {server.links.name} now listening on UDP port {own.port} of {tcp.host}")
        if server.config.promiscuous:
            server.log("LINK: `promiscuous` has no effect. Only the servers that are listed can link.", True)

    def _resolve(self, name: str, listed: ServerAddress) -> tuple[str, int] | None:
        if is_loopback(self._tcp.host) and not is_loopback(listed.host):
            self._server.log(f"LINK: {name} is not on loopback, so linking to it needs --host.", True)
            return None
        try:
            return socket.gethostbyname(listed.host), listed.port
        except (OSError, UnicodeError):
            self._server.log(f"LINK: {name} cannot be linked to, since the host {listed.host} is not known.", True)
            return None

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Ends the wait at once, where the system allows that.
        with self._reading:  # The thread is not joined: it may be waiting for the world, which the caller holds.
            self._socket.close()
        self._server.links.unplug()

    def reaches(self, sender: str, receiver: str) -> bool:
        return receiver in self._addresses

    def send(self, sender: str, receiver: str, text: str) -> None:
        if address := self._addresses.get(receiver):
            with suppress(OSError):  # To the sender, that is one more lost datagram.
                self._socket.sendto(text.encode(self._tcp.encoding, "replace"), address)

    def _listen(self) -> None:
        while not self._closed:
            try:
                with self._reading:
                    data, address = self._socket.recvfrom(65_535)
            except OSError:
                continue
            if not self._closed:
                with self._tcp.borrow():
                    if not self._closed:
                        self._receive(data, address)

    def _receive(self, data: bytes, address: tuple[str, int]) -> None:
        if (name := self._names.get(address)) is None:
            self._server.log(
                f"LINK: dropped a datagram from {address[0]}, port {address[1]}, which is not listed", True
            )
        elif len(data) > LONGEST_DATAGRAM:
            self._server.log(f"LINK: dropped a datagram from {name}, since it is over {LONGEST_DATAGRAM} bytes", True)
        else:
            self._server.links.receive(name, data.decode(self._tcp.encoding, "replace"))
