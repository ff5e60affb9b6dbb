"""Inequalities of the exponential function, up to Hoeffding's lemma on any space."""

from ada_verify import bounds
from ada_verify.proofs.language import Reason, at_most, averaged, between, calculate, derivative, equal
from ada_verify.proofs.language import equals, exp, expect, fn, for_all, forall, identity, increasing
from ada_verify.proofs.language import least_at, log, note, show, suppose, theorem

from ..variables import D, a, b, p, r, rate, test, u, w, y
from .draws import mean_of_test


@theorem("The exponential lies above its tangent at 0", shows=1 + u <= exp(u))
def tangent_line() -> list[Reason]:
    return [least_at(fn(r, exp(r) - r), 0, u, why="exp(u) - u falls until 0 and then rises")]


@theorem("The exponential lies above each tangent", shows=exp(a) * (1 + (b - a)) <= exp(b))
def any_tangent_line() -> list[Reason]:
    return [tangent_line(u=b - a), show(equal(exp(b), exp(a) * exp(b - a)))]


@theorem("The exponential is convex", given=[between(0, w, 1)], shows=exp(rate * w) <= 1 - w + w * exp(rate))
def below_chord() -> list[Reason]:
    at_zero = any_tangent_line(a=rate * w, b=0, why="the tangent at the inner point, at one end")
    at_rate = any_tangent_line(a=rate * w, b=rate, why="the same tangent, at the other end")
    return [at_zero, at_rate, show(equal(exp(0), 1))]


@theorem(
    "The exponential of a mixture is at most the mixture of the exponentials",
    given=[between(0, p, 1)],
    shows=exp(p * a + (1 - p) * b) <= p * exp(a) + (1 - p) * exp(b),
)
def exp_of_mixture() -> list[Reason]:
    return [
        calculate(
            exp(p * a + (1 - p) * b),
            equals(exp(b) * exp((a - b) * p)),
            at_most(exp(b) * (1 - p + p * exp(a - b)), below_chord(w=p, rate=a - b)),
            equals(p * exp(a) + (1 - p) * exp(b), show(equal(exp(a), exp(b) * exp(a - b)))),
        )
    ]


@theorem(
    "Hoeffding's lemma for a coin",
    given=[between(0, p, 1)],
    shows=1 - p + p * exp(rate) <= exp(p * rate + rate**2 / 8),
)
def coin_mgf() -> list[Reason]:
    mgf = 1 - p + p * exp(r)
    slack = p * r + r**2 / 8 - log(mgf)
    tilted = p * exp(r) / mgf
    slope = p + r / 4 - tilted
    positive = show(forall(r, mgf > 0))
    with suppose():
        note(show(mgf > 0))
        first = identity(derivative(slack, r), slope, why="the slope of the slack in the exponent")
        second = identity(derivative(slope, r), (1 - 2 * tilted) ** 2 / 4, why="its own slope is a square")
    curvature = for_all([r], show(derivative(slope, r) >= 0, second, _square(u=1 - 2 * tilted)))
    flat = show(equal(fn(r, slope)(0), 0), show(equal(exp(0), 1)))
    rising = [increasing(fn(r, slope), *ends, positive, curvature) for ends in ((0, r), (r, 0))]
    sign = for_all(
        [r],
        show(
            (r >= 0) & (slope >= 0) | (r <= 0) & (slope <= 0),
            flat,
            *rising,
            why="the slope is 0 at 0 and rises, so it has the sign of r",
        ),
    )
    least = least_at(
        fn(r, slack), 0, rate, positive, for_all([r], first), sign, why="so the slack is least at 0"
    )
    at_rate = fn(r, mgf)(rate)
    in_logs = show(
        log(at_rate) <= p * rate + rate**2 / 8,
        least,
        show(equal(log(fn(r, mgf)(0)), 0)),
        why="the slack is 0 at 0",
    )
    return [in_logs, show(equal(exp(log(at_rate)), at_rate), show(at_rate > 0))]


@theorem("A square is not negative", shows=u**2 >= 0)
def _square() -> list[Reason]:
    return []


_mean = expect(y, D, test(y))


@theorem(
    "Hoeffding's lemma on any space",
    shows=expect(y, D, exp(rate * (test(y) - _mean))) <= bounds.hoeffding_mgf.at(rate=rate),
)
def hoeffding_lemma() -> list[Reason]:
    shift = exp(-rate * _mean)
    centred = exp(rate * (test(y) - _mean))
    chord = show(
        centred <= shift * (1 - test(y) + test(y) * exp(rate)),
        below_chord(w=test(y)),
        show(equal(centred, shift * exp(rate * test(y)))),
    )
    as_coin = averaged(
        expect(y, D, centred) <= shift * (1 - _mean + _mean * exp(rate)),
        [(y, D)],
        chord,
        why="by convexity, a coin with the same mean is the worst case",
    )
    coin = coin_mgf(mean_of_test(), p=_mean)
    return [as_coin, coin, show(equal(exp(rate**2 / 8), shift * exp(_mean * rate + rate**2 / 8)))]


@theorem(
    "Hoeffding's lemma, with the bound moved into the exponent",
    shows=expect(y, D, exp(rate * (test(y) - _mean) - rate**2 / 8)) <= 1,
)
def hoeffding_normalised() -> list[Reason]:
    centred, scale = rate * (test(y) - _mean), exp(-(rate**2) / 8)
    return [
        calculate(
            expect(y, D, exp(centred - rate**2 / 8)),
            equals(scale * expect(y, D, exp(centred)), over=[(y, D)]),
            at_most(scale * exp(rate**2 / 8), hoeffding_lemma()),
            equals(1),
        )
    ]
