"""A pool of worker processes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import LifoQueue
from typing import Any, TypeAlias, TypeVar

from ada_verify.common.worker_process import WorkerProcess

T = TypeVar("T")
Submit: TypeAlias = Callable[..., Future[Any]]


@contextmanager
def process_pool(jobs: int) -> Iterator[Submit]:
    """Gives the pool's `submit`. However the block is left, the workers are killed."""
    idle: LifoQueue[WorkerProcess] = LifoQueue()

    def on_an_idle_worker(*call: Any) -> Any:
        worker = idle.get()
        try:
            return worker.call(*call)
        finally:
            idle.put(worker)

    # The stack unwinds in reverse: waiting calls are dropped, the workers are killed, which ends the threads
    # that wait for them, and only then are the pipes closed.
    with ExitStack() as closing:
        workers = []
        for _ in range(jobs):
            workers.append(worker := WorkerProcess())
            closing.callback(worker.close)
        threads = closing.enter_context(ThreadPoolExecutor(jobs))
        for worker in workers:
            closing.callback(worker.kill)
            idle.put(worker)
        closing.callback(threads.shutdown, wait=False, cancel_futures=True)
        yield partial(threads.submit, on_an_idle_worker)


def in_parallel(tasks: Sequence[Callable[[], T]], jobs: int) -> Iterator[tuple[int, T]]:
    """Each task's position and result, as it finishes. One job runs them in this process."""
    if (jobs := min(jobs, len(tasks))) <= 1:
        yield from enumerate(task() for task in tasks)
        return
    with process_pool(jobs) as submit:
        positions = {submit(task): position for position, task in enumerate(tasks)}
        for future in as_completed(positions):
            yield positions[future], future.result()
