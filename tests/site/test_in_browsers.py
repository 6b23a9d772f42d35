"""The built site, as a student uses it."""

import json
import re
import shutil
from contextlib import closing
from urllib.parse import quote

import nbformat
import pytest

from moo_kernel.site import bytecode
from moo_kernel.site.build import build
from moo_kernel.teaching.course import assignment, has_tag, lessons
from tests.notebooks.refresh import has_failed, text_of
from tests.site.browsing import (
    LOOPBACK_ONLY,
    Tab,
    chromium,
    expose_app,
    hosting,
    in_firefox,
    launching,
    pyodide_folder,
    shown,
)

pytestmark = pytest.mark.slow

MOO_LESSONS = [path for path in lessons() if nbformat.read(path, 4).metadata.kernelspec.name == "moo"]
CLASSROOM = "classroom.test"  # Chromium is told that this is loopback, and treats it as any plain HTTP host.


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    pytest.importorskip("jupyterlite_core")
    build(site := tmp_path_factory.mktemp("site"), None, pyodide_folder())
    expose_app(site)
    with hosting(site) as host:
        yield host


@pytest.fixture(scope="module")
def browser():
    with chromium(
        f"--host-resolver-rules=MAP {CLASSROOM} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"
    ) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser, host):
    """With no HTTPS, and so no service worker, as when a teacher's own computer serves the site."""
    context, url = browser.new_context(timezone_id="America/Los_Angeles"), host.url.replace("127.0.0.1", CLASSROOM)
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    tab = Tab(context, url)
    tab.url = url
    assert not tab.page.evaluate("isSecureContext")
    yield tab
    context.close()
    assert not [each for each in asked if not each.startswith((url, "blob:", "data:")) and "favicon" not in each]


def with_outputs(cell, outputs):
    return nbformat.from_dict({**cell, "outputs": outputs})


def comparable(cell):
    """The practice server has no address in a browser."""
    return re.sub(r"practice:(7777|0)|127\.0\.0\.1:\d+|0:0", "ADDRESS", text_of(cell))


@pytest.mark.parametrize("lesson", MOO_LESSONS, ids=lambda path: path.stem)
def test_a_lesson_prints_what_the_native_kernel_does(tab, lesson):
    for cell, answer in zip(nbformat.read(lesson, 4).cells, assignment(lesson)["cells"], strict=True):
        if cell.cell_type == "code":
            fresh = with_outputs(cell, tab.outputs("".join(answer["source"])))
            if has_tag(cell, "exercise") or has_tag(cell, "check"):
                assert not has_failed(fresh), text_of(fresh)
            else:
                assert comparable(fresh) == comparable(cell), cell.source


def test_completion_and_help(tab):
    tab.run("%world starter")
    matches, found = tab.app("""
        const completed = await kernel.requestComplete({code: "$room:announce_al", cursor_pos: 17});
        const help = await kernel.requestInspect({code: "length", cursor_pos: 3, detail_level: 0});
        return [completed.content.matches, help.content.found];""")
    assert any("announce_all" in each for each in matches) and found


def test_the_debugger_takes_answers_at_its_prompt(tab):
    assert '"灯é6"' in tab.run("%debug x = 6 * 7", 'tostr("灯é", 6)', "c")
    assert "Interrupted" in tab.run("%debug x = 6")  # With no answer, Stop is pressed.


@pytest.mark.parametrize(
    "endless",
    [
        "while (1) endwhile",
        'while (1) `match("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "%(a+%)+b") ! ANY\'; endwhile',
    ],
)
def test_stop_ends_a_cell(tab, endless):
    reply = tab.app(
        """
        const future = kernel.requestExecute({code: argument});
        future.onIOPub = ({header}) => header.msg_type == "execute_input" && setTimeout(() => kernel.interrupt(), 300);
        return (await future.done).content;""",
        endless,
    )
    assert "nterrupted" in shown([reply])
    assert tab.run("1 + 1") == "2"


def test_limits_hold(tab):
    for pause in "", "suspend(0);":
        hoard = f'l = {{}}; while (1) l = {{@l, s + "y"}}; {pause} endwhile'
        assert "memory" in tab.run(f's = "x"; for i in [1..20] s = s + s; endfor {hoard}')
        tab.run("%world starter")
    tab.run("%world starter\n%connect alice")
    assert "too long" in tab.run(f"%%test slow\nalice> say {'a' * 60}\n  alice~ You say, .(a+)+b")


def test_the_deepest_programs_fit_the_browser_s_stack(tab):
    assert tab.run(f"x = 7; {'1 && (' * 2400}x{')' * 2400}") == "7"
    assert tab.run("l = {}; for i in [1..20000] l = {l}; endfor l = 0; 1").endswith("1")


def test_an_error_drops_the_cells_that_wait_and_no_other_message(tab):
    statuses = tab.app("""
        const cells = ["1 / 0", "2"].map(code => kernel.requestExecute({code, stop_on_error: true}).done);
        return (await Promise.all([...cells, kernel.requestComplete({code: "le", cursor_pos: 2})])).map(reply => reply.content.status);""")
    assert statuses == ["error", "aborted", "ok"]


def test_run_all_passes_an_expected_error_and_the_panels_work(tab):
    from playwright.sync_api import expect

    tab.app(
        """
        const {model} = app.shell.currentWidget;
        model.sharedModel.deleteCellRange(0, model.cells.length);
        model.sharedModel.insertCells(0, argument.map(source => ({cell_type: "code", source, metadata: {tags: ["raises-exception"]}})));
        await app.commands.execute("notebook:run-all-cells");""",
        ["%world starter\n%connect alice bob", "1 / 0", "%play alice bob"],
    )
    line = tab.page.get_by_label("Command for alice")
    line.fill("say from a panel")
    line.press("Enter")
    expect(tab.page.locator(".jp-Notebook")).to_contain_text('alice says, "from a panel"')
    tab.page.get_by_title("MOO World").click()
    expect(tab.page.locator("#jp-left-stack").get_by_text("generic room").first).to_be_visible()


def test_what_cannot_work_says_so(tab):
    for cell in "%serve", "%remote 127.0.0.1:1":
        assert re.fullmatch(".*a page in a browser cannot use network ports.*", tab.run(cell).splitlines()[-1])
    assert tab.run("ctime(1593600000)") == '"Wed Jul  1 03:40:00 2020 PDT"'


def test_a_core_that_is_dropped_in_opens(tab, shared, tmp_path):
    tab.app('app.shell.activateById("filebrowser")')
    with tab.page.expect_file_chooser() as chooser:
        tab.page.get_by_title("Upload Files").click()
    chooser.value.set_files(shutil.copy(shared / "worlds" / "LambdaCore.db", tmp_path))
    while (
        tab.app('return (await contents.get("LambdaCore.db", {content: false}).catch(() => ({}))).size')
        != (tmp_path / "LambdaCore.db").stat().st_size
    ):
        tab.page.wait_for_timeout(100)
    assert "You say" in tab.run("%world LambdaCore.db\n%connect alice\nalice> say hello")


def test_a_full_storage_is_reported_and_tried_again(tab):
    tab.run("%world starter")
    tab.page.evaluate("""() => {
        window.put = IDBObjectStore.prototype.put;
        IDBObjectStore.prototype.put = () => { throw new DOMException("", "QuotaExceededError"); };
    }""")
    text = tab.run('me.name = "Full";\n%save full.db')
    saving = 'return contents.save("a.txt", {type: "file", format: "text", content: ""}).catch(error => error.message)'
    assert "storage is full" in tab.app(saving)
    tab.page.evaluate("() => { IDBObjectStore.prototype.put = window.put; }")
    assert re.search("Not saved.*full.db: it is full", text) and re.search("Not saved.*%resume", text)
    assert tab.run("1") == "1"
    assert "Full" in tab.app('return (await contents.get("full.db", {content: true, format: "text"})).content')


def test_with_storage_refused_it_warns_and_works(browser, host, tmp_path):
    from playwright.sync_api import expect

    (tmp_path / "Default").mkdir()
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(blocked))
    context = browser.browser_type.launch_persistent_context(tmp_path, **launching(LOOPBACK_ONLY))
    with closing(context):
        tab = Tab(context, host.url)
        expect(tab.page.get_by_text("This browser keeps nothing")).to_be_visible()
        assert re.search("The Courtyard.*Not saved", tab.run("%connect alice\nalice> look"), re.DOTALL)


def test_work_survives_a_reload_and_a_second_tab(tab):
    tab.run('%world starter\nme.name = "Saved";\n%save w.moodb\n%save tree/\nme.name = "Later"; kept = 7;')
    tab.app(
        'const panel = app.shell.currentWidget; panel.model.cells.get(0).sharedModel.setSource("My note"); await panel.context.save();'
    )
    tab.reload()
    assert "My note" in tab.app("return app.shell.currentWidget.model.cells.get(0).sharedModel.getSource()")
    assert tab.run("%resume\n{me.name, kept}").endswith('{"Later", 7}')
    assert tab.run("%world tree/\nme.name").endswith('"Saved"')

    other = Tab(tab.page.context, tab.url)
    tab.run('%world w.moodb\nme.name = "First";')
    assert other.run("%world w.moodb\nme.name").endswith('"First"')
    other.run('me.name = "Second";')
    assert "w-live.moodb" in tab.run('me.description = "Mine";')
    assert other.run("me.name") == '"Second"'
    assert tab.run("%world w-live.moodb\n{me.name, me.description}").endswith('{"First", "Mine"}')

    # One saves while the other's cell, which has saved too, is still running.
    tab.app(
        """
        window.slow = kernel.requestExecute({code: argument});
        await new Promise(saved => { slow.onIOPub = ({content}) => JSON.stringify(content.data ?? "").includes("Saved") && saved(); });""",
        "%save race.db\nwhile (1) endwhile",
    )
    other.run("%save race.db")
    tab.app("await kernel.interrupt(); await window.slow.done;")
    names = {each["name"] for each in tab.app('return (await contents.get("", {content: true})).content')}
    assert {"race.db", "race-2.db"} < names
    other.page.close()


def test_a_link_carries_a_cell_and_a_second_visit_works_offline(browser, host):
    from playwright.sync_api import expect

    context, cell = browser.new_context(), '"a&b #1 + 100%" + "<i>灯"'
    tab = Tab(context, f"{host.url}lab/index.html#cell={quote(cell, safe='')}")
    expect(tab.page.locator(".jp-CodeCell.jp-mod-active .cm-content")).to_have_text(cell)
    link = tab.app('return app.commands.execute("moolab:copy-link")')
    assert tab.page.evaluate("link => new URLSearchParams(new URL(link).hash.slice(1)).getAll('cell')", link) == [cell]
    tab.page.keyboard.press("Shift+Enter")
    expect(tab.page.locator(".jp-OutputArea-output")).to_have_text('"a&b #1 + 100%<i>灯"')
    tab.page.wait_for_function("() => navigator.serviceWorker.controller")
    tab.page.close()
    host.is_down = True
    try:
        assert "The Courtyard" in Tab(context, host.url).run("%connect alice\nalice> look")
    finally:
        host.is_down = False
        context.close()


def test_a_site_that_could_not_be_compiled_works_too(browser, tmp_path, monkeypatch):
    pytest.importorskip("jupyterlite_core")
    monkeypatch.setattr(bytecode, "compiler", lambda: ())
    build(tmp_path, None, pyodide_folder())
    expose_app(tmp_path)
    with hosting(tmp_path) as host, closing(browser.new_context()) as context:
        assert "The Courtyard" in Tab(context, host.url).run("%connect alice\nalice> look")
        assert set(host.missing) <= {"/favicon.ico"}


def test_the_tour_in_firefox(host, tmp_path):
    cells = [cell for cell in nbformat.read(MOO_LESSONS[0], 4).cells if cell.cell_type == "code"]
    cells = [cell for cell in cells if not (has_tag(cell, "exercise") or has_tag(cell, "check"))]
    jobs = [{"code": cell.source, "answers": []} for cell in cells]
    *outputs, answered, stopped = in_firefox(
        host.url,
        [*jobs, {"code": "%debug x = 1", "answers": ["6 * 7", "c"]}, {"code": "%debug x = 1", "answers": []}],
        tmp_path,
    )
    assert [text_of(with_outputs(*pair)) for pair in zip(cells, outputs, strict=True)] == [*map(text_of, cells)]
    assert "42" in shown(answered) and "Interrupted" in shown(stopped)
