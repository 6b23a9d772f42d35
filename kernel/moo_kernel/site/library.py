"""The Python that runs in the browser, in two downloads: the engine with its libraries, and the standard library."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.metadata import distribution
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from moo_kernel.site.bytecode import compiled

# Each package's files that are taken, and those among them that are not.
_OURS = {"moo_engine": ("*", "*.pyc"), "moo_kernel": ("*.py", "")}
_THEIRS = {
    "lark": ("*.py *.lark", "tools/* __pyinstaller/*"),
    "passlib": ("*.py", "ext/* tests/* totp.py pwd.py apache.py"),
    "platformdirs": ("*.py", ""),
    "pygments": ("__init__.py filter.py filters/*.py lexer.py plugin.py regexopt.py token.py util.py", ""),
    "wcwidth": ("*.py", "table_grapheme_overrides/_*_*.py"),
}
_UNUSED_STANDARD = """_pyrepl/* dbm/* multiprocessing/* unittest/* wsgiref/* xmlrpc/* doctest.py ftplib.py imaplib.py
    mailbox.py pdb.py poplib.py pydoc.py smtplib.py"""
_PYODIDE_OWN = "pyodide/* _pyodide/*"  # These read their own docstrings.


def library() -> bytes:
    """A line of JSON with each file's size, then the files. That unpacks faster than a zip."""
    files = compiled(dict(item for name, patterns in (_OURS | _THEIRS).items() for item in _files_of(name, *patterns)))
    sizes = json.dumps([(name, len(content)) for name, content in files.items()])
    return gzip.compress(b"".join([sizes.encode(), b"\n", *files.values()]), 6, mtime=0)


def standard_library(archive: bytes) -> bytes:
    """Pyodide's zip, less what moolab has no use for. It is gzipped as a whole, which the browser undoes."""
    with ZipFile(BytesIO(archive)) as given:
        names = [name for name in given.namelist() if not _matches(name, _UNUSED_STANDARD)]
        own = {name: given.read(name) for name in names if _matches(name, _PYODIDE_OWN)}
        rest = {name: given.read(name) for name in names if name not in own}
    with ZipFile(packed := BytesIO(), "w") as made:
        for name, content in (compiled(own) | compiled(rest, keep_docstrings=False)).items():
            made.writestr(ZipInfo(name), content)
    return gzip.compress(packed.getvalue(), 6, mtime=0)


def notices() -> str:
    """The licences of those libraries, which ask to go with every copy."""
    parts = []
    for package in map(distribution, _THEIRS):
        texts = [file.read_text("utf-8") for file in package.files or () if file.name.startswith("LICENSE")]
        parts += [f"== {package.name} {package.version} ==", *texts]
    return "\n\n".join(parts)


def _files_of(package: str, taken: str, left: str) -> Iterator[tuple[str, bytes]]:
    spec = find_spec(package)
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and _matches(name, taken) and not _matches(name, f"{left} *__pycache__/* .* */.*"):
            yield f"{package}/{name}", path.read_bytes()


def _matches(name: str, patterns: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns.split())
