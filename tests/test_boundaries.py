"""No MOO program, and no world file, reaches Python, files or the network."""

import sys
from contextlib import suppress
from itertools import product

import pytest

from moo_engine import World
from moo_engine.api import MooException
from moo_engine.world.simulation import SimulationError
from tests.served import CASES

_WATCHED = ("socket.", "subprocess.", "os.system", "os.exec", "os.posix_spawn", "os.fork", "ctypes.")
_watches = []


def _audit(event, arguments):
    if _watches:
        folder, seen = _watches[0]
        if event.startswith(_WATCHED) or (
            event.startswith(("open", "os.", "sqlite3.")) and folder in str(arguments[:2])
        ):
            seen.append(event)
            raise RuntimeError(event)  # So that it does not happen.


sys.addaudithook(_audit)


@pytest.fixture
def reached(tmp_path):
    _watches.append((str(tmp_path), seen := []))
    with pytest.raises(RuntimeError):
        (tmp_path / "x").open("w")
    assert seen.pop() == "open"
    yield seen
    _watches.clear()


@pytest.mark.parametrize("name", ["cases.db", "cases-toast.db"])
def test_no_built_in_opens_a_file_or_a_socket(name, tmp_path, reached):
    world = World(CASES.with_name(name))
    snapshot, words = world.server.snapshot(), [str(tmp_path / "x"), "127.0.0.1", 9, [str(tmp_path / "x")]]
    calls = [[], *[[word] for word in words], *map(list, product(words, repeat=2))]
    for function in world.server.dialect.builtins:
        with suppress(MooException, SimulationError):  # A few, such as suspend(), never come back.
            world.eval("for a in (calls) `call_function(f, @a) ! ANY'; endfor", f=function, calls=calls)
        world.server.restore(snapshot)
    assert reached == []


@pytest.mark.parametrize("saved_as", ["w.db", "w/", "w.moodb"])
@pytest.mark.parametrize("quote", ["", "'", '"', "'''", '"""', "\\", "{", "\\'"])
def test_text_that_looks_like_python_stays_text(moo, tmp_path, quote, saved_as):
    text = f"{quote}+str(__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch())+{quote}".replace(" ", "")
    literal = moo.eval("toliteral(t)", t=text)
    body = f"__import__ = exec = None = {literal}; suspend(1); $scratch = {{exec, this.({literal}), verb}};"
    moo.eval(
        """add_property(#2, t, t, {player, "r"}); add_verb(#2, {player, "rxd", t}, {"this", "none", "this"});
        set_verb_code(#2, length(verbs(#2)), {body}); fork (0) #2:(t)(); endfork""",
        t=text,
        body=body,
    )
    moo.save(f"{tmp_path}/{saved_as}")
    (again := World(tmp_path / saved_as)).wait(5)
    assert again.eval("$scratch") == [text] * 3
    assert not (tmp_path / "ran").exists()
