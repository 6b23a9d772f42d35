"""Binary strings, in which `~` and two hex digits stand for any byte, and the hash of bytes."""

from __future__ import annotations

import hashlib
import re
from binascii import a2b_qp
from contextlib import suppress
from weakref import WeakKeyDictionary

from moo_engine.db.database import Database
from moo_engine.values.errors import E_INVARG, MooError

_PLAIN = bytes(range(ord(" "), ord("~")))
_SPELLINGS = [chr(byte) if byte in _PLAIN else f"~{byte:02X}" for byte in range(256)]
_encodings: WeakKeyDictionary[Database, str] = WeakKeyDictionary()


def use_encoding(db: Database, encoding: str) -> None:
    """Say which bytes a world's characters stand for. No server holds strings as UTF-16, so that counts as UTF-8."""
    if "a".encode(encoding) == b"a":
        _encodings[db] = encoding


def bytes_of(text: str, db: Database | None = None) -> bytes:
    """As a C server would hold `text` in that world; UTF-8 if its encoding cannot."""
    if db is not None and not text.isascii():
        with suppress(KeyError, UnicodeError):
            return text.encode(_encodings[db])
    return text.encode("utf-8", "surrogatepass")


def to_binary(data: bytes) -> str:
    return data.decode("latin-1").translate(_SPELLINGS)


def binary_length(data: bytes) -> int:
    """The length of `to_binary(data)`, without building it."""
    return len(data) + 2 * len(data.translate(None, _PLAIN))


def from_binary(text: str, db: Database | None = None) -> bytes:
    """Raises E_INVARG if `text` is not a binary string."""
    if re.search("~(?![0-9A-Fa-f]{2})", text):
        raise MooError(E_INVARG, "because", 'In a binary string, two hex digits follow each "~", as in "~0A".')
    return a2b_qp(bytes_of(text, db).replace(b"=", b"=3D").replace(b"~", b"="))  # Quoted-printable, but for its escape.


def md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest().upper()
