"""One project through its whole life, on our server and on the real ones."""

import pytest

from tests.project.conftest import CREATE, SHOP, everywhere

NAMES = ["Mags", "The Shop", "cellar", "coin utilities", "down"]


@pytest.mark.slow
@everywhere
def test_a_project_is_deployed_played_hotfixed_reshaped_cloned_and_removed(workshop, tmp_path):
    w = workshop
    plan = w.deploy("--plan")
    assert '+ shop: "The Shop", a child of $room, with 2 verbs' in plan and "Only a wizard can make $coins" in plan
    assert w.owned() == [] and not (w.folder / "moolab.lock").exists()
    w.deploy()
    assert w.owned() == NAMES
    facts = "shop.keeper == keeper, keeper.shop == shop, keeper.location == shop, shop.exits == {down}"
    assert w.there(f"{{{facts}, cellar.entrances == {{down}}, shop:is_boss(#2), shop.rate == 0.1 + 0.2}}") == [1] * 7
    w.there("move(player, shop);")
    with w.connection() as world:
        assert "Mags takes 1 coins." in world.client.type("buy tea")
        assert "cellar" in " ".join(world.client.type("down")).lower()
    w.checkout(tmp_path / "fresh")
    assert "Nothing to send" in w.deploy() and w.there("shop.takings") == 1

    w.there("""c = verb_code(shop, "buy"); c[1] = strsub(c[1], "+ 1", "+ 2"); set_verb_code(shop, "buy", c);""")
    assert "left alone: shop:buy" in w.deploy()
    assert "shop.takings" in w.pull()
    assert w.file.read_text() == SHOP.replace("(this.takings + 1)", "this.takings + 2")
    assert "Nothing to pull" in w.pull() and "left alone: shop:buy" not in w.deploy()

    w.there(f'x = {CREATE}; x.name = "branch"; x.takings = 40; shop.keeper = x;')
    w.edit("takings", "till")
    w.edit('  verb "buy"', '  verb "bu*" (this none this)\n    return this.till;\n  endverb\n  verb "buy"')
    assert "shop.takings is renamed till" in w.deploy()
    assert w.there("{shop.till, shop.keeper.till, verbs(shop)}") == [1, 40, ["bu*", "buy", "is_boss"]]
    w.edit("till = 0", "till = 5")
    assert "--overwrite shop.till" in w.deploy(status=1) and w.there("shop.till") == 1
    w.deploy("--overwrite", "shop.till")
    assert w.there("{shop.till, shop.keeper.till}") == [5, 40]

    w.run("clone", f"127.0.0.1:{w.port}", copy := tmp_path / "copy", "--player", "alice", "--core", w.core)
    assert "property rate = 0.30000000000000004;" in (copy / "src" / "shop.moo").read_text()
    assert "MAGS.name" in (copy / "src" / "shop.moo").read_text()
    assert "Nothing to send" in w.run("deploy", "live", "--project", copy)

    w.file.write_text(w.file.read_text().partition("object CELLAR")[0])
    assert "cellar is no longer in the files" in w.deploy(status=1)  # Alice is in it.
    w.there("move(player, shop);")
    w.deploy()
    assert w.owned() == ["Mags", "The Shop", "branch", "coin utilities"] and w.there("shop.exits") == []
