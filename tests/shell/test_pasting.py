"""Text written to be pasted into a MOO, as a cell, in `%import` and in `moolab check`."""

import pytest

from moo_engine.shell.batch.check_files import FileChecker
from moo_engine.syntax.pasted import is_command
from tests.cells import Cells

SHOUT = """@verb $string_utils:shout this none this rxd
@program $string_utils:shout
return $string_utils:uppercase(args[1]) + "!";
.
"""
KETTLE = """A kettle, for anyone who wants tea. Is it ready?
// Paste all of this.
;"Version 2"
@create $thing named kettle
@describe kettle as "A tin kettle."
@corify kettle as $kettle
@property kettle.help_msg {} rc
@notedit kettle.help_msg
enter
%N fills the kettle.
if (you like)
.
"It's "hot".
save
done
;;$kettle.("aliases") = {"kettle", "pot"}
;$kettle.f = 1
@verb pot:boil this none this rxd
.program pot:boil
return 100;
.
"***finished***
"""
NOISY_DUMP = """$Header: top.moo,v 1.1 $
>@dump #3 with create
@create $thing named tin top:tin top,top
@prop #3."parts" {} rc
;;#3.("parts") = {#3, "#3"}
@verb #3:"spin" this none this rxd
@program #3:spin
return #3.name;
.
@describe #3 as "Round."
"""


@pytest.fixture(params=["cell", "import"])
def paste(request, tmp_path):
    def run(cells, text):
        (tmp_path / "kettle.moo").write_text(text)
        return cells(text if request.param == "cell" else f"%import {tmp_path}/kettle.moo")

    return run


@pytest.mark.parametrize("ending", ["", '"***finished***\n'])
def test_a_verb_lands_on_the_object_that_is_named(paste, ending):
    run = Cells()
    before = run("max_object()")
    paste(run, SHOUT + ending)
    assert run('$string_utils:shout("tea")') == '=> "TEA!"'
    assert run("max_object()") == before


def test_a_script_uses_the_cores_commands_and_editors(paste, shared):
    run = Cells(shared / "worlds" / "LambdaCore.db")
    paste(run, KETTLE)
    assert run("{$kettle.description, $kettle.help_msg, $kettle.f, $kettle:boil()}") == (
        r'=> {"A tin kettle.", {"%N fills the kettle.", "if (you like)", "It' + "'" + r's \"hot\"."}, 1, 100}'
    )
    run("%undo")
    assert "E_PROPNF" in run.fails("$kettle")


def test_the_code_of_a_refused_program_command_is_not_run(paste):
    run = Cells()
    paste(run, '.program nowhere:f\nplayer.name = "Changed";\n.\n')
    assert run("player.name") == '=> "Wizard"'


def test_code_and_commands_still_mix():
    run = Cells()
    cell = 'n = 2;\n@create $thing named cup\ndrop cup\n"a comment";\nif (n)\n  n = {n,\n  @{3}};\nendif\n;1\nn'
    assert run(cell).endswith("=> {2, 3}")
    assert "You drop" in run("take cup\ndrop cup\n@audit")
    assert "E_VARNF" in run.fails("@audit\nlmap.lit")
    assert run(";n") == "=> {2, 3}"


@pytest.mark.parametrize(
    "line",
    ["save", "q", "look me", '"hello', '"a "b"', '"say"', ":waves", "// note;", "1. First this", "-----", "(C) 1996 us",
     "Author - Ann", "$Id: x $", "if you like", "return to the room", "for example", "Is it so?", ";;x = 1;", "#12 is it",
     '"Look for "---" marks";'],
)  # fmt: skip
def test_lines_that_are_typed(line):
    assert is_command(line, {"lamp"}.__contains__)


@pytest.mark.parametrize(
    "line",
    ["lamp", "lamp + 1", "x = 1", "x = {", "f(1,", "x.y", "x:y(1)", "$room", "#1.name", "{1, 2}", "-1", "`x ! ANY'",
     '"a" + "b"', '"note";', "return 1", "if (x)", "for x in [1..2]", "try", "x[$]", "length?", "/* c", "x = 1 2;"],
)  # fmt: skip
def test_lines_that_are_code(line):
    assert not is_command(line, {"lamp"}.__contains__)


def test_an_import_says_who_types_and_what_went_wrong(tmp_path):
    run, path = Cells(), tmp_path / "cup.moo"
    lines = ["@create $thing named cup", "@frobnicate cup", "@verb cup:f tnt", "@program cup:f", "if (", "."]
    path.write_text("\n".join([*lines, ";me.wizard = 1", f"%save {tmp_path}/x.db", '@describe jug as "x"']))
    shown = run(f"%as alice\n%import {path}")
    assert "so alice types them, with their own rights" in shown
    assert 'cup.moo, line 2: the world did not understand "@frobnicate cup"' in shown
    assert "line 6: the code that ends here does not compile" in shown
    assert "line 7: " in shown and "line 8: the world did not understand" in shown and "line 9: There is no" in shown
    assert run("{cup.owner == alice, alice.wizard}") == "=> {1, 0}"
    assert not (tmp_path / "x.db").exists()
    assert 'name: "cup"' in run("%export cup --source")


def test_a_cell_warns_that_a_dumps_number_is_anothers(run_again):
    assert "calls its object #3, so its lines went to #3 (" in run_again(NOISY_DUMP)
    assert "calls its object #900, so its lines did nothing" in run_again(NOISY_DUMP.replace("#3", "#900"))
    number = run_again("tostr(toobj(toint(max_object()) + 1))").split('"')[1]
    assert "calls its object" not in run_again(NOISY_DUMP.replace("#3", number))


def test_a_dump_among_other_lines_is_given_its_new_number(tmp_path):
    run, path = Cells(), tmp_path / "top.moo"
    path.write_text(NOISY_DUMP)
    before = run("{verbs(#3), properties(#3), #3.description}")
    assert "The file's #3 was taken to mean" in run(f"%import {path}")
    assert (
        run("{top:spin(), top.parts[1] == top, top.parts[2], top.description}") == '=> {"tin top", 1, "#3", "Round."}'
    )
    path.write_text(NOISY_DUMP.replace("$thing", "$gadget"))
    assert "line 3: this made no object" in run.fails(f"%import {path}")
    assert "Made other" in run(f"%import {path} --parent $thing --as other")
    assert run("{verbs(#3), properties(#3), #3.description}") == before


@pytest.mark.parametrize(
    ("text", "message"),
    [(SHOUT[:-2], "line 2: this verb's code is cut short"), ("%connect ann\n@audit", "which %run runs"),
     ("@create $thing named cup\n@quit\nlook", "line 2: this line disconnected")],
)  # fmt: skip
def test_an_import_that_cannot_finish_changes_nothing(tmp_path, text, message):
    run = Cells()
    (tmp_path / "a.moo").write_text(text)
    assert message in run.fails(f"%import {tmp_path}/a.moo")
    assert run("%diff") == "Nothing has changed."


@pytest.mark.parametrize("text", [KETTLE, NOISY_DUMP + '"***finished***', SHOUT + '"***finished***'])
def test_check_finds_the_verbs_of_a_pasted_script(tmp_path, shared, text):
    broken = text.replace("return ", "return nowhere + ")
    (tmp_path / "a.moo").write_text(broken)
    checker = FileChecker(str(shared / "worlds" / "LambdaCore.db") if text is KETTLE else "starter")
    [finding] = checker.check(str(tmp_path / "a.moo"))
    assert checker.verbs == 1
    assert "nowhere" in finding.message and "nowhere" in broken.split("\n")[finding.line - 1]


@pytest.mark.parametrize(
    ("code", "value"),
    [("y = 1\n  + 2;\ny", "3"), ("ok = 1\n\n  && 0;\nok", "0"), ("x = me\n  .name;\nx", '"Wizard"'), ("E_PERM", "E_PERM"),
     ("x = 1; if (x) x = 5; endif\nx", "5"), ("t = 0; for i in [1..3] t = t + i; endfor\nt + 0", "6"), ("INT", "0"),
     ('"a"+"b"', '"ab"'), ("length ({1})", "1"), ("{p, ?q = 2} = {1};\nq", "2"), ("x = 4;\n;x + 1", "5")],
)  # fmt: skip
@pytest.mark.parametrize("above", ["", "@audit\n", "@audit\nlook me\n", "l = {0,\n@{1}};\n"])
def test_a_command_does_not_change_what_code_means(run_again, above, code, value):
    assert run_again(above + code).endswith(f"=> {value}")


@pytest.fixture(scope="module")
def run_again():
    run = Cells()
    run("%checkpoint start")
    return lambda cell: run("%restore start") and run.attempt(cell)


@pytest.mark.parametrize(
    ("cell", "error"),
    [("%%verb me:f\nreturn {1,\n@args};\n.\nlmap", "E_VARNF"), ("/* See\n@dig for more.\n*/\nlmap", "E_VARNF"),
     ('@audit\nplayer:tell("a)', "Missing quote"), ("@audit\nx += 1", "taken back"), ("@audit\nx = 1 +* 2", "taken back")],
)  # fmt: skip
def test_mistakes_in_code_are_still_errors(run_again, cell, error):
    assert error in run_again(cell)


def test_evaluations_are_typed_unless_they_need_the_cells_variables(run_again):
    assert run_again(";1 + 1\n;2 + 2") == "Wizard: => 2\nWizard: => 4"
    assert run_again(";x = 1;\n;x + 1") == "=> 2"


@pytest.mark.parametrize(
    "stray", ['subject="a wrapped line""}', "this.wound = this.wound + 2;", "if (you.like)", 'player:tell("cut off']
)
def test_examples_among_prose_do_not_stop_a_paste(paste, stray):
    run = Cells()
    paste(run, f"Here is an example.\n{stray}\nNow for the verb.\n{SHOUT}")
    assert run('$string_utils:shout("tea")') == '=> "TEA!"'


@pytest.mark.parametrize(
    "example",
    ['player.name = "Changed";', 'if (1)\n  me.name = "Changed";\nendif', "> @rename me to Changed", "%N waves.", "look?",
     'x = me;\n;x.name = "Changed"'],
)  # fmt: skip
@pytest.mark.parametrize("prose", ["You could write this", "Example:", "## Names", "```"])
def test_code_among_prose_is_not_run(run_again, prose, example):
    shown = run_again(
        f'{prose}\n{example}\n\n{SHOUT}%assert {{#2.name, $string_utils:shout("a")}} == {{"Wizard", "A!"}}'
    )
    assert "Assert" not in shown and "taken back" not in shown and "E_" not in shown.replace("E_VARNF", "")
    assert ("follows prose was typed, as in a paste (first at line 2)" in shown) == ("=" in example)


def test_an_editors_text_is_not_prose(run_again):
    assert run_again("@verb me:f tnt\n@program me:f\nThis is no code.\n.\n1 + 1").endswith("=> 2")


def test_a_tutorial_may_end_inside_a_verb(tmp_path):
    run = Cells()
    (tmp_path / "a.txt").write_text(f"Make a cup first.\n@create $thing named cup\n{SHOUT[:-2]}")
    assert "a.txt, line 4: this verb's code is cut short" in run(f"%import {tmp_path}/a.txt")
    assert run("a.name") == '=> "cup"'


def test_a_failed_create_stops_nothing_if_the_number_is_the_scripts_own(top):
    run = Cells()
    number = run("tostr(toobj(toint(max_object()) + 1))").split('"')[1]
    run(top(f'@create $thing named cup\n@create $gadget named cup\n;;{number}.("description") = "Tin."\n@audit'))
    assert run("top.description") == '=> "Tin."'


def test_a_dump_can_be_typed_to_give_just_what_a_paste_gives(top):
    run = Cells()
    command = top(DUMP.replace("OWNER", "").replace("@verb", ';;#70.("weight") = 3\n@verb'))
    assert "top.moo, line 3: Property not found" in run(f"{command} --paste")
    assert run("{properties(top), top:spin()}") == '=> {{"turns"}, 1}'


def test_text_from_a_web_page(paste):
    run = Cells()
    paste(run, SHOUT.replace(" ", "\xa0").replace("return", "\xa0 return").replace("!", "\xa0!"))
    assert run('$string_utils:shout("tea") == "TEA\xa0!"') == "=> 1"


DUMP = """@create $thing named top:top
@prop #70."turns" 1 r #2
@verb #70:"spin" this none this rxd OWNER
@program #70:spin
return 1;
.
"***finished***
"""
FACTS = '{top.owner, top.location, verb_info(top, "spin")[1], property_info(top, "turns")[1]}'


@pytest.fixture
def top(tmp_path):
    def write(text):
        (tmp_path / "top.moo").write_text(text)
        return f"%import {tmp_path}/top.moo"

    return write


def test_a_wizards_dump_keeps_the_owners_that_it_names(top):
    run = Cells()
    alice = run("%connect wizard alice\ntostr(alice)").split('"')[1]
    assert f"gives some members to {alice}" in run(top(DUMP.replace("OWNER", alice)))
    assert run(FACTS) == f"=> {{#2, #2, {alice}, #2}}"
    assert "gives to #999 belongs to #2 (Wizard) here" in run(top(DUMP.replace("OWNER", "#999")))
    assert run(FACTS) == "=> {#2, #2, #2, #2}"


@pytest.mark.parametrize(
    ("flaw", "line"),
    [('@verb #70:"odd" tnt\n@program #70:odd\nfileread("x");\n.', 6), (';;#70.("turns") = $gadget', 3), (';;#70.("turns") = {1,', 3)],
)  # fmt: skip
def test_a_flawed_dump_is_typed_unless_it_would_update(top, tmp_path, flaw, line):
    run, good = Cells(), DUMP.replace("OWNER", "")
    command = top(flawed := good.replace("@verb", f"{flaw}\n@verb"))
    shown = run(command)
    assert "so Wizard types them" in shown and ("{1," in flaw or f"top.moo, line {line}: " in shown)
    assert run("top:spin()") == "=> 1"
    checker = FileChecker()
    assert [*checker.check(str(tmp_path / "top.moo"))] and checker.verbs == flawed.count("@verb")
    run(f"%undo\n{top(good)}")
    assert "top.moo, line " in run.fails(top(flawed))


def test_a_dump_that_was_edited_for_pasting_is_typed(top):
    run = Cells()
    assert "types them" in run(top(DUMP.replace("OWNER", "").replace("top:top", '"tin top",top').replace("#70", "top")))
    assert run("{top.name, top:spin()}") == '=> {"tin top", 1}'


def test_a_dump_keeps_a_value_whose_property_the_parent_lacks(top):
    run = Cells()
    command = top(DUMP.replace("@verb", ';;#70.("weight") = 3\n;;#70.("description") = "Tin."\n@verb'))
    assert "The parent here lacks weight, so top was given its own." in run(command)
    assert run("top.weight") == "=> 3"


@pytest.mark.parametrize("choice", ["%connect alice", "%as alice"])
def test_a_dump_has_the_rights_of_the_current_player(top, choice):
    run = Cells()
    run(choice + "\n" + top(DUMP.replace("OWNER", "#2")))
    assert run(FACTS + " == {alice, alice, alice, alice}") == "=> 1"
    assert run("player.wizard") == ("=> 0" if choice == "%as alice" else "=> 1")
    assert "is not fertile" in run.fails(top(DUMP.replace("$thing", "$wiz")) + " --as other")


def test_an_import_leaves_alone_what_the_player_may_not_change(top):
    run = Cells()
    run('add_property($thing, "trusted", 0, {#2, "r"});')
    command = top(DUMP.replace("@verb", ';;#70.("trusted") = 1\n@verb'))
    run(command)
    assert "Updated top" in run(f"%connect alice\n{command}")
    assert run("{top.owner, top.trusted}") == "=> {#2, 1}"
    assert "may not update it" in run.fails(f"%as alice\n{command}")
    assert "trusted was not set" in run(f"%as alice\n{command} --as mine")
    assert run("{mine.owner == alice, mine.trusted}") == "=> {1, 0}"


def test_a_script_does_not_take_the_users_names(top):
    run = Cells()
    command = top("@create $thing named alice\n@create $thing named total\n@create $thing named cup\n")
    run(f"%connect alice\ntotal = 5;\n{command}\n{command}")
    assert run("{is_player(alice), total, total_2.name, cup == max_object()}") == '=> {1, 5, "total", 1}'


def test_a_verb_for_a_name_that_the_world_lacks_makes_no_object(top):
    run = Cells()
    before = run("max_object()")
    assert "top.moo, line 1: " in run(top(SHOUT.replace("$string_utils:shout", "$gadget:shout") + '"***finished***'))
    assert run("max_object()") == before


def test_a_script_is_not_typed_into_an_open_prompt(top):
    run = Cells()
    run("@verb me:f tnt\n@program me:f")
    assert "still being asked for input" in run.fails(top(SHOUT))


def test_a_second_import_reports_the_names_that_are_now_ambiguous(top):
    run = Cells()
    command = top('@create $thing named cup\n@describe cup as "Tin."\n')
    assert "line 2" not in run(command)
    assert "top.moo, line 2: More than one" in run(command)


def test_a_tab_before_a_command_is_typed_and_explained():
    run = Cells()
    shown = run("  @create $thing named cup\n\t@create $thing named mug")
    assert "You now have cup" in shown and "You now have mug" not in shown and "starts with a tab" in shown


def test_prose_does_not_get_an_offer_to_explain_each_line():
    shown = Cells()("".join(f"Remark number {n} here\n" for n in range(9)) + "@create $thing named cup")
    assert shown.count("%explain") == 3


def test_a_script_that_leaves_no_wizard_is_still_checked(tmp_path):
    verb = "@verb me:x tnt\n@program me:x\nreturn lenght(1);\n.\n"
    (path := tmp_path / "a.moo").write_text(
        f"{verb};;for o in [#0..max_object()] o.wizard = o == me; endfor me.wizard = 0;\nlook"
    )
    assert "unknown-builtin" in [each.code for each in FileChecker("starter").check(str(path))]
