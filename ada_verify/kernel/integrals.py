"""The fundamental theorem of calculus, on the whole line cut into pieces, and the limits at their ends.

An antiderivative is built from exp, log, powers and Phi, so its derivative keeps one sign near each end of a
piece: such functions lie in a Hardy field. Finite limits therefore make the derivative absolutely integrable.
A primitive that oscillates, such as sin, would break that.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import reduce
from itertools import pairwise
from operator import add
from typing import TypeAlias

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.domains import regular
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import (
    all_of,
    equal,
    fn,
    forall,
    has_integral,
    implies,
    integer,
    integral,
    steps,
)
from ada_verify.kernel.terms import Term, as_term, fresh, make, natural_number, require_terms, substitute
from ada_verify.kernel.theorem import Theorem, _conclude


class SignedInfinity(Enum):
    """An end of the real line. Its value is its sign."""

    NEGATIVE = -1
    POSITIVE = 1


# A limit, or the end of a piece, has three cases: a real number, minus infinity and plus infinity.
Extended: TypeAlias = Term | SignedInfinity
# Guesses a term's sign. It is not believed: each guess becomes a premise.
SignGuess: TypeAlias = Callable[[Term], int]

_ZERO = as_term(0)


def fundamental_theorem(
    f: Term, cuts: Sequence[Term], antiderivatives: Sequence[Term], guess: SignGuess
) -> Theorem:
    """f has an integral: the sum, over the open pieces between the cuts, of its antiderivative's rise."""
    cuts, antiderivatives = tuple(cuts), tuple(antiderivatives)
    require_terms(f, *cuts, *antiderivatives)
    if len(antiderivatives) != len(cuts) + 1:
        raise KernelError("each piece needs one antiderivative")
    x = fresh("x", REAL, f, *cuts, *antiderivatives)
    premises, rises = [low <= high for low, high in pairwise(cuts)], []
    ends: list[Extended] = [SignedInfinity.NEGATIVE, *cuts, SignedInfinity.POSITIVE]
    for (low, high), antiderivative in zip(pairwise(ends), antiderivatives, strict=True):
        F = antiderivative(x)
        premises.append(
            forall(
                x, implies(inside(low, x, high), regular(F, x, smooth=True) & equal(f(x), derivative(F, x)))
            )
        )
        start, end = (limit(F, x, each, guess, premises) for each in (low, high))
        if not (isinstance(start, Term) and isinstance(end, Term)):
            raise KernelError("the integral diverges")
        rises.append(end - start)
    conclusion = has_integral(x, f(x)) & equal(integral(x, f(x)), reduce(add, rises))
    return _conclude("fundamental theorem", implies(all_of(*premises), conclusion))


def telescoping_series(F: Term, start: Term, guess: SignGuess) -> Theorem:
    """The series of F(i) - F(i + 1), over the integers from `start` on, is F(start) less the limit of F.

    It converges absolutely, since F is monotone from some point on, as an antiderivative is.
    """
    require_terms(F, start)
    x = fresh("x", REAL, F, start)
    premises = [integer(start), forall(x, implies(start < x, regular(F(x), x, smooth=True)))]
    end = limit(F(x), x, SignedInfinity.POSITIVE, guess, premises)
    if not isinstance(end, Term):
        raise KernelError("the series diverges")
    body = steps(fn(x, F(x) - F(x + 1)), start, x)
    conclusion = has_integral(x, body) & equal(integral(x, body), F(start) - end)
    return _conclude("telescoping series", implies(all_of(*premises), conclusion))


def inside(low: Extended, x: Term, high: Extended) -> Term:
    return all_of(*(a < b for a, b in ((low, x), (x, high)) if isinstance(a, Term) and isinstance(b, Term)))


def limit(term: Term, x: Term, end: Extended, guess: SignGuess, premises: list[Term]) -> Extended:
    """The limit as x goes to `end` through points where `term` is smooth. It adds to `premises`."""

    def sign(value: Extended) -> int:
        if isinstance(value, SignedInfinity):
            return value.value
        guessed = guess(value)
        found = 1 if guessed > 0 else -1 if guessed < 0 else 0
        premises.append({1: value > 0, -1: value < 0, 0: equal(value, 0)}[found])
        return found

    def walk(part: Term) -> Extended:
        if not part.mentions(x):
            return part
        match part:
            case Term("var"):
                return end
            case Term("mul", (Term("pow", (y, k)), Term("exp", (Term("mul", (z, rate)),)))) if y == z:
                far = None if k.mentions(x) else walk(y)
                if isinstance(far, SignedInfinity) and sign(walk(rate)) == -sign(far):
                    return _ZERO  # An exponential outweighs every power.
        values = [walk(argument) for argument in part.args]
        if part.op == "log" and sign(values[0]) == 0:
            return SignedInfinity.NEGATIVE
        finite = [value for value in values if isinstance(value, Term)]
        if len(finite) < len(values):
            return _at_infinity(part, values, sign)
        # The operation must be continuous at its operands' limits. Each operand that moves with x is written
        # as a new variable, so that an exponent that only tends to 0 is not taken for the literal 0.
        limits = {fresh(f"u{i}_", REAL, part): value for i, value in enumerate(finite)}
        shape = [u if moving.mentions(x) else moving for u, moving in zip(limits, part.args, strict=True)]
        premises.extend(substitute(regular(make(part.op, *shape), u, smooth=False), limits) for u in limits)
        return make(part.op, *finite)

    return walk(term)


def _at_infinity(term: Term, values: list[Extended], sign: Callable[[Extended], int]) -> Extended:
    """The limit of an operation whose operands have these limits, at least one of which is infinite."""
    match term.op, values:
        case "add" | "sub", [SignedInfinity() as u, Term()]:
            return u
        case "add", [u, SignedInfinity() as v] if isinstance(u, Term) or u is v:
            return v
        case "sub", [u, SignedInfinity() as v] if u is not v:
            return SignedInfinity(-sign(v))
        case "neg", [u]:
            return SignedInfinity(-sign(u))
        case ("mul", [u, v]) | ("div", [u, Term() as v]) if direction := sign(u) * sign(v):
            return SignedInfinity(direction)
        case ("div", [Term(), _]) | ("exp" | "Phi", [SignedInfinity.NEGATIVE]):
            return _ZERO
        case "Phi", [SignedInfinity.POSITIVE]:
            return as_term(1)
        case "exp" | "log" | "sqrt", [SignedInfinity.POSITIVE]:
            return SignedInfinity.POSITIVE
        case "pow", [SignedInfinity() as base, _] if power := natural_number(term.args[1]):
            return base if power % 2 else SignedInfinity.POSITIVE
        case "pow", [SignedInfinity.POSITIVE, Term() as exponent] if direction := sign(exponent):
            return SignedInfinity.POSITIVE if direction == 1 else _ZERO
    raise KernelError(f"the form of this {term.op} does not show its limit")
