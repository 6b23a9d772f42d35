"""tests/net/test_runaway.py, in COOL."""

import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from tests.cool.conftest import CASES, Cool
from tests.served import Client, python_command, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")

CAP = 2 << 30
NAMES = "var s, t, l, m; "
BIG = 's = "x"; for i in [1..24] s = s + s; endfor '  # 16 MB
DOUBLED = "for i in [1..100] l = {l, l}; m = {m, m}; endfor "
HOARD = BIG + "l = []; while (1) l[lengthof(l)] = s + tostr(lengthof(l)); endwhile"
HEAVY = BIG + "for i in [1..40] t = s + tostr(i); at (time() + 1000) t; endat sleep(0); endfor"
BOMB = "for i in [1..3] at (0) this.eval; endat endfor"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runaway")
    shutil.copy(CASES, folder / "w.cool")
    with serving(folder, "w.cool", AS=CAP) as served:
        yield served
        assert served.stop() == 0
        assert "INTERNAL" not in served.log
        assert Cool(folder / "w.moodb").eval("#4.name") == "Alice"


def logged_in(server, name):
    client = Client(server.port)
    client.send(f"connect {name}")
    client.until("Welcome, ")
    return client


@pytest.fixture
def alice(server):
    with closing(logged_in(server, "alice")) as alice:
        yield alice
        with closing(logged_in(server, "wizard")) as wizard:
            wizard.send(";for t in (ps()) if (t[10] == 2) kill(t[1]); endif endfor return 1 + 1;")
            wizard.until("=> 2")


CASES_AND_ENDINGS = {
    "an endless loop": ("while (1) endwhile", "ran out of ticks"),
    "doubling a string": ('s = "x"; while (1) s = s + s; endwhile', "Range error"),
    "doubling a list": ("l = {1}; while (1) l = {@l, @l}; endwhile", "Stack overflow"),
    "comparing doubled lists": (DOUBLED + 'setvar("kept", l); return l == m;', "=> 1"),
    "nested brackets": (f"return {'{' * 10_000}{'}' * 10_000};", "does not compile"),
    "a huge pad": ('return pad("", 2000000000);', "Range error"),
    "a huge program": ('s = "1;"; for i in [1..21] s = s + s; endfor compile(this, "m", s);', "too long"),
    "hoarding": (HOARD, "ran out of memory"),
    "heavy threads": (HEAVY, "Killed"),
}


@pytest.mark.parametrize(("code", "ending"), CASES_AND_ENDINGS.values(), ids=CASES_AND_ENDINGS)
def test_runaway_code_ends(alice, code, ending):
    alice.send(f";{NAMES}{code}")
    alice.until(ending)


def test_a_line_of_ten_megabytes(alice):
    alice.send("x" * 10_000_000)
    alice.until("ignored")


@pytest.mark.parametrize("code", [BOMB, f'while (1) echo("{"x" * 200}"); at (0) this.eval; endat endwhile'])
def test_others_play_on_beside_threads_that_breed(tmp_path, code):
    shutil.copy(CASES, tmp_path / "w.cool")
    with serving(tmp_path, "w.cool", AS=CAP) as server, closing(logged_in(server, "alice")) as alice:
        alice.send(f";{code}")
        with closing(logged_in(server, "bob")) as bob:
            while int(bob.ask(";return lengthof(ps());")[3:]) < 500:
                pass


IN_A_CELL = """
import sys, threading
from tests.cells import Cells

shell = Cells("cool").shell
shell.run("var s, t, l, m;")
for code in sys.argv[1:]:
    (timer := threading.Timer(0.15, shell.interrupt)).start()
    failure = shell.run(f'setvar("name", "x"); while (1) {code} endwhile').failure
    timer.cancel()
    assert failure, code
    assert shell.run("%undo").failure is None
    assert shell.evaluate("{this.name, ps()}") == ["Wizard", []], code
"""


def test_ctrl_c_stops_each_in_a_cell_and_undo_takes_it_back(request):
    bomb = "at (0) while (1) at (0) endat sleep(0); endwhile endat sleep(0);"
    endless = ["", DOUBLED + "l == m;", DOUBLED + "tostr(l);", bomb, HOARD, HEAVY, 'echo("x");']
    command = [*python_command({"AS": CAP}, IN_A_CELL), *endless]
    done = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
