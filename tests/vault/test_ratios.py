"""The bets on ratios against exact arithmetic, and what the policy gets from them."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from ada_verify.bounds.compiled import rational
from ada_verify.kernel.precision import working_precision
from ada_verify.vault import questions
from ada_verify.vault.account import Account
from ada_verify.vault.forecast import VaultForecast
from ada_verify.vault.questions import Halves
from ada_verify.vault.ratio_policy import paired_stake
from ada_verify.vault.ratios import (
    Bet,
    PairedBets,
    Tallies,
    final_lower_end,
    outranks,
    product_at_least,
    rounded,
    wins,
)


def counted(good, bad, n=2000):
    rows = np.arange(n)
    return Tallies(1.0 * (rows < good), 1.0 * ((good <= rows) & (rows < good + bad)))


def model(opened, kept):
    return Halves("ratio", False, counted(*opened).ratio, counted(*opened), counted(*kept))


@pytest.mark.parametrize("seed", range(3))
def test_a_bet_wins_just_short_of_its_exact_product_and_never_past_it(seed):
    columns, bet = np.random.default_rng(seed).random((4, 60)), Bet(0.9, 0.3, 0.7, 0.2)
    stake, level, rival_stake, rival_level = map(Fraction, bet)
    exact = math.prod(
        1 + stake * (good - level * (good + bad)) - rival_stake * (other - rival_level * (other + worse))
        for good, bad, other, worse in (map(Fraction, row) for row in columns.T)
    )
    with working_precision(128):
        wealth = 1 / arb(fmpq(exact.numerator, exact.denominator))
        results = [
            wins(bet, Tallies(*columns[:2]), Tallies(*columns[2:]), wealth * by) for by in (1, 1 + 1e-11)
        ]
    assert results == [False, True]


def test_a_long_product_is_bounded_from_below_without_overflow():
    with working_precision(128):
        ratio = product_at_least(np.full(300_000, 1.1)) / arb(1.1) ** 300_000
        assert 1 - 1e-9 < ratio < 1


def test_a_bet_that_could_lose_everything_is_an_error_and_not_an_answer():
    with pytest.raises(ArithmeticError, match="needs"):
        wins(Bet(1, 0.5, 1, 0.5), counted(1, 1), counted(1, 1), arb(1))


def test_a_rational_is_rounded_to_the_side_asked_for():
    for third in (fmpq(1, 3), fmpq(1, 10)):
        assert rational(rounded(third, -math.inf)) < third < rational(rounded(third, math.inf))
    assert rounded(fmpq(1, 4), math.inf) == rounded(fmpq(1, 4), -math.inf) == 0.25


@pytest.mark.parametrize(
    ("changed", "shown"),
    [
        ({}, True),
        ({"low": fmpq(69, 100)}, False),
        ({"high": fmpq(1, 2)}, False),
        ({"high": fmpq(3, 5), "stake": 0.2, "rival_stake": 0.8}, False),
        ({"low": fmpq(2, 5), "stake": 0.8, "rival_stake": 0.2, "high": fmpq(9, 10)}, False),
        ({"low": fmpq(1, 10), "stake": 0.2, "rival_stake": 0.8}, False),
        ({"margin": fmpq(3, 10), "low": fmpq(1, 4)}, False),
        ({"margin": fmpq(0), "high": fmpq(1), "stake_above": 0.0}, True),
    ],
)
def test_one_ratio_outranks_another_only_if_every_bet_wins(changed, shown):
    """The ratios are 0.8 and 0.5. Each change but the last makes a bet lose."""
    plan = PairedBets(fmpq(1, 10), fmpq(2, 5), fmpq(7, 10), 0.3, 0.3, 0.3, 0.3)._replace(**changed)
    account = Account.opened(2000, 0.05)
    assert outranks(account, counted(800, 200), counted(500, 500), plan, 0.25) == shown
    assert account.balance == pytest.approx(-math.log(0.05 * (0.25 if shown else 0.75)))
    assert (account.compared, account.shown) == (1, shown)


def test_a_final_end_is_where_the_bet_just_wins():
    level = final_lower_end(Account.opened(2000, 0.05), counted(800, 200), 0.2)
    winnings = 800 * math.log1p(0.2 * (1 - level)) + 200 * math.log1p(-0.2 * level)
    assert 0 < winnings - math.log(20) < 1e-5
    assert final_lower_end(Account.opened(2000, 0.05), counted(1, 200), 0.2) == 0


def test_a_ratio_with_no_surprise_costs_two_bets_and_has_the_forecast_width():
    account, steady = Account.opened(2000, 0.05), model((800, 200), (800, 200))
    forecast = questions.next_half_width(account, steady)
    low, high = questions.measure(account, steady)
    assert account.balance == pytest.approx(math.log(20) - 2 * math.log(1 - 2**-2.5))
    assert (high - low) / 2 == pytest.approx(forecast)
    assert 2 < forecast / (1.96 * math.sqrt(0.16 / 1000)) < 2.3
    assert (account.measured, account.missed) == (1, 0)


@pytest.mark.parametrize(
    ("opened", "kept"), [(1000, 600), (800, 760), (800, 840), (200, 700), (500, 0), (500, 1000)]
)
def test_a_surprise_is_found_from_either_side_and_expected_next_time(opened, kept):
    account, surprising = Account.opened(2000, 0.05), model((opened, 1000 - opened), (kept, 1000 - kept))
    low, high = questions.measure(account, surprising)
    assert low <= kept / 1000 <= high < low + 0.35
    assert (account.missed, account.balance < 25) == (1, True)
    questions.measure(account, surprising)
    assert account.missed == 1


def test_closing_shares_out_no_more_than_the_wealth(monkeypatch):
    spent, settle = [], Account.settle
    monkeypatch.setattr(
        Account, "settle", lambda self, *bet: spent.append(self.balance) or settle(self, *bet)
    )
    questions.close(Account.opened(2000, 0.05), [model((good, 200), (good, 200)) for good in (300, 500, 800)])
    assert (len(spent), np.exp(-np.array(spent)).sum()) == (12, pytest.approx(0.05))


def pairs(n, gain, disagreement, runs):
    for draws in np.random.default_rng(0).random((runs, n)):
        lost = draws < (disagreement - gain) / 2
        yield [
            Halves.of_scores(*np.split(1.0 * right, 2)) for right in (~lost, lost | (draws > disagreement))
        ]


def test_the_screen_loses_few_gains_and_turns_away_most_ties():
    def outcomes(gain):
        for new, old in pairs(1320, gain, 0.13, 150):
            hit = questions.screened_share(Account.opened(660, 0.05), new, old, 0.0)
            asked = (
                questions.is_higher(Account.opened(660, 0.05), new, old, 0.0, each) for each in (0.5, hit)
            )
            yield next(asked), hit is not None and next(asked), hit is None

    plain, screened, _ = np.mean([*outcomes(0.03)], axis=0)
    assert screened > 0.85 * plain > 0.18
    assert np.mean([*outcomes(0)], axis=0)[2] > 0.55


@pytest.mark.parametrize("n", [80, 2000])
def test_the_forecast_gain_is_shown_about_as_often_as_it_says(n):
    forecast = VaultForecast.of(Account.opened(n, 0.05))
    tried = pairs(2 * n, forecast.smallest_gain, max(0.1, forecast.smallest_gain), 150)
    assert (
        0.7
        < np.mean([questions.is_higher(Account.opened(n, 0.05), *pair, 0.0, 0.5) for pair in tried])
        < 0.95
    )
    low, high = Account.opened(n, 0.05).measure(0.9, 1.0 * (np.arange(n) < 0.9 * n))
    assert forecast.half_width > forecast.half_width_at_90 == (high - low) / 2
    assert VaultForecast.of(Account.opened(3, 0.05)).smallest_gain is None


def test_the_stake_on_a_difference_is_the_one_that_needs_the_least_gain():
    outlook, differences = model((800, 1200), (800, 1200)).outlook, np.tile([-0.5, 0.5], 1000)
    stake = paired_stake(outlook, outlook, differences, 0.0, 4.0)
    stakes = np.linspace(0.01, 0.9, 900)
    assert stake == pytest.approx(stakes[np.argmin(4 / (2000 * stakes) + stakes * 0.25 / 2)], rel=0.02)


def test_the_last_balance_is_that_of_one_end_of_an_interval():
    *_, balance = questions.close(Account.opened(2000, 0.05), [model((800, 200), (800, 200))])
    assert balance == pytest.approx(math.log(2 / 0.05))
