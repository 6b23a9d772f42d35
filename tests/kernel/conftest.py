"""Kernels, and a JupyterLab, that run this checkout, whatever is registered on the machine."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from jupyter_client.manager import start_new_kernel

from tests.notebooks import refresh

TIMEOUT = 90  # Seconds.


@pytest.fixture(scope="module", autouse=True)
def own_jupyter(tmp_path_factory):
    with refresh.own_jupyter(home := tmp_path_factory.mktemp("jupyter")):
        yield home


class Ran(NamedTuple):
    reply: dict
    outputs: list

    def contents(self, *kinds):
        return [each["content"] for each in self.outputs if each["msg_type"] in kinds]

    @property
    def text(self):
        """What a client with no HTML prints."""
        contents = self.contents("stream", "display_data")
        return "".join(each.get("text") or each["data"].get("text/plain", "") for each in contents)

    @property
    def value(self):
        return next((each["data"]["text/plain"] for each in self.contents("execute_result")), None)


class Running:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def run(self, cell, on_output=lambda message: None, **options):
        outputs = []

        def keep(message):
            if message["msg_type"] not in ("status", "execute_input"):
                outputs.append(message)
                on_output(message)

        options = {"stop_on_error": False, "allow_stdin": False, **options}
        reply = self.client.execute_interactive(cell, output_hook=keep, timeout=TIMEOUT, **options)
        return Ran(reply["content"], outputs)

    def run_until_output(self, cell):
        """Interrupt a cell once it has shown something."""
        return self.run(cell, lambda message: message["msg_type"] == "display_data" and self.manager.interrupt_kernel())


@contextmanager
def started(name):
    manager, client = start_new_kernel(kernel_name=name)
    try:
        yield Running(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


@pytest.fixture(scope="module")
def moo_kernel(own_jupyter):
    with started("moo") as running:
        yield running


@pytest.fixture
def kernel(moo_kernel):
    """On a new starter world, with alice and bob connected."""
    assert moo_kernel.run("%world starter\n%connect alice bob").reply["status"] == "ok"
    return moo_kernel


@pytest.fixture(scope="module")
def python(own_jupyter):
    with started("python3") as running:
        assert running.run("%load_ext moo_kernel").reply["status"] == "ok"
        yield running


@pytest.fixture
def chromium():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return found or pytest.skip("needs chromium on PATH")


@pytest.fixture
def address(chromium, tmp_path):
    """Where `moolab` would send the browser. JupyterLab is told to ask nothing of the internet."""
    config, token = Path(os.environ["JUPYTER_CONFIG_DIR"]), secrets.token_hex()
    config.mkdir(exist_ok=True)
    offline = {"news_url": None, "extension_manager": "readonly"}
    (config / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": offline}))
    command = [sys.executable, "-m", "moo_repl.cli", "lab", str(tmp_path / "lessons"), "--no-browser", "--port=0"]
    with subprocess.Popen(command, env={**os.environ, "JUPYTER_TOKEN": token}, stdin=subprocess.DEVNULL) as server:
        try:
            opener, deadline = Path(os.environ["JUPYTER_RUNTIME_DIR"]), time.monotonic() + TIMEOUT
            while not (found := [path for path in opener.glob("jpserver-file-to-run-*.html") if path.stat().st_size]):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield found[0].as_uri()
        finally:
            server.terminate()


@pytest.fixture
def page(chromium, address):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page()
        page.set_default_timeout(TIMEOUT * 1000)
        expect.set_options(timeout=TIMEOUT * 1000)
        page.goto(address)
        yield page
        browser.close()
