"""Boards that take any prediction, and claims that are beyond what overfitting can do."""

import numpy as np
import pytest

from ada_verify import audit, replay

CLAIM = {"leaderboard": True, "hostile": True, "n": 200, "alpha": 0.35, "beta": 0.05, "calls": 3000}


def board(loss, shown):
    class Board:
        def __init__(self, labels, rng):
            self.labels, self.rng = labels, rng

        def submit(self, predictions):
            p = np.asarray(predictions, float)
            if p.shape != self.labels.shape or not np.isfinite(p).all():
                raise ValueError("invalid submission")
            return shown(float(loss(p, self.labels).mean()), self.rng)

    return Board


def brier(p, y):
    return (p - y) ** 2


def log_loss(p, y):
    return -np.log(np.where(y, p.clip(0, 1), 1 - p.clip(0, 1)).clip(1e-320))


def rounded(score, rng):
    return round(score, 2)


@pytest.mark.parametrize(
    ("factory", "score", "k", "words"),
    [
        (board(brier, rounded), "brier", 12, "huge predictions"),
        (board(brier, lambda score, rng: score + rng.normal(0, 0.02)), "brier", 12, "huge predictions"),
        (board(log_loss, rounded), "log-loss", 30, "probabilities near 0"),
    ],
    ids=["rounded", "noisy", "log-loss"],
)
def test_extreme_predictions_decode_the_labels(factory, score, k, words):
    (claim,) = audit(factory, **CLAIM, score=score, k=k).claims
    assert claim.verdict == "violated"
    assert words in claim.analyst
    assert "the scores' vote" in claim.analyst


def test_a_board_that_clips_them_passes():
    clipped = board(lambda p, y: brier(p.clip(0, 1), y), rounded)
    assert audit(clipped, **CLAIM | {"alpha": 0.55, "beta": 0.2}, score="brier", k=4).verdict == "passed"


def test_a_bad_score_for_an_invalid_prediction_is_no_violation():
    """With one round there is nothing to decode, and a prediction of 2 only costs more than a wrong one."""
    assert audit(board(brier, rounded), **CLAIM | {"beta": 0.2}, score="brier", k=1).verdict == "passed"


EXACT = {"leaderboard": True, "n": 100, "k": 10, "beta": 0.2, "calls": 2000}


def test_an_exact_log_loss_breaks_a_claim_far_above_one():
    assert audit("empirical", **EXACT, score="log-loss", alpha=15).verdict == "violated"


@pytest.mark.parametrize(("score", "alpha"), [("log-loss", 17.3), ("auc", 0.5)])
def test_a_claim_that_no_overfitting_could_break_is_undecided(tmp_path, score, alpha):
    found = audit("empirical", **EXACT, score=score, alpha=alpha, save=tmp_path / "found.json")
    for result in (found, replay(tmp_path / "found.json", calls=2000)):
        assert result.verdict == "undecided"
        assert "even an exact board would pass" in result.claims[0].reason
