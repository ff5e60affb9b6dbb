"""Terms: what is well formed, and that binding and substitution keep a term's meaning."""

import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction
from random import Random

import pytest
from extreme_cases import POINTS, number
from mpmath_oracle import QUADRATURE_TIE, Oracle, inexact, mp

from ada_verify.kernel import notions, syntax
from ada_verify.kernel.sorts import BOOL, REAL, UNIT, KernelError, Sort, any_sort, functions, pairs
from ada_verify.kernel.syntax import FALSE, TRUE, all_of, define, equal, first, fn, pair, reals, second, total
from ada_verify.kernel.terms import (
    Term,
    as_term,
    fresh,
    function,
    head_unfolded,
    make,
    natural_number,
    substitute,
    subterms,
    unfolded,
    variable,
)

x, y, z = reals("x y z")
A, ONE = any_sort("a"), as_term(1)
f, g = variable("f", functions(REAL, REAL)), variable("g", functions(REAL, REAL, REAL))
anything = variable("anything", A)
doubled = define("doubled_in_a_test", [x], 2 * x)
copied = define("copied_in_a_test", [anything], pair(anything, anything))


def bound(index, sort=REAL):
    return Term("bound", (), sort, index)


@pytest.mark.parametrize(
    "fields",
    [
        ("var", (), REAL, 1),
        ("var", (x,), REAL, "x"),
        ("bound", (), REAL, -1),
        ("number", (), BOOL, Fraction(1)),
        ("number", (), REAL, 1),
        ("number", (), REAL, 0.5),
        ("arbitrary", (), REAL, "label"),
        ("defined", (ONE,), BOOL, "c"),
        ("defined", (x,), REAL, "c"),
        ("defined", (bound(0),), REAL, "c"),
        ("lambda", (x,), pairs(REAL, REAL)),
        ("lambda", (x,), functions(REAL, BOOL)),
        ("lambda", (bound(0),), functions(BOOL, REAL)),
        ("add", (x, y), BOOL),
        ("add", (x, y), REAL, "label"),
        ("add", (x,), REAL),
        ("add", (x, y, z), REAL),
        ("add", (x, TRUE), REAL),
        ("add", (x, variable("x", Sort("real", (REAL,)))), REAL),
        ("eq", (x, TRUE), BOOL),
        ("sin", (x,), REAL),
    ],
)
def test_an_ill_formed_term_is_refused(fields):
    with pytest.raises(KernelError):
        Term(*fields)


def test_a_function_binds_only_its_own_index():
    inner = Term("lambda", (syntax.if_else(bound(0, BOOL), bound(1), bound(2)),), functions(BOOL, REAL))
    assert inner.loose == {(0, REAL), (1, REAL)}


def test_a_term_cannot_be_changed_and_survives_pickling():
    with pytest.raises(FrozenInstanceError):
        x.label = "y"
    assert not hasattr(x, "__dict__")
    copy = pickle.loads(pickle.dumps(fn(y, x + y)))
    assert (copy, copy.hint) == (fn(z, x + z), "y")


@pytest.mark.parametrize(
    ("written", "op", "operands"),
    [
        *[(x + 1, "add", (x, ONE)), (1 + x, "add", (ONE, x)), (x - 1, "sub", (x, ONE))],
        *[(1 - x, "sub", (ONE, x)), (x * 1, "mul", (x, ONE)), (1 * x, "mul", (ONE, x))],
        *[(x / 1, "div", (x, ONE)), (1 / x, "div", (ONE, x)), (x**1, "pow", (x, ONE))],
        *[(1**x, "pow", (ONE, x)), (x <= 1, "le", (x, ONE)), (x >= 1, "le", (ONE, x))],
        *[(x < 1, "lt", (x, ONE)), (x > 1, "lt", (ONE, x)), (FALSE, "not", (TRUE,))],
    ],
)
def test_an_operator_keeps_its_operands_in_order(written, op, operands):
    assert (written.op, written.args) == (op, operands)


def test_only_a_literal_natural_number_is_one():
    terms = [*map(as_term, (0, 1, 2**53 + 1, -1, Fraction(1, 2), 2**53 + Fraction(1, 2))), x, ONE + 1]
    assert list(map(natural_number, terms)) == [0, 1, 2**53 + 1, None, None, None, None, None]


def test_building_a_term_applies_and_projects_and_does_nothing_else():
    assert (first(pair(x, y)), second(pair(x, y))) == (x, y)
    assert first(variable("both", pairs(REAL, REAL))).op == "first"
    assert make("eq", pair(x, y), pair(x, y)).op == make("eq", fn(x, 1), f).op == "eq"
    assert fn([x, y], x - y)(y, x) == y - x
    assert variable("test", functions(REAL, UNIT))(x).op == "real"


def test_a_function_that_only_passes_its_argument_on_is_the_function_that_it_calls():
    assert (fn(x, f(x)), fn([x, y], g(x, y)), fn(y, g(x, y))) == (f, g, g(x))
    assert fn(x, g(x, x))(y) == g(y, y)
    assert fn([x, y], f(x))(1, 2) == f(1)
    assert fn([x, y, z], g(x, z))(1, 2, 3) == g(1, 3)
    assert fn([x, y], g(y, x))(1, 2) == g(2, 1)
    # Here the inner function comes to pass its argument on only once the outer variable is bound.
    assert substitute(fn([x, y], g(y, x)), {g: fn([y, x], g(x, y))}) == g


def test_a_function_needs_a_variable_and_a_whole_body():
    for parameter, body in [(x + 1, x), (x, bound(0))]:
        with pytest.raises(KernelError):
            function(parameter, body)


def nested(random, depth):
    """Sums within sums, in which an index often has the name of a variable further out."""
    if depth == 0:
        return random.choice([x, y, z, f(x), g(y, z)])
    left, right, index = nested(random, depth - 1), nested(random, depth - 1), random.choice([x, y, z])
    return random.choice(
        [left - right, f(left), total(index, 2, left * right), total(index, 2, g(left, index))]
    )


def test_substitution_gives_the_value_at_what_is_put_in(repeats):
    random = Random(0)
    for _ in range(25 * repeats):
        values = {name: number(random) for name in "xyz"}
        oracle = Oracle(values | {"f": lambda a: 3 * a + 1, "g": lambda a: lambda b: a - 5 * b})
        whole, for_x = nested(random, 3), nested(random, 1)
        for_f, for_g = fn(y, nested(random, 1)), fn([z, x], nested(random, 1))
        expected = oracle(whole, x=oracle(for_x), f=oracle(for_f), g=oracle(for_g))
        assert oracle(substitute(whole, {x: for_x, f: for_f, g: for_g})) == expected
        assert oracle(fn([f, g, x], whole)(for_f, for_g, for_x)) == expected


@pytest.mark.parametrize(
    ("values", "sorts"),
    [
        ({x + 1: y}, {}),
        ({x: bound(0)}, {}),
        ({x: TRUE}, {}),
        ({}, {REAL: BOOL}),
        ({}, {Sort("'a", (REAL,)): BOOL}),
    ],
)
def test_a_substitution_that_does_not_fit_is_refused(values, sorts):
    with pytest.raises(KernelError):
        substitute(TRUE, values, sorts)


def test_a_sort_is_replaced_in_variables_functions_and_definitions():
    general = equal(fn(anything, copied(anything)), fn(anything, pair(anything, syntax.arbitrary(A))))
    special = equal(fn(x, copied(x)), fn(x, pair(x, syntax.arbitrary(REAL))))
    assert substitute(general, {}, {A: REAL, BOOL: BOOL}) == special
    assert substitute(anything, {}, {A: REAL}) == variable("anything")


def test_only_the_named_definitions_are_written_out():
    both = copied(doubled(y))
    assert unfolded(both, frozenset([doubled.label])) == copied(2 * y)
    assert unfolded(both, frozenset([doubled.label, copied.label])) == pair(2 * y, 2 * y)
    assert head_unfolded(both) == pair(doubled(y), doubled(y))
    assert [head_unfolded(each) for each in (f(y), y, -doubled(y))] == [None] * 3


def test_parts_are_listed_innermost_first_without_entering_functions():
    assert list(subterms(-total(x, y, z))) == [y, fn(x, z), total(x, y, z), -total(x, y, z)]


def test_a_fresh_variable_is_in_none_of_the_terms():
    assert fresh("x", REAL, x + 1, variable("x'", BOOL)) == variable("x''")


def test_a_name_may_be_defined_again_only_with_the_same_meaning():
    assert define(doubled.label, [y], 2 * y) == doubled
    with pytest.raises(KernelError, match="is taken"):
        define(doubled.label, [y], 3 * y)


def test_a_sort_prints_with_its_parts():
    assert str(functions(REAL, pairs(A, BOOL))) == "function(real, pair('a, bool))"


def test_a_conjunction_has_no_repeats():
    assert all_of(x > 0, TRUE, y > 0, x > 0) == (x > 0) & (y > 0)
    assert all_of(TRUE) == TRUE


@pytest.mark.parametrize(
    ("proposition", "holds"),
    [
        (syntax.between(0, x, 2), lambda x: 0 <= x <= 2),
        (syntax.natural(x), lambda x: x in (0, 1, 2, 3)),
        (syntax.index(x, 2), lambda x: x in (0, 1)),
        (equal(syntax.indicator(x > 1), 1), lambda x: x > 1),
        (equal(syntax.indicator(x > 1), 0), lambda x: x <= 1),
        (syntax.exists(y, equal(2 * y, x)), lambda x: x.denominator == 1),
    ],
)
def test_a_shorthand_means_what_its_name_says(proposition, holds):
    points = [Fraction(half, 2) for half in range(-2, 7)]
    oracle = Oracle(points={REAL: points})
    assert [oracle(proposition, x=point) for point in points] == list(map(holds, points))


def test_the_normal_densities_and_the_integral_are_those_of_mpmath():
    oracle = Oracle({"x": Fraction(7, 4), "y": Fraction(3)})
    assert mp.almosteq(oracle(syntax.phi(x)), mp.npdf(1.75), QUADRATURE_TIE)
    assert mp.almosteq(oracle(syntax.normal_density(5, y, x)), mp.npdf(1.75, 5, 3), QUADRATURE_TIE)
    area = oracle(syntax.integral(z, syntax.exp(-((z - 1) ** 2) / 2)))
    assert mp.almosteq(inexact(area), mp.sqrt(2 * mp.pi), QUADRATURE_TIE)


@pytest.mark.parametrize(
    ("weight", "holds"), [(x**2, True), (2 * x**2, False), (x**2 * 0, False), (1 + x / 2, False)]
)
def test_a_density_may_vanish_but_is_never_negative_and_has_area_1(weight, holds):
    oracle = Oracle(points=POINTS, tie=QUADRATURE_TIE)
    assert oracle(syntax.is_density(x, weight * syntax.phi(x))) == holds


def test_an_integral_exists_when_the_mean_that_it_stands_for_does():
    assert syntax.has_integral(x, f(x)) == make("integrable", *syntax.integral(x, f(x)).args)


@pytest.mark.parametrize(
    ("first_masses", "second_masses", "ratios", "holds"),
    [
        (["1/4", "3/4"], ["1/2", "1/2"], ["1/2", "3/2"], True),
        (["1/4", "3/4"], ["1/2", "1/2"], ["3/2", "1/2"], False),
        ([0, 1], ["1/2", "1/2"], [0, 2], True),
        ([0, 1], [0, 1], ["-1/2", 1], False),
    ],
)
def test_a_likelihood_ratio_turns_one_distribution_into_the_other(first_masses, second_masses, ratios, holds):
    P, Q, L = (list(map(Fraction, each)) for each in (first_masses, second_masses, ratios))
    tests = [[Fraction(1), Fraction(0)].__getitem__, [Fraction(0), Fraction(1)].__getitem__]
    values = {"P": list(enumerate(P)), "Q": list(enumerate(Q)), "L": L.__getitem__}
    oracle = Oracle(values, {A: [0, 1], functions(A, UNIT): tests})
    assert oracle(notions.is_ratio(notions.P, notions.Q, notions.L)) == holds
