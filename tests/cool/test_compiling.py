"""What compile() reports, what code costs and how it is listed. Each expected value is COOLMUD 2.3's."""

import pytest


def said(cool, call, text):
    wizard = cool.connect("wizard")
    wizard.seen()
    count = cool.eval(call, text=text)
    *lines, summary = [" ".join(line.split()) for line in wizard.seen()]
    assert summary.startswith(f"{count} error(s).") and count == len(lines)
    return "; ".join(lines).replace("Variable not declared:", "no").replace("syntax error", "syntax")


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("foo bar;", "1: no foo; 1: syntax"),
        ("return 1 +;\nreturn 2 +;\nreturn x;", "1: syntax; 2: syntax; 3: no x"),
        ("x = 1;\nreturn 2 +;", "1: no x; 2: syntax"),
        ("x = y +;", "1: no y; 1: syntax"),
        ("if (1 +) return 1; endif", "1: syntax"),  # The stray `endif` comes too soon after to be reported.
        ("while (1) x; break;", "1: no x; 1: syntax"),
        ("var num; return x;", "1: syntax"),
        ("var a; a[1][2] = 1;\nreturn x;", "1: syntax; 2: no x"),
        ("return 1 ^ x;\nreturn y;", "1: syntax; 2: no y"),
    ],
)
def test_a_method_is_read_past_its_syntax_errors(cool, text, errors):
    assert said(cool, 'compile(#10, "m", text)', text) == errors


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("method a return 1 +; endmethod\nmethod b return x; endmethod", "1: syntax; 2: no x"),
        ("method a x; endmethod num b; method b y; endmethod", "1: no x; 1: syntax"),
        ("method a return 1 endmethod", "1: syntax"),
        ("num a, a; junk", "1: Variable multiply defined: a; 1: syntax"),
    ],
)
def test_and_so_is_an_object(cool, text, errors):
    assert said(cool, "compile(text)", f"object #10 parents #1; {text} endobject") == errors


@pytest.mark.parametrize(
    ("statement", "ticks"), [("", 4), ("tostr(1);", 8), ("{};", 7), ("this.name;", 9), ('this.("name")(1);', 11)]
)
def test_ticks_for_each_turn_of_a_loop(cool, statement, ticks):
    cool.define(f"""object #10 parents #1; num n; method n return n; endmethod
        method m for i in [1..99999] n = i; {statement} endfor endmethod endobject""")
    cool.connect("alice").type(";#10.m;")
    assert round(10_000 / cool.eval("#10.n")) == ticks


def test_an_unfinished_list_of_parents_still_counts(cool):
    assert said(cool, "compile(text)", "object #10 parents #1 junk; endobject") == "1: syntax"


def test_a_full_listing_brackets_a_splice_and_still_compiles(cool):
    cool.method("return {1, @args + 2};")
    assert (listing := cool.eval('#10.listing("m", 0, 1)')) == "return {1, (@(args + 2))};"
    assert cool.method(listing) == "{1, 2}"
