"""Hashes and keyed hashes."""

from __future__ import annotations

import hashlib
import hmac

from moo_engine.builtins.binary import bytes_of, from_binary
from moo_engine.builtins.values import toliteral
from moo_engine.compiler.builtin import builtin
from moo_engine.runtime.task import Task
from moo_engine.values.errors import E_INVARG, MooError
from moo_engine.values.types import Value

_HASHES = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "ripemd160")
_KEYED = ("sha1", "sha256")


def _digest(data: bytes, key: bytes | None, algorithm: str, binary: Value) -> str:
    choices = _HASHES if key is None else _KEYED
    if (name := algorithm.lower()) not in choices:
        raise MooError(E_INVARG, "because", f"The algorithms are {', '.join(choices)}.")
    try:
        digest = (
            hashlib.new(name, data, usedforsecurity=False).digest() if key is None else hmac.digest(key, data, name)
        )
    except ValueError:
        raise MooError(E_INVARG, "because", f"This Python's OpenSSL has no {name}.") from None
    return ("~" + digest.hex("~") if binary else digest.hex()).upper()


@builtin(pure=True)
def string_hash(task: Task, text: str, algorithm: str = "sha256", binary: Value = 0) -> str:
    """The hash of `text` in hex digits, or as a binary string if `binary` is true.

    The algorithm is "md5", "sha1", "sha224", "sha256", "sha384", "sha512" or "ripemd160".

        string_hash("abc", "md5")  =>  "900150983CD24FB0D6963F7D28E17F72"
    """
    return _digest(bytes_of(text, task.db), None, algorithm, binary)


@builtin(pure=True)
def binary_hash(task: Task, bytes_: str, algorithm: str = "sha256", binary: Value = 0) -> str:
    """Like string_hash(), for the bytes that a binary string stands for."""
    return _digest(from_binary(bytes_, task.db), None, algorithm, binary)


@builtin(pure=True)
def value_hash(task: Task, value: Value, algorithm: str = "sha256", binary: Value = 0) -> str:
    """A fingerprint of `value`: the string_hash() of its literal."""
    return string_hash(task, toliteral(task, value), algorithm, binary)


@builtin(pure=True)
def string_hmac(task: Task, text: str, key: str, algorithm: str = "sha256", binary: Value = 0) -> str:
    """The HMAC of `text` under `key`, a binary string. The algorithm is "sha1" or "sha256".

    The result is in hex digits, or a binary string if `binary` is true.
    """
    return _digest(bytes_of(text, task.db), from_binary(key, task.db), algorithm, binary)


@builtin(pure=True)
def binary_hmac(task: Task, bytes_: str, key: str, algorithm: str = "sha256", binary: Value = 0) -> str:
    """Like string_hmac(), for the bytes that a binary string stands for."""
    return _digest(from_binary(bytes_, task.db), from_binary(key, task.db), algorithm, binary)


@builtin(pure=True)
def value_hmac(task: Task, value: Value, key: str, algorithm: str = "sha256", binary: Value = 0) -> str:
    """The string_hmac() of the literal of `value`."""
    return string_hmac(task, toliteral(task, value), key, algorithm, binary)
