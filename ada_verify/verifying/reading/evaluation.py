"""The value of a term at a point. Fractions stay exact, until they meet a float or a logarithm."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from ada_verify.errors import InputError
from ada_verify.kernel.terms import Term
from ada_verify.notation import text

# A power with a larger exponent is computed in floats, since its exact value could fill the memory.
_LARGEST_EXACT_EXPONENT = 1000


def _power(base: Any, exponent: Any) -> Any:
    is_exact = exponent == int(exponent) and abs(exponent) <= _LARGEST_EXACT_EXPONENT
    return base ** int(exponent) if is_exact else math.pow(base, exponent)


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs", "le", "lt", "eq")},
    **{op: getattr(math, op) for op in ("exp", "log", "sqrt", "erf")},
    "div": operator.truediv,
    "pow": _power,
    "min": min,
    "max": max,
    "floor": lambda x: Fraction(math.floor(x)),
    "ceil": lambda x: Fraction(math.ceil(x)),
    "Phi": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "pi": lambda: math.pi,
    "true": lambda: True,
    "not": operator.not_,
    "integer": lambda x: x == math.floor(x),
    "apply": operator.call,
}


def value_at(term: Term, point: Mapping[Term, Any]) -> Any:
    """Raises `ArithmeticError` or `ValueError` where the term is not defined."""
    match term.op, term.args:
        case "number", _:
            return term.label
        case "var", _:
            return point[term]
        case "if", (condition, chosen, otherwise):
            return value_at(chosen if value_at(condition, point) else otherwise, point)
        case "and", (left, right):
            return value_at(left, point) and value_at(right, point)
        case "or", (left, right):
            return value_at(left, point) or value_at(right, point)
        case op, parts if op in OPERATIONS:
            return OPERATIONS[op](*[value_at(part, point) for part in parts])
    raise InputError(f"verify takes no sums, means or integrals, as in {text(term)}; write its closed form")


def holds_at(condition: Term, point: Mapping[Term, Any]) -> bool:
    try:
        return bool(value_at(condition, point))
    except InputError:
        raise
    except (ArithmeticError, ValueError):
        return False
