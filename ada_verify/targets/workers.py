"""Runs tasks against a target: in this process, in worker processes, or on a Dask cluster."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import partial
from typing import Self, TypeVar

import numpy as np

from ada_verify.common.processes import process_pool
from ada_verify.common.worker_process import WorkerDied, ending_of
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.targets.cluster import Cluster
from ada_verify.targets.fresh_code import checksum
from ada_verify.targets.guard import PickledTarget, Task, guarded, load, run_task
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import RunOptions
from ada_verify.targets.watchdog import OutOfTime

T = TypeVar("T")


class Workers:
    """A context manager. However it is left, no worker outlives it.

    A task is a picklable function of the factory. Hangs, crashes and exits become an `InputError`; what the
    mechanism prints is dropped; `random` and `np.random` are seeded for each task and then restored.

    With one job, a built-in or a factory object runs in this process. A target named as `file.py:Name` or
    `module:Name` is only ever imported in another.
    """

    def __init__(self, target: Target, options: RunOptions) -> None:
        self._target, self._options = target, options
        self._phase = self._started = 0
        self._exits = ExitStack()
        self._factory: Factory | None = None
        self._callers_arithmetic = np.geterr()

    def __enter__(self) -> Self:
        target, options = self._target, self._options
        among_several = options.jobs > 1 or options.scheduler is not None
        if not among_several and target.runs_in_the_caller:
            self._factory = load(target, options.timeout)
            self._exits.callback(getattr(self._factory, "close", tuple))  # It may have started a process.
            return self
        self._pickled = PickledTarget(
            target.pickled(), options.timeout, among_several, checksum(target.folder, target.name)
        )
        if options.scheduler is None:
            self._submit, self._result = self._exits.enter_context(process_pool(options.jobs)), _result
        else:
            cluster = Cluster(options.scheduler, uuid.uuid4().hex, options.timeout)
            self._exits.callback(cluster.close)
            self._submit, self._result = cluster.submit, cluster.result
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def start_phase(self) -> None:
        """From here on, the global generators' seeds do not depend on how many tasks came before."""
        self._phase, self._started = self._phase + 1, 0

    def map(self, tasks: Iterable[Task[T]], *, deadline: float | None = None) -> Iterator[T]:
        """Each task's result, in order. Raises `OutOfTime` once `time.monotonic()` passes the deadline."""
        timeout, time_left = self._options.timeout, partial(_time_left, deadline)
        numbered = [
            (task, (self._options.seed, self._phase << 64 | self._started + index))
            for index, task in enumerate(tasks)
        ]
        self._started += len(numbered)
        if (factory := self._factory) is not None:
            for task, entropy in numbered:
                time_left()
                with np.errstate(**self._callers_arithmetic):
                    result = guarded(partial(task, factory), entropy, timeout, deadline)
                yield result
            return
        futures = [self._submit(run_task, self._pickled, *each) for each in numbered]
        try:
            for future in futures:
                yield self._result(future, time_left)
        except OutOfTime:
            for future in futures:
                future.cancel()
            raise
        except WorkerDied as death:
            # A watchdog that cannot interrupt the mechanism ends its process with status 1.
            if death.status == 1 and death.seconds > timeout:
                raise InputError(
                    f"the mechanism hung past --timeout {timeout:g}, or killed its worker process"
                ) from death
            raise InputError(f"the mechanism killed its worker process: {ending_of(death.status)}") from death


def _result(future: Future[T], time_left: Callable[[], float | None]) -> T:
    if not wait([future], time_left()).done:
        raise OutOfTime
    return future.result()


def _time_left(deadline: float | None) -> float | None:
    if deadline is None:
        return None
    if (left := deadline - time.monotonic()) <= 0:
        raise OutOfTime
    return left
