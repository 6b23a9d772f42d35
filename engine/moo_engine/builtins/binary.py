"""Binary strings, in which `~` and two hex digits stand for any byte, and the hash of bytes."""

from __future__ import annotations

import re
from binascii import a2b_qp

from moo_engine.values.errors import E_INVARG, MooError

_PLAIN = bytes(range(ord(" "), ord("~")))
_SPELLINGS = [chr(byte) if byte in _PLAIN else f"~{byte:02X}" for byte in range(256)]


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def to_binary(data: bytes) -> str:
    return data.decode("latin-1").translate(_SPELLINGS)


def binary_length(data: bytes) -> int:
    """The length of `to_binary(data)`, without building it."""
    return len(data) + 2 * len(data.translate(None, _PLAIN))


def from_binary(text: str) -> bytes:
    """Raises E_INVARG if `text` is not a binary string."""
    if re.search("~(?![0-9A-Fa-f]{2})", text):
        raise MooError(E_INVARG, "because", 'In a binary string, two hex digits follow each "~", as in "~0A".')
    return a2b_qp(utf8(text).replace(b"=", b"=3D").replace(b"~", b"="))  # Quoted-printable, but for its escape.


def md5(data: bytes) -> str:
    import hashlib  # Imported late: it loads OpenSSL.

    return hashlib.md5(data, usedforsecurity=False).hexdigest().upper()
