"""Comparisons decided by interval arithmetic, with Arb rounding every end outward."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, between, implies
from ada_verify.kernel.terms import Term, require_terms
from ada_verify.kernel.theorem import Theorem, _conclude

Box: TypeAlias = Mapping[Term, tuple[Fraction, Fraction]]
Interval: TypeAlias = tuple[Any, Any]  # two exact, finite Arb numbers


def _normal_cdf(x: Any) -> Any:
    if x < -1000:  # Far out, Arb's erfc keeps no significant digit, and its incomplete gamma function does.
        return (x * x / 2).gamma_upper(arb(1) / 2) / (2 * arb.pi().sqrt())
    return (-x / arb(2).sqrt()).erfc() / 2


_INCREASING: dict[str, Callable[..., Any]] = {
    "add": lambda x, y: x + y,
    "min": min,
    "max": max,
    "exp": arb.exp,
    "log": arb.log,
    "sqrt": arb.sqrt,
    "erf": arb.erf,
    "Phi": _normal_cdf,
    "floor": arb.floor,
    "ceil": arb.ceil,
}


def enclosure(comparison: Term, box: Box | None = None, *, bits: int = 128) -> Theorem:
    """`comparison`, a < or <=, holds wherever each variable lies in its closed range of `box`."""
    box = dict(box or {})
    require_terms(comparison, *box)
    if comparison.op not in ("le", "lt"):
        raise KernelError("an enclosure decides only < and <=")
    (_, left), (right, _) = (interval(side, box, bits=bits) for side in comparison.args)
    # Arb's comparisons are true only when certain. False means nothing.
    if not (left < right or (comparison.op == "le" and left <= right)):
        raise KernelError("the enclosures overlap")
    ranges = all_of(*(between(low, variable, high) for variable, (low, high) in box.items()))
    return _conclude("enclosure", implies(ranges, comparison) if box else comparison)


def interval(term: Term, box: Box | None = None, *, bits: int = 128) -> Interval:
    """Encloses `term` over `box`, or raises if it may be undefined there."""
    with working_precision(bits):
        known = {variable: _hull(*map(_ball, ends)) for variable, ends in (box or {}).items()}

        def enclose(part: Term) -> Interval:
            if part not in known:
                if part.sort != REAL:
                    raise KernelError("only numbers have enclosures")
                known[part] = _combine(part, [enclose(argument) for argument in part.args])
            return known[part]

        return enclose(term)


def _combine(term: Term, arguments: list[Interval]) -> Interval:
    match term.op, arguments:
        case "number", []:
            return _hull(_ball(term.label))
        case "pi", []:
            return _hull(arb.pi())
        case "defined", [body]:
            return body
        case op, _ if op in _INCREASING:
            return _hull(*(_INCREASING[op](*ends) for ends in zip(*arguments, strict=True)))
        case "neg", [(low, high)]:
            return _hull(-high, -low)
        case "abs", [(low, high)]:
            return _hull(abs(low), abs(high), *([arb(0)] if low < 0 < high else []))
        case "sub", [(low, high), (least, most)]:
            return _hull(low - most, high - least)
        case "mul", [left, right]:
            return _hull(*(x * y for x in left for y in right))
        case "div", [left, right] if right[0] > 0 or right[1] < 0:
            return _hull(*(x / y for x in left for y in right))
        case "pow", [base, power]:
            return _power(base, power)
    raise KernelError(f"cannot enclose {term.label or term.op} here")


def _power(base: Interval, power: Interval) -> Interval:
    (low, high), (least, most) = base, power
    if low > 0 or (low >= 0 and least > 0):
        return _hull(*(x**y if x > 0 else arb(0) for x in base for y in power))
    if least == most and least.is_integer() and abs(least) < 2**64 and (least >= 0 or high < 0):
        whole = least.unique_fmpz()
        return _hull(low**whole, high**whole, *([arb(0)] if low < 0 < high and whole > 0 else []))
    raise KernelError("cannot enclose a power that may be undefined")


def _ball(value: Fraction) -> Any:
    return arb(fmpq(value.numerator, value.denominator))


def _hull(*balls: Any) -> Interval:
    if not all(ball.is_finite() for ball in balls):
        raise KernelError("a value is undefined here, or too large to enclose")
    return min(ball.lower() for ball in balls), max(ball.upper() for ball in balls)
