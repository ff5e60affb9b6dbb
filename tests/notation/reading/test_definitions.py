"""Each definition behind a construct has the textbook's value, and no value outside its domain.

The terms are run in floating point by an interpreter that shares nothing with the kernel or the search.
"""

import math
import operator
from functools import reduce

import numpy as np
import pytest

from ada_verify.notation.reading.constructs import applied
from ada_verify.notation.reading.parser import parse

OPERATIONS = {
    **{
        name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs", "le", "lt", "eq", "pow")
    },
    **{name: getattr(math, name) for name in ("exp", "log", "sqrt")},
    "div": operator.truediv,
    "max": max,
    "floor": math.floor,
    "pi": lambda: math.pi,
    "not": operator.not_,
    "and": operator.and_,
    "integer": lambda x: x == round(x),
    "apply": operator.call,
    "sum": lambda n, f: sum(map(f, range(math.ceil(n)))),
    "iterate": lambda n, start, step: reduce(lambda value, i: step(i)(value), range(int(n)), start),
    "implies": lambda premise, claim: claim or not premise,
    "forall": lambda holds: all(holds(quarters / 4) for quarters in range(-20, 20)),
    "normal": lambda mean, sd: (mean, sd),
}
# Every kink and jump of the integrands below is at one of these points.
CUTS = np.array([-24, -8, -1, 0, 1, 2, 3, 8, 24])
NODES, WEIGHTS = np.polynomial.legendre.leggauss(16)


def standard_normal_mean(f):
    halves, middles = np.diff(CUTS)[:, None] / 2, (CUTS[1:] + CUTS[:-1])[:, None] / 2
    points, weights = (middles + halves * NODES).ravel().tolist(), (halves * WEIGHTS).ravel()
    return weights @ [f(x) * math.exp(-x * x / 2) / math.sqrt(2 * math.pi) for x in points]


def run(term, bound=()):
    match term.op, term.args:
        case "number", _:
            return float(term.label)
        case "bound", _:
            return bound[term.label]
        case "defined", (body,):
            return run(body)
        case "lambda", (body,):
            return lambda x: run(body, (x, *bound))
        case "if", (condition, yes, no):
            return run(yes if run(condition, bound) else no, bound)
        case "expect", (law, f):
            assert run(law) == (0, 1)
            return standard_normal_mean(run(f, bound))
    return OPERATIONS[term.op](*(run(argument, bound) for argument in term.args))


def value(written):
    return run(parse(written, "number").term)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("0! + 5!", 121),
        ("binomial(7, 3)", 35),
        ("binomial(1/2, 2)", -1 / 8),
        ("binomial(2, 3)", 0),
        ("sum(i^2, i, -2, 3)", 19),
        ("sum(i, i, 3, 3) + sum(i, i, 3, 2) + sum(i, i, 3, -2)", 3),
        ("sum(max(3 - i, 0)*2^i, i, -1, inf)", 13),
        ("sum(max(i + 2, 0)*2^i, i, -inf, 1)", 8.5),
        ("sum(max(2 - abs(i), 0)*2^i, i, -inf, inf)", 4.5),
        ("prod(i + 3, i, -1, 2)", 120),
        ("prod(1/(i - 4), i, 2, 3) + prod(i, i, 3, 2) + prod(i, i, 3, -2)", 2.5),
        ("integral(x^2, x, 1, 3)", 26 / 3),
        ("integral(x^2, x, 3, 1)", -26 / 3),
        ("integral(exp(-x), x, 1, inf)", 1 / math.e),
        ("integral(exp(x), x, -inf, 2)", math.e**2),
        ("integral(exp(x), x, 2, -inf)", -(math.e**2)),
        ("integral(exp(-x^2), x, -inf, inf)", math.sqrt(math.pi)),
        ("E[X^2 + X for X ~ Normal(3, 2)]", 16),
        ("E[X^2 + X for X ~ Laplace(2, 1/2)]", 6.5),
        ("E[X^2 + log(X + 1)*0 for X ~ Exponential(1/2)]", 0.5),
        ("P[X > 2 for X ~ Logistic(1, 1/2)]", 1 / (1 + math.e**2)),
        ("E[X for X ~ Density(5*exp(-2*abs(x - 1)), x)]", 1),
        ("KL(Density(3*exp(-x^2/2), x), Density(exp(-(x - 1)^2/8), x))", math.log(2) - 1 / 4),
        ("Renyi(3, Density(5*exp(-x^2/8), x), Density(exp(-(x - 1)^2/8), x))", 3 / 8),
        ("E[X^2 for X ~ Uniform(-1, 2)]", 1),
        ("E[X + 3 for X ~ Bernoulli(1/4)]", 3.25),
        ("E[X for X ~ Bernoulli(0)] + E[X for X ~ Bernoulli(1)]", 1),
        ("E[X^2 + 1 for X ~ Binomial(4, 1/4)]", 2.75),
        ("E[X + 2 for X ~ Binomial(0, 1/4)]", 2),
        ("P[X >= 2 for X ~ Binomial(3, 1/4)]", 10 / 64),
        ("KL(Normal(0, 1), Normal(1, 2))", math.log(2) - 1 / 4),
        ("KL(Uniform(0, 1), Uniform(-1, 2))", math.log(3)),
        ("KL(Bernoulli(1), Binomial(2, 1/4))", math.log(8 / 3)),
        ("KL(Binomial(0, 1/2), Bernoulli(1/4))", math.log(4 / 3)),
        ("TV(Uniform(0, 2), Uniform(1, 3))", 1 / 2),
        ("TV(Bernoulli(1/2), Binomial(2, 1/2))", 1 / 4),
        ("Renyi(3, Normal(0, 2), Normal(1, 2))", 3 / 8),
        ("Renyi(1/2, Bernoulli(1/2), Bernoulli(1/4))", -2 * math.log((1 + math.sqrt(3)) / math.sqrt(8))),
    ],
)
def test_the_value(written, expected):
    assert value(written) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "written",
    [
        "sum(i, i, 1/2, 5/2)",
        "sum(i, i, 1, 5/2)",
        "sum(0, i, 1/2, inf)",
        "sum(0, i, -inf, 1/2)",
        *(f"prod(i, i, {ends})" for ends in ("1/2, 5/2", "1, 5/2", "1/2, 2")),
        "sum(i, i, 1/2, 2)",
        *(
            f"E[1 for X ~ {law}]"
            for law in [
                *(f"{name}(1, {scale})" for name in ("Normal", "Laplace") for scale in (0, -0.5)),
                *("Exponential(-1/2)", "Uniform(1, 1)", "Uniform(2, 1)", "Bernoulli(-1/2)", "Bernoulli(3/2)"),
                *("Binomial(-1, 1/2)", "Binomial(3/2, 1/2)", "Binomial(2, -1/2)", "Binomial(2, 3/2)"),
            ]
        ),
        "KL(Bernoulli(1/2), Bernoulli(0))",
        "KL(Binomial(-1, 1/2), Bernoulli(1/2))",
        "Renyi(1, Bernoulli(1/2), Bernoulli(1/4))",
        "Renyi(0, Bernoulli(1/2), Bernoulli(1/4))",
    ],
)
def test_what_has_no_value_divides_by_zero(written):
    with pytest.raises(ZeroDivisionError):
        value(written)


@pytest.mark.parametrize(
    ("condition", "holds"), [("i in Z and 1 <= i <= 3", True), ("i > 1", False), ("i < 3", False)]
)
def test_a_condition_on_every_index_is_one_on_each_integer_in_range(condition, holds):
    assert run(parse(f"all({condition}, i, 1, 3)").term) == holds


def test_the_arguments_of_a_construct_come_in_order():
    head, arguments = applied(parse("Binomial(5, 1/4)", "distribution").term(parse("3", "number").term))
    assert (head.label, list(map(run, arguments))) == ("Binomial", [5, 0.25, 3])
