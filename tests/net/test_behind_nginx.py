"""The manual's nginx site, with only its addresses and files changed, in front of a class."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.net.web import Visitor, free_port, make_certificate
from tests.served import logins, serving

MANUAL = Path(__file__).parents[2] / "docs" / "serving.md"
pytestmark = pytest.mark.slow


@contextmanager
def nginx(folder, port, web_port):
    program = shutil.which("nginx") or pytest.skip("needs nginx on PATH")
    site = re.search(r"^    server \{.*?^    \}", MANUAL.read_text("utf-8"), re.DOTALL | re.MULTILINE)[0]
    ours = {
        "443": f"127.0.0.1:{port}",
        "8080": str(web_port),
        "/etc/ssl/moo/fullchain.pem": str(folder / "cert"),
        "/etc/ssl/moo/privkey.pem": str(folder / "key"),
    }
    site = re.sub("|".join(ours), lambda found: ours[found[0]], site)
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in "client_body proxy fastcgi uwsgi scgi".split())
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as proxy:
        try:
            deadline = time.monotonic() + 30
            while True:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                assert proxy.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            yield
        finally:
            proxy.terminate()


def test_a_student_plays_and_hands_in_through_it(tmp_path):
    (tmp_path / "roster.csv").write_text("Ann\n")
    (tmp_path / "site").mkdir()
    certificate, origin = make_certificate(tmp_path), f"https://127.0.0.1:{(port := free_port())}"
    words = "--class", "roster.csv", "--pyodide", "site", "--web", 0, "--web-url", f"{origin}/class/"
    with serving(tmp_path, *words) as server, nginx(tmp_path, port, (ann := Visitor(server, certificate)).port):
        ann.port, ann.prefix = port, "/class"
        ann.log_in("Ann", logins(tmp_path / "starter-logins.csv")["Ann"])
        (terminal := ann.play()).send(";6 * 7")
        terminal.until("=> 42")
        notebook = json.dumps({"nbformat": 4, "cells": [{"source": "x" * 4_999_000}]})
        assert ann.ask("/hand-in?name=01-tour.ipynb", notebook, Origin=origin).status == 200
        assert ann.ask("/hand-in?name=01-tour.ipynb", "{}", Origin="https://127.0.0.1:1").status == 403
