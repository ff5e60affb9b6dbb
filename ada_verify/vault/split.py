"""Splits a test set, once and at random, into an open half and a vault."""

from typing import Any

import numpy as np
import pandas as pd

from ada_verify.common.csv_files import csv_text
from ada_verify.errors import InputError
from ada_verify.vault.ids import NO_VALUE, NUMBER, RowIds, require_ids, some_of
from ada_verify.vault.rows import GivenTable, SplitRows, encoded


def split(
    source: Any, *, id_name: str, label: str | None, group: str | None, open_share: float, seed: int | None
) -> tuple[SplitRows, str]:
    """The rows, and the open half as CSV with all its columns."""
    given = GivenTable.read(source, name="the labels", lone_column=label or "label", dtype=object)
    table, ids = given.frame, given.ids(id_name)
    if given.find(id_name) is None:
        if id_name != "id" and table.index.name != id_name:
            raise given.lacks(repr(id_name))
        ids = pd.Series(range(len(table))) if ids is None else ids
        table = table.copy()
        table.insert(0, id_name, ids.to_numpy())
    require_ids(ids, given.name)
    texts = pd.Series([str(one).strip() for one in ids.tolist()], dtype=object)
    if len(doubled := texts[texts.duplicated()].unique()):
        fix = "give each row its own id, and name related rows with a group column"
        raise InputError(f"{given.name} has doubled ids: {some_of(doubled)}; {fix}")
    row_ids = RowIds.of(texts.tolist())

    def coded(name: str) -> tuple[list[str], Any]:
        if (column := given.find(name)) is None:
            raise given.lacks(repr(name))
        return encoded(column, np.arange(len(table)), given.name, row_ids)

    is_graded = label is None and given.find("label") is None
    labels: Any
    classes, labels = ([], None) if is_graded else coded(label or "label")
    words = [code for code, spelling in enumerate(classes) if not NUMBER.fullmatch(spelling)]
    if 0 < len(words) < len(classes) and all(NO_VALUE.fullmatch(classes[code]) for code in words):
        raise InputError(
            f"{given.name} has {some_of(classes[code] for code in words)} in place of a number for the ids "
            f"{some_of(texts[np.isin(labels, words)])}; label those rows or leave them out"
        )
    group_names, groups = ([], None) if group is None else coded(group)
    units, unit = (len(table), "rows") if group is None else (len(group_names), "groups")
    if not 0 < (opened := round(open_share * units)) < units:
        raise InputError(
            f"too few {unit} in {given.name} to open {open_share:.3g} of them and keep the rest: {units:,}"
        )
    in_vault = np.random.default_rng(seed).permutation(units) >= opened
    rows = SplitRows(id_name, row_ids, classes, labels, groups, in_vault)
    return rows, csv_text(table.iloc[rows.open_rows])
