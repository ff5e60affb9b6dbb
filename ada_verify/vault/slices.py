"""`--where COLUMN=VALUE`: the rows that have a value in a column of the labels file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ada_verify.common.table_files import find_column
from ada_verify.errors import InputError
from ada_verify.vault.classes import exactly, loosely
from ada_verify.vault.ids import some_of
from ada_verify.vault.metrics import Flags
from ada_verify.vault.rows import SplitRows

Where = str | Sequence[str] | Mapping[str, Any] | None


def parsed_where(where: Where, columns: Sequence[str]) -> dict[str, str]:
    """The wanted value of each column, under the name that the vault keeps it by."""
    if isinstance(where, Mapping):
        pairs = [(str(name), "=", str(value)) for name, value in where.items()]
    else:
        conditions = where if isinstance(where, list | tuple) else [] if where is None else [where]
        pairs = [str(condition).partition("=") for condition in conditions]
    wanted: dict[str, str] = {}
    for name, equals, value in pairs:
        if not equals:
            raise InputError(f"a slice is COLUMN=VALUE, such as language=de, not {name!r}")
        if (column := find_column(columns, name)) is None:
            kept = f"it keeps {some_of(columns, most=20)}" if columns else "it keeps none"
            raise InputError(
                f"the vault keeps no column {name!r} of the labels file to take a slice by; {kept}"
            )
        if column in wanted:
            raise InputError(f"a row has only one {column!r}, so give --where once for that column")
        wanted[column] = exactly(value)
    return wanted


def chosen_rows(rows: SplitRows, where: Mapping[str, str]) -> Flags | None:
    """The rows that meet every condition, or None if there is no condition. The open half must have some."""
    if not where:
        return None
    chosen = np.ones(len(rows.ids.keys), bool)
    for name, wanted in where.items():
        column = rows.columns[name]
        on_open = column.counts(rows.open_rows)
        matches = (
            [wanted] if wanted in on_open else [each for each in on_open if loosely(each) == loosely(wanted)]
        )
        if len(matches) != 1:
            raise InputError(
                f"{wanted!r} names no one value of {name!r}; the open half has {some_of(on_open)}"
            )
        chosen &= column.rows_with(matches[0].__eq__)
    if not chosen[rows.open_rows].any():
        raise InputError("no row of the open half meets every --where")
    return chosen
