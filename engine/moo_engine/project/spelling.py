"""The target's parts as a project's files would have them: with labels for numbers, and no owners."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise

from moo_engine.db.database import Database
from moo_engine.formats.portable import Part, renumbered
from moo_engine.sync.parts import is_blank
from moo_engine.sync.planning import numbers_in
from moo_engine.sync.states import LISTS_OF_EXITS, Parts
from moo_engine.syntax.scan import scan
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM, Obj

_WIDTH = 110
_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*").fullmatch
FLAG_WORDS = {"r": "readable", "w": "writeable", "f": "fertile"}


class Speller:
    """`labels` are by the target's numbers, as they are written in the files."""

    def __init__(self, labels: dict[Obj, str], names: dict[str, Obj | None], core: Database) -> None:
        self.labels, self.dollars = labels, dict[Obj, str]()
        for name, number in reversed(names.items()):
            if number is not None and type(known := core.value(SYSTEM, name[1:])) is Obj and known in core.objects:
                self.dollars[number] = name

    def knows(self, number: Obj) -> bool:
        return number in self.labels or number in self.dollars or number.number <= 0

    def value(self, text: str) -> str:
        return renumbered(text, lambda number: self.labels.get(number) or self.dollars.get(number, number))

    def code(self, verb: Part) -> list[str]:
        """A label that the verb uses as a variable cannot stand for its object there."""
        tokens = [token for token in scan(verb.text or "") if token.kind != "space"]
        pairs = zip([None, *tokens], tokens, strict=False)
        variables = {it.text.lower() for before, it in pairs if not before or before.text not in (".", ":", "$")}

        def spell(number: Obj) -> object:
            label = self.labels.get(number, "")
            return label if label[:1] == "$" else label.upper() if label and label.lower() not in variables else number

        return renumbered(verb.text, spell).split("\n") if verb.text else []

    def header(self, verb: Part) -> str:
        dobj, phrases, iobj = verb.arguments
        preposition = min(phrases.split("/"), key=lambda phrase: " " in phrase).replace(" ", "-")
        flags = "" if verb.flags == "rxd" else f' flags: "{verb.flags}"'
        return f"verb {quote(verb.name)} ({dobj} {preposition} {iobj}){flags}"

    def verb(self, verb: Part, margin: str) -> list[str]:
        code = [f"{margin}  {line}" for line in self.code(verb)]
        return [margin + self.header(verb), *code, f"{margin}endverb"]

    def property(self, part: Part, margin: str, *, overrides: bool) -> str:
        flags = "" if part.flags in (None, "rc") else f' (flags: "{part.flags}")'
        head = f"{'override' if overrides else 'property'} {part.name if _BARE(part.name) else quote(part.name)}{flags}"
        value = self.value(part.text or "0")
        if value[0] == "{" and len(head + value) > _WIDTH:
            value = "{\n" + ",\n".join([f"{margin}  {item}" for item in _items(value)]) + f"\n{margin}}}"
        return f"{head} = {value};"

    def parent(self, part: Part) -> str:
        return f"parent{'s' if (part.text or '').startswith('{') else ''}: {self.value(part.text or '')}"

    def object(self, label: str, parts: Parts, inherits: Callable[[str], bool] | None = None) -> str:
        """`inherits` says, by key, which properties it will inherit, if those are not the ones that it does now."""
        head = [f"name: {parts['name'].text}", self.parent(parts["parent"])]
        if (place := numbers_in(parts["location"])) and self.knows(place[0]):
            head.append(f"location: {self.value(str(place[0]))}")
        head += [f"{word}: true" for letter, word in FLAG_WORDS.items() if letter in (parts["flags"].text or "")]
        values, verbs = list[str](), list[str]()
        for key, part in parts.items():
            if key[0] == ":":
                verbs.append("".join([f"{line}\n" for line in self.verb(part, "  ")]))
            elif is_member(key, part):
                values.append(self.property(part, "  ", overrides=inherits(key) if inherits else part.flags is None))
        sections = ["".join([f"  {line}\n" for line in lines]) for lines in (head, values) if lines]
        return f"object {label}\n" + "\n".join([*sections, *verbs]) + "endobject\n"


def is_member(key: str, part: Part) -> bool:
    """Whether it is a verb, or a property that a file should give."""
    return key[0] in ".:" and not (part.flags is None and (key in LISTS_OF_EXITS or is_blank(part)))


def _items(literal: str) -> list[str]:
    depth, cuts = 0, [0]
    for _, text, start in scan(literal):
        depth += (text in ("{", "[")) - (text in ("}", "]"))
        cuts += [start] if (text, depth) in ((",", 1), ("}", 0)) else []
    return [literal[start + 1 : end].strip() for start, end in pairwise(cuts)]
