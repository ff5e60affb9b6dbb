"""The mechanism that the claim on multiplicative weights speaks of is the built-in one."""

from itertools import pairwise

import numpy as np
import pytest
from ada_verify.symbolic.definitions import centre
from ada_verify.symbolic.probability.uniform_points import N
from ada_verify.symbolic.weights.correcting import MODEL, REFUSAL, guess, learn, left, level, replies, restart
from ada_verify.symbolic.weights.model import LEVEL, UNIFORM, model_mean, point, sample_mean, tilted
from finite_model import Model
from flint import arb

from ada_verify.kernel.syntax import certain
from ada_verify.kernel.terms import substitute, variable
from ada_verify.mechanisms import MultiplicativeWeights

SIZE, ACCURACY, ROUNDS = 3, 0.2, 8
SAMPLE = np.array([0, 0, 0, 0, 0, 0, 0, 1, 2, 0])


class FixedNoise:
    """Every draw is its scale times the same standard value, which the test sets for each round."""

    standard = 0.3

    def laplace(self, centre, scale, size):
        return centre + scale * self.standard


def in_kernel(law):
    """That law of `correcting`, for multiplicative weights, when every standard draw is z."""
    values = {
        guess: model_mean(point, N),
        learn: tilted(point, N, variable("a")),
        centre: sample_mean,
        level: LEVEL,
    }
    return substitute(law, values, {MODEL: UNIFORM.sort})


def fixed(scale):
    return certain(scale * variable("z"))


def both_runs(seed):
    """For each round, the kernel's answer and state, beside the built-in's."""
    rng, noise = np.random.default_rng(seed), FixedNoise()
    mechanism = MultiplicativeWeights(SAMPLE, noise, 400.0, 0.01, ACCURACY, SIZE)
    mechanism.corrections_left = 3
    values = {"a": ACCURACY, "b": mechanism.scale, "C": 3, "N": SIZE, "n": len(SAMPLE), "z": noise.standard}
    values = {name: arb(value) for name, value in values.items()}
    values |= {"point": lambda u: int(float(u)), "S": lambda i: int(SAMPLE[int(float(i))])}
    ((current, _),) = Model(values)(in_kernel(restart(left, UNIFORM, fixed)))
    for _ in range(ROUNDS):
        table, noise.standard = rng.random(SIZE), rng.laplace()
        asked = {"q": [*map(arb, table)].__getitem__, "s": current, "z": arb(noise.standard)}
        ((((threshold, (count, logs)), answer), _),) = Model(values | asked)(in_kernel(replies(fixed)))
        logs = [logs(record) for record in range(SIZE)]
        current = threshold, (count, logs.__getitem__)
        weights = np.exp([*map(float, logs)])
        proved = float(answer), float(threshold), float(count), *weights / weights.sum()
        yield (
            proved,
            (
                mechanism.answer(table.__getitem__),
                mechanism.noisy_threshold,
                mechanism.corrections_left,
                *mechanism.model,
            ),
        )


@pytest.mark.parametrize("seed", range(5))
def test_the_kernels_mechanism_answers_and_learns_as_the_built_in_does(seed):
    for proved, built_in in both_runs(seed):
        if built_in[0] is None:
            assert proved[0] == REFUSAL
        else:
            assert proved == pytest.approx(built_in, rel=1e-9)


def test_those_runs_correct_keep_quiet_and_refuse():
    runs = [[built_in for _, built_in in both_runs(seed)] for seed in range(5)]
    spent = {
        earlier[2] - later[2] for run in runs for earlier, later in pairwise(run) if later[0] is not None
    }
    assert spent == {0, 1}
    assert any(built_in[0] is None for run in runs for built_in in run)
