"""Views of objects, verbs, properties and values. None runs any MOO code."""

from __future__ import annotations

from itertools import islice

from moo_engine.db.objects import PROPERTY_BITS, VERB_BITS, Object, Verb, letters
from moo_engine.formats.objdef.definitions import FLAG_ATTRIBUTES
from moo_engine.values.types import NOTHING, Extension, Obj, Value
from moo_engine.views.data import Group, Lines, Link, Listing, Notice, Section, Span, Table, Text, View
from moo_engine.views.namespace import Namespace
from moo_engine.views.values import describe_type, short_literal
from moo_engine.views.verbs import link_to, source_of, specifiers_of, specifiers_text
from moo_engine.views.wording import counted

_MOST_NAMED = 12
_MOST_OPEN_ROWS = 20
_MOST_ITEMS = 100
_LONGEST_OPENED = 2000  # Characters of a cut value that a notebook can open in place.


def value_text(namespace: Namespace, value: Value, key: str = "", limit: int = 50) -> Text:
    """A value on one line. `key` is the property that holds it, if one does."""
    if key == "password" and value:
        return Span("(hidden)", "dim")
    name, literal = namespace.name_of(value), short_literal(value, limit)
    whole = short_literal(value, _LONGEST_OPENED) if literal.endswith("…") and limit < _LONGEST_OPENED else ""
    return [Span(literal, "code", whole=whole), *([Span(f" ({name})", "dim")] if name else [])]


def _labels(namespace: Namespace, numbers: list[Obj]) -> str:
    more = [f"and {len(numbers) - _MOST_NAMED:,} more"] if len(numbers) > _MOST_NAMED else []
    return ", ".join([*map(namespace.label, numbers[:_MOST_NAMED]), *more])


def object_view(namespace: Namespace, record: Object, with_source: bool = False) -> View:
    db = namespace.db
    ancestors = db.lineage(record)[1:]
    line = ", ".join if len(record.parents) > 1 else " → ".join
    facts = {
        "ancestors": line([namespace.label(ancestor.id) for ancestor in ancestors[: 2 * _MOST_NAMED]]),
        "owner": namespace.label(record.owner),
        "flags": " ".join([word for word, bit in FLAG_ATTRIBUTES.items() if record.flags & bit]),
        "location": "nowhere" if record.location is NOTHING else namespace.label(record.location),
        "contents": _labels(namespace, db.contents(record.id)),
        "children": _labels(namespace, [child for child in db.children(record.id) if type(child) is Obj]),
    }
    parts: list[View] = [Table((), [(Span(label, "dim"), text) for label, text in facts.items() if text])]
    rows = _visible(namespace, record)
    is_set = [(slot := record.slots.get(name.lower())) is not None and slot.value is not None for _, name in rows]
    for wanted, noun in (True, ""), (False, "clear "):
        if chosen := [row for row, has_value in zip(rows, is_set, strict=True) if has_value == wanted]:
            title = counted(len(chosen), f"{noun}property", f"{noun}properties")
            folded = not (with_source or wanted) and len(chosen) > _MOST_OPEN_ROWS
            parts.append(Section(Span(title, "strong"), [_properties(namespace, record, chosen)], folded))
    if record.verbs:
        listings = (
            [verb_view(namespace, verb, True) for verb in record.verbs] if with_source else [_verbs(namespace, record)]
        )
        parts.append(Section(Span(counted(len(record.verbs), "verb"), "strong"), listings))
    for ancestor in ancestors:
        if ancestor.verbs:
            title = f"{counted(len(ancestor.verbs), 'verb')} from {namespace.label(ancestor.id)}"
            parts.append(Section(Span(title, "dim"), [_verbs(namespace, ancestor)], folded=not with_source))
    name = namespace.expression_for(record.id)
    return Section(
        [Span(namespace.label(record.id), "strong"), Span(f"  {name}" if name[0] != "#" else "", "dim")], parts
    )


def _visible(namespace: Namespace, record: Object) -> list[tuple[Object, str]]:
    """Each property's definer and name, but for one that another parent's hides."""
    found: dict[str, tuple[Object, str]] = {}
    for definer in namespace.db.lineage(record):
        for name in definer.defined:
            found.setdefault(name.lower(), (definer, name))
    return list(found.values())


def _properties(namespace: Namespace, record: Object, chosen: list[tuple[Object, str]]) -> Table:
    db, rows = namespace.db, []
    for definer, name in chosen:
        slot, holder = db.slot(record, name.lower()), db.holder(record, name.lower())
        assert slot is not None
        value = holder.value if holder else None
        origin = "own" if definer is record else f"from {definer.id}"
        shown = "" if value is None else value_text(namespace, value, name.lower(), 40)
        title = Span(f".{name}", link=Link(f"{record.id}.{name}") if type(record.id) is Obj else None)
        rows.append((title, shown, Span(origin, "dim"), repr(slot.owner), letters(slot.perms, PROPERTY_BITS)))
    return Table(("Name", "Value", "Defined", "Owner", "Flags"), rows)


def _few(names: str) -> str:
    """As many of a verb's names as fit a column, and at least one."""
    return names if len(names) <= 36 else (names[:35].rpartition(" ")[0] or names.split(" ")[0]) + " …"


def _verbs(namespace: Namespace, record: Object) -> Table:
    rows = [
        (
            Span(f":{_few(verb.names)}", link=link_to(namespace.db, verb)),
            specifiers_text(specifiers_of(verb)),
            repr(verb.owner),
            letters(verb.perms, VERB_BITS),
        )
        for verb in record.verbs
    ]
    return Table(("Names", "Arguments", "Owner", "Flags"), rows)


def verb_view(namespace: Namespace, verb: Verb, with_source: bool = False) -> View:
    """Without its source, it shows the comments that open the verb, and how it takes its arguments."""
    details = f"  ({specifiers_text(specifiers_of(verb))})  {letters(verb.perms, VERB_BITS)}, owned by "
    definer = namespace.db.objects.get(verb.definer)  # An editor also shows verbs that are in no world yet.
    link = link_to(namespace.db, verb) if definer and verb in definer.verbs else None
    title: Text = [
        Span(f"{namespace.expression_for(verb.definer)}:{verb.names}", "strong", link),
        Span(details + namespace.label(verb.owner), "dim"),
    ]
    source = source_of(verb)
    if not with_source:
        source = _opening(source)
    elif not source:
        return Section(title, [Notice("It has no program.")])
    return Section(title, [Listing(source, 1 if with_source else None)] if source else [])


def _opening(source: str) -> str:
    lines, in_comment = [], False
    for line in source.split("\n"):
        text = line.strip()
        if not (in_comment or text.startswith(('"', "/*")) or (text.startswith("{") and text.endswith("= args;"))):
            break
        lines.append(line)
        in_comment = (in_comment or text.startswith("/*")) and "*/" not in text
    return "\n".join(lines)


def property_view(namespace: Namespace, record: Object, name: str) -> View:
    db, key = namespace.db, name.lower()
    title = Span(f"{namespace.expression_for(record.id)}.{name}", "strong")
    if built_in := namespace.dialect.properties.get(key):
        return Section([title, Span("  built in", "dim")], [value_view(namespace, built_in.read(db, record))])
    slot, definer, value = db.slot(record, key), db.definer(record, key), db.value(record.id, key)
    if slot is None or definer is None or value is None:
        return Notice(f'{namespace.label(record.id)} has no property "{name}".')
    details = f'  "{letters(slot.perms, PROPERTY_BITS)}", owned by {namespace.label(slot.owner)}'
    if definer is not record:
        details += f", {'clear' if slot.value is None else 'set here'}, defined by {namespace.label(definer.id)}"
    body = Lines([value_text(namespace, value, key)]) if key == "password" else value_view(namespace, value)
    return Section([title, Span(details, "dim")], [body])


def _instance_view(namespace: Namespace, value: Value, record: Object, prefix: str) -> View:
    line = namespace.db.lineage(record)
    facts = [
        ("ancestors", _labels(namespace, [each.id for each in line[1:]])),
        ("owner", namespace.label(record.owner)),
    ]
    chosen = [(definer, name) for definer, name in _visible(namespace, record) if name.startswith(prefix)]
    parts = [Table((), [(Span(label, "dim"), text) for label, text in facts]), _properties(namespace, record, chosen)]
    return Section(Span(short_literal(value), "strong"), parts[: 1 + bool(chosen)])


def value_view(namespace: Namespace, value: Value, with_source: bool = False) -> View:
    if type(value) is Obj and (record := namespace.db.objects.get(value)):
        return namespace.presentation.object_view(record, with_source)
    if isinstance(value, Extension) and (members := value.members()) and members[0] in namespace.db.objects:
        return _instance_view(namespace, value, namespace.db.objects[members[0]], members[1])
    kind = describe_type(value)
    if isinstance(value, list | dict) and len(short_literal(value, 200)) > 70:
        parts = value.parts() if isinstance(value, Extension) else []
        entries = zip(parts[::2], parts[1::2], strict=True) if parts else enumerate(value, 1)
        rows = [
            (Span(short_literal(place), "dim"), value_text(namespace, item, "", 100))
            for place, item in islice(entries, _MOST_ITEMS)
        ]
        more = [Notice(f"… and {len(value) - _MOST_ITEMS:,} more")] if len(value) > _MOST_ITEMS else []
        return Section(f"{kind} of {counted(len(value), 'item')}", [Table((), rows), *more])
    if isinstance(value, str | list):
        kind += f" of {counted(len(value), 'item' if type(value) is list else 'character')}"
    elif type(value) is Obj:
        kind = "no valid object"
    return Group([Lines([value_text(namespace, value, "", 2000)]), Notice(kind)])
