"""An object's parts as MOO text that can go to another world, where the object numbers differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from moo_engine.db.objects import Verb
from moo_engine.formats.objdef.definitions import VerbDefinition
from moo_engine.formats.objdef.scanner import Scanner
from moo_engine.syntax.scan import scan, solid_tokens
from moo_engine.values.copying import copied
from moo_engine.values.literals import to_literal
from moo_engine.values.maps import Map
from moo_engine.values.types import Obj, Value

_T = TypeVar("_T")
_Verb = TypeVar("_Verb", Verb, VerbDefinition)

LONGEST_PART = 500_000  # Characters. It has to fit, quoted, in one line of input.

# Inherited properties in which a core keeps its own accounts.
BOOKKEEPING = (
    "object_size ownership_quota size_quota owned_objects queued_task_limit password blessed_task blessed_object "
    "email_address last_connect_place all_connect_places creation_date last_move"
).split()

# Sets the property `n` of `o` to `v`. Another core may lack it, or keep it to itself and offer a verb. LambdaCore's
# `set_opened` must be called by the object, hence the passing verb.
SET_INHERITED = (
    'try o.(n) = v; except (E_PROPNF) add_property(o, n, v, {player, "rc"}); except (E_PERM) '
    'add_verb(o, {player, "xd", "_set"}, {"this", "none", "this"}); i = length(verbs(o)); '
    'set_verb_code(o, i, {"this:(args[1])(args[2]);"}); '
    'try `o:_set("set_" + n, v) ! E_VERBNF => raise(E_PERM)\'; finally delete_verb(o, i); endtry endtry'
)

CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MAY_REFER = re.compile(r"\$\w|\b[A-Z_][A-Z0-9_]*\b").search


class Part(NamedTuple):
    """`text` is a literal, or a verb's code; None if it cannot be read. An inherited property has no `flags`."""

    kind: Literal["name", "parent", "flags", "location", "exit", "property", "perms", "verb"]
    name: str
    text: str | None
    flags: str | None = None
    arguments: tuple[str, ...] = ()

    @property
    def has_control_characters(self) -> bool:
        text = self.text or ""
        return bool(CONTROL.search(self.name + (text.replace("\n", "") if self.kind == "verb" else text)))


def pieces(text: str) -> Iterator[str | Obj]:
    """MOO text, with its object numbers apart. Those in strings and comments are text, as are #0 and below."""
    done = 0
    for kind, word, start in scan(text) if "#" in text else ():
        if kind == "object" and len(word) < 20 and int(word[1:]) > 0:
            yield text[done:start]
            yield Obj(int(word[1:]))
            done = start + len(word)
    yield text[done:]


@lru_cache(maxsize=4096)  # Building and shipping a project asks three times for each verb.
def references(code: str) -> tuple[tuple[str, int], ...]:
    """Each `$name` in some code, and each word in capitals that it reads and never assigns, with its offset."""
    if not _MAY_REFER(code):
        return ()
    tokens = solid_tokens(code)
    words, found, assigned = ["", *[token.text for token in tokens], ""], [], set[str]()
    lists: list[list[str]] = []  # The bare names in each open list, which may turn out to be a scattering assignment.
    for place, (kind, word, start) in enumerate(tokens):
        before, after = words[place], words[place + 2]
        if word == "{":
            lists.append([])
        elif word == "}" and lists:
            targets = lists.pop()
            assigned.update(targets if after == "=" else ())
        elif kind == "name" and lists and before in ("{", ",", "?", "@") and after in (",", "}"):
            lists[-1].append(word.lower())
        if kind != "name" or (after == "(" and before.lower() != "while") or before in (".", ":"):
            continue
        if before == "$":
            found.append((f"${word}", tokens[place - 1].start))
        elif after == "=" or before.lower() in ("for", "except", "fork", "while"):
            assigned.add(word.lower())
        elif word.isupper():
            found.append((word, start))
    return tuple([each for each in found if each[0].lower() not in assigned])


def verb_keys(names: Iterable[str]) -> list[str]:
    """What each verb is known by in both worlds: its first name, and a count if that is repeated."""
    seen: Counter[str] = Counter()
    keys = []
    for each in names:
        word = each.lower().strip().partition(" ")[0].replace("*", "") or "*"
        seen[word] += 1
        keys.append(f":{word}" + (f" ({seen[word]})" if seen[word] > 1 else ""))
    return keys


def keyed(verbs: Sequence[_Verb]) -> dict[str, _Verb]:
    return dict(zip(verb_keys([verb.names for verb in verbs]), verbs, strict=True))


def renumbered(text: str, spell: Callable[[Obj], object]) -> str:
    return "".join([each if isinstance(each, str) else str(spell(each)) for each in pieces(text)])


def with_leaves(value: Value, change: Callable[[Any], Value]) -> Value:
    """A copy of `value` in which all but the lists and maps have gone through `change`. What is shared stays so."""
    copy: Value = copied(value, change, Map.from_parts)
    return copy


def exact_literal(value: Value) -> str:
    """Like `toliteral()`, with every digit of each float. Raises TooLarge."""
    return to_literal(value, LONGEST_PART, repr)


class LiteralScanner(Scanner):
    """Reads strings as MOO does, where a backslash only protects the next character."""

    def _scalar(self) -> Value:
        return re.sub(r"\\(.)", r"\1", self.token[1:-1]) if self.kind == "string" else super()._scalar()


def roles_last(names: dict[str, _T]) -> dict[str, _T]:
    """Two `$names` say which class or room a world has chosen for some purpose, so they differ between worlds."""
    return dict(sorted(names.items(), key=lambda entry: entry[0] in ("$player_class", "$player_start")))
