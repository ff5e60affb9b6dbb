"""One round of the lower bound's analyst, on a few points, computed exactly.

The bias p is uniform on [0, 1], and each point has a bit that is 1 with probability p. The query is the
bits themselves, and the mechanism sees those of the first few points.
"""

from collections.abc import Sequence
from itertools import product
from math import comb

from flint import fmpq

from ada_verify.gate.finite.numbers import Rational


def mean_bias(ones: int, points: int) -> Rational:
    """The mean of p given the bits, by Laplace's rule of succession."""
    return fmpq(ones + 1, points + 2)


def sampled_gain(answers: Sequence[Rational], sampled: int, points: int) -> tuple[Rational, Rational]:
    """The mean gain of the sampled points' scores, and the mean of (2p - 1) times the answer's error.

    The answer is the entry of `answers` whose position the sampled bits spell in binary.
    """
    gain = with_bias = fmpq(0)
    for bits in product((0, 1), repeat=points):
        ones, seen = sum(bits), bits[:sampled]
        chance, bias = fmpq(1, (points + 1) * comb(points, ones)), mean_bias(ones, points)
        error = answers[sum(bit << place for place, bit in enumerate(seen))] - fmpq(ones, points)
        gain += chance * (sum(seen) - sampled * bias) * error
        with_bias += chance * (2 * bias - 1) * error
    return gain, with_bias
