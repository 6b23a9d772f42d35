"""Reading the objects of a live MOO, with nothing but a programmer's `;`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from moo_engine.formats.objdef import ObjdefError
from moo_engine.formats.portable import BOOKKEEPING, LONGEST_PART, LiteralScanner, Part, roles_last, verb_keys
from moo_engine.net.client import Client, RemoteError, RemoteRefusal
from moo_engine.sync.states import Copy, by_key
from moo_engine.syntax.rules import Syntax
from moo_engine.syntax.scan import scan
from moo_engine.values.literals import float_text, quote, to_literal
from moo_engine.values.types import Obj

Known = dict[Obj, dict[str, str]]  # By object and stamp: the code of verbs, give or take its layout.

_SYNTAX = Syntax((), integer_bits=64)
_SLICE = 12_000  # Characters of a literal. A longer one is fetched in pieces.
_MOST_ASKED = 100_000  # Characters of questions in one task.
_HAS_FLOAT = re.compile(r"[0-9][.e][-+0-9]").search

# A job of any size is done in batches, each within one task's ticks and a server's 64 KB of waiting output.
_BATCH = """{setup} found = {{}}; size = 0; i = {start};
    while (i <= last && size < 45000 && ticks_left() > 3000 && (i == {start} || seconds_left() > 1))
      item = 0; {step} i = i + 1;
      if (item) found = {{@found, item}}; size = size + length(toliteral(item)); endif
    endwhile
    r = {{found, i <= last ? i | 0}};"""
_NAMES = "names = `properties(#0) ! E_PERM => {}'; last = length(names);"
_NAME = "x = `#0.(names[i]) ! ANY'; item = {names[i], typeof(x) == OBJ && valid(x) ? x | 0};"
_OWNED = "all = `player.owned_objects ! ANY'; last = typeof(all) == LIST ? length(all) | toint(max_object()) + 1;"
_OWN = """x = typeof(all) == LIST ? all[i] | toobj(i - 1);
    if (valid(x) && x.owner == player && !is_player(x))
      item = {x, x.name, `x.aliases ! ANY => {}'};
      typeof(item[3]) == LIST || (item[3] = {});
    endif"""

# Sets `line` to the object `o` and its ancestors, and `above` to its parents.
LINEAGE = """above = several ? call_function("parents", o) | (valid(parent(o)) ? {parent(o)} | {});
    if (several) line = {o, @call_function("ancestors", o)};
    else line = {}; x = o; while (valid(x)) line = {@line, x}; x = parent(x); endwhile
    endif"""
# Reads the objects in `all`, starting at member `i` of the first. Member 0 is the object's attributes.
# For each object, `known` has the stamps of the verbs whose code need not be sent.
_READ = (
    """found = {}; size = 0; k = 1; garbage = `$garbage ! ANY => 0'; exit = `$exit ! ANY => 0';
    while (k <= length(all) && size < 45000 && ticks_left() > 5000 && (k == 1 || seconds_left() > 1))
      o = all[k];
      if (!valid(o) || parent(o) == garbage) k = k + 1; i = 0; continue; endif """
    + LINEAGE
    + """ names = `properties(o) ! E_PERM => {}'; own = length(names); hidden = 0;
      for x in (line)
        try if (x != o) names = {@names, @properties(x)}; else properties(o); endif except (E_PERM) hidden = 1; endtry
      endfor
      if (hidden) for n in (likely) names = setadd(names, n); endfor endif
      try count = length(verbs(o));
      except (E_PERM) count = 0; while (`verb_info(o, count + 1) ! ANY' != E_VERBNF && count < 200
        && `verb_info(o, count + 1) ! ANY' != E_PERM) count = count + 1; endwhile
      endtry
      if (!i)
        rooms = exit in line > 1 && {`o in o.source.exits ! ANY' ? o.source | #-1,
          `o in o.dest.entrances ! ANY' ? o.dest | #-1};
        below = children(o); inside = o.contents;
        item = {0, o, o.owner, o.name, is_player(o), above, tostr(o.r ? "r" | "", o.w ? "w" | "", o.f ? "f" | ""),
          o.location, rooms, below[1..min($, 500)], inside[1..min($, 500)], `properties(o) ! ANY' == E_PERM};
        found = {@found, item}; size = size + length(toliteral(item)); i = 1;
      endif
      last = length(names);
      while (i <= last + count && size < 45000 && ticks_left() > 2000)
        item = 0;
        if (i > last)
          j = i - last;
          try info = verb_info(o, j); code = verb_code(o, j, 0, 1); x = value_hash({info[3], code})[1..8];
            item = {2, o, info[3], index(known[k], x) ? 1 | code, info[2], verb_args(o, j), x, info[1]};
          except (E_PERM) item = {2, o, `verbs(o)[j] ! ANY => "?"', 0, "", {}, "", #-1}; endtry
        else
          n = names[i];
          try
            if (i <= own || !(is_clear_property(o, n) || n in skipped))
              text = toliteral(o.(n));
              item = {1, o, n, length(text) > slice ? length(text) | text, i <= own ? property_info(o, n)[2] | 0,
                value_hash(o.(n))[1..8]};
            endif
          except (E_PERM, E_PROPNF) item = i <= own && {1, o, n, 0, "", ""}; endtry
        endif
        if (item) found = {@found, item}; size = size + length(toliteral(item)); endif
        i = i + 1;
      endwhile
      if (i > last + count) k = k + 1; i = 0; endif
    endwhile
    r = {found, k - 1, i};"""
)


class RemoteWorld:
    """Every method can raise RemoteError."""

    def __init__(self, client: Client) -> None:
        self.client, self.address = client, client.address
        self.player, self.player_name, self.is_wizard, self.may_name, self.has_several_parents = self.run(
            """r = {player, player.name, player.wizard, player.wizard || #0.w || #0.owner == player,
              `function_info("chparents") ! ANY' ? 1 | 0};"""
        )

    def run(self, statements: str, **variables: Any) -> Any:
        """The value that they leave in `r`. A variable is a value, or a `Verbatim`."""
        given = [f"{name} = {literal(value)}; " for name, value in variables.items()]
        answer = self.client.evaluate("".join(given) + " ".join(statements.split()))
        if "\ufffd" in answer:
            raise RemoteError(f"{self.address} sent text in another encoding. Name it, as in --encoding latin-1.")
        try:
            return LiteralScanner(answer, _SYNTAX, None, {}).value()
        except ObjdefError as error:
            raise RemoteError(f"{self.address} gave an answer that cannot be read: {error.message}.") from None

    def gather(self, setup: str, step: str, **variables: Any) -> list[Any]:
        """`setup` sets `last`. For each `i` up to that, `step` may set `item`."""
        found, start = [], 1
        while start:
            items, following = self.run(_BATCH.format(setup=setup, step=step, start=start), **variables)
            if following == start:
                raise RemoteError(f"{self.address} allows a task too few ticks to read this.")
            found += items
            start = following
        return found

    def ask_each(self, step: str, questions: Iterable[Any]) -> list[Any]:
        """For each question `q`, `step` may set `item`."""
        setup, step = "last = length(all);", f"q = all[i]; {step}"
        return [item for batch in _batches(questions) for item in self.gather(setup, step, all=batch)]

    def dollar_names(self) -> dict[str, Obj | None]:
        """None for a name whose value is no object."""
        return roles_last({f"${n.lower()}": None if each == 0 else each for n, each in self.gather(_NAMES, _NAME)})

    def owned(self) -> list[tuple[Obj, str, list[Any]]]:
        """The player's objects, with their names and aliases."""
        return [(number, name, aliases) for number, name, aliases in self.gather(_OWNED, _OWN)]

    def read(self, numbers: Iterable[Obj], likely: Iterable[str] = (), known: Known | None = None) -> dict[Obj, Copy]:
        """Those that exist. `likely` are properties to look for, if an object does not say which it has."""
        known = known or {}
        waiting, member, items, likely = [*dict.fromkeys(numbers)], 0, [], sorted({*likely})
        while waiting:
            found, done, following = self.run(
                _READ, all=waiting[:300], i=member, several=self.has_several_parents, likely=likely,
                skipped=BOOKKEEPING, slice=_SLICE, known=[" ".join(known.get(each, ())) for each in waiting[:300]],
            )  # fmt: skip
            if not done and following == member:
                raise RemoteError(f"{self.address} allows a task too few ticks to read this.")
            items += found
            waiting, member = waiting[done:], following
        grouped: dict[Obj, list[Any]] = {}
        for item in items:
            grouped.setdefault(item[1], []).append(item)
        copies = {number: self._copy(known.get(number, {}), *group) for number, group in grouped.items()}
        self._make_floats_exact(copies.values())
        return copies

    def _copy(self, known: dict[str, str], head: Any, *members: Any) -> Copy:
        _, number, owner, name, is_player, parents, flags, location, rooms, children, contents, is_hidden = head
        copy = Copy(number, owner, name, bool(is_player), bool(is_hidden), children=children, contents=contents)
        parts = [Part("name", "name", quote(name)), parent_part(parents), Part("flags", "flags", quote(flags))]
        parts.append(Part("location", "location", str(location)))
        parts += [Part("exit", "exit", to_literal(rooms))] if rooms else []
        for _, _, key, text, perms, stamp in [each for each in members if each[0] == 1]:
            text = self._long_literal(number, key, text, stamp) if type(text) is int else text
            parts.append(Part("property", key, text, None if perms == 0 else perms))
            copy.stamps[f".{key.lower()}"] = stamp
        verbs = [each[2:] for each in members if each[0] == 2]
        for key, (names, code, perms, arguments, stamp, author) in zip(
            verb_keys([verb[0] for verb in verbs]), verbs, strict=True
        ):
            text = None if code == 0 else known[stamp] if code == 1 else "\n".join(code)
            parts.append(Part("verb", names, text, perms, tuple(arguments)))
            copy.stamps[key], copy.verb_owners[key] = stamp, author
        copy.parts = by_key(parts)
        return copy

    def _long_literal(self, number: Obj, name: str, length: int, stamp: str) -> str | None:
        """None if it cannot be read, is too long to ship, or changes meanwhile."""
        if not 0 < length <= LONGEST_PART:
            return None
        step = """if (value_hash(o.(n))[1..8] != stamp) raise(E_INVARG); endif
            item = {toliteral(o.(n))[(i - 1) * slice + 1..min($, i * slice)]};"""
        try:
            slices = self.gather(f"last = {-(-length // _SLICE)};", step, o=number, n=name, stamp=stamp, slice=_SLICE)
        except RemoteRefusal:
            return None
        return "".join([each for (each,) in slices])

    def _make_floats_exact(self, copies: Iterable[Copy]) -> None:
        """`toliteral()` gives fifteen digits, so the rest are asked for."""
        floats = [
            (copy, key, *found)
            for copy in copies
            for key, part in copy.parts.items()
            if key[0] == "." and part.text and _HAS_FLOAT(part.text)
            for found in _floats(part.text)
        ]
        step = """try v = q[2].(q[3]); for x in (q[4]) v = v[x]; endfor item = {q[1], floatstr(abs(v), 17, 1)};
            except (ANY) endtry"""
        questions = [
            [place, copy.number, copy.parts[key].name, [*map(Verbatim, path)]]
            for place, (copy, key, _, _, path) in enumerate(floats)
            if path is not None
        ]
        exact = {place: float(text) for place, text in self.ask_each(step, questions)}
        for place, (copy, key, start, word, _) in reversed([*enumerate(floats)]):
            value = exact[place] if place in exact and float_text(exact[place]) == word else float(word)
            text = copy.parts[key].text or ""
            copy.parts[key] = copy.parts[key]._replace(text=f"{text[:start]}{value!r}{text[start + len(word) :]}")


class Verbatim(str):
    """MOO text that is sent as it is."""


def literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(literal, value)) + "}"
    return value if type(value) is Verbatim else to_literal(int(value) if type(value) is bool else value)


def parent_part(parents: Sequence[Obj]) -> Part:
    return Part("parent", "parent", to_literal([*parents]) if parents[1:] else str(parents[0]) if parents else "#-1")


def _batches(questions: Iterable[Any]) -> Iterator[list[Verbatim]]:
    batch, size = list[Verbatim](), 0
    for text in map(literal, questions):
        if batch and (size + len(text) > _MOST_ASKED or len(batch) == 500):
            yield batch
            batch, size = [], 0
        batch.append(Verbatim(text))
        size += len(text)
    if batch:
        yield batch


def _floats(text: str) -> Iterator[tuple[int, str, list[str] | None]]:
    """Each float in a literal: where it starts, its digits, and the indexes that lead to it, unless it is a key."""
    path: list[int | str] = []  # A place in a list, or a key in a map; empty while that key is being read.
    key_start = 0
    for kind, word, start in scan(text):
        if kind == "number" and not word.isdigit():
            yield start, word, None if "" in path else [*map(str, path)]
        elif word in ("{", "["):
            path.append(1 if word == "{" else "")
            key_start = start + 1
        elif word in ("}", "]") and path:
            path.pop()
        elif word == "," and path:
            path[-1], key_start = path[-1] + 1 if isinstance(path[-1], int) else "", start + 1
        elif word == "->" and path:
            path[-1] = text[key_start:start].strip()
