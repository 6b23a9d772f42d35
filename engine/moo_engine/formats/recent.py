"""Where each shell and notebook has kept its worlds, for `%resume`; and the automatic copies among them."""

from __future__ import annotations

import hashlib
import json
import re
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from moo_engine.formats.files import FormatError, data_folder, replacing
from moo_engine.formats.store.file import MAKER, StoreFile, unused, worker_of
from moo_engine.formats.worlds import built_in_worlds

SHELL = "shell"  # The owner of every terminal's work.
COPIES_PER_NOTEBOOK, MOST_NOTEBOOK_BYTES = 5, 500_000_000


class Recent(NamedTuple):
    store: Path
    owner: str  # SHELL, or what tells one notebook from another.
    world: str  # The full name of what was opened at first.
    names: list[str]  # Those that cells could use in it.
    changed: float = 0.0

    @property
    def is_automatic(self) -> bool:
        return self.store.parent == data_folder("worlds") and self.store.name.startswith(("shell-", "notebook-"))


def _record(store: Path, owner: str) -> Path:
    return data_folder("recent") / hashlib.sha256(repr((str(store), owner)).encode()).hexdigest()[:32]


def remember(recent: Recent) -> None:
    with suppress(OSError), replacing(_record(recent.store, recent.owner), "ascii", private=True) as file:
        json.dump([str(recent.store), *recent[1:4]], file)


def refresh(recent: Recent) -> None:
    """Note that its owner has changed it again."""
    with suppress(OSError):
        _record(recent.store, recent.owner).touch()


def recent_worlds(owner: str | None = None) -> list[Recent]:
    """Latest first."""
    found = []
    for path in data_folder("recent").glob("[!.]*"):
        with suppress(OSError, ValueError, TypeError):
            store, by, world, names = json.loads(path.read_bytes())
            if owner in (None, by) and Path(store).exists():
                found.append(Recent(Path(store), by, world, names, path.stat().st_mtime))
    if owner == SHELL:  # A copy with no record says by its name only whether it began as a built-in world.
        for store in {*data_folder("worlds").glob("shell-*.moodb")} - {each.store for each in found}:
            world = re.sub(r"^shell-\d+-\d+-|-\d+$", "", store.stem)
            found.append(
                Recent(store, SHELL, world if world in built_in_worlds() else str(store), [], store.stat().st_mtime)
            )
    return sorted(found, key=lambda each: each.changed, reverse=True)


def new_copy(owner: str, world: str) -> Path:
    """A name for an automatic copy."""
    kind, label = "shell" if owner == SHELL else "notebook", re.sub(r"\W+", "_", Path(world).stem)[:40]
    return unused(data_folder("worlds") / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{label}.moodb")


def remove_old_copies() -> None:
    """Only notebooks' copies, which every run makes. Never the latest two, one in use, or one that others worked in."""
    copies = [each for each in recent_worlds() if each.owner != SHELL and each.is_automatic]
    size = 0
    for place, copy in enumerate(copies):
        with suppress(OSError, FormatError):
            size += copy.store.stat().st_size
            later = sum([each.owner == copy.owner for each in copies[:place]])
            if place >= 2 and (later >= COPIES_PER_NOTEBOOK or size > MOST_NOTEBOOK_BYTES):
                with closing(StoreFile(copy.store)):
                    if worker_of(copy.store) == MAKER:
                        size -= copy.store.stat().st_size
                        copy.store.unlink()
                        _record(copy.store, copy.owner).unlink()
