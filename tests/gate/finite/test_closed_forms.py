from itertools import product

import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq

from ada_verify.gate.finite import distributions as laws
from ada_verify.gate.finite.boosting import chance_of_gap, expected_holdout_accuracy
from ada_verify.gate.finite.closed_forms import NoisyCoins
from ada_verify.gate.finite.numbers import PRECISION_BITS, normal_quantile

HALF = fmpq(1, 2)


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(PRECISION_BITS):
        yield


@pytest.mark.parametrize(("n", "d"), [(4, 3), (8, 2)])
def test_wacky_boost_agrees_with_every_table_of_agreements(n, d):
    tables = np.array(list(product([0, 1], repeat=n * d))).reshape(-1, d, n)
    kept = tables.mean(axis=2, keepdims=True) >= 0.5 + n**-0.5
    votes = np.sign((kept * (2 * tables - 1)).sum(axis=1))
    assert float(expected_holdout_accuracy(n, d)) == pytest.approx((1 + votes.mean()) / 2, abs=1e-12)


def test_wacky_boost_with_many_features_agrees_with_a_simulation():
    rng, n, d, runs = np.random.default_rng(0), 25, 300, 40_000
    agreements = rng.binomial(n, 0.5, size=(runs, d))
    on_one_record = 2 * (rng.random((runs, d)) < agreements / n) - 1
    votes = np.sign(((agreements >= 18) * on_one_record).sum(axis=1))
    assert float(expected_holdout_accuracy(n, d)) == pytest.approx((1 + votes.mean()) / 2, abs=0.008)


def test_on_two_records_no_number_of_features_helps():
    assert chance_of_gap(2, 1, fmpq(49, 100)) == chance_of_gap(2, 1000, fmpq(49, 100)) == HALF
    assert chance_of_gap(4, 1, fmpq(49, 100)) == fmpq(1, 16) + fmpq(15, 16) * fmpq(1, 8)


def test_noisy_coins_agree_with_a_simulation():
    rng, runs = np.random.default_rng(0), 1_000_000
    gaps = rng.binomial(3, 0.3, runs) / 3 - 0.3
    excess = gaps + rng.normal(0, 0.4, runs)
    error, picked = arb(np.quantile(abs(excess), 0.8)), np.sign(excess) * gaps
    game = NoisyCoins(3, fmpq(3, 10), fmpq(2, 5))
    assert float(game.chance_of_error(error)) == pytest.approx(0.2, abs=0.002)
    again = abs(gaps + rng.normal(0, 0.4, runs))
    twice = np.mean(np.maximum(abs(excess), again) > float(error))
    assert float(game.chance_of_error(error, repeats=2)) == pytest.approx(twice, abs=0.002)
    assert float(game.mean_of_gap()) == pytest.approx(picked.mean(), abs=0.002)
    moment = game.mean_of_gap(lambda gap: arb(2 * gap).exp())
    assert float(moment) == pytest.approx(np.exp(2 * picked).mean(), abs=0.004)


def test_one_bit_has_its_limit_as_mu_vanishes():
    mu = fmpq(1, 10**6)
    gap = NoisyCoins(1, HALF, 1 / mu).mean_of_gap()
    assert float(gap / mu) == pytest.approx(float(mpmath.npdf(0) / 2), rel=1e-8)


def test_the_gaussian_separation_of_two_coins():
    found = laws.gaussian_separation(laws.coin(fmpq(3, 4)), laws.coin(fmpq(1, 4)))
    assert found.overlaps(2 * normal_quantile(fmpq(3, 4)))
    assert float(found) == pytest.approx(1.3489795)


def test_a_law_on_sequences_splits_into_its_first_entry_and_the_rest():
    first, rest = laws.split({(0, 0): fmpq(1, 8), (0, 1): fmpq(3, 8), (1,): HALF})
    assert first == {0: HALF, 1: HALF}
    assert rest == {0: {(0,): fmpq(1, 4), (1,): fmpq(3, 4)}, 1: {(): 1}}
