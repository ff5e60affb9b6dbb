"""The scores that an analyst keeps, and the questions that it builds from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from ada_verify.game.contract import Query, Values
from ada_verify.game.cube import Cube, PointSet
from ada_verify.game.loop import Question, View
from ada_verify.game.populations import Rows, Universe

# An answer larger than this says nothing about the sample, and could overflow the scores.
WILD = 1e6


class CubeScores:
    """A score for each feature. Only features add to the scores, since nothing else is linear in them."""

    def __init__(self, view: View, cube: Cube) -> None:
        self._view, self._cube = view, cube
        self._scores: dict[int, float] = {}
        self._votes: dict[tuple[bool, int | None], Query] = {}
        self._features_used = 0
        self._last_feature: int | None = None

    def constant(self, level: float) -> Query:
        self._last_feature = None
        return Query(lambda records: np.full(len(records), level), level)

    def feature(self, mean: float) -> Query:
        self._last_feature = self._features_used % self._cube.dimension
        self._features_used += 1
        feature = self._cube.feature(self._last_feature)
        if mean == 0.5:
            return feature
        low, high = max(0.0, 2 * mean - 1), min(1.0, 2 * mean)
        return Query(lambda records: low + (high - low) * feature(records), mean)

    def vote(self, against: bool, top: int | None) -> Query:
        self._last_feature = None
        if (against, top) not in self._votes:
            weights = {index: -score if against else score for index, score in self._scores.items()}
            if top is not None:
                strongest = nlargest(top, weights, key=lambda index: abs(self._scores[index]))
                weights = {index: float(np.sign(weights[index])) for index in strongest}
            self._votes[against, top] = self._cube.vote(weights)
        return self._votes[against, top]

    def on_public(self, question: Question, level: int) -> Query:
        assert isinstance(question, Query)
        return self._public_points.override(question, level)

    def public_mean(self, question: Question) -> float:
        assert isinstance(question, Query)
        return float(question(self._view.public_records).mean())

    def set_aside(self) -> Callable[[], None]:
        """The result makes the present question the last one again, once its answer has come."""
        feature = self._last_feature

        def take_up() -> None:
            self._last_feature = feature

        return take_up

    def remember(self, weight: float) -> None:
        if self._last_feature is not None:
            self._scores[self._last_feature] = self._scores.get(self._last_feature, 0.0) + weight
            self._votes.clear()

    def fit(self, excess: float, rate: float | None) -> None:
        if self._last_feature is not None:
            # Features are independent, so whatever the noise, the plain sum of excesses gives the best vote.
            self.remember(rate * (excess - self._scores.get(self._last_feature, 0.0)) if rate else excess)

    @cached_property
    def _public_points(self) -> PointSet:
        return PointSet(self._cube, self._view.public_records)


class ListedScores(ABC):
    """A score for each of a list of points. A question is a table with one value for each."""

    def __init__(self, view: View, size: int) -> None:
        self._view, self._size = view, size
        self._table: Values | None = None
        self._undropped: Values | None = None
        self._bias: float | None = None
        self._to_flip = np.empty(0, dtype=np.intp)
        self._sampling_variance = self._surprises_squared = self._signal_share = 0.0

    @cached_property
    def _scores(self) -> Values:
        return np.zeros(self._size)

    def constant(self, level: float) -> Question:
        return self._ask(np.full(self._size, level))

    def feature(self, mean: float) -> Question:
        table = self._fresh_table(mean)
        question = self._ask(table if self._undropped is None else table * self._undropped)
        self._bias = mean
        return question

    def vote(self, against: bool, undecided: float) -> Question:
        self.forget_question()
        table = self._signs(against)
        if undecided:
            unsure = self._least_sure(int(undecided * self._size))
            table[unsure] = self._coins(int(np.count_nonzero(unsure)))
        return self._ask(table)

    def _least_sure(self, rank: int) -> NDArray[np.bool_]:
        sureness = np.abs(self._scores)
        return np.asarray(sureness <= np.partition(sureness, rank)[rank])

    def flip(self, points: int) -> Question:
        self.forget_question()
        table = (self._scores > 0).astype(float)
        if len(self._to_flip) < points:
            self._to_flip = self._by_turns(table > 0)
        flipped, self._to_flip = self._to_flip[:points], self._to_flip[points:]
        table[flipped] = 1 - table[flipped]
        return self._ask(table)

    def _by_turns(self, is_one: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The points in a shuffled order. Flipping as many 1s as 0s leaves the true value where it was."""
        order = self._view.rng.permutation(self._size)
        ones, zeros = order[is_one[order]], order[~is_one[order]]
        pairs = min(len(ones), len(zeros))
        order[: 2 * pairs : 2], order[1 : 2 * pairs : 2] = ones[:pairs], zeros[:pairs]
        order[2 * pairs :] = max(ones, zeros, key=len)[pairs:]
        return order

    def adopt(self) -> None:
        if self._table is not None:
            self._scores = self._table - 0.5

    def remember(self, weight: float) -> None:
        if self._table is not None:
            self._scores += weight * self._centred(self._table)

    def fit(self, excess: float, rate: float | None) -> None:
        if self._table is not None:
            direction = self._centred(self._table)
            if (variance := self._mean_product(direction, direction)) > 1e-12:
                surprise = excess - self._mean_product(direction, self._scores)
                direction *= (rate or self._judge_noise(surprise, variance)) * surprise / variance
                self._scores += direction

    def _judge_noise(self, surprise: float, variance: float) -> float:
        """The share of the prediction errors so far that is due to the sample, and not to added noise.

        It is the right step size for a fit. The scores from earlier fits are rescaled to the new share.
        """
        self._sampling_variance += variance / self._view.game.n
        self._surprises_squared += surprise**2
        share = self._sampling_variance / max(self._surprises_squared, self._sampling_variance)
        self._scores *= share / (self._signal_share or share)
        self._signal_share = share
        return share

    def drop(self, deviations: float) -> None:
        if self._undropped is None:
            self._undropped = np.ones(self._size)
        if len(remaining := self._scores[self._undropped > 0]):
            self._undropped[self._scores > remaining.mean() + deviations * remaining.std() + 1e-12] = 0.0

    def trace(self, error: float, threshold: float) -> None:
        """Only a feature has a bias to compare its values with, so any other question is passed over."""
        if self._table is None or self._bias is None:
            return
        if self._undropped is None:
            self._undropped = np.ones(self._size)
        self._scores += self._undropped * (self._table - self._bias) * error
        self._undropped[np.abs(self._scores) >= threshold] = 0.0

    def set_aside(self) -> Callable[[], None]:
        """The result makes the present question the last one again, once its answer has come."""
        table, bias = self._table, self._bias

        def take_up() -> None:
            self._table, self._bias = table, bias

        return take_up

    def forget_question(self) -> None:
        """Let go of the last table, to save memory or because the next question is no table."""
        self._table = None

    def _ask(self, table: Values) -> Question:
        self._table, self._bias = table, None
        return self._question(table)

    def _signs(self, against: bool) -> Values:
        return (self._scores < 0 if against else self._scores > 0).astype(float)

    def _fresh_table(self, mean: float) -> Values:
        if mean == 0.5:
            return self._coins(self._size)
        return (self._view.rng.random(self._size) < mean).astype(float)

    def _coins(self, count: int) -> Values:
        words = self._view.rng.bit_generator.random_raw(count // 64 + 1)
        return np.unpackbits(words.view(np.uint8), count=count).astype(float)

    def _mean_product(self, first: Values, second: Values) -> float:
        return float(np.einsum("i,i", first, second)) / self._size

    @abstractmethod
    def _question(self, table: Values) -> Question: ...

    @abstractmethod
    def _centred(self, table: Values) -> Values: ...


class UniverseScores(ListedScores):
    """The points are those of a universe. On rows, the first features are the columns."""

    def __init__(self, view: View, universe: Universe) -> None:
        super().__init__(view, universe.size)
        self._universe = universe
        self._columns = iter(universe.rows.T if isinstance(universe, Rows) else ())

    def on_public(self, question: Question, level: int) -> Question:
        assert isinstance(question, Query)
        table = question(np.arange(self._size)) if self._table is None else self._table.copy()
        table[self._view.public_records] = level
        return self._ask(table)

    def public_mean(self, question: Question) -> float:
        assert isinstance(question, Query)
        return float(question(self._view.public_records).mean())

    def _fresh_table(self, mean: float) -> Values:
        if mean == 0.5 and (column := next(self._columns, None)) is not None:
            return np.asarray(column > column.mean(), dtype=float)
        return super()._fresh_table(mean)

    def _question(self, table: Values) -> Query:
        return self._universe.query(table)

    def _mean_product(self, first: Values, second: Values) -> float:
        if self._universe.probabilities is None:
            return super()._mean_product(first, second)
        return self._universe.mean(first * second)

    def _centred(self, table: Values) -> Values:
        return table - self._universe.mean(table)
