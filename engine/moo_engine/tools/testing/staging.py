"""Putting a test's players and things on an empty stage, so that nothing done earlier can change its result."""

from __future__ import annotations

from moo_engine.db.objects import PLAYER, PROGRAMMER, Object, Verb, full_names
from moo_engine.db.prepositions import NO_PREPOSITION
from moo_engine.values.types import NOTHING, SYSTEM, Obj
from moo_engine.views.errors import ShellError
from moo_engine.workspace.building import declared_state
from moo_engine.workspace.session import Session
from moo_engine.world.language import core_for
from moo_engine.world.ledger import PLAYER_NAMES


def clear_stage(session: Session, names: tuple[str, ...]) -> None:
    """Objects are moved with no verb called, since the user may have broken one."""
    namespace, db = session.namespace, session.db
    generic_room = db.value(SYSTEM, "room")
    if not core_for(namespace.simulation).has_programmers or type(generic_room) is not Obj:
        raise ShellError("%stage needs a MOO world that has a $room, such as starter.")
    namespace.programmer = None
    namespace.variables.update(namespace.bound())
    _silence(session)
    cast = {name: _cast(session, name) for name in names}
    _restore_core(session, [*cast.values()])
    room = core_for(namespace.simulation).make_object(generic_room, "Empty Stage")
    for name, record in cast.items():
        if record.id in db.players:
            db.set_name(record, name)
            namespace.bind(name, session.connect(name).player)
        for item in [*db.contents(record.id)]:
            if item not in db.players or record.id not in db.players:
                db.move(db.objects[item], NOTHING)
        for each in db.lineage(record):
            title, values = declared_state(namespace, each)
            db.set_name(each, title)
            for key, value in values.items():
                db.set_value(each, key, value)
        if db.slot(record, "key"):
            db.set_value(record, "key", 0)
        if type(aliases := db.value(record.id, "aliases")) is list:
            db.set_value(record, "aliases", [name] if record.id in db.players else [*aliases, name.lstrip("$")])
        if all(each.id is not generic_room for each in db.lineage(record)):
            db.move(record, room)
    _silence(session)  # Connecting a player may have started something.


def _silence(session: Session) -> None:
    scheduler = session.server.scheduler
    session.server.evict([task.id for task in scheduler.all()])
    for queue in scheduler.queues.values():
        queue.clear()
        queue.draft, queue.prefix, queue.suffix, queue.hold_input = None, "", "", False


def _cast(session: Session, name: str) -> Object:
    """A recycled player comes back under the same number, and so still owns what they made."""
    namespace, db = session.namespace, session.db
    connection = namespace.simulation.connection(name)
    number = connection.player if connection else namespace.resolve(name)
    if type(number) is Obj and number in db.objects:
        return db.objects[number]
    generic = db.value(SYSTEM, "prog" if "prog" in db.system_names() else "player")
    was_player = session.server.ledger.get(PLAYER_NAMES, name.lower())
    if not (was_player and type(number) is Obj and type(generic) is Obj and generic in db.objects):
        hint = "Run the cell that makes it. For a player, that is %connect."
        raise ShellError(f"There is no object {name}, or it has been recycled.", hint)
    db.set_flags(record := db.create((generic,), NOTHING, number), PLAYER)
    return record


def _restore_core(session: Session, cast: list[Object]) -> None:
    """The objects that the world was opened with get back their verbs, and the cast's ancestors their values too.

    An added verb stays, since it may be an answer or a part of one, unless it would get in the way of another.
    """
    db, changed = session.db, session.opening.snapshot.mark.originals()
    things = [each for each in cast if each.id not in db.players]
    ancestors = {above for each in cast for above in db.lineage(each)[1:]}
    commands = [verb for each in things for verb in each.verbs if _is_command(verb)]
    for number, was in changed.items():
        if (record := db.objects.get(number)) is None or record in things or not (was or record in cast):
            continue
        own = was.verbs if was else ()
        others = [*own, *commands, *[verb for above in db.lineage(record)[1:] for verb in above.verbs]]
        db.set_verbs(record, (*own, *[verb for verb in record.verbs if not _clashes(verb, others)]))
        db.set_flags(record, was.flags if was else PLAYER | PROGRAMMER)
        if was and record in ancestors:
            db.set_name(record, was.name)
            for key in [key for key in record.slots if key in was.slots or not record.defines(key)]:
                db.set_value(record, key, was.slots[key].value if key in was.slots else None)


def _is_command(verb: Verb) -> bool:
    return (verb.dobj, verb.preposition, verb.iobj) != ("this", NO_PREPOSITION, "this")


def _clashes(verb: Verb, others: list[Verb]) -> bool:
    names = full_names(verb.names.lower())
    return any(other.names == verb.names or any(map(other.is_named, names)) for other in others)
