"""Walks from one table to a far one, a unit at a time, and bisects to the steps at which the answers jump.

Each step is a pair of neighbours. A jump is a change in the answer's shape, or in a leaf's centre or spread
that the trend does not explain: a group hidden below ten rows, a sum that overflows, a crash at one size.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.events.measures import kinds_of_reply
from ada_verify.auditing.events.resolution import coarsened
from ada_verify.auditing.events.slots import MANY_LEAVES
from ada_verify.auditing.privacy.jumps import JumpFinder, Stretch
from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.auditing.tables.playing import play
from ada_verify.auditing.tables.variants import TableVariants, filled
from ada_verify.game.contract import Factory, Values
from ada_verify.game.leaves import is_fact
from ada_verify.game.outcomes import Usage
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.seeds import Purpose, Seed
from ada_verify.targets.table_data import DataTable

# A walk visits at most this many points.
MOST_POINTS = 32
# It begins with these points, its middle and its end.
_FIRST_POINTS = (0, 1, 3, 9, 30, 100, 300, 1000, 3000, 10_000, 30_000)
# It then halves its most surprising stretch, again and again.
_FINDER = JumpFinder(at_once=1, parts=2, most_points=MOST_POINTS)
# Only this many of the most surprising stretches are followed.
_JUMPS_WANTED = 2
# A stretch is surprising if a leaf's spread leaves its trend by this many standard errors, or if its centre
# does so by this many spreads.
_SURPRISING = 3.0
# The surprise of a centre or a spread counts as at most this.
_LARGEST = 20.0
# A change in the shape of the answer counts as this, so that it goes before all others.
_OF_SHAPE = 30.0
# A walk watches at most this many leaves, evenly spaced through the answer.
_MOST_LEAVES = 200
# The spread of many leaves together has changed if their average change is this many standard errors.
_POOLED_ERRORS = 2.5
# It must also be more than this share of the spread, which rounding errors never are.
_LEAST_CHANGE = 1e-3
# Where points share their noise, a centre's shift is taken to be known to this share of the spread.
_FINEST_SHIFT = 0.02
# One route starts from this many rows at the other extreme, so that arriving rows are at first a minority.
_MINORITY = 15
# Under replacement, tables of this many rows are walked before those of the largest size.
_FIXED_SIZE = 40


class _Visit(NamedTuple):
    """What one point showed: some leaves' values in each run, and the log of every noisy leaf's spread."""

    leaves: dict[LeafKey, Values]
    log_spreads: dict[LeafKey, float]


@dataclass(frozen=True)
class Route:
    """At point t the table has the `base`, the first t units of `arriving`, and all but t of `leaving`."""

    base: tuple[Unit, ...]
    arriving: tuple[Unit, ...]
    leaving: tuple[Unit, ...] = ()

    def step(self, point: int) -> TablePair:
        """The pair whose second table is at this point, and whose first is at the next."""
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
    # Each plan has the units that the table starts with, those that arrive, and the starting number of rows.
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

    def visit(points: list[int]) -> dict[int, _Visit]:
        tables = [rules.tables(route.step(min(point, end - 1)))[point < end] for point in points]
        jobs = [Job(partial(_visit, table, runs, seed), runs, table) for table in tables]
        return dict(zip(points, call_budget.run(jobs), strict=True))

    first_points = (min(point, end) for point in (*_FIRST_POINTS, end // 2, end))
    seen = _FINDER.narrow_down(first_points, visit, lambda seen: _surprising(seen)[:_JUMPS_WANTED])
    return [route.step(each.start) for each in _surprising(seen) if each.length == 1][:_JUMPS_WANTED]


def _surprising(seen: Mapping[int, _Visit]) -> list[Stretch]:
    """The stretches that may hold a jump, the likeliest first and, of equals, the shortest."""
    stretches = list(starmap(Stretch, pairwise(seen)))

    def ranked(surprises: Values) -> list[Stretch]:
        order = sorted(zip(-surprises, (each.length for each in stretches), stretches, strict=True))
        return [stretch for surprise, _, stretch in order if -surprise >= _SURPRISING]

    with np.errstate(all="ignore"):
        gross, faint = _surprises(np.array(list(seen)), [visit.leaves for visit in seen.values()])
    slopes = {each: _change_of_spread(seen[each.start], seen[each.stop]) / each.length for each in stretches}
    steepest = max(stretches, key=slopes.__getitem__)
    return list(dict.fromkeys([*[steepest] * (slopes[steepest] > 0), *ranked(gross), *ranked(faint)]))


def _change_of_spread(before: _Visit, after: _Visit) -> float:
    """By how much the spread of many leaves together has surely changed.

    Between neighbours even a small change of it is a large leak, so no trend is allowed for.
    """
    old, new = before.log_spreads, after.log_spreads
    changes = np.array([new[leaf] - old[leaf] for leaf in old if leaf in new])
    if len(changes) < MANY_LEAVES:
        return 0.0
    return float(abs(changes.mean()) - _POOLED_ERRORS * changes.std() / len(changes) ** 0.5 - _LEAST_CHANGE)


def _visit(table: DataTable, runs: int, seed: Seed, factory: Factory) -> tuple[_Visit, Usage]:
    played = play(factory, [table], runs, seed)
    with np.errstate(all="ignore"):
        spreads = np.log(coarsened(played.values[:, 0], 12).std(axis=0)).tolist()
    noisy = {
        leaf: spread for leaf, spread in zip(played.columns, spreads, strict=True) if math.isfinite(spread)
    }
    return _Visit({name: np.resize(values, runs) for name, values in _leaves(played)}, noisy), played.usage


def _leaves(played: Transcripts) -> Iterator[tuple[LeafKey, Values]]:
    """Each leaf's values, with NaN where it is absent. A fact or a kind of reply is 0 where it holds."""
    values, marks = coarsened(played.values[:, 0], 12), played.marks[:, 0]
    for kind in np.unique(kinds := kinds_of_reply(marks)):
        yield f"outcome {kind}", np.where(kinds == kind, 0.0, np.nan)
    for index in np.unique(np.linspace(0, len(played.columns) - 1, _MOST_LEAVES).astype(int)):
        column, leaf = played.columns[index], values[:, index]
        yield column, np.where(leaf == 1, 0.0, np.nan) if is_fact(column) else leaf


def _surprises(points: Values, visits: list[dict[LeafKey, Values]]) -> tuple[Values, Values]:
    """For each stretch between visited points, how far the leaf that changes most departs from its trend.

    The first result is for gross jumps. The second is for shifts of a centre that are small beside its noise,
    which show only where two points share that noise.
    """
    runs = len(next(iter(visits[0].values())))
    names, absent = list({name: None for visit in visits for name in visit}), np.full(runs, np.nan)
    values = np.array([[visit.get(name, absent) for name in names] for visit in visits])
    shares = (~np.isnan(values)).mean(axis=2)
    change = np.abs(np.diff(shares, axis=0)).max(axis=1)
    of_shape = np.where(change >= min(0.99, 2.5 / runs**0.5), _OF_SHAPE + change, 0.0)

    centres = values.mean(axis=2)
    residuals = values - centres[:, :, None]
    spreads = np.abs(residuals).mean(axis=2) + 1e-9 * np.abs(centres) + 1e-12
    # If two points share their randomness, their scaled residuals are alike, and the ratio of their spreads
    # has next to no error. So that error is estimated from how much the scaled residuals differ.
    errors = np.diff(residuals / spreads[:, :, None], axis=0).std(axis=2) / runs**0.5 + 0.1
    of_spread = _departures(np.log(points + 1), np.log(spreads), errors)
    of_centre = _departures(points, centres, spreads[1:] + spreads[:-1])
    of_leaves = np.fmax.reduce(np.fmax(of_spread, of_centre), axis=1, initial=0.0)
    finest = _FINEST_SHIFT * (spreads[1:] + spreads[:-1])
    share_noise = np.abs(np.diff(residuals, axis=0)).mean(axis=2) < finest
    faint = np.where(share_noise, _departures(points, centres, finest), 0.0)
    return np.maximum(of_shape, np.minimum(of_leaves, _LARGEST)), np.fmax.reduce(faint, axis=1, initial=0.0)


def _departures(places: Values, heights: Values, errors: Values) -> Values:
    """How far each stretch's rise is from what could be expected, in units of its error.

    The expected rise is 0, or that given by the slope just before or just after it, whichever fits best.
    """
    lengths, rises = np.diff(places)[:, None], np.diff(heights, axis=0)
    least = np.abs(rises) / errors
    for ours, theirs in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
        ratio = lengths[ours] / lengths[theirs]
        departure = np.abs(rises[ours] - ratio * rises[theirs]) / np.hypot(
            errors[ours], np.minimum(ratio, 4) * errors[theirs]
        )
        least[ours] = np.minimum(least[ours], np.nan_to_num(departure, nan=np.inf))
    return np.asarray(least)
