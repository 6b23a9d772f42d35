"""The dialects, by name. Each is imported only when a world needs it."""

from __future__ import annotations

from importlib import import_module

from moo_engine.vm.dialect import Dialect

DIALECT_NAMES = ("lambdamoo", "toaststunt", "cool")
_HOMES = {"cool": "moo_engine.cool.dialect"}  # It brings a server of its own, so it stands above this package.


def dialect_named(name: str) -> Dialect:
    dialect: Dialect = import_module(_HOMES.get(name, f"{__name__}.{name}")).DIALECT
    return dialect
