"""What one round does to the scores, when the mechanism sees only the bits of active points in its sample."""

from fractions import Fraction

from ada_verify.proofs.language import BOOL, REAL, Reason, Term, Theorem, at, at_most, averaged, between
from ada_verify.proofs.language import calculate, change_order, clip, conjuncts, distributions, equal, equals
from ada_verify.proofs.language import expect, first, fn, for_all, forall, functions, implies, index
from ada_verify.proofs.language import indicator, joint, nested, pairs, real, replaced, restated, second, show
from ada_verify.proofs.language import theorem, total, transitivity, use, variable

from ..definitions import counting, update
from ..probability.biased_bits import (
    biased_bits,
    bit_covariance,
    bit_variance,
    centred_bit,
    centred_bit_square,
)
from ..probability.biased_bits import coin_bias, coins, fingerprinting_lemma, signed
from ..probability.fair_bits import Y
from ..probability.inequalities import times
from ..probability.uniform_points import N
from ..variables import a, alpha, i, p, r, u, v
from .tracer import (
    evidence,
    excess,
    is_active,
    one_bit_counts,
    reply,
    tau,
    true_value,
    true_value_in_range,
)

# The mechanism's reply as a function of the round's bits, and whether a point is in its sample.
replies, sampled = (
    variable("F", functions(Y.sort, distributions(reply.sort))),
    variable("sampled", functions(REAL, BOOL)),
)

ROUND = joint(biased_bits(N), fn(coins, replies(second(coins))))
outcome = variable("y", pairs(coins.sort, reply.sort))
drawn, answer = first(outcome), second(second(outcome))
error = excess(v, second(drawn), tau, N, answer)
missed = indicator(abs(error) > alpha)


def round_mean(body: Term) -> Term:
    return expect(outcome, ROUND, body)


def point_evidence(point: Term) -> Term:
    return evidence(v, drawn, answer, point)


def is_hidden(scores: Term, point: Term) -> Term:
    return ~(sampled(point) & is_active(scores(point)))


IS_BLIND = forall(
    [u, Y, r], implies(index(u, N) & is_hidden(v, u), equal(replies(update(Y, u, r)), replies(Y)))
)


@theorem(
    "A clipped answer is off by at most 1", given=[counting(N)], shows=between(-1, excess(v, Y, tau, N, a), 1)
)
def error_in_range() -> list[Reason]:
    return [true_value_in_range(), excess]


def in_range() -> Theorem:
    return error_in_range(Y=second(drawn), a=answer)


def _mean_answer(bits: Term) -> Term:
    return expect(reply, replies(bits), real(clip(second(reply))))


_reply_error = excess(v, Y, tau, N, second(reply))
_error_test = fn(Y, clip((_mean_answer(Y) - true_value(v, Y) + 1) / 2))


@theorem(
    "The mean error, as a function of the bits",
    given=[counting(N)],
    shows=equal(signed(Y, _error_test), _mean_answer(Y) - true_value(v, Y))
    & equal(expect(reply, replies(Y), _reply_error), signed(Y, _error_test)),
)
def _mean_error() -> list[Reason]:
    over = [(reply, replies(Y))]
    ends = [averaged(side, over) for side in between(0, _mean_answer(Y), 1).args]
    linear = averaged(
        equal(expect(reply, replies(Y), _reply_error), _mean_answer(Y) - true_value(v, Y)), over, excess
    )
    return [*ends, linear, true_value_in_range()]


def _given_coins(factor: Term, *, times_error: bool = True) -> Theorem:
    """The round's mean of a `factor` of the coins, perhaps times the error, as a mean over the coins."""
    body, bits = fn(coins, factor)(drawn), second(coins)
    apart = nested(round_mean(body * error if times_error else body))
    mean_error = expect(reply, replies(bits), fn(Y, _reply_error)(bits))
    inner = averaged(
        equal(apart.conclusion.args[1].args[1](coins), factor * mean_error if times_error else factor),
        [(reply, replies(bits))],
    )
    if times_error:
        inner = restated(inner, conjuncts(_mean_error(Y=bits))[1])
    whole = expect(coins, biased_bits(N), inner.conclusion.args[1])
    return transitivity(
        apart, averaged(equal(apart.conclusion.args[1], whole), [(coins, biased_bits(N))], inner)
    )


@theorem(
    "A point that the mechanism cannot see gains no evidence",
    given=[counting(N), index(i, N), IS_BLIND, is_hidden(v, i)],
    shows=equal(round_mean(point_evidence(i)), -indicator(is_active(v(i))) / N / 6),
)
def hidden_evidence() -> list[Reason]:
    ends = [update(Y, i, bit) for bit in (0, 1)]
    unseen = [replaced(_mean_answer(ends[bit]), use(at(show(IS_BLIND), i, Y, bit))) for bit in (0, 1)]
    effect = -indicator(is_active(v(i))) / N
    moved = show(
        equal(signed(ends[1], _error_test), signed(ends[0], _error_test) + effect),
        *(conjuncts(_mean_error(Y=bits))[0] for bits in ends),
        *unseen,
        one_bit_counts(),
        why="its bit moves the true value, and not the answer",
    )
    covariance = bit_covariance(for_all([Y], moved), n=N, phi=_error_test, s=effect)
    return [_given_coins(centred_bit(coins, i)), covariance]


_variance = coin_bias * (1 - coin_bias)


@theorem(
    "A small error has little to do with the bias",
    given=[between(0, p, 1), between(-1, r, 1), alpha >= 0],
    shows=4 * alpha * (p * (1 - p)) - 5 * alpha / 4 - indicator(abs(r) > alpha) <= (2 * p - 1) * r,
)
def _bias_and_error() -> list[Reason]:
    size = abs(2 * p - 1)
    parabola = times(alpha, show(size <= Fraction(5, 4) - 4 * (p * (1 - p))))
    product = show(-size * abs(r) <= (2 * p - 1) * r)
    return [parabola, product, times(size, show(abs(r) <= alpha + indicator(abs(r) > alpha)))]


@theorem(
    "All points together lose little evidence",
    given=[counting(N), alpha >= 0],
    shows=-7 * alpha / 12 - round_mean(missed) <= total(u, N, round_mean(point_evidence(u))),
)
def total_evidence() -> list[Reason]:
    swapped, chance_of_one = change_order(total(u, N, round_mean(point_evidence(u)))), real(first(drawn))
    centred, tilt = total(u, N, centred_bit(coins, u)), 1 - 2 * coin_bias
    balance = _given_coins(centred + tilt)
    lemma = fingerprinting_lemma(n=N, phi=_error_test)
    same = averaged(equal(balance.conclusion.args[1], lemma.conclusion.args[0]), [(coins, biased_bits(N))])
    factored = averaged(equal(total(u, N, point_evidence(u)), fn(coins, centred)(drawn) * error), [(u, N)])
    variance, with_bias = (
        _given_coins(_variance, times_error=False),
        round_mean((2 * chance_of_one - 1) * error),
    )
    return [
        calculate(
            -7 * alpha / 12 - round_mean(missed),
            equals(
                4 * alpha * variance.conclusion.args[0] - 5 * alpha / 4 - round_mean(missed),
                transitivity(variance, bit_variance(n=N)),
            ),
            at_most(
                with_bias,
                _bias_and_error(in_range(), p=chance_of_one, r=error),
                over=[(outcome, ROUND)],
                why="unless the answer misses, its error is at most alpha",
            ),
            equals(
                with_bias + balance.conclusion.args[0], balance, same, lemma, why="the fingerprinting lemma"
            ),
            equals(swapped.conclusion.args[1], factored, over=[(outcome, ROUND)]),
            equals(swapped.conclusion.args[0], swapped),
            why="add up the points",
        )
    ]


@theorem(
    "The square of a bit's evidence",
    given=[between(-1, a, 1), between(-1, r, 1)],
    shows=between(-1, a * r, 1) & ((a * r) ** 2 <= alpha**2 * a**2 + indicator(abs(r) > alpha)),
)
def small_evidence() -> list[Reason]:
    return [
        times(a**2, show(r**2 <= alpha**2 + indicator(abs(r) > alpha))),
        show(a**2 <= 1),
        show(between(-1, a * r, 1)),
    ]


@theorem(
    "A point's evidence is small in mean square",
    given=[counting(N), index(i, N)],
    shows=round_mean(point_evidence(i) ** 2) <= alpha**2 / 6 + round_mean(missed),
)
def evidence_square() -> list[Reason]:
    square = transitivity(
        _given_coins(centred_bit(coins, i) ** 2, times_error=False), centred_bit_square(n=N)
    )
    each = conjuncts(small_evidence(in_range(), a=centred_bit(drawn, i), r=error))[-1]
    bound = alpha**2 * square.conclusion.args[0] + round_mean(missed)
    return [averaged(round_mean(point_evidence(i) ** 2) <= bound, [(outcome, ROUND)], each), square]
