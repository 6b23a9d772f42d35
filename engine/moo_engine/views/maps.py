"""Finds a world's rooms and exits, by LambdaCore's names for them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from moo_engine.db.objects import PLAYER
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.views import grid
from moo_engine.views.data import Group, Notice, Room, RoomMap, Span, View, Way
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace

MOST_ROOMS = 500
_MOST_OCCUPANTS = 8


def world_map(namespace: Namespace, start: Obj | None, voice: Callable[[str], str]) -> View:
    """The rooms that `start` leads to, or with no start, every room."""
    drawn = room_map(namespace, start, voice)
    more = Notice(f"These are the nearest {MOST_ROOMS} rooms. %map ROOM starts from another.")
    return Group([drawn, more]) if [*islice(_rooms(namespace, start), MOST_ROOMS, MOST_ROOMS + 1)] else drawn


def _rooms(namespace: Namespace, start: Obj | None) -> Iterator[Obj]:
    return _reached(namespace, _every_room(namespace) if start is None else [start])


def _every_room(namespace: Namespace) -> Iterator[Obj]:
    """Where the players are, and then the children of $room. One that has children and no exits is a generic room."""
    db = namespace.db
    yield from (
        db.objects[each].location for each in (*namespace.server.connections, namespace.player) if each in db.objects
    )
    if type(generic := db.value(SYSTEM, "room")) is Obj and generic in db.objects:
        for each in db.descendants(db.objects[generic]):
            if each.id is not generic and (db.value(each.id, "exits") or not db.children(each.id)):
                yield each.id


def _exits(namespace: Namespace, room: Obj) -> list[tuple[str, Obj]]:
    db = namespace.db
    exits = db.value(room, "exits")
    leads = [(exit_, db.value(exit_, "dest")) for exit_ in (exits if type(exits) is list else ())]
    return [(namespace.name_of(exit_), dest) for exit_, dest in leads if type(dest) is Obj and dest in db.objects]


def _reached(namespace: Namespace, starts: Iterable[Obj]) -> Iterator[Obj]:
    seen: set[Obj] = set()
    for start in starts:
        pending = deque([start] if type(start) is Obj and start in namespace.db.objects else [])
        while pending:
            if (room := pending.popleft()) not in seen:
                seen.add(room)
                yield room
                pending += [dest for _, dest in _exits(namespace, room)]


def room_map(namespace: Namespace, start: Obj | None, voice: Callable[[str], str]) -> RoomMap:
    # In the order of their numbers, so that the rooms stay where they are when the players move.
    numbers = sorted(islice(_rooms(namespace, start), MOST_ROOMS), key=lambda room: room.number)
    if not numbers:
        raise ShellError("No one is in a room, so there is nowhere to start.", "Name a room, as in %map #2")
    places = {room: place for place, room in enumerate(numbers)}
    ways = [
        Way(places[room], places[dest], name)
        for room in numbers
        for name, dest in _exits(namespace, room)
        if dest in places
    ]
    rooms = [
        Room(column, row, f"{namespace.name_of(room)} ({room})", _occupants(namespace, room, voice), str(room))
        for room, (column, row) in zip(numbers, grid.place(len(numbers), ways), strict=True)
    ]
    return RoomMap(rooms, ways, start)


def _occupants(namespace: Namespace, room: Obj, voice: Callable[[str], str]) -> list[Span]:
    db, connected = namespace.db, namespace.server.connections
    players = [each for each in db.contents(room) if db.objects[each].flags & PLAYER]
    players.sort(key=lambda player: player not in connected)
    occupants = [
        Span(name, voice(name) if player in connected else "dim")
        for player in players[:_MOST_OCCUPANTS]
        for name in [namespace.name_of(player)]
    ]
    return occupants + ([Span(f"+{len(players) - _MOST_OCCUPANTS}", "dim")] if len(players) > _MOST_OCCUPANTS else [])
