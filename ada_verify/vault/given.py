"""A file, DataFrame, Series or array that a user gave, as one kind of table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ada_verify.common.numerals import parse_numbers, require_clear_marks
from ada_verify.common.table_files import TableLimits, as_text, find_column, read_table
from ada_verify.errors import InputError
from ada_verify.game.contract import Values
from ada_verify.vault.ids import Positions, canonical, some_of

LIMITS = TableLimits(bytes=500_000_000, rows=10_000_000, columns=10_000, cells=100_000_000)


@dataclass(frozen=True)
class GivenTable:
    """`name` is what messages call it."""

    name: str
    frame: Any
    is_file: bool = False
    is_array: bool = False
    delimiter: str | None = None

    @classmethod
    def read(cls, source: Any, name: str, lone_column: str, **hints: Sequence[str]) -> "GivenTable":
        """A Series or an array becomes the column `lone_column`. The hints are those of `read_table`."""
        if isinstance(source, str | os.PathLike):
            table = read_table(Path(source).expanduser(), LIMITS, **hints)
            return cls(str(source), table.cells, is_file=True, delimiter=table.delimiter)
        if isinstance(source, pd.DataFrame):
            given = cls(name, source)
        elif isinstance(source, pd.Series):
            given = cls(name, source.to_frame(lone_column))
        else:
            given = cls(name, _flat(source, name).to_frame(lone_column), is_array=True)
        if len(given.frame) > LIMITS.rows:
            raise InputError(f"{name} has {len(given.frame):,} rows, and the limit is {LIMITS.rows:,}")
        return given

    def find(self, *names: str) -> Any:
        """The first of these columns that the table has, or None."""
        found = (find_column(self.frame.columns, name) for name in names)
        return next((self.frame[column] for column in found if column is not None), None)

    def require(self, name: str) -> Any:
        if (column := self.find(name)) is None:
            raise self.lacks(repr(name))
        return column

    def lacks(self, wanted: str, fix: str = "") -> InputError:
        has = some_of(self.frame.columns, most=20)
        return InputError(f"{self.name} has no column {wanted}: its header is {has}{fix and '; '}{fix}")

    def ids(self, *names: str) -> Any:
        """The id column, or else an index that is not just the rows' positions. None if there is neither."""
        ids, index = self.find(*names), self.frame.index
        if ids is None and self.is_file:
            raise self.lacks(repr(names[0]), "a header must name the columns, and --id names that of the ids")
        if ids is None and (index.name is not None or not index.equals(pd.RangeIndex(len(index)))):
            ids = pd.Series(index.to_flat_index())
        return ids

    def require_ids(self, ids: Any) -> None:
        """Refuse a row whose id is empty."""
        if (empty := (ids.isna() | ids.isin([""])).to_numpy()).any():
            place = f"line {ids.index[empty.argmax()]:,}" if self.is_file else f"row {empty.argmax() + 1:,}"
            raise InputError(f"{self.name} has no id in {place}")

    def numbers(self, column: Any, judged: Positions) -> Values:
        """Each cell as a number, or NaN. Only the rows at the places `judged` can cause a refusal."""
        if column.dtype.kind in "biuf":
            return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
        texts = column.to_numpy(object) if self.is_file else as_text(column)
        require_clear_marks(texts[judged], self.delimiter, f"the column {column.name!r} of {self.name}")
        numbers = parse_numbers(texts).copy()
        # Such as TRUE, or digits in another script.
        codes, others = pd.factorize(texts[unread := np.isnan(numbers)])
        numbers[unread] = parse_numbers([*map(canonical, others)])[codes]
        return numbers


def _flat(source: Any, name: str) -> Any:
    """A list is taken item by item, so that no one item changes how the others are read."""
    array: Any = source
    if isinstance(source, list | tuple):
        items = (item[0] if isinstance(item, list) and len(item) == 1 else item for item in source)
        array = np.fromiter(items, object, len(source))
    elif not np.ma.isMaskedArray(source):
        array = np.asarray(source)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must be a file's path, a DataFrame, or an array with one value a row")
    return pd.Series(array.reshape(-1), dtype=object if array.dtype == object else None)
