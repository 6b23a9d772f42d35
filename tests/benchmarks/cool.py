"""The same work in COOL and in MOO."""

import time

from moo_engine import World
from tests.benchmarks.servers import find_world, row, table

ADD = "return args[1] + args[2];"
MOO_SETUP = """base = create(#1); add_verb(base, {player, "rxd", "add"}, {"this", "none", "this"});
set_verb_code(base, "add", {code}); leaf = create(create(create(base)));"""
COOL_SETUP = 'compile(#10, "add", code); leaf = #10.spawn.spawn.spawn;'
JOBS = {
    "500,000 turns of a loop": "x = 0; for i in [1..500000] x = (x + i * 7) % 65521; endfor return x;",
    "100,000 messages to an inherited method": "x = 0; for i in [1..100000] x = leaf:add(x, 2); endfor return x;",
}


def measured(world, code):
    start = time.process_time()
    value = world.eval(code)
    return (time.process_time() - start) * 1000, value


def twins():
    """The least processor time of nine runs, in turns."""
    worlds = World(find_world("cases.db")), World(find_world("cases.cool"))
    for world, setup in zip(worlds, (MOO_SETUP, COOL_SETUP), strict=True):
        world.eval(setup, code=ADD)
    table("work", "MOO, ms", "COOL, ms", "ratio")
    for name, code in JOBS.items():
        runs = [[measured(world, code) for world in worlds] for _ in range(9)]
        (moo, wanted), (cool, value) = map(min, zip(*runs, strict=True))
        assert value == wanted
        row(name, f"{moo:.1f}", f"{cool:.1f}", f"{cool / moo:.2f}")
