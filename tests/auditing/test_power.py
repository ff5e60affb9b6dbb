"""Faults are caught, and their twins are not."""

import runpy
from pathlib import Path

import pytest
import specimens

from ada_verify import audit
from ada_verify.auditing.privacy.confirm import PrivacyConfirmation
from ada_verify.cli.commands.audit import command

FAULTS = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "faults.py"))

# One audit finds a fault only with some probability, so a miss is tried again with the next seed. These two
# are near the limit of the default budget, and get more tries.
OFTEN_MISSED = {"counted_twice_with_unseeded_noise_over_ten_rounds", "refuses_on_one_record_now_and_then"}
# With fewer calls these are undecided: too few runs last, or too few answers depend on the data.
CALLS_TO_PASS = {"gaussian_over_many_rounds": 400_000, "gives_all_away_with_chance_delta": 300_000}


def documented_options(mechanism):
    options = command.make_context("audit", mechanism.__doc__.splitlines()[0].split()).params
    return {name: value for name, value in options.items() if name not in ("target", "junit", "as_json")}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS["TWINS"], ids=lambda each: each.__name__)
def test_a_fault_seen_in_real_code_is_caught_at_the_default_budget(fault):
    (claim,) = audit(fault, **documented_options(fault)).claims
    assert claim.verdict == "violated"
    assert claim.claimed < claim.lower_bound <= claim.detectable


@pytest.mark.parametrize("twin", dict.fromkeys(FAULTS["TWINS"].values()), ids=lambda each: each.__name__)
@pytest.mark.slow
def test_its_repaired_twin_passes(twin):
    assert audit(twin, **documented_options(twin) | {"calls": 32_000}).verdict == "passed"


@pytest.mark.parametrize("name", sorted(specimens.FAULTY))
@pytest.mark.slow
def test_other_faults_are_caught(name):
    factory, options = specimens.FAULTY[name]
    seeds = range(6 if name in OFTEN_MISSED else 2)
    assert "violated" in (audit(factory, **options, seed=seed).verdict for seed in seeds)


@pytest.mark.parametrize("name", sorted(specimens.CORRECT))
@pytest.mark.slow
def test_other_correct_mechanisms_pass(name):
    factory, options = specimens.CORRECT[name]
    assert audit(factory, **options, calls=CALLS_TO_PASS.get(name, 16_000)).verdict == "passed"


@pytest.mark.parametrize("k", [1, 10])
@pytest.mark.slow
def test_gaussian_noise_a_tenth_too_small_is_caught(k):
    assert audit("gaussian", n=100, k=k, params={"sigma": 0.9 * k**0.5 / 100}, mu=1).verdict == "violated"


@pytest.mark.slow
def test_correct_laplace_noise_is_bounded_closely():
    (claim,) = audit("laplace", n=100, k=1, params={"scale": 0.01}, epsilon=1).claims
    assert claim.verdict == "passed"
    assert 0.9 <= claim.lower_bound <= 1


@pytest.mark.parametrize("variant", [5, *(pytest.param(each, marks=pytest.mark.slow) for each in (3, 4, 6))])
def test_broken_sparse_vectors_are_caught(variant):
    params = {"epsilon": 0.1, "threshold": 0.5, "cutoff": 1, "variant": variant}
    result = audit(
        "sparse-vector", n=100, k=10, params=params, epsilon=0.1, false_alarm=0.05, calls=26_000_000
    )
    assert result.verdict == "violated"


@pytest.mark.parametrize("variant", [1, 2])
@pytest.mark.slow
def test_correct_sparse_vectors_pass(variant):
    params = {"epsilon": 0.1, "threshold": 0.5, "cutoff": 1, "variant": variant}
    (claim,) = audit("sparse-vector", n=100, k=10, params=params, epsilon=0.1).claims
    assert claim.verdict == "passed"
    assert claim.lower_bound > 0.02


def test_a_counterexample_is_shrunk():
    (claim,) = audit(FAULTS["ReusedKey"], n=100, k=2, epsilon=1).claims
    assert claim.analyst.count("ask") == 2
    (claim,) = audit("empirical", n=100, k=50, epsilon=1).claims
    assert claim.analyst == "q1 = 1 on A, 0 on B, 0 on the others\nask q1"
    assert sorted(claim.frequencies) == [0, 1]


def test_hostile_queries_are_asked_only_on_request():
    assert audit(FAULTS["NanPassesTheClamp"], n=100, k=1, epsilon=1, calls=32_000).verdict == "passed"


@pytest.mark.slow
def test_each_claim_gets_its_own_verdict():
    result = audit(
        "gaussian",
        n=100,
        k=1,
        params={"sigma": 0.01},
        kl=0.1,
        mu=1,
        rho=0.5,
        alpha=0.3,
        beta=0.05,
        calls=60_000,
    )
    verdicts = {claim.name: claim.verdict for claim in result.claims}
    assert verdicts == {"kl": "violated", "mu": "passed", "rho": "passed", "accuracy": "passed"}
    assert result.verdict == "violated"


@pytest.mark.slow
def test_leaderboards_are_judged_by_the_rule_that_they_promise():
    game = {"n": 1000, "k": 500, "leaderboard": True, "alpha": 0.1, "beta": 0.05, "calls": 64_000}
    ladder = {"params": {"step": 0.02}, **game}
    assert audit("empirical", **game).verdict == "violated"
    assert audit("ladder", **ladder, error="best-max").verdict == "passed"
    assert audit("ladder", **ladder).verdict == "violated"


def test_runs_made_after_a_violation_cannot_undo_it(monkeypatch):
    bounds = iter([2.0])
    monkeypatch.setattr(PrivacyConfirmation, "_present_bound", lambda self: next(bounds, 0.5))
    (claim,) = audit("empirical", n=100, k=1, epsilon=1, calls=20_000).claims
    assert (claim.verdict, claim.lower_bound) == ("violated", 2.0)
