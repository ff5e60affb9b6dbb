"""Derived names in later tables, which keep the conditions that they were derived under."""

import pytest
from written_tables import EXAMPLE, OPTIMUM, statement

from ada_verify import InputError, check
from ada_verify.gate.results import summary

slow = pytest.mark.slow


def test_a_derived_name_stands_for_its_result_only_where_that_holds(checked):
    claims = checked(
        OPTIMUM
        + '[[derive]]\nname = "one-mean"\nvalue = "E[X for X ~ Exponential(b)]"\ngiven = "b > 0"\n'
        + statement("inside", "best + best_at^2 + one-mean = b", ["a >= 1", "b > 0"])
        + statement("outside", "best = -a^2")
        + statement("circular", "a >= 0", ["best_at >= 0"])
        + '[[derive]]\nname = "1.2"\nvalue = "100"\n'
        + statement("a-number", "1.2 > 10")
    )
    assert (claims["best"].value, claims["best"].at, claims["one-mean"].value) == ("-a^2", "a", "b")
    assert (claims["inside"].verdict, claims["outside"].verdict) == ("proved", "undecided")
    assert (claims["circular"].verdict, claims["a-number"].verdict) == ("undecided", "refuted")
    assert "best was derived for a >= 0" in claims["outside"].detail


TOP = """
[[derive]]
name = "top"
maximise = "1 + 2*a*s - s^2"
over = "s"
given = ["s >= 0", "a > 0"]
"""


@slow
def test_a_mechanism_hands_on_the_conditions_of_the_names_in_its_noise(checked):
    claims = checked(
        TOP
        + '[[mechanism]]\nname = "m"\nnoise = "Normal(0, j*top)"\ngiven = ["j > 0"]\nover = "j"\n'
        + statement("outside", "m-kl <= k/(200*n^2)", ["a <= -3", "j = 1", "n >= 1", "k >= 1"])
        + statement("inside", "m-kl <= k/(200*n^2)", ["a >= 3", "j = 1", "n >= 1", "k >= 1"])
    )
    assert (claims["outside"].verdict, claims["inside"].verdict) == ("undecided", "proved")
    assert "a > 0" in claims["outside"].detail


@slow
def test_a_mechanisms_results_keep_its_conditions_and_are_printed_with_them(checked, tmp_path):
    one_round = ["n = 1", "k = 1"]
    claims = checked(
        '[[mechanism]]\nname = "capped"\nnoise = "Laplace(0, b)"\ngiven = "0 < b <= 0.01"\n'
        + statement("outside", "capped-best > 0.7", one_round)
        + statement("inside", "capped-best > 0.007", ["n = 10000", "k = 1"])
        + statement("fraction", "capped-kl >= 0", ["n = 1.5", "k = 1", "b = 0.01"])
        + statement("any-game", "capped-kl <= k/(2*n^2*b^2)", ["n >= 1", "k >= 1", "0 < b <= 0.001"])
    )
    verdicts = [claims[name].verdict for name in ("outside", "inside", "fraction", "any-game")]
    assert verdicts == ["undecided", "proved", "undecided", "proved"]
    assert "<= 0.01; add that condition" in claims["outside"].detail
    assert claims["capped-best"].given[-2:] == ("capped-best > 0", "capped-best <= 0.01")
    assert claims["capped-kl"].given[-2:] == ("b > 0", "b <= 0.01")
    assert claims["capped-kl"].statement.endswith("with Laplace(0, b) noise")


def test_check_shows_each_claim_as_it_was_read(checked, tmp_path):
    checked(OPTIMUM + statement("low", "2best ≤ a/2 + ½", ["a in [1, 2)"]))
    result = check(tmp_path / "paper.toml", jobs=1)
    assert [(claim["statement"], claim["given"]) for claim in result.to_json()["claims"]] == [
        ("the minimum of x^2 - 2*a*x over x", ["x >= 0", "a >= 0"]),
        ("2*(-a^2) <= a/2 + 1/2", ["a >= 1", "a < 2"]),
    ]
    assert (
        "best: -a^2, at a\n  for the minimum of x^2 - 2*a*x over x\n  given x >= 0, a >= 0\n"
        "low: 2*(-a^2) <= a/2 + 1/2\n  given a >= 1, a < 2\n"
    ) in summary(result)


def test_a_condition_may_come_before_those_that_define_its_derived_name(checked):
    least = '[[derive]]\nname = "least"\nminimise = "a/s + s"\nover = "s"\ngiven = ["s > 0", "a > 0"]\n'
    assert checked(least + statement("b", "y >= 0", ["y = least", "a > 0"]))["b"].verdict == "proved"


@slow
def test_params_must_meet_a_condition_that_has_a_derived_name(checked, tmp_path):
    (tmp_path / "mine.py").write_text((EXAMPLE / "mine.py").read_text())
    table = (EXAMPLE / "mine.toml").read_text().partition("\n")[2].replace('"b > 0"', '"b >= least"')
    with pytest.raises(InputError, match="the params break the condition"):
        checked('[[derive]]\nname = "least"\nminimise = "1/s + s"\nover = "s"\ngiven = ["s > 0"]\n' + table)
