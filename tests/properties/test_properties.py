"""The properties as a whole: what they cover, how sharp they are, and that their saved cases replay."""

import json
import math
import subprocess
import sys
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from ada_verify import bounds
from ada_verify.analysts.accuracy.named import NAMED_ATTACKS
from ada_verify.gate.claims import all_claims
from ada_verify.gate.harness.accuracy import contests, last_gap, named_contest, named_contests, worst_gap
from ada_verify.gate.harness.registry import (
    discover_properties,
    false_alarm_share,
    find_property,
    run_property,
)
from ada_verify.gate.harness.result import Measurement
from ada_verify.mechanisms import Empirical, Gaussian
from ada_verify.mechanisms.registry import BUILT_INS

NAMES = [prop.name for prop in discover_properties()]


def replayed(name, seed=0):
    return run_property(name, seed=seed, false_alarm=false_alarm_share(), replay=True)


@pytest.mark.slow
@pytest.mark.parametrize(("noise", "status"), [(1, 0), (0.5, 1)])
def test_plain_pytest_runs_the_properties(noise, status):
    program = f"""
import pytest
from ada_verify.mechanisms import Gaussian
usual = Gaussian.noise
Gaussian.noise = lambda self: {noise} * usual(self)
raise SystemExit(pytest.main(["properties", "-k", "transcript_kl", "-p", "no:cacheprovider"]))
"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert (done.returncode, "lemma-2: " in done.stdout) == (status, bool(status)), done.stdout


def test_every_claim_and_every_built_in_has_a_property():
    wanted = {*all_claims(), *(f"promise-{name}" for name in BUILT_INS)}
    assert wanted - {prop.claim for prop in discover_properties()} == set()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_the_saved_case_replays_and_its_bound_says_something(name):
    result = replayed(name)
    assert result.passed, result.failure or str(result.measurement)
    found = result.measurement
    assert result.description
    assert found.interval[0] <= found.measured <= found.interval[1]
    assert Measurement(**json.loads(json.dumps(asdict(found), allow_nan=False))).agrees_with(found)
    if "largest error" in found.quantity or "q(population)" in found.quantity:
        assert found.bound < 0.5


@pytest.mark.parametrize("name", ["transcript-privacy-loss", "expected-largest-error", "splitting-error"])
def test_a_replay_repeats_exactly_and_agrees_with_one_on_other_randomness(name):
    first, other = replayed(name).measurement, replayed(name, seed=1).measurement
    assert replayed(name).measurement == first
    assert first.measured != other.measured or first.interval != other.interval
    assert first.agrees_with(other)
    assert not first.agrees_with(replace(other, bound=1.01 * other.bound))
    assert not first.agrees_with(replace(other, interval=(-2.0, -1.0)))


def test_a_generated_analyst_attains_lemma_2():
    generated_only = replace(find_property("transcript-kl"), known=())
    _, found = generated_only.search(seed=0, false_alarm=false_alarm_share())
    assert found.passed
    assert found.ratio >= 0.95


@pytest.mark.slow
def test_generated_analysts_break_exact_answers_and_the_failure_shrinks(monkeypatch):
    monkeypatch.setattr(Gaussian, "noise", lambda self: 0.0)
    generated_only = replace(
        find_property("expected-largest-error"),
        strategies={"contest": contests((400, 50))},
        known=(),
        examples=100,
        screen=2,
    )
    case, found = generated_only.search(seed=0, false_alarm=false_alarm_share())
    assert found.interval[0] > found.bound
    assert found.effort.startswith("shrunk")
    assert len(case["contest"].analyst.program_text.splitlines()) <= 5


def test_the_sharp_bounds_meet_every_named_attack_that_asks_queries():
    published = {"reconstruction", "wacky-boost", "weighted-majority", "leaderboard-boosting"}
    published |= {"feature-selection", "fingerprinting", "digit-packing", "memorisation"}
    assert published <= NAMED_ATTACKS.keys()
    for name in ("tail-bound-error", "centred-bound-error"):
        tried = [case["contest"] for case in find_property(name).known]
        assert tried == named_contests(300, 30)
        assert all(named_contest(attack, 300, 30) in tried for attack in published)


def test_the_analysts_own_records_are_not_in_the_sample():
    run = named_contest("memorisation", 50, 3).play(Empirical, np.random.default_rng(0))
    assert (len(run.sample), run.transcript.largest_error()) == (50, 0.0)


def test_under_exact_answers_the_worst_gap_is_the_largest_error():
    for seed in range(10):
        run = named_contest("fingerprinting", 50, 10).play(Empirical, np.random.default_rng(seed))
        assert worst_gap(run) == pytest.approx(run.transcript.largest_error())


@cache
def attacked_gap(n, k, sigma, runs):
    gaps = named_contest("weighted-majority", n, k + 1).draws(partial(Gaussian, sigma=sigma), last_gap)
    return gaps(np.random.default_rng([n, k]), runs).mean()


@pytest.mark.slow
def test_a_good_attack_reaches_two_fifths_of_the_generalisation_bound():
    share = attacked_gap(100, 64, 0.4, 1500) / bounds.generalisation(n=100, k=64, sigma=0.4)
    assert share == pytest.approx(1 / math.sqrt(2 * math.pi), abs=0.05)


@pytest.mark.slow
def test_the_attacked_gap_has_the_exponents_of_the_rate():
    sizes = [(n, k) for n in (50, 3200) for k in (8, 128)]
    gaps = [attacked_gap(n, k, bounds.rate_sigma(n=n, k=k), 12_000 // (k + 8) + 150) for n, k in sizes]
    (of_n, of_k, _), *_ = np.linalg.lstsq(np.c_[np.log(sizes), np.ones(4)], np.log(gaps))
    assert (of_n, of_k) == pytest.approx((-1 / 2, 1 / 4), abs=0.08)
