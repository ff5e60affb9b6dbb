"""The ids of a vault's rows, and matching other people's spellings of them."""

import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ada_verify.common.csv_files import unguarded
from ada_verify.errors import InputError

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?|[+-]?\d+,00?", re.ASCII)
# What programs write for a number that they do not have. Among other words, these are labels like any.
NO_VALUE = re.compile(r"nan|n/?a|null|-?inf(inity)?|#[A-Z/0]+[!?]?", re.IGNORECASE)

_WHOLE = re.compile(r"-?[0-9]{1,18}")
_BOOLEANS = {"true": "1", "false": "0"}
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．－−", "0123456789.--")
_MOST_NAMED = 5
# Ids that fill this much of their range are looked up in an array, which is quicker than hashing.
_DENSE = 1 / 8

Positions = NDArray[np.intp]


def canonical(cell: Any) -> str:
    """One spelling for each value: 1, 1.0, 01 and TRUE are the same, and so are the two ways to write é."""
    text = unicodedata.normalize("NFC", unguarded(str(cell).strip()))
    if not text.isascii() and NUMBER.fullmatch(narrow := text.translate(_WIDE_DIGITS)):
        text = narrow
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    if not NUMBER.fullmatch(text):
        return _BOOLEANS.get(text.lower(), text)
    digits = f"{Decimal(text.replace(',', '.')):zf}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def some_of(ids: Iterable[Any], most: int = _MOST_NAMED) -> str:
    """The first few, for a message."""
    listed = list(ids)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(repr(str(one)[:60]) for one in listed[:most]) + more


@dataclass(frozen=True)
class RowIds:
    """`packed` is the ids as compressed JSON. `keys` are integers that stand for them in matching.

    If the ids `are_numbers`, whole and distinct, they are their own keys. Otherwise the keys are hashes.
    """

    packed: bytes
    keys: NDArray[np.int64]
    are_numbers: bool

    @classmethod
    def of(cls, texts: list[str]) -> "RowIds":
        whole = [int(one) for one in map(canonical, texts) if _WHOLE.fullmatch(one)]
        are_numbers = len(set(whole)) == len(texts)
        keys = np.array(whole, dtype=np.int64) if are_numbers else _hashes(np.array(texts, dtype=object))
        return cls(zlib.compress(json.dumps(texts).encode(), 1), keys, are_numbers)

    @cached_property
    def texts(self) -> Any:
        return np.array(json.loads(zlib.decompress(self.packed)), dtype=object)

    def order_in(self, given: Any, source: str, needed: Positions | None = None) -> Positions:
        """Where the Series `given` has each of the ids. It must have no other, and none twice.

        It must have them all, or else those at the places `needed`. An id that it lacks has the place -1.
        """
        places = self._places_as_written(given)
        if (strays := places < 0).any():
            places[strays] = self._places_by_spelling(given[strays].tolist())
        rows = len(self.keys)
        order = np.full(rows + 1, -1)  # An unknown id has the place -1, which is the spare entry.
        order[places] = np.arange(len(places))
        if len(places) == rows and order[:rows].min() >= 0:
            return order[:rows]
        times = np.bincount(places[places >= 0], minlength=rows)
        wanted = np.arange(rows) if needed is None else needed
        faults = {
            "missing": self.texts[wanted[times[wanted] == 0]],
            "extra": given[places < 0],
            "doubled": self.texts[times > 1],
        }
        found = "; ".join(f"{fault} ids: {some_of(named)}" for fault, named in faults.items() if len(named))
        if found:
            raise InputError(
                f"{source} must have one row for each id of the open half and the vault; {found}"
            )
        return order[:rows]

    def are_reordered_in(self, given: Any) -> bool:
        """Whether the Series `given` holds just these ids, and in another order."""
        if not (self.are_numbers or isinstance(given.iloc[0], str)):
            return False
        given = given if self.are_numbers else given.astype(str)
        places, in_order = self._places_as_written(given), np.arange(len(self.keys))
        return not np.array_equal(places, in_order) and np.array_equal(np.sort(places), in_order)

    def _places_as_written(self, given: Any) -> Positions:
        if not self.are_numbers:
            return _places(self.keys, _hashes(given.to_numpy(object)))
        if given.dtype.kind == "i" and not given.hasnans:
            return _places(self.keys, given.to_numpy(np.int64))
        if all(isinstance(one, str) and _WHOLE.fullmatch(one) for one in given.tolist()):
            return _places(self.keys, given.to_numpy(object).astype(np.int64))
        return np.full(len(given), -1)

    def _places_by_spelling(self, given: list[Any]) -> list[int]:
        """Ids match as they are written or else, where that leaves no doubt, in another spelling."""
        spellings = [canonical(one) for one in self.texts]
        counts = Counter(spellings)
        exactly = {one: place for place, one in enumerate(self.texts)}
        loosely = {spelling: place for place, spelling in enumerate(spellings) if counts[spelling] == 1}
        written = (unguarded(str(one).strip()) for one in given)
        return [exactly[one] if one in exactly else loosely.get(canonical(one), -1) for one in written]


def _hashes(texts: Any) -> NDArray[np.int64]:
    """Should pandas ever hash differently, ids still match by their spelling."""
    hashes: NDArray[np.int64] = pd.util.hash_array(texts, categorize=False).view(np.int64)
    return hashes


def _places(known: NDArray[np.int64], given: NDArray[np.int64]) -> Positions:
    """The place in `known` of each given number, or -1."""
    least, most = int(known.min()), int(known.max())
    places: Positions
    if len(known) > _DENSE * (most - least):
        # The first and last entries stand for all outside the range.
        by_number = np.full(most - least + 3, -1)
        by_number[known - (least - 1)] = np.arange(len(known))
        places = by_number[given.clip(least - 1, most + 1) - (least - 1)]
    elif (index := pd.Index(known)).is_unique:
        places = index.get_indexer(pd.Index(given))
    else:  # Two hashes collide.
        places = np.full(len(given), -1)
    return places
