"""The steps of parsing a command, which explain it without running it."""

import pytest

from moo_engine import Obj
from moo_engine.world.command_parser import candidates, find_verb, match_object, parse_command, split_words

ALICE = Obj(4)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("  a  b ", ["a", "b"]),
        ('a "b c"d e', ["a", "b cd", "e"]),
        (r"a\ b \"c", ["a b", '"c']),
        ('a "" b', ["a", "", "b"]),
        ('a "b c', ["a", "b c"]),
        ("a\\", ["a"]),
        ("a\tb", ["a\tb"]),
    ],
)
def test_words(line, words):
    assert split_words(line) == words


@pytest.mark.parametrize(
    ("name", "number"),
    [("", -1), ("ME", 4), ("here", 2), ("#1", 1), ("#99", -3), ("#1x", -3), ("#" + "9" * 5000, -3), ("GRÜ", 8),
     ("lamp", 9), ("lam", -2), ("nothing", -3)],
)  # fmt: skip
def test_matching(moo, name, number):
    moo.eval('for name in ({"Grüße", "lamp", "lampshade"}) o = create(#1); o.name = name; move(o, #2); endfor')
    assert match_object(moo.server.db, ALICE, name) is Obj(number)


def test_candidates_come_in_search_order_and_say_what_does_not_fit(moo):
    moo.eval("""
        add_verb(#4, {#3, "", "poke"}, {"none", "none", "none"});
        add_verb(#2, {#3, "", "p*oke"}, {"any", "with", "this"});
        add_verb(#5, {#3, "", "poke"}, {"this", "none", "none"});
    """)
    db = moo.server.db
    command = parse_command(db, ALICE, "poke bob")
    assert [(each.role, each.misfits) for each in candidates(db, command)] == [
        ("player", ("dobj",)),
        ("location", ("preposition", "iobj")),
        ("dobj", ()),
    ]
    assert find_verb(db, command).this is Obj(5)


def test_commands_follow_changes_to_verbs_and_undo(moo):
    def definer():
        found = find_verb(moo.server.db, parse_command(moo.server.db, ALICE, "poke"))
        return found and found.verb.definer.number

    moo.eval('add_verb(#4, {#3, "", "other"}, {"none", "none", "none"})')
    before = moo.server.snapshot()
    assert definer() is None
    moo.eval('add_verb(#1, {#3, "", "poke"}, {"none", "none", "none"})')
    assert definer() == 1
    moo.eval('o = create(#1); add_verb(o, {#3, "", "p*oke"}, {"none", "none", "none"}); chparent(#4, o);')
    assert definer() == 8
    moo.server.restore(before)
    assert definer() is None
