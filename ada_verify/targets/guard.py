"""What surrounds each task, in whichever process it runs."""

import atexit
import os
import random
import reprlib
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import TextIO, TypeAlias, TypeVar

import numpy as np

from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.targets.fresh_code import checksum, import_from_source
from ada_verify.targets.loading import Target, unpickled_target
from ada_verify.targets.reseeding import generators, reseed_new
from ada_verify.targets.watchdog import Interrupt, Watchdog

T = TypeVar("T")
Task: TypeAlias = Callable[[Factory], T]

# An import may take this many seconds beyond the timeout, since a large library loads slowly.
IMPORT_ALLOWANCE = 15.0
# Looking for new generators is slow, so it is done after only this many tasks. One would be too few, since
# the first task may be an empty one that just waits for the import.
_TASKS_WATCHED = 2
# The global generators and stdout belong to a whole process, so its tasks take turns.
_TURN = threading.RLock()
_in_own_worker = False


@dataclass(frozen=True)
class PickledTarget:
    """A pickled `Target` on its way to a worker process, which serves no other."""

    target: bytes
    timeout: float
    among_several: bool
    checksum: int | None


def guarded(
    work: Callable[[], T], entropy: tuple[int, ...], timeout: float, deadline: float | None = None
) -> T:
    """Do the work in silence, with the global generators seeded for it alone, and under a watchdog."""
    with (
        _TURN,
        _seeded_globals(entropy),
        redirect_stdout(_nowhere()),
        warnings.catch_warnings(action="ignore"),
    ):
        watchdog = Watchdog(timeout, deadline, _nowhere() if _in_own_worker else None)
        return watchdog.run(partial(_without_exits, work))


def _without_exits(work: Callable[[], T]) -> T:
    try:
        return work()
    except SystemExit as error:
        raise InputError(
            f"the mechanism tried to end the process, with sys.exit({reprlib.repr(error.code)})"
        ) from None
    except (Exception, KeyboardInterrupt, Interrupt):
        raise
    except BaseException as error:
        raise InputError(
            f"the mechanism raised {type(error).__name__}; only a subclass of Exception is an outcome"
        ) from error


def usual_arithmetic() -> np.errstate:
    """NumPy's defaults, for our own sums, whatever a mechanism has asked of `np.seterr` for its own."""
    return np.errstate(all="warn", under="ignore")


def load(target: Target, timeout: float) -> Factory:
    return guarded(target.load, (0,), timeout + IMPORT_ALLOWANCE)


def run_task(pickled: PickledTarget, task: Task[T], entropy: tuple[int, ...]) -> T:
    """What a worker process does with a task."""
    factory, serials = _unpacked(pickled)
    attempt = partial(guarded, lambda: task(factory), entropy, pickled.timeout)
    if not pickled.among_several or next(serials) >= _TASKS_WATCHED:
        return attempt()
    before = generators()
    result = attempt()
    # With a generator made on first use, that attempt had the same draws as other workers' first.
    return attempt() if reseed_new(before) else result


@cache
def _unpacked(pickled: PickledTarget) -> tuple[Factory, Iterator[int]]:
    """The factory, and a counter for the tasks that this process runs on it."""
    global _in_own_worker
    _in_own_worker = True
    os.dup2(_nowhere().fileno(), 1)
    import_from_source()
    before = generators() if pickled.among_several else {}
    target = unpickled_target(pickled.target)
    if len({pickled.checksum, checksum(target.folder, target.name)} - {None}) > 1:
        raise InputError(f"a worker has another version of {target.name}; give all workers the same files")
    factory = load(target, pickled.timeout)
    if pickled.among_several:
        reseed_new(before)
    return factory, count()


def seed_globals(entropy: tuple[int, ...]) -> None:
    """Seeds `random` and `np.random`. Within a task, they are restored when it ends."""
    words = np.random.SeedSequence(entropy, spawn_key=(0x610B,)).generate_state(8)
    random.seed(words[:4].tobytes())
    np.random.seed(words[4:])


@contextmanager
def _seeded_globals(entropy: tuple[int, ...]) -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    seed_globals(entropy)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@cache
def _nowhere() -> TextIO:
    """It stays open until exit, since a mechanism may keep the stdout that it found, as a logger does."""
    stream = Path(os.devnull).open("w", encoding="utf-8", errors="ignore")  # noqa: SIM115
    atexit.register(stream.close)
    return stream
