"""Each method of proof, each beside a false twin; and the statements that must never be proved."""

import re
import runpy
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
from typed_lines import judged_within

# A tactic that crashes is a warning in use, and an error here.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"


def judged(line, rounds=4):
    return judged_within(rounds, line)


@pytest.mark.parametrize(
    ("line", "true", "false"),
    [
        ("1 - p + p*exp(t) <= exp(p*t + ({})*t^2); 0 <= p <= 1", "1/8", "1/8 - 1e-12"),
        (KL + " >= ({})*(p - q)^2; 0 < p < 1; 0 < q < 1", "2", "2 + 1e-12"),
        ("log(x) <= x - ({}); x > 0", "1", "1 + 1e-12"),
        ("exp(x) - 1 <= ({})*x; 0 <= x <= 1", "2", "e - 1 - 1e-12"),
        ("sqrt(2*log(2*k)) <= ({})*sqrt(log(k)); k >= 2", "2", "2 - 1e-12"),
        ("(1 + x)*log(1 + x) - x >= x^2/(2 + ({})*x); x >= 0", "2/3", "2/3 - 1e-12"),
        ("cosh(x) <= exp(x^2/({}))", "2", "2 + 1e-12"),
        ("x*exp(-x^2) <= {}", "0.42888194248036", "0.42888194248035"),
        ("x*log(x) {} -1/e; x > 0", ">=", ">"),
        ("1 - Phi(x) <= ({})*phi(x)/x; x > 0", "1", "1 - 1e-8"),
        ("1 - Phi(x) >= 2*phi(x)/(x + sqrt(x^2 + {})); x >= 0", "4", "3.999"),
        ("Phi(x + m) >= Phi(x); m >= {}", "0", "-1e-12"),
        ("log(1 + q*(exp(t) - 1)) <= {}*q*t; 0 <= q <= 1; 0 <= t <= 1", "2", "1.718"),
        ("2*exp(-2*n*t^2) <= d; t >= sqrt(log({}/d)/(2*n)); n >= 1; 0 < d < 1", "2", "1.999999"),
        ("r + 2*sqrt(r*L) = t; r = (sqrt(L + t) - sqrt({}*L))^2; t > 0; L > 0", "1", "0.999999"),
        ("(1 + x)^r <= 1 + r*x; x >= -1; 0 < r <= {}", "1", "1.000001"),
        ("log(n) <= n^0.001 + {}; n >= 1", "5908", "5900"),
        ("abs(log(1 + x) - x) <= x^2; abs(x) <= {}", "1/2", "0.7"),
        ("2^n >= n^2; n >= {}; int n", "4", "3"),
        ("floor(n/2) + ceil(n/2) = n; {}", "int n", "n > 0"),
        ("floor(x) + floor(y) {} floor(x + y)", "<=", ">="),
        ("x < 1 or x^2 >= {}", "1", "1 + 1e-12"),
        ("exp(pi) - pi {} 20", "!=", "="),
    ],
)
def test_proves_a_statement_and_refutes_its_twin(line, true, false):
    proved, refuted = judged(line.format(true)), judged(line.format(false))
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert proved.outline.steps
    assert all(step.why for step in proved.outline.steps)
    assert refuted.witness is not None


def test_the_witness_is_short_and_breaks_the_statement():
    result = judged("x^3 <= x + y; 0 < x < 2; x + y = 3")
    x, y = (Fraction(result.witness[name]) for name in "xy")
    assert 0 < x < 2
    assert x + y == 3
    assert x**3 > x + y
    assert len(result.witness["x"]) <= 4


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("log(x) <= x - 1", r"log\(x\) is undefined at x = "),
        ("x/x = 1", "x/x is undefined at x = 0"),
        ("exp(log(x)) = x; x >= 0", "undefined at x = 0"),
        ("sqrt(x)^2 = x", r"sqrt\(x\) is undefined"),
        ("0*log(x) = 0", "undefined"),
        ("1/(x^2 - 2)^2 > 0", r"undefined at x = -?sqrt\(2\)"),
        ("(x^(1/3))^2 >= 0", "undefined"),
        ("y > -1; y > log(x)^2", "undefined"),
        ("(y/x)^2 >= 0", "y/x is undefined at x = 0;"),
        ("1/0 = 1/0", "undefined"),
        ("x = 7; x > 1; x < 0", "contradict"),
        ("x = 7; exp(x) < x", "contradict"),
        ("n = 7; 0 < n < 1; int n", "contradict"),
    ],
)
def test_undefined_or_vacuous_is_not_proved(line, reason):
    result = judged(line)
    assert result.verdict == "undecided"
    assert re.search(reason, result.reason)


@pytest.mark.parametrize("line", ["-1/x - 1 >= 0; x >= -1; x != 0", "floor(x) <= 0; x >= 0", "log(x) <= 1"])
def test_a_pole_or_a_jump_hides_no_counterexample(line):
    assert judged(line).verdict == "refuted"


@pytest.mark.parametrize("line", ["exp(x) <= 1 + x + x^2; x <= 2", "log(x) <= x - 1.000001; x > 0"])
def test_misleading_samples_cannot_make_a_proof(line, monkeypatch):
    """With no counterexample search and every goal taken for true, only the kernel stands in the way."""
    monkeypatch.setattr("ada_verify.proofs.search.sample_points.Samples.allow", lambda *_: True)
    monkeypatch.setattr(
        "ada_verify.proofs.search.counterexamples.CounterexampleSearch.witnesses", lambda *_: iter(())
    )
    assert judged(line, rounds=1).verdict == "undecided"


def test_undecided_shows_the_part_that_is_left_and_where_it_comes_closest():
    result = judged("x >= 1 and (-1)^n*x <= 2*x + (x - 3)^2; x >= 1; n >= 0; int n", rounds=1)
    document = result.to_json()
    assert result.verdict == "undecided"
    assert "(-1)^n" in document["subgoal"]
    assert " and " not in document["subgoal"]
    x, n = (Fraction(document["closest"]["point"][name]) for name in "xn")
    assert float(document["closest"]["margin"]) == pytest.approx(
        2 * x + (x - 3) ** 2 - (-1) ** n * x, rel=0.01
    )
    assert 2 < x < 4
    assert "left to show: " in str(result)


fuzz = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "prove_fuzz.py"))


@pytest.mark.slow
def test_mpmath_contradicts_no_verdict():
    outcomes = [fuzz["judged"](seed) for seed in range(150)]
    assert [complaint for _, complaint in outcomes if complaint] == []
    verdicts = [verdict for verdict, _ in outcomes]
    assert min(verdicts.count("proved"), verdicts.count("refuted")) > 40


def test_mpmath_would_notice_wrong_verdicts():
    statements = [fuzz["generate"](seed) for seed in range(60)]
    complaints = " ".join(fuzz["disagreement"](statement, "proved", None) or "" for statement in statements)
    assert complaints.count("but false") > 15
    assert complaints.count("but undefined") > 3


constructs = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "fuzz_constructs.py"))


@pytest.mark.slow
def test_quadrature_contradicts_no_verdict_on_sums_and_integrals():
    outcomes = [constructs["judged"](seed) for seed in range(1, 80, 2)]
    assert [complaint for _, complaint in outcomes if complaint] == []
    assert sum(verdict != "undecided" for verdict, _ in outcomes) > 15


@pytest.mark.slow
def test_mpmath_contradicts_no_verdict_on_series():
    outcomes = [constructs["judged"](seed, constructs["any_series"]) for seed in range(16)]
    assert [complaint for _, complaint in outcomes if complaint] == []
    assert sum(verdict != "undecided" for verdict, _ in outcomes) >= 3


def test_quadrature_would_notice_wrong_verdicts(monkeypatch):
    def wrong(derivation, _):
        return [SimpleNamespace(verdict="proved", value="1/7", witness=None)]

    monkeypatch.setattr(constructs["derivation"], "results", wrong)
    monkeypatch.setitem(constructs["judged"].__globals__, "judge_here", lambda *a: wrong(*a)[0])
    complaints = " ".join(constructs["judged"](seed)[1] or "" for seed in range(16))
    assert "no value" in complaints
    assert complaints.count("it is") > 2
