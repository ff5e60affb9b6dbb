"""Mechanisms that look safe and are not, for the report's gallery. They promise nothing."""

import numpy as np

from ada_verify.game.contract import QueryFunction, Records, Values


class OneDraw:
    """Draws its Gaussian noise once, and adds it to every answer."""

    def __init__(self, sample: Records, rng: np.random.Generator, sigma: float) -> None:
        self.sample, self.noise = sample, rng.normal(0, sigma)

    def answer(self, query: QueryFunction) -> float:
        return float(query(self.sample).mean() + self.noise)


class FixedSeed:
    """Draws fresh Gaussian noise for each answer, from a generator that always has the same seed."""

    def __init__(self, sample: Records, rng: np.random.Generator, sigma: float) -> None:
        self.sample, self.sigma, self.rng = sample, sigma, np.random.default_rng(42)

    def answer(self, query: QueryFunction) -> float:
        return float(query(self.sample).mean() + self.rng.normal(0, self.sigma))


class WholeCounts:
    """Adds a whole number of records to the query's total, as for a count, whatever values the query has."""

    def __init__(self, sample: Records, rng: np.random.Generator, sigma: float) -> None:
        self.sample, self.sigma, self.rng = sample, sigma, rng

    def answer(self, query: QueryFunction) -> float:
        n = len(self.sample)
        return float((query(self.sample).sum() + round(self.rng.normal(0, self.sigma * n))) / n)


class UncheckedBrier:
    """A leaderboard that rounds its Brier score, and does not check that predictions are probabilities."""

    def __init__(self, labels: Records, rng: np.random.Generator, digits: int) -> None:
        self.labels, self.digits = labels, digits

    def submit(self, predictions: Values) -> float:
        return round(float(np.mean((np.asarray(predictions, dtype=float) - self.labels) ** 2)), self.digits)
