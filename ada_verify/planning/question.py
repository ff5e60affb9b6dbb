"""What a plan is asked, the range in which it answers, and one method's answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ada_verify.common.arguments import is_number
from ada_verify.errors import InputError

MOST_ROWS = 10**12
MOST_QUERIES = 10**9
LEAST_BETA = 1e-12
LEAST_SIGMA, MOST_SIGMA = 1e-12, 1000.0


@dataclass(frozen=True)
class Question:
    """The error on n rows over k queries, but for probability beta. Without `sigma`, methods pick it."""

    n: int
    k: int
    beta: float
    sigma: float | None = None

    def mu(self, sigma: float) -> float:
        """The transcript's Gaussian DP parameter, in doubles, for searches."""
        return math.sqrt(self.k) / (self.n * sigma)


def checked_alpha(value: object) -> float:
    alpha = _real("alpha", value)
    if not 0 < alpha < 1:
        raise InputError(f"alpha must be above 0 and below 1, not {value}{_percent_hint(alpha)}")
    return alpha


def checked_beta(value: object) -> float:
    beta = _real("beta", value)
    if not LEAST_BETA <= beta < 1:
        raise InputError(
            f"beta must be at least {LEAST_BETA:g} and below 1, not {value}; "
            "it is the chance of failure, so 95% confidence is 0.05"
        )
    return beta


def checked_sigma(value: object) -> float:
    sigma = _real("sigma", value)
    if not LEAST_SIGMA <= sigma <= MOST_SIGMA:
        raise InputError(
            f"sigma must be from {LEAST_SIGMA:g} to {MOST_SIGMA:g}, not {value}; leave it out for the best"
        )
    return sigma


def _real(name: str, value: Any) -> float:
    if not is_number(value):
        raise InputError(f"{name} must be a number, not {value!r}")
    try:
        return float(value)
    except (OverflowError, ValueError):
        return math.nan  # It fails every range check.


def _percent_hint(value: float) -> str:
    return f"; if you mean {value:g}%, write {value / 100:g}" if 1 <= value < 100 else ""


ALPHA_DIGITS = 6
SIGMA_DIGITS = 3

# A plan's text shows each error to this many digits.
SHOWN_DIGITS = 4


@dataclass(frozen=True)
class Guarantee:
    """By `method`, no answer is further than `alpha` from the truth, but for probability beta.

    `sigma` is None where the method adds no noise. `claims` are ids for `ada-verify check`, and there are
    none for a bound that is only quoted. `adaptive` says whether a query may depend on earlier answers.
    `certificate` holds the exact arguments at which Arb enclosed the claim's formula below `alpha`; without
    one, `alpha` was computed in floating point.
    """

    method: str
    alpha: float
    sigma: float | None
    claims: tuple[str, ...]
    adaptive: bool = True
    certificate: Mapping[str, Fraction] | None = field(default=None, repr=False, hash=False)

    @property
    def certified(self) -> bool:
        return self.certificate is not None
