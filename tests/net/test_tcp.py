"""A world on loopback, from a background thread and from `moolab serve`."""

import re
import shutil
import threading

import pytest

from moo_engine import World
from moo_engine.net.tcp import TcpServer
from moo_repl.cli import main
from tests.served import CASES, serving


@pytest.fixture
def tcp(moo):
    tcp = TcpServer(moo.server, 0)
    tcp.start()
    yield tcp
    tcp.stop()
    tcp.join()
    assert not [line for line in moo.log if "INTERNAL" in line]


def test_text_is_kept_and_negotiation_is_not(tcp, client):
    alice = client(tcp.port, "alice")
    alice.socket.sendall(b"\xff\xfb\x22\xff\xfa\x18\x00xterm\xff\xf0")
    assert alice.file.read(3) == b"\xff\xfe\x22"
    assert alice.ask(';return {"Grüße", length("Grüße")};') == '=> {"Grüße", 5}'


def test_echo_and_binary_mode(tcp, client):
    wizard = client(tcp.port, "wizard")
    wizard.send(
        ';set_connection_option(player, "client-echo", 0); set_connection_option(player, "binary", 1);'
        'notify(player, "~00>"); notify(player, read());'
    )
    assert wizard.file.read(5) == b"\xff\xfb\x01\x00>"
    wizard.socket.sendall(b"\xff")
    assert wizard.file.read(1) == b"\xff"


def test_after_a_slow_task_output_does_not_wait_for_the_next_one(tcp, client, monkeypatch):
    def waiting():
        wizard.send(';notify(player, "first");\r\n;return {buffered_output_length(player) > 0};')
        return next(line for line in iter(wizard.file.readline, b"") if b"{" in line).strip()

    wizard = client(tcp.port, "wizard")
    monkeypatch.setattr("moo_engine.net.tcp._WARY_SECONDS", 1000)
    with monkeypatch.context() as patch:
        patch.setattr("moo_engine.net.tcp._SLICE_SECONDS", 0)
        wizard.ask(";return 1;")
    monkeypatch.setattr("moo_engine.net.tcp._SLICE_SECONDS", 1000)
    assert waiting() == b"=> {0}"
    with tcp.borrow():
        tcp._wary_until = 0
    wizard.ask(";return 1;")
    assert waiting() == b"=> {1}"


def test_a_client_that_does_not_read_holds_up_no_one(tcp, client):
    alice, bob = client(tcp.port, "alice"), client(tcp.port, "bob")
    alice.send(
        ';s = "x"; for i in [1..13] s = s + s; endfor for i in [1..3000] notify(player, s); endfor $scratch = 1;'
    )
    while bob.ask(";return $scratch;") != "=> 1":
        pass
    with tcp.borrow():
        assert 0 < tcp.server.connections[tcp.server.db.players[1]].buffered <= 65536
    lines = list(iter(alice.line, "=> 0"))
    lost = [int(found[1]) for line in lines if (found := re.match(r">> Network buffer overflow: (\d+)", line))]
    assert lost
    assert lines.count("x" * 8192) + sum(lost) == 3000


def test_an_endless_chain_holds_up_no_one(tcp, client):
    client(tcp.port, "alice").send(";while (1) suspend(0); endwhile")
    assert client(tcp.port, "bob").ask(";return 1;") == "=> 1"


def test_a_flood_of_input_is_all_run_in_order(tcp, client):
    alice = client(tcp.port, "alice")
    alice.send("\r\n".join(f';return {n}; "{"x" * 1000}";' for n in range(300)))
    assert [alice.line() for _ in range(300)] == [f"=> {n}" for n in range(300)]
    assert "ignored" in alice.ask("x" * 2_000_000)
    assert alice.ask(";return 1;") == "=> 1"


def test_listen_and_outbound_connections(tcp, client):
    wizard = client(tcp.port, "wizard")
    port = int(wizard.ask(";return listen(#0, 0, 1);")[3:])
    client(port, "alice")
    dial = f'c = open_network_connection("127.0.0.1", {port})'
    assert wizard.ask(f";return `{dial} ! ANY';") == "=> E_PERM"
    tcp.allow_outbound = True
    assert wizard.ask(f';{dial}; notify(c, "connect bob"); return read(c);') == '=> "*** Connected ***"'
    assert wizard.ask(f";unlisten({port}); return `{dial} ! ANY';") == "=> E_INVARG"


def test_a_long_cell_lets_players_play(moo, tcp, client):
    alice = client(tcp.port, "alice")
    with tcp.borrow():
        alice.send(";$scratch = 5;")
        assert moo.eval('while (!$scratch) endwhile notify(#4, "seen"); $scratch') == 5
    assert [alice.line(), alice.line()] == ["=> 0", "seen"]


def test_a_fault_in_saying_goodbye_does_not_keep_it_running(moo, monkeypatch):
    monkeypatch.setattr(moo.server, "announce_shutdown", lambda leaving: 1 / 0)
    (tcp := TcpServer(moo.server, 0)).start()
    tcp.stop()
    assert ends(tcp.join) and tcp.is_closed


def test_a_borrower_can_stop_it_after_standing_aside_for_another(tcp):
    def borrow():
        with tcp.borrow():
            pass

    def cell():
        with tcp.borrow():
            (other := threading.Thread(target=borrow)).start()
            while other.is_alive():
                tcp.server.stand_aside(0)
            tcp.stop()
            tcp.join()

    assert ends(cell) and tcp.is_closed


def ends(action):
    (thread := threading.Thread(target=action, daemon=True)).start()
    thread.join(20)
    return not thread.is_alive()


def test_the_world_goes_on_after_serving(moo, tcp, client):
    alice = client(tcp.port, "alice")
    tcp.stop("class is over")
    tcp.join()
    assert alice.line() == "*** Shutting down: class is over ***"
    assert moo.eval("suspend(0); connected_players()") == []


@pytest.mark.parametrize("ending", ["signal", "shutdown"])
def test_serve_stops_cleanly_and_saves_beside_its_input(tmp_path, client, ending):
    world = shutil.copy(CASES, tmp_path / "my world.db")
    with serving(tmp_path, world) as server:
        wizard = client(server.port, "wizard")
        assert wizard.ask(';$scratch = "Grüße";') == "=> 0"
        server.process.terminate() if ending == "signal" else wizard.ask(";shutdown();")
        assert wizard.line().startswith("*** Shutting down")
        assert server.status() == 0
    assert {path.name for path in tmp_path.iterdir()} == {"log", "my world.db", "my world.db.new", "my world.moodb"}
    assert World(tmp_path / "my world.moodb").eval("$scratch") == "Grüße"
    assert World(tmp_path / "my world.db.new").eval("$scratch") == "Grüße"
    assert world.read_bytes() == CASES.read_bytes()


def test_errors_are_one_line(tmp_path, capsys, tcp):
    assert main(["convert", str(tmp_path / "absent.db"), str(tmp_path / "out.db")]) == 1
    assert main(["serve", str(CASES), "--store", str(tmp_path / "w.moodb"), "--port", str(tcp.port)]) == 1
    first, second = capsys.readouterr().err.splitlines()
    assert "absent.db" in first
    assert f"Cannot listen on port {tcp.port}" in second


def test_a_full_server_says_so(tcp, client):
    tcp.most_clients = 1
    alice = client(tcp.port, "alice")
    assert "cannot accept any more connections" in client(tcp.port).line()
    assert alice.ask(";return connected_players(1);") == "=> {#4}"
