"""Runs tasks on a Dask cluster.

A Dask worker hands each task to a process of its own, which lasts for one audit. So a target that crashes or
hangs costs the cluster no worker, and every audit imports the code as it now is on disk.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from functools import partial
from typing import Any

from ada_verify.common.worker_process import WorkerProcess
from ada_verify.errors import InputError
from ada_verify.targets.watchdog import GRACE, in_background

# A wait for a result is broken off after this many seconds, to see whether the cluster still has workers.
_POLL_SECONDS = 1.0
# A process that has had no task for this many seconds belongs to an audit that ended without saying so.
_ABANDONED_SECONDS = 600

# On a Dask worker: the process of each audit and thread, and the time since which it has been idle.
_processes: dict[tuple[str, int], WorkerProcess] = {}
_idle_since: dict[tuple[str, int], float] = {}
# The audits that have lately ended. A task of theirs may still arrive, and must start no process.
_ended: deque[str] = deque(maxlen=1000)
_LOCK = threading.Lock()


class Cluster:
    """A connection to the scheduler at `address`, for the audit that `token` names."""

    def __init__(self, address: str, token: str, timeout: float) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError("--scheduler needs Dask: install ada-verify with its [dask] extra") from error
        self._address, self._token, self._timeout = address, token, timeout
        self._losses = OSError, CancelledError, distributed.KilledWorker
        self._client: Any = None
        try:
            # Dask's own timeout does not cover a port that accepts the connection and then says nothing.
            connect = partial(distributed.Client, address, timeout=timeout, set_as_default=False)
            self._client = _within(timeout + GRACE, connect)
            self._client.wait_for_workers(1, timeout=timeout)
        except (OSError, ValueError) as error:
            self.close()
            raise InputError(f"cannot use the Dask scheduler at {address}: {error}") from error

    def submit(self, *call: Any) -> Any:
        return self._client.submit(_in_own_process, self._token, *call, pure=False)

    def result(self, future: Any, time_left: Callable[[], float | None]) -> Any:
        """Wait for a task. Without these checks, a cluster with no workers would keep it waiting for ever."""
        try:
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=min(time_left() or _POLL_SECONDS, _POLL_SECONDS))
                if not _within(self._timeout, self._client.nthreads):
                    _within(self._timeout, partial(self._client.wait_for_workers, 1, timeout=self._timeout))
        except self._losses as error:
            raise InputError(
                f"the Dask cluster at {self._address} has lost its workers or its scheduler, "
                f"and none came back within --timeout {self._timeout:g}"
            ) from error

    def close(self) -> None:
        if self._client is not None:
            with suppress(Exception):  # The cluster may be gone, and the result stands.
                _within(GRACE, partial(self._client.run, _end_processes, self._token, on_error="ignore"))
            self._client.close()


def _in_own_process(token: str, *call: Any) -> Any:
    key = token, threading.get_ident()
    with _LOCK:
        if token in _ended:
            return None
        _idle_since.pop(key, None)
        for other, since in list(_idle_since.items()):
            if time.monotonic() - since > _ABANDONED_SECONDS:
                _forget(other)
        if key not in _processes:
            _processes[key] = WorkerProcess()
        process = _processes[key]
    try:
        return process.call(*call)
    finally:
        with _LOCK:
            _idle_since[key] = time.monotonic()
            if token in _ended:
                _forget(key)


def _end_processes(token: str) -> None:
    """A process that is still at work is only killed, and the thread that waits for it clears it away."""
    with _LOCK:
        _ended.append(token)
        for key in [key for key in _processes if key[0] == token]:
            _processes[key].kill()
            if key in _idle_since:
                _forget(key)


def _forget(key: tuple[str, int]) -> None:
    del _idle_since[key]
    _processes.pop(key).close()


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    outcome, _ = in_background(work)
    if not wait([outcome], seconds).done:
        raise TimeoutError(f"no reply within {seconds:g} s")
    return outcome.result()
