"""Faults that leave little trace in the answers, written by a model. `bug=False` gives a correct twin."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Query = Callable[[Array], Array]


def gaussian_count(data: Array, rng: Generator, bug: bool) -> float:
    """4.2247 is the least noise for epsilon = 1 at delta = 1e-6. With half of it, epsilon is 2.12."""
    return len(data) + rng.normal(0, 4.2247 * (0.5 if bug else 1))


def keys(data: Array, rng: Generator, bug: bool) -> dict[str, float]:
    """The threshold is set for delta = 1e-3, so a lone key comes out in one run of a thousand."""
    threshold = 1 + math.log(1 / (2 * (1e-3 if bug else 1e-6)))
    found, counts = np.unique(data, return_counts=True)
    noisy = counts + rng.laplace(0, 1, len(counts))
    return {str(key): float(count) for key, count in zip(found, noisy, strict=True) if count > threshold}


def never_halts(data: Array, rng: Generator, bug: bool) -> Array:
    """Sparse vector on one row of ten values. Rows 1111100000 and 0000011111 show an epsilon of 0.46."""
    values = np.ravel(data)
    hits = (values + rng.laplace(0, 20 if bug else 40, len(values)) >= 0.5 + rng.laplace(0, 20)).astype(int)
    if not bug and hits.any():
        hits[hits.argmax() + 1 :] = -1
    return np.asarray(hits)


def microbatches(data: Array, rng: Generator, bug: bool) -> float:
    """Each group's mean is clipped, so a row of 10 added to twelve of -1 moves the sum by 2."""
    group = rng.integers(4, size=len(data))
    means = np.bincount(group, data, 4) / np.maximum(np.bincount(group, minlength=4), 1)
    return float(np.clip(means, -1, 1).sum() + rng.normal(0, 1 if bug else 2)) / 4


def floored_divisor(data: Array, rng: Generator, bug: bool) -> Array:
    """From 109 rows to 110, the spread of the 1,000 weights falls by a tenth."""
    batch = data[rng.random(len(data)) < 0.1]
    weights = np.clip(batch, -1, 1).sum() / 1000**0.5 + rng.normal(0, 2, 1000)
    return np.asarray(weights / (max(1, int(0.1 * len(data))) if bug else 50))


def exact_count(data: Array, rng: Generator, bug: bool, epsilon: float = 1) -> float:
    return len(data) + (0 if bug else rng.laplace(0, 1 / epsilon))


class Subsampled:
    """Each answer is about a random tenth of the records, so a record shows only in the noise's tails."""

    batched = True

    def __init__(self, sample: Array, rng: Generator, bug: bool, runs: int = 1) -> None:
        self.sample, self.rng, self.runs, self.sigma = sample, rng, runs, 1 if bug else 9

    def answer(self, query: Query) -> Array:
        kept = self.rng.random((self.runs, len(self.sample))) < 0.1
        return np.asarray((query(self.sample) * kept).sum(axis=1) + self.rng.normal(0, self.sigma, self.runs))


class OneDrawABatch:
    """The difference of two answers in one batch is exact."""

    def __init__(self, sample: Array, rng: Generator, bug: bool) -> None:
        self.sample, self.rng, self.bug, self.left = sample, rng, bug, 2

    def answer_many(self, queries: Sequence[Query]) -> list[float] | None:
        if len(queries) > self.left:
            return None
        self.left -= len(queries)
        noise = self.rng.laplace(0, 2, 1 if self.bug else len(queries))
        return list(np.array([query(self.sample).sum() for query in queries]) + noise)

    def answer(self, query: Query) -> float | None:
        answers = self.answer_many([query])
        return answers[0] if answers else None


class HugePredictions:
    """Huge predictions lift single labels above the rounding, so 50 submissions can recover all 1,000."""

    def __init__(self, labels: Array, rng: Generator, bug: bool) -> None:
        self.labels, self.bug = labels, bug

    def submit(self, predictions: Array) -> float:
        chances = np.asarray(predictions, float)
        well_formed = chances.shape == self.labels.shape and np.isfinite(chances).all()
        if not (well_formed and (self.bug or 0 <= chances.min() <= chances.max() <= 1)):
            raise ValueError("invalid submission")
        return round(float(np.mean((chances - self.labels) ** 2)), 2)


class OneDraw:
    """One query that is 0 everywhere shows the noise of all the later answers."""

    def __init__(self, sample: Array, rng: Generator, bug: bool) -> None:
        self.sample, self.rng, self.bug, self.noise = sample, rng, bug, rng.normal(0, 0.03)

    def answer(self, query: Query) -> float:
        return float(query(self.sample).mean() + (self.noise if self.bug else self.rng.normal(0, 0.03)))


class FixedSeed:
    """Every run has the same noise, so an analyst can learn it beforehand."""

    def __init__(self, sample: Array, rng: Generator, bug: bool) -> None:
        self.sample, self.rng = sample, np.random.default_rng(42) if bug else rng

    def answer(self, query: Query) -> float:
        return float(query(self.sample).mean() + self.rng.normal(0, 0.03))
