"""Compiled verbs, kept in the user's cache folder so that a first call need not even parse its verb."""

from __future__ import annotations

import marshal
import pickle
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from types import CodeType
from typing import Any

from moo_engine.compiler.emit.function import Generated
from moo_engine.compiler.optimize.searches import Search
from moo_engine.compiler.options import Options
from moo_engine.compiler.routine import NodeSpan, Routine
from moo_engine.platform.cache import recall, remember
from moo_engine.runtime.dialect import Dialect
from moo_engine.syntax.nodes import Node
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import NOTHING, Err, Extension


def cached(routine: Routine, site: int, dialect: Dialect, options: Options, make: Callable[[], Generated]) -> Generated:
    """What `make()` gives. Cells and the input to `eval()` are seldom met again, and are not kept."""
    program, syntax = routine.program, dialect.syntax
    if routine.definer is NOTHING or routine.scope is not None or program.is_cell or syntax.binds_names:
        return make()
    settings = [sorted(each) if isinstance(each, frozenset) else each for each in options]
    verb = (
        routine.definer,
        routine.names,
        routine.owner,
        routine.debug,
        routine.is_open,
        program.stored,
        program.first_line,
    )
    key = f"{dialect.name} {program.syntax is syntax} {settings} {verb} {site} {program.source}"
    if data := recall("verbs", key):
        found: Generated = _Reader(data, syntax).load()
        return found
    made = make()
    with suppress(pickle.PicklingError, RecursionError):
        _Writer(file := BytesIO(), syntax).dump(made)
        remember("verbs", key, file.getvalue())
    return made


def named_value(name: str) -> Any:
    """Stands in a pickle for an error or a constant, of which there must be only one. `_Reader` finds it."""
    raise NotImplementedError


class _Writer(pickle.Pickler):
    def __init__(self, file: BytesIO, syntax: Syntax) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._syntax = syntax

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, tuple):
            return NotImplemented
        if isinstance(obj, Node):
            return NodeSpan, NodeSpan.of(obj)[:]
        if isinstance(obj, CodeType):
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, Search):
            return Search, ()
        if isinstance(obj, Err | Extension):
            for name, value in (*self._syntax.errors.items(), *self._syntax.constants.items()):
                if value is obj:
                    return named_value, (name,)
            raise pickle.PicklingError
        return NotImplemented


class _Reader(pickle.Unpickler):
    def __init__(self, data: bytes, syntax: Syntax) -> None:
        super().__init__(BytesIO(data))
        self._syntax = syntax

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, named_value.__name__):
            return {**self._syntax.errors, **self._syntax.constants}.__getitem__
        return super().find_class(module, name)
