"""`moolab site`, with a stand-in for Pyodide's files and for the CDN."""

import gzip
import json
import marshal
import sys
import tarfile
from pathlib import Path
from zipfile import ZipFile

import pytest

from moo_engine.formats.files import digest_of
from moo_kernel.site import build, bytecode, contents, pyodide
from moo_kernel.site.errors import SiteError
from moo_repl.cli import main
from tests.site.browsing import hosting

NOTEBOOK = {
    "cells": [{"cell_type": "code", "source": ["1"], "metadata": {}, "outputs": []}],
    "metadata": {},
    "nbformat": 4,
}


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    (folder := tmp_path / "pyodide").mkdir()
    for name in pyodide.HASHES:
        (folder / name).write_text(name)
    with ZipFile(folder / "python_stdlib.zip", "w") as archive:
        archive.writestr("os.py", "")
    monkeypatch.setattr(pyodide, "HASHES", {name: digest_of(folder / name) for name in pyodide.HASHES})
    monkeypatch.setattr(bytecode, "compiler", lambda: ())
    monkeypatch.setattr(pyodide, "user_cache_path", lambda name: tmp_path / "cache")
    with hosting(folder) as host:
        monkeypatch.setattr(pyodide, "CDN", host.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        host.folder = folder
        yield host


def test_pyodide_is_fetched_once_and_again_only_if_the_cache_is_damaged(stand_in, tmp_path):
    first = pyodide.pyodide_files(None, print)
    next((tmp_path / "cache").rglob("*.wasm")).write_text("damaged")
    assert pyodide.pyodide_files(None, print) == first
    assert len(stand_in.sent) == len(first) + 1


def test_a_file_with_another_hash_is_refused(stand_in, tmp_path):
    (stand_in.folder / "pyodide.mjs").write_text("other")
    for given in None, stand_in.folder:
        with pytest.raises(SiteError, match=r"pyodide\.mjs.* is not"):
            pyodide.pyodide_files(given, print)
    assert not (tmp_path / "cache").exists()


def test_with_no_cdn_it_says_how_to_do_without(stand_in):
    stand_in.is_down = True
    with pytest.raises(SiteError, match=r"Cannot fetch.*--pyodide"):
        pyodide.pyodide_files(None, print)


def test_pyodide_comes_from_an_archive(stand_in, tmp_path):
    with tarfile.open(path := tmp_path / "pyodide.tgz", "w:gz") as archive:
        archive.add(stand_in.folder, "package")
    assert pyodide.pyodide_files(path, print)["pyodide.mjs"] == b"pyodide.mjs"
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(SiteError, match="cannot be read"):
        pyodide.pyodide_files(path, print)


def test_a_teacher_s_folder_is_published_without_its_secrets(tmp_path):
    python = {**NOTEBOOK, "metadata": {"kernelspec": {"name": "python3", "language": "python"}}}
    files = {
        "week 1/ü.ipynb": json.dumps(NOTEBOOK),
        "py.ipynb": json.dumps(python),
        "w.db": "x",
        "class-logins.csv": "",
        ".git/x": "",
        "a#b": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    site = dict(contents.site_contents(tmp_path, tmp_path / "out", (said := []).append))
    assert sorted(site) == [
        "api/contents/all.json",
        "api/contents/week 1/all.json",
        "files/py.ipynb",
        "files/w.db",
        "files/week 1/ü.ipynb",
    ]
    assert [line.split(":")[0] for line in said] == ["Left out a#b", "Left out class-logins.csv"]
    assert [cell["source"] for cell in json.loads(site["files/py.ipynb"])["cells"]] == [
        contents.NEEDS_INSTALL.format("Python"),
        "````python\n1\n````",
    ]
    (tmp_path / "bad.ipynb").write_text("[")
    with pytest.raises(SiteError, match=r"bad\.ipynb is not a notebook"):
        dict(contents.site_contents(tmp_path, tmp_path / "out", print))


def test_a_build_replaces_only_its_own_files(tmp_path):
    def held():
        return {
            path.relative_to(out).as_posix(): path.read_bytes()
            for path in out.rglob("*")
            if path.is_file() and path.name != build.RECEIPT
        }

    build._write({"a": b"1", "old/b": b"1"}, out := tmp_path / "site")
    (out / "CNAME").write_bytes(b"mine")
    build._write({"a": b"2"}, out)
    assert held() == {"a": b"2", "CNAME": b"mine"} and not (out / "old").exists()
    (out / "a").write_bytes(b"edited")
    for files, place, problem in [
        ({"z": b""}, out, "has been changed"),
        ({"a": b"edited", "CNAME": b""}, out, "not from an earlier"),
        ({}, tmp_path, "other things"),
    ]:
        with pytest.raises(SiteError, match=problem):
            build._write(files, place)
    assert held() == {"a": b"edited", "CNAME": b"mine"}


def test_a_build_that_was_killed_can_be_run_again(tmp_path, monkeypatch):
    build._write({"a": b"1", "b": b"1"}, tmp_path)
    replace = Path.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda draft, path: 1 / 0 if path.name == "b" else replace(draft, path))
        build._write({"a": b"2", "b": b"2"}, tmp_path)
    build._write({"a": b"3", "b": b"3"}, tmp_path)
    assert [(tmp_path / name).read_bytes() for name in "ab"] == [b"3", b"3"]


def test_the_command_writes_a_whole_site(stand_in, tmp_path, capsys):
    pytest.importorskip("jupyterlite_core")
    out = tmp_path / "site"
    assert main(["site", str(out)]) == 0
    config = json.loads((out / "jupyter-lite.json").read_bytes())["jupyter-config-data"]
    assert config["moolab"]["firstNotebook"] == "01-tour.ipynb"
    assert all(
        (out / "extensions" / each["name"] / each["load"].split("?")[0]).is_file()
        for each in config["federated_extensions"]
    )
    assert {"moo_kernel/site/kernel.py", "lark/lark.py"} < {
        *dict(json.loads(gzip.decompress((out / "moolab" / "library.bin").read_bytes()).partition(b"\n")[0]))
    }
    assert "uv python install" in capsys.readouterr().out
    assert "== lark" in (out / "moolab" / "licences.txt").read_text("utf-8")
    assert main(["site", str(out), "--notebooks", str(out / "files")]) == 1
    assert "inside" in capsys.readouterr().err


def test_modules_are_compiled_where_there_is_a_compiler(monkeypatch):
    monkeypatch.setattr(bytecode, "compiler", lambda: (sys.executable,))
    files, names = bytecode.compiled({"a/b.py": '"Doc"; x = "灯"'.encode(), "a/c.lark": b"c"}), {}
    exec(marshal.loads(files.pop("a/b.pyc")[16:]), names)
    assert (names["__doc__"], names["x"], files) == ("Doc", "灯", {"a/c.lark": b"c"})
    with pytest.raises(SiteError, match="SyntaxError"):
        bytecode.compiled({"a.py": b"def"})


def test_a_python_with_other_bytecode_is_not_the_compiler(monkeypatch):
    monkeypatch.setattr(bytecode, "which", lambda name: sys.executable if name != "py" else None)
    monkeypatch.setattr(bytecode, "MAGIC", b"none")
    assert bytecode.compiler.__wrapped__() == ()
