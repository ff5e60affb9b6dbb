"""No proof is contradicted by the running class. `benchmarks/verify_soundness.py` tries 1,000 programs."""

import random

import pytest
from verify_specimens import correct, faulty, generated, integration, soundness

from ada_verify.verifying.attempt import ProvedClaim

SPARSE = {"epsilon": 2.0, "threshold": 0.5, "cutoff": 1}


@pytest.mark.parametrize(
    ("mechanism", "params", "unit", "bound_at", "is_broken"),
    [
        (correct.Laplace, {"scale": 0.5}, "epsilon", lambda k: k, False),
        (correct.Laplace, {"scale": 0.5}, "epsilon", lambda k: 0.99 * k, True),
        (correct.Gaussian, {"scale": 0.5}, "rho", lambda k: k / 2, False),
        (correct.Gaussian, {"scale": 0.5}, "rho", lambda k: 0.95 * k / 2, True),
        (faulty.OneTooMany, {"epsilon": 1.0, "each": 1.0}, "epsilon", lambda k: 1, True),
        (faulty.LeaksByType, {"scale": 0.5}, "epsilon", lambda k: 5, True),
        (correct.Sparse1, SPARSE, "epsilon", lambda k: 2, False),
        (correct.Sparse4, SPARSE, "epsilon", lambda k: 2, True),
    ],
)
def test_the_integration_tells_true_claims_from_false_ones(mechanism, params, unit, bound_at, is_broken):
    excesses = integration.excesses(integration.chains(mechanism, params), unit, bound_at)
    assert any(excess > integration.ROUNDING for excess in excesses) == is_broken


def test_a_prover_that_agrees_to_anything_is_caught(monkeypatch, tmp_path):
    monkeypatch.setattr(soundness, "prove_here", lambda program, claim: ProvedClaim(claim, ()))
    mutant = next(each for each in generated.mutants() if "return query(self.sample).mean()\n" in each.source)
    assert soundness.outcome(mutant, tmp_path / "mutant.py") == "FALSE PROOF"


@pytest.mark.slow
def test_no_generated_or_mutated_program_gets_a_false_proof(tmp_path):
    subjects = generated.generated(5, with_seed=0) + random.Random(0).sample(generated.mutants(), 7)
    outcomes = [soundness.outcome(each, tmp_path / f"subject{i}.py") for i, each in enumerate(subjects)]
    assert "FALSE PROOF" not in outcomes
    assert any(each.startswith("proved") for each in outcomes)
