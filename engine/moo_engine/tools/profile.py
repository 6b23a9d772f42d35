"""%%profile: ticks and time, by task, by verb and by line."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from moo_engine.compiler.routine import Routine, Site
from moo_engine.runtime.probe import Ending, ObservedCall, Observer, observe
from moo_engine.views.data import Group, Lines, Listing, Notice, Section, Span, Table, Text, View
from moo_engine.views.namespace import Namespace
from moo_engine.views.sources import Titles, first_line, line_of, link_of, text_of
from moo_engine.views.wording import counted

_MOST_TASKS = 8
_BAR = 10


@dataclass(slots=True)
class Cost:
    runs: int = 0
    ticks: int = 0
    seconds: float = 0.0
    called_ticks: int = 0  # In the verbs that it calls.


@dataclass(slots=True)
class Stretch:
    """A task, from when it is given ticks until it ends or suspends."""

    root: ObservedCall
    is_first: bool
    limit: int
    ticks: int = 0


@dataclass(slots=True)
class _Run:
    """A call that is on Python's stack."""

    call: ObservedCall
    cost: Cost  # Of the line that it is on.
    ticks_left: int  # When it was last charged.
    ticks: int = 0  # With those of its calls.


@dataclass(slots=True)
class VerbCost:
    calls: int = 0
    whole_ticks: int = 0  # With its calls; a recursive one is counted once.
    lines: dict[int, Cost] = field(default_factory=lambda: defaultdict(Cost))  # By canonical line.

    @property
    def ticks(self) -> int:
        return sum([cost.ticks for cost in self.lines.values()])


class Profiler(Observer):
    """Each line is charged what the meter lost while it ran, so the lines add up to what `ticks_left()` says."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace, self._meter = namespace, namespace.server.task.meter
        self.verbs: dict[Routine, VerbCost] = defaultdict(VerbCost)
        self.stretches: list[Stretch] = []
        self._runs: list[_Run] = []
        self._open: list[Stretch] = []  # A served world runs tasks in the middle of a cell's.
        self._time = 0.0
        self.probe = observe(namespace.server.task, self)

    def enter(self, call: ObservedCall) -> None:
        meter, verb = self._meter, self.verbs[call.routine]
        if call.is_nested:
            self._charge()
        else:
            self._time = self.probe.clock()
            if meter.ticks_left == meter.budget or not self.stretches:
                server, is_first = self._namespace.server, not (call.has_waited or call.parent)
                limit = server.budget(is_first).ticks if server.task.id in server.awaited else meter.budget
                self.stretches.append(Stretch([*call.stack()][-1], is_first, limit))
            self._open.append(self.stretches[-1])
        verb.calls += not call.has_waited
        self._runs.append(_Run(call, verb.lines[call.site.line], max(0, meter.ticks_left)))

    def line(self, call: ObservedCall) -> None:
        run = self._charge()
        run.cost = self.verbs[call.site.routine].lines[call.site.line]
        run.cost.runs += 1

    def leave(self, call: ObservedCall, ending: Ending) -> None:
        self._charge()
        run = self._runs.pop()
        callers = [*call.stack()][1:]
        # The callers of a resumed call have no run of their own to add its ticks to.
        counted_for = {call.routine} - {each.routine for each in callers}
        if call.is_nested:
            outer = self._runs[-1]
            outer.ticks, outer.ticks_left = outer.ticks + run.ticks, run.ticks_left
            callers = callers[:1]
        else:
            counted_for |= {each.routine for each in callers}
            self._open.pop().ticks += run.ticks
        for routine in counted_for:
            self.verbs[routine].whole_ticks += run.ticks
        for routine, line in {(each.routine, each.site.line) for each in callers if each.routine is not call.routine}:
            self.verbs[routine].lines[line].called_ticks += run.ticks

    def _charge(self) -> _Run:
        run, left, now = self._runs[-1], max(0, self._meter.ticks_left), self.probe.clock()
        used, run.ticks_left = run.ticks_left - left, left
        run.ticks += used
        run.cost.ticks += used
        run.cost.seconds += now - self._time
        self._time = now
        return run

    def view(self, most_verbs: int) -> View:
        if not self.stretches:
            return Notice("No code ran.")
        titles, total = Titles(self._namespace), sum([stretch.ticks for stretch in self.stretches])
        ranked = sorted(self.verbs.items(), key=lambda item: -item[1].ticks)
        seconds = {routine: sum([cost.seconds for cost in verb.lines.values()]) for routine, verb in ranked}
        rows: list[list[Text]] = [
            [
                *[f"{count:>7,}" for count in (verb.ticks, verb.whole_ticks - verb.ticks, verb.calls)],
                f"{seconds[routine] * 1000:7.2f}",
                _share(verb.ticks, total),
                Span(titles.of(routine), link=link_of(routine)),
            ]
            for routine, verb in ranked[:most_verbs]
        ]
        parts: list[View] = [
            Lines([Span(f"{counted(total, 'tick')} in {sum(seconds.values()) * 1000:,.1f} ms", "strong")]),
            self._tasks(titles),
            Table([*[f"{heading:>7}" for heading in ("Ticks", "+ Calls", "Called", "ms")], "Share", "Verb"], rows),
        ]
        if rest := ranked[most_verbs:]:
            ticks = counted(sum([verb.ticks for _, verb in rest]), "tick")
            parts.append(Notice(f"{counted(len(rest), 'more verb')} used {ticks}. --top N shows more."))
        # What the user wrote is listed open, as is any verb that used a good part of the ticks.
        for place, (routine, verb) in sorted(enumerate(ranked), key=lambda item: not item[1][0].program.origin):
            is_open = (routine.program.origin and verb.whole_ticks * 20 >= total) or verb.ticks * 4 >= total > 0
            if is_open and (place < most_verbs or verb.whole_ticks * 4 >= total):
                title = Span(titles.of(routine), "strong", link_of(routine))
                parts.append(Section(title, [_listing(routine, verb, total)]))
        return Group(parts)

    def _tasks(self, titles: Titles) -> View:
        ranked = sorted(self.stretches, key=lambda stretch: -stretch.ticks / max(1, stretch.limit))
        kept = {id(stretch) for stretch in ranked[:_MOST_TASKS]}
        rows: list[list[Text]] = []
        for stretch in [stretch for stretch in self.stretches if id(stretch) in kept]:
            root = stretch.root
            title = f"{'A fork in ' if root.is_fork else ''}{titles.of(root.routine)}"
            if root.typed:
                title = f"{self._namespace.name_of(root.command[0])}> {root.typed:.80}"
            share = _share(stretch.ticks, stretch.limit)
            if stretch.ticks >= stretch.limit:
                share = share._replace(style="error")
            rows.append(
                [
                    f"{stretch.ticks:>7,}",
                    f"{stretch.limit:>7,}",
                    share,
                    title + (", resumed" if not stretch.is_first else ""),
                ]
            )
        if rest := ranked[_MOST_TASKS:]:
            rows.append([f"{sum([each.ticks for each in rest]):>7,}", "", "", Span(f"{len(rest):,} more", "dim")])
        return Table(("  Ticks", "  Limit", "Of the limit", "Task"), rows)


def _share(part: int, whole: int) -> Span:
    share = part / max(1, whole)
    return Span(f"{share:4.0%} {'█' * round(min(1, share) * _BAR)}".rstrip(), "warning" if share >= 0.25 else "")


def _listing(routine: Routine, verb: VerbCost, total: int) -> View:
    source, first = text_of(routine.program), first_line(routine.program)
    costs: dict[int, Cost] = defaultdict(Cost)
    for line, cost in verb.lines.items():
        merged = costs[line_of(Site(routine, line, None))]
        merged.runs, merged.seconds = max(merged.runs, cost.runs), merged.seconds + cost.seconds
        merged.ticks, merged.called_ticks = merged.ticks + cost.ticks, merged.called_ticks + cost.called_ticks
    margins: list[Text] = []
    for line in range(first, first + source.count("\n") + 1):
        cost = costs[line]
        called = f"+{cost.called_ticks:,}" if cost.called_ticks else ""
        text = f"{cost.ticks:>7,} {called:>8} {cost.runs:>6,} {cost.seconds * 1000:7.2f}"
        is_hot = (cost.ticks + cost.called_ticks) * 5 >= total > 0
        margins.append(Span(text if cost.runs or cost.ticks else " " * len(text), "warning" if is_hot else "dim"))
    heading = Span(f"{'Ticks':>7} {'+ Calls':>8} {'Runs':>6} {'ms':>7}", "strong")
    return Group([Lines([heading]), Listing(source, first, margins)])
