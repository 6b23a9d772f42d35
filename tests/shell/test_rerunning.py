"""Running a cell again harms nothing, whatever has happened in between."""

import pytest

from tests.cells import Cells

LAMP = '%%object lamp $thing "brass lamp"\nproperty lit = 0;\n.\n'


@pytest.fixture
def core(shared):
    return Cells(shared / "worlds" / "LambdaCore.db")


@pytest.mark.parametrize("name", ["lamp", "$lamp"])
@pytest.mark.parametrize(
    "successor", ['other = create($room); other.name = "Other";', '%%object other $room "Other"\nproperty lit = 1;']
)
def test_an_object_that_took_a_recycled_number_is_left_alone(run, name, successor):
    cell = LAMP.replace("lamp", name, 1)
    run(f"{cell}old = {name}; recycle(old); reset_max_object();\n{successor}")
    assert run(cell).startswith("Made")
    assert run(f"{{other == old, other.name, parent(other) == $room, {name} != old}}") == '=> {1, "Other", 1, 1}'


def test_lambdacores_recycler_hands_out_the_number_again(core):
    core(LAMP + 'old = lamp; $recycler:_recycle(lamp); other = $recycler:_create($room); other.name = "Other";')
    core(LAMP)
    assert core("{other == old, other.name, lamp != old}") == '=> {1, "Other", 1}'


@pytest.mark.parametrize(
    "between",
    [
        'lamp.name = "dim lamp"; lamp.aliases = {};',
        'delete_property(lamp, "lit"); chparent(lamp, $container);',
        "recycle(spare); lamp = renumber(lamp);",
        "lamp = 3;",
    ],
)
def test_a_changed_object_is_still_the_one_to_update(run, between):
    run(f"spare = create($thing);\n{LAMP}{between}")
    assert run(LAMP).startswith("Updated")


def test_a_cores_name_is_not_taken_over_by_accident(run):
    assert "$room is already #3" in run.fails('%%object $room $thing "broom"')
    run("%%object $room $root_class\nproperty dusty = 1;")
    assert run("{$room.name, here.dusty}") == '=> {"generic room", 1}'


@pytest.mark.parametrize("cell", ["%connect alice", LAMP])
def test_magics_leave_the_wizard_able_to_create(core, cell):
    core(cell)
    assert core("parent(create($thing)) == $thing") == "=> 1"


@pytest.mark.parametrize("cell", ["%disconnect", "%world minimal"])
def test_play_ends_when_there_is_no_one_to_play(run, cell):
    run(f"%play alice\n{cell}")
    assert not run.shell.playing


def test_a_core_that_bars_create_says_what_to_use(core):
    assert "$recycler:_create(parent)" in core.fails("%as alice\ncreate($thing)")
