"""The Debug Adapter Protocol, as JupyterLab's visual debugger speaks it.

Requests come on the control thread. Those that read the world are run by the main thread, when it
is idle or holds a stopped task.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from logging import Logger
from queue import Empty, SimpleQueue
from typing import Any

from moo_engine.tools.debugger.breakpoints import Breakpoint, Document
from moo_engine.tools.debugger.debugger import Debugger, Editor
from moo_engine.tools.debugger.stop import Action, Stop
from moo_kernel import debug_paths
from moo_kernel.bundles import Content
from moo_kernel.debug_panes import Panes, RequestError

_THREAD = 1
_PATIENCE = 1.0  # Seconds that a request waits for the main thread, which may be in a long cell.
_POLL_SECONDS = 0.05
_ACTIONS: dict[str, Action] = {"continue": "continue", "next": "next", "stepIn": "step", "stepOut": "out"}
_CAPABILITIES = {
    "supportsConfigurationDoneRequest": True,
    "supportsConditionalBreakpoints": True,
    "supportsModulesRequest": True,
    "exceptionBreakpointFilters": [{"filter": "uncaught", "label": "Uncaught errors", "default": False}],
}
# What `Panes` answers, and what to say if the main thread is busy.
_READINGS: dict[str, tuple[str, Content | None]] = {
    "stackTrace": ("stack", {"stackFrames": []}),
    "scopes": ("scopes", {"scopes": []}),
    "variables": ("variables", {"variables": []}),
    "inspectVariables": ("cell_variables", {"variables": []}),
    "modules": ("verbs", {"modules": []}),
    "source": ("source", None),
    "evaluate": ("evaluate", None),
}


class Adapter:
    """`new_panes` is called only on the main thread, and `soon` has that thread call a function once it is idle."""

    def __init__(
        self,
        new_panes: Callable[[], Panes],
        soon: Callable[[Callable[[], None]], None],
        publish: Callable[[Content], None],
        log: Logger,
    ) -> None:
        self._new_panes, self._soon, self._publish, self._log = new_panes, soon, publish, log
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._debugger: Debugger | None = None
        self._panes: Panes | None = None
        self._breakpoints: dict[str, list[Content]] = {}  # By path.
        self._cells: dict[str, str] = {}  # Their texts, by path.
        self._is_attached = self._is_stopped = self._stops_at_errors = False
        self._action: Action | None = None
        self._sent = 0

    async def answer(self, request: Content) -> Content:
        command = request.get("command", "")
        reply = {"type": "response", "seq": self._next(), "request_seq": request.get("seq", 0), "command": command}
        try:
            return {**reply, "success": True, "body": await self._body(command, request.get("arguments") or {})}
        except RequestError as refusal:
            message = str(refusal)
        except Exception as error:  # ipykernel would leave the client with no reply.
            self._log.exception("Cannot answer the debugger's request")
            message = f"The request {command} failed: {type(error).__name__}: {error}"
        return {**reply, "success": False, "message": message, "body": {}}

    async def _body(self, command: str, arguments: Content) -> Content:
        if command in _READINGS:
            return await self._read(*_READINGS[command], arguments)
        if command in _ACTIONS:
            self._resume(_ACTIONS[command])
            return {"allThreadsContinued": True}
        match command:
            case "debugInfo":
                return self._state()
            case "initialize":
                return _CAPABILITIES
            case "threads":
                return {"threads": [{"id": _THREAD, "name": "MOO"}]}
            case "dumpCell":
                self._cells[path := debug_paths.cell_path(arguments["code"])] = arguments["code"]
                return {"sourcePath": path}
            case "setBreakpoints":
                return self._set_breakpoints(arguments["source"], arguments.get("breakpoints", []))
            case "setExceptionBreakpoints":
                self._stops_at_errors = "uncaught" in arguments.get("filters", ())
            case "attach":
                self._is_attached = True
                self._post(self._attach)
                self._announce("initialized")
            case "disconnect":
                # JupyterLab's Terminate attaches again, and leaves "Uncaught errors" ticked without saying so.
                self._is_attached, self._breakpoints = False, {}
                self._resume("continue")
                self._announce("terminated")
            case "pause":
                if self._debugger and not self._is_stopped:
                    self._debugger.pause()
            case "configurationDone":
                pass
            case _:
                raise RequestError(f"The MOO debugger has no request {command}.")
        self._configure()
        return {}

    def _state(self) -> Content:
        return {
            "isStarted": self._is_attached,
            "hashMethod": "Murmur2",
            "hashSeed": debug_paths.SEED,
            "tmpFilePrefix": debug_paths.CELLS,
            "tmpFileSuffix": debug_paths.SUFFIX,
            "breakpoints": [{"source": path, "breakpoints": marks} for path, marks in self._breakpoints.items()],
            "stoppedThreads": [_THREAD] if self._is_stopped else [],
            "richRendering": False,
            "exceptionPaths": [],
        }

    def _set_breakpoints(self, source: Content, given: list[Content]) -> Content:
        marks = [{**each, "line": int(each["line"])} for each in given]
        self._breakpoints = {path: each for path, each in {**self._breakpoints, source["path"]: marks}.items() if each}
        self._configure()
        return {"breakpoints": [{"verified": True, "line": each["line"], "source": source} for each in marks]}

    def _configure(self) -> None:
        if debugger := self._debugger:
            gutters: dict[Document, list[Breakpoint]] = {}
            for path, marks in self._breakpoints.items():
                text = self._cells.get(path) or (self._panes and self._panes.texts.get(path))
                if document := debug_paths.verb_at(path) or text:
                    found = [Breakpoint(each["line"], each.get("condition") or "") for each in marks]
                    gutters.setdefault(document, []).extend(found)
            editor = Editor(self._attend, gutters, self._stops_at_errors)
            debugger.use_editor(editor if self._is_attached else None)

    def _resume(self, action: Action) -> None:
        if self._is_stopped:
            self._is_stopped, self._action = False, action
            self._jobs.put(lambda: None)  # Wakes the main thread.

    async def _read(self, method: str, when_busy: Content | None, arguments: Content) -> Content:
        future = Future[dict[str, Any]]()

        def job() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._own_panes().answer(method, arguments))
                except Exception as error:
                    future.set_exception(error)

        self._post(job)
        with suppress(TimeoutError):
            return await asyncio.wait_for(asyncio.wrap_future(future), None if self._is_stopped else _PATIENCE)
        if when_busy is None:
            raise RequestError("A cell is running. Pause it first.")
        return when_busy

    def _post(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)
        self._soon(self._run_jobs)

    def _announce(self, event: str, **body: object) -> None:
        self._publish({"type": "event", "seq": self._next(), "event": event, "body": {"threadId": _THREAD, **body}})

    def _next(self) -> int:
        self._sent += 1
        return self._sent

    # On the main thread

    def _run_jobs(self) -> None:
        while not self._jobs.empty():
            self._jobs.get()()

    def _own_panes(self) -> Panes:

        self._panes = self._panes or self._new_panes()
        return self._panes

    def _attach(self) -> None:

        self._debugger = self._own_panes().shell.debugging()
        self._configure()

    def _attend(self, stop: Stop) -> Action:
        panes, simulation = self._own_panes(), stop.shell.namespace.simulation
        panes.show(stop)
        self._action, self._is_stopped = None, True
        self._announce("stopped", reason=stop.reason, description=stop.title, text=stop.title, allThreadsStopped=True)
        try:
            while self._action is None and self._is_attached and not simulation.interrupted:
                with suppress(Empty):
                    self._jobs.get(timeout=_POLL_SECONDS)()
        finally:
            self._is_stopped = False
            self._run_jobs()
            panes.show(None)
            self._announce("continued", allThreadsContinued=True)
        return "quit" if simulation.interrupted else self._action or "continue"
