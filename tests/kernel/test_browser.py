"""`moolab` opens JupyterLab, and a user works in it, in headless Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PATIENCE = 90  # Seconds.


@pytest.fixture
def address(tmp_path):
    """Where `moolab` would send the browser. JupyterLab is told to ask nothing of the internet."""
    config, token = Path(os.environ["JUPYTER_CONFIG_DIR"]), secrets.token_hex()
    config.mkdir(exist_ok=True)
    offline = {"news_url": None, "extension_manager": "readonly"}
    (config / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": offline}))
    command = [sys.executable, "-m", "moo_repl.cli", "lab", str(tmp_path / "lessons"), "--no-browser", "--port=0"]
    with subprocess.Popen(command, env={**os.environ, "JUPYTER_TOKEN": token}, stdin=subprocess.DEVNULL) as server:
        try:
            opener, deadline = Path(os.environ["JUPYTER_RUNTIME_DIR"]), time.monotonic() + PATIENCE
            while not (found := [path for path in opener.glob("jpserver-file-to-run-*.html") if path.stat().st_size]):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield found[0].as_uri()
        finally:
            server.terminate()


@pytest.fixture
def page(address):
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.goto(address)
        yield page
        browser.close()


def test_a_cell_is_indented_highlighted_run_and_inspected(page):
    expect(page.get_by_role("heading", name="A tour of MOO")).to_be_visible()
    expect(page.get_by_text("MOO | Idle")).to_be_visible()
    cell = page.locator(".jp-CodeCell").first
    editor, keys = cell.locator(".cm-content"), page.keyboard
    editor.click()
    keys.press("ControlOrMeta+a")
    lines = ["%connect carol", "if (1)", '  x = "$a and $b";', "else", "  x = 0;", "endif", "carol> say if $a or $b"]
    keys.type("\n".join(line.strip() for line in lines))
    expect(cell.locator(".cm-line")).to_have_text(lines)
    assert cell.locator(".cm-line").all_text_contents() == lines

    def colour(text):
        return editor.get_by_text(text, exact=True).first.evaluate("node => getComputedStyle(node).color")

    assert len({colour(text) for text in ("%connect", "endif", '"$a and $b"', "carol>")}) == 4
    assert cell.locator(".cm-line").last.locator("span").count() == 1  # A command's words are not code.

    keys.press("Control+Enter")
    expect(cell.locator(".moo-view")).to_contain_text('You say, "if $a or $b"')

    editor.click()
    keys.press("ControlOrMeta+a")
    keys.type("length")
    keys.press("Shift+Tab")
    expect(page.locator(".jp-Tooltip")).to_contain_text("length(")
