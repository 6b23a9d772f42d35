"""A COOL world as cells see it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from moo_engine.db.objects import Object
from moo_engine.languages.cool.definitions import SYMBOLS
from moo_engine.languages.cool.parser import chunks, parse_definition
from moo_engine.languages.cool.server import CoolServer
from moo_engine.languages.cool.simulation import CoolSimulation
from moo_engine.languages.cool.values import Remote
from moo_engine.languages.cool.workbench.nesting import divide
from moo_engine.syntax.program import Program
from moo_engine.syntax.strings import OPEN_STRING
from moo_engine.values.types import Obj, Value
from moo_engine.views.errors import ShellError
from moo_engine.views.namespace import Namespace
from moo_engine.workspace.console import Console

_FAR_NAME = re.compile(rf"{OPEN_STRING}|/\*(?s:.*?)\*/|(?<![\w.#])(\$?[A-Za-z_]\w*)@([A-Za-z_]\w*)")


class CoolNamespace(Namespace):
    server: CoolServer
    simulation: CoolSimulation
    members: Callable[[], Mapping[str, CoolNamespace]]  # By server: this one, and those linked to it in the shell.

    def bound(self) -> dict[str, Value]:
        return {**self.server.ledger.all(SYMBOLS), **super().bound()}

    def with_far_names(self, text: str) -> str:
        """`bank@east` becomes `#13@east`, if the shell has that server and `bank` is an object there."""

        def number(found: re.Match[str]) -> str:
            member = self.members().get(found[2].lower()) if found[2] else None
            value = member.resolve(found[1]) if member else None
            return f"{value}@{found[2]}" if type(value) is Obj else found[0]

        return _FAR_NAME.sub(number, text) if "@" in text else text

    def elsewhere(self, text: str) -> tuple[CoolNamespace, Object, str] | None:
        far = re.fullmatch(r"(#[0-9]{1,10}|\$?[A-Za-z_]\w*)@(\w+)(?:[.:](\w+)(?:\(\))?)?", text)
        if far is None:
            return None
        name, server = far[1], far[2]
        if (member := self.members().get(server.lower())) is None:
            raise ShellError(f"The server {server} is not in this shell, so it cannot be shown.", "%server lists them.")
        number = Obj(int(name[1:])) if name[0] == "#" else member.resolve(name)
        if type(number) is not Obj or number not in member.db.objects:
            raise ShellError(f"There is no object {name} on {server}.")
        return member, member.db.objects[number], far[3] or ""

    def compile(self, text: str) -> Program:
        text = self.with_far_names(text)
        *_, (start, _, defines) = divide(text)
        for chunk in [*chunks(text[start:])][-1:] if defines else ():
            parse_definition(chunk.text)  # To say whether more lines could complete it.
        return self.server.compile_cell(
            "" if defines else text[start:], {*self.variables, *self._defaults()}, self.player
        )

    def _defaults(self) -> dict[str, Value]:
        here = self.db.value(self.player, "location")
        return {"me": self.player} | ({} if here is None else {"here": here})

    def resolve(self, name: str) -> Value | None:
        if name.lower() in ("this", "player", "caller"):
            return self.player
        found = super().resolve(name)
        return self.server.programming.compiler().symbol(name) if found is None else found

    def expression_for(self, number: Obj) -> str:
        symbols = (name for name, value in self.server.ledger.all(SYMBOLS).items() if value is number)
        return next(symbols, "") or super().expression_for(number)

    def name_of(self, value: object) -> str:
        if isinstance(value, Remote):
            return member.name_of(Obj(value.number)) if (member := self.members().get(value.server)) else ""
        name = self.db.value(value, "name")
        return name if type(name) is str else ""


def namespace_of(shell: Console) -> CoolNamespace:
    if not isinstance(namespace := shell.namespace, CoolNamespace):
        raise ShellError("This is not a COOL world.", "%world cool opens one.", takes_back=True)
    return namespace
