"""Pairs of tables to try: known hard cases, random changes to a good pair, and simpler forms of a fault."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, cycle, islice, zip_longest
from typing import TypeVar

import numpy as np

from ada_verify.auditing.tables.columns import pick
from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.targets.table_data import Cell, Row

T = TypeVar("T")

# The two tables of a pair share these numbers of rows, in the order in which they are tried.
_SIZES = (1, 9, 30, 2)
# These numbers are tried later. Most lie just below a round number at which code may change its behaviour.
_THRESHOLD_SIZES = (4, 19, 999, 3, 49, 99, 10, 5, 14, 24, 29)
# Shared rows are also tried at these shares of the way from 0 to a column's end.
_INNER_FACTORS = (0.1, 0.3, 0.01)
# These places put the differing rows after all the shared ones.
_LAST = TablePair.places
# A mixed table repeats this many randomly drawn units.
_MOST_MIXED = 60
# A randomly drawn unit has at most this many different rows.
_MOST_SPREAD = 1000
# A mutation is tried this many times before the pair is left as it is.
_MUTATION_ATTEMPTS = 10
# A randomly drawn row comes from the user's sample with this chance, if there is a sample.
_FROM_THE_SAMPLE = 0.3
# Under --dirty, a randomly drawn row has about this chance to hold a dirty cell.
_DIRTY_ROWS = 0.3


class TableVariants:
    """Every pair that it gives keeps the rules. `sample` holds the units of a user's own table, if any."""

    def __init__(self, rules: TableRules, sample: Sequence[Unit] = ()) -> None:
        self._rules, self._sample = rules, tuple(sample)
        self._replaces = rules.neighbours == "replace"
        # The top row has each column's end further from 0, or its first category. The bottom has the other.
        self.top, self.bottom = self._diagonal(0), self._diagonal(1)
        self.unit_size = min(rules.unit_rows, rules.most_rows - (0 if self._replaces else rules.fewest_rows))

    def anchors(self) -> list[TablePair]:
        """The smallest tables that differ as much as they can: as a rule, one extreme unit against none."""
        return self._valid(self.pair([(self.bottom,)], 0, *change) for change in self._extreme_changes)

    def crossings(self) -> list[TablePair]:
        """The smallest tables in whose differing rows some numeric columns rise while the others fall."""
        return self._valid(self.pair([(self.bottom,)], 0, *change) for change in self._crossing_changes)

    def known_pairs(self) -> Iterator[TablePair]:
        """Constant and mixed tables built from corner values, the most widely useful first."""
        top, bottom, extremes = [(self.top,)], [(self.bottom,)], self._extreme_changes
        fills = [self.mixed, bottom, top]
        smallest = (self.pair(bottom, 0, *change) for change in self._changes)
        larger = (self.pair(fill, size, *change) for change in extremes for size in _SIZES for fill in fills)
        among_others = (self.pair(self.mixed, 9, *change, places=(0,)) for change in self._changes)
        # Code that bounds each unit's rows may take them to lie together.
        scattered = (
            self.pair(self.mixed, 30, *change, places=tuple(range(min(len(change[0]), 30))))
            for change in extremes
            if len(change[0]) > 1
        )
        # Code that skips missing values may still count them.
        missing = [
            (tuple("nan" if column.is_numeric else column.corners[0] for column in self._rules.columns),)
        ]
        among_missing = (self.pair(missing, 30, *change) for change in extremes if self._rules.dirty)
        halves = (self.pair([*bottom, *top], size, *change) for size in (10, 11) for change in extremes)
        further = (
            self.pair(fill, size, *change, places=places)
            for size in (*_THRESHOLD_SIZES, len(self._sample))
            for fill, places in ((self.mixed, _LAST), (top, _LAST), (bottom, (0,)))
            for change in extremes[:1]
        )
        # Code may clip a mean or a gradient well inside a column's range. Rows near that clip leave room for
        # one extreme row to move the result from one end of the clip to the other.
        inside = (
            self.pair([(self._scaled(row, factor),)], size, *change)
            for factor in _INNER_FACTORS
            for size in _SIZES[1:3]
            for change in extremes
            for row in (self.bottom, self.top)
        )
        in_turn = chain(
            _in_turn(smallest, larger, among_others, scattered, among_missing),
            _in_turn(inside, halves, further),
        )
        return (pair for pair in in_turn if not self._rules.flaw(pair) and pair.first != pair.second)

    def pair(
        self,
        fill: Sequence[Unit],
        rows: int,
        first: Unit,
        second: Unit,
        places: tuple[int, ...] = _LAST,
    ) -> TablePair:
        """The units of `fill` in turn make up the shared rows: as near to `rows` as the rules allow."""
        rules = self._rules
        rows = max(min(rows, rules.most_rows - len(first)), rules.fewest_rows - len(second), 0)
        return TablePair(filled(fill, rows), first, second, places)

    @cached_property
    def mixed(self) -> Sequence[Unit]:
        """Units varied enough to fit a model to: the user's sample, or else corners and random rows."""
        rng = np.random.default_rng(0)
        drawn = [
            self._drawn_unit(rng, min(self._rules.unit_rows, 3), dirty=False) for _ in range(_MOST_MIXED)
        ]
        return self._sample or [*((self._diagonal(index),) for index in range(3)), *drawn]

    def band(self, start: float, stop: float) -> list[Unit]:
        """Rows whose values spread over this part of each column, where 0 is its start and 1 its end."""
        shares = np.linspace(start, stop, _MOST_MIXED).tolist()
        return [(tuple(column.at(share) for column in self._rules.columns),) for share in shares]

    def mutate(self, pair: TablePair, rng: np.random.Generator) -> TablePair:
        for _ in range(_MUTATION_ATTEMPTS):
            mutant = self._mutated(pair, rng)
            if self._valid([mutant]) and mutant != pair:
                return mutant
        return pair

    def simpler(self, pair: TablePair) -> list[TablePair]:
        """Pairs that are one change simpler: first those with fewer rows, then those with plainer ones."""
        shared, count = pair.shared, len(pair.shared)
        like = (pair.first or pair.second)[0]
        kept = [shared[:size] for size in (0, 1, 2)]
        kept += [tuple(unit for unit in shared if unit[0][at] == cell) for at, cell in enumerate(like)]
        kept += [shared[: count // 4], shared[: count // 2]]
        kept += [shared[count // 2 :], *([shared[:-1], shared[1:]] if count <= _MOST_MIXED else [])]
        kept += [shared[:at] + shared[at + 1 :] for at in range(count if count <= 8 else 0)]
        differing = len(pair.first)
        shorter = [
            replace(pair, first=pair.first[:size], second=pair.second[:size])
            for size in (1, differing // 2, differing - 1)
        ]
        rows = sum(map(len, shared))
        fewer = [
            self.pair(each or shared, sum(map(len, each)), pair.first, pair.second, pair.places)
            for each in kept
        ]
        constant = [
            self.pair([unit[:1]], rows, pair.first, pair.second) for unit in (*shared[:1], (self.bottom,))
        ]
        variants = [*fewer[:3], *shorter, *fewer[3:], *constant, *self._plainer(pair)]
        return [each for each in self._valid(variants) if self.complexity(each) < self.complexity(pair)]

    def complexity(self, pair: TablePair) -> tuple[int, int]:
        """The number of rows; and the number of distinct rows, changed cells and dirty cells together."""
        columns = self._rules.columns
        rows = {row for unit in {*pair.shared, pair.first, pair.second} for row in unit}
        dirty = sum(
            not (column.is_id or column.holds(cell))
            for row in rows
            for column, cell in zip(columns, row, strict=True)
        )
        changed = sum(
            old != new
            for rows in zip(pair.first, pair.second, strict=False)
            for old, new in zip(*rows, strict=True)
        )
        return max(pair.sizes), len(rows) + changed + dirty

    def _plainer(self, pair: TablePair) -> Iterator[TablePair]:
        """Each column of the differing rows in turn made the same on both sides, or clean."""
        for at, column in enumerate(self._rules.columns):
            plain = pair.second or (self.top,) * len(pair.first)
            first = tuple(_with_cell(row, at, like[at]) for row, like in zip(pair.first, plain, strict=True))
            if not column.is_id:
                yield replace(pair, first=first)

    @cached_property
    def _extreme_changes(self) -> list[tuple[Unit, Unit]]:
        """The largest changes that one unit can make, each as its rows in the first table and the second."""
        size, top, bottom = self.unit_size, self.top, self.bottom
        # This unit puts one person in as many groups as possible.
        groups = [
            cycle(column.categories or [cell]) for column, cell in zip(self._rules.columns, top, strict=True)
        ]
        spread = tuple(islice(zip(*groups, strict=True), size))
        # This row has the top values in another group. Replacing by it lowers one total and raises another.
        moved = tuple(
            low if column.categories else high
            for column, high, low in zip(self._rules.columns, top, bottom, strict=True)
        )
        if self._replaces:
            changes = [((top,) * size, (moved,) * size), (spread, (bottom,) * size)]
            return _distinct([((top,) * size, (bottom,) * size), *changes])
        return _distinct([((top,) * size, ()), (spread, ()), ((bottom,) * size, ())])

    @cached_property
    def _crossing_changes(self) -> list[tuple[Unit, Unit]]:
        """The columns that rise are the first half, all but the last, only the first, or every other one."""
        columns = self._rules.columns
        numeric = [at for at, column in enumerate(columns) if column.is_numeric]

        def unit(high: Collection[int]) -> Unit:
            ends = {at: columns[at].at(float(at in high)) for at in numeric}
            return (tuple(ends.get(at, cell) for at, cell in enumerate(self.top)),) * self.unit_size

        patterns = (numeric[: len(numeric) // 2], numeric[:-1], numeric[:1], numeric[::2])
        changes = [(unit(high), unit(set(numeric) - set(high)) * self._replaces) for high in patterns]
        return _distinct(changes) if len(numeric) > 1 else []

    @cached_property
    def _changes(self) -> list[tuple[Unit, Unit]]:
        """The extreme and crossing changes, and then those to each dirty or corner value of one column."""
        columns, top = self._rules.columns, self.top
        dirt = ([_with_cell(top, at, cell) for cell in column.dirt] for at, column in enumerate(columns))
        corners = (
            [_with_cell(top, at, cell) for cell in column.corners[1:]] for at, column in enumerate(columns)
        )
        rows = [*(_in_turn(*dirt) if self._rules.dirty else ()), *_in_turn(*corners), self._diagonal(2)]
        others = [((row,) * self.unit_size, (top,) * self.unit_size * self._replaces) for row in rows]
        return _distinct(
            [
                *self._extreme_changes,
                ((top,), (self.bottom,) * self._replaces),
                *self._crossing_changes,
                *others,
            ]
        )

    def _mutated(self, pair: TablePair, rng: np.random.Generator) -> TablePair:
        """One random change: to the size, the shared rows, the differing rows or their places."""
        fill, rows = pair.shared or self.mixed, sum(map(len, pair.shared))
        first, second, places = pair.first, pair.second, pair.places
        size = max(len(first), len(second))
        match rng.integers(8):
            case 0:
                rows = pick(
                    [rows + 1, rows - 1, rows // 2, 2 * rows + 1, *_SIZES, *_THRESHOLD_SIZES[3:]], rng
                )
            case 1:
                fill = pick([self.mixed, [first], [self._drawn_unit(rng, self.unit_size)]], rng)
                rows = rows or pick(_SIZES, rng)
            case 2:
                other, share = self._drawn_unit(rng, 1), pick([0.1, 0.5], rng)
                fill = [other if rng.random() < share else unit for unit in fill]
            case 3:
                fill = list(map(self._recolumned(rng), fill))
            case 4:
                places = tuple(sorted(rng.integers(len(pair.shared) + 1, size=pick([1, size], rng)).tolist()))
            case 5:
                size = pick([self.unit_size, int(rng.integers(self.unit_size)) + 1], rng)
                first, second = (
                    self._drawn_unit(rng, size, exactly=True) * count for count in (1, self._replaces)
                )
            case 6 if second:
                second = self._recolumned(rng)(second)
            case _:
                first = self._recolumned(rng)(first)
        return self.pair(fill, rows, first, second, places)

    def _recolumned(self, rng: np.random.Generator) -> Callable[[Unit], Unit]:
        """A function that gives one column of a unit's rows a new value."""
        at = pick([at for at, column in enumerate(self._rules.columns) if not column.is_id] or [0], rng)
        cell = self._drawn_row(rng, dirty=True)[at]
        return lambda unit: tuple(_with_cell(row, at, cell) for row in unit)

    def _drawn_unit(
        self, rng: np.random.Generator, size: int, *, exactly: bool = False, dirty: bool = True
    ) -> Unit:
        size = size if exactly else int(rng.integers(size)) + 1
        rows = [self._drawn_row(rng, dirty=dirty) for _ in range(pick([1, min(size, _MOST_SPREAD)], rng))]
        return tuple(islice(cycle(rows), size))

    def _drawn_row(self, rng: np.random.Generator, *, dirty: bool) -> Row:
        if self._sample and rng.random() < _FROM_THE_SAMPLE:
            return pick(pick(self._sample, rng), rng)
        soiled = _DIRTY_ROWS / len(self._rules.columns) * (dirty and self._rules.dirty)
        return tuple(
            pick(column.dirt, rng) if column.dirt and rng.random() < soiled else column.draw(rng)
            for column in self._rules.columns
        )

    def _scaled(self, row: Row, factor: float) -> Row:
        return tuple(
            column.scaled(cell, factor) for column, cell in zip(self._rules.columns, row, strict=True)
        )

    def _diagonal(self, index: int) -> Row:
        """The row that has the corner with this index in every column."""
        return tuple(column.corners[index % len(column.corners)] for column in self._rules.columns)

    def _valid(self, pairs: Iterable[TablePair]) -> list[TablePair]:
        return [
            pair for pair in dict.fromkeys(pairs) if pair.first != pair.second and not self._rules.flaw(pair)
        ]


def filled(units: Sequence[Unit], rows: int) -> tuple[Unit, ...]:
    """The units in turn, again and again, up to this many rows."""
    taken = []
    for unit in cycle(units):
        if not rows:
            break
        taken.append(unit[:rows])
        rows -= len(taken[-1])
    return tuple(taken)


def _with_cell(row: Row, at: int, cell: Cell) -> Row:
    return (*row[:at], cell, *row[at + 1 :])


def _distinct(changes: list[tuple[Unit, Unit]]) -> list[tuple[Unit, Unit]]:
    return [(first, second) for first, second in dict.fromkeys(changes) if first != second]


def _in_turn(*sources: Iterable[T]) -> Iterator[T]:
    """The first of each source, then the second of each, and so on."""
    return (each for each in chain.from_iterable(zip_longest(*sources)) if each is not None)
