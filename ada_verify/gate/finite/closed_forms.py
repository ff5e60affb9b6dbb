"""Small games, integrals and minima, enclosed numerically to set beside the proved formulas."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import acb, arb, fmpq

from ada_verify.gate.finite.distributions import binomial, expectation
from ada_verify.gate.finite.numbers import Rational, Real, normal_cdf, normal_density

# Gaussian integrals stop this many standard deviations out, where the density is below 1e-55.
_REACH = 16
_TOLERANCE = 2.0**-64
_RESOLUTION = fmpq(1, 2**64)


def _integral(integrand: Callable[[acb], acb], low: Real, high: Real) -> arb:
    """Arb's rigorous quadrature. The integrand must be analytic on the whole complex plane."""
    return acb.integral(lambda x, _: integrand(x), low, high, abs_tol=_TOLERANCE, rel_tol=_TOLERANCE).real


def gaussian_kl_by_quadrature(a: Rational, s: Rational, b: Rational, t: Rational) -> arb:
    """The integral of p log(p/q), for the densities p of N(a, s^2) and q of N(b, t^2)."""

    def log_density(x: acb, mean: Rational, deviation: Rational) -> acb:
        standard = (x - mean) / deviation
        return -standard * standard / 2 - (deviation * (2 * arb.pi()).sqrt()).log()

    def integrand(x: acb) -> acb:
        log_p = log_density(x, a, s)
        return log_p.exp() * (log_p - log_density(x, b, t))

    # At z >= 1 deviations from a, |log(p/q)| <= growth z^2, and z^2 phi(z) integrates to z phi(z) + Phi(-z).
    growth = abs(arb(t / s).log()) + 1 + ((abs(a - b) + s) / t) ** 2
    tails = 2 * growth * (_REACH * normal_density(_REACH) + normal_cdf(-_REACH))
    return _integral(integrand, a - _REACH * s, a + _REACH * s) + arb(0, tails.upper())


def expected_largest_noise(k: int) -> arb:
    """E max of k independent |N(0, 1)|, as the integral of the probability that it exceeds x."""
    root_two = arb(2).sqrt()
    tail = 2 * k * normal_density(_REACH)
    return _integral(lambda x: 1 - (x / root_two).erf() ** k, 0, _REACH) + arb(0, tail.upper())


def minimiser(function: Callable[[Rational], arb], low: Rational, high: Rational) -> arb:
    """Encloses the least point of a function that falls and then rises on [low, high]."""
    step = _RESOLUTION
    return crossing(lambda x: function(x + step) > function(x), low, high) + arb(0, step)


def positive_minimiser(function: Callable[[Rational], arb]) -> arb:
    """The same, for a least point between 1e-6 and 1e6."""
    return minimiser(function, fmpq(1, 10**6), fmpq(10**6))


def crossing(is_past: Callable[[Rational], bool], low: Rational, high: Rational) -> arb:
    """Encloses the point of [low, high] at which `is_past` turns from false to true."""
    while high - low > _RESOLUTION:
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return arb(low).union(arb(high))


@dataclass(frozen=True)
class NoisyCoins:
    """The analyst asks for the share of heads among n coins, and gets it with N(0, sigma^2) added.

    It then picks "heads" if the answer was too high, and "tails" if it was too low.
    """

    n: int
    heads: Rational
    sigma: Rational

    def _beyond(self, error: Real, count: int, sign: int) -> arb:
        """The probability that the answer is off by more than `error` in one direction."""
        return normal_cdf((sign * (fmpq(count, self.n) - self.heads) - error) / self.sigma)

    def chance_of_error(self, error: Real, repeats: int = 1) -> arb:
        """The probability that some answer is off by more than `error`, if the query is asked this often."""

        def given_count(j: int) -> arb:
            return 1 - (1 - self._beyond(error, j, 1) - self._beyond(error, j, -1)) ** repeats

        return expectation(binomial(self.n, self.heads), given_count)

    def mean_of_gap(self, function: Callable[[Rational], Real] = arb) -> arb:
        """The mean of a function of how much the picked query overfits."""

        def given_count(j: int) -> arb:
            gap = fmpq(j, self.n) - self.heads
            return self._beyond(0, j, 1) * function(gap) + self._beyond(0, j, -1) * function(-gap)

        return expectation(binomial(self.n, self.heads), given_count)
