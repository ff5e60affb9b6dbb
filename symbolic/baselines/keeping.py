"""Wacky Boost keeps a feature with a probability that no number of records from four makes small."""

from collections.abc import Callable
from fractions import Fraction

from ada_verify.bounds.sampling import LEAST_KEEP_RATE
from ada_verify.proofs.language import Operand, Reason, Term, Theorem, alike, as_term, at, at_most, averaged
from ada_verify.proofs.language import between, by_induction, calculate, chance, clip, conjuncts, equal
from ada_verify.proofs.language import equals, exp, fn, identity, implies, indicator, integer, laws, log
from ada_verify.proofs.language import natural, recursion, replaced, restated, show, sqrt, suppose, theorem
from ada_verify.proofs.language import total, use, where

from ..definitions import counting, iid, on_sample, update
from ..probability.fair_bits import (
    FAIR_BIT,
    HALF,
    Y,
    even_moments,
    fair_masses,
    walk,
    walk_is_symmetric,
    walk_mean,
    walk_moments,
)
from ..probability.finite_supports import mean_of_toss
from ..probability.inequalities import product_of_exponentials
from ..probability.resampling import draw_by_draw, one_more_record
from ..variables import a, i, n, r, s, w
from .feature_votes import agrees, columns, is_often, keep_rate

# Up to this many records, the chance that a feature agrees with every label is enough.
_FEW_RECORDS = 11


def _always_agrees(count: Operand) -> Term:
    return chance(Y, iid(FAIR_BIT, count), total(i, count, agrees(Y(i))) >= count)


def _halved(count: Operand) -> Term:
    return exp(-(count * log(2)))


@theorem("A feature may agree with every label", given=[natural(n)], shows=_always_agrees(n) >= _halved(n))
def may_always_agree() -> list[Reason]:
    def step(m: Term, _: Theorem) -> list[Reason]:
        last = draw_by_draw(_always_agrees(m + 1), one_more_record(P=FAIR_BIT, n=m))
        count = fn(r, total(i, m + 1, agrees(update(Y, m, r)(i))))
        earlier = alike(total(i, m, agrees(update(Y, m, 1)(i))), total(i, m, agrees(Y(i))), update)
        one_more = show(equal(count(1), total(i, m, agrees(Y(i))) + 1), recursion(count(1)), earlier, update)
        halved = averaged(
            _always_agrees(m) / 2 <= last.conclusion.args[1],
            [(Y, iid(FAIR_BIT, m))],
            mean_of_toss(a=HALF, v=fn(r, indicator(count(r) >= m + 1))),
            one_more,
            why="one more agreement has probability 1/2",
        )
        power = product_of_exponentials(-(m * log(2)), log(2), -((m + 1) * log(2)))
        return [last, halved, restated(power, use(laws.EXP_OF_LOG, a=2))]

    empty = recursion(total(i, 0, agrees(Y(i))))
    base = [averaged(equal(_always_agrees(0), 1), [(Y, iid(FAIR_BIT, 0))], empty), show(equal(_halved(0), 1))]
    return [by_induction(_always_agrees(n) >= _halved(n), n, base=base, step=step)]


@theorem(
    "On four records or more, a feature may be kept", given=[counting(n, 4)], shows=keep_rate(n) >= _halved(n)
)
def may_be_kept() -> list[Reason]:
    count = total(i, n, agrees(Y(i)))
    enough = show(implies(count >= n, is_often(count / n)), show(1 / sqrt(n) <= HALF))
    compared = averaged(_always_agrees(n) <= keep_rate(n), [(Y, columns)], enough, keep_rate, on_sample)
    return [compared, may_always_agree()]


def _polynomial(square: Term) -> Term:
    """Of a squared distance in standard deviations. It is positive only beyond two of them."""
    return (square - 4) * (square - HALF) ** 2 * (18 - square)


@theorem("A polynomial that lies below a step", shows=_polynomial(w) <= 8192 * indicator(w >= 4))
def _below_step() -> list[Reason]:
    return []


def _expanded(power: Callable[[int], Term]) -> Term:
    """The polynomial at s^2/n, multiplied out. `power` gives each even power of s, or its mean."""
    factors = {2: Fraction(155, 2), 4: Fraction(-377, 4), 6: Fraction(23), 8: Fraction(-1)}
    return sum((factor / n ** (each // 2) * power(each) for each, factor in factors.items()), as_term(-18))


@theorem(
    "The polynomial's mean is large",
    given=[n >= _FEW_RECORDS + 1],
    shows=_expanded(even_moments(n).__getitem__) >= 8,
)
def _large_mean() -> list[Reason]:
    value = Fraction(67, 4) - Fraction(163, 2) * r - 220 * r**2 + 272 * r**3
    with suppose(between(0, r, Fraction(1, _FEW_RECORDS + 1)), each=[r]) as scope:
        large = scope.close(show(value >= 8))
    return [identity(_expanded(even_moments(n).__getitem__), fn(r, value)(1 / n)), use(at(large, 1 / n))]


_is_far = fn(s, clip(indicator(s >= 2 * sqrt(n))))
_above, _below = walk_mean(fn(s, _is_far(s)), n), walk_mean(fn(s, _is_far(-s)), n)


@theorem(
    "A long random walk may end two standard deviations up",
    given=[counting(n, _FEW_RECORDS + 1)],
    shows=_above >= LEAST_KEEP_RATE,
)
def may_end_far() -> list[Reason]:
    either_way = show(
        indicator(s**2 / n >= 4) <= _is_far(s) + _is_far(-s), show(implies(s**2 / n >= 4, s**2 >= 4 * n))
    )
    each = show(
        _expanded(lambda power: s**power) <= 8192 * (_is_far(s) + _is_far(-s)),
        identity(_expanded(lambda power: s**power), _polynomial(s**2 / n)),
        _below_step(w=s**2 / n),
        either_way,
    )
    means = _expanded(lambda power: walk_mean(fn(s, s**power), n))
    known = replaced(means, *conjuncts(walk_moments()))
    bound = calculate(
        8,
        at_most(known.conclusion.args[1], _large_mean()),
        equals(means, known, why="the moments of the walk"),
        at_most(
            8192 * (_above + _below),
            where(each, s=walk(n)),
            over=[(Y, columns)],
            why="this polynomial is positive only two standard deviations out",
        ),
        equals(16384 * _above, at(walk_is_symmetric(), _is_far), why="the walk is symmetric"),
        why="bound the two tails from below",
    )
    return [bound]


@theorem(
    "Wacky Boost keeps a fixed share of the features",
    given=[counting(n, 4)],
    shows=keep_rate(n) >= LEAST_KEEP_RATE,
    example={n: 4},
    aside=fair_masses,
)
def often_kept() -> list[Reason]:
    with suppose(n <= _FEW_RECORDS) as few:
        most = _FEW_RECORDS * log(2)
        power = use(laws.POWER_OF_POSITIVE, a=2, b=_FEW_RECORDS), show(equal(exp(most) * exp(-most), 1))
        smallest = show(equal(exp(-most), LEAST_KEEP_RATE), *power)
        ordered = show(exp(-most) <= _halved(n), show(-most <= -(n * log(2)), show(log(2) > 0)))
        if_few = show(keep_rate(n) >= LEAST_KEEP_RATE, may_be_kept(), ordered, smallest, why="on few records")
        if_few = few.close(if_few)
    with suppose(n >= _FEW_RECORDS + 1) as many:
        count = total(i, n, agrees(Y(i)))
        steps = averaged(equal(walk(n), 2 * count - n), [(i, n)])
        enough = _far_is_often(a=count)
        kept = averaged(_above <= keep_rate(n), [(Y, columns)], steps, enough, keep_rate, on_sample)
        if_many = many.close(
            show(keep_rate(n) >= LEAST_KEEP_RATE, kept, may_end_far(), why="on many records")
        )
    whole = show((n <= _FEW_RECORDS) | (n >= _FEW_RECORDS + 1), show(integer(n)), show(integer(_FEW_RECORDS)))
    return [if_few, if_many, whole]


@theorem(
    "Two standard deviations up is the threshold",
    given=[n > 0],
    shows=implies(2 * a - n >= 2 * sqrt(n), is_often(a / n)),
)
def _far_is_often() -> list[Reason]:
    return [show(equal(sqrt(n) / n, 1 / sqrt(n)))]
