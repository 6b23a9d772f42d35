"""What `moolab clone` does: a new project, from objects on a live MOO."""

from __future__ import annotations

import json
import re
import unicodedata
from pathlib import Path

from moo_engine import formats
from moo_engine.formats.objdef import ObjdefError
from moo_engine.formats.portable import LiteralScanner, Part, references
from moo_engine.project.building import build
from moo_engine.project.config import CONFIG, SOURCES, DeployTarget
from moo_engine.project.creating import check_vacant, settings, write_files
from moo_engine.project.lock import write_lock
from moo_engine.project.shipping import shipment_of
from moo_engine.project.sources import is_label
from moo_engine.project.spelling import Speller, is_member
from moo_engine.sync.live import find_there
from moo_engine.sync.parts import is_blank, listed
from moo_engine.sync.planning import numbers_in, order_digest
from moo_engine.sync.remote import RemoteWorld
from moo_engine.sync.states import ORDER, Base, Copy, Numbering, Record, digest, full_title
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.views.errors import ShellError


class Clone:
    """Every method can raise FormatError, RemoteError or ShellError."""

    def __init__(self, folder: Path, core: str, dialect: str | None, encoding: str) -> None:
        check_vacant(folder)
        self.folder, self.settings, self.encoding = folder, settings(folder, core, dialect, encoding), encoding
        image = formats.load(core, dialect, encoding)
        self.core, self.syntax = image.db, image.dialect.syntax
        self.copies: dict[Obj, Copy] = {}
        self.notes: list[str] = []

    def run(self, world: RemoteWorld, target: DeployTarget, wanted: list[str]) -> dict[Obj, str]:
        """With nothing `wanted`, all that the player owns. Returns the labels."""
        names = world.dollar_names()
        self.speller = speller = Speller({}, names, self.core)
        chosen = [find_there(world, names, each) for each in wanted]
        self.gather(world, chosen or [each for each, _, _ in world.owned()], names, is_named=bool(wanted))
        if not self.copies:
            raise ShellError(
                f"{world.player_name} owns nothing there that the core lacks.", "Name the objects to clone."
            )
        for copy in sorted(self.copies.values(), key=lambda each: each.number.number):
            dollar = next((name for name, each in names.items() if each is copy.number), "")
            is_free = self.syntax.is_name(dollar[1:]) and self.core.value(SYSTEM, dollar[1:]) is None
            speller.labels[copy.number] = dollar if is_free else self.label_for(copy)
        files = {f"{SOURCES}/{label.lstrip('$').lower()}.moo": "" for label in speller.labels.values()}
        for number, label in speller.labels.items():
            files[f"{SOURCES}/{label.lstrip('$').lower()}.moo"] += self.text_of(self.copies[number])
        given = {"address": target.address, "player": world.player_name, "certificate": target.certificate}
        lines = [f"{key} = {json.dumps(str(value), ensure_ascii=False)}\n" for key, value in given.items() if value]
        files[CONFIG] = f"{self.settings}\n[targets.{target.name}]\n{''.join(lines)}"
        write_files(self.folder, files, self.encoding)
        self.lock(world, target, names)
        return speller.labels

    def gather(self, world: RemoteWorld, first: list[Obj], names: dict[str, Obj | None], *, is_named: bool) -> None:
        """What they lead to comes too if it has the same owner, and an ancestor comes whoever owns it."""
        level, needed, seen, owners = first, {*first}, {*first}, {world.player}
        while level:
            following = list[Obj]()
            for number, copy in world.read(level).items():
                twin = self.core.objects.get(number)
                is_asked_for = is_named and number in first
                if twin and (twin.name, twin.owner) == (copy.name, copy.owner) and not is_asked_for:
                    continue  # The core has it.
                if is_asked_for and copy.is_player:
                    raise ShellError(f"{number} is a player, and cannot be cloned.")
                if not self.speller.knows(number) or is_asked_for:
                    owners |= {copy.owner} if is_asked_for else set()
                    if not copy.is_player and (number in needed or copy.owner in owners):
                        self.copies[number] = copy
                        parents = [each for each in numbers_in(copy.parts["parent"]) if each not in self.copies]
                        seen -= {*parents} - needed
                        needed.update(parents)
                        following += self.leads(copy, names)
            level = [each for each in dict.fromkeys(following) if each not in seen and not self.speller.knows(each)]
            seen.update(level)

    def leads(self, copy: Copy, names: dict[str, Obj | None]) -> list[Obj]:
        parts = [part for key, part in copy.parts.items() if key not in ("location", ".entrances")]
        used = [
            names.get(name.lower()) for each in parts if each.kind == "verb" for name, _ in references(each.text or "")
        ]
        return [*[n for part in parts for n in numbers_in(part)], *[n for n in used if n is not None], *copy.contents]

    def label_for(self, copy: Copy) -> str:
        def words(text: str) -> list[str]:
            found = re.findall(
                "[A-Z0-9]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().upper()
            )
            return found[1:5] if found[:1] in (["THE"], ["A"], ["AN"]) and found[1:] else found[:4]

        rooms = [self.copies[each].name for each in numbers_in(copy.parts.get(".source")) if each in self.copies]
        label = "_".join([*words(rooms[0] if rooms and "exit" in copy.parts else ""), *words(copy.name)])
        label = label if is_label(label, self.syntax) else f"THE_{label or 'OBJECT'}"
        return f"{label}_{copy.number.number}" if label in self.speller.labels.values() else label

    def inherits(self, copy: Copy, key: str) -> bool:
        """Whether it will inherit the property here."""
        for parent in numbers_in(copy.parts["parent"]):
            if parent in self.copies:
                above = self.copies[parent]
                if (key in above.parts and not self.flaw(above.parts[key])) or self.inherits(above, key):
                    return True
                continue
            number = (
                self.core.value(SYSTEM, self.speller.dollars[parent][1:]) if parent in self.speller.dollars else parent
            )
            if (
                type(number) is Obj
                and number in self.core.objects
                and self.core.slot(self.core.objects[number], key[1:])
            ):
                return True
        return False

    def flaw(self, part: Part) -> str:
        if part.text is None:
            return "not readable, or too large"
        try:
            if part.kind == "verb":
                Program.compile(part.text, self.syntax)
            else:
                LiteralScanner(part.text, self.syntax, None, {}).value()
        except (CompileError, ObjdefError):
            return "not valid in this dialect" if part.kind == "verb" else "its value has no literal here"
        return ""

    def text_of(self, copy: Copy) -> str:
        label = self.speller.labels[copy.number]
        flaws = {key: why for key, part in copy.parts.items() if is_member(key, part) and (why := self.flaw(part))}
        if flaws:
            left_out = [f"{full_title(label.lower(), key)} ({why})" for key, why in flaws.items()]
            self.notes.append(f"Left out: {listed(left_out)}.")
        if copy.is_hidden:
            self.notes.append(f"{copy.number} is not readable, so {label} has only what it shows to anyone.")
        parts = {key: part for key, part in copy.parts.items() if key not in flaws}
        return self.speller.object(label, parts, lambda key: self.inherits(copy, key))

    def lock(self, world: RemoteWorld, target: DeployTarget, names: dict[str, Obj | None]) -> None:
        shipment = shipment_of(build(self.folder)[0])
        numbers = {label.lower(): number for number, label in self.speller.labels.items()}
        numbering, lock = Numbering(shipment, numbers, names, world.player, False), {}
        for label, thing in shipment.things.items():
            copy, wanted = self.copies[numbers[label]], {key: numbering.there(it) for key, it in thing.parts.items()}
            record = lock[label] = Record(copy.number, copy.owner)
            for key, part in wanted.items():
                record.note_copied(key, digest(part), digest(copy.parts.get(key)))
            record.bases |= {ORDER: Base(order, order)} if (order := order_digest(wanted)) else {}
            record.bases |= {
                key: Base("", digest(copy.parts[key]))
                for key, part in copy.parts.items()
                if key not in wanted and (key == "location" or is_blank(part))
            }
            record.note_verbs(copy)
        write_lock(self.folder, target.name, lock)
