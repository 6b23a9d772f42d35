"""A push never costs the server a live value, or leaves an object pointing at a stranger."""

import re

import pytest

pytestmark = pytest.mark.slow

PAIR = """%%object keeper $thing
property shop = 0;
.
%%object shop $room
property keeper = keeper;
property takings = 0;
verb "is_boss" (this none this)
  return args[1] == #2;
endverb
.
keeper.shop = shop;"""


def number(report):
    return re.search(r"#\d+(?=\.$)", report)[0]


def test_importing_again_after_a_pull_does_not_wipe_the_accounts(bench, port, tmp_path):
    (file := tmp_path / "bank.moo").write_text("object BANK\n  parent: THING\n  property accounts = {};\nendobject\n")
    run = bench().log_in(port)
    bank = number(run(f"%import {file}\n%push bank"))
    run.there(f'{bank}.accounts = {{{{"bob", 1.0 / 3.0}}}}')
    run("%pull bank")
    assert run.value("bank.accounts[1][2] == 1.0 / 3.0") == "1"
    assert "Nothing to send" in run(f"%import {file}\n%push bank --force")
    assert "--overwrite bank.accounts" in run("bank.accounts = {1};\n%push bank --force", fails=True)
    assert run.there(f"length({bank}.accounts[1])") == "2"


def test_objects_that_refer_to_each_other_survive_a_reopening_and_a_fresh_world(bench, port, tmp_path):
    run = bench().log_in(port)
    shop = number(run(f"{PAIR}\n%push shop"))
    run.there(f"{shop}.takings = 9")
    run(f"%save {tmp_path}/w.moodb")
    for again in bench(tmp_path / "w.moodb"), bench():
        again.log_in(port)(PAIR)
        again("%push shop --force\n%push keeper --force")
        facts = f"{shop}.keeper.shop == {shop}, {shop}.takings, {shop}:is_boss(#2), {shop}:is_boss(player)"
        assert again.there(f"{{{facts}}}") == "{1, 9, 1, 0}"


def test_a_rename_keeps_the_childrens_values_and_verbs_keep_their_order(bench, port):
    run = bench().lamp().log_in(port)
    lamp = number(run("%push lamp"))
    child = run.there(f"`player:_create({lamp}) ! E_VERBNF => create({lamp})'")
    run.there(f"{child}.lit = 4")
    run('set_property_info(lamp, "lit", {player, "rc", "glow"}); delete_verb(lamp, "light");')
    run("%%verb lamp:l*\nreturn 1;\n.\n%%verb lamp:light this none none\nreturn 2;")
    run("%push lamp")
    assert run.there(f"{{{child}.glow, verbs({lamp})}}") == '{4, {"l*", "light"}}'


def test_one_verb_is_pushed_again_and_again_to_an_object_that_is_there(bench, port):
    lamp, run = number(bench().lamp().log_in(port)("%push lamp")), bench().lamp().log_in(port)
    for result in "1", "2":
        run(f"%%verb lamp:count\nreturn {result};\n.\n%push lamp:count\n%%verb me:count\nreturn 3;\n.\n%push me:count")
        assert run.there(f"{{{lamp}:count(), player:count(), length(player.contents)}}") == f"{{{result}, 3, 1}}"


def test_a_name_that_cannot_be_made_becomes_a_number_and_comes_back(bench, port):
    run = bench().lamp().log_in(port)
    run(
        '%%object $util $thing\nverb "two" (this none this)\n  return 2;\nendverb\n.\n%%verb lamp:four\nreturn $util:two() * 2;'
    )
    report = run("%push lamp")
    assert "Only a wizard can make $util" in report and run.there(f"{number(report)}:four()") == "4"
    run.there(
        f'set_verb_code({number(report)}, "four", {{strsub(verb_code({number(report)}, "four")[1], "* 2", "+ 2")}})'
    )
    run("%pull lamp")
    assert run.value('verb_code(lamp, "four")') == '{"return $util:two() + 2;"}' and "Nothing to send" in run(
        "%push lamp"
    )


def steps(*words):
    return "\n".join([f'r = r + "{word}";' for word in words])


def test_a_pull_keeps_and_merges_what_was_edited_here(bench, port, tmp_path):
    def define(name, *words):
        run(f'%%verb lamp:{name}\nr = ""; /* Start. */\n{steps(*words)}\n$util:two(); return r;')

    def hotfix(name, old, new):
        run.there(f'set_verb_code({lamp}, "{name}", {{@verb_code({lamp}, "{name}")[1..{old}], @{new}}})')

    run = bench().lamp().log_in(port)
    run('%%object $util $thing\nverb "two" (this none this)\n  return 2;\nendverb')
    for name in "both", "mine", "clash":
        define(name, "a", "b", "c")
    lamp = number(run("%push lamp"))
    run(f"%save {tmp_path}/w.moodb")
    run = bench(tmp_path / "w.moodb").log_in(port)
    for name in "both", "mine", "clash":
        define(name, "A", "b", "c")
    hotfix("both", 4, f'{{"r = r + \\"d\\";", @verb_code({lamp}, "both")[5..$]}}')
    hotfix("clash", 1, '{"return \\"theirs\\";"}')
    report = run("%pull lamp")
    assert "merged: lamp:both" in report and "so kept: lamp:mine" in report and "was kept: lamp:clash" in report
    run("%pull lamp")
    assert run.value("{lamp:both(), lamp:mine(), lamp:clash()}") == '{"Abcd", "Abc", "Abc"}'
    assert "$util:two()" in run("%list lamp:both")
    assert "changed there since" in run("%push lamp", fails=True)
    assert "replaced your changes to lamp:clash" in run("%pull lamp:clash")
    run("%push lamp")
    assert run.there(f"{{{lamp}:both(), {lamp}:mine(), {lamp}:clash()}}") == '{"Abcd", "Abc", "theirs"}'


def test_a_servers_number_in_one_value_does_not_capture_our_object_in_another(bench, port, tmp_path):
    run = bench().log_in(port)
    run("%%object jar $thing\nproperty last = 0;\nproperty pair = 0;\nproperty friend = 0;")
    run("for i in [1..150] create(#1); endfor")  # So that the lid's number is a stranger's there.
    run("%%object lid $thing\n.\njar.friend = lid;")
    jar, twin = number(run("%push jar")), run.value("tostr(lid)").strip('"')
    assert twin not in (jar, run.there(f"tostr({jar}.friend)").strip('"'))
    run.there(f"{{{jar}.last = {twin}, {jar}.pair = {{{twin}, {jar}.friend}}}}")
    assert f".pair ({twin} would mean two objects" in run("%pull jar")
    run(f"%save {tmp_path}/w.moodb")
    again = bench(tmp_path / "w.moodb").log_in(port)
    again("jar.friend = {lid};\n%push jar --overwrite jar.last")
    assert again.there(f"{{{jar}.friend[1].name, {jar}.last == {twin}}}") == '{"lid", 1}'


def test_a_pulled_exit_is_pushed_to_the_same_exit(bench, port):
    run = bench().log_in(port)
    door = number(run("%%object hall $room\n.\n%%object door $exit\noverride source = hall;\n.\n%push door"))
    other = bench().log_in(port)
    other(f'%pull {door} --as way\nway.description = "Oak.";')
    assert number(other("%push way")) == door
