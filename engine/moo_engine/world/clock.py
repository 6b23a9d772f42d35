"""A world's time: the real time, or a simulated one that moves only when told to."""

from __future__ import annotations

import time


class Clock:
    def __init__(self, simulated: bool = True) -> None:
        self.stopped_at: float | None = float(int(time.time())) if simulated else None

    @property
    def simulated(self) -> bool:
        return self.stopped_at is not None

    def now(self) -> float:
        """Seconds since 1970."""
        return time.time() if self.stopped_at is None else self.stopped_at
