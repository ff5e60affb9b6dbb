"""Numbers that an analyst can compute from the transcript of one run, and from nothing else."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ada_verify.auditing.events.resolution import MOST_DECIMALS, coarsened
from ada_verify.game.contract import Values
from ada_verify.game.outcomes import Raised
from ada_verify.game.transcripts import ANSWERED, REFUSED, LeafKey, Transcripts, exception_mark

Kind: TypeAlias = Literal[
    "mean", "total", "spread", "jitter", "min", "max", "other",
    "score",
    "above", "equal", "distinct", "refused", "nan", "raised", "raised-exactly",
    "lowest-bit", "bits",
]  # fmt: skip
OUTCOME_KINDS = ("refused", "nan", "raised", "raised-exactly")


@dataclass(frozen=True)
class Measure:
    """A summary of one round, of the rounds that asked one query, or of all. Both count from 0.

    It reads the named `leaf` or else the number at position `part`, rounded to `decimals` or else as usual.
    `at` is the value that the kind compares with. A score is linear between its `knots`.
    """

    kind: Kind
    round: int | None = None
    query: int | None = None
    part: int = 0
    at: float = 0.0
    exception: Raised | None = None
    leaf: str | None = None
    decimals: int | None = None
    knots: tuple[tuple[float, float], ...] = ()

    def __post_init__(self) -> None:
        if min(self.round or 0, self.query or 0, self.part) < 0:
            raise ValueError("rounds, queries and parts count from 0")
        if abs(self.decimals or 0) > MOST_DECIMALS or (self.kind == "score" and not self.knots):
            raise ValueError("the decimals are out of range, or a score has no knots")

    @property
    def column(self) -> LeafKey:
        return self.part if self.leaf is None else self.leaf


# A statistic is a weighted sum of measures.
Statistic: TypeAlias = tuple[tuple[float, Measure], ...]


class Reader:
    """Evaluates statistics on every run at once. The result is NaN where there is nothing to summarise."""

    def __init__(self, transcripts: Transcripts) -> None:
        self.transcripts = transcripts
        self._latest: tuple[Statistic | None, Values] = None, np.empty(0)
        self._selected: dict[tuple[int | None, int | None, LeafKey, int | None], Values] = {}

    def statistic(self, statistic: Statistic) -> Values:
        if statistic is not self._latest[0]:
            self._latest = (
                statistic,
                np.asarray(sum(weight * self.measure(each) for weight, each in statistic)),
            )
        return self._latest[1]

    def measure(self, measure: Measure) -> Values:
        if measure.kind in OUTCOME_KINDS:
            return self._count_outcomes(measure)
        if measure.kind in ("lowest-bit", "bits"):
            unrounded = self._select(self.transcripts.column(measure.column), measure, np.nan)
            if measure.kind == "bits":
                return np.asarray(np.fmax.reduce(-lowest_bit(np.frexp(unrounded)[0]), initial=np.nan))
            return np.asarray(np.fmin.reduce(lowest_bit(unrounded), initial=np.nan))
        values, at = self.answers(measure), measure.at
        match measure.kind:
            case "mean":
                return values[0] if len(values) == 1 else _mean(values)
            case "total":
                return _total(values - at)
            case "score":
                return _total(np.interp(values, [x for x, _ in measure.knots], [y for _, y in measure.knots]))
            case "spread":
                return _mean(np.abs(values - at))
            case "jitter":
                return _mean(np.abs(np.diff(values, axis=0)))
            case "min" | "max":
                return np.asarray(
                    (np.fmin if measure.kind == "min" else np.fmax).reduce(values, initial=np.nan)
                )
            case "other":
                return _mean(np.where(values == at, np.nan, values))
            case "above":
                return _count(values > at)
            case "equal":
                return _count(values == at)
            case _:
                return _count(np.diff(np.sort(values, axis=0), axis=0, prepend=-np.inf) > 0)

    def answers(self, measure: Measure) -> Values:
        """The numbers that a measure summarises, one column a run."""
        key = measure.round, measure.query, measure.column, measure.decimals
        if key not in self._selected:
            selected = self._select(self.transcripts.column(measure.column), measure, np.nan)
            decimals = self.transcripts.decimals if measure.decimals is None else measure.decimals
            self._selected[key] = coarsened(selected, decimals)
        return self._selected[key]

    def _count_outcomes(self, measure: Measure) -> Values:
        marks = self._select(self.transcripts.marks, measure, -1)
        if measure.kind == "refused":
            return _count(marks == REFUSED)
        if measure.kind == "nan":
            return _count((marks == ANSWERED) & np.isnan(self.answers(measure)))
        if measure.exception is None:
            return _count(marks > REFUSED)
        shift = 0 if measure.kind == "raised-exactly" else 32
        return _count(marks >> shift == exception_mark(measure.exception) >> shift)

    def _select(self, table: NDArray[Any], measure: Measure, blank: float) -> NDArray[Any]:
        if measure.round is not None:
            table = table[:, measure.round : measure.round + 1]
        elif measure.query is not None:
            asked = self.transcripts.asked == measure.query
            rounds = asked.any(axis=0)
            table = np.where(asked[:, rounds], table[:, rounds], blank)
        return np.ascontiguousarray(table.T)


def measure_of(transcripts: Transcripts, round_: int, column: int, decimals: int) -> Measure:
    """The measure that reads one slot, given by its round and the index of its column."""
    leaf = transcripts.columns[column]
    measure = Measure("mean", round=round_, decimals=None if decimals == transcripts.decimals else decimals)
    return replace(measure, leaf=leaf) if isinstance(leaf, str) else replace(measure, part=leaf)


def kinds_of_reply(marks: NDArray[np.int64]) -> NDArray[np.int64]:
    """A number for each of: answered, refused, and every type of exception, whatever its message."""
    return np.where(marks >> 32, marks >> 32, marks)


def lowest_bit(values: Values) -> Values:
    """The largest e for which a float is a whole multiple of 2^e. NaN for 0 and for what is not finite.

    A sum keeps no finer bits than its terms have, so noise added to 1 lacks bits that noise added to 0 has
    (Mironov 2012; Haney et al. 2022).
    """
    usable = np.isfinite(values) & (values != 0)
    fractions, exponents = np.frexp(np.where(usable, values, 1.0))
    mantissas = np.ldexp(fractions, 53).astype(np.int64)
    return np.where(usable, np.log2(mantissas & -mantissas) + exponents - 53, np.nan)


def _count(flags: NDArray[np.bool_]) -> Values:
    return np.asarray(flags.sum(axis=0, dtype=float))


def _total(values: Values) -> Values:
    return np.asarray(np.where(np.isnan(values), 0.0, values).sum(axis=0))


def _mean(values: Values) -> Values:
    present = _count(~np.isnan(values))
    return _total(values) / np.where(present > 0, present, np.nan)
