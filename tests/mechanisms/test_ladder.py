"""The Ladder's code against the model that `ladder-bound` is proved for, in exact fractions."""

from fractions import Fraction
from math import floor

import numpy as np
import pytest

from ada_verify.mechanisms import Ladder


@pytest.mark.parametrize("runs", [None, 2])
@pytest.mark.parametrize("step", ["1/10", "1/100", "3/100", "7/100", "1/3", "1/300"])
def test_each_answer_is_the_models_also_at_a_tie(step, runs):
    eta, n, rng = Fraction(step), 300, np.random.default_rng(0)
    ladder, level, ties = Ladder(np.arange(n), rng, float(eta), runs=runs), floor(1 / eta) + 2, 0
    for wrong in range(n, -1, -1):
        loss = Fraction(wrong, n)
        answer = np.max(ladder.answer(lambda records, wrong=wrong: (records < wrong).astype(float)))
        new_level = round(answer / eta)
        assert answer == pytest.approx(float(new_level * eta), abs=1e-15)
        if loss < level * eta - eta:
            assert abs(new_level - loss / eta) <= Fraction(1, 2)
            assert new_level < level
        else:
            assert new_level == level
        ties, level = ties + (loss == level * eta - eta), new_level
    assert ties


@pytest.mark.parametrize("n", [1, 7, 1000, 100_003])
def test_a_tie_in_losses_that_floats_cannot_hold_is_a_tie(n):
    for level in range(1, 11):
        ladder = Ladder(np.arange(n), np.random.default_rng(0), 0.1)
        first, second = (ladder.answer(np.full(n, tenths / 10).take) for tenths in (level, level - 1))
        assert first == second
