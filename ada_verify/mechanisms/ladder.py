"""The Ladder (Blum and Hardt 2015)."""

import numpy as np

from ada_verify.game.contract import QueryFunction, Records
from ada_verify.mechanisms._parameters import positive
from ada_verify.mechanisms._runs import PerRun, choose, mean, release

# A loss that beats the best by exactly one step must not move the Ladder, yet in floating point 0.2 is below
# 3 * 0.1 - 0.1. This margin is wider than the rounding errors of a mean, and narrower than the gap between a
# step of seven decimals and any other share of 10^7 records.
_TIE = 2.0**-48


class Ladder:
    """Releases a loss, rounded to `step`, when it beats the best by more than that; else repeats the best."""

    batched = True

    def __init__(
        self, sample: Records, rng: np.random.Generator, step: float, *, runs: int | None = None
    ) -> None:
        self.sample, self.runs = sample, runs
        self.step = positive("step", step, below=1)
        self.best: PerRun = np.inf

    def answer(self, query: QueryFunction) -> PerRun:
        loss = mean(query, self.sample, self.runs)
        improves = loss < self.best - self.step - _TIE
        self.best = choose(improves, np.rint(loss / self.step) * self.step, self.best)
        return release(self.best)
