"""JSON. As on the real server, control characters in it are a binary string's `~0A` in MOO."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from moo_engine.builtins.binary import bytes_of
from moo_engine.compiler.builtin import builtin
from moo_engine.languages.toaststunt.grammar import LEAST, MOST
from moo_engine.languages.toaststunt.host import host_of
from moo_engine.runtime.task import Task
from moo_engine.values.booleans import Bool, boolean
from moo_engine.values.errors import E_INVARG, E_NONE, MooError
from moo_engine.values.instances import Instance
from moo_engine.values.literals import to_literal
from moo_engine.values.maps import Map
from moo_engine.values.types import Err, Obj, Value

_SUFFIXES: dict[type, str] = {Obj: "obj", int: "int", float: "float", Err: "err", str: "str", Bool: "bool"}
_STRING_OR_COMMENT = r'("(?:[^"\\]++|\\.)*+")|/\*(?s:.*?)\*/|//.*'
_ESCAPE = r"(?:\\u[0-9A-Fa-f]{4})++|\\."
_SPECIAL = r'\\~|(?<!\\)~[01][0-9A-Fa-f]|["\\\x00-\x1f]'
_SHORT_ESCAPES = {"~08": "\\b", "~0C": "\\f", "~0A": "\\n", "~0D": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\"}
_BINARY_FORMS = {escape: text for text, escape in _SHORT_ESCAPES.items() if text[0] == "~"}
_DEEPEST_PARSED = 10_000  # Whatever $server_options.json_max_parse_depth says, since the library recurses.


def _embeds_types(mode: str) -> bool:
    if mode.lower() not in ("common-subset", "embedded-types"):
        raise MooError(E_INVARG, "because", 'The mode is "common-subset" or "embedded-types".')
    return mode.lower() == "embedded-types"


@builtin()
def parse_json(task: Task, text: str, mode: str = "common-subset") -> Value:
    """The value that JSON `text` describes. An object becomes a map, and null E_NONE.

    In the mode "embedded-types", a string such as "#3|obj" becomes a value of that type.
    Raises E_INVARG if `text` is not JSON.

        parse_json("{\\"a\\": [1, true]}")  =>  ["a" -> {1, true}]
    """
    embedded, deepest = _embeds_types(mode), min(host_of(task).option("json_max_parse_depth", 1000), _DEEPEST_PARSED)

    def respelled(escape: re.Match[str]) -> str:
        if escape[0][1] != "u":
            return _BINARY_FORMS.get(escape[0], escape[0])
        return "".join([f"~{byte:02X}" for byte in bytes_of(json.loads(f'"{escape[0]}"'))])

    def scalar(data: Any) -> Any:
        if type(data) is str:
            return _typed(data, task) if embedded else data
        if type(data) is list:
            return [scalar(item) for item in data]
        return E_NONE if data is None else boolean(data) if type(data) is bool else data

    def table(pairs: list[tuple[str, Any]]) -> Map:
        return Map.of([(scalar(key), scalar(value)) for key, value in reversed(pairs)])  # The first of a key counts.

    if "/" in text:
        text = re.sub(_STRING_OR_COMMENT, lambda found: found[1] or " ", text)
    if text.count("[") + text.count("{") > deepest and _depth(text) > deepest:
        raise MooError(E_INVARG, "because", f"The JSON is nested more than {deepest} deep (json_max_parse_depth).")
    decoder = json.JSONDecoder(object_pairs_hook=table, parse_int=_integer, parse_float=_float, parse_constant=_float)
    try:
        # As on the real server, what follows the first value is ignored, unless it is part of a number.
        data, end = decoder.raw_decode(text := re.sub(_ESCAPE, respelled, text).lstrip())
        if type(data) in (int, float) and text[end : end + 1] in (".", "e", "E"):
            raise ValueError("a number is malformed")
        value: Value = scalar(data)
    except ValueError as error:
        raise MooError(E_INVARG, "because", f"That is not JSON: {error}.") from None
    return value


def _depth(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[][{}]", re.sub(_STRING_OR_COMMENT, "", text)):
        depth += 1 if bracket in "[{" else -1
        deepest = max(depth, deepest)
    return deepest


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= 20 and -MOST <= int(digits) <= MOST else _float(digits)


def _float(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{digits[:30]} is out of range")
    return number


def _typed(text: str, task: Task) -> Value:
    body, _, suffix = text.rpartition("|")
    if suffix not in _SUFFIXES.values() or "|" not in text:
        return text
    if suffix in ("obj", "int"):
        found = re.match(r"\s*[-+]?[0-9]{1,30}", body.removeprefix("#") if suffix == "obj" else body)
        number = max(LEAST, min(int(found[0]), MOST)) if found else 0
        return Obj(number) if suffix == "obj" else number
    if suffix == "float":
        found = re.match(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?", body)
        return _float(found[0]) if found else 0.0
    if suffix == "err":
        return task.dialect.syntax.errors.get(body.upper(), E_NONE)
    return boolean(body == "true") if suffix == "bool" else body


@builtin(pure=True)
def generate_json(task: Task, value: Value, mode: str = "common-subset", keep_tildes: Value = 0) -> str:
    """`value` as JSON. Objects, errors and a map's keys become strings.

    In the mode "embedded-types" those say their type, as in "#3|obj", so that parse_json() gives them back.
    "~0A" in a string becomes a line break unless `keep_tildes` is true. Raises E_INVARG for a waif or an
    anonymous object.

        generate_json(["a" -> {1, true}])  =>  "{\\"a\\":[1,true]}"
    """
    embedded, limit = _embeds_types(mode), task.options.max_string_concat

    def escaped(special: re.Match[str]) -> str:
        if (text := special[0]) == "\\~" or (keep_tildes and text[0] == "~"):
            return text.removeprefix("\\")
        return _SHORT_ESCAPES.get(text.upper()) or (f"\\u00{text[1:]}" if text[1:] else f"\\u{ord(text):04X}")

    def string(item: Value) -> str:
        if isinstance(item, Instance):
            raise MooError(E_INVARG, "because", "JSON has no form for a waif or an anonymous object.")
        text = item if type(item) is str else to_literal(item)
        if embedded and (type(item) is not str or ("|" in text and text.rpartition("|")[2] in _SUFFIXES.values())):
            text += "|" + _SUFFIXES[type(item)]
        return '"' + re.sub(_SPECIAL, escaped, text) + '"'

    text, count = "", 0
    pending: list[tuple[Iterator[tuple[str, Any]], str]] = [(iter([("", value)]), "")]
    while pending:
        for before, item in pending[-1][0]:
            text += before
            if len(text) > limit:
                raise task.options.too_large()
            if not (count := count + 1) & 4095:
                task.meter.check_clock()
            if type(item) is list:
                text += "["
                pending.append((zip(chain([""], repeat(",")), item, strict=False), "]"))
                break
            if type(item) is Map:
                text += "{"
                keys = [f"{',' if place > 0 else ''}{string(key)}:" for place, key in enumerate(item.ordered_keys())]
                pending.append((zip(keys, item.ordered_values(), strict=True), "}"))
                break
            text += to_literal(item) if type(item) in (int, float, Bool) else string(item)
        else:
            text += pending.pop()[1]
    return text
