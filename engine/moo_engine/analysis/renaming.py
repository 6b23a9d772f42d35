"""Plans the renaming of a verb or a property. The shell applies a plan to a world, and an editor to files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from moo_engine.analysis.members import MemberIndex, ObjectSet
from moo_engine.analysis.receivers import CodeUnit
from moo_engine.analysis.remarks import Edit
from moo_engine.analysis.uses import NamedMember, Use, overriders, uses_of
from moo_engine.db.objects import Verb
from moo_engine.syntax.rules import Syntax
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM
from moo_engine.views.errors import ShellError

_SERVER_VERBS = frozenset("accept enterfunc exitfunc initialize recycle huh".split())
_SYSTEM_PREFIXES = ("do_", "user_", "server_", "handle_", "checkpoint_", "bf_", "dump_interval")


class Renaming(NamedTuple):
    target: NamedMember
    new: str
    verbs: dict[Verb, str]  # Each verb's names afterwards.
    edits: list[tuple[CodeUnit, Edit]]
    left: list[Use]  # The possible uses.
    warning: str


def verb_target(members: MemberIndex, verb: Verb, name: str) -> NamedMember:
    """The one of the verb's names that `name` spells."""
    words = verb.names.split()
    exact = [each for each in words if name.lower() in (each.lower(), each.lower().replace("*", ""))]
    fitting = [each for each in words if name.lower() in NamedMember(verb.definer, each, True).words()]
    if not (found := exact or fitting or (words if len(words) == 1 else [])):
        title = members.title(verb.definer)
        raise ShellError(
            f"This verb has several names. Rename one at a time, as in {title}:{words[0] if words else 'NAME'}."
        )
    return NamedMember(verb.definer, found[0], True)


def plan_renaming(members: MemberIndex, target: NamedMember, new: str, codes: Iterable[CodeUnit]) -> Renaming:
    """Raises ShellError if the new name would change what any code means."""
    if not new.replace("*", "") or not new.isprintable() or any(each in new for each in ' "\\'):
        raise ShellError(f"{quote(new)} cannot be a name.", "Give one word, with no quotes or spaces in it.")
    verbs = _verbs(members, target, new) if target.is_verb else {}
    if not target.is_verb:
        _require_free(members, target, new)
    uses, word = uses_of(members, target, codes), new.replace("*", "") if target.is_verb else new
    kept = NamedMember(
        target.definer, " ".join([names for verb, names in verbs.items() if verb.definer is target.definer]), True
    )
    still = set(kept.words()) - {word.lower()}  # What it answers to by its other names.
    syntax = members.namespace.syntax
    changing = [use for use in uses if use.is_sure and use.name and use.name.lower() not in still]
    spelled = {name: _respelled(members, target, verbs, name, new) for name in {use.name for use in changing}}
    edits = [(use.code, _edit(use, spelled[use.name], target, syntax)) for use in changing]
    return Renaming(target, new, verbs, edits, [use for use in uses if not use.is_sure], _warning(target))


def _respelled(members: MemberIndex, target: NamedMember, verbs: dict[Verb, str], name: str, new: str) -> str:
    """What a use that says `name` will say. Raises ShellError if it would then run other code, or tell it less."""
    if not target.is_verb:
        return new
    old, word = target.names.replace("*", ""), new.replace("*", "")
    for verb in members.named(name.lower()):
        if verb not in verbs and verb.names.strip(" *") and members.descends(verb.definer, target.definer):
            raise ShellError(
                f"Code calls this verb as {quote(name)}, which {members.verb_title(verb)} answers to as well.",
                f"Write {old} in those calls, or give that verb the same names.",
            )
    if (rest := name[len(old) :]) and not new.endswith("*"):
        raise ShellError(
            f"Code calls this verb as {quote(name)}, and the verb may read that name.",
            f"End the new name with a star, as in {word}*, and the calls keep their endings.",
        )
    return word + rest


def _verbs(members: MemberIndex, target: NamedMember, new: str) -> dict[Verb, str]:
    old, title = target.names.lower().replace("*", ""), members.title(target.definer)
    if not old:
        raise ShellError(f"{title}:{target.names} answers to every name, so its callers cannot be renamed.")
    family = overriders(members, target)
    related = members.related(ObjectSet(families=frozenset([target.definer])))
    for verb in members.named(old):
        if verb.definer in related and verb not in family and verb.names.strip(" *"):
            other = f"{members.title(verb.definer)}:{old}"
            raise ShellError(
                f"{title}:{old} overrides {other}, and the two must keep one name.",
                f"Rename {other}, which renames both.",
            )
    for word in NamedMember(target.definer, new, True).words():
        for verb in members.named(word):
            is_own = verb in family and word in target.words()
            if verb.definer in related and verb.names.strip(" *") and not is_own:
                raise ShellError(
                    f"{members.title(verb.definer)} already has a verb {quote(word)}, and one would hide the other.",
                    "Choose another name.",
                )
    renamed = {}
    for verb in family:
        words = verb.names.split(" ")
        changed = [new if each.lower().replace("*", "") == old else each for each in words]
        if verb.is_named(old):
            renamed[verb] = " ".join(changed if new in changed else [*words, new])
    return renamed


def _require_free(members: MemberIndex, target: NamedMember, new: str) -> None:
    key = new.lower()
    if key in members.namespace.dialect.properties:
        raise ShellError(f"Every object has a built-in property {quote(key)}.", "Choose another name.")
    holders = members.definers(ObjectSet(families=frozenset([target.definer])), key)
    if holders and key != target.names.lower():
        raise ShellError(f"{members.title(holders[0].id)} already has a property {quote(new)}.", "Choose another name.")


def _edit(use: Use, word: str, target: NamedMember, syntax: Syntax) -> Edit:
    source, start, end = use.code.source, use.start, use.end
    if source[start] in '"(':
        return Edit(start, end, quote(word))
    if syntax.is_name(word):
        return Edit(start, end, word)
    before = source[:start].rstrip()
    if before.endswith("$"):
        return Edit(len(before) - 1, end, f"#0{':' if target.is_verb else '.'}({quote(word)})")
    return Edit(start, end, f"({quote(word)})")


def _warning(target: NamedMember) -> str:
    name = target.names.lower().replace("*", "")
    is_read = name in _SERVER_VERBS if target.is_verb else name == "aliases"
    if is_read or (target.definer is SYSTEM and name.startswith(_SYSTEM_PREFIXES)):
        return f"The server itself looks for {quote(name)}, and will no longer find it."
    return ""
