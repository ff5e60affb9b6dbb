"""Wacky Boost overfits random labels, with a number of features that is small enough to run."""

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, Term, Theorem, at_most, averaged, calculate, ceil
from ada_verify.proofs.language import change_order, clip, equal, equals, exp, expect, fn, identity, if_else
from ada_verify.proofs.language import index, indicator, laws, log, natural, note, replaced, show, sqrt
from ada_verify.proofs.language import suppose, theorem, total, use, where

from ..definitions import counting, gap, iid, on_sample
from ..probability.fair_bits import HALF, Y, fair_masses
from ..probability.sample_means import sample_value_in_range
from ..probability.sequences import single_term
from ..sources import LECTURE
from ..variables import delta, i, j, n
from .boost_margin import has_bit_labels, margin, margins_are_high, wrong_has_no_margin
from .boost_rule import D, boost_is_right, d, overfits, random_labels, true_accuracy
from .feature_votes import columns, keep_rate, rate, vote, vote_leans, vote_moment
from .keeping import may_be_kept

_right = boost_is_right(D, n, d)


_samples, _rare = iid(random_labels(d), n), bounds.wacky_boost_error.at(p=keep_rate(n))
_training_error = 1 - on_sample(_right, D, n)


@theorem(
    "Wacky Boost is rarely wrong on a given record",
    given=[counting(n), natural(d), index(i, n)],
    shows=expect(D, _samples, 1 - _right(D(i))) <= _rare,
)
def rarely_wrong() -> list[Reason]:
    alone, exponent = fn(j, clip(indicator(equal(j, i)))), -2 * keep_rate(n) / n

    def picked_out(term: Term) -> Theorem:
        weighted, single = total(j, n, alone(j) * fn(i, term)(j)), total(j, n, if_else(equal(j, i), term, 0))
        with suppose(equal(j, i)) as same:
            there = same.close(replaced(fn(i, term)(j), same.supposed))
        return show(
            equal(weighted, term),
            averaged(equal(weighted, single), [(j, n)], there),
            single_term(j=i, c=term),
        )

    votes = picked_out(vote)
    moments = (expect(Y, columns, exp(-rate * each)) for each in votes.conclusion.args)
    same = averaged(equal(*moments), [(Y, columns)], votes)
    positive = show(rate >= 0, show(1 + 2 / sqrt(n) > 1))
    chernoff = margins_are_high(same, vote_moment(), positive, omega=alone, rate=rate, b=exponent, u=0)
    with suppose(has_bit_labels(D, n)) as labelled:
        wrong = labelled.close(wrong_has_no_margin())
    return [
        calculate(
            expect(D, _samples, 1 - _right(D(i))),
            at_most(
                chernoff.conclusion.args[0],
                wrong,
                picked_out(margin(D, n, d, i)),
                over=[(D, _samples)],
                why="a wrong prediction has no positive margin",
            ),
            at_most(
                _rare,
                chernoff,
                identity(rate * 0 + d * exponent, -2 * d * keep_rate(n) / n),
                why="Chernoff's bound",
            ),
            why="take one record",
        )
    ]


@theorem(
    "The expected training error of Wacky Boost",
    given=[counting(n), natural(d)],
    shows=expect(D, _samples, _training_error) <= _rare,
    example={n: 4, d: 100},
    aside=fair_masses,
)
def training_error() -> list[Reason]:
    with suppose(index(i, n), each=[i]) as scope:
        each = rarely_wrong()
    errors = total(i, n, 1 - _right(D(i)))
    by_record = averaged(equal(errors, n - total(i, n, _right(D(i)))), [(i, n)])
    swapped = change_order(expect(D, _samples, errors))
    return [
        calculate(
            expect(D, _samples, _training_error),
            equals(expect(D, _samples, errors) / n, by_record, on_sample, over=[(D, _samples)]),
            equals(swapped.conclusion.args[1] / n, swapped),
            at_most(_rare, scope.close(each), over=[(i, n)]),
            why="average over the records",
        )
    ]


_enough = bounds.wacky_boost_features.at(p=keep_rate(n))


@theorem(
    "With enough features, Wacky Boost overfits",
    given=[counting(n, 4), natural(d), delta > 0, d >= _enough],
    shows=overfits(n, d) >= 1 - delta,
    example={n: 4, delta: HALF, d: ceil(abs(fn([n, delta], _enough)(4, HALF)))},
    aside=lambda: [*fair_masses(), may_be_kept.proof, may_be_kept(n=4)],
)
def wacky_boost_overfits() -> list[Reason]:
    note(show(keep_rate(n) > 0, may_be_kept()), show(100 / delta > 0))
    exponent = 2 * d * keep_rate(n) / n
    large = show(log(100 / delta) <= exponent, show(d >= _enough))
    grown = show(
        100 / delta <= exp(exponent),
        large,
        use(laws.EXP_OF_LOG, a=100 / delta),
        where(laws.EXP_INCREASES, a=exponent, b=log(100 / delta)),
    )
    small = show(100 * _rare <= delta, grown, show(equal(exp(exponent) * _rare, 1)))
    half, not_negative = (
        true_accuracy(why="the label of a fresh record is independent of its features"),
        sample_value_in_range(q=_right, S=D),
    )
    return [
        calculate(
            1 - overfits(n, d),
            at_most(
                100 * expect(D, _samples, _training_error),
                half,
                not_negative,
                gap,
                over=[(D, _samples)],
                why="Markov's inequality: a gap below 0.49 needs a training error above 0.01",
            ),
            at_most(100 * _rare, training_error()),
            at_most(delta, small, why="by the choice of d"),
            why="bound the chance of a small gap",
        )
    ]


WACKY_BOOST_FINITE = Claim(
    "wacky-boost-finite",
    "Wacky Boost overfits at every size",
    [training_error, wacky_boost_overfits],
    f"This project, after {LECTURE}",
    "The lecture's theorem needs d of order max(n, log(1/delta)), and this one their product. But its "
    "constant is far smaller than that of wacky-boost.",
    idea="A feature is kept with probability $p_n$, and a kept one agrees with a share of at least $1/2 + "
    r"1/\sqrt{n}$ of the labels. No record differs from another, so on each record its vote leans towards "
    "the label by that much. The features are independent, so by Chernoff's bound their majority is rarely "
    "wrong on that record. On a fresh record it is right half the time, and Markov's inequality gives the "
    "gap.",
    key_lemmas=[rarely_wrong, vote_moment, vote_leans],
)
