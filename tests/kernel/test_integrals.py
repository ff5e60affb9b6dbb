"""The fundamental theorem and the law of densities, against mpmath's quadrature and a hostile referee."""

import math
import operator
from fractions import Fraction
from random import Random

import mpmath
import pytest

from ada_verify.kernel import laws
from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.domains import defined
from ada_verify.kernel.integrals import SignedInfinity, fundamental_theorem, inside, limit
from ada_verify.kernel.signature import SIGNATURE
from ada_verify.kernel.sorts import REAL, KernelError, functions
from ada_verify.kernel.syntax import (
    Phi,
    density,
    equal,
    exp,
    floor,
    fn,
    has_integral,
    if_else,
    indicator,
    integral,
    is_density,
    log,
    reals,
    sqrt,
    total,
)
from ada_verify.kernel.terms import Term, as_term, make, variable
from ada_verify.notation import text
from ada_verify.proofs.rules.logic import where

x, y = reals("x y")
MINUS_INF, INF = SignedInfinity.NEGATIVE, SignedInfinity.POSITIVE
ZERO, ONE, HALF = as_term(0), as_term(1), as_term(Fraction(1, 2))
OPERATIONS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs", "le", "lt", "eq")},
    **{name: getattr(math, name) for name in ("exp", "log", "sqrt", "pow")},
    **{
        "div": operator.truediv,
        "Phi": lambda z: math.erfc(-z / 2**0.5) / 2,
        "pi": lambda: math.pi,
        "true": lambda: True,
    },
    **{"not": operator.not_, "and": operator.and_, "or": operator.or_},
}
NUMBERS = [as_term(Fraction(each)) for each in (-2, -1, "-1/2", 0, "1/2", 1, 2)]


def value(term, at=None):
    """In floats. A forall is tried on a grid that holds every pole and kink that the tests plant."""
    op, args = term.op, term.args
    if op in ("var", "number"):
        return at if op == "var" else float(term.label)
    if op == "forall":
        return all(value(body, k / 4) for body in [args[0](x)] for k in range(-17, 18))
    if op in ("if", "implies", "and"):
        otherwise = args[2] if op == "if" else None
        return value(args[1], at) if value(args[0], at) else value(otherwise, at) if args[2:] else op != "and"
    if op == "expect":
        return quadrature(args[1](x) * exp(-(x**2) / 2) / sqrt(2 * make("pi")), [-9, 0, 9])
    if op == "integrable":
        return True
    operands = [value(argument, at) for argument in args]
    if op == "eq":
        return abs(operands[0] - operands[1]) < 1e-9
    return OPERATIONS[op](*operands)


def quadrature(body, points):
    def guarded(at):
        try:
            result = value(body, at)
        except (ArithmeticError, ValueError):  # At an end, or so far out that a float overflows.
            return 0
        return result if math.isfinite(result) else 0

    return mpmath.fp.quad(guarded, points)


def true_sign(term):
    return int(mpmath.sign(value(term)))


def claimed(F, low, high, guess=true_sign, slope=None):
    """What the rule gives for the integral of F' from low to high, or None if a premise fails."""
    cuts = [end for end in (low, high) if isinstance(end, Term)]
    pieces = [ZERO] * isinstance(low, Term) + [F] + [ZERO] * isinstance(high, Term)
    try:
        f = fn(x, if_else(inside(low, x, high), derivative(F, x) if slope is None else slope, 0))
        premise, conclusion = fundamental_theorem(f, cuts, [fn(x, G) for G in pieces], guess).conclusion.args
        return value(conclusion.args[1].args[1]) if value(premise) else None
    except (KernelError, ArithmeticError, ValueError):
        return None


def generated(random, depth):
    if depth == 0:
        return random.choice([x, x, -x, x - 1, x + 2])
    u, v, c = generated(random, depth - 1), generated(random, random.randrange(depth)), random.choice(NUMBERS)
    damped = u ** random.choice([ONE, ONE + 1, as_term(2)]) * exp(u * random.choice([c, c * v]))
    return random.choice(
        [
            u + v,
            u - v,
            u * v,
            u / v,
            c * u,
            u / c,
            c / u,
            u**c,
            exp(c * u),
            log(u),
            sqrt(u),
            Phi(u),
            damped,
            damped,
        ]
    )


def test_generated_integrals_agree_with_quadrature_whatever_signs_are_guessed():
    random, compared = Random(0), 0
    for _ in range(700):
        F = generated(random, random.choice([1, 1, 2]))
        low, high = random.choice(
            [(MINUS_INF, INF), (ZERO, INF), (ONE, INF), (MINUS_INF, ZERO), (ZERO, ONE), (-ONE, ONE)]
        )
        lying = random.random() < 0.3
        found = claimed(F, low, high, (lambda _: random.choice([-1, 0, 1])) if lying else true_sign)
        if found is not None:
            ends = [value(end) if isinstance(end, Term) else end.value * math.inf for end in (low, high)]
            points = [ends[0], *(p for p in (-8, -2, -1, 0, 1, 2, 8) if ends[0] < p < ends[1]), ends[1]]
            assert quadrature(derivative(F, x), points) == pytest.approx(found, rel=1e-4, abs=1e-4), text(F)
            compared += 1
    assert compared > 150


@pytest.mark.parametrize(
    ("F", "low", "high", "expected"),
    [
        (-(x**1 * exp(x * -1)) - exp(-x), ZERO, INF, 1),
        (Phi(x), MINUS_INF, INF, 1),
        (2 * sqrt(x), ZERO, ONE, 2),
        (log(x) ** 1 * exp(log(x) * 1) - x, ZERO, ONE, -1),
        (-1 / x, ONE, INF, 1),
        (exp(x), ONE, ONE, 0),
    ],
)
def test_improper_integrals(F, low, high, expected):
    assert claimed(F, low, high) == pytest.approx(expected)


@pytest.mark.parametrize("guess", [true_sign, lambda _: 1, lambda _: -1, lambda _: 0, lambda _: math.nan])
@pytest.mark.parametrize(
    ("F", "low", "high"),
    [
        (-1 / x, -ONE, ONE),  # across a pole
        (log(abs(x)), -ONE, ONE),  # a principal value
        (abs(x) / x, -ONE, ONE),  # across a jump
        (floor(x), ZERO, INF),
        (x + indicator(x > HALF), ZERO, ONE),
        (total(y, x, 1), ZERO, ONE + 1),
        (variable("g", functions(REAL, REAL))(x), ZERO, ONE),
        (log(x), ONE, INF),
        (log(x), ZERO, ONE),
        (log(log(x)), ONE + 1, INF),
        (x**2 / 2, MINUS_INF, INF),  # infinity less infinity
        (x * (1 / x) * x, ONE, INF),  # 0 times infinity
        (x**1 * exp(x * 0), ZERO, INF),
        (x**1 * exp(x * (-1 / x)), ONE, INF),  # a rate that fades
        (x**x * exp(x * -1), ONE, INF),  # a power that grows
        (x**1 * exp(log(x) * -HALF), ONE, INF),  # damped in another variable
        (x**1 * exp(x * -1), MINUS_INF, ZERO),  # damped at the other end
        (x ** (ZERO + 0) * x, ONE, INF),
        ((1 + 1 / x) ** x, ONE, INF),  # 1 to the infinity
        (x ** (1 / log(x)), ZERO, HALF),  # 0 to the 0, which is e here
        (x ** (1 / log(x)), ONE + 1, INF),
        (x / 0, ZERO, ONE),
        (x, ONE, ZERO),  # cuts out of order
        (sqrt(x), -ONE, ONE),
        (exp(-(x**3)), MINUS_INF, ZERO),  # an odd power keeps the sign
    ],
)
def test_no_value_where_the_theorem_does_not_apply(F, low, high, guess):
    assert claimed(F, low, high, guess) is None


@pytest.mark.parametrize("power", [1, 2, 3, 2**53, 2**53 + 1, 2**53 + 2, 10**400, 10**400 + 1], ids=range(8))
def test_the_parity_of_a_power_decides_its_limit_however_large_it_is(power):
    F = Phi(x**power)
    rule = fundamental_theorem(fn(x, derivative(F, x)), [], [fn(x, F)], true_sign)
    assert rule.conclusion.args[1].args[1].args[1] == ONE - (ZERO if power % 2 else ONE)


def test_the_integrand_must_be_the_derivative():
    assert claimed(x, ZERO, ONE, slope=x) is None


def test_an_infinite_cut_or_a_missing_piece_is_refused():
    for cuts, pieces in (([INF], 2), ([ZERO], 1)):
        with pytest.raises(KernelError):
            fundamental_theorem(fn(x, 0), cuts, [fn(x, 0)] * pieces, true_sign)


def test_a_cut_is_not_captured():
    rule = fundamental_theorem(fn(y, 0), [x], [fn(y, x), fn(y, 0)], true_sign)
    assert rule.conclusion.args[1].args[1].args[1] == (x - x) + (ZERO - 0)
    assert limit(x * y, y, x, true_sign, []) == x * x


def test_no_primitive_oscillates():
    """Integrability rests on this. Read the docstring of kernel/integrals.py before adding to the list."""
    smooth = set()
    for op in (op for op, sorts in SIGNATURE.items() if set(sorts) == {REAL} and sorts[1:]):
        try:
            derivative(make(op, *[x] * len(SIGNATURE[op][1:])), x)
        except KernelError:
            continue
        smooth.add(op)
    assert smooth == {
        "add",
        "sub",
        "mul",
        "div",
        "pow",
        "neg",
        "min",
        "max",
        "abs",
        "exp",
        "log",
        "sqrt",
        "Phi",
        "erf",
    }


@pytest.mark.parametrize(
    ("weight", "holds"),
    [
        (exp(-2 * abs(x)) * (1 + x / (1 + x**2)), True),
        (exp(-abs(x)), False),
        (exp(-2 * abs(x)) * (1 + x), False),
    ],
)
def test_only_a_density_gives_means(weight, holds):
    premise, conclusion = where(laws.MEAN_BY_DENSITY, p=fn(x, weight), v=fn(x, x)).conclusion.args
    assert (
        value(premise.args[0].args[0]) and abs(quadrature(weight, [-math.inf, 0, math.inf]) - 1) < 1e-6
    ) == holds
    assert premise.args[0] == is_density(x, weight)
    assert value(conclusion.args[1].args[1]) == pytest.approx(quadrature(x * weight, [-9, 0, 9]))
    assert defined(density(fn(x, exp(x)))) == is_density(x, exp(x))


@pytest.mark.parametrize("shift", [Fraction(-3, 2), Fraction(1, 4), 1])
def test_sliding_a_function_keeps_its_integral(shift):
    lopsided = (2 + x) * exp(-(x**2)) + exp(-2 * (x - 1) ** 2)
    premise, conclusion = where(laws.INTEGRAL_OF_SHIFT, v=fn(x, lopsided), a=shift).conclusion.args
    slid = fn(x, lopsided)(x + shift)
    assert premise == has_integral(x, lopsided)
    assert conclusion == has_integral(x, slid) & equal(integral(x, slid), integral(x, lopsided))
    exact = 2 * math.sqrt(math.pi) + math.sqrt(math.pi / 2)
    assert [value(side) for side in conclusion.args[1].args] == pytest.approx([exact, exact])
