"""Passing terms to SymPy and back. SymPy finds answers; nothing that it says is believed."""

import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from inspect import CO_GENERATOR
from itertools import count
from operator import add, mul, neg, sub, truediv
from types import FrameType
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.integrals.rationaltools import ratint

from ada_verify.kernel.syntax import PI, erf, exp, log, sqrt
from ada_verify.kernel.terms import Term, as_term, variable
from ada_verify.notation.reading.constructs import applied
from ada_verify.proofs.rules.logic import ProofError

_TO_SYMPY: dict[str, Callable[..., Any]] = {
    "add": add,
    "sub": sub,
    "mul": mul,
    "div": truediv,
    "neg": neg,
    "pow": sympy.Pow,
    "exp": sympy.exp,
    "log": sympy.log,
    "sqrt": sympy.sqrt,
    "erf": sympy.erf,
    "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "pi": lambda: sympy.pi,
}
# The search gives SymPy none of these, but a derived value may hold them.
_EXPORTED = _TO_SYMPY | {
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "factorial": sympy.factorial,
    "binomial": sympy.binomial,
}
_FROM_SYMPY = {sympy.exp: exp, sympy.log: log, sympy.erf: erf, sympy.erfc: lambda x: 1 - erf(x)}
_MOST_CALLS = 1_500_000  # of Python functions, for one question; a few seconds


def to_sympy(term: Term, *, signed: tuple[Term, ...] = ()) -> Any:
    """Variables are taken to be positive, except those in `signed`."""
    if term.op == "number":
        return sympy.Rational(term.label.numerator, term.label.denominator)
    if term.op == "var":
        return (
            sympy.Symbol(term.label, real=True) if term in signed else sympy.Symbol(term.label, positive=True)
        )
    if term.op not in _TO_SYMPY:
        raise ProofError(f"SymPy is not given terms with {term.op}")
    return _TO_SYMPY[term.op](*(to_sympy(argument, signed=signed) for argument in term.args))


def exported(term: Term) -> Any:
    """The term for a user's own work in SymPy, with plain symbols such as `sympy.symbols` makes."""
    head, arguments = applied(term)
    if term.op == "number":
        return to_sympy(term)
    if head.op == "var":
        return (
            sympy.Function(head.label)(*map(exported, arguments)) if arguments else sympy.Symbol(head.label)
        )
    name = head.label if head.op == "defined" else head.op
    if name not in _EXPORTED:
        raise NotImplementedError(f"a value with {name} in it has no form in SymPy")
    return _EXPORTED[name](*map(exported, arguments or term.args))


def from_sympy(expression: Any) -> Term:
    if expression.is_Symbol:
        return variable(expression.name)
    if expression.is_Rational:
        return as_term(Fraction(expression.p, expression.q))
    if expression == sympy.pi:
        return PI
    if expression == sympy.E:
        return exp(1)
    if expression.is_Add:
        first, *rest = expression.as_ordered_terms()
        return reduce(_plus, rest, from_sympy(first))
    if expression.func in _FROM_SYMPY:
        return _FROM_SYMPY[expression.func](from_sympy(expression.args[0]))
    if expression.could_extract_minus_sign():
        return -from_sympy(-expression)
    numerator, denominator = sympy.fraction(expression)
    if denominator != 1:
        return from_sympy(numerator) / from_sympy(denominator)
    if expression.is_Mul:
        return reduce(mul, map(from_sympy, expression.as_ordered_factors()))
    if expression.is_Pow and expression.exp.is_Rational and expression.exp.q % 2 == 0:
        return sqrt(from_sympy(expression.base ** (2 * expression.exp)))
    if expression.is_Pow:
        return from_sympy(expression.base) ** from_sympy(expression.exp)
    name = type(expression).__name__
    raise ProofError(
        "SymPy finds none"
        if name.endswith(("Integral", "Sum"))
        else f"SymPy's answer needs {name}, which is not supported"
    )


class _OutOfCalls(BaseException):
    """SymPy catches ordinary exceptions, and goes on."""


def _asked(question: Callable[[], Any]) -> Any:
    """SymPy's answer for general values of the variables. Its work is limited by a count, not by a clock."""
    calls, usual = count(), sys.gettrace()

    def on_call(frame: FrameType, *_: object) -> None:
        # A generator may be closing, and Python would then drop the exception and this limit with it.
        if next(calls) > _MOST_CALLS and not frame.f_code.co_flags & CO_GENERATOR:
            raise _OutOfCalls

    try:
        sys.settrace(on_call)
        answer = question()
    except (_OutOfCalls, Exception):  # SymPy fails in many ways, and each means that it has no answer.
        raise ProofError("SymPy finds none") from None
    finally:
        sys.settrace(usual)
    return answer.replace(sympy.Piecewise, lambda *cases: cases[-1][0])


def antiderivative(integrand: Term, x: Term, *, signed: tuple[Term, ...]) -> Term:
    found = _antiderivative_or_reason(integrand, x, signed)
    if isinstance(found, str):
        raise ProofError(found)
    return found


@cache
def _antiderivative_or_reason(integrand: Term, x: Term, signed: tuple[Term, ...]) -> Term | str:
    """A failure is remembered too, since it takes seconds and the search asks more than once."""
    body, symbol = (to_sympy(term, signed=signed) for term in (integrand, x))
    try:
        return from_sympy(_asked(lambda: sympy.integrate(body, symbol, conds="none")))
    except ProofError as failure:
        return str(failure.args[0])


def rational_antiderivative(ratio: Term, x: Term) -> Term:
    """Partial fractions come first, which is much quicker where the ratio has parameters."""
    body, symbol = to_sympy(ratio), to_sympy(x)

    def term_by_term() -> Any:
        split = (part.as_independent(symbol) for part in sympy.Add.make_args(sympy.apart(body, symbol)))
        return sympy.Add(*(weight * ratint(fraction, symbol, real=True) for weight, fraction in split))

    return from_sympy(_asked(term_by_term))


def partial_fractions(term: Term, x: Term, *, signed: tuple[Term, ...]) -> Term:
    """With the logarithms joined, and each rational function of x split up."""
    whole, symbol = (to_sympy(each, signed=signed) for each in (term, x))

    def split(part: Any) -> Any:
        if part.is_rational_function(symbol):
            return sympy.apart(part, symbol) if part.has(symbol) else part
        return part.func(*map(split, part.args))

    return from_sympy(_asked(lambda: split(sympy.logcombine(whole, force=True))))


def antidifference(addend: Term, i: Term, low: Term, *, signed: tuple[Term, ...]) -> Term:
    """The sum of `addend` from `low` to i - 1."""
    body, symbol, start = (to_sympy(term, signed=signed) for term in (addend, i, low))
    j, end = sympy.Dummy(integer=True), sympy.Dummy(integer=True, positive=True)
    total = _asked(lambda: sympy.summation(body.subs(symbol, j), (j, start, end - 1)))
    return from_sympy(total.subs(end, symbol))


def telescoping_form(addend: Term, i: Term, *, signed: tuple[Term, ...]) -> Term:
    """For a rational `addend`, an F in partial fractions with F(i) - F(i + 1) equal to it (Gosper 1978)."""
    body, symbol = (to_sympy(term, signed=signed) for term in (addend, i))
    if not body.is_rational_function(symbol):
        raise ProofError("its terms are not rational")
    return from_sympy(_asked(lambda: sympy.apart(sympy.cancel(-body * gosper_term(body, symbol)), symbol)))


def zeros(term: Term, x: Term, *, signed: tuple[Term, ...]) -> list[Term]:
    body, symbol = (to_sympy(each, signed=signed) for each in (term, x))
    found = []
    for root in _asked(lambda: sympy.Tuple(*sympy.solve(body, symbol, simplify=False))):
        with suppress(ProofError):
            found.append(from_sympy(root))
    return found


def stationary_point(objective: Term, x: Term) -> Term:
    """The one positive x at which SymPy finds the derivative to vanish."""
    roots = sympy.solve(sympy.diff(to_sympy(objective), to_sympy(x)), to_sympy(x), simplify=False)
    positive = [root for root in roots if not root.could_extract_minus_sign()]
    if len(positive) != 1:
        raise ProofError(f"SymPy found {len(positive)} stationary points")
    return from_sympy(positive[0])


def differentiated(objective: Term, x: Term) -> Term:
    return from_sympy(sympy.diff(to_sympy(objective), to_sympy(x)))


def in_factors(term: Term) -> Term:
    return from_sympy(sympy.factor(to_sympy(term)))


def coefficients(logarithm: Term, x: Term, *, signed: tuple[Term, ...]) -> list[Term]:
    """The coefficients of 1, x, x^2, ... once SymPy has taken a logarithm apart into a polynomial."""
    symbol = to_sympy(x, signed=signed)
    expanded = sympy.expand(sympy.expand_log(to_sympy(logarithm, signed=signed)))
    return [from_sympy(coefficient) for coefficient in reversed(sympy.Poly(expanded, symbol).all_coeffs())]


def normal_mean(body: Term, x: Term, mean: Term, deviation: Term, *, signed: tuple[Term, ...]) -> Term:
    """SymPy's integral of `body` against a normal density. Standardising makes it twenty times faster."""
    symbol, centre, spread = (to_sympy(term, signed=signed) for term in (x, mean, deviation))
    z = sympy.Dummy("z", real=True)
    integrand = sympy.expand_log(to_sympy(body, signed=signed)).subs(symbol, centre + spread * z)
    density = sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * sympy.pi)
    integral = sum(
        coefficient * sympy.integrate(z**power * density, (z, -sympy.oo, sympy.oo))
        for (power,), coefficient in sympy.Poly(sympy.expand(integrand), z).terms()
    )
    return from_sympy(sympy.expand(integral))


def summed(addend: Term, i: Term, length: Term) -> Term:
    """SymPy's closed form for the sum of `addend` over i < length."""
    return simplified(sympy.summation(to_sympy(addend), (to_sympy(i), 0, to_sympy(length) - 1)))


def simplified(expression: Any) -> Term:
    return from_sympy(sympy.expand(expression))


def _plus(partial: Term, addend: Any) -> Term:
    return (
        partial - from_sympy(-addend) if addend.could_extract_minus_sign() else partial + from_sympy(addend)
    )
