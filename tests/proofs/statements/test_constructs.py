"""Sums, integrals, means and divergences: each method beside a false twin, and what has no value."""

import json
import re
from functools import partial

import pytest
from typed_lines import judged_within, problem

from ada_verify import InputError, derive
from ada_verify.cli.main import run
from ada_verify.notation import text
from ada_verify.notation.reading.parser import parse
from ada_verify.proofs.statements import derivation, judge
from ada_verify.proofs.statements.api import derivation_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
slow = pytest.mark.slow


judged = partial(judged_within, 4)


def derived(line, over=None, direction=-1):
    *_, result = derivation.results(derivation_of(problem(line, "number"), over, direction), 4)
    return result


def twins(line, *marks):
    return pytest.param(
        *(re.sub(r"\{(.*?)\|(.*?)\}", side, line) for side in (r"\1", r"\2")), marks=marks, id=line[:50]
    )


@pytest.mark.parametrize(
    ("true", "false"),
    [
        twins("KL(Laplace(0, b), Laplace(d, b)) = d/b + exp(-d/b) - 1; b > 0; d >= {0|-1e-3}"),
        twins("Renyi(a, Normal(0, s), Normal(m, s)) = a*m^2/({2|2.000001}*s^2); a > 1; s > 0"),
        twins("P[abs(Y) >= t*b for Y ~ Laplace(0, b)] = exp(-t); b > 0; t >= {0|-1}"),
        twins("integral(x^a, x, 0, 1) {=|<} 1/(a + 1); a > -1"),
        twins("integral(x, x, a, b) = {1|-1}*(b^2 - a^2)/2"),
        twins("sum(1/i, i, 1, k) <= {1|0.999} + log(k); k >= 1; int k"),
        twins("sum(exp(i*t)*d, i, 0, k - 1) <= k*exp((k - {1|1.01})*t)*d; k >= 1; t >= 0; d >= 0; int k"),
        twins("sum(r^i, i, 0, n) = (1 - r^(n + {1|2}))/(1 - r); r != 1; n >= 0; int n"),
        twins("sum(binomial(2, i)*i^2, i, 0, n) = 6; n >= {2|1}; int n"),
        twins("prod(1 - 1/i^2, i, 2, 9) {=|<} 5/9"),
        twins(
            "E[1/(X + 1) for X ~ Binomial(m, p)] <= {1|0.999}/((m + 1)*p); 0 < p <= 1; m >= 0; int m", slow
        ),
        twins(" + ".join(f"x^{power}" for power in range(2, 80, 2)) + " {+|-} x^80 >= 0", slow),
        twins("n! >= {e|2.72}*(n/e)^n; n >= 1; int n"),
        twins("binomial(n + 1, k + 1) = binomial(n, k) + binomial(n, k + {1|2}); 0 <= k < n; int n; int k"),
        twins("E[(X - n*p)^2 for X ~ Binomial(n, p)] = n*p*(1 - p{|^2}); 0 <= p <= 1; n >= 0; int n", slow),
        twins("E[E[abs(X - Y) for Y ~ Uniform(0, 1)] for X ~ Uniform(0, 1)] = {1/3|0.3333}", slow),
        twins("integral(1/(x*(x + 1)), x, 1, inf) <= {log(2)|0.6931}", slow),
        twins("integral(log(x), x, 0, 1) = {-1|1}", slow),
        twins("integral(5*phi(5*log(20*x)), x, 0, 300) <= {0.0511|1e-8}", slow),
        twins("TV(Exponential(1), Exponential(2)) {<=|<} 1/4", slow),
        twins("KL(Uniform(0, 1), Uniform(0, a)) = log({a|1/a}); a >= 1", slow),
        twins("sum(1/i^3, i, 1, n) <= {1.25|1.2}; n >= 1; int n", slow),
        twins("sum(binomial(n, i), i, 0, d) <= (e*n/d)^d; d >= 1; n >= {d|1}; int n; int d", slow),
        twins("P[X >= 15 for X ~ Binomial(20, 1/2)] <= {0.0207|0.0206}", slow),
        twins(
            "P[X >= a*n for X ~ Binomial(n, p)] <= exp(-{1|1.5}*n*(a*log(a/p)"
            " + (1 - a)*log((1 - a)/(1 - p)))); 0 < p < a < 1; n >= 1; int n",
            slow,
        ),
        twins(
            "integral(exp(-a*abs(x)/b - (1 - a)*abs(x - 1)/b)/(2*b), x, -inf, inf) ="
            "a/(2*a - 1)*exp((a - 1)/b) {+|-} (a - 1)/(2*a - 1)*exp(-a/b); a > 1; b > 0",
            slow,
        ),
        twins("Phi(x) {<|>=} 1; x >= 50"),
        twins("1 + exp(-x) {>|<=} 1; x >= 500"),
        twins("1 - {1|3}*exp(-1e14*(x - 0.61)^2) >= 0; 0 <= x <= 1"),
        twins("1 - {1|3}*exp(-1e14*((x - 0.61)^2 + (y - 7.3)^2)) >= 0", slow),
    ],
)
def test_proves_a_statement_and_refutes_its_twin(true, false):
    proved, refuted = judged(true), judged(false)
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert all(step.why for step in proved.outline.steps)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("KL(Uniform(0, 1), Uniform(d, 1 + d)) <= 100; 0 < d < 1", "is infinite: the first distribution has"),
        ("KL(Bernoulli(p), Bernoulli(q)) >= 0; 0 < p < 1; 0 <= q < 1", "infinite or undefined at q = 0"),
        ("Renyi(3, Exponential(2), Exponential(1)) > 0", "is infinite"),
        ("integral(1/x, x, 1, inf) <= 1000", "diverges over x > 1"),
        ("integral(1/x^2, x, -1, 1) = -2", "singularity at x = 0"),
        ("integral(x, x, -inf, inf) = 0", "diverges"),
        ("0*integral(exp(x^2), x, 0, inf) = 0", "diverges"),
        ("integral(1/x, x, 0, 1) = integral(1/x, x, 0, 1)", "diverges"),
        ("E[exp(t*X) for X ~ Exponential(1)] > 0", "where t - 1 > 0, .* diverges"),
        ("E[1 for X ~ Normal(0, s)] = 1", "undefined unless s > 0"),
        ("E[1 for X ~ Binomial(-1, 1/2)] = 0", "undefined"),
        ("E[1 for X ~ Bernoulli(2)] = 1", "undefined"),
        ("sum(i, i, 1, n) = n*(n + 1)/2; n >= 0", "unless n is an integer"),
        ("sum(0/i, i, 0, n) = 0; n >= 1; int n", "a term that is undefined"),
        ("(n - 1)! >= 1; n >= 0; int n", "undefined"),
        ("integral(1/(1 + x^2), x, 0, inf) = pi/2", "needs atan, which is not supported"),
    ],
)
def test_what_has_no_value_is_not_proved_and_the_result_says_why(line, reason):
    result = judge.judge_here(problem(line), 1)
    assert result.verdict == "undecided"
    assert re.search(reason, result.reason)


@pytest.mark.parametrize(
    "line",
    [
        "integral(exp(-x), x, 0, inf) = 1",
        "integral(log(x), x, 0, 1) = -1",
        "sum(i^2, i, 1, 1000) = 333833500",
    ],
)
def test_a_wrong_guess_cannot_make_a_proof(line, monkeypatch):
    """The statement is doubled to match, so only the kernel stands in the way."""
    from ada_verify.proofs.rules import sympy_bridge
    from ada_verify.proofs.search.closed_forms import integration

    for module, name in ((integration, "antiderivative"), (sympy_bridge, "antidifference")):
        monkeypatch.setattr(module, name, lambda *a, real=getattr(module, name), **k: 2 * real(*a, **k))  # noqa: B008
    claim = line.replace("(", "(1*", 1).replace("= ", "= 2*")
    assert judge.judge_here(problem(claim), 1).verdict == "undecided"


@pytest.mark.parametrize(
    ("line", "over", "direction", "value", "at"),
    [
        ("KL(Laplace(0, b), Laplace(d, b)); b > 0", None, 0, "exp(-abs(d)/b) + abs(d)/b - 1", None),
        ("sum(i^2, i, 1, n); n >= 1; int n", None, 0, "n*(n + 1)*(2*n + 1)/6", None),
        ("I/t + t*s^2/2; t > 0; I > 0; s > 0", "t", -1, "s*sqrt(2*I)", "sqrt(2*I)/s"),
        ("x*exp(-a*x); a > 0; x >= 0", "x", 1, "exp(-1)/a", "1/a"),
        ("x^3 - 3*x; -3 <= x <= 3", "x", -1, "-18", "-3"),
        ("(n - 2.4)^2; int n", "n", -1, "0.16", "2"),
        pytest.param(
            "a*r + log(1/d)/(a - 1); a > 1; r > 0; 0 < d < 1",
            "a",
            -1,
            "r + 2*sqrt(r*log(1/d))",
            "sqrt(log(1/d)/r) + 1",
            marks=slow,
        ),
    ],
)
def test_derives(line, over, direction, value, at):
    result = derived(line, over, direction)
    assert (result.verdict, result.value, result.at) == ("proved", value, at)
    assert text(parse(result.value, "number").term) == value


@pytest.mark.parametrize("line", ["x^3 - 3*x", "1/x; x > 0", "x^2; x > 0", "-x^2", "x^2*(1 + 1/x)*x/x"])
def test_a_local_or_unattained_minimum_is_none(line):
    result = derived(line, "x")
    assert (result.verdict, result.value, result.at) == ("undecided", None, None)


def test_the_derive_command(capsys):
    assert run(["derive", "-x^2 + x", "--maximise", "x", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["verdict"], document["value"], document["at"]) == ("proved", "1/4", "1/2")
    assert "derivative in x is 1 - 2*x" in document["steps"][0]["why"]
    assert run(["derive", "integral(1/x, x, 1, inf)"]) == 3
    assert "diverges" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minimise": "y"}, "unknown variable"),
        ({"minimise": "x", "maximise": "x"}, "not both"),
        ({"given": "x"}, "compare"),
    ],
)
def test_bad_derivations(options, message):
    with pytest.raises(InputError, match=message):
        derive("x^2", **options)


def test_plain_am_gm_is_one_square():
    steps = judged(
        "b*(1 + log(k)) + sqrt(k)/(2*n*b) >= sqrt(2*(1 + log(k))*sqrt(k)/n); b > 0; n >= 1; k >= 1"
    ).outline.steps
    assert len(steps) <= 3
    assert "exp" not in str(steps)


@slow
def test_a_substitution_takes_no_name_of_the_statement():
    claim = "sqrt(2*k*log(1/d))*x + k*x*(exp(x) - 1) <= t; x = t/(2*sqrt(2*k*log(1/d)))"
    claim += "; 0 < t < 1; 0 < d <= 1/2; k >= 1"
    introduced = re.findall(r"with (\w) = ", " ".join(step.why for step in judged(claim).outline.steps))
    assert introduced
    assert not set(introduced) & set("kdxt")


def test_taking_logarithms_is_a_step_of_its_own():
    result = judged("exp(-(x - r)^2/(4*r)) <= d; x >= r + 2*sqrt(r*log(1/d)); r > 0; 0 < d < 1")
    assert "by taking logarithms" in [step.why for step in result.outline.steps]
    first = result.outline.steps[0]
    assert first.shows[0].text == "4*r*log(1/d) <= (x - r)^2"
    assert first.why.endswith("and squaring")


def test_a_reason_uses_the_index_of_the_printed_sum():
    result = judged("sum(1/j^2, j, 1, n) <= 2; n >= 1; int n")
    assert result.verdict == "proved"
    assert not any(re.search(r"\bi\b", step.why) for step in result.outline.steps)
