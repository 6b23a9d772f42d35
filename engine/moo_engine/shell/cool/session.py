"""One open COOL world, and the others that it is linked to in this shell."""

from __future__ import annotations

from collections.abc import Iterator
from inspect import unwrap
from typing import TYPE_CHECKING

from moo_engine.cool.cable import Cable, Condition, InFlight
from moo_engine.cool.definitions import SYMBOL
from moo_engine.cool.parser import chunks, parse_definition
from moo_engine.cool.server import CoolServer
from moo_engine.cool.simulation import CoolSimulation
from moo_engine.cool.values import Remote, on_one_line
from moo_engine.db.objects import Object, Verb
from moo_engine.shell.cells import Code
from moo_engine.shell.cool import diagnostics, looking
from moo_engine.shell.cool.magics import adapted, define_objects
from moo_engine.shell.cool.nesting import CoolNesting, divide
from moo_engine.shell.magic import Magic
from moo_engine.shell.results import result
from moo_engine.shell.session import Moment, Session
from moo_engine.shell.views import Failure, Result, Text, View
from moo_engine.syntax.problems import CompileError
from moo_engine.syntax.program import Program
from moo_engine.values.types import Obj, Value
from moo_engine.vm.task import Failed
from moo_engine.world.server import Server

if TYPE_CHECKING:
    from moo_engine.net.udp import UdpLinks
    from moo_engine.shell.completion import Item
    from moo_engine.shell.shell import Shell
    from moo_engine.shell.wanted import Wanted


class Cluster:
    """Servers that `%server` has named. They share a clock, and `%undo` takes all of them back together."""

    def __init__(self, cable: Cable) -> None:
        self.cable = cable
        self.sessions: dict[str, CoolSession] = {}

    def add(self, session: CoolSession, name: str) -> None:
        self.sessions[name], session.cluster = session, self
        self.cable.join(session.server, name)


class _Moment(Moment):
    cluster: Cluster | None
    members: dict[str, Moment]
    conditions: dict[frozenset[str], Condition]
    in_flight: list[InFlight]


class CoolSession(Session):
    dot_calls = True
    server: CoolServer
    simulation: CoolSimulation

    def __init__(self, server: Server, name: str, encoding: str) -> None:
        self.cluster: Cluster | None = None
        self.udp: UdpLinks | None = None  # While it is served, and linked to other processes.
        self.chosen_at: Moment | None = None  # When `%server` last turned to it.
        super().__init__(server, name, encoding)
        for key, number in server.names.items():
            if key.startswith(SYMBOL):
                self.variables.setdefault(key.removeprefix(SYMBOL), number)
        self.opening = self.moment()

    # Linked servers

    def members(self) -> dict[str, CoolSession]:
        return self.cluster.sessions if self.cluster else {self.server.links.name: self}

    def follow(self, former: Session) -> None:
        """Straight after `%server NAME`, a new world takes that server's place."""
        if isinstance(former, CoolSession) and former.cluster and former.chosen_at:
            if not former.differs_from(former.chosen_at):
                former.cluster.add(self, former.server.links.name)
            former.chosen_at = None

    def hears(self, other: Session) -> bool:
        return other in self.members().values()

    def end_cell(self) -> None:
        for member in self.members().values():
            Session.end_cell(member)
            if member is not self:
                member.keeping.commit()

    def stop_serving(self) -> None:
        links, linked = self.server.links, dict(self.server.links.linked)
        super().stop_serving()
        if self.udp:
            links.say_goodbye()
            self.udp.close()
            self.udp, links.linked = None, linked
            for name in [*linked]:  # This world goes on, so it is told too.
                links.unlink(name)

    def close(self) -> None:
        for member in self.members().values():
            Session.close(member)

    def moment(self) -> Moment:
        moment, cluster = _Moment(*super().moment()), self.cluster
        moment.cluster = cluster
        moment.members = {name: Session.moment(each) for name, each in self.members().items() if cluster}
        moment.conditions = dict(cluster.cable.conditions) if cluster else {}
        moment.in_flight = list(cluster.cable.in_flight) if cluster else []
        return moment

    def differs_from(self, moment: Moment) -> bool:
        assert isinstance(moment, _Moment)
        if self.cluster is None or moment.cluster is not self.cluster:
            return moment.cluster is not self.cluster or super().differs_from(moment)
        cable, members = self.cluster.cable, {name: then.session for name, then in moment.members.items()}
        if (members, moment.conditions, moment.in_flight) != (self.members(), cable.conditions, cable.in_flight):
            return True
        return any(Session.differs_from(then.session, then) for then in moment.members.values())

    def return_to(self, moment: Moment) -> None:
        assert isinstance(moment, _Moment)
        self.cluster, self.chosen_at = moment.cluster, None
        if (cluster := moment.cluster) is None:
            if not self.udp:
                self.server.links.unplug()
            super().return_to(moment)
            return
        cable = cluster.cable
        cluster.sessions, cable.servers = {}, {}
        cable.conditions, cable.in_flight = dict(moment.conditions), list(moment.in_flight)
        for name, then in moment.members.items():
            member = then.session
            assert isinstance(member, CoolSession)
            cluster.sessions[name], cable.servers[name] = member, member.server
            member.cluster, member.server.links.carrier = cluster, cable
            Session.return_to(member, then)

    # Code

    def nesting(self) -> CoolNesting:
        return CoolNesting()

    def take_definitions(self, shell: Shell, piece: Code) -> Code | None:
        text = piece.text
        for start, end, defines in divide(text):
            part = piece._replace(text=text[start:end].rstrip(), line=piece.line + text.count("\n", 0, start))
            if defines:
                shell.show(define_objects(shell, part.text, part.line))
            elif end == len(text):
                return part
            elif part.text:
                shell.evaluate(part.text, part.line)
        return None

    def adapt(self, magic: Magic) -> Magic:
        return adapted(magic)

    def compile(self, text: str) -> Program:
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
        symbols = (key for key, value in self.server.names.items() if value is number and key.startswith(SYMBOL))
        return symbol.removeprefix(SYMBOL) if (symbol := next(symbols, "")) else super().expression_for(number)

    def name_of(self, value: object) -> str:
        if isinstance(value, Remote):
            return member.name_of(Obj(value.number)) if (member := self.members().get(value.server)) else ""
        name = self.db.value(value, "name")
        return name if type(name) is str else ""

    # In place of MOO's views

    def result(self, value: Value) -> Result:
        plain = unwrap(result)(self, value)
        return Result(on_one_line(plain.literal), *plain[1:])

    def items_for(self, shell: Shell, wanted: Wanted) -> Iterator[Item]:
        from moo_engine.shell.cool.completion import cool_items  # Only a typist needs it.

        return cool_items(self, shell, wanted)

    def object_view(self, record: Object, with_source: bool = False) -> View:
        return looking.object_view(self, record, with_source)

    def verb_view(self, verb: Verb, with_source: bool = False) -> View:
        return looking.method_view(self, verb, with_source)

    def property_view(self, record: Object, name: str) -> View:
        return looking.member_view(self, record, name)

    def object_changes(self, old: Object, new: Object, is_new: bool) -> Iterator[Text]:
        return looking.changes(self, old, new)

    def syntax_failure(self, error: CompileError, lines_above: int = 0) -> Failure:
        return diagnostics.syntax_failure(self, error, lines_above)

    def task_failure(self, failure: Failed, player: Obj | None = None) -> Failure:
        return diagnostics.task_failure(self, failure, player)
