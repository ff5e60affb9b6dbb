"""Each metric as tallies: two numbers for each row, whose ratio of means is the metric."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.game.contract import Values
from ada_verify.vault.questions import Halves
from ada_verify.vault.ratios import Tallies

# AUC compares rows within blocks of this many. Larger blocks use more pairs, but leave fewer to bet on.
BLOCK = 8
# A block has at most this many pairs of a positive row and a negative one.
_MOST_PAIRS = (BLOCK / 2) ** 2

Flags = NDArray[np.bool_]


class Partition(NamedTuple):
    """`in_vault` has an entry for each unit. `groups` gives each row's unit, unless rows are units."""

    in_vault: Flags
    groups: NDArray[np.int32] | None

    def of_units(self, values: Any) -> Values:
        """A group counts as one row, with the mean of its rows' values."""
        if self.groups is None:
            return np.asarray(values, np.float64)
        return np.bincount(self.groups, values) / np.bincount(self.groups)

    def halved(self, values: Any) -> tuple[Values, Values]:
        units = values if self.groups is None else self.of_units(values)
        opened, kept = (units.compress(side).astype(np.float64) for side in (~self.in_vault, self.in_vault))
        return opened, kept


class Tallied(NamedTuple):
    """A model's tallies, and the metric on the vault itself, which only closing may tell."""

    halves: Halves
    on_vault: float


def mean_of(kind: str, scores: Any, chosen: Flags | None, partition: Partition) -> Tallied:
    """The mean of scores in [0, 1], over the chosen rows or all of them."""
    if chosen is not None:
        scores = np.asarray(scores, np.float64)
        return ratio_of(kind, scores, 1 - scores, chosen, partition)
    opened, kept = partition.halved(scores)
    return Tallied(Halves.of_scores(opened, kept, kind), float(kept.mean()))


def ratio_of(kind: str, good: Any, bad: Any, chosen: Flags | None, partition: Partition) -> Tallied:
    columns = (partition.halved(column if chosen is None else column * chosen) for column in (good, bad))
    opened, kept = (Tallies(*half) for half in zip(*columns, strict=True))
    return Tallied(Halves(kind, False, opened.ratio, opened, kept), kept.ratio)


def mistakes(metric: str, is_positive: Flags, said_positive: Flags) -> Any:
    """What stands beside the true positives in the divisor of precision, recall or F1."""
    false_alarms, misses = 1.0 * (said_positive & ~is_positive), 1.0 * (is_positive & ~said_positive)
    return {"precision": false_alarms, "recall": misses, "f1": (false_alarms + misses) / 2}[metric]


def auc_of(
    kind: str, scores: Values, is_positive: Flags, chosen: Flags | None, partition: Partition
) -> Tallied:
    """The chance that a positive row scores above a negative one from another unit. A tie counts as half.

    A block's tallies are its pairs in the right order and in the wrong one. A block is long enough to
    hold about `BLOCK` units of the slice, and only the first that many count. The units that are left over
    count only in the exact value.
    """
    in_vault, groups = partition
    units = np.arange(len(scores)) if groups is None else groups
    weights = (1.0 if chosen is None else chosen) / np.bincount(units)[units]
    ranks = np.unique(scores, return_inverse=True)[1]

    def ordered_pairs(sets: Any) -> Any:
        return _ordered_pairs(sets[units], ranks, weights * is_positive, weights * ~is_positive)

    within = np.zeros((2, len(in_vault))) if groups is None else ordered_pairs(np.arange(len(in_vault)))

    def across_units(sets: Any) -> Any:
        return (ordered_pairs(sets) - [np.bincount(sets, tally) for tally in within]).clip(0)

    # Block 0 takes the units that do not count.
    # Files are often sorted by label, so blocks are drawn at random. The split fixes them once and for all.
    order = np.random.default_rng(np.packbits(in_vault[:1024])).permutation(len(in_vault))
    blocks, spans, start = np.zeros(len(in_vault), np.intp), [], 1
    in_slice = np.bincount(units, weights) > 0
    length = math.ceil(BLOCK / in_slice[~in_vault].mean())
    for side in (~in_vault, in_vault):
        members = order[side[order]]
        count = len(members) // length
        members = members[: count * length].reshape(count, length)
        counts = in_slice[members].cumsum(axis=1) <= BLOCK
        blocks[members] = counts * np.arange(start, start + count)[:, None]
        spans.append(slice(start, start := start + count))
    tallies = (across_units(blocks) / _MOST_PAIRS).clip(0, 1)
    opened, kept = (Tallies(*tallies[:, span]) for span in spans)
    guess, on_vault = (Tallies(*half[:, None]).ratio for half in across_units(in_vault.astype(np.intp)).T)
    return Tallied(Halves(kind, False, guess, opened, kept), on_vault)


def _ordered_pairs(sets: Any, ranks: Any, positive: Any, negative: Any) -> Any:
    """For each set of rows, the weight of its pairs in the right order, and of those in the wrong one."""
    levels = int(ranks.max()) + 1
    keys, places = np.unique(sets.astype(np.int64) * levels + ranks, return_inverse=True)
    positive, negative, owners = np.bincount(places, positive), np.bincount(places, negative), keys // levels
    negatives = np.bincount(owners, negative)
    below = np.cumsum(negative) - negative / 2 - (np.cumsum(negatives) - negatives)[owners]
    right = np.bincount(owners, positive * below)
    return np.array([right, np.bincount(owners, positive) * negatives - right])
