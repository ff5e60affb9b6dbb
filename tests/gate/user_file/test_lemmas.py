"""Statements that build on each other: lemmas, hints, assumptions and known counterexamples."""

import pytest
from written_tables import statement

from ada_verify.gate.user_file.statements_file import UsersFile
from ada_verify.proofs.statements import judge

slow = pytest.mark.slow


@slow
def test_a_proved_statement_is_used_at_other_arguments(tmp_path):
    text = statement("lemma", "exp(x) <= 1 + x + x^2", ["x <= 1"])
    text += statement(
        "main", "exp(a*b) + exp(-a*b) <= 2 + 2*a^2*b^2", ["0 <= a <= 1", "0 <= b <= 1"], uses=["lemma"]
    )
    text += statement("fixed", "exp(t/2) <= 1 + t/2 + t^2/4", ["t <= 2"], uses=["lemma(x = t/2)"])
    text += statement("beyond", "exp(2*t) <= 1 + 2*t + 4*t^2", ["t <= 1"], uses=["lemma"])
    (tmp_path / "paper.toml").write_text(text)
    main, fixed, beyond = (
        judge.judge_here(each, 2) for each in UsersFile(tmp_path / "paper.toml").file.problems[1:]
    )
    assert (main.verdict, main.rests_on, fixed.verdict, beyond.verdict) == ("proved", (), "proved", "refuted")
    assert any(step.why.startswith("by lemma at x = ") for step in main.outline.steps)


def test_what_uses_a_false_or_conditional_statement_is_not_proved(checked):
    claims = checked(
        statement("false", "x <= 0")
        + statement("on-false", "x^2 >= 0", uses=["false"])
        + statement("cited", "kl <= t^2", assumed=True)
        + statement("first", "kl <= t", ["0 <= t <= 1"], uses=["cited"])
        + statement("second", "kl <= 1", ["0 <= t <= 1"], uses=["first"])
    )
    assert [claim.verdict for claim in claims.values()] == [
        "refuted",
        "undecided",
        "assumed",
        "conditional",
        "conditional",
    ]
    assert claims["second"].rests_on == ("cited",)


@pytest.mark.parametrize(
    ("assumption", "its_range", "verdicts"),
    [
        ("exp(t) - 1 <= t", ["0 <= t <= 1"], ("refuted", "undecided")),
        ("exp(t) <= 1 + t", [], ("refuted", "undecided")),
        ("kl^2 <= t - 1/2", ["0 <= t <= 1"], ("refuted", "undecided")),
        ("t <= 1/2", [], ("assumed", "undecided")),
        ("kl^2 <= 1/2 - t", [], ("assumed", "undecided")),
        ("kl <= t*(exp(t) - 1)", [], ("assumed", "conditional")),
        ("kl <= 2*t^2", ["kl >= 0", "t >= 0"], ("assumed", "conditional")),
    ],
)
def test_an_assumption_that_cuts_a_stated_range_is_reported_with_a_point(
    checked, assumption, its_range, verdicts
):
    claims = checked(
        statement("a", assumption, its_range, assumed=True)
        + statement("b", "kl <= 2*t^2", ["0 <= t <= 1"], uses=["a"])
    ).values()
    assert tuple(claim.verdict for claim in claims) == verdicts
    assert any(claim.witness and "t" in claim.witness for claim in claims) == ("undecided" in verdicts)


def test_a_sliver_cut_from_the_end_of_a_range_is_found(checked):
    claims = checked(
        statement("a", "x*t >= 1e-9 and x <= 1", [], assumed=True)
        + statement("b", "t >= 1e-9", ["t > 0"], uses=["a"])
    )
    assert claims["b"].verdict == "undecided"


def test_an_assumption_about_a_divergent_integral_is_not_taken_on_trust(checked):
    assert not checked(statement("a", "integral(1/x, x, 0, 1) <= 5", assumed=True))["a"].ok


def test_a_known_counterexample_is_green_only_while_it_is_one(checked):
    claims = checked(
        statement("slip", "x^2 >= x", expect="refuted") + statement("mended", "x^2 >= 0", expect="refuted")
    )
    assert [(claim.verdict, claim.ok) for claim in claims.values()] == [("refuted", True), ("proved", False)]
    assert claims["slip"].witness
    assert claims["mended"].detail == "it was expected to be refuted"


def test_a_hint_is_proved_and_then_used(checked, tmp_path):
    claims = checked(
        statement("hinted", "exp(x^2) + exp(y) >= 2 + y", hints=["exp(t) >= 1 + t"])
        + statement("misled", "x^2 >= 0", hints=["x >= 0"])
        + statement("false", "x^2 >= x", hints=["x^2 >= 0"])
        + statement("later", "exp(x^2) + exp(3) >= 5", uses=["hinted(y = 3)"])
    )
    assert [each.verdict for each in claims.values()] == ["proved", "undecided", "refuted", "proved"]
    assert claims["misled"].detail.startswith("the hint x >= 0 is refuted at x = -")
    steps = judge.judge_here(UsersFile(tmp_path / "paper.toml").file.problems[0], 1).outline.steps
    assert "by hint 1 at t = y" in [step.why for step in steps]


@slow
def test_sequences_in_lemmas_hints_and_assumptions(checked):
    keys = {"given": ["0 <= eps_i <= 1", "k >= 1"], "integer": "k"}
    total, squares = (f"sum({term}, i, 1, k)" for term in ("eps_i", "eps_i^2"))
    claims = checked(
        statement("cited", f"loss <= {squares}", assumed=True, **keys)
        + statement("lemma", f"{squares} <= {total}", hints=["eps_i^2 <= eps_i"], **keys)
        + statement("main", f"loss <= {total}", uses=["cited", "lemma"], **keys)
        + statement("too-much", f"loss <= {total}/2", uses=["cited"], **keys)
        + statement("wrong", f"{total} <= 1", assumed=True, **keys)
    )
    assert [claim.verdict for claim in claims.values()] == [
        "assumed",
        "proved",
        "conditional",
        "refuted",
        "refuted",
    ]
