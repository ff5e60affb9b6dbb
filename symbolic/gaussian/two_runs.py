"""Two Gaussian mechanisms whose centres are close, playing one analyst."""

from typing import Any

from ada_verify.proofs.language import REAL, UNIT, Reason, Term, Theorem, alike, at, equal, exp, expect, fn
from ada_verify.proofs.language import for_all, forall, functions, has_mean, integrable, is_ratio, laws, log
from ada_verify.proofs.language import normal, normal_density, show, split, theorem, use, variable

from ..definitions import centre, noisy, transcript
from ..information.gaussian_kl import shift_kl
from ..information.likelihood import entropy, log_of
from ..probability.draws import mean_of_constant
from ..probability.gaussian_integrals import exponential_mean
from ..probability.normal_sums import density_ratio
from ..variables import A, a, alpha, b, k, q, r, s, sigma, v

other_centre, shift = variable("c'", centre.sort), variable("Delta")


def log_ratio(mean: Term, other_mean: Term, spread: Term, answer: Term) -> Term:
    return ((answer - other_mean) ** 2 - (answer - mean) ** 2) / (2 * spread**2)


_loss = log_ratio(a, b, s, r)
_densities = normal_density(a, s, r) / normal_density(b, s, r)


@theorem("The likelihood ratio of a shifted normal", given=[s > 0], shows=equal(_densities, exp(_loss)))
def shift_ratio() -> list[Reason]:
    return [density_ratio(t=s, y=r)]


@theorem(
    "Reweighting a shifted normal",
    given=[s > 0, integrable(r, normal(a, s), v(r))],
    shows=has_mean(r, normal(b, s), v(r) * exp(_loss), expect(r, normal(a, s), v(r))),
)
def shift_reweights() -> list[Reason]:
    same = alike(fn(r, v(r) * _densities), fn(r, v(r) * exp(_loss)), for_all([r], shift_ratio()))
    return [use(laws.NORMAL_DENSITY, t=s), same]


def normal_kl(mean: Term, other_mean: Term, spread: Term) -> Term:
    """The KL divergence between two normal distributions, in the form that the chain rule takes."""
    return expect(r, normal(other_mean, spread), entropy(log_ratio(mean, other_mean, spread, r)))


@theorem(
    "The KL divergence of one noisy answer is its mean log likelihood ratio",
    given=[s > 0],
    shows=has_mean(r, normal(b, s), entropy(_loss), expect(r, normal(a, s), log(_densities))),
)
def answer_kl() -> list[Reason]:
    logs = show(equal(log(_densities), _loss), shift_ratio(), log_of(_loss))
    same = alike(fn(r, log(_densities)), fn(r, _loss), for_all([r], logs))
    weighted, mass = shift_reweights(shift_kl(), same, v=fn(r, _loss)), shift_reweights(v=fn(r, 1))
    parts = _loss * exp(_loss) - 1 * exp(_loss) + 1
    linear = split(r, normal(b, s), entropy(_loss), parts, weighted, mass, why="linearity")
    return [linear, weighted, mass, same, mean_of_constant(D=normal(a, s), c=1)]


_renyi_exponent = alpha * (alpha - 1) * (a - b) ** 2 / (2 * s**2)


@theorem(
    "The moments of one noisy answer's likelihood ratio",
    given=[s > 0],
    shows=has_mean(r, normal(b, s), exp(alpha * _loss), exp(_renyi_exponent)),
)
def answer_moment() -> list[Reason]:
    slope, offset = alpha * (a - b) / s**2, alpha * (b**2 - a**2) / (2 * s**2)
    linear = show(equal(exp(alpha * _loss), exp(offset + slope * r)), why="the log ratio is linear")
    mean = exponential_mean(a=b, c=offset, rate=slope)
    value = show(equal(exp(offset + slope * b + slope**2 * s**2 / 2), exp(_renyi_exponent)))
    return [
        alike(fn(r, exp(alpha * _loss)), fn(r, exp(offset + slope * r)), for_all([r], linear)),
        mean,
        value,
    ]


def answers(means: Term) -> Term:
    return fn(q, normal(means(q), sigma))


def two_mechanisms(means: Term, other_means: Term) -> dict[str, Any]:
    """The Gaussian mechanisms with these centres, for the theorems about any two mechanisms."""
    loss = fn([q, r], log_ratio(means(q), other_means(q), sigma, r))
    return {"M": answers(means), "M'": answers(other_means), "l": loss}


TWO_MECHANISMS = two_mechanisms(centre, other_centre)
_answer_loss = TWO_MECHANISMS["l"](q, r)


@theorem(
    "The likelihood ratio of two noisy answers",
    given=[sigma > 0],
    shows=forall(q, is_ratio(answers(centre)(q), answers(other_centre)(q), fn(r, exp(_answer_loss)))),
)
def answers_have_ratio() -> list[Reason]:
    tested = variable("phi", functions(REAL, UNIT))
    each = shift_reweights(a=centre(q), b=other_centre(q), s=sigma, v=fn(r, tested(r)))
    return [for_all([q, tested], each), is_ratio]


centres_are_close = forall(q, abs(centre(q) - other_centre(q)) <= shift)
real_run, other_run = (transcript(A, noisy(means, sigma), k) for means in (centre, other_centre))
_distance = centre(q) - other_centre(q)


def squared_distance() -> Theorem:
    return show(_distance**2 / sigma**2 <= shift**2 / sigma**2, at(show(centres_are_close), q))
