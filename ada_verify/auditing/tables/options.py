"""From the options that describe tables, as users give them, to rules that have been checked."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ada_verify.auditing.tables.columns import Column, parse_column
from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.auditing.tables.real_records import RealRecords, RecordFiles
from ada_verify.auditing.tables.samples import given_pair, starting_units
from ada_verify.common.arguments import count, is_number
from ada_verify.errors import InputError, unknown_name
from ada_verify.game.rules import neighbour_rule
from ada_verify.targets.table_data import FORMS, Form

if TYPE_CHECKING:
    from ada_verify.auditing.tables.files import FileRows

File: TypeAlias = str | os.PathLike[str]

DEFAULT_ROWS = 0, 10_000


@dataclass(frozen=True)
class TableSetup:
    """What to try: the `given` pair alone, or else all that the rules allow, starting from a `sample`."""

    rules: TableRules
    sample: tuple[Unit, ...] = ()
    given: TablePair | None = None
    # The options that say the same on a command line.
    options: tuple[tuple[str, object], ...] = ()
    # These are the records of the files, if they must not be shown.
    records: RealRecords | None = None


def table_setup(
    columns: str | Sequence[str] | Mapping[str, Any] | None,
    data: File | None,
    pair: Sequence[File] | None,
    neighbours: str | None,
    rows: str | Sequence[int] | None,
    unit: str | None,
    as_: str | None,
    dirty: bool,
    show_data: bool,
) -> TableSetup:
    if neighbours is None:
        raise InputError(
            "say which neighbours the claim is about: --neighbours add-remove if the number of rows is "
            "private, or --neighbours replace if it is public"
        )
    declared, (fewest, most) = list(map(parse_column, _column_texts(columns))), _row_limits(rows)
    ids, unit_rows = _unit(unit)
    paths = _paths(data, pair)
    if paths:
        from ada_verify.auditing.tables.files import read_tables  # It imports pandas, which is slow.

        found, files = read_tables(paths, declared, ids, quoting=show_data)
    else:
        found, files = (*declared, *([] if ids is None else [Column(ids, "id")])), []
    form = _form(as_ or ("array" if len(found) == 1 else "frame"))
    rules = TableRules(found, neighbour_rule(neighbours), form, fewest, most, unit_rows, dirty)
    options = {
        "column": list(_column_texts(columns)),
        "data": data and str(data),
        "pair": pair and tuple(map(str, pair)),
        "unit": unit,
        "neighbours": rules.neighbours,
        "rows": None if (fewest, most) == DEFAULT_ROWS else f"{fewest}..{most}",
        "as": as_,
        "dirty": dirty,
        "show_data": show_data,
    }
    said = tuple((name, value) for name, value in options.items() if value)
    records = None
    if paths and not show_data:
        records = RealRecords(RecordFiles(tuple(map(str, paths)), tuple(declared), ids), found, files)
    if pair is None:
        if rules.neighbours == "replace" and not dirty and all(len(column.corners) == 1 for column in found):
            raise InputError("every column has just one value, so no row can be replaced by another")
        if data is None:
            return TableSetup(rules, options=said)
        return TableSetup(rules, starting_units(rules, files[0].rows), options=said, records=records)
    given = given_pair(rules, files[0].rows, files[1].rows)
    names = f"{paths[0]} and {paths[1]}"
    if stray := next(_stray_cells(rules, paths, files), None):
        raise InputError(f"{names} are not neighbours: {stray} without --dirty")
    rules.require_neighbours(given, names)
    return TableSetup(rules, given=given, options=said, records=records)


def _stray_cells(rules: TableRules, paths: list[Path], files: "list[FileRows]") -> Iterator[str]:
    """The cells that their columns cannot hold. They are named by their lines, and never quoted."""
    for path, file in zip(paths, files, strict=True):
        for row, line in zip(file.rows, file.lines, strict=True):
            for column, cell in zip(rules.columns, row, strict=True):
                if not column.holds(cell, dirty=rules.dirty):
                    what = "gap" if cell in (None, "nan") else "value"
                    yield f"the column {column.name!r} cannot hold the {what} in line {line:,} of {path}"


def _column_texts(columns: object) -> Iterator[str]:
    """Each column as it would follow `--column`."""
    if isinstance(columns, Mapping):
        for name, values in columns.items():
            yield f"{name}={values if isinstance(values, str) else _categories_text(name, values)}"
    elif isinstance(columns, str):
        yield columns
    elif isinstance(columns, list | tuple) and all(isinstance(each, str) for each in columns):
        yield from columns
    elif columns is not None:
        raise InputError(f'columns must be a list such as ["spend=0..100", "city=a,b"], not {columns!r}')


def _categories_text(name: str, values: object) -> str:
    if not isinstance(values, list | tuple) or not all(
        isinstance(each, int | float | str) for each in values
    ):
        raise InputError(f'the column {name!r} must be text such as "0..100", or a list of categories')
    if len(values) == 2 and all(map(is_number, values)):
        low, high = values
        raise InputError(
            f'the column {name!r} is ambiguous; write "{low}..{high}" for a range, '
            f'or "{low},{high}" for categories'
        )
    return ",".join(map(json.dumps, values))


def _row_limits(rows: Any) -> tuple[int, int]:
    if rows is None:
        return DEFAULT_ROWS
    text = "..".join(map(str, rows)) if isinstance(rows, list | tuple) else str(rows)
    fewest, _, most = text.partition("..")
    with suppress(ValueError):
        return count(fewest), count(most)
    raise InputError(f"write --rows as MIN..MAX, in whole numbers such as 1..500, not {rows!r}")


def _unit(unit: object) -> tuple[str | None, int]:
    if unit is None:
        return None, 1
    name, _, most = unit.rpartition(":") if isinstance(unit, str) else ("", "", "")
    with suppress(ValueError):
        if name.strip():
            return name.strip(), count(most)
    raise InputError(f"write --unit as NAME:M, where one id has up to M rows, not {unit!r}")


def _paths(data: object, pair: object) -> list[Path]:
    if data is not None and pair is not None:
        raise InputError("give --data to search from a sample, or --pair to play two tables, but not both")
    if pair is not None and not (isinstance(pair, list | tuple) and len(pair) == 2):
        raise InputError(f"pair must be the names of two files, not {pair!r}")
    files = pair or ([] if data is None else [data])
    if not all(isinstance(file, str | os.PathLike) for file in files):
        raise InputError("data and pair take the names of files")
    return list(map(Path, files))


def _form(name: object) -> Form:
    if name not in FORMS:
        raise unknown_name("form for --as:", str(name), FORMS)
    return name
