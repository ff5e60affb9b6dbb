"""Ways to write terms."""

from collections.abc import Callable, Sequence
from functools import reduce

from ada_verify.kernel.signature import SIGNATURE
from ada_verify.kernel.sorts import KernelError, Sort
from ada_verify.kernel.terms import Operand, Term, as_term, function, make, variable


def _primitive(op: str) -> Callable[..., Term]:
    return lambda *operands: make(op, *operands)


exp, log, sqrt, Phi, erf = map(_primitive, ["exp", "log", "sqrt", "Phi", "erf"])
floor, ceil, smaller, larger = map(_primitive, ["floor", "ceil", "min", "max"])
equal, implies, integer, if_else = map(_primitive, ["eq", "implies", "integer", "if"])
pair, first, second, clip, real = map(_primitive, ["pair", "first", "second", "clip", "real"])
certain, normal, discrete, iterate = map(_primitive, ["certain", "normal", "discrete", "iterate"])
density = _primitive("density")
PI, TRUE = make("pi"), make("true")
FALSE = ~TRUE


def reals(names: str) -> list[Term]:
    return [variable(name) for name in names.split()]


def arbitrary(sort: Sort) -> Term:
    """A fixed element of the sort, about which nothing is known."""
    return Term("arbitrary", (), sort)


def fn(parameters: Term | Sequence[Term], body: Operand) -> Term:
    return reduce(lambda inner, x: function(x, inner), reversed(_listed(parameters)), as_term(body))


# A reader knows a definition by its name, so no name has two meanings. Printers use the reserved ones.
definitions: dict[str, Term] = {}
_RESERVED = {"E", "P", "Pr", "phi", "sinh", "cosh", "tanh", "erfc", "log2", "log10", "log1p", "expm1"}


def define(name: str, parameters: Sequence[Term], body: Operand) -> Term:
    """A name for a closed term. It carries its body with it, so a definition can assert nothing."""
    closed = fn(parameters, body)
    definition = Term("defined", (closed,), closed.sort, name)
    if name in SIGNATURE or name in _RESERVED or definitions.setdefault(name, definition) != definition:
        raise KernelError(f"the name {name} is taken")
    return definition


def forall(variables: Term | Sequence[Term], body: Term) -> Term:
    return reduce(lambda inner, x: make("forall", function(x, inner)), reversed(_listed(variables)), body)


def exists(witness: Term, body: Term) -> Term:
    return ~forall(witness, ~body)


def all_of(*propositions: Term) -> Term:
    """The conjunction, without repeats and without `TRUE`."""
    parts = [part for part in dict.fromkeys(propositions) if part != TRUE]
    return reduce(lambda right, left: left & right, reversed(parts)) if parts else TRUE


def between(low: Operand, middle: Term, high: Operand) -> Term:
    return (low <= middle) & (middle <= high)


def natural(n: Operand) -> Term:
    return integer(n) & (as_term(n) >= 0)


def index(i: Operand, n: Operand) -> Term:
    """`i` is one of 0, 1, ..., below `n`."""
    return natural(i) & (as_term(i) < n)


def indicator(event: Term) -> Term:
    return if_else(event, 1, 0)


def phi(z: Operand) -> Term:
    """The standard normal density."""
    return exp(-(as_term(z) ** 2) / 2) / sqrt(2 * PI)


def normal_density(mean: Operand, deviation: Term, x: Term) -> Term:
    return exp(-((x - mean) ** 2) / (2 * deviation**2)) / (deviation * sqrt(2 * PI))


def total(i: Term, n: Operand, body: Operand) -> Term:
    return make("sum", n, fn(i, body))


def expect(x: Term, distribution: Term, body: Operand) -> Term:
    return make("expect", distribution, fn(x, body))


def chance(x: Term, distribution: Term, event: Term) -> Term:
    return expect(x, distribution, indicator(event))


def integrable(x: Term, distribution: Term, body: Operand) -> Term:
    return make("integrable", distribution, fn(x, body))


def integral(x: Term, body: Operand) -> Term:
    """Over the whole line. Dividing by a density undoes its weight, so the rules for means apply."""
    return expect(x, normal(0, 1), body / phi(x))


def has_integral(x: Term, body: Operand) -> Term:
    return integrable(x, normal(0, 1), body / phi(x))


def steps(f: Term, start: Term, x: Term) -> Term:
    """The step function whose integral over x is the series f(start) + f(start + 1) + ..."""
    return if_else(start <= floor(x), f(floor(x)), 0)


def is_density(x: Term, body: Term) -> Term:
    return all_of(forall(x, body >= 0), has_integral(x, body), equal(integral(x, body), 1))


def bind(x: Term, distribution: Term, following: Term) -> Term:
    return make("bind", distribution, fn(x, following))


def _listed(variables: Term | Sequence[Term]) -> Sequence[Term]:
    return [variables] if isinstance(variables, Term) else variables
