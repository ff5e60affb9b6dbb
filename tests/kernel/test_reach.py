"""What each rule must be able to show, and the nearest thing that it must refuse."""

from contextlib import suppress
from fractions import Fraction

import pytest
from extreme_cases import TINY
from mpmath_oracle import Oracle, inexact, mp

from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import LARGEST_EXPANDED_POWER, arithmetic
from ada_verify.kernel.averages import change_order, gaussian_integral, pointwise
from ada_verify.kernel.calculus import derivative, mean_value
from ada_verify.kernel.enclosure import enclosure, interval
from ada_verify.kernel.integrals import SignedInfinity, fundamental_theorem, limit, telescoping_series
from ada_verify.kernel.sorts import BOOL, REAL, UNIT, KernelError, distributions, functions
from ada_verify.kernel.syntax import (
    PI,
    TRUE,
    Phi,
    all_of,
    between,
    ceil,
    clip,
    define,
    equal,
    erf,
    exists,
    exp,
    expect,
    floor,
    fn,
    forall,
    has_integral,
    if_else,
    implies,
    index,
    integer,
    integrable,
    integral,
    larger,
    log,
    natural,
    real,
    reals,
    smaller,
    sqrt,
    total,
)
from ada_verify.kernel.terms import as_term, variable
from ada_verify.kernel.theorem import assume, congruence, modus_ponens, remark, specialise, unfold
from ada_verify.kernel.verdicts import Statement

x, y, i, n = reals("x y i n")
ZERO, ONE, HALF = as_term(0), as_term(1), Fraction(1, 2)
D, f = variable("D", distributions(REAL)), variable("f", functions(REAL, REAL))
LINEAR, MIXED, POLYNOMIAL = EVERY_METHOD = ("linear", "mixed", "polynomial")
UP, DOWN = SignedInfinity.POSITIVE, SignedInfinity.NEGATIVE


def follows(goal, method):
    try:
        arithmetic(goal, method=method)
    except KernelError:
        return False
    return True


class TestArithmetic:
    @pytest.mark.parametrize(
        ("goal", "methods"),
        [
            (equal(-as_term(2) * x + x * 3 + x / 2, x * Fraction(3, 2)), EVERY_METHOD),
            (equal(x**0 + x**1, 1 + x) & (as_term(-HALF) < 0) & (as_term(HALF) > 0), EVERY_METHOD),
            (equal(x**2, x * x) & equal(x / y, x * (1 / y)), EVERY_METHOD),
            (all_of(exp(x) > 0, Phi(x) < 1, between(0, real(clip(x)), 1), PI > 3), EVERY_METHOD),
            ((x - 1 < floor(x)) & (ceil(x) < x + 1), EVERY_METHOD),
            (implies(x >= 0, equal(sqrt(x) * sqrt(x), x)), EVERY_METHOD),
            (equal(y, 0) | equal(y * (1 / y), 1), EVERY_METHOD),
            (equal(x * y, y * x), (MIXED, POLYNOMIAL)),
            (implies(equal(x, y), equal(f(x), f(y)) & equal(exp(x), exp(y))), (LINEAR, MIXED)),
            (implies(equal(x, y), equal(1 / x, 1 / y)), (LINEAR, MIXED)),
            (integer(floor(x)) & integer(ceil(x)) & integer(2) & ~integer(HALF), (LINEAR, MIXED)),
            (equal(-x * y, y * -x), (MIXED, POLYNOMIAL)),
            (equal(x / 1 + x / -1, 0) & equal(x / 0, x * (ONE / 0)), EVERY_METHOD),
            (equal(real(clip(x)), smaller(larger(x, 0), 1)), EVERY_METHOD),
            (between(0, variable("test", functions(REAL, UNIT))(x), 1), EVERY_METHOD),
            (implies(between(y, x, y), equal(f(x), f(y))), (LINEAR, MIXED)),
            (implies(integer(x) & between(HALF, x, 3 * HALF), equal(x, 1)), (LINEAR, MIXED)),
            (equal(ONE / 0, 0), ()),
            (equal(fn(x, x), fn(x, 1)), ()),
        ],
    )
    def test_each_method_knows_its_own_facts(self, goal, methods):
        assert tuple(method for method in EVERY_METHOD if follows(goal, method)) == methods

    @pytest.mark.parametrize("method", EVERY_METHOD)
    def test_a_literal_of_any_length_is_read_exactly(self, method):
        huge = 10**5000
        assert follows(as_term(Fraction(1, huge + 1)) < Fraction(1, huge), method)
        assert not follows(equal(huge, huge + 1), method)

    def test_powers_are_multiplied_out_up_to_the_stated_size(self):
        largest, two = LARGEST_EXPANDED_POWER, as_term(2)
        assert follows(equal(two**largest, 2**largest), POLYNOMIAL)
        assert not follows(equal(two ** (largest + 1), 2 ** (largest + 1)), POLYNOMIAL)
        assert algebra(x**largest, x ** (largest - 1) * x).rule == "algebra"
        with pytest.raises(KernelError, match="different"):
            algebra(x ** (largest + 1), x**largest * x)

    def test_an_effort_of_0_is_not_an_unlimited_one(self):
        with pytest.raises(KernelError, match="effort"):
            arithmetic(x**4 + y**4 >= x * y * (x**2 + y**2), effort=0)


class TestAlgebra:
    def test_only_divisors_that_are_no_literals_become_conditions(self):
        assert algebra(x / 2 / y, x / (2 * y)).conclusion.args[0] == ~equal(y, 0) & ~equal(2 * y, 0)

    @pytest.mark.parametrize("zero", [ZERO, x - x])
    def test_a_divisor_that_is_always_0_is_refused(self, zero):
        with pytest.raises(KernelError, match="always 0"):
            algebra(ONE / zero, ONE / zero)


class TestEnclosures:
    @pytest.mark.parametrize(
        ("formula", "ends", "expected"),
        [
            (-x + 1, (1, 2), (-1, 0)),
            (x - x, (1, 2), (-1, 1)),
            (abs(x), (-HALF, HALF / 2), (0, HALF)),
            (abs(x), (HALF, 2), (HALF, 2)),
            (abs(x), (-2, -HALF), (HALF, 2)),
            (1 / x, (HALF, 2), (HALF, 2)),
            (1 / x, (-HALF, -HALF / 2), (-4, -2)),
            (x**2, (-HALF, HALF / 2), (0, HALF / 2)),
            (x**2, (-2, -HALF), (HALF / 2, 4)),
            (x**1, (-1, 2), (-1, 2)),
            (x**0, (-1, 2), (1, 1)),
            (x**0, (0, 2), (1, 1)),
            (x**-1, (-HALF, -HALF / 2), (-4, -2)),
            (x**-1, (HALF, 2), (HALF, 2)),
            (x**HALF, (0, 4), (0, 2)),
            (x**-HALF, (HALF / 2, 1), (1, 2)),
            (x ** (2**53 + 1), (-1, -1), (-1, -1)),
            (x ** (2**64 - 1), (-1, 1), (-1, 1)),
            (smaller(x, 1) + larger(x, 3), (0, 2), (3, 4)),
            (floor(x) * ceil(x), (HALF, 3 * HALF), (0, 2)),
            (define("three_in_a_test", [], 3) * x, (1, 1), (3, 3)),
        ],
    )
    def test_an_enclosure_is_as_tight_as_its_operations_allow(self, formula, ends, expected):
        found = interval(formula, {x: tuple(map(Fraction, ends))})
        assert list(map(float, found)) == list(expected)

    @pytest.mark.parametrize(
        ("formula", "ends"),
        [
            *[(1 / x, (0, 1)), (1 / x, (-1, 0)), (1 / x, (-HALF, HALF)), (x**-1, (0, 1)), (x**-1, (-1, 0))],
            *[(x**-1, (-HALF, HALF)), (x**-2, (-HALF, HALF))],
            *[(x**HALF, (-HALF, 1)), (x**-HALF, (0, 1)), (x**x, (-2, -1))],
            *[(x**x, (0, 1)), (log(x), (0, 1)), (y, (0, 1)), (f(x), (0, 1)), (exp(exp(exp(x))), (0, 9))],
        ],
    )
    def test_what_may_be_undefined_or_is_unknown_has_no_enclosure(self, formula, ends):
        with pytest.raises(KernelError):
            interval(formula, {x: tuple(map(Fraction, ends))})

    def test_the_error_names_what_cannot_be_enclosed(self):
        with pytest.raises(KernelError, match="cannot enclose y here"):
            interval(y + 1)

    def test_a_tie_proves_only_the_weak_comparison(self):
        box = {x: (Fraction(0), Fraction(1))}
        assert enclosure(x <= 1, box).conclusion == implies(between(0, x, 1), x <= 1)
        for wrong in (x < 1, x <= 1 - TINY, equal(x, 2)):
            with pytest.raises(KernelError):
                enclosure(wrong, box)


class TestCalculus:
    @pytest.mark.parametrize(
        "formula",
        [
            *(
                x * y - x,
                y - x,
                -x,
                x / y,
                y / x,
                x**0,
                x**1,
                x**3,
                x**y,
                y**x,
                x**x,
                exp(x),
                log(x),
                sqrt(x),
            ),
            *(Phi(x), erf(x), abs(x), abs(-x), abs(x / 3), abs(-x / 3), smaller(x, y), smaller(y, x)),
            *(smaller(x, 1), smaller(1, x), larger(x, y), larger(y, x), larger(x, 1), larger(1, x), y),
        ],
    )
    def test_a_derivative_is_that_of_mpmath(self, formula):
        oracle, at, step = Oracle({"y": Fraction(7, 3)}), Fraction(5, 4), TINY
        slope = (inexact(oracle(formula, x=at + step)) - inexact(oracle(formula, x=at))) / inexact(step)
        assert mp.almosteq(inexact(oracle(derivative(formula, x), x=at)), slope, 1e-20)

    def test_a_derivative_is_written_without_needless_zeros_and_ones(self):
        assert derivative(y + exp(x), x) == exp(x)
        assert derivative(x**2, x) == 2 * x**1

    def test_the_mean_value_theorem_needs_smoothness_only_between_the_ends(self):
        inside = (y < x) & (x < n)
        premises = (y < n) & (
            forall(x, implies(between(y, x, n), x >= 0)) & forall(x, implies(inside, x > 0))
        )
        somewhere = exists(x, inside & equal(sqrt(n) - sqrt(y), 1 / (2 * sqrt(x)) * (n - y)))
        assert mean_value(fn(x, sqrt(x)), y, n).conclusion == implies(premises, somewhere)

    @pytest.mark.parametrize(
        ("formula", "at_minus_infinity", "at_infinity"),
        [
            *[(x + 1, DOWN, UP), (1 + x, DOWN, UP), (x + x, DOWN, UP), (x + -x, None, None)],
            *[(x - 1, DOWN, UP), (1 - x, UP, DOWN), (x - -x, DOWN, UP), (x - x, None, None)],
            *[(x * x, UP, UP), (-2 * x, UP, DOWN), (x * HALF, DOWN, UP), (0 * x, None, None)],
            *[(x / -2, UP, DOWN), (x / 0, None, None), (x / x, None, None), (3 / x, ZERO, ZERO)],
            *[(exp(x), ZERO, UP), (Phi(x), ZERO, ONE), (log(x), None, UP), (sqrt(x), None, UP)],
            *[(x**2, UP, UP), (x**3, DOWN, UP), (x**0, None, None), (x**HALF, None, UP), (x**-1, None, ZERO)],
            *[(2**x, None, None), (x**x, None, None), (log(exp(x)), DOWN, UP)],
            *[
                (x**2 * exp(x * -1), UP, ZERO),
                (x**3 * exp(x * 1), ZERO, UP),
                (x**2 * exp(x * -x), ZERO, ZERO),
            ],
        ],
    )
    def test_limits_at_infinity(self, formula, at_minus_infinity, at_infinity):
        oracle = Oracle()

        def found(end):
            premises = []
            try:
                value = limit(formula, x, end, oracle, premises)
            except KernelError:
                return None
            assert all(map(oracle, premises))
            return value

        assert (found(DOWN), found(UP)) == (at_minus_infinity, at_infinity)

    def test_the_fundamental_theorem_needs_smoothness_only_inside_each_piece(self):
        pieces = [fn(x, 0), fn(x, abs(x)), fn(x, 1)]
        premise, conclusion = fundamental_theorem(f, [y, n], pieces, lambda _: 1).conclusion.args
        assert premise == all_of(
            y <= n,
            forall(x, implies(x < y, TRUE & equal(f(x), 0))),
            forall(x, implies((y < x) & (x < n), ~equal(x, 0) & equal(f(x), derivative(abs(x), x)))),
            forall(x, implies(n < x, TRUE & equal(f(x), 0))),
        )
        rises = (ZERO - 0) + (abs(n) - abs(y)) + (ONE - 1)
        assert conclusion == has_integral(x, f(x)) & equal(integral(x, f(x)), rises)

    def test_a_telescoping_series_needs_a_whole_start_smoothness_beyond_it_and_its_limit(self):
        F = fn(x, abs(y + 1 / x) / n)
        premise, conclusion = telescoping_series(F, n, lambda _: 1).conclusion.args
        smooth = all_of(~equal(x, 0), ~equal(y + 1 / x, 0), ~equal(n, 0))
        assert premise == all_of(integer(n), forall(x, implies(n < x, smooth)), ~equal(n, 0))
        body = if_else(n <= floor(x), F(floor(x)) - F(floor(x) + 1), 0)
        assert conclusion == has_integral(x, body) & equal(integral(x, body), F(n) - abs(y + 0) / n)

    def test_a_telescoping_series_takes_the_limit_at_plus_infinity(self):
        conclusion = telescoping_series(fn(x, exp(-x)), n, lambda _: 1).conclusion.args[1]
        assert conclusion.args[1].args[1] == exp(-n) - 0

    def test_a_series_keeps_its_own_variable_apart_from_those_of_its_terms_and_its_start(self):
        for F, start in ((fn(y, x), n), (fn(y, n), x)):
            conclusion = telescoping_series(F, start, lambda _: 1).conclusion.args[1]
            assert conclusion.args[0] == has_integral(y, if_else(start <= floor(y), F(y) - F(y), 0))

    @pytest.mark.parametrize(
        "F", [log(x), -x, (-1) ** x / x, (-1) ** x, floor(x) - x, f(x), (1 + 1 / x) ** x]
    )
    def test_a_series_that_diverges_or_may_oscillate_gets_no_sum(self, F):
        with suppress(KernelError):
            premise = telescoping_series(fn(x, F), ONE, lambda _: 1).conclusion.args[0]
            assert not Oracle(points={REAL: [Fraction(2)]})(premise)

    def test_one_infinite_limit_makes_an_integral_diverge(self):
        with pytest.raises(KernelError, match="diverges"):
            fundamental_theorem(fn(x, exp(x)), [], [fn(x, exp(x))], lambda _: 1)

    @pytest.mark.parametrize(("guess", "premise"), [(HALF, y > 0), (-HALF, y < 0), (0, equal(y, 0))])
    def test_a_guessed_sign_becomes_a_premise(self, guess, premise):
        premises = []
        limit(log(x), x, y, lambda _: guess, premises)
        assert premises[0] == premise


class TestMeans:
    def test_a_constant_under_sums_needs_a_positive_whole_count(self):
        goal = 2 * total(i, n, f(i)) - 0 <= y
        at_each = forall(x, implies(index(x, n), 2 * f(x) - 0 <= y / n))
        assert pointwise(goal, x, n).conclusion == implies(at_each & (natural(n) & (n > 0)), goal)

    def test_a_mean_must_exist_and_only_one_factor_is_opened(self):
        mean = expect(i, D, f(i))
        goal = equal(mean * mean + -mean * y, mean / mean + 1 / mean)
        at_each = forall(x, equal(mean * f(x) + -f(x) * y, f(x) / mean + 1 / mean))
        assert pointwise(goal, x, D).conclusion == implies(at_each & integrable(i, D, f(i)), goal)

    def test_a_divisor_under_sums_is_a_constant(self):
        whole = total(i, n, f(i))
        everywhere, _ = pointwise(1 / whole <= whole, x, n).conclusion.args[0].args
        assert everywhere == forall(x, implies(index(x, n), 1 / whole / n <= f(x)))

    @pytest.mark.parametrize(
        ("goal", "over"), [(y < 1, D), (equal(TRUE, TRUE), D), (x <= 1, D), (y <= 1, x + 1)]
    )
    def test_pointwise_refuses_other_goals_and_a_variable_in_use(self, goal, over):
        with pytest.raises(KernelError, match="pointwise needs"):
            pointwise(goal, x, over)

    def test_only_a_mean_needs_a_bounded_body_to_change_places(self):
        swapped = change_order(total(i, n, expect(x, D, i * Phi(x)))).conclusion.args[1]
        assert swapped == expect(x, D, total(i, n, i * Phi(x)))
        unbounded = total(i, n, expect(x, D, x)), expect(x, D, total(i, n, x))
        for nested in (*unbounded, x + y, total(i, n, y + i)):
            with pytest.raises(KernelError):
                change_order(nested)

    def test_a_gaussian_integral_needs_a_positive_deviation_and_a_natural_power(self):
        rule = gaussian_integral(x, y, power=0, rate=n, above=i)
        premise, conclusion = rule.conclusion.args
        assert (premise, conclusion.op) == (y > 0, "and")
        assert rule.conclusion == gaussian_integral(x, y, power=0, rate=n, above=i, strictly=True).conclusion
        assert gaussian_integral(y, y, power=0, rate=n, above=x).conclusion.args[1].args[0].mentions(x)
        with pytest.raises(KernelError, match="natural"):
            gaussian_integral(x, y, power=-1, rate=n)


class TestLogicAndStatements:
    def test_only_a_universal_statement_is_specialised(self):
        with pytest.raises(KernelError, match="not universal"):
            specialise(assume(variable("claim", functions(REAL, BOOL))(x)), y)

    def test_modus_ponens_needs_an_implication_or_an_equation(self):
        with pytest.raises(KernelError, match="not the premise"):
            modus_ponens(assume((x > 0) | (y > 0)), assume(x > 0))

    def test_a_congruence_has_one_side_of_each_equation_on_each_side(self):
        assert congruence("exp", [assume(equal(x, y))]).conclusion == equal(exp(x), exp(y))

    def test_a_remark_changes_only_the_note(self):
        noted = remark(assume(x > 0), "a note", rule="lemma")
        assert (noted.conclusion, noted.hypotheses, noted.note) == (x > 0, (x > 0,), "a note")

    def test_a_number_is_no_proposition(self):
        with pytest.raises(KernelError, match="whole proposition"):
            assume(x)

    def test_a_term_equals_itself(self):
        assert unfold(x).conclusion == equal(x, x)

    def test_a_statement_is_broken_only_where_it_is_given_defined_and_false(self):
        statement = Statement((x > 0,), 1 / y > 0)
        given, divisor = ONE > 0, ~equal(n, 0)
        expected = all_of(given, implies(given, divisor), ~(1 / n > 0))
        assert statement.broken_at({x: ONE, y: n}) == expected
        with pytest.raises(AttributeError):
            statement.given = ()
