"""The fixed laws of the primitives. Their variables are free: `instantiate` puts terms for them."""

from ada_verify.kernel.sorts import BOOL, REAL, any_sort, distributions, functions
from ada_verify.kernel.syntax import (
    Phi,
    all_of,
    bind,
    certain,
    density,
    discrete,
    equal,
    erf,
    exp,
    expect,
    fn,
    forall,
    has_integral,
    implies,
    index,
    integer,
    integrable,
    integral,
    is_density,
    iterate,
    log,
    natural,
    normal,
    normal_density,
    reals,
    sqrt,
    steps,
    total,
)
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.kernel.theorem import Theorem, _conclude


def _law(statement: Term, *given: Term) -> Theorem:
    return _conclude("law", implies(all_of(*given), statement) if given else statement)


_A, _B = any_sort("a"), any_sort("b")
a, b, i, m, n, r, s, t = reals("a b i m n r s t")
x, y = variable("x", _A), variable("y", _B)
f, g, h = (variable(name, functions(sort, REAL)) for name, sort in [("f", _A), ("g", _A), ("h", _B)])
p, v = variable("p", functions(REAL, REAL)), variable("v", functions(REAL, REAL))
P, F = variable("P", distributions(_A)), variable("F", functions(_A, distributions(_B)))
claim, step = variable("claim", functions(REAL, BOOL)), variable("step", functions(REAL, _A, _A))
family = variable("family", functions(REAL, _A, REAL))

EXP_OF_SUM = _law(equal(exp(a + b), exp(a) * exp(b)))
EXP_INCREASES = _law(equal(a < b, exp(a) < exp(b)))
EXP_OF_LOG = _law(equal(exp(log(a)), a), a > 0)
POWER_OF_POSITIVE = _law(equal(a**b, exp(b * log(a))), a > 0)
POWER_OF_ZERO = _law(equal(0**b, 0), b > 0)
NEXT_POWER = _law(equal(a ** (n + 1), a**n * a), integer(n), ~equal(a, 0) | (n >= 0))
PHI_INCREASES = _law(equal(a < b, Phi(a) < Phi(b)))
PHI_IS_SYMMETRIC = _law(equal(Phi(a) + Phi(-a), 1))
ERF_BY_PHI = _law(equal(erf(a), 2 * Phi(sqrt(2) * a) - 1))
INTEGERS_FORM_A_RING = _law(all_of(integer(a + b), integer(a - b), integer(a * b)), integer(a), integer(b))

INDUCTION = _law(claim(n), claim(0), forall(m, implies(natural(m) & claim(m), claim(m + 1))), natural(n))
ITERATE_START = _law(equal(iterate(0, x, step), x))
ITERATE_NEXT = _law(equal(iterate(n + 1, x, step), step(n, iterate(n, x, step))), natural(n))
SUM_START = _law(equal(total(i, 0, v(i)), 0))
SUM_NEXT = _law(equal(total(i, n + 1, v(i)), total(i, n, v(i)) + v(n)), natural(n))

INTEGRABLE_COMBINATION = _law(
    integrable(x, P, a * f(x) + b * g(x)), integrable(x, P, f(x)), integrable(x, P, g(x))
)
INTEGRABLE_IF_DOMINATED = _law(integrable(x, P, f(x)), integrable(x, P, g(x)), forall(x, abs(f(x)) <= g(x)))
SUM_OF_MEANS = _law(
    integrable(x, P, total(i, n, family(i, x)))
    & equal(expect(x, P, total(i, n, family(i, x))), total(i, n, expect(x, P, family(i, x)))),
    forall(i, implies(index(i, n), integrable(x, P, family(i, x)))),
)
MEAN_OF_CERTAIN = _law(integrable(x, certain(x), f(x)) & equal(expect(x, certain(x), f(x)), f(x)))
MEAN_OF_DISCRETE = _law(
    integrable(i, discrete(n, p), v(i)) & equal(expect(i, discrete(n, p), v(i)), total(i, n, p(i) * v(i))),
    forall(i, implies(index(i, n), p(i) >= 0)),
    equal(total(i, n, p(i)), 1),
)
MEAN_OF_TWO_DRAWS = _law(
    equal(expect(y, bind(x, P, F(x)), h(y)), expect(x, P, expect(y, F(x), h(y)))),
    integrable(y, bind(x, P, F(x)), h(y)),
)
INTEGRABLE_OVER_TWO_DRAWS = _law(
    integrable(y, bind(x, P, F(x)), h(y)),
    forall(y, h(y) >= 0),
    forall(x, integrable(y, F(x), h(y))),
    integrable(x, P, expect(y, F(x), h(y))),
)

# What it means for two normal distributions to have their densities: each is the other, reweighted.
_reweighted = v(r) * (normal_density(a, s, r) / normal_density(b, t, r))
NORMAL_DENSITY = _law(
    equal(integrable(r, normal(a, s), v(r)), integrable(r, normal(b, t), _reweighted))
    & implies(
        integrable(r, normal(a, s), v(r)),
        equal(expect(r, normal(a, s), v(r)), expect(r, normal(b, t), _reweighted)),
    ),
    s > 0,
    t > 0,
)

# A mean under a density is an integral.
MEAN_BY_DENSITY = _law(
    integrable(r, density(p), v(r)) & equal(expect(r, density(p), v(r)), integral(r, v(r) * p(r))),
    is_density(r, p(r)),
    has_integral(r, v(r) * p(r)),
)

# exp(a) is the sum of a^n/n! over n = 0, 1, ..., which converges absolutely. 0^0 is 1.
_terms = steps(fn(n, a**n / iterate(n, 1, fn([i, s], s * (i + 1)))), as_term(0), r)
EXP_AS_A_SERIES = _law(has_integral(r, _terms) & equal(integral(r, _terms), exp(a)))

# An integral over the whole line does not change when its integrand slides along the line.
INTEGRAL_OF_SHIFT = _law(
    has_integral(r, v(r + a)) & equal(integral(r, v(r + a)), integral(r, v(r))), has_integral(r, v(r))
)
