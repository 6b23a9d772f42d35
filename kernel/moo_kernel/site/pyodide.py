"""Pyodide's files, which are pinned by version and by hash."""

from __future__ import annotations

import hashlib
import tarfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

from platformdirs import user_cache_path

from moo_engine.formats.files import drafting, install
from moo_kernel.site.errors import SiteError

VERSION = "314.0.8"  # The worker relies on its insides, so a new one must pass tests/site first.
PYTHON, MAGIC = "3.14", bytes.fromhex("2b0e0d0a")  # Its Python, and the mark that starts that one's bytecode.
CDN = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
# The lock file lists optional packages, and differs between Pyodide's own downloads. The site needs none of them.
LOCK = "pyodide-lock.json", {"info": {"abi_version": "2026_0", "arch": "wasm32", "python": "3.14.2"}, "packages": {}}
HASHES = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
_LARGEST = 50_000_000
_BY_HAND = f"Fetch Pyodide {VERSION} yourself, as with `npm pack pyodide@{VERSION}`, and name it with --pyodide."


def pyodide_files(given: Path | None, say: Callable[[str], None]) -> dict[str, bytes]:
    """From `given`, a folder or an archive; or else from the user's cache, which the CDN fills. Raises SiteError."""
    if given is None:
        return {name: _cached(name, say) for name in HASHES}
    try:
        found = _in_folder(given) if given.is_dir() else _in_archive(given)
    except (OSError, EOFError, tarfile.TarError) as error:
        reason = getattr(error, "strerror", None) or "it is neither a folder nor a whole tar archive"
        raise SiteError(f"{given} cannot be read: {reason}.") from None
    for name in HASHES:
        if name not in found:
            raise SiteError(f"{given} has no {name}. {_BY_HAND}")
        if not _is_right(name, found[name]):
            raise SiteError(f"The {name} in {given} is not that of Pyodide {VERSION}. {_BY_HAND}")
    return found


def _is_right(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == HASHES[name]


def _in_folder(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in HASHES if (folder / name).is_file()}


def _in_archive(path: Path) -> dict[str, bytes]:
    found = {}
    with tarfile.open(path) as archive:
        for member in archive:
            if (name := PurePosixPath(member.name).name) in HASHES and (file := archive.extractfile(member)):
                found[name] = file.read(_LARGEST)
    return found


def _cached(name: str, say: Callable[[str], None]) -> bytes:
    path = user_cache_path("moolab") / f"pyodide-{VERSION}" / name
    if path.is_file() and _is_right(name, content := path.read_bytes()):
        return content
    say(f"Fetching {CDN}{name}")
    try:
        with urlopen(CDN + name, timeout=60) as response:
            content = bytes(response.read(_LARGEST))
    except (OSError, HTTPException) as error:
        raise SiteError(f"Cannot fetch {CDN}{name}: {getattr(error, 'reason', error)}. {_BY_HAND}") from None
    if not _is_right(name, content):
        raise SiteError(f"{CDN}{name} is not the file that was expected, so it was not used. {_BY_HAND}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafting(path.parent) as draft:
        draft.write_bytes(content)
        install(draft, path)
    return content
