"""Two distributions whose log likelihood ratio g lies between -c and c, as for shifted Laplace noise."""

from ada_verify import bounds
from ada_verify.proofs.language import Reason, Term, Theorem, as_term, as_test, at, between, equal, exp
from ada_verify.proofs.language import expect, fn, for_all, forall, has_mean, is_ratio, mean_at_most, show
from ada_verify.proofs.language import split, theorem

from ..information.likelihood import reweighted_bounded
from ..probability.draws import mean_of_constant
from ..probability.exponential import hoeffding_lemma
from ..variables import D, Q, alpha, c, g, rate, y

_is_bounded = forall(y, between(-c, g(y), c))
_ratio, _mean_loss = fn(y, exp(g(y))), expect(y, D, g(y))
_GIVEN = [is_ratio(D, Q, _ratio), c > 0, _is_bounded]


@theorem(
    "Hoeffding's lemma between -c and c",
    given=[c > 0, _is_bounded],
    shows=mean_at_most(y, D, exp(rate * g(y)), exp(rate * _mean_loss + rate**2 * c**2 / 2)),
)
def light_loss() -> list[Reason]:
    scaled = as_test(y, (g(y) + c) / (2 * c))
    middle = expect(y, D, scaled(y))
    restored = show(equal(g(y), 2 * c * scaled(y) - c), at(show(_is_bounded), y), why="rescale g into [0, 1]")
    plain = split(y, D, g(y), 2 * c * scaled(y) - c, restored)
    level = rate * (2 * c * middle - c)
    centred = exp(2 * c * rate * (scaled(y) - middle))
    product = show(equal(exp(level) * centred, exp(rate * (2 * c * scaled(y) - c))))
    pointwise = show(equal(exp(level) * centred, exp(rate * g(y))), product, restored)
    mean = split(y, D, exp(rate * g(y)), exp(level) * centred, pointwise)
    bound = exp(level + rate**2 * c**2 / 2)
    joined = show(equal(exp(level) * bounds.hoeffding_mgf.at(rate=2 * c * rate), bound))
    light = hoeffding_lemma(phi=scaled, rate=2 * c * rate)
    return [show(mean_at_most(y, D, exp(rate * g(y)), bound), mean, light, joined), plain]


def _reweighted_power(order: Term, most: Term, power: Term) -> Theorem:
    """The mean of exp(order g) in the first distribution is that of `power` in the second."""
    body = exp(order * g(y))
    below = show(body <= exp(most), show(order * g(y) <= most, at(show(_is_bounded), y)))
    bounded = for_all([y], show(between(-exp(most), body, exp(most)), below))
    weighted = reweighted_bounded(bounded, L=_ratio, g=fn(y, body), c=exp(most))
    same = split(y, Q, power, body * _ratio(y), show(equal(body * _ratio(y), power)), weighted)
    return show(has_mean(y, Q, power, expect(y, D, body)), same, weighted)


@theorem("A bounded log likelihood ratio has a small mean", given=_GIVEN, shows=_mean_loss <= c**2 / 2)
def small_mean_loss() -> list[Reason]:
    back = as_term(-1)
    exponent = back * _mean_loss + back**2 * c**2 / 2
    mass = _reweighted_power(back, c, as_term(1)), mean_of_constant(D=Q, c=1)
    large = show(exp(exponent) >= 1, light_loss(rate=back), *mass, why="at the order -1 the moment is 1")
    return [show(exponent >= 0, large)]


@theorem(
    "The moments of a bounded likelihood ratio",
    given=[*_GIVEN, alpha > 1],
    shows=mean_at_most(y, Q, exp(alpha * g(y)), exp((alpha - 1) * (alpha * (c**2 / 2)))),
)
def bounded_loss_moment() -> list[Reason]:
    order = alpha - 1
    exponent, most = order * _mean_loss + order**2 * c**2 / 2, order * (alpha * (c**2 / 2))
    return [
        _reweighted_power(order, order * c, exp(alpha * g(y))),
        light_loss(rate=order),
        show(exp(exponent) <= exp(most), show(exponent <= most, small_mean_loss())),
    ]
