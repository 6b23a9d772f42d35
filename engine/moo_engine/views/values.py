"""Values as cells show them."""

from __future__ import annotations

from moo_engine.values.literals import literal_pieces
from moo_engine.values.types import Err, Obj, Value
from moo_engine.views.data import Result
from moo_engine.views.namespace import Namespace

LONGEST_RESULT = 10_000
TYPE_PHRASES: dict[type, str] = {
    int: "an integer", float: "a float", str: "a string", list: "a list", Obj: "an object", Err: "an error",
}  # fmt: skip


def short_literal(value: Value, limit: int = 60) -> str:
    """The literal of `value`, cut off with an ellipsis at `limit` characters. Quick however large it is."""
    text = ""
    for piece in literal_pieces(value):
        text += piece
        if len(text) > limit:
            return text[: limit - 1] + "…"
    return text


def result(namespace: Namespace, value: Value) -> Result:
    literal = short_literal(value, LONGEST_RESULT)
    if not literal.endswith("…"):
        return Result(literal, namespace.name_of(value))
    size = (
        f"{len(value):,} {'characters' if type(value) is str else 'items'}" if isinstance(value, str | list) else "more"
    )
    return Result(literal, shortened=f"Cut short: it has {size}. A range such as [1..20] shows a part.")


def describe_type(value: object) -> str:
    """As in "an integer"."""
    name = type(value).__name__.lower()
    return TYPE_PHRASES.get(type(value)) or f"a{'n' if name[0] in 'aeiou' else ''} {name}"
