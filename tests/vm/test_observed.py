"""Observed code does just what plain code does."""

from random import Random

import pytest

from moo_engine import World
from moo_engine.values.literals import to_literal
from moo_engine.vm.observed.probe import Observer, observe
from tests import programs
from tests.vm.test_generated_programs import CASES, generate, install


class Balance(Observer):
    depth = lines = 0

    def enter(self, call):
        self.depth += 1

    def line(self, call):
        self.lines += 1

    def leave(self, call, ending):
        self.depth -= 1


@pytest.mark.parametrize("suspends", [False, True])
def test_values_errors_and_ticks_are_the_same(suspends):
    worlds, balance = [World(CASES), World(CASES)], Balance()
    observe(worlds[1].server.task, balance)
    wizards = [world.connect("wizard") for world in worlds]
    for world in worlds:
        world.eval(programs.SETUP)
        world.eval('add_property($server_options, "fg_ticks", 2000, {player, "r"})')
    for seed in range(12):
        text, flags = generate(Random(seed))
        text = programs.suspending(text, lambda: True) if suspends else programs.plain(text)
        call, seen = f"#8:main({programs.ARGUMENTS})", []
        for world, wizard in zip(worlds, wizards, strict=True):
            assert world.eval(install(text, flags)) == []
            wizard.type(f";try r = {call}; except r (ANY) endtry return {{r, #8.p, #8.n, ticks_left()}};")
            wizard.type(f";for i in [1..ticks_left() - {15 + seed * 7}] endfor return {call};")
            seen.append((wizard.seen(), to_literal(world.eval("return {#8.p, #8.n};"))))
        assert seen[0] == seen[1], text
    assert balance.depth == 0 and balance.lines > 1000
