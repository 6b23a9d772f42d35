"""`%export` and `%import`."""

import pytest

ODD = r"""%%object odd $container "a, \"b\": <script>alert(1)</script>"
readable: true
property "two words \"q\"" (flags: "") = {odd, $room, {0.30000000000000004, E_PERM, "#1 \\n"}};
override opened = 1;
override description = "Odd.";
verb "s*elf me" (this none this)
  return {SELF, "SELF", ROOM};
endverb
verb "dots" (this "in front of" any) flags: "rx"
  /*
  ..
  @abort
  #$#x
  */
  return 1
  ? 2 | 3;
endverb
verb "dots" (none none none)
  return 4;
endverb
verb "q\"uote:" (this none this)
  return 5;
endverb
verb "kept" (this "on" this)
  /* why */
  return 6;
endverb
."""
CHECK = (
    r'{O.name, O.r, O.opened, O.description, O.("two words \"q\"") == {O, $room, {0.1 + 0.2, E_PERM, "#1 \\n"}},'
    r' O:self()[1] == O, O:self()[3] == $room, O:dots(), O:("q\"uote:")(), O:kept(), length(verbs(O)),'
    r' verb_args(O, 2)[2], verb_code(O, 3), O.owner == player, property_info(O, "two words \"q\"")[2]}'
)
EXPECTED = (
    r'{"a, \"b\": <script>alert(1)</script>", 1, 1, "Odd.", 1, 1, 1, 2, 5, 6, 5, "in front of", {"return 4;"}, 1, ""}'
)
DUMP = """@create $thing named tin top:tin top,top
@prop #70."spins" 3 r
@prop #70."parts" {} "" #2
;;#70.("parts") = {#70, "#70"}
;;#70.("object_size") = {77, 0}
;;#70.("description") = "Été."

@verb #70:"sp*in twirl" this none this
@program #70:spin
return #70.spins;
.

"***finished***
"""


def make_odd(run):
    number, room = run.value("toobj(toint(max_object()) + 1)"), run.value("tostr($room)").strip('"')
    run(ODD.replace("SELF", number).replace("ROOM", room))


def test_exports_work_when_an_ordinary_programmer_pastes_them(bench, port, paste):
    run = bench().lamp()
    make_odd(run)
    run('%%object cave $room "cave"\noverride dark = 1;')
    seen = paste(port, "\n".join([run(f"%export {name}") for name in ("lamp", "odd", "cave")]) + "\nlight lamp")
    assert "alice lights the lamp." in seen
    assert "traceback" not in seen and "understand" not in seen
    run.log_in(port)
    assert run.there(CHECK.replace("O.", "(O).").replace("O", "player.contents[2]")) == EXPECTED
    assert run.there("{length(player.contents), max_object().name, max_object().dark}") == '{2, "cave", 1}'


@pytest.mark.parametrize("option", ["", "--source"])
def test_an_export_imports_under_another_number_and_only_once(bench, tmp_path, option):
    run, other = bench(), bench().lamp()
    make_odd(run)
    run(f"%export odd {tmp_path}/my café.moo {option}")
    assert other(f"%import {tmp_path}/my café.moo").startswith("Made my_cafe")
    assert other(f"%import {tmp_path}/my café.moo").startswith("Updated my_cafe")
    assert other.value(CHECK.replace("O", "my_cafe")) == EXPECTED
    assert "/* why */" in other("%list my_cafe:kept")


def test_odd_text_is_named_and_stays_text(bench):
    run = bench().lamp()
    run('lamp.description = "é"; lamp.lit = create(#-1);')
    session = run.shell.session
    session.db.set_name(session.db.objects[session.namespace.resolve("lamp")], "\x1b[2J\n@recycle me")
    lines = run("%export lamp").split("\n")
    assert any(r'o.name = "\\x1b[2J\\n@recycle me";' in line for line in lines)
    assert lines[-3].startswith("lamp.lit keeps #") and lines[-2].startswith("lamp.name holds control characters")
    assert lines[-1].endswith("line 4.") and "é" in lines[3]


def test_an_export_works_without_its_own_name_and_warns_of_the_others(bench, port, paste):
    run = bench()
    run("%%object $other $thing\n.")
    run("""%%object $util $thing "util"
verb "one" (this none this)
  return args ? $other | $maxint && 1;
endverb
verb "two" (this none this)
  return $util:one() * 2;
endverb
.""")
    *commands, own, other = run("%export $util").split("\n")
    assert own.startswith("Only a wizard can make $util") and other.startswith("$util:one uses $other")
    paste(port, "\n".join(commands))
    run.log_in(port)
    assert run.there("player.contents[1]:two()") == "2"


def test_export_replaces_only_an_export(bench, tmp_path):
    run, path = bench().lamp(), tmp_path / "notes.txt"
    path.write_text("mine")
    assert "--force" in run(f"%export lamp {path}", fails=True)
    assert path.read_text() == "mine"
    run(f"%export lamp {path} --force")
    assert f"written {path}" in run(f"%export lamp {path}\nif", fails=True)


@pytest.mark.parametrize("world", ["starter", "minimal"])
@pytest.mark.parametrize(
    "text",
    [
        DUMP,
        "\ufeff" + DUMP.replace("\n", "\r\n").rstrip(),
        DUMP.split("\n", 1)[1].replace("@verb", "@args").replace('@prop #70."spins" 3 r', ';;#70.("spins") = 3'),
    ],
)
def test_dumps(bench, tmp_path, world, text):
    run = bench(world)
    (tmp_path / "top.dump").write_bytes(text.encode())
    run(f"%import {tmp_path}/top.dump")
    found = run.value(
        "{top:twirl(), top.parts[1] == top, top.parts[2], top.description, `top.object_size[1] ! ANY' == 77}"
    )
    assert found == '{3, 1, "#70", "Été.", 0}'


@pytest.mark.parametrize("world", ["starter", "LambdaCore.db"])
def test_a_real_dump(bench, shared, world):
    run = bench(shared / "worlds" / world if "." in world else world)
    run(f"%import {shared}/worlds/toy.dump.moo\n%connect bob\nmove(toy, bob);\nbob> wind duck")
    assert run.value("{toy.name, toy.wound}") == '{"wind-up duck", 4}'


@pytest.mark.parametrize("options", ["", "with create", "with create id=#500", "with id=it", "with create noverbs"])
def test_dumps_from_the_real_server(bench, real_port, paste, tmp_path, options):
    run = bench().lamp()
    seen = paste(real_port, run("%export lamp") + f'\n;"from" + " here"\n@dump lamp {options}')
    (tmp_path / "a.moo").write_text(seen.partition('"from here"')[2].partition('=> "the end"')[0])
    run(f"%import {tmp_path}/a.moo")
    assert run.value("{a.lit, a.aliases}") == '{0, {"brass lamp", "lamp"}}'
    assert run.value("verbs(a) && verb_code(a, 1) == verb_code(lamp, 1)") == ("{}" if "noverbs" in options else "1")


def test_several_objects_in_one_source_file(bench, tmp_path):
    (tmp_path / "zoo.moo").write_text("""
        object CUB parent: CAT location: CAT owner: NOBODY wizard: true override mate = #9; endobject
        object CAT parent: THING property mate = CUB; endobject
        object #9 name: "old owl" verb who (this none this)
          return #9;
        endverb endobject""")
    run = bench()
    run(f"%import {tmp_path}/zoo.moo")
    found = "{parent(cub), parent(cat), cub.location, cat.mate, cub.mate, old_owl:who(), cub.wizard}"
    assert run.value(found + " == {cat, $thing, cat, cub, old_owl, old_owl, 0}") == "1"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Été."', "{1, 2", "line 6: only plain values"),
        ("#70.spins;", "1;\nif (", "line 11: the verb sp*in twirl does not compile"),
        ("\n.\n", "\n", "line 9: this verb's code is cut short"),
        ("$thing", "$gadget", "line 1: this world has no $gadget"),
        ('"Été."', "$gadget", "line 6: $gadget is not defined"),
        ("3 r", "3 z", 'line 2: "z" should be flags'),
        (DUMP, "", "defines no object"),
    ],
)
def test_a_failed_import_names_the_line_and_changes_nothing(bench, tmp_path, old, new, message):
    run = bench()
    text = DUMP if old in ("$thing", DUMP) else DUMP[DUMP.index("\n") :]  # With its @create, it would be typed.
    (tmp_path / "top.moo").write_text(text.replace(old, new), encoding="utf-8")
    assert message in run(f"%import {tmp_path}/top.moo", fails=True)
    assert run("%diff") == "Nothing has changed."
