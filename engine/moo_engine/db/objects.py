"""The records that a database holds. Read them anywhere; change them only through `Database`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from moo_engine.syntax.program import Program
from moo_engine.values.types import NOTHING, Obj, Value

# Bits, numbered as in the text dump.
PLAYER, PROGRAMMER, WIZARD, READABLE, WRITABLE, FERTILE = 1, 2, 4, 16, 32, 128
IS_WAIF = 2048  # Of a hidden record, and in no dump.
READ, WRITE = 1, 2
CHOWN = 4  # Of a property.
EXECUTE, DEBUG = 4, 8  # Of a verb.
PROPERTY_BITS = {"r": READ, "w": WRITE, "c": CHOWN}
VERB_BITS = {"r": READ, "w": WRITE, "x": EXECUTE, "d": DEBUG}

# Two parents can come to bring a property of one name. The first hides the second, whose key gains this mark.
SHADOWED = "\n"

ARGUMENT_SPECIFIERS = ("none", "any", "this")


def letters(perms: int, bits: dict[str, int]) -> str:
    """Permission bits as MOO writes them, as in `letters(5, PROPERTY_BITS) == "rc"`."""
    return "".join([letter for letter, bit in bits.items() if perms & bit])


# By the bits.
PROPERTY_LETTERS = [letters(perms, PROPERTY_BITS) for perms in range(8)]
VERB_LETTERS = [letters(perms, VERB_BITS) for perms in range(16)]


def full_names(names: str) -> list[str]:
    """Each of a verb's names in full: `look` and `examine` for "l*ook ex*amine"."""
    return names.replace("*", "").split()


@dataclass(slots=True, eq=False)
class Slot:
    """A property on one object. A value of None is clear."""

    value: Value | None
    owner: Obj
    perms: int


@dataclass(slots=True, eq=False)
class Verb:
    """Never changed in place: `Database.replace_verb` puts a new one in its stead."""

    definer: Obj
    names: str
    owner: Obj
    perms: int
    dobj: str
    preposition: int  # See prepositions.py.
    iobj: str
    program: Program | None = None
    routine: Any = field(default=None, init=False, repr=False)  # The virtual machine's cache.

    def is_named(self, word: str) -> bool:
        """Whether `word`, in lower case, is one of its names. `l*ook` takes `l` to `look`; `foo*`, any `foo...`."""
        names = self.names.lower()
        if "*" not in names:
            return (word in names and word in names.split(" ")) if word else names.startswith(" ")
        if word not in names.replace("*", "") and "* " not in names and names[-1] != "*":
            return False  # As most are, and the loop is slow.
        for name in names.split(" "):
            least, whole = name.find("*"), name.replace("*", "")
            if least < 0:
                if word == name != "":
                    return True
            elif (len(word) >= least and whole.startswith(word)) or (name[-1] == "*" and word.startswith(whole)):
                return True
        return False


@dataclass(slots=True, eq=False)
class Object:
    """Properties are known by their names in lower case.

    An inherited property has a slot here only if it differs from the one that a new child would
    get, so `create()` costs the same whatever the parent. Children and contents are indexes that
    `Database` derives from the two orders, so a move changes one record.
    """

    id: Obj
    name: str = ""
    owner: Obj = NOTHING
    flags: int = 0
    parents: tuple[Obj, ...] = ()
    child_order: int = 0  # Its place among its siblings.
    location: Obj = NOTHING
    content_order: int = 0  # Its place among its location's contents.
    verbs: tuple[Verb, ...] = ()
    defined: tuple[str, ...] = ()  # The properties that it defines, as written.
    slots: dict[str, Slot] = field(default_factory=dict)
    last_move: Value | None = None  # Only some dialects keep it.
    epoch: int = -1  # When the journal last saw it.

    @property
    def parent(self) -> Obj:
        return self.parents[0] if self.parents else NOTHING

    def defines(self, key: str) -> bool:
        return key in self.slots and (key in self.defined or key in map(str.lower, self.defined))

    def copy(self) -> Object:
        slots = {key: Slot(slot.value, slot.owner, slot.perms) for key, slot in self.slots.items()}
        return Object(  # `dataclasses.replace` takes five times as long.
            self.id, self.name, self.owner, self.flags, self.parents, self.child_order,
            self.location, self.content_order, self.verbs, self.defined, slots, self.last_move,
        )  # fmt: skip


Definition = tuple[Obj, str]  # The object that defines a property, and the name in lower case.


def slot_keys(definitions: Iterable[Definition]) -> dict[Definition, str]:
    """The key of each of an object's properties, given in the order of search."""
    taken: dict[str, Definition] = {}
    for definition in definitions:
        key = definition[1]
        while key in taken:
            key += SHADOWED
        taken[key] = definition
    return {definition: key for key, definition in taken.items()}
