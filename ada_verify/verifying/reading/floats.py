"""What Python really computes for a number that n and the parameters decide.

A proof takes 0.07*100 to be 7. In floats it is slightly more, so its ceiling is 8. Such an error at the end
of a slice moves a whole record, so an end is read only if Python is known to compute the same one.
Each function here gives a term for Python's exact result, or None if that is not known.
"""

import math
from contextlib import suppress
from fractions import Fraction

from ada_verify.kernel.terms import Term, as_term
from ada_verify.verifying.program import N
from ada_verify.verifying.reading.building import built, replaced
from ada_verify.verifying.reading.evaluation import OPERATIONS
from ada_verify.verifying.reading.values import ONE, Number
from ada_verify.verifying.reading.walk import Walk

# No sample that fits in memory has more records than this.
_MOST_RECORDS = 2**40
# A float holds every whole number up to this one.
_LARGEST_EXACT = 2**53

# These give a float's exact result, whatever the float.
_NEVER_ROUNDED = ("neg", "abs", "floor", "ceil")
# IEEE 754 fixes how these are rounded, so every machine computes the same.
_IN_FLOATS = {op: OPERATIONS[op] for op in ("add", "sub", "mul", "div", "min", "max", "sqrt")}
_IN_FLOATS |= {"float": float, "floordiv": float.__floordiv__, "mod": float.__mod__}


def length(walk: Walk, term: Term) -> Term:
    """A number of records, with the value of n put in if it is fixed."""
    for condition in walk.shared.given:
        if condition.op == "eq" and condition.args[0] == N and condition.args[1].op == "number":
            return replaced(term, N, condition.args[1])
    return term


def computed(op: str, *operands: Number) -> Term | None:
    terms = [each.in_python for each in operands if each.in_python is not None]
    if len(terms) < len(operands):
        return None
    are_whole = all(each.is_whole for each in operands) and op not in ("div", "sqrt", "float")
    if are_whole or op in _NEVER_ROUNDED:
        return _exactly(op, terms)
    if op not in _IN_FLOATS or not all(map(_fits_a_float, terms)):
        return None
    gives_float = op in ("div", "sqrt", "float") or any(each.is_float == ONE for each in operands)
    if gives_float and all(each.op == "number" for each in terms):
        with suppress(ArithmeticError, ValueError):
            return as_term(Fraction(_IN_FLOATS[op](*(float(each.label) for each in terms))))
        return None
    if op in ("sqrt", "floordiv", "mod"):
        return None
    return result if _fits_a_float(result := _exactly(op, terms)) else None


def _exactly(op: str, terms: list[Term]) -> Term:
    if op == "floordiv":
        return built("floor", built("div", *terms))
    if op == "mod":
        return built("sub", terms[0], built("mul", terms[1], _exactly("floordiv", terms)))
    return terms[0] if op == "float" else built(op, *terms)


def _fits_a_float(term: Term) -> bool:
    """Whether a float holds the term's value without rounding, for every n."""
    with suppress(ArithmeticError):
        if term.op == "number":
            return bool(Fraction(float(term.label)) == term.label)
        size, denominator = _extent(term)
        return denominator.bit_count() == 1 and max(size, Fraction(1)) * denominator <= _LARGEST_EXACT
    return False


def _extent(term: Term) -> tuple[Fraction, int]:
    """A bound on the term's size, and a whole number by which it can be multiplied to make it whole."""
    if term == N:
        return Fraction(_MOST_RECORDS), 1
    if term.op == "number":
        return abs(Fraction(term.label)), term.label.denominator
    if term.op == "div" and term.args[1].op == "number":
        term = term.args[0] * as_term(1 / Fraction(term.args[1].label))
    match term.op, [_extent(each) for each in term.args]:
        case "neg" | "abs", [extent]:
            return extent
        case "floor" | "ceil", [(size, _)]:
            return size + 1, 1
        case "mul", [(a, of_a), (b, of_b)]:
            return a * b, of_a * of_b
        case "add" | "sub" | "min" | "max", [(a, of_a), (b, of_b)]:
            return a + b, math.lcm(of_a, of_b)
    raise OverflowError("the term has no known bound")
