"""Finds rows that are plainly copies of each other. No label is read, so the split tells of none."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ada_verify.vault.classes import Coded

# A column with such a name holds the item itself, however short its text is.
_ITEM = re.compile(
    r"(.*[._ ])?(question|prompt|text|input|sentence|query|problem|instruction|image|path|file)s?"
)
# A column with such a name spells out the label, which many different items share.
_ANSWER = re.compile(r"label|answer|target|class|categor|subject|topic")
# Such a column names a source or a template instead, if its values stand on more than this many rows each.
_MOST_NAMED_COPIES = 100
# Text of this many words is taken for an item under any name.
_FEWEST_WORDS = 3
# Under another name, a value that stands on more than this many rows is taken for a category.
_MOST_COPIES = 25
# A column with fewer different values than this is a kind of item, and not the item.
_FEWEST_ITEMS = 10
# With no such text, rows are copies if they agree in so many columns that chance would not pair up any.
_MOST_CHANCE_PAIRS = 0.001
# One column of codes or numbers is too little to go by.
_FEWEST_COLUMNS = 2


def find_copies(columns: Mapping[str, Coded]) -> tuple[list[str], Any]:
    """The columns that identify an item, and a number that a row shares with its copies, or None."""
    columns = {name: column for name, column in columns.items() if not _ANSWER.search(name.casefold())}
    items = {name: column for name, column in columns.items() if _holds_items(name, column)}
    items = items or _features(columns)
    if not items:
        return [], None
    rows = len(next(iter(items.values())).codes)
    numbers, is_blank = np.zeros(rows, np.int64), np.ones(rows, bool)
    for column in items.values():
        numbers = pd.factorize(numbers * len(column.values) + column.codes)[0]
        is_blank &= column.rows_with(lambda value: not value)
    numbers = pd.factorize(np.where(is_blank, -1 - np.arange(rows), numbers))[0]
    return (list(items), numbers) if numbers.max() + 1 < rows else ([], None)


def joined(groups: Any, copies: Any) -> Any:
    """The smallest groups that keep both each given group and each set of copies together."""
    from scipy.sparse import coo_array, csgraph  # It is slow to import, and few vaults need it.

    first_copy = int(groups.max()) + 1
    size = first_copy + int(copies.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, copies + first_copy)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][groups]


def _holds_items(name: str, column: Coded) -> bool:
    if len(column.values) < _FEWEST_ITEMS:
        return False
    if _ITEM.fullmatch(name.casefold()):
        return len(column.codes) <= _MOST_NAMED_COPIES * len(column.values)
    words = np.median([len(value.split()) for value in column.values[:: len(column.values) // 1000 + 1]])
    return bool(words >= _FEWEST_WORDS) and len(column.codes) <= _MOST_COPIES * len(column.values)


def _features(columns: Mapping[str, Coded]) -> dict[str, Coded]:
    """All columns but those that number the rows, if together they tell one item from another."""
    features = {
        name: column for name, column in columns.items() if 1 < len(column.values) < len(column.codes)
    }
    if len(features) < _FEWEST_COLUMNS:
        return {}
    rows = len(next(iter(features.values())).codes)
    # Each fraction with many digits is all but unique. For any other column, count how often two rows agree.
    agreeing = (
        1 / rows**2 if _is_measured(column) else float(np.square(np.bincount(column.codes) / rows).sum())
        for column in features.values()
    )
    return features if rows**2 / 2 * math.prod(agreeing) <= _MOST_CHANCE_PAIRS else {}


def _is_measured(column: Coded) -> bool:
    middle = column.values[len(column.values) // 2]
    return len(column.codes) <= _MOST_COPIES * len(column.values) and bool(
        re.fullmatch(r"-?\d+\.\d{6,}", middle)
    )
