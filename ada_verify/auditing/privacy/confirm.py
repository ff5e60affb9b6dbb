"""The test on which every violation of a privacy claim rests.

It plays fresh paired runs on two true neighbours, counts each by an event that was fixed before it was made,
and turns the counts into a lower bound. `rival.py` decides how many runs to make and which event to count
next. Those choices can make the bound weak, but they cannot make it wrong.
"""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, final

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.confirmation import Confirmation
from ada_verify.auditing.events.distinguishers import Condition, Counts, Distinguisher, largest_certifiable
from ada_verify.auditing.privacy.jobs import pair_job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.promises import Promise
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.divergences import mu_lower_bound
from ada_verify.stats.seeds import Purpose


@dataclass
class _Test:
    """A share of the false-alarm budget, and the tally of the runs that were made after it was taken.

    A bound on mu needs to know the tangent that was in force for each run, so there is a tally for each.
    """

    false_alarm: float
    tallies: dict[float, Counts] = field(default_factory=dict)


class PrivacyConfirmation(Confirmation):
    def __init__(
        self,
        neighbourhood: Neighbourhood[Any],
        pair: Hashable,
        distinguisher: Distinguisher,
        call_budget: CallBudget,
        promise: Promise,
        false_alarm: float,
        purpose: Purpose,
    ) -> None:
        super().__init__(call_budget, neighbourhood.scale, promise, false_alarm, purpose)
        neighbourhood.require_neighbours(pair)
        self._neighbourhood, self.pair, self._distinguisher = neighbourhood, pair, distinguisher
        self.cost = neighbourhood.cost(pair)
        self._tests = [_Test(false_alarm)]

    @final
    def _count_next_by(self, event: tuple[Condition, ...], centre: float) -> None:
        """Count later runs by this event, and test mu at this tangent. Earlier runs keep their counts.

        The claim holds for every event, so the bound stays valid if each run's is chosen before it is made.
        """
        self._distinguisher = replace(self._distinguisher, event=event, centre=centre)

    @final
    def _add_test(self, budget: FalseAlarmBudget, fraction: float) -> None:
        """Start another test, which spends its own share of the budget and sees only later runs."""
        self._tests.append(_Test(budget.take(fraction)))

    @final
    def _run(self, sizes: list[int]) -> None:
        fixed = self._distinguisher
        self.evidence = self._neighbourhood.evidence(self.pair, replace(fixed, alternatives=()))
        job = partial(pair_job, self._neighbourhood, Candidate(self.pair, records_changed=1), fixed.tally)
        jobs = [job(size, self._call_budget.fresh_seed(self._purpose), fixed.columns) for size in sizes]
        for tally in self._call_budget.run(jobs):
            for test in self._tests:
                test.tallies[fixed.centre] = test.tallies.get(fixed.centre, 0) + tally
            self.trials += int(tally[:4].sum())
            self._observe(tally)

    @abstractmethod
    def _observe(self, tally: Counts) -> None:
        """Take note of one job's tally, in order to steer later runs."""

    @final
    def _present_bound(self) -> float:
        return max(self._bound_from(test) for test in self._tests if test.tallies)

    @final
    def _bound_from(self, test: _Test) -> float:
        tallies = np.array(list(test.tallies.values()))
        if self._promise.name == "mu":
            return mu_lower_bound(tallies[:, :4], centre=list(test.tallies), false_alarm=test.false_alarm)
        return self._distinguisher.lower_bound(self._promise, tallies.sum(axis=0), test.false_alarm)

    @final
    def detectable(self) -> float:
        return largest_certifiable(self._promise, self.trials, self._false_alarm)
