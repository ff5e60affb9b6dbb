"""What the analyst sees of a mechanism's reply."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from textwrap import shorten
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ada_verify.errors import InputError, message_of
from ada_verify.game.contract import Values
from ada_verify.game.leaves import ADDRESS, Leaves, read_leaves, without_numbers


@dataclass(frozen=True)
class Raised:
    """The mechanism raised an exception in place of an answer."""

    kind: str
    message: str

    def __str__(self) -> str:
        return f"{self.kind}: {shorten(self.message, 200)}" if self.message.strip() else self.kind


class WholeAnswer(tuple[float, ...]):
    """The numbers of an answer that is no plain float, with the `leaves` that name all its parts."""

    leaves: Leaves


# The numbers of an answer (a bool is 0 or 1), None for a refusal, or an exception.
Outcome: TypeAlias = tuple[float, ...] | Raised | None

# The kind of `Raised` that stands for the end of the process in which a function or a program ran.
CRASH = "Crash"

_NUMERIC_KINDS = "biuf"
_LONGEST_MESSAGE = 10_000
_MESSAGES_COUNTED = 16


@dataclass(frozen=True)
class Usage:
    """How many runs were made, and what came of their calls."""

    runs: int = 0
    answered: int = 0
    refused: int = 0
    raised: int = 0
    # How often each was raised. One stands for all that differ from it only in their numbers.
    exceptions: Mapping[Raised, int] = field(default_factory=dict)

    @property
    def commonest_exception(self) -> Raised | None:
        return max(self.exceptions, key=self.exceptions.__getitem__, default=None)

    @property
    def calls(self) -> int:
        return self.answered + self.refused + self.raised

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.runs + other.runs,
            self.answered + other.answered,
            self.refused + other.refused,
            self.raised + other.raised,
            grouped([*self.exceptions.items(), *other.exceptions.items()])
            if other.exceptions
            else self.exceptions,
        )


def grouped(counts: Iterable[tuple[Raised, int]]) -> dict[Raised, int]:
    """The commonest few exceptions, counted together where they differ only in their numbers."""
    examples: dict[tuple[str, str], Raised] = {}
    totals: Counter[Raised] = Counter()
    for raised, count in counts:
        totals[examples.setdefault((raised.kind, without_numbers(raised.message)), raised)] += count
    return dict(totals.most_common(_MESSAGES_COUNTED))


def read_exception(error: BaseException, addresses: Iterable[str] = ()) -> Raised:
    """Without memory addresses, which could differ between the samples for no fault of the mechanism.

    `addresses` are those to drop even where no 0x marks them.
    """
    message = ADDRESS.sub("0x...", message_of(error))
    for address in addresses:
        message = message.replace(address, "...")
    return Raised(type(error).__name__, message[:_LONGEST_MESSAGE])


def read_answer(answer: object) -> tuple[float, ...] | None:
    """The number that accuracy is judged on, and then the answer's other numbers; or None for a refusal."""
    if isinstance(answer, float):
        return (float(answer),)
    if answer is None or answer is np.ma.masked:
        return None
    leaves = read_leaves(answer)
    numbers, first = leaves.values[: leaves.numbered].tolist(), leaves.first
    if numbers:
        del numbers[numbers.index(first) if first == first else int(np.isnan(numbers).argmax())]
    read = WholeAnswer((first, *numbers))
    read.leaves = leaves
    return read


def read_batch(answer: object, runs: int) -> tuple[Values, NDArray[np.bool_]]:
    """A batched answer as numbers of shape (width, runs), and which runs refused. Their numbers are 0."""
    if answer is None:
        return np.zeros((1, runs)), np.ones(runs, dtype=bool)
    parts = answer if isinstance(answer, tuple) and answer else (answer,)
    numbers = np.empty((len(parts), runs))
    refused = np.zeros(runs, dtype=bool)
    for row, part in zip(numbers, parts, strict=True):
        if not (isinstance(part, np.ndarray) and part.shape == (runs,) and part.dtype.kind in _NUMERIC_KINDS):
            raise InputError(
                f"the batched mechanism answered {reprlib.repr(answer)} for {runs} runs; a batched answer is "
                f"an array of shape ({runs},) or a tuple of them, masked where a run refuses"
            )
        row[:] = np.ma.getdata(part)
        refused |= np.ma.getmask(part)
    if refused.any():
        # What lies under a mask was never released.
        numbers[:, refused] = 0.0
    return numbers, refused
