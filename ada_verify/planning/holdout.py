"""The mechanism that a plan describes, for use on real rows."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ada_verify.errors import InputError
from ada_verify.game.contract import Values
from ada_verify.mechanisms.gaussian import Gaussian
from ada_verify.mechanisms.splitting import Splitting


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
        self._remaining = k
        self._lock = Lock()
        self._process = os.getpid()

    @property
    def remaining(self) -> int:
        """How many more queries it will answer."""
        return self._remaining

    def answer(self, query: Callable[..., ArrayLike] | ArrayLike) -> Answer:
        """The mean of one score in [0, 1] for each row, with its interval.

        `query` is the scores, or a function that makes them from the holdout's arrays. Raises `InputError`
        after k answers, and for scores that break these rules, which costs no query.
        """
        if os.getpid() != self._process:
            raise InputError("a holdout answers only in the process that built it, which keeps its count")
        self._require_budget()
        scores = self._scores(query)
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
        if not self._remaining:
            raise InputError(f"the holdout has given all {self._k:,} of its answers; more need fresh rows")

    def _scores(self, query: Callable[..., ArrayLike] | ArrayLike) -> Values:
        if callable(query):
            if not self._data:
                raise InputError(
                    "this holdout has no rows to call a query on; use holdout(X, y), or give scores"
                )
            query = query(*self._data)
        # No message says which row or value is at fault: that would be an answer without noise.
        try:
            given: Any = np.ma.asarray(query)
            numbers = given.astype(np.float64, casting="unsafe" if given.dtype == object else "same_kind")
            scores = np.ma.filled(numbers, np.nan)
        except (TypeError, ValueError):
            raise InputError("scores must be an array of numbers or booleans, one for each row") from None
        if scores.shape not in ((self._n,), (self._n, 1)):
            raise InputError(
                f"a query must give one score for each of {self._n:,} rows, not shape {scores.shape}"
            )
        if not np.all((scores >= 0) & (scores <= 1)):
            raise InputError(
                "every score must be in [0, 1], and none missing; rescale or clip them in the query"
            )
        return np.ravel(scores)

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "a holdout cannot be copied or pickled: each copy would spend the same queries again"
        )

    def __repr__(self) -> str:
        return f"<Holdout of {self._n:,} rows: {self._remaining:,} of {self._k:,} answers left>"


def _length(array: Any) -> int:
    try:
        return int(array.shape[0] if hasattr(array, "shape") else len(array))  # Sparse arrays have no len.
    except (TypeError, IndexError):
        raise InputError(
            f"a holdout takes arrays with one entry for each row, not {type(array).__name__}"
        ) from None
