"""What Python really computes for a number, as a term.

A proof takes 0.1*3 to be 0.3, and 0.0*x to be 0. In floats neither holds. So each number has a second term,
in which every operation that may round is wrapped in an unknown function. Equal second terms mean equal
floats. A constant float is written as its shortest decimal, which keeps the order of floats.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from ada_verify.kernel.sorts import REAL, functions
from ada_verify.kernel.syntax import implies
from ada_verify.kernel.terms import Term, as_term, make, subterms, variable
from ada_verify.verifying.program import N
from ada_verify.verifying.reading.building import built
from ada_verify.verifying.reading.evaluation import OPERATIONS
from ada_verify.verifying.reading.values import MINUS_ZERO, ONE, ZERO, Number, float_term

# No sample that fits in memory has more records than this.
_MOST_RECORDS = 2**40
# A float holds every whole number up to this one.
_LARGEST_EXACT = 2**53
# A counter is kept without rounding if it moves in multiples of one over this, and by at most this much.
_COUNTER_STEPS = 2**10
# Such a counter stays below this for a million rounds.
_LARGEST_COUNTER = 2**30
# Rounding changes a result by at most this share of it. That allows for the mean of many values.
_RELATIVE_ERROR = as_term(Fraction(1, 2**24))
# A product or a quotient that is smaller than this may become 0.
_UNDERFLOW = as_term(Fraction(1, 10**300))

# These give a float's exact result, whatever the float.
_NEVER_ROUNDED = ("neg", "abs", "floor", "ceil", "min", "max")
_ALWAYS_FLOATS = ("div", "sqrt", "log", "exp", "float")
_STEPS = ("floor", "ceil", "le", "lt", "eq")
_IN_FLOATS: dict[str, Callable[..., float]] = OPERATIONS | {
    "float": float,
    "pow": math.pow,
    "floordiv": float.__floordiv__,
    "mod": float.__mod__,
}


def rounded(term: Term, how: str = "") -> Term:
    """A float that is close to the term. Two are known to be equal only if `how` is the same."""
    return make("apply", variable(f"float rounded {how}", functions(REAL, REAL)), term)


def unknown(term: Term, how: str = "") -> Term:
    """A float that stands for the term, with no promise of how close it is."""
    return make("apply", variable(f"float unknown {how}", functions(REAL, REAL)), term)


def is_wrapped(term: Term, kind: str = "") -> bool:
    """Whether `rounded` or `unknown` made the term."""
    return term.op == "apply" and term.args[0].label.startswith(f"float {kind}")


def facts_about(terms: Iterable[Term], letters: frozenset[Term]) -> Iterator[Term]:
    """All that is known of the roundings in these terms. What the letters decide does not underflow."""
    for part in dict.fromkeys(part for term in terms for part in subterms(term)):
        if is_wrapped(part, "rounded"):
            exact = part.args[1]
            error = _RELATIVE_ERROR * abs(exact)
            if exact.op in ("add", "sub") or variables_of(exact) <= letters:
                yield abs(part - exact) <= error
            else:
                yield abs(part - exact) <= error + _UNDERFLOW
                yield implies(exact >= 0, part >= 0) & implies(exact <= 0, part <= 0)


def variables_of(term: Term) -> frozenset[Term]:
    """The variables that stand for numbers."""
    return frozenset(variable(name) for name, sort in term.free if sort == REAL)


def steps_of(term: Term) -> set[Term]:
    """The parts of the term that jump when a number passes some value: floors, ceilings and comparisons."""
    return {part for part in subterms(term) if part.op in _STEPS}


def computed(op: str, *operands: Number) -> Term:
    terms = [each.in_python for each in operands]
    if (op, terms, operands[0].is_whole) == ("neg", [ZERO], False):
        return MINUS_ZERO
    if op in _NEVER_ROUNDED or (op not in _ALWAYS_FLOATS and all(each.is_whole for each in operands)):
        return _exactly(op, terms)
    if (op, operands[0].is_float) == ("float", ONE):
        return terms[0]
    if op in _ALWAYS_FLOATS or any(each.is_float == ONE for each in operands):
        with suppress(ArithmeticError, ValueError):
            return float_term(_IN_FLOATS[op](*map(constant_of, terms)))
    if op in ("floordiv", "mod"):
        times = make("floor", unknown(make("div", *terms)))
        return times if op == "floordiv" else unknown(terms[0] - terms[1] * times)
    if all(map(_fits_a_float, terms)) and _fits_a_float(result := _exactly(op, terms)):
        return result
    return rounded(terms[0] if op == "float" else make(op, *terms))


def constant_of(term: Term) -> float:
    """Raises `ValueError` unless the term is one float."""
    if term == MINUS_ZERO:
        return -0.0
    if term.op != "number" or Fraction(repr(float(term.label))) != term.label:
        raise ValueError("the term is no constant float")
    return float(term.label)


def is_exact_counter(held: Number) -> bool:
    """Whether an attribute that is given this number in every round is never rounded."""
    with suppress(ArithmeticError):
        size, denominator = _extent(held.in_python)
        is_small = size <= _LARGEST_COUNTER + _COUNTER_STEPS and _COUNTER_STEPS % denominator == 0
        return is_small and held.in_python == held.term
    return False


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
    if term.op == "var" and term.label.startswith("self."):  # Any attribute but a counter is wrapped.
        return Fraction(_LARGEST_COUNTER), _COUNTER_STEPS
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
        case "add" | "sub", [(a, of_a), (b, of_b)]:
            return a + b, math.lcm(of_a, of_b)
        case "min" | "max", [(a, of_a), (b, of_b)]:
            return max(a, b), math.lcm(of_a, of_b)
    raise OverflowError("the term has no known bound")
