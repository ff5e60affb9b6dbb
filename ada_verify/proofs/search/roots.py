"""Guessing where a term vanishes. A guess may be undefined or no root at all, so callers test it."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, reduce
from operator import add

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import exp, log, sqrt
from ada_verify.kernel.terms import Term
from ada_verify.proofs.search.polynomials import atoms, canonical, coefficients, constant, factors
from ada_verify.proofs.search.terms import ONE, ZERO, size

# At most this many nested functions are undone in the search for a root.
_DEEPEST = 5
# A root with more operations than this is too large to be of use.
_LARGEST = 120


@cache
def roots(term: Term, x: Term, depth: int = 0) -> tuple[Term, ...]:
    """Terms without x, at which `term` may be 0."""
    if depth > _DEEPEST:
        return ()
    try:
        polynomials = [factor for factor, power in factors(term)[1] if power > 0 and factor.mentions(x)]
        found = [root for polynomial in polynomials for root in _roots_of_factor(polynomial, x, depth)]
    except KernelError:
        return ()
    return tuple(root for root in dict.fromkeys(found) if size(root) <= _LARGEST)


def _roots_of_factor(polynomial: Term, x: Term, depth: int) -> Iterator[Term]:
    moving = [atom for atom in atoms(polynomial) if atom.mentions(x)]
    if moving == [x]:
        yield from _values(coefficients(polynomial, x))
        return
    if len(moving) == 1:
        values = _values(coefficients(polynomial, moving[0]))
        equations = [equation for value in values for equation in _inverted(moving[0], value, x)]
    else:
        equations = _with_fewer_atoms(polynomial, moving)
    for equation in equations:
        yield from roots(equation, x, depth + 1)


def _values(weights: dict[int, Term]) -> list[Term]:
    """The roots of a quadratic or of a polynomial with at most two terms, from its coefficients by degree."""
    degree = max(weights)
    if len(weights) == 1:
        return [ZERO]
    if len(weights) == 2:
        value = canonical(-weights[0] / weights[degree])
        if degree == 1:
            return [value]
        root = sqrt(value) if degree == 2 else value ** Fraction(1, degree)
        return [root] if degree % 2 else [root, -root]
    if degree == 2:
        c, b, a = weights.values()
        return [canonical((sign * sqrt(canonical(b**2 - 4 * a * c)) - b) / (2 * a)) for sign in (1, -1)]
    return []


def _inverted(atom: Term, value: Term, x: Term) -> list[Term]:
    """Simpler terms that vanish where the atom has this value."""
    match atom.op, atom.args:
        case "exp", (u,) if value != ZERO:
            return [u if value == ONE else u - log(value)]
        case "log", (u,):
            return [u - (ONE if value == ZERO else exp(value))]
        case "sqrt", (u,):
            return [u - value**2]
        case "abs", (u,):
            return [u - value, u + value]
        case "min" | "max", (u, v):
            return [u - value, v - value]
        case "Phi", (u,) if constant(value) == Fraction(1, 2):
            return [u]
        case "pow", (u, power) if not power.mentions(x):
            return [u if value == ZERO else u - value ** (1 / power)]
        case "pow", (base, u) if not base.mentions(x):
            return [u - log(value) / log(base)]
    return []


def _with_fewer_atoms(polynomial: Term, moving: list[Term]) -> list[Term]:
    """Terms that vanish with the polynomial but have fewer atoms, by squaring or taking logarithms."""
    last = moving[-1]
    weights = coefficients(polynomial, last)
    if list(weights) != [0, 1]:
        return []
    if last.op == "sqrt":
        return [weights[0] ** 2 - weights[1] ** 2 * last.args[0]]
    if last.op == "exp":
        weight, powers = factors(-weights[0] / weights[1])
        logs = [k * (base.args[0] if base.op == "exp" else log(base)) for base, k in powers]
        return [reduce(add, logs, ZERO if weight == 1 else log(weight)) - last.args[0]]
    if [atom.op for atom in moving] == ["log", "log"]:
        first = moving[0]
        rest = canonical(polynomial / weights[1] - last + first)
        if first not in atoms(rest):
            return [last.args[0] * (ONE if rest == ZERO else exp(rest)) - first.args[0]]
    return []
