"""The KL divergence is the limit of the Renyi divergences, so it keeps to any bound that they all do."""

from ada_verify.proofs.language import Reason, Term, Theorem, as_term, at, averaged, dominated, equal, exp
from ada_verify.proofs.language import expect, fn, forall, identity, implies, is_ratio, mean_at_most, show
from ada_verify.proofs.language import suppose, theorem, use

from ..information.likelihood import entropy, entropy_is_positive, mean_of_ratio
from ..probability.exponential import any_tangent_line
from ..variables import D, Q, alpha, b, g, rho, u, y

_ratio = fn(y, exp(g(y)))


def _above_entropy(loss: Term, order: Term, level: Term) -> Term:
    """A bound whose mean is `level` if the likelihood ratio's moment of this order is what `level` allows."""
    weight = 1 / ((order - 1) * exp((order - 1) * level))
    return weight * exp(order * loss) + (level - 1 / (order - 1) - 1) * exp(loss) + 1


@theorem(
    "A power of the likelihood ratio lies above its entropy",
    given=[alpha > 1],
    shows=entropy(u) <= _above_entropy(u, alpha, b),
)
def _power_above_entropy() -> list[Reason]:
    tangent = any_tangent_line(a=(alpha - 1) * b, b=(alpha - 1) * u)
    product = show(equal(exp((alpha - 1) * u) * exp(u), exp(alpha * u)))
    signs = show(exp(u) > 0), show(exp((alpha - 1) * b) > 0)
    return [tangent, product, *signs]


@theorem(
    "The KL divergence is at most any Renyi divergence of a higher order",
    given=[is_ratio(D, Q, _ratio), alpha > 1, mean_at_most(y, Q, exp(alpha * g(y)), exp((alpha - 1) * b))],
    shows=mean_at_most(y, Q, entropy(g(y)), b),
)
def kl_below_renyi() -> list[Reason]:
    above, mass = _power_above_entropy(u=g(y)), mean_of_ratio(L=_ratio)
    bound = _above_entropy(g(y), alpha, b)
    finite = dominated(y, Q, entropy(g(y)), bound, above, entropy_is_positive(u=g(y)), mass)
    power, ratio = (expect(y, Q, each) for each in (exp(alpha * g(y)), exp(g(y))))
    weight, slope = bound.args[0].args[0].args[0], bound.args[0].args[1].args[0]
    means = averaged(
        expect(y, Q, entropy(g(y))) <= weight * power + slope * ratio + 1, [(y, Q)], above, finite, mass
    )
    return [finite, means, mass, show(exp((alpha - 1) * b) > 0)]


_at_every_order = forall(
    alpha, implies(alpha > 1, mean_at_most(y, Q, exp(alpha * g(y)), exp((alpha - 1) * (alpha * rho))))
)


@theorem(
    "The KL divergence is the limit of the Renyi divergences",
    given=[is_ratio(D, Q, _ratio), rho > 0, _at_every_order],
    shows=mean_at_most(y, Q, entropy(g(y)), rho),
)
def kl_from_moments() -> list[Reason]:
    def at_order(order: Term) -> Theorem:
        larger = show(order > 1)
        return kl_below_renyi(
            use(at(show(_at_every_order), order), larger), larger, alpha=order, b=order * rho
        )

    kl = expect(y, Q, entropy(g(y)))
    with suppose(kl > rho) as scope:
        between = (kl + rho) / (2 * rho)
        absurd = scope.close(show(kl <= rho, at_order(between), identity(between * rho, (kl + rho) / 2)))
    return [at_order(as_term(2)), absurd]
