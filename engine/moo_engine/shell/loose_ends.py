"""What a cell leaves going on: open prompts, new waiting tasks and hidden type names."""

from __future__ import annotations

from moo_engine.shell.session import Moment, Session
from moo_engine.shell.views import Notice


def duration(seconds: float) -> str:
    for unit, size in ("days", 86_400), ("hours", 3600), ("minutes", 60):
        if seconds >= 3 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{round(seconds, 1):g} second{'s' * (round(seconds, 1) != 1)}"


def loose_ends(session: Session, before: Moment, typists: set[str]) -> list[Notice]:
    simulation, scheduler, notices = session.simulation, session.server.scheduler, []
    for name in session.players():
        if name in typists and simulation.is_prompting(session.connection(name)):
            notices.append(Notice(f"{name} is being asked for input. Answer with {name}> TEXT"))
    earlier = before.snapshot.scheduler if before.session is session else session.opening.snapshot.scheduler
    new = [task for task in scheduler.all() if task.kind != "reading" and not earlier.find(task.id)]
    if new and simulation.chain_was_cut:
        notices.append(
            Notice("Tasks keep starting others with no delay, so the cell left them. %tasks lists them.", "warning")
        )
    elif new:
        wakes = [task.wakes - session.server.now() for task in new if task.wakes is not None]
        when = f"due in {duration(max(0, min(wakes)))}" if wakes else "until resume() is called"
        count = "1 new task is waiting," if len(new) == 1 else f"{len(new):,} new tasks are waiting, the first"
        notices.append(
            Notice(f"{count} {when}." + " %wait moves the clock." * bool(wakes and session.server.clock.simulated))
        )
    for name, number in session.server.dialect.syntax.constants.items():
        key = name.lower()
        if key not in before.variables and session.variables.get(key, number) != number:
            text = f"{key} is also MOO's constant {name}, so cells that use {name} will now get your value."
            notices.append(Notice(f"{text} Another name is safer.", "warning"))
    return notices
