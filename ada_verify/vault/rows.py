"""A test set's rows: reading labels and predictions, matching them by id, and scoring them.

No message or refusal here depends on a label in the vault.
"""

import hashlib
import json
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ada_verify.common.csv_files import find_column, read_csv
from ada_verify.errors import InputError
from ada_verify.game.contract import Values
from ada_verify.vault.ids import NO_VALUE, NUMBER, Positions, RowIds, canonical, some_of

MAX_ROWS = 10_000_000
MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class GivenTable:
    """A file, DataFrame, Series or array that a user gave. `name` is what messages call it."""

    name: str
    frame: Any
    is_file: bool

    @classmethod
    def read(cls, source: Any, *, name: str, lone_column: str, dtype: Any) -> "GivenTable":
        """A Series or an array becomes the column `lone_column`."""
        if isinstance(source, str | os.PathLike):
            frame = read_csv(Path(source).expanduser(), max_bytes=MAX_BYTES, dtype=dtype)
            given = cls(str(source), frame, is_file=True)
        elif isinstance(source, pd.DataFrame):
            given = cls(name, source, is_file=False)
        elif isinstance(source, pd.Series):
            given = cls(name, source.to_frame(lone_column), is_file=False)
        else:
            given = cls(name, pd.DataFrame({lone_column: _flat(source, name)}), is_file=False)
        if len(given.frame) > MAX_ROWS:
            raise InputError(f"{given.name} has {len(given.frame):,} rows, and the limit is {MAX_ROWS:,}")
        return given

    def find(self, *names: str) -> Any:
        """The first of these columns that the table has, or None."""
        found = (find_column(self.frame.columns, name) for name in names)
        return next((self.frame[column] for column in found if column is not None), None)

    def lacks(self, wanted: str, fix: str = "") -> InputError:
        has = some_of(self.frame.columns)
        return InputError(f"{self.name} has no column {wanted}: its header is {has}{fix and '; '}{fix}")

    def ids(self, *names: str) -> Any:
        """The id column, or else an index that is not just the rows' positions. None if there is neither."""
        ids, index = self.find(*names), self.frame.index
        if ids is None and self.is_file:
            raise self.lacks(
                repr(names[0]), "the first line must name the columns, and one must hold the ids"
            )
        if ids is None and (index.name is not None or not index.equals(pd.RangeIndex(len(index)))):
            ids = pd.Series(index.to_flat_index())
        return ids


def _flat(source: Any, name: str) -> Any:
    try:
        array = source if np.ma.isMaskedArray(source) else np.asarray(source)
    except ValueError:
        array = np.empty(())
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must be a CSV file's path, a DataFrame, or an array with one value a row")
    return array.reshape(-1)


def encoded(column: Any, order: Positions, source: str, ids: RowIds) -> tuple[list[str], NDArray[np.int32]]:
    """The column's distinct values, sorted, and which of them each row has, with the rows in this order."""
    try:
        codes, values = column.array.take(order).factorize()
    except TypeError:
        raise InputError(f"each {column.name} in {source} must be one number or one piece of text") from None
    spellings = [*map(canonical, values.tolist()), ""]  # A missing value has the code -1.
    classes = sorted(set(spellings))
    place = {spelling: number for number, spelling in enumerate(classes, -1)}
    codes = np.array([place[spelling] for spelling in spellings], dtype=np.int32)[codes]
    if (codes < 0).any():
        raise InputError(f"{source} has no {column.name} for the ids {some_of(ids.texts[codes < 0])}")
    return classes[1:], codes


class ScoredModel(NamedTuple):
    """One score for each row, or each group. `digest` is of what the user gave, which tells of no label."""

    name: str | None
    graded: bool
    digest: str
    open: Values
    vault: Values


@dataclass(frozen=True)
class SplitRows:
    """The rows of a vault, in the order in which they were given.

    `labels` are places in `classes`, and are None for a graded evaluation. `groups` number each row's group,
    and `in_vault` then has one entry for each group.
    """

    id_column: str
    ids: RowIds
    classes: list[str]
    labels: NDArray[np.int32] | None
    groups: NDArray[np.int32] | None
    in_vault: NDArray[np.bool_]

    @cached_property
    def open_rows(self) -> Positions:
        return np.flatnonzero(~(self.in_vault if self.groups is None else self.in_vault[self.groups]))

    def score(self, source: Any, name: str) -> ScoredModel:
        given, order = self._read(source, name)
        predictions, scores = given.find("prediction"), given.find("score")
        if predictions is not None and scores is not None and self.labels is not None:
            raise InputError(f"{given.name} has both a 'prediction' and a 'score' column; keep one")
        if scores is not None:
            values = self._graded(scores, order, given.name)
            digest = hashlib.sha256(values.astype("<f8", copy=False).data)
        elif self.labels is None:
            raise given.lacks("'score'", "this vault has no labels to compare predictions with")
        elif predictions is None:
            raise given.lacks("'prediction' or 'score'")
        else:
            classes, codes = encoded(predictions, order, given.name, self.ids)
            values = self._correct(classes, codes, self.labels, given.name)
            digest = hashlib.sha256(
                json.dumps(classes).encode() + codes.astype("u1" if len(classes) <= 256 else "<i4").tobytes()
            )
        if self.groups is not None:
            values = np.bincount(self.groups, values) / np.bincount(self.groups)
        sides = (values.compress(side).astype(np.float64) for side in (~self.in_vault, self.in_vault))
        return ScoredModel(
            given.name if given.is_file else None, scores is not None, digest.hexdigest(), *sides
        )

    def _read(self, source: Any, name: str) -> tuple[GivenTable, Positions]:
        """The table, and where it has each of the vault's rows."""
        is_scores = isinstance(source, pd.Series) and str(source.name).strip().lower() == "score"
        names = self.id_column, "id"
        lone_column = "score" if self.labels is None or is_scores else "prediction"

        def read(**dtype: Any) -> tuple[GivenTable, Any]:
            given = GivenTable.read(
                source, name=name, lone_column=lone_column, dtype={**dtype, "prediction": "category"}
            )
            return given, given.ids(*names)

        as_text = dict.fromkeys(names, object)
        given, ids = read(**({} if self.ids.are_numbers else as_text))
        if ids is None:
            rows = len(self.ids.keys)
            if len(given.frame) != rows:
                raise InputError(
                    f"{name} has {len(given.frame):,} values and no ids, but the vault has {rows:,} rows"
                )
            if isinstance(source, pd.Series | pd.DataFrame):
                self._require_no_hidden_ids(given)
            return given, np.arange(rows)
        if given.is_file and self.ids.are_numbers and ids.dtype.kind != "i":
            given, ids = read(**as_text)  # Long ids that were read as floats have lost digits.
        return given, self.ids.order_in(ids, given.name)

    def _require_no_hidden_ids(self, given: GivenTable) -> None:
        """Rows with no ids are matched by position. That is in doubt if the ids stand elsewhere."""
        places = {"the index": given.frame.index.to_series()}
        places |= {f"the column {name!r}": column for name, column in given.frame.items()}
        for place, values in places.items():
            if self.ids.are_reordered_in(values):
                raise InputError(
                    f"{place} of {given.name} holds the vault's ids, but not in the labels' order; name it "
                    f"{self.id_column!r} to match rows by id, or give an array to match them by position"
                )

    def _graded(self, column: Any, order: Positions, source: str) -> Values:
        if column.dtype.kind not in "biuf":
            column = column.map(lambda cell: canonical(cell).replace(",", "."))
        scores: Values = (
            pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)[order] + 0.0
        )
        if (bad := ~((scores >= 0) & (scores <= 1))).any():
            raise InputError(f"{source} needs a score from 0 to 1 for the ids {some_of(self.ids.texts[bad])}")
        return scores

    def _correct(self, classes: list[str], codes: Any, labels: Any, source: str) -> Any:
        """Whether each prediction is its row's label. The open half alone decides if they are comparable."""
        glance = self.open_rows[:1000]
        predicted = Counter(_kind(classes[code]) for code in codes[glance]).most_common(1)[0][0]
        labelled = {_kind(self.classes[code]) for code in set(labels[glance])}
        if predicted not in labelled and (predicted, labelled) != ("whole numbers", {"fractions"}):
            raise InputError(
                f"{source} gives mostly {predicted}, but the open half's labels are "
                f"{' and '.join(sorted(labelled))}; predict the labels themselves, or give a 'score' column"
            )
        self._require_like_labels(classes, codes, labels, source)
        place = {spelling: number for number, spelling in enumerate(self.classes)}
        return np.array([place.get(spelling, -1) for spelling in classes], dtype=np.int32)[codes] == labels

    def _require_like_labels(self, classes: list[str], codes: Any, labels: Any, source: str) -> None:
        """Refuses NaN among numbers, and two classes coded in another way, such as -1 and 1 for 0 and 1."""
        blanks = [code for code, spelling in enumerate(classes) if NO_VALUE.fullmatch(spelling)]
        if not blanks and len(classes) != 2:
            return
        known = [self.classes[code] for code in np.flatnonzero(np.bincount(labels[self.open_rows]))]
        if blanks and all(map(NUMBER.fullmatch, known)):
            raise InputError(
                f"{source} has {some_of(classes[code] for code in blanks)} in place of a prediction for the "
                f"ids {some_of(self.ids.texts[np.isin(codes, blanks)])}"
            )
        if len(known) == len(classes) == 2 and known != classes:
            raise InputError(
                f"{source} has the classes {some_of(classes)}, but the open half's labels are "
                f"{some_of(known)}; write them alike"
            )


def _kind(spelling: str) -> str:
    if not NUMBER.fullmatch(spelling):
        return "text"
    return "fractions" if "." in spelling else "whole numbers"
