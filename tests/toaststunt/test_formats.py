"""Saving and loading what ToastStunt adds."""

import time

import pytest

from moo_engine import World
from moo_engine.formats import FormatError, convert, load, save
from moo_engine.syntax.program import Program
from tests.reference import Connection, command_of, serve
from tests.toaststunt.worlds import CASES, FINDINGS, INSPECTION, answer, remote_answer

TARGETS = ["world.db", "world.moodb", "tree/"]


@pytest.mark.parametrize("name", TARGETS)
def test_every_format_holds_every_value(furnished, tmp_path, name):
    assert answer(furnished, INSPECTION) == FINDINGS
    furnished.save(f"{tmp_path}/{name}")
    again = World(f"{tmp_path}/{name}")
    again.eval("create(#1, 1); run_gc();")
    assert answer(again, INSPECTION) == FINDINGS


@pytest.mark.parametrize("name", TARGETS[:2])
@pytest.mark.parametrize(
    "task",
    [
        "fork (5) $later = {w.second[1].first.name, m}; endfork",
        "fork (0) set_task_local(m); m = 0; suspend(5); $later = {w.second[1].first.name, task_local()}; endfork",
    ],
)
def test_a_waiting_task_keeps_its_values(furnished, tmp_path, name, task):
    code = ['w = $held[1]; $held = 0; m = ["a" -> true];', task]
    furnished.eval('set_verb_code(#0, "forks", code); #0:forks();', code=code)
    furnished.save(tmp_path / name)
    again = World(tmp_path / name)
    again.eval("run_gc()")
    again.wait(6)
    assert answer(again, "$later") == '{"nameless", ["a" -> true]}'


def test_the_real_server_loads_ours_and_we_load_its(furnished, tmp_path):
    furnished.eval("#0:forks(true, $held[1], [1 -> $held[3]]);")
    furnished.save(tmp_path / "ours.db")
    real = command_of("MOOLAB_TOASTSTUNT").replace("{db}", str(tmp_path / "ours.db"))
    with serve(real, CASES) as server:
        (wizard := Connection(server.port)).send("connect wizard")
        assert remote_answer(wizard, INSPECTION) == FINDINGS
        remote_answer(wizard, "suspend(0.5); fork (0) suspend(1000); endfork suspend(0); shutdown();")
        deadline = time.monotonic() + 20
        while not (tmp_path / "ours.db.new").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
    theirs = World(tmp_path / "ours.db.new")
    assert answer(theirs, INSPECTION) == FINDINGS
    theirs.wait(1001)
    assert answer(theirs, "$later == {true, $held[1], [1 -> $held[3]]}") == "1"


def older_dump(version):
    """Two objects, #1 a child of #0, and a fork, laid out as each format has them."""
    nowhere = "1\n-1\n" + "10\n0\n" * (version >= 15) + "4\n0\n"
    objects = f"#0\nSystem\n16\n1\n{nowhere}1\n-1\n4\n1\n1\n1\n1\nv\n1\n173\n-1\n1\np\n1\n0\n7\n1\n5\n"
    objects += f"#1\nWizard\n7\n1\n{nowhere}1\n0\n4\n0\n0\n0\n1\n5\n1\n5\n"
    programs = "#0:0\nreturn this.p;\n.\n"
    call = "0\n-111\n" + "1\n0\n" * (version >= 11) + "1\n0\n" * (version >= 13) + "1\n" * (version >= 16)
    call += "0 -7 -8 1 -9 1 0 -10 1\nNo\nMore\nParse\nInfos\nv\nv\n"
    tasks = f"0 clocks\n1 queued tasks\n0 1 0 77\n{call}0 variables\n#1.p = 8;\n.\n0 suspended tasks\n"
    tasks += "0 interrupted tasks\n" * (version >= 10) + "0 active connections with listeners\n"
    head = f"** LambdaMOO Database, Format Version {version} **\n"
    if version >= 13:
        return f"{head}1\n1\n0 values pending finalization\n{tasks}2\n{objects}0\n1\n{programs}"
    return f"{head}2\n1\n0\n1\n1\n{objects}{programs}{tasks}"


@pytest.mark.parametrize("version", range(5, 18))
def test_older_formats(tmp_path, version):
    (tmp_path / "old.db").write_text(older_dump(version))
    world = World(tmp_path / "old.db")
    world.wait(1)
    assert answer(world, "{#0:v(), #1:v(), children(#0), []}") == "{7, 8, {#1}, []}"


@pytest.mark.parametrize("version", range(5, 18))
def test_the_real_server_takes_those_for_older_formats(tmp_path, version):
    (tmp_path / "old.db").write_text(older_dump(version))
    with serve(command_of("MOOLAB_TOASTSTUNT"), tmp_path / "old.db"):
        pass


def test_a_damaged_dump_is_refused_with_its_name(furnished, tmp_path):
    furnished.eval("#0:forks($held);")
    furnished.save(path := tmp_path / "world.db")
    lines = path.read_text().split("\n")
    refused = 0
    for place in range(1, len(lines), 7):
        for damaged in lines[:place], [*lines[:place], "13", *lines[place + 1 :]]:
            path.write_text("\n".join(damaged))
            try:
                load(path)
            except FormatError as error:
                assert "world.db" in str(error)
                refused += 1
    assert refused >= len(lines) // 7  # As many as were cut short.


def test_a_plain_world_goes_back_to_format_4(tmp_path):
    convert("starter", tmp_path / "17.db", dialect="toaststunt")
    convert(tmp_path / "17.db", tmp_path / "4.db", dialect="lambdamoo")
    convert("starter", tmp_path / "direct.db")
    assert "Version 17" in (tmp_path / "17.db").read_text()[:60]
    assert (tmp_path / "4.db").read_text() == (tmp_path / "direct.db").read_text()


def test_what_prevents_format_4_is_listed(furnished, tmp_path):
    furnished.save(tmp_path / "17.db")
    with pytest.raises(FormatError) as refusal:
        convert(tmp_path / "17.db", tmp_path / "4.db", dialect="lambdamoo")
    for obstacle in "several parents (#13)", "map (#0.plain)", "waif (#0.held)", "a bit operator (#0:newer)":
        assert obstacle in str(refusal.value)
    assert not (tmp_path / "4.db").exists()


def test_toastcore_is_saved_as_it_was(shared, tmp_path):
    original = shared / "worlds" / "ToastCore.db"
    save(image := load(original), tmp_path / "again.db")
    assert (tmp_path / "again.db").read_bytes() == original.read_bytes()
    for verb in [verb for record in image.db.objects.values() for verb in record.verbs if verb.program]:
        assert Program(verb.program.source, image.dialect.syntax).tree()
