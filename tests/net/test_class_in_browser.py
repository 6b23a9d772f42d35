"""A teacher and two students go from the roster to returned feedback, with only a browser, across a killed server."""

import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from moo_kernel.teaching.course import filled
from tests.net.web import free_port
from tests.notebooks.refresh import own_jupyter
from tests.served import logins, serving
from tests.site.browsing import HAS_NOTEBOOK, PATIENCE, RUN, chromium, pyodide_folder, shown

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.slow


def picture(page, name):
    """With MOOLAB_SCREENSHOTS set to a folder, each stage is kept there to be looked at."""
    if folder := os.environ.get("MOOLAB_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def new_page(context, url):
    page = context.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(url)
    return page


def log_in(context, url, name, password):
    page = new_page(context, url)
    page.get_by_label("Player").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()
    return page


def type_(page, line, answer):
    page.get_by_label("Command", exact=True).fill(line)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text(answer)


class Notebooks:
    def __init__(self, context, url):
        self.page = new_page(context, url + "notebooks")
        self.frame = self.page.wait_for_selector("#site").content_frame()
        self.frame.wait_for_function(HAS_NOTEBOOK)

    def run(self, code):
        return shown(self.frame.evaluate(RUN, {"code": code, "answers": []})["outputs"])

    def source(self, text=None):
        """Of the exercise."""
        return self.frame.evaluate(
            """text => {
                const cell = [...jupyterapp.shell.currentWidget.model.cells].find(each => each.id == "rub").sharedModel;
                if (text) cell.setSource(text);
                return cell.getSource();
            }""",
            text,
        )

    def answer(self, code):
        self.source(filled(self.source(), [code]))
        self.frame.evaluate(
            """async () => {
                const notebook = jupyterapp.shell.currentWidget.content;
                for (const [place, cell] of notebook.widgets.entries()) {
                    notebook.activeCellIndex = place;
                    if (cell.model.type == "code") await jupyterapp.commands.execute("notebook:run-cell");
                }
            }"""
        )

    def hand_in(self, answer):
        self.page.get_by_role("button", name="Hand in").click()
        expect(self.page.locator("#status")).to_contain_text(answer)


@contextmanager
def formgrader(course, home):
    port, token = free_port(), secrets.token_hex()
    with own_jupyter(home):
        (config := Path(os.environ["JUPYTER_CONFIG_DIR"])).mkdir()
        (config / "jupyter_lab_config.json").write_text(
            '{"LabApp": {"news_url": null, "extension_manager": "readonly"}}'
        )
        command = [sys.executable, "-m", "moo_repl.cli", "lab", str(course), "--no-browser", f"--port={port}"]
        with subprocess.Popen(
            command, env={**os.environ, "JUPYTER_TOKEN": token}, stdin=subprocess.DEVNULL, cwd=home
        ) as lab:
            try:
                deadline = time.monotonic() + PATIENCE
                while True:
                    with socket.socket() as probe:
                        if not probe.connect_ex(("127.0.0.1", port)):
                            break
                    assert lab.poll() is None and time.monotonic() < deadline
                    time.sleep(0.2)
                yield f"http://127.0.0.1:{port}/?token={token}"
            finally:
                lab.terminate()


def press(page, row, column):
    """One of Formgrader's buttons, and then the button that closes its report."""
    page.locator("tr", has_text=row).locator(f"td.{column} a").click()
    expect(report := page.locator(".modal.in")).to_contain_text("Success")
    report.get_by_role("button", name="Close").last.click()
    expect(page.locator(".modal-backdrop")).to_have_count(0)


def test_from_the_roster_to_feedback(tmp_path):
    (tmp_path / "roster.csv").write_text("Students\nZoë Ørn\nBob Ray\n", "utf-8")
    url = f"http://127.0.0.1:{(port := free_port())}/"
    words = "--class", "roster.csv", "--web", port, "--pyodide", pyodide_folder()
    with chromium() as browser:
        desk, laptop = browser.new_context(), browser.new_context()
        phone = browser.new_context(viewport={"width": 390, "height": 700}, is_mobile=True, has_touch=True)
        with serving(tmp_path, *words) as server:
            server.await_log("address for the board")
            teacher = log_in(desk, url, "Wizard", logins(tmp_path / "starter-logins.csv")["Wizard"])
            teacher.get_by_role("link", name="login slips").click()
            slips = [teacher.locator("section", has_text=name).locator("code") for name in ("Zoë", "Bob")]
            expect(slips[0]).to_have_count(3)
            picture(teacher, "slips")
            zoe, bob = (
                log_in(each, *slip.all_inner_texts()) for each, slip in zip((laptop, phone), slips, strict=True)
            )
            for page in zoe, bob:
                expect(page.get_by_role("log")).to_contain_text("Exits: out")
                type_(page, "out", "fountain")
            type_(bob, "say <b>Hello</b>\n;1 / 0", "Division by zero")
            expect(zoe.get_by_role("log")).to_contain_text('Bob says, "<b>Hello</b>"')

            notebooks = Notebooks(laptop, url)
            notebooks.answer('player:tell("No genie. Sorry.");')
            assert "as Zoe" in notebooks.run("%remote class")
            pushed = notebooks.run("%push lamp")
            assert "Made lamp" in pushed, pushed
            type_(zoe, "rub lamp", "No genie. Sorry.")
            type_(zoe, '@describe lamp as "Dented."', "Description set")
            assert "Dented." in notebooks.run("%pull lamp\nlamp.description")
            notebooks.hand_in("01-tour.ipynb arrived")
            picture(notebooks.page, "notebooks")
            picture(zoe, "play")
            picture(bob, "phone")
            teacher.goto(url + "teacher")
            expect(teacher.locator("tr", has_text="Zoë").locator("td").nth(6)).to_have_text("1")
            expect(teacher.locator("tr", has_text="Bob")).to_contain_text("Division by zero")
            picture(teacher, "teacher")
            teacher.get_by_role("link", name="Zoë").click()
            expect(teacher.locator("main")).to_contain_text("No genie. Sorry.")
            picture(teacher, "student")

        notebooks.hand_in("Not handed in")
        with serving(tmp_path, *words):
            expect(zoe.get_by_role("log")).to_contain_text(re.compile("connection was lost.*Connected", re.DOTALL))
            assert "brass lamp" in notebooks.run("%there inventory")
            zoe.get_by_role("button", name="Log out").click()
            expect(notebooks.page).to_have_url(url + "login")
            notebooks.page.close()

            bobs = log_in(laptop, url, "Bob", logins(tmp_path / "starter-logins.csv")["Bob"])  # At Zoe's computer.
            expect(bobs.get_by_role("log")).to_contain_text("Exits")
            notebooks = Notebooks(laptop, url)
            assert "Your code here" in notebooks.source()
            notebooks.answer('player.location:announce_all("No genie. Sorry.");')
            notebooks.hand_in("arrived")
            notebooks.page.close()

            (tmp_path / "home").mkdir()
            with formgrader(tmp_path / "starter-course", tmp_path / "home") as address:
                grader = new_page(desk, address)
                for column in "assign", "release", "collect":
                    press(grader, "01-tour", column)
                picture(grader, "formgrader")
                assignments = grader.url
                grader.locator("tr", has_text="01-tour").locator("td.num-submissions a").click()
                for name in "Ørn, Zoë", "Ray, Bob":
                    press(grader, name, "autograde")
                picture(grader, "submissions")
                grader.goto(assignments)
                for column in "generate-feedback", "release-feedback":
                    press(grader, "01-tour", column)

            zoe = log_in(browser.new_context(), url, "Zoe", logins(tmp_path / "starter-logins.csv")["Zoe"])
            for page, score in (zoe, "1.0 / 1.0"), (bobs, "0.0 / 1.0"):
                page.get_by_role("link", name="My work").click()
                expect(feedback := page.get_by_role("link", name="Read the feedback")).to_have_count(1)
                picture(page, "work")
                feedback.click()
                expect(page.locator("body")).to_contain_text(f"Score: {score}")
            picture(bobs, "feedback")
    assert not [*tmp_path.glob("starter-course/*.ipynb")]


def test_the_play_page_without_a_class(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}/"
    with chromium() as browser:
        with serving(tmp_path, "--web", port) as server:
            server.await_log("To play in a browser")
            page = new_page(browser.new_context(), url)
            expect(log := page.get_by_role("log")).to_contain_text("Welcome")
            page.get_by_label("Player").fill("Wizard")
            page.get_by_role("button", name="Log in").click()
            type_(page, "@password sesame", "Password changed")
            type_(page, "@quit", "Disconnected")
            page.get_by_role("button", name="Reconnect").click()
            expect(page.locator("#status")).to_be_empty()
            type_(page, "connect Wizard sesame", re.compile("Disconnected.*Connected", re.DOTALL))
            binary = 'set_connection_option(me, "binary", {});'
            type_(
                page, f';;{binary.format(1)} notify(me, "~1B[1;31mred~1B[0m <i>~0D~0A"); {binary.format(0)}', "red <i>"
            )
            expect(log.get_by_text("red", exact=True)).to_have_css("color", "rgb(240, 113, 120)")
            type_(page, "say one", "You say")
            page.keyboard.press("ArrowUp")
            expect(page.get_by_label("Command", exact=True)).to_have_value("say one")
            type_(page, ";;for i in [1..60] player:tell(i); endfor", "60")
            page.set_viewport_size({"width": 360, "height": 300})  # As when a phone's keyboard opens.
            expect(log.locator("div").last).to_be_in_viewport()
            picture(page, "plain")
        with serving(tmp_path, "--web", port):
            expect(log).to_contain_text(re.compile("connection was lost.*Connected", re.DOTALL))
            page.reload()
            expect(log).to_contain_text("say one")
            assert "sesame" not in log.inner_text() + page.evaluate("JSON.stringify(sessionStorage)")


def test_a_burst_of_messages_is_not_laid_out_one_by_one(tmp_path):
    with chromium() as browser, serving(tmp_path, "--web", port := free_port()) as server:
        server.await_log("To play in a browser")
        context = browser.new_context()
        context.add_init_script(
            "WebSocket = class extends WebSocket { constructor(url) { super(url); window.opened = this; } }"
        )
        page = new_page(context, f"http://127.0.0.1:{port}/")
        expect(log := page.get_by_role("log")).to_contain_text("Welcome")
        (tools := context.new_cdp_session(page)).send("Performance.enable")
        page.evaluate(
            r"for (let n = 1; n <= 500; n++) opened.onmessage({data: new TextEncoder().encode(`line ${n}\n`).buffer})"
        )
        expect(log.get_by_text("line 500")).to_be_in_viewport()
        counts = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        assert log.inner_text().count("line ") == 500 and counts["LayoutCount"] < 50
