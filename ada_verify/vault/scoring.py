"""Turns a model's file into tallies for the metric that was asked for.

No refusal or message here depends on a label or a score in the vault.
"""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ada_verify.bounds.compiled import rational
from ada_verify.common.numerals import parse_numbers
from ada_verify.errors import InputError, unknown_name
from ada_verify.game.contract import Values
from ada_verify.vault import metrics
from ada_verify.vault.classes import Classes, Coded, loosely
from ada_verify.vault.given import GivenTable
from ada_verify.vault.ids import Positions, some_of
from ada_verify.vault.metrics import Flags, Tallied
from ada_verify.vault.ratios import rounded
from ada_verify.vault.rows import SplitRows
from ada_verify.vault.settings import VaultSettings, parsed_range
from ada_verify.vault.slices import chosen_rows

_PREDICTIONS = ("prediction", "predictions")
_PROBABILITIES = ("probability", "score", *_PREDICTIONS)
# Each metric, with the names under which a file may hold what it needs.
METRICS = {
    **dict.fromkeys(("accuracy", "precision", "recall", "f1"), _PREDICTIONS),
    **dict.fromkeys(("auc", "brier"), _PROBABILITIES),
    **dict.fromkeys(("mae", "mse"), _PREDICTIONS),
    "score": ("score", "scores"),
}
_PLAIN = "; write it with no unit and no mark for thousands"
LOSSES = ("brier", "mae", "mse")
_OF_CLASSES = ("accuracy", "precision", "recall", "f1")
_WITH_POSITIVE = ("precision", "recall", "f1", "auc", "brier")
_WITH_RANGE = ("mae", "mse", "score")


class Asked(NamedTuple):
    """The options that `measure`, `better` and `close` share, as the caller gave them."""

    metric: str | None
    positive: Any
    where: Mapping[str, str]
    range: str | Sequence[float] | None
    id: str | None
    column: str | None


class ScoredModel(NamedTuple):
    """`digest` is of the predictions, or of the open half's scores, so it tells of nothing hidden.

    `lacks_vault` says that no row of the vault was given. That is as secret as a score.
    """

    name: str | None
    digest: str
    tallied: Tallied
    lacks_vault: bool


@dataclass(frozen=True)
class Scorer:
    """One metric on one vault's rows. Tallies run from 0 to 1, and the metric itself from `low` to `high`."""

    rows: SplitRows
    settings: VaultSettings
    asked: Asked
    metric: str
    classes: Classes
    positive: str | None
    chosen: Flags | None
    low: float
    high: float

    @classmethod
    def of(cls, rows: SplitRows, settings: VaultSettings, asked: Asked) -> "Scorer":
        metric = str(asked.metric or ("score" if settings.graded else "accuracy")).strip().lower()
        if metric not in METRICS:
            raise unknown_name("metric", metric, METRICS)
        if settings.graded and metric != "score":
            raise InputError(f"this vault has no labels, so it takes only --metric score, and not {metric}")
        for option, needs in (("positive", _WITH_POSITIVE), ("range", _WITH_RANGE)):
            if getattr(asked, option) is not None and metric not in needs:
                raise InputError(f"--{option} goes with --metric {', '.join(needs)}, and not with {metric}")
        labels = rows.labels or Coded([], np.empty(0, np.uint8))
        classes = Classes(labels, rows.open_rows, settings.apart)
        positive = classes.positive(asked.positive) if metric in _WITH_POSITIVE else None
        stated = parsed_range(asked.range) or settings.range
        low, high = stated if stated and metric in _WITH_RANGE else (0.0, 1.0)
        return cls(
            rows, settings, asked, metric, classes, positive, chosen_rows(rows, asked.where), low, high
        )

    @property
    def range(self) -> list[float]:
        """The least and the most that the metric can be."""
        span = self.high - self.low
        return {"mae": [0.0, span], "mse": [0.0, span**2]}.get(self.metric, [self.low, self.high])

    @property
    def span(self) -> float:
        return self.range[1] - self.range[0]

    def in_units(self, share: float, towards: float = math.inf) -> float:
        """The value that is this share of the way through the range, rounded towards an infinity."""
        least, most = map(rational, self.range)
        return rounded(least + rational(share) * (most - least), towards)

    @property
    def about(self) -> dict[str, Any]:
        """What every answer says about its metric."""
        named = {"metric": self.metric, "positive": self.positive, "where": dict(self.asked.where)}
        return named | {"range": self.range, "graded": self.metric == "score"}

    @property
    def kind(self) -> str:
        """Tells this metric and slice from every other. It is empty for plain accuracy."""
        return (
            ""
            if self.metric == "accuracy" and not self.asked.where
            else json.dumps(self.about, sort_keys=True)
        )

    def score(self, source: Any, name: str) -> ScoredModel:
        given, column, order = self._read(source, name)
        if self.metric in _OF_CLASSES:
            identity, tallied = self._of_classes(given, column, order)
        else:
            judged = order[self.rows.open_rows] if self.metric == "score" else order
            # A row that the table lacks has the place -1, and so gets the NaN. Adding 0 turns -0 into 0.
            numbers = np.append(given.numbers(column, judged), np.nan)[order] + 0.0
            identity, tallied = self._of_numbers(given, numbers)
        if not len(tallied.halves.vault.good):
            raise InputError("the vault has too few rows for auc")
        if not (tallied.halves.open.good.any() or tallied.halves.open.bad.any()):
            needs = (
                "a positive and a negative row" if self.metric == "auc" else "a row that counts towards it"
            )
            raise InputError(f"the {self.metric} of {given.name} is undefined: the open half lacks {needs}")
        digest = hashlib.sha256(identity).hexdigest()
        lacks_vault = len(given.frame) == len(self.rows.open_rows)
        return ScoredModel(given.name if given.is_file else None, digest, tallied, lacks_vault)

    def _read(self, source: Any, name: str) -> tuple[GivenTable, Any, Positions]:
        """The table, its column of predictions or scores, and where it has each of the vault's rows."""
        id_names = [self.settings.id_column, "id"] if self.asked.id is None else [self.asked.id]
        names = METRICS[self.metric] if self.asked.column is None else (self.asked.column,)
        is_scores = isinstance(source, pd.Series) and str(source.name).strip().lower() == "score"
        given = GivenTable.read(
            source,
            name,
            "score" if is_scores and self.asked.column is None else names[0],
            expected=[*id_names, *names],
            whole=id_names if self.rows.ids.are_numbers else (),
            **{"repeating" if self.metric in _OF_CLASSES else "real": names},
        )
        if self.asked.id is not None and given.frame.index.name != self.asked.id:
            given.require(self.asked.id)
        column = given.find(*names)
        is_in_doubt = self.asked.column is None and (column is None or self.asked.metric is None)
        if is_in_doubt and not self.settings.graded and given.find("score") is not None:
            raise InputError(
                f"{given.name} has a 'score' column, and this vault has labels; give --metric auc or brier "
                "for probabilities, --metric score for a graded evaluation, or --column for predictions"
            )
        if column is None:
            cause = "this vault has no labels to compare predictions with; " if self.settings.graded else ""
            raise given.lacks(repr(names[0]), f"{cause}--column names another")
        return given, column, self.rows.order_in(given, id_names, column, graded=self.metric == "score")

    def _of_classes(self, given: GivenTable, column: Any, order: Positions) -> tuple[bytes, Tallied]:
        classes, (values, codes) = self.classes, Coded.of(column, given.delimiter)
        predictions = Coded(values, codes[order])
        if "" in values:
            self._refuse(given, predictions.rows_with(lambda value: not value), f"has no {column.name}")
        classes.require_alike(predictions, given.name, metric_was_named=self.asked.metric is not None)
        if self.positive is None:
            labelled, predicted = classes.numbered(classes.labels, predictions)
            tallied = metrics.mean_of(self.kind, labelled == predicted, self.chosen, self.rows.partition)
        else:
            actual, said = (classes.is_class(each, self.positive) for each in (classes.labels, predictions))
            bad = metrics.mistakes(self.metric, actual, said)
            tallied = metrics.ratio_of(self.kind, actual & said, bad, self.chosen, self.rows.partition)
        values, codes = classes.identity(predictions)
        return json.dumps(values).encode() + codes.tobytes(), tallied

    def _of_numbers(self, given: GivenTable, numbers: Values) -> tuple[bytes, Tallied]:
        if self.metric == "score":
            is_wild = ~((self.low <= numbers) & (numbers <= self.high))
            needs = f"needs a score from {self.low:g} to {self.high:g}"
            self._refuse(given, self._on_open(is_wild), needs, "; --range states another range")
            # In the vault, a missing score counts as the lowest, and a wild one as the nearest in the range.
            scores = (np.fmax(numbers, self.low).clip(None, self.high) - self.low) / self.span
            numbers = numbers[self.rows.open_rows]
        elif self.positive is None:
            self._refuse(given, ~np.isfinite(numbers), "needs a number", _PLAIN)
            scores = self._errors(given, numbers) ** (2 if self.metric == "mse" else 1)
        else:
            is_positive = self.classes.is_class(self.classes.labels, self.positive)
            if self.metric == "auc":
                self._refuse(given, np.isnan(numbers), "needs a number", _PLAIN)
                tallied = metrics.auc_of(self.kind, numbers, is_positive, self.chosen, self.rows.partition)
                return numbers.astype("<f8").tobytes(), tallied
            self._refuse(given, ~((numbers >= 0) & (numbers <= 1)), "needs a probability from 0 to 1")
            scores = np.square(numbers - is_positive)
        return numbers.astype("<f8").tobytes(), metrics.mean_of(
            self.kind, scores, self.chosen, self.rows.partition
        )

    def _errors(self, given: GivenTable, predictions: Values) -> Values:
        """As shares of the range. In the vault, a larger error or a label that is no number counts as 1."""
        values, codes = self.classes.labels
        labels = parse_numbers([loosely(value) if "," in value else value for value in values])[codes]
        if (wild := self._on_open(~((self.low <= labels) & (labels <= self.high)))).any():
            raise InputError(
                f"{self.metric} needs labels from {self.low:g} to {self.high:g}, and the open half has "
                f"{values[codes[wild.argmax()]]!r}; state the labels' range with --range LOW..HIGH"
            )
        errors = np.abs(predictions - labels) / (self.high - self.low)
        fix = "; clip the predictions, or give a wider --range"
        self._refuse(given, self._on_open(errors > 1), "is off by more than the labels' whole range", fix)
        return np.asarray(np.fmin(errors, 1))

    def _on_open(self, flags: Flags) -> Flags:
        only_open = np.zeros_like(flags)
        only_open[self.rows.open_rows] = flags[self.rows.open_rows]
        return only_open

    def _refuse(self, given: GivenTable, rows: Flags, fault: str, fix: str = "") -> None:
        if rows.any():
            raise InputError(f"{given.name} {fault} for the ids {some_of(self.rows.ids.texts[rows])}{fix}")
