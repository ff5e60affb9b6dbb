"""Notices a call into a mechanism that does not return, at no cost to the calls that do."""

import ctypes
import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from types import FrameType
from typing import Any, TextIO, TypeVar

from ada_verify.errors import InputError
from ada_verify.targets.alarm import BorrowedAlarm

T = TypeVar("T")

# The stack is looked at this many seconds apart.
_TICK = 0.1
# How long after the timeout a process is ended, if the mechanism cannot be interrupted.
GRACE = 2.0


class OutOfTime(Exception):
    """The run's deadline has passed. The work in hand is dropped."""


class Interrupt(BaseException):
    """Passes through a mechanism's `except Exception`."""


class Watchdog:
    """Looks at the stack now and then. The same frame of foreign code for `timeout` seconds is a hang.

    Given a `last_resort` stream, it ends the whole process when even native code does not come back.
    An alarm that the caller had set still rings on time, and what its handler raises reaches the caller.
    """

    def __init__(
        self, timeout: float, deadline: float | None = None, last_resort: TextIO | None = None
    ) -> None:
        self._timeout, self._deadline, self._last_resort = timeout, deadline, last_resort
        self._call: FrameType | None = None
        self._since = 0.0
        self._verdict: BaseException | None = None

    def run(self, work: Callable[[], T]) -> T:
        has_alarm = threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer")
        self._postpone_last_resort()
        try:
            result = self._under_alarm(work) if has_alarm else self._in_thread(work)
        except Interrupt:
            pass
        finally:
            # The frame keeps its callers' arrays alive, in a cycle through this object.
            self._call = None
            if self._last_resort:
                faulthandler.cancel_dump_traceback_later()
        if self._verdict:
            raise self._verdict
        return result

    def _under_alarm(self, work: Callable[[], T]) -> T:
        def tick(_signal: int, frame: FrameType | None) -> None:
            if _is_watched(frame):
                try:
                    alarm.ring_if_due()
                except BaseException as error:
                    # Raised here, it would be taken for the mechanism's own exception.
                    self._verdict = error
                if self._should_stop(frame):
                    raise Interrupt

        alarm = BorrowedAlarm(tick, _TICK)
        with alarm:
            return _watched(work)

    def _in_thread(self, work: Callable[[], T]) -> T:
        """Signals reach only the main thread, so elsewhere the work gets a thread that can be left behind."""
        outcome, thread = in_background(lambda: _watched(work))
        while not wait([outcome], _TICK).done:
            if thread.ident and self._should_stop(sys._current_frames().get(thread.ident)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident), ctypes.py_object(Interrupt)
                )
                raise Interrupt
        return outcome.result()

    def _should_stop(self, frame: FrameType | None) -> bool:
        call, now = None, time.monotonic()
        while frame and frame.f_code is not _watched.__code__:
            if not frame.f_globals.get("__name__", "").startswith("ada_verify."):
                call = frame
            frame = frame.f_back
        if frame is None:
            return False
        if self._verdict is None:
            if self._deadline is not None and now > self._deadline:
                self._verdict = OutOfTime()
            elif call is None or call is not self._call:
                self._call, self._since = call, now
                self._postpone_last_resort()
            elif now - self._since > self._timeout:
                self._verdict = InputError(
                    f"the mechanism hangs: {_described(call)} did not return within {self._timeout:g} s; "
                    "if it is only slow, raise --timeout"
                )
        return self._verdict is not None

    def _postpone_last_resort(self) -> None:
        if self._last_resort:
            faulthandler.dump_traceback_later(self._timeout + GRACE, file=self._last_resort, exit=True)


def in_background(work: Callable[[], T]) -> tuple[Future[T], threading.Thread]:
    """Unlike an executor's, this thread does not keep the process alive."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return outcome, thread


def _watched(work: Callable[[], T]) -> T:
    """Marks the place in the stack above which the watched code runs."""
    return work()


def _is_watched(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not _watched.__code__:
        frame = frame.f_back
    return frame is not None


def _described(call: Any) -> str:
    return "its import" if "importlib" in call.f_code.co_filename else f"{call.f_code.co_qualname}()"
