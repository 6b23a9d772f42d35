"""What `moolab pull` does: the target's changes of code go into the files, and nothing else does."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from moo_engine.formats.files import FormatError, read_text
from moo_engine.formats.objdef import ObjdefError
from moo_engine.formats.portable import LiteralScanner, Part
from moo_engine.formats.rewriting import rewrite_text
from moo_engine.project.building import Project, build
from moo_engine.project.config import shown
from moo_engine.project.lock import write_lock
from moo_engine.project.shipping import shipment_of
from moo_engine.project.sources import Place, Source, SourceFile
from moo_engine.project.spelling import FLAG_WORDS, Speller
from moo_engine.sync.incoming import News, news
from moo_engine.sync.matching import survey
from moo_engine.sync.merging import merged, with_markers
from moo_engine.sync.planning import numbers_in, order_digest
from moo_engine.sync.remote import RemoteWorld
from moo_engine.sync.states import ORDER, UNSEEN, Base, Choices, Lock, Obstacle, agree, digest, full_title, verbs_in
from moo_engine.sync.three_way import merged_verbs
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program


@dataclass
class Pulled:
    problems: list[Obstacle] = field(default_factory=list)  # If there are any, nothing was written.
    taken: list[tuple[str, Part | None, Part | None]] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # Live ones, which were left there.
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


class _Edit(NamedTuple):
    """Of whole lines, where the member has its lines to itself."""

    start: int
    end: int
    text: str
    ours: str | None = None  # In a conflict: the other side, which is the file's.


def pull(project: Project, world: RemoteWorld, target: str, lock: Lock, choices: Choices) -> Pulled:
    """Values come only if `choices.overwrite` names them. Raises FormatError or RemoteError."""
    return _Pull(project, world, target, lock, choices).run()


class _Pull:
    def __init__(self, project: Project, world: RemoteWorld, target: str, lock: Lock, choices: Choices) -> None:
        self.project, self.target, self.named, self.sources = project, target, choices.overwrite, project.sources
        self.survey = survey(world, shipment_of(project), lock, choices)
        self.numbering, self.result = self.survey.numbering(), Pulled(self.survey.problems, notes=self.survey.notes)
        self.linked = {label: each for label, each in self.sources.objects.items() if label in self.survey.lock}
        self.linked = {label: each for label, each in self.linked.items() if not self.survey.is_staged(label)}
        labels = {self.survey.lock[label].number: each.definition.label for label, each in self.linked.items()}
        self.speller = Speller(labels, self.survey.names, project.db)
        self.edits: dict[SourceFile, list[_Edit]] = {}
        self.accepted: list[tuple[str, str, bool]] = []  # Each label and key, and whether the file has an edit to send.
        self.reordered: list[str] = []
        code = [
            part.text or ""
            for copy in self.survey.copies.values()
            for part in copy.parts.values()
            if part.kind == "verb"
        ]
        self.words = {*re.findall(r"\w+", " ".join(code).lower())}

    def run(self) -> Pulled:
        result, found = self.result, self.survey
        titles = {full_title(label, key) for label, copy in found.copies.items() for key in copy.parts}
        result.problems += [
            Obstacle(f"The target has no {name}.", "Check its spelling.") for name in self.named - titles
        ]
        if result.problems:
            return result
        for label, source in self.linked.items():
            wanted = {key: self.numbering.there(part) for key, part in found.shipment.things[label].parts.items()}
            record, copy = found.lock[label], found.copies[label]
            for key, part in wanted.items():
                same, base = Base(digest(part), digest(copy.parts.get(key))), record.bases.get(key, Base())
                is_known = base[:2] == same[:2] or base.pulled == same.here
                if not is_known and agree(part, copy.parts.get(key), self.sources.syntax):
                    record.bases[key] = same
            items = [*news(wanted, record, copy, self.sources.syntax)]
            for item in items:
                self.consider(source, item, {each.key for each in items})
            if order_digest(wanted) == record.bases.get(ORDER, Base()).here:
                self.reordered.append(label)
        clean = {file.path: self.text_of(file, conflicts=False) for file in self.sources.files.values()}
        texts = {file.path: self.text_of(file, conflicts=True) for file in self.sources.files.values()}
        for path, text in clean.items():
            if texts[path] == text:
                texts[path] = clean[path] = self.in_order(path, text)
        changed = {path: text for path, text in texts.items() if text != self.sources.files[path].text}
        if changed or self.accepted:
            self.record(build(self.project.folder, texts=clean)[0])
        encoding = self.project.config.encoding
        for path, text in changed.items():
            _check_writable(path, self.sources.files[path].text, text, encoding)
        for path, text in changed.items():
            rewrite_text(path, text, encoding)
        for label in self.linked:
            found.lock[label].note_verbs(found.copies[label])
        write_lock(self.project.folder, self.target, found.lock)
        result.files = [*changed]
        return result

    def consider(self, source: Source, item: News, others: set[str]) -> None:
        (key, ours, theirs, is_edited), label, result = item, source.label, self.result
        name, record = full_title(label, key), self.survey.lock[label]
        if key[0] == "~":
            if ours and theirs and (f".{key[1:]}" not in others or full_title(label, f".{key[1:]}") not in self.named):
                self.take(source, item)
            return
        if key not in record.bases and ours is None and (record.is_borrowed or key == "location"):
            return
        if (key[0] == "." or key == "location") and name not in self.named:
            is_new = ours is None and not is_edited and theirs and theirs.flags is not None and key[1:] in self.words
            is_gone = theirs is None and ours and ours.flags is not None
            if not (is_new or is_gone or self.follows_ancestor(label, item)):
                result.values += [name] if ours or (theirs and theirs.flags is not None) else []
                return
        if why := self.obstacle(theirs):
            result.notes.append(f"{name} was left out: {why}.")
        else:
            self.take(source, item._replace(is_edited=is_edited and name not in self.named))

    def follows_ancestor(self, label: str, item: News) -> bool:
        """Whether an override must go with its property, or is what we sent under a name that has since gone."""
        found, gone, come = self.survey, set[str](), set[str]()
        line = [label]
        for each in line:
            parents = numbers_in(found.copies[each].parts["parent"])
            line += [other for other in self.linked if found.lock[other].number in parents and other not in line]
        for each in line[1:]:
            sent, there = found.lock[each].bases.keys(), found.copies[each].parts.keys()
            gone |= {f".{key[1:]}" for key in sent - there if key[0] == "~"}
            come |= {f".{key[1:]}" for key in there - sent if key[0] == "~" and key[1:] in self.words}
        if item.ours:
            return item.theirs is None and item.key in gone
        values = [base.there for key, base in found.lock[label].bases.items() if key in gone and base.here]
        return item.key in come and digest(item.theirs) in values

    def obstacle(self, part: Part | None) -> str:
        if part is None:
            return ""
        if part.text is None:
            return "you may not read it, or it is too large"
        if part.kind in ("parent", "location") and not all(map(self.speller.knows, numbers_in(part))):
            return f"neither the project nor its core has {part.text}"
        try:
            if part.kind == "verb":
                Program.compile(part.text, self.sources.syntax)
            else:
                LiteralScanner(part.text, self.sources.syntax, None, {}).value()
        except CompileError as error:
            return f"it does not compile here: {error.problems[0].message}"
        except ObjdefError:
            return "a file cannot hold its value"
        return ""

    def take(self, source: Source, item: News) -> None:
        key, ours, theirs, is_conflict = item
        name, shown_as = full_title(source.label, key), self.numbering.shown
        self.accepted.append((source.label, key, is_conflict))
        marks, kept = self.survey.lock[source.label].bases.get(key, Base()).lines, None
        if is_conflict and ours and theirs and marks:
            kept, theirs = merged_verbs(ours, theirs, marks, self.sources.syntax) or (None, theirs)
            if not (is_conflict := kept != theirs):
                self.result.notes.append(f"{name} has changed on both sides, and was merged. Test it, then deploy.")
        if is_conflict:
            self.result.conflicts.append(f"{name} in {shown(source.file.path)}")
        else:
            self.result.taken.append((name, shown_as(ours), shown_as(theirs)))
        if key == "flags" and theirs:
            for letter, word in FLAG_WORDS.items():
                if (is_set := letter in (theirs.text or "")) != (letter in ((ours and ours.text) or "")):
                    self.edit(source, word, f"{word}: true" if is_set else None, is_conflict)
        elif key[0] == "~" and theirs:
            start, end = source.spans[f".{key[1:]}"]
            head, equals, rest = source.file.text[start:end].removesuffix(";").partition("=")
            head = re.sub(r'flags\s*:\s*"\w*"', f"flags: {theirs.text}", head)
            head = head if "flags" in head.partition("(")[2] else _with_option(head, f"flags: {theirs.text}")
            self.edit(source, f".{key[1:]}", f"{head}{equals}{rest};", is_conflict)
        else:
            new, old = [each and self.member(source, key, ours, each) for each in (theirs, kept)]
            self.edit(source, key, new, is_conflict, old)

    def member(self, source: Source, key: str, ours: Part | None, theirs: Part) -> str:
        """Its text, from its first word."""
        speller, margin, text = self.speller, _margin(source, key), source.file.text
        if key[0] == ".":
            return speller.property(theirs, margin, overrides=theirs.flags is None)
        if key[0] != ":":
            return speller.parent(theirs) if key == "parent" else f"{key}: {speller.value(theirs.text or '')}"
        if (verb := source.verbs.get(key)) is None or ours is None:
            return "\n".join(speller.verb(theirs, margin)).lstrip()
        start, end = source.spans[key]
        head, tail = text[start : verb.source_offset], text[verb.source_offset + len(verb.written) : end]
        if (ours.name, ours.flags, ours.arguments) != (theirs.name, theirs.flags, theirs.arguments):
            remark = re.search(r"\s*//[^\n\"]*$", head.rstrip("\n"))
            head = speller.header(theirs) + (remark[0] if remark else "") + "\n"
        written = verb.written.split("\n") if verb.written else []
        inner = next((line[: len(line) - len(line.lstrip())] for line in written if line.strip()), f"{margin}  ")
        lines = merged(written, speller.code(theirs), inner, self.sources.syntax)
        if not (head.endswith("\n") and tail.startswith("\n") and lines):
            head, tail = head.rstrip() + ("\n" if lines else ""), f"\n{margin}endverb"
        return head + "\n".join(lines) + tail

    def edit(self, source: Source, key: str, new: str | None, is_conflict: bool, kept: str | None = None) -> None:
        """In a conflict, `kept` takes the place of the file's own text."""
        text, margin = source.file.text, _margin(source, key)
        if key in source.spans:
            start, end = source.spans[key]
            first, last = text.rfind("\n", 0, start) + 1, text.index("\n", end) + 1
            before, after = text[first:start], text[end:last]
            kept = kept and before + kept + after
            if new is not None or before.strip() or not re.fullmatch(r"\s*(//.*)?\n", after):
                start, end, new = (
                    (first, last, before + (new or "") + after) if is_conflict else (start, end, new or "")
                )
            else:
                follows_blank_line = key[0] == ":" and text.startswith("\n\n", first - 2)
                start, end, new = first - 1 if follows_blank_line else first, last, ""
        else:
            kin = [span[1] for each, span in source.spans.items() if _rank(each) <= _rank(key)]
            anchor = max(kin, default=source.definition.offset)
            start = end = min(text.index("\n", anchor) + 1, source.end)
            gap = "\n" if key[0] == ":" or text[start - 1] != "\n" else ""
            new = f"{gap}{margin}{new}\n" if new else ""
        self.edits.setdefault(source.file, []).append(
            _Edit(start, end, new, (kept or text[start:end]) if is_conflict else None)
        )

    def text_of(self, file: SourceFile, *, conflicts: bool) -> str:
        pieces, done = list[str](), 0
        for start, end, text, kept in sorted(self.edits.get(file, []), key=lambda edit: edit[:2]):
            if start < done:
                file.fail("two members that are to change share this line; give each a line of its own", start)
            if kept is not None:
                ours, theirs = [each.split("\n")[:-1] for each in (kept, text)]
                lines = with_markers(ours, theirs, self.target) if conflicts else ours
                text = "".join([f"{line}\n" for line in lines])
            pieces += file.text[done:start], text
            done = end
        return "".join([*pieces, file.text[done:]])

    def in_order(self, path: Path, text: str) -> str:
        """With the verbs as the target has them. Each takes the comments above it along."""
        known = self.sources.files[path]
        for source in reversed((known if text == known.text else self.sources.parse(path, text)).objects):
            if source.label in self.reordered:
                theirs = [key for key in verbs_in(self.survey.copies[source.label].parts) if key in source.verbs]
                ours = [key for key in source.verbs if key in theirs]
                if ours != theirs:
                    spans = {key: _with_comments(text, *source.spans[key]) for key in ours}
                    blocks = [text[slice(*spans[key])] for key in theirs]
                    for key, block in zip(reversed(ours), reversed(blocks), strict=True):
                        text = text[: spans[key][0]] + block + text[spans[key][1] :]
                    self.result.notes.append(f"The verbs of {source.label} are now in the target's order.")
        return text

    def record(self, rebuilt: Project) -> None:
        found = self.survey
        found.shipment = shipment_of(rebuilt)
        numbering = found.numbering()
        for label, key, is_edited in self.accepted:
            parts, record = found.shipment.things[label].parts, found.lock[label]
            keys = [key, f"~{key[1:]}"] if key[0] == "." else [key, ".aliases"] if key == "name" else [key]
            for each in keys:
                here = digest(numbering.there(parts[each])) if each in parts else ""
                there = digest(found.copies[label].parts.get(each))
                if each == ".aliases" and key == "name":  # Those that the name implies are no edit.
                    if each in self.linked[label].spans or each not in record.bases:
                        continue
                    there = record.bases[each].there
                record.note_copied(each, here, there)
                if is_edited and each == key:
                    record.bases[key] = Base(UNSEEN, there)
            record.bases = {each: base for each, base in record.bases.items() if any(base)}
        for label in self.reordered:
            parts, bases = found.shipment.things[label].parts, found.lock[label].bases
            bases[ORDER] = Base(order_digest(parts), order_digest(parts))
            # A property that has left the files keeps its place, by which the next deploy knows that it was renamed.
            has_left = any(key[0] == "~" and base.here and key not in parts for key, base in bases.items())
            keys = [*bases] if has_left else [*parts, *bases]
            found.lock[label].bases = {key: bases[key] for key in keys if any(bases.get(key, ()))}


def add_lines(source: Source, lines: list[str], encoding: str) -> Place:
    """Put some lines at the end of an object in its file. The first is blank. Raises FormatError."""
    file = source.file
    end = len(file.text[: source.end].rstrip())
    text = "\n".join([file.text[:end], *lines, file.text[source.end :]])
    _check_writable(file.path, file.text, text, encoding)
    rewrite_text(file.path, text, encoding)
    return Place(file.path, file.line(end) + 2)


def _rank(key: str) -> int:
    return {".": 1, ":": 2}.get(key[0], 0)


def _margin(source: Source, key: str) -> str:
    text = source.file.text
    start = source.spans.get(key, next(iter(source.spans.values()), (0, 0)))[0]
    before = text[text.rfind("\n", 0, start) + 1 : start]
    return before if start and not before.strip() else "  "


def _with_option(head: str, option: str) -> str:
    bare, gap = head.rstrip(), head[len(head.rstrip()) :]
    return f"{bare[:-1]}, {option}){gap}" if bare.endswith(")") else f"{bare} ({option}){gap}"


def _with_comments(text: str, start: int, end: int) -> tuple[int, int]:
    while not text[(first := text.rfind("\n", 0, start) + 1) : start].strip() and first:
        above = text[text.rfind("\n", 0, first - 1) + 1 : first]
        if not above.lstrip().startswith("//"):
            break
        start = first - len(above.lstrip())
    return start, end


def _check_writable(path: Path, old: str, new: str, encoding: str) -> None:
    if read_text(path, encoding) != old:
        raise FormatError(shown(path), "this has just been changed, so nothing was written; try again")
    try:
        new.encode(encoding)
    except UnicodeError:
        raise FormatError(shown(path), f"{encoding} cannot hold the target's text, so nothing was written") from None
