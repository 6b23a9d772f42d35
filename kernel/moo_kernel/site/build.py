"""Builds the static site: JupyterLite, the `moo` kernel on Pyodide, the notebook extension, and the notebooks."""

from __future__ import annotations

import hashlib
import json
import tarfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from moo_engine.formats.files import digest_of, drafting
from moo_engine.platform.system import how_to_install
from moo_kernel.language_info import LANGUAGE
from moo_kernel.shipped import KERNELSPEC, LAB_EXTENSION, LESSONS, folder_of
from moo_kernel.site import bytecode, library
from moo_kernel.site.contents import site_contents
from moo_kernel.site.errors import SiteError
from moo_kernel.site.pyodide import LOCK, VERSION, pyodide_files

__all__ = ["SiteError", "build"]

Files = dict[str, bytes]  # By path in the site.

RECEIPT = ".moolab-site.json"  # The hash of every file that was written, so that only those are ever replaced.
_STATIC = Path(__file__).parent / "static"  # Built from kernel/lite.
_CONFIG = "jupyter-lite.json"
_OTHER_APPS = ("consoles/", "edit/", "notebooks/", "repl/", "tree/")
_UNUSED = (*_OTHER_APPS, *[f"build/{app}" for app in _OTHER_APPS], "rspack", "service-worker.js")
_STORAGES = ["asyncStorage", "localStorageWrapper", "memoryStorageDriver"]  # The first that works is used.
_DISABLED = [
    "@jupyterlite/application-extension:service-worker-manager",  # offline.js takes its place.
    "@jupyterlab/help-extension:resources",  # It shows other hosts' pages in frames.
    "@jupyterlab/filebrowser-extension:open-url",  # With it, a link could have the page fetch from any host.
    "@jupyterlite/application-extension:share-file",  # Its links name files that only this browser has.
    "@jupyterlab/terminal-extension",
]
# With no graphics card, moving pictures take a good part of the processor from the start that they stand for.
_STILL = "<style>.jupyterlite-moon { display: none } .jp-KernelStatus-spinner { animation: none !important }</style>"
_PYODIDE_NOTICE = f"""== Pyodide {VERSION} ==

Under the Mozilla Public License 2.0. Its source is at https://github.com/pyodide/pyodide.
Its standard library is repacked, with some modules left out.
It holds CPython, under the Python Software Foundation License: https://docs.python.org/3/license.html
JupyterLite's licences are in build/third-party-licenses.json."""


def build(
    out: Path,
    notebooks: Path | None = None,
    pyodide: Path | None = None,
    say: Callable[[str], None] = lambda line: None,
) -> int:
    """Write the site in `out`, with the course unless `notebooks` is given. Returns its bytes. Raises SiteError."""
    out = out.expanduser().resolve()
    source = notebooks.expanduser() if notebooks else folder_of(LESSONS)
    if source.resolve().is_relative_to(out):
        raise SiteError(f"The notebooks are inside {out}, where the site would go. Choose another folder for the site.")
    files = dict(site_contents(source, out, say))
    files |= _jupyterlite()
    files |= _kernel(pyodide_files(pyodide, say))
    if not bytecode.compiler():
        say(bytecode.ADVICE)
    extension = json.loads((folder_of(LAB_EXTENSION) / "package.json").read_bytes())
    files |= _extension(extension)
    digest = hashlib.sha256(json.dumps(_hashes(files)).encode()).hexdigest()[:16]
    files[_CONFIG] = _configuration(files, extension, digest)
    files |= _pages(files, digest)
    site = json.dumps({"build": digest, "files": sorted(files)})
    files["offline.js"] = f"const SITE = {site};\n".encode() + (_STATIC / "offline.js").read_bytes()
    files[".nojekyll"] = b""  # Or GitHub Pages would drop the names that start with an underscore.
    _write(files, out)
    return sum(map(len, files.values()))


def _jupyterlite() -> Files:
    """JupyterLab's part of the finished application that jupyterlite-core carries."""
    spec = find_spec("jupyterlite_core")
    if not (spec and spec.origin and (found := [*Path(spec.origin).parent.glob("jupyterlite-app-0.8.*.tgz")])):
        raise SiteError(f"A site needs JupyterLite 0.8. {how_to_install('site', 'jupyterlite-core>=0.8.8,<0.9')}")
    files = {}
    with tarfile.open(found[0]) as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            if not (name.startswith(_UNUSED) or name.endswith(".map")) and (file := archive.extractfile(member)):
                files[name] = file.read()
    return files | {f"api/translations/{name}.json": b'{"data": {}, "message": ""}' for name in ("all", "en")}


def _pages(files: Files, digest: str) -> Files:
    """JupyterLite's two pages, each with a script that saves waiting for its configuration."""
    worker = f'new Worker("../moolab/worker.js?{digest}", {{type: "module"}})'
    starts = {
        "index.html": 'location.replace("lab/index.html" + location.search + location.hash)',
        # Python starts beside JupyterLab. See `spare` in kernel/lite/src/page.ts.
        "lab/index.html": f"(window.moolabWorker = {worker}).onerror = () => delete window.moolabWorker",
    }
    pages = {
        name: files[name].decode().replace("</head>", f"<script>{starts[name]}</script>{_STILL}</head>")
        for name in starts
    }
    pages["index.html"] = pages["index.html"].replace("await import('./config-utils.js');", "")
    pages["lab/index.html"] = pages["lab/index.html"].replace("JupyterLite", "moolab")
    return {name: text.encode() for name, text in pages.items()}


def _kernel(pyodide: Files) -> Files:
    return {
        "moolab/standard-library.bin": library.standard_library(pyodide.pop("python_stdlib.zip")),
        **{f"moolab/pyodide/{name}": content for name, content in pyodide.items()},
        "extensions/moolab-lite/page.js": (_STATIC / "page.js").read_bytes(),
        "moolab/worker.js": (_STATIC / "worker.js").read_bytes(),
        "moolab/library.bin": library.library(),  # Some hosts would unpack a .gz, and some not.
        "moolab/licences.txt": f"{_PYODIDE_NOTICE}\n\n{library.notices()}".encode(),
        "moolab/logo-svg.svg": (folder_of(KERNELSPEC) / "logo-svg.svg").read_bytes(),
        f"moolab/pyodide/{LOCK[0]}": json.dumps(LOCK[1]).encode(),
    }


def _extension(package: dict[str, Any]) -> Files:
    """The one that JupyterLab has, with the list of its settings that a server would make."""
    folder, name = folder_of(LAB_EXTENSION), package["name"]
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    files = {f"extensions/{name}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}
    unset = {"raw": "{}", "settings": {}, "version": package["version"]}
    schemas = sorted(folder.glob(f"schemas/{name}/*.json"))
    settings = [{"id": f"{name}:{path.stem}", "schema": json.loads(path.read_bytes()), **unset} for path in schemas]
    return files | {"build/schemas/all_federated.json": json.dumps(settings).encode()}


def _configuration(files: Files, extension: dict[str, Any], digest: str) -> bytes:
    configuration, release = json.loads(files[_CONFIG]), version("moolab")
    notebooks = [name.removeprefix("files/") for name in files if name.startswith("files/") and name.endswith(".ipynb")]
    info = {"status": "ok", "protocol_version": "5.3", "implementation": "moolab", "implementation_version": release}
    info |= {"banner": f"moolab {release}. Type MOO code, or %help."}
    configuration["jupyter-config-data"] |= {
        "appName": "moolab",
        "contentsAllJsonFile": "all.json",
        "defaultKernelName": "moo",
        "disabledExtensions": _DISABLED,
        # Where storage is refused, JupyterLite would never finish starting. The page warns that nothing is kept.
        "enableMemoryStorage": True,
        **{f"{kind}StorageDrivers": _STORAGES for kind in ("contents", "settings", "workspaces")},
        "federated_extensions": [
            {"name": "moolab-lite", "load": f"page.js?{digest}", "extension": "./extension"},
            {"name": extension["name"], **extension["jupyterlab"]["_build"]},
        ],
        "moolab": {
            "build": digest,
            "firstNotebook": min(notebooks, key=lambda name: ("/" in name, name), default=""),
            "kernelInfo": {**info, "language_info": LANGUAGE, "help_links": []},
        },
        # No server keeps the notebook open, so what is not saved goes with the tab.
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 5},
            "@jupyterlab/notebook-extension:tracker": {
                "autoStartDefaultKernel": True
            },  # There is no other to ask about.
        },
    }
    return json.dumps(configuration, indent=2).encode()


def _hashes(files: Files) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}


def _write(files: Files, out: Path) -> None:
    """Files that the user has added, such as CNAME or .git, stay. One that would be lost stops the build."""
    hashes, former = _hashes(files), _receipt(out)
    for name in sorted({*hashes, *former}):
        if (path := out / name).exists() and not (
            path.is_file() and digest_of(path) in (hashes.get(name), *former.get(name, ()))
        ):
            problem = "has been changed since it was built" if name in former else "is not from an earlier build"
            raise SiteError(f"{path} {problem}, so nothing was written. Move it away, or choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    with drafting(out) as draft:

        def put(name: str, content: bytes) -> None:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(out / name)

        # Until the end, the receipt has both builds. So one that is killed halfway can be run again.
        both = {name: [*former.get(name, ()), *filter(None, [hashes.get(name)])] for name in {*former, *hashes}}
        put(RECEIPT, json.dumps(both).encode())
        for name in former.keys() - hashes.keys():
            (out / name).unlink(missing_ok=True)
            for folder in _empty_folders_above(out / name, out):
                folder.rmdir()
        for name, content in files.items():
            put(name, content)
        put(RECEIPT, json.dumps({name: [digest] for name, digest in hashes.items()}, indent=0).encode())


def _empty_folders_above(path: Path, out: Path) -> Iterator[Path]:
    while (path := path.parent) != out and path.is_dir() and not any(path.iterdir()):
        yield path


def _receipt(out: Path) -> dict[str, list[str]]:
    if out.exists() and not out.is_dir():
        raise SiteError(f"{out} is a file. Name a folder for the site.")
    if not (path := out / RECEIPT).exists():
        if out.exists() and any(not each.name.startswith(".") and each.name != "CNAME" for each in out.iterdir()):
            raise SiteError(f"{out} has other things in it. Name a new or empty folder for the site.")
        return {}
    try:
        receipt = {name: [*hashes] for name, hashes in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError, TypeError):
        raise SiteError(f"{path} is damaged, so nothing was written. Choose another folder for the site.") from None
    return {name: hashes for name, hashes in receipt.items() if (out / name).resolve().is_relative_to(out)}
