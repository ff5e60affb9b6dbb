"""Reads many labels from one score of chosen probabilities (for log-loss, Whitehill 2017, arXiv 1707.01825).

A few rows get weights such that no two sets of them have the same sum, and the rest get none. The score then
tells which of those rows are 1s. The digits of the scores so far say how many rows fit in one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ada_verify.analysts.accuracy.grammar import Decode, Extreme
from ada_verify.game.contract import Values
from ada_verify.game.scoring import AreaUnderCurve, Predictions, ScoringRule

# Summing the rows may spoil the last few bits of a score, so a float64 score is trusted only to this step.
_DOUBLE_STEP = 2.0**-49
# A float32 score is trusted only to this step.
_SINGLE_STEP = 2.0**-22
# One AUC decodes at most this many rows, because every labelling of them is tried.
_MOST_RANKED = 12
# A rounded AUC leaves the number of 1s among the labels in doubt. At most this many guesses at it are kept.
_MOST_COUNTS = 64


def score_step(score: float) -> float:
    """The spacing of the scores that a board can show, going by the digits of one."""
    decimals = next((places for places in range(14) if abs(round(score, places) - score) < 4e-16), math.inf)
    return max(10.0**-decimals, _SINGLE_STEP if float(np.float32(score)) == score else _DOUBLE_STEP)


class LossDecoder:
    """For a mean loss. The j-th row of a batch lowers it by a weight of 2^-j if its label is 1."""

    def __init__(self, rule: ScoringRule, n: int) -> None:
        self._rule, self._n = rule, n
        self._told, self._stake, self._batch = 0, 1.0, 0
        self._step: float | None = None

    def next_table(self, probe: Decode) -> Values:
        self._stake = probe.stake
        self._batch = min(probe.rows, self._n - self._told, self._rows_that_fit())
        table = np.full(self._n, 0.5)
        table[self._told : self._told + self._batch] += 0.5 ** np.arange(1, self._batch + 1)
        return table

    def record(self, predictions: Predictions, score: float, evidence: Values) -> None:
        """Write 1 or -1 into `evidence` for each label that the score tells."""
        self._step = min(self._step or math.inf, score_step(score))
        if not self._batch:
            return
        all_zeros = self._rule.on_sample(predictions, np.zeros(self._n, dtype=np.int64))
        number = round((all_zeros - score) * self._n / self._top_weight() * 2 ** (self._batch - 1))
        number = min(max(number, 0), 2**self._batch - 1)
        # The first batch was sized before any score had shown how the board rounds. Only the rows whose
        # weights survive that rounding are read, and the others are sent again.
        for place in range(min(self._batch, self._rows_that_fit())):
            evidence[self._told] = 1 if number >> (self._batch - 1 - place) & 1 else -1
            self._told += 1

    def _top_weight(self) -> float:
        wrong, right = self._rule.losses(self._rule.predictions(np.ones(2), self._stake), np.arange(2))
        return float(wrong - right)

    def _rows_that_fit(self) -> int:
        least_weight = 1.01 * self._n * (self._step or _DOUBLE_STEP)
        return max(1, 1 + math.floor(math.log2(self._top_weight() / least_weight)))


class ExtremeDecoder:
    """For a mean loss on a board that takes any prediction. The weights start above the score's rounding."""

    def __init__(self, rule: ScoringRule, n: int) -> None:
        self._rule, self._n = rule, n
        self._told, self._batch, self._unit, self._on_zeros = 0, 0, 1.0, 0.0

    def next_predictions(self, probe: Extreme) -> Predictions:
        that_fit = 1 + math.floor(math.log2(self._rule.largest_extra_loss(probe.unit) / probe.unit))
        self._batch, self._unit = min(probe.rows, that_fit, self._n - self._told), probe.unit
        predictions = np.full(self._n, 0.5)
        weights = probe.unit * 2.0 ** np.arange(self._batch)
        predictions[self._told : self._told + self._batch] = self._rule.with_extra_loss(weights)
        self._on_zeros = self._rule.on_sample(predictions, np.zeros(self._n, dtype=np.int64))
        return predictions

    def record(self, score: float, evidence: Values) -> None:
        """Write 1 or -1 into `evidence` for each label of the last batch."""
        if math.isfinite(units := (score - self._on_zeros) * self._n / self._unit):
            number = min(max(round(units), 0), 2**self._batch - 1)
            for place in range(self._batch):
                evidence[self._told + place] = 1 if number >> place & 1 else -1
            self._told += self._batch


class RankDecoder:
    """For the AUC, which is 1/2 plus the sum of the 1s' ranks, counted from the middle, over the pairs.

    A first row ranked above all others tells how many labels are 1. After that, most rows tie in the middle.
    A batch is ranked above them, spaced out by rows already known, and as many known rows are ranked below.
    """

    def __init__(self, n: int) -> None:
        self._n = n
        self._labels = np.empty(0, dtype=np.int64)
        self._step = math.inf
        # These are the numbers of 1s that the first score allows, and how badly each has fitted later scores.
        self._counts, self._misfits = np.array([n / 2]), np.zeros(1)
        self._known_sum, self._ranks = 0.0, np.empty(0)

    def next_table(self, probe: Decode) -> Values:
        n, told = self._n, len(self._labels)
        table = np.full(n, 0.5)
        if not told:
            table[0] = 1.0
        elif told < n:
            places = self._places(min(probe.rows, n - told, _MOST_RANKED))
            above = (n - 1) / 2 - np.arange(places[-1], -1, -1)
            self._ranks = above[places]
            free = np.concatenate([np.delete(above, places), -above])
            # Known rows fill the gaps. 0s go first, as they add nothing to the sum of ranks, and 1s go in at
            # opposite ranks, where they cancel. So a wrong guess at the number of 1s matters little.
            free, spacers = free[np.abs(free).argsort()], self._labels.argsort(kind="stable")[: len(free)]
            self._known_sum = float(free @ self._labels[spacers])
            table[spacers] += free / n
            table[told : told + len(places)] += self._ranks / n
        return table

    def record(self, predictions: Predictions, score: float, evidence: Values) -> None:
        self._step = min(self._step, score_step(score))
        told = len(self._labels)
        if told < self._n:
            labels = self._batch_labels(score) if told else self._first_label(score)
            evidence[told : told + len(labels)] = 2 * labels - 1
            self._labels = np.concatenate([self._labels, labels])

    def _places(self, most: int) -> NDArray[np.int64]:
        """The batch's places in the ranking: 0, g, 2g, 4g, ..., for a gap g that survives the rounding.

        The list ends when too few rows are known to fill the places in between.
        """
        gap = math.ceil(1.5 * self._step * self._n**2 / 4)
        places, following = [0], gap
        while (
            len(places) < most
            and 2 * (following + 1) - (len(places) + 1) <= len(self._labels)
            and 3 * following <= (self._n - 1) / 2
        ):
            places.append(following)
            following *= 2
        return np.array(places)

    def _first_label(self, score: float) -> NDArray[np.int64]:
        """The score is 1/2 + 1/(2 ones) if that label is 1, and 1/2 - 1/(2 zeros) if not."""
        lead = abs(score - 0.5)
        fewest, most = (0.5 / max(lead + side * self._step / 2, 0.5 / self._n) for side in (1, -1))
        if lead:
            alike = np.unique(np.linspace(fewest, most, _MOST_COUNTS).round().clip(1, max(1, self._n - 1)))
            self._counts, self._misfits = alike, np.zeros(len(alike))
        return np.array([int(score > 0.5)])

    def _batch_labels(self, score: float) -> NDArray[np.int64]:
        sets = np.arange(2 ** len(self._ranks))[:, None] >> np.arange(len(self._ranks)) & 1
        sums = (score - 0.5) * self._counts * (self._n - self._counts) - self._known_sum
        distances = np.abs(sums[:, None] - sets @ self._ranks)
        self._misfits += distances.min(axis=1) ** 2
        return np.asarray(sets[distances[self._misfits.argmin()].argmin()])


def decoder_for(rule: ScoringRule, n: int) -> LossDecoder | RankDecoder:
    return RankDecoder(n) if isinstance(rule, AreaUnderCurve) else LossDecoder(rule, n)
