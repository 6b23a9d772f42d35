"""A programmer's connection to a live MOO, which evaluates code there with the `;` command."""

from __future__ import annotations

import re
import secrets
import socket
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from moo_engine.net.telnet import IAC, MAX_LINE_BYTES, LineDecoder
from moo_engine.platform.background import start_thread
from moo_engine.values.literals import quote

TIMEOUT = 20.0  # Seconds, for each answer.
_GRACE = 1.0  # How long an answer may still take after a sign that none will come.
_QUIET = 3.0  # A command that asks a question, or is the answer to one, has no suffix: silence ends it.
_POLL = 0.05
_UNKNOWN_ISSUER = (18, 19, 20)  # OpenSSL's codes for a certificate that no known authority has signed.
_BAD_LOGIN = re.compile(r"(different|wrong|incorrect|invalid) password|not exist|no such player", re.IGNORECASE).search
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]").search


class RemoteError(Exception):
    """A sentence that says what went wrong. It never holds a password."""


class RemoteRefusal(RemoteError):
    """The code raised an error there. The connection is still good."""


class Channel(Protocol):
    """As much of a socket as a client needs. `send` and `recv` raise TimeoutError after a short wait."""

    def send(self, data: bytes | memoryview, /) -> int: ...

    def recv(self, size: int, /) -> bytes: ...

    def close(self) -> None: ...

    def fileno(self) -> int: ...


class Address(NamedTuple):
    host: str
    port: int
    is_secure: bool


def parse_address(text: str) -> Address | None:
    """From HOST:PORT or tls://HOST:PORT."""
    parts = re.fullmatch(r"(tls://)?(?:([\w.-]+)|\[([0-9A-Fa-f:.]+)\]):([0-9]{1,5})", text)
    if not parts or not 0 < int(parts[4]) < 65_536:
        return None
    return Address(parts[2] or parts[3], int(parts[4]), bool(parts[1]))


def _secured(plain: socket.socket, host: str, certificate: Path | None) -> socket.socket:
    import ssl  # Late, since a browser's Python has none.

    context = None
    try:
        context = ssl.create_default_context(cafile=certificate)
        return context.wrap_socket(plain, server_hostname=host)
    except ssl.SSLCertVerificationError as error:
        cause = f"its certificate cannot be trusted ({error.verify_message.rstrip('.')})"
        if certificate is None and error.verify_code in _UNKNOWN_ISSUER:
            cause += ". To trust one that its owner gave you, name the file as the certificate, or in SSL_CERT_FILE"
        raise OSError(cause) from None
    except ssl.SSLError as error:
        if context is None:
            raise OSError(f"{certificate} holds no PEM certificate") from None
        raise OSError(f"TLS failed ({error.reason or error}), so this may not be the port for TLS") from None
    except FileNotFoundError:
        raise OSError(f"there is no certificate file {certificate}") from None
    finally:
        plain.close()  # The secure socket has taken over its descriptor.


class Client:
    """`pause` is called often during every wait, and may raise to end it."""

    def __init__(
        self, host: str, port: int, encoding: str = "utf-8", pause: Callable[[], None] = lambda: None,
        timeout: float = TIMEOUT, *, is_secure: bool = False, certificate: Path | None = None,
        link: Channel | None = None,
    ) -> None:  # fmt: skip
        self.address = ("tls://" if is_secure else "") + (f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        if certificate and not is_secure:
            raise RemoteError(f"A certificate is only for TLS, so write the address as tls://{self.address}")
        self._is_secure, self._certificate = is_secure, certificate
        self._encoding, self._pause, self._timeout = encoding, pause, timeout
        self._decoder = LineDecoder(encoding, typed=False)
        self._lines: deque[str | None] = deque()
        self._suffix, self._is_suffix_due = "", False  # What follows each command's output; whether one is unread.
        self._socket: Channel = link or self._connect(host, port)

    def _connect(self, host: str, port: int) -> socket.socket:
        opening: Future[socket.socket] = Future()

        def connect() -> None:  # In a thread, since looking up a name cannot be interrupted.
            try:
                made = socket.create_connection((host, port), self._timeout)
                opening.set_result(_secured(made, host, self._certificate) if self._is_secure else made)
            except (OSError, UnicodeError) as error:
                reason = getattr(error, "strerror", None) or error
                opening.set_exception(RemoteError(f"Cannot reach {self.address}: {reason}."))

        if not start_thread(connect, "connect"):
            connect()
        while not wait([opening], _POLL).done:
            self._pause()
        opened = opening.result()
        opened.settimeout(_POLL)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return opened

    @property
    def is_open(self) -> bool:
        return self._socket.fileno() >= 0

    def close(self) -> None:
        self._socket.close()

    def log_in(self, name: str, password: str) -> None:
        """What the server says meanwhile is never repeated, since it might echo the password."""
        words = [word if re.fullmatch(r"[\w.-]*", word) else quote(word) for word in (name, password)]
        mark, entered = secrets.token_hex(8), False
        self._await_greeting()
        self._send(" ".join(["connect", *words]).rstrip())
        deadline, next_try = time.monotonic() + self._timeout, 0.0
        while (now := time.monotonic()) < deadline:
            if now >= next_try:  # A login verb that waits may swallow the first try.
                self._send(f"SUFFIX {mark}.", f';;notify(player, "{mark}" + "!");')
                next_try = now + 3 * _GRACE
            line = self._receive() or ""
            if line == f"{mark}!":
                return
            if line == f"{mark}.":  # Only a player who has logged in has a suffix.
                deadline, entered = deadline if entered else now + 4 * _GRACE, True
            elif not entered and _BAD_LOGIN(line):
                deadline = min(deadline, now + _GRACE)
        if entered:
            raise RemoteError(f"{name} logged in to {self.address}, but cannot evaluate code. That takes a programmer.")
        raise RemoteError(f"{self.address} did not let {name} log in. Check the name and the password.")

    def _await_greeting(self) -> None:
        """A TLS port never speaks first, and must not be sent a password in the clear."""
        if self._is_secure or not isinstance(self._socket, socket.socket):
            return
        deadline, nudge = time.monotonic() + min(self._timeout, 5 * _GRACE), time.monotonic() + _GRACE
        with suppress(RemoteError):
            while (now := time.monotonic()) < deadline:
                line = self._receive()
                if line and re.search(r"[^\W_]{3}", line):
                    return
                if now > nudge:  # A MOO with no greeting answers this, and a TLS port hangs up.
                    self._send("hello")
                    nudge = deadline
        advice = f"If it is a port for TLS, write tls://{self.address}"
        raise RemoteError(f"{self.address} did not greet as a MOO does, so the password was not sent. {advice}")

    def evaluate(self, statements: str) -> str:
        """Run one line of statements that set `r`, and return the literal of that.

        The answer is one line, which starts with a mark that other players cannot guess. It is sent by
        `notify()`, so the core does not wrap or page it.
        """
        mark = secrets.token_hex(8)
        self._send(
            f"SUFFIX {mark}.",
            f';;notify(player, "{mark}>"); r = 0; try {statements} r = "=" + toliteral(r); '
            f'except e (ANY) r = tostr("!", e[2], " (", toliteral(e[1]), ")"); endtry notify(player, "{mark}" + r);',
        )
        self._suffix, self._is_suffix_due = f"{mark}.", True
        deadline, begun, problem = time.monotonic() + self._timeout, False, "did not answer in time."
        while (now := time.monotonic()) < deadline:
            line = self._receive()
            self._is_suffix_due &= line != self._suffix
            if line is None:
                deadline, problem = min(deadline, now + _GRACE), f"sent a line of over {MAX_LINE_BYTES:,} bytes."
            elif line.startswith(f"{mark}="):
                return line[len(mark) + 1 :]
            elif line.startswith(f"{mark}!"):
                raise RemoteRefusal(f"{self.address} answered: {line[len(mark) + 1 :][:500]}")
            elif line == f"{mark}>":
                begun = True
            elif line == f"{mark}." and not begun:  # If it has begun, the task may only be suspended.
                deadline, problem = min(deadline, now + 4 * _GRACE), "would not evaluate what was sent."
            elif begun and (reason := re.search("Task ran out of (ticks|seconds)", line)):
                deadline, problem = min(deadline, now + _GRACE), f"stopped the task: it ran out of {reason[1]}."
        raise RemoteError(f"{self.address} {problem}")

    def type(self, command: str) -> list[str]:
        """What the player has seen since the last command or evaluation, and in answer to this command."""
        if self._is_suffix_due:
            self._until_suffix(_QUIET)
            self._is_suffix_due = False
        earlier = self._until_suffix(_POLL)
        self._send(command)
        return earlier + self._until_suffix(_QUIET)

    def _until_suffix(self, quiet: float) -> list[str]:
        lines, last = [], (start := time.monotonic())
        while (now := time.monotonic()) < min(last + quiet, start + self._timeout):
            if (line := self._receive()) == self._suffix:
                break
            if line:
                lines.append(line)
                last = now
        return lines

    def _send(self, *lines: str) -> None:
        if any(map(_CONTROL, lines)):
            raise RemoteError("Control characters cannot be sent to a MOO.")
        try:
            data = "".join([line + "\r\n" for line in lines]).encode(self._encoding).replace(IAC, IAC + IAC)
        except UnicodeError:
            raise RemoteError(f"This text cannot be sent as {self._encoding}.") from None
        if len(data) > MAX_LINE_BYTES:
            raise RemoteError(f"That would take a line of over {MAX_LINE_BYTES:,} bytes.")
        self._pause()
        deadline, rest = time.monotonic() + self._timeout, memoryview(data)
        try:
            while rest:
                try:
                    rest = rest[self._socket.send(rest) :]
                except TimeoutError:
                    self._pause()
                    if time.monotonic() > deadline:
                        raise
        except OSError:
            raise self._lost() from None
        finally:
            if rest:
                self.close()  # The next line would be joined to half of this one.

    def _receive(self) -> str | None:
        """The next line: empty if there is none yet, and None if it was too long."""
        if not self._lines:
            self._pause()
            try:
                data = self._socket.recv(65_536)
            except TimeoutError:
                return ""
            except OSError:
                data = b""
            if not data:
                raise self._lost()
            self._lines += self._decoder.feed(data)
        return self._lines.popleft() if self._lines else ""

    def _lost(self) -> RemoteError:
        self.close()
        return RemoteError(f"The connection to {self.address} has closed.")
