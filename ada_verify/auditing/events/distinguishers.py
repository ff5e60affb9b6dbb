"""A fixed way to tell two samples apart, and the bounds that its tally on fresh paired runs gives."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.measures import Measure, Reader, Statistic
from ada_verify.auditing.promises import Promise
from ada_verify.errors import InputError
from ada_verify.game.contract import Values
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.divergences import epsilon_lower_bound, mu_lower_bound, renyi_lower_bound

Counts = NDArray[np.int64]

# A scorecard has at most this many scores, and an event at most this many alternatives.
MAX_CELLS = 128
# A score times its order may be at most this, which keeps its exponential far from overflowing.
MAX_EXPONENT = 60.0


@dataclass(frozen=True)
class Condition:
    statistic: Statistic
    above: bool
    threshold: float

    def __post_init__(self) -> None:
        if not self.statistic:
            raise InputError("a condition needs a statistic")

    def holds(self, reader: Reader) -> NDArray[np.bool_]:
        values = reader.statistic(self.statistic)
        return values > self.threshold if self.above else values <= self.threshold


@dataclass(frozen=True)
class Scorecard:
    """A guess at the log-likelihood ratio: a score for each interval between `cuts`, and last one for NaN."""

    statistic: Statistic
    cuts: tuple[float, ...]
    scores: tuple[float, ...]
    order: float

    def __post_init__(self) -> None:
        fits = self.statistic and len(self.cuts) + 2 == len(self.scores) <= MAX_CELLS
        if not (fits and self.order >= 1 and self.order * max(map(abs, self.scores)) <= MAX_EXPONENT):
            raise InputError("the scorecard's cuts, scores and order do not fit together")


@dataclass(frozen=True)
class Distinguisher:
    """An event that is likelier on the first sample, or on the second if `swapped`.

    `centre` picks the tangent for mu. KL and rho are bounded through the scorecard, and the event only
    illustrates them. A tally has the event's 2 x 2 outcomes, followed by the scorecard's cells x cells,
    or by the outcomes with each of the `alternatives` in place of the last condition.
    """

    event: tuple[Condition, ...]
    swapped: bool
    centre: float = 0.0
    scorecard: Scorecard | None = None
    alternatives: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        if not self.event or not abs(self.centre) <= 6:
            raise InputError("an event needs a condition, and a centre between -6 and 6")
        if len(self.alternatives) > MAX_CELLS or (self.alternatives and self.scorecard):
            raise InputError("an event has too many alternatives")

    @property
    def measures(self) -> list[Measure]:
        parts: list[Condition | Scorecard] = [
            *self.event,
            *self.alternatives,
            *filter(None, [self.scorecard]),
        ]
        # The alternatives share a few statistics, each of which may have thousands of terms.
        statistics = {id(part.statistic): part.statistic for part in parts}
        return [measure for statistic in statistics.values() for _, measure in statistic]

    @property
    def columns(self) -> tuple[LeafKey, ...]:
        """The leaves that it reads of an answer."""
        return tuple(dict.fromkeys(measure.column for measure in self.measures))

    def tally(self, transcripts: Transcripts) -> Counts:
        reader = Reader(transcripts)
        occurred = np.all([condition.holds(reader) for condition in self.event], axis=0)
        tables = [self._paired(occurred.astype(np.intp), 2)]
        if card := self.scorecard:
            tables.append(
                self._paired(cells_of(reader.statistic(card.statistic), card.cuts), len(card.scores))
            )
        if self.alternatives:
            inside = np.all([condition.holds(reader) for condition in self.event[:-1]], axis=0)
            tables += [
                self._paired((inside & each.holds(reader)).astype(np.intp), 2) for each in self.alternatives
            ]
        return np.concatenate(tables)

    @property
    def tally_size(self) -> int:
        return 4 + (len(self.scorecard.scores) ** 2 if self.scorecard else 4 * len(self.alternatives))

    def _paired(self, cells: NDArray[np.intp], size: int) -> Counts:
        """How many paired runs fell in each combination of cells, with the likelier input's cell first."""
        likelier, other = cells.reshape(2, -1)[:: -1 if self.swapped else 1]
        return np.bincount(likelier * size + other, minlength=size * size)

    def lower_bound(self, promise: Promise, tally: Counts, false_alarm: float) -> float:
        """Valid at any stopping time, if the tally is of runs made after this distinguisher was fixed."""
        if promise.name == "epsilon":
            return epsilon_lower_bound(tally[:4], delta=promise.delta, false_alarm=false_alarm)
        if promise.name == "mu":
            return mu_lower_bound(tally[:4], centre=self.centre, false_alarm=false_alarm)
        scores, order = self.scores_for(promise)
        span = scores.min(), scores.max()
        bound = renyi_lower_bound(
            scores[:, None], scores, tally[4:], order=order, score_range=span, false_alarm=false_alarm
        )
        return bound / order

    def scores_for(self, promise: Promise) -> tuple[Values, float]:
        if self.scorecard is None or (promise.name == "kl" and self.scorecard.order != 1):
            raise InputError(f"the saved event has no scorecard for {promise.quantity}")
        return np.array(self.scorecard.scores), self.scorecard.order


def cells_of(values: Values, cuts: Values | tuple[float, ...]) -> NDArray[np.intp]:
    """How many cuts lie below each value, and one more than their number for a NaN."""
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))


@lru_cache(maxsize=64)
def largest_certifiable(promise: Promise, paired_runs: int, false_alarm: float) -> float:
    """The bound that this many paired runs would give if every one of them told the inputs apart."""
    outcomes = np.array([0, 0, paired_runs, 0])
    if promise.name == "epsilon":
        return epsilon_lower_bound(outcomes, delta=promise.delta, false_alarm=false_alarm)
    if promise.name == "mu":
        return mu_lower_bound(outcomes, centre=0.0, false_alarm=false_alarm)
    return max(
        renyi_lower_bound(
            [top], [-10.0], [paired_runs], order=1, score_range=(-10.0, top), false_alarm=false_alarm
        )
        for top in np.maximum(math.log(paired_runs + 1) - np.arange(1.0, 6.5, 0.5), 0.1)
    )
