"""The kernel's side of players' terminals. A line that is typed in one runs as a cell of one line would."""

from __future__ import annotations

import re
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from itertools import count
from time import gmtime, strftime

from moo_engine.shell.assistance import complete
from moo_engine.shell.magics.players import keep_play
from moo_engine.shell.shell import CellReply, Shell
from moo_engine.shell.workbench import workbench_of
from moo_engine.syntax.cells import cell_lines
from moo_engine.syntax.line_forms import NAMED_LINE
from moo_engine.views import data as v
from moo_engine.views.errors import CellError, ShellError
from moo_kernel.bundles import Content
from moo_kernel.comms import Comms
from moo_kernel.markup import said_html, to_html
from moo_kernel.notebook import Notebook

SCROLLBACK = 500  # Entries that each terminal keeps.
# How LambdaCore and its heirs ask a client to edit something. The text follows, and then a period.
_LOCAL_EDIT = re.compile(r"#\$# edit name: (.*?) upload: (.*)")


class TerminalPanels:
    """`run` runs a cell on the shell, and tells the panels."""

    def __init__(self, shell: Shell, notebook: Notebook, comms: Comms, run: Callable[[str], CellReply]) -> None:
        self._shell, self._notebook, self._comms, self._run = shell, notebook, comms, run
        self._screens: dict[str, deque[Content]] = defaultdict(lambda: deque(maxlen=SCROLLBACK))
        self._edits: dict[str, Content] = {}  # Those whose text is still arriving.
        self._numbers, self._lock = count(1), threading.RLock()
        self._is_wanted = False  # Until a terminal has opened, cells pay nothing for them.
        self._world = ""  # The token of the one that the screens are from.
        self._latest = ""  # Who last typed, or saw a traceback: an explanation goes to them.
        comms.methods |= {
            "screens": self.screens, "status": self.status, "type": self.type, "wait": self.wait,
            "connect": self.connect, "complete": self.complete, "keep": self.keep, "forget": self.forget,
        }  # fmt: skip
        notebook.listeners.append(self._overhear)

    def screens(self, names: list[str]) -> list[Content]:
        self._is_wanted = True
        with self._lock:
            self._follow_world()
            return [entry for name in names for entry in self._screens[name.lower()]]

    def status(self) -> Content:
        shell = self._shell
        with shell.session.exclusive():
            namespace, server = shell.namespace, shell.session.server
            wakes = [task.wakes for task in server.scheduler.all() if task.wakes is not None]
            tasks = workbench_of(server).adapt(namespace.magics()["tasks"]).function(shell)
            return {
                "players": {name.lower(): self._player(name) for name in namespace.players()},
                "time": strftime("%Y-%m-%d %H:%M:%S", gmtime(server.now())),
                "isSimulated": server.clock.simulated,
                "nextTask": max(0, min(wakes) - server.now()) if wakes else None,
                "taskCount": len(server.scheduler),
                "tasks": to_html(tasks),
                "steps": len(shell.conversation.recording.steps),
            }

    def type(self, who: str, text: str) -> Content:
        """Several lines are typed one after another, as when they are pasted."""
        with self._shell.session.exclusive():
            label = self._shell.namespace.connection(who).label
        return self._play(label, "\n".join([f"{label}> {line}" for line in cell_lines(text)]))

    def wait(self, who: str, seconds: float) -> Content:
        return self._play(who, f"%wait {float(seconds):f}")

    def connect(self, who: str) -> Content:
        if not NAMED_LINE.fullmatch(f"{who}>"):
            raise ShellError(f"{who} cannot be a player's name.")
        return self._play(who, f"%connect {who}")

    def complete(self, who: str, text: str) -> Content:
        """What may replace the end of `text`, from `start` on."""
        line = f"{who}> {text}"
        start, _, items = complete(self._shell, line, len(line))
        return {"start": max(0, start - len(who) - 2), "matches": [item.text for item in items]}

    def keep(self, as_test: bool) -> Content:
        with self._shell.session.exclusive():
            text, was_taken_back = keep_play(self._shell, as_test)
        self._run("")  # Stores the world, and tells the panels.
        note = f"Kept as a {'test' if as_test else 'cell'}, and " + (
            "taken back." if was_taken_back else "not taken back: the world has changed in other ways since."
        )
        for who in [*self._screens]:
            self._add(who, [{"kind": "rule", "html": to_html(v.Notice(note))}])
        return {"text": text, "run": was_taken_back}

    def forget(self) -> Content:
        self._shell.conversation.recording.clear()
        return self.status()

    def _player(self, name: str) -> Content:
        namespace = self._shell.namespace
        connection = namespace.connection(name)
        record = namespace.db.objects.get(connection.player)
        return {
            "voice": self._shell.conversation.voice(name),
            "isPrompted": namespace.simulation.is_prompting(connection),
            "place": v.visible(namespace.name_of(record.location)) if record else "",
        }

    def _play(self, who: str, cell: str) -> Content:
        recording = self._shell.conversation.recording
        was_on, recording.is_on, self._latest, self._is_wanted = recording.is_on, True, who, True
        try:
            with self._notebook.diverted(self._show):
                failure = self._run(cell).failure
        finally:
            recording.is_on = was_on
        if failure:
            raise CellError(failure)
        return self.status()

    def _overhear(self, view: v.View) -> None:
        if isinstance(view, v.Terminals):
            self._is_wanted = True
        elif isinstance(view, v.Transcript) and self._is_wanted:
            self._show(view)

    def _show(self, view: v.View) -> None:
        if isinstance(view, v.Transcript):
            heard: dict[str, list[v.Said]] = defaultdict(list)
            for said in view.lines:
                heard[said.who].append(said)
                self._latest = said.who if said.kind in ("typed", "traceback") else self._latest
            for who, lines in heard.items():
                self._add(who, [entry for said in lines[-SCROLLBACK:] if (entry := self._entry(said))])
        elif not (isinstance(view, v.Notice) and view.style == "dim"):  # Reminders of what the terminals show anyway.
            self._add(self._latest, [{"kind": "view", "html": to_html(view)}])

    def _entry(self, said: v.Said) -> Content | None:
        if said.kind == "typed":
            self._edits.pop(said.who, None)
        elif edit := self._edits.get(said.who):
            if said.text == ".":
                return self._edits.pop(said.who)
            edit["lines"].append(said.text.removeprefix(".") if said.text.startswith("..") else said.text)
            return None
        elif asked := _LOCAL_EDIT.fullmatch(said.text):
            self._edits[said.who] = {"kind": "edit", "title": v.visible(asked[1]), "upload": asked[2], "lines": []}
            return None
        elif said.text.startswith("#$#"):  # Meant for a client, and not for its user.
            return None
        return {"kind": said.kind, "html": said_html(said)}

    def _follow_world(self) -> None:
        if self._world != (token := self._shell.session.token):
            self._world = token
            self._screens.clear()
            self._comms.tell("cleared")

    def _add(self, who: str, entries: list[Content]) -> None:
        with self._lock:
            self._follow_world()
            entries = [{**entry, "who": who.lower(), "number": next(self._numbers)} for entry in entries]
            self._screens[who.lower()] += entries
            self._comms.tell("entries", entries=entries)
