"""What no mechanism can do against the analyst that traces N points, and drops each at the score tau."""

from fractions import Fraction

from ada_verify.bounds.formula import Formula
from ada_verify.kernel.syntax import ceil, reals, sqrt

n, k, alpha, tau, N = reals("n k alpha tau N")

# The least that an accurate round adds to the sampled points' scores, and the most that one miss takes away.
round_gain = (1 - n / N) / 6 - 7 * alpha / 12 - k * alpha**2 / (36 * tau**2) - k / (18 * N * tau)
miss_cost = 1 + k / (6 * tau**2)

# Bounds the chance that all k answers are within alpha.
tracing_success = Formula(
    [n, k, alpha, tau, N],
    (n * (tau + 1) + miss_cost) / (k * round_gain + miss_cost),
    [n >= 0, k >= 0, alpha >= 0, tau > 0, N >= 1, round_gain >= 0],
)

# For any alpha up to the largest, so many queries make some answer miss with at least this probability.
LARGEST_ALPHA, LEAST_FAILURE = Fraction(1, 20), Fraction(1, 15)
too_many_queries = Formula([n, alpha], (23 * n * alpha) ** 2, [n >= 0, alpha > 0, alpha <= LARGEST_ALPHA])

# The analyst's choices that give this, once k is 1/alpha^2 or more.
tracing_threshold = Formula([k, alpha], alpha * sqrt(k), [k >= 0, alpha > 0])
tracing_points = Formula([k, alpha], ceil(20 * sqrt(k) / alpha), [k >= 0, alpha > 0])
