"""`verify` from the command line, from Python and from a statements file."""

import inspect
import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest
from junitparser import JUnitXml
from verify_specimens import correct, faulty, unreadable
from verify_specimens.cases import CASES, SPARSE

from ada_verify import InputError, check, replay, report, verify
from ada_verify.cli.main import run
from ada_verify.mechanisms import SparseVector
from ada_verify.verifying import attempt, refuting
from ada_verify.verifying.api import prepare_verification
from ada_verify.verifying.proof import certify
from ada_verify.verifying.reading.classes import read_class
from ada_verify.verifying.reading.values import Unreadable

LAPLACE = {"params": {"scale": 0.25}, "given": "scale > 0", "epsilon": "k/(n*scale)"}


@pytest.fixture
def in_this_process(monkeypatch):
    """Saves the seconds that a new process takes to load the lemmas."""
    monkeypatch.setattr(attempt, "prove_apart", attempt.prove_here)


@pytest.mark.slow
def test_the_command_proves_a_class_in_a_file_and_prints_a_proof_to_follow(cli, project):
    project.write("mine.py", inspect.getsource(correct))
    params = "--param epsilon=2.0 --param cutoff=3 --param threshold=0.5"
    given = "--given epsilon>0 --given cutoff>=1"
    done = cli(f"verify mine.py:Sparse1 {params} {given} --epsilon epsilon")
    assert done.status == 0
    for part in [
        "PROVED: mine.py:Sparse1 is private against every analyst",
        "whole n, k and cutoff",
        "with threshold = 0.5 fixed",
        "noise2 is fresh Laplace noise of scale 4*cutoff/(epsilon*n)",
        "if self.count < cutoff and self.bar <= mean + noise2",
        "shift noise1 by 1/n, which costs at most epsilon/2",
        "self.bar' = self.bar + 1/n",
        "Floating point",
        "Timing",
        "Lemma 3: the expected gap is at most (exp(epsilon) - 1)/(exp(epsilon) + 1) in size, which is 0.762",
        "Lemma 7",
    ]:
        assert part in " ".join(done.out.split())


@pytest.mark.usefixtures("in_this_process")
class TestVerdicts:
    def test_with_no_claim_the_best_one_is_proved(self, cli):
        done = cli("verify laplace --param scale=0.1 --given scale>0 --json")
        assert (done.status, done.json["verdict"]) == (0, "proved")
        assert done.json["claim"] == "epsilon = k/(n*scale)"
        assert done.json["reason"]

    def test_a_parameter_that_no_condition_mentions_is_fixed_and_sizes_narrow_the_claim(self):
        result = verify(correct.Laplace, params={"scale": 0.25}, n=40, k=2, epsilon=0.2)
        assert (result.verdict, result.parameters) == ("proved", ())
        assert {"n = 40", "k = 2"} <= set(result.given)
        assert "which is 0.0997 at n = 40, k = 2" in result.consequences[1]

    def test_the_keywords_of_a_partial_are_parameters(self, written):
        result = verify(partial(written(), scale=0.5), n=2, k=1)
        assert (result.epsilon, result.params) in [(each, {"scale": 0.5}) for each in ("2*k/n", "1")]

    @pytest.mark.parametrize(
        ("epsilon", "verdict"), [("k/(2*n*scale)", "proved"), ("k/(3*n*scale)", "undecided")]
    )
    def test_clipping_the_values_to_half_their_range_halves_the_cost(self, written, epsilon, verdict):
        mechanism = written("return np.clip(query(self.sample), 0.25, 0.75).mean() + noise")
        assert verify(mechanism, **LAPLACE | {"epsilon": epsilon}, calls=100).verdict == verdict

    def test_nothing_is_said_to_follow_for_public_records(self):
        result = verify(correct.Laplace, **LAPLACE, public=5)
        assert result.verdict == "proved"
        assert "n > 5" in result.given
        assert result.consequences[0].startswith("Nothing")

    def test_a_counterexample_is_a_violation_that_replays(self, cli, project):
        params = "--param epsilon=2.0 --param cutoff=3 --param threshold=0.5 --param variant=5"
        done = cli(f"verify sparse-vector {params} --epsilon epsilon --calls 400000 --save found.json --json")
        assert (done.status, done.json["verdict"]) == (1, "violated")
        assert done.json["audit"]["claims"][0]["lower_bound"] > 2
        assert replay("found.json").verdict == "violated"

    def test_a_leak_that_no_audit_sees_is_undecided_with_its_line(self):
        result = verify(faulty.RareLeak, **LAPLACE, calls=3000)
        assert result.verdict == "undecided"
        assert "return mean if noise" in inspect.getsource(faulty).splitlines()[result.line - 1]
        assert f"faulty.py:{result.line}: no proof on path 1" in result.reason
        assert result.audit.calls > 0

    def test_code_outside_the_subset_is_undecided_with_what_to_change(self, cli, project):
        project.noisy("0.5")
        project.write(
            "mine.py", inspect.getsource(unreadable.Prints).replace("Laplace", "__import__('noisy').Noisy")
        )
        done = cli("verify mine.py:Prints --json")
        assert (done.status, done.json["verdict"], done.json["claim"]) == (3, "undecided", None)
        assert done.json["reason"].startswith("mine.py:3: not read: a call of print is not read; keep to")

    def test_code_outside_the_subset_may_still_be_violated(self, written):
        result = verify(written("return max(query(self.sample))"), epsilon=1, calls=50_000)
        assert result.verdict == "violated"
        assert "single records are not read" in result.reason

    def test_a_proof_of_another_claim_is_not_believed(self, monkeypatch):
        honest = certify.certify
        monkeypatch.setattr(certify, "certify", lambda program, claim: honest(program, None))
        result = verify(correct.Laplace, **LAPLACE | {"epsilon": "k/(2*n*scale)"}, calls=100)
        assert result.verdict == "undecided"
        assert "something other than the claim" in result.reason

    def test_a_table_is_in_check_junit_and_report(self, project):
        project.noisy("0.5")
        table = '[[verify]]\nname = "{}"\ntarget = "noisy.py:Noisy"\nparams = {{ scale = 0.5 }}\n'
        project.write("ours.toml", table.format("holds") + 'given = "scale > 0"\nepsilon = "k/(n*scale)"')
        (claim,) = check("ours.toml", junit="out.xml").claims
        assert (claim.id, claim.verdict, claim.ok) == ("holds", "proved", True)
        assert [(case.name, case.is_passed) for suite in JUnitXml.fromfile("out.xml") for case in suite] == [
            ("holds", True)
        ]
        report("ours.toml", out="out", format="markdown")
        assert any("shift noise1" in file.read_text() for file in (project.path / "out").glob("*.md"))

    @pytest.mark.slow
    def test_a_table_with_a_false_claim_turns_the_gate_red(self, cli, project):
        table = '[[verify]]\ntarget = "laplace"\nparams = { scale = 0.01 }\nn = 10\nk = 1\nepsilon = 1\n'
        project.write("ours.toml", table + "calls = 50_000")
        done = cli("check ours.toml --json")
        assert (done.status, done.json["claims"][0]["verdict"]) == (1, "violated")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('target = "laplace"\nepsilom = 1', "did you mean 'epsilon'"),
        ("epsilon = 1", "it needs target"),
        ('target = "subprocess:Popen"', "not defined in your project"),
        ('target = "laplace"\nsave = "../elsewhere.json"', "may save only"),
        ('target = "laplace"\ngiven = 3', "given must be"),
    ],
)
def test_a_bad_table_is_bad_input(project, table, message):
    project.write("ours.toml", f"[[verify]]\n{table}")
    with pytest.raises(InputError, match=message):
        check("ours.toml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delta": 0.1, "epsilon": None}, "--delta needs --epsilon"),
        ({"rho": 1}, "not both"),
        ({"epsilon": "k/(n*sigma)"}, "unknown name in a formula: 'sigma'"),
        ({"epsilon": "-1"}, "must be 0 or more"),
        ({"epsilon": "k/("}, "cannot read"),
        ({"epsilon": True}, "a text or a number"),
        ({"params": {"scale": "big"}}, "needs a finite number"),
        ({"params": {"scale": 0.25, "k": 3}}, "could be the parameter or the size"),
        ({"params": {"scale": 0.25, "e": 3}, "epsilon": "e"}, "mathematical constant"),
        ({"params": {"scale": 0.25, "other": 3}}, "no parameter 'other'"),
        ({"calls": 0}, "calls must be"),
    ],
)
def test_bad_options_are_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        verify(correct.Laplace, **LAPLACE | options)


def test_a_class_that_cannot_answer_is_bad_input(written):
    with pytest.raises(InputError, match="no method answer"):
        verify(written().__base__)


def test_the_audit_is_as_long_as_the_budget_that_was_overspent():
    options = {"params": {"epsilon": 1.0, "each": 0.125}, "epsilon": "epsilon", "given": "n >= 50"}
    prepared = prepare_verification(faulty.OneTooMany, **options)
    program, provable = read_class(faulty.OneTooMany, prepared.scope), prepared.scope.claim(1.125, None, None)
    games = refuting.trials(prepared.scope, program, prepared.claim, provable)
    assert games[0].k == 9
    assert all(game.n >= 50 for game in games)


def test_a_parameter_called_k_is_audited_only_where_it_is_the_number_of_rounds_too():
    prepared = prepare_verification(correct.Laplace, params={"k": 7}, given="k <= 7", epsilon=1)
    assert {
        (game.k, game.params["k"]) for game in refuting.trials(prepared.scope, None, prepared.claim, None)
    } == {
        (7, 7),
        (1, 1),
    }


@pytest.mark.slow
@pytest.mark.parametrize("variant", [3, 4, 5, 6])
@pytest.mark.usefixtures("in_this_process")
def test_the_faulty_variants_of_sparse_vector_are_violated(variant):
    params = {**SPARSE["params"], "variant": variant}
    assert verify(SparseVector, **SPARSE | {"params": params}).verdict == "violated"


@pytest.mark.parametrize(
    "case", [each for each in CASES if each.kind == "unreadable"], ids=lambda case: case.name
)
def test_the_unreadable_specimens_are_refused(case):
    with pytest.raises(Unreadable):
        read_class(case.mechanism, prepare_verification(case.mechanism, **case.options).scope)


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_the_manuals_command_and_table_prove_the_example(project):
    root = Path(__file__).parents[2]
    page = (root / "docs/verify.md").read_text(encoding="utf-8")
    command, table = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("sh", "toml"))
    shutil.copy(root / "examples/sparse_vector.py", project.path)
    assert run(shlex.split(command.replace("\\\n", "").replace("examples/", ""))[1:]) == 0
    project.write("ours.toml", table)
    assert [claim.verdict for claim in check("ours.toml").claims] == ["proved"]
