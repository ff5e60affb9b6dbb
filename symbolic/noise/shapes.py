"""Noise whose density is proportional to p(x) = h g((x - m)/s), for a standard shape g = exp(l).

W is the integral of p. Nothing here needs its value, so the shape need have no antiderivative.
"""

from ada_verify.proofs.language import REAL, Reason, Term, Theorem, at, between, equal, exp, fn, for_all
from ada_verify.proofs.language import forall, functions, has_integral, identity, integral, is_density, laws
from ada_verify.proofs.language import log, normal, phi, reals, replaced, restated, show, split, theorem, use
from ada_verify.proofs.language import variable

from ..information.likelihood import log_of
from ..variables import a, alpha, b, c, m, n, r, rho, s, u, w
from .densities import has_integral_of, p, smaller_integral

g, log_g, slope, lower, upper = (
    variable(name, functions(REAL, REAL)) for name in ("g", "l", "v", "g_0", "g_1")
)
h, W, x, y = reals("h W x y")


def _standardised(point: Term) -> Term:
    return (point - m) / s


def _answer(centre: Term) -> Term:
    return p(r - centre) / W


def _height(centre: Term) -> Term:
    return log_g(_standardised(r - centre))


_is_stretched = forall(x, equal(p(x), h * g(_standardised(x))))
_is_exponential = forall(x, equal(g(x), exp(log_g(x))))
_FORM = [s > 0, h > 0, _is_stretched, _is_exponential]
_ARE_CLOSE = [n >= 1, s > 0, abs(a - b) <= 1 / n]


def _written_out(point: Term) -> Theorem:
    facts = at(show(_is_stretched), point), at(show(_is_exponential), _standardised(point))
    return show(equal(p(point), h * exp(log_g(_standardised(point)))), *facts)


def _is_positive(point: Term) -> Theorem:
    return show(p(point) > 0, _written_out(point), show(exp(log_g(_standardised(point))) > 0))


_above_lower = forall(x, (lower(x) >= 0) & (lower(x) <= g(x)))
_below_upper = forall(x, g(x) <= c * w * upper(x))


@theorem(
    "A shape between two others has a finite, positive mass",
    given=[
        *_FORM,
        _above_lower,
        _below_upper,
        has_integral_of(x, lower(_standardised(x)), s * w),
        has_integral(x, upper(_standardised(x)) / s),
    ],
    shows=has_integral(x, p(x)) & (integral(x, p(x)) >= h * s * w),
)
def mass_of_shape() -> list[Reason]:
    z, form = _standardised(x), at(show(_is_stretched), x)
    large, small = upper(z) / s, lower(z)
    below = show(p(x) <= h * c * w * s * large, form, at(show(_below_upper), z))
    finite = smaller_integral(
        for_all([x], show((p(x) >= 0) & below.conclusion, below, _is_positive(x))),
        q=fn(x, large),
        c=h * c * w * s,
    )
    above = show((small >= 0) & (small <= 1 / h * p(x)), form, at(show(_above_lower), z))
    least = smaller_integral(for_all([x], above), finite, p=fn(x, small), q=p, c=1 / h)
    return [finite, show(integral(x, p(x)) >= h * s * w, show(s * w <= 1 / h * integral(x, p(x)), least))]


@theorem(
    "A shape divided by its mass is a density, wherever it is centred",
    given=[*_FORM, has_integral_of(x, p(x), W), W > 0],
    shows=forall(r, _answer(a) > 0) & is_density(r, _answer(a)),
)
def shape_is_density() -> list[Reason]:
    positive = for_all([r], show(_answer(a) > 0, _is_positive(r - a)))
    slid = use(laws.INTEGRAL_OF_SHIFT, v=p, a=-a)
    moved = p(r + -a) / phi(r)
    same = show(equal(moved / W, _answer(a) / phi(r)), show(equal(p(r + -a), p(r - a))), show(phi(r) > 0))
    whole = split(r, normal(0, 1), _answer(a) / phi(r), moved / W, same, slid)
    return [positive, whole, show(equal(integral(r, _answer(a)), 1), whole, slid)]


@theorem(
    "A shape below another bounds the density",
    given=[*_FORM, _below_upper, w > 0, h * s * w <= W],
    shows=_answer(a) <= c * (upper(_standardised(r - a)) / s),
)
def density_below_envelope() -> list[Reason]:
    z = _standardised(r - a)
    return [at(show(_is_stretched), r - a), at(show(_below_upper), z), _is_positive(r - a)]


_loss = log(_answer(a) / _answer(b))


@theorem(
    "The log likelihood ratio of two answers",
    given=[*_FORM, W > 0],
    shows=equal(_loss, _height(a) - _height(b)),
)
def loss_of_shape() -> list[Reason]:
    difference = _height(a) - _height(b)
    product = show(equal(exp(difference) * exp(_height(b)), exp(_height(a))))
    forms = _written_out(r - a), _written_out(r - b), show(exp(_height(b)) > 0)
    ratio = show(equal(_answer(a) / _answer(b), exp(difference)), product, *forms)
    return [restated(log_of(difference), show(equal(exp(difference), _answer(a) / _answer(b)), ratio)), ratio]


_is_lipschitz = forall([x, y], log_g(x) - log_g(y) <= c * abs(x - y))


@theorem(
    "A bounded slope of the log density bounds the log likelihood ratio",
    given=[*_ARE_CLOSE, c > 0, _is_lipschitz],
    shows=between(-(c / (n * s)), _height(a) - _height(b), c / (n * s)),
)
def bounded_slope() -> list[Reason]:
    here, there = _standardised(r - a), _standardised(r - b)
    near = [show(c * abs(d) <= c / (n * s)) for d in (here - there, there - here)]
    return [at(show(_is_lipschitz), here, there), at(show(_is_lipschitz), there, here), *near]


def above_parabolas(function: Term, derivative: Term, curvature: Term) -> Term:
    """What follows if the function's second derivative is at least -`curvature`."""
    return forall([x, y], function(y) >= function(x) + derivative(x) * (y - x) - curvature * (y - x) ** 2 / 2)


_is_gently_curved = above_parabolas(log_g, slope, c)
further = a + (alpha - 1) * (a - b)
_exponent = (alpha - 1) * (alpha * rho)


@theorem(
    "A bounded curvature of the log density puts a power of the likelihood ratio below a third density",
    given=[
        *_FORM,
        *_ARE_CLOSE,
        W > 0,
        alpha > 1,
        c > 0,
        _is_gently_curved,
        equal(rho, c / (2 * n**2 * s**2)),
    ],
    shows=exp(alpha * _loss) * _answer(b) <= exp(_exponent) * _answer(further),
)
def bounded_curvature() -> list[Reason]:
    here, there, beyond = (_standardised(r - centre) for centre in (a, b, further))
    d, loss = (a - b) / s, _height(a) - _height(b)
    cost = (alpha - 1) * (alpha * (c * d**2 / 2))
    steps = identity(there - here, d), identity(beyond - here, -(alpha - 1) * d)
    one, other = (restated(at(show(_is_gently_curved), here, end), *steps) for end in (there, beyond))
    mixed = _mix(one, other, a=_height(a), b=_height(b), w=_height(further), u=slope(here), r=d)
    small = show(cost <= _exponent, show(c * d**2 / 2 <= rho))
    left, right = alpha * loss + _height(b), _exponent + _height(further)
    compared = show(exp(left) <= exp(right), show(left <= right, mixed, small))
    sums = [use(laws.EXP_OF_SUM, a=each.args[0], b=each.args[1]) for each in (left, right)]
    scaled = _scale(
        restated(compared, *sums),
        a=exp(alpha * loss),
        b=exp(_height(b)),
        u=exp(_exponent),
        w=exp(_height(further)),
    )
    goal = exp(alpha * _loss) * _answer(b) <= exp(_exponent) * _answer(further)
    return [scaled, replaced(goal, loss_of_shape(), _written_out(r - b), _written_out(r - further))]


@theorem(
    "The slopes of two parabolas cancel",
    given=[
        alpha > 1,
        b >= a + u * r - c * r**2 / 2,
        w >= a + u * (-(alpha - 1) * r) - c * (-(alpha - 1) * r) ** 2 / 2,
    ],
    shows=alpha * (a - b) + b <= (alpha - 1) * (alpha * (c * r**2 / 2)) + w,
)
def _mix() -> list[Reason]:
    return [show((alpha - 1) * (b - (a + u * r - c * r**2 / 2)) >= 0)]


@theorem(
    "Two products keep their order when scaled",
    given=[h > 0, W > 0, a * b <= u * w],
    shows=a * (h * b / W) <= u * (h * w / W),
)
def _scale() -> list[Reason]:
    return []


@theorem("A weight keeps an order", given=[a >= 0, b <= c * w], shows=(a * b <= c * (a * w)))
def weighted() -> list[Reason]:
    return []


@theorem("A weighted density is never negative", given=[a >= 0, b > 0], shows=a * b >= 0)
def weighted_sign() -> list[Reason]:
    return []
