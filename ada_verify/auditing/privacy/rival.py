"""A confirmation that competes with others for runs: its forecasts, the tuning of its event, and its story.

Nothing here can raise a lower bound. The test itself is in `confirm.py`.
"""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.events.distinguishers import Counts, Distinguisher
from ada_verify.auditing.events.forecasts import event_forecast, tally_forecast, tangent_for
from ada_verify.auditing.events.wording import describe_event, describe_statistic
from ada_verify.auditing.privacy.confirm import PrivacyConfirmation
from ada_verify.auditing.privacy.neighbourhood import Neighbourhood
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import ClaimResult
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose

# A rival may be given up once its event has occurred on just one side of this many paired runs.
_TELLING_HITS = 20
# After this many paired runs it may be given up however seldom its event has occurred.
_TELLING_TRIALS = 5000
# It is given up when its estimate is this many standard errors below the claim.
_ERRORS_TO_SETTLE = 2.0
# The event is first tuned after this many paired runs.
_TRIALS_TO_TUNE = 200
# Another event must have a forecast that is higher by this share before it replaces the present one.
_LEAST_GAIN = 0.01
# The tangent for mu is moved when the best one lies further than this from it.
_TANGENT_TOLERANCE = 0.1
# After this many paired runs, a rival that seems to break the claim starts a second test.
_TRIALS_TO_RESTART = 1500
# The second test takes this share of the false-alarm budget that is left.
_RESTART_SHARE = 0.3
# Events are compared at each of these cautions, and the highest at which one breaks the claim decides.
_CAUTIONS = np.array([1.5, 2.0, 2.6, 3.3, 4.2, 5.5])
# If no event breaks the claim, they are compared at the caution with this index.
_USUAL_CAUTION = 3
# A bound lies at least this many standard errors below the estimate.
_LEAST_ERRORS = 3.0
# An event usually shows this share of the true value.
_SHARE_SEEN = 0.8
# A value counts as likely to be caught if runs that are this many standard errors too low would catch it.
_ERRORS_OF_LUCK = 2.0


class Rival(PrivacyConfirmation):
    def __init__(
        self,
        neighbourhood: Neighbourhood[Any],
        pair: Hashable,
        distinguisher: Distinguisher,
        call_budget: CallBudget,
        promise: Promise,
        false_alarm: float,
        purpose: Purpose = Purpose.CONFIRM,
        spare: FalseAlarmBudget | None = None,
    ) -> None:
        """With a `spare` budget it tunes its event, and starts a second test if the claim seems broken."""
        super().__init__(neighbourhood, pair, distinguisher, call_budget, promise, false_alarm, purpose)
        # All the runs so far, as the present event and each of its alternatives would have counted them.
        self._tally: Counts = np.zeros(distinguisher.tally_size, dtype=np.int64)
        self._spare = spare

    def extend(self, calls: float) -> None:
        if self._spare and not self._promise.quadratic and self.trials >= _TRIALS_TO_TUNE:
            seems_broken = self._tune_event()
            # The first test had only a small share of the false-alarm budget, and its early runs may have
            # been counted by a worse event. A second test has neither handicap.
            if seems_broken and len(self._tests) == 1 and self.trials >= _TRIALS_TO_RESTART:
                self._add_test(self._spare, _RESTART_SHARE)
        super().extend(calls)

    def _observe(self, tally: Counts) -> None:
        self._tally += tally

    def _tune_event(self) -> bool:
        """Move the event's last condition, and the tangent for mu, to where the runs so far point.

        The result says whether some event seems to break the claim by a clear margin.
        """
        claimed, event, centre = self._promise.claimed, self._distinguisher.event, self._distinguisher.centre
        outcomes = self._tally.reshape(-1, 4)
        _, only_other, only_likelier, both = outcomes.T
        hits = np.array([only_likelier + both, only_other + both])
        forecasts = event_forecast(self._promise, hits[0], hits[1], both, self.trials, _CAUTIONS[:, None])
        # Choose the event that is surest to break the claim or, if none seems to, has the highest bound.
        breaking = np.flatnonzero(forecasts.max(axis=1) > claimed)
        merits = forecasts[breaking[-1] if len(breaking) else _USUAL_CAUTION]
        # While the present event may yet break the claim, only a clearly better one replaces it.
        best, may_break = int(merits.argmax()), self.forecast(-1.0) > claimed
        clearly_better = len(breaking) > 1 and forecasts[max(breaking[-1] - 1, 0), 0] <= claimed
        if merits[best] > merits[0] + _LEAST_GAIN * abs(merits[0]) and (clearly_better or not may_break):
            event = *event[:-1], self._distinguisher.alternatives[best - 1]
            outcomes[0], hits[:, 0] = outcomes[best], hits[:, best]
        best_centre = tangent_for(hits[:, 0], self.trials)
        if self._promise.name == "mu" and abs(best_centre - centre) > _TANGENT_TOLERANCE:
            centre = round(best_centre, 1)
        self._count_next_by(event, centre)
        return len(breaking) > 1

    @property
    def violated(self) -> bool:
        # The estimate is far cheaper than the bound and lies above it, so a low one saves that work.
        is_near = self.trials > 0 and max(self._highest, self.forecast(0.0)) >= self._promise.claimed / 2
        return is_near and super().violated

    @property
    def settled(self) -> bool:
        # An event that has hardly occurred yet says nothing either way.
        seen = self._tally[1:3].sum() >= _TELLING_HITS or self.trials >= _TELLING_TRIALS
        return bool(seen and self.forecast(-_ERRORS_TO_SETTLE) < self._promise.claimed < self.detectable())

    def forecast(self, caution: float) -> float:
        """The estimate from the runs so far, lowered by `caution` standard errors."""
        return tally_forecast(self._distinguisher, self._promise, self._tally, caution)

    def outlook(self, calls: float, caution: float = 0.3) -> float:
        """`caution` is the number of standard errors by which the runs so far are taken to be too high."""
        # A betting bound lies about this many standard errors below the estimate.
        margin = math.sqrt(2 * (2 - math.log(max(test.false_alarm for test in self._tests))))
        return self.forecast(caution + margin * math.sqrt(self.calls / (self.calls + max(calls, 0))))

    def catchable(self) -> float:
        """The claim, plus the margin between estimate and bound, plus what the event may miss."""
        claimed, estimate = self._promise.claimed, max(self.forecast(0.0), 0.0)
        error = max(self.forecast(-1.0) - self.forecast(1.0), 0.0) / 2
        margin = max(estimate - self.lower_bound(), _LEAST_ERRORS * error) + _ERRORS_OF_LUCK * error
        if self._promise.quadratic:
            margin = margin * math.sqrt(max(claimed / max(estimate, margin, 1e-300), 1.0))
        elif self._promise.name == "epsilon":
            margin *= math.exp(min(max(claimed - estimate, 0.0), 60.0) / 2)
        return (claimed + margin) / max(min(estimate / claimed if claimed else 1.0, 1.0), _SHARE_SEEN)

    def described(self, result: ClaimResult) -> ClaimResult:
        (samples, analyst), distinguisher = self._neighbourhood.describe(self.pair), self._distinguisher
        _, only_other, only_likelier, both = self._tally[:4].tolist()
        shares = (only_likelier + both) / self.trials, (only_other + both) / self.trials
        event = describe_event(distinguisher, self.cost // 2)
        if card := distinguisher.scorecard:
            statistic = describe_statistic(card.statistic, self.cost // 2).rstrip(",")
            event += f"\n(the bound weighs all values of {statistic})"
        return replace(
            result,
            estimate=max(self.forecast(0.0), self.lower_bound()),
            runs=2 * self.trials,
            samples=samples,
            analyst=analyst,
            event=event,
            frequencies=shares[::-1] if distinguisher.swapped else shares,
        )
