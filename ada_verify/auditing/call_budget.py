"""Every run of `audit`, `explore` and `replay` goes through one budget, which counts it and stops at a cap.

An audit has an open phase, whose schedule knows neither the cap nor the time, and then a closing phase of a
fixed share. So a run stopped by `--seconds` can be repeated exactly with some `--calls`.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from typing import Generic, Protocol, TypeVar

from ada_verify.auditing.silence import SilenceWatch
from ada_verify.game.contract import Factory
from ada_verify.game.outcomes import Usage
from ada_verify.stats.seeds import Purpose, Seed

T = TypeVar("T")

MAX_CALLS = 10**12


@dataclass(frozen=True)
class Job(Generic[T]):
    """A picklable task that makes at most `cost` calls, as the given analyst."""

    task: Callable[[Factory], tuple[T, Usage]]
    cost: int
    analyst: Hashable


class Runner(Protocol):
    def __call__(self, tasks: list[Callable[[Factory], T]], /) -> Iterator[T]: ...


class CallsSpent(Exception):
    """The next job does not fit under the cap."""


class CallBudget:
    def __init__(
        self, runner: Runner, *, cap: int, rounds: int, seed: int, on_charge: Callable[[int], object]
    ) -> None:
        self.runner, self.cap, self._seed, self._on_charge = runner, cap, seed, on_charge
        self._serials = count(1)
        self.watch = SilenceWatch(rounds)
        self.charged = 0

    @property
    def usage(self) -> Usage:
        return self.watch.usage

    def fresh_seed(self, purpose: Purpose) -> Seed:
        return self._seed, purpose, next(self._serials)

    def seed_outside_the_series(self, index: int) -> Seed:
        """A seed for search that `fresh_seed` never gives, since its serial numbers start from 1."""
        return self._seed, Purpose.SEARCH, 0, index

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        """Each job's result, in order, for as long as they fit. Then it raises `CallsSpent`."""
        totals = accumulate(job.cost for job in jobs)
        fitting = [job for job, total in zip(jobs, totals, strict=True) if self.charged + total <= self.cap]
        for job, (result, usage) in zip(fitting, self.runner([job.task for job in fitting]), strict=True):
            self.charged += job.cost
            self._on_charge(job.cost)
            self.watch.add(usage, job.analyst)
            yield result
        if len(fitting) < len(jobs):
            raise CallsSpent
