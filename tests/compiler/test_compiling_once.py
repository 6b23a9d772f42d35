"""No code is compiled over and over."""

import pytest

from moo_engine import World
from moo_engine.compiler.emit import function
from tests.cells import Cells


@pytest.fixture
def compiled(monkeypatch, cache_folder):
    """The text of each Python function that is made."""
    texts = []

    def recording(text, *rest, **options):
        texts.append(text)
        return compile(text, *rest, **options)

    monkeypatch.setattr(function, "compile", recording, raising=False)
    return texts


def test_ten_times_the_suspensions_make_about_ten_times_the_code(moo, compiled):
    sizes = []
    for count in 30, 300:
        compiled.clear()
        assert moo.eval("x = 0; " + "x = x + 1; suspend(1); " * count + "x") == count
        sizes.append(len("".join(compiled)))
    assert sizes[1] < 15 * sizes[0]


@pytest.mark.parametrize("bits", ["rxd", "rx"])
def test_a_long_verb_keeps_its_values_and_its_caller_from_part_to_part(moo, bits):
    step = "l = {@l, 1 + this:one() + (suspend(1) || 1)};"
    define = 'add_verb(#2, {player, bits, name}, {"this", "none", "this"}); set_verb_code(#2, name, lines);'
    moo.eval(define, bits=bits, name="one", lines=["return length(callers()) > 1;"])
    moo.eval(define, bits=bits, name="v", lines=["l = {};", *[step, *["x = this:one();"] * 30] * 4, "return l;"])
    assert moo.eval("{0, #2:v()}") == [0, [3] * 4]


@pytest.mark.parametrize("name", ["w.moodb", "w/", "w.db"])
def test_saved_tasks_share_their_program(moo, tmp_path, compiled, name):
    code = 'for i in [1..20] fork (0) suspend(9); #2.name = tostr(#2.name, "."); endfork endfor'
    moo.eval(f'#2.name = ""; {code}')
    moo.save(f"{tmp_path}/{name}")
    world = World(f"{tmp_path}/{name}")
    compiled.clear()
    world.wait(9)
    assert len(compiled) == 1 and world.eval("#2.name") == "." * 20


def test_observing_again_compiles_no_verb_again(compiled):
    run = Cells()
    run("%connect alice")
    cells = "%%trace\nalice> say hi", "alice> say hi"
    first = [*map(run, cells)]
    compiled.clear()
    assert [*map(run, cells)] == first and compiled == []
