"""What sums, products, integrals, distributions and divergences mean. Each is an explicit definition.

A continuous distribution is its density. A discrete one is its masses on 0, 1, ..., n.
"""

from ada_verify.kernel import syntax
from ada_verify.kernel.sorts import BOOL, REAL, functions
from ada_verify.kernel.syntax import (
    between,
    define,
    equal,
    exp,
    fn,
    forall,
    if_else,
    implies,
    integer,
    iterate,
    log,
    natural,
    reals,
)
from ada_verify.kernel.terms import Operand, Term, as_term, variable

a, b, alpha, i, k, n, r, w, x = reals("a b alpha i k n r w x")
f, p, q = (variable(name, functions(REAL, REAL)) for name in "fpq")

UNDEFINED = as_term(1) / 0


def _requiring(condition: Term, value: Operand) -> Term:
    return if_else(condition, value, UNDEFINED)


def _only(condition: Term, value: Operand) -> Term:
    return if_else(condition, value, 0)


factorial = define("factorial", [n], iterate(n, 1, fn([i, r], r * (i + 1))))
# n (n - 1) ... (n - k + 1)/k!. The counter i is never negative, and abs says so.
binomial = define("binomial", [n, k], iterate(k, 1, fn([i, r], r * (n - i) / (abs(i) + 1))))
sum_between = define(
    "sum_between", [f, a, b], _requiring(integer(a) & integer(b), syntax.total(i, b - a + 1, f(a + i)))
)
# Only the factors in range need to be defined, so the counter i is tested against the range at each step.
_factors = iterate(b - a + 1, 1, fn([i, r], if_else(syntax.index(i, b - a + 1), r * f(a + i), r)))
product_between = define(
    "product_between", [f, a, b], _requiring(integer(a) & integer(b), if_else(a <= b + 1, _factors, 1))
)
_holds = variable("holds", functions(REAL, BOOL))
every = define(
    "every", [_holds, a, b], forall(i, implies(syntax.all_of(integer(i), i >= a, i <= b), _holds(i)))
)

integral_of = define("integral_of", [f], syntax.integral(x, f(x)))
integral_above = define("integral_above", [f, a], integral_of(fn(x, _only(a < x, f(x)))))
integral_below = define("integral_below", [f, b], integral_of(fn(x, _only(x < b, f(x)))))
_oriented = if_else((a < x) & (x < b), f(x), _only((b < x) & (x < a), -f(x)))
integral_between = define("integral_between", [f, a, b], integral_of(fn(x, _oriented)))

# A series is the integral of a step function, so it has a value only if it converges absolutely.
series_from = define("series_from", [f, a], _requiring(integer(a), integral_of(fn(x, syntax.steps(f, a, x)))))
series_up_to = define("series_up_to", [f, b], series_from(fn(i, f(-i)), -b))
series_of = define("series_of", [f], series_from(f, 0) + series_from(fn(i, f(-i)), 1))

# A function that is negative anywhere has no mass, and so gives no distribution.
total_mass = define("total_mass", [f], integral_of(fn(x, _requiring(f(x) >= 0, f(x)))))

_odds = exp(-(x - a) / b)
CONTINUOUS = {
    "Normal": define("Normal", [a, b, x], _requiring(b > 0, syntax.normal_density(a, b, x))),
    "Laplace": define("Laplace", [a, b, x], _requiring(b > 0, exp(-abs(x - a) / b) / (2 * b))),
    "Logistic": define("Logistic", [a, b, x], _requiring(b > 0, _odds / (b * (1 + _odds) ** 2))),
    "Density": define("Density", [f, x], f(x) / total_mass(f)),
    "Exponential": define("Exponential", [b, x], _requiring(b > 0, _only(x > 0, exp(-x / b) / b))),
    "Uniform": define("Uniform", [a, b, x], _requiring(a < b, _only((a < x) & (x < b), 1 / (b - a)))),
}
_coin = if_else(equal(i, 1), w, _only(equal(i, 0), 1 - w))
_heads = _only(i <= n, binomial(n, i) * w**i * (1 - w) ** (n - i))
DISCRETE = {
    "Bernoulli": define("Bernoulli", [w, i], _requiring(between(0, w, 1), _coin)),
    "Binomial": define("Binomial", [n, w, i], _requiring(natural(n) & between(0, w, 1), _heads)),
}


def _over_support(name: str, parameters: list[Term], body: Term, finish: Term) -> tuple[Term, Term]:
    """As an integral over x, and as a sum over x = 0, ..., n. `finish` is applied to either."""
    summed = _requiring(n >= 0, sum_between(fn(x, body), 0, n))
    return (
        define(f"{name}_of_densities", parameters, finish(integral_of(fn(x, body)))),
        define(f"{name}_of_masses", [*parameters, n], finish(summed)),
    )


MEAN = (
    define("mean_of_densities", [p, f], integral_of(fn(x, _only(p(x) > 0, f(x) * p(x))))),
    define("mean_of_masses", [p, f, n], _requiring(n >= 0, sum_between(fn(x, f(x) * p(x)), 0, n))),
)
DIVERGENCES = {
    "KL": _over_support("KL", [p, q], _only(p(x) > 0, p(x) * log(p(x) / q(x))), fn(r, r)),
    "TV": _over_support("TV", [p, q], abs(p(x) - q(x)), fn(r, r / 2)),
    "Renyi": _over_support(
        "Renyi",
        [alpha, p, q],
        _only(p(x) > 0, p(x) ** alpha * q(x) ** (1 - alpha)),
        fn(r, _requiring((alpha > 0) & ~equal(alpha, 1), log(r) / (alpha - 1))),
    ),
}

# The same for the bodies of `Density`, with their masses outside the integral, where each can be enclosed.
_first, _second = total_mass(p), total_mass(q)
OF_BODIES = {
    "E": define("mean_of_bodies", [p, f], 1 / _first * MEAN[0](p, f)),
    "KL": define("KL_of_bodies", [p, q], log(_second / _first) + DIVERGENCES["KL"][0](p, q) / _first),
    "Renyi": define(
        "Renyi_of_bodies",
        [alpha, p, q],
        log(_second) - alpha * log(_first) / (alpha - 1) + DIVERGENCES["Renyi"][0](alpha, p, q),
    ),
}


def applied(term: Term) -> tuple[Term, list[Term]]:
    """The function at the head of an application, and its arguments."""
    arguments: list[Term] = []
    while term.op == "apply":
        term, last = term.args
        arguments.insert(0, last)
    return term, arguments
