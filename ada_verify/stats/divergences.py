"""Lower bounds on how far apart two distributions P and Q are, from pairs of draws.

A pair is one draw from P and one from Q. Pairs are independent of each other, but the two draws of a
pair may share their randomness: each bound tests an inequality that is linear in P and Q, and the mean
of f(first) - g(second) does not depend on how the two are coupled. Sharing only lowers the variance.

Events and scores must be fixed before the pairs are drawn. However badly they were chosen, each bound
ever exceeds the truth with probability at most `false_alarm`; a good choice only makes it tight.

`outcomes[i, j]` counts the pairs in which an event occurred (1) or not (0) under P (i) and under Q (j).
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ada_verify.stats.betting import log_wealth, mean_lower_bound, wealth_needed

Floats = NDArray[np.float64]

# A bound on epsilon or mu is one of these values, which rise in steps of 0.2% and have four digits.
_GRID = np.array([0.0, *(float(f"{value:.4g}") for value in np.geomspace(1e-5, 30, 7500))])
# This many of them are tested in one NumPy call.
_VALUES_AT_ONCE = 1500
# These say whether the event occurred under P and under Q, for each entry of the flattened outcomes.
_UNDER_P, _UNDER_Q = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
_normal_cdf = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2, otypes=[float])


def epsilon_lower_bound(outcomes: ArrayLike, *, delta: float, false_alarm: float) -> float:
    """A bound on the least epsilon with P(E) <= exp(epsilon) Q(E) + delta."""
    return _climb(lambda epsilons: (np.exp(epsilons), np.full_like(epsilons, delta)), outcomes, false_alarm)


def mu_lower_bound(outcomes: ArrayLike, *, centre: ArrayLike, false_alarm: float) -> float:
    """A bound on the least mu for which the pair is mu-Gaussian DP (Dong, Roth and Su 2022).

    That promise says P(E) <= Phi(Phi^-1(Q(E)) + mu). The right side is concave in Q(E), so each of its
    tangents is a linear consequence. This tests the tangent at Q(E) = Phi(centre - mu/2), which is best
    when `centre` is the midpoint of Phi^-1(P(E)) and Phi^-1(Q(E)).

    The pairs may come in stretches, each with its own outcomes and a centre chosen from earlier ones.
    """
    centres = np.atleast_1d(np.asarray(centre, dtype=float))
    return _climb(lambda mus: mu_tangents(mus[:, None], centres), outcomes, false_alarm)


def mu_tangents(mus: Floats, centre: float | Floats) -> tuple[Floats, Floats]:
    """The slopes and intercepts of the lines that `mu_lower_bound` tests."""
    slopes = np.exp(-mus * centre)
    return slopes, _normal_cdf(centre + mus / 2) - slopes * _normal_cdf(centre - mus / 2)


def _climb(
    lines: Callable[[Floats], tuple[Floats, Floats]], outcomes: ArrayLike, false_alarm: float
) -> float:
    """The last value of the grid up to which every P(E) <= slope Q(E) + intercept is rejected.

    To overshoot, the climb must reject the first value at or above the truth. That is one fixed, true
    hypothesis, so the many values cost nothing.
    """
    counts, needed = np.ravel(outcomes), wealth_needed(false_alarm)
    for start in range(0, len(_GRID), _VALUES_AT_ONCE):
        values = _GRID[start : start + _VALUES_AT_ONCE]
        slopes, intercepts = (part.reshape(len(values), -1, 1) for part in lines(values))
        gains = (_UNDER_P - slopes * _UNDER_Q - intercepts) / (slopes + intercepts)
        stands = ~(log_wealth(gains.reshape(len(values), -1), counts) >= needed)
        if stands.any():
            return float(_GRID[max(start + int(stands.argmax()) - 1, 0)])
    return float(_GRID[-1])


def renyi_terms(scores: ArrayLike, order: float | Floats) -> tuple[Floats, Floats]:
    """f and g with E_P f - E_Q g <= (exp((order - 1) D) - 1) / (order - 1), D the Renyi divergence.

    For any h > 0 the tangent of the convex t^a at h gives t^a >= a h^(a-1) t - (a-1) h^a. Put t = dP/dQ
    and h = exp(score), and integrate against Q. As a falls to 1 this becomes the bound
    KL >= E_P[score] - E_Q[exp(score) - 1] of Nguyen, Wainwright and Jordan (2010). Both are equalities
    when the score is the log-likelihood ratio.
    """
    scores = np.asarray(scores, dtype=float)
    above_one = np.where(order == 1, 1.0, order - 1)
    under_p = np.where(order == 1, scores, order * np.expm1(above_one * scores) / above_one)
    return under_p, np.expm1(order * scores)


def renyi_from_mean(mean: float, order: float) -> float:
    """The divergence that E_P f - E_Q g of `renyi_terms` shows."""
    mean = max(mean, 0.0)
    return mean if order == 1 else math.log1p((order - 1) * mean) / (order - 1)


def renyi_lower_bound(
    first_scores: ArrayLike,
    second_scores: ArrayLike,
    counts: ArrayLike | None = None,
    *,
    order: float,
    score_range: tuple[float, float],
    false_alarm: float,
) -> float:
    """A bound on the Renyi divergence of P from Q. Order 1 is the KL divergence.

    The scores are a guess at log(dP/dQ), taken at each pair's draw from P and from Q. They are clipped
    to `score_range`, which is fixed beforehand; its top end should be well below log(pairs) / order.
    The two arrays broadcast against each other, and `counts`, if given, has the resulting shape.
    """
    gains, _ = renyi_terms(np.clip(first_scores, *score_range), order)
    _, costs = renyi_terms(np.clip(second_scores, *score_range), order)
    extreme_gains, extreme_costs = renyi_terms(score_range, order)
    low = float(extreme_gains[0] - extreme_costs[1])
    low -= 1e-12 * (1 + abs(low))  # Scalar and vector code may round differently.
    return renyi_from_mean(mean_lower_bound(gains - costs, counts, low=low, false_alarm=false_alarm), order)
