"""A contest's scoring service with a daily quota, and the adapter that lets ada-verify play against it.

    ada-verify explore examples/scoring_service.py:exact --leaderboard --n 1000 --k 500

The service knows nothing of ada-verify. It only lets its caller supply the clock.
"""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]
# Turns a submission and its exact accuracy into the score to publish, or None to withhold it.
Policy = Callable[[Labels, float], float | None]


class QuotaExceeded(Exception):
    pass


class ScoringService:
    def __init__(
        self, labels: Labels, policy: Policy, *, daily_quota: int = 5, today: Callable[[], date] = date.today
    ) -> None:
        self._labels, self._policy, self._daily_quota, self._today = labels, policy, daily_quota, today
        self._submissions: Counter[tuple[str, date]] = Counter()

    def score(self, team: str, predictions: Labels) -> float | None:
        day = self._today()
        if self._submissions[team, day] >= self._daily_quota:
            raise QuotaExceeded(f"{team} has used today's {self._daily_quota} submissions")
        self._submissions[team, day] += 1
        return self._policy(predictions, np.count_nonzero(predictions == self._labels) / len(self._labels))


def five_decimals(predictions: Labels, accuracy: float) -> float:
    return round(accuracy, 5)


class BestSoFar:
    """The Ladder (Blum and Hardt 2015): the score moves only for a gain of more than `step`."""

    def __init__(self, step: float) -> None:
        self._step, self._best = step, -np.inf

    def __call__(self, predictions: Labels, accuracy: float) -> float:
        # In floating point, a gain of exactly one step can look like a little more.
        if accuracy > self._best + self._step + 1e-12:
            self._best = round(accuracy / self._step) * self._step
        return self._best


class CachedNoise:
    """Laplace noise on up to `limit` different submissions. A repeat gets its old score, which is free."""

    def __init__(self, rng: np.random.Generator, n: int, epsilon: float, limit: int) -> None:
        self._rng, self._limit, self._scale = rng, limit, limit / (n * epsilon)
        self._scores: dict[bytes, float] = {}

    def __call__(self, predictions: Labels, accuracy: float) -> float | None:
        key = np.packbits(predictions).tobytes()
        if key not in self._scores and len(self._scores) < self._limit:
            self._scores[key] = accuracy + self._rng.laplace(0, self._scale)
        return self._scores.get(key)


class PatientTeam:
    """The adapter. It owns the clock, and waits for the next day whenever the quota is spent.

    A quota only slows a team down. With the real clock, the service would seem to stop after five scores.
    """

    def __init__(self, labels: Labels, policy: Policy, **settings: Any) -> None:
        self.day = date(2030, 1, 1)
        self._service = ScoringService(labels, policy, today=lambda: self.day, **settings)

    def submit(self, predictions: Labels) -> float | None:
        try:
            return self._service.score("analyst", predictions)
        except QuotaExceeded:
            self.day += timedelta(days=1)
            return self._service.score("analyst", predictions)


# The targets. Each run calls one, and so gets a new service with nothing left over from the last.


def exact(labels: Labels, rng: np.random.Generator) -> PatientTeam:
    return PatientTeam(labels, five_decimals)


def ladder(labels: Labels, rng: np.random.Generator, step: float = 0.03) -> PatientTeam:
    return PatientTeam(labels, BestSoFar(step))


def noisy(labels: Labels, rng: np.random.Generator, epsilon: float = 1.0, limit: int = 5) -> PatientTeam:
    return PatientTeam(labels, CachedNoise(rng, len(labels), epsilon, limit))
