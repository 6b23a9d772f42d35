"""The site's first result, beside that of JupyterLite's own Python kernel on the same Pyodide."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
import pytest

from moo_kernel.site.build import build
from moo_kernel.teaching.course import lessons
from tests.benchmarks.servers import Absent
from tests.site.browsing import LOOPBACK_ONLY, Tab, chromium, expose_app, hosting, pyodide_folder

ROUNDS = int(os.environ.get("MOOLAB_ROUNDS", 5))
PEER = "jupyterlite-pyodide-kernel==0.8.*"
PEER_NEEDS = "micropip", "ipython", "jedi", "comm"


def first_result():
    try:
        pyodide = pyodide_folder()
    except pytest.skip.Exception as reason:
        raise Absent(reason) from None
    with tempfile.TemporaryDirectory() as name:
        sites = {"moolab": Path(name, "ours"), "JupyterLite's Python": _peer(Path(name), pyodide)}
        build(sites["moolab"], None, pyodide, print)
        expose_app(sites["moolab"])
        rows = {name: [] for name in sites}
        for round_ in range(ROUNDS + 1):
            for name, site in sites.items():
                row = _visit(site, "" if name == "moolab" else "lab/index.html?path=a.ipynb")
                rows[name] += [row] if round_ else []  # The first has the host compress the files.
                print(f"{name}: {row}", file=sys.stderr, flush=True)
    print("| site | MB, gzipped | seconds | processor seconds |\n| --- | --- | --- | --- |")
    for name, each in rows.items():
        print(f"| {name} | {' | '.join(f'{median(column):.1f}' for column in zip(*each, strict=True))} |")


def _visit(site, page):
    """In a new browser, from asking for the page to the value of 1 + 1."""
    with (
        hosting(site, compressed=True) as host,
        chromium(LOOPBACK_ONLY) as browser,
    ):
        context = browser.new_context()
        started, used = time.monotonic(), _processor_seconds()
        assert (shown := Tab(context, host.url + page).run("1 + 1")) == "2", shown
        return sum(dict(host.sent).values()) / 1e6, time.monotonic() - started, _processor_seconds() - used


def _processor_seconds():
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


def _pip(*words):
    subprocess.run([sys.executable, "-m", "pip", *map(str, words), "-q", "--no-deps"], check=True, stdout=sys.stderr)


def _peer(folder, pyodide):
    """Its packages are the versions that Pyodide lists, from PyPI, and are served beside it."""
    _pip("install", "--target", folder / "peer", PEER)
    shutil.copytree(pyodide, own := folder / "pyodide")
    lock, wanted = json.loads((own / "pyodide-lock.json").read_bytes()), [*PEER_NEEDS]
    comm = {"name": "comm", "version": "0.2.3", "imports": ["comm"], "depends": []}  # It would ask PyPI for this one.
    lock["packages"]["comm"] = lock["packages"]["jedi"] | comm
    for name in wanted:
        wanted += [
            each
            for each in (each.replace("_", "-") for each in lock["packages"][name]["depends"])
            if each not in wanted
        ]
    packages = [lock["packages"][name] for name in wanted]
    _pip(
        "download",
        "-d",
        own,
        "--only-binary",
        ":all:",
        "--python-version",
        "3.14",
        *[f"{each['name']}=={each['version']}" for each in packages],
    )
    for package in packages:
        wheel = next(
            path
            for path in own.glob("*.whl")
            if path.name.lower().startswith(package["name"].lower().replace("-", "_") + "-")
        )
        package |= {"file_name": wheel.name, "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()}
    (own / "pyodide-lock.json").write_text(json.dumps(lock))
    kernelspec = {"name": "python", "language": "python", "display_name": "Python"}
    (folder / "files").mkdir()
    tour = json.loads(lessons()[0].read_bytes())  # So that both pages have the same notebook to draw.
    (folder / "files" / "a.ipynb").write_text(json.dumps(tour | {"metadata": {"kernelspec": kernelspec}}))
    extension = next((folder / "peer" / "share" / "jupyter" / "labextensions").glob("@*/*"))
    config = {
        "LiteBuildConfig": {"ignore_sys_prefix": True, "federated_extensions": [str(extension)], "contents": ["files"]}
    }
    (folder / "jupyter_lite_config.json").write_text(json.dumps(config))
    settings = {"pyodideUrl": "./pyodide/pyodide.mjs", "disablePyPIFallback": True}
    options = {"litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": settings}}
    (folder / "jupyter-lite.json").write_text(
        json.dumps({"jupyter-lite-schema-version": 0, "jupyter-config-data": options})
    )
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--no-sourcemaps", "--apps", "lab"]
    (lite := folder / "lite").mkdir()  # It reads every configuration under the folder that it runs in.
    for name in "files", "jupyter-lite.json", "jupyter_lite_config.json":
        shutil.move(folder / name, lite)
    subprocess.run([*command, "--output-dir", folder / "_output"], cwd=lite, check=True, stdout=sys.stderr)
    shutil.move(own, folder / "_output")
    expose_app(folder / "_output")
    return folder / "_output"
