"""The KL divergence between two normal distributions."""

from ada_verify import bounds
from ada_verify.proofs.language import PI, Claim, Reason, calculate, coefficients, equal, equals, exp, expect
from ada_verify.proofs.language import has_mean, identity, log, normal, normal_density, normal_mean, note
from ada_verify.proofs.language import show, split, sqrt, theorem, variable

from ..probability.gaussian_integrals import quadratic_mean
from ..probability.normal_sums import density_ratio
from ..sources import NOTES
from ..variables import a, b, r, s

t = variable("t")
_SIGNED = (a, b, r)
_ratio = normal_density(a, s, r) / normal_density(b, t, r)
_exponent = (r - b) ** 2 / (2 * t**2) - (r - a) ** 2 / (2 * s**2)


@theorem(
    "KL divergence between normal distributions",
    given=[s > 0, t > 0],
    shows=has_mean(r, normal(a, s), log(_ratio), bounds.gaussian_kl.at()),
    example={s: 1, t: 2},
    aside=lambda: [show(sqrt(2 * PI) > 0)],
)
def gaussian_kl() -> list[Reason]:
    c0, c1, c2 = coefficients(log(_ratio), r, signed=_SIGNED)
    quadratic = c0 + c1 * r + c2 * r**2
    note(show(equal(log(t / s) + log(s), log(t))))
    product = show(equal(log(t / s * exp(_exponent)), log(t / s) + log(exp(_exponent))))
    taken_apart = show(equal(log(_ratio), log(t / s) + _exponent), density_ratio(y=r), product)
    expanded = identity(quadratic, log(t) - log(s) + _exponent)
    polynomial = show(equal(log(_ratio), quadratic), taken_apart, expanded, why="expand the log ratio")

    law, moments = normal(a, s), quadratic_mean(c_0=c0, c_1=c1, c_2=c2)
    mean = split(r, law, log(_ratio), 1 * quadratic, polynomial, moments)
    derived, formula = normal_mean(log(_ratio), r, a, s, signed=_SIGNED), bounds.gaussian_kl.at()
    integral = calculate(
        expect(r, law, log(_ratio)),
        equals(
            derived,
            mean,
            moments,
            identity(c0 + c1 * a + c2 * (a**2 + s**2), derived),
            why="a Gaussian integral",
        ),
        equals(formula, identity(derived, formula - log(t / s) + (log(t) - log(s))), why="collect the terms"),
        why="integrate the quadratic against the density",
    )
    return [mean, integral]


_same_spread = log(normal_density(a, s, r) / normal_density(b, s, r))


@theorem(
    "KL divergence between normal distributions of one variance",
    given=[s > 0],
    shows=has_mean(r, normal(a, s), _same_spread, (a - b) ** 2 / (2 * s**2)),
    example={s: 1},
    aside=lambda: [show(sqrt(2 * PI) > 0)],
)
def shift_kl() -> list[Reason]:
    rest = identity(bounds.gaussian_kl.at(t=s), log(s / s) + (a - b) ** 2 / (2 * s**2))
    return [gaussian_kl(t=s, why="take t = s"), rest, show(equal(log(s / s), 0))]


KL_GAUSSIAN = Claim(
    "kl-gaussian",
    "KL divergence between normal distributions",
    [gaussian_kl, shift_kl],
    f"{NOTES}, section 5.2",
    idea="The logarithm of the ratio of two normal densities is a quadratic in the outcome. Its mean needs "
    "only the first two moments of a normal distribution. With equal variances the squares cancel, and $(a "
    "- b)^2/(2s^2)$ is left.",
)
