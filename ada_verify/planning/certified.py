"""The methods that a plan may recommend. Each number is an Arb enclosure of a claim's formula, rounded up."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from ada_verify import bounds
from ada_verify.bounds.formula import Formula, exact_ends
from ada_verify.kernel.precision import working_precision
from ada_verify.planning.numerics import log_minimiser, rounded_down, rounded_up, safely_above
from ada_verify.planning.question import ALPHA_DIGITS, LEAST_SIGMA, SIGMA_DIGITS, Guarantee, Question
from ada_verify.planning.tuning import centred_branches, noise_cut, tail_parameters

# The tail bound cancels to the order of mu, and mu can be as small as 1e-15.
_BITS = 320

# Beyond this mu, a generalisation term that comes from privacy alone exceeds 0.99.
MOST_MU = 8.0


@dataclass(frozen=True)
class Enclosed:
    """A claim's formula at exact arguments that are in its domain, and a number that it does not exceed."""

    arguments: dict[str, Fraction]
    upper: Fraction


def enclose(formula: Formula, **values: float | Fraction) -> Enclosed:
    arguments = {name: Fraction(value) for name, value in values.items()}
    with working_precision(_BITS):
        return Enclosed(arguments, exact_ends(formula.enclose(**arguments))[1])


@dataclass(frozen=True)
class Method:
    """`best` gives None where the claim does not apply."""

    claim: str
    best: Callable[[Question], Enclosed | None]

    def __call__(self, question: Question) -> Guarantee | None:
        found = self.best(question)
        return None if found is None else _guarantee(self.claim, found)


def _guarantee(claim: str, found: Enclosed) -> Guarantee:
    sigma = float(found.arguments["sigma"]) if "sigma" in found.arguments else None
    alpha = safely_above(found.upper, ALPHA_DIGITS)
    return Guarantee(claim, alpha, sigma, (claim,), certificate=found.arguments)


def _least(candidates: Iterable[Enclosed]) -> Enclosed:
    return min(candidates, key=lambda candidate: candidate.upper)


def _nearest(sigma: float) -> list[float]:
    """The sigmas of three digits on either side. A fixed set of sigmas keeps plans monotone."""
    return [rounded(sigma, SIGMA_DIGITS) for rounded in (rounded_down, rounded_up)]


def _centred(question: Question) -> Enclosed:
    n, k, beta = question.n, question.k, question.beta
    return _least(
        enclose(bounds.centred_bound, n=n, k=k, sigma=sigma, beta=beta, z=branch.best_z(sigma))
        for branch in centred_branches(question)
        for sigma in (_nearest(branch.best_sigma()) if question.sigma is None else [question.sigma])
    )


def _tail(question: Question) -> Enclosed:
    n, k, beta = question.n, question.k, question.beta

    def at(sigma: float) -> Enclosed:
        free = tail_parameters(question.mu(sigma), beta)
        return enclose(bounds.tail_bound, n=n, k=k, sigma=sigma, beta=beta, z=noise_cut(k, beta), **free)

    if question.sigma is not None:
        return at(question.sigma)
    # The bound falls to 1 as the noise vanishes, which beats its valley when there are very few rows.
    return _least(map(at, [*_nearest(_best_tail_sigma(question)), LEAST_SIGMA]))


def _best_tail_sigma(question: Question) -> float:
    beta, unit = question.beta, question.mu(1)
    noise = unit * _noise_tail(question.k, beta)

    def error(mu: float) -> float:
        return noise / mu + bounds.tail_gap(mu=mu, beta=beta, **tail_parameters(mu, beta))

    # For small mu, the generalisation term is about mu/2 times the top beta tail of |Z|.
    guess = math.sqrt(2 * noise / _noise_tail(1, beta))
    return unit / log_minimiser(error, min(guess, 1) / 3, min(2 * guess, MOST_MU), 4e-4)


def _noise_tail(k: int, beta: float) -> float:
    return bounds.noise_tail(k=k, beta=beta, z=noise_cut(k, beta))


def _splitting(question: Question) -> Enclosed | None:
    n, k, beta = question.n, question.k, question.beta
    return enclose(bounds.splitting_error, n=n, k=k, beta=beta) if n >= k else None


centred = Method("centred-bound", _centred)
tail = Method("tail-bound", _tail)
splitting = Method("sample-splitting", _splitting)


def candidates(sigma: float | None) -> tuple[Method, ...]:
    """A given sigma is a question about the Gaussian mechanism, which splitting does not answer."""
    return (splitting, centred, tail) if sigma is None else (centred, tail)


def nonadaptive(question: Question) -> Guarantee:
    """Exact answers to queries that were all fixed before the first answer."""
    found = enclose(bounds.nonadaptive_error, n=question.n, k=question.k, beta=question.beta)
    return replace(_guarantee("nonadaptive-bound", found), adaptive=False)
