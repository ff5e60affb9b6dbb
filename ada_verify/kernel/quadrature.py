"""Bounds on the integral of an elementary function over a bounded range, from Taylor's theorem on pieces."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from operator import mul
from typing import Any

from flint import arb, arb_series

from ada_verify.kernel.enclosure import _ball, interval
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import between, has_integral, if_else, integral
from ada_verify.kernel.terms import Term, as_term, fresh, require_terms
from ada_verify.kernel.theorem import Theorem, _conclude

_BITS = 256
# Taylor's remainder is the term of this degree. It must be even, so that its power of x is never negative.
_DEGREE = 8
# A whole power up to this one is multiplied out, so its base may have either sign.
_HIGHEST_PRODUCT = 64


def enclosed_integral(f: Term, cuts: Sequence[Fraction], low: Term, high: Term) -> Theorem:
    """f has an integral from the first cut to the last, and it lies between `low` and `high`."""
    require_terms(f, low, high)
    ends = [as_term(cut) for cut in cuts]
    if len(ends) < 2 or any(end.op != "number" for end in ends):
        raise KernelError("the cuts must be two or more numbers")
    x = fresh("x", REAL, f)
    integrand = f(x)
    with working_precision(_BITS):
        total = sum(area(integrand, x, a.label, b.label) for a, b in pairwise(ends))
        if not interval(low, bits=_BITS)[1] <= total <= interval(high, bits=_BITS)[0]:
            raise KernelError("the integral is not certain to lie between these bounds")
    body = if_else((ends[0] < x) & (x < ends[-1]), integrand, 0)
    return _conclude("enclosed integral", has_integral(x, body) & between(low, integral(x, body), high))


@lru_cache(maxsize=8192, typed=True)
def area(term: Term, x: Term, a: Fraction, b: Fraction) -> Any:
    """A ball that holds the integral over [a, b]. This raises unless the term is defined all over it."""
    if not a < b:
        raise KernelError("the cuts must increase")
    with working_precision(_BITS):
        least, most = interval(term, {x: (a, b)}, bits=_BITS)
        rough, radius = least.union(most) * _ball(b - a), _ball((b - a) / 2)
        with suppress(KernelError):
            # The remainder's coefficient is that at some point of the piece. Odd powers integrate to 0.
            anywhere = _taylor(term, x, _ball(a).union(_ball(b)))
            coefficients = [*_taylor(term, x, _ball((a + b) / 2))[:_DEGREE], anywhere[_DEGREE]]
            fine: Any = sum(
                2 * coefficients[k] * radius ** (k + 1) / (k + 1) for k in range(0, _DEGREE + 1, 2)
            )
            if fine.is_finite() and fine.rad() < rough.rad():
                return fine
        return rough


def _taylor(term: Term, x: Term, at: Any) -> list[Any]:
    """Balls that hold the Taylor coefficients at each point of `at`, where the term must be smooth."""
    known = {x: arb_series([at, 1], prec=_DEGREE + 1)}

    def expand(part: Term) -> Any:
        if part not in known:
            if part.mentions(x):
                known[part] = _combine(part.op, *map(expand, part.args))
            else:
                known[part] = arb_series([arb.union(*interval(part, bits=_BITS))], prec=_DEGREE + 1)
        return known[part]

    series = expand(term)
    if series.prec <= _DEGREE:  # python-flint has a global limit on the length of a series.
        raise KernelError("the series was cut short")
    return [series[k] for k in range(_DEGREE + 1)]


def _combine(op: str, *arguments: Any) -> Any:
    """u[0] is the value of the series u. Arb's comparisons are true only when they are certain."""
    match op, arguments:
        case "add", (u, v):
            return u + v
        case "sub", (u, v):
            return u - v
        case "neg", (u,):
            return -u
        case "mul", (u, v):
            return u * v
        case "div", (u, v) if v[0] > 0 or v[0] < 0:
            return u * v.inv()
        case "pow", (u, v) if v.length() == 1 and v[0].is_integer() and 0 < v[0] <= _HIGHEST_PRODUCT:
            return reduce(mul, [u] * int(v[0].unique_fmpz()))
        case "pow", (u, v) if u[0] > 0:
            return (v * u.log()).exp()
        case "log" | "sqrt", (u,) if u[0] > 0:
            return u.log() if op == "log" else u.sqrt()
        case "exp" | "erf", (u,):
            return u.exp() if op == "exp" else u.erf()
        case "Phi", (u,):
            return (-u / arb(2).sqrt()).erfc() / 2
        case "abs", (u,) if u[0] > 0 or u[0] < 0:
            return u if u[0] > 0 else -u
        case "min" | "max", (u, v) if u[0] < v[0] or u[0] > v[0]:
            return u if (u[0] < v[0]) == (op == "min") else v
    raise KernelError(f"{op} may not be smooth here")
