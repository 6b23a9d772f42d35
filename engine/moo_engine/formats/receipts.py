"""Proof that a file may be replaced: who wrote or read it, and what it held then.

An *author* is any text that stands for one source of saves, such as a notebook or one run of cells.
A receipt, kept in the user's data folder, lets the same author replace the file in a later run. Since a later
run may hold less than the earlier one did, what it replaces is kept for a while.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from moo_engine.formats.files import data_folder, digest_of, replacing

Contents = dict[str, str]  # A digest for each file of a tree, by name. A single file's name is empty.
_MOST_NAMED = 4
COPIES_PER_FILE, MOST_COPY_BYTES = 5, 500_000_000


def contents_of(path: Path) -> Contents:
    return {"": digest_of(path)}


def _receipt(path: Path) -> Path:
    return data_folder("receipts") / f"{_digest(str(path))}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


class Receipt:
    """Of the last save to `path`. If there is none, or it is damaged, no one wrote anything."""

    def __init__(self, path: Path) -> None:
        self._authors, self._contents = set[str](), list[Contents]()
        with suppress(OSError, ValueError, LookupError, TypeError):
            receipt = json.loads(_receipt(path).read_bytes())
            self._authors, self._contents = set(receipt["authors"]), [dict(each) for each in receipt["contents"]]

    def written_by(self, authors: Collection[str]) -> list[Contents]:
        """What the path held after that save, and just before it; nothing unless one of `authors` made it."""
        return [] if self._authors.isdisjoint(map(_digest, authors)) else self._contents


def record(authors: Collection[str], path: Path, *contents: Contents) -> None:
    """Without its receipt a later save is only refused, so a failure here is not an error."""
    with suppress(OSError), replacing(_receipt(path), "ascii", private=True) as file:
        json.dump({"authors": [*map(_digest, authors)], "contents": contents}, file)


def keep_copy(path: Path) -> Path:
    """Copy a file or tree that is about to be replaced. Raises OSError."""
    root, key = data_folder("replaced"), _digest(str(path))[:12]
    copy = Path(mkdtemp(prefix=f"{key}-", dir=root), path.name)
    if path.is_dir():
        shutil.copytree(path, copy, ignore=shutil.ignore_patterns(".*"))
    else:
        shutil.copyfile(path, copy)
    with suppress(OSError):  # Another process may be pruning too.
        size, counts = 0, Counter[str]()
        for each in sorted(root.iterdir(), key=lambda each: each.stat().st_mtime_ns, reverse=True):
            size += sum([file.stat().st_size for file in each.rglob("*")])
            counts[owner := each.name.partition("-")[0]] += 1
            if each != copy.parent and (counts[owner] > COPIES_PER_FILE or size > MOST_COPY_BYTES):
                shutil.rmtree(each)
    return copy


def changes(then: Contents, now: Contents) -> str:
    """As in "lamp.moo was added and thing.moo was changed"."""
    found = [
        f"{name or 'it'} was {'added' if name not in then else 'changed' if name in now else 'removed or emptied'}"
        for name in sorted({*then, *now})
        if then.get(name) != now.get(name)
    ]
    if len(found) > _MOST_NAMED:
        found[_MOST_NAMED - 1 :] = [f"{len(found) - _MOST_NAMED + 1:,} more files differ"]
    return " and ".join([", ".join(found[:-1]), found[-1]] if len(found) > 1 else found)
