"""Optimised code does just what plain code does. Observed code is plain: the optimiser leaves it alone."""

import os
from random import Random

import pytest

from moo_engine import MooException, World
from moo_engine.compiler.emit import reshape
from moo_engine.compiler.emit.short_cuts import LONG_CELL
from moo_engine.platform.pypy import IS_PYPY
from moo_engine.runtime.probe import Observer, observe
from moo_engine.runtime.task import Returned
from moo_engine.values.literals import to_literal
from tests import programs
from tests.compiler.test_generated_programs import DIALECTS, LIMITS, each_dialect, generate, install
from tests.cool import test_fuzzing as cool_programs
from tests.cool.conftest import Cool

SEEDS = range(int(os.environ.get("MOOLAB_SEEDS", "20")))  # .ci/run raises it.


class Balance(Observer):
    depth = lines = 0

    def enter(self, call):
        self.depth += 1

    def line(self, call):
        self.lines += 1

    def leave(self, call, ending):
        self.depth -= 1


@pytest.fixture(params=["never", "often", "often, and goes on in the smallest parts"])
def suspends(request, monkeypatch, cache_folder):
    if "parts" in request.param:
        monkeypatch.setattr(reshape, "_PART", 1)
    return request.param != "never"


@each_dialect
def test_values_errors_and_ticks_are_the_same(dialect, suspends):
    generator, cases = DIALECTS[dialect]
    worlds, balance = [World(cases, dialect), World(cases, dialect)], Balance()
    observe(worlds[1].server.task, balance)
    wizards = [world.connect("wizard") for world in worlds]
    for world in worlds:
        world.eval(generator.setup)
        for name, value in (LIMITS | {"fg_ticks": 2000, "bg_ticks": 2000}).items():
            world.eval('add_property($server_options, name, value, {player, "r"})', name=name, value=value)
        world.eval("load_server_options()")
    for seed in SEEDS:
        text, flags = generate(Random(seed), dialect)
        text = programs.suspending(text, lambda: True) if suspends else programs.plain(text)
        call, seen = f"#8:main({programs.ARGUMENTS})", []
        for world, wizard in zip(worlds, wizards, strict=True):
            assert world.eval(install(text, flags)) == []
            wizard.type(f";try r = {call}; except r (ANY) endtry return {{r, #8.p, #8.n, ticks_left()}};")
            wizard.type(f";for i in [1..ticks_left() - {15 + seed % 20 * 7}] endfor return {call};")
            seen.append((wizard.seen(), world.eval("return toliteral({#8.p, #8.n});")))
        assert seen[0] == seen[1], f"seed {seed}, {flags}: {text}"
    assert balance.depth == 0 and balance.lines > 20 * len(SEEDS)


@each_dialect
def test_a_long_cell_does_what_a_short_one_does(dialect):
    generator, cases = DIALECTS[dialect]
    worlds = [World(cases, dialect), World(cases, dialect)]
    for world in worlds:
        world.eval(generator.setup)
        for name, value in LIMITS.items():
            world.eval('add_property($server_options, name, value, {player, "r"})', name=name, value=value)
        world.eval("load_server_options()")
    for seed in SEEDS:
        text, seen = programs.suspending(generate(Random(seed), dialect)[0], lambda: True), []
        for world, padding in zip(worlds, ["", " " * LONG_CELL], strict=True):
            world.eval(install("", "rxd"))
            cell = f"this = #8; args = {{{programs.ARGUMENTS}}}; {text}{padding}"
            run = world.simulation.run(world.server.compile_cell(cell, [], world.simulation.wizard()), {})
            result = run.outcome.value if type(run.outcome) is Returned else run.outcome.message
            seen.append((result and to_literal(result), run.ticks, world.eval("return toliteral({#8.p, #8.n});")))
        assert seen[0] == seen[1], f"seed {seed}: {text}"


def test_values_errors_and_ticks_are_the_same_in_cool(suspends):
    worlds, balance = [Cool(), Cool()], Balance()
    observe(worlds[1].server.task, balance)
    for world in worlds:
        world.define(cool_programs.HOST)
    for seed in SEEDS:
        source = cool_programs.program(Random(seed))
        source = source.replace("this.same", "this.slowly") if suspends else source
        seen = []
        for world in worlds:
            outcome = cool_programs.outcome(world, source)
            call = world.server.compile_cell("return #10.m(1, {2});", [], world.simulation.wizard())
            seen.append((outcome, world.simulation.run(call, {}).ticks))
        assert seen[0] == seen[1], f"seed {seed}: {source}"
    assert balance.depth == 0 and balance.lines > 10 * len(SEEDS)


def deep_world(moo, code):
    moo.eval('add_property($server_options, "max_stack_depth", 1000000, {player, "r"})')
    moo.eval('add_verb(#2, {player, "rxd", "v"}, {"this", "none", "this"}); set_verb_code(#2, "v", {code})', code=code)


def test_recursion_goes_deep_where_the_world_allows_and_is_an_error_if_endless(moo):
    deep_world(moo, "return args[1] && 1 + this:v(args[1] - 1);")
    depth = 900 if IS_PYPY else 15_000
    assert to_literal(moo.eval("{#2:v(depth), `#2:v(-1) ! ANY'}", depth=depth)) == f"{{{depth}, E_MAXREC}}"


@pytest.mark.skipif(IS_PYPY, reason="its limit on calls comes first")
def test_a_task_that_fills_pythons_stack_is_aborted_with_the_reason(moo):
    observe(moo.server.task, Observer())  # Its calls take the most room.
    deep_world(moo, 'return eval("return #2:v();");')
    with pytest.raises(MooException, match="nested too deeply"):
        moo.eval("#2:v()")
