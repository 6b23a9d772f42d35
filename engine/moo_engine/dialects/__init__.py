"""The dialects, by name. Each is imported only when a world needs it."""

from __future__ import annotations

from importlib import import_module

from moo_engine.vm.dialect import Dialect

DIALECT_NAMES = ("lambdamoo",)


def dialect_named(name: str) -> Dialect:
    dialect: Dialect = import_module(f"{__name__}.{name}").DIALECT
    return dialect
