"""The starter world with a class in it, on our engine and on each reference server that the environment names."""

import os
import shlex
import socket
import subprocess
import time

import pytest

from moo_engine import World

ENROL = """
    for name in ({"Alice", "Bob", "Carol"})
      who = $wiz_utils:make_player(name, "")[1];
      who.password = 0;
      name == "Carol" || $wiz_utils:set_programmer(who);
    endfor
"""
ADD_MARKER = """
    add_verb($player, {player, "rd", "@marker"}, {"none", "none", "none"});
    set_verb_code($player, "@marker", {"notify(player, \\"END\\");"});
"""
NAMES = ("wizard", "alice", "bob", "carol")


class Stage:
    """Plays a script. `NAME> text` is typed, and `| text` is typed with it. Indented lines are all that follows.

    In those, `...` stands for any text, and a last line of `...` for any more lines.
    """

    def play(self, script):
        steps = []
        for line in script.strip().splitlines():
            if line.startswith("  "):
                steps[-1][2].append(line[2:])
            elif line.startswith("| "):
                steps[-1][1].append(line[2:])
            else:
                name, text = line.split("> ", 1)
                steps.append((name, [text], []))
        for name, typed, expected in steps:
            seen = [f"{who}: {line}" for who, lines in self.type(name, typed).items() for line in lines]
            if expected[-1:] == ["..."]:
                expected, seen = expected[:-1], seen[: len(expected) - 1]
            for i, pattern in enumerate(expected[: len(seen)]):
                start, dots, end = pattern.partition("...")
                if dots and seen[i].startswith(start) and seen[i].endswith(end):
                    seen[i] = pattern
            assert seen == expected, f"{name}> {typed[0]}"


class Engine(Stage):
    def __init__(self, world):
        self.players = {name: world.connect(name) for name in NAMES}
        self.type("wizard", [])

    def type(self, name, lines):
        for line in lines:
            self.players[name].type(line)
        return {who: player.seen() for who, player in self.players.items()}


class Reference(Stage):
    def __init__(self, port):
        self.streams = {}
        for name in NAMES:
            with self.dial(port) as connection:
                self.streams[name] = connection.makefile("rw", encoding="latin-1")
            self.exchange(name, [f"connect {name}"])
        self.type("wizard", [])

    @staticmethod
    def dial(port):
        for _ in range(500):
            try:
                return socket.create_connection(("127.0.0.1", port), timeout=10)
            except ConnectionRefusedError:
                time.sleep(0.01)
        raise TimeoutError("the server did not start")

    def exchange(self, name, lines):
        """Send lines, then a command whose answer marks the end of theirs."""
        stream, seen = self.streams[name], []
        stream.write("".join(f"{line}\n" for line in [*lines, "@marker"]))
        stream.flush()
        while (line := stream.readline()) != "END\n":
            assert line, "the server closed the connection"
            seen.append(line.rstrip("\n"))
        return seen

    def type(self, name, lines):
        first = self.exchange(name, lines)
        time.sleep(0.01)  # Lets forks run.
        return {who: (first if who == name else []) + self.exchange(who, []) for who in NAMES}


@pytest.fixture
def classroom():
    """Starter with the programmers Alice (#36) and Bob (#37), and Carol (#38), who is not one."""
    world = World("starter")
    world.eval(ENROL)
    return world


@pytest.fixture(params=["engine", "MOOLAB_LAMBDAMOO", "MOOLAB_TOASTSTUNT"])
def stage(request, classroom, tmp_path):
    if request.param == "engine":
        yield Engine(classroom)
        return
    if not (command := os.environ.get(request.param)):
        pytest.skip(f"needs a server's command in {request.param}")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    classroom.eval(ADD_MARKER)
    classroom.save(copy := tmp_path / "classroom.db")
    words = [word.format(db=copy, port=port) for word in shlex.split(command)]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            reference = Reference(port)
            yield reference
            for stream in reference.streams.values():
                stream.close()
        finally:
            server.kill()
