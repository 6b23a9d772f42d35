"""Copying a value of any depth, while changing what it holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from moo_engine.values.types import Extension


def _as_dict(parts: list[Any]) -> Any:
    table = dict(zip(parts[::2], parts[1::2], strict=True))
    if 2 * len(table) < len(parts):
        raise ValueError("the map has keys that Python calls equal, such as 1 and 1.0: return its toliteral()")
    return table


def copied(
    value: Any, convert: Callable[[Any], Any] = lambda item: item, make_map: Callable[[list[Any]], Any] = _as_dict
) -> Any:
    """`value` in lists and maps of its own. One that occurs twice is copied once, so the cost is linear."""
    copies: dict[int, Any] = {}
    unfinished: dict[int, tuple[Any, Iterator[Any], list[Any]]] = {0: (None, iter([value]), [])}  # Outermost first.
    while True:
        _, items, copy = unfinished[next(reversed(unfinished))]
        for item in items:
            if not isinstance(item, list | tuple | dict):
                copy.append(convert(item))
            elif id(item) in unfinished:
                raise ValueError("a MOO list cannot hold itself")
            elif id(item) in copies:
                copy.append(copies[id(item)])
            else:
                parts: Any = item.parts() if isinstance(item, Extension) else item
                unfinished[id(item)] = item, chain(*parts.items()) if isinstance(parts, dict) else iter(parts), []
                break
        else:
            identity, (whole, _, _) = unfinished.popitem()
            if not unfinished:
                return copy[0]
            copies[identity] = make_map(copy) if isinstance(whole, dict) else copy
            unfinished[next(reversed(unfinished))][2].append(copies[identity])
