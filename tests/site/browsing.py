"""A built site on loopback, and a user of it. The benchmarks use these too."""

import gzip
import json
import mimetypes
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from moo_kernel.site.pyodide import VERSION

LITE = Path(__file__).parents[2] / "kernel" / "lite"
PREFIX = "/some/where/"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE = 180  # Seconds.

# Runs a cell in the kernel of the notebook in front, and gives its outputs as a notebook has them.
RUN = """async ({code, answers}) => {
    const context = window.jupyterapp.shell.currentWidget.sessionContext;
    await context.ready;
    const kernel = context.session.kernel, outputs = [], prompts = [];
    const future = kernel.requestExecute({code, allow_stdin: true});
    future.onIOPub = ({header, content}) => {
        if (/^(stream|display_data|execute_result|error)$/.test(header.msg_type)) outputs.push({output_type: header.msg_type, ...content});
    };
    future.onStdin = ({header, content}) => {
        prompts.push(content.prompt);
        answers.length ? future.sendInputReply({status: "ok", value: answers.shift()}, header) : kernel.interrupt();
    };
    await future.done;
    return {outputs, prompts};
}"""
HAS_NOTEBOOK = "() => !!window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


def pyodide_folder():
    """npm's copy, which `npm ci` in kernel/lite installs."""
    folder = LITE / "node_modules" / "pyodide"
    if not folder.is_dir() or json.loads((folder / "package.json").read_bytes())["version"] != VERSION:
        pytest.skip("needs `npm ci` in kernel/lite")
    return folder


def expose_app(site):
    config = json.loads((path := site / "jupyter-lite.json").read_bytes())
    config["jupyter-config-data"]["exposeAppInBrowser"] = True
    path.write_text(json.dumps(config))


@cache
def _zipped(path):
    return gzip.compress(path.read_bytes(), 6)


@contextmanager
def hosting(site, *, compressed=False):
    """The plainest of static hosts, under a sub-path. Its `sent` has the size of each answer, and `is_down` drops all."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if server.is_down:
                return
            name = unquote(urlsplit(self.path).path)
            path = site / (name.removeprefix(PREFIX) + ("index.html" if name.endswith("/") else ""))
            if not (name.startswith(PREFIX) and ".." not in name and path.is_file()):
                server.missing.append(name)
                return self.send_error(404)
            body = _zipped(path) if compressed else path.read_bytes()
            self.send_response(200)
            self.send_header("Content-Type", mimetypes.guess_type(path)[0] or "application/octet-stream")
            self.send_header("Content-Length", str(len(body)))
            if compressed:
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            server.sent.append((name, len(body)))
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 100

        def handle_error(self, request, address):
            """A closed page leaves its downloads unfinished."""

    with Server(("127.0.0.1", 0), Handler) as server:
        server.sent, server.missing, server.is_down = [], [], False
        server.url = f"http://127.0.0.1:{server.server_port}{PREFIX}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def launching(*arguments):
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return {
        "executable_path": found or pytest.skip("needs chromium on PATH"),
        "args": ["--disable-gpu", "--disable-quic", *arguments],
    }


@contextmanager
def chromium(*arguments):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(**launching(*arguments))
        playwright.expect.set_options(timeout=PATIENCE * 1000)
        yield browser
        browser.close()


class Tab:
    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.goto(url)
        self.page.wait_for_function(HAS_NOTEBOOK)

    def reload(self):
        self.page.reload()
        self.page.wait_for_function(HAS_NOTEBOOK)

    def outputs(self, code, *answers):
        return self.page.evaluate(RUN, {"code": code, "answers": [*answers]})["outputs"]

    def run(self, code, *answers):
        return shown(self.outputs(code, *answers))

    def app(self, body, argument=None):
        """The value of some JavaScript, which can use `app`, `contents`, `kernel` and `argument`."""
        names = "app = window.jupyterapp, contents = app.serviceManager.contents, kernel = app.shell.currentWidget?.sessionContext?.session?.kernel"
        return self.page.evaluate(f"async argument => {{ const {names}; {body} }}", argument)


def shown(outputs):
    parts = [
        "\n".join(each.get("traceback", ())) + each.get("text", "") + each.get("data", {}).get("text/plain", "")
        for each in outputs
    ]
    return "\n".join(part.removesuffix("\n") for part in parts if part)


def in_firefox(url, cells, profile):
    """Each cell's outputs. Playwright cannot drive a stock Firefox, and Puppeteer can."""
    firefox = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs firefox on PATH")
    job = {"firefox": firefox, "profile": str(profile), "url": url, "cells": cells, "run": RUN, "ready": HAS_NOTEBOOK}
    driver = ["node", str(LITE / "firefox.mjs")]
    return json.loads(
        subprocess.run(
            driver, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True, timeout=2 * PATIENCE
        ).stdout
    )
