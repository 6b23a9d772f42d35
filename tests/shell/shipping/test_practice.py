"""`%practice` and `%there`."""

import socket

import pytest

from moo_engine.net.client import Client, RemoteError


def test_a_pushed_object_is_played_with_on_the_practice_server(bench):
    cells = bench().lamp()
    assert "logged in as apprentice" in cells("%practice")
    cells("%push lamp")
    assert cells("%there light lamp") == "there: apprentice lights the lamp."
    assert cells("%there ;player.wizard") == "there: => 0"
    assert cells.value("lamp.lit") == "0"
    cells("%pull lamp")
    assert cells.value("lamp.lit") == "1"


def test_there_shows_what_came_between_commands(bench):
    cells = bench()
    cells("%practice")
    first = cells('%there ;;fork (0) player:tell("Later."); endfork')
    assert (first + cells("%there say hi")).count("there: Later.") == 1


def test_there_answers_a_question(bench, monkeypatch):
    monkeypatch.setattr("moo_engine.net.client._QUIET", 0.5)
    cells = bench().lamp()
    cells("%practice")
    seen = cells('%there ;$command_utils:read("a word")') + cells("%there plugh") + cells("%there say done")
    assert "a word" in seen and '=> "plugh"' in seen
    assert "Made lamp" in cells("%push lamp")


@pytest.mark.parametrize("ending", ["%practice stop", "%remote close", "%practice"])
def test_the_port_is_closed_afterwards(bench, ending):
    cells = bench()
    cells("%practice")
    port = cells.shell.remotes.practice.tcp.port
    cells(ending)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_the_wizard_there_has_a_password(bench):
    cells = bench()
    cells("%practice")
    visitor = Client("127.0.0.1", cells.shell.remotes.practice.tcp.port)
    with pytest.raises(RemoteError, match="did not let Wizard log in"):
        visitor.log_in("Wizard", "")
    visitor.close()


def test_a_practice_server_can_hold_lambdacore(bench, shared):
    cells = bench().lamp()
    cells(f"%practice {shared}/worlds/LambdaCore.db\n%push lamp")
    assert "brass lamp" in cells("%there inventory")


@pytest.mark.parametrize(("cell", "message"), [
    ("%there look", "No server is connected"),
    ("%practice nowhere.db", "nowhere.db"),
    ("%practice cool", "for MOO worlds"),
])  # fmt: skip
def test_mistakes(bench, cell, message):
    assert message in bench()(cell, fails=True)


def test_there_works_on_the_server_of_remote(bench, port):
    cells = bench().lamp().log_in(port)
    cells("%push lamp")
    assert cells("%there light lamp") == "there: alice lights the lamp."
    assert "brass lamp" in cells("%there inventory")
