"""A dialect is data: all that the compiler and the task need to know about one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from moo_engine.db.builtin_properties import BuiltinProperty
from moo_engine.syntax.rules import Syntax
from moo_engine.values.errors import MooError
from moo_engine.values.literals import to_str
from moo_engine.values.types import Value
from moo_engine.vm.builtin import Builtin
from moo_engine.vm.stack import Activation, traceback_lines
from moo_engine.vm.steps import Step
from moo_engine.vm.traits import Traits


def describe_error(error: MooError) -> tuple[str, Value]:
    return to_str(error.code) if error.custom_message is None else error.custom_message, error.value


@dataclass(frozen=True, eq=False, repr=False)
class Dialect:
    name: str
    syntax: Syntax
    builtins: Mapping[str, Builtin]
    steps: Mapping[str, Step]
    operators: Callable[[Any], object]  # Given the task, the object whose methods define the operators.
    cases: Mapping[str, Any]  # What the compiler may assume of each operator: see `cases`.
    traits: Traits
    lower: Callable[[Any], Any]  # A routine to its lowered form.
    properties: Mapping[str, BuiltinProperty]
    fg_ticks: int = 30_000
    bg_ticks: int = 15_000
    describe_error: Callable[[MooError], tuple[str, Value]] = describe_error  # The message and value that are caught.
    traceback_lines: Callable[[list[Activation], str], list[str]] = traceback_lines
    traceback_entry: Callable[[Activation], list[Value]] = Activation.as_list  # As `except` and handlers get it.
