"""Compares every leaf of every round between the two inputs, to find the few that are worth a closer look."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.measures import Measure, Statistic, measure_of
from ada_verify.auditing.events.resolution import coarsened
from ada_verify.game.contract import Values
from ada_verify.game.transcripts import LeafKey, Transcripts

# Relations are sought among at most this many slots.
_MOST_RELATED = 200
# Of those, this many are chosen for their correlation with the slot that moves most, and not for moving.
_CORRELATED = 8
# Fisher's discriminant is fitted only if there are this many runs for each slot.
_RUNS_A_WEIGHT = 4
# A slot clearly moves if its shift is this many standard errors.
_CLEAR_SHIFT = 2
# If this many slots move, they are also added with weights of 1 and -1, which few runs cannot get wrong.
_FEWEST_FOR_SIGNS = 3
# The leaves of an answer are also judged all together if there are at least this many.
MANY_LEAVES = 16
# A sum over all the leaves is proposed if it differs between the inputs by this many standard errors.
_POOLED_ERRORS = 3
# No projection on all slots is needed if the related ones hold this share of the squared shift.
_CONCENTRATED = 0.9
# Of an answer with many leaves, this many are taken for each way in which the inputs can differ.
_LEAVES_A_CONTRAST = 2


class LeftOut(NamedTuple):
    """What a study did not look at fully, each as a count and an example."""

    unrelated: int = 0
    unrelated_example: Measure | None = None
    unrecorded: int = 0
    unrecorded_example: LeafKey | None = None


class Slots:
    """A slot is one leaf in one round. Its mean stands in where it is absent. Constant ones are dropped."""

    def __init__(self, transcripts: Transcripts, decimals: NDArray[np.int64]) -> None:
        self._transcripts, self._columns, self._decimals = transcripts, transcripts.columns, decimals
        table = coarsened(transcripts.values, decimals).reshape(2, len(transcripts.values) // 2, -1)
        missing = np.isnan(table)
        varies = (table != table[0, 0]).any(axis=(0, 1)) & ~missing.all(axis=(0, 1))
        # The first leaf is kept even if it has been constant, since a rare outcome may not have occurred yet.
        varies[:: len(self._columns)] = True
        self._slots, table, self._missing = np.flatnonzero(varies), table[:, :, varies], missing[:, :, varies]
        present = np.maximum((~self._missing).sum(axis=(0, 1)), 1)
        self._centres = np.where(self._missing, 0.0, table).sum(axis=(0, 1)) / present
        table = np.where(self._missing, self._centres, table)
        means = table.mean(axis=1, keepdims=True)
        # Leaves may differ in scale by any factor, so each is measured in its own typical deviation.
        leaves = self._slots % len(self._columns)
        deviations = np.abs(table - self._centres).mean(axis=(0, 1))
        units = np.bincount(leaves, deviations)[leaves] / np.bincount(leaves)[leaves]
        self._units = np.maximum(units, 10.0 ** -decimals[leaves].astype(float))
        self._shifts, self._residuals = (
            (means[0, 0] - means[1, 0]) / self._units,
            (table - means) / self._units,
        )
        self._one_leaf = not leaves.any()

    def telling(self) -> list[Measure]:
        """The first and last slots, and those whose presence, spread, range or centre differs most."""
        count = len(self._slots)
        if count <= 3:
            return list(map(self._read, range(count)))
        spreads = np.abs(self._residuals).mean(axis=1) + 1e-9
        absent = self._missing.mean(axis=1)
        presence = np.abs(absent[0] - absent[1])
        contrasts = [
            presence,
            np.abs(np.log(spreads[0] / spreads[1])),
            np.abs(self._shifts) / spreads.sum(axis=0),
        ]
        # The slot with the least noise is taken too, since that shows in fewer runs than its shift does.
        narrowest = np.where(self._missing.all(axis=(0, 1)), np.inf, spreads.sum(axis=0)).argmin()
        if not self._one_leaf:
            rarity = np.minimum(absent.sum(axis=0), 2 - absent.sum(axis=0))
            contrasts += [presence / np.sqrt(rarity + 1e-9), self._outside_the_other_range()]
        each = 1 if self._one_leaf else _LEAVES_A_CONTRAST
        best = (int(slot) for contrast in contrasts for slot in np.argsort(-contrast, kind="stable")[:each])
        return list(map(self._read, dict.fromkeys([0, count - 1, int(narrowest), *best])))

    def relations(self) -> Iterator[Statistic]:
        """Weighted sums of slots, which cancel noise that two share, or add up a leak that many share."""
        if len(self._slots) < 2:
            return
        if not self._one_leaf:
            yield from self._sums_over_all()
        slots = self._related()
        residuals, shifts = self._residuals.reshape(-1, len(self._slots))[:, slots], self._shifts[slots]
        covariance = residuals.T @ residuals / len(residuals)
        variances = np.diag(covariance)
        floor = 1e-9 * variances.mean() + 1e-18
        # Try the difference of two slots, their sum, and what is left of one after regression on the other.
        # `ratios[i, j]` is the weight of slot j when slot i has a weight of 1.
        alike = self._units[slots] / self._units[slots, None]
        for ratios in (
            (-alike, alike) if self._one_leaf else (-alike, alike, -covariance / (variances + floor))
        ):
            noise = np.abs(variances[:, None] + ratios**2 * variances + 2 * ratios * covariance)
            merit = (shifts[:, None] + ratios * shifts) ** 2 / (noise + floor * (1 + ratios**2))
            i, j = np.unravel_index((merit * (1 - np.eye(len(slots)))).argmax(), merit.shape)
            if i != j:
                yield self._sum(slots[[i, j]], np.array([1.0, ratios[i, j]]), digits=8)
        if not shifts.any():
            return
        if len(residuals) >= _RUNS_A_WEIGHT * len(slots):
            yield self._sum(slots, np.linalg.solve(covariance + floor * np.eye(len(slots)), shifts))
        if not self._one_leaf:
            yield from self._sums_over_leaves(slots, shifts, variances + floor)

    def _sums_over_all(self) -> Iterator[Statistic]:
        """The total spread of all slots, their sum, and their projection on the shift.

        These show a leak that is too thin for any one slot. They are slow to read, so each is proposed only
        if it differs in these runs.
        """
        slots = np.flatnonzero(~self._missing.any(axis=(0, 1)))
        if len(slots) < MANY_LEAVES:
            return
        values = (self._residuals + np.array([0.5, -0.5])[:, None, None] * self._shifts)[:, :, slots]
        if _differ(*np.abs(values).mean(axis=2)):
            centres, weights = self._centres[slots], self._units[slots].mean() / self._units[slots]
            yield tuple(
                (short(weight, 2), replace(self._read(slot), kind="spread", at=short(centre, 6)))
                for slot, centre, weight in zip(slots, centres, weights, strict=True)
            )
        if len(slots) <= _MOST_RELATED:
            return
        # A shift that is fitted to some runs always separates them, so it is tested on the other half.
        half = values.shape[1] // 2
        fitted = (values[0, :half] - values[1, :half]).sum(axis=0)
        thinly_spread = np.sort(fitted**2)[-_MOST_RELATED:].sum() < _CONCENTRATED * (fitted**2).sum()
        if thinly_spread and _differ(*values.mean(axis=2)):
            yield self._sum(slots, np.ones(len(slots)))
        if thinly_spread and _differ(*(values[:, half:] @ fitted)):
            yield self._sum(slots, self._shifts[slots])

    def left_out(self) -> LeftOut:
        """The varying slots among which no relation is sought, and the leaves that were not recorded."""
        unrelated = np.setdiff1d(np.arange(len(self._slots)), self._related())
        example = self._read(unrelated[0]) if len(unrelated) else None
        unrecorded = self._transcripts.unrecorded
        return LeftOut(len(unrelated), example, len(unrecorded), unrecorded[0] if unrecorded else None)

    def _sums_over_leaves(
        self, slots: NDArray[np.intp], shifts: Values, variances: Values
    ) -> Iterator[Statistic]:
        """Sums over the slots that clearly move: by their signs alone, for normal noise, and for Laplace."""
        differences = (self._residuals[0] - self._residuals[1])[:, slots]
        moves = np.abs(shifts) > _CLEAR_SHIFT * differences.std(axis=0) / len(differences) ** 0.5
        if moves.sum() < 2:
            return
        if moves.sum() >= _FEWEST_FOR_SIGNS:
            yield self._sum(slots[moves], np.sign(shifts[moves]) * self._units[slots[moves]])
        yield self._sum(slots[moves], (shifts / variances)[moves])
        terms = []
        for slot, shift, variance in zip(slots[moves], shifts[moves], variances[moves], strict=True):
            centre, reach, height = (
                self._centres[slot],
                abs(shift) * self._units[slot] / 2,
                shift / variance**0.5,
            )
            ends = (
                (short(centre - reach, 6), -short(height, 2)),
                (short(centre + reach, 6), short(height, 2)),
            )
            terms.append((1.0, replace(self._read(slot), kind="score", knots=ends)))
        yield tuple(terms)

    def _related(self) -> NDArray[np.intp]:
        """The slots among which to seek relations: the first and last rounds, or those that move most."""
        count, half = len(self._slots), _MOST_RELATED // 2
        if count <= _MOST_RELATED or self._one_leaf:
            return np.unique(np.r_[: min(count, half), max(count - half, 0) : count])
        residuals = self._residuals.reshape(-1, count)
        deviations = residuals.std(axis=0) + 1e-9
        moved = np.argsort(-np.abs(self._shifts) / deviations, kind="stable")[: _MOST_RELATED - _CORRELATED]
        correlations = np.abs(residuals[:, moved[0]] @ residuals) / deviations
        return np.union1d(moved, np.argsort(-correlations, kind="stable")[:_CORRELATED])

    def _outside_the_other_range(self) -> Values:
        """How many values lie beyond all those of the other input, as when a leak is in a rare outcome."""
        values = self._residuals + np.array([0.5, -0.5])[:, None, None] * self._shifts
        lows, highs = (end[::-1, None] for end in (values.min(axis=1) - 1e-6, values.max(axis=1) + 1e-6))
        return np.asarray(((values < lows) | (values > highs)).sum(axis=1).max(axis=0), dtype=float)

    def _sum(self, slots: NDArray[np.intp], weights: Values, digits: int = 3) -> Statistic:
        """The weighted sum in the leaves' own units, with short weights and without negligible terms."""
        kept = np.abs(weights) >= 5e-4 * np.abs(weights).max()
        plain = weights / self._units[slots]
        plain /= plain[np.abs(weights).argmax()]
        return tuple(
            (short(w, digits), self._term(slot)) for w, slot in zip(plain[kept], slots[kept], strict=True)
        )

    def _term(self, slot: int) -> Measure:
        if self._missing[:, :, slot].any():
            return replace(self._read(slot), kind="total", at=short(self._centres[slot], 4))
        return self._read(slot)

    def _read(self, slot: int | np.intp) -> Measure:
        round_, index = divmod(int(self._slots[slot]), len(self._columns))
        return measure_of(self._transcripts, round_, index, int(self._decimals[index]))


def _differ(first: Values, second: Values) -> bool:
    """Whether a number clearly differs between the inputs, given its value in each paired run."""
    differences = first - second
    return (
        len(first) > 2
        and abs(differences.mean()) > _POOLED_ERRORS * differences.std(ddof=1) / len(first) ** 0.5
    )


def short(value: float, digits: int) -> float:
    """The value rounded to this many significant digits."""
    return float(f"{value:.{digits}g}")
