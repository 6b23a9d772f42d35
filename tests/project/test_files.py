"""Building a project, reloading it, and the commands that need no server."""

import json
import logging

import pytest

from moo_engine import FormatError, World
from moo_engine.sync.merging import merged
from moo_engine.world.language import language_named
from moo_kernel.replies import Replies
from tests.project.conftest import SHOP, Workshop
from tests.shell.shipping.conftest import Bench


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOLAB_DEBUG", "1")
    monkeypatch.chdir((made := Workshop(tmp_path / "shop", 1, "starter")).folder)
    return made


def test_python_reads_a_project_naturally(shop):
    world = World(shop.folder)
    store = world["shop"]
    store.takings += 2
    assert (store.keeper.name, store.keeper.shop, world["$coins"].say(store.takings)) == ("Mags", store, "2 coins")
    assert store.exits == [world["down"]] and store.contents == [world["keeper"]]
    with pytest.raises(AttributeError, match="no property takngs"):
        _ = store.takngs
    with pytest.raises(FormatError, match="this is a project"):
        world.save(f"{shop.folder}/", force=True)


@pytest.mark.parametrize(("old", "new", "message"), [
    ("keeper = KEEPER", "keeper = KEPER", 'line 13: no object has the label KEPER. Did you mean "KEEPER"'),
    ("object CELLAR", "object Keeper", "line 37: Keeper is also defined in src/shop.moo, line 30"),
    ("parent: $thing", "parent: KEEPER", "line 32: an object cannot descend from itself: KEEPER -> KEEPER"),
    ("parent: $thing", "parent: $thng", "line 32: neither the core nor the project has $thng"),
    ("object CELLAR", "object #12", "line 37: an object of a project has a label"),
    ("object CELLAR", "object PLAYER", "line 37: PLAYER already means something"),
    ("override dest", "override dst", "line 44: DOWN inherits no property dst"),
    ("== #2;", "== ;", "line 26: the verb is_boss does not compile"),
])  # fmt: skip
def test_a_mistake_in_a_file_has_its_line(shop, old, new, message):
    shop.edit(old, new)
    assert f"src/shop.moo, {message}" in shop.deploy(status=1)


@pytest.mark.parametrize(("name", "text", "message"), [
    ("moolab.toml", '\ncor = "starter"', 'line 2: "cor" is not a setting. Did you mean "core"'),
    ("moolab.toml", "\ncore = starter", "line 2: this is not TOML"),
    ("moolab.toml", '[targets.live]\naddress = "moo"', "line 2: the target live needs address"),
    ("moolab.toml", '[targets.live]\naddress = "a:1"\npassword = "x"', "line 3: a password does not belong"),
    ("moolab.lock", "version = 1\n<<<<<<< HEAD\n", "line 2: this is a conflict marker"),
    ("moolab.lock", 'version = 1\n["live"."shop"]\nnumber = "x"\n', "line 2: the entry of shop is damaged"),
])  # fmt: skip
def test_a_mistake_in_the_settings_or_the_lock_has_its_line(shop, name, text, message):
    (shop.folder / name).write_text(text)
    assert f"{name}, {message}" in shop.deploy(status=1)


def test_a_saved_file_is_reloaded_as_one_step(shop):
    run = Bench(shop.folder)
    run("shop.takings = 7;")
    shop.edit('" coins"', '" pence"')
    shop.edit("object CELLAR", "object BELL\n  parent: $thing\nendobject\nobject CELLAR")
    assert run("{$coins:say(shop.takings), bell.name}") == 'Reloaded $coins, bell.\n=> {"7 pence", "bell"}'
    run("%undo")
    assert run.value("$coins:say(1)") == '"1 coins"'
    shop.edit("parent: $thing", "parent: NOWHERE")
    assert "Not reloaded" in run("1") and run("$coins:say(1)").endswith('"1 coins"')
    shop.file.write_text(SHOP.partition("object CELLAR")[0])
    assert run("{shop.exits, shop.takings}") == "Reloaded cellar, down.\n=> {{}, 7}"


def test_a_renamed_property_keeps_what_was_played(shop):
    shop.edit("object CELLAR", "object ANNEX\n  parent: SHOP\n  override takings = 1;\nendobject\nobject CELLAR")
    run = Bench(shop.folder)
    run("shop.takings = 7; annex.takings = 8;")
    shop.edit("takings", "till")
    assert run("{shop.till, annex.till, properties(shop)[2]}").endswith('{7, 8, "till"}')


def test_edit_opens_the_file_and_starts_a_new_verb(shop):
    run, opened = Bench(shop.folder), []
    run.open_file = lambda path, line: opened.append(path.read_text().split("\n")[line - 1].strip()) or True
    run("%edit shop:buy\n%edit shop.takings\n%edit keeper\n%edit keeper:greet")
    assert opened == [
        'verb "buy" (any none none)',
        "property takings = 0;",
        "object KEEPER",
        'verb "greet" (this none this)',
    ]
    assert run.value("verbs(keeper)") == '{"greet"}'


def test_edit_gives_cells_for_a_property_an_object_and_a_new_verb():
    run, cells = Bench().lamp(), []
    run.edit = cells.append
    run("lamp.lit = {$room, 1};\n%edit lamp.lit\n%edit lamp\n%edit lamp:wobble\n%edit $note")
    assert cells[0] == "lamp.lit = {$room, 1};" and cells[2] == "%%verb lamp:wobble this none this\n"
    for cell in cells[1], cells[3]:
        run(cell)
    assert run.value("{lamp.lit == {$room, 1}, verbs(lamp), lamp == max_object()}") == '{1, {"light"}, 1}'


def test_a_new_project_checks_and_tests(shop, monkeypatch):
    shop.run("new", folder := shop.folder.parent / "new")
    monkeypatch.chdir(folder)
    assert "no findings" in shop.run("check") and "2 of 2 verb lines" in shop.run("test")
    assert "not an empty folder" in shop.run("new", folder, status=1)


def test_tests_share_their_set_up_and_are_chosen_by_name(shop):
    (tests := shop.folder / "tests").mkdir()
    (tests / "setup.moo").write_text("%connect alice\nmove(alice, shop);")
    buying = "%%test buying\nalice> buy tea\n  alice: Mags takes 1 coins.\n.\n%%test broken\n%assert 0\n."
    (tests / "sales.moo").write_text(f"%run setup.moo\n{buying}")
    report = shop.run("test", status=1)
    assert "NOT REACHED src/shop.moo: shop:is_boss\n  26  return" in report and "3 of 4 verb lines" in report
    assert "1 passed" in shop.run("test", "-k", "buy") and "no test has" in shop.run("test", "-k", "zzz", status=1)
    (tests / "setup.moo").write_text("%run sales.moo")
    assert "is already running" in shop.run("test", status=1)


def test_check_knows_the_labels_and_reports_on_the_files_only(shop):
    shop.edit("KEEPER.name", "KEEPER.nmae")
    shop.edit("== #2;", "== ;")
    found = [line.split(": ")[0] for line in shop.run("check", status=1).splitlines() if line[0] != " "]
    assert found == ["src/shop.moo:21", "src/shop.moo:26", "Checked 3 verbs in 1 file"]


def test_diff_goes_by_label(shop):
    before = shop.folder
    shop.checkout(before.parent / "later")
    shop.file.write_text("object BELL\n  parent: $thing\nendobject\n" + SHOP.replace("takings = 0", "takings = 4"))
    lines = shop.run("diff", before, shop.folder, status=1).splitlines()
    assert lines == ['+ bell: "bell", a child of $thing', "~ shop.takings: 0 → 4"]
    assert "no difference" in shop.run("diff", before, before)


@pytest.mark.parametrize(("written", "theirs", "expected"), [
    ("a = (1); /* one */|b = 2;", "a = 1;|b = 3;", "a = (1); /* one */|b = 3;"),
    ("a = 1; /* one */||b = 2;", "a = 5;|b = 2;|c = 3;", "a = 5; /* one */||b = 2;|c = 3;"),
    ("/* top */|a = f  +|  1;|b = 2;", "a = f + 1;", "/* top */|a = f  +|  1;"),
    ("a=1;|b=2;", "if (x)|  a = 1;|endif|b = 2;", "if (x)|  a=1;|endif|b=2;"),
    ("if (x) a=1; endif|b=2;", "if (x)|  a = 2;|endif|b = 2;", "if (x)|  a = 2;|endif|b=2;"),
])  # fmt: skip
def test_a_hotfix_changes_only_the_lines_that_it_must(written, theirs, expected):
    syntax = language_named("lambdamoo").dialect.syntax
    assert "|".join(merged(written.split("|"), theirs.split("|"), "", syntax)) == expected


def test_a_bare_check_keeps_to_the_project(shop):
    shop.edit("KEEPER.name", "KEEPER.nmae")
    run = Bench(shop.folder)
    assert "nmae" in (report := run("%check")) and "3 verbs" in report
    run("%%verb shop:sell none none none\nreturn 1;")
    assert "nmae" in (report := run("%check")) and "4 verbs" in report


def kernel_shell():
    return Replies(lambda kind, content: None, lambda prompt, secret: None, logging.getLogger(__name__)).shell


def test_a_kernel_starts_in_the_surrounding_project(shop, monkeypatch):
    monkeypatch.chdir(shop.file.parent)
    shell = kernel_shell()
    assert not shell.run("keeper.name").failure and shell.last_value == "Mags"


def test_a_kernel_outlives_a_project_that_does_not_build(shop):
    shop.edit("parent: $thing", "parent: THNG")
    shell, other = kernel_shell(), kernel_shell()
    assert "shop.moo, line" in shell.run("1").failure.summary
    assert not other.run("%world starter").failure
    shop.edit("THNG", "$thing")
    assert not shell.run("keeper.name").failure


def test_check_does_not_guess_at_a_world_that_python_cells_make(shop):
    sources = ["%%moo\n%world made/\nglade.name;", "%%moo\nx = (;", "%%moo\n%world starter\nwell.name;"]
    cells = [{"cell_type": "code", "source": each, "metadata": {}, "outputs": []} for each in sources]
    notebook = {"nbformat": 4, "metadata": {"kernelspec": {"name": "python3", "language": "python"}}, "cells": cells}
    (shop.folder / "a.ipynb").write_text(json.dumps(notebook))
    report = shop.run("check", "a.ipynb", status=1)
    assert "glade" not in report and "[syntax]" in report and "well is never set" in report and "2 findings" in report


def test_a_comment_does_not_swallow_a_file_with_old_line_ends(shop):
    shop.file.write_bytes(SHOP.replace("\n", "\r").encode())
    with pytest.raises(FormatError, match="line 1: a line ends with a carriage return"):
        World(shop.folder)
