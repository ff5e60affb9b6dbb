"""What an analyst saw in many runs, as arrays."""

import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ada_verify.errors import InputError
from ada_verify.game.contract import Values
from ada_verify.game.leaves import AnswerLayout, Leaves, Segment, is_fact, names_in, read_leaves
from ada_verify.game.outcomes import Raised, Usage, grouped, read_exception

ANSWERED, REFUSED = 0, 1
# Immutable types that NumPy turns into floats at once. A Python int may be too large for that.
SCALARS = {float, bool, np.float64, np.float32, np.int64, np.bool_}

# A leaf's name, or a position among the answer's numbers. A plain number is at position 0.
LeafKey: TypeAlias = str | int
Indices: TypeAlias = NDArray[np.intp]

# The most values that a recorder holds before it is full, and the most that one table may have.
_MOST_HELD, _LARGEST_TABLE = 2_000_000, 6_000_000
# Where keys are new in each run, this many numbers are known by their position.
_POSITIONS = 16
# These are other names for leaves that have a column, so nothing is lost when they have none.
_ALWAYS_READ = {"answer", *range(_POSITIONS)}


@dataclass(frozen=True)
class Transcripts:
    """One row a run and one column a round.

    `values[run, round, index]` is the unrounded value of `columns[index]`, or NaN if the reply had none.
    `marks` is ANSWERED, REFUSED or the `exception_mark`. `asked` numbers the queries. An ordinary leaf is
    read to `decimals` places, which tell one record's weight and hide the low bits.
    """

    values: Values
    marks: NDArray[np.int64]
    asked: NDArray[np.int64]
    decimals: int
    columns: tuple[LeafKey, ...] = (0,)
    exceptions: Mapping[Raised, int] = field(default_factory=dict)
    # These named leaves occurred, but too seldom to be given a column.
    unrecorded: tuple[LeafKey, ...] = ()

    @property
    def usage(self) -> Usage:
        answered, refused = (int(np.count_nonzero(self.marks == mark)) for mark in (ANSWERED, REFUSED))
        return Usage(
            len(self.marks), answered, refused, self.marks.size - answered - refused, self.exceptions
        )

    @cached_property
    def _positions(self) -> dict[LeafKey, int]:
        return {column: index for index, column in enumerate(self.columns)}

    def column(self, column: LeafKey) -> Values:
        if column in self._positions:
            return self.values[:, :, self._positions[column]]
        return np.full(self.marks.shape, 0.0 if is_fact(column) else np.nan)

    def rows(self, selection: slice | NDArray[np.int64]) -> "Transcripts":
        return replace(
            self, values=self.values[selection], marks=self.marks[selection], asked=self.asked[selection]
        )


@lru_cache(maxsize=256)
def exception_mark(raised: Raised) -> int:
    """A number whose high half stands for the exception's type, and whose low half for its message."""
    kind, message = (zlib.crc32(ascii(text).encode()) for text in (raised.kind, raised.message[:300]))
    return (kind >> 2 | 1) << 32 | message


def decimals_for(n: int) -> int:
    """About 1e-4 of one record's weight in a mean of n."""
    return 4 + len(str(n - 1))


class Recorder:
    """Takes replies, call after call, and gives `Transcripts`.

    With `columns` it keeps only those. Without, it keeps all that recur, and the caller should stop once it
    is `full`. `addresses` are dropped from the messages of exceptions.
    """

    def __init__(
        self, columns: Sequence[LeafKey] | None = None, addresses: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self._fixed, self._addresses = columns is not None, addresses
        self._indices = {column: index for index, column in enumerate(columns or range(_POSITIONS))}
        self._by_segment: dict[Segment, Indices] = {}
        self._waiting: dict[tuple[AnswerLayout, int], tuple[list[int], array[float]]] = {}
        self._blocks: list[tuple[Indices, Indices, Values]] = []
        self._raised: dict[int, Raised] = {}
        self._held = 0
        self._scalars: list[Any] = []
        # For a reply whose type is in `SCALARS`, or None. It spares the hot loop a call.
        self.add_scalar = self._scalars.append

    @property
    def full(self) -> bool:
        return self._held > _MOST_HELD

    def add(self, answer: object) -> float:
        """Reads the answer before its buffer can be reused, and gives its first value or NaN."""
        if answer is None or answer is np.ma.masked:
            self.add_scalar(None)
            return np.nan
        if type(answer) in SCALARS:
            self.add_scalar(answer)
            return float(answer)  # type: ignore[arg-type]
        leaves = answer if type(answer) is Leaves else read_leaves(answer)
        self._keep(leaves, leaves.numbered)
        return leaves.values[0] if leaves.numbered else np.nan

    def add_exception(self, error: BaseException | Raised) -> None:
        raised = error if isinstance(error, Raised) else read_exception(error, self._addresses())
        self._raised[len(self._scalars)] = raised
        self._keep(_leaves_of_message(raised.message), 0)

    def transcripts(self, asked: NDArray[np.int64], decimals: int) -> Transcripts:
        """`asked` has an entry for each reply, in the order in which they came."""
        self._sort_out()
        scalars = np.array(self._scalars, dtype=float)
        marks = np.zeros(len(scalars), dtype=np.int64)
        if np.isnan(scalars).any():
            marks[np.array([reply is None for reply in self._scalars])] = REFUSED
            marks[list(self._raised)] = [exception_mark(raised) for raised in self._raised.values()]
        names = list(self._indices)
        kept = np.arange(len(names)) if self._fixed else self._worth_keeping(scalars)
        columns = tuple(names[index] for index in kept)
        values = np.tile([0.0 if is_fact(column) else np.nan for column in columns], (len(scalars), 1))
        if 0 in columns:
            values[:, columns.index(0)] = scalars
        places = np.full(len(names), -1)
        places[kept] = np.arange(len(kept))
        for cells, indices, block in self._blocks:
            wanted = places[indices] >= 0
            values[cells[:, None], places[indices[wanted]]] = block[:, wanted]
        exceptions = grouped(Counter(self._raised.values()).items())
        unrecorded = tuple(names[at] for at in np.flatnonzero(places < 0) if names[at] not in _ALWAYS_READ)
        by_round = values.reshape(*asked.shape, -1), marks.reshape(asked.shape)
        return Transcripts(*by_round, asked, decimals, columns, exceptions, unrecorded)

    def _keep(self, leaves: Leaves, numbered: int) -> None:
        if (key := (leaves.layout, numbered)) not in self._waiting:
            self._waiting[key] = [], array("d")
        cells, values = self._waiting[key]
        cells.append(len(self._scalars))
        values.extend(leaves.values)
        self.add_scalar(np.nan)
        self._held += len(leaves.values)
        if self._fixed and self.full:
            self._sort_out()
        elif self._held > 16 * _MOST_HELD:
            raise InputError("the answers of one run are too large to hold; audit it with a smaller --k")

    def _sort_out(self) -> None:
        """Gives each waiting value its column, and drops those that are not wanted."""
        for (layout, numbered), (cells, values) in self._waiting.items():
            named = [self._indices_in(segment) for part in layout for segment in part]
            positions = [each for each in self._positions if each < numbered]
            indices = np.concatenate([*named, np.array([self._indices[each] for each in positions], np.intp)])
            block = np.frombuffer(values).reshape(len(cells), -1)
            sources = np.concatenate([np.arange(block.shape[1]), np.array(positions, np.intp)])
            self._blocks.append((np.array(cells), indices[indices >= 0], block[:, sources[indices >= 0]]))
        self._waiting, self._held = {}, 0

    @cached_property
    def _positions(self) -> list[int]:
        return [column for column in self._indices if isinstance(column, int)]

    def _indices_in(self, segment: Segment) -> Indices:
        if segment not in self._by_segment:
            known = self._indices
            found = [
                known.get(name, -1) if self._fixed else known.setdefault(name, len(known))
                for name in names_in(segment)
            ]
            self._by_segment[segment] = np.array(found, dtype=np.intp)
        return self._by_segment[segment]

    def _worth_keeping(self, scalars: Values) -> Indices:
        """The leaves that recur, as far as they fit, and positions where names do not tell the numbers."""
        counts, leading = np.zeros(len(self._indices)), set()
        for cells, indices, _ in self._blocks:
            counts[indices] += len(cells)
            leading |= {indices[0]} if 0 in indices else set()
        # The two runs of a pair share their randomness, so even a random key comes twice.
        named = _POSITIONS + np.flatnonzero(counts[_POSITIONS:] > min(2, len(scalars) // 8))
        named = np.sort(
            named[np.argsort(-counts[named], kind="stable")[: _LARGEST_TABLE // len(scalars) + 1]]
        )
        if len(counts) - _POSITIONS > 2 * len(named) + _POSITIONS:
            return np.concatenate([[0], 1 + np.flatnonzero(counts[1:_POSITIONS]), named])
        plain = self._indices.get("answer", -1)
        has_a_name = len(leading) == 1 and leading <= set(named) - {plain} and np.isnan(scalars).all()
        return named if has_a_name else np.concatenate([[0], named[named != plain]])


@lru_cache(maxsize=256)
def _leaves_of_message(message: str) -> Leaves:
    return read_leaves(message, "str(error)")
