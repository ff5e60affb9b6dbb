"""Wacky Boost overfits random labels, once there are as many features as the lecture says."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.bounds.sampling import LEAST_KEEP_RATE
from ada_verify.proofs.language import Claim, Reason, Theorem, at_most, averaged, between, calculate, ceil
from ada_verify.proofs.language import chance, change_order, equal, equals, exp, expect, fn, for_all, identity
from ada_verify.proofs.language import implies, index, indicator, laws, log, natural, note, replaced, restated
from ada_verify.proofs.language import show, smaller, sqrt, suppose, theorem, total, transitivity, use

from ..definitions import counting, gap, iid, on_sample
from ..probability.exponential import tangent_line
from ..probability.fair_bits import HALF, Y, fair_masses, walk, walk_is_fair, walk_is_light
from ..probability.inequalities import times
from ..probability.subsets import over_subsets, weights
from ..sources import LECTURE
from ..variables import a, delta, i, m, n, p, rate
from .boost_margin import (
    has_bit_labels,
    is_low,
    labels_are_bits,
    margin,
    margins_are_high,
    weighted_votes,
    wrong_has_no_margin,
)
from .boost_rule import D, boost_is_right, d, overfits, random_labels, true_accuracy
from .feature_votes import columns, edge, is_kept, keep_rate, vote, vote_leans
from .keeping import often_kept

_size = total(i, n, weights(i))


@theorem(
    "A feature's votes on a set of records lean towards the labels",
    given=[counting(n)],
    shows=edge * keep_rate(n) * _size <= expect(Y, columns, weighted_votes),
)
def votes_lean() -> list[Reason]:
    swapped = change_order(expect(Y, columns, weighted_votes))
    with suppose(index(i, n), each=[i]) as scope:
        factored = averaged(
            equal(expect(Y, columns, weights(i) * vote), weights(i) * expect(Y, columns, vote)),
            [(Y, columns)],
        )
        each = scope.close(
            show(
                edge * keep_rate(n) * weights(i) <= expect(Y, columns, weights(i) * vote),
                factored,
                times(weights(i), vote_leans()),
            )
        )
    return [
        swapped,
        averaged(
            edge * keep_rate(n) * _size <= swapped.conclusion.args[1],
            [(i, n)],
            each,
            why="add up the records",
        ),
    ]


@theorem(
    "The moment generating function of a feature's votes on a set of records",
    given=[counting(n), rate >= 0, rate**2 * n <= 1, 2 * rate <= edge * keep_rate(n)],
    shows=expect(Y, columns, exp(-rate * weighted_votes)) <= exp(-(rate**2 * _size)),
)
def votes_moment() -> list[Reason]:
    sizes, spread = fn(i, -rate * weights(i)), rate**2 * _size
    steps, squares = walk(n, sizes), total(i, n, sizes(i) ** 2 / 2)
    if_kept = averaged(equal(-rate * weighted_votes, is_kept * steps), [(i, n)])
    each = show(
        exp(-rate * weighted_votes) <= exp(steps) - steps + -rate * weighted_votes,
        if_kept,
        _dropping(a=steps, p=is_kept),
    )
    not_negative, few = averaged(_size >= 0, [(i, n)]), averaged(_size <= n, [(i, n)])
    small = show(between(0, spread / 2, HALF), times(rate**2, not_negative), times(rate**2, few))
    bounded = averaged(squares <= spread / 2, [(i, n)], times(rate**2, show(weights(i) ** 2 <= weights(i))))
    light = calculate(
        expect(Y, columns, exp(steps)),
        at_most(exp(squares), walk_is_light(v=sizes)),
        at_most(exp(spread / 2), bounded),
        at_most(1 + spread, _near_zero(small, a=spread / 2)),
    )
    mean_votes = expect(Y, columns, weighted_votes)
    enough = times(_size, show(2 * rate <= edge * keep_rate(n)), not_negative)
    leaning = times(rate, show(2 * rate * _size <= mean_votes, votes_lean(), enough))
    return [
        calculate(
            expect(Y, columns, exp(-rate * weighted_votes)),
            at_most(
                expect(Y, columns, exp(steps)) - expect(Y, columns, steps) + -rate * mean_votes,
                each,
                over=[(Y, columns)],
                why="beyond its linear term, the exponential only grows if every feature votes",
            ),
            at_most(
                1 + spread + -rate * mean_votes,
                light,
                walk_is_fair(v=sizes),
                why="all votes make a random walk",
            ),
            at_most(1 - spread, leaning, why="the kept features lean towards the labels"),
            at_most(exp(-spread), tangent_line(u=-spread)),
            why="take means",
        )
    ]


@theorem(
    "An exponential that may be switched off",
    given=[equal(p, 0) | equal(p, 1)],
    shows=exp(p * a) <= exp(a) - a + p * a,
)
def _dropping() -> list[Reason]:
    return [
        tangent_line(u=a),
        show(equal(exp(0), 1)),
        show(implies(equal(p, 0), equal(p * a, 0)) & implies(equal(p, 1), equal(p * a, a))),
    ]


@theorem("The exponential near 0", given=[between(0, a, HALF)], shows=exp(a) <= 1 + 2 * a)
def _near_zero() -> list[Reason]:
    return [times(exp(a), tangent_line(u=-a)), show(equal(exp(a) * exp(-a), 1))]


_samples, _right = iid(random_labels(d), n), boost_is_right(D, n, d)

# The rate in Chernoff's bound, and a margin that is half of the least mean margin.
_rate = keep_rate(n) / sqrt(n)
_target = d * _rate
_surplus, _too_low = margin(D, n, d, i) - _target, -_target * n / 100
_rare = exp(-(d * keep_rate(n) ** 2 / 100))


def _is_a_chance() -> Theorem:
    mean = expect(Y, columns, is_kept)
    ends = (averaged(side, [(Y, columns)]) for side in between(0, mean, 1).args)
    return show(between(0, keep_rate(n), 1), *ends, keep_rate)


@theorem(
    "The margins on one set of records rarely fall far short",
    given=[counting(n), natural(d)],
    shows=chance(D, _samples, total(i, n, weights(i) * _surplus) <= _too_low) <= _rare,
)
def one_set() -> list[Reason]:
    note(_is_a_chance(), show(sqrt(n) > 0))
    square = show(equal(_rate**2 * n, keep_rate(n) ** 2))
    conditions = show(_rate >= 0), show(_rate**2 * n <= 1, square), identity(2 * _rate, edge * keep_rate(n))
    level, exponent = _target * _size + _too_low, -(_rate**2 * _size)
    chernoff = margins_are_high(
        votes_moment(*conditions, rate=_rate), conditions[0], rate=_rate, b=exponent, u=level
    )
    apart = averaged(
        equal(
            total(i, n, weights(i) * _surplus), total(i, n, weights(i) * margin(D, n, d, i)) - _target * _size
        ),
        [(i, n)],
    )
    value = transitivity(
        identity(_rate * level + d * exponent, -(d * (_rate**2 * n) / 100)),
        replaced(-(d * (_rate**2 * n) / 100), square),
    )
    return [
        calculate(
            chance(D, _samples, total(i, n, weights(i) * _surplus) <= _too_low),
            at_most(chance(D, _samples, is_low(D, d, level)), apart, over=[(D, _samples)]),
            at_most(_rare, restated(chernoff, value), why="Chernoff's bound, over the independent features"),
            why="fix the set",
        )
    ]


@theorem(
    "The chance that Wacky Boost fails to overfit",
    given=[counting(n), natural(d)],
    shows=1 - overfits(n, d) <= bounds.wacky_boost_failure.at(p=keep_rate(n)),
    example={n: 4, d: 100},
    aside=fair_masses,
)
def rarely_fails() -> list[Reason]:
    shortfall, right_answers = total(i, n, smaller(_surplus, 0)), total(i, n, _right(D(i)))
    positive = show(_target >= 0, show(_rate >= 0, _is_a_chance(), show(sqrt(n) > 0)))
    with suppose(has_bit_labels(D, n)) as labelled:
        with suppose(index(i, n), each=[i]) as scope:
            is_bit = show(equal(_right(D(i)), 0) | equal(_right(D(i)), 1), boost_is_right)
            each = _falls_short(
                is_bit, wrong_has_no_margin(), positive, p=_right(D(i)), m=margin(D, n, d, i), a=_target
            )
        summed = averaged(shortfall <= _target * right_answers - _target * n, [(i, n)], scope.close(each))
        with suppose(right_answers / n <= Fraction(99, 100)) as inaccurate:
            many = times(_target, show(right_answers <= Fraction(99, 100) * n), positive)
            short = inaccurate.close(show(shortfall <= _too_low, summed, many))
    union = over_subsets(
        for_all([weights], one_set()), D=_samples, V=fn([D, i], _surplus), u=_too_low, b=_rare
    )
    return [
        calculate(
            1 - overfits(n, d),
            at_most(
                chance(D, _samples, shortfall <= _too_low) + chance(D, _samples, ~has_bit_labels(D, n)),
                labelled.close(short),
                true_accuracy(),
                gap,
                on_sample,
                over=[(D, _samples)],
                why="a gap below 0.49 needs a hundredth of the records to have no positive margin",
            ),
            at_most(
                union.conclusion.args[1], union, labels_are_bits(), why="the union bound over sets of records"
            ),
            equals(bounds.wacky_boost_failure.at(p=keep_rate(n))),
            why="bound the chance of a small gap",
        )
    ]


@theorem(
    "A wrong record's margin falls short by the whole target",
    given=[equal(p, 0) | equal(p, 1), 1 - p <= indicator(m <= 0), a >= 0],
    shows=smaller(m - a, 0) <= a * p - a,
)
def _falls_short() -> list[Reason]:
    return []


_enough = bounds.wacky_boost_enough.at()


@theorem(
    "Wacky Boost overfits, with features in proportion to the records",
    given=[counting(n, 4), natural(d), delta > 0, d >= _enough],
    shows=overfits(n, d) >= 1 - delta,
    example={n: 4, delta: HALF, d: ceil(abs(fn([n, delta], _enough)(4, HALF)))},
    aside=lambda: [*fair_masses(), show(implies(delta > 0, 1 / delta > 0))],
)
def wacky_boost() -> list[Reason]:
    kept, surprise = often_kept(why="the share of features kept is never small"), log(1 / delta)
    learnt = times(d, show(keep_rate(n) ** 2 >= LEAST_KEEP_RATE**2, kept))
    sets = times(n, show(log(2) <= Fraction(7, 10)))
    exponent = n * log(2) - d * keep_rate(n) ** 2 / 100
    small = show(exponent <= -surprise, learnt, sets, show(d >= _enough), why="by the choice of d")
    inverse = use(laws.EXP_OF_LOG, a=1 / delta), show(equal(exp(-surprise) * exp(surprise), 1))
    return [
        rarely_fails(),
        show(exp(exponent) <= exp(-surprise), small),
        show(equal(exp(-surprise), delta), *inverse),
    ]


WACKY_BOOST = Claim(
    "wacky-boost",
    "Wacky Boost overfits random labels",
    [rarely_fails, often_kept, wacky_boost],
    LECTURE,
    comment="The lecture gives neither a proof nor a value of c, and leaves out n >= 4. The constant here is "
    "far from the best: wacky-boost-limit suggests about 42 for large n, and wacky-boost-finite needs fewer "
    "features unless delta is tiny.",
    idea="The vote is wrong on a hundredth of the records only if their margins fall far short in total. For "
    "one fixed set of records, each feature adds an independent share to that total, which leans towards the "
    r"labels and is sub-Gaussian. So Chernoff's bound gives $\exp(-d p_n^2/100)$, and there are $2^n$ sets. "
    "The chance $p_n$ that a feature is kept is never small, as a random walk's first moments show.",
    key_lemmas=[one_set, votes_moment],
)
