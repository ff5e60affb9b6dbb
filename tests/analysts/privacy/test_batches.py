"""A mechanism with `answer_many` gets different queries in one call, and each counts towards k."""

import numpy as np
import pytest

from ada_verify import InputError, audit, replay
from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Branch, Neighbours, PairQuery
from ada_verify.analysts.privacy.runs import play
from ada_verify.analysts.privacy.script import Script
from ada_verify.analysts.privacy.starts import in_one_call, repeated
from ada_verify.game.rules import Game
from ada_verify.game.transcripts import ANSWERED, REFUSED

LOW, HIGH = PairQuery(), PairQuery(level=1.0)


class Service:
    """Its budget is two answers, each with half of epsilon 1."""

    def __init__(self, sample, rng, fault=None):
        self.sample, self.rng, self.fault, self.left = sample, rng, fault, 2

    def answer_many(self, queries):
        cost = 1 if self.fault == "charged once" else len(queries)
        if cost > self.left:
            return None
        self.left -= cost
        noise = self.rng.laplace(0, 2, 1 if self.fault == "one draw" else len(queries))
        return list(np.array([query(self.sample).sum() for query in queries]) + noise)

    def answer(self, query):
        answers = self.answer_many([query])
        return answers and answers[0]


@pytest.mark.parametrize(
    ("fault", "k"), [("one draw", 2), pytest.param("charged once", 8, marks=pytest.mark.slow)]
)
def test_a_fault_that_only_a_batch_shows_is_caught_and_replayed(fault, k, tmp_path):
    saved = tmp_path / "found.json"
    (claim,) = audit(Service, params={"fault": fault}, n=20, k=k, epsilon=1, calls=60_000, save=saved).claims
    assert (claim.verdict, "in one call of answer_many" in claim.analyst) == ("violated", True)
    assert replay(saved, target=Service).verdict == "violated"
    with pytest.raises(InputError, match="has no answer_many"):
        replay(saved, target=lambda sample, rng, fault: type("Plain", (), {"answer": len})())


@pytest.mark.slow
@pytest.mark.parametrize("k", [2, 8])
def test_its_twin_passes_and_says_that_batches_were_tried(k):
    (claim,) = audit(Service, n=20, k=k, epsilon=1, calls=30_000).claims
    assert (claim.verdict, "some sent batches" in claim.neighbours) == ("passed", True)


def played(program, k, answer_many):
    """One run on the first sample, of ten records."""

    class Exact:
        def __init__(self, sample, rng):
            self.answer = lambda query: query(sample).sum()
            self.answer_many = lambda queries: answer_many([query(sample).sum() for query in queries])

    script = Script(StabilityAnalyst(Neighbours(0), program), Game(10, k))
    return play(Exact, script, 1, 0, samples=script.samples[:1])


def test_each_query_of_a_batch_is_a_round_and_branches_see_only_earlier_calls():
    batches = []
    branch = Branch("last", 5, LOW, HIGH)
    program = (LOW, *repeated(*in_one_call(branch, times=3)))
    transcripts = played(program, 6, lambda answers: batches.append(answers) or answers)
    assert batches == [[10, 10, 10], [1, 1]]
    assert transcripts.values.ravel().tolist() == [1, 10, 10, 10, 1, 1]
    assert transcripts.usage.calls == 6


@pytest.mark.parametrize(
    ("returned", "marks"),
    [
        (tuple, [ANSWERED] * 2),
        (np.array, [ANSWERED] * 2),
        (iter, [ANSWERED] * 2),
        (lambda answers: None, [REFUSED] * 2),
        (lambda answers: answers[:1], [ANSWERED, REFUSED]),
        (lambda answers: [None, {"mean": answers[1]}], [REFUSED, ANSWERED]),
    ],
)
def test_the_forms_that_a_batch_of_answers_may_take(returned, marks):
    assert played(in_one_call(LOW, HIGH), 2, returned).marks.ravel().tolist() == marks


@pytest.mark.parametrize("returned", [lambda answers: 1 / 0, lambda answers: (1 / 0 for _ in answers)])
def test_an_exception_is_the_outcome_of_every_query_in_the_batch(returned):
    assert played(in_one_call(LOW, HIGH), 2, returned).usage.raised == 2


@pytest.mark.parametrize(
    "returned", [sum, str, lambda answers: dict(enumerate(answers)), lambda answers: answers * 2]
)
def test_a_reply_that_cannot_be_matched_to_the_queries_is_bad_input(returned):
    with pytest.raises(InputError, match="one answer for each"):
        played(in_one_call(LOW, HIGH), 2, returned)
