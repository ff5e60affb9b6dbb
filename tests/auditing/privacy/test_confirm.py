"""The test that a violation rests on, against counts that the mechanism itself keeps."""

from types import SimpleNamespace

import numpy as np
import pytest

from ada_verify import InputError
from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Neighbours, PairQuery
from ada_verify.auditing.events.distinguishers import Condition, Distinguisher, Scorecard
from ada_verify.auditing.events.measures import Measure
from ada_verify.auditing.privacy.confirm import PrivacyConfirmation
from ada_verify.auditing.privacy.queries import QueryNeighbourhood
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.tables.columns import parse_column
from ada_verify.auditing.tables.neighbourhood import GivenTables
from ada_verify.auditing.tables.pairs import TablePair, TableRules
from ada_verify.game.rules import Game
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.divergences import epsilon_lower_bound, mu_lower_bound, renyi_lower_bound
from ada_verify.stats.seeds import Purpose

ANSWER = ((1.0, Measure("mean", round=0)),)
QUERIES = QueryNeighbourhood(Game(n=10, k=1, public=2))
ANALYST = StabilityAnalyst(Neighbours(9), (PairQuery(),))
LEVEL = 0.01


def above(threshold):
    return (Condition(ANSWER, above=True, threshold=threshold),)


class Bare(PrivacyConfirmation):
    """The test alone, with nothing to steer it."""

    settled = outlook = described = None

    def _observe(self, tally):
        pass


@pytest.fixture
def confirming(budget_for):
    """Gives a confirmation of a noisy count, and a function that hands over the newest answers."""
    answers = {0: [], 1: []}

    def factory(sample, rng):
        def answer(query):
            count = round(query(sample).sum())
            answers[count].append(count + rng.normal())
            return answers[count][-1]

        return SimpleNamespace(answer=answer)

    def taken():
        first, second = np.array(answers[1]), np.array(answers[0])
        answers.update({0: [], 1: []})
        return first, second

    def start(promise, distinguisher):
        budget = budget_for(factory)
        return Bare(QUERIES, ANALYST, distinguisher, budget, promise, LEVEL, Purpose.CONFIRM), taken

    return start


def outcomes(answers, threshold):
    first, second = answers
    return np.bincount(2 * (first > threshold) + (second > threshold), minlength=4)


@pytest.mark.parametrize("delta", [0, 0.05])
def test_each_run_is_counted_once_by_the_event_that_was_fixed_before_it(confirming, delta):
    distinguisher = Distinguisher(above(0.5), swapped=False, alternatives=above(2.0))
    confirmation, taken = confirming(Promise("epsilon", 1, delta), distinguisher)
    confirmation.extend(600)
    counts = outcomes(taken(), 0.5)
    confirmation._count_next_by(above(1.5), 0.0)
    assert confirmation.evidence.distinguisher == Distinguisher(above(0.5), swapped=False)
    confirmation.extend(1000)
    counts += outcomes(taken(), 1.5)
    assert confirmation.trials == counts.sum() == 800
    assert confirmation.lower_bound() == epsilon_lower_bound(counts, delta=delta, false_alarm=LEVEL) > 0.5
    assert confirmation.detectable() == epsilon_lower_bound([0, 0, 800, 0], delta=delta, false_alarm=LEVEL)


def test_an_event_that_is_likelier_on_the_other_input_shows_nothing(confirming):
    confirmation, _ = confirming(Promise("epsilon", 0), Distinguisher(above(0.5), swapped=True))
    confirmation.extend(600)
    assert (confirmation.lower_bound(), confirmation.violated) == (0, False)


def test_each_run_is_tested_at_the_tangent_that_was_fixed_before_it(confirming):
    distinguisher = Distinguisher(above(0.5), swapped=False, alternatives=above(2.0))
    confirmation, taken = confirming(Promise("mu", 1), distinguisher)
    confirmation.extend(600)
    early = outcomes(taken(), 0.5)
    confirmation._count_next_by(above(1.5), -1.0)
    confirmation.extend(600)
    expected = mu_lower_bound([early, outcomes(taken(), 1.5)], centre=[0.0, -1.0], false_alarm=LEVEL)
    assert 0.5 < confirmation.lower_bound() == expected <= 1


def test_a_second_test_spends_its_own_share_and_sees_only_later_runs(confirming):
    confirmation, taken = confirming(Promise("epsilon", 1), Distinguisher(above(-2.0), swapped=False))
    confirmation.extend(1000)
    taken()
    spare = FalseAlarmBudget(0.004)
    confirmation._add_test(spare, 0.25)
    assert spare.left == pytest.approx(0.003)
    assert confirmation.lower_bound() < 0.1
    confirmation._count_next_by(above(1.5), 0.0)
    confirmation.extend(1000)
    expected = epsilon_lower_bound(outcomes(taken(), 1.5), delta=0, false_alarm=0.001)
    assert confirmation.lower_bound() == expected > 0.5


@pytest.mark.parametrize(("name", "order"), [("kl", 1.0), ("rho", 2.0)])
def test_a_divergence_is_bounded_through_the_scorecard(confirming, name, order):
    card = Scorecard(ANSWER, cuts=(0.5,), scores=(-0.8, 0.8, 0.0), order=order)
    confirmation, taken = confirming(Promise(name, 0.5), Distinguisher(above(0.5), False, scorecard=card))
    for _ in range(2):
        confirmation.extend(1000)
    scores = [np.where(side > 0.5, 0.8, -0.8) for side in taken()]
    expected = renyi_lower_bound(*scores, order=order, score_range=(-0.8, 0.8), false_alarm=LEVEL) / order
    assert 0.1 < confirmation.lower_bound() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("neighbourhood", "pair", "message"),
    [
        (QUERIES, StabilityAnalyst(Neighbours(1), (PairQuery(),)), "not that of a protected record"),
        (
            GivenTables(TableRules((parse_column("x=0..1"),), "add-remove", "array", 0, 9), ()),
            TablePair((), ((1.0,), (1.0,))),
            "not neighbours",
        ),
    ],
)
def test_nothing_is_confirmed_on_inputs_that_are_not_neighbours(neighbourhood, pair, message):
    distinguisher = Distinguisher(above(0.5), swapped=False)
    with pytest.raises(InputError, match=message):
        Rival(neighbourhood, pair, distinguisher, None, Promise("epsilon", 1), LEVEL)


def test_the_code_that_steers_overrides_nothing_that_counts_or_bounds():
    trusted = {"_run", "_present_bound", "_bound_from", "lower_bound", "_add_test", "_count_next_by"}
    assert trusted <= set(dir(PrivacyConfirmation))
    assert trusted.isdisjoint(vars(Rival))
