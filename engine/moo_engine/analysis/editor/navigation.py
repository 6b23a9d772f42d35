"""Going to a definition, finding references and renaming, across files and into the core."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from moo_engine.analysis.editor.core_files import CoreFile
from moo_engine.analysis.editor.file_set import FileSet, Location
from moo_engine.analysis.editor.symbols import Symbol, label_places, local_places, variables_in
from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.remarks import Edit
from moo_engine.analysis.renaming import Renaming, plan_renaming, verb_target
from moo_engine.analysis.uses import NamedMember, Use, overriders, uses_of
from moo_engine.db.objects import Object, Verb
from moo_engine.syntax.rules import PRESET_VARIABLES
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.views.errors import ShellError

_MOST_DEFINITIONS = 50


def definitions(files: FileSet, symbol: Symbol) -> list[Location]:
    """A `$name` and a label lead to their object."""
    db = files.namespace.db
    if symbol.kind == "local" and symbol.code:
        return local_places(files, symbol.code, symbol.name)[:1] if symbol.name.lower() not in PRESET_VARIABLES else []
    if symbol.kind == "verb":
        return verb_places(files, symbol.verbs[:_MOST_DEFINITIONS])
    if symbol.kind == "property":
        is_system = [each.id for each in symbol.definers] == [SYSTEM]
        if is_system and (places := object_places(files, db.value(SYSTEM, symbol.name.lower()))):
            return places
        return [
            place
            for each in symbol.definers[:_MOST_DEFINITIONS]
            for place in _property_places(files, each, symbol.name)[:1]
        ]
    if symbol.kind == "object":
        return object_places(files, Obj(int(symbol.name[1:])))
    return object_places(files, files.draft.resolve(symbol.name)) or sorted(label_places(files, symbol.name))[:1]


def object_places(files: FileSet, number: object) -> list[Location]:
    if type(number) is not Obj or number not in files.namespace.db.objects:
        return []
    found = [
        Location(key, *each.label_span) for key, each, own in files.subjects() if own is number and each.form != "verb"
    ]
    return found or _in_core(files, number, "", len(str(number)))


def verb_places(files: FileSet, verbs: Iterable[Verb]) -> list[Location]:
    own, found = files.verb_members(), []
    for verb in verbs:
        if verb in own:
            found.append(Location(own[verb][0], *own[verb][1].name_span))
        else:
            found += _in_core(files, verb.definer, verb, len(verb.names))
    return found


def _property_places(files: FileSet, definer: Object, name: str) -> list[Location]:
    """Its definition, and then each `override`."""
    found = [
        (own is not definer.id, Location(key, *member.name_span))
        for key, subject, own in files.subjects()
        for member in subject.members
        if member.kind in ("property", "override") and member.name.lower() == name.lower()
        if files.members.descends(own, definer.id)
    ]
    return [*_in_core(files, definer.id, name.lower(), len(name)), *[place for _, place in sorted(found)]]


def _is_cores(files: FileSet, number: Obj) -> bool:
    return all(each.numbers != "whole" for each in files.layers()) and number in files.core.namespace.db.objects


def _in_core(files: FileSet, number: Obj, member: Verb | str, length: int) -> list[Location]:
    if not _is_cores(files, number) or (
        type(member) is str and member and not files.core.namespace.db.objects[number].defines(member)
    ):
        return []
    file = files.core.files.file(number)
    return [Location(file.path, start, start + length)] if (start := file.names.get(member)) is not None else []


def use_places(files: FileSet, uses: Iterable[Use]) -> Iterator[Location]:
    written: dict[Obj, CoreFile] = {}
    for code, start, end, *_ in uses:
        if code.document:
            yield Location(code.document, code.start + start, code.start + end)
        elif verb := code.verb:
            file = written[verb.definer] = written.get(verb.definer) or files.core.files.file(verb.definer)
            yield Location(file.path, file.offset(verb, start), file.offset(verb, end))


def _targets(members: MemberIndex, symbol: Symbol) -> list[NamedMember]:
    """One for each family of verbs or property that the name could mean."""
    if symbol.kind == "property":
        return [NamedMember(each.id, symbol.name, False) for each in symbol.definers]
    verbs = [
        each
        for each in symbol.verbs
        if not any(
            one is not each and one.definer is not each.definer and members.descends(each.definer, one.definer)
            for one in symbol.verbs
        )
    ]
    return [NamedMember(verb.definer, verb.names, True) for verb in verbs]


def references(files: FileSet, symbol: Symbol, with_definitions: bool) -> list[Location]:
    """The sure uses, and then those by name on an object that is not known. `%callers` lists the vaguer ones too."""
    if symbol.kind == "local" and symbol.code:
        return local_places(files, symbol.code, symbol.name)
    if symbol.kind in ("label", "object"):
        return list(label_places(files, symbol.name))
    found, members, codes = list[Location](), files.members, files.all_code()
    for target in _targets(members, symbol)[:10]:
        if with_definitions and target.is_verb:
            found += verb_places(files, overriders(members, target))
        elif with_definitions:
            found += _property_places(files, members.db.objects[target.definer], target.names)
        if target.definer is SYSTEM and not target.is_verb:
            found += [each._replace(start=each.start + 1) for each in label_places(files, f"${target.names}")]
        found += use_places(files, [each for each in uses_of(members, target, codes) if each.is_sure or each.name])
    return list(dict.fromkeys(found))


class Renamed(NamedTuple):
    edits: dict[str, list[Edit]]  # By document.
    plan: Renaming | None = None


def require_renamable(files: FileSet, symbol: Symbol) -> NamedMember | None:
    """Raises ShellError. The target is that of a verb or a property."""
    name, members = symbol.name, files.members
    if symbol.kind in ("verb", "property"):
        if not (targets := _targets(members, symbol)):
            raise ShellError(f"No definition of {quote(name)} is known here.")
        if targets[1:]:
            raise ShellError(f"Several objects have a {symbol.kind} {quote(name)}. Rename it where it is defined.")
        if symbol.kind == "verb":
            verb = next(each for each in symbol.verbs if each.definer is targets[0].definer)
            if verb in files.verb_members():
                return verb_target(members, verb, name)
        elif not (
            _is_cores(files, targets[0].definer)
            and files.core.namespace.db.objects[targets[0].definer].defines(name.lower())
        ):
            return targets[0]
        raise ShellError(
            f"{quote(name)} belongs to {members.title(targets[0].definer)} in the core, which is not in these files."
        )
    if symbol.kind == "object" or _is_given(files, name):
        raise ShellError(f"{name} cannot be renamed: MOO gives it its meaning.")
    return None


def _is_given(files: FileSet, name: str) -> bool:
    return name.lower() in PRESET_VARIABLES or name.lower() in map(str.lower, files.namespace.syntax.constants)


def rename(files: FileSet, symbol: Symbol, new: str) -> Renamed:
    """Raises ShellError."""
    if target := require_renamable(files, symbol):
        return rename_member(files, target, new)
    if not files.namespace.syntax.is_name(new) or _is_given(files, new):
        raise ShellError(f"{quote(new)} cannot be the name of a variable or a label.")
    if symbol.kind == "local" and symbol.code:
        places, is_taken = local_places(files, symbol.code, symbol.name), bool(local_places(files, symbol.code, new))
        is_taken |= new.isupper() and new.lower() in files.members.labels
    else:
        places, is_taken = list(label_places(files, symbol.name)), any(label_places(files, new))
        if symbol.name.lower() in files.members.labels:  # The new label would take the place of such a variable.
            sources = [each.source for each in files.all_code() if each.document]
            is_taken |= any(token.text == new.upper() for source in sources for token in variables_in(source))
    if is_taken and new.lower() != symbol.name.lower():
        raise ShellError(f"{new} is already in use there. Choose another name.")
    edits: dict[str, list[Edit]] = {}
    documents, is_shouted = files.documents(), symbol.kind == "label" and symbol.name.lower() in files.members.labels
    is_shouted |= symbol.kind == "label" and any(symbol.name.lower() in each.members.labels for each in files.layers())
    for key, start, end in dict.fromkeys(places):
        written = documents[key][1].text[start:end]
        edits.setdefault(key, []).append(
            Edit(start, end, (new.upper() if written.isupper() else new.lower()) if is_shouted else new)
        )
    return Renamed(edits)


def rename_member(files: FileSet, target: NamedMember, new: str) -> Renamed:
    """Raises ShellError. A project's test may override the member, so each is read as a layer on the project."""
    project = files.layers()[-1]
    record = project.namespace.db.objects.get(target.definer)
    if not record or not (
        any(each.definer is record.id for each in overriders(project.members, target))
        if target.is_verb
        else record.defines(target.names.lower())
    ):
        return _rename_in(files, target, new)
    edits, plan = _rename_in(project, target, new)
    assert plan
    for key, outline in (project.scripts | (files.outlines if files.parent else {})).items():
        if key in files.outlines or (outline.subjects and all(call.name != "world" for call, _ in outline.magics)):
            layer = FileSet(project)
            layer.put(key, outline)
            own, its = _rename_in(layer, target, new)
            assert its
            edits = {path: each for path, each in (edits | {key: own.get(key, [])}).items() if each}
            others = [use for use in plan.left if use.code.document != key]
            plan = plan._replace(left=others + [use for use in its.left if use.code.document == key])
    return Renamed(edits, plan)


def _rename_in(files: FileSet, target: NamedMember, new: str) -> Renamed:
    members, own, is_system = files.members, files.verb_members(), target.definer is SYSTEM and not target.is_verb
    new = new.removeprefix("$") if is_system else new
    plan = plan_renaming(members, target, new, files.all_code())
    outside = [
        verb for verb in [*plan.verbs, *[code.verb for code, _ in plan.edits if not code.document]] if verb not in own
    ]
    if outside and outside[0]:
        raise ShellError(f"{members.verb_title(outside[0])} would have to change too, and it is not in these files.")
    edits: dict[str, list[Edit]] = {}
    documents = files.documents()

    def put_name(key: str, start: int, end: int, text: str) -> None:
        is_bare = documents[key][1].text[start - 1] != '"'
        edits.setdefault(key, []).append(
            Edit(start, end, quote(text) if is_bare and not re.fullmatch(r"\$?[A-Za-z_]\w*", text, re.ASCII) else text)
        )

    for code, (start, end, text) in plan.edits:
        edits.setdefault(code.document, []).append(Edit(code.start + start, code.start + end, text))
    for verb, names in plan.verbs.items():
        key, member = own[verb]
        put_name(key, *member.name_span, names)
    if not target.is_verb:
        for place in _property_places(files, members.db.objects[target.definer], target.names):
            put_name(*place, new)
    for place in dict.fromkeys(label_places(files, f"${target.names}")) if is_system else ():
        if not files.namespace.syntax.is_name(new):
            raise ShellError(f"${new} cannot be written as a $name. Use letters, digits and underscores.")
        put_name(*place, f"${new}")
    return Renamed(edits, plan)
