"""`ada-verify plan`, and the arguments of `plan()`, as people give them."""

import json
import shlex
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

from ada_verify import InputError, plan
from ada_verify.cli.main import run
from ada_verify.planning.plots import error_curves


@pytest.fixture
def command(capsys):
    def call(line, status=0):
        assert run(["plan", *shlex.split(line)]) == status
        return capsys.readouterr()

    return call


def words(output):
    return " ".join(output.out.split())


@pytest.mark.parametrize(
    "line",
    [
        "--n 1000000 --k 1000",
        "--n 1e6 --k 1e3",
        "--n 1_000_000 --k 1_000 --beta 5%",
        "--n 1,000,000 --k 1,000 --beta 1/20",
        "--n '1 000 000' --k 1.0E+3 --beta .05",
    ],
)
def test_numbers_as_people_type_them(command, line):
    assert json.loads(command(f"{line} --json").out) == plan(10**6, 1000).to_json()


def test_numbers_as_programs_pass_them():
    expected = plan(10**6, 1000)
    assert plan(1e6, np.int32(1000), beta=np.float64(0.05)) == expected
    assert plan(Decimal("1e6"), Fraction(1000), beta=Fraction(1, 20)) == expected


def test_json_has_the_promised_keys(command):
    document = json.loads(command("--n 1e6 --k 2 --json").out)
    assert (document["n"], document["k"], document["sigma"]) == (10**6, 2, None)
    first = document["methods"][0]
    assert (first["method"], first["alpha"]) == (document["method"], document["alpha"])
    assert first["claims"] == ["sample-splitting"]
    assert [row["method"] for row in document["methods"] if not row["adaptive"]] == ["nonadaptive-bound"]


def test_the_text_gives_the_advice_its_claim_and_its_assumptions(command):
    text = words(command("--n 1e6 --k 1000"))
    assert "alpha 0.01097: with probability 95%" in text  # 0.0109689 is shown rounded up.
    assert "sigma 0.00143" in text
    assert "ada-verify check centred-bound" in text
    assert "no mechanism at all can promise 0.01097 for 6.37e+10 or more queries" in text
    assert "lock half the rows (500,000) away" in text
    assert "within 0.001921" in text
    assert "independent draws" in text
    assert "always answering 1/2" not in text
    assert "Without this sigma" not in text
    assert "the most that a plan covers" not in text


@pytest.mark.parametrize("line", ["--n 300 --k 1000", "--n 1 --k 1e9", "--n 1e6 --k 10 --sigma 5"])
def test_a_useless_guarantee_is_called_so(command, line):
    text = words(command(line))
    assert "no better than always answering 1/2" in text
    assert "lock half the rows" in text
    assert "recommended" not in text


def test_a_given_sigma_that_is_not_the_best_is_compared_with_the_best(command):
    assert "Without this sigma, sample-splitting would guarantee 0.002094." in words(
        command("--n 1e6 --k 2 --sigma 0.01")
    )


def test_a_tiny_beta_is_not_shown_as_certainty(command):
    assert "99.9999999999%" in command("--n 1e9 --k 10 --beta 1e-12").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "exactly two"),
        ("--n 100 --sigma 0.1", "exactly two"),
        ("--n 100 --k 10 --alpha 0.1", "exactly two"),
        ("--n 0 --k 10", "n must be a whole number from 1"),
        ("--n -5 --k 10", "n must be"),
        ("--n 1000000000001 --k 10", "to 1,000,000,000,000"),
        ("--n 100 --k 1000000001", "k must be"),
        ("--n 100 --k 2.5", "not a whole number"),
        ("--n 1.000 --k 2", "ambiguous"),
        ("--n 100 --k 10 --beta 0", "beta must be"),
        ("--n 100 --k 10 --beta 1e-13", "at least 1e-12"),
        ("--n 100 --k 10 --beta 95", "95% confidence is 0.05"),
        ("--n 100 --k 10 --beta nan", "beta must be"),
        ("--n 100 --k 10 --beta 0,05", "comma"),
        ("--n 100 --k 10 --sigma 0", "sigma must be"),
        ("--n 100 --k 10 --sigma inf", "sigma must be"),
        ("--n 100 --alpha 2", "write 0.02"),
        ("--n 100 --alpha 0", "alpha must be"),
        ("--n 100 --alpha 1%", "out of reach"),
        ("--n 100 --k 10 --plot plan.txt", "must end in"),
    ],
)
def test_a_bad_request_gets_one_line_and_status_2(command, line, message):
    output = command(line, status=2)
    assert output.out == ""
    assert message in output.err
    assert output.err.count("\n") == 1


@pytest.mark.parametrize("n", [True, "1e6", [100], 10**400, float("nan"), Decimal("sNaN"), 99.5])
def test_a_bad_argument_raises_input_error(n):
    with pytest.raises(InputError, match="n must be"):
        plan(n, 10)


def test_a_beta_that_looks_like_a_confidence_is_questioned(command):
    assert "for 95% confidence, give beta 0.05" in words(command("--n 1e6 --k 10 --beta 95%"))


@pytest.mark.parametrize("line", ["--n 1e6 --alpha 2%", "--n 1 --k 1", "--n 1e4 --k 1e9 --sigma 1e-4"])
def test_the_plot_is_written_and_json_stays_clean(command, tmp_path, line):
    path = tmp_path / "new folder" / "plan.SVG"
    output = command(f"{line} --json --plot '{path}'")
    assert "alpha" in json.loads(output.out)
    assert ElementTree.parse(path).getroot().tag.endswith("svg")
    assert "best known attack" in path.read_text()


def test_the_plotted_curves_pass_through_the_plan_with_the_attack_beneath():
    result = plan(1e6, 1000)
    counts, curves = error_curves(result, None)
    *guarantees, attack = curves.values()
    assert curves[result.method][counts.index(1000)] == result.alpha
    assert np.all(attack < np.nanmin(guarantees, axis=0))
    assert attack == sorted(attack)
