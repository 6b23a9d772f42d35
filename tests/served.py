"""A MUD client, and `moolab serve` in a process of its own, both on loopback."""

import csv
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

CASES = Path(__file__).parent / "worlds" / "cases.db"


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
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.01)
        return found

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


def python_command(limits, code):
    """Runs `code` with soft limits such as `AS=2**31`."""
    lines = [
        f"r.setrlimit(r.RLIMIT_{name}, ({most}, r.getrlimit(r.RLIMIT_{name})[1]))" for name, most in limits.items()
    ]
    return [sys.executable, "-c", "\n".join([*["import resource as r"] * bool(limits), *lines, code])]


@contextmanager
def serving(folder, *words, **limits):
    """`moolab serve`, run in `folder` on any free port, and killed when the block ends."""
    command = python_command(limits, "from moo_repl.cli import main; raise SystemExit(main())")
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([*command, "serve", *words, "--port", "0"], cwd=folder, stderr=log)
    try:
        yield Served(process, folder / "log")
    finally:
        process.kill()
        process.wait()


def logins(sheet):
    """Passwords by player."""
    return {row["Player"]: row["Password"] for row in csv.DictReader(sheet.read_text("utf-8-sig").splitlines())}
