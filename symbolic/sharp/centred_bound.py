"""The error bound for the Gaussian mechanism that `plan` recommends."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.bounds.sharp import counted_rounds
from ada_verify.proofs.language import PI, Claim, Point, Reason, Theorem, as_term, at_most, calculate, equals
from ada_verify.proofs.language import exp, identity, laws, log, note, phi, replaced, restated, show, sqrt
from ada_verify.proofs.language import suppose, theorem, use

from ..definitions import GAUSSIAN, both_draws, counting
from ..probability.inequalities import product_of_exponentials
from ..probability.normal_tail import level, normal_miss
from ..sources import OURS
from ..variables import beta, k, n, sigma, t
from .accuracy import accurate, accurate_when_clipped, clipping_keeps_accuracy, shown_clipped
from .rounds_that_miss import (
    any_round_misses,
    one_more_round,
    sampling_exponent,
    slope,
)

_CONDITIONS = [counting(n), counting(k), sigma > 0, beta > 0, level > 0]
_EXAMPLE: Point = {n: 1, k: 1, sigma: 1, beta: Fraction(1, 20), level: 1}
_error, _odds = bounds.centred_bound.at(), 2 * counted_rounds * phi(level) / (level * beta)


def _has_logarithm() -> list[Reason]:
    with suppose(*_CONDITIONS) as scope:
        return [scope.close(_positive_odds())]


def _positive_odds() -> Theorem:
    return show(_odds > 0, show(counted_rounds > 0), show(phi(level) > 0))


@theorem(
    "The centred bound", given=_CONDITIONS, shows=accurate(_error), example=_EXAMPLE, aside=_has_logarithm
)
def centred_bound() -> list[Reason]:
    union = any_round_misses(alpha=_error)
    exponents = level * (level - _error / sigma), sampling_exponent, slope * sqrt(k)
    note(show(sqrt(2 * PI) > 0))
    cancelled = product_of_exponentials(as_term(0), *exponents, log(_odds))
    one = restated(cancelled, use(laws.EXP_OF_LOG, _positive_odds(), a=_odds))
    count = identity(2 * sqrt(k) / slope, 8 * n * sigma**2 * sqrt(k) / level)
    bound = replaced(union.conclusion.args[1], count)
    scaled = beta * one.conclusion.args[1]
    return [
        calculate(
            accurate(_error).args[0],
            equals(union.conclusion.args[0], over=both_draws(GAUSSIAN, t)),
            at_most(bound.conclusion.args[1], restated(union, count), why="the union bound over the rounds"),
            equals(scaled, identity(bound.conclusion.args[1], scaled)),
            equals(
                beta * exp(0),
                replaced(beta * exp(0), one),
                why="by the choice of the error, the exponents cancel",
            ),
            equals(beta),
            why="bound the chance of failure",
        )
    ]


@theorem(
    "The centred bound, for clipped answers",
    given=_CONDITIONS,
    shows=accurate_when_clipped(_error),
    example=_EXAMPLE,
    aside=_has_logarithm,
)
def clipped_centred_bound() -> list[Reason]:
    unclipped = centred_bound(A=shown_clipped, why="an analyst can clip the answers for itself")
    return [clipping_keeps_accuracy(unclipped, alpha=_error)]


CENTRED_BOUND = Claim(
    "centred-bound",
    "A sharper error bound for the Gaussian mechanism",
    [centred_bound, clipped_centred_bound],
    OURS,
    key_lemmas=[any_round_misses, one_more_round, normal_miss],
    idea="An answer's error is its query's gap plus fresh noise, and the normal tail lies below an "
    "exponential. So the chance that a round misses is at most a constant times the moment generating "
    "function of its gap, which gap-moment bounds. Add these chances over the rounds. An early query has had "
    "few answers to learn from, so only the last rounds count.",
    comment=r"The first term, $\mu/4$ with $\mu = \sqrt{k}/(n\sigma)$, bounds the mean gap of a picked "
    r"query. The second, $z\sigma$, is the largest noise. The third pays for the spread of the gap, and the "
    "last is small near the best z. The bound holds at every positive z, so a search may choose it loosely."
    "\n\n"
    r"For many queries the first two terms dominate, and balance at an error of about $\sqrt{z\sqrt{k}/n}$. "
    "So four times the records halve the error, and sixteen times the queries a little more than double it.",
)
