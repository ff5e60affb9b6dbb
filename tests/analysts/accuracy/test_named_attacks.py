"""Each attack against its published result, at sizes that run quickly."""

import math
from functools import partial

import numpy as np
import pytest
from scipy.stats import norm

from ada_verify import bounds
from ada_verify.analysts.accuracy import named
from ada_verify.analysts.accuracy.runs import largest_errors, transcripts
from ada_verify.game.rules import Game
from ada_verify.mechanisms.registry import built_in


def played(attack, mechanism, game, runs, **params):
    factory = partial(built_in(mechanism, game.board), **params)
    return list(transcripts(attack(game), factory, game, runs=runs, rng=np.random.default_rng(0)))


def last_answers(*arguments, **params):
    return np.array([run.reported[-1] for run in played(*arguments, **params)])


def agrees(sample, expected, bias=0.0):
    """Within four standard errors, and the bias of a formula that is exact only for large n."""
    return abs(sample.mean() - expected) <= 4 * sample.std(ddof=1) / math.sqrt(len(sample)) + bias


def test_reconstruction_errs_by_all_but_the_samples_share_of_the_universe():
    for run in played(named.reconstruction, "empirical", Game(50, 501), 5):
        assert run.reported[-1] == 1
        assert 0 < run.true_values[-1] <= 50 / 500


@pytest.mark.parametrize(("ratio", "runs"), [(1, 30), (10, 8), (42, 3)])
@pytest.mark.slow
def test_wacky_boost_follows_its_curve(ratio, runs):
    # At this n, the least count that passes is two standard deviations high after continuity correction.
    accuracies = last_answers(named.wacky_boost, "empirical", Game(419, 419 * ratio + 1), runs)
    assert agrees(accuracies, bounds.wacky_boost_accuracy(ratio=ratio), bias=0.01)


@pytest.mark.parametrize("sigma", [0.001, 0.02])
def test_the_weighted_majority_gains_what_the_noise_allows(sigma):
    n, k = 1000, 200
    gap = norm.cdf(math.sqrt(k) / (n * math.sqrt(1 / n + 4 * sigma**2))) - 0.5
    assert agrees(
        last_answers(named.weighted_majority, "gaussian", Game(n, k + 1), 60, sigma=sigma), 0.5 + gap
    )


@pytest.mark.parametrize("k", [50, 800])
def test_boosting_gains_root_k_on_rounded_scores_and_root_log_k_on_a_ladder(k):
    n = 2001
    scores = last_answers(named.leaderboard_boosting, "rounded", Game(n, k, leaderboard=True), 12, digits=5)
    assert agrees(scores, norm.cdf(math.sqrt(k / (math.pi * n))))
    ladder = last_answers(named.leaderboard_boosting, "ladder", Game(n, k, leaderboard=True), 12, step=0.005)
    assert 0.4 < (ladder.mean() - 0.5) / math.sqrt(math.log(k) / n) < 0.75


@pytest.mark.slow
def test_feature_selection_overfits_a_plain_holdout_and_not_thresholdout():
    game = Game(4000, 2005, public=2000)
    play = partial(played, named.feature_selection, "thresholdout", game, 6, budget=game.k)
    assert agrees(np.array([run.reported[-1] for run in play(threshold=0, sigma=0)]), 0.632, bias=0.003)
    guarded = play(threshold=0.04, sigma=0.01, noise="gaussian")
    assert np.mean([run.largest_error() for run in guarded]) < 0.06


@pytest.mark.slow
def test_fingerprinting_defeats_noise_in_order_n_squared_rounds():
    def error(n, k):
        runs = played(named.fingerprinting, "gaussian", Game(n, k), 3, sigma=0.05, clip=True)
        return np.mean([run.largest_error() for run in runs])

    assert error(40, 2 * 40**2) > 0.7
    assert error(400, 2 * 40**2) < 0.3


def test_digit_packing_finds_far_more_records_than_it_has_rounds():
    (run,) = played(named.digit_packing, "empirical", Game(1000, 500), 1)
    assert run.largest_error() > 0.97


@pytest.mark.parametrize(("n", "k"), [(1, 3), (4, 5), (33, 18), (1000, 254), (5200, 2048)])
def test_coin_weighing_recovers_every_label(n, k):
    assert last_answers(named.coin_weighing, "empirical", Game(n, k, leaderboard=True), 3).tolist() == [1] * 3


def test_coin_weighing_repeats_a_weighing_that_was_refused():
    class Moody:
        def __init__(self, labels, rng):
            self.labels, self.rounds = labels, 0

        def submit(self, predictions):
            self.rounds += 1
            return None if self.rounds % 3 == 1 else (predictions == self.labels).mean()

    game = Game(100, 90, leaderboard=True)
    errors = largest_errors(named.coin_weighing(game), Moody, game, runs=3, rng=np.random.default_rng(0))
    assert errors.tolist() == [0.5] * 3


def test_memorisation_gains_the_public_share():
    assert last_answers(named.memorisation, "empirical", Game(100, 1, public=30), 1).tolist() == [0.3]
