"""Magics that look at a world."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated

from moo_engine.analysis import help as manual
from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.searching import finds_view, page_of, pattern_finder, text_finder, text_finds, uses_view
from moo_engine.analysis.uses import NamedMember, uses_of, verbs_of
from moo_engine.db.objects import Object, Verb
from moo_engine.formats.dump.read_tasks import foreign_task
from moo_engine.platform.collector import sparing_collector
from moo_engine.shell.arguments import ObjectRef, Raw, Showable, VerbRef, complete_verbs
from moo_engine.shell.magic import magic
from moo_engine.shell.shell import Shell
from moo_engine.syntax.magics import Argument
from moo_engine.syntax.strings import VERB_NAME, unquoted
from moo_engine.values.literals import quote
from moo_engine.values.types import Obj
from moo_engine.views.data import Group, Notice, Span, Table, Text, Tree, View
from moo_engine.views.errors import ShellError
from moo_engine.views.maps import world_map
from moo_engine.views.objects import value_view
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.wording import duration
from moo_engine.workspace.lookups import find_object, verb_of

Topic = Annotated[
    str, Argument("TOPIC", lambda shell, text: text, lambda shell, text: manual.topic_names(shell.namespace))
]


def _page(shell: Shell, text: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        raise ShellError(f"{text} is not the number of a page. The first is 1.", takes_back=True)
    return int(text)


def _member(shell: Shell, text: str) -> tuple[Verb | Object, str]:
    """A verb or the object that defines a property, with the name that it was asked for by."""
    namespace, whole = shell.namespace, re.sub(r"^\$(?=\w+$)", "#0.", text)
    if not (parts := re.fullmatch(rf"(.+)([.:])({VERB_NAME})", whole)):
        raise ShellError(
            f"{text} names no verb or property.", "Write OBJ:VERB, OBJ.PROPERTY or $NAME.", takes_back=True
        )
    record, name = find_object(shell, parts[1]), unquoted(parts[3])
    if parts[2] in (":", namespace.presentation.call_mark) and whole == text:
        return verb_of(shell, record, name), name
    if definer := namespace.db.definer(record, name.lower()):
        return definer, name
    if name.lower() in namespace.dialect.properties:
        raise ShellError(f"{quote(name)} is built in, and no object defines it.", f"%grep .{name} finds it in code.")
    hint = did_you_mean(name, namespace.db.property_names(record))
    raise ShellError(f"{namespace.label(record.id)} has no property {quote(name)}.", hint)


Page = Annotated[int, Argument("N", _page)]
MemberName = Annotated[tuple[Verb | Object, str], Argument("OBJ:VERB|OBJ.PROP", _member, complete_verbs)]

_MOST_ROWS = 200
_MOST_SIBLINGS = 40


@magic("looking")
def show(shell: Shell, target: Showable, *, all_: bool = False) -> View:
    """Show an object: its ancestry, place, properties and verbs. `lamp?` does the same.

        %show $room

    `--all` unfolds what it inherits and lists its verbs' source, as `lamp??` does.
    """
    return value_view(shell.namespace, target, all_)


@magic("looking")
def list_(shell: Shell, verb: VerbRef) -> View:
    """List a verb's source, as its author wrote it.

    %list $room:look
    """
    return shell.namespace.presentation.verb_view(verb, True)


@magic("looking")
def tree(shell: Shell, root: ObjectRef | None = None, *, page: Page | None = None, all_: bool = False) -> View:
    """Show an object's descendants, or every object, as a tree.

        %tree $thing

    It shows the first 40 children of each. `--page 1` starts on the whole tree, 200 rows at a time,
    and `--all` shows it at once.
    """
    namespace, db, title = shell.namespace, shell.namespace.db, cache(shell.namespace.expression_for)
    is_brief = page is None and not all_
    found: list[tuple[int, Obj | None, Obj | int]] = []  # Depth, parent, and an object or a count of more.
    pending: list[tuple[int, Obj | None, Obj | int]] = []
    firsts: dict[Obj, Obj | None] = {}  # The parent under which each is first shown.

    def add(depth: int, parent: Obj | None, numbers: list[Obj]) -> None:
        numbers = [each for each in numbers if type(each) is Obj]  # Not waifs and anonymous objects.
        if is_brief and len(numbers) > _MOST_SIBLINGS:
            pending.append((depth, parent, len(numbers) - _MOST_SIBLINGS))
            numbers = numbers[:_MOST_SIBLINGS]
        pending.extend([(depth, parent, each) for each in reversed(numbers)])

    def row(depth: int, parent: Obj | None, number: Obj | int) -> tuple[int, Text]:
        if isinstance(number, int):
            command = "%tree --all" if parent is None else f"%tree {title(parent)} --all"
            return depth, Span(f"… and {number:,} more: {command}", "dim")
        notes = [title(number)] if title(number)[0] != "#" else []
        if depth and (others := [repr(each) for each in db.objects[number].parents if each is not parent]):
            notes.append(f"also under {', '.join(others)}")
        if firsts[number] is not parent and db.children(number):
            notes.append("as above")
        note = Span(f"  {'; '.join(notes)}" if notes else "", "dim")
        return depth, [Span(f"{number} ", "dim"), namespace.name_of(number), note]

    add(0, None, [root.id] if root else [number for number, record in db.objects.items() if not record.parents])
    while pending and not (is_brief and len(found) >= _MOST_ROWS):
        found.append(pending.pop())
        depth, parent, number = found[-1]
        if not isinstance(number, int) and number not in firsts:
            firsts[number] = parent
            add(depth + 1, number, db.children(number))
    shown, notices = page_of(found, None if all_ else page)
    if pending:
        notices.append(Notice("There is more: %tree OBJ shows one branch, and --page 1 or --all the whole."))
    drawn = Tree([row(*each) for each in shown])
    return Group([drawn, *notices]) if notices else drawn


@magic("looking")
def map_(shell: Shell, room: ObjectRef | None = None) -> View:
    """Draw every room with its exits and who is there, or only the rooms that one room leads to.

        %map

    A room lists its exits in `.exits`, and an exit names where it leads in `.dest`.
    """
    return world_map(shell.namespace, room.id if room else None, shell.conversation.voice)


@magic("looking")
def grep(
    shell: Shell, text: Raw, *, regex: bool = False, in_: ObjectRef | None = None, values: bool = False,
    page: Page = 1, all_: bool = False,
) -> View:  # fmt: skip
    """Find the lines of verbs that hold some text, ignoring case. Quotes are a part of the text.

        %grep announce_all_but
        %grep --in $room --regex :tell\\("[A-Z]

    `--regex` takes the text as a regular expression. `--in OBJ` searches only that object and its
    descendants, and `--values` searches the values of properties too. `--page 2` and `--all` show
    what the first 200 rows leave out.
    """
    db, wanted = shell.namespace.db, text.lower()

    def records() -> Iterator[Object]:
        for record in db.descendants(in_) if in_ else db.objects.values():
            shell.check_interrupt()
            yield record

    find = pattern_finder(text) if regex else text_finder(text)
    chosen = None if all_ else page
    found = list(text_finds(MemberIndex(shell.namespace), records(), find, "" if regex else wanted, values, chosen))
    if not found:
        return Notice(f"No {'verb or value' if values else 'verb'} {'matches' if regex else 'holds'} {text}.")
    shown, notices = page_of(found, chosen)
    return Group([finds_view(shown), *notices])


@magic("looking")
def callers(shell: Shell, member: MemberName, *, page: Page = 1, all_: bool = False) -> View:
    """List the code that calls a verb, or that uses a property or a $name.

        %callers $room:announce_all
        %callers $room.exits

    A use is sure where the object is known. It is only possible where the object is not, as in
    `dobj:tell()`, where the name is computed, or where a string holds the name.
    """
    members = MemberIndex(shell.namespace)
    found, name = member
    target = (
        NamedMember(found.definer, found.names, True) if isinstance(found, Verb) else NamedMember(found.id, name, False)
    )
    with sparing_collector():
        uses = uses_of(members, target, verbs_of(members.db))
    shown = None if all_ else page
    sure, possible = [each for each in uses if each.is_sure], [each for each in uses if not each.is_sure]
    return Group([uses_view(members, sure, "sure", shown), uses_view(members, possible, "possible", shown)])


@magic("looking")
def tasks(shell: Shell) -> View:
    """List the waiting tasks, soonest first. `kill_task(ID)` ends one."""
    namespace, server = shell.namespace, shell.namespace.server
    waiting, rows = server.scheduler.all(), []
    for task in waiting[:_MOST_ROWS]:
        place = server.task.stack_of(task.continuation)[0]
        names = place.site.routine.names if place.site else place.verb
        where = f"{namespace.expression_for(place.definer)}:{names}" if place.definer in namespace.db.objects else names
        if task.kind == "reading":
            due = f"on input from {namespace.name_of(task.reader) or task.reader}"
        else:
            due = "on resume()" if task.wakes is None else f"in {duration(max(0, task.wakes - server.now()))}"
        rows.append((str(task.id), task.kind, due, namespace.label(place.programmer), f"{where}, line {place.line}"))
    for each in map(foreign_task, server.foreign_tasks[:_MOST_ROWS]):
        where = f"{namespace.expression_for(each.definer)}:{each.names}"
        rows.append((str(each.id), "suspended", "never: another server's", namespace.label(each.programmer), where))
    if not rows:
        return Notice("No task is waiting.")
    table = Table(("Id", "Kind", "Runs", "Owner", "At"), rows)
    more = len(waiting) + len(server.foreign_tasks) - len(rows)
    return Group([table, Notice(f"… and {more:,} more")]) if more else table


@magic("looking")
def who(shell: Shell) -> View:
    """List who is connected, simulated or real, and where they are."""
    namespace, server = shell.namespace, shell.namespace.server
    rows: list[tuple[Text, ...]] = []
    for connection in server.connections.values():
        record = namespace.db.objects.get(connection.player)
        name = record.name if record else "(not logged in)"
        link = "simulated" if connection.wire.simulated else connection.wire.host
        rows.append(
            (
                [Span(name, shell.conversation.voice(name)), Span(f" ({connection.player})", "dim")],
                namespace.label(record.location) if record else "",
                duration(server.now() - connection.active_at),
                link + (", current" if connection.label == namespace.current else ""),
            )
        )
    return (
        Table(("Player", "Location", "Idle", "Connection"), rows)
        if rows
        else Notice("No one is connected. %connect alice connects someone.")
    )


@magic("looking")
def help_(shell: Shell, topic: Topic | None = None) -> View:
    """Explain a magic, a built-in function, a statement or an error; or with no topic, cells.

    %help strsub
    """
    if topic is None:
        return manual.overview(shell.namespace)
    if view := manual.help_for(shell.namespace, topic) or manual.help_for(shell.namespace, f"%{topic}"):
        return view
    hint = did_you_mean(topic, manual.topic_names(shell.namespace), "{}")
    raise ShellError(f"There is no help on {topic}.", hint or "A world's own help is a command: > help " + topic)
