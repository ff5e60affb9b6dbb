"""`explore` and `audit` judge the vault, and any mechanism that states intervals, by whether they hold."""

import numpy as np
import pytest

from ada_verify import InputError, audit, explore
from ada_verify.game.loop import Transcript
from ada_verify.game.scoring import ACCURACY
from ada_verify.mechanisms import InMemoryVault
from ada_verify.mechanisms.registry import built_in


class Overconfident:
    """Hoeffding's interval for 100 queries fixed in advance, around the exact mean."""

    states_intervals = True

    def __init__(self, sample, rng):
        self.sample, self.width = sample, np.sqrt(np.log(4000) / (2 * len(sample)))

    def answer(self, query):
        mean = query(self.sample).mean()
        return mean, mean - self.width, mean + self.width


def test_an_intervals_error_is_how_far_the_truth_lies_outside_it():
    outcomes = (0.9, 0.4, 1.0), (0.5, 0.6, 0.7), (0.5, 0.1, 0.2), (0.5, np.nan, 1), (0.5, 0.7, 0.3), None
    errors = Transcript(outcomes, np.full(6, 0.5), states_intervals=True).errors()
    assert errors == pytest.approx([0, 0.1, 0.3, 1, 0.2, 0])
    assert Transcript((), np.zeros(0), states_intervals=True).largest_error() == 0
    with pytest.raises(InputError, match=r"\(value, low, high\)"):
        Transcript(((0.1, 0.9),), np.zeros(1), states_intervals=True).errors()


@pytest.mark.slow
def test_an_audit_passes_the_vault_and_catches_intervals_that_ignore_reuse():
    claim = {"n": 200, "k": 40, "alpha": 0, "beta": 0.05, "calls": 12_000}
    assert audit("vault", **claim).verdict == "passed"
    assert audit(Overconfident, **claim).verdict == "violated"


@pytest.mark.parametrize("rules", [{}, {"leaderboard": True}], ids=["queries", "leaderboard"])
def test_the_vaults_intervals_hold_where_boosting_breaks_plain_ones(rules):
    attack = "leaderboard-boosting" if rules else "weighted-majority"
    found = explore("vault", n=100, k=200, attack=attack, runs=10, **rules)
    assert found.error < 0.005
    assert found.bound == (None if rules else 0)
    assert rules or explore(Overconfident, n=100, k=200, attack=attack, runs=10).error > 0.1


def test_a_leaderboard_states_intervals_of_accuracy_and_not_of_loss():
    labels = np.zeros(2000, dtype=np.int64)
    middle, low, high = built_in("vault", ACCURACY)(labels, np.random.default_rng(0)).submit(labels)
    assert 0.98 < low < middle < high == 1


def test_a_score_out_of_range_is_an_error():
    with pytest.raises(ValueError, match=r"\[0, 1\]"):
        InMemoryVault(np.arange(10), np.random.default_rng(0)).answer(lambda records: np.full(10, np.nan))
