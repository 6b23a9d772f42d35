"""%explain: how the server would parse a typed line, and why it would choose the verb that it does."""

from __future__ import annotations

from collections.abc import Iterator

from moo_engine.db.objects import Verb
from moo_engine.db.prepositions import NO_PREPOSITION, preposition_name
from moo_engine.values.literals import quote
from moo_engine.values.types import AMBIGUOUS, FAILED_MATCH, NOTHING, SYSTEM, Obj
from moo_engine.views.data import Group, Lines, Span, Table, Text, View
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.views.sources import Titles
from moo_engine.views.spelling import did_you_mean
from moo_engine.views.verbs import METHOD, link_to, specifiers_of, specifiers_text
from moo_engine.world import command_parser as parser
from moo_engine.world.command_parser import OUT_OF_BAND, intrinsic_named

_ROLES = {"player": "the player", "location": "the room", "dobj": "the direct object", "iobj": "the indirect object"}
_MOST_NAMED = 4


def explain(namespace: Namespace, player: Obj, line: str) -> View:
    if (command := parser.parse_command(namespace.db, player, line)) is None:
        raise ShellError("There is no command to explain.", "Usage: %explain take lamp")
    return _Explanation(namespace, command, line).view()


class _Explanation:
    def __init__(self, namespace: Namespace, command: parser.ParsedCommand, line: str) -> None:
        self._namespace, self._db, self._command, self._line = namespace, namespace.db, command, line
        self._titles, self._label = Titles(namespace), namespace.label
        player = self._db.objects.get(command.player)
        self._room = player.location if player else NOTHING
        self._searched = {"player": command.player, "location": self._room, "dobj": command.dobj, "iobj": command.iobj}

    def view(self) -> View:
        command = self._command
        group = "" if command.preposition == NO_PREPOSITION else preposition_name(command.preposition)
        parsed: list[list[Text]] = [
            ["player", self._label(command.player), f"in {self._label(self._room)}"],
            ["verb", _quoted(command.verb), ""],
            ["direct object", _quoted(command.dobjstr), self._match(command.dobjstr, command.dobj)],
            ["preposition", _quoted(command.prepstr), group or Span("none", "dim")],
            ["indirect object", _quoted(command.iobjstr), self._match(command.iobjstr, command.iobj)],
            ["words", Span("{" + ", ".join(map(quote, command.args))[:300] + "}", "code"), ""],
        ]
        chosen = parser.find_verb(self._db, command)
        hints = [] if chosen else [*self._elsewhere(), *self._misnamed()]
        return Group(
            [
                Table((), [[Span(str(row[0]), "dim"), *row[1:]] for row in parsed]),
                Table(("Searched", "Verb", "Outcome"), list(self._search(chosen))),
                Lines([*self._before(), self._verdict(chosen), *[Span(hint, "hint") for hint in hints if hint]]),
            ]
        )

    def _match(self, name: str, found: Obj) -> Text:
        if found is AMBIGUOUS:
            matches = parser.nearby_matches(self._db, self._command.player, name)
            return Span(f"#-2, ambiguous: it could be {self._some(matches, ' or ')}", "error")
        if found is FAILED_MATCH:
            reason = "there is no such object" if name[0] == "#" else "nothing held or in the room has that name"
            return Span(f"#-3, no match: {reason}", "error")
        return self._label(found) if name else Span("none", "dim")

    def _search(self, chosen: parser.Candidate | None) -> Iterator[list[Text]]:
        candidates, is_found = [*parser.candidates(self._db, self._command)], False
        for role, this in self._searched.items():
            if this in (AMBIGUOUS, FAILED_MATCH):
                yield [
                    _ROLES[role],
                    "",
                    Span(f"not searched: {'ambiguous' if this is AMBIGUOUS else 'no match'}", "dim"),
                ]
            if this not in self._db.objects:
                continue
            where = f"{_ROLES[role]}, {self._label(this)}"
            own = [each for each in candidates if each.role == role]
            if not own:
                yield [
                    where,
                    "",
                    Span("not reached" if is_found else f"no verb {quote(self._command.verb[:40])}", "dim"),
                ]
            for each in own:
                if is_found:
                    outcome = Span("not reached" + ("" if each.misfits else ", though it fits"), "dim")
                elif is_found := each == chosen:
                    outcome = Span("chosen", "added")
                elif specifiers_of(each.verb) == METHOD:
                    outcome = Span("no command fits (this none this): it is for code to call", "warning")
                else:
                    outcome = Span("; ".join([self._misfit(each, part) for part in each.misfits]), "warning")
                yield [where, self._verb(each.verb), outcome]
                where = ""

    def _misfit(self, candidate: parser.Candidate, part: str) -> str:
        command, verb = self._command, candidate.verb
        if part == "preposition":
            wanted = "no preposition" if verb.preposition == NO_PREPOSITION else preposition_name(verb.preposition)
            return f"wants {wanted}" + (f", not {quote(command.prepstr)}" if command.prepstr else "")
        noun = _ROLES[part].removeprefix("the ")
        if getattr(verb, part) == "none":
            return f"wants no {noun}"
        return f"wants {self._label(candidate.this)} as the {noun}"

    def _before(self) -> Iterator[Text]:
        """What gets the line before the parser does."""
        db, server, command = self._db, self._namespace.server, self._command
        queue = server.scheduler.queues.get(command.player)
        listener = db.objects.get(queue.listener if queue else SYSTEM)
        intrinsic = intrinsic_named(command.verb)
        if self._line.startswith(OUT_OF_BAND):
            yield Span(f"A line that starts with {OUT_OF_BAND} goes to do_out_of_band_command instead.", "warning")
        elif queue and (queue.reader or queue.draft):
            yield Span("This player is being asked for input, so their next line is the answer instead.", "warning")
        elif intrinsic and not (queue and intrinsic in queue.disabled_commands):
            if intrinsic != ".program" or db.is_programmer(command.player):
                yield Span(f"The server answers {intrinsic} itself instead.", "warning")
        elif listener and (hook := db.callable_verb(listener, "do_command")):
            yield Span(f"{self._title(hook)} sees the line first, and nothing else runs if it returns true.", "dim")

    def _verdict(self, chosen: parser.Candidate | None) -> Text:
        if chosen:
            return Span(f"It runs {self._title(chosen.verb)}, with this = {self._label(chosen.this)}.", "strong")
        if huh := self._namespace.server.find_huh(self._command):
            return Span(f"No verb fits, so it runs {self._title(huh.verb)}, which may know it as an exit.", "strong")
        return Span("No verb fits, so the server says: I couldn't understand that.", "strong")

    def _elsewhere(self) -> Iterator[str]:
        """Objects that the player may have meant, which the parser did not find."""
        db, command = self._db, self._command
        near = parser.within_reach(db, command.player)
        for name, found in (command.dobjstr, command.dobj), (command.iobjstr, command.iobj):
            if found is FAILED_MATCH and name[0] != "#":
                far = [number for number in db.objects if name.lower() in map(str.lower, parser.names_of(db, number))]
                for number in far[:_MOST_NAMED]:
                    place = db.objects[number].location
                    where = f"is in {self._label(place)}" if place in db.objects else "is nowhere"
                    advice = f"move({self._titles.name(number)}, {self._titles.name(self._room)}) brings it here."
                    if number is self._room:
                        yield f'The room itself is called "here", not {quote(name)}.'
                    else:
                        yield f"{self._label(number)} {where}, not in the room or held. {advice}"
                if not far:
                    yield did_you_mean(name, [known for number in near for known in parser.names_of(db, number)])
        unnamed = [
            number
            for number in near
            if number not in self._searched.values()
            and any(specifiers_of(verb) != METHOD for verb in db.verbs_named(db.objects[number], command.verb))
        ]
        if unnamed and AMBIGUOUS not in self._searched.values():
            yield (
                f"{quote(command.verb)} is a verb of {self._some(unnamed, ' and ')}. "
                "An object's verbs are searched only if the command names it."
            )

    def _misnamed(self) -> Iterator[str]:
        db, word = self._db, self._command.verb
        reachable = dict.fromkeys([*self._searched.values(), *parser.within_reach(db, self._command.player)])
        records = [db.objects[number] for number in reachable if number in db.objects]
        if not any(db.verbs_named(record, word) for record in records):
            names = {name for record in records for name in db.verb_names(record)}
            commands = [
                name
                for name in names
                if name[:1].lower() == word[:1].lower()
                and any(specifiers_of(verb) != METHOD for record in records for verb in db.verbs_named(record, name))
            ]
            yield did_you_mean(word, sorted(commands))

    def _title(self, verb: Verb) -> str:
        return f"{self._titles.name(verb.definer)}:{verb.names}"

    def _verb(self, verb: Verb) -> Text:
        return [
            Span(self._title(verb), link=link_to(self._namespace.db, verb)),
            Span(f" ({specifiers_text(specifiers_of(verb))})", "dim"),
        ]

    def _some(self, numbers: list[Obj], conjunction: str) -> str:
        more = [f"{len(numbers) - _MOST_NAMED:,} more"] if len(numbers) > _MOST_NAMED else []
        return conjunction.join([*map(self._label, numbers[:_MOST_NAMED]), *more])


def _quoted(text: str) -> Span:
    return Span(quote(text[:200]), "code")
