"""A test set's rows as the vault keeps them, and lining up a model's rows with them by id."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ada_verify.errors import InputError
from ada_verify.vault.classes import Coded
from ada_verify.vault.given import GivenTable
from ada_verify.vault.ids import Positions, RowIds
from ada_verify.vault.metrics import Partition


@dataclass(frozen=True)
class SplitRows:
    """The rows of a vault, in the order in which they were given.

    `labels` are None for a graded evaluation. `columns` are those of the labels file that can give a slice.
    """

    ids: RowIds
    labels: Coded | None
    partition: Partition
    columns: Mapping[str, Coded]

    @cached_property
    def open_rows(self) -> Positions:
        in_vault, groups = self.partition
        return np.flatnonzero(~(in_vault if groups is None else in_vault[groups]))

    def order_in(self, given: GivenTable, id_names: list[str], values: Any, *, graded: bool) -> Positions:
        """Where the table has each of the vault's rows.

        A job that grades may drop the rows on which it fails, and a refusal would tell which those are.
        So a hidden row that has no score has the place -1, and is not refused.
        """
        if (ids := given.ids(*id_names)) is None:
            if len(given.frame) != (rows := len(self.ids.keys)):
                raise InputError(f"{given.name} has no ids, so it needs one value for each of {rows:,} rows")
            if not given.is_array:
                self._require_no_hidden_ids(given, id_names[0], values.name)
            return np.arange(rows)
        try:
            order = self.ids.order_in(ids, given.name, self.open_rows if graded else None)
        except InputError:
            given.require_ids(ids)
            raise
        return order

    def _require_no_hidden_ids(self, given: GivenTable, id_name: str, values_name: str) -> None:
        """Rows with no ids are matched by position. That is in doubt if the ids stand elsewhere."""
        places = {"the index": given.frame.index.to_series()}
        places |= {
            f"the column {name!r}": column for name, column in given.frame.items() if name != values_name
        }
        for place, values in places.items():
            if self.ids.are_reordered_in(values):
                raise InputError(
                    f"{place} of {given.name} holds the vault's ids, but not in the labels' order; name it "
                    f"{id_name!r} to match rows by id, or give an array to match them by position"
                )
