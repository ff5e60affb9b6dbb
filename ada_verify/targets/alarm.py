"""Shares the process's one alarm clock with whoever had set it, such as pytest-timeout."""

import signal
import time
from collections.abc import Callable
from types import FrameType

# An alarm that is already due is set this many seconds ahead, because 0 would cancel it.
_AT_ONCE = 1e-6


class BorrowedAlarm:
    """Within the block, `tick` is called every `period` seconds. The owner's alarm keeps its due time."""

    def __init__(self, tick: Callable[[int, FrameType | None], None], period: float) -> None:
        self._tick, self._period = tick, period

    def __enter__(self) -> None:
        delay, self._interval = signal.setitimer(signal.ITIMER_REAL, 0)
        self._due = time.monotonic() + delay if delay else None
        self._handler = signal.signal(signal.SIGALRM, self._tick) or signal.SIG_DFL
        signal.setitimer(signal.ITIMER_REAL, self._period, self._period)

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, self._handler)
        if self._due is not None:
            signal.setitimer(signal.ITIMER_REAL, max(self._due - time.monotonic(), _AT_ONCE), self._interval)

    def ring_if_due(self) -> None:
        """Deliver the owner's alarm. Its handler gets the clock back meanwhile, as it may set it again."""
        if self._due is None or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._interval if self._interval else None
        self.__exit__()
        try:
            signal.raise_signal(signal.SIGALRM)
        finally:
            self.__enter__()
