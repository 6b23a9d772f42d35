"""%assert and %%test."""

import socket
import threading

import pytest


@pytest.mark.parametrize("claim", ["1", '"Lamp" == "LAMP"', "2 in {1, 2}", "!lamp.lit && 1 < 2;", "0 || 1"])
def test_a_true_assertion_is_silent(run, claim):
    assert run(f"%assert {claim}") == ("", "", None)


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        ("(1 + 1) * 2 == 5", ["Line 2:", "left side is 4", "right side is 5"]),
        ("lamp.location == lamp", ["(brass lamp)"]),
        ("lamp.lit", ["lamp.lit is 0"]),
        ("lamp", ["lamp is #", "valid()"]),
        ("E_PERM", ["is E_PERM"]),
        ('!"x"', ['"x" is "x"']),
        ("1 && 3 < 2 && 1 / 0", ["left side is 3"]),
        ("1 == 1.0", ["never equals a float"]),
        ("{1, 2, 3, 4} == {1, 2, 9, 4}", ["item 3: 3 and 9"]),
        ('1 < "a"', ["cannot be compared"]),
        ("lamp.lti == 1", ["line 2", "E_PROPNF"]),
        ("lamp.lit = 1", ["Write =="]),
        ("0; 1", ["one expression"]),
        ("1 +", ["Line 2:  Syntax error"]),
    ],
)
def test_a_false_assertion_shows_why(run, claim, parts):
    error = run(f"x = 0;\n%assert {claim}").error
    assert [part for part in parts if part not in error] == []


def test_each_side_is_evaluated_once(run):
    assert "left side is 1\n    right side is 11" in run("n = 0;\n%assert (n = n + 1) == (n = n + 10)").error
    assert run("n").value == "11"


@pytest.mark.parametrize(
    "body",
    [
        "alice> light lamp\n  bob: alice lights the lamp.\n%assert lamp.lit\n%wait 60\n  alice~ .*gutters out.",
        "alice> light lamp\n@wait 59\n  bob: <nothing>",
        'bob:tell("a");\nbob:tell("b ")\n  bob: a\n  bob: b\n  alice: <nothing>',
        "for n in [1..5]\n  bob:tell(n);\nendfor\n  bob: 1\n  bob: <any lines>\n  bob: 3\n  bob: <any lines>",
        'bob:tell("");\n  bob:',
        "alice> kick lamp\n  alice~ .*Division by zero\n  alice: <any lines>",
        'alice> rub lamp\n  alice: Your wish?\n  alice: <any lines>\n"BEGIN HIDDEN TESTS";\nrain\n  alice: You wish for rain.',
        '# why\nalice> light lamp\n"BEGIN HIDDEN TESTS";\n  bob: alice lights the lamp.\n"END HIDDEN TESTS";',
        '%connect carol\ncarol:tell("hi");\n  carol: hi',
        "boot_player(bob);\n  bob: <any lines>\n  bob: <closed>",
        "Wizard> look\n  Wizard: <any lines>",
        "1 + 1",
        "lamp.lit == 0 || raise(E_INVARG);",
        "t = task_id(); suspend();\n%wait 1\nresume(t);",
        'bob:tell("a b");\n\xa0\xa0bob:\xa0a\xa0b',
    ],
)
def test_a_test_that_passes_says_one_line(run, body):
    shown, error, value = run(f"%%test it works\n{body}")
    assert (error, value) == ("", None)
    assert shown.startswith("Passed: it works (") and "\n" not in shown


@pytest.mark.parametrize(
    ("body", "part"),
    [
        (
            "alice> light lamp\n  bob: Lit.",
            "Line 2:  alice> light lamp\n(- expected, + seen)\n- bob: Lit.\n+ bob: alice",
        ),
        ("alice> light lamp\n  bob: <nothing>", "+ bob: alice lights the lamp."),
        ("alice> light lamp\n  bob: ALICE lights the lamp.", "- bob: ALICE"),
        ("alice> light lamp\n  bob~ lights", "- bob~ lights"),
        ("x = 1;\n  bob: Hello", "+ bob: <nothing>"),
        ('bob:tell("a"); bob:tell("b");\n  bob: a', "  bob: a\n+ bob: b"),
        ('bob:tell("a");\n  bob: a\n  bob: <any lines>\n  bob: a', "- bob: a"),
        ("alice> lihgt lamp\n%assert lamp.lit", "Line 3:  Assertion failed"),
        ("alice> lihgt lamp\n%assert lamp.lit", "alice: I don't understand that."),
        ("alice> kick lamp", "Division by zero"),
        ("alice> kick lamp\n  alice: <any lines>", "Division by zero"),
        ("fork (5) 1 / 0; endfork\n%wait 5", "Division by zero"),
        ("x = 1 / 0;", "Cell, line 2:  Division by zero"),
        ("x = ;", "Line 2:  Syntax error"),
        ("alice> look\n  bbo: <nothing>", "bbo is not connected"),
        ("alcie> look", "Line 2:  alcie is not connected, and so cannot type.\nDid you mean alice?"),
        ("  bob: <nothing>", "Nothing has happened yet"),
        ("alice> look\n  alice~ (", "not a regular expression"),
        ("%save out.db", "%save cannot be used inside a test"),
        ("", "nothing in this test"),
        ("# To do.", "nothing in this test"),
        ("alice> light lamp\nlamp.lit == 0", "Line 3:  Nothing checks this comparison"),
        ("for i in [1..2]\n  i < 1 && i > 5;\nendfor", "Line 3:  Nothing checks this comparison"),
        ("alice> kick lamp\n  alice~ .*\n  alice: <any lines>", "Division by zero"),
        ("alice> rub lamp\nalice: Your command?", "- alice: Your command?"),
        ("alice> light lamp\n  bob: <nothing>\n  bob: alice lights the lamp.", "Line 4:  bob cannot see both"),
        ("x = 1;\n%wait 1\nsuspend(); raise(E_PERM);\n%assert x", "Line 4:  This code is still waiting"),
        ("t = task_id(); suspend(); 1 / 0;\n%wait 1\nresume(t);", "Division by zero"),
        ("%%test another", "a period ends a test"),
    ],
)
def test_a_test_that_fails_says_why(run, body, part):
    shown, error, _ = run(f"%%test it works\n{body}")
    assert error.startswith("Test failed: it works\n") and part in error
    assert shown == ""


@pytest.mark.parametrize(
    "body",
    [
        "while (1) endwhile",
        "while (1) suspend(0); endwhile",
        "while (1) suspend(1); endwhile",
        "while (1) `1 / 0 ! ANY'; endwhile",
        "fork (0) while (1) suspend(0); endwhile endfork",
        "fork (0) while (1) suspend(1); endwhile endfork\n%wait 1y",
        "%%verb lamp:spin this none none\nwhile (1) endwhile",
        '%assert eval("while (1) endwhile")',
    ],
)
def test_an_endless_loop_fails(run, body):
    setup, body = (body, "alice> spin lamp") if body.startswith("%%") else ("", body)
    run(setup)
    assert "ran out of ticks" in run(f"%%test --ticks 50000\n{body}").error
    assert run("n = 0; for i in [1..60000] n = n + 1; endfor return n;").value == "60000"


def test_there_is_a_limit_by_default(run):
    assert "3,000,000 ticks" in run("%%test\nwhile (1) endwhile").error


@pytest.mark.parametrize("ending", ["", "%assert 0"])
def test_all_is_taken_back(run, ending):
    state = "{lamp.lit, lamp.name, x, time(), max_object(), queued_tasks(), connected_players()}"
    run('x = {1};\nlamp.name = "lamp";')
    before = run(state).value
    body = "alice> light lamp\nx[1] = 2; y = create($thing);\n%connect carol\n%disconnect bob\n%as alice\n%wait 5"
    assert bool(run(f"%%test\n{body}\n{ending}").error) == bool(ending)
    assert run(state).value == before
    assert "E_VARNF" in run("y").error
    assert run("%undo\nlamp.name").value == '"brass lamp"'  # The test was no step of its own.


def test_real_players_see_nothing_of_a_test(open_cells, lamp_script, tmp_path):
    run = open_cells()
    run(lamp_script)
    run(f"alice> light lamp\n%serve 0 --store {tmp_path}/lamp.moodb")
    with socket.create_connection(("127.0.0.1", run.shell.session.tcp.port), timeout=30) as client:
        lines = client.makefile()
        client.sendall(b"create dave secret\r\nsay ready\r\n")
        next(line for line in lines if "ready" in line)
        run("")
        test = "%%test\n%wait 60\n  bob: The lamp gutters out.\nalice> say secret\nrecycle(lamp);"
        assert run(test) == ("Passed: the test on line 1 (1 check)", "", None)
        run("alice> say after")
        assert "after" in next(line for line in lines if "alice" in line or "gutters" in line)
        assert "Shutting down" not in run("%serve stop").shown  # The simulated players stay.
        assert any("Shutting down" in line for line in lines)
    assert run("{valid(lamp), lamp.lit}").value == "{1, 1}"


def test_a_test_can_be_interrupted(run):
    threading.Timer(0.1, run.shell.interrupt).start()
    assert run("%%test --ticks 2000000000\nlamp.lit = 1; while (1) endwhile").error == "Interrupted."
    assert run("lamp.lit").value == "0"


def test_cool_is_tested_in_the_same_way(open_cells):
    run = open_cells("cool")
    run("%connect alice bob\nx = 3;")
    assert "left side is 4" in run("%assert x == 3 && x + 1 == 5").error
    assert "x - 3 is 0" in run("%assert x - 3").error
    assert run("%%test\nalice> say hi\n  bob~ .*hi.*").shown.startswith("Passed")


def test_linked_servers_are_taken_back_too(open_cells):
    run = open_cells("cool")
    counter = "object Counter\nnum n = 0;\nmethod bump\nn = n + 1;\nreturn n;\nendmethod\nendobject"
    assert not run(f"%server east\n{counter}").error
    bump = f"{run('Counter').value}@east.bump"
    assert run(f"%server west\n%%test\n%assert {bump} == 1\n%link east down").error == ""
    assert run(bump).value == "1"
