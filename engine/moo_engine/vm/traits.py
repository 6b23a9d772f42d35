"""What the compiler may assume of a dialect, besides the cases of its operators."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from moo_engine.vm.facts import LIST, OBJ, STR, Facts
from moo_engine.vm.integers import Integers


class Traits(NamedTuple):
    integers: Integers
    presets: Mapping[str, Facts]  # Of variables, when a verb is entered.
    properties: Mapping[str, Facts]  # Of the built-in ones.
    fuses: frozenset[str]  # The operations that mean what `fusion` takes them to.
    has_maps: bool = False  # Python would index one as readily as a list.
    is_moo: bool = True  # Scatters, `typeof()`, `pass()` and missing members behave as in LambdaMOO.
    passed_name: str = "verb"  # The Python for the name that `pass()` looks for.


def moo_traits(bits: int) -> Traits:
    presets = {"args": LIST, "verb": STR, "this": OBJ, "caller": OBJ, "player": OBJ}
    properties = {"name": STR, "contents": LIST, "location": OBJ, "owner": OBJ}
    return Traits(
        Integers(bits),
        {f"v_{name}": Facts(kind) for name, kind in presets.items()},
        {name: Facts(kind) for name, kind in properties.items()},
        frozenset(["+", "-", "*", "index", "range", "last", "length"]),
    )
