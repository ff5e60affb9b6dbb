import json
import random

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

import ada_verify
from ada_verify import InputError
from ada_verify.auditing.explore import api
from ada_verify.mechanisms import Gaussian
from ada_verify.strategies import accuracy_analysts

SMALL = {"n": 200, "k": 100, "calls": 8000, "runs": 12}


def explore(target, **options):
    return ada_verify.explore(target, **{**SMALL, **options})


def answering(reply):
    """A mechanism, and a leaderboard, whose answer is reply(sample mean, round, rng)."""

    class Mechanism:
        def __init__(self, sample, rng):
            self.sample, self.rng, self.round = sample, rng, 0

        def answer(self, query):
            self.round += 1
            return reply(query(self.sample).mean(), self.round, self.rng)

        def submit(self, predictions):
            return self.answer(lambda labels: predictions == labels)

    return Mechanism


def test_with_no_hint_exact_answers_give_up_the_sample_in_a_few_lines():
    result = ada_verify.explore("empirical", n=1000, k=500, calls=15_000, runs=4)
    assert result.error > 0.97
    assert result.reported - result.true_value == pytest.approx(result.error)
    assert len(result.analyst.splitlines()) <= 5
    assert result.bound == pytest.approx(0.0704, abs=1e-4)


def test_noise_is_attacked_as_well_as_the_best_known_attack_and_keeps_its_promise():
    result = ada_verify.explore("gaussian", params={"sigma": 0.012}, n=10_000, k=1000, calls=4000, runs=10)
    assert 0.07 < result.error < result.bound


@pytest.mark.parametrize(
    ("reply", "options", "least"),
    [
        pytest.param(lambda mean, _, rng: round(mean, 6), {}, 0.7, id="six decimals"),
        pytest.param(lambda mean, _, rng: round(mean, 1), {}, 0.2, id="one decimal"),
        pytest.param(lambda mean, at, rng: mean if at <= 30 else None, {}, 0.7, id="a quota"),
        pytest.param(lambda mean, _, rng: mean if rng.random() < 0.7 else 1 / 0, {}, 0.85, id="flaky"),
        pytest.param(lambda mean, at, rng: rng.normal(mean + (at == 77), 0.1), {}, 0.9, id="one late round"),
        pytest.param(lambda mean, _, rng: rng.normal(mean, 0.1) if mean else 1, {}, 1, id="one level"),
        pytest.param(lambda mean, _, rng: round(mean, 3), {"leaderboard": True}, 0.5, id="exact scores"),
        pytest.param(lambda mean, _, rng: 1 - mean, {"leaderboard": True}, 0.75, id="loss for accuracy"),
    ],
)
@pytest.mark.slow
def test_the_search_finds_each_kind_of_weakness(reply, options, least):
    assert explore(answering(reply), **options).error >= least


@pytest.mark.parametrize("game", [{"error": "best-min"}, {"error": "best-max", "leaderboard": True}])
def test_a_ladder_without_a_step_is_climbed_and_one_with_a_step_is_not(game):
    assert explore("ladder", params={"step": 1e-9}, **game).error > 0.2
    guarded = explore("ladder", params={"step": 0.1}, **game)
    assert guarded.error < 0.13 < guarded.bound


def test_a_bound_is_shown_only_for_the_game_that_it_covers():
    once = {"attack": "weighted-majority", "calls": None, "runs": 1}
    assert explore("ladder", params={"step": 0.1}, **once).bound is None
    assert explore("gaussian", params={"sigma": 0.1}, public=10, **once).bound is None
    assert explore(Gaussian, params={"sigma": 0.1}, **once).bound > 0
    assert explore(answering(lambda mean, _, rng: mean), **once).promise is None


def test_the_error_is_measured_on_samples_that_the_search_never_saw():
    samples = []

    def factory(sample, rng):
        samples.append(sample.tobytes())
        return Gaussian(sample, rng, 0.05)

    result = explore(factory, population="cube", k=20, calls=2000)
    searched, measured = samples[: result.search_runs], samples[result.search_runs :]
    assert 0 < len(searched) <= 100
    assert len(set(measured)) == result.runs
    assert not set(searched) & set(measured)


@pytest.mark.slow
def test_a_seed_gives_the_same_result_for_any_number_of_jobs_even_with_global_randomness():
    noisy = answering(lambda mean, _, rng: mean + rng.normal(0, 0.02) + random.gauss(0, 0.02))
    assert explore(noisy, calls=2000, runs=40) == explore(noisy, calls=2000, runs=40, jobs=2)
    assert explore(noisy, calls=2000, seed=1).error != explore(noisy, calls=2000).error


@pytest.mark.parametrize("population", ["cube:30", "normal:30", "universe:50", "universe:1000000000000"])
def test_the_search_keeps_to_a_fixed_population(population):
    result = explore("empirical", population=population, k=10, calls=1000, runs=100)
    assert result.population == population
    assert result.error > 0.07


def test_a_mechanism_with_no_error_still_gets_an_analyst_that_asks():
    result = explore("empirical", population="universe:1", k=10, calls=1000)
    assert (result.error, result.answered > 0) == (pytest.approx(0), True)


@pytest.mark.parametrize(("answer", "error"), [(np.nan, 1), (-np.inf, 1), (1e308, 1e100)])
def test_wild_answers_still_give_strict_json(answer, error):
    result = explore(answering(lambda mean, _, rng: answer), k=5, calls=100)
    assert json.loads(json.dumps(result.to_json(), allow_nan=False))["error"] == pytest.approx(error)


def test_a_mechanism_that_never_answers_or_keeps_state_between_runs_is_bad_input():
    with pytest.raises(InputError, match=r"never answered .* it raised ZeroDivisionError"):
        explore(answering(lambda mean, _, rng: 1 / 0), calls=500)
    quota = iter(range(150))
    with pytest.raises(InputError, match="only in early runs"):
        explore(answering(lambda mean, _, rng: mean + 0 * next(quota)), calls=500)


def test_a_sweep_gives_each_value_the_result_that_it_would_have_alone():
    fixed = {"attack": "weighted-majority", "calls": None}
    result = explore("gaussian", sweep={"sigma": np.array([0.001, 0.06])}, **fixed)
    assert result.sweep == tuple(explore("gaussian", params={"sigma": s}, **fixed) for s in (0.001, 0.06))
    assert result.error == result.sweep[0].error > result.sweep[1].error
    assert json.loads(json.dumps(result.to_json()))["sweep"][1]["params"] == {"sigma": 0.06}


def test_a_parameter_called_k_is_swept_apart_from_the_games_k():
    result = explore("splitting", sweep={"param.k": [2, 4]}, attack="wacky-boost", calls=None)
    assert [(point.k, point.answered / point.runs) for point in result.sweep] == [(100, 2), (100, 4)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sweep": {"sigma": [0.1, -1]}}, "sigma must be above 0"),
        ({"sweep": {"n": [10, 0]}}, "n must be a whole number"),
        ({"sweep": {"n": [10], "k": [10]}}, "one name"),
        ({"sweep": {"n": "10,20"}}, "list of values"),
        ({"sweep": {"n": range(1, 10**9)}}, "1 to 100 values"),
        ({"k": None}, "give --k"),
        ({"n": 10**7, "k": 10**6}, "past the limit"),
        ({"runs": 0}, "runs must be"),
        ({"attack": "wacky-boost"}, "use --runs"),
        ({"attack": "wacky", "calls": None}, "did you mean 'wacky-boost'"),
        ({"attack": "reconstruction", "calls": None, "population": "cube"}, "needs a universe"),
        ({"attack": "reconstruction", "calls": None, "leaderboard": True}, "takes predictions"),
        ({"attack": "feature-selection", "calls": None}, "add --public 100"),
        ({"population": "labels"}, "add --leaderboard"),
        ({"population": "universe:0"}, "needs a count"),
        ({"population": "missing.npy"}, "cannot read"),
        ({"population": np.zeros(3)}, "numpy.save"),
        ({"plot": "figure.jpg"}, "must end in"),
        ({"plot": "same.png", "save": "same.png"}, "both name"),
    ],
)
def test_bad_input_is_refused_before_any_work(options, cause, monkeypatch):
    monkeypatch.delattr(api, "Workers")
    with pytest.raises(InputError, match=cause):
        explore("gaussian", params={"sigma": 0.1}, **options)


@settings(max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(accuracy_analysts(n=20, k=6))
def test_explore_plays_a_generated_analyst(analyst):
    result = ada_verify.explore("empirical", n=20, k=6, attack=analyst, runs=2)
    assert result.analyst in str(analyst)
    assert result.answered == result.calls


@pytest.mark.parametrize("population", [None, "universe:1099511627776"])
def test_a_rich_answer_is_explored_on_a_universe_too_large_for_a_table(population):
    found = explore(answering(lambda mean, *_: {"mean": mean, "twice": 2 * mean}), population=population)
    assert found.error > 0.7
