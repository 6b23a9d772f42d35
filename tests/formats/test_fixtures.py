"""Worlds that earlier releases saved open whole, and their tasks go on. Never write a fixture again to pass this."""

from pathlib import Path

import pytest

from moo_engine import World
from moo_engine.values.types import Obj
from moo_engine.vm.lowered import VERSION
from tests.formats.fixtures.make import NAMES

FIXTURES = Path(__file__).with_name("fixtures")
LOG = [
    *["a1 1", "a2 21", "b1 22", "b2 24"],
    *["finally 10", "caught lost 2 at line 3"],
    "left 7",
    "raised Permission denied",
    *["enter lamp", "moved to hall"],
    "eval 11",
    "read hello",
    "forked Grüße",
]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_saved_world_opens_whole_and_its_tasks_resume(version, name):
    world = World(FIXTURES / str(version) / name)
    server = world.server
    assert (server.notes, server.names, len(server.scheduler)) == ([], {"lamp": Obj(4)}, 8)
    assert world.eval("toliteral($values)") == '{1, -2.5, "Grüße", E_PERM, #-1, {}, {{"deep"}}}'
    assert world.eval("{max_object(), valid(#6), $lamp.location}") == [Obj(6), 0, Obj(-1)]
    assert "/* Stops in the middle" in server.db.defined_verb(server.db.objects[Obj(0)], "loops").program.source
    for place in range(1, 7):
        world.eval("resume($tasks[n], n == 4 ? E_PERM | 10);", n=place)
    world.connect("Wizard").type("hello")
    world.wait(max(0, 2_100_000_000 - server.now()))
    assert sorted(world.eval("$log")) == sorted(LOG)
    assert (world.errors, world.eval("queued_tasks()")) == ([], [])
