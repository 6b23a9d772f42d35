"""The live notebook in a browser: all of it in JupyterLab, and the main parts in Notebook 7 and in Firefox."""

import json
import re
import shutil

import pytest

from tests.cells import LAMP
from tests.kernel import firefox
from tests.kernel.live import APPEND, HOSTILE, TIMEOUT, Live, launch, new_notebook, serving

playwright = pytest.importorskip("playwright.sync_api")
expect, pytestmark = playwright.expect, pytest.mark.slow

BUILT = LAMP.partition("alice> ")[0].replace("this.lit = 1;", "this.lit = 1 / (1 - this.lit);")
WORKSHOP = '.moo-room[data-target="#27"]'
# The least contrast of any text in a view or the panel, and that text.
CONTRAST = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map((part, n) => part * (n < 3 && colour.startsWith("color(") ? 255 : 1));
  const ground = (node) => {
    if (!node) return [255, 255, 255];
    const [r, g, b, a = 1] = parts(getComputedStyle(node).backgroundColor), under = a < 1 && ground(node.parentElement);
    return [r, g, b].map((value, n) => (under ? value * a + under[n] * (1 - a) : value));
  };
  const light = (rgb) => [0.2126, 0.7152, 0.0722].reduce(
    (sum, share, n) => sum + share * (rgb[n] <= 10 ? rgb[n] / 3294.6 : ((rgb[n] / 255 + 0.055) / 1.055) ** 2.4), 0.05);
  const nodes = [...document.querySelectorAll(".moo-view *, .moo-world *")].filter((node) => node.checkVisibility()
    && !node.disabled && [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()));
  return nodes.map((node) => {
    const [a, b] = [light(parts(getComputedStyle(node).color)), light(ground(node))];
    return [Math.max(a / b, b / a), node.outerHTML.slice(0, 200)];
  }).sort((one, other) => one[0] - other[0])[0];
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("notebooks")


@pytest.fixture(scope="module")
def address(own_jupyter, folder):
    with serving(folder) as address:
        yield address


@pytest.fixture(scope="module")
def driver():
    expect.set_options(timeout=TIMEOUT * 1000)
    with playwright.sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(driver):
    with launch(driver) or pytest.skip("needs chromium on PATH") as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(browser, address, folder):
    new_notebook(folder / "lab.ipynb")
    return Live(browser.new_page(viewport={"width": 1280, "height": 1400})).open(address("lab/tree/lab.ipynb"))


@pytest.fixture
def nb(lab):
    lab.command("docmanager:open", path="lab.ipynb")
    lab.fresh(BUILT)
    return lab


def play_and_keep_a_test(nb):
    nb.run("%play alice bob")
    nb.type("alice", "light lamp")
    expect(nb.terminal("bob")).to_have_text("alice lights the lamp.")
    expect(nb.page.get_by_text("1 waiting task")).to_be_visible()
    nb.page.get_by_role("button", name="Next task").click()
    expect(nb.terminal("bob")).to_contain_text("gutters out")
    nb.page.get_by_role("button", name="Make a test").click()
    expect(nb.page.get_by_text("Passed: alice types light lamp (4 checks)")).to_be_visible()
    assert nb.sources()[-1].endswith("%wait 60\n  alice: The lamp gutters out.\n  bob: The lamp gutters out.")


def follow_a_link_to_the_panel(nb):
    nb.run("lamp").get_by_role("link").click()
    nb.panel.get_by_role("link", name=":light").click()
    expect(nb.panel).to_contain_text("fork (60)")
    nb.run("%map").locator(WORKSHOP).click()
    expect(nb.panel.locator(".moo-chosen")).to_contain_text("dented toolbox")


def test_play_becomes_a_test(nb):
    play_and_keep_a_test(nb)


def test_a_terminal_completes_recalls_colours_and_edits(nb):
    nb.run("%play alice")
    field, log = nb.page.get_by_label("Command for alice"), nb.terminal("alice")
    field.fill("take bra")
    field.press("Tab")
    expect(field).to_have_value("take brass lamp")
    field.press("Enter")
    expect(log).to_contain_text("You take")
    field.press("ArrowUp")
    expect(field).to_have_value("take brass lamp")
    nb.type("alice", "@verb me:x none none none")
    lines = '{"\x1b[31mfire", "#$# edit name: x upload: @program me:x", "return;", "."}'
    nb.run(f"for line in ({lines}) notify(alice, line); endfor")
    expect(log.locator(".moo-red")).to_have_text("fire")
    log.get_by_label("x", exact=True).fill('player:tell("Edited", "!");')
    log.get_by_role("button", name="Send").click()
    nb.type("alice", "x")
    expect(log).to_contain_text("Edited!")
    nb.type("alice", "@program me:x")
    expect(field).to_have_attribute("placeholder", "Your answer")


def test_an_error_leads_to_its_line(nb):
    nb.run("%play alice")
    nb.type("alice", "light lamp\nlight lamp")
    nb.terminal("alice").get_by_role("link", name="lamp:light, line 1 (line 7 in the editor)").click()
    expect(nb.page.locator(".cm-focused")).to_contain_text("%%object")
    assert nb.cursor() == "  this.lit = 1 / (1 - this.lit);"
    nb.run("x = 1;\ny = x / 0;\nz = 2;").get_by_role("link", name="Cell, line 2").press("Enter")
    expect(nb.page.locator(".cm-focused")).to_contain_text("z = 2;")
    assert nb.cursor() == "y = x / 0;"


def test_the_panel_follows_the_world(nb):
    follow_a_link_to_the_panel(nb)
    nb.run("lamp.lit = 9;")
    nb.panel.get_by_role("button", name="brass lamp").click()
    expect(nb.panel).to_contain_text(".lit: 0 → 9")
    nb.panel.get_by_label("Arrange objects").select_option("location")
    lamp = nb.panel.get_by_role("treeitem", name="brass lamp")
    expect(lamp.get_by_label("changed")).to_be_visible()
    nb.panel.get_by_role("treeitem").first.press("ArrowLeft")
    expect(lamp).to_have_count(0)
    nb.panel.get_by_label("Search names and code").fill("announce_all_but")
    nb.panel.get_by_role("link", name="$room:announce", exact=True).click()
    nb.panel.get_by_role("button", name="Edit in a cell").click()
    expect(nb.page.locator(".cm-focused")).to_contain_text("%%verb $room:announce ")
    nb.panel.get_by_label("Search names and code").fill("")


def test_a_projects_verb_opens_in_its_file(nb, folder):
    (source := folder / "game" / "src").mkdir(parents=True)
    (folder / "game" / "moolab.toml").write_text('core = "starter"\n')
    verb = "  verb ring (this none this)\n    x = 1;\n    return x / 0;\n  endverb\n"
    (source / "bell.moo").write_text(f"object BELL\n  parent: $thing\n{verb}endobject\n")
    nb.run("%world game\nbell:ring()").get_by_role("link", name="ring, line 2").click()
    editor = nb.page.locator(".jp-FileEditor .cm-focused")
    expect(editor.locator("span").get_by_text("return", exact=True)).to_be_visible()
    assert nb.cursor() == "    return x / 0;"
    nb.command("application:close")


def test_trees_fold_tables_sort_and_values_open(nb):
    tree = nb.run("%tree $thing")
    tree.get_by_role("button", name="generic note").click()
    expect(tree.get_by_text("guest book")).to_be_hidden()
    expect(tree.get_by_text("bone die")).to_be_visible()
    table = nb.run("$string_utils?").locator("moo-table").filter(has_text=":from_list")
    table.get_by_role("button", name="Names").click()
    names = table.locator("td:first-child").all_text_contents()
    assert names[0] < names[len(names) // 2] < names[-1]
    table.get_by_role("searchbox").fill("english_list")
    expect(table.locator("tr:visible")).to_have_count(2)
    room = nb.run("alice.location?")
    room.locator(".moo-cut summary").click()
    expect(room.get_by_text("stands ajar")).to_be_visible()


def test_the_map_fits_zooms_and_follows_the_players(nb):
    drawn = nb.run("%map").locator(".moo-map-frame")
    workshop = drawn.locator(WORKSHOP)
    width = workshop.bounding_box()["width"]
    assert drawn.locator("svg").bounding_box()["width"] <= drawn.bounding_box()["width"]
    drawn.press("+")
    before = workshop.bounding_box()
    drawn.press("ArrowRight")
    assert before["width"] > 1.3 * width and workshop.bounding_box()["x"] < before["x"]
    nb.run("%play bob")
    nb.type("bob", "north")
    drawn.scroll_into_view_if_needed()
    expect(workshop).to_contain_text("bob")
    nb.page.locator("moo-play").get_by_text("Map", exact=True).click()
    expect(nb.page.locator(f"moo-play {WORKSHOP}")).to_contain_text("bob")
    nb.page.locator("moo-play").get_by_text("As text").click()
    expect(nb.page.locator("moo-play moo-map pre")).to_contain_text("bob")


def test_the_editor_indents_comments_completes_and_underlines(nb):
    cell = nb.add("")
    cell.locator(".cm-content").click()
    nb.keys.insert_text("if (1)")
    nb.keys.type("\nelsewhere = 1;\nendif\nalice> look")
    assert nb.sources()[-1] == (code := "if (1)\n  elsewhere = 1;\nendif\nalice> look")
    nb.keys.press("Shift+ArrowUp")
    nb.keys.press("Shift+Home")
    nb.keys.press("ControlOrMeta+/")
    assert nb.sources()[-1].endswith("\n/* endif */\n/* alice> look */")
    nb.keys.press("ControlOrMeta+/")
    assert nb.sources()[-1] == code
    nb.keys.press("ControlOrMeta+a")
    nb.keys.insert_text('"🙂"; lamp:lihgt();\nstrs')
    nb.keys.press("Backspace")
    nb.keys.press("Tab")
    expect(nb.page.locator(".jp-Completer-item").filter(has_text="strsub").locator(".moo-detail")).to_contain_text("(")
    nb.keys.press("Escape")
    cell.locator(".cm-content").click()
    nb.keys.press("ControlOrMeta+End")
    nb.keys.type(";")
    expect(cell.locator(".cm-lintRange").first).to_contain_text("lihgt")


def test_edit_goes_to_its_cell_and_makes_no_second(nb):
    cell = nb.run("%edit $room:announce")
    expect(nb.page.locator(".cm-focused")).to_contain_text("%%verb")
    made = nb.sources()
    cell.locator(".cm-content").click()
    nb.keys.press("Shift+Enter")
    expect(cell.locator(".jp-InputPrompt")).not_to_contain_text("*")
    expect(nb.page.locator(".cm-focused")).to_contain_text("%%verb")
    assert nb.sources() == made


def test_a_hostile_name_stays_text(nb):
    nb.command("moolab:show-world")
    nb.run(
        f'''lamp.name = alice.location.name = $root_class.name = alice.location.exits[1].name = x = "{HOSTILE}";
add_property(lamp, x, x, {{player, "r"}}); set_verb_info(lamp, "light", {{player, "rxd", "light " + x}});
%map\n%tree\n%play alice'''
    )
    nb.panel.get_by_role("treeitem").filter(has_text=HOSTILE).first.click()
    for part in ".moo-terminal header", ".moo-chosen", ".moo-changes", "moo-tree", ".moo-map-frame":
        expect(nb.page.locator(part)).to_contain_text(HOSTILE)
    nb.type("alice", f"look\nlight lamp\nlight lamp\n{HOSTILE}")
    for part in ".moo-log .moo-failure", ".moo-log", "moo-play > .moo-unseen", "moo-play moo-table":
        expect(nb.page.locator(part).first).to_contain_text(HOSTILE)
    nb.panel.get_by_label("Search names and code").fill("onerror")
    expect(nb.panel.locator(".moo-found").get_by_role("link", name=HOSTILE)).to_have_count(6)
    nb.panel.get_by_role("link", name=f"lamp:light {HOSTILE}").click()
    expect(nb.panel.locator(".moo-chosen")).to_contain_text(f"lamp:light {HOSTILE}")
    nb.panel.get_by_label("Search names and code").fill("")
    nb.run('notify(alice, tostr("#$# edit name: ", x, " upload: ", x)); notify(alice, x); notify(alice, ".");')
    expect(nb.terminal("alice").get_by_label(HOSTILE)).to_have_value(HOSTILE)
    nb.add("lamp.").locator(".cm-content").click()
    nb.keys.press("End")
    nb.keys.press("Tab")
    expect(nb.page.locator(".jp-Completer")).to_contain_text("<img")
    nb.keys.press("Escape")
    assert nb.page.locator("img[src=x]").count() == 0 and nb.page.evaluate("window.hacked") is None


def test_the_keyboard_and_a_screen_reader_can_play_and_browse(nb):
    cell, focused = nb.run("%play alice bob"), nb.page.locator(":focus")
    nb.type("alice", "light lamp")
    spoken = cell.locator("moo-play > [aria-live=polite]")
    expect(spoken).to_contain_text("bob sees: alice lights the lamp.")
    nb.page.get_by_role("button", name="Next task").press("Enter")
    expect(spoken).to_contain_text("bob sees: The lamp gutters out.")
    expect(focused).to_have_accessible_name("Command for alice")  # The button has been disabled.
    nb.keys.press("Escape")
    nb.keys.press("Escape")
    expect(cell).to_be_focused()

    shown = nb.run("lamp?\n%map")
    expect(shown.locator(WORKSHOP)).to_have_accessible_name(re.compile("Exits: south to The"))
    shown.get_by_role("button", name="verbs from").first.press("Enter")
    shown.locator("moo-section moo-section").first.get_by_role("link", name=":").first.press("Enter")
    expect(focused).to_have_accessible_name(re.compile(r"Chosen: \$thing:"))
    expect(nb.panel.get_by_role("treeitem", selected=True)).to_contain_text("generic thing")
    assert nb.page.locator("summary [role=link]").count() == 0  # A screen reader would not find it there.
    nb.run("lamp").get_by_role("link").press("Enter")
    expect(nb.panel.get_by_role("treeitem", selected=True)).to_contain_text("brass lamp")
    nb.keys.press("Shift+Tab")
    nb.keys.press("ArrowLeft")
    expect(focused).not_to_contain_text("brass lamp")
    expect(focused).to_have_attribute("aria-expanded", "true")


def test_play_becomes_a_cell_and_a_terminal_stays_at_its_end(nb):
    nb.run("%play alice")
    nb.type("alice", "look\nlook\nlook\ntake lamp")
    last = nb.terminal("alice").get_by_text("You take")
    expect(last).to_be_in_viewport()
    nb.page.set_viewport_size({"width": 800, "height": 1400})
    expect(last).to_be_in_viewport()
    nb.page.set_viewport_size({"width": 1280, "height": 1400})
    nb.page.get_by_role("button", name="Make a cell").click()
    expect(nb.page.locator(".jp-Cell").last.locator(".jp-OutputArea")).to_contain_text("bob:alice takes")
    assert nb.sources()[-1].endswith("alice> look\nalice> take lamp")


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_all_can_be_read_in_either_theme_and_fits_600_pixels(nb, theme):
    nb.command("apputils:change-theme", theme=f"JupyterLab {theme}")
    expect(nb.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
    nb.run("lamp??\n%diff\n%grep gutters\n%map\n%%trace\nalice> light lamp\nbob> light lamp\n.\n%play alice bob")
    expect(nb.run("lamp.colour").locator(".moo-failure")).to_be_visible()
    expect(nb.page.locator(".moo-fault").last).to_have_text("lamp.colour")
    nb.run("%grep --in $room announce_all_but").get_by_role("link").last.click()
    expect(nb.panel.locator("[aria-current]")).to_be_visible()
    ratio, worst = nb.page.evaluate(CONTRAST)
    assert ratio >= 4.5, worst
    nb.page.evaluate("jupyterapp.shell.collapseLeft()")
    nb.page.set_viewport_size({"width": 600, "height": 1400})
    fits = "[...document.querySelectorAll('.jp-OutputArea-output, .moo-scroller')].every(e => e.scrollWidth <= e.clientWidth + 1 && e.clientWidth < 600)"
    nb.page.wait_for_function(fits)
    nb.page.set_viewport_size({"width": 1280, "height": 1400})


def test_the_debugger_names_a_frame_by_its_cell_and_says_the_error(nb):
    nb.page.locator(".jp-DebuggerBugButton").click()
    expect(nb.page.locator(".jp-DebuggerSidebar")).to_be_visible()
    nb.run("1 / 0")
    nb.add("%debug")
    nb.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    stack = nb.page.locator(".jp-DebuggerCallstack-body")
    expect(stack).to_contain_text("E_DIV (Division by zero) in Cell")
    expect(stack).to_contain_text("Cell [")
    nb.command("debugger:continue")
    nb.page.locator(".jp-DebuggerBugButton").click()


def test_the_debugger_stops_at_errors_after_terminate_and_shows_the_code_that_runs(nb):
    def start(cell):
        nb.command("docmanager:open", path="lab.ipynb")
        nb.add(cell)
        nb.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")

    def toggle_errors():
        nb.page.locator('.jp-DebuggerSidebar jp-button[title*="exception"]').click()
        nb.page.get_by_text("uncaught", exact=True).click()

    stack, current = nb.page.locator(".jp-DebuggerCallstack-body"), ".jp-DebuggerEditor-highlight:visible"
    nb.run(f'lamp.lit = 1; lamp.name = "{HOSTILE}";')
    nb.clear()  # The lamp's cell goes, so its verb is shown by itself.
    nb.page.locator(".jp-DebuggerBugButton").click()
    expect(nb.page.locator(".jp-DebuggerKernelSource-source").first).to_be_visible()
    toggle_errors()
    start("alice> light lamp")
    expect(stack).to_contain_text(re.compile(r"E_DIV .* in lamp:light.*:light\.moo:1"))
    expect(nb.page.locator(current)).to_contain_text("this.lit = 1 /")
    expect(nb.page.locator(".jp-DebuggerVariables-body").first).to_contain_text(HOSTILE)
    nb.command("debugger:terminate")
    expect(stack).to_be_empty()
    start('set_verb_code(lamp, "light", {"x = 0;", "return 5 / x;"});\nalice> light lamp')
    expect(nb.page.locator(current)).to_have_text("return 5 / x;")
    toggle_errors()
    nb.command("debugger:continue")
    expect(stack).to_be_empty()
    nb.command("docmanager:open", path="lab.ipynb")
    nb.page.locator(".jp-DebuggerBugButton").click()
    assert nb.page.evaluate("window.hacked") is None


def test_a_reload_at_a_prompt_offers_a_way_on(nb):
    nb.run("%break lamp:light\n%play alice")
    nb.type("alice", "say before")
    nb.add("alice> light lamp")
    nb.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    expect(nb.page.locator(".jp-Stdin-input")).to_be_visible()
    nb.command("docmanager:save")
    nb.page.on("dialog", lambda dialog: dialog.accept())
    nb.page.reload()
    nb.page.get_by_role("button", name="Let it run on").click()
    expect(nb.run("lamp.lit + 41").locator(".jp-OutputArea")).to_contain_text("42")
    expect(nb.terminal("alice")).to_contain_text('You say, "before"')


def test_moo_is_highlighted_in_a_python_notebook(nb, folder):
    new_notebook(folder / "python.ipynb", "python3", "python")
    nb.command("docmanager:open", path="python.ipynb")
    expect(nb.page.locator(".jp-NotebookPanel:not(.moo-notebook) .jp-Cell")).to_have_count(1)
    editor = nb.page.locator(".jp-NotebookPanel:not(.moo-notebook) .cm-content")
    editor.click()
    nb.keys.type("%%moo\nfork (1)\nx = 1;\nendfork")
    expect(editor.locator(".cm-line")).to_have_text(["%%moo", "fork (1)", "  x = 1;", "endfork"])
    expect(editor.locator("span").get_by_text("endfork", exact=True)).to_be_visible()
    nb.command("moolab:show-world")  # The panel follows the notebook in front.
    expect(nb.panel).to_contain_text("Open a MOO notebook")
    nb.command("docmanager:open", path="lab.ipynb")
    expect(nb.panel.get_by_role("treeitem").first).to_contain_text("root class")


def test_an_export_to_html_can_be_read_in_either_theme(nb, browser, folder):
    exporters = pytest.importorskip("nbconvert")
    expect(nb.run("lamp?\n%diff\n%%trace\nalice> light lamp\nbob> light lamp").locator(".moo-failure")).to_be_visible()
    nb.command("docmanager:save")
    with browser.new_page(viewport={"width": 600, "height": 1400}, java_script_enabled=False) as page:
        page.route("**", lambda route: route.abort())  # It names MathJax and the like on the internet.
        for theme in "light", "dark":
            page.set_content(exporters.HTMLExporter(theme=theme).from_filename(folder / "lab.ipynb")[0])
            ratio, worst = page.evaluate(CONTRAST)
            assert ratio >= 4.5, worst
            assert page.evaluate("document.documentElement.scrollWidth") <= 600


def test_the_main_parts_work_in_notebook_7(browser, address, folder):
    pytest.importorskip("notebook")
    new_notebook(folder / "seven.ipynb")
    with browser.new_page(viewport={"width": 1280, "height": 1400}) as page:
        nb = Live(page).open(address("notebooks/seven.ipynb"))
        nb.fresh(BUILT)
        play_and_keep_a_test(nb)
        follow_a_link_to_the_panel(nb)


def test_the_main_parts_work_in_firefox(address, folder, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs firefox on PATH")
    new_notebook(folder / "firefox.ipynb")
    with firefox.started(program, tmp_path, TIMEOUT) as page:
        page.goto(address("lab/workspaces/firefox/tree/firefox.ipynb"))
        page.find(".moo-notebook")
        page.evaluate(
            "jupyterapp.restored.then(() => jupyterapp.shell.currentWidget.sessionContext.ready).then(() => 0)"
        )
        page.find("body:not(:has(#jupyterlab-splash))")
        for cell in BUILT, "%map", "%play alice bob":
            page.evaluate(f"({APPEND})({json.dumps(cell)}), jupyterapp.commands.execute('notebook:run-cell')")
        page.click(".moo-entry textarea")
        page.type_line("light lamp")
        page.find("[aria-label='What bob sees']", "alice lights the lamp.")
        page.click("button", "Make a test")
        page.find(".moo-view", "Passed: alice types light lamp")
        page.click(WORKSHOP)
        page.find(".moo-chosen", "dented toolbox")
