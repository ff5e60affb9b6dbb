"""Derivatives, and the mean value theorem that turns their sign into an inequality."""

from ada_verify.kernel.domains import regular
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import PI, between, equal, exists, exp, forall, if_else, implies, log, phi, sqrt
from ada_verify.kernel.terms import Term, as_term, fresh, natural_number, require_terms
from ada_verify.kernel.theorem import Theorem, _conclude

_ZERO, _ONE = as_term(0), as_term(1)


def mean_value(f: Term, a: Term, b: Term) -> Theorem:
    """If a < b, and f is continuous on [a, b] and smooth inside it, f' somewhere equals the chord's slope."""
    require_terms(f, a, b)
    x = fresh("xi", REAL, f, a, b)
    inside = (a < x) & (x < b)
    continuous = forall(x, implies(between(a, x, b), regular(f(x), x, smooth=False)))
    smooth = forall(x, implies(inside, regular(f(x), x, smooth=True)))
    somewhere = exists(x, inside & equal(f(b) - f(a), derivative(f(x), x) * (b - a)))
    return _conclude("mean value", implies((a < b) & (continuous & smooth), somewhere))


def derivative(term: Term, x: Term) -> Term:
    """The derivative, wherever `regular(term, x, smooth=True)` holds."""
    if not term.mentions(x):
        return _ZERO
    if term.op == "var":
        return _ONE
    result = _ZERO
    for argument, partial in zip(term.args, _partial_derivatives(term), strict=True):
        if argument.mentions(x):
            inner = derivative(argument, x)
            part = partial if inner == _ONE else inner if partial == _ONE else partial * inner
            result = part if result == _ZERO else result + part
    return result


def _partial_derivatives(term: Term) -> tuple[Term, ...]:
    match term.op, term.args:
        case "add", _:
            return _ONE, _ONE
        case "sub", _:
            return _ONE, as_term(-1)
        case "neg", _:
            return (as_term(-1),)
        case "mul", (u, v):
            return v, u
        case "div", (u, v):
            return 1 / v, -(u / v) / v
        case "pow", (u, v) if (power := natural_number(v)) is not None:
            return (v * u ** (power - 1) if power else _ZERO), _ZERO
        case "pow", (u, v):
            return v * term / u, term * log(u)
        case "exp", _:
            return (term,)
        case "log", (u,):
            return (1 / u,)
        case "sqrt", _:
            return (1 / (2 * term),)
        case "Phi", (u,):
            return (phi(u),)
        case "erf", (u,):
            return (2 * exp(-(u**2)) / sqrt(PI),)
        case "abs", (u,):
            return (if_else(u < 0, -1, 1),)
        case "min", (u, v):
            return if_else(u < v, 1, 0), if_else(u < v, 0, 1)
        case "max", (u, v):
            return if_else(u < v, 0, 1), if_else(u < v, 1, 0)
    raise KernelError(f"{term.op} has no derivative")
