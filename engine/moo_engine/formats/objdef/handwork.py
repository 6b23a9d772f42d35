"""What an author adds to a source tree that is no part of the world: comments between members, and files' names."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from moo_engine.db.objects import full_names
from moo_engine.formats.files import FormatError, read_text
from moo_engine.formats.objdef.definitions import ObjdefError, ObjectDefinition
from moo_engine.formats.objdef.manifest import MANIFEST
from moo_engine.formats.objdef.parser import parse_objects
from moo_engine.formats.objdef.read_tree import CONSTANTS, source_files
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.strings import STRING
from moo_engine.values.types import Obj, Value

_STRING_OR_COMMENT = re.compile(rf"{STRING}|(//.*|/\*(?s:.*?)\*/)")
_Anchor = tuple[Obj | None, str, int]  # An object, which of its members, and how many like it come before.


def keep_handwork(folder: Path, draft: Path, syntax: Syntax, encoding: str) -> None:
    """Copy it from the tree in `folder` to the new one in `draft`. A comment goes above what it was above or beside."""
    constants: dict[str, Value] = {}
    comments: defaultdict[_Anchor, list[str]] = defaultdict(list)
    for path in source_files(folder):
        if (
            path.name != CONSTANTS
            and (draft / path.name).exists()
            and (draft / path.name).read_bytes() == path.read_bytes()
        ):
            continue
        with suppress(ObjdefError, FormatError):
            text = read_text(path, encoding)
            objects = parse_objects(text, syntax, None, constants)
            for anchor, comment in _comments(text, objects):
                comments[anchor].append(comment)
            if len(objects) == 1 and (number := objects[0].number) is not None:
                _keep_name(draft / f"{number.number}.moo", draft / path.name)
    constants.clear()
    for path in source_files(draft) if comments else ():
        text = path.read_text(encoding)
        anchors = _anchors(parse_objects(text, syntax, None, constants))
        _adopt_orphans(comments, [anchor for _, anchor in anchors])
        for offset, anchor in reversed(anchors):
            start = text.rfind("\n", 0, offset) + 1
            margin = "  " if anchor[1] else ""
            text = text[:start] + "".join([f"{margin}{each}\n" for each in comments.pop(anchor, ())]) + text[start:]
        path.write_text(text, encoding, newline="\n")


def _adopt_orphans(comments: defaultdict[_Anchor, list[str]], anchors: list[_Anchor]) -> None:
    """A comment on a member that is gone goes to a verb that shares a name with it, or else to its object."""
    for number, name, count in [each for each in comments if each not in anchors and (each[0], "", 0) in anchors]:
        words = {*full_names(name[1:].lower())}
        heirs = [
            each for each in anchors if each[0] is number and each[1][:1] == name[:1] == ":"
            and words & {*full_names(each[1][1:].lower())}
        ]  # fmt: skip
        comments[heirs[0] if heirs else (number, "", 0)] += comments.pop((number, name, count))


def _keep_name(numbered: Path, named: Path) -> None:
    if numbered.exists() and not named.exists() and not named.stem.isdecimal():
        numbered.rename(named)
        manifest = numbered.with_name(MANIFEST)
        text = manifest.read_text("ascii").replace(f'\n    "{numbered.name}": ', f"\n    {json.dumps(named.name)}: ", 1)
        manifest.write_text(text, "ascii", newline="\n")


def _anchors(objects: list[ObjectDefinition]) -> list[tuple[int, _Anchor]]:
    """In order of offset. A file of constants has only its start."""
    found: list[tuple[int, _Anchor]] = []
    for each in objects:
        members = [(each.offset, ""), *[(member.offset, f".{member.name.lower()}") for member in each.properties]]
        seen = Counter[str]()
        for offset, name in sorted([*members, *[(verb.offset, f":{verb.names}") for verb in each.verbs]]):
            found.append((offset, (each.number, name, seen[name])))
            seen[name] += 1
    return found or [(0, (None, "", 0))]


def _comments(text: str, objects: list[ObjectDefinition]) -> Iterator[tuple[_Anchor, str]]:
    anchors, start = _anchors(objects), 0
    code = [(verb.source_offset, verb.source_offset + len(verb.written)) for each in objects for verb in each.verbs]
    for end, following in [*code, (len(text), 0)]:
        for found in _STRING_OR_COMMENT.finditer(text, start, end):
            if found[1]:
                line = text.rfind("\n", 0, found.start()) + 1
                yield next((anchor for offset, anchor in anchors if offset >= line), anchors[-1][1]), found[1]
        start = following
