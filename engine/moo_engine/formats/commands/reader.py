"""Exported commands and `@dump` output to definitions. The lines are recognised, never run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from moo_engine.db.objects import ARGUMENT_SPECIFIERS, DEBUG, EXECUTE, PROPERTY_BITS, READ, VERB_BITS, Verb
from moo_engine.db.permissions import OBJECT_BITS
from moo_engine.db.prepositions import NO_PREPOSITION, parse_preposition
from moo_engine.formats.commands.writer import HEADING
from moo_engine.formats.files import excerpt
from moo_engine.formats.objdef import ObjdefError, ObjectDefinition, PropertyDefinition, VerbDefinition
from moo_engine.formats.objdef.scanner import Resolver
from moo_engine.formats.portable import SET_INHERITED, LiteralScanner
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.strings import STRING
from moo_engine.values.types import NOTHING, Obj, Value

_MEMBER = re.compile(rf'(?P<target>[^\s.:"]++)(?P<mark>[.:])(?P<name>{STRING}|\S+)\s*(?P<rest>.*)').fullmatch
_CREATE = re.compile(r"(\S+) (?:named|called) (.+)").fullmatch
_EXPORTED = re.compile(rf"o = player:my_match_object\(({STRING})\);").match
_ASSIGNED = re.compile(r'[^\s.:"]++(?=\.)').match
_COMMENT = re.compile(rf";+ *{STRING};?").fullmatch
_UNREADABLE = re.compile(r'"\S+(?:\.\(.*\) => E_|:\d+ --- )').match
_UNNUMBERED = 10**17  # From here up, stand-ins for objects that the text gives no number.


def read_commands(text: str, syntax: Syntax, resolve: Resolver) -> tuple[list[ObjectDefinition], list[int]]:
    """The objects, each with some number, and the offsets of what the dump could not read. Raises ObjdefError.

    A property is marked as overriding unless the text is seen to define it.
    """
    reader = _Reader(text, syntax, resolve)
    reader.read()
    return reader.found, reader.gaps


class _Statements(LiteralScanner):
    def words(self, text: str) -> None:
        for word in text.split():
            self.require(word)

    def _scalar(self) -> Value:
        """Also the `tostr("text", o)` that puts an object's own number in its code."""
        if self.token != "tostr":
            return super()._scalar()
        self.words("tostr (")
        text = ""
        while self.token != ")":
            text += str(super()._scalar())
            self.advance()
            self.accept(",")
        return text


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((found.start(), found[1]) for found in re.finditer(r"(.*)\n", text))


def _owner(words: list[str]) -> Obj | None:
    return Obj(int(words[0][1:])) if words and re.fullmatch("#[0-9]{1,18}", words[0]) else None


class _Reader:
    def __init__(self, text: str, syntax: Syntax, resolve: Resolver) -> None:
        self.syntax, self.resolve, self.lines = syntax, resolve, _lines(text)
        self.found: list[ObjectDefinition] = []
        self.gaps: list[int] = []
        self.targets: dict[str, ObjectDefinition] = {}
        self.offset = 0
        self.unfinished = False  # Inside an export, before the line that names the object.

    def fail(self, message: str) -> NoReturn:
        raise ObjdefError(message, self.offset, self.offset)

    def read(self) -> None:
        for offset, written in self.lines:
            self.offset, line = offset, written.strip()
            command, rest = [*line.split(None, 1), "", ""][:2]
            if line == HEADING:
                self.unfinished = True
            elif _UNREADABLE(line):
                self.gaps.append(offset)
            elif line.startswith(";") and not _COMMENT(line):
                try:
                    self.evaluation(line.lstrip("; "))
                except ObjdefError as error:
                    self.fail(f"only plain values can be imported, and no code is run: {error.message}")
            elif command.lower() == "@create":
                self.create(rest)
            elif line and line[0] not in '";':
                self.command(command.lower(), rest)
        if self.unfinished:
            self.fail("this export is cut short: its last line should name the object")

    def scanner(self, text: str, own: Obj | None = None) -> _Statements:
        return _Statements(text, self.syntax, self.resolve, {} if own is None else {"o": own})

    def begin(self) -> ObjectDefinition:
        self.found.append(ObjectDefinition(self.offset, number=Obj(_UNNUMBERED + len(self.found))))
        return self.found[-1]

    def create(self, rest: str) -> None:
        if not (parts := _CREATE(rest)):
            self.fail("expected @create PARENT named NAME")
        definition = self.begin()
        try:
            definition.parent = self.scanner(parts[1]).typed(Obj, "a parent such as $thing")
        except ObjdefError as error:
            self.fail(error.message)
        name, colon, others = (parts[2].replace('"', "") if parts[2][0] == '"' else parts[2]).partition(":")
        if parts[2].count(":") > 1 and (same := re.fullmatch(r"(.+):(\1(?:,.*)?)", parts[2])):
            name, others = same[1], same[2]  # A name with a colon in it, which is its own first alias.
        aliases = [alias.strip() for alias in (others if colon else name).split(",") if alias.strip()]
        definition.name = name if colon or not aliases else aliases[0]
        self.property(definition, "aliases").value = list(aliases)
        self.targets = {word: each for word, each in self.targets.items() if word not in map(str.lower, aliases)}

    def target(self, word: str) -> ObjectDefinition:
        """A word not met before means the object just created, or else another one."""
        if word.lower() not in self.targets:
            last = self.found[-1] if self.found else None
            aliases: Any = last and last.name is not None and self.property(last, "aliases").value
            is_alias = type(aliases) is list and word in aliases
            definition = last if last and (is_alias or not last.label) else self.begin()
            self.targets[word.lower()], definition.label = definition, word
            if re.fullmatch("#[0-9]{1,18}", word):
                definition.number = Obj(int(word[1:]))
        return self.targets[word.lower()]

    def property(self, definition: ObjectDefinition, name: str) -> PropertyDefinition:
        known = next((each for each in definition.properties if each.name.lower() == name.lower()), None)
        if known is None:
            definition.properties.append(known := PropertyDefinition(self.offset, name, True, None, None, None))
        return known

    def bits(self, letters: str, known: dict[str, int]) -> int:
        if not set(letters := letters.strip('"').lower()) <= known.keys():
            self.fail(f'{excerpt(letters)} should be flags from "{"".join(known)}"')
        return sum([known[letter] for letter in set(letters)])

    # Commands

    def command(self, command: str, rest: str) -> None:
        takes = {"@prop": ".", "@property": ".", "@chmod": ".:", "@chown": ".:"}
        takes |= dict.fromkeys(["@verb", "@args", "@program", "@prog", ".program"], ":")
        if command not in takes:
            self.fail(f"{excerpt(command)} is not a command that can be imported")
        if not (parts := _MEMBER(rest)) or parts["mark"] not in takes[command]:
            self.fail(f"expected OBJECT{takes[command][0]}NAME after {command}")
        definition, name, rest = self.target(parts["target"]), parts["name"], parts["rest"]
        if re.fullmatch(STRING, name) and command not in ("@program", "@prog", ".program"):
            name = re.sub(r"\\(.)", r"\1", name[1:-1]) if parts["mark"] == "." or '\\"' in name else name[1:-1]
        if command == "@chown":
            member = self.property(definition, name) if parts["mark"] == "." else self.named_verb(definition, name)
            member.owner = _owner(rest.split()[-1:])
        elif parts["mark"] == ".":
            self.define(self.property(definition, name), rest, with_value=command != "@chmod")
        elif command in ("@verb", "@args"):
            self.verb(definition, name, rest.split())
        elif command == "@chmod":
            self.named_verb(definition, name).perms = self.bits(rest, VERB_BITS)
        else:
            self.program(self.named_verb(definition, name))

    def define(self, made: PropertyDefinition, rest: str, *, with_value: bool) -> None:
        made.overrides = False
        if with_value:
            try:
                scanner = self.scanner(rest or "0")
                made.value, rest = scanner.value(), rest[scanner.previous_end :].strip() or "rc"
            except ObjdefError as error:
                self.fail(error.message)
        made.perms = self.bits(rest.partition(" ")[0], PROPERTY_BITS)
        made.owner = _owner(rest.split()[1:]) if with_value else made.owner

    def verb(self, definition: ObjectDefinition, names: str, words: list[str]) -> VerbDefinition:
        words = [word.lower() for word in words]
        words = ["this", "none", "this", *words[1:]] if words[:1] == ["tnt"] else words + ["none"] * (3 - len(words))
        last = next((place for place in range(2, len(words)) if words[place] in ARGUMENT_SPECIFIERS), 0)
        preposition = parse_preposition(" ".join(words[1:last]))
        if words[0] not in ARGUMENT_SPECIFIERS or preposition is None:
            self.fail("expected the verb's arguments, as in: this none none")
        arguments = words[0], preposition, words[last]
        usual = READ | DEBUG | (EXECUTE if arguments == ("this", NO_PREPOSITION, "this") else 0)
        perms = self.bits(words[last + 1], VERB_BITS) if words[last + 1 :] else usual
        owner = _owner(words[last + 2 :])
        definition.verbs.append(VerbDefinition(self.offset, names, *arguments, owner, perms, "", self.offset, ""))
        return definition.verbs[-1]

    def named_verb(self, definition: ObjectDefinition, name: str) -> VerbDefinition:
        """The latest, since a dump gives each verb's code straight after its heading."""
        for verb in reversed(definition.verbs):
            named = Verb(NOTHING, verb.names, NOTHING, 0, "", 0, "").is_named(name.strip('"').lower())
            if named or name in verb.names.split():
                return verb
        self.fail(f"no @verb or @args line above gives the verb {excerpt(name)}")

    def program(self, verb: VerbDefinition) -> None:
        code: list[tuple[int, str]] = []
        for offset, line in self.lines:
            if line.strip() == ".":
                verb.source = verb.written = "\n".join([line.rstrip() for _, line in code])
                verb.source_offset = code[0][0] if code else offset
                return
            code.append((offset, line))
        self.fail('this verb\'s code is cut short: no line holds only "."')

    # Evaluations

    def evaluation(self, text: str) -> None:
        if opening := _EXPORTED(text):
            definition = self.target(opening[1][1:-1])
            scanner = self.scanner(text[opening.end() :].removesuffix(SET_INHERITED), definition.number)
        elif word := _ASSIGNED(text):
            definition = self.target(word[0])
            scanner = self.scanner("o" + text[word.end() :], definition.number)
        else:
            self.fail("expected OBJECT.PROPERTY = VALUE")
        while scanner.kind != "end":
            self.statement(definition, scanner)
            scanner.accept(";")

    def statement(self, definition: ObjectDefinition, scanner: _Statements) -> None:
        if scanner.accept("add_property"):
            scanner.words("( o ,")
            made = self.property(definition, scanner.typed(str, "a name"))
            scanner.words(",")
            made.overrides, made.value = False, scanner.value()
            scanner.words(", { player ,")
            made.perms = self.bits(scanner.typed(str, "flags"), PROPERTY_BITS)
            scanner.words("} )")
        elif scanner.accept("add_verb"):
            self.added_verb(definition, scanner)
        elif scanner.accept("n"):
            scanner.words("=")
            made = self.property(definition, scanner.typed(str, "a name"))
            scanner.words("; v =")
            made.value = scanner.value()
            scanner.words(";")
        elif scanner.accept("move"):
            scanner.words("( o , #-1 )")
        elif scanner.accept("return"):
            scanner.words("o")
            self.unfinished = False
        else:
            self.assignment(definition, scanner)

    def assignment(self, definition: ObjectDefinition, scanner: _Statements) -> None:
        scanner.words("o .")
        if scanner.accept("("):
            name = scanner.typed(str, "a name")
            scanner.words(")")
        else:
            name = scanner.advance() if scanner.kind == "name" else scanner.expected("a property's name")
        scanner.words("=")
        if name.lower() == "name":
            definition.name = scanner.typed(str, "a string")
        elif name.lower() in OBJECT_BITS:
            definition.flags[OBJECT_BITS[name.lower()]] = bool(scanner.value())
        else:
            self.property(definition, name).value = scanner.value()

    def added_verb(self, definition: ObjectDefinition, scanner: _Statements) -> None:
        def strings() -> list[str]:
            if type(items := scanner.value()) is not list or any(type(item) is not str for item in items):
                scanner.fail("expected a list of strings")
            return items

        scanner.words("( o , { player ,")
        flags = scanner.typed(str, "flags")
        scanner.words(",")
        names = scanner.typed(str, "names")
        scanner.words("} ,")
        verb = self.verb(definition, names, [*strings(), flags])
        scanner.words(") ; return set_verb_code ( o , length ( verbs ( o ) ) ,")
        verb.source = "\n".join(strings())
        scanner.words(")")
