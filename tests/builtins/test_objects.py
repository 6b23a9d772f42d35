"""Objects, properties and verbs: corner cases, and the causes that errors carry."""

import pytest

from moo_engine.api import MooException
from moo_engine.syntax.program import Program
from moo_engine.values.literals import to_literal

SETUP = """
    a = create(#1); b = create(a); c = create(b);
    add_property(a, "size", 1, {#4, "r"});
    add_verb(a, {#3, "rxd", "l*ook"}, {"this", "none", "this"});
"""


def with_verb(name, code):
    return f'set_verb_code(a, add_verb(a, {{#3, "rxd", "{name}"}}, {{"this", "none", "this"}}), {{"{code}"}});'


@pytest.mark.parametrize(
    ("source", "literal"),
    [
        ('set_verb_args(a, 1, {"ANY", "\\"o\\\\n\\"", "none"}); verb_args(a, "lo")[2]', '"on top of/on/onto/upon"'),
        ('set_verb_args(a, 1, {"any", "out  of", "none"}); verb_args(a, 1)[2]', '"out of/from inside/from"'),
        ('`set_verb_args(a, 1, {"any", "out\tof", "none"}) ! ANY\'', "E_INVARG"),
        ('`verb_info(a, "0") ! ANY\'', "E_VERBNF"),
        ('add_property(#7, "support_numeric_verbname_strings", 1, {#3, ""}); verb_info(a, "0")[3]', '"l*ook"'),
        ('`add_property(a, "x", 0, {#3, "r", "y"}) ! ANY\'', "E_TYPE"),
        ('`add_property(a, "x", 0, {#3, "q", "y"}) ! ANY\'', "E_INVARG"),
        ('set_property_info(a, "size", {#5, "w", "SIZE"}); {properties(a), property_info(c, "size")}',
         '{{"SIZE"}, {#4, "r"}}'),
        ('b.size = 2; set_property_info(b, "size", {#5, "w"}); recycle(b); {c.size, property_info(c, "size")}',
         '{1, {#4, "r"}}'),
        ("{object_bytes(c), object_bytes(a)}", "{113, 172}"),
        ("move(b, a); move(c, a); recycle(a); {b.location, c.location}", "{#-1, #-1}"),
        (with_verb("exitfunc", "$scratch = {@$scratch, args[1], callers(1)[1][6]};")
         + "$scratch = {}; move(b, a); move(c, a); recycle(a); $scratch", "{#9, 2, #10, 2}"),
        (with_verb("recycle", "this:recycle();") + "{`recycle(c) ! ANY', valid(c)}", "{E_MAXREC, 0}"),
        (with_verb("accept", "recycle(args[1]); return 1;") + "move(c, a); a.contents", "{}"),
    ],
)  # fmt: skip
def test_operations(moo, source, literal):
    assert to_literal(moo.eval(SETUP + source)) == literal


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('add_property(c, "SIZE", 0, {#3, ""})', "#8 already defines"),
        ('add_property(#1, "size", 0, {#3, ""})', "#8 already defines"),
        ('delete_property(c, "size")', "from #8"),
        ('d = create(#1); add_property(d, "size", 0, {#3, ""}); chparent(d, c)', '"size"'),
        ("set_task_perms(#4); move(#4, a)", "#8 has no accept verb"),
        ('match("a", "a^")', '"%^"'),
    ],
)
def test_errors_say_why(moo, source, reason):
    with pytest.raises(MooException) as raised:
        moo.eval(SETUP + source)
    subject, sentence = raised.value.failure.error.cause
    assert subject == "because"
    assert reason in sentence


def test_a_verb_keeps_its_authors_text(moo):
    record = moo.server.db.objects[moo.eval(SETUP + 'set_verb_code(a, 1, {"/* why */", "return  1;"}); a')]
    assert record.verbs[0].program.source == "/* why */\nreturn  1;"
    assert moo.eval("verb_code(a, 1)") == ["return 1;"]


def test_a_stored_verb_that_does_not_parse_lists_as_it_was_stored(moo):
    record = moo.server.db.objects[moo.eval(SETUP + "a")]
    record.verbs[0].program = Program("if (\n  oops", moo.server.dialect.syntax, stored=True)
    assert moo.eval("verb_code(a, 1)") == ["if (", "  oops"]
