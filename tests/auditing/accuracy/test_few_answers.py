"""Accuracy that was judged on few answers, or on a constant one, is not a pass."""

import math

import pytest

from ada_verify import audit, explore


def answering(reply):
    class Mechanism:
        def __init__(self, sample, rng):
            self.sample, self.rng, self.round = sample, rng, 0

        def answer(self, query):
            self.round += 1
            return reply(self, query(self.sample).mean())

    return Mechanism


QUERIES = {"n": 1000, "k": 40, "alpha": 0.45, "beta": 0.1, "calls": 20_000}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (
            lambda self, mean: mean if self.rng.random() < 0.05 else math.sqrt(-1),
            "of the rounds were answered",
        ),
        (lambda self, mean: mean if self.round in (1, 40) else None, "--min-answers 2"),
        (lambda self, mean: mean if self.sample[0] % 16 == 0 else None, "of the rounds were answered"),
    ],
)
@pytest.mark.slow
def test_accuracy_on_few_answers_is_undecided(reply, reason):
    (claim,) = audit(answering(reply), **QUERIES).claims
    assert claim.verdict == "undecided"
    assert reason in claim.reason


@pytest.mark.slow
def test_a_stated_budget_or_some_refusals_still_pass():
    budgeted = answering(lambda self, mean: round(mean, 2) if self.round <= 3 else None)
    assert audit(budgeted, **QUERIES).verdict == "undecided"
    assert audit(budgeted, min_answers=3, **QUERIES).verdict == "passed"
    moody = answering(lambda self, mean: round(mean, 2) if self.rng.random() < 0.5 else None)
    (claim,) = audit(moody, **QUERIES).claims
    assert claim.verdict == "passed"
    assert claim.claimed < claim.likely_caught < claim.detectable / 2


@pytest.mark.slow
def test_accuracy_of_a_constant_answer_is_undecided():
    (claim,) = audit(answering(lambda self, mean: 0.5), **QUERIES | {"alpha": 0.6}).claims
    assert (claim.verdict, claim.reason[:20]) == ("undecided", "every answer was 0.5")


def test_explore_says_when_its_error_rests_on_few_answers():
    options = {"n": 100, "k": 40, "calls": 2000, "runs": 20}
    rare = explore(answering(lambda self, mean: mean if self.rng.random() < 0.05 else None), **options)
    assert "% of the rounds were answered" in rare.caution
    assert rare.caution in str(rare)
    assert explore("empirical", **options).caution is None
