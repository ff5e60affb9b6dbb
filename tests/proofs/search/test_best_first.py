"""The order in which goals are worked on, and what a faulty tactic can and cannot do."""

import pytest

from ada_verify.kernel.theorem import assume
from ada_verify.proofs.search import best_first
from ada_verify.proofs.search.best_first import BestFirstSearch
from ada_verify.proofs.search.goals import Attempt


def test_a_proof_has_the_goals_claim_and_no_other_hypothesis(goal):
    wanted = goal("log(x) <= x - 1", "x > 0", "y > 5")
    theorem = BestFirstSearch().prove(wanted, 60)
    assert (theorem.conclusion, theorem.hypotheses) == (wanted.claim, wanted.given[:1])


def test_a_second_call_goes_on_where_the_first_stopped(goal):
    search, wanted = BestFirstSearch(), goal("1 + x <= exp(x)")
    results = [search.prove(wanted, 1) for _ in range(60)]
    assert results[0] is None
    assert results[-1].conclusion == wanted.claim


def test_a_goal_that_fails_at_a_sample_gets_no_work(goal):
    search = BestFirstSearch()
    assert search.prove(goal("2 + x <= exp(x)"), 0) is None
    assert search.is_exhausted


def returning(theorem):
    yield from ()
    return theorem


def only(monkeypatch, *tactics):
    monkeypatch.setattr(best_first, "plan", lambda *_: (None, list(enumerate(tactics))))


@pytest.mark.parametrize("returned", ["1 + x <= exp(x)", "x > 0"])
def test_a_tactic_may_not_assume_the_claim_or_prove_another(goal, monkeypatch, returned):
    only(monkeypatch, lambda _: [Attempt(0, returning(assume(goal(returned).claim)))])
    assert BestFirstSearch().prove(goal("1 + x <= exp(x)", "x > 0"), 10) is None


def test_a_tactic_that_crashes_does_not_stop_the_next(goal, monkeypatch):
    tried = []
    only(monkeypatch, lambda _: [1 / 0], lambda each: tried.append(each) or [])
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        BestFirstSearch().prove(goal("1 + x <= exp(x)"), 10)
    assert tried == [goal("1 + x <= exp(x)")]


def test_a_goal_that_needs_itself_is_not_proved(goal, monkeypatch):
    def circular(each):
        return (yield each)

    only(monkeypatch, lambda each: [Attempt(0, circular(each))])
    search = BestFirstSearch()
    assert search.prove(goal("1 + x <= exp(x)"), 10) is None
    assert search.is_exhausted
