"""Windows, old SQLite and network drives, by imitation."""

import io
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath
from subprocess import PIPE, STDOUT

import pytest

from moo_engine import formats
from moo_engine.formats.store import file, locks
from moo_engine.formats.store.file import Busy, StoreFile
from moo_engine.platform import background, process, system
from moo_engine.shell import arguments
from moo_engine.views.data import Notice
from moo_repl import script

only_unix = pytest.mark.skipif(system.IS_WINDOWS, reason="imitated with Unix's own means")


@pytest.fixture
def windows(monkeypatch):
    for module in system, arguments, script:
        monkeypatch.setattr(module, "IS_WINDOWS", True)


@pytest.mark.parametrize(("path", "uri"), [
    (PureWindowsPath(r"\\server\share\a b.moodb"), "file:////server/share/a%20b.moodb"),
    (PureWindowsPath(r"C:\x\a#.moodb"), "file:///C:/x/a%23.moodb"),
    (PurePosixPath("/x/a?.moodb"), "file:///x/a%3F.moodb"),
])  # fmt: skip
def test_a_store_s_address_has_no_authority(path, uri):
    assert system.file_uri(path) == uri


@only_unix
def test_sqlite_opens_the_address_of_a_network_folder(tmp_path):
    """On Unix //tmp/x is /tmp/x, so the first two parts can stand for a server and a share."""
    (path := tmp_path / "a.moodb").touch()
    share = PureWindowsPath("/" + str(path))
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(f"{share.as_uri()}?mode=rw", uri=True)
    sqlite3.connect(f"{system.file_uri(share)}?mode=rw", uri=True).close()


def test_a_store_is_written_where_sqlite_takes_999_variables(tmp_path, monkeypatch):
    def connect(path):
        connection = locks.connect(path)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
        return connection

    monkeypatch.setattr(file, "connect", connect)
    entries = {("world", number, "x"): [number] for number in range(1000)}
    with closing(StoreFile(tmp_path / "a.moodb")) as store:
        store.replace(entries)
        store.update({key: None if key[1] % 2 else [0] for key in entries})
        assert sorted(row[1] for row in store.fetch()) == [*range(0, 1000, 2)]


def test_a_lock_file_goes_where_an_open_file_cannot_be_removed(tmp_path, monkeypatch):
    opened, connect, unlink = [], locks.connect, Path.unlink

    def refusing(path, **options):
        try:
            opened[0].execute("SELECT 1")
        except sqlite3.ProgrammingError:
            return unlink(path, **options)
        raise PermissionError

    monkeypatch.setattr(locks, "connect", lambda path, timeout: opened.append(connect(path)) or opened[0])
    store = StoreFile(tmp_path / "a.moodb")
    monkeypatch.setattr(Path, "unlink", refusing)
    store.close()
    assert not [*tmp_path.iterdir()]


@only_unix
def test_with_no_locks_a_store_still_has_one_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "has_locks", lambda folder: False)
    path, mark = tmp_path / "a.moodb", tmp_path / "a.moodb-lock"
    with closing(StoreFile(path)), pytest.raises(Busy, match="this process"):
        StoreFile(path)
    mark.symlink_to("7@elsewhere")
    with pytest.raises(Busy, match=r"process 7 on elsewhere.*If it has ended, delete"):
        StoreFile(path)
    mark.unlink()
    mark.symlink_to(f"{2**31 - 1}@{os.uname().nodename}")  # Killed, and in a commit.
    (tmp_path / "a.moodb.lock").mkdir()
    StoreFile(path).close()
    assert not [*tmp_path.iterdir()]


_NO_LOCKS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#define REFUSE(name) int name(int fd, int command, void *argument) { \\
    if (command >= 5 && command <= 7) { errno = ENOLCK; return -1; } \\
    return ((int (*)(int, int, void *)) dlsym(RTLD_NEXT, #name))(fd, command, argument); }
REFUSE(fcntl)
REFUSE(fcntl64)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="needs gcc on Linux")
def test_a_world_is_kept_on_a_drive_that_refuses_every_lock(tmp_path):
    shim = tmp_path / "shim.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-", "-o", shim], input=_NO_LOCKS, text=True, check=True)

    def python(*words, text=""):
        settings = {**os.environ, "LD_PRELOAD": str(shim)}
        done = subprocess.run(
            [sys.executable, *words], input=text, text=True, capture_output=True, cwd=tmp_path, env=settings
        )
        return done.stdout + done.stderr

    assert "database is locked" in python("-c", "import sqlite3; sqlite3.connect('x', 0).execute('create table t (a)')")
    shell = "-c", "from moo_repl.main import main; main()"
    assert "Saved" in python(*shell, text="%save a.moodb")
    python(*shell, "a.moodb", text='me.name = "Kept";')
    assert '"Kept"' in python(*shell, "a.moodb", text="me.name")


def test_a_copy_of_a_store_keeps_its_origin(tmp_path):
    from moo_engine.formats.serving import comes_from, open_to_serve

    open_to_serve("minimal", None, "utf-8", tmp_path / "a.moodb").keeper.close()
    formats.convert(tmp_path / "a.moodb", tmp_path / "b.moodb")
    assert comes_from(tmp_path / "b.moodb", "minimal")


@pytest.mark.parametrize(("zone", "hours", "is_summer", "name"), [
    ("Pacific Daylight Time", -7, 1, "PDT"),
    ("US Mountain Standard Time", -7, 0, "MST"),
    ("Mitteleuropäische Sommerzeit", 2, 1, "CEST"),
    ("GMT Daylight Time", 1, 1, "BST"),
    ("Nepal Standard Time", 5.75, 0, "+0545"),
    ("UTC-0300", -3, 0, "-03"),
])  # fmt: skip
def test_a_time_zone_is_one_word(windows, zone, hours, is_summer, name):
    assert system.zone_name(time.struct_time((2020, 7, 1, 0, 0, 0, 2, 183, is_summer, zone, int(hours * 3600)))) == name


def test_a_private_file_gets_an_access_list_of_its_own(windows, monkeypatch, tmp_path):
    commands, statuses = [], [0, 5]
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda words, **_: commands.append(words) or subprocess.CompletedProcess(words, statuses.pop(0)),
    )
    assert [system.make_private(tmp_path / "logins.csv") for _ in range(2)] == [True, False]
    assert commands[0][1:4] == [tmp_path / "logins.csv", "/inheritance:r", "/grant:r"]


def test_a_folder_is_tried_and_not_asked_about(windows, monkeypatch, tmp_path):
    def refuse(path):
        raise PermissionError

    assert system.can_write(tmp_path) and not [*tmp_path.iterdir()]
    monkeypatch.setattr(Path, "touch", refuse)
    assert not system.can_write(tmp_path)


def test_commands_keep_their_backslashes(windows):
    assert [system.quoted(each) for each in (r"C:\w\a.db", r"C:\My worlds\a.db")] == [
        r"C:\w\a.db",
        r'"C:\My worlds\a.db"',
    ]
    assert system.command_words(r'"C:\Program Files\Ed\ed.exe" --wait') == [r"C:\Program Files\Ed\ed.exe", "--wait"]
    parse = arguments.PathName.__metadata__[0].parse
    assert {parse(None, text) for text in (r'"\\server\my share\a.db"', r"\\server\my share\a.db")} == {
        r"\\server\my share\a.db"
    }


def test_redirected_output_keeps_a_map_s_lines(windows, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252", newline="\n"))
    script.Plain().show(Notice("┌─┐"))
    assert written.getvalue().decode() == "┌─┐\n"


def test_advice_names_the_tool_that_is_there(monkeypatch, tmp_path):
    monkeypatch.setattr(system, "find_spec", lambda name: None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert "uv pip install --python" in system.how_to_install("lab", "jupyterlab")
    (tmp_path / "uv-receipt.toml").touch()
    assert 'uv tool install --reinstall ".[lab]"' in system.how_to_install("lab", "jupyterlab")


def test_only_a_live_process_exists():
    assert [process.process_exists(each) for each in (os.getpid(), os.getppid(), 2**31 - 1)] == [True, True, False]


def test_one_alarm_s_fault_does_not_silence_the_next():
    rung = threading.Event()
    background.later(0, lambda: 1 / 0)
    background.later(0.01, rung.set)
    assert rung.wait(60)


@only_unix
def test_a_time_limit_ends_a_runaway_pattern():
    with pytest.raises(TimeoutError), background.time_limit(0.01):
        re.fullmatch("(a+)+b", "a" * 100)


def test_a_client_reaches_a_server_with_no_port():
    from moo_engine.net.client import Client
    from moo_engine.sync import practice

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(practice, "IS_BROWSER", True)
        started = practice.start("starter", "utf-8")
    client = Client(started.host, started.port, link=started.link())
    client.log_in(practice.PLAYER, started.password)
    assert (started.tcp, client.evaluate("suspend(0); r = player.name;")) == (None, '"apprentice"')
    client.close()
    assert not [*started.server.connections]


def test_stop_comes_as_a_message_that_windows_can_act_on(monkeypatch):
    import asyncio
    from types import SimpleNamespace

    from moo_kernel import kernel

    events = []
    monkeypatch.setattr(kernel, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(kernel, "_thread", SimpleNamespace(interrupt_main=lambda: events.append("interrupted")))
    session = SimpleNamespace(send=lambda stream, kind, *rest: events.append(kind))
    asyncio.run(kernel.MooKernel.interrupt_request(SimpleNamespace(session=session), None, None, {}))
    assert events == ["interrupted", "interrupt_reply"]


_AS_WINDOWS = """
import asyncio, _thread, os, signal, socket, sys, threading, time
import platformdirs, psutil
from moo_engine.platform import system
system.IS_WINDOWS = True
for module, names in {
    os: "fchmod fork geteuid killpg O_NOFOLLOW register_at_fork uname",
    signal: "SIGALRM SIGHUP SIGKILL SIGUSR1 SIGUSR2 setitimer",
    time: "tzset",
}.items():
    for name in names.split():
        delattr(module, name)
def unsupported(*arguments):
    raise NotImplementedError
asyncio.SelectorEventLoop.add_signal_handler = unsupported
"""


def as_windows(program, folder, **options):
    """A process that lacks the functions and signals that Windows lacks."""
    return subprocess.Popen([sys.executable, "-c", _AS_WINDOWS + program], cwd=folder, text=True, **options)


@only_unix
def test_a_session_needs_none_of_unix_s_own_calls(tmp_path):
    cells = (
        '%connect alice\nalice> look\n%save a.moodb\n%save tree/\n%save a.db\n%world a.moodb\nmatch("aab", "a+b")[2]'
    )
    shell = as_windows("from moo_repl.main import main; main()", tmp_path, stdin=PIPE, stdout=PIPE, stderr=STDOUT)
    assert shell.communicate(cells)[0].endswith("=> 3\n")


@only_unix
def test_ctrl_c_ends_an_idle_server_though_it_does_not_wake_the_loop(tmp_path):
    """`interrupt_main` only sets a flag, as Ctrl-C does on Windows."""
    program = """
from moo_repl.cli import main
threading.Thread(target=lambda: (input(), time.sleep(0.3), _thread.interrupt_main()), daemon=True).start()
sys.exit(main(["serve", "minimal", "--port", "0"]))"""
    with as_windows(program, tmp_path, stdin=PIPE, stdout=PIPE, stderr=STDOUT) as server:
        try:
            assert any("127.0.0.1" in line for line in server.stdout)
            server.communicate("\n", timeout=45)  # On Unix it would sleep for 60.
        finally:
            server.kill()
    assert server.returncode == 0


def test_the_deepest_programs_run_on_a_small_stack():
    program = """
import threading
from moo_engine import World
def run():
    for opening, closing in ("1 && (", ")"), ("`", " ! ANY'"):
        print(World("minimal").eval(f"x = 7; {opening * 2400}x{closing * 2400}"))
threading.stack_size(1 << 20)
threading.Thread(target=run).start()"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split() == ["7", "7"]
