from functools import partial

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from ada_verify.analysts.accuracy import named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import (
    Ask,
    Constant,
    Digits,
    Feature,
    If,
    Keep,
    Kept,
    Remember,
    Repeat,
)
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnUniverse
from ada_verify.analysts.accuracy.runs import largest_errors, transcripts
from ada_verify.analysts.accuracy.starts import known_shapes, shapes_ending_early
from ada_verify.analysts.accuracy.variants import AttackMutator, simpler_attacks
from ada_verify.game.rules import Game
from ada_verify.mechanisms import Empirical, Gaussian
from ada_verify.strategies import accuracy_analysts, stability_analysts

ATTACKS = TypeAdapter(Attack)
REPEATABLE = settings(deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck))


def run(attack, factory, game):
    return next(transcripts(attack, factory, game, runs=1, rng=np.random.default_rng(0)))


class Unruly:
    """Gives every kind of outcome, and checks each question against the contract."""

    def __init__(self, sample, rng):
        self.sample, self.rng = sample, rng

    def answer(self, query):
        values = query(self.sample)
        assert values.dtype == float
        assert ((values >= 0) & (values <= 1)).all()
        return self.reply(values.mean())

    def submit(self, predictions):
        assert predictions.shape == self.sample.shape
        assert set(predictions.tolist()) <= {0, 1}
        return self.reply((predictions == self.sample).mean())

    def reply(self, mean):
        return [mean, mean, mean, None, np.nan, -np.inf, 1e308, True, (mean, 2)][self.rng.integers(9)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", [Game(12, 20, 4), Game(12, 20, 4, leaderboard=True), Game(1, 1)])
@settings(REPEATABLE, max_examples=60)
@given(data=st.data())
@pytest.mark.slow
def test_any_analyst_its_mutants_and_its_shrinks_play_print_and_save(game, data):
    attack = data.draw(
        accuracy_analysts(n=game.n, k=game.k, public=game.public, leaderboard=game.leaderboard)
    )
    mutator = AttackMutator(game, known_shapes(game), np.random.default_rng(data.draw(st.integers(0, 99))))
    for variant in [attack, mutator.mutate(attack), *list(simpler_attacks(attack))[:2]]:
        transcript = run(variant, Unruly, game)
        assert transcript.raised == []
        assert ((transcript.true_values >= 0) & (transcript.true_values <= 1 + 1e-12)).all()
        assert str(variant).startswith("population: ")
        assert ATTACKS.validate_json(ATTACKS.dump_json(variant)) == variant


@pytest.mark.parametrize("game", [Game(30, 120, 10), Game(30, 120, 10, leaderboard=True)])
def test_every_true_value_is_the_mean_on_fresh_records(game):
    for attack in known_shapes(game):
        population, rng, means = attack.population.build(), np.random.default_rng(1), []
        fresh = population.draw(300 * game.n, rng)

        class Checked(Empirical):
            def answer(self, query, means=means, fresh=fresh):
                means.append(query(fresh).mean())
                return super().answer(query)

            def submit(self, predictions, means=means, fresh=fresh):
                means.append((np.tile(predictions, 300) == fresh).mean())
                return (predictions == self.sample).mean()

        assert run(attack, Checked, game).true_values == pytest.approx(means, abs=0.03), str(attack)


def test_a_branch_follows_the_answer_and_a_missing_answer_takes_the_other_side():
    program = (Ask(Constant(0.5)), If("excess", ">=", 0.01, (Ask(Constant(1)),), (Ask(Constant(0)),)))

    def second_query(answer):
        class Fixed(Empirical):
            def answer(self, query):
                return answer

        return run(Attack(OnCube(1), program), Fixed, Game(1, 2)).true_values[1]

    assert [second_query(answer) for answer in (0.51, 0.509, None, np.nan)] == [1, 0, 0, 0]


def test_loops_stop_at_their_count_at_the_rounds_to_leave_and_when_they_ask_nothing():
    idle = Repeat((Repeat((Remember(),), times=10**6),), times=10**6)
    program = (
        idle,
        Repeat((Ask(Constant(0)),), times=2),
        Repeat((Ask(Constant(1)),), leave=1),
        Ask(Constant(0.5)),
    )
    assert run(Attack(OnCube(1), program), Empirical, Game(1, 6)).true_values.tolist() == [0, 0, 1, 1, 1, 0.5]


def test_digits_recover_exactly_the_points_in_the_sample():
    samples = []

    def factory(sample, rng):
        samples.append(sample)
        return Empirical(sample, rng)

    attack = Attack(OnUniverse(100), (Repeat((Ask(Digits(10, 16)), Keep()), leave=1), Ask(Kept())))
    transcript = run(attack, factory, Game(40, 11))
    assert (transcript.reported[-1], transcript.true_values[-1]) == (1, len(set(samples[0])) / 100)


def test_shapes_for_a_short_budget_vote_in_its_last_round():
    vote = named.weighted_majority(Game(10, 5))
    hurried = (Repeat((Ask(Feature()), Remember()), leave=16), vote.program[-1])
    assert Attack(vote.population, hurried) in shapes_ending_early(Game(10, 20), 5)


def test_every_chain_of_shrinks_ends():
    for attack in known_shapes(Game(50, 200, 10)):
        for _ in range(100):
            if not (variants := list(simpler_attacks(attack))):
                break
            attack = variants[-1]
        assert variants == []


def test_hypothesis_finds_an_analyst_that_overfits_and_shrinks_it_to_a_few_lines():
    game = Game(60, 40)

    def overfits(attack):
        return largest_errors(attack, Empirical, game, runs=2, rng=np.random.default_rng(0)).min() > 0.6

    found = find(accuracy_analysts(n=60, k=40), overfits, settings=REPEATABLE)
    assert len(found.program_text.splitlines()) <= 5
    noisy = partial(Gaussian, sigma=0.1)
    assert largest_errors(found, noisy, game, runs=20, rng=np.random.default_rng(0)).mean() < 0.4


def test_the_public_stability_strategy_takes_the_same_sizes():
    quick = settings(REPEATABLE, phases=[Phase.generate])
    assert find(stability_analysts(n=3, k=2, public=2), bool, settings=quick).neighbours.position == 2


@pytest.mark.parametrize(
    "build",
    [
        lambda: Attack(OnCube(5), (Ask(Digits()),)),
        lambda: Attack(OnLabels(), (Keep(),)),
        lambda: Attack(OnUniverse(2**40), (Ask(Feature()),)),
        lambda: Attack(OnCube(5), (Remember(),) * 201),
        lambda: Constant(1.5),
        lambda: If("excess", ">=", float("nan"), ()),
        lambda: ATTACKS.validate_json(
            '{"population": {"kind": "cube", "dimension": 1}, "program": [{"kind": "x"}]}'
        ),
        lambda: ATTACKS.validate_json('{"population": {"kind": "labels", "code": 1}, "program": []}'),
    ],
)
def test_a_program_that_could_not_run_cannot_be_built_or_loaded(build):
    with pytest.raises(ValidationError):
        build()


@pytest.mark.slow
def test_a_failing_property_shows_the_program_as_text():
    @REPEATABLE
    @given(accuracy_analysts(n=10, k=5))
    def never_holds(analyst):
        assert analyst.program == ()

    with pytest.raises(AssertionError) as failure:
        never_holds()
    assert "    ask a fresh feature\n" in "\n".join(failure.value.__notes__)
