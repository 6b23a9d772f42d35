"""`moolab serve`: where it keeps a world, whom it lets in, and a class."""

import csv
import io
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from moo_engine import World
from moo_engine.formats.store.file import StoreFile
from moo_engine.formats.store.keeper import Keeper
from moo_engine.net import classroom, hosting
from moo_engine.net.passwords import open_wizards
from moo_engine.net.roster import Roster, Student
from moo_repl.cli import main
from tests.served import CASES, Client, logins, serving


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES, "w.db")
    return tmp_path


@pytest.fixture
def moolab(capsys, monkeypatch):
    """Runs a command that must fail, and gives its message. No port is opened."""

    def no_port(*arguments, **options):
        raise OSError(0, "it got as far as the port")

    def moolab(*words):
        assert main(words) == 1
        return capsys.readouterr().err

    monkeypatch.setattr(hosting, "TcpServer", no_port)
    monkeypatch.setattr("gc.freeze", lambda: None)
    return moolab


def test_a_served_world_resumes_and_asks_if_its_file_has_changed(folder, client, moolab):
    with serving(folder, "w.db") as server:
        assert client(server.port, "wizard").ask(";$scratch = 5;") == "=> 0"
        assert f"Keeping this world in {folder / 'w.moodb'}" in server.log
        assert f"w.moodb: another moolab (process {server.process.pid}) is already writing" in moolab("serve", "w.db")
        server.stop()
    assert {(folder / name).stat().st_mode & 0o777 for name in ("w.moodb", "w.db.new")} == {0o600}
    with serving(folder, "w.db") as server:
        assert client(server.port, "wizard").ask(";return $scratch;") == "=> 5"
        assert "Resuming from" in server.log
    (folder / "w.db").write_text(CASES.read_text().replace("Alice", "Alicia"))
    question = moolab("serve", "w.db")
    assert "Which do you mean?" in question and "moolab serve w.db --fresh" in question
    with serving(folder, "w.db", "--fresh") as server:
        assert client(server.port, "alicia").ask(";return $scratch;") == "=> 0"
    assert World("w-old.moodb").eval("$scratch") == 5


def test_a_disk_that_fills_is_reported_and_the_last_good_state_stays(folder, client):
    with serving(folder, "w.db", FSIZE=200_000) as server:
        wizard = client(server.port, "wizard")
        wizard.ask(";$scratch = 5; dump_database();")
        server.await_log("Saved the world")
        wizard.ask(';s = "x"; for i in [1..20] s = s + s; endfor $scratch = s;')
        server.await_log(r"\*\*\* .*w.moodb: cannot be written")
        assert wizard.ask(";return length($scratch);") == "=> 1048576"
        assert server.stop() == 1
    assert World("w.moodb").eval("$scratch") == World("w.db.new").eval("$scratch") == 5


def test_another_file_is_not_taken_for_a_store(folder, moolab):
    (folder / "w.moodb").write_text("notes")
    assert "not a moolab store" in moolab("serve", "w.db")
    assert (folder / "w.moodb").read_text() == "notes"


def test_only_loopback_is_served_until_wizards_have_passwords(moolab, monkeypatch, capsys):
    assert "as far as the port" in moolab("serve", "--host", "localhost")
    for host in "0.0.0.0", "::", "":
        assert "Set one with: moolab password starter Wizard" in moolab("serve", "--host", host)
    monkeypatch.setattr("sys.stdin", io.StringIO("s3cret\n"))
    assert main(["password", "starter", "wizard"]) == 0
    assert "s3cret" not in str(capsys.readouterr())
    assert "as far as the port" in moolab("serve", "--host", "0.0.0.0")
    assert World("starter.moodb").eval('$wiz_utils:check_password(player, "s3cret")')


def test_a_login_that_ignores_passwords_is_found_out(moolab, folder):
    world = World("w.db")
    world.eval('add_property(#3, "password", crypt("unused"), {#3, ""});')
    world.save("ignores.db")
    (folder / "roster.csv").write_text("Ada\n")
    for name in "w.db", "ignores.db", "minimal":
        assert "login asks for none" in moolab("serve", name, "--host", "0.0.0.0")
    assert "cannot hold a class" in moolab("serve", "w.db", "--class", "roster.csv")


def enrolled(world, store, *rosters):
    with closing(Keeper(world.server, StoreFile(store))) as keeper:
        return [hosting.enrol_class(world.server, keeper, Roster(students, []), 7)[-1] for students in rosters]


def test_running_it_again_adds_new_students_and_keeps_the_rest(folder):
    first = [Student("Bo Li"), Student("Bo Li"), Student("Zoë Ørn", email="z@x"), Student("李明"), Student("Wizard")]
    first += [Student('=HYPERLINK("x")'), Student("Me"), Student("Ada L", login="12al@x.org")]
    second = [
        Student("Zoe Orn-Li", email="Z@x"),
        Student("Bo Li", id="1"),
        Student("Bo Li", id="2"),
        Student("Bo Li", id="3"),
    ]
    news = enrolled(world := World(), folder / "c.moodb", first, first, second, second[::-1])
    assert [line.split(", ")[1].split()[0] for line in news] == ["8", "0", "1", "0"]
    rows = [*csv.reader((folder / "c-logins.csv").read_text("utf-8-sig").splitlines())]
    players = "Player Wizard Bo Bo_Li Zoe student Wizard2 HYPERLINKx Me2 al Bo_Li2"
    assert [row[1] for row in rows] == players.split()
    assert (rows[4][0], rows[7][0]) == ("Zoë Ørn", '\'=HYPERLINK("x")')
    assert (folder / "c-logins.csv").stat().st_mode & 0o777 == 0o600
    stored = (folder / "c.moodb").read_bytes()
    for _, name, password, *_ in rows[1:]:
        assert world.eval("$wiz_utils:check_password($login:find_player(n), p)", n=name, p=password)
        assert password.encode() not in stored
    facts = 'z = $login:find_player("Zoe"); {z.programmer, z.wizard, z.ownership_quota, z.home.owner == z, z.home.name}'
    assert world.eval(facts) == [1, 0, 7, 1, "Zoe's room"]


def test_a_corrected_name_is_followed_and_those_who_left_are_named(folder):
    world, first = World(), [Student("Ada Lovelce", id="1"), Student("Bo Li", id="2"), Student("Cy")]
    second = [Student("Ada Lovelace", email="a@x", id="1"), Student("b@x", email="b@x", id="2")]
    enrolled(world, folder / "c.moodb", first)
    assert classroom.enrol(world.server, second, folder / "c-logins.csv", 7) == (0, [
        "Ada Lovelce is now called Ada Lovelace, and still plays Ada.",
        "No longer on the roster, but still in the class, with their work: Cy (Cy).",
    ])  # fmt: skip
    assert [*classroom.enrolled(world.server).values()] == [second[0], Student("Bo Li", "", "b@x", "2"), Student("Cy")]
    passwords = classroom.passwords_on(world.server, folder / "c-logins.csv")
    assert [*passwords.values()] == [logins(folder / "c-logins.csv")[name] for name in ("Ada", "Bo", "Cy")]


def test_a_student_is_known_again_after_a_spreadsheet_rewrote_their_number(folder):
    rosters = [[Student("Ada", id=number)] for number in ("00120", "120", "120.0", "12")]
    assert [line.split(", ")[1][0] for line in enrolled(World(), folder / "c.moodb", *rosters)] == ["1", "0", "0", "1"]


def test_an_interrupted_enrolment_leaves_no_open_player(folder, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    enrolled(world := World(), folder / "c.moodb", [Student("Ada")])
    monkeypatch.setattr("moo_engine.languages.lambdamoo.cores.BareCore.set_password", interrupt)
    with pytest.raises(KeyboardInterrupt):
        enrolled(world, folder / "c.moodb", [Student("Bo")])
    assert not World("c.moodb").eval('$wiz_utils:check_password($login:find_player("Bo"), "")')


@pytest.mark.parametrize("core", ["LambdaCore.db", "ToastCore.db"])
def test_a_class_on_a_real_core(shared, folder, core):
    world = World(shared / "worlds" / core)
    assert open_wizards(world.server)
    enrolled(world, folder / "c.moodb", [Student("Ada Lovelace")])
    assert not open_wizards(world.server)
    for name, password in logins(folder / "c-logins.csv").items():
        connection = world.simulation.open_connection(name)
        world.simulation.type(connection, f"connect {name} {password}")
        assert world.eval("p.name", p=connection.player) == name
    world.simulation.type(connection, "out")
    assert world.eval("{p.programmer, p.home.owner == p, p.location == $player_start}", p=connection.player) == [
        1,
        1,
        1,
    ]


def log_in(port, name, password):
    student = Client(port)
    student.send(f"connect {name} {password}")
    student.until("*** Connected ***")
    return student


def value(student, code):
    student.send(f";{code}")
    return student.until("=> ")[-1][3:]


def test_thirty_students_push_a_verb_and_play_and_it_survives_a_restart(folder):
    from tests.cells import Cells

    (folder / "roster.csv").write_text("Name\n" + "".join(f"Pupil{n} Example\n" for n in range(30)))
    together = threading.Barrier(30, timeout=60)

    def play(*login):
        try:
            push_and_spin(*login)
        except threading.BrokenBarrierError:
            pass  # Another student has failed, and says why.
        except BaseException:
            together.abort()
            raise

    def push_and_spin(port, name, password):
        cells = Cells()
        cells.ask = lambda prompt, secret: password
        with closing(cells.shell):
            cells(
                f'%%object toy $thing "{name} toy"\nverb "spin" (this none none)\nplayer:tell("Whee, {name}!");\nendverb'
            )
            together.wait()
            shown = cells(f"%remote 127.0.0.1:{port} {name}\n%push toy")
            assert password not in shown
        with closing(log_in(port, name, password)) as student:
            together.wait()
            student.send(f"out\r\nspin {name} toy")
            student.until(f"Whee, {name}!")
            together.wait()

    with serving(folder, "--class", "roster.csv") as server:
        server.await_log("moolab serve starter --class roster.csv --port 0 --host 0.0.0.0")
        sheet = logins(folder / "starter-logins.csv")
        students = {name: password for name, password in sheet.items() if name != "Wizard"}
        with ThreadPoolExecutor(30) as pool:
            assert len([*pool.map(play, [server.port] * 30, students, students.values())]) == 30
        assert not together.broken and not [password for password in sheet.values() if password in server.log]
        assert server.stop() == 0
    with serving(folder, "--class", "roster.csv") as server:
        assert logins(folder / "starter-logins.csv") == sheet
        for name, password in students.items():
            with closing(log_in(server.port, name, password)) as student:
                student.send(f"spin {name} toy")
                student.until(f"Whee, {name}!")
        with closing(log_in(server.port, "Pupil0", sheet["Pupil0"])) as student:
            other = '$login:find_player("Pupil1")'
            for misdeed in f"{other}.password", f'{other}.home.name = "x"', f"recycle({other}.home)", "shutdown()":
                assert value(student, f"`{misdeed} ! ANY'").startswith("E_PERM")
        with closing(Client(server.port)) as stranger:
            stranger.send("connect Wizard\r\ncreate Eve x")
            assert "wrong password" in stranger.until("made by the wizard")[-2]
