"""Ways in which a checker could be led to prove something false. The kernel must refuse each."""

import copy
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from ada_verify.kernel import laws
from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.averages import bounded_is_integrable, change_order, pointwise
from ada_verify.kernel.calculus import mean_value
from ada_verify.kernel.enclosure import enclosure
from ada_verify.kernel.sorts import BOOL, REAL, KernelError, any_sort, distributions, functions
from ada_verify.kernel.syntax import (
    FALSE,
    PI,
    Phi,
    arbitrary,
    ceil,
    define,
    discrete,
    equal,
    erf,
    exp,
    expect,
    floor,
    fn,
    forall,
    if_else,
    indicator,
    integer,
    iterate,
    larger,
    log,
    normal,
    reals,
    smaller,
    sqrt,
    total,
)
from ada_verify.kernel.terms import Term, as_term, make, substitute, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    congruence,
    discharge,
    extensionality,
    generalise,
    instantiate,
    modus_ponens,
    remark,
    specialise,
    unfold,
)
from ada_verify.kernel.verdicts import Statement, accept, reject
from ada_verify.proofs.derivatives import increasing
from ada_verify.proofs.induction import recursion
from ada_verify.proofs.means import averaged
from ada_verify.proofs.rules.logic import suppose, where
from ada_verify.proofs.steps import show, use
from ada_verify.proofs.theorems import refutation, theorem

x, y, i, n = reals("x y i n")
METHODS = ["linear", "mixed", "polynomial"]
TINY = Fraction(1, 10**10)


def verdict(conclusion, *given, example=None, reasons=tuple):
    return theorem("a trap", given=given, shows=conclusion, example=example or {})(
        _argument(reasons)
    ).verdict()


def refuted(conclusion, *given, witness, reasons=tuple):
    return refutation("a trap", given=given, shows=conclusion, witness=witness)(reasons).verdict()


def _argument(reasons):
    def argument():
        return reasons()

    return argument


class TestDomainConditions:
    CASES = (
        (equal(x / x, 1), ~equal(x, 0)),
        (equal(exp(log(x)), x), x > 0),
        (equal(sqrt(x) ** 2, x), x >= 0),
        (equal(0 * log(x), 0), x > 0),
        (equal(0 / x, 0), ~equal(x, 0)),
        (equal(x ** Fraction(1, 2), x ** Fraction(1, 2)), x >= 0),
    )

    @pytest.mark.parametrize(("identity", "condition"), CASES)
    def test_an_identity_needs_its_domain(self, identity, condition):
        assert verdict(identity, condition, example={x: 1}) == "proved"
        with pytest.raises(KernelError):
            verdict(identity)

    def test_a_definition_does_not_hide_a_division_by_zero(self):
        ratio = define("over_itself", [x], x / x)
        with pytest.raises(KernelError):
            verdict(equal(ratio(0), 0), reasons=lambda: [ratio])
        with pytest.raises(KernelError):
            refuted(equal(ratio(x), 1), witness={x: 0}, reasons=lambda: [ratio])
        assert verdict(equal(ratio(2), 1), reasons=lambda: [ratio]) == "proved"

    def test_cancelling_keeps_the_divisor_as_a_condition(self):
        assert algebra(x * y / y, x).conclusion.args[0] == ~equal(y, 0)

    def test_a_point_outside_the_domain_is_no_witness(self):
        with pytest.raises(KernelError):
            refuted(x / x >= 1, witness={x: 0})


class TestDerivatives:
    def test_the_argument_cannot_cross_a_pole(self):
        # The derivative of -1/x - 1 is positive wherever it exists, and the value at -1 is 0.
        with suppose(x >= -1), pytest.raises(KernelError):
            increasing(fn(x, -1 / x - 1), -1, x)
        with suppose(x >= -1, x < 0):
            rising = increasing(fn(x, -1 / x - 1), -1, x, show(x < 0))
            assert show(-1 / x - 1 >= 0, rising).conclusion == (-1 / x - 1 >= 0)

    @pytest.mark.parametrize("step", [floor(x), ceil(x), indicator(x > 0), if_else(x < 1, x, x - 5)])
    def test_a_step_has_no_derivative_of_zero(self, step):
        with pytest.raises(KernelError, match="may jump"):
            mean_value(fn(x, step), as_term(-2), as_term(2))

    @pytest.mark.parametrize("kinked", [abs(x), -abs(x), smaller(x, 0), larger(x, 0)])
    def test_a_kink_is_not_smooth(self, kinked):
        with pytest.raises(KernelError):
            use(mean_value(fn(x, kinked), as_term(-1), as_term(1)))

    def test_a_concave_piecewise_function_is_not_convex(self):
        tent = fn(x, if_else(x < 0, x, -x))
        convexity = tent((x + y) / 2) <= (tent(x) + tent(y)) / 2
        with pytest.raises(KernelError):
            verdict(convexity)
        assert refuted(convexity, witness={x: -1, y: 1}) == "refuted"

    def test_the_mean_of_an_absolute_value_is_not_negative(self):
        goal = expect(x, normal(0, 1), abs(x)) <= -1
        with pytest.raises(KernelError):
            use(pointwise(goal, y, normal(0, 1)))


class TestHypotheses:
    def test_contradictory_hypotheses_earn_no_verdict(self):
        for point in (-1, 0, 1):
            with pytest.raises(KernelError):
                verdict(FALSE, x > 0, x < 0, example={x: point})

    def test_an_example_is_needed(self):
        with pytest.raises(KernelError):
            verdict(x > 0, x > 1)

    def test_an_open_assumption_earns_no_verdict(self):
        with pytest.raises(KernelError, match="does not prove"):
            verdict(FALSE, reasons=lambda: [assume(FALSE)])

    def test_a_proof_of_something_else_earns_no_verdict(self):
        true = arithmetic(make("true"))
        with pytest.raises(KernelError, match="does not prove"):
            accept(Statement((), FALSE), true, definedness=true, point={}, example=true)
        with pytest.raises(KernelError, match="does not prove"):
            reject(Statement((), x >= x), point={x: as_term(0)}, proof=true)

    @pytest.mark.parametrize("lazily", [iter, lambda facts: (fact for fact in facts)])
    def test_premises_given_lazily_are_recorded(self, lazily):
        wrong = equal(0, 1)
        assert arithmetic(FALSE, lazily([assume(wrong)])).hypotheses == (wrong,)
        assert congruence("exp", lazily([assume(wrong)])).hypotheses == (wrong,)
        assert Statement(lazily([wrong]), FALSE).given == (wrong,)

    def test_a_constrained_variable_is_not_arbitrary(self):
        with pytest.raises(KernelError, match="not arbitrary"):
            generalise(x, assume(x > 0))
        with pytest.raises(KernelError, match="not arbitrary"):
            extensionality(x, assume(equal(x, 0)))

    def test_instantiation_reaches_the_hypotheses(self):
        assert instantiate(assume(x > 0), {x: as_term(-1)}).hypotheses == (as_term(-1) > 0,)

    def test_modus_ponens_needs_the_premise(self):
        with pytest.raises(KernelError):
            modus_ponens(discharge(x > 0, assume(x > 0)), arithmetic(x >= x))


class TestVariables:
    def test_substitution_does_not_capture_an_index(self):
        outer = substitute(total(i, n, x * i), {x: i})
        assert outer == total(y, n, i * y)
        assert outer != total(i, n, i * i)

    def test_specialising_does_not_capture(self):
        inner = specialise(assume(forall([x, y], x <= y)), y).conclusion
        assert inner == forall(i, y <= i)

    def test_two_variables_may_share_a_name(self):
        as_number, as_function = variable("f"), variable("f", functions(REAL, REAL))
        assert substitute(as_function(as_number), {as_number: x}) == as_function(x)
        for method in METHODS:
            with pytest.raises(KernelError):
                arithmetic(equal(as_function(0), as_number), method=method)

    @pytest.mark.parametrize("name", ["t0", "u0", "x) (assert false", "|"])
    def test_a_name_is_never_read_by_the_solver(self, name):
        with pytest.raises(KernelError, match="does not follow"):
            arithmetic(equal(variable(name), x))

    @pytest.mark.parametrize("method", METHODS)
    def test_two_definitions_that_were_forged_under_one_name_stay_apart(self, method):
        zero, one = (Term("defined", (as_term(value),), REAL, "c") for value in (0, 1))
        with pytest.raises(KernelError):
            arithmetic(equal(zero, one), method=method)

    @pytest.mark.parametrize("name", ["Phi", "sum", "sinh", "is_ratio"])
    def test_a_name_that_is_taken_cannot_be_defined(self, name):
        with pytest.raises(KernelError, match="is taken"):
            define(name, [x], 2)

    def test_a_definition_has_no_free_variable(self):
        with pytest.raises(KernelError):
            define("c", [], x)

    def test_a_point_of_another_sort_does_not_change_a_definition(self):
        anything = variable("y", any_sort("a"))
        constant = define(
            "c", [anything], indicator(forall(anything, equal(anything, arbitrary(anything.sort))))
        )
        law = variable("P", distributions(anything.sort))
        with pytest.raises(KernelError):
            pointwise(make("expect", law, constant) <= 0, variable("p", BOOL), law)

    def test_a_loose_bound_variable_is_no_proposition(self):
        with pytest.raises(KernelError):
            assume(Term("bound", (), BOOL, 0))


class TestSolverAndEnclosures:
    def test_a_model_of_abstracted_atoms_is_no_counterexample(self):
        with pytest.raises(KernelError, match="does not follow"):
            arithmetic(exp(x) >= 1 + x)
        for point in (-1, 0, 1):
            with pytest.raises(KernelError):
                refuted(exp(x) >= 1 + x, witness={x: point})

    def test_an_undecided_comparison_proves_neither_side(self):
        same = exp(log(as_term(3)))
        for comparison in (same < 3, same <= 3, same > 3, same >= 3):
            with pytest.raises(KernelError, match="overlap"):
                enclosure(comparison)

    @pytest.mark.parametrize(
        "tiny", [log(1 + as_term(TINY)), erf(as_term(TINY)), exp(as_term(TINY)) - 1, 1 - erf(as_term(6))]
    )
    def test_a_tiny_positive_number_is_positive(self, tiny):
        assert enclosure(tiny > 0).conclusion == (tiny > 0)
        with pytest.raises(KernelError):
            enclosure(tiny <= 0)

    @pytest.mark.parametrize("undefined", [1 / x, log(x), sqrt(x), x ** Fraction(1, 3), x**-2])
    def test_a_box_that_leaves_the_domain_has_no_enclosure(self, undefined):
        with pytest.raises(KernelError):
            enclosure(undefined <= 10**9, {x: (Fraction(-1), Fraction(1))})

    @pytest.mark.parametrize("point", [-(10**6), -1001, -1000, -30, 0, 3])
    def test_the_normal_tail_is_enclosed_tightly_however_far_out(self, point):
        with mpmath.workdps(60):
            exact = Fraction(str(mpmath.log(mpmath.ncdf(point))))
        enclosed = log(Phi(point))
        assert enclosure(abs(enclosed - exact) <= TINY).rule == "enclosure"

    def test_a_float_is_refused(self):
        with pytest.raises(KernelError, match="not exact"):
            x + 0.1

    def test_an_integer_that_can_overflow_is_refused(self):
        with pytest.raises(KernelError):
            as_term(Fraction(np.int64(-(2**63))))

    def test_a_chain_of_comparisons_is_refused(self):
        with pytest.raises(KernelError, match="no truth value"):
            bool(0 < x < PI)

    def test_effort_is_counted_in_steps(self):
        goal = x**4 + y**4 + i**4 >= x * y * i * (x + y + i)
        with pytest.raises(KernelError, match="effort"):
            arithmetic(goal, effort=10)

    @pytest.mark.parametrize("method", METHODS)
    def test_only_integers_are_one_apart(self, method):
        apart = (x <= y) | (x >= y + 1)
        assert arithmetic(apart, [assume(integer(x)), assume(integer(y))], method=method).conclusion == apart
        with pytest.raises(KernelError):
            arithmetic(apart, [assume(integer(x))], method=method)


class TestMeans:
    def test_an_infinite_mean_has_no_bound(self):
        infinite = expect(x, normal(0, 1), exp(x**2))
        with pytest.raises(KernelError):
            verdict(infinite <= infinite)

    def test_linearity_needs_integrability(self):
        law, f = variable("P", distributions(REAL)), variable("f", functions(REAL, REAL))
        with pytest.raises(KernelError):
            use(pointwise(equal(expect(x, law, f(x)) + expect(x, law, -f(x)), 0), y, law))

    @pytest.mark.parametrize("unbounded", [x, exp(x), 1 / x, log(x)])
    def test_an_unbounded_function_is_not_called_bounded(self, unbounded):
        with pytest.raises(KernelError):
            bounded_is_integrable(normal(0, 1), fn(x, unbounded))

    def test_a_range_that_depends_on_the_outer_variable_stays_inside(self):
        with pytest.raises(KernelError):
            change_order(total(i, n, total(x, i, x)))

    def test_a_sum_of_constants_needs_a_whole_count(self):
        with pytest.raises(KernelError):
            use(pointwise(equal(total(i, Fraction(1, 2), 2), 1), i, as_term(Fraction(1, 2))))

    def test_induction_reaches_only_the_naturals(self):
        with pytest.raises(KernelError):
            use(where(laws.INDUCTION, claim=fn(x, x >= 0), n=-1))


def test_a_linear_problem_inherits_nothing_from_the_one_before():
    """They share a z3 context, and their generated names coincide."""
    for bound in range(1000, 1020):
        with pytest.raises(KernelError, match="does not follow"):
            arithmetic(x > bound, [assume(x > bound - 1)], method="linear")
        shown = arithmetic(x > bound, [assume(x > bound + 1)], method="linear")
        assert shown.hypotheses == (x > bound + 1,)


class TestDomainsOfDrawsAndRecursion:
    @pytest.mark.parametrize(
        "law",
        [
            discrete(2, fn(i, if_else(equal(i, 0), 5, -7))),
            discrete(2, fn(i, if_else(equal(i, 0), 2, -1))),
            discrete(0, fn(i, 1)),
        ],
        ids=["no distribution at all", "a negative mass", "an empty support"],
    )
    def test_masses_must_be_a_distribution(self, law):
        def reasons():
            sums = [
                recursion(total(i, count, law.args[1](i))) for count in (0, as_term(0) + 1, as_term(1) + 1)
            ]
            return [averaged(equal(expect(i, law, 1), 1), [(i, law)]), *sums]

        goal = equal(expect(i, law, 1), 1)
        with pytest.raises(KernelError, match="cannot show"):
            theorem("a trap", shows=goal, aside=reasons)(_argument(reasons)).verdict()

    def test_a_witness_must_be_defined_too(self):
        law, empty = variable("P", distributions(REAL)), discrete(0, fn(i, 1))
        one = averaged(equal(expect(i, empty, 1), 1), [(i, empty)])
        with pytest.raises(KernelError, match="cannot show"):
            refuted(expect(i, law, 1) < 1, witness={law: empty}, reasons=lambda: [one])

    def test_iterations_must_be_a_natural_number(self):
        def reflexive(count):
            return equal(iterate(count, 0, fn([i, x], x)), iterate(count, 0, fn([i, x], x)))

        assert verdict(reflexive(3)) == "proved"
        with pytest.raises(KernelError):
            verdict(reflexive(Fraction(-1, 2)))


class TestTheoremObjects:
    def test_only_rules_make_or_change_one(self):
        true = unfold(x)
        for forge in (
            Theorem,
            lambda: setattr(true, "conclusion", FALSE),
            lambda: copy.copy(true),
            lambda: pickle.dumps(true),
            lambda: remark(true, "", rule="arithmetic"),
        ):
            with pytest.raises(KernelError):
                forge()
