"""Asking the target beforehand what it would refuse, and what a plan would destroy there."""

from __future__ import annotations

import re

from moo_engine.net.client import RemoteError
from moo_engine.sync.parts import listed
from moo_engine.sync.planning import Change, Plan, Work, numbers_in
from moo_engine.sync.remote import LINEAGE, RemoteWorld
from moo_engine.sync.states import Obstacle, full_title, squeezed
from moo_engine.syntax.scan import scan
from moo_engine.syntax.strings import STRING
from moo_engine.values.literals import quote
from moo_engine.values.types import Obj
from moo_engine.views.wording import counted

_BYTES_PER_OBJECT = 300  # The least that a core charges for an empty one.
_MANY_ITEMS = 20_000  # A value is sent as one literal, and a server may give up on a program of thrice that many.
_QUOTA = """q = `$quota_utils ! ANY => #-1';
    if (`q.byte_based ! ANY => 0')
      used = `player.size_quota ! ANY => 0'; r = {1, used ? used[1] - used[2] | 2000000000};
    else
      left = `player.ownership_quota ! ANY => ""'; r = {0, typeof(left) == INT ? left | 2000000000};
    endif"""
_COMPILES = 'x = eval("return 0; " + q[2]); if (!x[1]) item = {q[1], x[2][1]}; endif'
_OUTLINE = """item = {q, valid(q) && parent(q) != `$garbage ! ANY => 0', `q.f ! ANY => 0',
    player.wizard || `q.owner == player || q.w ! ANY => 0'};"""
_HOLDS = """held = {};
    for n in (names) if (`is_clear_property(q, n) ! ANY' in {0, E_PERM}) held = {@held, n}; endif endfor
    item = {q, held, children(q)};"""


def vet(plan: Plan, world: RemoteWorld) -> None:
    """Adds to the plan's problems and notes. It changes nothing there. Raises RemoteError."""
    changes = [(work, change) for work in plan.work.values() for change in work.changes]
    _check_rights(plan)
    _check_others(plan, world, changes)
    _check_quota(plan, world, changes)
    _check_text(plan, world, changes)
    _check_sizes(plan, changes)
    for work, change in changes:
        if not work.is_new and not plan.is_settled(work, change.key):
            _check_heirs(plan, world, work, change)
    _check_new_names(plan, world, changes)


def _check_rights(plan: Plan) -> None:
    for work in plan.work.values():
        if not (work.is_idle or plan.survey.controls(work.copy) or "w" in (work.copy.parts["flags"].text or "")):
            cause = f"Permission denied: {work.title} is {work.number} there, which belongs to {work.copy.owner}."
            plan.problems.append(Obstacle(cause, "Log in as its owner, or make a child of it and change that."))
        elif not plan.survey.is_wizard:
            for key, old, _ in work.changes:
                if key[0] == ":" and old and work.copy.verb_owners[key] is not plan.survey.player:
                    cause = f"Permission denied: the verb {work.title}{key} belongs to someone else there."
                    plan.problems.append(Obstacle(cause, "Ask its owner or a wizard to give it to you."))


def _check_others(plan: Plan, world: RemoteWorld, changes: list[tuple[Work, Change]]) -> None:
    """The parents, places and rooms that are not the plan's own."""
    ours = {work.number for work in plan.work.values() if work.is_new or plan.survey.controls(work.copy)}
    uses = [
        (work, change, number)
        for work, change in changes
        if change.key in ("parent", "location", "exit")
        if not plan.numbering.missing(plan.survey.shipment.things[work.label].parts[change.key])
        for number in numbers_in(change.new)
        if number not in ours
    ]
    facts = {number: rest for number, *rest in world.ask_each(_OUTLINE, {number for _, _, number in uses})}
    for work, change, number in uses:
        (exists, is_fertile, is_ours), other = facts[number], plan.numbering.title(number)
        if not exists:
            cause = f"{full_title(work.title, change.key)} is {other}, which does not exist there."
            plan.problems.append(Obstacle(cause, "Name an object that the target has, or ship that one too."))
        elif change.key == "parent" and not (is_fertile or is_ours):
            cause = f"The parent of {work.title}, {other}, is not fertile there."
            plan.problems.append(Obstacle(cause, f"Ask its owner for @chmod {number} +f, or choose another parent."))
        elif change.key == "exit" and not is_ours:
            plan.notes.append(f"{other} is not yours, so its owner may have to add {work.title} to it.")
    if not world.has_several_parents:
        for work, change in changes:
            if change.key == "parent" and numbers_in(change.new)[1:]:
                plan.problems.append(Obstacle(f"{work.title} has several parents.", "The target allows only one."))


def _check_quota(plan: Plan, world: RemoteWorld, changes: list[tuple[Work, Change]]) -> None:
    unmade = [work.title for work in plan.work.values() if work.is_new and work.label not in plan.survey.copies]
    added = [change.new.text or "" for _, change in changes if change.new and not change.old]
    if world.is_wizard or not (unmade or added):
        return
    is_in_bytes, left = world.run(_QUOTA)
    needed = _BYTES_PER_OBJECT * len(unmade) + sum([len(squeezed(text)) for text in added]) // 2
    needed, unit = (needed, "byte") if is_in_bytes else (len(unmade), "object")
    if needed > max(left, 0):
        what = f"Making {listed(unmade, 5)}" if unmade else "What is to be added"
        cause = f"{what} takes at least {counted(needed, unit)} of quota, and you have {max(left, 0):,} left."
        plan.problems.append(Obstacle(cause, "Ask a wizard for more, or recycle something."))


def _check_text(plan: Plan, world: RemoteWorld, changes: list[tuple[Work, Change]]) -> None:
    sent = [(full_title(work.title, key), new) for work, (key, _, new) in changes if new]
    sent = [(name, part) for name, part in sent if not part.has_control_characters]
    odd = {name: {each for each in f"{part.name}{part.text}" if not each.isascii()} for name, part in sent}
    if sample := "".join(sorted(set().union(*odd.values()))):
        try:
            echo = world.run("r = text;", text=sample)
        except RemoteError:
            echo = ""
            if not world.client.is_open:
                raise
        for name, characters in odd.items():
            if lost := sorted(characters - {*echo}):
                cause = f"{name} holds non-ASCII text, which the target would drop: {quote(''.join(lost))}."
                plan.problems.append(Obstacle(cause, "Write it in ASCII."))
                sent = [each for each in sent if each[0] != name]
    questions = [[name, _on_one_line(part.text)] for name, part in sent if part.kind == "verb" and part.text]
    for name, message in world.ask_each(_COMPILES, questions):
        cause = f"{name} does not compile there: {message.partition(':')[2].strip() or message}"
        plan.problems.append(Obstacle(cause, "Use only what that server has, and give the project its dialect."))


def _check_sizes(plan: Plan, changes: list[tuple[Work, Change]]) -> None:
    for work, (key, old, new) in changes:
        texts = [each.text or "" for each in (old, new) if each and key[0] == "."]  # The old one goes as the undo.
        if any(re.sub(STRING, "", text).count(",") >= _MANY_ITEMS for text in texts):
            cause = f"{work.title}{key} has over {_MANY_ITEMS:,} items, which may be more than the target can compile."
            plan.notes.append(f"{cause} If it gives up, split the value, or have a verb build it there.")


def _on_one_line(code: str) -> str:
    if "/*" in code:
        code = "".join([" " if token.kind == "comment" else token.text for token in scan(code)])
    return " ".join([line.strip() for line in code.split("\n")])


def _holders(world: RemoteWorld, top: Obj, names: list[str]) -> tuple[list[tuple[Obj, str]], int]:
    """Each object from `top` down that has a value of its own, or will not say, for one of the properties.

    Also how many objects there are.
    """
    found, level, seen = list[tuple[Obj, str]](), [top], {top}
    while level:
        answers = world.ask_each(f"names = q[2]; q = q[1]; {_HOLDS}", [[each, names] for each in level])
        found += [(number, name) for number, held, _ in answers for name in held]
        level = [*dict.fromkeys([child for _, _, children in answers for child in children if child not in seen])]
        seen.update(level)
    return found, len(seen)


def _check_heirs(plan: Plan, world: RemoteWorld, work: Work, change: Change) -> None:
    """To remove a property, or to lose it with a parent, is to remove every descendant's value too."""
    if change.key == "parent":
        names, what = _lost_properties(plan, world, work), f"A new parent for {work.title}"
    elif change.key[0] == "." and change.new is None and change.old and change.old.flags is not None:
        names, what = [change.old.name], f"Removing {work.title}{change.key}"
    else:
        return
    known, lost = {each.number: each for each in plan.work.values()}, []
    holders, count = _holders(world, work.number, names) if names else ([], 0)
    ticks = plan.survey.at_stake[work.label, change.key] = 10 * count * (len(names) + 3)
    if count > 1 and ticks > 10_000 and ticks > world.run("r = ticks_left();"):
        cause = f"{work.title} has {counted(count - 1, 'descendant')}, which may be too many to check in one task."
        remedy = f"If so, all is taken back, and only --overwrite {full_title(work.title, change.key)} can do this."
        plan.notes.append(f"{cause} {remedy}")
    for number, name in holders:
        heir, key = known.get(number), f".{name.lower()}"
        if not (heir and plan.may_lose(heir, key)):
            lost.append(f"{plan.numbering.title(number)}.{name}")
    if lost:
        name = full_title(work.title, change.key)
        renaming = "" if change.key == "parent" else f" If it was renamed, --rename {name}=NEW keeps them."
        if change.key in plan.moved:
            renaming = " A property cannot take them to another object, so to keep them, leave it where it was."
        remedy = f"--overwrite {name} discards them.{renaming}"
        plan.problems.append(Obstacle(f"{what} would lose the live values in {listed(lost, 8)}.", remedy))


def _lost_properties(plan: Plan, world: RemoteWorld, work: Work) -> list[str]:
    line = plan.lineage(work)
    ours = {each.number for each in plan.work.values()}
    roots = [
        number
        for each in line
        for number in numbers_in(each.wanted.get("parent") or each.copy.parts.get("parent"))
        if number not in ours
    ]
    names: list[str] = world.run(
        f"""for o in (roots) if (valid(o)) {LINEAGE} kept = {{@kept, @line}}; endif endfor
        o = subject; {LINEAGE} r = {{}};
        for x in (line) if (!(x in kept)) r = {{@r, @`properties(x) ! E_PERM => {{}}'}}; endif endfor""",
        roots=roots, kept=[each.number for each in line], subject=work.number, several=world.has_several_parents,
    )  # fmt: skip
    return names


def _check_new_names(plan: Plan, world: RemoteWorld, changes: list[tuple[Work, Change]]) -> None:
    """An object cannot define a property that one of its descendants defines."""
    added = [
        (work, new.name)
        for work, (key, old, new) in changes
        if key[0] == "." and new and new.flags is not None and not old and key not in plan.moved
    ]
    added += [(work, name) for work in plan.work.values() for name in work.renames.values()]
    for work, name in added:
        if not work.copy.children or world.run("r = `property_info(o, n) ! ANY' != E_PROPNF;", o=work.number, n=name):
            continue
        if definers := [plan.numbering.title(number) for number, _ in _holders(world, work.number, [name])[0]]:
            cause = f"{work.title} cannot have a property {name}, since its descendant {definers[0]} has one there."
            plan.problems.append(Obstacle(cause, "Give one of the two another name."))
