"""Serving a world on TCP, from this thread or from one of its own."""

from __future__ import annotations

import asyncio
import errno
import re
import socket
import ssl
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Protocol

from moo_engine.builtins.binary import to_binary
from moo_engine.net.passwords import log_in_checked
from moo_engine.net.telnet import MAX_LINE_BYTES, LineDecoder
from moo_engine.net.throttle import Throttle, name_tried
from moo_engine.net.wire import BufferedWire, SocketWire, TlsWire
from moo_engine.platform.system import IS_WINDOWS
from moo_engine.runtime.host import Listener
from moo_engine.values.errors import E_INVARG, E_PERM, E_QUOTA, MooError
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.world.connections import Connection, NoNetwork
from moo_engine.world.queues import MAX_QUEUED_INPUT
from moo_engine.world.server import Server

_SLICE_SECONDS = 0.025  # How long tasks run, one after another, before the sockets get a turn.
_LONGEST_SLEEP = 0.5 if IS_WINDOWS else 60  # The clock may be changed, and Ctrl-C does not wake Windows.
_MOST_CLIENTS = 10_000
_LEAST_SHARE = 300  # Of connections for one address, which may be a whole class's.
_WARY_SECONDS = 10  # After a slow task, how long each task's output is sent before the next task starts.
_WEB_REQUEST = re.compile(r"[A-Za-z-]+ \S+ HTTP/\d\.\d")
_SPARE_FILES = 64  # So that a full server can still save its world.


def _room_for_clients() -> int:
    if sys.platform == "win32":
        return 512 - _SPARE_FILES  # The most that select() takes there.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_CLIENTS + _SPARE_FILES
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            raised = min(hard, wanted) if hard >= 0 else wanted
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            soft = raised
        return max(soft - _SPARE_FILES, soft // 2)
    return _MOST_CLIENTS


@dataclass(slots=True, eq=False)
class _Client:
    wire: BufferedWire
    connection: Connection
    decoder: LineDecoder
    reading: bool = False
    last_line: str | None = None  # Before it logged in. None until it has sent one.
    held: deque[str] = field(default_factory=deque)  # Lines that wait for the throttle.
    guess: tuple[str, str] | None = None  # The address and name that its latest line was counted against.


class Companion(Protocol):
    """Something that runs on a server's loop and is closed with it, as the web port is."""

    def close(self) -> None: ...


class TcpServer(NoNetwork):
    """Opens the port at once, or raises OSError. Then call `run`, or `start` to run in the background.

    While it runs in the background, other threads touch the world only inside `with tcp.borrow():`.
    """

    def __init__(
        self, server: Server, port: int, host: str = "127.0.0.1", *, encoding: str = "utf-8",
        allow_outbound: bool = False, tls: ssl.SSLContext | None = None,
    ) -> None:  # fmt: skip
        self.server, self.host, self.encoding, self.allow_outbound = server, host, encoding, allow_outbound
        self.tls = tls
        self.companions: list[Companion] = []
        self.listeners: dict[int, Listener] = {}
        self._ports: dict[int, socket.socket] = {}
        self._clients: dict[BufferedWire, _Client] = {}
        self._changed: set[BufferedWire] = set()  # Those with output to send, or to be closed.
        self._paused: set[_Client] = set()
        self.throttle, self._held_until, self._wary_until = Throttle(), inf, 0.0
        self._holding: dict[_Client, None] = {}  # Those with held lines, in order of arrival.
        self._strangers: dict[str, dict[_Client, None]] = {}  # By address, those not known to have logged in.
        self._addresses = Counter[str]()
        self._seen = 0  # The count of changes to connections, when held lines were last looked at.
        self._lock, self._turnstile = threading.Lock(), threading.Lock()
        self._borrower: int | None = None
        self._thread: threading.Thread | None = None
        self._loop_thread: int | None = None
        self._timer: asyncio.Handle | None = None
        self._pump_is_next = self._is_wary = False
        first = self._bind(port)
        self.most_clients = _room_for_clients()
        self.loop = asyncio.SelectorEventLoop()
        self.loop.set_exception_handler(self._log_fault)
        self.port = self._add_port(first, Listener(SYSTEM, port, True))
        self._former, server.network, server.clock.stopped_at = server.network, self, None
        server.callbacks.pauses.append(self._lent_back)

    # Starting and stopping

    def run(self) -> None:
        """Serve until MOO code calls `shutdown()`, or until `stop`. Connections stay open until `close`."""
        self._loop_thread = threading.get_ident()
        self._wake()
        with self.server.memory.watching():
            self.loop.run_forever()

    def start(self) -> None:
        def serve() -> None:
            self.run()
            with self._world():
                self.close()

        self._thread = threading.Thread(target=serve, name=f"moolab port {self.port}", daemon=True)
        self._thread.start()

    def stop(self, reason: str = "shutdown signal received") -> None:
        """Ask the server to stop after the running task. Safe in a signal handler and from any thread."""
        if not self.is_closed:  # Or the request would stop the world's next server.
            self.server.request_shutdown(reason)
            self.wake()

    def wake(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self.loop.call_soon_threadsafe(self._wake)

    @property
    def is_closed(self) -> bool:
        return self.loop.is_closed()

    def join(self) -> None:
        """Wait for a background server to finish stopping."""
        while self._thread and self._thread.is_alive():
            with self._lent_back():
                time.sleep(0.01)

    def close(self) -> None:
        """Close every socket. The world is left as one that is not served."""
        server = self.server
        for client in list(self._clients.values()):
            if self._thread:  # The world goes on, so it must hear that they have gone.
                server.logins.hang_up(client.connection)
            server.close(client.connection)
            self._discard(client)
        for companion in self.companions:
            companion.close()
        # The web port's tasks are dropped where they stand: running the loop again would let it take more requests.
        self.loop.set_exception_handler(lambda loop, context: None)
        for task in asyncio.all_tasks(self.loop):
            if work := task.get_coro():
                work.close()
        self.loop.close()
        for sock in self._ports.values():
            sock.close()
        server.network, server.shutdown_reason = self._former, None
        server.callbacks.pauses.remove(self._lent_back)

    # Sharing the world between threads

    @contextmanager
    def borrow(self) -> Iterator[None]:
        """Have the world to this thread. Players get turns whenever the server stands aside, as in a long cell."""
        self._acquire()
        self._borrower = threading.get_ident()
        try:
            yield
        finally:
            self._borrower = None
            self._lock.release()
            self.wake()

    @contextmanager
    def _world(self) -> Iterator[None]:
        self._acquire()
        try:
            yield
        finally:
            self._lock.release()

    def _acquire(self) -> None:
        with self._turnstile:  # So that a thread that lets go cannot take the lock back ahead of one that waits.
            self._lock.acquire()

    @contextmanager
    def _lent_back(self) -> Iterator[None]:
        if self._borrower != threading.get_ident():
            yield
            return
        self._borrower = None
        self._lock.release()
        try:
            self.wake()
            time.sleep(0.002)
            yield
        finally:
            self._acquire()
            self._borrower = threading.get_ident()  # Another thread may have borrowed it meanwhile.

    def _on_loop(self, action: Callable[[], object]) -> None:
        if self._loop_thread == threading.get_ident() or not (self._loop_thread or self._thread):
            action()
        else:
            self.loop.call_soon_threadsafe(action)

    # Running tasks

    def _wake(self) -> None:
        if not self._pump_is_next:
            if self._timer:
                self._timer.cancel()
            # A timer runs after the sockets that are ready, and `call_soon` before them.
            self._pump_is_next, self._timer = (
                True,
                self.loop.call_later(0, self._pump) if self._is_wary else self.loop.call_soon(self._pump),
            )

    def _pump(self) -> None:
        server, self._pump_is_next = self.server, False
        with self._world():
            meter, deadline = server.task.meter, time.monotonic() + _SLICE_SECONDS
            began = meter.running_time()
            while (busy := server.step(deadline)) and time.monotonic() < deadline:
                if self._is_wary and self._changed:
                    self._tend_sockets()
            # Neither a busy machine nor a verb's first call shows that tasks are slow.
            if (now := time.monotonic()) > deadline and meter.running_time() - began > 3 * _SLICE_SECONDS:
                self._wary_until = now + _WARY_SECONDS
            self._is_wary = now < self._wary_until
            busy |= self._release_lines(now)
            if server.shutdown_reason is not None:
                self.loop.stop()  # First, so that no fault in saying goodbye can keep it running.
                server.announce_shutdown(
                    [each for each in server.connections.newest_first() if not each.wire.simulated]
                )
            self._tend_sockets()
            if busy:
                self._wake()
            elif not self._pump_is_next:
                wait = min(server.next_due() - server.now(), self._held_until - now)
                self._timer = self.loop.call_later(min(max(wait, 0), _LONGEST_SLEEP), self._pump)

    def _log_fault(self, loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
        """A fault of ours ends one task, and not everyone's game."""
        self.server.log(f"INTERNAL ERROR: {context.get('exception') or context['message']!r}", True)
        if loop.get_debug():
            loop.default_exception_handler(context)
        self._wake()

    # Clients

    def _accept(self, port: int) -> None:
        with self._world():
            while listener := self.listeners.get(port):
                try:
                    sock, address = self._ports[port].accept()
                    if self._make_room(address[0]):
                        self._adopt(sock, address[0], address[1], listener)
                    else:
                        self._refuse(sock, listener)
                except OSError as error:
                    if error.errno in (errno.EMFILE, errno.ENFILE):  # The port stays readable, so look away.
                        self.loop.remove_reader(self._ports[port])
                        self.loop.call_later(1, self._watch_port, port)
                    break
            self._wake()

    def _make_room(self, address: str) -> bool:
        """One address may have half of all connections. To let someone in, one that never logged in is closed."""
        has_share = self._addresses[address] >= max(self.most_clients // 2, _LEAST_SHARE)
        if not has_share and len(self._clients) < self.most_clients:
            return True
        for crowd in (
            [self._strangers.get(address, {})] if has_share else sorted(self._strangers.values(), key=len, reverse=True)
        ):
            while crowd:
                del crowd[client := next(iter(crowd))]
                if client.connection.logged_in_at is None and not client.connection.outbound:
                    self.server.logins.hang_up(client.connection)
                    self._discard(client)
                    return True
        return False

    def _watch_port(self, port: int) -> None:
        if sock := self._ports.get(port):
            self.loop.add_reader(sock, self._accept, port)

    def _refuse(self, sock: socket.socket, listener: Listener) -> None:
        self.server.log(f"SERVER FULL: refusing a connection on port {listener.port}", True)
        with sock:
            if listener.print_messages and not self.tls:
                lines = self.server.settings.message("server_full_msg", listener.object)
                sock.setblocking(False)
                sock.send("".join(f"{line}\r\n" for line in lines).encode(self.encoding, "replace"))

    def _adopt(
        self, sock: socket.socket, host: str, port: int, listener: Listener | None, outbound: bool = False
    ) -> Obj:
        if self.tls and not outbound:
            wire: SocketWire = TlsWire(sock, host, port, self.encoding, self._wake, self.tls)
        else:
            wire = SocketWire(sock, host, port, self.encoding, self._wake)
        return self._add_client(wire, listener, outbound).player

    def admit(self, wire: BufferedWire, player: Obj | None = None) -> Connection | None:
        """Take on a client that came by another way than the port. None if the server is full.

        With `player`, the caller has checked that player's password.
        """
        with self.borrow():
            if not self._make_room(wire.host):
                return None
            connection = self._add_client(wire, self.listeners.get(self.port), False)
            if player is not None:
                log_in_checked(self.server, connection, player)
            return connection

    def _add_client(self, wire: BufferedWire, listener: Listener | None, outbound: bool) -> Connection:
        wire.changed = self._changed.add
        connection = self.server.logins.accept(wire, listener, outbound=outbound)
        decoder = LineDecoder(self.encoding, keeps_commands=self.server.input.hears_telnet)
        client = self._clients[wire] = _Client(wire, connection, decoder)
        self._addresses[wire.host] += 1
        self._strangers.setdefault(wire.host, {})[client] = None
        self._paused.add(client)  # Until the login verb has had its first call, which may choose binary mode.
        return connection

    def _read(self, client: _Client) -> None:
        server, connection = self.server, client.connection
        with self._world():
            self._wake()
            if client.wire.closing or (data := client.wire.receive(1024 if connection.binary else 16_384)) is None:
                return
            if not data:
                server.logins.hang_up(connection)
                return
            now = time.monotonic()
            for line in [to_binary(data)] if connection.binary else client.decoder.feed(data):
                is_first, client.last_line = client.last_line is None, client.last_line or ""
                is_web = (
                    is_first
                    and not (connection.binary or connection.outbound)
                    and (line is None or _WEB_REQUEST.fullmatch(line))
                )
                if line is None:
                    server.send(connection, f">> That line was ignored: it is over {MAX_LINE_BYTES:,} bytes long. <<")
                elif client.held or self._must_wait(client, line, now):
                    client.held.append(line)
                    self._holding[client] = None
                else:
                    server.input.receive(connection, line)
                if is_web:
                    client.wire.web_answer = b""
            if answers := client.decoder.take_answers():
                client.wire.send_bytes(answers, True)
            if commands := client.decoder.take_commands():
                server.input.receive_out_of_band(connection, to_binary(commands))
            if client.held or server.scheduler.queues[connection.player].size > MAX_QUEUED_INPUT:
                self._watch(client, reading=False)
                self._paused.add(client)

    def _must_wait(self, client: _Client, line: str, now: float) -> bool:
        """If not, the line has been counted."""
        connection = client.connection
        if connection.logged_in_at is not None:
            self._refund(client)
            return False
        if connection.binary or connection.outbound or client.wire.web_answer is not None:
            return False
        guess = (client.wire.host, name) if (name := name_tried(line, client.last_line or "")) else None
        if due := self.throttle.charge(connection.serial, guess, now):
            self._held_until = min(self._held_until, due)
            return True
        client.last_line, client.guess = line, guess
        return False

    def _refund(self, client: _Client) -> None:
        if client.guess and client.connection.logged_in_at is not None:
            self.throttle.refund(client.guess)
            client.guess = None

    def _release_lines(self, now: float) -> bool:
        """Those who have had least time to guess go first, so that a guesser cannot keep a player out."""
        is_due, released = now >= self._held_until, False
        self._held_until = inf if is_due else self._held_until
        for client in [*reversed(self._holding)] if is_due or self._seen != self.server.connections.changes else ():
            if not client.wire.closing and (is_due or client.connection.logged_in_at is not None):
                while client.held and not self._must_wait(client, client.held[0], now):
                    self.server.input.receive(client.connection, client.held.popleft())
                    released = True
                if not client.held:
                    del self._holding[client]
        self._seen = self.server.connections.changes
        return released

    def _tend_sockets(self) -> None:
        while self._changed:
            if (client := self._clients.get(self._changed.pop())) is None:
                continue
            wire = client.wire
            wire.push()
            if wire.closing:
                self._discard(client)
            elif wire.broken:
                self.server.logins.hang_up(client.connection)
                self._wake()
            else:
                self._watch(client, reading=client.reading)
        for client in self._paused - self._holding.keys():
            queue = self.server.scheduler.queues[client.connection.player]
            if queue.size < MAX_QUEUED_INPUT // 2 and (queue.last_task or not (queue.lines and queue.active)):
                self._paused.remove(client)
                self._watch(client, reading=True)

    def _watch(self, client: _Client, *, reading: bool) -> None:
        client.reading = reading
        client.wire.watch(self.loop, partial(self._read, client) if reading else None)

    def _discard(self, client: _Client) -> None:
        self._paused.discard(client)
        self._holding.pop(client, None)
        del self._clients[client.wire]
        self._strangers[host := client.wire.host].pop(client, None)
        self._addresses[host] -= 1
        if not self._addresses[host]:
            del self._addresses[host], self._strangers[host]
        self._refund(client)
        client.wire.push()
        client.wire.release(self.loop)

    # For built-ins

    def listen(self, listener: Listener) -> int:
        try:
            return self._add_port(self._bind(listener.port), listener)
        except OSError as error:
            code = E_PERM if error.errno == errno.EACCES else E_QUOTA
            raise MooError(code, "because", f"Cannot listen on port {listener.port}: {error.strerror}.") from None

    def _bind(self, port: int) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        return socket.create_server((self.host, port), family=family, backlog=1024)

    def _add_port(self, sock: socket.socket, listener: Listener) -> int:
        port: int = sock.getsockname()[1]
        sock.setblocking(False)
        self._ports[port], self.listeners[port] = sock, listener._replace(port=port)
        self._on_loop(lambda: self._watch_port(port))
        self.server.log(f"LISTEN: {listener.object} now listening on port {port} of {self.host}")
        return port

    def unlisten(self, port: int) -> None:
        sock, listener = self._ports.pop(port), self.listeners.pop(port)
        self._on_loop(lambda: self.loop.remove_reader(sock))
        self._on_loop(sock.close)
        self.server.log(f"UNLISTEN: {listener.object} no longer listening on port {port}")

    def require_outbound(self) -> None:
        if not self.allow_outbound:
            super().require_outbound()

    def open(self, host: str, port: int, listener: Obj | None) -> Obj:
        """As on the real server, everyone waits while it connects."""
        point = None
        if listener is not None:
            known = (each for each in self.listeners.values() if each.object is listener)
            point = next(known, Listener(listener, 0, False))
        seconds = max(1, self.server.settings.integer("outbound_connect_timeout", 5))
        try:
            if not 0 < port <= 65535:
                raise ValueError("no such port")
            return self._adopt(socket.create_connection((host, port), seconds), host, port, point, outbound=True)
        except (OSError, ValueError) as error:
            raise MooError(E_INVARG, "because", f"Cannot connect to {host}, port {port}: {error}.") from None
