"""Splits a test set, once and at random, into an open half and a vault."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ada_verify.common.csv_files import csv_text
from ada_verify.common.stray_lines import require_no_totals
from ada_verify.common.table_files import as_text
from ada_verify.errors import InputError
from ada_verify.vault.classes import Coded, look_alikes, loosely
from ada_verify.vault.copies import find_copies, joined
from ada_verify.vault.given import GivenTable
from ada_verify.vault.ids import NO_VALUE, NUMBER, RowIds, canonical, some_of
from ada_verify.vault.metrics import Partition
from ada_verify.vault.rows import SplitRows

SPELLINGS = ("apart", "merge")
_LABEL_NAMES = ("label", "labels")
# A column can give a slice if it has this few values on the open half, or half as many as there are rows.
_FEW_VALUES = 100


class SplitOptions(NamedTuple):
    """The arguments of `Vault.create` that bear on the rows."""

    id: str
    label: str | None
    group: str | None
    open_share: float
    seed: int | None
    range: list[float] | None
    spellings: str | None


def split(source: Any, options: SplitOptions) -> tuple[SplitRows, list[str], str]:
    """The rows, the columns that showed copies, and the open half as CSV with all its columns."""
    label_names = _LABEL_NAMES if options.label is None else (options.label,)
    given = GivenTable.read(source, "the labels", label_names[0], expected=[options.id, *label_names])
    if given.is_file:
        require_no_totals(given.frame, given.name)
    table, ids = _with_ids(given, options.id)
    label_column = given.find(*label_names) if options.label is None else given.require(options.label)
    labels = None if label_column is None else _labels(given, label_column, ids, options)

    id_column = given.find(options.id)
    columns = {
        str(name): Coded.of(pd.Series(as_text(column), dtype=object), given.delimiter)
        for name, column in given.frame.items()
        if id_column is None or name != id_column.name
    }
    label_name = None if label_column is None else str(label_column.name)
    features = {name: column for name, column in columns.items() if name != label_name}
    copied, groups = _groups(given, ids, features, options)
    units, unit = (len(table), "rows") if groups is None else (int(groups.max()) + 1, "groups")
    if not 0 < (opened := round(options.open_share * units)) < units:
        share = f"{options.open_share:.3g}"
        raise InputError(
            f"too few {unit} in {given.name} to open {share} of them and keep the rest: {units:,}"
        )
    partition = Partition(np.random.default_rng(options.seed).permutation(units) >= opened, groups)

    open_rows = SplitRows(ids, labels, partition, {}).open_rows
    most = max(_FEW_VALUES, len(open_rows) // 2)
    kept = {name: column for name, column in columns.items() if len(column.counts(open_rows)) <= most}
    return SplitRows(ids, labels, partition, kept), copied, csv_text(table.iloc[open_rows])


def _with_ids(given: GivenTable, id_name: str) -> tuple[Any, RowIds]:
    """The table with a column of ids, and those ids."""
    table, ids = given.frame, given.ids(id_name)
    if given.find(id_name) is None:
        if id_name != "id" and table.index.name != id_name:
            raise given.lacks(repr(id_name))
        ids = pd.Series(range(len(table))) if ids is None else ids
        table = table.copy()
        table.insert(0, id_name, ids.to_numpy())
    if len(table) < 2:
        raise InputError(f"too few rows in {given.name} to split: {len(table)}")
    given.require_ids(ids)
    texts = pd.Series([str(one).strip() for one in ids.tolist()], dtype=object)
    if len(doubled := texts[texts.duplicated()].unique()):
        fix = "give each row its own id, and name related rows with a group column"
        raise InputError(f"{given.name} has doubled ids: {some_of(doubled)}; {fix}")
    return table, RowIds.of(texts.tolist())


def _filled(given: GivenTable, column: Any, ids: RowIds) -> Coded:
    coded = Coded.of(column, given.delimiter)
    if "" in coded.values:
        empty = ids.texts[coded.rows_with(lambda value: not value)]
        raise InputError(f"{given.name} has no {column.name} for the ids {some_of(empty)}")
    return coded


def _labels(given: GivenTable, column: Any, ids: RowIds, options: SplitOptions) -> Coded:
    labels = _filled(given, column, ids)
    keys = [*map(loosely, labels.values)]
    words = {value for value, key in zip(labels.values, keys, strict=True) if not NUMBER.fullmatch(key)}
    if 0 < len(words) < len(keys) and all(map(NO_VALUE.fullmatch, words)):
        raise InputError(
            f"{given.name} has {some_of(sorted(words))} in place of a number for the ids "
            f"{some_of(ids.texts[labels.rows_with(words.__contains__)])}; label those rows or leave them out"
        )
    if options.range and not words:
        numbers = given.numbers(column, np.arange(len(column)))
        if (outside := ~((options.range[0] <= numbers) & (numbers <= options.range[1]))).any():
            raise InputError(
                f"{given.name} has labels outside the range for the ids {some_of(ids.texts[outside])}"
            )
        # A comma that might mark thousands has just been refused.
        labels = labels.respelled(lambda value: value.replace(",", "."))
    elif options.spellings is None and len(set(keys)) < len(keys):
        alike = some_of(min(look_alikes(labels.values).values()))
        raise InputError(
            f"{given.name} has labels that look alike, such as {alike}; "
            "give --spellings merge if they are one class, or --spellings apart if they are not"
        )
    return labels if options.spellings == "apart" else labels.respelled(canonical)


def _groups(
    given: GivenTable, ids: RowIds, features: dict[str, Coded], options: SplitOptions
) -> tuple[list[str], Any]:
    """Naming the ids as the group says that every row stands alone, so no copies are looked for."""
    if options.group is None:
        return find_copies(features)
    if options.group.strip().casefold() == options.id.strip().casefold():
        return [], None
    groups = _filled(given, given.require(options.group), ids).respelled(canonical).codes.astype(np.int32)
    copied, copies = find_copies(features)
    if copies is None or (together := joined(groups, copies)).max() == groups.max():
        return [], groups
    return copied, together
