"""Which host names and origins are the web port's own."""

from __future__ import annotations

import ipaddress
import socket
from urllib.parse import urlsplit

from moo_engine.net.hosting import HostingError, is_loopback


class WebAddress:
    """`public` is the address that browsers use, if a proxy or a name of the teacher's choice leads here."""

    def __init__(self, host: str, public: str | None, has_tls: bool) -> None:
        try:
            parts = urlsplit(public or "")
            usual_port = parts.port == {"http": 80, "https": 443}.get(parts.scheme)
        except ValueError:
            parts, usual_port = urlsplit(""), False
        if public and not (parts.scheme in ("http", "https") and parts.hostname):
            raise HostingError(f"{public} is not a web address. Write it in full, as in https://moo.example.edu/class/")
        self.public, self.path = public, parts.path.rstrip("/")
        self.is_secure = parts.scheme == "https" if public else has_tls
        self._scheme = "https" if has_tls else "http"
        place = parts.netloc.lower().rpartition(":")[0] if usual_port else parts.netloc.lower()
        self._origin = f"{parts.scheme}://{place}" if public else None
        self._names = {"localhost", host.lower(), parts.hostname}
        if not is_loopback(host):
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local", socket.getfqdn().lower()}

    def is_own_host(self, name: str) -> bool:
        """Anyone can point a name of theirs at this machine, and their pages would then count as ours."""
        try:
            ipaddress.ip_address(name.strip("[]"))
        except ValueError:
            return name.lower().removesuffix(".") in self._names
        return True

    def is_own_origin(self, origin: str, host: str) -> bool:
        return origin.lower() in (self._origin, f"{self._scheme}://{host.lower()}")

    def client(self, peer: str, forwarded_for: str) -> str:
        """Only a proxy on this machine is believed, and only in the entry that it added."""
        try:
            is_proxied = self.public and is_loopback(peer)
            return str(ipaddress.ip_address(forwarded_for.rpartition(",")[2].strip())) if is_proxied else peer
        except ValueError:
            return peer
