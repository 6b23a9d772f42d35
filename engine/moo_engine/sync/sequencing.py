"""A plan's changes as operations, in an order that keeps every verb working between any two steps.

First comes the stage, which no player can notice: new objects are filled, and new properties are added. Then comes
the switch, in one task if it fits. If not, changes that concern each other still share a task where they fit in one,
each change comes after those that it needs, and what is removed goes last.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable

from moo_engine.formats.portable import Part
from moo_engine.sync.ordering import Needs
from moo_engine.sync.performing import Action, Guarded, Operation, Step
from moo_engine.sync.planning import Change, Plan, Work, numbers_in
from moo_engine.sync.remote import Verbatim
from moo_engine.sync.states import LISTS_OF_EXITS, ORDER, full_title, verbs_in
from moo_engine.values.types import NOTHING, SYSTEM

_Item = tuple[Work, Change]
_RESTRUCTURING, _STAGED = "restructuring", "staged"  # Nodes among the changes.
_MEMBER = re.compile(r'([.:])\s*(?:\(\s*")?(\w+)').findall
_NO_ROOMS = Verbatim(f"{{{NOTHING}, {NOTHING}}}")


def sequence(plan: Plan) -> tuple[list[Step], list[Step]]:
    """The stage and the switch. Every object of the plan exists by now."""
    return _Sequencer(plan).run()


class _Sequencer:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.every = plan, [*plan.work.values()]
        self.verbs = {work.label: verbs_in(work.copy.parts) for work in self.every}  # As they stand after each step.
        self.waiting: list[_Item] = [(work, change) for work in self.every for change in work.changes]
        reparented = [work for work, change in self.waiting if change.key == "parent"]
        self.reparented = [work for work in self.every if reparented and {*plan.lineage(work)} & {*reparented}]
        self.renamed = {
            key for work in self.every for old, new in work.renames.items() for key in (old, f".{new.lower()}")
        }

    def take(self, is_wanted: Callable[[Work, str, Part | None, Part | None], object]) -> list[_Item]:
        taken, left = list[_Item](), list[_Item]()
        for work, change in self.waiting:
            (taken if is_wanted(work, *change) else left).append((work, change))
        self.waiting = left
        return taken

    def steps(self, items: Iterable[_Item]) -> list[Step]:
        return [self.operations(work, change) for work, change in items]

    def is_entangled(self, work: Work, key: str) -> bool:
        """Whether a property must wait for a change to what defines it."""
        name = f".{key[1:]}"
        return key[0] in ".~" and (name in self.plan.moved or name in self.renamed or work in self.reparented)

    def run(self) -> tuple[list[Step], list[Step]]:
        take, is_entangled = self.take, self.is_entangled

        def is_unseen(work: Work, key: str, old: Part | None, new: Part | None) -> bool:
            if work.is_new:
                return key not in ("name", "parent", "location", "exit") and not is_entangled(work, key)
            return key[0] == "." and not old and f"~{key[1:]}" in work.wanted and not is_entangled(work, key)

        stage = self.steps(staged := take(is_unseen))
        stage += [self.reordering(work) for work in self.every if work.is_new]
        switch = self.steps(take(lambda work, key, old, new: work.is_new and key == "name"))
        for name, number in self.plan.numbering.to_name.items():
            action = "put", SYSTEM, name[1:], "", number, "r"
            switch.append([Operation(name, action, [("unset", SYSTEM, name[1:], [number])])])

        switch += self.in_order(staged)
        switch += self.steps(take(lambda work, key, old, new: key in ("location", "exit")))
        dropped, needs = take(lambda work, key, *_: key[0] == ":"), Needs()
        _relate(needs, [(place, change.old, None) for place, (_, change) in enumerate(dropped)])
        for group in needs.ordered(range(len(dropped))):  # Callers go before what they call.
            switch.append([self.steps(_among(dropped, cycle)) for cycle in reversed(group)])
        switch += self.steps(reversed(take(lambda *_: True)))
        doomed = self.doomed()
        if doomed[1:]:  # So that none is recycled if another has changed.
            switch += [self.unchanged(work) for work in doomed]
        switch += [self.recycling(work) for work in doomed]
        return stage, switch

    def in_order(self, staged: list[_Item]) -> list[Step]:
        """All that is added or changed in objects that are in use."""
        reshaped = self.renamed | self.plan.moved

        def is_affected(*verbs: Part | None) -> bool:
            code = " ".join([verb.text or "" for verb in verbs if verb]).lower() if reshaped else ""
            return any(f".{word}" in reshaped for word in re.findall(r"\w+", code))

        leaving = [old for _, (key, old, new) in self.waiting if key[0] == ":" and not new]
        leaving += [work.copy.parts[key] for work in self.every if work.is_doomed for key in self.verbs[work.label]]
        # If so, what is on its way out stops working at the restructuring, and nothing may use it after that.
        is_abrupt = bool(self.reparented) or is_affected(*leaving)
        items = self.take(
            lambda work, key, old, new: (new or (is_abrupt and key[0] == ":"))
            and key not in ("parent", "location", "exit") and not self.is_entangled(work, key)
        )  # fmt: skip
        needs, unseen = Needs(), [change.new for _, change in staged if change.key[0] == ":"]
        parts = [(place, change.new, change.old) for place, (_, change) in enumerate(items)]
        _relate(needs, [*parts, *[((_STAGED, place), verb, None) for place, verb in enumerate(unseen)]])
        for place in range(len(unseen)):
            needs.add(_STAGED, (_STAGED, place))
        needs.add(_RESTRUCTURING, _STAGED)
        made = {work.number for work in self.every if work.is_new}
        reordered = {work: _has_rival_verbs(work) for work in self.every if work.order and not work.is_new}
        for place, (work, (key, old, new)) in enumerate(items):
            if key[0] != ":":
                if made & {*numbers_in(new)}:  # Through this value, any verb may reach a new object.
                    needs.add(place, _STAGED)
                continue
            if work in self.reparented or is_affected(old, new) or (is_abrupt and (not new or _uses(old) - _uses(new))):
                needs.bind(place, _RESTRUCTURING)
            elif self.reparented:  # It may use what a new parent offers.
                needs.add(place, _RESTRUCTURING)
            if work in reordered:  # Until then, a call may reach the wrong verb.
                (needs.bind if reordered[work] else needs.add)(work, place)
        groups = needs.ordered([_RESTRUCTURING, *range(len(items)), *reordered])
        return [[self.together(items, cycle) for cycle in group] for group in groups]

    def together(self, items: list[_Item], cycle: list[Hashable]) -> Step:
        """If even this is too large for a task, what is new goes first."""
        ours = _among(items, cycle)
        step = self.steps([each for each in ours if not each[1].old])
        step += [self.restructuring()] if _RESTRUCTURING in cycle else []
        step += self.steps([each for each in ours if each[1].old])
        return step + [self.reordering(work) for work in cycle if isinstance(work, Work)]

    def restructuring(self) -> Step:
        """Renaming and moving properties, and changing parents."""
        plan, take = self.plan, self.take
        touched = [
            (work, part, work.copy.parts[key])
            for work in self.every
            for key, part in work.wanted.items()
            if key[0] == "." and key in work.copy.parts and (key in plan.moved or work in self.reparented)
            if work.is_as_sent(key) and key not in [each.key for each in work.changes]
        ]
        # A value goes when its definition does. These put it back if so.
        undo = [("keep", work.number, old.name, _value(old), 0) for work, _, old in touched]
        step: list[Operation | Step] = [Operation("values", ("rest", NOTHING), undo)] if undo else []
        removed = take(lambda work, key, old, new: not new and key[0] == "." and self.is_entangled(work, key))
        step += self.steps(reversed(removed))
        for work in self.every:
            for key, name in work.renames.items():
                back = [("rename", work.number, name, key[1:])]
                step.append(Operation(work.title + key, ("rename", work.number, key[1:], name), back))
        step += self.steps(take(lambda work, key, *_: key == "parent"))
        step += self.steps(take(lambda work, key, *_: self.is_entangled(work, key)))
        for work, part, _ in touched:
            step.append(
                Operation(f"{work.title}.{part.name}", ("keep", work.number, part.name, _value(part), _flags(part)))
            )
        return step

    def operations(self, work: Work, change: Change) -> Step:
        (key, old, new), number = change, work.number
        pairs: list[tuple[Action, list[Action]]]
        if key[0] == ":":
            pairs = self.verb(work, change)
        elif key[0] == ".":
            pairs = [self.value(work, change)]
        elif key[0] == "~":
            assert old and new
            pairs = [(("info", number, new.name, _value(new)), [("info", number, old.name, _value(old))])]
        elif key == "exit":
            was = _value(old) if old else _NO_ROOMS
            pairs = [(("link", number, was, _value(new)), [("link", number, _value(new), was)])]
        else:
            kind = "move" if key == "location" else key
            pairs = [((kind, number, _value(new)), [(kind, number, _value(old))])]
        is_kept = not work.is_new or key in ("name", "location", "exit")  # The rest goes with the object.
        step = [Operation(full_title(work.title, key), action, undo if is_kept else []) for action, undo in pairs]
        is_losing = key == "parent" or (key[0] == "." and new is None and old and old.flags is not None)
        if is_losing and not (work.is_new or self.plan.is_settled(work, key)):
            return Guarded([self.sparing(work, change), *step])
        return step

    def sparing(self, work: Work, change: Change) -> Operation:
        """A last look for live values that a new parent, or the removal of a property, would destroy."""
        allowed: list[object] = []
        for each in self.every:
            keys = [key for key in each.copy.parts if key[0] == "." and change.key in (key, "parent")]
            if each.is_new or (each.is_doomed and self.plan.is_settled(each)):
                allowed.append(each.number)
                continue
            for key in [key for key in keys if self.plan.may_lose(each, key)]:
                stamp = [] if self.plan.is_settled(each, key) else [each.copy.stamps[key]]
                allowed.append([each.number, key[1:], *stamp])
        action = "spare", work.number, "" if change.new else change.key[1:], _value(change.new), allowed
        ticks = self.plan.survey.at_stake.get((work.label, change.key), 0)
        return Operation(full_title(work.title, change.key), action, ticks=ticks)

    def value(self, work: Work, change: Change) -> tuple[Action, list[Action]]:
        (key, old, new), number = change, work.number
        guard = 0 if work.is_new or self.plan.is_settled(work, key) else work.copy.stamps[key] if old else ""
        sent = [_value(new)] if new else ""
        restoring = [("put", number, old.name, sent, _value(old), _flags(old))] if old and old.text else []
        if new is None:
            assert old
            return ("unset", number, old.name, guard), restoring
        action = "put", number, new.name, guard, _value(new), _flags(new)
        if old:
            return action, restoring
        ours = [each.number for each in self.every] if key in self.plan.moved else []
        return action, [("undefine", number, new.name, 0, ours, sent)]

    def verb(self, work: Work, change: Change) -> list[tuple[Action, list[Action]]]:
        (key, old, new), number, present = change, work.number, self.verbs[work.label]
        if old is None:
            assert new
            present.append(key)
            adding = "add", number, [self.plan.survey.player, new.flags, new.name], _specifiers(new), _code(new)
            return [(adding, [("drop", number, len(present), 0)])]
        place, stamp = present.index(key) + 1, work.copy.stamps[key]
        if new is None:
            present.remove(key)
            if old.text is None:
                return [(("drop", number, place, 0), [])]
            adding = "add", number, [work.copy.verb_owners[key], old.flags, old.name], _specifiers(old), _code(old)
            return [(("drop", number, place, stamp), [adding, *[("last", number, place)] * (len(present) - place + 1)])]
        pairs: list[tuple[Action, list[Action]]] = [
            (("code", number, place, stamp, _code(new)), [("code", number, place, 0, _code(old))])
        ]
        if (old.name, old.flags, old.arguments) != (new.name, new.flags, new.arguments):
            heads = [("head", number, place, each.flags, each.name, _specifiers(each)) for each in (new, old)]
            pairs.append((heads[0], [heads[1]]))
        return pairs

    def reordering(self, work: Work) -> Step:
        """A server can only add a verb at the end, so verbs are moved there one by one."""
        present, order, step = self.verbs[work.label], work.order or work.final_verbs(), list[Operation]()
        places = [present.index(key) for key in order]
        in_place = next((n for n in range(1, len(order)) if places[n] < places[n - 1]), len(order))
        names = [(work.wanted.get(key) or work.copy.parts[key]).name for key in present] if order[in_place:] else []
        is_plain = len({name.lower() for name in names}) == len(names) and not work.left
        for key in order[in_place:]:
            place = present.index(key) + 1
            undo: list[Action] = [("last", work.number, place)] * (len(present) - place)
            if is_plain:  # By name, the first undo can do for all.
                undo = [] if step else [("last", work.number, name) for name in names]
            present.append(present.pop(place - 1))
            step.append(Operation(full_title(work.title, ORDER), ("last", work.number, place), undo))
        return step

    def doomed(self) -> list[Work]:
        """Exits first, then children before their parents."""
        doomed = [work for work in self.every if work.is_doomed]
        return sorted(doomed, key=lambda work: ("exit" not in work.copy.parts, -len(self.plan.lineage(work))))

    def unchanged(self, work: Work) -> list[Operation]:
        if self.plan.is_settled(work) or self.plan.survey.is_staged(work.label):
            return []
        copy = work.copy
        stamps = [[key[1:], stamp] if key[0] == "." else stamp for key, stamp in copy.stamps.items()]
        near = [number for key in ("location", *LISTS_OF_EXITS) for number in numbers_in(copy.parts.get(key))]
        known = [*near, *copy.children, *copy.contents, *[each.number for each in self.every if not each.is_idle]]
        return [Operation(work.title, ("unchanged", work.number, stamps, known), ticks=30 * len(stamps))]

    def recycling(self, work: Work) -> Step:
        step = self.unchanged(work)
        if self.plan.survey.may_name and self.plan.survey.names.get(work.label) is work.number:
            back = [("put", SYSTEM, work.label[1:], "", work.number, "r")]
            step.append(Operation(work.title, ("unset", SYSTEM, work.label[1:], [work.number]), back))
        rooms = work.copy.parts.get("exit")
        if rooms and numbers_in(rooms):
            linking = [("link", work.number, _NO_ROOMS, _value(rooms))]
            step.append(Operation(work.title, ("link", work.number, _value(rooms), _NO_ROOMS), linking))
        return Guarded([*step, Operation(work.title, ("recycle", work.number))])


def _value(part: Part | None) -> Verbatim:
    return Verbatim(part.text if part and part.text else "0")


def _flags(part: Part) -> str | int:
    return 0 if part.flags is None else part.flags


def _code(verb: Part) -> list[str]:
    return verb.text.split("\n") if verb.text else []


def _specifiers(verb: Part) -> list[str]:
    dobj, prepositions, iobj = verb.arguments
    return [dobj, prepositions.split("/")[0], iobj]


def _among(items: list[_Item], nodes: list[Hashable]) -> list[_Item]:
    return [items[place] for place in sorted([each for each in nodes if type(each) is int])]


def _relate(needs: Needs, parts: list[tuple[Hashable, Part | None, Part | None]]) -> None:
    """From each node's part, and the part that it replaces. A name in code may mean any member so named."""
    offered = set[str]()
    for node, new, old in parts:
        for name in sorted(_names(new) | _names(old)):
            needs.add(name, node)
            offered.add(name)
    for node, new, old in parts:
        for name in sorted(_uses(new) & offered):
            needs.add(node, name)
        for name in sorted(_uses(old) & offered):  # The old code may not work with what is new.
            needs.prefer_together(node, name)


def _has_rival_verbs(work: Work) -> bool:
    """Whether two of its verbs may answer to one name."""
    verbs = {key: part for key, part in (work.copy.parts | work.wanted).items() if key[0] == ":"}
    words = [word for verb in verbs.values() for word in {*verb.name.lower().split()}]
    stems = [word.partition("*")[0] for word in words if "*" in word]
    return len({*words}) < len(words) or any(sum([word.startswith(stem) for word in words]) > 1 for stem in stems)


def _names(part: Part | None) -> set[str]:
    if part is None or part.kind != "verb":
        return {f".{part.name.lower()}"} if part and part.kind == "property" else set()
    words = part.name.lower().split()
    return {f":{each}" for word in words for each in (word.replace("*", ""), word.partition("*")[0])}


def _uses(part: Part | None) -> set[str]:
    if part is None or part.kind != "verb":
        return set()
    code = (part.text or "").lower()
    return {mark + word for mark, word in _MEMBER(code)} | (_names(part) if re.search(r"\bpass\s*\(", code) else set())
