"""Password hashes: salts, crypt() with bcrypt, and Argon2."""

from __future__ import annotations

import binascii
import re

from moo_engine.builtins import strings
from moo_engine.builtins.binary import bytes_of, from_binary
from moo_engine.compiler.builtin import builtin
from moo_engine.languages.toaststunt.builtins.declaring import extends, library
from moo_engine.runtime.task import Task
from moo_engine.values.errors import E_INVARG, E_INVIND, E_PERM, E_QUOTA, MooError
from moo_engine.values.maps import Map
from moo_engine.values.types import Value

_CRYPT_DIGITS = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_BCRYPT_DIGITS = b"./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
_TO_BCRYPT = bytes.maketrans(_BCRYPT_DIGITS[2:] + b"+/", _BCRYPT_DIGITS)
_BCRYPT = ("$2a$", "$2x$", "$2y$")
_USUAL_COST = 5
_BCRYPT_BYTES = 72
# A hash cannot be interrupted, so its work is bounded: bcrypt's cost, and Argon2's KiB and passes times KiB.
_MOST_COST, _MOST_MEMORY, _MOST_WORK = 16, 1 << 20, 1 << 23


def _strength(prefix: str, message: str) -> int:
    """The rounds or cost that a salt names, or 0."""
    if prefix[:4] in _BCRYPT:
        found, allowed = re.fullmatch(r"(?:([0-9]{1,9})\$)?[^$]*", prefix[4:]), range(4, 32)
    elif prefix[:3] in ("$5$", "$6$"):
        found, allowed = re.fullmatch(r"(?:rounds=([0-9]{1,9})\$)?[^$]*", prefix[3:]), range(1000, 10**9)
    elif prefix[:3] == "$1$" or not re.match(r".[156].", prefix):
        return 0
    else:
        found = None
    if found is None or (found[1] and int(found[1]) not in allowed):
        raise MooError(E_INVARG, "because", "That is not a form of salt that crypt() knows.").saying(message, prefix)
    return int(found[1] or 0)


@builtin()
def salt(prefix: str, random: str) -> str:
    """A salt for crypt(), made from the binary string `random`, as random_bytes(16) gives.

    The prefix chooses the method: "" for DES, "$1$" for MD5, "$5$" or "$6$" for SHA-2, and "$2a$" for
    bcrypt. "$6$rounds=9000$" and "$2a$10$" also choose a strength.

        salt("$1$", "abcdef")  =>  "$1$V7qMYJaN"
    """
    strength = _strength(prefix, "Invalid prefix")
    is_bcrypt, is_des = prefix[:4] in _BCRYPT, not prefix.startswith("$")
    if not re.match(r"\$2[axy]\$(?![0-9]\$)|\$[156]\$|[./0-9A-Za-z]{2}|\Z", prefix):
        raise MooError(E_INVARG, "because", "No method has that prefix.").saying("Invalid prefix", prefix)
    try:
        data = from_binary(random)
    except MooError as error:
        raise error.saying("Invalid binary input", random) from None
    if len(data) < (needed := 16 if is_bcrypt else 2 if is_des else 3) or prefix.startswith("$2x"):
        raise MooError(E_INVARG, "because", f"That salt needs {needed} random bytes, and $2x$ makes no new salts.")
    if is_bcrypt:
        digits = binascii.b2a_base64(data[:16]).translate(_TO_BCRYPT)[:22].decode()
        return f"{prefix[:4]}{strength or _USUAL_COST:02}${digits}"
    if is_des:
        return "".join([_CRYPT_DIGITS[byte & 63] for byte in data[:2]])
    count = min(len(data) // 3, 2 if prefix[1] == "1" else 4) * 4
    number = int.from_bytes(data[:12], "little")
    digits = "".join([_CRYPT_DIGITS[number >> 6 * place & 63] for place in range(count)])
    return prefix[:3] + (f"rounds={strength}$" if strength else "") + digits


@builtin()
@extends(strings.crypt)
def crypt(task: Task, text: str, salt: str = "") -> str:
    """A salt that starts with "$2a$" chooses bcrypt: see salt(). Only a wizard may choose an unusual strength."""
    strength, is_bcrypt = _strength(salt, "Invalid salt"), salt[:4] in _BCRYPT
    if strength != (_USUAL_COST if is_bcrypt else 0) and not task.db.is_wizard(task.programmer):
        raise MooError(E_PERM, "wizard", "choose a hash's strength").saying(
            "Cannot specify non-default strength", strength
        )
    if not is_bcrypt:
        return strings.crypt(task, text, salt)
    if not re.match(r"[0-9]{2}\$[./0-9A-Za-z]{22}", salt[4:]):
        raise MooError(E_INVARG, "because", "A bcrypt salt has a cost of two digits and 22 characters: see salt().")
    if strength > _MOST_COST:
        raise MooError(E_QUOTA, "because", f"crypt() allows a bcrypt cost of at most {_MOST_COST}.")
    # Only two bits of the salt's last character count, and the library insists that the rest are clear.
    last = ".Oeu"[_BCRYPT_DIGITS.find(ord(salt[28])) >> 4]
    setting = f"$2b${salt[4:28]}{last}".encode()
    key = _sign_extended(bytes_of(text, task.db)) if salt[2] == "x" else bytes_of(text, task.db)[:_BCRYPT_BYTES]
    hashed: str = library("bcrypt", "crypt() with bcrypt").hashpw(key, setting).decode()
    task.meter.check_clock()
    return salt[:4] + hashed[4:]


def _sign_extended(password: bytes) -> bytes:
    """The key as $2x$ reads it, with the old fault by which a high byte wipes out those before it in its word."""
    key = bytearray(((password[:_BCRYPT_BYTES] + b"\0") * _BCRYPT_BYTES)[:_BCRYPT_BYTES])
    for place, byte in enumerate(bytes(key)):
        if byte >= 0x80:
            key[place - place % 4 : place] = b"\xff" * (place % 4)
    return bytes(key)


def _require_bounded(passes: int, memory: int, lanes: int) -> None:
    if memory > _MOST_MEMORY or passes * memory > _MOST_WORK or lanes > 64:
        reason = f"Argon2 may use {_MOST_MEMORY} KiB, {_MOST_WORK} KiB over all its passes, and 64 lanes."
        raise MooError(E_QUOTA, "because", reason)


@builtin(wizard=True)
def argon2(task: Task, password: str, salt: str, passes: int = 3, memory: int = 4096, lanes: int = 1) -> Value:
    """The Argon2id hash of `password`, with all that argon2_verify() needs. `memory` is in KiB.

    The salt needs at least 8 characters. Settings that Argon2 refuses give a map of "error" and "message".
    """
    module = library("argon2", "argon2()")
    settings = [number % (1 << 32) for number in (passes, memory, lanes)]
    _require_bounded(*settings)
    try:
        hashed: bytes = module.low_level.hash_secret(
            bytes_of(password, task.db), bytes_of(salt, task.db), *settings, 32, module.Type.ID
        )
    except module.exceptions.HashingError as error:
        return Map(error=E_INVIND, message=str(error))
    return hashed.decode()


@builtin(wizard=True)
def argon2_verify(task: Task, hashed: str, password: str) -> int:
    """Whether `password` is the one from which argon2() made `hashed`."""
    module = library("argon2", "argon2_verify()")
    if settings := re.search(r"\$m=([0-9]{1,12}),t=([0-9]{1,12}),p=([0-9]{1,12})", hashed):
        _require_bounded(int(settings[2]), int(settings[1]), int(settings[3]))
    try:
        return int(
            module.low_level.verify_secret(bytes_of(hashed, task.db), bytes_of(password, task.db), module.Type.ID)
        )
    except module.exceptions.VerificationError:
        return 0
