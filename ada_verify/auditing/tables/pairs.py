"""Two neighbouring tables, and the rules that say which tables are neighbours."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from ada_verify.auditing.tables.columns import NOT_FINITE, Column, shown
from ada_verify.common.arguments import whole_number
from ada_verify.errors import InputError
from ada_verify.game.rules import NeighbourRule
from ada_verify.targets.table_data import Cell, DataTable, Form, Row

# A table may have at most this many columns, rows and cells.
MAX_COLUMNS = 100
MAX_ROWS = 100_000
MAX_CELLS = 1_000_000

# A unit is the rows of one person: a single row, unless there is a column of ids. An id of None stands for
# one that no other unit has, and is filled in when the tables are built.
Unit: TypeAlias = tuple[Row, ...]
Side: TypeAlias = Literal["both", "first", "second"]


@dataclass(frozen=True)
class TablePair:
    """Both tables hold the `shared` units. The units `first` and `second` are in one table each.

    `places` says how many shared units come before each differing row. The last serves all further rows.
    """

    shared: tuple[Unit, ...]
    first: Unit
    second: Unit = ()
    places: tuple[int, ...] = (MAX_ROWS,)

    @cached_property
    def sizes(self) -> tuple[int, int]:
        shared = sum(map(len, self.shared))
        return shared + len(self.first), shared + len(self.second)


@dataclass(frozen=True)
class TableRules:
    """The tables that a claim is about. One id has up to `unit_rows` rows."""

    columns: tuple[Column, ...]
    neighbours: NeighbourRule
    form: Form
    fewest_rows: int
    most_rows: int
    unit_rows: int = 1
    dirty: bool = False

    def __post_init__(self) -> None:
        names = Counter(column.name for column in self.columns)
        if not 0 < len(self.columns) <= MAX_COLUMNS:
            raise InputError(f"a table must have from 1 to {MAX_COLUMNS} columns, not {len(self.columns):,}")
        if twice := [name for name, times in names.items() if times > 1]:
            raise InputError(f"the column {twice[0]!r} is given twice")
        whole_number("the MAX of --rows", self.most_rows, 1, MAX_ROWS)
        whole_number("the MIN of --rows", self.fewest_rows, 0, self.most_rows)
        whole_number("the M of --unit", self.unit_rows, 1, 1 if self.id_column is None else MAX_ROWS)
        if self.most_rows * len(self.columns) > MAX_CELLS:
            raise InputError(f"a table may have up to {MAX_CELLS:,} cells; lower the MAX of --rows")
        if self.neighbours == "add-remove" and self.fewest_rows == self.most_rows:
            raise InputError("adding a row changes the size, so --rows must allow two sizes at least")

    @cached_property
    def id_column(self) -> int | None:
        return next((at for at, column in enumerate(self.columns) if column.is_id), None)

    def lines(self, pair: TablePair) -> Iterator[tuple[Row, Side]]:
        """All rows of both tables, in order and with their ids, each with the side that holds it."""
        differing: dict[int, list[tuple[Row, Side]]] = {}
        for side, unit in zip(_SIDES, (pair.first, pair.second), strict=True):
            for index, row in enumerate(self._with_id(unit, len(pair.shared) + 1)):
                place = min(pair.places[min(index, len(pair.places) - 1)], len(pair.shared))
                differing.setdefault(place, []).append((row, side))
        for place, unit in enumerate((*pair.shared, ())):
            yield from differing.get(place, ())
            yield from ((row, "both") for row in self._with_id(unit, place + 1))

    def tables(self, pair: TablePair) -> tuple[DataTable, DataTable]:
        """Both have the same column types, so that nothing but their rows tells them apart."""
        lines = list(self.lines(pair))
        distinct = {row for row, _ in lines}
        names = tuple(column.name for column in self.columns)
        dtypes = tuple(column.dtype({row[at] for row in distinct}) for at, column in enumerate(self.columns))
        usable = {row: tuple(map(_usable, self.columns, row)) for row in distinct}
        first, second = (
            DataTable(names, dtypes, tuple(usable[row] for row, side in lines if side != other))
            for other in reversed(_SIDES)
        )
        return first, second

    def require_neighbours(self, pair: TablePair, names: str = "the tables") -> None:
        if flaw := self.flaw(pair):
            raise InputError(f"{names} are not neighbours: {flaw}")

    def flaw(self, pair: TablePair) -> str | None:
        """Why these are not neighbours within the rules, if they are not. Every verdict rests on this."""
        if not (pair.places and min(pair.places) >= 0):
            return "the differing rows have no place"
        if not all(self.fewest_rows <= size <= self.most_rows for size in pair.sizes):
            sizes = " and ".join(f"{size:,}" for size in pair.sizes)
            return f"they have {sizes} rows, and --rows allows {self.fewest_rows}..{self.most_rows}"
        if any(
            len(row) != len(self.columns) for unit in {*pair.shared, pair.first, pair.second} for row in unit
        ):
            return "a row does not have one cell for each column"
        lines = list(self.lines(pair))
        return self._difference_flaw(pair, lines) or self._cell_flaw({row for row, _ in lines})

    def _difference_flaw(self, pair: TablePair, lines: list[tuple[Row, Side]]) -> str | None:
        only = len(pair.first), len(pair.second)
        if not any(only):
            return "they hold the same rows"
        counts = f"{only[0]:,} of the rows are only in the first and {only[1]:,} only in the second"
        if self.neighbours == "add-remove" and all(only):
            return f"{counts}, but under add-remove one table holds all the rows of the other"
        if self.neighbours == "replace" and only[0] != only[1]:
            return f"{counts}, but replacing keeps the number of rows"
        if (at := self.id_column) is None:
            return f"{counts}, but neighbours differ in one row" if max(only) > 1 else None
        ids = {row[at] for row, side in lines if side != "both"}
        if len(ids) > 1:
            return f"they differ in the rows of {len(ids):,} ids, but neighbours differ in those of one"
        if any(row[at] in ids for row, side in lines if side == "both"):
            return "the id that differs also has rows in both, but neighbours differ in all of an id's rows"
        if max(only) > self.unit_rows:
            return f"the id that differs has {max(only):,} rows, and --unit allows {self.unit_rows:,}"
        return None

    def _cell_flaw(self, rows: set[Row]) -> str | None:
        for at, column in enumerate(self.columns):
            if strays := {row[at] for row in rows if not column.holds(row[at], dirty=self.dirty)}:
                return f"the column {column.name!r} cannot hold {min(map(shown, strays))} without --dirty"
        return None

    def _with_id(self, unit: Unit, number: int) -> Unit:
        if (at := self.id_column) is None:
            return unit
        name = number if self.columns[at].kind == "id" else f"id{number}"
        return tuple((*row[:at], name, *row[at + 1 :]) if row[at] is None else row for row in unit)


_SIDES: tuple[Side, Side] = ("first", "second")


def _usable(column: Column, cell: Cell) -> Cell:
    """The cell as users' code gets it."""
    if column.kind == "real" or (column.kind == "whole" and cell in NOT_FINITE):
        return float(str(cell))
    return cell
