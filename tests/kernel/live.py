"""A Jupyter server that runs this checkout, and a notebook of it in a browser."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat

TIMEOUT = 90  # Seconds.
HOSTILE = "<img src=x onerror=window.hacked=1>"
# With the starter's three, 500 rooms: rows of 25 from west to east, joined from north to south at every fifth.
CAVES = """%connect alice bob
caves = ways = {};
for i in [1..497]
  caves = {@caves, cave = create($room)};
  cave.name = tostr("Cave ", i);
  if (i % 25 != 1)
    ways = {@ways, {cave, "west", caves[i - 1]}, {caves[i - 1], "east", cave}};
  endif
  if (i > 25 && i % 5 == 0)
    ways = {@ways, {cave, "north", caves[i - 25]}, {caves[i - 25], "south", cave}};
  endif
endfor
for way in (ways)
  door = create($exit);
  door.source = way[1];
  door.name = way[2];
  door.dest = way[3];
  way[1].exits = {@way[1].exits, door};
endfor
move(alice, caves[1]);"""
_SETTINGS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}
APPEND = """text => {
  const cells = jupyterapp.shell.currentWidget.content;
  cells.model.sharedModel.addCell({cell_type: "code", source: text});
  cells.activeCellIndex = cells.widgets.length - 1;
  return cells.activeCellIndex;
}"""


@contextmanager
def serving(folder):
    """Gives a function that makes an address from a path. Notebook 7 is at notebooks/, and JupyterLab at lab/."""
    config, token = Path(os.environ["JUPYTER_CONFIG_DIR"]), secrets.token_hex()
    (config / "labconfig").mkdir(parents=True, exist_ok=True)
    (config / "labconfig" / "default_setting_overrides.json").write_text(json.dumps(_SETTINGS))
    offline = {"news_url": None, "extension_manager": "readonly", "expose_app_in_browser": True}
    settings = {"LabApp": offline, "JupyterNotebookApp": {"expose_app_in_browser": True}}
    settings |= json.loads((Path(__file__).parents[2] / "kernel" / "server_config.json").read_text())
    (config / "jupyter_server_config.json").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--port=0", "--ip=127.0.0.1", "--allow-root"]
    options = {"cwd": folder, "stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={**os.environ, "JUPYTER_TOKEN": token}, **options) as server:
        try:
            facts = Path(os.environ["JUPYTER_RUNTIME_DIR"], f"jpserver-{server.pid}.json")
            deadline = time.monotonic() + TIMEOUT
            while not (facts.exists() and facts.stat().st_size):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            url = json.loads(facts.read_text())["url"]
            yield lambda path: f"{url}{path}?token={token}"
        finally:
            server.terminate()


def launch(driver):
    """Chromium; None if it is not installed."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    arguments = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    return path and driver.chromium.launch(executable_path=path, args=arguments)


def new_notebook(path, kernel="moo", language="moo"):
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel, "language": language}}
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=metadata), path)


class Live:
    def __init__(self, page):
        self.page, self.keys, self.panel = page, page.keyboard, page.locator(".moo-world")

    def open(self, address, ready=".moo-notebook"):
        self.page.set_default_timeout(TIMEOUT * 1000)
        self.page.goto(address)
        self.page.locator(ready).wait_for()
        self.page.evaluate(
            "jupyterapp.restored.then(() => jupyterapp.shell.currentWidget.sessionContext.ready).then(() => 0)"
        )
        return self

    def command(self, name, **arguments):
        self.page.evaluate("([name, args]) => jupyterapp.commands.execute(name, args).then(() => 0)", [name, arguments])

    def add(self, text):
        """A new last cell, which is active."""
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{self.page.evaluate(APPEND, text)}"]')

    def run(self, text):
        cell = self.add(text)
        self.command("notebook:run-cell")
        return cell

    def clear(self):
        model = "jupyterapp.shell.currentWidget.content.model.sharedModel"
        self.page.evaluate(f"{model}.deleteCellRange(1, {model}.cells.length)")

    def fresh(self, text="%connect alice bob"):
        """An empty notebook on a new world."""
        self.clear()
        return self.run(f"%world starter\n%seed 1\n%clock 2030-01-01\n{text}")

    def sources(self):
        return self.page.evaluate(
            "jupyterapp.shell.currentWidget.content.model.sharedModel.cells.map(cell => cell.source)"
        )

    def cursor(self):
        """The text of the line that the cursor is on, if an editor has the focus."""
        return self.page.evaluate(
            """() => { const widget = jupyterapp.shell.currentWidget.content, editor = widget.editor ?? widget.activeCell.editor;
            return editor.hasFocus() ? editor.getLine(editor.getCursorPosition().line) : null; }"""
        )

    def terminal(self, name):
        return self.page.get_by_role("log", name=f"What {name} sees")

    def type(self, name, line):
        field = self.page.get_by_label(f"Command for {name}")
        field.fill(line)
        field.press("Enter")
