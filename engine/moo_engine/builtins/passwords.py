"""Password hashes as the C library's crypt() makes them on Linux."""

from __future__ import annotations

import re
from typing import Any

from moo_engine.values.errors import E_QUOTA, MooError

SALT_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./"
_LONGEST_PASSWORD = 511
_MOST_ROUNDS = 100_000
_SALT = r"([./0-9A-Za-z]{2})|\$(?:1|([56])(?:\$rounds=([1-9][0-9]{3,8}))?)\$([./0-9A-Za-z]*)(?:\$|\Z)"


def hash_password(password: bytes, salt: str) -> str:
    """Failure gives a string that no hash equals and that differs from `salt`."""
    found = re.match(_SALT, salt)
    if not found or re.search(r"[^\"-~]|[*:;\\]", salt) or len(password) > _LONGEST_PASSWORD or 0 in password:
        return "*1" if salt.startswith("*0") else "*0"
    from passlib import hash as schemes  # Imported late: few tasks need it.

    des, sha, rounds, characters = found.groups()
    scheme: Any
    if des:
        scheme = schemes.des_crypt.using(salt=des)
    elif not sha:
        scheme = schemes.md5_crypt.using(salt=characters[:8])
    elif int(rounds or 0) > _MOST_ROUNDS:
        raise MooError(E_QUOTA, "because", f"crypt() allows at most {_MOST_ROUNDS} rounds.")
    else:
        family: Any = schemes.sha256_crypt if sha == "5" else schemes.sha512_crypt
        scheme = family.using(salt=characters[:16], rounds=int(rounds or 5000))
    hashed = str(scheme.hash(password))
    return f"${sha}$rounds=5000{hashed[2:]}" if rounds == "5000" else hashed  # passlib leaves out the default.
