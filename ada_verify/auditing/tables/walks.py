"""Walks from one table to a far one, a unit at a time, and bisects to the steps at which the answers jump.

Each step is a pair of neighbours. A jump is a change in the answer's shape, or in a leaf's centre or spread
that the trend does not explain: a group hidden below ten rows, a sum that overflows, a crash at one size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.events.resolution import coarsened
from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.auditing.tables.playing import play
from ada_verify.auditing.tables.variants import TableVariants, filled
from ada_verify.game.contract import Factory, Values
from ada_verify.game.leaves import is_fact
from ada_verify.game.outcomes import Usage
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.seeds import Purpose, Seed
from ada_verify.targets.table_data import DataTable

MOST_POINTS = 32
_LADDER = (0, 1, 3, 9, 30, 100, 300, 1000, 3000, 10_000, 30_000)
# Surprises are in standard errors, or for a centre in spreads. A change of shape goes before all others.
_SURPRISING, _LARGEST, _OF_SHAPE = 3.0, 20.0, 30.0
_JUMPS_WANTED = 2
_MOST_LEAVES = 200
_MINORITY, _FIXED_SIZE = 15, 40


@dataclass(frozen=True)
class Route:
    """At point t the table has the `base`, the first t units of `arriving`, and all but t of `leaving`."""

    base: tuple[Unit, ...]
    arriving: tuple[Unit, ...]
    leaving: tuple[Unit, ...] = ()

    def step(self, point: int) -> TablePair:
        """Its second table is at this point, and its first at the next."""
        before = (*self.base, *self.arriving[:point])
        left = self.leaving[point] if self.leaving else ()
        return TablePair((*before, *self.leaving[point + 1 :]), self.arriving[point], left, (len(before),))


def routes(rules: TableRules, variants: TableVariants) -> list[Route]:
    """Tables that grow or, under replacement, in which one kind of row takes over."""
    top, bottom, found = (variants.top,), (variants.bottom,), []
    if rules.neighbours == "replace":
        sizes = min(max(_FIXED_SIZE, rules.fewest_rows), rules.most_rows), rules.most_rows
        for leaving in ([bottom], [unit[:1] for unit in variants.mixed if unit[:1] != top] or [bottom]):
            found += [Route((), (top,) * size, filled(leaving, size)) for size in sizes]
        return list(dict.fromkeys(found))
    plans = [
        ([top], [top], 0),
        ([bottom], [top], _MINORITY),
        (variants.mixed, variants.mixed, 0),
        ([bottom], [bottom], 0),
    ]
    for fill, arriving, rows in [*plans, ([top], [top * variants.unit_size], 0)]:
        base = variants.pair(fill, rows, top, ()).shared
        room = rules.most_rows - sum(map(len, base))
        found.append(Route(base, filled(arriving, room)))
    return list(dict.fromkeys(found))


def jumps(call_budget: CallBudget, rules: TableRules, route: Route, runs: int) -> list[TablePair]:
    """The steps that stand out, from `runs` calls at each of at most `MOST_POINTS` points."""
    seed, end = call_budget.fresh_seed(Purpose.SEARCH), len(route.arriving)
    played: dict[int, dict[LeafKey, Values]] = {}
    wanted = sorted({min(point, end) for point in (*_LADDER, end // 2, end)})
    while True:
        tables = [rules.tables(route.step(min(point, end - 1)))[point < end] for point in wanted]
        jobs = [Job(partial(_visit, table, runs, seed), runs, table) for table in tables]
        played.update(zip(wanted, call_budget.run(jobs), strict=True))
        points = sorted(played)
        with np.errstate(all="ignore"):
            surprises = _surprises(np.array(points), [played[point] for point in points])
        ranked = sorted(
            (-surprise, stop - start, start)
            for surprise, (start, stop) in zip(surprises, pairwise(points), strict=True)
            if surprise >= _SURPRISING
        )
        found = [start for _, length, start in ranked if length == 1]
        wanted = [start + length // 2 for _, length, start in ranked[:_JUMPS_WANTED] if length > 1][:1]
        if not wanted or len(played) >= MOST_POINTS:
            return [route.step(point) for point in found[:_JUMPS_WANTED]]


def _visit(table: DataTable, runs: int, seed: Seed, factory: Factory) -> tuple[dict[LeafKey, Values], Usage]:
    played = play(factory, [table], runs, seed)
    return {name: np.resize(values, runs) for name, values in _leaves(played)}, played.usage


def _leaves(played: Transcripts) -> Iterator[tuple[LeafKey, Values]]:
    """Each leaf's values, with NaN where it is absent. A fact or a kind of outcome is there or is not."""
    values, marks = coarsened(played.values[:, 0], 12), played.marks[:, 0]
    for kind in np.unique(kinds := np.where(marks >> 32, marks >> 32, marks)):
        yield f"outcome {kind}", np.where(kinds == kind, 0.0, np.nan)
    for index in np.unique(np.linspace(0, len(played.columns) - 1, _MOST_LEAVES).astype(int)):
        column, leaf = played.columns[index], values[:, index]
        yield column, np.where(leaf == 1, 0.0, np.nan) if is_fact(column) else leaf


def _surprises(points: Values, visits: list[dict[LeafKey, Values]]) -> Values:
    """For each stretch between visited points, how far the leaf that changes most departs from its trend."""
    runs = len(next(iter(visits[0].values())))
    names, absent = list({name: None for visit in visits for name in visit}), np.full(runs, np.nan)
    values = np.array([[visit.get(name, absent) for name in names] for visit in visits])
    shares = (~np.isnan(values)).mean(axis=2)
    change = np.abs(np.diff(shares, axis=0)).max(axis=1)
    of_shape = np.where(change >= min(0.99, 2.5 / runs**0.5), _OF_SHAPE + change, 0.0)

    centres = values.mean(axis=2)
    residuals = values - centres[:, :, None]
    spreads = np.abs(residuals).mean(axis=2) + 1e-9 * np.abs(centres) + 1e-12
    # Where the randomness is shared, the scaled residuals are alike, and a ratio of spreads is exact.
    errors = np.diff(residuals / spreads[:, :, None], axis=0).std(axis=2) / runs**0.5 + 0.1
    of_spread = _departures(np.log(points + 1), np.log(spreads), errors)
    of_centre = _departures(points, centres, spreads[1:] + spreads[:-1])
    of_leaves = np.fmax.reduce(np.fmax(of_spread, of_centre), axis=1, initial=0.0)
    return np.asarray(np.maximum(of_shape, np.minimum(of_leaves, _LARGEST)))


def _departures(places: Values, heights: Values, errors: Values) -> Values:
    """Each stretch's rise over its error, less what the slope on either side of it would explain."""
    lengths, rises = np.diff(places)[:, None], np.diff(heights, axis=0)
    least = np.abs(rises) / errors
    for ours, theirs in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
        ratio = lengths[ours] / lengths[theirs]
        departure = np.abs(rises[ours] - ratio * rises[theirs]) / np.hypot(
            errors[ours], np.minimum(ratio, 4) * errors[theirs]
        )
        least[ours] = np.minimum(least[ours], np.nan_to_num(departure, nan=np.inf))
    return np.asarray(least)
