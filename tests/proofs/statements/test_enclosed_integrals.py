"""Integrals with no closed form: each kind beside a false twin, and those that have no value."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import partial

import mpmath
import pytest
from typed_lines import judged_within, problem

from ada_verify.proofs.rules import sympy_bridge
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.integrals import margins
from ada_verify.proofs.statements import derivation
from ada_verify.proofs.statements.result import Derivation

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def _without_sympy(monkeypatch):
    """SymPy takes seconds to find that these have no antiderivative."""

    def none(*_, **__):
        raise ProofError("SymPy finds none")

    monkeypatch.setattr(sympy_bridge, "antiderivative", none)


judged = partial(judged_within, 1)


@pytest.mark.parametrize(
    "line",
    [
        "integral(x^x, x, 0, 1) < 0.783<5|4>",
        *(
            pytest.param(line, marks=slow)
            for line in [
                "integral(exp(-x^4), x, -inf, inf) > 1.812<8|9>",
                "E[log(1 + exp(X)) for X ~ Normal(0, 1)] <= 0.8<1|0>",
                "log(E[(0.99 + 0.01*exp(X - 1/2))^2.5 for X ~ Normal(0, 1)])/1.5 <= 0.0002<2|1>",
                "integral(1/(1 + x^2), x, 0, inf) > pi/2 <-|+> 1e-9",
                "integral(1/sqrt(1 - x^2), x, -1, 1) > 3.141<5|6>",
                "integral(x/(exp(x) - 1), x, 0, inf) > 1.64<4|5>",
                "integral(log(x)*exp(-x), x, 0, inf) < -0.57<7|8>",
                "integral(abs(exp(x) - 3*x)^(3/2), x, sqrt(2), 1/3) < <0|-1>",
                "P[exp(X) + X > 2 for X ~ Normal(0, 1)] < 0.32<9|8>",
                "integral(exp(-(1000*(x - 0.3))^4), x, 0, 50) > 0.001<8|9>",
                "y*integral(exp(x^2), x, 0, 1) <= 1.4<7|6>*y; y > 0",
            ]
        ),
    ],
)
def test_proves_a_statement_and_refutes_its_twin(line):
    proved, refuted = (judged(re.sub(r"<([\d+-]+)\|([\d+-]+)>", side, line)) for side in (r"\1", r"\2"))
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert all(step.why for step in proved.outline.steps)


@slow
def test_refutes_at_a_point():
    result = judged("integral(exp(-a*x^4), x, -inf, inf) <= 2; 1/2 <= a <= 3")
    assert result.verdict == "refuted"
    assert 2 * mpmath.gamma(1.25) / float(Fraction(result.witness["a"])) ** 0.25 > 2


@slow
@pytest.mark.parametrize(
    "line",
    [
        "integral(exp(x)/x, x, 0, 1) < 1000",
        "integral(1/(x*log(1 + x)), x, 1, inf) > 0",
        "integral(x/(1 + x^2), x, -inf, inf) < 1",
        "integral(exp(-x^4) + 1e-90, x, 0, inf) < 1",
        "integral(exp(-x^4)/(exp(x) - 3*x), x, 0, 1) < 1000",
        "integral(exp(-x^4) + 0*log(abs(3*x - 1)), x, 0, 1) < 1",
    ],
)
def test_an_integral_with_no_value_is_neither_proved_nor_refuted(line):
    assert judged(line).verdict == "undecided"


@slow
def test_a_wrong_bound_on_a_tail_cannot_make_a_proof(monkeypatch):
    monkeypatch.setattr(margins, "whole_above", lambda *_: -50)
    monkeypatch.setattr(margins.End, "mass_near", lambda end, *_: margins.arb(_[-1] < 0))
    assert judged("integral(1/(2 + x^2), x, 0, inf) < 1").verdict == "undecided"


@slow
@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("log(integral(exp(-x^4), x, 0, inf))", mpmath.loggamma(1.25)),
        ("sum(1/i^3, i, 1, inf)", mpmath.zeta(3)),
    ],
)
def test_derive_gives_an_enclosure_unless_a_formula_is_needed(written, value):
    wanted = Derivation(problem(written, "number"))
    *_, result = derivation.results(replace(wanted, needs_a_formula=False), 1)
    low, high = map(Fraction, result.enclosure)
    assert (result.verdict, result.value, result.at) == ("proved", None, None)
    assert low < float(value) < high < low + 1e-5
    assert f"lies in [{result.enclosure[0]}, {result.enclosure[1]}]\n" in str(result)
    assert [each.verdict for each in derivation.results(wanted, 1)] == ["undecided"]
