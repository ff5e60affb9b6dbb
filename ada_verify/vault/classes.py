"""Which spellings are the same class, and whether predictions are written as the labels are.

Whether a prediction is refused depends on the predictions and on the open half's labels, and on nothing else.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.common.csv_files import unguarded
from ada_verify.errors import InputError
from ada_verify.vault.ids import NO_VALUE, NUMBER, Positions, canonical, some_of

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", re.ASCII)
# Labels are open-ended, like the answers to a quiz, if this share of the open rows have a label of their own.
_OPEN_ENDED = 0.1
# Wrong answers to open-ended questions match no label, so only fewer matches than this share are refused.
_FEWEST_OPEN_ENDED_MATCHES = 0.02
# Open-ended numbers that are predicted exactly on less than this share of the rows look like a regression.
_FEWEST_EXACT_NUMBERS = 0.05
# An unknown value looks like a renamed class if neither is this many times as common as the other.
_RENAMED_RATIO = 3
# Pairs of classes of which the second is the positive one by custom.
_CUSTOMARY = (("0", "1"), ("-1", "1"), ("no", "yes"), ("negative", "positive"))


def exactly(text: str) -> str:
    """The spelling, apart from what nobody can see: spaces around it, and the two ways to write é."""
    return unicodedata.normalize("NFC", unguarded(text.strip()))


def loosely(text: str) -> str:
    """One key for all spellings that differ only in letter case, Unicode form or how a number is written."""
    text = canonical(text)
    if _THOUSANDS.fullmatch(text):
        return canonical(text.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    return unicodedata.normalize("NFKC", text).casefold()


def look_alikes(spellings: Iterable[str]) -> dict[str, list[str]]:
    """The keys that several of these distinct spellings share."""
    by_key: dict[str, list[str]] = {}
    for spelling in spellings:
        by_key.setdefault(loosely(spelling), []).append(spelling)
    return {key: alike for key, alike in by_key.items() if len(alike) > 1}


class Coded(NamedTuple):
    """A column's distinct values, sorted, and which of them each row has. An empty cell has the value ""."""

    values: list[str]
    codes: NDArray[Any]

    @classmethod
    def of(cls, column: Any, delimiter: str | None = None) -> "Coded":
        try:
            codes, values = column.factorize()
        except TypeError:
            raise InputError(f"each {column.name} must be one number or one piece of text") from None
        texts = [*(exactly(str(value)) for value in values.tolist()), ""]  # A missing value has the code -1.
        if delimiter == ";":
            texts = [text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text for text in texts]
        return cls(texts if codes.min(initial=0) < 0 else texts[:-1], codes).respelled(str)

    def respelled(self, spell: Callable[[str], str]) -> "Coded":
        spellings = [*map(spell, self.values)]
        place = {value: number for number, value in enumerate(sorted(set(spellings)))}
        kind = "u1" if len(place) <= 256 else "<i4"
        return Coded(list(place), np.array([place[spelling] for spelling in spellings], kind)[self.codes])

    def rows_with(self, is_wanted: Callable[[str], Any]) -> NDArray[np.bool_]:
        return np.asarray(np.array([bool(is_wanted(value)) for value in self.values], bool)[self.codes])

    def counts(self, rows: Positions) -> Counter[str]:
        counted = np.bincount(self.codes[rows]).tolist()
        return Counter({value: count for value, count in zip(self.values, counted, strict=False) if count})


@dataclass(frozen=True)
class Classes:
    """A vault's labels. If look-alikes are kept `apart`, only their exact spellings match them."""

    labels: Coded
    open_rows: Positions
    apart: bool

    @cached_property
    def on_open(self) -> Counter[str]:
        return self.labels.counts(self.open_rows)

    @cached_property
    def _open_by_key(self) -> dict[str, str]:
        return {self._open_key(label): label for label in reversed(self.on_open)}

    @cached_property
    def _open_look_alikes(self) -> dict[str, list[str]]:
        return look_alikes(self.on_open) if self.apart else {}

    def _open_key(self, spelling: str) -> str:
        return spelling if (key := loosely(spelling)) in self._open_look_alikes else key

    @property
    def are_open_ended(self) -> bool:
        return sum(count == 1 for count in self.on_open.values()) > _OPEN_ENDED * len(self.open_rows)

    def identity(self, predictions: Coded) -> Coded:
        """The predictions in one spelling, so that a model saved in another way is the same question."""
        if self.apart:
            return predictions
        return predictions.respelled(lambda value: self._open_by_key.get(loosely(value)) or canonical(value))

    def numbered(self, *columns: Coded) -> list[Any]:
        """For each column, a number for each row's class. Spellings of one class have the same number."""
        numbers: dict[str, int] = {}
        alike = look_alikes(self.labels.values) if self.apart else {}

        def by(key: Callable[[str], str], values: list[str]) -> Any:
            return np.array([numbers.setdefault(key(value), len(numbers)) for value in values], np.int32)

        def of_rows(values: list[str], codes: Any) -> Any:
            rows = by(lambda value: value if alike and loosely(value) in alike else loosely(value), values)[
                codes
            ]
            if alike:  # Look-alikes that only the vault has must not change a score on the open half.
                rows[self.open_rows] = by(self._open_key, values)[codes[self.open_rows]]
            return rows

        return [of_rows(*column) for column in columns]

    def is_class(self, column: Coded, label: str) -> Any:
        rows, wanted = self.numbered(column, Coded([label], np.zeros(len(column.codes), np.uint8)))
        return rows == wanted

    def positive(self, wanted: Any) -> str:
        """The open half's class that `wanted` names, or the customary one of two."""
        if wanted is None:
            keys = set(self._open_by_key)
            wanted = next((pair[1] for pair in _CUSTOMARY if pair[1] in keys and keys <= set(pair)), None)
        if wanted is None or (found := self._open_by_key.get(self._open_key(exactly(str(wanted))))) is None:
            asked = "say which class counts as positive" if wanted is None else f"no class is {str(wanted)!r}"
            raise InputError(
                f"{asked}: give --positive one of the open half's labels, {some_of(self.on_open)}"
            )
        return found

    def require_alike(self, predictions: Coded, source: str, *, metric_was_named: bool) -> None:
        """Refuse predictions that are not written as the labels are, and would silently count as wrong."""
        said = predictions.counts(self.open_rows)
        unknown = Counter({v: n for v, n in said.items() if self._open_key(v) not in self._open_by_key})
        if fault := self._fault(said, unknown) or self._regression(predictions, metric_was_named):
            examples = some_of(value for value, _ in (unknown or said).most_common(3))
            raise InputError(
                f"{source} has predictions such as {examples}, but the open half's labels are "
                f"{some_of(self.on_open)}: {fault}"
            )

    def _fault(self, said: Counter[str], unknown: Counter[str]) -> str | None:
        if not unknown:
            return None
        keys = list(self._open_by_key)
        are_numbers, share = all(map(NUMBER.fullmatch, keys)), 1 - unknown.total() / said.total()
        if any(loosely(value) in self._open_look_alikes for value in unknown):
            return "the labels keep classes apart that look alike, so write each exactly as they do"
        if are_numbers and any(map(NO_VALUE.fullmatch, unknown)):
            return "a number is missing; give every row a prediction"
        if self.are_open_ended:
            if share >= _FEWEST_OPEN_ENDED_MATCHES:
                return None
        elif are_numbers and not any("." in key for key in keys) and any(map(_is_fraction, unknown)):
            return "for probabilities use --metric auc or brier, and for a regression --metric mae or mse"
        elif share >= 1 / 2:
            recoded = "they seem to code the classes in another way; write them alike"
            return recoded if self._are_recoded(said) else None
        hint = ", or for a regression use --metric mae or mse" if are_numbers else ""
        return f"most of them match no class; write them alike{hint}"

    def _are_recoded(self, said: Counter[str]) -> bool:
        """Whether some classes seem to have other names, or all are counted from another start."""
        predicted, labelled = Counter[str](), Counter[str]()
        for counts, by_key in ((said, predicted), (self.on_open, labelled)):
            for value, count in counts.items():
                by_key[self._open_key(value)] += count
        new, unused = set(predicted) - set(labelled), set(labelled) - set(predicted)
        if not unused:
            return False
        if all(re.fullmatch(r"-?[0-9]{1,18}", key) for key in (*predicted, *labelled)):
            for shift in (1, -1):
                moved = Counter({str(int(key) + shift): count for key, count in predicted.items()})
                if (
                    set(moved) <= set(labelled)
                    and (moved & labelled).total() > (predicted & labelled).total()
                ):
                    return True
        ratio = sum(predicted[key] for key in new) / sum(labelled[key] for key in unused)
        is_whole_list = len(predicted) == len(labelled)
        return is_whole_list and 1 / _RENAMED_RATIO <= ratio <= _RENAMED_RATIO

    def _regression(self, predictions: Coded, metric_was_named: bool) -> str | None:
        if metric_was_named or not self.are_open_ended or not all(map(NUMBER.fullmatch, self._open_by_key)):
            return None
        labels, said = self.numbered(self.labels, predictions)
        if (labels == said)[self.open_rows].mean() >= _FEWEST_EXACT_NUMBERS:
            return None
        return "hardly any is exact; for a regression use --metric mae or mse, or else say --metric accuracy"


def _is_fraction(value: str) -> bool:
    return bool(NUMBER.fullmatch(key := loosely(value))) and "." in key
