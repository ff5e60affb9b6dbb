"""Runs tasks against a target: in this process, in joblib's worker processes, or on a Dask cluster."""

import inspect
import pickle
import re
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from ada_verify.common.processes import process_pool
from ada_verify.errors import InputError, described
from ada_verify.game.contract import Factory
from ada_verify.targets.fresh_code import checksum
from ada_verify.targets.guard import PickledTarget, Task, become_worker, guarded, load, release, run_task
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import RunOptions
from ada_verify.targets.watchdog import GRACE, OutOfTime, in_background

T = TypeVar("T")

_POLL = 1.0


class Workers:
    """A context manager. However it is left, no worker outlives it.

    A task is a picklable function of the factory. Hangs, crashes and exits become an `InputError`; what the
    mechanism prints is dropped; `random` and `np.random` are seeded for each task and then restored.

    With one job, a built-in or a factory object runs in this process. A target named as `file.py:Name` or
    `module:Name` is only ever imported in a worker.
    """

    def __init__(self, target: Target, options: RunOptions) -> None:
        self._target, self._scheduler = target, options.scheduler
        self._seed, self._jobs, self._timeout = options.seed, options.jobs, options.timeout
        self._phase = self._started = 0
        self._exits = ExitStack()
        self._factory: Factory | None = None
        self._callers_arithmetic = np.geterr()

    def __enter__(self) -> Self:
        target = self._target
        if self._jobs == 1 and self._scheduler is None and target.runs_in_the_caller:
            self._factory = load(target, self._timeout)
            self._exits.callback(getattr(self._factory, "close", tuple))  # It may have started a process.
            return self
        on_cluster = self._scheduler is not None
        self._pickled = PickledTarget(
            _pickled(target),
            uuid.uuid4().hex,
            self._timeout,
            among_several=self._jobs > 1 or on_cluster,
            on_cluster=on_cluster,
            checksum=checksum(target.folder, target.name),
        )
        with self._exits:
            self._submit = self._start_processes() if self._scheduler is None else self._join_cluster()
            self._exits = self._exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def start_phase(self) -> None:
        """From here on, the global generators' seeds do not depend on how many tasks came before."""
        self._phase, self._started = self._phase + 1, 0

    def map(self, tasks: Iterable[Task[T]], *, deadline: float | None = None) -> Iterator[T]:
        """Each task's result, in order. Raises `OutOfTime` once `time.monotonic()` passes the deadline."""
        numbered = [
            (task, (self._seed, self._phase << 64 | self._started + index))
            for index, task in enumerate(tasks)
        ]
        self._started += len(numbered)
        if (factory := self._factory) is not None:
            for task, entropy in numbered:
                _time_left(deadline)
                with np.errstate(**self._callers_arithmetic):
                    result = guarded(partial(task, factory), entropy, self._timeout, deadline)
                yield result
            return
        waiting_since, futures = time.monotonic(), []
        try:
            futures = [self._submit(run_task, self._pickled, *each) for each in numbered]
            for future in futures:
                yield self._result(future, deadline)
                waiting_since = time.monotonic()
        except (TimeoutError, OutOfTime):
            for future in futures:
                future.cancel()
            raise OutOfTime from None
        except self._death as error:
            raise self._died(error, time.monotonic() - waiting_since) from error

    def _result(self, future: Any, deadline: float | None) -> Any:
        """A cluster with no workers would keep a task waiting for ever."""
        if self._scheduler is None:
            return future.result(timeout=_time_left(deadline))
        try:
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=min(_time_left(deadline) or _POLL, _POLL))
                if not _within(self._timeout, self._client.nthreads):
                    _within(self._timeout, partial(self._client.wait_for_workers, 1, timeout=self._timeout))
        except (OSError, CancelledError) as error:
            raise InputError(
                f"the Dask cluster at {self._scheduler} has lost its workers or its scheduler, "
                f"and none came back within --timeout {self._timeout:g}"
            ) from error

    def _start_processes(self) -> Any:
        from joblib.externals.loky import BrokenProcessPool

        self._death = BrokenProcessPool
        return self._exits.enter_context(process_pool(self._jobs, become_worker))

    def _join_cluster(self) -> Any:
        try:
            import distributed
        except ImportError as error:
            raise InputError("--scheduler needs Dask: install ada-verify with its [dask] extra") from error
        self._death = distributed.KilledWorker
        try:
            # Dask's own timeout does not cover a port that accepts the connection and then says nothing.
            connect = partial(
                distributed.Client, self._scheduler, timeout=self._timeout, set_as_default=False
            )
            client = _within(self._timeout + GRACE, connect)
            self._client = client
            self._exits.callback(client.close)
            self._exits.callback(self._release)
            client.wait_for_workers(1, timeout=self._timeout)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot use the Dask scheduler at {self._scheduler}: {error}") from error
        return partial(client.submit, pure=False)

    def _release(self) -> None:
        with suppress(Exception):  # The cluster may be gone, and the result stands.
            _within(GRACE, partial(self._client.run, release, self._pickled.token, on_error="ignore"))

    def _died(self, error: Exception, waited: float) -> InputError:
        status = f" ({found[1]})" if (found := re.search(r"exit codes .* are \{(.*)\}", str(error))) else ""
        if waited > self._timeout + GRACE / 2:
            return InputError(
                f"the mechanism hung past --timeout {self._timeout:g}, or killed its worker{status}"
            )
        return InputError(f"the mechanism killed its worker process{status}")


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    outcome, _ = in_background(work)
    if not wait([outcome], seconds).done:
        raise TimeoutError(f"no reply within {seconds:g} s")
    return outcome.result()


def _time_left(deadline: float | None) -> float | None:
    if deadline is None:
        return None
    if (left := deadline - time.monotonic()) <= 0:
        raise OutOfTime
    return left


def _pickled(target: Target) -> bytes:
    """A factory from a test file or a script travels by value, since a worker may be unable to import it."""
    import cloudpickle

    module = inspect.getmodule(getattr(target.source, "func", target.source))
    file = getattr(module, "__file__", None)
    with ExitStack() as cleanup:
        if module and file and "site-packages" not in file and not module.__name__.startswith("ada_verify"):
            cloudpickle.register_pickle_by_value(module)
            cleanup.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(target))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"cannot send {target.name} to a worker ({described(error)}); use one job"
            ) from error
