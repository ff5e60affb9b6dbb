"""A confirmation that competes with others for runs: its forecasts, the tuning of its event, and its story.

Nothing here can raise a lower bound. The test itself is in `confirm.py`.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from ada_verify.auditing.call_budget import MAX_CALLS, CallBudget
from ada_verify.auditing.confirmation import Doubt
from ada_verify.auditing.events.distinguishers import Counts, Distinguisher, largest_certifiable
from ada_verify.auditing.events.forecasts import event_forecast, rarest_catchable, tally_forecast, tangent_for
from ada_verify.auditing.events.wording import describe_event, describe_statistic
from ada_verify.auditing.privacy.confirm import PrivacyConfirmation
from ada_verify.auditing.privacy.neighbourhood import Neighbourhood
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import ClaimResult, rough_count
from ada_verify.game.contract import Values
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
# A doubt is clear if the same test would show a violation at this chance of a false alarm. That is its limit
# if it is watched for ever. At any one moment, code exactly at its claim fails it far less often.
_CLEAR_DOUBT = 0.02
# An estimate is worth more runs if it lies this many standard errors above the claim.
_ERRORS_TO_PURSUE = 2.5
# So is an event that would still break the claim if the other input had given it this many times as often.
_ONE_SIDED = 4
# A rare outcome is worth pursuing if the calls would do had it occurred this many more times.
_HITS_OF_LUCK = 3
# The runs that a violation would take are sought in steps of this factor.
_STEP = 1.5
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
        # How the event occurred in the search, if it was chosen there for occurring on one input only.
        self.sighted: Counts | None = None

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

    def doubt(self) -> Doubt | None:
        claimed = self._promise.claimed
        if self.violated or not (self.trials or self.sighted is not None):
            return None
        tally = self._tally if self.sighted is None else self._tally + self.sighted
        _, only_other, only_likelier, both = tally[:4].tolist()
        hits, runs = (only_likelier + both, only_other + both), int(tally[:4].sum())
        one_sided = not self._promise.quadratic and self._is_one_sided(*hits, runs)
        if not (one_sided or (self.trials and self.forecast(_ERRORS_TO_PURSUE) > claimed)):
            return None
        # The tests count each run by an event that was chosen before it, so tuning cannot flatter them.
        lenient = (replace(test, false_alarm=_CLEAR_DOUBT) for test in self._tests if test.tallies)
        clear = any(self._bound_from(test) > claimed for test in lenient)
        if hits[1] or self._promise.quadratic:
            evidence = f"the estimate, {self.forecast(0.0):.3g}, lies well above the claim"
        else:
            evidence = f"one input gave an outcome in {hits[0]:,} of {runs:,} runs, and the other never did"
        calls = self._calls_to_certify(tally / runs)
        # A chance that is estimated from a few hits may well be higher, and then fewer calls would do.
        return Doubt(evidence, clear, calls, calls * (hits[0] + 1) / (hits[0] + 1 + _HITS_OF_LUCK))

    def _is_one_sided(self, likelier: int, other: int, runs: int) -> bool:
        # A forecast puts a fraction of a hit in place of none. Scaling the counts up makes that negligible.
        scale = MAX_CALLS // runs
        hits = scale * likelier, scale * min(_ONE_SIDED * other, runs)
        return bool(event_forecast(self._promise, *hits, 0, scale * runs, 0.0) > self._promise.claimed)

    def _calls_to_certify(self, shares: Values) -> float:
        """The further calls after which the bound would pass the claim, if outcomes keep to these shares."""
        level = max(test.false_alarm for test in self._tests)

        def certifies(calls: float) -> bool:
            tally = np.rint(shares * (self.trials + calls / self.cost)).astype(np.int64)
            return self._distinguisher.lower_bound(self._promise, tally, level) > self._promise.claimed

        return least_calls(certifies, start=max(self.calls / 10, self.cost))

    def calls_to_decide(self) -> float:
        """The further calls after which this test could show a value above the claim."""

        def could_show(calls: float) -> bool:
            trials = self.trials + int(calls / self.cost)
            return largest_certifiable(self._promise, trials, self._false_alarm) > self._promise.claimed

        return least_calls(could_show, start=max(self.calls / 10, self.cost))

    def limit_on_rare_outcomes(self, studied: int) -> str:
        """How rare an outcome could hide a leak, if the search saw `studied` paired runs of its pair."""
        chance = rarest_catchable(self._promise, self.trials, self._false_alarm, studied)
        if chance > 1 / 2:
            return "these runs were too few to rule out any but a gross leak"
        return f"a leak of any size can hide in outcomes rarer than 1 run in {rough_count(1 / chance):,}"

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


def least_calls(enough: Callable[[float], bool], *, start: float) -> float:
    """About the fewest calls, from `start` up, that are `enough`. It is infinite if no budget would be."""
    options = start * _STEP ** np.arange(math.log(MAX_CALLS / start, _STEP))
    index = bisect_left(options, True, key=enough)
    return float(options[index]) if index < len(options) else math.inf
