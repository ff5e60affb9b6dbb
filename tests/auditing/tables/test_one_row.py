"""One row of many numbers: patterns in which some rise and others fall, raced at a larger distance."""

import numpy as np
import pytest
from specimens.table_faults import ONE_ROW, sparse_vector

from ada_verify import audit
from ada_verify.auditing.confirmation import Confirmation


@pytest.mark.slow
def test_sparse_vector_that_never_halts_is_caught_and_the_correct_one_passes():
    # The time is only there to lift the default limit, which a busy machine could reach.
    assert (
        audit(sparse_vector, params={"variant": 6}, **ONE_ROW, epsilon=0.1, seconds=3600).verdict
        == "violated"
    )
    assert (
        audit(sparse_vector, params={"variant": 1}, **ONE_ROW, epsilon=0.1, calls=15_000).verdict == "passed"
    )


def test_noise_that_all_columns_share_shows_in_a_crossing():
    def shared(data, rng):
        return data.sum(axis=0) + rng.laplace(0, 50) + rng.laplace(0, 0.1, 10)

    (claim,) = audit(shared, **ONE_ROW | {"rows": "1..5"}, epsilon=1, calls=5000).claims
    assert claim.verdict == "violated"


def reject_far_numbers(data):
    if np.abs(data - 0.5).max() > 0.5:
        raise ValueError("out of range")
    return data


@pytest.mark.parametrize(
    ("guard", "amplified"),
    [(lambda data: data, True), (lambda data: data.clip(0, 1), False), (reject_far_numbers, False)],
)
def test_only_the_search_goes_beyond_the_columns_and_only_if_that_shows_more(monkeypatch, guard, amplified):
    far, confirming, extend = {False: [], True: []}, [False], Confirmation.extend

    def watched(self, calls):
        confirming[0] = True
        try:
            extend(self, calls)
        finally:
            confirming[0] = False

    def total(data, rng):
        far[confirming[0]].append(np.abs(data - 0.5).max() > 0.5)
        return guard(data).sum() + rng.laplace(0, 100)

    monkeypatch.setattr(Confirmation, "extend", watched)
    assert audit(total, **ONE_ROW, epsilon=0.1, calls=1500).verdict == "passed"
    assert set(far[True]) == {False}
    # The trial of amplification alone makes 80 such calls.
    assert (sum(far[False]) > 80) == amplified
