"""Linked servers: in one shell, and as two processes on loopback."""

import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from moo_engine.formats.files import CORES
from moo_engine.languages.cool.cable import Cable, InFlight
from moo_engine.languages.cool.datagrams import compose, parse
from tests.cells import Cells

ECHO = """object #20 parents #1; num calls;
  method back calls = calls + 1; return {args, player, caller, calls}; endmethod
  method ask return args[1].ask(this); endmethod
  method fail return args ? args[1].fail | 1 / 0; endmethod
  method big return pad("", 3000); endmethod
  method spin while (1) endwhile endmethod
endobject"""


LINKING = f"""%server east\n{ECHO}\n%connect carol\n%server west\n{ECHO}\n%connect alice
$start.open_exit("east", #8@east);"""


@pytest.fixture
def linked(run):
    run(LINKING)
    return run


@pytest.fixture(scope="module")
def shared_pair():
    """For tests that change nothing but the count of calls."""
    (run := Cells("cool"))(LINKING)
    yield run
    run.shell.close()


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ('#20@east.back(#1, #1@east, #-1, ["a\\n" => E_DIV])', '{{#1, #1@east, #-1, ["a\\n" => E_DIV]}, #7, #7, 1}'),
        ("{#20@east == #20, #20@west == #20, !#20@east, typeof(#20@east)}", "{0, 1, 0, 2}"),
        ('{servers(), serverof(#1@east), servername(#1@east), toobj("#3@EAST")}', '{{#0, #0@east}, 1, "east", #3@east}'),
        ("ignore E_OBJNF, E_METHODNF; {#99@east.name, #20@east.nonesuch}", "{E_OBJNF, E_METHODNF}"),
        ("ignore E_MAXREC; #20@east.ask(#20)", "E_MAXREC"),
        ('ignore E_MESSAGE; {#20@east.big, #20@east.back(pad("", 3000))}', "{E_MESSAGE, E_MESSAGE}"),
        ('ignore E_INVIND, E_OBJNF; {chparents({#1@east}), compile(#20@east, "m", "")}', "{E_INVIND, E_OBJNF}"),
    ],
)  # fmt: skip
def test_remote_messages(shared_pair, code, shown):
    assert shared_pair(code) == f"=> {shown}"


def test_tracebacks_span_servers(linked):
    assert linked("alice> ;#20@east.fail(#20)").split("\n")[:3] == [
        "alice: ERROR:  Division by zero",
        'alice: raised in method "fail" on #20@west, line 1',
        'alice: called from method "fail" on #20@east, line 1',
    ]
    assert "#20@east.spin, line 1:  Task ran out of ticks" in linked.fails("#20@east.spin")


def test_a_player_crosses_over_and_talks(linked):
    assert "carol: alice arrives." in linked("alice> east")
    assert linked("alice> say Hello") == 'carol: alice says, "Hello"\nalice: You say, "Hello"'
    assert 'alice: carol says, "Hi"' in linked("carol> say Hi")
    assert "carol: west: alice" in linked("carol> who")
    linked("%link east down")
    assert "Server down" in linked("alice> look")
    assert "alice: Exits: north, east." in linked("alice> home")
    assert linked("carol> say Gone") == 'carol: You say, "Gone"'


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ("down", "{E_SERVERDN, 0}"),
        ("silent", "{E_TIMEOUT, 30}"),
        ("delay 4", "{{{}, #7, #7, 1}, 8}"),  # Sent several times, and run once.
        ("delay 16", "{E_TIMEOUT, 30}"),
    ],
)
def test_a_link_goes_wrong_and_comes_back(linked, change, outcome):
    linked(f"%link east {change}")
    assert linked("ignore E_SERVERDN, E_TIMEOUT; t = time(); {#20@east.back, time() - t}") == f"=> {outcome}"
    linked("%link east up")
    assert linked("{#8@east.name, $linked}") == '=> {"The Harbour", {#0@east}}'


def test_a_lost_message_is_sent_again(linked):
    linked("%link east silent\nalice> east\n%wait 2\n%link east up")
    assert linked("%wait 2") == ""
    assert "carol: alice arrives." in linked("%wait 1")


def test_undo_takes_back_every_server_and_what_is_on_its_way(linked):
    linked("%link east delay 1\nat (0) #20@east.back; endat")
    linked("%wait 5")
    linked("%undo")
    linked("%link east up")
    linked("%wait 5")
    assert linked("#20@east.back[4]") == "=> 2"
    for _ in range(5):
        linked("%undo")
    assert linked("{servers(), $linked}") == "=> {{#0}, {}}"


def test_world_replaces_the_server_that_was_just_chosen(run):
    run("%server west\n%world cool\n%server east\n%world cool")
    assert run("{servername(#0), $linked, #0@west.name}") == '=> {"east", {#0@west}, "System"}'
    run("x = 1;\n%world cool")
    assert run("servers()") == "=> {#0}"


def test_a_store_holds_a_visitor_and_a_message_that_awaits_its_reply(linked, tmp_path):
    linked(f"alice> east\n%link east silent\ncarol> say lost\n%server east\n%save {tmp_path}/east.moodb")
    again = Cells(tmp_path / "east.moodb")
    assert again("{$start.contents, ps()[1][9]}") == '=> {{#7, #21, #21@west}, "parse"}'
    again("%wait 60")
    assert again("ps()") == "=> {}"
    again.shell.close()


def test_the_distributed_core_in_one_shell(shared):
    run = Cells(shared / "worlds" / "CoolWest.cool")
    run("%connect alice\n%server east\n%connect bob")
    assert "alice: Eastern Room" in run("alice> east")
    assert 'bob: alice says, "hello"' in run("alice> say hello")
    run("%link west down")
    assert run("ignore E_SERVERDN; #13@west.name") == "=> E_SERVERDN"


# The protocol


def test_a_datagram_is_as_documented():
    text = '7 1 20 #4@west #5@west #13@east "tell" { 3 1 "a\\"b" [ 1 "k" { 1 E_DIV } ] }\n'
    assert compose(parse(text, ["west", "east"]), "west") == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "*connect",
        "*connect west",
        "*shout east",
        '9 0 0 #1@east #1@east #20@west "back"',
        '9 0 0 #1@east #1@east #20@west "back" { 2 1 }',
        '9 0 0 #1@east #1@east #20@west "back" { 1 [ 1 2 } ]',
        '9 0 0 #1@east #1@east #20@west "back" { 2000000000 }',
        '9 0 0 #1@east #1@east #20@west "back" { 1 #1@nowhere }',
        '9 0 0 #1@east #1@east #20@west "back" { 1 E_NONESUCH }',
        '9 0 0 #1@east #1@east #20@west "back { 0 }',
        '9 0 0 #1@east #1@east #20@west "back" ' + "{" * 2000,
        '9 0 0 #7@west #7@west #20@west "back" { 0 }',  # It claims to be from a wizard here.
        '9 0 0 #1@east #1@east #20@east "back" { 0 }',
        '9 0 0 #1@east #1@east #20@west "raise" { 1 5 }',
    ],
    ids=lambda text: text[-30:],
)
def test_a_malformed_datagram_is_dropped_and_logged(shared_pair, text):
    server, events = shared_pair.shell.session.server, []
    calls = int(shared_pair("#20.back[4]")[3:])
    server.watchers.append(events.append)
    server.links.receive("east", text)
    assert [event.message.startswith("LINK: dropped a datagram from east") for event in events] == [True]
    assert shared_pair("#20.back[4]") == f"=> {calls + 1}"


# Two processes


def free_port(kind):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), 10)
        self.lines = self.socket.makefile(encoding="utf-8")

    def ask(self, line, wanted):
        self.socket.sendall(f"{line}\r\n".encode())
        self.hears(wanted)

    def hears(self, wanted):
        assert any(wanted in line for line in self.lines)


def configured(folder, source, ports, name):
    """A copy of a world with settings beside it, and its port for players."""
    world, port = shutil.copyfile(source, folder / f"{name}.cool"), free_port(socket.SOCK_STREAM)
    listed = [f"server {each} 127.0.0.1 {ports[each]}\n" for each in sorted(ports, key=lambda each: each != name)]
    world.with_suffix(".cfg").write_text("".join([f"player_port {port}\n", *listed]))
    return world, port


@contextmanager
def serving(folder, source, ports, name):
    """A process, once it is listening, and the port for players."""
    world, port = configured(folder, source, ports, name)
    command = [sys.executable, "-m", "moo_repl.cli", "serve", world]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("UDP port" in line for line in process.stderr)
            yield process, port
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_two_processes(tmp_path):
    ports = {name: free_port(socket.SOCK_DGRAM) for name in ("west", "east")}
    with ExitStack() as stack:
        source = CORES / "cool" / "world.cool"
        (west, west_port), (east, east_port) = (stack.enter_context(serving(tmp_path, source, ports, n)) for n in ports)
        assert any("east has connected" in line for line in west.stderr)
        wizard, carol = Client(west_port), Client(east_port)
        wizard.ask("connect wizard", "Exits")
        carol.ask("create carol secret", "Exits")
        wizard.ask("@dig east to #8@east", "leads to #8@east")
        wizard.ask("east", "Here: Wizard, carol.")
        wizard.ask("say Hello", "You say")
        carol.hears('Wizard says, "Hello"')
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            stranger.sendto(b"*disconnect east\n", ("127.0.0.1", ports["west"]))
        assert any("which is not listed" in line for line in west.stderr)
        wizard.ask("say Still here", "You say")
        east.send_signal(signal.SIGTERM)
        assert any("east has disconnected" in line for line in west.stderr)
        wizard.ask("look", "Server down")


def test_a_served_notebook_links_to_another(tmp_path):
    ports = {name: free_port(socket.SOCK_DGRAM) for name in ("west", "east")}
    west, east = (Cells(configured(tmp_path, CORES / "cool" / "world.cool", ports, name)[0]) for name in ports)

    def await_links(run, wanted):
        assert any(run("sleep(0); $linked") == wanted or time.sleep(0.01) for _ in range(500))

    try:
        west("%serve 0")
        assert "Calling west from UDP port" in east("%serve 0")
        await_links(west, "=> {#0@east}")
        assert west("%link") == "Linked to other processes: east."
        for _ in range(2):  # The second message must not have the id of the first.
            assert west("x = #8@east.name; x") == '=> "The Harbour"'
            west.attempt("%undo")
        assert "%serve stop comes first" in west.fails("%server north")
        east("%serve stop")
        assert east("$linked") == "=> {}"
        await_links(west, "=> {}")
        assert west("ignore E_SERVERDN; #8@east.name") == "=> E_SERVERDN"
        with socket.socket(type=socket.SOCK_DGRAM) as squatter:
            squatter.bind(("127.0.0.1", ports["east"]))
            assert "not linked to west: cannot listen" in east("%serve 0")
    finally:
        west.shell.close()
        east.shell.close()


@pytest.mark.parametrize("seed", range(4))
def test_each_message_runs_once_and_is_answered_on_a_bad_line(run, monkeypatch, seed):
    chance = random.Random(seed)

    def send(cable, sender, receiver, text):
        for _ in range(chance.choice([0, 1, 1, 2])):
            arrival = InFlight(cable.clock.now() + chance.uniform(0, 2), sender, receiver, text)
            cable.in_flight = sorted([*cable.in_flight, arrival])

    monkeypatch.setattr(Cable, "send", send)
    run(f"%server east\n{ECHO}\n%server west\n%wait 60")
    run("""object #21 parents #1; list got;
      method start for i in [1..25] at (0) this.one(i); endat endfor endmethod
      method one var reply; reply = #20@east.back(args[1]); got = {@got, reply[1][1]}; endmethod
      method got return got; endmethod
    endobject""")
    run("#21.start;\n%wait 60")
    assert sorted(map(int, run("#21.got")[4:-1].split(","))) == [*range(1, 26)]
    assert run("#20@east.back[4]") == "=> 26"


def test_a_lost_call_is_made_again(run, monkeypatch):
    with monkeypatch.context() as line:
        line.setattr(Cable, "send", lambda *arguments: None)
        assert run("%server east\n%server west\n$linked").endswith("=> {}")
    assert run("%wait 1\n$linked") == "=> {#0@east}"


def test_names_and_listings_reach_another_server(linked):
    linked('%server east\nobject bank parents #1; method deposit return "kept"; endmethod endobject\n%server west')
    assert linked('{bank@east.deposit, $start@east, "bank@east"}') == '=> {"kept", #8@east, "bank@east"}'
    assert 'return "kept"' in linked("%list bank@east.deposit")
    assert "calls + 1" in linked("%list #20@east.back")
    assert "no object #99 on east" in linked.fails("%list #99@east.back")


def test_asking_about_another_server_runs_nothing_there(linked):
    bank = "object bank parents #1; num n; method deposit n = n + 1; return n; endmethod endobject"
    linked(f"%server east\n{bank}\n%server west")
    assert "n = n + 1" in linked("bank@east.deposit?")
    assert "deposit" in linked("bank@east?")
    assert linked("bank@east.deposit") == "=> 1"
    assert "%server east goes there" in linked.fails("%edit bank@east.deposit")
    assert "no object bnk on east" in linked.fails("bnk@east.deposit")
    assert "north is not in this shell" in linked.fails("bank@north")


def test_a_command_that_needs_a_server_which_is_down_says_so(linked):
    linked(
        """object till parents $thing; verb "pay" = pay; method pay #20@east.back; endmethod endobject
    till.moveto($start);\n%link east down""".replace("$thing", linked("$thing")[3:].split()[0])
    )
    assert "Server down" in linked("alice> pay")
    assert "don't understand" in linked("alice> xyzzy")
