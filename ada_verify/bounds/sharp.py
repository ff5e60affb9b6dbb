"""Bounds for the Gaussian mechanism that are sharper than the notes'.

Each is valid at every value of `z`, `epsilon` and `theta` in its domain, so a search may choose them loosely.
"""

from ada_verify.bounds.formula import Formula
from ada_verify.bounds.gaussian import transcript_mu
from ada_verify.bounds.information import gaussian_profile
from ada_verify.kernel.syntax import Phi, exp, log, phi, reals, smaller, sqrt

n, k, sigma, beta, mu, z, epsilon, theta = reals("n k sigma beta mu z epsilon theta")

_GAME = [n > 0, k >= 1, sigma > 0]
_RISK = [beta > 0, beta <= 1]

# In units of sigma: bounds the mean of the top beta tail of the largest of k absolute noises.
noise_tail = Formula([k, beta, z], z + 2 * k * (phi(z) - z * Phi(-z)) / beta, [*_RISK, k >= 1, z >= 0])

# The generalisation term of any mu-Gaussian-DP transcript.
tail_gap = Formula(
    [mu, beta, epsilon],
    (exp(epsilon) - 1) / (exp(epsilon) + 1) + 2 * gaussian_profile.at() / (exp(epsilon) + 1) / beta,
    [*_RISK, mu > 0],
)

tail_bound = Formula(
    [n, k, sigma, beta, z, epsilon],
    sigma * noise_tail.at() + tail_gap.at(mu=transcript_mu.at()),
    [*_GAME, *_RISK, z >= 0],
)

# A query picked from the transcript overfits by at most mu/4 on average. Above that, its gap is no more
# spread out than a fixed query's: here are bounds on E exp(theta gap), and on the gap but for chance beta.
centred_generalisation = Formula([n, k, sigma], sqrt(k) / (4 * n * sigma), _GAME)
gap_moment = Formula(
    [n, k, sigma, theta], exp(theta * centred_generalisation.at() + theta**2 / (8 * n)), [*_GAME, theta > 0]
)
likely_gap = Formula(
    [n, k, sigma, beta], centred_generalisation.at() + sqrt(log(1 / beta) / (2 * n)), [*_GAME, *_RISK]
)

# Early rounds miss less often than the last, so all k together miss no more often than this many last ones.
counted_rounds = smaller(k, 1 + 8 * n * sigma**2 * sqrt(k) / z)

centred_bound = Formula(
    [n, k, sigma, beta, z],
    centred_generalisation.at()
    + z * sigma
    + z / (8 * n * sigma)
    + sigma / z * log(2 * counted_rounds * phi(z) / (z * beta)),
    [*_GAME, *_RISK, z > 0],
)
