"""What waiting tasks hold is weighed, wherever they hold it."""

from itertools import count

import pytest

from moo_engine import World
from moo_engine.shell.shell import Shell
from moo_engine.workspace.front_end import FrontEnd
from moo_engine.world import memory

BIG = 'strsub(s, "x", s)'  # A million characters that no variable holds.


@pytest.mark.parametrize(
    ("raising", "left"),
    [
        ("raise(E_INVARG)", 1),
        (f"raise({BIG})", 0),
        (f"raise(E_INVARG, {BIG})", 0),
        (f'raise(E_INVARG, "", {BIG})', 0),
        (f"{BIG}[0]", 0),
    ],
)
def test_an_error_on_its_way_through_finally_is_weighed(monkeypatch, raising, left):
    monkeypatch.setattr(memory, "MOST_HELD", memory.MEGABYTE // 2)
    world = World()
    world.eval(f's = "{"x" * 1000}"; fork (0) try {raising}; finally suspend(); endtry endfork')
    world.eval("suspend(1);")
    assert world.eval("length(queued_tasks())") == 1
    world.server.memory.trim()
    assert world.eval("length(queued_tasks())") == left


def test_a_cell_that_suspends_is_held_to_the_limit(monkeypatch):
    sizes = count(0, 100 * memory.MEGABYTE)
    monkeypatch.setattr(memory, "resident_size", lambda: next(sizes))
    monkeypatch.setattr(memory.MemoryGuard, "trim", lambda guard: None)
    assert "out of memory" in str(Shell(FrontEnd()).run("while (1) suspend(0); endwhile").failure)
