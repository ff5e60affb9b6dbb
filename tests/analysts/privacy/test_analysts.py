"""Stability analysts: how they play, print and shrink."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from ada_verify import InputError, audit
from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Branch, Loop, Neighbours, PairQuery
from ada_verify.analysts.privacy.printing import program_lines
from ada_verify.analysts.privacy.runs import play
from ada_verify.analysts.privacy.script import Script
from ada_verify.analysts.privacy.starts import Landmarks, fitted
from ada_verify.analysts.privacy.strategies import stability_analysts
from ada_verify.analysts.privacy.variants import AnalystMutator, complexity, simpler_analysts
from ada_verify.auditing.events.distinguishers import Condition, Distinguisher
from ada_verify.auditing.events.forecasts import tally_forecast
from ada_verify.auditing.events.measures import Measure
from ada_verify.auditing.events.resolution import coarsened
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.schedule import cap_for, open_calls
from ada_verify.game.rules import Game
from ada_verify.game.transcripts import decimals_for
from ada_verify.mechanisms import Empirical

GAME = Game(n=20, k=6, public=4)
some = settings(max_examples=60, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])


@some
@given(st.data(), st.booleans())
def test_mutants_keep_to_the_rules_of_the_game(data, leaderboard):
    game = Game(20, 6, 4, leaderboard)
    mutator = AnalystMutator(
        game,
        Landmarks(),
        np.random.default_rng(data.draw(st.integers(0, 99))),
        hostile=False,
        batches=not leaderboard,
    )
    analyst = data.draw(stability_analysts(game))
    for _ in range(5):
        script = Script(analyst := mutator.mutate(analyst), game)
        (position,) = np.flatnonzero(script.samples[0] != script.samples[1])
        assert position >= game.public
        assert 1 <= len(script.rounds) == analyst.length(game.k) <= game.k
        assert not script.batch_sizes or sum(size or 1 for size in script.batch_sizes) == len(script.rounds)
        for question in (script.question(ask, 0) for ask in analyst.asks):
            values = question if leaderboard else question(np.concatenate(script.samples))
            assert 0 <= values.min() <= values.max() <= 1


@some
@given(stability_analysts(GAME, hostile=True))
def test_the_batched_and_plain_forms_see_the_same(analyst):
    script = Script(analyst, GAME)
    batched, plain = play(Empirical, script, 2, 0), play(lambda *given: Empirical(*given), script, 2, 0)
    for field in ("values", "marks", "asked"):
        np.testing.assert_array_equal(getattr(batched, field), getattr(plain, field))


@some
@given(stability_analysts(GAME, hostile=True))
def test_an_analyst_survives_saving_and_shrinks_to_one_query(analyst):
    adapter = TypeAdapter(StabilityAnalyst)
    assert adapter.validate_json(adapter.dump_json(analyst), strict=True) == analyst
    assert fitted(analyst, GAME).rounds(GAME.k) == analyst.rounds(GAME.k)
    while simpler := simpler_analysts(analyst, GAME):
        assert complexity(simpler[0], GAME) < complexity(analyst, GAME)
        analyst = simpler[0]
    assert complexity(analyst, GAME) == (1, 1, 0)


def test_a_branch_follows_the_answers_and_prints_as_it_plays():
    game, high = Game(n=10, k=3), PairQuery(level=1.0)
    analyst = StabilityAnalyst(Neighbours(3), (Loop((Branch("last", 0.05, high, PairQuery()),)),))
    assert play(Empirical, Script(analyst, game), 1, 0).values[:, :, 0].tolist() == [[0.1, 1, 1], [0, 0, 0]]
    assert program_lines(analyst.neighbours, analyst.program, game) == [
        "q1 = 1 on A, 0 on B, 1 on the others",
        "q2 = 1 on A, 0 on B, 0 on the others",
        "repeat for the remaining rounds:",
        "    if the last answer > 0.05:",
        "        ask q1",
        "    else:",
        "        ask q2",
    ]


@pytest.mark.parametrize("n", [100, 10_000, 10_000_000])
def test_coarsening_hides_low_bits_and_keeps_one_record(n):
    counts = np.random.default_rng(0).integers(n, size=5000)
    for unit in (1 / n, 1, n / 7):
        exact = coarsened(counts * unit, decimals_for(n))
        assert (exact == coarsened(np.nextafter(counts * unit, np.inf), decimals_for(n))).mean() > 0.999
        assert (exact < coarsened((counts + 1) * unit, decimals_for(n))).all()


def test_an_integer_too_large_for_a_float_is_an_outcome():
    def factory(sample, rng):
        return SimpleNamespace(answer=lambda query: 10**400 * int(query(sample).any()))

    assert audit(factory, n=10, k=1, epsilon=1).verdict == "violated"


class Careless:
    batched = True

    def __init__(self, sample, rng, answer, runs=None):
        self.answer = partial(answer, sample, rng, runs)


def _redraws_for_some_data(sample, rng, runs, query):
    return rng.random((1 + int(query(sample).any()), runs))[0]


@pytest.mark.parametrize(
    ("answer", "message"), [(_redraws_for_some_data, "depending on the data"), (lambda *_: 0.5, "shape")]
)
def test_a_batch_whose_runs_are_not_its_own_is_refused(answer, message):
    with pytest.raises(InputError, match=message):
        audit(Careless, n=10, k=1, params={"answer": answer}, epsilon=1, calls=2000)


@pytest.mark.parametrize("centre", [-0.2, 0.3, 1.0])
def test_the_forecast_of_mu_allows_for_a_badly_guessed_tangent(centre):
    event = (Condition(((1.0, Measure("mean")),), above=True, threshold=0.0),)
    distinguisher, promise = Distinguisher(event, swapped=False, centre=centre), Promise("mu", 1)
    tally = np.array([19, 0, 41, 40]) * 10**7
    assert tally_forecast(distinguisher, promise, tally, 0.0) == pytest.approx(
        distinguisher.lower_bound(promise, tally, 0.01), rel=0.01
    )


def test_any_open_phase_has_a_cap_that_repeats_it():
    assert all(open_calls(cap_for(calls)) == calls for calls in range(200))
