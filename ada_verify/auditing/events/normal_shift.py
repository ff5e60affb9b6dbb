"""Recognises a statistic whose noise looks normal, and which shifts between the inputs."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ada_verify.auditing.events.measures import Reader, Statistic
from ada_verify.game.contract import Values
from ada_verify.game.leaves import is_fact

# The shape of the noise is not judged on fewer paired runs than this.
FEWEST_PAIRED_RUNS = 100
# Noise looks normal while its skewness and excess kurtosis lie within this many standard errors of 0.
_SHAPE_ERRORS = 3.5
# They may be off by this much more, as they are for normal noise that is rounded or binned.
_SHAPE_TOLERANCE = 0.02
# Noise that takes fewer different values than this never counts as normal.
_FEWEST_VALUES = 6


class NoiseShape(NamedTuple):
    """A statistic's mean on each input, and the moments of its noise, from this many paired runs."""

    means: tuple[float, float]
    deviation: float
    skewness: float
    kurtosis: float
    paired_runs: int

    @property
    def mu(self) -> float:
        """The shift between the inputs, in standard deviations."""
        return abs(self.means[0] - self.means[1]) / self.deviation

    @property
    def kurtosis_error(self) -> float:
        # The two runs of a pair may have the same noise, so only one of them counts.
        return math.sqrt(24 / self.paired_runs)

    @property
    def looks_normal(self) -> bool:
        limit = _SHAPE_ERRORS * self.kurtosis_error
        return (
            abs(self.kurtosis) < limit + _SHAPE_TOLERANCE
            and abs(self.skewness) < limit / 2 + _SHAPE_TOLERANCE
        )


def shape_of(values: Values, counts: Values | None = None) -> NoiseShape | None:
    """`values` has a row for each input, and `counts` says how often each value occurred, if not once.

    The result is None if a value is missing, or if there are too few different ones.
    """
    weights = np.ones_like(values) if counts is None else counts
    if np.isnan(values).any() or len(np.unique(values[0][weights[0] > 0])) < _FEWEST_VALUES:
        return None
    means = np.average(values, axis=1, weights=weights)
    residuals = values - means[:, None]
    deviation = math.sqrt(np.average(residuals**2, weights=weights))
    skewness, fourth = (
        float(np.average((residuals / deviation) ** power, weights=weights)) for power in (3, 4)
    )
    return NoiseShape(
        (float(means[0]), float(means[1])), deviation, skewness, fourth - 3, round(weights[0].sum())
    )


class NormalShift(NamedTuple):
    """`mu` is a guess on the low side at the statistic's shift between true neighbours."""

    mu: float
    statistic: Statistic


def largest_normal_shift(
    reader: Reader, statistics: Iterable[Statistic], records_changed: int
) -> NormalShift | None:
    """Only sums of the answers' own numbers count. A sum of scores looks normal whatever the noise is."""
    shifts = []
    for statistic in statistics:
        if all(each.kind in ("mean", "total") and not is_fact(each.column) for _, each in statistic):
            values = reader.statistic(statistic).reshape(2, -1)
            shape = shape_of(values) if values.shape[1] >= FEWEST_PAIRED_RUNS else None
            if shape and shape.looks_normal:
                error = float(np.std(values[0] - values[1])) / shape.deviation / math.sqrt(shape.paired_runs)
                shifts.append(NormalShift((shape.mu - error) / records_changed, statistic))
    return max(shifts, key=lambda shift: shift.mu, default=None)
