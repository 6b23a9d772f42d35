"""Read-only files that show a core's objects, so that any editor can go to a definition there."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from moo_engine.db.objects import VERB_BITS, Verb, letters
from moo_engine.formats.files import printable
from moo_engine.syntax.layout import STEP
from moo_engine.syntax.scan import CLAUSES, CLOSING_WORDS, OPENERS
from moo_engine.values.literals import quote
from moo_engine.values.types import Obj
from moo_engine.views.namespace import Namespace
from moo_engine.views.values import short_literal
from moo_engine.views.verbs import specifiers_of, specifiers_text

_KEYWORD = re.compile(r"[a-z]*\b").match


def folder() -> Path:
    return user_cache_path("moolab") / "cores"


class CoreFile(NamedTuple):
    path: str
    text: str
    names: dict[Verb | str, int]  # Where the name of each verb is, and of each property by its key.
    lines: dict[Verb, list[int]]  # Where each line of a verb's source starts, past the indentation that was added.

    def offset(self, verb: Verb, position: int) -> int:
        """Of a position in the verb's source."""
        source = verb.program.source if verb.program else ""
        return self.lines[verb][source.count("\n", 0, position)] + position - source.rfind("\n", 0, position) - 1


class CoreFiles:
    """For a world that does not change. A file is written when it is first asked for."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._files: dict[Obj, CoreFile] = {}
        self.texts: dict[str, str] = {}  # By path.

    def file(self, number: Obj) -> CoreFile:
        """Raises OSError."""
        if number not in self._files:
            self._files[number] = made = self._render(number)
            self.texts[made.path] = made.text
        if not os.path.exists((file := self._files[number]).path):
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            Path(file.path).parent.mkdir(exist_ok=True)
            draft = Path(f"{file.path}.{os.getpid()}")
            draft.write_bytes(file.text.encode(errors="replace"))
            draft.chmod(0o400)
            draft.replace(file.path)
        return file

    def _render(self, number: Obj) -> CoreFile:
        namespace, record = self._namespace, self._namespace.db.objects[number]
        title, parts, size = namespace.expression_for(number), list[str](), 0
        names: dict[Verb | str, int] = {}
        lines: dict[Verb, list[int]] = {}

        def add(lead: str, rest: str = "") -> int:
            nonlocal size
            parts.append(f"{lead}{rest}\n")
            size += len(parts[-1])
            return size - len(rest) - 1

        add(f"// {title} of the core, to read. Changing this file changes nothing.")
        names[""] = add("object ", str(number))
        add(f"  name: {quote(printable(record.name))}")
        add(f"  parent: {record.parent}\n")
        for name in record.defined:
            slot = record.slots[name.lower()]
            value = "" if name.lower() == "password" or slot.value is None else printable(short_literal(slot.value, 80))
            names[name.lower()] = add('  property "', f"{quote(name)[1:]};  // {value}".removesuffix("  // "))
        for verb in record.verbs:
            flags = letters(verb.perms, VERB_BITS)
            details = f'({specifiers_text(specifiers_of(verb))}) owner: {verb.owner} flags: "{flags}"'
            names[verb] = add('\n  verb "', f"{quote(verb.names)[1:]} {details}")
            lines[verb], depth = [], 2
            for line in verb.program.source.removesuffix("\n").split("\n") if verb.program else ():
                # A dump has a statement to a line and no indentation.
                word = found[0] if verb.program and verb.program.stored and (found := _KEYWORD(line)) else ""
                depth -= word in CLOSING_WORDS or word in CLAUSES
                lines[verb].append(add(STEP * depth, line.replace("\r", " ")))
                depth += word in OPENERS or word in CLAUSES
            add("  endverb")
        add("endobject")
        text = "".join(parts)
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        return CoreFile(str(folder() / digest / f"{title.lstrip('$#')[:60]}.moo"), text, names, lines)
