"""The MOO engine behind moolab. `from moo_engine import World` is the way in: see docs/python.md."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moo_engine.api import MooException, Player, World
    from moo_engine.formats import FormatError
    from moo_engine.syntax.problems import CompileError
    from moo_engine.values.literals import to_literal
    from moo_engine.values.types import Err, Obj
    from moo_engine.world.simulation import SimulationError

__all__ = [
    "CompileError", "Err", "FormatError", "MooException", "Obj", "Player", "SimulationError", "World", "to_literal",
]  # fmt: skip

# Imported at first use, so that a command that needs one module does not load the whole engine.
_HOMES = {
    "CompileError": "syntax.problems",
    "Err": "values.types",
    "FormatError": "formats",
    "Obj": "values.types",
    "SimulationError": "world.simulation",
    "to_literal": "values.literals",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
