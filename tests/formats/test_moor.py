"""mooR's source trees: reading its spelling and layout, and writing what it reads."""

import pytest

from moo_engine import World
from moo_engine.formats import FormatError, load
from moo_engine.formats.files import Unwritable
from moo_engine.formats.objdef.for_moor import write_for_moor
from moo_engine.formats.objdef.moor import from_moor, to_moor
from moo_engine.world.language import language_named
from tests.cells import Cells

SYSTEM = """object SYSOBJ [
  import_export_id -> "sysobj", tags -> ['a, "]"]
]
  name: "System"
  owner: WIZ
  property motd (owner: WIZ, flags: "r") [doc -> "x"] = include!("texts/motd.txt");

  method "kind k*" owner: WIZ [since -> 2]
    {list} = args; // It hides nothing in mooR.
    list || return "empty";
    return typeof(list) == TYPE_LIST ? "list" | typeof(list) == TYPE_SYM ? "symbol" | "TYPE_STR";
  endmethod
endobject
"""
WIZARD = 'object WIZ\n  name: "Wizard"\n  wizard: true\n  programmer: true\n  player: true\nendobject\n'


@pytest.fixture
def tree(tmp_path):
    files = {
        "constants.moo": "define SYSOBJ = #0;\ndefine WIZ = #1;\n",
        "sysobj.moo": SYSTEM,
        "people/staff/wiz.moo": WIZARD,
        "texts/motd.txt": "Hello\nthere",
        "tests/script.moo": "%assert 1\n",
        "loose/lamp.moo": "object LAMP endobject\n",
    }
    for name, text in files.items():
        (tmp_path / "t" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "t" / name).write_text(text)
    return tmp_path / "t"


@pytest.mark.parametrize("dialect", [None, "lambdamoo"])
def test_a_moor_tree_runs(tree, dialect):
    world = World(tree, dialect)
    assert world.eval('{$kind({1}), $kind("a"), $kind(0), $motd, #1.name}') == [
        "list", "TYPE_STR", "empty", "Hello\nthere", "Wizard"
    ]  # fmt: skip


def test_lines_may_end_with_carriage_returns(tree):
    for name in "sysobj.moo", "people/staff/wiz.moo":
        (tree / name).write_bytes(b"// Old.\r" + b"\r".join((tree / name).read_bytes().splitlines()))
    assert World(tree).eval("{$kind({1}), #1.name}") == ["list", "Wizard"]


def test_a_save_rewrites_files_in_their_subfolders_and_leaves_the_rest(tree):
    world = World(tree)
    world.eval('add_property(#0, "wiz", #1, {#1, "r"}); #1.name = "Merlin";')
    world.save(tree)
    assert "Merlin" in (tree / "people/staff/wiz.moo").read_text() and not (tree / "wiz.moo").exists()
    assert (tree / "loose/lamp.moo").exists() and (tree / "tests/script.moo").exists()
    assert World(tree).eval("{#1.name, $kind({1})}") == ["Merlin", "list"]


@pytest.mark.parametrize(("path", "cause"), [("../secret.txt", "it is outside t/"), ("gone.txt", "no such file")])
def test_an_include_stays_inside_the_tree(tree, path, cause):
    (tree.parent / "secret.txt").write_text("x")
    (tree / "sysobj.moo").write_text(SYSTEM.replace("texts/motd.txt", path))
    with pytest.raises(FormatError, match=f"line 6: .*{cause}"):
        load(tree)


def test_moors_own_language_is_named_once(tree):
    (tree / "sysobj.moo").write_text(SYSTEM.replace("{list} = args;", "let list = {x for x in ('a)};"))
    _, note = load(tree).notes
    assert "symbols (2), let, const and begin blocks (1), comprehensions (1)" in note
    (tree / "sysobj.moo").write_text(SYSTEM.replace('include!("texts/motd.txt")', "<WIZ, .a = 1>"))
    with pytest.raises(FormatError, match=r"line 6: .*moolab lacks: .*flyweights \(1\)"):
        load(tree)


def test_one_file_of_moors_imports(tree):
    run = Cells()
    (tree / "sysobj.moo").write_text(SYSTEM.replace("SYSOBJ", "SIGN"))
    run(f"%import {tree}/sysobj.moo")
    assert run("{sign:kind({1}), length(sign.motd), sign.aliases}") == '=> {"list", 11, {"System", "sign"}}'


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("a ? b | c ? d | e ? f | g;", "a ? b | (c ? d | (e ? f | g));"),
        ("f(a ? b | c ? d | e, x ? y ? 1 | 2 | 3);", "f(a ? b | (c ? d | e), x ? y ? 1 | 2 | 3);"),
        ("  a && b && return;", "  if (a && b) return; endif"),
        ("x = a || return 1;", "x = a || return 1;"),
        ('raise(E_INVARG("a || return 1;"));', 'raise(E_INVARG, "a || return 1;");'),
        ("notify(p, f(1, 2), 0, 0, kind);\nnotify(p, f(1, 2), 0, 0);", "notify(p, f(1, 2), 0, 0);\n" * 2),
        (r'x = "a\nb\\n\x41";', r'x = ("a" + chr(10) + "b\\nA");'),
        ("x.TYPE_STR = $tonum(tonum(x));", "x.TYPE_STR = $tonum(toint(x));"),
    ],
)
def test_reading_moors_spelling(theirs, ours):
    assert from_moor(theirs, language_named("toaststunt").dialect.syntax) == ours.rstrip("\n")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ('typeof(x.list) == list || "LIST";', 'typeof(x.list) == TYPE_LIST || "LIST";'),
        ("{a, ?obj} = args;", "{a, ?obj} = args;"),
        ('x[^..2 ^ 2] + "[^";', 'x[1..2 ^ 2] + "[^";'),
        ("if (typeof(x) == STR) str = 1; endif", "STR = TYPE_STR; if (typeof(x) == STR) str = 1; endif"),
        (r'let = e_mail + E_PERM + "\n";', 'v_let = v_e_mail + E_PERM + "n";'),
        ("x.const = $fn(x[1..true]);", 'x.("const") = #0:("fn")(x[1..v_true]);'),
        ("for pass in (x) pass(pass); endfor", "for v_pass in (x) pass(v_pass); endfor"),
        ('x[$-1] + `y ! ANY\'-1 + "$-1";', 'x[$ - 1] + `y ! ANY\' - 1 + "$-1";'),
        ("x[$ in `y ! ANY'in z] ^.5;", "x[($) in `y ! ANY' in z] ^ .5;"),
        ("try `x ! @c'; except e (@c) endtry", "try `x ! E_NONE, @c'; except e (E_NONE, @c) endtry"),
    ],
)
def test_writing_moors_spelling(ours, theirs):
    assert to_moor(ours, language_named("lambdamoo").dialect.syntax) == theirs


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("typeof(x) in {WAIF, ANON, MAP};", "typeof(x) in {13, 12, TYPE_MAP};"),
        ("x.:size >> 1 ^. y[1 + ^];", 'x.(":size") >>> 1 ^. y[1 + 1];'),
        ("a |.5;", "a |.5;"),
        ("true = !false;", "v_TRUE = true; v_true = !false;"),
    ],
)
def test_writing_toaststunts_language_for_moor(ours, theirs):
    assert to_moor(ours, language_named("toaststunt").dialect.syntax) == theirs


def test_what_moor_would_misread_is_written_another_way(tmp_path):
    run = Cells(dialect="toaststunt")
    run('%%verb #1:odd\n"Déjà vu, déjà.";\nreturn {6 &. 3 == 2, -1 >> 63};\n.\n#1.name = "Été";')
    run(f"%save {tmp_path}/a.db")
    write_for_moor(load(tmp_path / "a.db"), tmp_path / "out", "me")
    text = (tmp_path / "out/root_class.moo").read_text(encoding="utf-8")
    assert "(6 &. 3) == 2" in text and r'"D\u00E9j\u00E0 vu, déjà.";' in text and r'name: "\u00C9té"' in text
    assert World(tmp_path / "out").eval("{#1.name, #1:odd()}") == ["Été", [1, 1]]
    run(f"#1.description = #3000000000;\n%save {tmp_path}/a.db")
    with pytest.raises(Unwritable, match="#1 mentions #3000000000"):
        write_for_moor(load(tmp_path / "a.db"), tmp_path / "out", "me")


def test_a_world_written_for_moor_reads_back_and_replaces_only_itself(tmp_path):
    write_for_moor(load("starter"), tmp_path / "out", "me")
    assert "TYPE_LIST" in (tmp_path / "out/string_utils.moo").read_text()
    assert "alice: You say" in Cells(tmp_path / "out")("%connect alice\nalice> say hi")
    write_for_moor(load("minimal"), tmp_path / "out", "me")
    assert not (tmp_path / "out/string_utils.moo").exists()
    with pytest.raises(FormatError, match="other work"):
        write_for_moor(load("starter"), tmp_path / "out", "another")
