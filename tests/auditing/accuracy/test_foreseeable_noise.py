"""Noise that can be foreseen is learned and cancelled, and fresh noise is not mistaken for it."""

from functools import partial

import numpy as np
import pytest

from ada_verify import audit, explore, replay
from ada_verify.analysts.accuracy.grammar import GridNoise, KnownNoise, RepeatingNoise, SteadyNoise
from ada_verify.analysts.accuracy.noise_survey import shapes_cancelling, survey_noise
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels
from ada_verify.analysts.accuracy.runs import largest_errors, transcripts
from ada_verify.game.rules import Game
from ada_verify.mechanisms import Empirical, Gaussian, Laplace, Rounded, Splitting, naive

N, K, SIGMA = 200, 60, 0.03


def adding(noises, *, clip=False, budget=K, shown=float):
    """The mechanism, or the leaderboard, that adds `noises(rng)[round]` to each exact answer."""

    class Mechanism:
        def __init__(self, sample, rng):
            self.sample, self.noises = sample, iter(noises(rng)[:budget])

        def answer(self, query):
            return self.noisy(query(self.sample).mean())

        def submit(self, predictions):
            is_brier = predictions.dtype.kind == "f"
            return self.noisy(
                ((predictions - self.sample) ** 2 if is_brier else predictions == self.sample).mean()
            )

        def noisy(self, exact):
            if (noise := next(self.noises, None)) is None:
                return None
            return np.clip(exact + noise, 0, 1) if clip else shown(exact + noise)

    return Mechanism


def fresh(rng, count=K):
    return rng.normal(0, SIGMA, count)


def reused(rng):
    return fresh(rng, 1).repeat(K)


def cyclic(rng):
    return np.resize(fresh(rng, 7), K)


def whole_counts(rng, n=N):
    return (n * fresh(rng)).round() / n


FAULTS = {
    "reused": (adding(reused), RepeatingNoise(period=1)),
    "reused and clipped": (adding(reused, clip=True), RepeatingNoise(period=1)),
    "reused within a budget": (adding(reused, budget=45), RepeatingNoise(period=1)),
    "cyclic": (adding(cyclic), RepeatingNoise(period=7)),
    "held": (adding(lambda rng: fresh(rng).repeat(10)[3:]), RepeatingNoise(hold=10, shift=3)),
    "redrawn at random": (
        adding(lambda rng: fresh(rng, K + 1)[(rng.random(K) < 0.08).cumsum()]),
        SteadyNoise(1e-13, on_demand=True),
    ),
    "seeded": (partial(naive.FixedSeed, sigma=SIGMA), KnownNoise),
    "whole counts": (partial(naive.WholeCounts, sigma=SIGMA), GridNoise(1 / N)),
    "rounded": (adding(lambda rng: fresh(rng).round(4)), GridNoise(1e-4)),
    "whole counts and rounded": (
        adding(whole_counts, shown=lambda answer: round(answer, 11)),
        GridNoise(1 / N),
    ),
    "reused and rounded": (adding(reused, shown=lambda answer: round(answer, 10)), RepeatingNoise(period=1)),
    "reused and whole counts": (
        adding(lambda rng: reused(rng) + whole_counts(rng)),
        (RepeatingNoise, GridNoise),
    ),
    "cyclic and whole counts": (
        adding(lambda rng: cyclic(rng) + whole_counts(rng)),
        (RepeatingNoise, GridNoise),
    ),
    "seeded and whole counts": (
        adding(lambda rng: fresh(np.random.default_rng(0)) + whole_counts(rng)),
        (KnownNoise, GridNoise),
    ),
}


def best_fit_and_error(factory, game, population):
    (fit, *_), _ = survey_noise(game, population, (0,), factory)
    shape = next(shapes_cancelling(fit, game))
    found = fit.statements[0] if len(fit.statements) == 1 else tuple(map(type, fit.statements))
    return found, largest_errors(shape, factory, game, runs=3, rng=np.random.default_rng(1)).mean()


@pytest.mark.parametrize("name", FAULTS)
def test_each_kind_is_recognised_and_cancelled(name):
    factory, expected = FAULTS[name]
    found, error = best_fit_and_error(factory, Game(N, K), OnCube(K))
    assert isinstance(found, expected) if isinstance(expected, type) else found == expected
    assert error > 0.6  # With fresh noise of this size, no analyst is known to reach 0.25.


def test_noise_that_drifts_is_measured_on_both_sides_of_each_query():
    drifting = adding(lambda rng: rng.normal(0, SIGMA) + rng.normal(0, 1e-3) * np.arange(K))
    found, error = best_fit_and_error(drifting, Game(N, K), OnCube(K))
    assert isinstance(found, SteadyNoise)
    assert error > 0.5


def test_on_a_leaderboard_the_labels_are_solved_through_cyclic_noise():
    game = Game(100, K, leaderboard=True)
    assert best_fit_and_error(adding(cyclic), game, OnLabels()) == (
        RepeatingNoise(period=7),
        pytest.approx(0.5, abs=0.06),
    )


@pytest.mark.parametrize(
    ("factory", "expected"),
    [
        (adding(whole_counts), GridNoise(1 / N)),
        (adding(lambda rng: reused(rng) + whole_counts(rng)), (RepeatingNoise, GridNoise)),
        (adding(reused, shown=lambda score: round(score, 5)), RepeatingNoise(period=1)),
    ],
)
def test_on_a_brier_board_the_labels_are_decoded_through_the_noise(factory, expected):
    game = Game(N, K, leaderboard=True, score="brier")
    assert best_fit_and_error(factory, game, OnLabels()) == (expected, pytest.approx(0.5, abs=0.07))


def test_on_an_accuracy_board_only_a_grid_of_several_rows_is_a_fault():
    game = Game(N, K, leaderboard=True)
    assert survey_noise(game, OnLabels(), (0,), adding(whole_counts))[0] == []
    coarse = adding(
        lambda rng: np.append(rng.integers(-1, 2, K - 1), 0) * 40 / N
    )  # The last answer is exact.
    (fit, *_), _ = survey_noise(game, OnLabels(), (0,), coarse)
    assert fit.step == pytest.approx(40 / N)
    # One series of 31 weighings fits in the rounds. It tells 80 labels of the 200, which is worth 0.2.
    runs = transcripts(next(shapes_cancelling(fit, game)), coarse, game, runs=8, rng=np.random.default_rng(0))
    assert np.mean([run.errors()[-1] for run in runs]) == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize(
    "factory",
    [
        Empirical,
        partial(Gaussian, sigma=SIGMA),
        partial(Laplace, scale=SIGMA),
        partial(Rounded, digits=3),
        partial(Splitting, k=K),
        adding(lambda rng: fresh(rng) * np.inf),
    ],
)
def test_nothing_is_foreseen_where_nothing_can_be(factory):
    assert [survey_noise(Game(N, K), OnCube(K), (seed,), factory)[0] for seed in range(3)] == [[]] * 3


def test_explore_names_the_cause_and_its_saved_analyst_needs_the_same_seed(tmp_path):
    options = {"params": {"sigma": SIGMA}, "n": N, "k": K, "calls": 20 * K, "runs": 4}
    found = explore(naive.FixedSeed, **options, save=tmp_path / "found.json")
    assert found.overfitting > 0.6
    assert "cause       every run has the same noise, as from a fixed seed" in str(found)
    assert replay(tmp_path / "found.json", target=naive.FixedSeed).error > 0.6
    assert replay(tmp_path / "found.json", target="gaussian").error < 0.25


@pytest.mark.parametrize(
    ("target", "noise"),
    [("empirical", 0), (adding(lambda rng: np.full(K, 0.001)), 0.001)],
    ids=["exact", "biased"],
)
def test_the_error_is_split_into_overfitting_and_noise(target, noise):
    result = explore(target, n=N, k=K, attack="weighted-majority", runs=10)
    assert result.noise == pytest.approx(noise, abs=1e-12)
    assert result.overfitting > 0.1
    assert result.overfitting + result.noise == pytest.approx(result.error)


def test_an_audit_catches_one_draw_and_says_why():
    result = audit(naive.OneDraw, params={"sigma": SIGMA}, n=N, k=K, alpha=0.4, beta=0.05)
    assert result.verdict == "violated"
    assert result.claims[0].analyst.startswith("one draw of the noise serves every answer")


@pytest.mark.slow
def test_a_claim_that_is_far_from_failing_passes_on_part_of_the_budget():
    """A large n makes the default budget small: it is 20,000 calls here."""
    result = audit("gaussian", params={"sigma": SIGMA}, n=100_000, k=6, alpha=0.3, beta=0.3)
    assert result.verdict == "passed"
    assert result.calls < 5000
