"""A MUD client, and `moolab serve` in a process of its own, both on loopback."""

import csv
import multiprocessing
import os
import re
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path

CASES = Path(__file__).parent / "worlds" / "cases.db"

# Most of a server's start is imports, so servers are forked from one process that has done them.
_PROCESSES = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_WARM = "api dialects.lambdamoo formats.store.places net.hosting vm.saved vm.emitter".split()
_PROCESSES.set_forkserver_preload(["pytest", "moo_repl.cli", *[f"moo_engine.{name}" for name in _WARM]])


class Client:
    def __init__(self, port, name=None):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=20)
        self.file = self.socket.makefile("rb")
        if name:
            assert self.ask(f"connect {name}") == "*** Connected ***"

    def send(self, line):
        self.socket.sendall(line.encode() + b"\r\n")

    def line(self):
        line = self.file.readline()
        assert line, "the server hung up"
        return line.decode().removesuffix("\r\n")

    def ask(self, line):
        self.send(line)
        return self.line()

    def until(self, text):
        """The lines before the first that has `text`, and that one."""
        lines = [self.line()]
        while text not in lines[-1]:
            lines.append(self.line())
        return lines

    def close(self):
        self.file.close()
        self.socket.close()


class Served:
    def __init__(self, process, log_path):
        self.process, self._log_path = process, log_path
        self.port = int(self.await_log(r"listening on port (\d+)")[1])

    @property
    def log(self):
        return self._log_path.read_text()

    def await_log(self, pattern):
        deadline = time.monotonic() + 30
        while not (found := re.search(pattern, self.log)):
            assert self.process.is_alive() and time.monotonic() < deadline, self.log
            time.sleep(0.01)
        return found

    def stop(self):
        self.process.terminate()
        return self.status()

    def status(self):
        self.process.join(60)
        return self.process.exitcode


def python_command(limits, code):
    """Runs `code` with soft limits such as `AS=2**31`."""
    return [sys.executable, "-c", f"from tests.served import set_limits; set_limits({limits})\n{code}"]


def set_limits(limits):
    for name, most in limits.items():
        import resource

        kind = getattr(resource, f"RLIMIT_{name}")
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _serve(folder, words, limits, environment):
    from moo_repl.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open("log", os.O_WRONLY), 2)
    set_limits(limits)
    sys.exit(main(["serve", *map(str, words), "--port", "0"]))


@contextmanager
def serving(folder, *words, **limits):
    """`moolab serve`, run in `folder` on any free port, and killed when the block ends."""
    (folder / "log").write_text("")
    process = _PROCESSES.Process(target=_serve, args=(folder, words, limits, dict(os.environ)))
    process.start()
    try:
        yield Served(process, folder / "log")
    finally:
        process.kill()
        process.join()


def logins(sheet):
    """Passwords by player."""
    return {row["Player"]: row["Password"] for row in csv.DictReader(sheet.read_text("utf-8-sig").splitlines())}
