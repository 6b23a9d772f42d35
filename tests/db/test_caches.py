"""Whatever changes, running code sees through the caches what it would see without them."""

import random

import pytest

from moo_engine import World
from moo_engine.values.literals import to_literal
from moo_engine.values.types import Hidden, Obj, numbered

CHANGES = [
    *["o.(p) = n"] * 4,
    *["move(o, other)", "clear_property(o, p)", "add_property(o, p, n, {who, bits})", "chparent(o, other)"] * 2,
    "things[n] = create(other, who)",
    "recycle(o); things[o in things] = create(#1)",
    "move(o, #-1)",
    "delete_property(o, p)",
    "set_property_info(o, p, {who, bits})",
    'set_property_info(o, p, {who, bits, {"a", "b"}[n % 2 + 1]})',
    "o.name = tostr(n)",
    "o.owner = who",
    "o.r = n % 2",
    "#4.wizard = n % 2",
    'set_verb_code(o, add_verb(o, {who, "rxd", p}, {"this", "none", "this"}), {tostr("return {", n, ", `pass() ! ANY\'};")})',
    "delete_verb(o, p)",
]
# Each value is written back, so that the tables for writing are filled and tried too.
LOOK = """
set_task_perms(args[1]);
seen = {};
for o in (args[2])
  seen = {@seen, o.name, o.owner, o.location, o.contents, o.r, `o.a ! ANY', `o.b ! E_PROPNF, E_PERM => 0', `o:a() ! ANY'};
  for p in ({"A", "b"})
    seen = {@seen, `o.(p) ! ANY', `o:(p)() ! ANY', `is_clear_property(o, p) || (o.(p) = o.(p)) ! ANY'};
  endfor
endfor
return seen;
"""


@pytest.mark.parametrize("dialect", ["lambdamoo", "toaststunt"])
def test_caches_follow_every_change(dialect):
    choose = random.Random(1).choice
    changes = [*CHANGES, *["chparents(o, {other, things[n]})"] * 2 * (dialect == "toaststunt")]
    worlds = [World("minimal", dialect=dialect) for _ in range(2)]
    for world in worlds:
        world.eval("create(#1); create(#1); things = {}; for i in [1..6] things = {@things, create(#1)}; endfor")
        for name, code in (
            ("look", LOOK),
            *enumerate(
                f"{{things, o, other, p, n, who, bits}} = args; try {each}; except (ANY) endtry return things;"
                for each in changes
            ),
        ):
            add = 'set_verb_code(#0, add_verb(#0, {player, "rxd", name}, {"this", "none", "this"}), code)'
            assert world.eval(add, name=f"v{name}", code=code.split("\n")) == []
    for _ in range(500):
        places, who = [choose(range(1, 7)) for _ in range(3)], choose(["player", "#4", "#5"])
        given = 'things[{}], things[{}], "{}", {}'.format(*places[:2], choose("aAb"), places[2])
        change = (
            f'things = #0:v{choose(range(len(changes)))}(things, {given}, {who}, "{choose(["", "r", "rw", "rc"])}");'
        )
        seen = []
        for world in worlds:
            world.eval(change)
            worlds[1].server.db.caches.forget_all()
            seen.append(to_literal(world.eval("{#0:vlook(player, things), #0:vlook(#4, things)}")))
        assert seen[0] == seen[1], change


def test_long_contents_stay_true(moo):
    fill = "box = create(#1); for i in [1..60] move(create(#1), box); n = n + length(box.contents); endfor"
    empty = "while (box.contents) move(box.contents[1], #-1); n = n + length(box.contents); endwhile"
    assert moo.eval(f"n = 0; {fill} {empty} n") == 60 * 60


def test_numbers_that_nothing_holds_are_dropped():
    held, hidden = [Obj(10**12 + number) for number in range(5)], Hidden.at(7)
    made = 100_000 + 4 * len(Obj._instances)
    for number in range(made):
        numbered(-(10**12) - number)
    assert len(Obj._instances) < made * 0.7
    assert all(each is Obj(each.number) for each in held)
    assert Hidden.at(7) is hidden is not Obj(hidden.number)
