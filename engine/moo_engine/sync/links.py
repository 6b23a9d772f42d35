"""For objects that were made in cells: the lock, which is kept in the world's ledger."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from moo_engine.db.objects import PLAYER, Object
from moo_engine.formats.portable import Part, keyed
from moo_engine.sync.matching import is_member
from moo_engine.sync.packing import Foreign, Packer
from moo_engine.sync.practice import Practice
from moo_engine.sync.remote import RemoteWorld
from moo_engine.sync.states import Base, Lock, Record, digest
from moo_engine.values.literals import quote
from moo_engine.values.types import SYSTEM, Obj
from moo_engine.workspace.session import Session
from moo_engine.world.ledger import Account


@dataclass
class Remotes:
    """What a shell knows of live servers. `%undo` leaves this alone, as it leaves them."""

    current: RemoteWorld | None = None
    practice: Practice | None = None  # The server of `current`, if `%practice` started it.
    pushed: dict[tuple[str, str], Lock] = field(default_factory=dict)  # By world and server: what was last sent.

    def close(self) -> None:
        if self.current:
            self.current.client.close()
            self.current = None
        if self.practice:
            self.practice.stop()
            self.practice = None


class ObjectLink(NamedTuple):
    local: Obj
    remote: Obj
    foreign: Foreign
    record: Record | None = None  # An earlier release kept nothing that can be compared now.


def _unpacked(stored: Any) -> ObjectLink | None:
    if type(stored) is not list or len(stored) not in (4, 7):
        return None
    local, remote, bases, kept, *rest = stored
    foreign = {"": kept} if kept and type(kept[0]) is Obj else dict(kept)
    if not rest:
        return ObjectLink(local, remote, foreign)
    tables = [{key: Base(*digests) for key, *digests in each} for each in (bases, rest[2])]
    return ObjectLink(local, remote, foreign, Record(remote, rest[0], bool(rest[1]), *tables))


def _packed(link: ObjectLink) -> list[Any] | int:
    if (record := link.record) is None:
        return 0
    bases, pending = [[[key, *base[:4]] for key, base in table.items()] for table in (record.bases, record.pending)]
    foreign = [[key, numbers] for key, numbers in link.foreign.items() if numbers or "" in link.foreign]
    return [link.local, record.number, bases, foreign, record.owner, int(record.is_borrowed), pending]


class ObjectLinks(Packer):
    """Those with one server."""

    def __init__(self, session: Session, remotes: Remotes, world: RemoteWorld) -> None:
        super().__init__(session, world.dollar_names())
        self.world = world
        address = world.address.lower().removeprefix("tls://").replace("localhost:", "127.0.0.1:")
        self._account = Account(f"remote {address} ", _unpacked, _packed)
        self._links = self.namespace.server.ledger.all(self._account)
        self._pushed = remotes.pushed.setdefault((session.token, address), {})
        known = {label: link.record for label, link in self._links.items() if link.record} | self._pushed
        self.lock = {label: each.copy() for label, each in known.items() if self._is_still_ours(label, each)}
        self.foreign = {label: dict(link.foreign) for label, link in self._links.items()}

    def _is_still_ours(self, label: str, sent: Record) -> bool:
        """The local number may have gone to another object."""
        record = self.db.objects.get(Obj(int(label[1:])))
        if record is None or record.parent is self.namespace.resolve("$garbage"):
            return False
        own = {*keyed(record.verbs), *[f"~{name.lower()}" for name in record.defined]}
        bases = sent.bases | sent.pending
        members = {key for key, base in bases.items() if is_member(key) and base.here}
        named = "name" not in bases or bases["name"].here == digest(Part("name", "name", quote(record.name)))
        return sent.is_borrowed or named or bool(own & members) or not (own or members)

    def save(self, lock: Lock, labels: list[str], *, is_pushed: bool) -> None:
        for label in labels:
            record = lock.get(label)
            link = ObjectLink(
                Obj(int(label[1:])), record.number if record else SYSTEM, dict(self.foreign.get(label, {})), record
            )
            self.namespace.server.ledger.put(self._account, label, link)
            self._pushed.pop(label, None)
            self.lock.pop(label, None)
            if record:
                self.lock[label] = record.copy()
            if record and is_pushed:  # It is our own work even if `%undo` takes the ledger back.
                self._pushed[label] = record.copy()

    def here(self, remote: Obj) -> Obj | None:
        linked = [Obj(int(label[1:])) for label, record in self.lock.items() if record.number is remote]
        named = [number for name, number in self.dollars.items() if self.names_there.get(name) is remote]
        objects = self.db.objects
        found = [each for each in (*linked, *named) if not objects[each].flags & PLAYER or each in named]
        return found[0] if found else remote if remote.number <= 0 else None

    def guess(self, record: Object) -> Obj:
        link = self._links.get(str(record.id))
        return self.world.player if record.flags & PLAYER else link.remote if link else record.id
