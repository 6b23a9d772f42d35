"""Properties of the compiler, on generated programs."""

import os
import re
from itertools import islice
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moo_engine import World, formats
from moo_engine.api import open_server
from moo_engine.syntax import nodes
from moo_engine.syntax.program import Program
from moo_engine.values.literals import literal_pieces, quote
from moo_engine.values.types import SYSTEM
from moo_engine.world.language import language_named
from moo_engine.world.simulation import Simulation
from tests import programs, reference
from tests.conftest import TESTS

pytestmark = pytest.mark.filterwarnings("error::SyntaxWarning")
CASES = TESTS / "worlds" / "cases.db"
DIALECTS = {
    "lambdamoo": (programs.Generator, CASES),
    "toaststunt": (programs.ToastGenerator, CASES.with_name("cases-toast.db")),
}
each_dialect = pytest.mark.parametrize("dialect", DIALECTS)
OUT_OF_TICKS = re.compile("#8:main[^,]*, line ([0-9]+):  Task ran out of ticks")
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


def generate(random, dialect="lambdamoo"):
    text = DIALECTS[dialect][0](random).program(nesting=random.choice([0] * 9 + [30]))
    return text, random.choice(["rxd", "rxd", "rx"])


@each_dialect
@seeded
@given(random=randoms, parenthesize=st.booleans())
def test_a_listing_parses_to_the_same_tree(dialect, random, parenthesize):
    program = Program.compile(
        programs.plain(generate(random, dialect)[0]), syntax := language_named(dialect).dialect.syntax
    )
    again = Program.compile("\n".join(program.listing(parenthesize=parenthesize)), syntax)
    assert shape(again) == shape(program)
    assert again.listing() == program.listing()


# So that a program that keeps doubling a value ends in an error, and is not aborted.
LIMITS = {"bg_ticks": 10_000_000, "max_concat_catchable": 1, "max_list_concat": 2000, "max_list_value_bytes": 50_000}


def run_with_reloads(dialect, text, flags, path):
    """The result of the program, which is saved and loaded again at each of its first suspensions."""
    generator, cases = DIALECTS[dialect]
    world = World(cases, dialect=dialect)
    world.eval(generator.setup)
    assert world.eval(install(text, flags)) == []
    call = f"try r = #8:main({programs.ARGUMENTS}); except e (ANY) r = e; endtry $scratch = {{r, #8.p, #8.n}};"
    for name, value in LIMITS.items():
        world.eval('add_property($server_options, name, value, {player, "r"})', name=name, value=value)
    world.eval("load_server_options()")
    server = world.server
    world.simulation.run(Program(f"fork (0) {call} endfork", server.dialect.syntax), {})
    reloads = 0
    while server.step() and len(server.scheduler) and reloads < 3:
        formats.save(server.image(), path / f"{reloads}.db", force=True)
        server = open_server(path / f"{reloads}.db")
        reloads += 1
    Simulation(server).wait(10)
    # A list that holds itself a few times over is small in memory, but not as text.
    return "".join(islice(literal_pieces(server.db.value(SYSTEM, "scratch")), 100_000))


@each_dialect
@settings(seeded, max_examples=COUNT // 2)
@given(random=randoms)
@pytest.mark.slow
def test_suspending_at_any_call_and_reloading_changes_nothing(tmp_path_factory, dialect, random):
    text, flags = generate(random, dialect)
    path, share = tmp_path_factory.mktemp("world"), random.choice([0.3, 1])
    expected = run_with_reloads(dialect, programs.plain(text), flags, path)
    assert expected != "0"
    suspending = programs.suspending(text, lambda: random.random() < share)
    assert run_with_reloads(dialect, suspending, flags, path) == expected


@each_dialect
def test_values_errors_ticks_and_listings_are_the_real_servers(dialect):
    command, (generator, cases) = reference.command_of(f"MOOLAB_{dialect.upper()}"), DIALECTS[dialect]
    wizard = World(cases, dialect=dialect).connect("wizard")
    with reference.serve(command, cases) as server:
        real = reference.Connection(server.port)
        real.send("connect wizard\r\nSUFFIX done")
        real.read_through("*** Connected ***", 5)
        strays, endless = [], []

        def agree(code, about, listing=()):
            wizard.type(f";{code}")
            if (ours := wizard.seen()) and ours[0].endswith("ran out of seconds"):
                # It keeps doubling a value, which can hold up the real server for minutes.
                endless.append(about)
                assert len(endless) <= COUNT // 300, endless
                return False
            real.send(f";{code}")
            theirs = real.read_through("done", 20)
            # The real server loses the line of the last step of `x[i] = v`, and names the one after the verb's end.
            # ToastStunt also loses the line on which `except e` sets its variable.
            if all(stops := [OUT_OF_TICKS.fullmatch(seen[0]) for seen in (ours, theirs)]):
                in_except = dialect == "toaststunt" and listing[int(stops[0][1]) - 1].lstrip().startswith("except e")
                if in_except or int(stops[1][1]) == len(listing) + 1:
                    ours[0] = theirs[0]
                elif ours[0] != theirs[0] and listing[int(stops[1][1]) - 1].lstrip().startswith("for "):
                    # Finding a line can follow a freed pointer, so a real server very rarely names an outer loop.
                    strays.append(about)
                    ours[0] = theirs[0]
                    assert len(strays) <= 1 + COUNT // 1000, strays
            assert ours == theirs, about
            return True

        agree(generator.setup, "setup")
        for seed in range(COUNT):
            random = Random(seed)
            text, flags = generate(random, dialect)
            if re.search(r"% \(?-?92233720368547758", text):
                continue  # ToastStunt's `%` overflows.
            about = f"seed {seed}, {flags}: {programs.plain(text)}"
            agree(install(programs.plain(text), flags), about)
            agree('return {verb_code(#8, "main"), verb_code(#8, "main", 1, 0)};', about)
            listing = Program(programs.plain(text), language_named(dialect).dialect.syntax).listing()
            call = f"#8:main({programs.ARGUMENTS})"
            whole = f"try r = {call}; except r (ANY) endtry return {{r, #8.p, #8.n, ticks_left()}};"
            if not agree(whole, about, listing):
                continue
            # Again with few ticks, to compare where it stops and what it had done.
            agree(f"for i in [1..ticks_left() - {random.randint(15, 120)}] endfor return {call};", about, listing)
            agree("return {#8.p, #8.n};", about)
