"""Playing line by line, and keeping what was played; and hints for players' lines."""

import pytest

from moo_engine.views.ansi import coloured
from tests.cells import LAMP


def play(run, *lines):
    run(LAMP.partition("alice> ")[0])
    for line in "%play alice", *lines:
        run(line)


def test_play_becomes_a_test_that_passes_and_can_fail(run):
    play(run, "take lamp", "light lamp", "%wait 60", "bob> @quit")
    test = run("%play --test").partition("\n")[2]
    assert "%wait 60\n" in test and "  bob: alice lights the lamp." in test and "  bob: <closed>" in test
    assert "Passed" in run(test)
    run('lamp.name = "torch";')
    assert "Test failed" in run.fails(test)


def test_a_line_that_looks_like_a_tests_own_words_is_expected_as_it_is(run):
    run('%connect alice\nalice.location.description = {"<nothing>", "a\x1b[31m (red)", ""};\n%play alice')
    run("look")
    assert "Passed" in run(run("%play --test").partition("\n")[2])


def test_play_is_not_taken_back_over_other_changes(run):
    play(run, "take lamp", "%play", "lamp.lit = 5;")
    assert run("%play --cell").endswith("has not been taken back.\n%connect alice bob\nalice> take lamp")
    assert run("{lamp.lit, lamp.location == alice}") == "=> {5, 1}"
    assert "Nothing has been played" in run.fails("%play --cell")


def test_a_prompt_is_announced_once(run):
    run(LAMP)
    run("%%verb alice:x this none this\nreturn 0;")
    said = [run(f"alice> {line}") for line in ("@program me:x", "a = 1;", "return a;", ".")]
    assert ["is being asked" in each for each in said] == [True, False, False, False]


@pytest.mark.parametrize(
    ("setup", "line", "hint"),
    [
        ("alice.ownership_quota = 0;", 'alice> @dig "Cave"', "alice.ownership_quota = 50;"),
        ("", 'alice> @dig down to "Cave"', ".owner = alice;"),
        ('%%object pot $thing "cauldron"\n.\nmove(pot, alice.location);', "sniff cauldron", "alice> sniff cauldron"),
        ("", "%assert 0.1 + 0.2 == 0.3", "left side is 0.30000000000000004"),
        ("", "sniff cauldron", "alice> sniff cauldron"),
    ],
)
def test_a_hint_says_what_to_do(run, setup, line, hint):
    run(f"%connect alice\n{setup}")
    assert hint in run.attempt(line)


def test_an_exit_that_is_made_but_refused_gets_a_hint(run):
    run("%connect alice")
    answer = "Exit #9 created. I couldn't add #9 as an exit here."
    run(f'%%verb alice:@dig any any any\nplayer:tell("{answer}");')
    assert ".owner = alice;" in run("alice> @dig down to Cave")


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("a\x1b[31mb\x1b[0mc", [("a", ""), ("b", "red"), ("c", "")]),
        ("\x1b[1ma\x1b[44;92mb\x1b[39mc\x1b[md", [("a", "strong"), ("b", "green"), ("c", "strong"), ("d", "")]),
        ("\x1b[38;5;21ma\x1b[48;2;31;0;0mb\x1b[38;2;250;240;0mc", [("a", "blue"), ("b", "blue"), ("c", "yellow")]),
        ("\x1b[2Ja\x1b[38m", [("\x1b[2Ja", "")]),
    ],
)
def test_colour_codes_become_styles(text, spans):
    assert [span[:2] for span in coloured(text)] == spans
