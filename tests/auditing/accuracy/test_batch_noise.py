"""A mechanism whose `answer` is sound may still give its noise away through `answer_many`."""

import numpy as np
import pytest

from ada_verify import InputError, audit, explore, replay
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import Ask, Batches, Feature, GridNoise, Remember, Repeat, Vote
from ada_verify.analysts.accuracy.named import digit_packing, weighted_majority
from ada_verify.analysts.accuracy.noise_survey import shapes_cancelling, survey_calls, survey_noise
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnUniverse
from ada_verify.analysts.accuracy.runs import largest_errors, transcripts
from ada_verify.game.rules import Game

N, K, SIGMA = 200, 60, 0.03
GAME = Game(N, K)


def batching(noises, *, largest=K, sigma=SIGMA):
    """The mechanism that adds `noises(rng, size)` to a batch, and refuses one that is too large."""

    class Mechanism:
        def __init__(self, sample, rng):
            self.sample, self.rng = sample, rng

        def answer(self, query):
            return query(self.sample).mean() + self.rng.normal(0, sigma)

        def answer_many(self, queries):
            if len(queries) <= largest:
                return np.array([query(self.sample).mean() for query in queries]) + noises(
                    self.rng, len(queries)
                )
            return None

    return Mechanism


def fresh(rng, size):
    return rng.normal(0, SIGMA, size)


def shared(rng, size):
    return rng.normal(0, SIGMA)


def whole_counts(rng, size):
    return (N * fresh(rng, size)).round() / N


FAULTS = {
    "shared": (batching(shared), [Batches(16, "shared")]),
    "shared in small batches": (batching(shared, largest=5), [Batches(4, "shared")]),
    "none": (batching(lambda rng, size: 0), [Batches(16, "none")]),
    "faint": (batching(lambda rng, size: fresh(rng, size) / 1e9), [Batches(16, "faint")]),
    "whole counts": (batching(whole_counts), [Batches(16), GridNoise(1 / N)]),
    "shared and whole counts": (
        batching(lambda rng, size: shared(rng, size) + whole_counts(rng, size)),
        [Batches(16, "shared"), GridNoise(1 / N)],
    ),
    "seeded in each call": (batching(lambda rng, size: fresh(np.random.default_rng(0), size)), [Batches(16)]),
}


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_of_a_batch_is_recognised_and_used(name):
    factory, expected = FAULTS[name]
    (fit, *_), usage = survey_noise(GAME, OnCube(K), (0,), factory, batches=True)
    assert list(fit.statements[: len(expected)]) == expected
    assert usage.calls <= survey_calls(GAME, batches=True)
    attack = next(shapes_cancelling(fit, GAME))
    # With fresh noise of this size, no analyst is known to reach 0.25.
    assert largest_errors(attack, factory, GAME, runs=3, rng=np.random.default_rng(1)).mean() > 0.5


@pytest.mark.parametrize(
    "factory", [batching(fresh), batching(fresh, largest=0), batching(lambda rng, size: 0, sigma=0)]
)
def test_batches_that_are_no_worse_than_single_queries_are_not_blamed(factory):
    assert [survey_noise(GAME, OnCube(K), (seed,), factory, batches=True)[0] for seed in range(3)] == [[]] * 3


@pytest.mark.parametrize(
    "attack",
    [
        weighted_majority(GAME),
        Attack(OnUniverse(500), weighted_majority(GAME).program),
        digit_packing(GAME, 6),
    ],
)
def test_exact_batches_teach_an_analyst_just_what_exact_answers_do(attack):
    exact = batching(lambda rng, size: 0, sigma=0)
    alone, together = (
        next(transcripts(each, exact, GAME, runs=1, rng=np.random.default_rng(0)))
        for each in (attack, Attack(attack.population, (Batches(7, "none"), *attack.program)))
    )
    assert together.outcomes == alone.outcomes
    assert together.true_values.tolist() == alone.true_values.tolist()


@pytest.mark.parametrize(
    ("noises", "largest", "usage"),
    [(fresh, K, (K, 0, 0)), (fresh, 0, (1, K - 1, 0)), (None, K, (1, 0, K - 1))],
)
def test_each_query_of_a_batch_takes_a_round_whatever_comes_back(noises, largest, usage):
    program = Batches(16, "shared"), Repeat((Ask(Feature()), Remember()), leave=1), Ask(Vote())
    factory = batching(noises, largest=largest)
    (played,) = transcripts(Attack(OnCube(K), program), factory, GAME, runs=1, rng=np.random.default_rng(0))
    assert (played.usage.answered, played.usage.refused, played.usage.raised) == usage


def test_a_leaderboard_takes_no_batches():
    with pytest.raises(ValueError, match="takes no batches"):
        Attack(OnLabels(), (Batches(2),))


@pytest.mark.slow
def test_one_draw_a_batch_is_violated_with_its_story_and_the_repair_passes_the_replay(tmp_path):
    saved = tmp_path / "found.json"
    found = audit(batching(shared), n=N, k=K, alpha=0.4, beta=0.05, save=saved)
    assert found.verdict == "violated"
    assert found.claims[0].analyst.startswith("answer_many shares one draw of the noise over a batch")
    assert replay(saved, target=batching(shared)).verdict == "violated"
    assert replay(saved, target=batching(fresh), calls=400 * K).verdict == "passed"
    with pytest.raises(InputError, match="has no answer_many"):
        replay(saved, target="empirical")


@pytest.mark.slow
def test_explore_names_the_cause_and_the_twin_passes_an_audit():
    found = explore(FAULTS["none"][0], n=N, k=K, calls=40 * K, runs=4)
    assert (found.cause, found.overfitting > 0.6) == ("answer_many adds no noise", True)
    assert audit(batching(fresh), n=N, k=K, alpha=0.4, beta=0.05, calls=1000 * K).verdict == "passed"
