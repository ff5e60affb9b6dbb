"""Reads what a mechanism returns beside its answer, as a `Read` statement says to.

A *field* is the leaves whose names differ only in a number, which is written `*`: `answer["folds"][*]`.
That number is a leaf's *key*. A leaf's own name is a field too.
"""

import re
import zlib
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.analysts.accuracy.grammar import Read
from ada_verify.game.contract import Values
from ada_verify.game.leaves import MAX_LEAVES, AnswerLayout, Leaves, names_in, read_leaves
from ada_verify.game.outcomes import Outcome, Raised, WholeAnswer

Indices = NDArray[np.intp]

_INDEX = re.compile(r"(?<!\d)\d{1,9}(?!\d)")
_WORD = re.compile(r"[^\s#,;:'\"()\[\]]+")


class FieldValues(NamedTuple):
    keys: Values
    values: Values


NO_VALUES = FieldValues(np.empty(0), np.empty(0))


class RowShares(NamedTuple):
    """For each group of rows, the share that is right. A row of no group has the index `len(shares)`."""

    groups: Indices
    shares: Values


def leaves_in(outcome: Outcome) -> Leaves | None:
    """The leaves of an answer, or of an exception's message. A plain float has nothing more to read."""
    if isinstance(outcome, Raised):
        return read_leaves(outcome.message, "message")
    return outcome.leaves if isinstance(outcome, WholeAnswer) else None


def names_of(layout: AnswerLayout) -> list[str]:
    """The names of every leaf, and then of each word or letter that `_marks` finds in the texts."""
    return [*layout.names, *_marks(layout)]


def values_of(leaves: Leaves) -> Values:
    return np.concatenate([leaves.values, list(_marks(leaves.layout).values())])


@lru_cache(maxsize=8)
def _marks(layout: AnswerLayout) -> dict[str, int]:
    """A number for each word in turn, as in "hit miss hit", or for each letter of a word like "YNNY"."""
    numbers = {}
    for kind, path, detail in layout.shape:
        if kind == "text":
            words = _WORD.findall(detail[0])
            marks = [mark for word in words for mark in (word if len(set(word)) <= 2 else [word])]
            if len(marks) > 4:
                (place,) = names_in(("number", path, None))
                for index, mark in enumerate(marks[:MAX_LEAVES]):
                    numbers[f"mark {index + 1} in {place}"] = zlib.crc32(ascii(mark).encode()) % 1000
    return numbers


@lru_cache(maxsize=2**15)
def fields_of(name: str) -> dict[str, int]:
    """Each field that a leaf belongs to, and its key there."""
    keys = {name: 0}
    for index in _INDEX.finditer(name):
        keys[f"{name[: index.start()]}*{name[index.end() :]}"] = keys[_INDEX.sub("*", name)] = int(index[0])
    return keys


@lru_cache(maxsize=8)
def _members(layout: AnswerLayout, field: str) -> tuple[Indices, Values]:
    """The positions of a field's leaves, and their keys."""
    keys = np.array([fields_of(name).get(field, np.nan) for name in names_of(layout)], dtype=float)
    positions = np.flatnonzero(~np.isnan(keys))
    return positions, keys[positions]


def field_in(leaves: Leaves | None, field: str) -> FieldValues:
    if leaves is None:
        return NO_VALUES
    positions, keys = _members(leaves.layout, field)
    return FieldValues(keys, values_of(leaves)[positions])


def numbers_read(read: Read, look_up: Callable[[str], FieldValues], n: int) -> Values:
    """One number for each group of rows, as the mechanism gave it. NaN where it gave none."""
    field = look_up(read.leaves)
    if read.ids is not None:
        ids = look_up(read.ids).values
        field = FieldValues(ids, field.values) if len(ids) == len(field.values) else NO_VALUES
    if read.form in ("listed", "present", "keyed"):
        rows = (field.values if read.form == "listed" else field.keys) - read.skip
        valid = (rows >= 0) & (rows < n) & (rows == np.floor(rows))
        numbers = np.full(n, np.nan if read.form == "keyed" else 0.0)
        numbers[rows[valid].astype(np.intp)] = field.values[valid] if read.form == "keyed" else 1.0
        return numbers
    given = field.values[read.skip :: read.step][: read.count]
    if read.form == "mean":
        with np.errstate(all="ignore"):
            return np.array([given.mean() if len(given) else np.nan])
    return np.concatenate([given, np.full((read.count or len(given)) - len(given), np.nan)])


def row_groups(read: Read, count: int, n: int) -> Indices:
    """For each row, which of `count` numbers is about it."""
    if read.form == "interleaved":
        return np.arange(n) % max(count, 1)
    if read.form == "blocks" and read.rows is None and count:
        return np.repeat(np.arange(count), n // count + (np.arange(count) < n % count))
    return np.minimum(np.arange(n) // (read.rows or 1), count)


def meaning_of(read: Read, outcome: Outcome, n: int) -> Values:
    """The numbers read, as shares of rows or as one score."""
    with np.errstate(all="ignore"):
        return (numbers_read(read, partial(field_in, leaves_in(outcome)), n) - read.offset) / read.scale
