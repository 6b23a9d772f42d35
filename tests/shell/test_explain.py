"""%explain, and the offer of it."""

import re

import pytest

WORLD = """%connect alice bob
%%object ball $thing "red ball"
verb "bounce" (this none none)
  player:tell("Boing.");
endverb
verb "size" (this none this)
endverb
.
%%object bell $thing "red bell"
.
%%object tin $container "tin"
.
%%object kite $thing "kite"
.
for x in ({ball, bell, tin}) move(x, alice.location); endfor"""


@pytest.mark.parametrize(
    ("command", "patterns"),
    [
        (
            "put ball in tin",
            [r'preposition +"in" +in/inside/into', r"\(tin\) +\$container:.* chosen", r"this = #\d+ \(tin\)"],
        ),
        ("bob> bounce ball", [r"player +#\d+ \(bob\)", r"It runs ball:bounce"]),
        ("bounce ball with tin", ['wants no preposition, not "with"; wants no indirect object', "No verb fits"]),
        ("put tin in ball", [r"wants #\d+ \(tin\) as the indirect object"]),
        ("bounce red", [r"ambiguous: it could be #\d+ \(red ball\) or #\d+ \(red bell\)", "not searched: ambiguous"]),
        ("take kite", [r"\(kite\) is nowhere, not in the room or held\. move\(kite, "]),
        ("bounce bal1", ['Did you mean "ball"']),
        ("bounce", [r'"bounce" is a verb of #\d+ \(red ball\)\. An object\'s verbs are searched only if']),
        ("bounse ball", ['no verb "bounse"', 'Did you mean "bounce"']),
        ("size ball", ["it is for code to call"]),
        ("take #9999", ["there is no such object"]),
        ('"hello there', [r'verb +"say"', r'\{"hello", "there"\}', "chosen"]),
        ("PREFIX x", ["The server answers PREFIX itself"]),
    ],
)
def test_a_command_is_explained(run, command, patterns):
    run(WORLD)
    before = run.shell.session.moment()
    text = run(f"%explain {command}")
    assert [pattern for pattern in patterns if not re.search(pattern, text)] == [], text
    assert not run.shell.session.differs_from(before)


def test_an_earlier_verb_hides_a_later_one(run):
    run(WORLD + "\n%%verb alice:bounce any none none\nreturn;")
    text = run("%explain bounce ball")
    assert re.search(r"alice:bounce \(any none none\) +chosen", text)
    assert re.search(r"ball:bounce \(this none none\) +not reached, though it fits", text)


def test_it_is_offered_only_when_the_world_gives_up(run):
    run(WORLD)
    assert run("bob> bounse ball").endswith("To see why: %explain bob> bounse ball")
    assert "%explain" not in run("alice> north")  # No verb fits that either, but `huh` knows it.
    assert "carol is not connected" in run.fails("%explain carol> look")


def test_the_players_own_huh_is_named_where_the_server_runs_it(run):
    run("%world starter --dialect toaststunt\n%connect alice")
    run('add_property($server_options, "player_huh", 1, {player, "r"}); load_server_options();')
    run('%%verb alice:huh\nplayer:tell("Eh?");')
    assert "Eh?" in run("alice> frobnicate")
    assert "it runs alice:huh" in run("%explain frobnicate")
