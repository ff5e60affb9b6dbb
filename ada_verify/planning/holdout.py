"""The mechanism that a plan describes, for use on real rows."""

import inspect
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ada_verify.errors import InputError
from ada_verify.game.contract import Values
from ada_verify.mechanisms.gaussian import Gaussian
from ada_verify.mechanisms.splitting import Splitting

_ENDED = (
    "the holdout gives no more answers, since a query failed on its rows, which tells something of them "
    "without noise; try each query on other rows first"
)


class Answer(NamedTuple):
    """With the plan's confidence, every answer's true value is between its `low` and `high`, all at once."""

    value: float
    low: float
    high: float


class Holdout:
    """Answers k queries as its plan says, and then refuses. Build it with `Plan.holdout`.

    The count lives in this object, in memory. The guarantee is void if the rows answer anything elsewhere,
    or if whoever chooses the queries looks at the rows or at their scores.
    """

    def __init__(self, data: Sequence[Any], *, n: int, k: int, alpha: float, sigma: float | None) -> None:
        for array in data:
            if (rows := _length(array)) != n:
                fix = "call holdout(X, y)" if isinstance(array, tuple) else f"plan with n={rows}"
                raise InputError(f"the plan is for {n:,} rows, but an array has {rows:,}; {fix}")
        self._data, self._n, self._k, self._alpha, self._sigma = data, n, k, alpha, sigma
        self._remaining, self._has_failed = k, False
        self._lock = Lock()
        self._process = os.getpid()

    @property
    def remaining(self) -> int:
        """How many more queries it will answer."""
        return self._remaining

    def answer(self, query: Callable[..., ArrayLike] | ArrayLike) -> Answer:
        """The mean of one score in [0, 1] for each row, with its interval.

        `query` is the scores, or a function that makes them from the holdout's arrays. A missing score counts
        as 0, and any other is clipped to [0, 1]. Raises `InputError` after k answers, and for an array of the
        wrong shape or type, which costs no query. A function that raises, or returns such an array, has told
        something exact about the rows, so it uses up all the answers that are left.
        """
        if os.getpid() != self._process:
            raise InputError("a holdout answers only in the process that built it, which keeps its count")
        self._require_budget()
        scores = self._scores_from(query) if callable(query) else self._scores(query)
        with self._lock:
            self._require_budget()
            self._remaining -= 1
            value = float(self._mechanism.answer(scores.__getitem__))
        return Answer(value, max(0.0, value - self._alpha), min(1.0, value + self._alpha))

    @cached_property
    def _mechanism(self) -> Gaussian | Splitting:
        """It works on row numbers. There is no seed to give: whoever knows the noise can subtract it."""
        rng = np.random.default_rng()
        if self._sigma is None:
            # Rows are often stored in order of label or date, and a block must be a fair sample of them.
            return Splitting(rng.permutation(self._n), rng, self._k)
        return Gaussian(np.arange(self._n), rng, self._sigma, clip=True)

    def _require_budget(self) -> None:
        if self._has_failed:
            raise InputError(_ENDED)
        if not self._remaining:
            raise InputError(f"the holdout has given all {self._k:,} of its answers; more need fresh rows")

    def _scores_from(self, query: Callable[..., ArrayLike]) -> Values:
        if not self._data:
            raise InputError("this holdout has no rows to call a query on; use holdout(X, y), or give scores")
        try:
            with suppress(ValueError):  # Some built-in functions have no signature.
                inspect.signature(query, follow_wrapped=False).bind(*self._data)
        except TypeError:
            raise InputError(
                f"the query must take one argument for each of the holdout's {len(self._data)} arrays"
            ) from None
        try:
            return self._scores(query(*self._data))
        except (Exception, SystemExit) as error:
            # No plan allows for an answer without noise. The answers before it still hold.
            with self._lock:
                self._remaining, self._has_failed = 0, True
            error.add_note(_ENDED)
            raise

    def _scores(self, query: ArrayLike) -> Values:
        # A refusal is an answer without noise, so none may depend on a score or tell how many there are.
        given: Any = np.fromiter(query, object) if isinstance(query, list | tuple) else np.ma.asarray(query)
        if given.shape not in ((self._n,), (self._n, 1)) or given.dtype.kind not in "biufO":
            raise InputError(f"give one score for each of {self._n:,} rows: numbers or booleans")
        given = np.ma.filled(given, 0).ravel()
        scores = np.array([*map(_number, given)]) if given.dtype == object else given.astype(np.float64)
        return np.asarray(np.fmax(scores, 0).clip(None, 1))

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "a holdout cannot be copied or pickled: each copy would spend the same queries again"
        )

    def __repr__(self) -> str:
        return f"<Holdout of {self._n:,} rows: {self._remaining:,} of {self._k:,} answers left>"


def _number(item: Any) -> float:
    try:
        return float(item[0] if isinstance(item, list) and len(item) == 1 else item)
    except (TypeError, ValueError, OverflowError):
        return 0.0


def _length(array: Any) -> int:
    try:
        return int(array.shape[0] if hasattr(array, "shape") else len(array))  # Sparse arrays have no len.
    except (TypeError, IndexError):
        raise InputError(
            f"a holdout takes arrays with one entry for each row, not {type(array).__name__}"
        ) from None
