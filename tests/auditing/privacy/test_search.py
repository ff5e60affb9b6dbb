"""The search proposes good events, keeps to its calls, and sends workers only what they need."""

import pickle
from functools import partial

import pytest

from ada_verify.auditing.privacy.dependence import seen_to_depend
from ada_verify.auditing.privacy.jobs import pair_job
from ada_verify.auditing.privacy.queries import QueryNeighbourhood
from ada_verify.auditing.privacy.search import PrivacySearch
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.tables.columns import parse_column
from ada_verify.auditing.tables.neighbourhood import TableNeighbourhood
from ada_verify.auditing.tables.pairs import TableRules
from ada_verify.game.rules import Game
from ada_verify.mechanisms import Laplace

GAME = Game(n=100, k=1)


@pytest.mark.parametrize(("epsilon", "records_changed"), [(2, 1), (0.25, 5), (0.001, 12)])
def test_a_small_claim_is_studied_on_samples_that_differ_in_more_records(
    budget_for, epsilon, records_changed
):
    search = PrivacySearch(budget_for(None), QueryNeighbourhood(GAME), Promise("epsilon", epsilon))
    assert search.records_changed == records_changed


@pytest.mark.parametrize("epsilon", [1, 0.2])
def test_a_race_forecasts_most_of_the_true_epsilon_within_its_calls(budget_for, epsilon):
    budget = budget_for(partial(Laplace, scale=0.01 / epsilon))
    search = PrivacySearch(budget, QueryNeighbourhood(GAME), Promise("epsilon", epsilon))
    safest, *_ = search.race(30_000, horizon=10**6, leader=None)
    assert 0.6 * epsilon < safest.learned.forecast < epsilon
    assert 20_000 < budget.charged <= 30_000


@pytest.mark.parametrize("weight", [0, 1e-3])
def test_a_dependence_is_seen_only_where_there_is_one(budget_for, weight):
    class Faint:
        def __init__(self, sample, rng):
            self.answer = lambda query: weight * query(sample).mean() + rng.normal()

    budget = budget_for(Faint)
    assert seen_to_depend(budget, QueryNeighbourhood(GAME), 2000) == bool(weight)
    assert budget.charged <= 2000


def test_a_job_on_tables_carries_nothing_of_the_search():
    rules = TableRules((parse_column("x=0..1"),), "add-remove", "array", 0, 10_000)
    neighbourhood = TableNeighbourhood(rules, sample=[((row / 1000,),) for row in range(1000)])
    job = pair_job(neighbourhood, neighbourhood.starting_points(1)[0], repr, 10, (0,))
    assert len(pickle.dumps(job.task)) < 2000
