"""Statements about `Logistic` and `Density`: values against mpmath, and bodies that give no distribution."""

import mpmath
import pytest

from ada_verify import InputError
from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements.judge import judge_here
from ada_verify.proofs.statements.result import Problem

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
slow = pytest.mark.slow


def judged(claim, *given):
    return judge_here(Problem(read_statement(claim, given)), 1)


def logistic(x):
    return 1 / (4 * mpmath.cosh(x / 2) ** 2)


@slow
@pytest.mark.parametrize(
    ("written", "integrand"),
    [
        ("E[abs(X) for X ~ Logistic(1, 2)]", lambda x: abs(1 + 2 * x) * logistic(x)),
        (
            "KL(Logistic(0, 1), Logistic(1, 1))",
            lambda x: logistic(x) * mpmath.log(logistic(x) / logistic(x - 1)),
        ),
        ("P[X > 1 for X ~ Density(1/cosh(x/2)^2, x)]", lambda x: (x > 1) * logistic(x)),
        ("P[X > 1 for X ~ Density(1/(1 + x^2), x)]", lambda x: (x > 1) / (1 + x**2) / mpmath.pi),
        ("E[X^2 for X ~ Density(max(0, 1 - x^2), x)]", lambda x: x**2 * max(0, 1 - x**2) * 3 / 4),
    ],
)
def test_a_value_lies_just_where_mpmath_puts_it(written, integrand):
    value = float(mpmath.quad(integrand, [-mpmath.inf, -1, -0.5, 0, 1, mpmath.inf]))
    verdicts = [judged(f"{written} <= {value + margin:.8f}").verdict for margin in (1e-6, -1e-6)]
    assert verdicts == ["proved", "refuted"]


@slow
def test_a_density_written_out_is_the_named_one_whatever_its_mass():
    assert judged("KL(Density(7*exp(-abs(x)/b), x), Laplace(0, b)) = 0", "b > 0").verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("E[1 for X ~ Density((x^2 - 1/2)*exp(-x^2/2), x)] = 1", "its body is negative somewhere"),
        ("E[1 for X ~ Density(-exp(-abs(x)), x)] = 1", "its body is negative somewhere"),
        ("KL(Uniform(0, 1), Density((x + 2)*exp(-abs(x)), x)) <= 9", "its body is negative somewhere"),
        ("E[1 for X ~ Density(exp(-x), x)] = 1", "its mass diverges"),
        ("E[0 for X ~ Density(max(0, -x^2), x)] = 0", "its mass is 0"),
        ("KL(Density(max(0, 1 - abs(x)), x), Density(max(0, 1 - abs(x - 1)), x)) <= 9", "is infinite"),
        ("E[1 for X ~ Logistic(0, -1)] = 1", "undefined"),
    ],
)
def test_what_has_no_value_is_not_proved_and_the_result_says_why(claim, reason):
    result = judged(claim)
    assert result.verdict == "undecided"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("Density(exp(-x^2))", r"write Density\(BODY, x\)"),
        ("Density(exp(-x^2), 1)", "must be a variable"),
        ("Density(exp(-x^2), y)", "must depend on y"),
    ],
)
def test_a_density_needs_its_variable(law, message):
    with pytest.raises(InputError, match=message):
        read_statement(f"E[X for X ~ {law}] = 0")
