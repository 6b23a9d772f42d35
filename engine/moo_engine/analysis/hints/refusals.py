"""What to try when a core refuses to build. Cores word it in their own ways, so the reason is read from the world."""

from __future__ import annotations

import re

from moo_engine.values.types import Obj
from moo_engine.views.namespace import Namespace

_BUILDING = re.compile(r"\s*@(dig|create|add-e)", re.IGNORECASE)
_NO_QUOTA = re.compile(r"quota|resource limit", re.IGNORECASE)
_NOT_OWNED = re.compile(r"your own rooms|isn't yours|couldn't add .* exit|permission denied", re.IGNORECASE)


def refusal_hint(namespace: Namespace, player: Obj, command: str, answer: str) -> str:
    """For a line that `player` saw after typing `command`."""
    db, building = namespace.db, _BUILDING.match(command)
    if not building or (record := db.objects.get(player)) is None:
        return ""
    who = namespace.expression_for(player)
    if _NO_QUOTA.search(answer) and " created" not in answer.lower():  # A new room may be called Quota Office.
        if type(size := db.value(player, "size_quota")) is list and size:
            return f"{record.name} may own no more. In a cell, a wizard can allow more: {who}.size_quota[1] = 1000000;"
        return f"{record.name} may own no more objects. In a cell, a wizard can allow more: {who}.ownership_quota = 50;"
    room = db.objects.get(record.location)
    if building[1].lower() != "create" and _NOT_OWNED.search(answer) and room and room.owner is not player:
        owner, mend = namespace.name_of(room.owner) or room.owner, f"{namespace.expression_for(room.id)}.owner = {who};"
        return f"{room.name} belongs to {owner}, who alone can add its exits. In a cell, a wizard can give it: {mend}"
    return ""
