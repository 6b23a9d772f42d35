"""Where to keep what is slow to work out at each start. Deleting any of it loses nothing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b

from platformdirs import user_cache_path

from moo_engine.platform.system import IS_BROWSER

_SEAL = 16  # The bytes of the checksum that starts each file.
_MOST_BYTES = 100 << 20  # Of one kind.


def recall(kind: str, key: str) -> bytes | None:
    """What this very engine and Python gave `remember` under `key`, if that is still there and whole."""
    if folder := _folder(kind):
        name = _name(key)
        with suppress(OSError), open(os.path.join(folder, name), "rb", buffering=0) as file:
            whole = file.read()
            if whole[:_SEAL] == _seal(name, data := whole[_SEAL:]):
                return data
    return None


def remember(kind: str, key: str, data: bytes) -> None:
    """`key` must say all that `data` depends on, besides moolab's own code. Failure is silent."""
    if folder := _folder(kind):
        name = _name(key)
        # A reader that meets a half-written file finds its seal wrong, so no lock or renaming is needed.
        with suppress(OSError):
            with open(os.path.join(folder, name), "wb") as file:
                file.write(_seal(name, data) + data)
            if name.startswith("00") or len(data) > _MOST_BYTES // 256:  # So, now and then.
                _prune(folder)


def pin(*kinds: str) -> list[str]:
    """The folders of `kinds`, which alone stay in use if the environment then names another cache folder."""
    _folder.cache_clear()
    return [folder for kind in kinds if (folder := _folder(kind))]


def _name(key: str) -> str:
    return blake2b(key.encode(errors="surrogatepass"), digest_size=20, key=_ENGINE).hexdigest()


def _seal(name: str, data: bytes) -> bytes:
    return blake2b(data, digest_size=_SEAL, key=name.encode()).digest()


@cache
def _folder(kind: str) -> str:
    """Empty unless no one else can write there, since what is kept may be run as code."""
    try:
        (folder := user_cache_path("moolab", ensure_exists=True) / kind).mkdir(0o700, exist_ok=True)
        facts = folder.stat()
    except OSError:
        return ""
    has_users = hasattr(os, "getuid") and not IS_BROWSER  # A browser restores folders open to all.
    is_private = not has_users or (facts.st_uid == os.getuid() and not facts.st_mode & 0o022)
    return str(folder) if is_private else ""


def _prune(folder: str) -> None:
    """Remove the oldest files, as far as they take more than their room."""
    total = 0
    for each in sorted(os.scandir(folder), key=lambda each: -each.stat().st_mtime):
        if (total := total + max(each.stat().st_size, 4096)) > _MOST_BYTES:
            os.unlink(each.path)


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    for each in os.scandir(folder):
        if each.name.endswith((".py", ".lark")):
            yield each.path, (facts := each.stat()).st_mtime_ns, facts.st_size
        elif each.name != "__pycache__" and each.is_dir():
            yield from _stamps(each.path)


# Taken at once, so that it stands for the code that is running even if moolab is upgraded meanwhile.
_ENGINE = blake2b(ascii((sys.version, sorted(_stamps(os.path.dirname(os.path.dirname(__file__)))))).encode()).digest()
