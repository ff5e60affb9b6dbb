"""Good values for the free parameters of the sharp bounds, from their first-order conditions.

Any values in a bound's domain give a true bound. A fault here could make a plan looser, but never wrong.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from ada_verify.planning.numerics import crossing, cut, two_sided_cut
from ada_verify.planning.question import Question

# Past this epsilon the tail bound's generalisation term is within 1e-20 of 1 at every beta in range.
_MOST_EPSILON = 80.0

# Over the whole range of questions, the centred bound's best z, once scaled, lies between these.
_SCALED_Z_RANGE = 0.5, 15.0

# The logarithm of the centred bound's best sigma is within this of that of k^(1/4)/sqrt(n).
_SIGMA_REACH = 3.0


def noise_cut(k: int, beta: float) -> float:
    """The tail bound's best z, which k absolute noises are expected to exceed beta times."""
    return cut(beta / (2 * k))


def tail_parameters(mu: float, beta: float) -> dict[str, Fraction]:
    """The best epsilon, which the absolute privacy loss exceeds with probability beta."""
    return {"epsilon": Fraction(min(mu * two_sided_cut(mu / 2, beta), _MOST_EPSILON))}


@dataclass(frozen=True)
class CentredBranch:
    """The centred bound counts N rounds: all k, or only the last ones, whichever is fewer.

    With either count fixed, the bound has one valley in z and one in sigma. So each is tuned on its own.
    """

    question: Question
    counts_all: bool

    def best_z(self, sigma: float) -> float:
        """The derivative in z is 0 where z^2 (1/2 + 1/(8 n sigma^2)) equals a slowly falling logarithm."""
        scale = math.sqrt(0.5 + 1 / (8 * self.question.n * sigma**2))

        def slope(scaled: float) -> float:
            log_odds, elasticity = self._odds(sigma, scaled / scale)
            return scaled**2 - (log_odds + 1 + elasticity)

        return crossing(slope, *_SCALED_Z_RANGE, 1e-10) / scale

    def best_sigma(self) -> float:
        n, k = self.question.n, self.question.k

        def log_imbalance(log_sigma: float) -> float:
            """Compares how fast the noise terms rise with how fast the gap terms fall."""
            z = self.best_z(sigma := math.exp(log_sigma))
            log_odds, elasticity = self._odds(sigma, z)
            rising = z / 2 + (log_odds + 2 * elasticity) / z
            return math.log(rising * n * sigma**2 / (math.sqrt(k) / 4 + z / 8))

        middle = math.log(math.sqrt(k) / n) / 2
        return math.exp(crossing(log_imbalance, middle - _SIGMA_REACH, middle + _SIGMA_REACH, 1e-9))

    def _odds(self, sigma: float, z: float) -> tuple[float, float]:
        """log(2 N/(z beta sqrt(2 pi))), and the derivative of log N in log(sigma^2/z)."""
        n, k, beta = self.question.n, self.question.k, self.question.beta
        rounds = k if self.counts_all else 1 + 8 * n * sigma**2 * math.sqrt(k) / z
        log_odds = math.log(2 * rounds / (z * beta * math.sqrt(2 * math.pi)))
        return log_odds, 0.0 if self.counts_all else 1 - 1 / rounds


def centred_branches(question: Question) -> tuple[CentredBranch, CentredBranch]:
    return CentredBranch(question, counts_all=True), CentredBranch(question, counts_all=False)
