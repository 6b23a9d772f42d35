"""Carrying out a plan, so that the lock is good enough to go on from wherever this is cut short."""

from __future__ import annotations

from collections.abc import Callable

from moo_engine.net.client import RemoteError
from moo_engine.sync import planning
from moo_engine.sync.matching import likely_properties, survey
from moo_engine.sync.parts import listed
from moo_engine.sync.performing import Operation, Performer, Refusal
from moo_engine.sync.planning import Plan, Work, numbers_in, order_digest
from moo_engine.sync.remote import RemoteWorld
from moo_engine.sync.sequencing import sequence
from moo_engine.sync.states import (
    ORDER,
    Base,
    Choices,
    Copy,
    Lock,
    Record,
    Shipment,
    agree,
    digest,
    full_title,
    is_wording,
    staged_name,
)
from moo_engine.sync.vetting import vet
from moo_engine.values.types import NOTHING, Obj


class DeployError(Exception):
    """Its arguments are sentences: what went wrong, and then how things stand."""


def make_plan(world: RemoteWorld, shipment: Shipment, lock: Lock, choices: Choices) -> Plan:
    """Changes nothing on the target. Raises RemoteError."""
    plan = planning.plan(survey(world, shipment, lock, choices), choices)
    vet(plan, world)
    return plan


def carry_out(plan: Plan, world: RemoteWorld, save: Callable[[Lock], None]) -> list[str]:
    """Returns what the user must be warned of. Raises DeployError."""
    assert not plan.problems
    for work in plan.work.values():
        work.record.note_verbs(work.copy)
    if plan.is_empty:
        save(plan.lock())
        return []
    deploy = _Deploy(plan, world, save)
    try:
        try:
            return deploy.run()
        except Refusal as refusal:
            raise DeployError(f"{world.address} refused {refusal}.", deploy.take_back()) from None
    except RemoteError as error:
        raise DeployError(str(error), "Part of it may have arrived. Send it again to finish the job.") from None


class _Deploy:
    def __init__(self, plan: Plan, world: RemoteWorld, save: Callable[[Lock], None]) -> None:
        self.plan, self.world, self.save, self.survey = plan, world, save, plan.survey
        self.likely = likely_properties(plan.survey.shipment)
        self.performer = Performer(world, self.likely)
        # An adoption is not kept by itself: with no digests, the lock could not recognise the object again.
        known = plan.survey.lock.items()
        self.before = {label: record.copy() for label, record in known if label not in plan.survey.adopted}

    def run(self) -> list[str]:
        self.save(self.before)  # If the lock cannot be written, nothing is sent.
        self.make_objects()
        plan = self.plan = planning.plan(self.survey, self.plan.choices)  # Again, now that every number is known.
        if plan.problems:
            raise Refusal("the plan", plan.problems[0].cause.rstrip("."))
        self.save(self.intentions())
        stage, switch = sequence(plan)
        self.performer.perform(stage)
        self.note_side_effects()
        self.performer.perform(switch)
        tasks = self.performer.tasks
        notes = self.read_back()
        return notes + ([f"The switch was too large for one task, and took {tasks}."] if tasks > 1 else [])

    def make_objects(self) -> None:
        unmade = [work for work in self.plan.work.values() if work.is_new and work.label not in self.survey.copies]
        places = {work.number: place for place, work in enumerate(unmade, 1)}
        steps = []
        for work in unmade:
            parent = [*numbers_in(work.wanted["parent"]), NOTHING][0]
            steps.append([Operation(work.title, ("make", places.get(parent, parent), staged_name(work.title)))])
        self.performer.perform(steps)
        copies = self.world.read(self.performer.made, self.likely)
        for work, number in zip(unmade, self.performer.made, strict=True):
            if number not in copies:
                raise RemoteError(f"{work.title} was recycled as soon as it was made.")
            self.survey.copies[work.label] = copies[number]
            self.survey.lock[work.label] = Record(number, copies[number].owner)

    def note_side_effects(self) -> None:
        """A core's verb that sets one value may set others. On an object that no one has met, those are not live."""

        def is_cores(work: Work, key: str) -> bool:
            defined = [each for each in self.plan.lineage(work) if f"~{key[1:]}" in each.wanted]
            return key[0] == "." and not is_wording(key) and not defined

        new = [work for work in self.plan.work.values() if work.is_new]
        touched = {work.number: work for work in new if any(is_cores(work, key) for key in work.wanted)}
        for number, copy in self.world.read(touched, self.likely).items():
            work = touched[number]
            for key, part in copy.parts.items():
                if key not in work.wanted and is_cores(work, key):
                    work.record.bases[key] = Base("", digest(part))

    def intentions(self) -> Lock:
        """The lock, with what is about to be sent. A property that is to be renamed is there under both names."""
        lock = self.plan.lock()
        for label, work in self.plan.work.items():
            record = lock[label]
            if not work.is_new:
                record.bases = self.survey.lock[label].bases | record.bases
                for key in [
                    key for key in work.record.bases if key[0] in ".~" and key not in self.survey.copies[label].parts
                ]:
                    if key in work.copy.parts:
                        record.pending[key] = record.bases.pop(key)
            for key, _, new in work.changes:
                record.pending[key] = Base(digest(new), digest(new, loosely=True))
                if key[0] == "." and (flags := work.wanted.get(f"~{key[1:]}")):
                    record.pending[f"~{key[1:]}"] = Base(digest(flags), digest(flags))
                elif key[0] == "." and new is None:
                    record.pending[f"~{key[1:]}"] = Base()
            if work.order or any(each.key[0] == ":" and not each.old for each in work.changes):
                record.pending[ORDER] = Base()
        return lock

    def read_back(self) -> list[str]:
        busy = [work for work in self.plan.work.values() if not work.is_idle and not work.is_doomed]
        copies, lock = self.world.read([work.number for work in busy], self.likely), self.plan.lock()
        notes, wrong = list[str](), list[str]()
        for work in self.plan.work.values():
            if work.is_doomed or (work.label not in self.survey.shipment.things):
                del lock[work.label]
            elif work.number in copies:
                self.record(work, copies[work.number], lock[work.label], notes, wrong)
        self.save(lock)
        if wrong:
            raise DeployError(f"{self.world.address} did not keep what was sent for {listed(wrong)}.", *notes)
        return notes

    def record(self, work: Work, copy: Copy, record: Record, notes: list[str], wrong: list[str]) -> None:
        title, bases = self.plan.numbering.title, record.bases
        for key, _, new in work.changes:
            found, flags = copy.parts.get(key), f"~{key[1:]}"
            bases[key] = Base(digest(new), digest(found))
            if key[0] == ".":  # A player may have changed it already, and that must count as a change.
                bases[key] = Base(digest(new), digest(new))
                if flags not in work.wanted or flags not in work.copy.parts:
                    bases[flags] = Base(digest(work.wanted.get(flags)), digest(copy.parts.get(flags)))
            elif agree(new, found, self.survey.shipment.syntax):
                continue
            elif key == "exit":
                notes += self.unlinked(work, numbers_in(found))
            elif key == "location":
                place: Obj = [*numbers_in(new), NOTHING][0]
                notes.append(f"{title(place)} did not accept {work.title}, which stays where it was.")
                bases[key] = Base("", digest(found))
            else:
                wrong.append(full_title(work.title, key))
                bases[key] = Base("", digest(found))
        if work.order:
            bases[ORDER] = Base(order_digest(work.wanted), order_digest(work.wanted))
        record.bases = {key: bases[key] for key in dict.fromkeys([*work.wanted, *bases]) if any(bases.get(key, ()))}
        record.note_verbs(copy)

    def unlinked(self, work: Work, listing_it: list[Obj]) -> list[str]:
        commands = zip((".source", ".dest"), ("@add-exit", "@add-entrance"), strict=True)
        return [
            f"{self.plan.numbering.title(room)} is not yours. Its owner adds {work.title} with: {command} {work.number}"
            for key, command in commands
            for room in numbers_in(work.wanted.get(key))
            if room not in listing_it
        ]

    def take_back(self) -> str:
        """The performer has undone its changes, so only the new objects are left."""
        performer = self.performer
        if not performer.stuck:
            performer.insist([Operation(str(each), ("recycle", each)) for each in reversed(performer.made)])
        recycled = [work.number for work in self.plan.work.values() if work.is_doomed]
        lost = [str(each) for each in {*recycled} - {*self.world.read(recycled)}]
        if not (performer.stuck or lost):
            self.save(self.before)
            return "All that was sent has been taken back."
        return f"All has been taken back except {listed([*performer.stuck, *lost])}. Put it right, and send it again."
