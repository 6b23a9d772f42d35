"""The MOO code that makes changes on the target. It takes them as data, and takes them back if one is refused."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from moo_engine.formats.portable import BOOKKEEPING, SET_INHERITED
from moo_engine.net.client import RemoteError
from moo_engine.sync.remote import LINEAGE, RemoteWorld, Verbatim, literal
from moo_engine.syntax.strings import STRING
from moo_engine.values.types import Obj

Action = tuple[Any, ...]  # Its kind, the object, and what that kind takes.

_TICKS = 500  # Enough for most actions, with a core's wrappers around the built-ins.
_COSTS = {
    "code": 60,
    "drop": 60,
    "make": 6000,
    "recycle": 10_000,
    "move": 2500,
    "unchanged": 2500,
    "spare": 1000,
    "undefine": 3000,
}
_RESERVE = 2000
_MOST_SENT, _MOST_ACTIONS = 400_000, 1500  # For one task. Twice that weight goes to keep a step whole, or to finish.

_STRINGS = re.compile(STRING)

_CHANGED = 'raise(E_INVARG, "Someone changed it a moment ago");'
_CHECK = "typeof(x) == ERR && raise(x);"
# A guard `g` is 0 for none, "" if there should be no value, the hash that was read, or a list of what was sent.
_GUARD_VALUE = f"""if (g != 0 && `is_clear_property(o, n) ! ANY' == 0)
      if (typeof(g) == STR ? value_hash(o.(n))[1..8] != g | !equal(o.(n), g[1])) {_CHANGED} endif
    endif"""
_UNSET = f"{_GUARD_VALUE} n in properties(o) ? delete_property(o, n) | clear_property(o, n);"
# Refuses if `o` or a descendant has a value that is about to go: in the property `lost`, or else in any that new
# `parents` do not offer. `allowed` has the exceptions: an object, with or without a property and its value's hash.
_SPARE = f"""{{lost, parents, allowed}} = a; below = {{o}};
    if (lost) names = lost in properties(o) ? {{lost}} | {{}}; below = children(o);
    else
      kept = {{o}}; names = {{}};
      for o in (typeof(parents) == LIST ? parents | {{parents}})
        if (valid(o)) {LINEAGE} kept = {{@kept, @line}}; endif
      endfor
      o = below[1]; {LINEAGE}
      for x in (line) x in kept || (names = {{@names, @`properties(x) ! E_PERM => likely'}}); endfor
    endif
    held = {{0, E_PERM}}; least = 2500 + 10 * length(names);
    while (below && names)
      level = below; below = {{}};
      for x in (level)
        ticks_left() > least || raise(E_QUOTA, "It has too many descendants to check, so only --overwrite can do this");
        for n in (x in allowed ? {{}} | names)
          if (`is_clear_property(x, n) ! ANY' in held && !({{x, n}} in allowed
            || {{x, n, `value_hash(x.(n))[1..8] ! ANY'}} in allowed))
            raise(E_INVARG, tostr(x, ".", n, " got a value a moment ago"));
          endif
        endfor
        below = {{@below, @children(x)}};
      endfor
    endwhile"""
# Refuses if `o` has a value, a verb, a child, contents, an exit or a holder that the plan did not see.
_UNCHANGED = f"""{{stamps, known}} = a; {LINEAGE} below = {{@children(o), @o.contents}};
    valid(o.location) && is_player(o.location) && (below = {{@below, o.location}});
    for x in (line) for n in (`properties(x) ! E_PERM => likely')
      if (`is_clear_property(o, n) ! ANY' == 0 && (x == o || !(n in skipped)))
        if (n in {{"exits", "entrances"}} && typeof(o.(n)) == LIST) below = {{@below, @o.(n)}};
        elseif (!({{n, value_hash(o.(n))[1..8]}} in stamps)) {_CHANGED} endif
      endif
    endfor endfor
    for i in [1..length(verbs(o))]
      if (!(value_hash({{verb_info(o, i)[3], verb_code(o, i, 0, 1)}})[1..8] in stamps)) {_CHANGED} endif
    endfor
    for x in (below) if (typeof(x) == OBJ && !(x in known)) {_CHANGED} endif endfor"""
_GUARD_VERB = f"if (g && value_hash({{verb_info(o, i)[3], verb_code(o, i, 0, 1)}})[1..8] != g) {_CHANGED} endif"
_ADD_VERB = f"""x = add_verb(o, info, spec); {_CHECK} j = length(verbs(o)); x = `set_verb_code(o, j, code) ! ANY';
    if (x != {{}}) delete_verb(o, j); {_CHECK} raise(E_INVARG, tostr("It does not compile there. ", @x)); endif"""
_KINDS = {
    "code": f"""{{i, g, code}} = a; {_GUARD_VERB} x = set_verb_code(o, i, code);
        if (x != {{}}) raise(E_INVARG, tostr("It does not compile there. ", @x)); endif""",
    "add": f"{{info, spec, code}} = a; {_ADD_VERB}",
    "put": f"""{{n, g, v, flags}} = a; {_GUARD_VALUE}
        if (flags != 0 && `property_info(o, n) ! ANY' == E_PROPNF)
          x = add_property(o, n, v, {{player, flags}}); {_CHECK}
        else {SET_INHERITED} endif""",
    "head": f"""{{i, flags, n, spec}} = a; info = verb_info(o, i);
        if (!equal(info[2..3], {{flags, n}})) x = set_verb_info(o, i, {{info[1], flags, n}}); {_CHECK} endif
        set_verb_args(o, i, spec);""",
    "last": f"""{{i}} = a; typeof(i) == STR && (i = i in verbs(o));
        info = verb_info(o, i); spec = verb_args(o, i); code = verb_code(o, i);
        x = index(spec[2], "/"); x && (spec[2] = spec[2][1..x - 1]); {_ADD_VERB} delete_verb(o, i);""",
    "drop": f"{{i, g}} = a; {_GUARD_VERB} delete_verb(o, i);",
    "keep": f"""{{n, v, flags}} = a; x = `is_clear_property(o, n) ! ANY';
        if (x == E_PROPNF && flags != 0) add_property(o, n, v, {{player, flags}});
        elseif (x != 0) {SET_INHERITED} endif""",
    "unset": f"{{n, g}} = a; {_UNSET}",
    # Takes back a new property. The check is part of it, since an undo goes on past a refusal.
    "undefine": f"g = a[4]; a = a[1..3]; {_SPARE} n = lost; {_UNSET}",
    "info": f"{{n, v}} = a; x = set_property_info(o, n, {{property_info(o, n)[1], v}}); {_CHECK}",
    "rename": f"{{n, v}} = a; x = set_property_info(o, n, {{@property_info(o, n), v}}); {_CHECK}",
    "name": "`o.name = a[1] ! E_PERM => o:set_name(a[1])'; equal(o.name, a[1]) || raise(E_PERM);",
    "flags": 'for n in ({"r", "w", "f"}) if (o.(n) != !!index(a[1], n)) o.(n) = !o.(n); endif endfor',
    "parent": f"""x = typeof(a[1]) == LIST ? call_function("chparents", o, a[1]) | chparent(o, a[1]); {_CHECK}""",
    "move": "`move(o, a[1]) ! ANY';",
    "link": """{was, now} = a;
        was[1] == now[1] || `was[1]:remove_exit(o) ! ANY'; was[2] == now[2] || `was[2]:remove_entrance(o) ! ANY';
        `now[1]:add_exit(o) ! ANY'; `now[2]:add_entrance(o) ! ANY';""",
    # A core makes nothing without a parent, so that is taken away later.
    # It is measured at once, since LambdaCore lets a player have only ten objects that are not.
    "make": f"""typeof(o) == INT && (o = made[o]); valid(o) || (o = `$root_class ! ANY => o');
        x = `player:_create(o) ! E_VERBNF => create(o)'; {_CHECK}
        `x.name = a[1] ! E_PERM => x:set_name(a[1])'; made = {{@made, x}}; `$quota_utils:object_bytes(x) ! ANY';""",
    "recycle": f"x = `player:_recycle(o) ! E_VERBNF => recycle(o)'; {_CHECK}",
    "spare": _SPARE,
    "unchanged": _UNCHANGED,
    "rest": "",
}
# An entry of `todo` has the ticks that it needs (0 if no task may start with it), an action, and its undoing entries.
_RUN = """done = 0; refusal = 0; failed = {{}};
    while (done < length(todo))
      entry = todo[done + 1];
      if ((done || refusal) && entry[1] && (ticks_left() < entry[1] || seconds_left() < 2)) break; endif
      {{kind, o, @a}} = entry[2];
      try {cases}
      except e (ANY)
        if (refusal || undoing) failed = {{@failed, done}};
        else
          refusal = {{done, tostr(e[2], " (", toliteral(e[1]), ")")}}; back = {{}};
          for j in [1..done] back = {{@todo[j][3], @back}}; endfor
          todo = back; done = -1;
        endif
      endtry
      done = done + 1;
    endwhile
    r = {{done, refusal, failed, made}};"""


@dataclass(frozen=True, slots=True)
class Operation:
    subject: str  # As in `shop:buy`, for a message.
    action: Action
    undo: Sequence[Action] = ()
    ticks: int = 0  # Beyond what its kind takes.


Step = Sequence["Operation | Step"]  # It is done in one task if it fits in one, so that players meet it whole.


class Guarded(list[Operation]):
    """A check and the change that it allows. No task ever ends between them."""


class Refusal(Exception):
    def __init__(self, subject: str, answer: str) -> None:
        super().__init__(f"{subject}: {answer}")


class _Entry(NamedTuple):
    operation: Operation
    text: Verbatim
    weight: int
    size: int  # The weight of the largest step that starts with it. 0 if no task may.
    is_first: bool  # In a step that is part of no other.


class Performer:
    """Remembers all that it has done, so that a refusal can take it back."""

    def __init__(self, world: RemoteWorld, likely: Iterable[str]) -> None:
        self.world, self._likely = world, sorted(likely)
        self.made: list[Obj] = []  # A "make" may give as its parent a place in this list, from 1.
        self.stuck: list[str] = []  # The subjects of what could not be taken back.
        self.tasks = 0  # How many the last call took.
        self._done: list[Operation] = []

    def perform(self, steps: Sequence[Step]) -> None:
        """Raises Refusal once all has been taken back, or RemoteError."""
        waiting, self.tasks = [*_entries(steps)], 0
        while waiting:
            batch = _first_batch(waiting)
            done, refusal, failed = self._send(batch, undoing=False)
            self.tasks += 1
            if not refusal:
                self._done += [each.operation for each in batch[:done]]
                waiting = waiting[done:]
                continue
            place, answer = refusal
            undoing = _undoing([*self._done, *[each.operation for each in batch[:place]]])
            self.stuck += [undoing[each].subject for each in failed]
            self._done = []
            self.insist(undoing[done:])
            raise Refusal(batch[place].operation.subject, answer)

    def insist(self, operations: Sequence[Operation]) -> None:
        """Go on past whatever is refused."""
        waiting = [*_entries([[each] for each in operations])]
        while waiting:
            batch = _first_batch(waiting)
            done, _, failed = self._send(batch, undoing=True)
            self.stuck += [batch[each].operation.subject for each in failed]
            waiting = waiting[done:]

    def _send(self, batch: list[_Entry], *, undoing: bool) -> tuple[int, Any, list[int]]:
        kinds = {action[0] for each in batch for action in (each.operation.action, *each.operation.undo)}
        cases = " else".join([f'if (kind == "{kind}") {code}' for kind, code in _KINDS.items() if kind in kinds])
        is_checking = kinds & {"spare", "unchanged"}
        done, refusal, failed, made = self.world.run(
            _RUN.format(cases=f"{cases} endif"), todo=[each.text for each in batch], undoing=undoing,
            made=self.made if "make" in kinds else [], several=self.world.has_several_parents,
            likely=self._likely if is_checking else [], skipped=BOOKKEEPING if is_checking else [],
        )  # fmt: skip
        self.made = made or self.made
        if not (done or refusal):
            raise RemoteError(f"{self.world.address} allows a task too few ticks to do this.")
        return done, refusal, failed


def _cost(action: Action) -> int:
    return _COSTS.get(action[0], _TICKS)


@dataclass
class _Draft:
    operation: Operation
    text: str  # Its action, and the entries that take that back.
    weight: int
    ticks: int
    size: int


def _weight(text: str) -> int:
    """Its length, or more: a server limits the tokens of a program too, and takes a tick to build each list."""
    bare = _STRINGS.sub("0", text)
    lists = bare.count("{") + bare.count("[")
    return max(len(text), 20 * (lists + bare.count(",") + bare.count("->") + 2), 80 * lists)


def _drafts(step: Operation | Step) -> list[_Draft]:
    """The first asks for the ticks and the room that the whole step takes."""
    if isinstance(step, Operation):
        undo = [[_RESERVE + _cost(action), action] for action in step.undo]
        text = f"{literal(step.action)}, {literal(undo)}"
        return [_Draft(step, text, weight := _weight(text), _cost(step.action) + step.ticks, weight)]
    parts = [drafts for each in step if (drafts := _drafts(each))]
    flat = [each for drafts in parts for each in drafts]
    if flat:
        flat[0].ticks, flat[0].size = sum([each[0].ticks for each in parts]), sum([each[0].size for each in parts])
    for each in flat[1:] if isinstance(step, Guarded) else ():
        each.ticks = each.size = 0
    return flat


def _entries(steps: Sequence[Step]) -> Iterator[_Entry]:
    for step in steps:
        for place, each in enumerate(_drafts(step)):
            text = Verbatim(f"{{{each.ticks and _RESERVE + each.ticks}, {each.text}}}")
            yield _Entry(each.operation, text, each.weight, each.size, not place)


def _first_batch(entries: list[_Entry]) -> list[_Entry]:
    size, most = 0, _MOST_SENT * (2 if sum([each.weight for each in entries]) <= 2 * _MOST_SENT else 1)
    for place, entry in enumerate(entries):
        is_enough = entry.is_first and (size + entry.size > most or place >= _MOST_ACTIONS)
        if place and entry.size and (is_enough or size + entry.size > 2 * _MOST_SENT):
            return entries[:place]
        size += entry.weight
    return entries


def _undoing(done: list[Operation]) -> list[Operation]:
    return [Operation(each.subject, action) for each in reversed(done) for action in each.undo]
