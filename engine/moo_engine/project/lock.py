"""moolab.lock: for each target, which object is which there, and a digest of each part as it was last sent."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from moo_engine.formats.files import FormatError, replacing
from moo_engine.project.config import read_toml, shown
from moo_engine.sync.states import Base, Lock, Record
from moo_engine.values.types import Obj

LOCK, _VERSION = "moolab.lock", 1
_HEADING = "# Written by moolab deploy, pull and clone. Commit it. It holds digests, and no values.\n"
_FACTS = ("number", "owner", "borrowed", "pending")


def read_locks(folder: Path) -> dict[str, Lock]:
    """By target. Raises FormatError."""
    if not (path := folder / LOCK).exists():
        return {}
    table, text = read_toml(path, "keep the side of whoever deployed last")
    if table.pop("version", None) != _VERSION:
        raise FormatError(shown(path), "this lock is damaged, or from a later moolab; restore it, or upgrade", 1)
    locks: dict[str, Lock] = {}
    for target, objects in table.items():
        lock, label = locks.setdefault(target, {}), ""
        try:
            for label, entry in objects.items():
                lock[label] = record = _record(entry)
                if [each.number for each in lock.values()].count(record.number) > 1:
                    raise ValueError
        except (AttributeError, KeyError, TypeError, ValueError):
            line = text.count("\n", 0, max(text.find(_title(target, label)), 0)) + 1
            raise FormatError(shown(path), f"the entry of {label or target} is damaged; restore it", line) from None
    return locks


def _record(entry: dict[str, Any]) -> Record:
    if type(entry["number"]) is not int or type(entry["owner"]) is not int:
        raise TypeError
    bases = {key: _base(text) for key, text in entry.items() if key not in _FACTS}
    pending = {key: _base(text) for key, text in entry.get("pending", {}).items()}
    if "" in bases | pending:
        raise ValueError
    return Record(Obj(entry["number"]), Obj(entry["owner"]), bool(entry.get("borrowed")), bases, pending)


def _base(text: str) -> Base:
    text, _, rest = text.partition(" | ")
    stamp, _, lines = rest.partition(" ")
    digests = ["" if each == "-" else each for each in text.split(" ")]
    here, there, *pulled = digests if digests[1:] else digests * 2
    if pulled[1:] or (rest and not lines.split()[2:]):
        raise ValueError
    return Base(here, there, "".join(pulled), lines, stamp)


def _text(base: Base) -> str:
    digests = base[: 3 if base.pulled else 1 if base.here == base.there else 2]
    return " ".join([each or "-" for each in digests]) + (f" | {base.stamp} {base.lines}" if base.lines else "")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _title(target: str, label: str) -> str:
    return f"[{_quoted(target)}.{_quoted(label)}]"


def write_lock(folder: Path, target: str, lock: Lock) -> None:
    """The file is replaced whole, and only if it would differ. Raises FormatError."""
    lines, path = [f"{_HEADING}version = {_VERSION}"], folder / LOCK
    for name, records in sorted((read_locks(folder) | {target: lock}).items()):
        for label, record in sorted(records.items()):
            lines += "", _title(name, label), f"number = {record.number.number}", f"owner = {record.owner.number}"
            lines += ["borrowed = true"] if record.is_borrowed else []
            lines += [f'{_quoted(key)} = "{_text(base)}"' for key, base in record.bases.items()]
            lines += [f'pending.{_quoted(key)} = "{_text(base)}"' for key, base in record.pending.items()]
    text = "\n".join(lines) + "\n"
    try:
        if not path.exists() or path.read_text("utf-8") != text:
            with replacing(path, "utf-8") as file:
                file.write(text)
    except OSError as error:
        raise FormatError(shown(path), f"cannot be written: {error.strerror}") from None
