"""The records of `--data` and `--pair`, and the names under which a result shows them.

Results end up in CI logs and bug reports. So the target gets the real values, and wherever one would be
shown, its line stands in its place. `redaction.py` does the same for the target's own text, and
`saved_records.py` for the saved file.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ada_verify.auditing.tables.columns import NOT_FINITE, Column, shown
from ada_verify.targets.table_data import Cell, Row

if TYPE_CHECKING:
    from ada_verify.auditing.tables.files import FileRows


@dataclass(frozen=True)
class RecordFiles:
    """How the records were read: the `paths` as given, the `declared` columns, and the column of ids."""

    paths: tuple[str, ...]
    declared: tuple[Column, ...]
    unit: str | None


class RealRecords:
    def __init__(self, files: RecordFiles, columns: tuple[Column, ...], tables: Sequence["FileRows"]) -> None:
        self.files, self.columns, self._tables = files, columns, tables

    @property
    def digest(self) -> bytes:
        """It depends on every cell, and cannot be computed without them."""
        return b"".join(table.digest for table in self._tables)

    def is_declared(self, column: Column) -> bool:
        """Any other column's range or categories are values of the records."""
        return column in self.files.declared

    def cell_names(self, row: Row) -> list[str]:
        """The cells of a real row all get that row's line. Any other cell gets the first line that has it.

        This holds in declared columns too, since a row that the search has varied keeps most of its cells.
        """
        line = self._line_of_row.get(self._without_made_up_id(row))
        return [
            shown(cell)
            if self._is_made_up_id(column)
            else line or self._line_of_cell.get((at, cell)) or self._made_up(column, cell)
            for at, (column, cell) in enumerate(zip(self.columns, row, strict=True))
        ]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each cell that holds text, and the first line that has it."""
        cells = self._line_of_cell.items()
        return ((cell, line) for (_, cell), line in cells if isinstance(cell, str) and cell not in NOT_FINITE)

    def _is_made_up_id(self, column: Column) -> bool:
        """A search from one file numbers the ids afresh, and a pair of files is played with its own."""
        return column.is_id and len(self._tables) == 1

    def _without_made_up_id(self, row: Row) -> Row:
        cells = zip(self.columns, row, strict=True)
        return tuple(cell for column, cell in cells if not self._is_made_up_id(column))

    def _made_up(self, column: Column, cell: Cell) -> str:
        """A number that no record has may still be computed from some, as the middle of a range is."""
        if not (column.is_numeric and isinstance(cell, int | float)):
            return str(cell).replace("nan", "NaN") if column.is_numeric else shown(cell)
        if self.is_declared(column) and cell in (*column.corners, *column.dirt):
            return shown(cell).removesuffix(".0")
        return "too low" if cell < column.low else "too high" if cell > column.high else "in range"

    def _named_rows(self) -> Iterator[tuple[Row, str]]:
        for path, table in zip(self.files.paths, self._tables, strict=True):
            prefix = f"{path} " if len(self._tables) > 1 else ""
            yield from zip(table.rows, (f"{prefix}line {line}" for line in table.lines), strict=True)

    @cached_property
    def _line_of_cell(self) -> dict[tuple[int, Cell], str]:
        """The first line of each value, by its column's place and the value."""
        lines: dict[tuple[int, Cell], str] = {}
        for row, line in self._named_rows():
            for cell in enumerate(row):
                lines.setdefault(cell, line)
        return lines

    @cached_property
    def _line_of_row(self) -> dict[Row, str]:
        lines: dict[Row, str] = {}
        for row, line in self._named_rows():
            lines.setdefault(self._without_made_up_id(row), line)
        return lines
