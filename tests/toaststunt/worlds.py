"""A world that holds everything that format 17 adds, and how to look it over."""

from tests.conftest import TESTS
from tests.reference import compare

CASES = TESTS / "worlds" / "cases-toast.db"

FURNISHINGS = """
info = {#3, "rc"};
left = create(#1); right = create(#1); gone = create(#1); both = create({right, left}); class = create($waif);
recycle(gone);
add_property(left, "l", 1, info); add_property(right, "k", 2, info); both.l = 3; move(both, #2);
add_property(class, ":first", "default", info); add_property(class, ":second", 0, info);
w = class:new(); inner = class:new(); anon = create({left, right}, 1);
w.second = [1 -> inner]; inner.first = anon; anon.name = "nameless"; anon.k = {anon};
add_property(#0, "both", both, info);
add_property(#0, "plain", ["Key" -> [#1 -> {true, false}], 1.5 -> E_INTRPT, 1 << 62 -> []], info);
add_property(#0, "held", {w, w, anon, dead = create(#1, 1)}, info);
recycle(dead);
add_property(left, "twice", "left", info); both.twice = "hidden"; add_property(right, "TWICE", "right", {#4, "r"});
add_verb(#0, {#3, "rxd", "newer"}, {"this", "none", "this"});
set_verb_code(#0, "newer", {"for v, k in ([1 -> 6]) return {k, ~v &. 3, args[^]}; endfor"});
add_property(#0, "later", 0, info);
add_verb(#0, {#3, "rxd", "forks"}, {"this", "none", "this"});
set_verb_code(#0, "forks", {"fork (0.25) suspend(0); endfork", "fork (1000) $later = args; endfork"});
"""

INSPECTION = """{w, twin, anon, dead} = $held;
return {$plain, parents($both), $both.l, $both.k, $both.last_move["source"], recycled_objects(), w == twin, w.first,
w.second[1].first == anon, anon.name, anon.l, anon.k == {anon}, parents(anon), typeof(dead), valid(dead),
#0:newer(7), $both.twice, delete_property(parent($both), "twice"), $both.twice,
add_property(parent($both), "twice", "right", {#4, "r"})};""".replace("\n", " ")

FINDINGS = (
    '{[4611686018427387904 -> [], 1.5 -> E_INTRPT, "Key" -> [#1 -> {true, false}]], {#11, #10}, 3, 2, #-1, {#12}, 1, '
    '"default", 1, "nameless", 1, 1, {#10, #11}, 12, 0, {1, 1, 7}, "right", 0, "hidden", 0}'
)


def reporting(code):
    """Statements that set `said` to the literal that `code` gives, or to its error."""
    body = compare.literal(code if code.endswith(";") else f"return {code};")
    error = 'tostr(toliteral(e[1]), ": ", e[2], e[3] ? " " + toliteral(e[3]) | "")'
    return f"try said = toliteral(eval({body})[2]); except e (ANY) said = {error}; endtry"


def answer(world, code):
    return world.eval(f"{reporting(code)} return said;")


def remote_answer(connection, code):
    connection.send(f';{reporting(code)} notify(player, said); notify(player, "<end>");')
    return connection.read_through("<end>", 20)[-1]
