"""What the kernel takes on trust, evaluated in generated models: its laws and its rules for means."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from ada_verify.symbolic.baselines.boost_rule import overfits
from finite_model import Model
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from ada_verify.gate.finite.boosting import chance_of_gap
from ada_verify.gate.finite.numbers import PRECISION_BITS
from ada_verify.gate.finite.strategies import laws as mass_functions
from ada_verify.gate.finite.strategies import rationals
from ada_verify.gate.harness.property import find_counterexample
from ada_verify.kernel import laws
from ada_verify.kernel.averages import bounded_is_integrable, change_order, gaussian_integral, pointwise
from ada_verify.kernel.sorts import BOOL, REAL, UNIT, KernelError, any_sort, distributions, functions
from ada_verify.kernel.syntax import (
    Phi,
    all_of,
    bind,
    ceil,
    certain,
    clip,
    discrete,
    equal,
    exp,
    expect,
    floor,
    fn,
    if_else,
    implies,
    index,
    indicator,
    iterate,
    larger,
    log,
    normal,
    real,
    reals,
    smaller,
    sqrt,
    total,
)
from ada_verify.kernel.terms import as_term, make, variable
from ada_verify.kernel.theorem import Theorem

steady = settings(max_examples=30, derandomize=True, deadline=None, database=None)

A, B = any_sort("a"), any_sort("b")
a, b, c, i, j, mu, n, r = reals("a b c i j mu n r")


@pytest.fixture(autouse=True)
def _precise():
    with ctx.workprec(PRECISION_BITS):
        yield


def search(strategy, holds, examples=150):
    """A value for which `holds` is false, or None."""
    return find_counterexample(
        {"value": strategy}, lambda case: holds(case["value"]), examples=examples, seed=0, shrink=False
    )


def conjuncts(term):
    return [part for side in term.args for part in conjuncts(side)] if term.op == "and" else [term]


def with_values(model, **values):
    return replace(model, values={**model.values, **values})


# The evaluator itself.


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (total(i, Fraction(5, 2), i**2), 5),
        (total(i, -1, 1), 0),
        (floor(-as_term(Fraction(1, 2))) + ceil(sqrt(2)) + floor(sqrt(2) ** 2), 3),
        (as_term(-2) ** -3, fmpq(-1, 8)),
        (as_term(0) ** 0, 1),
        (iterate(3, 1, fn([i, r], r * (i + 2))), 24),
        (smaller(2, 3) - larger(2, 3) + real(clip(5)), 0),
        (expect(r, bind(i, discrete(2, fn(i, Fraction(1, 2))), certain(3 * i)), r**2), fmpq(9, 2)),
        (1 / as_term(0) + log(0) + sqrt(-1) + as_term(-1) ** Fraction(1, 2), 4 * 11),
    ],
)
def test_a_term_has_its_value(term, value):
    assert Model({}, undefined=fmpq(11))(term) == value


def test_wide_balls_are_not_taken_for_equal():
    with pytest.raises(ArithmeticError, match="cannot compare"):
        Model({"a": arb(1, 1e-6)})(a <= 1)


@pytest.mark.parametrize(("rate", "kink"), [(0, 0), (5, 3), (-5, -30)])
def test_the_normal_rule_agrees_with_mpmath(rate, kink):
    value = Model({}, kinks=[fmpq(kink)])(expect(r, normal(1, 2), abs(r - kink) ** 3 * exp(rate * r)))
    with mpmath.workdps(30):
        panels = sorted({kink, *range(-55, 56, 5)})
        oracle = mpmath.quad(
            lambda x: abs(x - kink) ** 3 * mpmath.exp(rate * x) * mpmath.npdf(x, 1, 2), panels
        )
        assert value.contains(arb(str(oracle)))
    assert value.rad() < 1e-18 * value


@pytest.mark.parametrize(("records", "features"), [(2, 2), (3, 1), (4, 1)])
def test_the_kernels_wacky_boost_is_the_one_that_is_measured(records, features):
    assert Model({})(overfits(records, as_term(features))) == chance_of_gap(records, features, fmpq(49, 100))


# The laws.

LAWS = {name: law.conclusion for name, law in vars(laws).items() if isinstance(law, Theorem)}
# These say only that a function is integrable, and on a finite space every function is.
BEYOND_FINITE_MODELS = {"INTEGRABLE_COMBINATION", "INTEGRABLE_IF_DOMINATED", "INTEGRABLE_OVER_TWO_DRAWS"}
# test_integrals.py has the laws of densities and of shifted integrals.
ABOUT_INTEGRALS = {"MEAN_BY_DENSITY", "INTEGRAL_OF_SHIFT"}
TESTED_LAWS = [name for name in LAWS if name not in BEYOND_FINITE_MODELS | ABOUT_INTEGRALS]

POINTS = range(3)
# Counts stay below 4, so these decide any quantifier over indices or over the steps of an induction.
RANGES = {A: POINTS, B: POINTS, REAL: [fmpq(half, 2) for half in range(-2, 10)]}
numbers = rationals(-3, 3, steps=12) | st.sampled_from([fmpq(whole) for whole in (0, 1, 2, 3, -1)])


def tables(values):
    return st.lists(values, min_size=5, max_size=5).map(lambda table: lambda x: table[int(2 * x) % 5])


def elements(sort):
    if sort.name == "function":
        return tables(elements(sort.args[1]))
    if sort.name == "distribution":
        return mass_functions(3).map(lambda law: list(law.items()))
    return {REAL: numbers, UNIT: rationals(0, 1), BOOL: st.booleans()}.get(sort, st.sampled_from(POINTS))


def quadratic(constant, slope, curvature):
    return lambda x: constant + slope * x + curvature * x * x


def adding_to_one(first, second):
    return lambda x: {0: first, 1: second, 2: 1 - first - second}.get(x, fmpq(0))


# Where values drawn by sort alone would hardly ever meet a law's premises, or suit the quadrature.
SUITED = {
    "INDUCTION": {"claim": tables(st.booleans()) | st.just(lambda m: m.q == 1 and m >= 0)},
    "MEAN_OF_DISCRETE": {
        "n": st.sampled_from([fmpq(3), fmpq(5, 2), fmpq(2)]),
        "p": st.builds(adding_to_one, *[rationals("-1/4", "1/2", steps=3)] * 2),
    },
    "NORMAL_DENSITY": {
        "v": st.builds(quadratic, numbers, numbers, numbers),
        **dict.fromkeys("st", st.sampled_from([fmpq(1), fmpq(5, 4), fmpq(3, 2), fmpq(-1)])),
    },
}


def models_of(term, **suited):
    values = {name: suited.get(name, elements(sort)) for name, sort in sorted(term.free, key=str)}
    return st.builds(Model, st.fixed_dictionaries(values), st.just(RANGES), undefined=numbers)


def premises_and_conclusion(law):
    return (conjuncts(law.args[0]), law.args[1]) if law.op == "implies" else ([], law)


@pytest.mark.parametrize("name", TESTED_LAWS)
def test_a_law_holds_in_models_that_meet_its_premises(name):
    premises, conclusion = premises_and_conclusion(LAWS[name])
    met = []

    def holds(model):
        met.append(all(map(model, premises)))
        return not met[-1] or model(conclusion)

    models = models_of(LAWS[name], **SUITED.get(name, {}))
    assert search(models, holds, examples=25 if name == "NORMAL_DENSITY" else 100) is None
    assert sum(met) >= 5


def test_the_untested_laws_speak_only_of_integrability():
    assert {premises_and_conclusion(LAWS[name])[1].op for name in BEYOND_FINITE_MODELS} == {"integrable"}


@pytest.mark.parametrize(
    "name",
    [
        "EXP_OF_LOG",
        "POWER_OF_POSITIVE",
        "POWER_OF_ZERO",
        "NEXT_POWER",
        "INDUCTION",
        "ITERATE_NEXT",
        "SUM_NEXT",
        "MEAN_OF_DISCRETE",
        "NORMAL_DENSITY",
    ],
)
def test_a_law_without_one_premise_is_false(name):
    premises, conclusion = premises_and_conclusion(LAWS[name])
    for dropped in premises:
        weakened = implies(all_of(*(premise for premise in premises if premise != dropped)), conclusion)
        models = models_of(LAWS[name], **SUITED.get(name, {}))
        assert search(models, lambda model, law=weakened: model(law), examples=1000), dropped


# The rules for sums and means.

f, g = (variable(name, functions(REAL, REAL)) for name in "fg")
D = variable("D", distributions(REAL))


def mean_over(extent, point, body):
    return total(point, extent, body) if extent.sort == REAL else expect(point, extent, body)


def formulas(*leaves, operations):
    def grown(parts):
        return st.builds(make, st.sampled_from(operations), parts, parts) | parts.map(lambda part: -part)

    return st.recursive(st.sampled_from(leaves), grown, max_leaves=5)


@pytest.mark.parametrize("extent", [D, n], ids=["means", "sums"])
@settings(steady, max_examples=100)
@given(st.data())
def test_a_bound_at_each_point_bounds_the_means(extent, data):
    """The formulas need not be linear. The bound c is the least that the rule's premise allows."""
    means = [mean_over(extent, i, body) for body in (f(i), g(i), f(i) * g(i))]
    left = data.draw(
        formulas(*means, a, as_term(0), mean_over(b, i, f(i)), operations=["add", "sub", "mul", "div", "max"])
    )
    rule = pointwise(left <= c, i, extent).conclusion
    model = data.draw(models_of(rule))
    everywhere, conditions = rule.args[0].args
    at_point = everywhere.args[0](i)
    comparison = at_point.args[1] if extent == n else at_point
    points = [point for point in RANGES[REAL] if extent == D or with_values(model, i=point)(index(i, n))]
    least = max((with_values(model, i=point)(comparison.args[0]) for point in points), default=fmpq(0))
    model = with_values(model, c=least * model.values["n"] if extent == n else least)
    assert model(everywhere) or not model(conditions)
    assert model(rule)


@steady
@given(st.data())
def test_changing_the_order_keeps_the_value(data):
    outer = data.draw(st.sampled_from([D, n]))
    inner = data.draw(st.sampled_from([variable("E", D.sort), a, outer]))
    score = variable("phi", functions(REAL, REAL, UNIT))
    rule = change_order(
        mean_over(outer, i, mean_over(inner, j, score(i, j) * indicator(i < j + b)))
    ).conclusion
    assert rule.args[1].args[0] == inner
    assert data.draw(models_of(rule))(rule)


@settings(steady, max_examples=300)
@given(
    formulas(
        r,
        a,
        real(clip(r)),
        Phi(r),
        1 / r,
        log(abs(r)),
        exp(real(clip(r))),
        indicator(r > 0),
        if_else(r > 0, 1, r),
        operations=["add", "mul", "div", "min", "max"],
    )
)
def test_what_counts_as_bounded_stays_small_near_zero_and_far_out(body):
    try:
        bounded_is_integrable(D, fn(r, body))
    except KernelError:
        return
    for point in (sign * fmpq(2) ** power for sign in (1, -1) for power in (-2000, 0, 2000)):
        assert abs(Model({"r": point, "a": fmpq(2)})(body)) < 1000


@settings(steady, max_examples=40)
@given(numbers, rationals("1/2", 2), st.integers(0, 5), rationals(-2, 2), st.none() | numbers, st.booleans())
def test_the_gaussian_integral_agrees_with_quadrature(mean, deviation, power, rate, above, strictly):
    rule = gaussian_integral(
        a, b, power=power, rate=mu, above=None if above is None else c, strictly=strictly
    )
    model = Model({"a": mean, "b": deviation, "mu": rate, "c": above}, kinks=[] if above is None else [above])
    integral, value = rule.conclusion.args[1].args[1].args
    assert model(rule.conclusion.args[0])
    assert model(equal(integral, value))
    assert not model(equal(integral, value + (1 + abs(value)) / 10**9))
