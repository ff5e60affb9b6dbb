"""Runs that point to a violation never end in a pass, and correct code still passes."""

import json
import math

import numpy as np
import pytest

from ada_verify import audit, replay
from ada_verify.auditing import schedule
from ada_verify.auditing.events.distinguishers import Condition, Distinguisher
from ada_verify.auditing.events.measures import Measure
from ada_verify.auditing.privacy.queries import QueryNeighbourhood
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.promises import Promise
from ada_verify.game.rules import Game

CLAIM = {"n": 10, "k": 1, "epsilon": 1, "delta": 1e-6}
# This is the least standard deviation of normal noise that keeps that claim.
SIGMA = 4.2247


def counting(release):
    """A batched mechanism. `release` gets the exact count, the generator and the number of runs."""

    class Count:
        batched = True

        def __init__(self, sample, rng, runs=None):
            self.answer = lambda query: release(query(sample).sum(axis=-1), rng, runs)

    return Count


def noisy(noise):
    return counting(lambda count, rng, runs: count + noise(rng, runs))


def hidden_below(chance):
    """It answers 0 unless the noisy count is so high that a count of 1 gets there with this chance."""

    def release(count, rng, runs):
        value = count + rng.laplace(size=runs)
        return np.where((value > 1 - math.log(2 * chance)) & (count > 0), value, 0.0)

    return counting(release)


@pytest.fixture
def small_default(monkeypatch):
    monkeypatch.setattr(schedule, "_DEFAULT_CALLS", 40_000)


def test_half_the_normal_noise_is_undecided_with_its_evidence_and_the_calls_that_settle_it(tmp_path):
    factory, saved = noisy(lambda rng, runs: rng.normal(0, SIGMA / 2, runs)), tmp_path / "doubt.json"
    result = audit(factory, **CLAIM, calls=30_000, save=saved)
    (claim,) = json.loads(json.dumps(result.to_json(), allow_nan=False))["claims"]
    assert (claim["verdict"], result.calls <= 30_000) == ("undecided", True)
    assert "the noise looks normal" in claim["evidence"]
    # The true epsilon is 2.12.
    assert 1 < float(claim["evidence"].split("epsilon of ")[1].split()[0]) < 2.12
    assert all(
        text in str(result)
        for text in (claim["evidence"], claim["event"], f"--calls {claim['calls_needed']} ")
    )
    assert replay(saved, target=factory, calls=claim["calls_needed"]).verdict == "violated"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("noise", "verdict"),
    [
        (lambda rng, runs: rng.normal(0, 0.5 * SIGMA, runs), "violated"),
        (lambda rng, runs: rng.normal(0, 0.75 * SIGMA, runs), "undecided"),
        (lambda rng, runs: rng.normal(0, 0.7 * SIGMA, runs).round(), "undecided"),
        (lambda rng, runs: rng.normal(0, SIGMA, runs), "passed"),
        (lambda rng, runs: rng.logistic(size=runs), "passed"),
        (lambda rng, runs: rng.laplace(size=(4, runs)).sum(axis=0), "passed"),
        (lambda rng, runs: rng.laplace(size=runs) + rng.normal(0, 2.5, runs), "passed"),
    ],
    ids=[
        "half",
        "three quarters",
        "whole numbers",
        "enough",
        "logistic",
        "four Laplace",
        "Laplace and normal",
    ],
)
def test_a_default_budget_tells_normal_noise_from_noise_that_only_looks_so(small_default, noise, verdict):
    assert audit(noisy(noise), **CLAIM).verdict == verdict


def test_a_default_budget_grows_until_a_rare_outcome_is_certified(small_default):
    result = audit(hidden_below(1e-3), **CLAIM)
    assert (result.verdict, 40_000 < result.calls < 400_000) == ("violated", True)
    assert "The budget grew beyond 40,000 calls" in str(result)


def test_a_rival_that_is_lucky_at_the_claim_does_not_call_off_the_watch(monkeypatch, small_default):
    monkeypatch.setattr(Rival, "outlook", lambda _rival, _calls, caution=0.3: 1.05 - 0.05 * caution)
    assert audit(hidden_below(1e-3), **CLAIM).verdict == "violated"


@pytest.mark.slow
def test_a_rare_outcome_passes_if_delta_covers_it_or_both_inputs_give_it(small_default):
    def thresholded(count, rng, runs):
        return 1.0 * (count + rng.laplace(size=runs) > 7)

    # With so high a threshold, only a larger sample shows that the answer depends on the data.
    assert audit(hidden_below(1e-6), **CLAIM | {"n": 40}).verdict == "passed"
    assert audit(hidden_below(1e-3), **CLAIM | {"delta": 1e-3}).verdict == "passed"
    assert audit(counting(thresholded), **CLAIM).verdict == "passed"


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "verdict"), [(0, "violated"), (1 / 9, "passed")])
def test_a_default_budget_grows_until_it_can_decide_a_large_claim(small_default, scale, verdict):
    result = audit(noisy(lambda rng, runs: scale * rng.laplace(size=runs)), **CLAIM | {"epsilon": 9})
    assert (result.verdict, result.claims[0].detectable > 9) == (verdict, True)


@pytest.mark.slow
def test_it_does_not_grow_towards_a_claim_that_is_out_of_reach(small_default):
    result = audit("empirical", n=10, k=1, epsilon=15)
    assert (result.verdict, result.calls <= 40_000) == ("undecided", True)


def rival_after(budget_for, true_epsilon, paired_runs, seed=0):
    """A rival with a claim of 1, after these many fresh runs of a Laplace count."""
    neighbourhood, budget = (
        QueryNeighbourhood(Game(10, 1)),
        budget_for(noisy(lambda rng, runs: rng.laplace(0, 1 / true_epsilon, runs))),
    )
    budget._seed = seed
    event = Distinguisher((Condition(((1.0, Measure("mean", round=0)),), True, 1.0),), swapped=False)
    rival = Rival(
        neighbourhood, neighbourhood.smallest_pairs()[0], event, budget, Promise("epsilon", 1), 1e-9
    )
    rival.extend(2 * paired_runs)
    return rival


def test_an_estimate_well_above_the_claim_is_a_clear_doubt_and_its_calls_settle_it(budget_for):
    rival = rival_after(budget_for, 1.2, 4500)
    doubt = rival.doubt()
    assert (rival.violated, doubt.clear, "well above the claim" in doubt.evidence) == (False, True, True)
    rival.extend(3 * doubt.calls)
    assert (rival.violated, rival.doubt()) == (True, None)


@pytest.mark.slow
def test_code_exactly_at_its_claim_hardly_ever_raises_a_clear_doubt(budget_for):
    """At a rate of 1 in 1,000, more than 3 in 500 have a chance of 0.2%."""
    doubts = [rival_after(budget_for, 1, 2000, seed).doubt() for seed in range(500)]
    assert sum(bool(doubt and doubt.clear) for doubt in doubts) <= 3


def test_a_pass_states_its_limits_and_promises_no_sensitivity():
    def wide(data, rng):
        return {
            "count": len(data) + rng.laplace(),
            "noise": rng.normal(size=250),
            "".join(rng.choice(list("wxyz"), 12)): 0,
        }

    result = audit(wide, columns="x=0..1", neighbours="add-remove", epsilon=1, calls=1200)
    rare, unrelated, unrecorded = result.claims[0].limits.splitlines()
    assert int(rare.split("rarer than 1 run in ")[1]) < 1200 / 2 / 40
    assert ('answer["noise"][' in unrelated, "seldom recurred" in unrecorded) == (True, True)
    assert (rare in str(result), "would likely have been caught" in str(result)) == (True, False)
