"""The mistakes that students make in their first lessons each get the right hint."""

import pytest


@pytest.mark.parametrize(("cell", "hint"), [
    ("lamp.lit", "If an earlier cell should, run that first."),
    ("%%verb lamp:rub\nreturn 1;", "run that first"),
    ("'1 / 0 ! E_DIV => 0'", "open with a backquote"),
    ("`1 / 0 ! E_DIV => 0`", "close with an apostrophe"),
    ("x = 'Hello!';", "double quotes"),
    ("for i in (1..3) endfor", "for i in [1..10]"),
    ('for letter in ("word") endfor', "[1..length(text)]"),
    ("fork 5\nendfork", "fork (60)"),
    ("while (0)\nend", "Say what it ends"),
    ("x = {}; x.append(1);", "items = {@items, x}"),
    ("x = {1}; x[2] = 5;", "does not make a list longer"),
    ("player:tell(No genie);", "Text goes in double quotes"),
    ("super();", "pass(@args)"),
    ("this.name", "only inside one of its verbs"),
    ('player:announce("Hello")', "Its .location, #26 (The Courtyard), has one."),
    ('"ha" * 3', "does not repeat"),
    ('"4" * 3', "toint()"),
    ("%%object a $thing\nmove(a, here);", "only a period"),
    ("%%object a $thing\nlit = 1;", "A property is set as in"),
    ('%%verb $thing:f\n"a" + "b";\n.\n%assert $thing:f() == "ab"', "without a `return`"),
    ("moolab solutions 2", "for a terminal"),
    ("!moolab solutions 2", "for a terminal"),
])  # fmt: skip
def test_hints(run, cell, hint):
    assert hint in run.fails(cell)


@pytest.mark.parametrize(("cell", "hint"), [
    ("x = 1;\n%wait 1\nlamp.lit", "run that first"),
    ("x = {1}; x[2] == 5", "make a list longer"),
    ("$nothing.name", "inside one of its verbs"),
])  # fmt: skip
def test_hints_that_would_mislead_are_left_out(run, cell, hint):
    assert hint not in run.fails(cell)
