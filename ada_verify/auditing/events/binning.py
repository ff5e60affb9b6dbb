"""Statistics cut into a few dozen bins each, so that all events can be weighed from histograms."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.distinguishers import Condition, cells_of
from ada_verify.auditing.events.measures import Reader, Statistic
from ada_verify.game.contract import Values

# Bins 0 to BINS - 1 hold numbers in rising order, and bin BINS holds NaN.
BINS = 64
# A statistic with too many different values for the bins is cut at this many quantiles.
_QUANTILES = 41
# The outermost quantiles leave this many runs of each input beyond them.
_RUNS_IN_A_TAIL = 3
# About this many of a statistic's cuts are offered as alternatives to a confirmation.
_ALTERNATIVE_CUTS = 24
# More alternatives lie at these multiples of the distance from the middle cut to each outermost one.
_STRETCHES = (0.85, 1, 1.2, 1.5)


class Binned:
    """The bin of every run, as `bins[statistic, input, paired run]`.

    A statistic is dropped if it is constant, or if it bins the runs just as an earlier one does.
    """

    def __init__(self, reader: Reader, statistics: list[Statistic]) -> None:
        self.statistics: list[Statistic] = []
        self._edges: list[tuple[Values, Values]] = []
        self.paired_runs = len(reader.transcripts.values) // 2
        # The quantiles are evenly spaced on the normal scale, since a violation often lies far out in a tail.
        reach = -NormalDist().inv_cdf(min(0.25, _RUNS_IN_A_TAIL / self.paired_runs))
        shares = np.array([NormalDist().cdf(z) for z in np.linspace(-reach, reach, _QUANTILES)])
        distinct: dict[bytes, None] = {}
        for statistic in statistics:
            values = reader.statistic(statistic)
            below, above = _edges(values, shares)
            bins = cells_of(values, below).astype(np.uint8)
            bins[bins > len(below)] = BINS
            constant = bins.min() == bins.max() and (distinct or statistic != statistics[-1])
            if not constant and (key := bins.tobytes()) not in distinct:
                distinct[key] = None
                self.statistics.append(statistic)
                self._edges.append((below, above))
        self.bins = np.frombuffer(b"".join(distinct), dtype=np.uint8).reshape(
            len(distinct), 2, self.paired_runs
        )

    def cut_count(self, statistic: int) -> int:
        return len(self._edges[statistic][0])

    def threshold(self, statistic: int, cut: int) -> float:
        """A short decimal that separates bin `cut` from the next."""
        below, above = self._edges[statistic]
        if cut >= len(below):
            return 1e300
        low, high = float(below[cut]), float(above[cut])
        middle = (low + high) / 2
        digits = -math.floor(math.log10(high - low) - 0.01)
        # Counts read best as whole numbers; other values need room on both sides.
        return low if low.is_integer() and high - low == 1 else min(max(round(middle, digits + 1), low), high)

    def conditions(self, statistic: int, above: bool) -> list[Condition]:
        """Conditions with cuts over the whole range, and further out in the tails than the study has seen."""
        count = self.cut_count(statistic)
        cuts = [
            self.threshold(statistic, cut)
            for cut in range(count)[:: 1 + count // _ALTERNATIVE_CUTS]
            if count > 1
        ]
        if count > 8:
            middle, ends = cuts[len(cuts) // 2], (cuts[0], self.threshold(statistic, count - 1))
            cuts += [
                float(f"{middle + stretch * (end - middle):.5g}") for end in ends for stretch in _STRETCHES
            ]
        return [Condition(self.statistics[statistic], above, cut) for cut in cuts]

    def condition(self, statistic: int, above: bool, cut: int) -> Condition:
        return Condition(self.statistics[statistic], above, self.threshold(statistic, cut))


def histograms(bins: NDArray[np.uint8]) -> NDArray[np.int64]:
    """How many entries of each row fall in each bin."""
    return np.array([np.bincount(row, minlength=BINS + 1) for row in bins])


def _edges(values: Values, shares: Values) -> tuple[Values, Values]:
    """The observed values just below and just above each cut."""
    ordered = np.sort(values[~np.isnan(values)])
    steps = np.flatnonzero(np.diff(ordered) > 1e-13 * np.abs(ordered[1:]))
    if len(steps) >= BINS:
        # A quantile that falls on a recurring value gets a cut on each side of it.
        ranks = np.rint(shares * len(ordered)) - 1
        after = np.minimum(np.searchsorted(steps, ranks), len(steps) - 1)
        before = np.maximum(after - 1, 0)
        recurring = steps[after] - steps[before] > 2
        steps = steps[np.union1d(after, before[recurring][: BINS - 1 - _QUANTILES])]
    return ordered[steps], ordered[steps + 1]
