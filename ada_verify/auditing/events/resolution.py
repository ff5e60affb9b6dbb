"""How finely each leaf is read: finely enough for its own scale, and never down to rounding errors.

Textbook floating-point noise leaks through its low bits, which are no part of the ideal mechanism. They show
in the last digits of a value, and in all digits of a difference that should be 0.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ada_verify.game.contract import Values

# This stands in for an infinite answer, so that sums and squares stay finite.
HUGE = 1e100
# No leaf is read to more decimals than this.
MOST_DECIMALS = 150
# A leaf that varies by less than this many steps of the usual rounding gets a rounding of its own.
_STEPS = 1000
# A computation in doubles is taken to have a relative rounding error of at most this.
_DOUBLE_ERROR = 2.0**-44
# A computation in singles is taken to have a relative rounding error of at most this.
_SINGLE_ERROR = 2.0**-18
# Rounding errors are not blamed on operands larger than this, so that one huge leaf cannot hide the others.
_LARGEST_OPERAND = 1e8
# A leaf that is tiny in more than this share of the runs is read finely enough for those runs too.
_TINY_SHARE = 0.02
# The rounding is chosen from this many runs on each input.
_RUNS_READ = 2000


def coarsened(values: Values, decimals: Any) -> Values:
    """Rounded to this many decimals, and to 12 digits.

    0.1 + 0.2 and 0.3 must look alike. The offset keeps round numbers away from where the rounding flips.
    """
    values, scale = np.clip(values, -HUGE, HUGE), 10.0**decimals
    if (np.abs(values) > 10.0 ** (12 - decimals)).any():
        sizes = np.abs(values) + 10.0 ** np.minimum(11 - decimals, 0)
        scale = 10.0 ** np.fmin(decimals, 12 - np.ceil(np.log10(sizes) + 0.0137))
    with np.errstate(under="ignore"):
        return np.asarray(np.rint(values * scale + 0.118) / scale)


def decimals_by_column(values: Values, usual: int) -> NDArray[np.int64]:
    """The decimals to which each column is read: the `usual` number, or more or fewer to suit its range.

    `values[run, round, column]` holds the first input's runs before the second's.
    """
    runs, rounds, columns = values.shape
    table = np.clip(values.reshape(2, runs // 2, -1)[:, :_RUNS_READ], -HUGE, HUGE)
    step, sizes = 10.0**-usual, np.abs(table)
    largest = min(float(np.fmax.reduce(sizes, axis=None, initial=0.0)), _LARGEST_OPERAND)
    spreads, is_error = _spreads(table, _STEPS * step, largest)
    ordinary = (spreads >= _STEPS * step).reshape(rounds, columns).any(axis=0)
    errors = np.where(is_error, spreads, 0.0).reshape(rounds, columns).max(axis=0)
    finest = np.where(is_error | ~(spreads > 0), np.inf, spreads)
    # A leaf may be tiny in some runs and large in others, as when -1 stands for "unknown".
    tiny = sizes < 10 * step
    if (mixed := ((tiny & (sizes > 0)).mean(axis=(0, 1)) > _TINY_SHARE) & (spreads >= _STEPS * step)).any():
        spreads, is_error = _spreads(np.where(tiny, table, np.nan)[:, :, mixed], np.inf, largest)
        finest[mixed] = np.where(is_error | ~(spreads > 0), np.inf, spreads)
    finest = finest.reshape(rounds, columns).min(axis=0)
    with np.errstate(divide="ignore"):
        finer = np.clip(np.ceil(np.log10(_STEPS) - np.log10(finest)), usual, MOST_DECIMALS)
        coarser = np.minimum(np.floor(-np.log10(_STEPS * errors)), usual)
    return np.asarray(np.where(ordinary | np.isfinite(finest), finer, coarser), dtype=np.int64)


def _spreads(table: Values, below: float, largest: float) -> tuple[Values, NDArray[np.bool_]]:
    """Each slot's range and, where that is `below` the given size, whether rounding errors explain it."""
    highs, lows = np.fmax.reduce(table, axis=1), np.fmin.reduce(table, axis=1)
    high, low = np.fmax(*highs), np.fmin(*lows)
    spreads, is_error = high - low, np.zeros(len(high), dtype=bool)
    if not (narrow := (spreads > 0) & (spreads < below)).any():
        return spreads, is_error
    spread, size = spreads[narrow], np.fmax(np.abs(high), np.abs(low))[narrow]
    # The size of the numbers from which a slot was computed is unknown, so take the largest in the answer. If
    # that is far above the slot's range, the slot may also stem from a query's values, which reach 1.
    operand = np.where(largest > 1024 * spread, max(largest, 1.0), largest)
    varies = (highs > lows).any(axis=0)[narrow]
    values = table[:, :, narrow]
    present = np.maximum((~np.isnan(values)).sum(axis=1), 1)
    means = np.nansum(values, axis=1) / present
    variance_of_shift = (np.nansum((values - means[:, None]) ** 2, axis=1) / present**2).sum(axis=0)
    shift = np.abs(means[0] - means[1])
    shifted = (present.min(axis=0) >= 12) & (shift > 5 * np.sqrt(variance_of_shift)) & (shift > spread / 50)
    pooled = np.sort(values.reshape(-1, len(spread)), axis=0)
    # The difference of two close floats has few significant bits.
    mantissas = np.frexp(pooled - pooled[(present.sum(axis=0) - 1) // 2, np.arange(len(spread))])[0] * 2**12
    few_bits = ~(np.abs(mantissas - np.rint(mantissas)) > 0).any(axis=0)
    negligible = spread <= _DOUBLE_ERROR * operand
    # A range is put down to rounding if it is tiny beside the slot's own size; or if it is small and has few
    # bits; or if it is negligible, and varies from run to run with no shift between the inputs.
    is_error[narrow] = (
        (spread <= 16 * _DOUBLE_ERROR * size)
        | (few_bits & (negligible | (spread <= _SINGLE_ERROR * np.where(varies, operand, size))))
        | (negligible & varies & ~shifted)
    )
    return spreads, is_error
