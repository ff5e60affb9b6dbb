"""Series: each method beside a false twin, and those that have no value."""

import re
from functools import partial

import pytest
from typed_lines import judged_within, problem

from ada_verify.kernel.precision import working_precision
from ada_verify.proofs.rules import series_laws, series_tests
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms.series import InfiniteSum
from ada_verify.proofs.statements import derivation
from ada_verify.proofs.statements.points import StatementPoints
from ada_verify.proofs.statements.result import Derivation

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
slow = pytest.mark.slow


judged = partial(judged_within, 1)


@pytest.mark.parametrize(
    "line",
    [
        "sum(exp(-abs(x)/t), x, -inf, inf) = (exp(1/t) + <1|2>)/(exp(1/t) - 1); t > 0",
        "sum(k*p*(1 - p)^(k - 1), k, <1|2>, inf) = 1/p; 0 < p < 1",
        r"\sum_{i \ge n} 2^{-i} = 2^{<1|2> - n}; n in Z",
        "sum(3^i, i, -inf, 2) = <27|9>/2",
        "sum(x^k/k!, k, <0|1>, inf) = exp(x)",
        *(
            pytest.param(line, marks=slow)
            for line in [
                "sum(k^2*exp(-m)*m^k/k!, k, 0, inf) = <1|2>*m + m^2; m > 0",
                "sum(exp(t*k)*m^k/k!, k, <0|2>, inf) = exp(m*exp(t)); m > 0",
                "sum((-1)^k/(k + 1)!, k, 1, inf) = -<1|2>/e",
                "sum(r^k, k, 0, inf) = <1|2>/(1 - r); -1 < r < 1",
                "sum(1/binomial(2*k, k), k, 0, inf) < 1.736<4|3>",
                "sum((-1)^k/(2*k + 1)!, k, 0, inf) < 0.841<5|4>",
                "sum((-1)^(k + 1)/k^2, k, 1, inf) > 0.82<2|3>",
            ]
        ),
        pytest.param("sum(i/((i + 2)*(i + 4)*(i + 8)), i, 1, inf) = <4/35|521/25200>", marks=slow),
        pytest.param("1.64<49|50> < sum(1/i^2, i, 1, inf)", marks=slow),
        pytest.param("3.1<5|6> < sum(1/(i^2 + 1), i, -inf, inf)", marks=slow),
        pytest.param("0.693<1|2> < sum(1/(i*2^i), i, 1, inf)", marks=slow),
        pytest.param("1/(n - <1|0>) >= sum(1/i^2, i, n, inf); n in Z; n >= 2", marks=slow),
        pytest.param("sqrt(2*pi)*s + <1|0.99> >= sum(exp(-x^2/(2*s^2)), x, -inf, inf); s > 0", marks=slow),
    ],
)
def test_proves_a_statement_and_refutes_its_twin(line):
    proved, refuted = (judged(re.sub(r"<([\d./]+)\|([\d./]+)>", side, line)) for side in (r"\1", r"\2"))
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert all(step.why for step in proved.outline.steps)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("sum(2^i, i, 0, inf) = -1", "diverges"),
        ("sum(i, i, -inf, inf) = 0", "diverges"),
        ("sum(1, i, 0, inf) = sum(1, i, 0, inf)", "diverges"),
        ("sum(r^i, i, 0, inf) = 1/(1 - r); r > 0", "diverges"),
        ("sum(1/(i - 5)^2, i, 1, inf) > 0", "a term that is undefined"),
        ("sum(2^(-i), i, n, inf) > 0", "unless n is an integer"),
        pytest.param("0*sum(1/i, i, 1, inf) <= 1000", "diverges", marks=slow),
        pytest.param("sum((-1)^i/i, i, 1, inf) < 0", "does not converge absolutely", marks=slow),
        pytest.param("sum((-1)^(k + 1)/sqrt(k), k, 1, inf) > 0", "does not converge absolutely", marks=slow),
        pytest.param("sum((-1)^i, i, 0, inf) = 1/2", "diverges", marks=slow),
        pytest.param("sum(k!/9^k, k, 0, inf) > 0", "", marks=slow),
        pytest.param("sum(r^k, k, 0, inf) = 1/(1 - r); -2 < r < 0", "diverges", marks=slow),
        pytest.param("sum(1/(k - 2)!, k, 0, inf) = e", "", marks=slow),
        pytest.param("sum(0/(i - 1234567) + 2^(-i), i, 0, inf) = 2", "", marks=slow),
    ],
)
def test_a_series_with_no_value_is_neither_proved_nor_refuted(line, reason):
    result = judged(line)
    assert result.verdict == "undecided"
    assert reason in result.reason


def test_a_wrong_guess_cannot_make_a_proof(monkeypatch):
    monkeypatch.setattr(
        InfiniteSum, "_geometric", lambda *given, real=InfiniteSum._geometric: 2 * real(*given)
    )
    assert judged("sum(7^(-i), i, 1, inf) = 1/3").verdict == "undecided"


@pytest.mark.parametrize("law", ["series_between", "series_alike", "series_next"])
def test_the_laws_rest_on_no_hypothesis(law):
    assert getattr(series_laws, law)().hypotheses == ()


@slow
@pytest.mark.parametrize("law", ["ratio_test", "geometric_series", "exponential_series", "series_dominated"])
def test_the_tests_of_convergence_rest_on_no_hypothesis(law):
    assert getattr(series_tests, law)().hypotheses == ()


@slow
def test_a_slowly_converging_series_sends_the_kernel_no_false_witness():
    statement = problem("sum(1/i^p, i, 1, inf) <= p/(p - 1); p > 1").statement
    with working_precision(numeric.BITS):
        assert list(StatementPoints(statement).drawn(0)) == []


@pytest.mark.parametrize(
    ("written", "value"),
    [("sum(i^2/2^i, i, 0, inf)", "6"), pytest.param("sum(1/i^2, i, 1, inf)", None, marks=slow)],
)
def test_derives_a_closed_form_or_nothing(written, value):
    *_, result = derivation.results(Derivation(problem(written, "number")), 1)
    assert result.value == value
