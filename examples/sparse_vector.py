"""Sparse vector, for `ada-verify verify` to prove private. docs/verify.md has the command."""

from collections.abc import Callable

import numpy as np


class Sparse:
    """Says whether each query's mean is above 1/2, until `cutoff` of them have been."""

    def __init__(self, sample: np.ndarray, rng: np.random.Generator, eps: float, cutoff: int) -> None:
        self.sample, self.rng, self.left = sample, rng, cutoff
        self.scale = 4 * cutoff / (eps * len(sample))
        self.threshold = 0.5 + rng.laplace(0, 2 / (eps * len(sample)))

    def answer(self, query: Callable[[np.ndarray], np.ndarray]) -> bool | None:
        if self.left == 0:
            return None
        if query(self.sample).mean() + self.rng.laplace(0, self.scale) < self.threshold:
            return False
        self.left -= 1
        return True
