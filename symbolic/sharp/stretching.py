"""A record's effect on the answers is almost a mixture: a larger effect with chance p, and otherwise none.

The larger effect is called stretched. It only moves the mechanism's centre, which an induction can absorb.
"""

from fractions import Fraction
from typing import Any

from ada_verify.proofs.language import REAL, Operand, Reason, Term, Theorem, at, at_most, averaged, between
from ada_verify.proofs.language import calculate, change_order, conjuncts, dominated, equal, equals, exp
from ada_verify.proofs.language import expect, first, fn, for_all, forall, functions, identity, is_ratio
from ada_verify.proofs.language import natural, restated, second, show, theorem, total, variable

from ..definitions import centre, noisy, on_population, transcript
from ..gaussian.lemma_3_gap import chosen
from ..gaussian.two_runs import answers_have_ratio, log_ratio, shift, two_mechanisms
from ..information.likelihood import reweighted_bounded
from ..information.rounds import transcript_ratio
from ..probability.draws import population_value_in_range
from ..probability.exponential import exp_of_mixture, hoeffding_normalised
from ..probability.inequalities import mixture_grows, times
from ..probability.sequences import constant_sum
from ..variables import TRANSCRIPT, A, P, S, a, b, i, j, k, m, mu, n, p, q, r, rate, sigma, t, x

HALF = Fraction(1, 2)
_distance, _limit = variable("d"), variable("C")
_move = variable("d", centre.sort)
_weight, _tilt = (variable(name, functions(TRANSCRIPT, REAL)) for name in "gh")


def run(means: Term) -> Term:
    """The transcript when each query q is answered by means(q) plus noise."""
    return transcript(A, noisy(means, sigma), k)


# What stretching a move of at most Delta costs in one round, in the log likelihood ratio.
_cost = (1 / p - 1) * shift**2 / (2 * sigma**2)


@theorem(
    "Stretching one answer",
    given=[sigma > 0, p > 0, p <= 1, abs(_distance) <= shift],
    shows=log_ratio(a + _distance, a, sigma, r) <= p * log_ratio(a + _distance / p, a, sigma, r) + _cost,
)
def stretched_answer() -> list[Reason]:
    factor = (1 / p - 1) / (2 * sigma**2)
    exact = identity(
        log_ratio(a + _distance, a, sigma, r),
        p * log_ratio(a + _distance / p, a, sigma, r) + factor * _distance**2,
        why="the log ratio is quadratic in the move",
    )
    return [exact, times(factor, show(_distance**2 <= shift**2)), identity(factor * shift**2, _cost)]


_moved, _stretched = fn(q, centre(q) + _move(q)), fn(q, centre(q) + _move(q) / p)
_moves_little = forall(q, abs(_move(q)) <= shift)
_STRETCHING = [natural(k), sigma > 0, p > 0, p <= 1, _moves_little, k * _cost <= b]


def _loss(means: Term) -> Term:
    """The log likelihood ratio of run(means) to run(c), at the transcript t."""
    return total(j, k, log_ratio(means(first(t(j))), centre(first(t(j))), sigma, second(t(j))))


@theorem("Stretching a transcript", given=_STRETCHING, shows=_loss(_moved) <= p * _loss(_stretched) + b)
def stretched_transcript() -> list[Reason]:
    asked = first(t(j))
    each = stretched_answer(at(show(_moves_little), asked), a=centre(asked), d=_move(asked), r=second(t(j)))
    summed = averaged(
        _loss(_moved) <= p * _loss(_stretched) + total(j, k, _cost), [(j, k)], each, why="add up the rounds"
    )
    return [summed, constant_sum(n=k, c=_cost)]


_other = variable("c'", centre.sort)


@theorem(
    "The likelihood ratio of two runs with different centres",
    given=[natural(k), sigma > 0],
    shows=is_ratio(run(_other), run(centre), fn(t, exp(_loss(_other)))),
)
def run_ratio() -> list[Reason]:
    centres: dict[str, Any] = {"c": _other, "c'": centre}
    return [transcript_ratio(answers_have_ratio(**centres), **two_mechanisms(_other, centre)), noisy]


def _reweighted(name: str, means: Term, body: Term, size: Term, *by: Reason) -> Theorem:
    """The mean under run(means) of a `body` within `size` of 0, as a mean under run(c)."""
    centres: dict[str, Any] = {"c'": means}
    likelihood = fn(t, exp(_loss(means)))
    return reweighted_bounded(
        run_ratio(**centres),
        for_all([t], show(between(-size, body, size), *by)),
        D=run(means),
        Q=run(centre),
        L=likelihood,
        g=fn(t, body),
        c=size,
        why=f"a mean under the {name} run is a reweighted mean under the unmoved one",
    )


_is_bounded = forall(t, between(0, _weight(t), _limit) & (_tilt(t) <= _limit))
_partly_tilted, _tilted = _weight(t) * exp(a + (1 - p) * _tilt(t)), _weight(t) * exp(_tilt(t))


@theorem(
    "A run is almost a mixture of a stretched run and an unmoved one",
    given=[*_STRETCHING, _limit > 0, _is_bounded],
    shows=expect(t, run(_moved), _partly_tilted)
    <= exp(a + b) * (p * expect(t, run(_stretched), _weight(t)) + (1 - p) * expect(t, run(centre), _tilted)),
)
def almost_a_mixture() -> list[Reason]:
    unmoved, sizes, far = run(centre), at(show(_is_bounded), t), _loss(_stretched)
    exponent, mixed = a + (1 - p) * _tilt(t), p * far + (1 - p) * _tilt(t)
    convexity = calculate(
        exp(exponent) * exp(_loss(_moved)),
        equals(exp(exponent + _loss(_moved))),
        at_most(
            exp(a + b + mixed),
            show(exponent + _loss(_moved) <= a + b + mixed, stretched_transcript()),
            why="the log ratio at the move d is at most p times that at d/p, plus b",
        ),
        equals(exp(a + b) * exp(mixed)),
        at_most(
            exp(a + b) * (p * exp(far) + (1 - p) * exp(_tilt(t))),
            times(exp(a + b), exp_of_mixture(a=far, b=_tilt(t))),
            why="the exponential is convex",
        ),
        why="compare the likelihood ratios to the unmoved run, at each transcript t",
    )

    largest = show(exp(exponent) <= exp(a + _limit), show(exponent <= a + _limit, sizes))
    real_mean = _reweighted("moved", _moved, _partly_tilted, _limit * exp(a + _limit), sizes, largest)
    stretched_mean = _reweighted("stretched", _stretched, _weight(t), _limit, sizes)
    finite = dominated(
        t, unmoved, _tilted, _limit * exp(_limit), sizes, show(exp(_tilt(t)) <= exp(_limit), sizes)
    )
    means = averaged(
        expect(t, unmoved, _partly_tilted * exp(_loss(_moved)))
        <= exp(a + b)
        * (p * expect(t, unmoved, _weight(t) * exp(far)) + (1 - p) * expect(t, unmoved, _tilted)),
        [(t, unmoved)],
        times(_weight(t), convexity, sizes),
        *(conjuncts(mean)[1] for mean in (real_mean, stretched_mean)),
        finite,
        why="multiply by the weight, and take means under the unmoved run",
    )
    return [means, *(conjuncts(mean)[2] for mean in (real_mean, stretched_mean))]


def deviation(record: Term) -> Term:
    """How far the picked query's value on one record is above its population value."""
    return chosen(t)(record) - on_population(chosen(t), P)


def moment(sample: Term, count: Operand) -> Term:
    return exp(rate * total(i, count, deviation(sample(i))))


# The chance that a record is stretched, and the log of the factor by which each record raises the moment.
share, growth = mu / (mu + rate), rate * mu / 4 + rate**2 / 8
GAME = [n > 0, natural(k), sigma > 0, rate > 0, mu > 0, k / (n * sigma) ** 2 <= mu**2]

_effect = (q(x) - HALF) / n


def with_record(means: Term) -> Term:
    return fn(q, means(q) + _effect)


def with_stretched_record(means: Term) -> Term:
    return fn(q, means(q) + _effect / share)


_so_far, _steep = moment(S, m), mu + rate
_normalised = _steep * deviation(x) - _steep**2 / 8
_absent = expect(x, P, expect(t, run(centre), _so_far * exp(_normalised)))


@theorem("A record that the run never saw adds nothing", shows=_absent <= expect(t, run(centre), _so_far))
def unseen_record() -> list[Reason]:
    swapped, inner = change_order(_absent), expect(x, P, exp(_normalised))
    hoeffding = show(inner <= 1, hoeffding_normalised(D=P, phi=chosen(t), rate=_steep), on_population)
    factored = averaged(equal(expect(x, P, _so_far * exp(_normalised)), _so_far * inner), [(x, P)])
    return [
        calculate(
            _absent,
            equals(swapped.conclusion.args[1], swapped, why="the transcript is independent of the record"),
            at_most(
                expect(t, run(centre), _so_far),
                factored,
                times(_so_far, hoeffding),
                over=[(t, run(centre))],
                why="Hoeffding's lemma, at each transcript",
            ),
            why="draw the record last",
        )
    ]


_present = expect(x, P, expect(t, run(with_record(centre)), _so_far * exp(rate * deviation(x))))
_enlarged = expect(x, P, expect(t, run(with_stretched_record(centre)), _so_far))


@theorem(
    "One more record is stretched or dropped",
    given=[*GAME, natural(m)],
    shows=_present <= exp(growth) * (share * _enlarged + (1 - share) * expect(t, run(centre), _so_far)),
)
def stretched_or_dropped() -> list[Reason]:
    in_range, size = population_value_in_range(q=chosen(t)), exp(rate * total(i, m, 1)) + _steep
    summed = averaged(total(i, m, deviation(S(i))) <= total(i, m, 1), [(i, m)], in_range)
    small = show(_so_far <= exp(rate * total(i, m, 1)), times(rate, summed))
    bounded = show(
        between(0, _so_far, size) & (_normalised <= size), small, show(_normalised <= _steep, in_range)
    )

    cost = k * fn([p, shift], _cost)(share, 1 / (2 * n))
    paid = calculate(
        cost,
        equals(
            rate / (8 * mu) * (k / (n * sigma) ** 2), identity(cost, rate / (8 * mu) * (k / (n * sigma) ** 2))
        ),
        at_most(rate / (8 * mu) * mu**2, times(rate / (8 * mu), show(k / (n * sigma) ** 2 <= mu**2))),
        equals(rate * mu / 8),
        why="the record moves each answer by at most 1/(2n), so stretching it by 1/p costs little",
    )
    is_chance, offset = show((share > 0) & (share <= 1)), rate * _steep / 8
    mixture = almost_a_mixture(
        for_all([t], bounded),
        for_all([q], show(abs(_effect) <= 1 / (2 * n))),
        paid,
        is_chance,
        show(size > 0),
        d=fn(q, _effect),
        g=fn(t, _so_far),
        h=fn(t, _normalised),
        p=share,
        Delta=1 / (2 * n),
        a=offset,
        b=rate * mu / 8,
        C=size,
    )
    same = identity(offset + (1 - share) * _normalised, rate * deviation(x))
    factors = identity(offset + rate * mu / 8, growth)
    plain = expect(t, run(centre), _so_far)
    return [
        calculate(
            _present,
            equals(
                expect(x, P, mixture.conclusion.args[0]),
                same,
                over=[(x, P), (t, run(with_record(centre)))],
                why=r"p is chosen so that $(1 - p)(\mu + \lambda) = \lambda$",
            ),
            at_most(
                exp(growth) * (share * _enlarged + (1 - share) * _absent),
                restated(mixture, factors),
                over=[(x, P)],
                why="for each value of the record, the run is almost a mixture",
            ),
            at_most(
                exp(growth) * (share * _enlarged + (1 - share) * plain),
                mixture_grows(
                    unseen_record(),
                    is_chance,
                    c=exp(growth),
                    p=share,
                    a=_enlarged,
                    u=_enlarged,
                    b=_absent,
                    w=plain,
                ),
                why="a dropped record adds nothing",
            ),
            why="the record's own factor goes wholly to the run that does not see it",
        )
    ]
