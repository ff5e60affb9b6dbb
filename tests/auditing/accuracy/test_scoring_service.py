import runpy
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ada_verify import audit, explore

EXAMPLE = Path(__file__).parents[3] / "examples" / "scoring_service.py"
ACCURACY = {"leaderboard": True, "n": 1000, "k": 500, "alpha": 0.1, "beta": 0.05}
PRIVACY = {"leaderboard": True, "n": 100, "k": 10, "epsilon": 1, "calls": 100_000}

example = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


def test_the_adapter_advances_the_clock_only_when_the_quota_is_spent():
    labels = np.array([0, 1, 1, 1])
    team = example.exact(labels, None)
    assert [team.submit(np.ones(4, dtype=int)) for _ in range(11)] == [0.75] * 11
    assert team.day == date(2030, 1, 3)


def test_without_the_adapter_the_quota_stops_the_analyst():
    def impatient(labels, rng):
        service = example.ScoringService(labels, example.five_decimals, today=lambda: date.min)
        return SimpleNamespace(submit=lambda predictions: service.score("team", predictions))

    result = explore(impatient, leaderboard=True, n=100, k=50, attack="leaderboard-boosting", runs=4)
    assert result.answered == 5 * result.runs
    assert result.exception.startswith("QuotaExceeded")


def test_exact_scores_give_away_every_label():
    result = explore(f"{EXAMPLE}:exact", leaderboard=True, n=1000, k=500, calls=8000, runs=3)
    assert (result.reported, result.true_value) == (1, 0.5)


def test_exact_scores_fail_an_audit():
    assert audit(example.exact, **ACCURACY).verdict == "violated"


@pytest.mark.parametrize(("step", "verdict"), [(0.03, "passed"), (1e-9, "violated")])
@pytest.mark.slow
def test_a_ladder_passes_on_the_best_so_far_unless_it_has_no_step(step, verdict):
    result = audit(example.ladder, params={"step": step}, error="best-max", calls=100_000, **ACCURACY)
    assert result.verdict == verdict


@pytest.mark.slow
def test_cached_noise_keeps_its_epsilon():
    assert audit(example.noisy, **PRIVACY).verdict == "passed"


def test_free_repeats_with_fresh_noise_do_not():
    def forgetful(labels, rng):
        seen = set()

        def policy(predictions, accuracy):
            seen.add(predictions.tobytes())
            return accuracy + rng.laplace(0, 2 / len(labels)) if len(seen) <= 2 else None

        return example.PatientTeam(labels, policy)

    assert audit(forgetful, **PRIVACY).verdict == "violated"
