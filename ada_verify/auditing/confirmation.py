"""Where verdicts come from: an analyst and an event, counted on runs made after they were chosen.

Each confirmation has its own share of the false-alarm budget, and its bound holds however long it goes on.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import ClaimResult
from ada_verify.auditing.schedule import job_sizes
from ada_verify.stats.seeds import Purpose


@dataclass(frozen=True)
class Doubt:
    """Runs that point to a violation, but do not certify one.

    A `clear` doubt is one that correct code hardly ever raises, and it stands in the way of a pass. Any other
    is only worth more runs. About `calls` more would certify the violation, if it is as large as it looks.
    `calls_worth_making` may be fewer, if those could already dispel the doubt.
    """

    evidence: str
    clear: bool
    calls: float
    calls_worth_making: float


class Confirmation(ABC):
    """A trial is a pair of runs, one on each sample, or for accuracy a single run. It makes `cost` calls."""

    evidence: Any
    cost: int

    def __init__(
        self, call_budget: CallBudget, scale: int, promise: Promise, false_alarm: float, purpose: Purpose
    ) -> None:
        self._call_budget, self._scale, self._promise = call_budget, scale, promise
        self._false_alarm, self._purpose = false_alarm, purpose
        self.trials = 0
        self._highest, self._bounded_at = 0.0, 0

    @property
    def calls(self) -> int:
        return self.trials * self.cost

    @property
    def violated(self) -> bool:
        return self.lower_bound() > self._promise.claimed

    @property
    @abstractmethod
    def settled(self) -> bool:
        """Whether it could have broken the claim by now, and plainly never will."""

    def extend(self, calls: float) -> None:
        """Make about this many more calls, and one trial at least."""
        self._run(job_sizes(max(1, int(calls / self.cost)), self.cost, self._scale))

    @abstractmethod
    def _run(self, sizes: list[int]) -> None: ...

    def lower_bound(self) -> float:
        """The highest bound so far. All of them hold at once, so further runs never undo a violation."""
        if self._bounded_at != self.trials:
            self._highest, self._bounded_at = max(self._highest, self._present_bound()), self.trials
        return self._highest

    @abstractmethod
    def _present_bound(self) -> float: ...

    @abstractmethod
    def detectable(self) -> float:
        """The bound that the trials so far would give if each had gone as badly as it can."""

    def doubt(self) -> Doubt | None:
        return None

    def catchable(self) -> float:
        """An estimate of the value that this one event would have to show, to be caught in as many runs."""
        return self.detectable()

    @abstractmethod
    def outlook(self, calls: float) -> float:
        """A guess at the bound after this many more calls. It only decides where calls are spent."""

    @abstractmethod
    def described(self, result: ClaimResult) -> ClaimResult:
        """The result, with the fields that tell what was done and seen here."""
