"""Wacky Boost on random labels, at a finite size.

It keeps each of d fair features that agrees with the label on at least 1/2 + 1/sqrt(n) of the n records,
and predicts by their majority. Its true accuracy is 1/2.
"""

from flint import arb, fmpq, fmpz

from ada_verify.gate.finite.distributions import binomial, probability
from ada_verify.gate.finite.numbers import Rational

_HALF = fmpq(1, 2)


def _kept_agreements(n: int) -> range:
    """The counts j with j/n >= 1/2 + 1/sqrt(n)."""
    return range(next((j for j in range(n // 2, n + 1) if (2 * j - n) ** 2 >= 4 * n), n + 1), n + 1)


def keep_rate(n: int) -> Rational:
    """The probability that a feature is kept."""
    return fmpq(sum(fmpz.bin_uiui(n, j) for j in _kept_agreements(n)), 2**n)


def expected_holdout_accuracy(n: int, d: int) -> arb:
    """For n >= 4. Given how many features are kept, they agree with one record independently."""
    ways = {j: fmpz.bin_uiui(n, j) for j in _kept_agreements(n)}
    keep = arb(keep_rate(n))
    agree = arb(sum(j * count for j, count in ways.items())) / (n * sum(ways.values()))

    # Ties are right half the time, so the vote improves only at odd sizes, by `gain`.
    expected, majority, gain = arb(0), arb(_HALF), agree - _HALF
    chance, unseen = (1 - keep) ** d, arb(1)
    for kept in range(d + 1):
        if kept % 2:
            majority += gain
            gain *= 2 * agree * (1 - agree) * kept / ((kept + 1) // 2)
        expected += chance * majority
        unseen -= chance
        if unseen < 1e-30:
            break
        chance *= keep / (1 - keep) * (d - kept) / (kept + 1)
    return expected + arb(0, abs(unseen).upper())


def chance_of_gap(n: int, d: int, gap: Rational) -> Rational:
    """The probability that holdout and true accuracy differ by at least `gap` <= 1/2, for n <= 4.

    At these sizes a kept feature agrees with every label. With none kept, the prediction is constant.
    """
    return 1 - (1 - keep_rate(n)) ** d * _no_gap_by_luck(n, gap)


def chance_of_no_gap(n: int, d: int, gap: Rational) -> arb:
    """One minus that, enclosed, so that d may be in the billions."""
    return arb(1 - keep_rate(n)) ** d * _no_gap_by_luck(n, gap)


def _no_gap_by_luck(n: int, gap: Rational) -> Rational:
    if n > 4:
        raise ValueError(f"n must be at most 4, not {n}")
    return probability(binomial(n, _HALF), lambda ones: abs(fmpq(ones, n) - _HALF) < gap)
