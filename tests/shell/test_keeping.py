"""What the shell stores, and `%serve`."""

from contextlib import closing
from pathlib import Path

import pytest

from moo_engine import World
from moo_engine.formats import convert
from moo_engine.formats.store.file import StoreFile
from moo_engine.net import hosting
from moo_repl.main import main
from tests.cells import Cells
from tests.served import CASES, Client, logins


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    convert(CASES, "w.moodb")


class Terminal(Cells):
    is_terminal = True


def stored(code="$scratch", path="w.moodb"):
    return World(path).eval(code)


def test_cells_and_undo_are_written_through(run):
    before = Path("w.moodb").read_bytes()
    run("%world w.moodb\n$scratch")
    assert Path("w.moodb").read_bytes() == before
    run("$scratch = 1; fork (60) endfork")
    assert stored("{$scratch, length(queued_tasks())}") == [1, 1]
    run("%undo")
    assert stored("{$scratch, length(queued_tasks())}") == [0, 0]
    run("$scratch = 2;\n%save w.moodb\n%world w.moodb")
    assert run("$scratch") == "=> 2"
    assert "already writing" in Cells("w.moodb").fails("1")


def test_a_long_cell_stores_what_came_before_it_and_none_of_itself(run):
    run("%world w.moodb")
    server, seen = run.shell.session.server, []

    def look(event):
        if type(event).__name__ == "Polled" and server.task.id in server.awaited:
            run.shell.session.keeping.keeper._writer.flush(lambda: False)
            seen.append(stored())
            run.shell.interrupt()

    server.watchers.append(look)
    run.fails("$scratch = 1;\n%seed 1\n$scratch = 2; while (1) endwhile")
    assert (seen, stored()) == ([1], 2)


def test_a_simulated_clock_stands_still_while_its_world_is_closed(run):
    run("%world w.moodb\n%wait 1d\nfork (60) $scratch = 1; endfork\n%world minimal")
    assert run("%world w.moodb\n%wait 59\n$scratch").endswith("=> 0")
    assert run("%wait 1\n$scratch") == "=> 1"


def test_undo_returns_to_a_store_but_not_over_later_work(run):
    run("%world w.moodb")
    run("%world minimal")
    run("%undo")
    run("$scratch = 1;")
    run("%world minimal")
    with closing((other := Cells("w.moodb")).shell):
        assert other("$scratch = $scratch + 1") == "=> 2"
    assert "This world is kept in" in run("%undo")
    assert (stored(), stored(path=run.shell.session.keeping.path)) == (2, 1)


def test_a_terminal_keeps_its_work_and_resume_reopens_it(capsys):
    assert main(["--resume", "-c", "1"]) == 1
    assert "no shell has kept any work" in capsys.readouterr().err
    kept = []
    for world, cell in (CASES, "$scratch = 7;"), ("minimal", '#2.name = "Den";'), (CASES, "$scratch"):
        with closing((terminal := Terminal(world)).shell):
            terminal(cell)
        kept.append(terminal.shell.session.keeping.path)
    assert (stored(path=kept[0]), kept[2]) == (7, None)
    assert main(["--resume", "-c", "#2.name"]) == main(["--resume", str(CASES), "-c", "$scratch"]) == 0
    assert capsys.readouterr().out == '=> "Den"\n=> 7\n'


def test_serve_names_its_store_and_never_replaces_an_earlier_one(run):
    assert "keeping the world in starter.moodb" in run('player.description = "first";\n%serve 0')
    run("%serve stop\n%world starter")
    assert "Resuming from starter.moodb" in run("%serve --port 0")
    assert run("%serve stop\nplayer.description").endswith('"first"')
    question = run.fails('%world starter\nplayer.description = "second";\n%serve 0')
    assert "Which do you mean" in question and "`%world starter.moodb`" in question
    assert "now starter-old.moodb" in run("%serve 0 --fresh")
    assert [stored("player.description", f"starter{end}.moodb") for end in ("-old", "")] == ["first", "second"]


def test_serve_refuses_a_store_that_another_is_writing(run):
    with closing(StoreFile(Path("starter.moodb"))):
        assert "is using starter.moodb" in run.fails("%serve 0")


def test_a_world_that_a_wizard_shut_down_can_be_served_again(run):
    run("%serve 0")
    with closing(Client((tcp := run.shell.session.tcp).port)) as wizard:
        wizard.send("connect Wizard\r\n;shutdown()")
        wizard.until("Shutting down")
    tcp.join()
    run("%serve 0")
    with closing(Client(run.shell.session.tcp.port)) as wizard:
        wizard.send("connect Wizard")
        wizard.until("*** Connected ***")


def test_a_shell_left_serving_does_not_hoard_what_players_replace(run):
    run("%serve 0")
    with closing(Client(run.shell.session.tcp.port)) as wizard:
        wizard.send("connect Wizard")
        for number in range(30):
            wizard.send(f';player.description = "{number}"')
            wizard.until("=> ")
            run.shell.catch_up()
    mark, marks = run.shell.session.opening.snapshot.mark, 0
    while mark := mark.following:
        marks += 1
    assert marks < 5
    assert '"29"' in run("%diff")


def test_a_teacher_serves_a_class_and_watches(run):
    Path("my class.csv").write_text("Name\nAda\n")
    shown = run('%serve 0 --class "my class.csv" --quota 3')
    sheet = logins(Path("starter-logins.csv"))
    assert "--host 0.0.0.0" in shown and not [each for each in sheet.values() if each in shown]
    assert "take back" in run.fails("%undo")
    with closing(Client(run.shell.session.tcp.port)) as ada:
        ada.send(f"connect Ada {sheet['Ada']}\r\n;player.ownership_quota")
        assert ada.until("=> ")[-1] == "=> 3"
        assert run("connected_players()[1].name") == '=> "Ada"'
        Path("my class.csv").write_text("Name\nAda\nBo\n")
        assert "2 students, 1 new" in run('%serve 0 --class "my class.csv"')
    assert "Which do you mean" in run.fails('%serve stop\n%world starter\ncreate(#1);\n%serve 0 --class "my class.csv"')


def test_serve_needs_a_password_for_any_other_address(run, monkeypatch):
    def no_port(*arguments, **options):
        raise OSError(0, "it got as far as the port")

    monkeypatch.setattr(hosting, "TcpServer", no_port)
    assert "%password Wizard" in run.fails("%serve 0 --host 0.0.0.0")
    run.ask = lambda prompt, secret: "s3cret" if secret else None
    assert run("%password wizard") == "Wizard has a new password."
    assert "as far as the port" in run.fails("%serve 0 --host 0.0.0.0")


def test_a_typed_password_is_not_shown(run):
    run("%connect alice\nalice> @password s3cret")
    shown = repr(run.shown)
    assert "@password ********" in shown and "s3cret" not in shown
    assert run('$wiz_utils:check_password(alice, "s3cret") && !$wiz_utils:check_password(alice, "")') == "=> 1"


def test_a_shell_that_keeps_nothing_serves_from_a_scratch_store(run):
    run("%serve 0\n%serve stop\n%world minimal")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run.shell.keeps_changes = False
    run("%world starter\n%serve 0\ncreate(#1);")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_saved_store_keeps_the_length_of_each_wait(run, tmp_path):
    left = "queued_tasks()[1][2] - time()"
    run(f"%wait 100000\nfork (60) endfork\n%save {tmp_path / 'later.moodb'}")
    assert World(tmp_path / "later.moodb").eval(left) == 60
    run(f"%world {tmp_path / 'later.moodb'}")
    assert run(left) == "=> 60"
