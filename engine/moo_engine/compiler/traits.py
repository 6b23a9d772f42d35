"""What the compiler may assume of a dialect, besides the cases of its operators."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from moo_engine.compiler.facts import LIST, OBJ, STR, Facts
from moo_engine.compiler.integers import Integers
from moo_engine.compiler.ir import Local


class Traits(NamedTuple):
    integers: Integers
    presets: Mapping[str, Facts]  # Of variables, when a verb is entered.
    properties: Mapping[str, Facts]  # Of the built-in ones.
    fuses: frozenset[str]  # The operations that mean what `fusion` takes them to.
    has_maps: bool = False  # Python would index one as readily as a list.
    rewrites_tests: bool = True  # Comparisons, flags and scatters mean what `simplify` takes them to.
    tests_types: bool = True  # `typeof()` gives the codes in TYPE_CODES.
    foresees_absence: bool = True  # The operators can tell that a property or verb is missing without raising.
    pass_is_call: bool = True  # `pass()` calls the overridden verb directly, and not through a built-in.
    assigns_command: bool = False  # Code can assign `env`, which holds the command's variables.
    own_writes: frozenset[str] = frozenset()  # Operations that write a property of `this`: (key, name, value).
    passed_name: str = "verb"  # The Python for the name that `pass()` looks for.


def moo_traits(bits: int) -> Traits:
    presets = {"args": LIST, "verb": STR, "this": OBJ, "caller": OBJ, "player": OBJ}
    properties = {"name": STR, "contents": LIST, "location": OBJ, "owner": OBJ}
    return Traits(
        Integers(bits),
        {Local.named(name): Facts(kind) for name, kind in presets.items()},
        {name: Facts(kind) for name, kind in properties.items()},
        frozenset(["+", "-", "*", "index", "range", "last", "length"]),
    )
