"""Formulas as functions of exact numbers, for code that acts on their values."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from ada_verify.bounds.formula import Formula
from ada_verify.kernel.terms import Term
from ada_verify.notation import text

# How to compute each primitive. The entry "number" converts a literal, which is a Fraction.
Operations = Mapping[str, Callable[..., Any]]


def _from_fraction(literal: Fraction) -> fmpq:
    return fmpq(literal.numerator, literal.denominator)


_EXACT: Operations = {
    "number": _from_fraction,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "abs": abs,
    "floor": lambda x: fmpq(x.floor()),
    "exp": lambda x: arb(x).exp(),
    "log": lambda x: arb(x).log(),
    # Only rationals are compared: two balls that overlap would compare False both ways.
    "eq": lambda x, y: fmpq(x) == fmpq(y),
    "le": lambda x, y: fmpq(x) <= fmpq(y),
    "lt": lambda x, y: fmpq(x) < fmpq(y),
}


def rational(number: float | fmpq) -> fmpq:
    """A float is read as the binary fraction that it is."""
    return fmpq(*number.as_integer_ratio()) if isinstance(number, float) else fmpq(number)


def compiled(formula: Formula) -> Callable[..., Any]:
    """The formula's value as a rational or, once it passes through exp or log, as an Arb ball that holds it.

    Unlike `Formula.enclose`, it decides a floor or a comparison at a tie, and takes microseconds.
    """
    value = evaluator(formula.expression, _EXACT)
    conditions = [(condition, evaluator(condition, _EXACT)) for condition in formula.domain]

    def evaluate(**arguments: float | fmpq) -> Any:
        exact = {name: rational(number) for name, number in arguments.items()}
        for condition, holds in conditions:
            if not holds(exact):
                raise ArithmeticError(f"{text(formula.expression)} needs {text(condition)}")
        return value(exact)

    return evaluate


def evaluator(term: Term, operations: Operations) -> Callable[[Mapping[str, Any]], Any]:
    """The term as a function of its variables' values by name, computed with these operations."""
    if term.op == "var":
        return operator.itemgetter(term.label)
    if term.op == "number":
        constant = operations["number"](term.label)
        return lambda _: constant
    parts = [evaluator(argument, operations) for argument in term.args]
    if term.op == "if":
        return lambda values: parts[1 if parts[0](values) else 2](values)
    operation, first, last = operations[term.op], parts[0], parts[-1]
    if len(parts) == 1:
        return lambda values: operation(first(values))
    return lambda values: operation(first(values), last(values))
