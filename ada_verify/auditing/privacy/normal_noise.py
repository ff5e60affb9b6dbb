"""Too little normal noise for a claim with a delta: a leak that shows only far out in a tail.

Normal noise has a known epsilon at each delta, given its shift mu. Mu shows in the bulk of the runs, long
before the tail does. But other noise may look normal in the bulk and keep the claim, so this raises only a
doubt. A violation is certified as any other is, by an event in the tail.
"""

import math
from collections.abc import Hashable
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.confirmation import Doubt
from ada_verify.auditing.events.distinguishers import Condition, Distinguisher
from ada_verify.auditing.events.forecasts import CONFIRMATION
from ada_verify.auditing.events.measures import Reader, Statistic
from ada_verify.auditing.events.normal_shift import NoiseShape, shape_of
from ada_verify.auditing.privacy.jobs import pair_job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.promises import Promise
from ada_verify.game.contract import Values
from ada_verify.game.transcripts import Transcripts
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.divergences import mu_lower_bound
from ada_verify.stats.seeds import Purpose

# The statistic's centre and spread on true neighbours are first measured on this many paired runs.
PILOT_RUNS = 300
# Its histogram reaches this many standard deviations to each side.
_REACH = 5.0
# The histogram has at most this many cuts on each side of its middle one.
_CUTS_A_SIDE = 63
# The bound on mu takes this share of the false-alarm budget that is left.
_MU_SHARE = 0.1
# The event in the tail then takes this share of what is left.
_TAIL_SHARE = 0.6
# The excess kurtosis is taken to lie within this many standard errors of its estimate.
_KURTOSIS_ERRORS = 3.0
# A doubt is clear once that range lies within a tolerance of 0. The tolerance is never below this.
_LEAST_TOLERANCE = 0.3
# It is never above this, which is half the excess kurtosis of logistic noise.
_MOST_TOLERANCE = 0.6
# Even if no violation can be certified, this many paired runs are worth making to test the shape.
_RUNS_TO_TEST_THE_SHAPE = 100_000
# The epsilon that a mu implies is found by halving an interval this many times.
_BISECTIONS = 20

_normal_tail = np.vectorize(lambda score: NormalDist().cdf(-score), otypes=[float])


def breaks_the_claim(mu: float, promise: Promise) -> bool:
    """Whether normal noise with a shift of mu standard deviations would."""
    return mu > 0 and _delta_at(mu, promise.claimed) > promise.delta


def _delta_at(mu: float, epsilon: float) -> float:
    # The formulas take longer to import than a gross fault takes to find.
    from ada_verify.bounds.information import gaussian_profile

    return gaussian_profile(mu=mu, epsilon=epsilon)


def _implied_epsilon(mu: float, delta: float) -> float:
    """The least epsilon that normal noise with this shift has at this delta, rounded down."""
    low, high = 0.0, mu * (mu / 2 + math.sqrt(2 * math.log(1 / delta)))
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if _delta_at(mu, middle) > delta else (low, middle)
    return low


def normal_rival(
    neighbourhood: Neighbourhood[Any],
    pair: Hashable,
    statistic: Statistic,
    call_budget: CallBudget,
    promise: Promise,
    budget: FalseAlarmBudget,
) -> "NormalRival | None":
    """A rival for this statistic, if a few runs on true neighbours show normal noise that is too small."""
    columns = tuple(dict.fromkeys(measure.column for _, measure in statistic))
    seed = call_budget.fresh_seed(Purpose.SEARCH)
    job = pair_job(neighbourhood, Candidate(pair), partial(_values, statistic), PILOT_RUNS, seed, columns)
    (values,) = call_budget.run([job])
    shape = shape_of(values)
    if not (shape and shape.looks_normal and breaks_the_claim(shape.mu, promise)):
        return None
    cuts = _cuts(values, shape)
    conditions = tuple(Condition(statistic, True, cut) for cut in cuts.tolist())
    tail = conditions[int(_runs_to_certify(cuts, shape, promise).argmin())]
    distinguisher = Distinguisher((tail,), shape.means[0] < shape.means[1], alternatives=conditions)
    return NormalRival(neighbourhood, pair, distinguisher, call_budget, promise, budget)


def _values(statistic: Statistic, transcripts: Transcripts) -> Values:
    return Reader(transcripts).statistic(statistic).reshape(2, -1)


def _cuts(values: Values, shape: NoiseShape) -> Values:
    """Evenly spaced cuts around the middle of the two means. If the values lie on a grid, so do the bins."""
    grid = float(np.diff(np.unique(values)).min())
    step = grid * math.ceil(_REACH * shape.deviation / _CUTS_A_SIDE / grid)
    middle = values[0, 0] + grid * (math.floor((sum(shape.means) / 2 - values[0, 0]) / grid) + 0.5)
    a_side = min(math.ceil(_REACH * shape.deviation / step), _CUTS_A_SIDE)
    return np.asarray(middle + step * np.arange(-a_side, a_side + 1))


def _runs_to_certify(cuts: Values, shape: NoiseShape, promise: Promise) -> Values:
    """The paired runs in which the tail above each cut would certify a violation, if the noise is normal."""
    other, likelier = (_normal_tail((cuts - mean) / shape.deviation) for mean in sorted(shape.means))
    ratio = math.exp(min(promise.claimed, 30.0))
    excess = np.maximum(likelier - ratio * other - promise.delta, 0.0)
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(CONFIRMATION**2 * ratio * (likelier + other + 1e-300) / excess**2)


class NormalRival(Rival):
    """Its event is a tail of the statistic. The alternatives are all the cuts, which gives a histogram."""

    def __init__(
        self,
        neighbourhood: Neighbourhood[Any],
        pair: Hashable,
        distinguisher: Distinguisher,
        call_budget: CallBudget,
        promise: Promise,
        budget: FalseAlarmBudget,
    ) -> None:
        self._mu_false_alarm, false_alarm = budget.take(_MU_SHARE), budget.take(_TAIL_SHARE)
        super().__init__(neighbourhood, pair, distinguisher, call_budget, promise, false_alarm)
        self._cuts = np.array([each.threshold for each in distinguisher.alternatives])

    def doubt(self) -> Doubt | None:
        ordinary, shape = super().doubt(), self._shape()
        if self.violated or not (shape and shape.looks_normal):
            return ordinary
        middle = self._tally[4:].reshape(-1, 4)[len(self._cuts) // 2]
        # The standard error of mu follows from the paired runs that fell on different sides of the middle.
        error = math.sqrt(2 * math.pi * middle[1:3].sum()) / self.trials
        if not breaks_the_claim(shape.mu - error, self._promise):
            return ordinary
        mu = mu_lower_bound(middle, centre=0.0, false_alarm=self._mu_false_alarm)
        certified = breaks_the_claim(mu, self._promise)
        clear = certified and self._surely_normal(shape)
        if ordinary and ordinary.clear and not clear:
            return ordinary
        shown, how = (mu, "at least") if certified else (shape.mu, "about")
        evidence = (
            f"the noise looks normal, with a mu of {how} {shown:.3g}, "
            f"which means an epsilon of {_implied_epsilon(shown, self._promise.delta):.3g} at this delta"
        )
        runs = float(_runs_to_certify(self._cuts, shape, self._promise).min())
        calls = max(runs - self.trials, self.trials / 2) * self.cost
        to_test_the_shape = (_RUNS_TO_TEST_THE_SHAPE - self.trials) * self.cost
        return Doubt(
            evidence, clear, calls, min(calls, to_test_the_shape) if to_test_the_shape > 0 else calls
        )

    def _surely_normal(self, shape: NoiseShape) -> bool:
        """Whether the runs rule out the tails that noise with this mu and a pure epsilon usually has.

        Laplace noise at the claim, with normal noise added, has an excess kurtosis of 12 (mu / epsilon)^4.
        """
        hidden_laplace = 12 * (shape.mu / max(self._promise.claimed, 1e-9)) ** 4
        tolerance = min(max(hidden_laplace, _LEAST_TOLERANCE), _MOST_TOLERANCE)
        return abs(shape.kurtosis) + _KURTOSIS_ERRORS * shape.kurtosis_error < tolerance

    def _shape(self) -> NoiseShape | None:
        """The statistic's shape on the fresh runs, with each value moved to the middle of its bin."""
        if not self.trials:
            return None
        _, only_other, only_likelier, both = self._tally[4:].reshape(-1, 4).T
        above = np.array([only_likelier + both, only_other + both])
        counts = -np.diff(above, axis=1, prepend=self.trials, append=0)
        half = (self._cuts[1] - self._cuts[0]) / 2
        middles = np.r_[self._cuts - half, self._cuts[-1] + half]
        return shape_of(np.array([middles, middles]), counts.astype(float))
