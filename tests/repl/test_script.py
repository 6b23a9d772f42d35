"""moo-repl without a terminal."""

import signal
import subprocess
import sys

import pytest

from moo_repl.main import main

COMMAND = [sys.executable, "-m", "moo_repl.main", "minimal"]
SCRIPT = '%connect alice\n%%verb #0:twice\nreturn args[1] * 2;\n.\nx = "é";\n{#0:twice(2), x}\n'


def test_cells_share_a_world_and_stop_at_an_error(capsys):
    assert main(["minimal", "-c", "x = 2", "-c", "x * 3", "-c", "x / 0", "-c", "99"]) == 1
    out, err = capsys.readouterr()
    assert out == "=> 2\n=> 6\n"
    assert "E_DIV" in err


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (SCRIPT.encode(), []),
        (SCRIPT.replace("\n", "\r\n").encode(), []),
        (SCRIPT.encode("utf-8-sig"), []),
        (SCRIPT.rstrip().encode(), []),
        (SCRIPT.encode("latin-1"), ["--encoding", "latin-1"]),
        (SCRIPT.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_scripts_as_people_save_them(tmp_path, capsys, data, options):
    (path := tmp_path / "script.moo").write_bytes(data)
    assert main(["minimal", "-f", str(path), *options]) == 0
    assert capsys.readouterr().out.endswith('=> {4, "é"}\n')


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-f", "latin.moo"], "--encoding"),
        (["-f", "absent.moo"], "absent.moo"),
        (["absent.db", "-c", "1"], "absent.db"),
        (["damaged.db", "-c", "1"], "damaged.db"),
        (["--dialect", "nonesuch", "-c", "1"], "nonesuch"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "latin.moo").write_bytes(SCRIPT.encode("latin-1"))
    (tmp_path / "damaged.db").write_text("** LambdaMOO Database, Format Version 4 **\n3\n")
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_piped_input_loads_no_terminal_library():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:]], input=b"1 + 1", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"=> 2\n")
    assert b"moo_repl.script" in done.stderr
    assert b"prompt_toolkit" not in done.stderr
    assert b"pygments" not in done.stderr


def test_ctrl_c_exits_with_130():
    with subprocess.Popen([*COMMAND, "-c", "1", "-c", "while (1) endwhile"], stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*COMMAND, "-c", 'while (1) notify(player, "y"); endwhile'], stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        process.stdout.close()
        try:
            assert process.wait(30) == 141
        finally:
            process.kill()
        assert process.stderr.read() == b""


def test_a_script_given_as_the_world_gets_a_hint(tmp_path):
    (path := tmp_path / "lamp.moo").write_text(SCRIPT)
    done = subprocess.run([*COMMAND[:-1], path], input="", capture_output=True, text=True)
    assert done.returncode == 1 and "put -f before it" in done.stderr


def test_a_plain_cell_imports_only_what_it_needs():
    code = "import sys; from moo_repl.main import main; main(['-c', '6 * 7']); print(*sys.modules)"
    for _ in range(2):  # The first may have to fill the cache folder.
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    libraries = "prompt_toolkit pygments passlib"
    ours = "languages.cool.parser languages.cool.server languages.toaststunt"
    assert done.stdout.startswith("=> 42\n")
    assert not {*done.stdout.split()} & {*libraries.split(), *[f"moo_engine.{name}" for name in ours.split()]}
