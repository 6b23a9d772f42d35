"""moolab beside the C servers, over TCP."""

import os
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from statistics import geometric_mean

from moo_engine import World
from tests.reference import Connection, compare, serve

ROOT = Path(__file__).resolve().parents[2]
MOOLAB = [sys.executable, "-m", "moo_repl.cli"]
OURS = f"{shlex.join(MOOLAB)} serve {{db}} --port {{port}}"
PEERS = {name: os.environ.get(f"MOOLAB_{name.upper()}") for name in ("LambdaMOO", "ToastStunt")}
BY_ALGORITHM = ("string_append", "list_append", "list_sieve", "list_membership")


class Absent(Exception):
    pass


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(*headings):
    row(*headings)
    row(*["---"] * len(headings))


def find_world(name):
    for folder in ROOT / "tests" / "worlds", ROOT.parent / "shared" / "worlds":
        if (folder / name).exists():
            return folder / name
    raise Absent(f"{name} is not in ../shared/worlds")


def lambdamoo():
    if not PEERS["LambdaMOO"]:
        raise Absent("MOOLAB_LAMBDAMOO is not set")
    return PEERS["LambdaMOO"]


def _compare(file):
    commands = {"moolab": OURS} | {name: command for name, command in PEERS.items() if command}
    if len(commands) == 1:
        raise Absent("no C server is named")
    table("workload", *[f"{name}, ms" for name in commands], "speed")
    ratios = {}
    for name, workload in tomllib.loads(Path(__file__).with_name(file).read_text()).items():
        try:
            world = find_world(workload.get("world", "cases.db"))
        except Absent:
            continue
        times = compare.measure(name, workload | {"world": str(world)}, commands, 5)
        ratios[name] = min(times[1:]) / times[0]
        row(f"`{name}`", *[f"{1000 * each:.1f}" for each in times], f"{ratios[name]:.2f}")
    print(f"\nGeometric mean {geometric_mean(ratios.values()):.2f}, worst {min(ratios.values()):.2f}.")
    return ratios


def workloads():
    rest = [ratio for name, ratio in _compare("workloads.toml").items() if name not in BY_ALGORITHM]
    print(f"Without {', '.join(BY_ALGORITHM)}: {geometric_mean(rest):.2f}.")


def others():
    _compare("others.toml")


def tuning():
    _compare("tuning.toml")


def _side_by_side(what, measure, unit="s", rounds=3):
    commands = OURS, lambdamoo()
    results = [[measure(command) for command in commands] for _ in range(rounds)]
    ours, theirs = map(min, zip(*results, strict=True))
    table("what", f"moolab, {unit}", f"LambdaMOO, {unit}", "times as long")
    row(what, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}")


def first_look():
    def measure(command):
        start = time.perf_counter()
        with serve(command, world) as server:
            client = Connection(server.port)
            client.send("connect wizard\r\nSUFFIX done\r\nlook")
            assert "The First Room" in client.read_through("done", 30)
            return time.perf_counter() - start

    world = find_world("LambdaCore.db")
    _side_by_side("start, load LambdaCore, log in, `look`", measure, rounds=5)


def many_players(players=200, commands=50):
    lines = ["look", "say Hello there.", "inventory", "emote nods.", "look me"]

    def measure(command):
        with serve(command, path) as server:
            clients = [Connection(server.port) for _ in range(players)]
            for number, client in enumerate(clients):
                client.send(f"connect player{number}\r\nSUFFIX done\r\nlook")
                client.read_through("done", 60)
            start, waiting = time.perf_counter(), dict.fromkeys(clients, commands)
            for client in clients:
                client.send("\r\n".join((lines * commands)[:commands]))
            while waiting:
                for client in select.select(clients, [], [], 60)[0]:
                    if done := client.receive().count("done"):
                        waiting[client] -= done
                        if not waiting[client]:
                            del waiting[client]
            return time.perf_counter() - start

    lambdamoo()
    world = World(find_world("LambdaCore.db"))
    setup = """for i in [0..count - 1]
                 i % 5 || chparent(room = create(#-1, #-1), $room);
                 who = $wiz_utils:make_player(tostr("player", i), "")[1];
                 who.password = 0; who.home = room; room.residents = {@room.residents, who};
               endfor"""
    world.eval(setup, count=players)
    with tempfile.TemporaryDirectory() as folder:
        world.save(path := Path(folder, "players.db"))
        _side_by_side(f"{players} players, five to a room, send {commands} commands each", measure)


def large_world(source, path, count=50_000):
    world = World(source)
    world.eval(
        """parents = {$thing, $container, $note, $room, $exit};
           for i in [1..count] chparent(o = create(#-1, #-1), parents[i % 5 + 1]); o.name = tostr("thing ", i);
             o.description = tostr("It is number ", i, "."); endfor""",
        count=count,
    )
    world.save(path)
    return path


def large_dump():
    command = lambdamoo()
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts at its parent's, so the world is built elsewhere and the peaks are polled.
        build = "import sys; from tests.benchmarks.servers import large_world; large_world(*sys.argv[1:])"
        path = Path(folder, "large.db")
        subprocess.run([sys.executable, "-c", build, find_world("LambdaCore.db"), path], cwd=ROOT, check=True)
        start = time.perf_counter()
        ours = _watch(subprocess.Popen([*MOOLAB, "convert", path, Path(folder, "copy.db")]).pid, start)
        start = time.perf_counter()
        with serve(command, path) as server:
            os.kill(server.pid, signal.SIGTERM)
            theirs = _watch(server.pid, start)
    table("50,000 objects on LambdaCore", "moolab", "LambdaMOO", "times as much")
    for what, mine, other in zip(("load and save, s", "peak memory, MB"), ours, theirs, strict=True):
        row(what, f"{mine:.1f}", f"{other:.1f}", f"{mine / other:.1f}")


def _watch(process, start):
    """The seconds until a child has ended, and its peak memory."""
    peak = 0
    while found := [line for line in Path(f"/proc/{process}/status").read_text().split("\n") if "VmHWM" in line]:
        peak = int(found[0].split()[1]) / 1024
        time.sleep(0.005)
    return time.perf_counter() - start, peak
