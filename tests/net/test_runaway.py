"""Runaway code and unruly clients, against a server with 2 GB of memory. The other players carry on."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest

from moo_engine import World
from tests.served import CASES, Client, logins, python_command, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")

CAP = 2 << 30
BIG = 's = "x"; for i in [1..24] s = s + s; endfor '  # 16 MB
DOUBLED = "l = {1}; m = {1}; for i in [1..100] l = {l, l}; m = {m, m}; endfor "
DEEP = "l = {}; m = {}; for i in [1..100000] l = {l}; m = {m}; endfor "
NEAR_MISS = f'match("{"a" * 5000}b", "^%(a+%)+$")'
HOARD = BIG + "l = {}; while (1) l = {@l, s + tostr(length(l))}; endwhile"
HEAVY_FORKS = BIG + "for i in [1..200] t = s + tostr(i); fork (1000) t; endfork {} endfor return 200;"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runaway")
    shutil.copy(CASES, folder / "w.db")
    with serving(folder, "w.db", AS=CAP) as served:
        with closing(Client(served.port, "wizard")) as wizard:
            limits = '{{"fg_ticks", 2000000000}, {"fg_seconds", 5}}'
            assert wizard.ask(f';for o in ({limits}) add_property(#7, @o, {{player, "r"}}); endfor') == "=> 0"
            assert wizard.ask(';add_property(#4, "kept", 0, {#4, "r"});') == "=> 0"
        yield served
        assert served.stop() == 0
        assert "INTERNAL" not in served.log
        assert "cannot be written" not in served.log.replace("w.db.new: cannot be written", "")
        assert World(folder / "w.moodb").eval("valid(#4)")


@pytest.fixture
def alice(server, client):
    alice, bob = client(server.port, "alice"), client(server.port, "bob")
    yield alice
    assert bob.ask(";return 1 + 1;") == "=> 2"
    wizard = client(server.port, "wizard")
    assert wizard.ask(";for t in (queued_tasks()) kill_task(t[1]); endfor") == "=> 0"
    for each in alice, bob, wizard:
        each.send(";boot_player(player);")
        each.file.read()


CASES_AND_ENDINGS = {
    "an endless loop": ("while (1) endwhile", "ran out of seconds"),
    "doubling a string": ('s = "x"; while (1) s = s + s; endwhile', "ran out of seconds"),
    "doubling a list": ("l = {1}; while (1) l = {@l, @l}; endwhile", "ran out of seconds"),
    "comparing doubled lists": (DOUBLED + "player.kept = l; return l == m;", "=> 1"),
    "a doubled list's literal": (DOUBLED + "return length(toliteral(l));", "ran out of seconds"),
    "showing a doubled list": (DOUBLED + "return l;", "ran out of seconds"),
    "a deep list": (DEEP + "player.kept = {player.kept, l}; return {l == m, length(toliteral(l))};", "=> {1, 200002}"),
    "nested brackets": (f"return {'{' * 10_000}{'}' * 10_000};", "does not compile"),
    "a huge power": ("return 2 ^ 2000000000;", "=> 0"),
    "a near miss": (f"return {NEAR_MISS};", "=> {}|ran out|Resource limit"),
    "a huge program": ('s = "x = 1;"; for i in [1..21] s = s + s; endfor return eval(s);', "too long"),
    "hoarding": (HOARD, "ran out of memory"),
    "heavy forks": (HEAVY_FORKS.format(""), "ran out of memory"),
    "heavy forks, a task each": (HEAVY_FORKS.format("suspend(0);"), "Killed"),
}


@pytest.mark.parametrize(("code", "ending"), CASES_AND_ENDINGS.values(), ids=CASES_AND_ENDINGS)
def test_runaway_code_ends(server, alice, code, ending):
    with closing(Client(server.port, "wizard")) as wizard:
        wizard.ask(f";#7.fg_seconds = {1 if 'seconds' in ending else 15}; boot_player(player);")
    line = alice.ask(f";{code}")
    assert any(each in line for each in ending.split("|")), line[:200]


def test_a_fork_bomb_meets_its_limit(server, alice, client):
    code = '{"fork (0) this:bomb(); endfork", "fork (0) this:bomb(); endfork"}'
    alice.send(';add_verb(player, {player, "rxd", "bomb"}, {"this", "none", "this"});')
    alice.send(f';set_verb_code(player, "bomb", {code}); player:bomb();')
    alice.until("Resource limit exceeded")
    with closing(Client(server.port, "wizard")) as wizard:
        assert 9000 < int(wizard.ask(";return length(queued_tasks());")[3:]) <= 10_000
        wizard.ask(";boot_player(player);")


def test_endless_output_to_a_client_that_never_reads(server, alice, client):
    alice.send(f';while (1) for i in [1..1000] notify(player, "{"x" * 200}"); endfor suspend(0); endwhile')
    with closing(Client(server.port, "wizard")) as wizard:
        while not (waiting := int(wizard.ask(";return buffered_output_length(#4);")[3:])):
            time.sleep(0.02)
        assert waiting <= 65_536 + 300
        wizard.ask(";boot_player(player);")


def test_a_student_cannot_fill_the_memory_with_objects(tmp_path):
    (tmp_path / "roster.csv").write_text("Ada\nBo\n")
    with serving(tmp_path, "--class", "roster.csv", AS=CAP) as server, ExitStack() as stack:
        ada, bo = (stack.enter_context(closing(Client(server.port))) for _ in range(2))
        passwords = logins(tmp_path / "starter-logins.csv")
        bo.send(f'connect Bo {passwords["Bo"]}\r\n;;{BIG} add_property(player, "big", s, {{player, ""}});')
        bo.until("=> ")
        keep = 'add_property(player, tostr("p", i), s + tostr(i), {player, ""});'
        ada.send(f"connect Ada {passwords['Ada']}\r\n;;{BIG} for i in [1..20] {keep} suspend(0); endfor")
        assert any("were taken back" in line for line in ada.until("=> "))
        ada.send(";length(properties(player))")
        assert ada.until("=> ")[-1] in ("=> 0", "=> 1")
        assert bo.ask(";length(player.big)") == "=> 16777216"


def test_a_line_of_ten_megabytes(alice):
    assert "ignored" in alice.ask("x" * 10_000_000)
    assert alice.ask(";return 1;") == "=> 1"


def test_a_thousand_idle_connections(server, alice):
    import resource  # Windows has none.

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2000)), hard))
    with ExitStack() as stack:
        for _ in range(1000):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        while int(alice.ask(";return length(connected_players(1));")[3:]) < 1002:
            time.sleep(0.02)


IN_A_CELL = """
import sys, threading
from tests.cells import Cells

cells = Cells("minimal")
shell = cells.shell
shell.run('add_property(#0, "mark", 0, {player, "r"});')
for code in sys.argv[1:]:
    (timer := threading.Timer(0.15, shell.interrupt)).start()
    failure = shell.run(f"$mark = 1; while (1) {code} endwhile").failure
    timer.cancel()
    assert failure, code
    assert shell.run("%undo").failure is None
    assert shell.evaluate("{$mark, queued_tasks()}") == [0, []], code
"""


def test_ctrl_c_stops_each_in_a_cell_and_undo_takes_it_back(request):
    bomb = "fork (0) while (1) fork (0) endfork suspend(0); endwhile endfork suspend(0);"
    endless = ["", DOUBLED + "l == m;", DOUBLED + "toliteral(l);", DEEP + "l == m;", f"{NEAR_MISS};", bomb, HOARD]
    endless += [
        HEAVY_FORKS.format(""),
        'notify(player, "x");',
        "2 ^ 2000000000;",
        's = "x"; while (1) s = s + s; endwhile',
    ]
    command = [*python_command({"AS": CAP}, IN_A_CELL), *endless]
    done = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("fault", [KeyError, MemoryError, RecursionError])
def test_a_fault_ends_only_its_own_task(moo, monkeypatch, fault):
    def fail(*arguments):
        raise fault("secret")

    monkeypatch.delenv("MOOLAB_DEBUG", raising=False)
    monkeypatch.setattr(moo.server, "boot", fail)
    alice, bob = moo.connect("alice"), moo.connect("bob")
    bob.type(';fork (5) notify(player, "later"); endfork')
    alice.type(";fork (1) boot_player(player); endfork boot_player(player);")
    moo.wait(10)
    assert [line.startswith("Task") for line in alice.seen()] == [True, True]
    assert bob.seen() == ["=> 0", "later"]
    assert len(moo.log) == 2 and "secret" not in str(moo.log)
    assert moo.eval("queued_tasks()") == []
