"""An object as objdef text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import chain, cycle
from typing import Any

from moo_engine.db.database import Database
from moo_engine.db.objects import PROPERTY_BITS, VERB_BITS, Object, Slot, Verb, letters
from moo_engine.db.prepositions import preposition_name
from moo_engine.formats.expansion import check_expansion
from moo_engine.formats.files import Unwritable
from moo_engine.formats.inheritance import Inheritance
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.formats.objdef.parser import read_code
from moo_engine.formats.objdef.scanner import BRACKETS, ESCAPES, MAP
from moo_engine.formats.programs import compiles, stand_in
from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Err, Extension, Obj, Value, type_code

_WIDTH = 120  # A longer list gets a line for each item, so that a change to one is a change to one line.
_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*").fullmatch
_SPECIAL = re.compile('["\\\\\0-\x1f\x7f-\x9f\u2028\u2029\ufeff]')
_ESCAPED = {character: letter for letter, character in ESCAPES.items()} | {'"': '"', "\\": "\\"}


def render_object(db: Database, number: Obj, names: Mapping[Obj, str] | None = None) -> str:
    """The text from `object` to `endobject`. `names` gives what to write for some object numbers.

    Raises Unwritable for a value that repeats its parts too often.
    """
    record = db.objects[number]
    return Renderer(db, names or {}).object(record, [shown_code(verb.program) for verb in record.verbs])


def shown_code(program: Program | None) -> str:
    """A verb's code as the parser will read it back: the author's text, or an indented listing of a stored one."""
    if program is None:
        return ""
    if program.stored and _lists_back(program):
        return "\n".join(program.listing())
    if (code := _read_back(program.source)) is not None:
        return code
    listed = _read_back("\n".join(program.listing())) if compiles(program) else None
    return stand_in(program.source) if listed is None else listed


def is_recoverable(program: Program, code: str) -> bool:
    """Whether `code`, read as an author's text, is all that there is to know of `program`."""
    return bool(code) and (_lists_back(program) if program.stored else code == program.source)


def _lists_back(program: Program) -> bool:
    if "endverb" in program.source.lower() or not compiles(program):
        return False
    return program.source == "\n".join(program.listing(parenthesize=True, indent=False))


def _read_back(source: str) -> str | None:
    text = (_indented(source) + "  endverb").replace("\r\n", "\n").replace("\r", "\n")
    found = read_code(text, 0)
    if found is None or found[2] != len(text):
        return None
    code = re.sub(r"(?m)^[ \t]+$", "", found[0])
    return code if code == source else _read_back(code)  # Until it reads back as itself.


def _indented(code: str) -> str:
    return "".join([f"    {line}\n" if line else "\n" for line in code.split("\n")]) if code else ""


def _string(text: str) -> str:
    return '"' + _SPECIAL.sub(lambda found: "\\" + _ESCAPED.get(found[0], f"u{ord(found[0]):04X}"), text) + '"'


def _name(text: str) -> str:
    return text if _BARE(text) else _string(text)


class Renderer:
    def __init__(self, db: Database, names: Mapping[Obj, str]) -> None:
        self._names, self._inheritance = names, Inheritance(db.objects)

    def object(self, record: Object, codes: list[str]) -> str:
        """`codes` holds each verb's `shown_code`."""
        head = [f"name: {_string(record.name)}"]
        if several := record.parents[1:]:
            head.append(f"parents: {self._literal(list(record.parents))}")
        for attribute in ("location", "owner") if several else ("parent", "location", "owner"):
            if (target := getattr(record, attribute)) is not NOTHING or attribute == "owner":
                head.append(f"{attribute}: {self._scalar(target)}")
        head += [f"{attribute}: true" for attribute, bit in FLAG_ATTRIBUTES.items() if record.flags & bit]
        defined = [self._property(record, "property", name, True) for name in record.defined]
        sections = ["".join(f"  {line}\n" for line in lines) for lines in (head, defined, self._overrides(record))]
        sections += map(self._verb, record.verbs, codes)
        return f"object {self._scalar(record.id)}\n" + "\n".join(filter(None, sections)) + "endobject\n"

    def _overrides(self, record: Object) -> Iterator[str]:
        heritage = self._inheritance.from_parents(record.parents)
        for key in sorted([key for key in record.slots if key in heritage.info]):
            slot = record.slots[key]
            unusual = not heritage.is_default(key, record, slot.owner, slot.perms)
            if unusual or slot.value is not None:
                yield self._property(record, "override", key, unusual)

    def _property(self, record: Object, keyword: str, name: str, with_info: bool) -> str:
        slot: Slot = record.slots[name.lower()]
        text = f"{keyword} {_name(name)}"
        if with_info:
            text += f' (owner: {self._scalar(slot.owner)}, flags: "{letters(slot.perms, PROPERTY_BITS)}")'
        if (value := slot.value) is None:
            return text + ";"
        if isinstance(value, list | Extension):
            check_expansion(value, f"{record.id}.{name}")
        if not isinstance(value, list) or not value:
            return f"{text} = {self._literal(value)};"
        items = [self._literal(item) for item in value]
        if len(text) + sum(map(len, items)) + 2 * len(items) < _WIDTH:
            return f"{text} = {{{', '.join(items)}}};"
        return f"{text} = {{\n    " + ",\n    ".join(items) + "\n  };"

    def _verb(self, verb: Verb, code: str) -> str:
        phrases = preposition_name(verb.preposition).split("/")
        preposition = next((phrase for phrase in phrases if " " not in phrase), phrases[0].replace(" ", "-"))
        head = f"verb {_name(verb.names)} ({verb.dobj} {preposition} {verb.iobj})"
        options = f'owner: {self._scalar(verb.owner)} flags: "{letters(verb.perms, VERB_BITS)}"'
        return f"  {head} {options}\n{_indented(code)}  endverb\n"

    def _literal(self, value: Value) -> str:
        """Unlike `toliteral()`, this keeps every digit and every character."""
        pieces: list[str] = []
        pending: list[tuple[Iterator[tuple[str, Any]], str]] = [(iter([("", value)]), "")]
        while pending:
            for comma, item in pending[-1][0]:
                if (type(item) is list or isinstance(item, Extension)) and (brackets := BRACKETS.get(type_code(item))):
                    pieces.append(comma + brackets.opening)
                    separators = chain([""], cycle([" -> ", ", "] if brackets is MAP else [", "]))
                    parts = item.parts() if isinstance(item, Extension) else item
                    pending.append((zip(separators, parts, strict=False), brackets.closing))
                    break
                pieces.append(comma + self._scalar(item))
            else:
                pieces.append(pending.pop()[1])
        return "".join(pieces)

    def _scalar(self, value: Value) -> str:
        if isinstance(value, str):
            return _string(value)
        if isinstance(value, Obj):
            return self._names.get(value) or repr(value)
        if isinstance(value, int | float | Err) or repr(value) in ("true", "false"):
            return repr(value)
        raise Unwritable(f"a source tree has no place for a {type(value).__name__.lower()}")
