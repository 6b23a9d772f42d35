"""The part of the COOL server that its threads, links and connections stand on."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from moo_engine.languages.cool.config import CoolConfig
from moo_engine.languages.cool.messages import Message
from moo_engine.languages.cool.objects import Objects
from moo_engine.languages.cool.task import CoolTask
from moo_engine.languages.cool.waiting import Await, Thread
from moo_engine.runtime.frames import Continuation
from moo_engine.runtime.task import Failed, Returned
from moo_engine.world.server import Server


class ThreadHost(Server):
    config: CoolConfig
    objects: Objects
    task: CoolTask

    @abstractmethod
    def conclude(self, thread: Thread, outcome: Returned | Failed) -> None:
        """Tell whoever waits for a thread how it ended."""

    @abstractmethod
    def send_remote(self, message: Message, continuation: Continuation) -> Await: ...

    @abstractmethod
    def resend_remote(self, detail: list[Any]) -> Await | None: ...
