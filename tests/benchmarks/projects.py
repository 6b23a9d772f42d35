"""A project of 200 objects and 2,000 verbs on LambdaCore: building it, reloading a file, and deploying it."""

import os
import socket
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from time import monotonic, process_time, sleep
from unittest.mock import patch

from moo_engine import World
from moo_engine.analysis.checker import Checker
from moo_engine.formats.portable import references
from moo_engine.net.client import Client
from moo_engine.project.watching import project_of
from moo_engine.shell.batch.test_files import Silent
from moo_engine.shell.shell import Shell
from tests.benchmarks.servers import find_world, lambdamoo, row, table
from tests.project.conftest import Workshop, target

OBJECTS, VERBS, ROUND_TRIP = 200, 10, 0.1
VERB = """  verb "v{verb}" (this none this)
    {{who, ?count = {verb}}} = args;
    total = 0;
    for item in (this.stock)
      if (item[1] == who && count > {number})
        total = total + item[2] * this.price;
      endif
    endfor
    who:tell("You owe ", $string_utils:from_value(total), " at stall {number}.");
    return total;
  endverb
"""


def write_objects(folder):
    for number in range(OBJECTS):
        text = f"object STALL{number}\n  parent: {f'STALL{number // 10 - 1}' if number > 9 else '$thing'}\n"
        text += "  property stock = {};\n  property price = 3;\n" if number < 10 else "  override price = 4;\n"
        text += f"  property next{number} = STALL{(number + 1) % OBJECTS};\n"
        text += "".join(VERB.format(verb=verb, number=number) for verb in range(VERBS))
        (folder / f"stall{number}.moo").write_text(f"{text}endobject\n")


@contextmanager
def delayed(port):
    """A port that leads to `port`, half a round trip later each way."""

    def relay(source, sink):
        waiting = SimpleQueue()

        def deliver():
            with suppress(OSError):
                while (item := waiting.get())[1]:
                    sleep(max(0, item[0] - monotonic()))
                    sink.sendall(item[1])
                sink.shutdown(socket.SHUT_WR)

        Thread(target=deliver, daemon=True).start()
        with suppress(OSError):
            while data := source.recv(1 << 20):
                waiting.put((monotonic() + ROUND_TRIP / 2, data))
        waiting.put((0, b""))

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in ends, ends[::-1]:
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    Thread(target=relay, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]


def timed(title, work):
    wall, processor = monotonic(), process_time()
    with patch.object(Client, "evaluate", autospec=True, side_effect=Client.evaluate) as requests:
        result = work()
    row(title, f"{monotonic() - wall:.2f}", f"{process_time() - processor:.2f}", requests.call_count)
    return result


def large_project():
    shared, _ = find_world("LambdaCore.db").parent.parent, lambdamoo()  # Either may be absent.
    os.environ["MOOLAB_PASSWORD"] = ""
    with (
        tempfile.TemporaryDirectory() as name,
        target("lambdamoo", lambda: shared, Path(name)) as (port, core),
        delayed(port) as slow,
    ):
        workshop = Workshop(Path(name, "market"), slow, core)
        workshop.there('$player_db:find_exact("alice").size_quota[1] = 10000000;', "Wizard")
        workshop.file.unlink()
        write_objects(workshop.file.parent)
        table("step", "seconds", "of the processor", "round trips")
        timed("open LambdaCore", lambda: World(core))
        timed("build the project", lambda: World(workshop.folder))
        shell = Shell(Silent(), str(workshop.folder))
        shell.run("1")
        verbs = [verb for verb, _ in project_of(shell.session).verbs()]
        for verb in verbs:
            verb.program = type(verb.program)(verb.program.source, verb.program.syntax)  # So that it is parsed again.
        timed("parse and check its verbs", lambda: list(Checker(shell.namespace).verbs(verbs, lambda text: None)))
        file = workshop.file.with_name("stall0.moo")
        file.write_text(file.read_text().replace("owe", "must pay"))
        timed("reload a file with ten changed verbs", lambda: shell.run("1"))
        references.cache_clear()
        timed("first deploy", workshop.deploy)
        references.cache_clear()  # As in a new process.
        assert "Nothing to send" in timed("plan with no changes", lambda: workshop.deploy("--plan"))
