"""Quick guesses at what a bound would come to. They steer the search, and never decide a verdict.

`caution` is a number of standard errors to allow for: positive for a guess on the low side.
"""

import math
from bisect import bisect_left
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from ada_verify.auditing.events.distinguishers import Counts, Distinguisher
from ada_verify.auditing.promises import Promise
from ada_verify.game.contract import Values
from ada_verify.stats.divergences import (
    epsilon_lower_bound,
    mu_lower_bound,
    mu_tangents,
    renyi_lower_bound,
    renyi_terms,
)

# A certified bound lies about this many standard errors below the estimate.
CONFIRMATION = 5.0
# A study is taken to notice an outcome that can be expected to occur in it this many times.
_SIGHTINGS_TO_NOTICE = 12
# The rarest outcome that could be caught is sought among this many chances.
_CHANCES_TRIED = 63

# These grids serve to interpolate the share of mu that a tangent keeps, and the inverse of Phi.
_SHARES = np.linspace(0, 1, 21)
_SCORES = np.linspace(-6, 6, 241)
_CHANCES = np.array([NormalDist().cdf(score) for score in _SCORES])


def probit(chance: ArrayLike) -> Values:
    return np.asarray(np.interp(np.asarray(chance, dtype=float), _CHANCES, _SCORES))


def tally_forecast(distinguisher: Distinguisher, promise: Promise, tally: Counts, caution: float) -> float:
    """A guess at the bound that this tally gives. With no caution, it is the plain estimate."""
    (_, only_other, only_likelier, both), paired_runs = tally[:4], int(tally[:4].sum())
    if not promise.quadratic:
        hits = only_likelier + both, only_other + both
        guess = float(event_forecast(promise, *hits, both, paired_runs, caution))
        if promise.name == "mu" and guess > 0:
            return guess * _tangent_share(hits[0] / paired_runs, hits[1] / paired_runs, distinguisher.centre)
        return guess
    scores, order = distinguisher.scores_for(promise)
    gains, costs = renyi_terms(scores, order)
    values, shares = np.subtract.outer(gains, costs).ravel(), tally[4:] / paired_runs
    mean = values @ shares
    return float(
        renyi_forecast(mean, (values - mean) ** 2 @ shares, costs.max(), order, paired_runs, caution)
    )


def event_forecast(
    promise: Promise,
    first: ArrayLike,
    second: ArrayLike,
    both: ArrayLike,
    paired_runs: int,
    caution: float | Values,
) -> Values:
    """Epsilon, or else mu, from how often an event occurred on each input, and in both runs of a pair."""
    p, q = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    discordant = p + q - 2 * np.asarray(both)
    if promise.name == "epsilon":
        return np.log(_ratio(np.maximum(p - promise.delta * paired_runs, 0), q, discordant, caution))
    # An event's complement shows the same mu, with the inputs exchanged. The rarer of the two gives the more
    # reliable standard error, so that one is used.
    common = p + q > paired_runs
    p, q = np.where(common, paired_runs - q, p), np.where(common, paired_runs - p, q)
    chance = np.minimum(p, paired_runs - np.maximum(caution, 0.7) ** 2) / paired_runs
    return probit(chance) - probit(chance / _ratio(p, q, discordant, caution))


def rarest_catchable(promise: Promise, paired_runs: int, false_alarm: float, studied: int) -> float:
    """About the least chance of an outcome that an audit would catch, if only one input ever gave it.

    The outcome must occur in a study of `studied` paired runs, and then be certified on `paired_runs` more.
    """

    def caught(chance: float) -> bool:
        hits = int(chance * paired_runs)
        outcomes = [paired_runs - hits, 0, hits, 0]
        if promise.name == "epsilon":
            return (
                epsilon_lower_bound(outcomes, delta=promise.delta, false_alarm=false_alarm) > promise.claimed
            )
        if promise.name == "mu":
            centre = tangent_for([hits, 0], paired_runs)
            return mu_lower_bound(outcomes, centre=centre, false_alarm=false_alarm) > promise.claimed
        bounds = (
            renyi_lower_bound(
                [0, top], 0, outcomes[::2], order=1, score_range=(0, top), false_alarm=false_alarm
            )
            for top in np.arange(1, math.log(paired_runs + 3))
        )
        return max(bounds) > promise.claimed

    chances = np.geomspace(1 / paired_runs, 1, _CHANCES_TRIED)
    certified = chances[min(bisect_left(chances, True, key=caught), len(chances) - 1)]
    return max(float(certified), _SIGHTINGS_TO_NOTICE / studied)


def tangent_for(hits: ArrayLike, paired_runs: int) -> float:
    """The centre at which to test mu, for an event that occurred so often on each side."""
    return round(float(probit((np.asarray(hits) + 0.5) / (paired_runs + 1)).mean()), 3)


def _tangent_share(p: float, q: float, centre: float) -> float:
    """The share of an event's mu that a test can show with the tangent at `centre`, not the best one."""
    if not 0 < q < p < 1:
        return 1.0
    slopes, intercepts = mu_tangents(_SHARES * (probit(p) - probit(q)), centre)
    return float(np.interp(0.0, np.maximum.accumulate(slopes * q + intercepts - p), _SHARES))


def _ratio(p: Values, q: Values, discordant: Values, caution: float | Values) -> Values:
    """The ratio R at which p - R q is `caution` standard errors above 0.

    If R is the true ratio of the two counts, that standard error is about sqrt(R * discordant), where
    `discordant` counts the paired runs in which the event occurred on one input only.
    """
    margin = caution * np.sqrt(discordant)
    root = 2 * p / (margin + np.sqrt(margin**2 + 4 * p * np.maximum(q, 0.25)) + 1e-9)
    return np.maximum(root**2, 1e-9)


def renyi_forecast(
    mean: float | Values,
    variance: float | Values,
    cost: float | Values,
    order: float | Values,
    paired_runs: int,
    caution: float,
) -> Values:
    """The divergence over its order, from the moments of f - g of `renyi_terms`. `cost` is the largest g."""
    # The second term is there because a betting test must keep its stakes small enough to survive the largest
    # cost, however rare that is.
    margin = caution * (
        np.sqrt(np.maximum(variance, 0) / paired_runs) + abs(caution) * cost / (2 * paired_runs)
    )
    lowered, excess = mean - margin, np.maximum(order - 1, 1e-12)
    return np.where(
        lowered > 0, np.log1p(excess * np.abs(lowered)) / excess / order, np.maximum(lowered, -1.0)
    )
