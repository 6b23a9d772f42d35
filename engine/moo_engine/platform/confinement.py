"""Keeping this process from the network, from other programs and from nearly all files, for the rest of its life.

MOO code cannot reach Python, so all that a cell does to the machine goes through moolab's own calls, and Python
announces each of those to an audit hook. That would be no defence against Python code.
"""

from __future__ import annotations

import atexit
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from moo_engine.platform.cache import pin

_NEVER = re.compile(
    r"socket\.(bind|connect|send|get(addr|host|name))|subprocess\.|webbrowser\.|_winapi\.Create(Process|Junction)"
    r"|os\.(exec|fork|posix_spawn|spawn|startfile|system|symlink)"
)
# How many of an event's first arguments are paths.
_READS = {"os.listdir": 1, "os.scandir": 1}
_WRITES = {"os.rename": 2, "os.link": 2, "sqlite3.connect": 1} | {
    f"os.{name}": 1 for name in ("chdir", "chmod", "chown", "mkdir", "remove", "rmdir", "truncate", "utime")
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# What measuring memory and telling the time need. A process's environment is not among them.
_SYSTEM = re.compile(
    r"/proc(/\d+/(statm?|status|cgroup)|/meminfo|/stat)?|/sys/(fs/cgroup|devices/system/cpu)/.*|/dev/(null|u?random)"
    r"|/usr/share/zoneinfo/.*"
)


def confine(folder: Path, code: Iterable[Path], reason: str) -> None:
    """Leave it `folder`, a scratch folder, and the reading of `code`. All else raises PermissionError(reason)."""
    scratch = Path(tempfile.mkdtemp(prefix="moolab-")).resolve()
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    shared = pin("tables", "worlds")  # They make for a quick start, and hold nothing of the user's.
    os.environ.update(dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"], str(scratch)))
    for name in [name for name in os.environ if name.startswith("MOOLAB_") and name != "MOOLAB_DEBUG"]:
        del os.environ[name]
    tempfile.tempdir = str(scratch)
    writable = [folder.resolve(), scratch]
    readable = [*writable, *[each.resolve() for each in (*code, *map(Path, shared))]]

    def check(path: Any, places: list[Path]) -> None:
        if isinstance(path, int) or path in (":memory:", ""):
            return
        name = os.fsdecode(path or ".")
        real = Path(os.path.realpath(_from_uri(name) if name.startswith("file:") else name))
        if not (any(map(real.is_relative_to, places)) or (places is readable and _SYSTEM.fullmatch(str(real)))):
            raise PermissionError(13, reason, name)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            check(arguments[0], writable if arguments[2] & _WRITING and arguments[0] != os.devnull else readable)
        elif event in _READS or event in _WRITES:
            for path in arguments[: _READS.get(event) or _WRITES[event]]:
                check(path, readable if event in _READS else writable)
        elif _NEVER.match(event):
            raise PermissionError(13, reason)

    sys.addaudithook(audit)


def _from_uri(uri: str) -> str:
    return url2pathname(urlsplit(uri).path)
