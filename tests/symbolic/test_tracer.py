"""The analyst that the lower bound speaks of is the one that the attack `tracing` runs."""

import numpy as np
import pytest
from ada_verify.symbolic.lower_bound.tracer import N, Z, fingerprint, notes, tau
from ada_verify.symbolic.variables import m, t, u
from finite_model import Model
from flint import fmpq

from ada_verify.analysts.accuracy.named import tracing
from ada_verify.analysts.accuracy.scores import ListedScores
from ada_verify.game.loop import play
from ada_verify.game.rules import Game
from ada_verify.kernel.syntax import first, second

POINTS, ROUNDS, ALPHA = 3, 4, 0.1


def exact(number):
    return fmpq(*float(number).as_integer_ratio())


def played(seed, monkeypatch):
    """Each round's bias and bits, its query's table, and its answer, which may lie outside [0, 1]."""
    coins, tables, answers = [], [], np.random.default_rng(seed).uniform(-0.3, 1.3, ROUNDS)

    def recording(self, mean, fresh_table=ListedScores._fresh_table):
        bits = fresh_table(self, mean)
        coins.append((exact(mean), [*map(exact, bits)]))
        return bits

    class Scripted:
        def __init__(self, sample, rng):
            pass

        def answer(self, query):
            tables.append(query(np.arange(POINTS)))
            return answers[len(tables) - 1]

    with monkeypatch.context() as patch:
        patch.setattr(ListedScores, "_fresh_table", recording)
        attack = tracing(Game(1, ROUNDS), ALPHA, POINTS)
        play(Scripted, attack.population.build(), attack, Game(1, ROUNDS), np.random.default_rng(seed))
    return coins, tables, answers


@pytest.mark.parametrize("seed", range(6))
def test_the_kernels_tracer_asks_what_the_attack_asks(seed, monkeypatch):
    coins, tables, answers = played(seed, monkeypatch)
    values = {
        "Z": lambda j: (coins[int(j)][0], lambda point: coins[int(j)][1][int(point)]),
        "t": lambda j: (None, exact(answers[int(j)])),
        "tau": exact(ALPHA * ROUNDS**0.5),
        "N": fmpq(POINTS),
    }
    asked = fingerprint(first(notes(Z, t, tau, N, m)), second(Z(m)), tau)(u)
    for count, table in enumerate(tables):
        in_kernel = [Model(values | {"m": fmpq(count), "u": fmpq(point)})(asked) for point in range(POINTS)]
        assert in_kernel == [*map(exact, table)]


def test_those_games_drop_some_points_and_keep_others(monkeypatch):
    last = [
        (bit, value)
        for coins, tables, _ in (played(seed, monkeypatch) for seed in range(6))
        for bit, value in zip(coins[-1][1], tables[-1], strict=True)
    ]
    assert (1, 0) in last
    assert (1, 1) in last
