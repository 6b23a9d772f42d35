"""Every error teaches."""

import pytest


@pytest.mark.parametrize(
    ("cell", "hint"),
    [
        ("x += 1", "x = x + 1;"),
        ("x++;", "no ++"),
        ("// note", "/* like this */"),
        ("x = 1; # note", "/* like this */"),
        ("1 and 2", "as &&"),
        ("if x {", "condition goes in brackets"),
        ("if (x) {\n  return 1;\n}", "no braces"),
        ("x = 'text';", "double quotes"),
        ("x = “text”;", "curly quotes"),
        ("x =\u00a01;", "no-break space"),
        ("x = [1, 2];", "in braces"),
        ('x = ["a" -> 1];', "--dialect toaststunt"),
        ("x = 1\ny = 2", "ends with a semicolon"),
        ("if (1)\nelse if (2)\nendif", "The `if` on line 1 has no `endif`."),
        ("for x in (l)\nendif", "The `for` on line 1 has no `endfor`."),
        ("len({})", "length(x)"),
        ("lenght({})", "Did you mean length()?"),
        ("here.look()", "with a colon"),
        ("here:look;", "needs its brackets"),
        ("say hello", "> say hello"),
        ("zed> say hello there", "%connect zed"),
        ("%connect alice\nalice>say hello", "write: alice> say hello"),
        ("%connect alice\n%disconnect\nalice> say hello", "%connect alice"),
        ("%%verb $room:v\nreturn 1;\n> look", "only a period"),
        ("%%verb $room:v\nreturn 1;\n%connect alice", "only a period"),
        ("%connect alice\n%%object a $thing\nalice> take a", "only a period"),
        ("if (1)\n%wait 5\nendif", "inside a block"),
        ('"hello', '> "hello'),
        (":waves", "> :waves"),
        ("%%object a $thing\nlocation: here\nverb kick (this none none)\nendverb\n.\nkick a", "> kick a"),
        (".program me:v", "> .program me:v"),
        ("%connect alice\nalice>look", "write: alice> look"),
        ("zed> look", "%connect zed"),
        ("look", "> look"),
        ("%connect alice\nnorth", "> north"),
        ("help", "%help"),
        ("undo", "%undo"),
        ("@create $thing named ball\nball.name", "ball = #"),
        ("$nope", "Did you mean $note?"),
        ("wait 60", "%wait 60"),
        ("?here", "here?"),
        ("?", "%help"),
        ('%%object a $thing\ndescription = "x";', "property description ="),
        ("%%object a $thing\nproperty n = 1 + 2;", "is a literal"),
        ('%%object a "big box"', "is a string, not an object.\nUsage: %%object NAME PARENT"),
        ("1;\n2;\n%show 1 / 0", "Cell, line 3:"),
        ("%wait 5 fortnights", "not a length of time"),
        ('{"灯籠", 1 / 0}', "1 / 0}\n             ^^^^^"),
        ("{1}[0]", "counts from 1"),
        ("{1}[2]", "has 1 item"),
        ("here.descripton", 'Did you mean "description"?'),
        ("here:anounce()", 'Did you mean "announce"?'),
        ("here.announce", "with a colon"),
        ('"a" + 1', 'a string ("a") and an integer (1)'),
        ("1 + 1.0", "tofloat()"),
        ("{1} + 2", "{@items, item}"),
        ("True", "use 1 and 0"),
        ("room", "Did you mean $room?"),
        ("#-1.name", "no object at all"),
        ('index("a", 1)', "Argument 2 of index()"),
        ("{a, b} = {1}", "takes 2"),
        ('add_verb($room, {me, "rd", "v"}, {"this", "none", "this"}); here:v()', "x bit"),
        ("n = 1;\n%%verb $room:v\nreturn n;\n.\nhere:v()", "verbs do not see those"),
    ],
)
def test_hints(run, cell, hint):
    assert hint in run.fails(cell)


def test_an_error_shows_the_authors_line(run):
    run("%%verb $room:v\n/* a comment */\n\nreturn this.descripton;")
    assert run.fails("1;\n$room:v()").splitlines()[:5] == [
        "$room:v, line 3:  Property not found (E_PROPNF)",
        "    return this.descripton;",
        "           ^^^^^^^^^^^^^^^",
        "... called from Cell, line 2",
        "    $room:v()",
    ]


def test_a_refusal_names_the_owner_the_programmer_and_the_bit(run):
    text = run.fails('%as alice\n$room.description = "x"')
    assert all(part in text for part in ("is owned by", "(Wizard)", "Its w bit", "permissions of", "(alice)"))


def test_an_error_in_a_players_fork_reaches_the_author(run):
    run("%connect alice\n%%verb $room:boom none none none\nfork (5) {}[1]; endfork\n.\nalice> boom\n%disconnect")
    assert "), line 1:  Range error (E_RANGE)\n    fork (5) {}[1]; endfork" in run("%wait 5")


def test_the_eval_commands_own_frames_are_left_out(run):
    run("%connect alice")
    explained = [line for line in run("alice> ;1 / 0").splitlines() if not line.startswith("alice:")]
    assert "Division by zero (E_DIV)" in explained[1]
    assert not any("called from" in line for line in explained)


def test_runaway_recursion_is_folded(run):
    text = run.fails("%%verb $room:r\nreturn this:r();\n.\nhere:r()")
    assert "48 more times" in text
    assert len(text.splitlines()) < 12


@pytest.mark.parametrize("command", ["@program", "> .program"])
def test_a_pasted_verb_that_does_not_compile_is_explained(run, command):
    text = run(f"%connect alice\n@verb me:v this none this\n{command} me:v\nx = 1;\nx += 1;\n.")
    assert "alice: Line 2:  syntax error" in text
    assert "Line 2:  Syntax error\n    x += 1;\n       ^" in text and "x = x + 1;" in text


def test_cell_code_gets_only_the_compilers_messages(run):
    run("%connect Wizard")
    assert run('set_verb_code($room, 1, {"x += 1;"})') == '=> {"Line 1:  syntax error"}'


@pytest.mark.parametrize("cell", ["list = {1};", "%%object obj $thing", "for str in ({1}) endfor"])
def test_hiding_a_types_name_from_later_cells_is_mentioned_once(run, cell):
    assert "is also MOO's constant" in run(cell)
    assert "constant" not in run(cell) + run("typeof(1) == INT")


@pytest.mark.parametrize("cell", ["zed", "%show look", "look?", "%wait look"])
def test_only_a_command_alone_on_its_line_is_offered_as_one(run, cell):
    assert "player's command" not in run.fails(cell)
