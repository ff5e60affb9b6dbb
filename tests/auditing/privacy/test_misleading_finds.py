"""What the search must still do when a find misleads it."""

import math

import numpy as np
import pytest

from ada_verify import audit
from ada_verify.auditing.events.distinguishers import Scorecard
from ada_verify.auditing.events.measures import Measure
from ada_verify.auditing.events.scorecards import centred
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.privacy.search import PrivacySearch


def test_a_find_that_always_looks_promising_does_not_end_the_search(monkeypatch):
    race, spent = PrivacySearch.race, []

    def recorded(search, *arguments):
        spent.append(search._call_budget.charged)
        return race(search, *arguments)

    monkeypatch.setattr(PrivacySearch, "race", recorded)
    monkeypatch.setattr(Rival, "outlook", lambda *_: math.inf)
    audit("laplace", n=100, k=1, params={"scale": 0.01}, epsilon=1, calls=200_000)
    assert max(spent) > 5000


def test_the_search_begins_within_the_stage_in_which_a_promise_fades(monkeypatch):
    race, spent = PrivacySearch.race, []

    def recorded(search, *arguments):
        spent.append(search._call_budget.charged)
        return race(search, *arguments)

    def outlook(rival, *_):
        return math.inf if 2500 < rival._call_budget.charged < 5200 else 0.0

    monkeypatch.setattr(PrivacySearch, "race", recorded)
    monkeypatch.setattr(Rival, "outlook", outlook)
    monkeypatch.setattr(Rival, "settled", False)
    audit("laplace", n=100, k=1, params={"scale": 0.01}, epsilon=1, calls=20_000)
    # One stage lasts from about 4,700 calls to 9,400.
    assert any(5200 <= calls < 9000 for calls in spent)


@pytest.mark.parametrize("order", [1.0, 2.5])
def test_centring_finds_the_log_likelihood_ratio_from_shifted_scores(order):
    likelier, other = np.array([5, 4, 1]), np.array([2, 6, 2])
    ratios = np.log(likelier / other)
    shifted = Scorecard(((1.0, Measure("mean")),), (0.0,), tuple(ratios + 0.3), order)
    assert centred(shifted, np.outer(likelier, other).ravel()).scores == pytest.approx(ratios)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_small_divergence_is_estimated_nearly_in_full(seed):
    """Its scorecard is learned on samples that differ in many records."""
    truth = 1 / (2 * 10**2)
    (claim,) = audit("gaussian", n=100, k=1, params={"sigma": 0.1}, kl=truth, calls=400_000, seed=seed).claims
    assert 0.75 * truth < claim.estimate < 1.15 * truth
