"""Makes the rows of users' files into units to search from, or into one pair of neighbours."""

from collections import Counter
from dataclasses import replace
from itertools import chain

from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.targets.table_data import Cell, Row

# The search starts from at most this many rows of a sample.
_MOST_STARTING_ROWS = 1000


def starting_units(rules: TableRules, rows: list[Row]) -> tuple[Unit, ...]:
    """The first rows of a sample that the rules allow, by id. The ids themselves are left behind."""
    units: dict[Cell, list[Row]] = {}
    allowed = (
        row
        for row in rows
        if all(map(lambda column, cell: column.holds(cell, dirty=rules.dirty), rules.columns, row))
    )
    for number, row in zip(range(_MOST_STARTING_ROWS), allowed, strict=False):
        if (at := rules.id_column) is None:
            units[number] = [row]
        else:
            units.setdefault(row[at], []).append((*row[:at], None, *row[at + 1 :]))
    return tuple(tuple(unit[: rules.unit_rows]) for unit in units.values())


def given_pair(rules: TableRules, first: list[Row], second: list[Row]) -> TablePair:
    """The order of the rows is no part of a table, so the rows that both hold take the first one's order."""
    shared = Counter(first) & Counter(second)
    if (at := rules.id_column) is not None and rules.neighbours == "replace":
        # Some rows of the id may be replaced by rows just like them.
        ids = {row[at] for row in chain(Counter(first) - shared, Counter(second) - shared)}
        shared = Counter({row: times for row, times in shared.items() if row[at] not in ids})
    (kept, only_first, places), (_, only_second, second_places) = (
        _split(rows, shared) for rows in (first, second)
    )
    pair = TablePair(tuple((row,) for row in kept), only_first, only_second)
    return replace(pair, places=places or second_places or pair.places)


def _split(rows: list[Row], shared: Counter[Row]) -> tuple[list[Row], Unit, tuple[int, ...]]:
    left, kept, others, places = shared.copy(), list[Row](), [], []
    for row in rows:
        if left[row]:
            left[row] -= 1
            kept.append(row)
        else:
            others.append(row)
            places.append(len(kept))
    return kept, tuple(others), tuple(places)
