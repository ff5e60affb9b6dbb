"""The guarded holdout. Its noise cannot be seeded, so each statistical check allows 7 standard errors."""

import copy
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from scipy import sparse

from ada_verify import InputError, plan

N = 1000
SCORES = np.linspace(0, 1, N)


@pytest.fixture(scope="module")
def noisy():
    return plan(N, 5, sigma=0.01)


def test_answers_are_the_mean_plus_the_planned_noise():
    k = 2000
    holdout = plan(N, k, sigma=0.05).holdout()
    noise = np.array([holdout.answer(SCORES).value for _ in range(k)]) - 0.5
    assert abs(noise.mean()) < 7 * 0.05 / np.sqrt(k)
    assert noise.std() == pytest.approx(0.05, rel=7 / np.sqrt(2 * k))


def test_the_interval_is_alpha_either_way_within_the_unit_interval(noisy):
    holdout = noisy.holdout()
    value, low, high = holdout.answer(SCORES)
    assert (value - low, high - value) == pytest.approx((noisy.alpha, noisy.alpha))
    assert holdout.answer(np.ones(N)).high == 1
    assert holdout.answer(np.zeros(N)).low == 0


@pytest.mark.parametrize("score", [0, 1])
def test_a_noisy_answer_is_moved_into_the_unit_interval(score):
    holdout = plan(N, 60, sigma=0.05).holdout()
    answers = [holdout.answer(np.full(N, score)) for _ in range(60)]
    assert all(0 <= low <= value <= high <= 1 for value, low, high in answers)
    assert score in {answer.value for answer in answers}


def test_seeding_numpy_does_not_repeat_the_noise(noisy):
    state, answers = np.random.get_state(), set()
    for _ in range(2):
        np.random.seed(0)
        answers.add(noisy.holdout().answer(SCORES))
    np.random.set_state(state)
    assert len(answers) == 2


def test_a_query_is_called_on_the_arrays(noisy):
    features, labels = sparse.csr_array(np.ones((N, 2))), np.arange(N) % 4
    answer = noisy.holdout(features, labels).answer(lambda x, y: x.sum(axis=1) == y)
    assert answer.value == pytest.approx(0.25, abs=0.07)


@pytest.mark.parametrize(
    "form", [list, tuple, np.float32, lambda s: s.astype(object), lambda s: s[:, None], lambda s: s > 0.5]
)
def test_scores_in_their_usual_forms(noisy, form):
    assert noisy.holdout().answer(form(SCORES)).value == pytest.approx(0.5, abs=0.07)


def test_it_refuses_after_k_without_running_the_query(noisy):
    holdout = noisy.holdout(SCORES)
    for _ in range(noisy.k):
        holdout.answer(lambda rows: rows)
    with pytest.raises(InputError, match="all 5 of its answers"):
        holdout.answer(lambda rows: pytest.fail("the query ran"))
    assert holdout.remaining == 0


def test_a_holdout_with_no_guarantee_says_so():
    with pytest.warns(UserWarning, match="guarantees nothing"):
        holdout = plan(N, 10**6).holdout()
    assert holdout.answer(SCORES)[1:] == (0, 1)


def test_threads_that_all_start_within_the_budget_share_one_count(noisy):
    holdout, all_started = noisy.holdout(SCORES), Barrier(8)

    def query(rows):
        all_started.wait(timeout=60)
        return rows

    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(holdout.answer, query) for _ in range(8)]
    refusals = [attempt.exception() for attempt in attempts if attempt.exception()]
    assert [type(refusal) for refusal in refusals] == [InputError] * (8 - noisy.k)
    assert holdout.remaining == 0


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (SCORES[1:], "one score for each of 1,000 rows: numbers or booleans$"),
        (0.93, "one score for each"),
        (np.full(N, "0.5"), "numbers or booleans"),
        (SCORES * 1j, "numbers or booleans"),
        (iter(SCORES), "numbers or booleans"),
        (lambda rows: rows, "no rows to call a query on"),
    ],
)
def test_bad_scores_are_named_and_cost_nothing(noisy, scores, message):
    holdout = noisy.holdout()
    with pytest.raises(InputError, match=message):
        holdout.answer(scores)
    assert holdout.remaining == noisy.k


@pytest.mark.parametrize(
    ("query", "error"),
    [
        (lambda rows: rows / (1 // int(rows[7] > 0.5)), ZeroDivisionError),
        (lambda rows: rows[rows > 0.5], InputError),
        (lambda rows: rows if rows[7] > 0.5 else None, InputError),
        (lambda rows: rows if rows[7] > 0.5 else sys.exit(), SystemExit),
    ],
)
def test_a_query_that_fails_on_the_rows_uses_up_the_holdout(noisy, query, error):
    holdout = noisy.holdout(SCORES)
    with pytest.raises(error, match="gives no more answers"):
        holdout.answer(query)
    assert holdout.remaining == 0
    with pytest.raises(InputError, match="a query failed on its rows"):
        holdout.answer(SCORES)


def test_a_query_with_the_wrong_arguments_is_not_run_and_costs_nothing(noisy):
    holdout = noisy.holdout(SCORES, SCORES)
    with pytest.raises(InputError, match="each of the holdout's 2 arrays"):
        holdout.answer(lambda rows: rows)
    assert holdout.remaining == noisy.k


@pytest.mark.parametrize(
    ("wild", "counted"),
    [(7, 1), (np.inf, 1), (-0.5, 0), (np.nan, 0), (None, 0), ("high", 0), ([1, 2], 0), (1j, 0)],
)
def test_a_wild_score_gets_a_fixed_value_since_a_refusal_would_be_a_free_answer(wild, counted):
    holdout = plan(N, 1).holdout()  # One query uses all the rows, with no noise.
    assert holdout.answer([wild] + [0.5] * (N - 1)).value == pytest.approx((counted + 0.5 * (N - 1)) / N)
    assert holdout.remaining == 0


def test_a_masked_score_counts_as_0():
    assert plan(N, 1).holdout().answer(np.ma.masked_greater(np.arange(N) % 2, 0) + 1).value == 0.5


@pytest.mark.parametrize(
    ("data", "message"),
    [(SCORES[1:], "plan with n=999"), (7, "not int"), ((SCORES, SCORES), r"holdout\(X, y\)")],
)
def test_the_arrays_must_have_the_planned_rows(noisy, data, message):
    with pytest.raises(InputError, match=message):
        noisy.holdout(data)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_the_count_cannot_be_duplicated(noisy, duplicate):
    with pytest.raises(InputError, match="cannot be copied"):
        duplicate(noisy.holdout())


def test_a_forked_copy_does_not_answer(noisy, monkeypatch):
    holdout, child = noisy.holdout(), os.getpid() + 1
    monkeypatch.setattr(os, "getpid", lambda: child)
    with pytest.raises(InputError, match="process that built it"):
        holdout.answer(SCORES)


def test_splitting_uses_each_row_once_and_mixes_sorted_rows():
    split = plan(N, 2)
    assert split.sigma is None
    holdout = split.holdout()
    values = [holdout.answer(SCORES).value for _ in range(2)]
    assert np.mean(values) == pytest.approx(0.5, abs=1e-12)
    assert values == pytest.approx([0.5] * 2, abs=7 * SCORES.std() / np.sqrt(N / 2))


@pytest.mark.parametrize("n", [1, 1320, 10**12])
def test_a_plan_forecasts_a_vault_on_half_of_its_rows(n):
    forecast = plan(n, 1).to_json()["vault"]
    assert forecast["half_width"] == pytest.approx(min(0.5, 2.05 / np.sqrt(max(1, n // 2))), rel=0.05)
    assert (forecast["smallest_gain"] is None) == (n == 1)
