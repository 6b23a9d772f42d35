"""What the shell stores, and `%serve`."""

from contextlib import closing
from pathlib import Path

import pytest

from moo_engine import World
from moo_engine.formats import convert, recent
from moo_engine.formats.store.file import StoreFile
from moo_engine.net import hosting
from moo_engine.values.types import Obj
from moo_engine.workspace import autosave
from moo_repl.main import main
from tests.cells import Cells
from tests.served import CASES, Client, logins


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    convert(CASES, "w.moodb")


class Terminal(Cells):
    owner = "shell"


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
            run.shell.session.autosave.keeper._writer.flush(lambda: False)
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
    assert (stored(), stored(path=run.shell.session.autosave.path)) == (2, 1)


def test_a_terminal_keeps_its_work_and_resume_reopens_it(capsys):
    assert main(["--resume", "-c", "1"]) == 1
    assert "no shell has kept any work" in capsys.readouterr().err
    kept = []
    for world, cell in (CASES, "$scratch = 7;"), ("minimal", '#2.name = "Den";'), (CASES, "$scratch"):
        with closing((terminal := Terminal(world)).shell):
            terminal(cell)
        kept.append(terminal.shell.session.autosave.path)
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
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    run.shell.keeps_changes = False
    run("%world starter\n%serve 0\ncreate(#1);")
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_a_saved_store_keeps_the_length_of_each_wait(run, tmp_path):
    left = "queued_tasks()[1][2] - time()"
    run(f"%wait 100000\nfork (60) endfork\n%save {tmp_path / 'later.moodb'}")
    assert World(tmp_path / "later.moodb").eval(left) == 60
    run(f"%world {tmp_path / 'later.moodb'}")
    assert run(left) == "=> 60"


class Notebook(Cells):
    owner = document = "/course/lamp.ipynb"


def test_resume_tells_worlds_of_one_name_apart_and_follows_a_served_one(capsys):
    for name in "ab":
        Path(name).mkdir()
        convert(CASES, f"{name}/world.db")
        with closing((terminal := Terminal(f"{name}/world.db")).shell):
            terminal(f'$scratch = "{name}";')
    assert main(["--resume", "a/world.db", "-c", "$scratch"]) == 0
    with closing((terminal := Terminal("a/world.db")).shell):
        terminal("$scratch = 1;")
        terminal("%serve 0\n$scratch = 2;\n%serve stop\n$scratch = 3;")
    assert main(["--resume", "-c", "$scratch"]) == main(["--resume", "a/world.db", "-c", "$scratch"]) == 0
    assert capsys.readouterr().out == '=> "a"\n=> 3\n=> 3\n'


def test_a_notebook_starts_fresh_and_is_offered_its_earlier_world():
    with closing((first := Notebook()).shell):
        first("%%object lamp $thing\n.\n%%object $bell $thing\n.\n%connect alice bob\n%as bob")
        first("size = 3;")
    with closing((second := Notebook()).shell):
        for cell in "lamp.name", "%show $bell", "alice> look", "size + 1":
            assert "%resume brings" in second.fails(cell)
        assert "%resume" not in second.fails("lump.name")
        second("create($thing);")
        second("%resume")
        assert second("{lamp.name, $bell.name, size}") == '=> {"lamp", "bell", 3}'
        assert 'alice: bob says, "hi"' in second("> say hi")
        assert "is the resumed one" in second("%resume") and second("size") == "=> 3"
    other = Notebook()
    other.owner = "/course/other.ipynb"
    assert "no earlier world" in other.fails("%resume")


def test_the_copies_of_notebooks_are_bounded(monkeypatch):
    def work():
        with closing((notebook := Notebook("minimal")).shell):
            notebook("create(#1);")
        return len([*Path("data/moolab/worlds").glob("notebook-*.moodb")])

    assert [work() for _ in range(9)][-3:] == [recent.COPIES_PER_NOTEBOOK + 1] * 3
    monkeypatch.setattr(recent, "MOST_NOTEBOOK_BYTES", 1)
    assert work() == 3


def test_a_notebook_that_saves_a_store_and_works_in_it_runs_again():
    def run_all(last):
        with closing((notebook := Notebook("minimal")).shell):
            return "".join([notebook(cell) for cell in ("%save x.moodb", "%world x.moodb", last)])

    run_all('#2.name = "one";')
    assert "is now x-old.moodb" in run_all('#2.name = "two";')
    for _ in range(3):
        run_all('#2.name = "two";')
    assert {path.name: stored("#2.name", path) for path in Path().glob("x*")} == {
        "x.moodb": "two", "x-old.moodb": "one", "x-old-2.moodb": "two",
    }  # fmt: skip
    with closing((other := Cells("x.moodb")).shell):
        other('#2.name = "three";')
    assert "Open it to go on" in Notebook("minimal").fails("%save x.moodb")


def test_players_never_see_or_store_half_of_a_cell(run):
    run('%world w.moodb\nadd_property(#2, "a", 100, {player, "r"}); add_property(#2, "b", 0, {player, "r"});\n%serve 0')
    server, seen = run.shell.session.server, []
    with closing(Client(run.shell.session.tcp.port, "Alice")) as alice:

        def look(event):
            if type(event).__name__ == "Polled" and server.task.id in server.awaited:
                alice.send(";return #2.a + #2.b;")
                run.shell.session.autosave.keeper._writer.flush(lambda: False)
                seen.append(stored("#2.a + #2.b"))
                if len(seen) == 4:
                    server.db.objects[Obj(0)].slots["scratch"].value = 1

        server.watchers.append(look)
        run("#2.a = 0; while (!$scratch) endwhile #2.b = 100;")
        assert seen == [100] * 4 and all("100" in alice.line() for _ in seen)


def test_simulated_players_let_no_stranger_in_and_cut_no_one_off(run):
    Path("class.csv").write_text("Name\nAnn\nBob\n")
    assert "No one can log in as early" in run("%connect early\n%serve 0 --class class.csv")
    run("%connect alice")
    port, sheet = run.shell.session.tcp.port, logins(Path("starter-logins.csv"))
    for name in "early", "alice":
        with closing(Client(port)) as stranger:
            stranger.send(f"connect {name}")
            stranger.until("wrong password")
    with closing(Client(port)) as ann:
        ann.send(f"connect Ann {sheet['Ann']}")
        ann.until("Connected")
        assert "would cut them off" in run.fails("%connect Ann")
        assert run("%as Ann\nplayer.name").endswith('"Ann"')
        ann.send(";6 * 7")
        ann.until("=> 42")
    run.ask = lambda prompt, secret: "s3cret"
    assert "s3cret" not in run("%password Bob")
    assert logins(Path("starter-logins.csv")) == sheet | {"Bob": "s3cret"}


def test_resumed_work_can_be_saved_to_its_own_tree_unless_that_has_changed():
    convert(CASES, "t/")
    with closing((first := Notebook()).shell):
        first("%world t/\n$scratch = 1;")
    with closing((second := Notebook()).shell):
        second("%resume\n%save t/")
        Path("t/new.moo").write_text("object #9\nendobject\n")
        assert "new.moo was added" in second.fails("$scratch = 2;\n%save t/")
    assert stored(path="t/") == 1


def test_a_notebook_that_only_set_variables_can_be_resumed():
    with closing((first := Notebook()).shell):
        first("y = 5;")
    with closing((second := Notebook()).shell):
        assert second("%resume\ny").endswith("=> 5")


def test_a_huge_variable_is_left_out_of_the_copy_with_one_warning(monkeypatch):
    monkeypatch.setattr(autosave, "MOST_VARIABLE_BYTES", 100)
    with closing((first := Notebook()).shell):
        assert "huge holds over" in first(f'small = 1; huge = "{"x" * 200}"; 0')
        assert first("length(huge)") == "=> 200"
    with closing((second := Notebook()).shell):
        assert second("%resume\n{small, `huge ! E_VARNF'}").endswith("=> {1, E_VARNF}")


def test_a_suspended_cell_is_not_stored_as_a_task(run):
    run("%world w.moodb")
    keeper, stored_tasks = run.shell.session.autosave.keeper, []
    run.shell.session.server.callbacks.rests.append(lambda: stored_tasks.extend(keeper._tasks))
    run("for i in [1..3] $scratch = i; suspend(1); endfor")
    assert not stored_tasks


def test_run_all_works_after_going_on_in_the_notebooks_own_store():
    cells = f"%world {CASES}\n%save x.moodb\n%world x.moodb\n$scratch = 1;"
    for cell in cells, "%world x.moodb\n$scratch = 2;", cells:
        notebook = Notebook()
        notebook.document = notebook.owner
        with closing(notebook.shell):
            notebook(cell)
    assert (stored(path="x.moodb"), stored(path="x-old.moodb")) == (1, 2)
