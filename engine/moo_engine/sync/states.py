"""The three states that a plan compares: what is wanted, what was last sent, and what the target has.

A part of an object is known by a key: `name`, `parent`, `flags`, `location`, `exit` (the rooms that list an exit),
`.lit` for a property's value, `~lit` for its flags, or `:light` for a verb.
"""

from __future__ import annotations

import base64
import hashlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from moo_engine.formats.portable import Part, pieces, references, renumbered, verb_keys
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.strings import STRING
from moo_engine.values.types import Obj

Parts = dict[str, Part]

ORDER = "order"  # The key under which a lock has the order of the verbs.
LISTS_OF_EXITS = (".exits", ".entrances")  # Each exit enters itself in these, so they are not shipped.
UNSEEN = "?"  # In the place of a digest: the target's value has never been ours.
_SPACING = re.compile(rf"({STRING})|/\*.*?\*/|\s+", re.DOTALL)
_PARENTHESES = re.compile(rf"({STRING})|[()]")


@dataclass
class Thing:
    """An object as it is wanted. Its parts hold the numbers of the world that it comes from."""

    label: str  # In the lock.
    title: str  # For the user.
    parts: Parts
    dollar: str = ""  # Its `$name`.
    is_borrowed: bool = False  # The target's core has it: it is never made, and never recycled.
    scope: tuple[str, ...] | None = None  # If the target has the object already, only these keys are looked at.
    guess: Obj | None = None  # Where it may be, if the lock does not say.


@dataclass
class Shipment:
    things: dict[str, Thing]  # By label, parents first.
    meaning: dict[Obj, str]  # What the numbers in their parts stand for: a label, a `$name`, or `me`.
    syntax: Syntax
    is_whole: bool = False  # What only the lock has is to be recycled.


class Base(NamedTuple):
    """The digests of a part when it was last sent. An empty one says that the part was absent."""

    here: str = ""
    there: str = ""
    pulled: str = ""  # Of a live value that was copied here, which is no edit.
    lines: str = ""  # The `line_marks` of a verb as it was there, for a later merge.
    stamp: str = ""  # The server's own hash of that verb, so that it need not be fetched while it stays the same.

    def is_edit(self, here: str) -> bool:
        return here != self.here and not (self.pulled and here == self.pulled)


@dataclass
class Record:
    """What the lock has on one object."""

    number: Obj
    owner: Obj
    is_borrowed: bool = False
    bases: dict[str, Base] = field(default_factory=dict)
    pending: dict[str, Base] = field(default_factory=dict)  # What a deploy was about to send, if it did not finish.

    def copy(self) -> Record:
        return Record(self.number, self.owner, self.is_borrowed, dict(self.bases), dict(self.pending))

    def note_copied(self, key: str, here: str, there: str) -> None:
        """After a pull or a clone. Having seen a live value is no leave to replace it: only naming it is."""
        base = self.bases.get(key, Base("", UNSEEN))
        is_live = key[0] == "." and here and there != base.there and not is_authored(key)
        self.bases[key] = base._replace(pulled=here) if is_live else Base(here, there)

    def note_verbs(self, copy: Copy) -> None:
        """Keep the lines and the stamp of each of the target's verbs that is still as it was sent."""
        for key in verbs_in(copy.parts):
            base, verb = self.bases.get(key), copy.parts[key]
            if base and not base.stamp and base.there == digest(verb) != UNSEEN:
                self.bases[key] = base._replace(lines=line_marks(verb), stamp=copy.stamps[key])


Lock = dict[str, Record]  # By label.


@dataclass
class Copy:
    """An object as it was read from the target."""

    number: Obj
    owner: Obj
    name: str = ""
    is_player: bool = False
    is_hidden: bool = False  # It does not say which properties and verbs it has.
    parts: Parts = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)  # The server's own hashes, to notice a change at the last.
    verb_owners: dict[str, Obj] = field(default_factory=dict)
    children: list[Obj] = field(default_factory=list)
    contents: list[Obj] = field(default_factory=list)


class Choices(NamedTuple):
    """What the user has settled. Objects go by title."""

    overwrite: frozenset[str] = frozenset()  # As in `shop.takings`.
    adopt: tuple[tuple[str, Obj], ...] = ()
    new: frozenset[str] = frozenset()
    rename: tuple[tuple[str, str], ...] = ()  # As in `shop.takings` and `till`.
    force: bool = False  # Overwrite any code, but no value.


class Obstacle(NamedTuple):
    cause: str
    remedy: str
    there: Part | None = None
    here: Part | None = None


class Numbering:
    """Turns the numbers of a shipment into the target's, and back."""

    def __init__(
        self, shipment: Shipment, numbers: dict[str, Obj], names: dict[str, Obj | None], player: Obj, may_name: bool
    ) -> None:
        self.shipment, self.numbers, self.names = shipment, numbers, names
        dollars = {thing.dollar: numbers[label] for label, thing in shipment.things.items() if thing.dollar}
        lacking = {name: number for name, number in dollars.items() if names.get(name) is not number}
        self.to_name = {name: number for name, number in lacking.items() if may_name and name not in names}
        self.unnamed = {name: number for name, number in lacking.items() if name not in self.to_name}
        self._known: dict[str, Obj | None] = {**names, **dollars, "me": player, **numbers}
        self._titles = {number: name for name, number in reversed(names.items()) if number is not None}
        self._titles |= {number: label for label, number in numbers.items()}
        self._titles |= {numbers[label]: thing.title for label, thing in shipment.things.items()}

    def there(self, part: Part) -> Part:
        text = renumbered(part.text or "", self._number)
        if part.kind == "verb" and self.unnamed and any(name in text.lower() for name in self.unnamed):
            for name, start in reversed(references(text)):
                if name.lower() in self.unnamed:
                    text = f"{text[:start]}{self.unnamed[name.lower()]}{text[start + len(name) :]}"
        return part._replace(text=text)

    def _number(self, number: Obj) -> Obj:
        found = self._known.get(self.shipment.meaning.get(number, ""))
        return number if found is None else found

    def missing(self, part: Part) -> list[str]:
        """The `$names` that a wanted part uses and the target lacks."""
        text = part.text or ""
        used = [self.shipment.meaning.get(each, "") for each in pieces(text) if type(each) is Obj]
        lost = [name for name in used if name[:1] == "$" and self._known.get(name) is None]
        named = [name.lower() for name, _ in references(text) if name[0] == "$"] if part.kind == "verb" else []
        return [*dict.fromkeys([*lost, *[name for name in named if name not in self._known]])]

    def title(self, number: Obj) -> str:
        return self._titles.get(number, str(number))

    def shown(self, part: Part | None) -> Part | None:
        """With titles for numbers. Code gets them only for the shipment's own objects."""
        if part is None or part.text is None:
            return part
        own = set(self.numbers.values())
        text = renumbered(part.text, lambda each: self.title(each) if each in own or part.kind != "verb" else each)
        return part._replace(text=text)


def staged_name(title: str) -> str:
    """A new object has this name until it is whole, so that a deploy which is cut short can find it again."""
    return f"{title} (being deployed)"


def by_key(parts: list[Part]) -> Parts:
    found, keys = {}, iter(verb_keys([part.name for part in parts if part.kind == "verb"]))
    for part in parts:
        if part.kind != "property":
            found[next(keys) if part.kind == "verb" else part.kind] = part
            continue
        found[f".{part.name.lower()}"] = part
        if part.flags is not None:
            found[f"~{part.name.lower()}"] = Part("perms", part.name, f'"{part.flags}"')
    return found


def is_value(key: str) -> bool:
    """Whether players change such a part in the ordinary run of things."""
    return key[0] == "." or key == "location"


def is_wording(key: str) -> bool:
    """Whether authors write such a value, and players do not."""
    return key in (".description", ".aliases") or (key[0] == "." and key.endswith("_msg"))


def is_authored(key: str) -> bool:
    """Whether builders set such a value, and play does not."""
    return is_wording(key) or key in (".source", ".dest")


def full_title(title: str, key: str) -> str:
    """As `--overwrite` takes it."""
    return f"{title}.{key[1:]}.flags" if key[0] == "~" else title + key if key[0] in ".:" else f"{title}.{key}"


def verbs_in(parts: Parts) -> list[str]:
    return [key for key in parts if key[0] == ":"]


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:10]


def line_marks(verb: Part) -> str:
    """A short digest for each of its names, flags and arguments, and then for each line of its listing."""
    lines = [verb.name, verb.flags or "", " ".join(verb.arguments), *filter(None, (verb.text or "").split("\n"))]
    hashes = [hashlib.sha256(line.strip().encode("utf-8", "replace")).digest() for line in lines]
    return " ".join([base64.b64encode(each[:3]).decode() for each in hashes])


def squeezed(code: str) -> str:
    """Without its spaces and comments."""
    return _SPACING.sub(r"\1", code)


def digest(part: Part | None, *, loosely: bool = False) -> str:
    """Layout and comments make no difference. `loosely`, nor do parentheses, which a server lists in its own way."""
    if part is None or part.text is None:
        return UNSEEN if part else ""
    if part.kind != "verb":
        return hashed(part.text)
    code = _PARENTHESES.sub(r"\1", squeezed(part.text)).lower() if loosely else squeezed(part.text)
    return hashed(f"{part.name} {part.flags} {part.arguments} {code}")


def listing(code: str, syntax: Syntax) -> list[str]:
    """As a server would list it, if it compiles."""
    try:
        return Program(code, syntax, stored=True).listing()
    except CompileError:
        return code.split("\n")


def agree(wanted: Part | None, found: Part | None, syntax: Syntax) -> bool:
    """`found` is as a server gave it."""
    if wanted is None or found is None or wanted.text is None or found.text is None:
        return wanted is found
    if digest(wanted) == digest(found):
        return True
    return wanted.kind == "verb" and digest(wanted._replace(text="\n".join(listing(wanted.text, syntax)))) == digest(
        found
    )
