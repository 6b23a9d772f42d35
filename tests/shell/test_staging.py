"""`%stage`, and asking about a player whom no cell has named."""

import textwrap

import pytest

from moo_engine.shell.shell import Shell
from moo_engine.views.text import plain_text
from moo_engine.workspace.front_end import FrontEnd


class Silent(FrontEnd):
    def show(self, view):
        self.last = view


@pytest.fixture
def shell():
    shell = Shell(Silent(), keeps_changes=False)
    assert not shell.run('%connect alice\n%%object lamp $thing "brass lamp"\nproperty lit = 0;').failure
    yield shell
    shell.close()


def test_a_stage_is_empty_and_is_taken_back(shell):
    shell.run('lamp.lit = 1; lamp.name = "pot"; move(create($thing), alice); fork (9) endfork\n%as alice')
    state = "{lamp.lit, lamp.name, length(alice.contents), length(queued_tasks()), player.wizard}"
    test = f'%%test t\n%stage alice lamp\n%assert {state} == {{0, "brass lamp", 0, 0, 1}}\n%assert alice.location.contents == {{alice, lamp}}'
    assert not shell.run(test).failure
    shell.run(f"%as\n{state}")
    assert shell.last_value == [1, "pot", 1, 1, 1]


def test_a_stage_has_the_world_s_own_verbs_and_those_that_are_in_no_one_s_way(shell):
    for place in "$player:tell", "alice:title", "$room:announce", "$string_utils:english_list", "$player:helper":
        assert not shell.run(f'%%verb {place}\nreturn "mine";').failure
    checks = """
        %assert {alice:tell(), alice:title(), alice.location:announce()} == {0, "alice", 0}
        %assert {$string_utils:english_list({1}), alice:helper()} == {"1", "mine"}"""
    assert not shell.run("%%test t\n%stage alice" + textwrap.dedent(checks)).failure
    assert not shell.run('%%test t\n%stage alice $room\n%assert alice.location:announce() == "mine"').failure
    assert not shell.run('%assert alice:tell() == "mine"').failure


def test_a_recycled_player_comes_back_but_a_thing_does_not(shell):
    assert not shell.run("lamp.owner = alice; recycle(alice);").failure
    assert not shell.run("%%test t\n%stage alice lamp\n%assert lamp.owner == alice\nalice> ;1\n  alice: => 1").failure
    assert "has been recycled" in plain_text(shell.run("recycle(lamp);\n%%test t\n%stage lamp").failure)


@pytest.mark.parametrize(
    ("cell", "advice"), [("%stage alice", "only inside a %%test"), ("%%test t\n%stage rug", "no object rug")]
)
def test_a_stage_says_what_is_wrong(shell, cell, advice):
    assert advice in plain_text(shell.run(cell).failure)


def test_a_player_can_be_asked_about_by_name(shell):
    shell.run('$wiz_utils:make_player("Zoe", "");')
    assert not shell.run("Zoe?").failure and "Zoe" in plain_text(shell.front.last)


def test_a_served_cool_world_can_be_tested(shell):
    assert not shell.run("%world cool\n%serve 0\n%%test t\n%assert 1").failure
