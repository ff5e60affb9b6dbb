"""Two distributions with positive densities: their likelihood ratio, and their KL divergence."""

from ada_verify.proofs.language import REAL, UNIT, Reason, Term, Theorem, at, averaged, density, dominated
from ada_verify.proofs.language import equal, exp, expect, fn, for_all, forall, functions, has_integral
from ada_verify.proofs.language import has_mean, identity, integral, is_density, is_ratio, laws, log, normal
from ada_verify.proofs.language import phi, restated, show, split, theorem, use, variable

from ..information.likelihood import entropy
from ..variables import c, r

p, q = (variable(name, functions(REAL, REAL)) for name in "pq")
_test = variable("phi", functions(REAL, UNIT))
_loss = log(p(r) / q(r))
_positive = forall(r, (p(r) > 0) & (q(r) > 0))
_DENSITIES = [_positive, is_density(r, p(r)), is_density(r, q(r))]
_STANDARD = normal(0, 1)


def has_integral_of(x: Term, body: Term, value: Term) -> Term:
    return has_integral(x, body) & equal(integral(x, body), value)


def _reweighted(values: Term, simpler: Term) -> Theorem:
    """`values` times the second density is `simpler`, once the ratio is written out."""
    signs, body = at(show(_positive), r), values * q(r) / phi(r)
    ratio = use(laws.EXP_OF_LOG, signs, a=p(r) / q(r))
    plain = restated(show(equal(body, body)), ratio).conclusion.args[0]
    return show(equal(body, simpler), ratio, identity(plain, simpler, signs, show(phi(r) > 0)))


@theorem(
    "The likelihood ratio of two densities",
    given=_DENSITIES,
    shows=is_ratio(density(p), density(q), fn(r, exp(_loss))),
)
def ratio_of_densities() -> list[Reason]:
    tested, weighted = _test(r) * p(r) / phi(r), _test(r) * exp(_loss)
    finite = dominated(r, _STANDARD, tested, p(r) / phi(r), at(show(_positive), r), show(phi(r) > 0))
    first = use(laws.MEAN_BY_DENSITY, finite, v=fn(r, _test(r)))
    same = split(r, _STANDARD, weighted * q(r) / phi(r), tested, _reweighted(weighted, tested), finite)
    second = use(laws.MEAN_BY_DENSITY, same, p=q, v=fn(r, weighted))
    each = has_mean(r, density(q), weighted, expect(r, density(p), _test(r)))
    return [for_all([_test], show(each, first, same, second)), is_ratio]


@theorem(
    "The KL divergence of two densities",
    given=[*_DENSITIES, has_integral_of(r, _loss * p(r), c)],
    shows=has_mean(r, density(q), entropy(_loss), c),
)
def kl_of_densities() -> list[Reason]:
    parts = _loss * p(r) / phi(r) - p(r) / phi(r) + q(r) / phi(r)
    known = [show(has_integral(r, body)) for body in (_loss * p(r), p(r), q(r))]
    same = _reweighted(entropy(_loss), parts)
    linear = split(r, _STANDARD, entropy(_loss) * q(r) / phi(r), parts, same, *known)
    return [linear, use(laws.MEAN_BY_DENSITY, linear, p=q, v=fn(r, entropy(_loss)))]


_is_below = forall(r, (p(r) >= 0) & (p(r) <= c * q(r)))


@theorem(
    "A function below a multiple of another has the smaller integral",
    given=[_is_below, has_integral(r, q(r))],
    shows=has_integral(r, p(r)) & (integral(r, p(r)) <= c * integral(r, q(r))),
)
def smaller_integral() -> list[Reason]:
    small, large, weight = p(r) / phi(r), c * (q(r) / phi(r)), show(phi(r) > 0)
    below = show((small >= 0) & (small <= large), at(show(_is_below), r), weight)
    finite = dominated(r, _STANDARD, small, large, below)
    return [finite, averaged(integral(r, p(r)) <= c * integral(r, q(r)), [(r, _STANDARD)], below, finite)]
