"""What a deploy would do. It is a pure function of what is wanted, the lock and the target."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from moo_engine.db.objects import full_names
from moo_engine.formats.portable import Part, pieces, renumbered
from moo_engine.sync.matching import Survey
from moo_engine.sync.parts import listed
from moo_engine.sync.states import (
    LISTS_OF_EXITS,
    ORDER,
    UNSEEN,
    Base,
    Choices,
    Copy,
    Lock,
    Numbering,
    Obstacle,
    Parts,
    Record,
    agree,
    digest,
    full_title,
    hashed,
    is_value,
    verbs_in,
)
from moo_engine.values.types import Obj

_ATTRIBUTES = ("name", "parent", "flags", "location", "exit")
_EMPTY = ("{}", "[]", '""', "0", "0.0", "#-1")


class Change(NamedTuple):
    """Both parts have the target's numbers."""

    key: str
    old: Part | None
    new: Part | None


@dataclass(eq=False)
class Work:
    """All that is to be done to one object."""

    label: str
    title: str
    copy: Copy
    record: Record  # As the lock should have it before the changes.
    wanted: Parts
    is_new: bool = False
    is_doomed: bool = False
    changes: list[Change] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)  # Of its own properties: from a key to the new name.
    order: list[str] | None = None  # Of its verbs, if they would otherwise end in another.
    left: list[str] = field(default_factory=list)  # The keys of what has changed only on the target.

    @property
    def number(self) -> Obj:
        return self.copy.number

    @property
    def is_idle(self) -> bool:
        return not (self.is_new or self.is_doomed or self.changes or self.renames or self.order)

    def final_verbs(self) -> list[str]:
        """Their order once the changes are made, if none is moved."""
        gone = {each.key for each in self.changes if each.new is None}
        added = [each.key for each in self.changes if each.key[0] == ":" and each.old is None]
        return [key for key in verbs_in(self.copy.parts) if key not in gone] + added

    def is_as_sent(self, key: str) -> bool:
        return digest(self.copy.parts.get(key)) == self.record.bases.get(key, Base()).there != UNSEEN


@dataclass
class Plan:
    survey: Survey
    numbering: Numbering
    choices: Choices
    work: dict[str, Work] = field(default_factory=dict)  # By label, parents first.
    problems: list[Obstacle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    moved: set[str] = field(default_factory=set)  # The keys of properties whose definitions go to another object.

    @property
    def is_empty(self) -> bool:
        return all(each.is_idle for each in self.work.values()) and not self.numbering.to_name

    def lock(self) -> Lock:
        return {label: each.record.copy() for label, each in self.work.items() if label in self.survey.lock}

    def is_settled(self, work: Work, key: str = "") -> bool:
        return (full_title(work.title, key) if key else work.title).lower() in self.choices.overwrite

    def may_lose(self, work: Work, key: str) -> bool:
        """Whether nothing is lost with that value but what was sent, or what the user has named."""
        return work.is_doomed or self.is_settled(work, key) or (key in work.copy.parts and work.is_as_sent(key))

    def lineage(self, work: Work) -> list[Work]:
        """It and those of its ancestors that the plan has, as they are wanted."""
        known, line = {each.number: each for each in self.work.values()}, [work]
        for each in line:
            parents = numbers_in(each.wanted.get("parent") or each.copy.parts.get("parent"))
            line += [known[number] for number in parents if number in known and known[number] not in line]
        return line


def numbers_in(part: Part | None) -> list[Obj]:
    return [each for each in pieces(part.text or "") if isinstance(each, Obj)] if part else []


def plan(survey: Survey, choices: Choices) -> Plan:
    made = Plan(survey, survey.numbering(), choices, problems=[*survey.problems], notes=[*survey.notes])
    _Planner(made).run()
    return made


class _Planner:
    def __init__(self, made: Plan) -> None:
        self.plan, self.survey, self.numbering = made, made.survey, made.numbering
        self.things, self.syntax = made.survey.shipment.things, made.survey.shipment.syntax
        self.renamed: set[str] = set()

    def run(self) -> None:
        made = self.plan
        for label in dict.fromkeys([*self.things, *self.survey.lock]):
            made.work[label] = self.start(label)
        for work in made.work.values():
            self.find_renames(work)
        self.find_moved()
        for work in made.work.values():
            if work.is_doomed:
                self.check_removal(work)
            else:
                self.compare(work)
                self.check_names(work)
        titles = {work.title.lower() for work in made.work.values()} | {
            full_title(work.title, key).lower()
            for work in made.work.values()
            for key in (*work.wanted, *work.copy.parts, *work.record.bases)
        }
        for name in sorted((made.choices.overwrite - titles) | ({*dict(made.choices.rename)} - self.renamed)):
            remedy = "Name a part as in shop.takings or shop:buy. A renamed property goes by its old name."
            made.problems.append(Obstacle(f"There is no {name} to overwrite or to rename.", remedy))
        if not made.is_empty and self.numbering.unnamed:
            self.note_unnamed()

    def note_unnamed(self) -> None:
        known = {each.number for each in self.survey.lock.values()}
        sent = [new for work in self.plan.work.values() for _, _, new in work.changes]
        used = {number for part in sent if part and part.kind == "verb" for number in numbers_in(part)}
        names = {
            name: f"{name} ({n})" if n in known else name
            for name, n in self.numbering.unnamed.items()
            if n in used or n not in known
        }
        if taken := [text for name, text in names.items() if name in self.survey.names]:
            self.plan.notes.append(f"The target has another {listed(taken)}, so verbs there use the number of yours.")
        if lacking := [text for name, text in names.items() if name not in self.survey.names]:
            result = "names there, so verbs use the numbers" if lacking[1:] else "a name there, so verbs use the number"
            self.plan.notes.append(f"Only a wizard can make {listed(lacking)} {result}.")

    def start(self, label: str) -> Work:
        survey, thing, number = self.survey, self.things.get(label), self.numbering.numbers[label]
        found = survey.copies.get(label) or Copy(number, survey.player)
        copy = Copy(**{**vars(found), "parts": dict(found.parts), "stamps": dict(found.stamps)})
        record = survey.lock[label].copy() if label in survey.lock else Record(number, survey.player)
        wanted = {key: self.numbering.there(part) for key, part in thing.parts.items()} if thing else {}
        is_new = survey.is_staged(label) and not (thing.is_borrowed if thing else record.is_borrowed)
        if is_new:  # No one has met it yet, so what it holds is no one's work.
            record.bases = {key: Base("", digest(part)) for key, part in copy.parts.items()}
        is_doomed = thing is None and not record.is_borrowed
        return Work(label, survey.title(label), copy, record, wanted, is_new and not is_doomed, is_doomed)

    def scope(self, work: Work) -> tuple[str, ...] | None:
        return None if work.is_new or work.label not in self.things else self.things[work.label].scope

    def find_renames(self, work: Work) -> None:
        """A property has been renamed if the user says so, or if another with its first value stands in its place.

        If more properties with that value have come than gone, or fewer, the verbs must also show which it is.
        """
        if work.is_new or work.is_doomed or self.scope(work) is not None:
            return
        bases, parts = work.record.bases, work.copy.parts
        old = [f".{key[1:]}" for key, base in bases.items() if key[0] == "~" and base.here]
        new = [f".{key[1:]}" for key in work.wanted if key[0] == "~"]
        pairs: dict[str, str] = {}
        for name, target in self.plan.choices.rename:
            key = name.removeprefix(work.title.lower())
            if f"~{key[1:]}" in parts and f".{target}" in new and name != key and key not in work.wanted:
                pairs = {before: after for before, after in pairs.items() if after != f".{target}"}
                pairs[key] = f".{target}"
                self.renamed.add(name)
        come = {key: digest(work.wanted[key]) for key in new if key not in (*old, *pairs.values())}
        gone = {
            key: (bases[key].here, bases[key].pulled)
            for key in old
            if key in bases and key not in (*new, *pairs) and not self.plan.is_settled(work, key)
        }
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            for before, after in zip(old[a:b], new[c:d], strict=False) if tag == "replace" else ():
                if after in come and come[after] in gone.get(before, ()):
                    olds = [key for key in gone if come[after] in gone[key]]
                    news = [key for key in come if come[key] == come[after]]
                    if len(olds) == len(news) or self.replaced_in_verbs(olds, news) == {(before, after)}:
                        pairs[before] = after
        for before, after in pairs.items():
            if f"~{before[1:]}" in parts and before not in work.wanted and after not in parts:
                work.renames[before] = work.wanted[after].name
                for heir in [each for each in self.plan.work.values() if work in self.plan.lineage(each)]:
                    _rename(heir, before[1:], work.wanted[after].name)

    def replaced_in_verbs(self, olds: list[str], news: list[str]) -> set[tuple[str, str]]:
        """Each pair of keys of which some verb has stopped using the first, and now uses the second."""
        found = set[tuple[str, str]]()
        for work in self.plan.work.values():
            for key in verbs_in(work.wanted):
                was, now = [_properties_in(parts.get(key)) for parts in (work.copy.parts, work.wanted)]
                found.update(product((was - now) & {*olds}, now & {*news}))
        return found

    def find_moved(self) -> None:
        every = self.plan.work.values()
        defined = {key for work in every for key in work.wanted if key[0] == "~" and key not in work.copy.parts}
        for work in every:
            is_reparented = "parent" in work.wanted and digest(work.wanted["parent"]) != digest(
                work.copy.parts.get("parent")
            )
            for key, base in work.record.bases.items():
                if key[0] == "~" and base.here and key in work.copy.parts and key not in work.wanted:
                    is_inherited = is_reparented and f".{key[1:]}" in work.wanted
                    if (key in defined or is_inherited) and self.scope(work) is None:
                        self.plan.moved.add(f".{key[1:]}")

    def compare(self, work: Work) -> None:
        scope, bases = self.scope(work), work.record.bases
        keys = dict.fromkeys([*work.wanted, *work.copy.parts, *bases] if scope is None else scope)
        for key in keys:
            if key != ORDER and (key in work.wanted or key not in LISTS_OF_EXITS):
                self.compare_part(work, key)
        work.record.bases = {key: bases[key] for key in dict.fromkeys([*work.wanted, *bases]) if key in bases}
        if scope is None:
            self.compare_order(work)
        self.check_shadows(work)

    def compare_part(self, work: Work, key: str) -> None:
        made, bases = self.plan, work.record.bases
        new, old, base = work.wanted.get(key), work.copy.parts.get(key), bases.get(key, Base())
        here, there, flags = digest(new), digest(old), f"~{key[1:]}"
        if key[0] == "~" and not (new and old):  # Flags come and go with their property.
            if old is None and new is None:
                bases.pop(key, None)
            return
        if new is None and key in _ATTRIBUTES:
            return
        is_named = made.is_settled(work, key)
        is_undefined = flags in work.copy.parts and flags not in work.wanted and bool(base.here or base.pulled)
        if key in made.moved and old and is_undefined:
            if not (work.is_as_sent(key) or is_named):
                return self.conflict(work, key, old, None)
            work.changes += [Change(key, old, None), *([Change(key, None, new)] if new else [])]
            return
        is_edited = base.is_edit(here) or (key[0] == "." and is_undefined and new is None)
        is_emptied = base.pulled and new and new.text in _EMPTY  # As when private values are taken out of a clone.
        is_forced = is_named or (made.choices.force and not is_value(key) and bool(here or base.here))
        if work.is_new:
            is_edited = new is not None or self.is_left_over(work, key)
        if not (is_edited or is_forced) and there == base.there:
            return
        if agree(new, old, self.syntax):
            if new is None:
                bases.pop(key, None)
            elif here != base.pulled:
                bases[key] = Base(here, there)
        elif is_forced or (is_edited and (work.is_as_sent(key) or key == "exit" or work.is_new)):
            work.changes.append(Change(key, old, new))
        elif not is_edited:
            work.left += [key] if here or key[0] == ":" else []
        elif is_value(key) and new and (is_emptied or not (base.here or base.pulled)):  # It is only a first value.
            bases[key] = Base(here, UNSEEN)
            work.left.append(key)
        elif is_value(key) and new and self.is_only_renumbered(new, base):
            if stale := [each for each in numbers_in(old) if each in self.survey.former.values()]:
                name = full_title(work.title, key)
                cause = f"{name} holds a live value with {listed(stale)} in it, which is no longer your object."
                remedy = f"Take that number out there, or add --overwrite {name} to go back to the first value."
                made.problems.append(Obstacle(cause, remedy, old, new))
            bases[key] = Base(here, UNSEEN)
            work.left.append(key)
        else:
            self.conflict(work, key, old, new)

    def is_only_renumbered(self, new: Part, base: Base) -> bool:
        """Whether a value differs from what was sent only because an object in it is being made again."""
        former = {self.numbering.numbers.get(label): number for label, number in self.survey.former.items()}
        before = renumbered(new.text or "", lambda each: former.get(each, each))
        return not base.is_edit(digest(new._replace(text=before)))

    def is_left_over(self, work: Work, key: str) -> bool:
        """Whether an unwanted part of a new object is ours, and not the core's."""
        flags = f"~{key[1:]}"
        if key[0] == ":" or flags in work.copy.parts:
            return True
        return any(flags in each.wanted for each in self.plan.lineage(work))

    def conflict(self, work: Work, key: str, old: Part | None, new: Part | None) -> None:
        name = full_title(work.title, key)
        if new is None and is_value(key):
            cause = f"{name} holds a live value, which would be lost with it."
            remedy = f"--overwrite {name} discards it. If it was renamed, --rename {name}=NEW keeps it."
        elif is_value(key):
            cause = f"{name} holds a live value, and you have changed its first value."
            or_empty = ", or empty it," if work.record.bases.get(key, Base()).pulled else ""
            remedy = (
                f"Put the first value back{or_empty} to keep the live one, or add --overwrite {name} to replace it."
            )
        else:
            is_known = key in work.record.bases
            why = "has changed there since you last sent or pulled it, and here too"
            cause = f"{name} {why if is_known else 'is already there, different, and never pulled'}."
            remedy = f"Lines with - are the target's. Pull to take them, or add --overwrite {name} to replace them."
        self.plan.problems.append(Obstacle(cause, remedy, old, new))

    def compare_order(self, work: Work) -> None:
        present = work.final_verbs()
        wanted = [key for key in verbs_in(work.wanted) if key in present]
        here, base = order_digest(work.wanted), work.record.bases.get(ORDER, Base())
        if wanted == [key for key in present if key in work.wanted]:
            work.record.bases[ORDER] = Base(here, here)
        elif here != base.here or self.plan.choices.force or self.plan.is_settled(work, ORDER):
            ours = iter(wanted)  # The target's own verbs keep their places.
            work.order = [next(ours) if key in work.wanted else key for key in present]
        else:
            work.left.append(ORDER)
        if not here:
            work.record.bases.pop(ORDER, None)

    def check_shadows(self, work: Work) -> None:
        theirs: dict[str, str] = {}
        for key in work.order or work.final_verbs():
            words = full_names((work.wanted.get(key) or work.copy.parts[key]).name.lower())
            if key not in work.wanted:
                theirs |= dict.fromkeys(words, key)
            elif first := next((theirs[word] for word in words if word in theirs), None):
                self.plan.notes.append(f"Only the target has {work.title}{first}, and it is tried before {key}.")

    def check_names(self, work: Work) -> None:
        for key, _, new in work.changes:
            if new is None:
                continue
            name, original = full_title(work.title, key), self.things[work.label].parts[key]
            if new.has_control_characters:
                cause = f"{name} holds control characters, which cannot be sent to a MOO."
                self.plan.problems.append(Obstacle(cause, "Take them out."))
            for lacking in self.numbering.missing(original):
                cause = f"{name} uses {lacking}, which the target does not have."
                if new.kind == "verb" and any(word in (new.text or "") for word in ("E_PROPNF", "ANY")):
                    self.plan.notes.append(cause)  # It may well catch the error.
                else:
                    self.plan.problems.append(Obstacle(cause, f"Ship {lacking} too, or use what the target has."))
            strays = [each for each in numbers_in(original) if each not in self.survey.shipment.meaning]
            if strays and key != "exit":
                self.plan.notes.append(f"{name} keeps {listed(strays)}, which may mean another object there.")

    def check_removal(self, work: Work) -> None:
        if self.plan.is_settled(work) or self.survey.is_staged(work.label):
            return
        copy, ours = work.copy, {each.number for each in self.plan.work.values()}
        changed = [key for key in copy.parts if key not in ("exit", *LISTS_OF_EXITS) and not work.is_as_sent(key)]
        exits = [each for key in LISTS_OF_EXITS for each in numbers_in(copy.parts.get(key))]
        signs: dict[str, Sequence[object]] = {
            "changes made there": [full_title("", key) for key in changed],
            "children": [each for each in copy.children if each not in ours],
            "contents": [each for each in copy.contents if each not in ours],
            "exits or entrances": [each for each in exits if each not in ours],
        }
        if found := [f"{what} ({listed(each, 5)})" for what, each in signs.items() if each]:
            cause = f"{work.title} is no longer in the files, but {work.number} has {' and '.join(found)}."
            remedy = f"--overwrite {work.title} recycles it. If it was relabelled, add --adopt LABEL={work.number}."
            self.plan.problems.append(Obstacle(cause, remedy))


def _properties_in(verb: Part | None) -> set[str]:
    return {*re.findall(r"\.\w+", (verb.text or "").lower())} if verb else set()


def order_digest(parts: Parts) -> str:
    return hashed(" ".join(verbs)) if (verbs := verbs_in(parts))[1:] else ""


def _rename(work: Work, old: str, name: str) -> None:
    """Have the object's state read as it will once the property is renamed."""

    def key_for(key: str) -> str:
        return key[0] + name.lower() if key[0] in ".~" and key[1:] == old else key

    work.copy.parts = {
        key_for(key): part if key_for(key) == key else part._replace(name=name) for key, part in work.copy.parts.items()
    }
    work.copy.stamps = {key_for(key): stamp for key, stamp in work.copy.stamps.items()}
    work.record.bases = {key_for(key): base for key, base in work.record.bases.items()}
