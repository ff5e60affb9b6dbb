"""Guessing an antiderivative, in the forms that let the kernel read off its limits."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import add

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import PI, Phi, exp, log, sqrt
from ada_verify.kernel.terms import Term, variable
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.closed_forms.expansions import Exponent, exponential_polynomial
from ada_verify.proofs.search.goals import Undetermined
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.sample_points import POSITIVE, Samples
from ada_verify.proofs.search.terms import ZERO, parts, replace, trichotomy, variables

_Y = variable("_y")


def clear_sign(term: Term, samples: Samples) -> int:
    """The term's sign at all samples: 1, -1 or 0. If it has no one sign, this raises `Undetermined`."""
    if samples.vanishes(term):
        return 0
    if not (sign := samples.sign(term)).strict:
        raise Undetermined(term, trichotomy(term))
    return sign.direction


def signed_variables(term: Term, samples: Samples) -> tuple[Term, ...]:
    """The variables that are not positive at every sample. SymPy is told that the others are positive."""
    return tuple(x for x in variables(term) if samples.sign(x) != POSITIVE)


def require_divisors(term: Term, x: Term, samples: Samples) -> None:
    """Raise `Undetermined` if a divisor in SymPy's answer is 0 for some allowed values of the parameters."""
    for divisor in (
        part.args[1] for part in parts(term) if part.op == "div" and not part.args[1].mentions(x)
    ):
        if not samples.defines(1 / divisor):
            raise Undetermined(divisor, trichotomy(divisor))


def antiderivative(integrand: Term, x: Term, samples: Samples) -> Term:
    """A guess at an antiderivative in x.

    A polynomial times exp(quadratic) is integrated by parts, since SymPy takes seconds on it. SymPy does the
    rest.
    """
    groups, rest = exponential_polynomial(integrand, x, samples)
    if rest == ZERO:
        return reduce(add, [_by_parts(*group, x, samples) for group in groups.items()] or [ZERO])
    if (in_logs := _by_logarithm(integrand, x, samples)) is not None:
        return in_logs
    from ada_verify.proofs.rules import sympy_bridge

    found = sympy_bridge.antiderivative(integrand, x, signed=signed_variables(integrand + x, samples))
    require_divisors(found, x, samples)
    negative = [
        part for part in parts(found) if part.op == "log" and samples.sign(part.args[0]).direction < 0
    ]
    return replace(found, {part: log(-part.args[0]) for part in negative})


def _by_logarithm(integrand: Term, x: Term, samples: Samples) -> Term | None:
    """The antiderivative of a log-normal density or the like, by substituting for the log in its exponent."""
    inner = (each for part in parts(integrand) if part.op == "exp" for each in parts(part))
    for y in (part for part in inner if part.op == "log" and part.mentions(x)):
        points = samples.with_variable(_Y, y)
        for inverse in (root for root in roots(y - _Y, x) if points.vanishes(x - root)):
            with suppress(KernelError):
                in_y = replace(integrand, {y: _Y, x: inverse}) * derivative(inverse, _Y)
                groups, rest = exponential_polynomial(in_y, _Y, points)
                if rest == ZERO and any(exponent.quadratic != ZERO for exponent in groups):
                    return replace(
                        reduce(add, (_by_parts(*each, _Y, points) for each in groups.items())), {_Y: y}
                    )
    return None


def _by_parts(exponent: Exponent, polynomial: dict[int, Term], x: Term, samples: Samples) -> Term:
    (a, b), left = exponent, [polynomial.get(k, ZERO) for k in range(max(polynomial) + 1)]
    found: dict[int, Term] = {}
    if curvature := clear_sign(a, samples):
        for k in range(len(left) - 1, 0, -1):
            found[k - 1] = canonical(left[k] / (2 * a))
            left[k - 1] -= b * found[k - 1]
            left[k - 2] -= (k - 1) * found[k - 1]
        if canonical(left[0]) == ZERO:
            return damped(exponent, found, x)
        if curvature > 0:
            raise GrowingIntegrand("its antiderivative needs erfi, which is not supported")
        spread = normal_form(sqrt(-1 / (2 * a)), samples).right
        area = canonical(left[0]) * exp(canonical(-(b**2) / (4 * a))) * spread * sqrt(2 * PI)
        return damped(exponent, found, x) + area * Phi((x + canonical(b / (2 * a))) / spread)
    if not clear_sign(b, samples):
        return reduce(add, (c / (k + 1) * x ** (k + 1) for k, c in polynomial.items()))
    for k in reversed(range(len(left))):
        found[k] = canonical((left[k] - (k + 1) * found.get(k + 1, ZERO)) / b)
    return damped(exponent, found, x)


class GrowingIntegrand(ProofError):
    """The integrand grows like exp(x^2), so it has no elementary antiderivative and diverges at infinity."""


def damped(exponent: Exponent, polynomial: dict[int, Term], y: Term) -> Term:
    """The product, as a sum of terms y^k exp(y rate), whose limits the kernel knows."""
    rate = exponent.linear if exponent.quadratic == ZERO else exponent.quadratic * y + exponent.linear
    growth = {k: y**k if rate == ZERO else y**k * exp(y * rate) for k in polynomial}
    return reduce(add, (c * growth[k] for k, c in polynomial.items()), ZERO)


def forms(antiderivative: Term, x: Term, samples: Samples) -> Iterator[Term]:
    """Ways to write an antiderivative, in one of which the kernel may find its limits.

    They are: as it is, as an exponential polynomial in x or in a function of x, and in partial fractions.
    """
    yield antiderivative
    plain = normal_form(antiderivative, samples).right
    inner = [
        part for term in (plain, antiderivative) for part in parts(term) if part.op in ("log", "sqrt", "pow")
    ]
    for y in dict.fromkeys([x, *(part for part in inner if part.mentions(x))]):
        points = samples.with_variable(_Y, y)
        for inverse in (root for root in roots(y - _Y, x) if points.vanishes(x - root)):
            with suppress(KernelError):
                groups, rest = exponential_polynomial(replace(plain, {y: _Y, x: inverse}), _Y, points)
                yield reduce(add, (damped(*group, y) for group in groups.items()), replace(rest, {_Y: y}))
    from ada_verify.proofs.rules import sympy_bridge

    with suppress(KernelError):
        yield sympy_bridge.partial_fractions(
            antiderivative, x, signed=signed_variables(antiderivative, samples)
        )
