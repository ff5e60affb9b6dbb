"""Bounds on a mean, by betting against it.

A gambler starts with 1 and stakes a fixed fraction of their wealth on each observation. If each gain
per unit staked is at least -1 and has mean at most 0 given the past, their wealth is a non-negative
supermartingale, and so is its average over several fractions. By Ville's inequality it ever reaches
1/p with probability at most p. A bound may therefore be looked at after every observation, and the
experiment stopped for any reason. See Waudby-Smith and Ramdas, "Estimating means of bounded random
variables by betting" (2024).

Wealth depends only on how often each value occurred, so callers may stream counts.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The best stake is about mean / variance of the gains, which is unknown, so cover every scale.
_STAKES = np.concatenate([[1 - 2.0**-10, 15 / 16, 3 / 4], 2.0 ** -np.arange(1, 14)])
# A bound is found by halving an interval at most this many times.
_BISECTIONS = 50


def log_wealth(gains: ArrayLike, counts: ArrayLike) -> NDArray[np.float64]:
    """The log of the wealth after `gains[..., i]` was met `counts[i]` times. Gains are at least -1."""
    by_stake = np.log1p(np.multiply.outer(_STAKES, gains)) @ np.asarray(counts, dtype=float)
    best = by_stake.max(axis=0)
    with np.errstate(under="ignore"):
        return np.asarray(best + np.log(np.exp(by_stake - best).mean(axis=0)))


def wealth_needed(false_alarm: float) -> float:
    """The log of the wealth that rejects a hypothesis."""
    if not 0 < false_alarm < 1:
        raise ValueError(f"false_alarm must be strictly between 0 and 1, not {false_alarm}")
    return -math.log(false_alarm)


def mean_lower_bound(
    values: ArrayLike, counts: ArrayLike | None = None, *, low: float, false_alarm: float
) -> float:
    """A number that ever exceeds the true mean with probability at most `false_alarm`.

    The observations are independent with a common mean, and `low`, fixed before they were drawn, is
    the least that one could be. `counts[i]`, if given, says how often `values[i]` occurred.

    Against the mean m the gain is (x - low) / (m - low) - 1. It falls as m rises, so rejecting any m
    above the true mean implies rejecting the true mean.
    """
    needed = wealth_needed(false_alarm)
    excess = np.asarray(values, dtype=float).ravel() - low
    weights = np.ones(excess.size) if counts is None else np.asarray(counts, dtype=float).ravel()
    excess, weights = excess[weights > 0], weights[weights > 0]
    if not np.all(np.isfinite(excess) & (excess >= 0)):
        raise ValueError(f"every value must be finite and at least low = {low}")
    if not excess.any():
        return low
    rejected, kept = 0.0, float(np.average(excess, weights=weights))
    for _ in range(_BISECTIONS):
        middle = (rejected + kept) / 2
        if log_wealth(excess / middle - 1, weights) >= needed:
            rejected = middle
        else:
            kept = middle
        if kept - rejected < 1e-7 * abs(low + kept):
            break
    return low + rejected


def mean_upper_bound(
    values: ArrayLike, counts: ArrayLike | None = None, *, high: float, false_alarm: float
) -> float:
    """The mirror image of `mean_lower_bound`."""
    return -mean_lower_bound(-np.asarray(values, dtype=float), counts, low=-high, false_alarm=false_alarm)


def mean_interval(
    values: ArrayLike, counts: ArrayLike | None = None, *, low: float, high: float, false_alarm: float
) -> tuple[float, float]:
    """An interval that ever misses the true mean with probability at most `false_alarm`."""
    return (
        mean_lower_bound(values, counts, low=low, false_alarm=false_alarm / 2),
        mean_upper_bound(values, counts, high=high, false_alarm=false_alarm / 2),
    )


def proportion_lower_bound(hits: int, trials: int, *, false_alarm: float) -> float:
    return mean_lower_bound([0, 1], [trials - hits, hits], low=0.0, false_alarm=false_alarm)


def proportion_interval(hits: int, trials: int, *, false_alarm: float) -> tuple[float, float]:
    return mean_interval([0, 1], [trials - hits, hits], low=0.0, high=1.0, false_alarm=false_alarm)
