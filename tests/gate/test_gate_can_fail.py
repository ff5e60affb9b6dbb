"""The whole command goes red, and names the claim, when the source is edited to be wrong."""

import re
from pathlib import Path

import pytest
from junitparser import JUnitXml

NOISE = "        return self.rng.normal(0.0, self.sigma, self.runs)\n"
ONE_DRAW = """\
        if not hasattr(self, "draw"):
            self.draw = self.rng.normal(0.0, self.sigma, self.runs)
        return self.draw
"""


def failed_properties(claim):
    return [each["name"] for each in claim["properties"] if not each["passed"]]


@pytest.mark.slow
def test_a_smaller_bound_fails_in_the_kernel(checkout):
    checkout.edit("ada_verify/bounds/sampling.py", "mean / level,", "mean / level * 9 / 10,")
    done = checkout.run("ada_verify", "check", "markov", "union-bound", "--junit", "gate.xml")
    assert done.returncode == 1
    assert "FAILED markov: proof" in done.stdout
    assert "The gate is red: markov. " in done.stdout
    (suite,) = JUnitXml.fromfile(str(checkout.empty / "gate.xml"))
    assert {case.classname for case in suite if not case.is_passed} == {"markov"}
    assert [file.name for file in checkout.empty.iterdir()] == ["gate.xml"]


@pytest.mark.slow
def test_a_dropped_hypothesis_fails_in_the_kernel(checkout):
    checkout.edit(
        "symbolic/gaussian/optimal_sigma.py", "given=[n > 0, k > 1, sigma > 0]", "given=[n > 0, sigma > 0]"
    )
    status, claims = checkout.check("optimal-sigma")
    assert (status, claims["optimal-sigma"]["verdict"]) == (1, "undecided")
    assert failed_properties(claims["optimal-sigma"]) == []


@pytest.mark.slow
@pytest.mark.parametrize("noise", [NOISE.replace("self.sigma", "0.8 * self.sigma"), ONE_DRAW])
def test_wrong_noise_fails_in_the_properties(checkout, noise):
    checkout.edit("ada_verify/mechanisms/gaussian.py", NOISE, noise)
    status, claims = checkout.check("lemma-2")
    assert (status, claims["lemma-2"]["verdict"], claims["lemma-2"]["ok"]) == (1, "proved", False)
    assert failed_properties(claims["lemma-2"])


@pytest.mark.slow
def test_the_contributors_tutorial_adds_a_claim_that_can_fail(checkout):
    tutorial = (Path(__file__).parents[2] / "docs/contributing.md").read_text(encoding="utf-8")
    files = re.findall(r"`(\S+\.py)`:\n\n```python\n(.*?)```", tutorial, re.DOTALL)
    assert len(files) == 3
    for name, source in files:
        checkout.path(name).write_text(source, encoding="utf-8")
    (claim_id,) = re.findall(r"ada-verify check (\S+)\n", tutorial)

    status, claims = checkout.check(claim_id)
    assert (status, claims[claim_id]["verdict"], len(claims[claim_id]["properties"])) == (0, "proved", 1)

    checkout.edit(files[0][0], "mean * (1 - mean)", "mean * (1 - mean) * 9 / 10")
    status, claims = checkout.check(claim_id)
    assert (status, claims[claim_id]["verdict"]) == (1, "undecided")
    assert failed_properties(claims[claim_id])
