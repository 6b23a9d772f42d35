"""Objdef text to definitions. Verbs are found, not parsed, so a world loads without the MOO parser."""

from __future__ import annotations

import re
from functools import cache

from moo_engine.db.objects import ARGUMENT_SPECIFIERS, PROPERTY_BITS, VERB_BITS
from moo_engine.db.prepositions import NO_PREPOSITION, parse_preposition
from moo_engine.formats.files import excerpt
from moo_engine.formats.objdef.definitions import (
    FLAG_ATTRIBUTES,
    ObjdefError,
    ObjectDefinition,
    PropertyDefinition,
    VerbDefinition,
)
from moo_engine.formats.objdef.moor import from_moor, is_moor
from moo_engine.formats.objdef.scanner import GAP, Resolver, Scanner
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.strings import OPEN_STRING
from moo_engine.values.types import NOTHING, Obj, Value

_OPENING = re.compile(GAP + r"(?:object|define)\s+[#$\w]", re.IGNORECASE).match
_BARE_NAME = re.compile(r'[^\s(=;"]+').match
_ARGUMENTS = re.compile(r"\(([^()\n]*)\)").match
_OPTION = re.compile(r"\s*+(owner|flags)\s*+:(?!\s*+\w*+\s*+\()", re.IGNORECASE).match  # Not `owner:tell(...)`.
REST_OF_HEADER = re.compile(r"[^\S\n]*+(?://.*+)?\n|").match
# Steps over strings and comments to an `endverb` that is no variable, property or verb, or to the next verb.
_CODE = rf"""(?:[^"/ev]++ | {OPEN_STRING} | //.*+ | /\*(?s:.*?)(?:\*/|\Z)
         | (?!(?<![\w.:$])(?:ENDING(?!\w)(?![^\S\n]*+[-=.:;,()\[\]+])
                            |verb[ ]++(?:"|(?!in\b)[^\s(]++[ ]*+\((?:this|any|none)[ ][\w /-]++\)))) .)*+"""
_METADATA = re.compile(r"""[^\S\n]*+\[\s*+(?:\]|['"]?\w++"?\s*+->)""").match
_MARGIN = re.compile(r"^[ \t]*+(?=.)", re.MULTILINE).findall


def is_objdef(text: str) -> bool:
    """Whether `text` starts as a file of objects or constants does."""
    return _OPENING(text) is not None


def parse_body(text: str, syntax: Syntax, resolve: Resolver | None = None) -> ObjectDefinition:
    """What goes between `object NAME` and `endobject`. Raises ObjdefError."""
    parser, definition = _Parser(text, syntax, resolve, {}), ObjectDefinition()
    parser.members(definition)
    if parser.accept("endobject") and parser.kind != "end":
        parser.expected("nothing after endobject")
    return definition


def parse_objects(
    text: str, syntax: Syntax, resolve: Resolver | None = None, constants: dict[str, Value] | None = None,
    *, from_moors_spelling: bool | None = None,
) -> list[ObjectDefinition]:  # fmt: skip
    """A file of objects. What it defines is added to `constants`, by name in lower case. Raises ObjdefError.

    Unless it is told, it judges from the text whether the verbs are spelled as mooR spells them.
    """
    parser, found = _Parser(text, syntax, resolve, {} if constants is None else constants), []
    while parser.kind != "end":
        if parser.accept("define"):
            parser.constant()
        elif parser.accept("object"):
            found.append(parser.object())
        else:
            parser.expected('"object" or "define"')
    if is_moor(text) if from_moors_spelling is None else from_moors_spelling:
        for verb in [verb for definition in found for verb in definition.verbs]:
            verb.source = from_moor(verb.source, syntax)
    return found


def read_code(text: str, start: int, ending: str = "endverb") -> tuple[str, str, int] | None:
    """The code from `start` to `ending`: without its margin, as written, and where that keyword ends."""
    end = found.end() if (found := _code_before(ending).match(text, start)) else start
    if text[end : end + len(ending)].lower() != ending:
        return None
    written = text[start:end].rstrip(" \t").removesuffix("\n")
    margins = set(_MARGIN(written))
    first, last = min(margins, default=""), max(margins, default="")  # What these two share, all do.
    margin = next((first[:place] for place in range(len(first)) if first[place] != last[place]), first)
    return written.removeprefix(margin).replace("\n" + margin, "\n"), written, end + len(ending)


@cache
def _code_before(ending: str) -> re.Pattern[str]:
    return re.compile(_CODE.replace("ENDING", ending), re.VERBOSE | re.IGNORECASE)


class _Parser(Scanner):
    def constant(self) -> None:
        if self.kind != "name":
            self.expected("a name")
        start, end, name = self.start, self.end, self.advance()
        self.require("=")
        value = self.value()
        known = self.constants.setdefault(name.lower(), value)
        if known is not value and (type(value) is list or known != value):
            raise ObjdefError(f"{name} is defined twice", start, end)
        self.accept(";")

    def object(self) -> ObjectDefinition:
        definition = ObjectDefinition(self.start, self.token)
        if self.kind == "name" and self.meaning(self.token) is None:
            self.advance()
        else:
            definition.number = self.typed(Obj, "an object's number or name")
        self.members(definition)
        self.require("endobject")
        return definition

    def members(self, definition: ObjectDefinition) -> None:
        keys: set[str] = set()
        self.skip_metadata()
        while self.kind != "end" and (word := self.token.lower()) != "endobject":
            if word in ("verb", "method"):
                definition.verbs.append(self.verb())
            elif word in ("property", "override"):
                definition.properties.append(each := self.property())
                if each.name.lower() in keys:
                    message = f"the property {excerpt(each.name)} is given twice"
                    raise ObjdefError(message, each.offset, each.offset + len(each.name))
                keys.add(each.name.lower())
            else:
                self.attribute(definition, "writeable" if word == "writable" else word)

    def skip_metadata(self) -> None:
        """mooR's `[key -> value]` after a heading. It is for mooR's tools, and no part of the world."""
        depth = 0
        while depth or _METADATA(self.text, self.previous_end):
            if self.kind == "end":
                self.expected('"]"')
            depth += {"[": 1, "]": -1}.get(self.advance(), 0)

    def attribute(self, definition: ObjectDefinition, word: str) -> None:
        if word not in ("name", "parent", "parents", "owner", "location", *FLAG_ATTRIBUTES):
            self.expected('"property", "override", "verb" or an attribute such as "name:"')
        self.advance()
        self.require(":")
        if word == "name":
            definition.name = self.typed(str, "a string")
        elif word == "parents":
            start, parents = self.start, self.typed(list, "a list of objects")
            if any(type(each) is not Obj for each in parents) or len(set(parents)) < len(parents):
                raise ObjdefError("expected a list of different objects", start, self.previous_end)
            definition.parent, definition.more_parents = parents[0] if parents else NOTHING, tuple(parents[1:])
        elif word not in FLAG_ATTRIBUTES:
            setattr(definition, word, self.typed(Obj, "an object"))
        elif self.token.lower() in ("true", "false", "1", "0"):
            definition.flags[FLAG_ATTRIBUTES[word]] = self.advance().lower() in ("true", "1")
        else:
            self.expected('"true" or "false"')
        self.accept(";")

    def name(self, what: str) -> tuple[int, str]:
        """The name after this keyword, and its offset."""
        self.advance()
        start = self.start
        if self.kind == "string":
            return start, self.typed(str, what)
        if (bare := _BARE_NAME(self.text, start)) is None:
            self.expected(what)
        self.advance(bare.end())
        return start, bare[0]

    def property(self) -> PropertyDefinition:
        overrides = self.token.lower() == "override"
        definition = PropertyDefinition(*self.name("the property's name"), overrides, None, None, None)
        if self.accept("("):
            while not self.accept(")"):
                self.option(definition, PROPERTY_BITS)
                self.accept(",")
        self.skip_metadata()
        if self.accept("="):
            definition.value = self.value()
        elif self.token != ";":
            self.expected('"=" or ";"')
        if not self.accept(";"):
            raise ObjdefError('expected ";" after the value', self.previous_end, self.previous_end, self.kind == "end")
        return definition

    def option(self, definition: PropertyDefinition | VerbDefinition, bits: dict[str, int]) -> None:
        if self.token.lower() not in ("owner", "flags"):
            self.expected('"owner:", "flags:" or ")"')
        word = self.advance().lower()
        self.require(":")
        if word == "owner":
            definition.owner = self.typed(Obj, "an object")
            return
        start, letters = self.start, set(self.typed(str, f'flags such as "{"".join(bits)}"').lower())
        if unknown := letters - bits.keys():
            message = f'"{min(unknown)}" is not a flag here; choose from "{"".join(bits)}"'
            raise ObjdefError(message, start, self.previous_end)
        definition.perms = sum(bits[letter] for letter in letters)

    def verb(self) -> VerbDefinition:
        """mooR's `method` is a verb whose arguments are `this none this`."""
        ending = f"end{self.token.lower()}"
        offset, names = self.name("the verb's names")
        end = self.previous_end
        arguments = self.arguments() if ending == "endverb" else ("this", NO_PREPOSITION, "this")
        verb = VerbDefinition(offset, names, *arguments, None, None, "", 0, "")
        while (verb.owner is None or verb.perms is None) and _OPTION(self.text, self.previous_end):
            self.option(verb, VERB_BITS)
        if verb.owner is not None:
            self.skip_metadata()
        rest = REST_OF_HEADER(self.text, self.previous_end)
        verb.source_offset = rest.end() if rest else self.previous_end
        if (code := read_code(self.text, verb.source_offset, ending)) is None:
            raise ObjdefError(f"the verb {excerpt(names)} has no {ending}", offset, end, at_end=True)
        verb.source, verb.written, end = code
        self.advance(end)
        return verb

    def arguments(self) -> tuple[str, int, str]:
        found = _ARGUMENTS(self.text, self.start)
        if found is None:
            self.expected("the verb's arguments, as in (this none none)")
        words = found[1].lower().replace("-", " ").replace('"', " ").split()
        if len(words) < 3 or not {words[0], words[-1]} <= set(ARGUMENT_SPECIFIERS):
            message = 'expected "this", "any" or "none" on each side of a preposition, as in (this none none)'
            raise ObjdefError(message, *found.span())
        if (preposition := parse_preposition(phrase := " ".join(words[1:-1]))) is None:
            raise ObjdefError(f"{excerpt(phrase)} is not a preposition", *found.span())
        self.advance(found.end())
        return words[0], preposition, words[-1]
