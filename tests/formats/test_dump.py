"""Text dumps: old formats, damage, and what goes after the end."""

import pytest

from moo_engine import World
from moo_engine.formats import FormatError, convert, load, save
from moo_engine.formats.dump.read_tasks import foreign_task
from moo_engine.formats.programs import compiles
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj

# A bar ends a line. #0 comes before its parent, #1, and is inside #2, the wizard.
OBJECTS = (
    "4|1|0|1|2|"
    "#0|Café||16|2|2|-1|-1|1|-1|2|1|go|2|173|-1|0|1|5|2|5|"
    "#1|Root||16|2|-1|-1|-1|-1|0|-1|0|1|size|1|4|2|9|1.5|3|3|2|5|"
    "#2|Wizard||7|2|-1|0|-1|1|-1|-1|0|0|1|5|0|1|"
    "#3 recycled|"
)
CALL = "0|-111|0 -7 -8 2 -9 2 0 -10 8|No|More|Parse|Infos|go|go|"
FORK = f"1 queued tasks|0 3 5 77|{CALL}2 variables|Break|0|7|unset|6|#0.size = Break;|.|"
SUSPENDED = (
    "1 suspended tasks|99 78 4|1|2|.|0 -1 3 50|language version 4|move(#1, #2);|.|1 variables|x|6|"
    f"2 rt_stack slots in use|7|1|4|0|{CALL}6|9 2 7|move|bf_move data: what = 1, where = 2|"
)


def dump(version=4, program="return 1;", forks="0 queued tasks|", suspended="0 suspended tasks|"):
    text = f"** LambdaMOO Database, Format Version {version} **|{OBJECTS}#0:0|PROGRAM|.|0 clocks|{forks}{suspended}"
    return (text + "1 active connections with listeners|2 0|").replace("|", "\n").replace("PROGRAM", program)


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        path = tmp_path / "my wörld.db"
        path.write_bytes(text.encode(encoding))
        return path

    return saved


def rewritten(path, encoding="utf-8"):
    convert(path, f"{path}.new", encoding=encoding)
    return path.with_suffix(".db.new").read_bytes().decode(encoding)


def test_only_slots_that_differ_from_a_new_childs_are_kept(saved):
    db = load(saved(dump())).db
    assert [list(record.slots) for record in db.objects.values()] == [[], ["size"], ["size"]]
    assert repr(db.value(Obj(0), "size")) == "[1.5, E_PERM]"
    assert (db.max_object, db.children(Obj(1)), db.contents(Obj(2))) == (3, [Obj(0), Obj(2)], [Obj(0)])


@pytest.mark.parametrize(
    "text",
    [dump(), dump().replace("\n", "\r\n"), "\ufeff" + dump(), dump()[:-1], dump() + "\n\n"],
    ids=["clean", "crlf", "byte order mark", "no final newline", "blank lines"],
)
def test_a_dump_as_people_save_it(saved, text):
    assert rewritten(saved(text)) == dump()


def test_latin_1_needs_its_name_and_then_comes_back(saved):
    path = saved(dump(), "latin-1")
    with pytest.raises(FormatError, match=r"line 8: .*--encoding"):
        load(path)
    assert rewritten(path, "latin-1") == dump()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Version 4", "Version 99", "line 1: this dump has format 99"),
        ("4 **|", "4 ** |", "line 1: the title is damaged"),
        ("** Lambda", "Lambda", "line 1: this is not a world"),
        ("**|4|", "**|5|", 'line 69: expected #4 in the list of objects, but found "#0:0"'),
        ("**|4|1|", "**|4|2|", "line 72: expected a verb such as #1:0"),
        ("|1|2|#0|", "|1|3|#0|", "line 6: the players include #3, which does not exist"),
        ("Root||16|2|-1|-1|-1|-1|", "Root||16|2|-1|-1|-1|0|", "line 7: parent cycle: #0 -> #1 -> #0"),
        ("Wizard||7|2|-1|", "Wizard||7|2|0|", "line 7: location cycle: #0 -> #2 -> #0"),
        ("Café||16|2|2|", "Café||16|2|3|", "line 7: the location of #0 is #3, which does not exist"),
        ("Café||16|2|2|-1|-1|", "Café||16|2|2|-1|0|", "line 7: the contents of #2 run in a cycle through #0"),
        ("|1|-1|2|1|go", "|1|-1|-1|1|go", "the parent of #2 is #1, whose children leave it out"),
        ("Café||16|2|", "Café||16|x|", 'line 11: expected its owner in object #0, but found "x"'),
        ("|0|1|5|2|5|", "|0|2|5|2|5|5|2|5|", "line 24: #0 has 2 property values, but defines 0 and inherits 1"),
        ("|4|2|9|1.5|", "|4|2|9|nan|", "line 46: expected a floating-point number"),
        ("|4|2|9|", "|4|99999999999|9|", "in object #1"),
        ("|173|-1|", "|173|15|", "line 22: expected a preposition"),
        ("#0:0", "#0:1", "there is a program for #0:1, but no such verb"),
    ],
)
def test_damage_is_refused_with_its_line_and_cause(saved, old, new, message):
    with pytest.raises(FormatError) as refusal:
        load(saved(dump().replace(old.replace("|", "\n"), new.replace("|", "\n"))))
    assert message in str(refusal.value)
    assert "my wörld.db, line" in str(refusal.value)


def test_a_dump_cut_short_anywhere_is_refused(saved):
    lines = dump(forks=FORK, suspended=SUSPENDED).splitlines(keepends=True)
    for count in range(len(lines) - 2):  # The real server needs no list of connections.
        with pytest.raises(FormatError):
            load(saved("".join(lines[:count])))


@pytest.mark.parametrize(
    ("version", "old", "new"),
    [
        (1, 'break = break_ + Break;\nreturn "break";', 'break__ = break_ + break__;\nreturn "break";'),
        (1, "return {x.continue, x:break(), $break, $continue()};", None),
        (2, "return x[1..e_float];", "return x[1..e_float_];"),
        (3, "return E_FLOAT;", "return E_FLOAT;"),
        (2, "while (1)\nbreak;\nendwhile", "while (1)\nbreak;\nendwhile"),
    ],
)
def test_words_that_became_keywords_are_renamed(saved, version, old, new):
    program = load(saved(dump(version, old))).db.objects[Obj(0)].verbs[0].program
    assert program.source == (new or 'return {x.("continue"), x:("break")(), #0.("break"), #0:("continue")()};')
    assert compiles(program)


def test_an_old_fork_runs_with_its_renamed_variable(saved):
    assert World(saved(dump(1, forks=FORK))).eval("#0.size") == 7


def test_tasks_that_a_c_server_suspended_are_kept(saved, tmp_path):
    path = saved(dump(suspended=SUSPENDED))
    [note] = convert(path, f"{tmp_path}/tree/")
    assert note.startswith("1 task that another server suspended cannot resume")
    convert(tmp_path / "tree", tmp_path / "back.db")
    assert (tmp_path / "back.db").read_text(encoding="utf-8") == rewritten(path) == dump(suspended=SUSPENDED)


FAULTY = ["return 1 +;", "if (x)", "endfor", "x = (1;", "x = 1);\ny = (2;", 'x = "a;', "x = 1", "x = [1 -> 2];", "x y;",
     "try\nendtry", "if (x)\nelse\nelse\nendif", "x = a |. b;", "x = {1, };", "x = {1];", "x:y;",
     "x:(y);", "x = a ? b;", "x = endif;", "break;", "1 = 2;", "mystery();"]  # fmt: skip


@pytest.mark.parametrize("source", FAULTY)
def test_faulty_verbs_get_one_note_and_are_kept(saved, source):
    path = saved(dump(program=source))
    [note] = load(path).notes
    assert "#0:go" in note
    assert ("mystery()" if "mystery" in source else "does not compile") in note
    text = rewritten(path)
    assert load(f"{path}.new").db.objects[Obj(0)].verbs[0].program.source == source
    without_appendix = load(saved(text.partition("** moolab")[0]))
    assert compiles(without_appendix.db.objects[Obj(0)].verbs[0].program)


def test_a_core_is_opened_and_saved_unparsed_and_then_a_hand_edit_is_found(shared, tmp_path):
    path, text = tmp_path / "core.db", (shared / "worlds" / "LambdaCore.db").read_text(encoding="latin-1")

    def parsed(image):
        verbs = [verb for record in image.db.objects.values() for verb in record.verbs]
        return sum([verb.program._tree is not None for verb in verbs if verb.program])

    path.write_text(text, encoding="latin-1")
    save(image := load(path), tmp_path / "out.db")
    assert parsed(image) < 100
    path.write_text(text.replace("\n#0:0\n", "\n#0:0\n1 = 2;\n"), encoding="latin-1")
    for _ in range(2):
        assert "1 verb does not compile: #0:do_login_command" in load(path).notes[0]


@pytest.mark.parametrize("source", [*FAULTY, "a + b = 2;", "length(x) = 1;", "{1} = x;", "{a, b.c} = x;", '"a" = 1;'])
def test_a_mistake_is_found_among_too_much_code_to_parse(saved, source):
    assert "#0:" in load(saved(dump(program=f'"{"x" * 60_000}";\n{source}'))).notes[0]


@pytest.fixture
def with_comment(saved, tmp_path):
    image = load(saved(dump()))
    image.db.objects[Obj(0)].verbs[0].program = Program("return 1+2*3; /* seven */", image.dialect.syntax)
    save(image, tmp_path / "out.db")
    return (tmp_path / "out.db").read_text(encoding="utf-8")


def test_an_authors_text_gives_way_to_an_edited_program(saved, with_comment):
    def source(text):
        return load(saved(text)).db.objects[Obj(0)].verbs[0].program.source

    assert with_comment.startswith(dump(program="return 1 + (2 * 3);"))
    assert source(with_comment) == "return 1+2*3; /* seven */"
    assert source(with_comment.replace("1 + (2 * 3)", "8")) == "return 8;"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-9], "cut short"),
        (lambda text: text[: text.index("appendix")], "cut short"),
        (lambda text: text.replace("appendix, version 1", "appendix, version 3"), "newer release"),
        (lambda text: text.replace('"programs"', '"tasks"'), "appendix"),
    ],
)
def test_a_damaged_appendix_is_refused(saved, with_comment, damage, message):
    with pytest.raises(FormatError, match=message):
        load(saved(damage(with_comment)))


def old_dump(version):
    """With a suspended task, whose calls have a language version only from format 3."""
    program = "while (1)\nbreak;\nendwhile\nreturn 7;" if version > 1 else "break = 7;\nreturn break;"
    text = dump(
        version, program, suspended=SUSPENDED.replace("2 rt_stack slots in use|7|1|", "1 rt_stack slots in use|")
    )
    return text.replace("language version 4\n", f"language version {version}\n" if version >= 3 else "")


def test_a_dump_from_before_formats_had_titles(saved):
    text = dump(1, "try = 7;\nreturn try;", FORK, SUSPENDED).partition("\n")[2].replace("language version 4\n", "")
    old = text.replace("\nunset\n6\n", "\nunset\n-1\n").replace("\nx\n6\n", "\nx\n-1\n")
    new = rewritten(saved(old))
    assert "try_ = 7;" in new and "\nunset\n6\n" in new and "\nx\n6\n" in new and "language version 0" in new
    assert rewritten(saved(old.replace("\n", "\r\n"))) == new


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_old_format_is_saved_as_format_4_and_says_so(saved, tmp_path, version):
    *_, note = convert(saved(old_dump(version)), tmp_path / "new.db")
    assert f"read in format {version} and written in format 4" in note
    for name in "new.moodb", "tree":
        *_, note = convert(saved(old_dump(version)), tmp_path / name)
        assert f"read in format {version}, which is not kept" in note
    assert World(tmp_path / "new.db").eval("#0:go()") == 7
    [text] = load(tmp_path / "new.db").foreign_tasks
    assert f"language version {version}\n" in text
    assert foreign_task(text) == (78, Obj(2), Obj(0), "go")


@pytest.mark.parametrize("program", ["return mapkeys(x);", "return [1 -> 2];", "return mystery();"])
def test_verbs_that_suit_toaststunt_suggest_it(saved, program):
    [note] = load(saved(dump(program=program))).notes
    assert ("--dialect toaststunt" in note) == ("mystery" not in program)


def test_a_built_in_that_stunt_had_is_given_its_replacement(saved):
    [note] = load(saved(dump(program='return connection_option(player, "binary");')), "toaststunt").notes
    assert "has connection_options(), which may do for connection_option()" in note
