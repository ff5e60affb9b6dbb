"""Each method for sequences and products, beside a false twin."""

import re
import runpy
from pathlib import Path
from random import Random

import pytest

from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements.judge import judge_here
from ada_verify.proofs.statements.result import Problem

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
slow = pytest.mark.slow


def judged(line, rounds=2):
    """S[...] and P[...] are a sum and a product over i from 1 to n."""
    line = re.sub(r"S\[(.*?)\]", r"sum(\1, i, 1, n)", re.sub(r"P\[(.*?)\]", r"prod(\1, i, 1, n)", line))
    claim, *given = line.split(";")
    return judge_here(Problem(read_statement(claim, given, "n")), rounds)


def twins(line, reason, *marks):
    true, false = (re.sub(r"<<(.*?)\|(.*?)>>", side, line) for side in (r"\1", r"\2"))
    return pytest.param(true, false, reason, marks=marks, id=line[:50])


@pytest.mark.parametrize(
    ("true", "false", "reason"),
    [
        twins("S[x_i]^2 <<<=|>=>> n*S[x_i^2]", "Cauchy-Schwarz"),
        twins("S[x_i] <= <<n|(n - 1)>>*c; x_i <= c; n >= 1", "term by term"),
        twins("P[1 - p_i] >= 1 - S[p_i]; <<0|-1>> <= p_i <= 1; n >= 1", "the step from n.*by induction"),
        twins("S[x_{i+1} - x_i] = x_{n+1} - x_<<1|0>>; n >= 0", "by induction"),
        twins("S[x_<<i|{i+1}>>] > 0; all(x_i > 0, i, 1, n); n >= 1", "from the above|real arithmetic"),
        twins(
            "S[a_i*log(a_i/b_i)] >= <<|1.001*>>S[a_i]*log(S[a_i]/S[b_i]); a_i > 0, b_i > 0; n >= 1",
            "Jensen",
            slow,
        ),
        twins("S[p_i^2] <<>=|=>> 1/n; S[p_i] = 1; n >= 1", "Cauchy-Schwarz|Jensen", slow),
        twins("-S[p_i*log(p_i)] <= log(n) - <<0|1e-9>>; p_i > 0; S[p_i] = 1; n >= 1", "Jensen", slow),
        twins("exp(S[p_i*x_i]) <= S[p_i*exp(x_i)]; p_i >= 0; S[p_i] = <<1|0.99>>; n >= 1", "Jensen", slow),
        twins("S[x_i*(exp(x_i) - 1)] <= <<2|1.718>>*S[x_i^2]; 0 <= x_i <= 1; n >= 1", "term by term", slow),
        twins("P[x_i]^(1/n) <<<=|<>> S[x_i]/n; x_i > 0; n >= 1", "logarithm of each factor", slow),
        twins("sqrt(S[(a_i + b_i)^2]) <= sqrt(S[a_i^2]) + sqrt(S[b_i^2])<<|/2>>; n >= 1", "Cauchy", slow),
        twins("S[(x_i - c)^2] = S[x_i^2] - 2*c*S[x_i] + <<n*|>>c^2; n >= 0", "term by term", slow),
        twins("S[p_i*log(p_i)] <= 0; p_i > 0; S[p_i] <= <<1|1.01>>; n >= 1", "term", slow),
        twins(
            "S[abs(p_i - q_i)]^2 <= <<2|1.99>>*S[(p_i - q_i)^2/(p_i + q_i)];"
            "p_i, q_i > 0; S[p_i] = 1; S[q_i] = 1; n >= 1",
            "Cauchy-Schwarz",
            slow,
        ),
        twins(
            "log(S[p_i*exp(x_i)]) <= <<2|1.7>>*S[p_i*x_i]; p_i > 0; 0 <= x_i <= 1; S[p_i] = 1; n >= 1",
            "term by term",
            slow,
        ),
        twins("S[sum(x_i*x_j, j, 1, n)] = <<|2*>>S[x_i]^2; n >= 1", "term by term", slow),
        twins("S[(x_i - c)^2 - (x_{i+1} - c)^2] <<<=|<>> (x_1 - c)^2; n >= 1", "by induction", slow),
        twins(
            "sqrt(S[abs(x_i - y_i)^2]) <<<=|<>> c*sqrt(n); abs(x_i - y_i) <= c; c > 0; n >= 1", "term", slow
        ),
        twins("P[1 + 1/i] = n + 1; n >= <<0|-1>>", "by induction", slow),
        twins("S[x_i] <= <<n|9>>; x_i <= 1; n >= 1", "term by term", slow),
        twins("sum(x_i, i, 1, 3)^2 <= <<3|2.99>>*sum(x_i^2, i, 1, 3); n > 0", "", slow),
    ],
)
def test_proves_a_statement_and_refutes_its_twin(true, false, reason):
    proved, refuted = judged(true), judged(false, 3)
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert re.search(reason, " ".join(step.why for step in proved.outline.steps))


@pytest.mark.parametrize(
    ("line", "witness"),
    [
        ("S[p_i^2] = 1/n; S[p_i] = 1; n >= 1", {"n": "2", "p": "[1, 0]"}),
        ("S[c_i] < c; c = 1; c_i = 1; n >= 1", {"c": "1", "n": "1", "c_i": "[1]"}),
        ("S[x_{i-1}] < 1; x_0 = 1; n = 1", {"n": "1", "x_0": "1"}),
    ],
)
def test_a_witness_gives_short_lists(line, witness):
    assert judged(line).witness == witness


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("S[log(x_i)] <= S[x_i]; x_i >= 0; n >= 1", r"log\(x_1\) is undefined at n = 1, x_1 = 0"),
        ("sum(x_i^2, i, 1, m) >= 0; n > 0", "unless m is an integer"),
        ("prod(i, i, 1, m) >= 1; n > 0", "unless m is an integer"),
        ("S[x_i] = 7; x_i > 1; x_i < 0; n >= 1", "neither|no values"),
    ],
)
def test_what_is_undefined_or_vacuous_is_not_proved(line, reason):
    result = judged(line, 1)
    assert result.verdict == "undecided"
    assert re.search(reason, result.reason)


def test_misleading_samples_cannot_make_a_proof(monkeypatch):
    monkeypatch.setattr("ada_verify.proofs.search.sample_points.Samples.allow", lambda *_: True)
    monkeypatch.setattr(
        "ada_verify.proofs.search.counterexamples.CounterexampleSearch.witnesses", lambda *_: iter(())
    )
    monkeypatch.setattr(
        "ada_verify.proofs.search.counterexamples.CounterexampleSearch.local_minima", lambda *_: ()
    )
    assert judged("S[x_i] >= x_{n+1}; x_i >= 0; n >= 1", 1).verdict == "undecided"


fuzz = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "fuzz_sequences.py"))


@slow
def test_mpmath_contradicts_no_verdict():
    outcomes = [fuzz["judged"](seed) for seed in range(16)]
    assert [complaint for _, complaint in outcomes if complaint] == []
    assert sum(verdict in ("proved", "refuted") for verdict, _ in outcomes) >= 10


def test_mpmath_would_notice_wrong_verdicts():
    statements = [fuzz["generate"](Random(seed)) for seed in range(60)]
    complaints = " ".join(fuzz["disagreement"](each, "proved", None) or "" for each in statements)
    assert complaints.count("the margin is") > 3
    assert "undefined" in complaints
