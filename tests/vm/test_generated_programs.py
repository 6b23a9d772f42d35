"""Properties of the compiler, on generated programs."""

import os
import re
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moo_engine import World, formats
from moo_engine.api import open_server
from moo_engine.dialects import dialect_named
from moo_engine.syntax import nodes
from moo_engine.syntax.program import Program
from moo_engine.values.literals import quote, to_literal
from moo_engine.values.types import SYSTEM
from moo_engine.world.simulation import Simulation
from tests import programs, reference
from tests.conftest import TESTS

pytestmark = pytest.mark.filterwarnings("error::SyntaxWarning")
CASES = TESTS / "worlds" / "cases.db"
SYNTAX = dialect_named("lambdamoo").syntax
COUNT = int(os.environ.get("MOOLAB_PROGRAMS", "150"))
seeded = settings(max_examples=COUNT, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
randoms = st.randoms(use_true_random=True)


def shape(program):
    return [
        (
            type(node),
            [
                repr(part)
                for field in node.__slots__
                if not isinstance(part := getattr(node, field), nodes.Node | tuple)
            ],
        )
        for node in nodes.walk(*program.tree().body)
    ]


def install(text, flags):
    return (
        f'set_verb_info(#8, "main", {{player, "{flags}", "main"}}); #8.p = {{1, {{2, 3}}, "xy"}}; #8.n = 0; '
        f'return set_verb_code(#8, "main", {{{quote(text)}}});'
    )


def generate(random):
    return programs.Generator(random).program(nesting=random.choice([0] * 9 + [30])), random.choice(
        ["rxd", "rxd", "rx"]
    )


@seeded
@given(randoms, st.booleans())
def test_a_listing_parses_to_the_same_tree(random, parenthesize):
    program = Program.compile(programs.plain(generate(random)[0]), SYNTAX)
    again = Program.compile("\n".join(program.listing(parenthesize=parenthesize)), SYNTAX)
    assert shape(again) == shape(program)
    assert again.listing() == program.listing()


def run_with_reloads(text, flags, path):
    """The result of the program, which is saved and loaded again at each of its first suspensions."""
    world = World(CASES)
    world.eval(programs.SETUP)
    assert world.eval(install(text, flags)) == []
    call = f"try r = #8:main({programs.ARGUMENTS}); except e (ANY) r = e; endtry $scratch = {{r, #8.p, #8.n}};"
    world.eval('add_property($server_options, "bg_ticks", 10000000, {player, "r"})')
    server = world.server
    world.simulation.run(Program(f"fork (0) {call} endfork", SYNTAX), {})
    reloads = 0
    while server.step() and len(server.scheduler) and reloads < 3:
        formats.save(server.image(), path / f"{reloads}.db", force=True)
        server = open_server(path / f"{reloads}.db")
        reloads += 1
    Simulation(server).wait(10)
    return to_literal(server.db.value(SYSTEM, "scratch"))


@settings(seeded, max_examples=COUNT // 2)
@given(randoms)
def test_suspending_at_any_call_and_reloading_changes_nothing(tmp_path_factory, random):
    text, flags = generate(random)
    path, share = tmp_path_factory.mktemp("world"), random.choice([0.3, 1])
    expected = run_with_reloads(programs.plain(text), flags, path)
    assert expected != "0"
    assert run_with_reloads(programs.suspending(text, lambda: random.random() < share), flags, path) == expected


def test_values_errors_ticks_and_listings_are_the_real_servers():
    command = reference.command_of("MOOLAB_LAMBDAMOO")
    wizard = World(CASES).connect("wizard")
    with reference.serve(command, CASES) as server:
        real = reference.Connection(server.port)
        real.send("connect wizard\r\nSUFFIX done")
        real.read_through("*** Connected ***", 5)

        def agree(code, about, length=0):
            wizard.type(f";{code}")
            real.send(f";{code}")
            ours, theirs = wizard.seen(), real.read_through("done", 20)
            # The real server loses the line of the last step of `x[i] = v`, and names the one after the verb's end.
            if theirs[0] == f"#8:main, line {length + 1}:  Task ran out of ticks":
                ours[0] = re.sub("line [0-9]+", f"line {length + 1}", ours[0])
            assert ours == theirs, about

        agree(programs.SETUP, "setup")
        for seed in range(COUNT):
            random = Random(seed)
            text, flags = generate(random)
            about = f"seed {seed}, {flags}: {programs.plain(text)}"
            agree(install(programs.plain(text), flags), about)
            agree('return {verb_code(#8, "main"), verb_code(#8, "main", 1, 0)};', about)
            call = f"#8:main({programs.ARGUMENTS})"
            agree(f"try r = {call}; except r (ANY) endtry return {{r, #8.p, #8.n, ticks_left()}};", about)
            length = len(Program(programs.plain(text), SYNTAX).listing())
            # Again with few ticks, to compare where it stops and what it had done.
            agree(f"for i in [1..ticks_left() - {random.randint(15, 120)}] endfor return {call};", about, length)
            agree("return {#8.p, #8.n};", about)
