"""The web port beside the MUD port of one server."""

import select
import socket
import tempfile
import time
from pathlib import Path
from statistics import median

from websocket import ABNF

from moo_engine import World
from tests.benchmarks.servers import row, table, used
from tests.net.web import Visitor
from tests.served import serving

LINES = ["look", "say Hello there.", "inventory", "emote nods.", "look me"]
SETUP = """for i in [0..count - 1]
             i % 5 || (room = create($room));
             who = $wiz_utils:make_player(tostr("player", i), "")[1];
             who.password = 0;
             move(who, room);
           endfor"""


def _as_line(text):
    return f"{text}\n".encode()


def _as_frame(text):
    return ABNF.create_frame(text, ABNF.OPCODE_TEXT).format()


def _play(server, clients, lines, commands):
    """Each player sends a command once the last has been answered.

    Returns all the seconds, the median wait, and the server's processor time. Real players each have a machine, so this
    one process does the same little work for both ways: it sends bytes made beforehand, and looks for the suffix.
    """
    left, sent, waits, before = dict.fromkeys(clients, commands), {}, [], used(server.process)
    ready, start = clients, time.perf_counter()
    while left:
        for each in ready:
            sent[each] = time.perf_counter()
            each.sendall(lines[left[each] % len(lines)])
        ready = [each for each in select.select(clients, [], [], 60)[0] if b"done\r" in each.recv(65_536)]
        for each in ready:
            waits.append(time.perf_counter() - sent[each])
            left[each] -= 1
            if not left[each]:
                del left[each]
        ready = [each for each in ready if each in left]
    return time.perf_counter() - start, median(waits), used(server.process) - before


def _log_in(client, number, pack):
    client.sendall(pack(f"connect player{number}\nSUFFIX done\nlook"))
    while b"done\r" not in client.recv(65_536):
        pass
    return client


def browsers(players=200, commands=25, rounds=7):
    with tempfile.TemporaryDirectory() as folder:
        (world := World()).eval(SETUP, count=players)
        world.save(path := Path(folder, "players.db"))
        with serving(Path(folder), path, "--web", 0) as server:
            ways = {
                "TCP": (lambda: socket.create_connection(("127.0.0.1", server.port)), _as_line),
                "WebSocket": (lambda: Visitor(server).play().socket.sock, _as_frame),
            }
            results = {way: [] for way in ways}
            for _ in range(rounds):
                for way, (connect, pack) in ways.items():
                    clients = [_log_in(connect(), number, pack) for number in range(players)]
                    results[way].append(_play(server, clients, [*map(pack, LINES)], commands))
                    for each in clients:
                        each.close()
    medians = {way: [*map(median, zip(*runs, strict=True))] for way, runs in results.items()}
    table(f"{players} players, {commands} commands each", *medians, "times as long")
    figures = ("all, ms", "median answer, ms", "the server's processor time, ms")
    for what, tcp, web in zip(figures, *medians.values(), strict=True):
        row(what, f"{1000 * tcp:.0f}", f"{1000 * web:.0f}", f"{web / tcp:.2f}")
