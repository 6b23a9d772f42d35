"""What a deploy refuses, takes back and recovers from, and what a pull writes."""

import re

import pytest

from moo_engine.net.client import RemoteError
from moo_engine.sync import deploying, performing
from tests.project.conftest import CREATE, everywhere

pytestmark = pytest.mark.slow
STATE = "{properties(shop), verbs(shop), verb_code(shop, 1), shop.rate, shop.name, shop.exits, children($thing)}"
BELL = "object BELL\n  parent: $thing\nendobject\n"


def test_problems_are_found_before_anything_is_sent(workshop):
    w = workshop
    w.there('$exit.f = 0; alice = $string_utils:match_player("alice"); alice.ownership_quota = 2;', "Wizard")
    w.edit("#2", "$mayor")
    report = w.deploy(status=1)
    assert report.startswith("! ") and w.owned() == []
    assert "The parent of down, $exit, is not fertile" in report and "shop:is_boss uses $mayor" in report
    assert "5 objects of quota, and you have 2 left" in report


@pytest.mark.parametrize("workshop", ["lambdamoo"], indirect=True)
def test_what_a_real_server_would_not_keep_is_found_beforehand(workshop):
    w = workshop
    settings = w.folder / "moolab.toml"
    settings.write_text(f'dialect = "toaststunt"\n{settings.read_text()}')
    w.edit("Mags", "Zoë")
    w.edit("return args[1] == #2;", 'return mapkeys(["a" -> 1]);')
    report = w.deploy(status=1)
    assert "keeper.name holds non-ASCII" in report and "shop:is_boss does not compile there" in report


@everywhere
def test_a_refusal_takes_everything_back(shop, monkeypatch):
    before, lock = shop.there(STATE), (shop.folder / "moolab.lock").read_text()
    shop.edit("rate = 0.30000000000000004;", "rate = 2.5;\n  property till = 9;")
    shop.edit('verb "buy"', 'verb "first" (this none this)\n  endverb\n  verb "buy"')
    shop.edit("+ 1", "+ 3")
    shop.edit("The Shop", "The Store")
    shop.edit("property takings = 0;", "")
    shop.file.write_text(shop.file.read_text() + BELL)
    sequence = deploying.sequence

    def with_a_sale(plan):  # A player buys just after the plan is made.
        world.run("o.takings = 1;", o=plan.work["shop"].number)
        return sequence(plan)

    carry_out = deploying.carry_out

    def noting(plan, given, save):
        nonlocal world
        world = given
        return carry_out(plan, given, save)

    world = None
    monkeypatch.setattr("moo_repl.commands.deploy.carry_out", noting)
    monkeypatch.setattr(deploying, "sequence", with_a_sale)
    assert "refused shop.takings" in (report := shop.deploy(status=1)) and "All that was sent has been taken" in report
    assert shop.there(STATE) == before and shop.there("{shop.takings, shop.rate == 0.1 + 0.2}") == [1, 1]
    assert (shop.folder / "moolab.lock").read_text() == lock


def test_a_lost_lock_adopts_and_keeps_the_live_values(shop):
    shop.there("shop.takings = 12;")
    shop.forget()
    assert "= shop is #" in shop.deploy() and len(shop.owned()) == 5 and shop.there("shop.takings") == 12
    shop.edit("takings = 0", "takings = 1")
    assert "--overwrite shop.takings" in shop.deploy(status=1)


def test_an_adoption_that_is_cut_short_or_only_pulled_makes_no_copies(shop, monkeypatch):
    def cut(self):
        raise RemoteError("Cut.")

    shop.forget()
    shop.edit("property takings = 0;", "property takings = 0;\n  property till = 1;")
    with monkeypatch.context() as patched:
        patched.setattr(deploying._Deploy, "make_objects", cut)
        assert "Send it again" in shop.deploy(status=1)
    shop.pull()
    assert "change 1 object" in shop.deploy() and len(shop.owned()) == 5


def test_a_namesake_is_not_taken_for_a_new_object_unasked(shop):
    other = shop.there('r = create($thing); r.name = "bell";')
    shop.file.write_text(shop.file.read_text() + BELL)
    assert f"--adopt bell={other}" in shop.deploy(status=1)


def test_a_number_that_has_gone_to_another_object_is_noticed(shop):
    shop.there('recycle(keeper); x = renumber(create($note)); x.owner = shop.owner; x.name = "diary";', "Wizard")
    diary = shop.there("keeper")
    assert 'is now another object, "diary"' in shop.deploy()
    assert shop.there(f"{{{diary}.name, properties({diary}), shop.keeper.name}}") == ["diary", [], "Mags"]


def test_an_object_that_is_made_again_does_not_reset_the_values_that_named_it(shop):
    shop.there("shop.keeper = {keeper}; recycle(keeper);")
    assert "which is no longer your object" in shop.deploy(status=1)
    shop.there("shop.keeper = player;")
    assert "left alone: shop.keeper" in shop.deploy() and "Nothing to send" in shop.deploy()
    assert shop.there("shop.keeper == player && keeper.shop == shop")


@pytest.mark.parametrize("workshop", ["toaststunt"], indirect=True)
def test_what_the_core_sets_while_an_object_is_made_is_no_live_value(workshop):
    workshop.file.write_text(f"{BELL}object BOX\n  parent: $container\n  override opened = 1;\nendobject\n")
    workshop.deploy()
    workshop.file.write_text(BELL)
    assert "recycle 1 object" in workshop.deploy()


def test_a_property_that_a_descendant_has_filled_is_not_removed_unasked(shop):
    child = shop.there(f"r = {CREATE}; r.rate = 9.0;")
    shop.edit("  property rate = 0.30000000000000004;\n", "")
    assert f"would lose the live values in {child}.rate" in shop.deploy(status=1)
    shop.edit("property keeper", "property tax = 1;\n  property keeper")
    shop.deploy("--rename", "shop.rate=tax", status=0)
    assert shop.there(f"{{{child}.tax, shop.tax}}") == [9.0, 1]


def test_a_property_moves_to_a_new_parent_and_a_label_changes(shop):
    shop.edit(
        "  parent: $room\n  property keeper = KEEPER;\n  property takings = 0;",
        "  parent: STALL\n  property keeper = KEEPER;\n  override takings = 0;",
    )
    shop.file.write_text(
        shop.file.read_text().replace("KEEPER", "MAGS")
        + "object STALL\n  parent: $room\n  property takings = 3;\nendobject\n"
    )
    shop.there("shop.takings = 8;")
    assert "shop.takings holds a live value" in shop.deploy(status=1)
    shop.there("shop.takings = 0;")
    assert "which was called keeper" in shop.deploy()
    assert shop.there("{properties(shop), shop.takings, stall.takings, shop.keeper == mags}") == [
        ["keeper", "rate"],
        0,
        3,
        1,
    ]
    assert "Nothing to send" in shop.deploy()


def test_a_changed_verb_that_does_not_compile_has_its_line(shop):
    shop.edit("== #2;", "== ;")
    assert "shop.moo, line 26: the verb is_boss does not compile" in shop.deploy(status=1)


def test_a_label_that_a_verb_still_uses_cannot_leave_the_files(shop):
    shop.edit(
        "return args[1] == #2;", "{WHO, ?N = 0} = args;\n    while ALL (N) break ALL; endwhile return {WHO, CELLAR};"
    )
    shop.deploy()
    shop.file.write_text(shop.file.read_text().partition("object CELLAR")[0])
    assert "shop.moo, line 27: no object has the label CELLAR" in shop.deploy(status=1) and len(shop.owned()) == 5


def test_a_wizard_makes_the_name(workshop):
    settings = workshop.folder / "moolab.toml"
    settings.write_text(settings.read_text().replace("alice", "Wizard"))
    assert "+ the name $coins" in workshop.deploy()
    assert workshop.there('{$coins == coins, index(verb_code(shop, "buy")[2], "$coins") > 0}') == [1, 1]


def test_a_pull_takes_new_code_and_marks_a_clash(shop):
    shop.there("""add_property(shop, "tax", 5, {player, "r"}); add_property(shop, "alice", 99, {player, "r"});
        add_verb(shop, {player, "rd", "haggle"}, {"any", "with", "this"});
        set_verb_code(shop, "haggle", {tostr("return ", coins, ":say(this.tax);")});
        set_verb_code(shop, "is_boss", {"return 0;"}); keeper.name = "Meg"; shop.description = "Dusty.";""")
    shop.edit("args[1] == #2", "1")
    assert "shop:is_boss has changed there" in shop.deploy(status=1)
    assert "Conflict: shop:is_boss" in shop.pull("shop.description", status=1)
    text = shop.file.read_text()
    assert "<<<<<<< files\n    return 1;\n=======\n    return 0;\n>>>>>>> live\n" in text and "99" not in text
    assert '  verb "haggle" (any with this) flags: "rd"\n    return $coins:say(this.tax);\n  endverb\n' in text
    assert (
        'property tax (flags: "r") = 5;' in text
        and 'name: "Meg"' in text
        and 'override description = "Dusty.";' in text
    )
    assert re.search(r"shop.moo, line \d+: this is a conflict marker", shop.deploy(status=1))
    shop.file.write_text(re.sub(r"<{7} files\n|(?s:={7}.*>{7} live\n)", "", text))
    assert "change 1 object" in shop.deploy() and shop.there("shop:is_boss()") == 1


def hotfix(shop, old, new):
    shop.there(f"""c = verb_code(shop, "buy"); for i in [1..length(c)] c[i] = strsub(c[i], "{old}", "{new}"); endfor
        set_verb_code(shop, "buy", c);""")


@everywhere
def test_edits_to_different_lines_of_a_verb_are_merged(workshop, tmp_path):
    shop, steps = workshop, "".join(f"    n = {number};\n" for number in range(10, 15))
    shop.edit("    /* Count it. */\n", f"{steps}    /* Count it. */\n")
    shop.deploy()
    shop.checkout(tmp_path / "fresh")
    shop.edit("n = 10;", "n = 20;  /* Mine. */")
    shop.edit("(any none none)", "(any at any)")
    mine = shop.file.read_text()
    hotfix(shop, " takes ", " pockets ")
    assert "was merged" in shop.pull() and shop.file.read_text() == mine.replace(" takes ", " pockets ")
    hotfix(shop, "n = 12", "n = 22")
    assert "was merged" in shop.pull() and "change 1 object" in shop.deploy()
    assert shop.there('verb_code(shop, "buy")[1..3]') == ["n = 20;", "n = 11;", "n = 22;"]

    for old, new in ("n = 20", "n = 30"), ("n = 14", "n = 34"):
        shop.edit(old, new)
    for old, new in ("n = 22", "n = 42"), ("n = 14", "n = 44"):
        hotfix(shop, old, new)
    assert "Conflict: shop:buy" in shop.pull(status=1)
    assert (
        "    n = 30;  /* Mine. */\n    n = 11;\n    n = 42;\n    n = 13;\n"
        "<<<<<<< files\n    n = 34;\n=======\n    n = 44;\n>>>>>>> live\n    /* Count it. */\n"
    ) in shop.file.read_text()


def test_without_git_both_versions_are_kept(shop, monkeypatch):
    shop.edit("+ 1", "+ 2")
    hotfix(shop, " takes ", " pockets ")
    monkeypatch.setenv("PATH", "")
    shop.pull(status=1)
    assert all(each in shop.file.read_text() for each in ("+ 1", "+ 2", " takes ", " pockets "))


def test_a_clone_takes_what_an_unreadable_room_shows(shop, tmp_path):
    room = shop.there(
        'r = create($room); r.name = "Vault"; r.description = "Cold."; add_verb(r, {player, "rxd", "hum"}, {"this", "none", "this"});',
        "Wizard",
    )
    report = shop.run("clone", f"127.0.0.1:{shop.port}", tmp_path / "vault", room, "--player", "alice")
    text = (tmp_path / "vault" / "src" / "vault.moo").read_text()
    assert "is not readable" in report and 'override description = "Cold.";' in text and 'verb "hum"' in text


def test_a_pull_does_not_hide_a_rename_that_is_not_yet_deployed(shop):
    shop.there('shop.takings = 99; set_verb_code(shop, "is_boss", {"return 0;"});')
    shop.edit("takings", "till")
    shop.edit("0.30000000000000004;", "0.30000000000000004;\n  property visitors = 0;")
    shop.pull()
    shop.deploy()
    assert shop.there("shop.till * 1000 + shop.visitors") == 99_000


def after_each_request(monkeypatch, act):
    """`act` gets the deploy's own connection, just before and just after each request that changes the target."""
    send = performing.Performer._send

    def sending(self, batch, *, undoing):
        act(self.world, [each.operation.action[0] for each in batch])
        answer = send(self, batch, undoing=undoing)
        act(self.world, [])
        return answer

    monkeypatch.setattr(performing.Performer, "_send", sending)


@pytest.mark.parametrize("workshop", ["starter", "lambdamoo"], indirect=True)
@pytest.mark.parametrize("change", ["removed", "changed", "recycled", "reparented"])
def test_what_is_played_just_before_the_last_request_is_not_lost(workshop, monkeypatch, change):
    shop, annex = workshop, "object ANNEX\n  parent: SHOP\nendobject\n"
    shop.file.write_text(shop.file.read_text() + annex)
    shop.deploy()
    number, old, new, kind = shop.there("annex"), *{
        "removed": ("  property takings = 0;\n", "", "unset"),
        "changed": (annex, annex.replace("endobject", "  override takings = 1;\nendobject"), "put"),
        "recycled": (annex, "", "recycle"),
        "reparented": ("parent: SHOP", "parent: $room", "parent"),
    }[change]  # fmt: skip
    shop.edit(old, new)
    after_each_request(monkeypatch, lambda world, kinds: kind in kinds and world.run("o.takings = 7;", o=number))
    assert "a moment ago" in shop.deploy(status=1)
    assert shop.there("annex.takings") == 7


@pytest.mark.parametrize("workshop", ["lambdamoo"], indirect=True)
@pytest.mark.parametrize("count", [1000, 4000])
def test_descendants_are_all_checked_or_the_removal_is_refused(shop, count):
    for _ in range(count // 1000):
        shop.there("player.ownership_quota = 9999; for i in [1..1000] create(shop); endfor", "Wizard")
    shop.there("$server_options.fg_ticks = 30000;", "Wizard")
    shop.edit("  property takings = 0;\n", "")
    if count == 4000:
        assert "too many descendants" in shop.deploy(status=1) and shop.there("shop.takings") == 0
    shop.deploy(*["--overwrite=shop.takings"] if count == 4000 else [])
    assert "takings" not in shop.there("properties(shop)")


def market(version):
    """Each stall's verbs call each other and the stall after it, in a way that only one version understands."""
    stock, text = ["stock", "goods"][version], ""
    for number in range(12):
        text += f"object STALL{number}\n  parent: {'STALL0' if number else '$thing'}\n"
        text += "" if number else f"  property {stock} = 1;\n"
        verbs = {f"go{number}": f"return 1 + this:s{number}_{version}_0();"}
        verbs[f"s{number}_{version}_0"] = f"return this.{stock} * this:s{number}_{version}_1();"
        verbs[f"s{number}_{version}_1"] = f"return this:p{number}_0({', '.join(['1'] * (version + 1))});"
        for place in range(100):
            scatter = "{a, b} = args;" if version else "{a} = args;"
            call = f"this:p{number}_{place + 1}(@args)" if place % 10 < 9 else f"this.{stock}" if place == 9 else "0"
            verbs[f"p{number}_{place}"] = f"{scatter} return {call};"
        text += "".join(f'  verb "{name}" (this none this)\n    {code}\n  endverb\n' for name, code in verbs.items())
        text += "endobject\n"
    return text


@pytest.mark.parametrize("workshop", ["starter", "lambdamoo"], indirect=True)
def test_every_verb_works_between_the_tasks_of_a_large_switch(workshop, monkeypatch):
    workshop.file.write_text(market(0))
    workshop.deploy()
    calls, seen = workshop.there("{" + ", ".join(f'{{stall{n}, "go{n}"}}' for n in range(12)) + "}"), []
    workshop.file.write_text(market(1))
    code = "r = {}; for q in (calls) r = {@r, q[1]:(q[2])()}; endfor"
    after_each_request(monkeypatch, lambda world, kinds: seen.append(world.run(code, calls=calls)))
    assert "too large for one task" in workshop.deploy()
    assert len(seen) >= 4 and seen == [[2] * 12] * len(seen)


@pytest.mark.parametrize("way", ["clone", "pull"])
def test_a_value_that_was_copied_into_the_files_is_still_live(shop, tmp_path, way):
    shop.there("shop.takings = 99;")
    if way == "clone":
        shop.run("clone", f"127.0.0.1:{shop.port}", tmp_path / "copy", "--player", "alice")
        shop.folder, shop.file = tmp_path / "copy", tmp_path / "copy" / "src" / "shop.moo"
    else:
        shop.pull("shop.takings")
    assert "Nothing to pull" in shop.pull() and "Nothing to send" in shop.deploy()
    shop.edit("property takings = 99;", "// Gone.")
    assert "would be lost" in shop.deploy(status=1)
    shop.edit("// Gone.", "property takings = 5;")
    assert "--overwrite shop.takings" in shop.deploy(status=1)
    shop.edit("takings = 5", "takings = 0")
    assert "Nothing to send" in shop.deploy() and shop.there("shop.takings") == 99
    shop.edit("takings", "till")
    shop.deploy()
    assert shop.there("shop.till") == 99


def test_a_rename_is_not_guessed_between_two_new_properties(shop):
    shop.there("shop.takings = 99;")
    shop.edit("takings", "till")
    shop.edit("property till", "property visitors = 0;\n  property till")
    assert "--rename shop.takings=NEW" in shop.deploy(status=1)
    shop.deploy("--rename", "shop.takings=till")
    assert shop.there("{shop.till, shop.visitors}") == [99, 0]


def test_the_plan_warns_of_what_may_be_too_large_for_one_task(shop):
    for _ in range(8):
        shop.there("for i in [1..250] create(shop); endfor", "Wizard")
    shop.edit("property rate = 0.30000000000000004;", f"property primes = {{{', '.join(['2'] * 21_000)}}};")
    plan = shop.deploy("--plan")
    assert "shop has 2,000 descendants" in plan and "shop.primes has over 20,000 items" in plan


def test_a_pull_follows_a_property_that_was_renamed_there_into_its_overrides(workshop):
    w = workshop
    w.edit("  parent: $room\nendobject", "  parent: SHOP\n  override takings = 7;\n  override rate = 2.0;\nendobject")
    w.deploy()
    w.there("""set_property_info(shop, "takings", {player, "rc", "till"}); delete_property(shop, "rate");
        set_verb_code(shop, "buy", {"this.till = this.till + 1;"});""")
    w.pull()
    assert "parent: SHOP\n  override till = 7;\nendobject" in w.file.read_text()
    assert "Nothing to send" in w.deploy() and w.there("cellar.till") == 7
