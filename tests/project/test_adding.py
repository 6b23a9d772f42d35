"""`%export --source` into a project."""

from pathlib import Path

import pytest

from tests.cells import Cells

PACKAGE = """@create $root_class named tea utilities,utils
@corify utils as $tea
@verb $tea:sound this none this rxd
@program $tea:sound
return "It whistles.";
.
@create $thing named generic pot,pot
@property pot.cups 2
@verb pot:boil this none this rxd
@program pot:boil
return $tea:sound();
.
@create pot named kettle
@set kettle.cups to 6
@dig hatch|back to Scullery
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("package.txt").write_text(PACKAGE)
    Path("tea/src").mkdir(parents=True)
    Path("tea/moolab.toml").write_text('core = "starter"\n')


@pytest.mark.parametrize("world", ["starter", "tea/"])
def test_what_a_script_made_builds_as_a_project(world):
    run = Cells(world)
    run("%import package.txt")
    last = run("max_object()")
    assert "included: GENERIC_POT, $tea." in run("%export kettle tea/src/kettle.moo --source")
    run("%export scullery tea/src/scullery.moo --source")
    assert run("max_object()").endswith(last)
    assert "already in" in run.fails("%export generic_pot tea/src/pot.moo --source")
    run("kettle.cups = 7;\n%export kettle tea/src/kettle.moo --source")
    built = Cells("tea/")
    assert built("{kettle:boil(), kettle.cups, generic_pot.cups}") == '=> {"It whistles.", 7, 2}'
    assert "Scullery" in built("> hatch")


def test_a_later_file_uses_the_labels_of_earlier_ones():
    Path("tea/src/mine.moo").write_text('object KETTLE\n  name: "my own"\n  parent: $thing\nendobject\n')
    run = Cells()
    run("%import package.txt\n%export generic_pot tea/src/pot.moo --source\nkettle.cups = #999;")
    shown = run("%export kettle tea/src/kettle.moo --source")
    assert "included" not in shown and "may mean other objects there: #999" in shown
    built = Cells("tea/")
    assert built("{kettle.name, children(generic_pot)[1].name}") == '=> {"my own", "kettle"}'
