"""95% intervals for the plots and tables of a report. No verdict rests on them."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import bdtr, stdtrit

# A 95% interval misses the truth with this chance on each side.
TAIL = 0.025


def mean_with_interval(values: Iterable[float]) -> tuple[float, float, float]:
    """The mean, and Student's interval."""
    sample = np.fromiter(values, float)
    reach = float(stdtrit(len(sample) - 1, 1 - TAIL) * sample.std(ddof=1)) / math.sqrt(len(sample))
    centre = float(sample.mean())
    return centre, centre - reach, centre + reach


def quantile_with_interval(values: Iterable[float], level: float) -> tuple[float, float, float]:
    """The quantile, and the distribution-free interval between two order statistics."""
    sample = sorted(values)
    below = bdtr(np.arange(len(sample)), len(sample), level)
    low, high = np.searchsorted(below, [TAIL, 1 - TAIL])
    return float(np.quantile(sample, level)), float(sample[low - 1]), float(sample[high])
