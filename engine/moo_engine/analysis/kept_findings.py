"""The findings of a whole world, kept in the user's cache folder so that after an edit only that verb is checked.

A verb's findings depend on its own code, on the world's shape, and on two facts about other code: how many arguments
each verb takes, and which properties any verb assigns. If more than its own code has changed, all are checked again.
"""

from __future__ import annotations

import json

from moo_engine.analysis.checker import Checker, Finding, Progress, counting
from moo_engine.analysis.lint.rules.references import arity
from moo_engine.analysis.members import written_in
from moo_engine.platform.cache import recall, remember
from moo_engine.syntax.rules import Syntax
from moo_engine.values.types import Extension, Obj, Value
from moo_engine.views.namespace import Namespace

# The advice that comes with these also depends on the variables of cells, so such verbs are checked every time.
_NOT_KEPT = frozenset(["syntax", "dialect", "unknown-builtin", "unset-variable"])
_SCALARS = frozenset([str, int, float])


def check_world(namespace: Namespace, strict: bool, progress: Progress) -> list[Finding]:
    """What `Checker.verbs` gives for all of a world's verbs."""
    checker, syntax = Checker(namespace, strict), namespace.syntax
    verbs = namespace.db.all_verbs()
    if syntax.binds_names:
        return list(checker.verbs(verbs, progress))
    sources = [verb.program.source if verb.program else "" for verb in verbs]
    key, kept = f"{strict} {_shape(namespace)}", {}
    if data := recall("findings", key):
        former, rows = json.loads(data)
        if _look_alike(former, sources, syntax):
            kept = {place: rows[place] for place, source in enumerate(sources) if source == former[place]}
    found = [
        checker.verb(verb) if kept.get(place) is None else [Finding(*row) for row in kept[place]]
        for place, verb in enumerate(counting(verbs, progress))
    ]
    rows = [None if any(each.code in _NOT_KEPT for each in findings) else findings for findings in found]
    if len(kept) < len(verbs):
        remember("findings", key, json.dumps([sources, rows]).encode())
    return [each for findings in found for each in findings]


def _look_alike(former: list[str], sources: list[str], syntax: Syntax) -> bool:
    """Whether the edits between two lists of sources are hidden from all other verbs."""
    edits = [(old, new) for old, new in zip(former, sources, strict=True) if old != new]
    if any(arity(old, syntax) != arity(new, syntax) for old, new in edits):
        return False
    if all(written_in(old) == written_in(new) for old, new in edits):
        return True
    return set[str]().union(*map(written_in, former)) == set[str]().union(*map(written_in, sources))


def _shape(namespace: Namespace) -> str:
    """All of a world that the checks read, besides its code."""
    db = namespace.db
    names = [(name, _objects_in(namespace.resolve(name))) for name in namespace.bound()]
    objects = [
        (
            *(record.id, record.flags, record.parents, record.child_order, record.defined),
            [(v.names, v.owner, v.perms, v.dobj, v.iobj, v.program and v.program.stored) for v in record.verbs],
            [(key, _objects_in(slot.value)) for key, slot in record.slots.items() if slot.value is not None],
        )
        for record in db.objects.values()
    ]
    return repr((namespace.dialect.name, names, db.players, objects))


def _objects_in(value: Value | None) -> object:
    """Only the objects in a value matter, and whether it has parts that might hold more."""
    if type(value) is list:
        return [each if type(each) is Obj else ... for each in value if type(each) not in _SCALARS]
    return value if type(value) is Obj else isinstance(value, Extension)
