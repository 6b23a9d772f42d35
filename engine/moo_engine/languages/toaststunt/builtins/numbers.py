"""Numbers: conversion, chance, and the mathematics that ToastStunt adds."""

from __future__ import annotations

import math
import os
from typing import Any

from moo_engine.builtins import numbers, tasks, values
from moo_engine.builtins.binary import to_binary
from moo_engine.compiler.builtin import builtin
from moo_engine.languages.toaststunt.builtins.declaring import extends
from moo_engine.languages.toaststunt.builtins.strings import within_limit
from moo_engine.languages.toaststunt.grammar import LEAST, MOST
from moo_engine.runtime.operators import finite
from moo_engine.runtime.task import Task
from moo_engine.values.booleans import Bool
from moo_engine.values.errors import E_FLOAT, E_INVARG, E_TYPE, MooError
from moo_engine.values.types import Obj, Value

_MOST_DIGITS = 21
_MOST_RANDOM_BYTES = 10_000
_DEGREES = 57.2957795130823


def _whole(value: Value) -> Value:
    """A float out of range becomes the nearest integer there is."""
    if type(value) is float:
        return max(LEAST, min(int(value), MOST))
    return value.number if type(value) is Bool else value


@builtin(pure=True)
def toint(task: Task, value: Value) -> int:
    """`value` as an integer. A fraction is dropped, and a string that is not a number gives 0.

    Raises E_TYPE for a list, a map, a waif or an anonymous object.

        toint("34.7")  =>  34
        toint(true)  =>  1
    """
    return values.toint(task, _whole(value))


@builtin(pure=True)
def toobj(task: Task, value: Value) -> Obj:
    """`value` as an object number, whether or not that object exists. A string that is not a number gives #0.

    For example:

        toobj("#34")  =>  #34
    """
    return values.toobj(task, _whole(value))


@builtin()
def floatstr(number: float, precision: int, scientific: Value = 0) -> str:
    """`number` as text with `precision` digits after the point, and an exponent if `scientific` is true.

    At most 21 digits are given. Raises E_INVARG if `precision` is negative.

        floatstr(3.14159, 2)  =>  "3.14"
    """
    if precision < 0:
        return numbers.floatstr(number, precision)
    return format(number, f".{min(precision, _MOST_DIGITS)}{'e' if scientific else 'f'}")


@builtin()
@extends(tasks.random)
def random(task: Task, most: int = MOST, end: int | None = None) -> int:
    """With two arguments, from the first to the second. Raises E_INVARG if that range is empty."""
    low, high = (1, most) if end is None else (most, end)
    if high < low:
        raise MooError(E_INVARG, "because", f"There is no integer from {low} to {high}.")
    return tasks.random(task, high - low + 1) + low - 1


@builtin()
def frandom(task: Task, most: float, end: float | None = None) -> float:
    """A random float from 0.0 to `most`; with two arguments, from the first to the second."""
    return finite(task.host.random.uniform(*((0.0, most) if end is None else (most, end))))


@builtin()
def random_bytes(task: Task, count: int) -> str:
    """A binary string of `count` random bytes, fit for keys and salts. At most 10,000.

    They come from the operating system, so `%seed` does not repeat them.
    """
    if not 0 <= count <= _MOST_RANDOM_BYTES:
        raise MooError(E_INVARG, "because", f"Ask for 0 to {_MOST_RANDOM_BYTES} bytes.").saying("Invalid count", count)
    return within_limit(task, to_binary(os.urandom(count)))


@builtin(wizard=True)
def reseed_random(task: Task) -> None:
    """Start random() and frandom() afresh from the operating system's randomness."""
    task.host.random.seed()


@builtin()
def round_(x: float) -> float:
    """`x` rounded to the nearest whole number, still a float. Halves go away from zero.

    For example:

        round(2.5)  =>  3.0
    """
    fraction, whole = math.modf(x)
    return whole + math.copysign(1.0, x) if abs(fraction) >= 0.5 else whole


@builtin()
def cbrt(x: float) -> float:
    """The cube root of `x`.

    For example:

        cbrt(-8.0)  =>  -2.0
    """
    return math.cbrt(x)


@builtin()
def atan2(y: float, x: float) -> float:
    """The direction of the point (x, y), in radians from -pi to pi."""
    return math.atan2(y, x)


@builtin()
def asinh(x: float) -> float:
    """The number whose hyperbolic sine is `x`."""
    return math.asinh(x)


@builtin()
def acosh(x: float) -> float:
    """The number whose hyperbolic cosine is `x`. Raises E_INVARG if `x` is below 1.0."""
    if x < 1.0:
        raise MooError(E_INVARG, "because", "A hyperbolic cosine is never below 1.0.")
    return math.acosh(x)


@builtin()
def atanh(x: float) -> float:
    """The number whose hyperbolic tangent is `x`. Raises E_FLOAT at -1.0 and 1.0, and E_INVARG beyond them."""
    if abs(x) >= 1.0:
        code = E_FLOAT if abs(x) == 1.0 else E_INVARG
        raise MooError(code, "because", "A hyperbolic tangent is always between -1.0 and 1.0.")
    return math.atanh(x)


def _offsets(start: list[Any], end: list[Any], count: int, types: tuple[type, ...], shape: str) -> list[float]:
    if min(len(start), len(end)) < count or any(type(each) not in types for each in start[:count] + end[:count]):
        raise MooError(E_TYPE, "because", f"Both points must be lists of {shape}.")
    return [float(b) - float(a) for a, b in zip(start[:count], end, strict=False)]


@builtin()
def distance(start: list[Any], end: list[Any]) -> float:
    """How far apart two points are, each a list of coordinates.

    For example:

        distance({0, 0}, {3, 4})  =>  5.0
    """
    offsets = _offsets(start, end, len(start), (int, float), "as many numbers")
    return finite(math.sqrt(sum([offset * offset for offset in offsets])))


@builtin()
def relative_heading(start: list[Any], end: list[Any]) -> list[Any]:
    """The direction from one point to another, each three floats: {bearing, elevation} in whole degrees.

    For example:

        relative_heading({0.0, 0.0, 0.0}, {0.0, 1.0, 0.0})  =>  {89, 0}
    """
    x, y, z = _offsets(start, end, 3, (float,), "three floats")
    bearing = math.atan2(y, x) * _DEGREES
    return [int(bearing + 360.0 if bearing < 0.0 else bearing), int(math.atan2(z, math.sqrt(x * x + y * y)) * _DEGREES)]
