"""Terms evaluated in finite models, which show that no premise of a law can be left out."""

from fractions import Fraction

import mpmath
import pytest
from ada_verify.symbolic.baselines.boost_rule import overfits
from finite_model import Model
from flint import arb, ctx, fmpq
from hypothesis import strategies as st

from ada_verify.gate.finite.boosting import chance_of_gap
from ada_verify.gate.finite.numbers import PRECISION_BITS
from ada_verify.gate.finite.strategies import laws as mass_functions
from ada_verify.gate.finite.strategies import rationals
from ada_verify.gate.harness.property import find_counterexample
from ada_verify.kernel import laws
from ada_verify.kernel.sorts import BOOL, REAL, UNIT, any_sort
from ada_verify.kernel.syntax import (
    all_of,
    bind,
    ceil,
    certain,
    clip,
    discrete,
    exp,
    expect,
    floor,
    fn,
    implies,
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
from ada_verify.kernel.terms import as_term
from ada_verify.kernel.theorem import Theorem

A, B = any_sort("a"), any_sort("b")
a, i, r = reals("a i r")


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
