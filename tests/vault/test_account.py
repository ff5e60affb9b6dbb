"""The vault's arithmetic, against reference values and against mpmath."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from ada_verify.bounds import vault as formulas
from ada_verify.bounds.compiled import compiled, rational
from ada_verify.vault import account as _account
from ada_verify.vault.account import Account, exact_mean, stated_interval


def correct(count, n=5000):
    return 1.0 * (np.arange(n) < count)


def test_a_worked_example():
    account = Account.opened(5000, 0.05)
    assert account.cells(0.9) == pytest.approx((0.9, 0.0062309), abs=1e-7)
    assert (*account.measure(0.9, correct(4481)), account.balance) == pytest.approx(
        (0.88199, 0.91666, 3.432), abs=1e-5
    )
    assert account.better(correct(120) - correct(30)[::-1], correct(104), correct(33)[::-1], 0.0)
    assert account.balance == pytest.approx(4.12514, abs=1e-5)
    stated = account.measure(0.918, correct(4552))
    assert (*stated, account.balance, account.offset) == pytest.approx(
        (0.88134, 0.92546, 6.87167, -0.006687), abs=1e-5
    )
    assert account.close([correct(4552)]) == [pytest.approx((0.89386, 0.92528), abs=1e-5)]


@pytest.mark.parametrize(("wins", "shown"), [(54, False), (55, True)])
def test_a_bet_wins_just_where_its_winnings_reach_the_need(wins, shown):
    need = math.log(40)
    stake = math.sqrt(2 * need / 151)
    assert (wins * math.log1p(stake) + 29 * math.log1p(-stake) >= need) == shown
    gains = correct(120) - correct(30)[::-1]
    assert Account.opened(5000, 0.05).better(gains, correct(wins), correct(29)[::-1], 0.0) == shown


def divergence(a, p):
    return sum(x * mpmath.log(x / y) for x, y in ((a, p), (1 - a, 1 - p)) if x)


@settings(max_examples=150, deadline=None)
@given(st.integers(1, 10**7), st.fractions(0, 1, max_denominator=10**6), st.floats(0.01, 700))
def test_each_end_is_on_the_safe_side_of_the_exact_one_and_close_to_it(n, edge, balance):
    exact = fmpq(edge.numerator, edge.denominator)
    low, high = stated_interval(n, exact, exact, balance)
    with mpmath.workdps(60):
        a = mpmath.mpf(edge.numerator) / edge.denominator
        for end, inward in ((mpmath.mpf(low), 1e-8), (mpmath.mpf(high), -1e-8)):
            assert end in (0, 1) or n * divergence(a, end) >= balance
            assert abs(end - a) <= 1e-8 or n * divergence(a, end + inward) < balance


def test_an_end_that_floats_get_wrong_is_not_stated(monkeypatch):
    search = _account._end_at_divergence
    monkeypatch.setattr(_account, "_end_at_divergence", lambda *arguments: search(*arguments) + 1e-7)
    assert stated_interval(1000, fmpq(1, 2), fmpq(1, 2), 3.0) == (0, 1)


@given(st.floats(0, 700), st.floats(1e-300, 1))
def test_a_balance_is_rounded_up(balance, share):
    with mpmath.workdps(60):
        assert 0 <= _account._after_paying(balance, rational(share)) - (balance - mpmath.log(share)) < 1e-12


@given(st.lists(st.floats(0, 1), min_size=1))
def test_a_mean_is_exact(scores):
    assert str(exact_mean(np.array(scores))) == str(sum(map(Fraction, scores)) / len(scores))


def test_a_mean_on_an_edge_is_in_the_upper_cell():
    cell_of, cells = compiled(formulas.cell_of), {"guess": 0.1, "radius": 0.003}
    edge = compiled(formulas.lower_edge)(cell=-7, **cells)
    assert [cell_of(mean=edge - gap, **cells) for gap in (0, fmpq(1, 10**40))] == [-7, -8]


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("upper_edge", {"cell": -2, "guess": 0.3, "radius": 0.01}),
        ("chernoff_tail", {"n": 50, "edge": 0.7, "end": 0.6, "tilt": 0.4}),
        ("log_gain", {"difference": -0.5, "margin": -0.1, "stake": 0.3}),
        ("rounded_down", {"mean": 0.77, "grid": 8}),
    ],
)
def test_a_compiled_formula_agrees_with_the_kernels_enclosure(name, point):
    formula = getattr(formulas, name)
    assert arb(compiled(formula)(**point)).overlaps(formula.enclose(**point))


def test_a_policy_outside_the_theorem_is_an_error_and_not_an_answer(monkeypatch):
    monkeypatch.setattr(_account, "LARGEST_LOSS", 1.0)
    with pytest.raises(ArithmeticError, match="needs"):
        Account.opened(2, 0.05).better(np.zeros(2), np.ones(2), np.zeros(2), 0.0)
