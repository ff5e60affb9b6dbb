"""What one column may hold, and the values in it that are most likely to show a fault."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import count
from typing import Literal, TypeVar

import numpy as np

from ada_verify.errors import InputError
from ada_verify.targets.table_data import Cell

T = TypeVar("T")

MAX_CATEGORIES = 10_000
LARGEST_WHOLE = 2**63 - 1
# Cells are hashed and saved as JSON, so a numeric column holds these as text.
NOT_FINITE = ("nan", "inf", "-inf")

# A randomly drawn cell is one of its column's corners with this chance.
_CORNER_SHARE = 0.6

_FORMS = "write NAME=LOW..HIGH, NAME=LOW..HIGH:int or NAME=a,b,c"
_NUMBER = r"[+-]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.(?!\.)\s*({_NUMBER})\s*(:\s*int)?", re.IGNORECASE)
_MEANT_AS_RANGE = re.compile(rf"[^\"]*(\.\.|…).*|{_NUMBER}\s*(-|–|:|to)\s*{_NUMBER}(:int)?|[\[(].*[\])]")
_CATEGORY = re.compile(r'\s*("(?:[^"\\]|\\.)*"\s*(?=,|$)|[^,]*)(?:,|$)')


@dataclass(frozen=True)
class Column:
    """An `id` column holds whole numbers, and a `text-id` one text. Neither has a range."""

    name: str
    kind: Literal["real", "whole", "category", "id", "text-id"]
    low: int | float = 0
    high: int | float = 0
    categories: tuple[Cell, ...] = ()

    def __post_init__(self) -> None:
        most = LARGEST_WHOLE if self.kind == "whole" else 1e300
        if not -most <= self.low <= self.high <= most:
            raise InputError(f"the column {self.name!r} needs LOW <= HIGH, both within {most:.3g} of 0")
        if self.kind == "whole" and not isinstance(self.low + self.high, int):
            raise InputError(f"the whole column {self.name!r} needs whole numbers as its ends")
        if self.kind == "category" and not 0 < len(self.categories) <= MAX_CATEGORIES:
            raise InputError(f"the column {self.name!r} must have from 1 to {MAX_CATEGORIES:,} categories")
        if len(self._known) < len(self.categories):
            raise InputError(f"the column {self.name!r} has a category twice")

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("real", "whole")

    @property
    def is_id(self) -> bool:
        return self.kind in ("id", "text-id")

    def __str__(self) -> str:
        if self.is_numeric:
            low, high = (shown(end).removesuffix(".0") for end in (self.low, self.high))
            return f"{self.name}={low}..{high}{':int' * (self.kind == 'whole')}"
        return f"{self.name}={','.join(map(shown, self.categories))}"

    def holds(self, cell: Cell, *, dirty: bool = False) -> bool:
        if self.is_id:
            return type(cell) is (int if self.kind == "id" else str)
        if self.kind == "category":
            return dirty or cell in self._known
        if isinstance(cell, bool | str | None):
            return dirty and cell in NOT_FINITE
        return dirty or (self.low <= cell <= self.high and (self.kind == "real" or isinstance(cell, int)))

    @cached_property
    def corners(self) -> tuple[Cell, ...]:
        """The values that are likeliest to show a fault.

        For numbers: the end further from 0, the other end, the middle, and values near 0. For categories: the
        first, the last, and the next few.
        """
        if not self.is_numeric:
            return tuple(
                dict.fromkeys([*self.categories[:1], *self.categories[-1:], *self.categories[:8]])
            ) or (None,)
        ends = sorted((self.high, self.low), key=abs, reverse=True)
        inner = [self.low / 2 + self.high / 2, 0, 1 if self.kind == "whole" else ends[0] / 1000]
        cells = map(int if self.kind == "whole" else float, [*ends, *inner])
        return tuple(dict.fromkeys(filter(self.holds, cells)))

    @cached_property
    def dirt(self) -> tuple[Cell, ...]:
        """Values that the column should not hold. Among categories, None is a missing value."""
        if self.is_numeric:
            most, number = (LARGEST_WHOLE, int) if self.kind == "whole" else (1e308, float)
            far = 1000 * max(abs(self.low), abs(self.high), 1)
            return "nan", number(min(far, most)), number(-min(far, most)), "inf", "-inf"
        missing = () if self.is_id or None in self._known else (None,)
        if numbers := [each for each in self.categories if isinstance(each, int | float)]:
            return missing if isinstance(numbers[0], bool) else (max(numbers) + 1, *missing, min(numbers) - 1)
        return () if self.is_id else (next(name for name in _unseen() if name not in self._known), *missing)

    def at(self, share: float) -> Cell:
        """The value that lies this share of the way through the column."""
        if not self.is_numeric:
            return self.categories[round(share * (len(self.categories) - 1))] if self.categories else None
        value = self.low + share * (self.high - self.low)
        return min(max(round(value) if self.kind == "whole" else value, self.low), self.high)

    def scaled(self, cell: Cell, factor: float) -> Cell:
        """The number at this multiple of its distance from 0 or, if the column lacks 0, from its middle."""
        if not (self.is_numeric and isinstance(cell, int | float)):
            return cell
        origin = 0 if self.low <= 0 <= self.high else self.low / 2 + self.high / 2
        value = origin + factor * (cell - origin)
        return round(value) if self.kind == "whole" else float(f"{value:.12g}")

    def draw(self, rng: np.random.Generator) -> Cell:
        """A corner, or any value of the column."""
        if self.is_id or rng.random() < _CORNER_SHARE:
            return pick(self.corners, rng)
        if self.kind == "category":
            return pick(self.categories, rng)
        if self.kind == "whole":
            return int(rng.integers(int(self.low), int(self.high), endpoint=True))
        value = float(rng.uniform(self.low, self.high))
        return short if self.holds(short := float(f"{value:.3g}")) else value

    def dtype(self, cells: set[Cell]) -> str:
        """NumPy's type for the column's own values together with these, which may be dirty."""
        if self.kind == "real" or (self.kind == "whole" and not all(map(_is_int64, cells))):
            return "float64"
        if self.kind == "whole":
            return "int64"
        every = [*self.categories, *cells] or ["" if self.kind == "text-id" else 0]
        kinds = set(map(type, every))
        if kinds == {str}:
            return f"U{max(1, *(len(str(cell)) for cell in every))}"
        if kinds == {bool} or all(map(_is_int64, every)):
            return "bool" if kinds == {bool} else "int64"
        if None in cells and None not in self._known:  # Among numbers it is NaN, as pandas would read it.
            kinds = kinds - {type(None)} | {float}
        return "float64" if float in kinds and kinds <= {int, float} else "object"

    @cached_property
    def _known(self) -> frozenset[Cell]:
        return frozenset(self.categories)


def pick(options: Sequence[T], rng: np.random.Generator) -> T:
    return options[int(rng.integers(len(options)))]


def shown(cell: Cell) -> str:
    """The cell as text, in a form that `--column` would read back."""
    if isinstance(cell, str) and re.fullmatch(r"\w([\w -]*\w)?", cell) and category_of(cell) == cell:
        return cell
    return json.dumps(cell, ensure_ascii=not str(cell).isprintable())


def parse_column(text: str) -> Column:
    name, equals, values = (part.strip() for part in text.partition("="))
    if not (name and equals and values):
        raise InputError(f"the column {text!r} is incomplete; {_FORMS}")
    if found := _RANGE.fullmatch(values.replace("−", "-")):
        low, high = (_number(found[group], whole=bool(found[3])) for group in (1, 2))
        return Column(name, "whole" if found[3] else "real", low, high)
    if _MEANT_AS_RANGE.fullmatch(values):
        raise InputError(f"cannot read the column {text!r}; {_FORMS}, with finite numbers and no brackets")
    parts = [part.strip() for part in _CATEGORY.findall(values)[:-1]]
    if not all(parts):
        raise InputError(f'the column {text!r} has an empty category; write "" if that is meant')
    return Column(name, "category", categories=tuple(map(category_of, parts)))


def category_of(text: str) -> Cell:
    """The category that this text names: a JSON value if it is one, or else the text itself."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        if isinstance(value, int | str | None) or (isinstance(value, float) and math.isfinite(value)):
            return value
    return text


def _number(text: str, *, whole: bool) -> int | float:
    value = Decimal(text)
    return int(value) if whole and value.adjusted() < 20 and value == int(value) else float(value)


def _unseen() -> Iterator[str]:
    return (f"unseen{number or ''}" for number in count())


def _is_int64(cell: Cell) -> bool:
    return type(cell) is int and abs(cell) <= LARGEST_WHOLE
