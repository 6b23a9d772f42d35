"""The live notebook, in headless Chromium: a typed line, a cell with and without the panels, and a large map."""

import tempfile
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from statistics import median

from tests.benchmarks.servers import Absent
from tests.kernel.live import CAVES, Live, launch, new_notebook, serving
from tests.notebooks.refresh import own_jupyter

ROUNDS, TURNS = 3, 6  # The two kinds of cell take turns, so that a busy spell slows both.
# Each is timed in the page, in milliseconds. This does something, and counts until the frame that shows its effect.
_UNTIL_SHOWN = """async ([selector, text, key, watched, wanted]) => {
  const field = document.querySelector(selector), node = document.querySelector(watched), start = performance.now();
  await new Promise((done, fail) => {
    const observer = new MutationObserver(() => node.textContent.includes(wanted) && done(observer.disconnect()));
    observer.observe(node, {childList: true, subtree: true});
    setTimeout(() => fail(new Error(`${watched} never showed ${wanted}`)), 30000);
    field.value = text;
    field.dispatchEvent(key ? new KeyboardEvent("keydown", {key}) : new Event("input"));
  });
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
_CELL = """async () => {
  const start = performance.now();
  await jupyterapp.commands.execute("notebook:run-cell");
  return performance.now() - start;
}"""


def _timed(nb, script, argument=None, pause=500):
    time = nb.page.evaluate(script, argument)
    nb.page.wait_for_timeout(pause)  # The panels catch up, as they do while someone types.
    return time


def _typed(nb, line, watched, wanted, pause=500):
    return _timed(nb, _UNTIL_SHOWN, [".moo-entry textarea", line, "Enter", watched, wanted], pause)


def _cells(nb):
    nb.add("alice.description = tostr(random(1000000));")
    return [_timed(nb, _CELL) for _ in range(ROUNDS + 1)][1:]  # The first draws the new cell too.


def _play(nb):
    nb.run("%play alice bob")
    nb.page.locator(".moo-entry textarea:enabled").first.wait_for()


def _turn(nb, turn):
    """The times of a cell without the panels, of a typed line, of a search, and of a cell with the panels."""
    nb.clear()
    nb.page.evaluate("jupyterapp.shell.collapseLeft()")
    without = _cells(nb)
    nb.clear()
    _play(nb)
    nb.command("moolab:show-world")
    word = ("announce", "aliases", "describe")[turn % 3]
    search = _timed(nb, _UNTIL_SHOWN, [".moo-world input", word, "", ".moo-found", word])
    nb.panel.get_by_label("Search names and code").fill("")
    thing = nb.panel.get_by_role("treeitem", name="generic thing")
    thing.click()
    if thing.get_attribute("aria-expanded") == "false":
        thing.press("ArrowRight")
    nb.panel.get_by_role("treeitem", name="generic note").wait_for()
    lines = [_typed(nb, f"say {turn}.{n}", ".moo-log", f'You say, "{turn}.{n}"') for n in range(ROUNDS)]
    return without, lines, [search], _cells(nb)


@contextmanager
def _notebook():
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as name, own_jupyter(Path(name)), sync_playwright() as driver:
        if (browser := launch(driver)) is None:
            raise Absent("no chromium on PATH")
        new_notebook(Path(name, "timed.ipynb"))
        with browser, serving(name) as address:
            yield Live(browser.new_page(viewport={"width": 1280, "height": 1400})).open(address("lab/tree/timed.ipynb"))


def live_notebook():
    with _notebook() as nb:
        print("| objects | typed line, ms | cell, ms | cell with the panels, ms | ratio | search, ms |")
        print("| --- | --- | --- | --- | --- | --- |")
        for more in 0, 50_000:
            nb.fresh(f"%connect alice bob\nfor i in [1..{more}] create($thing); endfor")
            turns = [_turn(nb, turn) for turn in range(TURNS)]
            without, line, search, with_panels = (median(chain(*each)) for each in zip(*turns, strict=True))
            figures = f"{line:.0f} | {without:.0f} | {with_panels:.0f} | {with_panels / without:.2f} | {search:.0f}"
            print(f"| starter and {more:,} more | {figures} |", flush=True)


def large_map():
    with _notebook() as nb:
        nb.fresh(CAVES)
        nb.clear()
        nb.add("%map")
        drawn = median(_timed(nb, _CELL, pause=1500) for _ in range(3))
        nb.page.get_by_role("button", name="Players").click()
        _play(nb)
        moves = [
            _typed(nb, "east", ".moo-map-frame", f"Here: alice. Exits: west to Cave {n - 1} ", 1000)
            for n in range(2, 9)
        ]
        lines = [_typed(nb, "east", ".moo-log", f"Cave {n}", 1000) for n in range(9, 16)]
        print("| rooms | `%map`, ms | a move, in the terminal, ms | on the map, ms |\n| --- | --- | --- | --- |")
        print(f"| 500 | {drawn:.0f} | {median(lines):.0f} | {median(moves):.0f} |")
