"""An analyst made ready to play: the two samples as arrays, and each query as a table."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Branch, PairQuery, batch_sizes, has_batch
from ada_verify.game.contract import QueryFunction, Records, Values, as_records, read_only
from ada_verify.game.rules import Game

# A shuffled query cycles through as many arrangements as fit in this many table entries.
_SHUFFLED_ENTRIES = 1_000_000
# Up to this n, a query's values are kept as floats, which is faster.
_TABULATED = 10_000
# A query is stored as a code for each record. The codes 0 and 1 mean those values. The others mean its level,
# and its values on the public records, on the first sample's own record and on the second's.
_LEVEL, _PUBLIC, _FIRST, _SECOND = range(2, 6)


class Script:
    """The first sample is the records 0, ..., n - 1. The second holds record n at the changed position,
    or under add-remove lacks that position.

    With `records_changed` above 1, that many positions differ at once, around the same level. Such samples
    are not neighbours: they let a search see a small effect in few runs, and prove nothing.
    """

    def __init__(self, analyst: StabilityAnalyst, game: Game, records_changed: int = 1) -> None:
        analyst.require_fit(game)
        self.game = game
        self.rounds = analyst.rounds(game.k)
        self.numbers = {ask: number for number, ask in enumerate(analyst.asks)}
        self.adaptive = any(isinstance(step, Branch) for step in self.rounds)
        self.batch_sizes = list(batch_sizes(analyst.program, game.k)) if has_batch(analyst.program) else None
        self._neighbours = analyst.neighbours
        start = min(analyst.neighbours.position, game.n - records_changed)
        self._changed, self._records_changed = slice(start, start + records_changed), records_changed
        # The protected records that both samples hold lie before and after the changed ones.
        self._before = max(start - game.public, 0)
        self._others = self._before + game.n - start - records_changed
        self.samples = self._labels() if game.leaderboard else self._records()
        self._arrangements = max(2, _SHUFFLED_ENTRIES // game.n)
        self._questions: dict[tuple[PairQuery, int], Any] = {}

    @cached_property
    def addresses(self) -> list[str]:
        """The samples' addresses in memory, as a message might spell them. They differ, but are no leak."""
        places = [place for each in self.samples for place in (id(each), each.ctypes.data)]
        return [format(place, base) for place in places for base in "dxX"]

    def question(self, ask: PairQuery, round_index: int) -> Any:
        """The query, or the predictions, to pass on. An unshuffled ask is the same object in each round."""
        key = ask, round_index % self._arrangements if ask.layout == "shuffled" else 0
        if key not in self._questions:
            self._questions[key] = self._predictions(*key) if self.game.leaderboard else self._query(*key)
        return self._questions[key]

    def _records(self) -> tuple[Records, Records]:
        first = np.arange(self.game.n, dtype=np.int64)
        if self._neighbours.alike:
            model = self.game.public if self._before else self._changed.stop
            self._fill_others(first, np.broadcast_to(model, self._others))
        if self.game.neighbours == "add-remove":
            return read_only(first), read_only(np.delete(first, self._changed))
        second = first.copy()
        second[self._changed] = self.game.n
        return read_only(first), read_only(second)

    def _labels(self) -> tuple[Records, Records]:
        second, public = np.zeros(self.game.n, dtype=np.int64), self.game.public
        unchanged = _leading_ones(self._neighbours.balance, public + self._others)
        second[:public] = unchanged[:public]
        self._fill_others(second, unchanged[public:])
        first = second.copy()
        first[self._changed] = 1
        return read_only(first), read_only(second)

    def _fill_others(self, table: NDArray[Any], values: NDArray[Any]) -> None:
        table[self.game.public : self.game.public + self._before] = values[: self._before]
        table[self._changed.stop : self.game.n] = values[self._before :]

    def _background(self, ask: PairQuery, arrangement: int) -> tuple[NDArray[np.uint8], Values]:
        """A one-byte code for each record, to save memory, and the query's value for each code."""
        game, count = self.game, self._others
        codes = np.zeros(game.n + 1, dtype=np.uint8)
        public_level = ask.level if ask.public_level is None else ask.public_level
        codes[: game.public] = _spread_evenly(public_level, game.public) if game.leaderboard else _PUBLIC
        total = ask.level * (game.n - game.public - 1) - (self._records_changed - 1) / 2
        level = min(max(total / max(count, 1), 0.0), 1.0)
        if ask.layout == "flat" or (self._neighbours.alike and not game.leaderboard):
            others = _spread_evenly(level, count) if game.leaderboard else np.broadcast_to(_LEVEL, count)
        else:
            others = _leading_ones(level, count)
            if ask.layout == "shuffled":
                others[np.random.default_rng(arrangement).permutation(count)] = others.copy()
        self._fill_others(codes, others)
        codes[self._changed], codes[game.n] = _FIRST, _SECOND
        first, second = (0.0 if value == "raise" else float(value) for value in (ask.first, ask.second))
        return codes, np.array([0.0, 1.0, level, public_level, first, second])

    def _predictions(self, ask: PairQuery, arrangement: int) -> NDArray[Any]:
        right = self._background(ask, arrangement)[0][:-1] == 1
        guesses = (right == self.samples[0]).astype(np.int8)
        guesses[self._changed] = ask.prediction == 1
        predictions = self.game.scoring.certain(guesses)
        if ask.prediction not in (0, 1):
            predictions = predictions.astype(float)
            predictions[self._changed] = ask.prediction
        return predictions

    def _query(self, ask: PairQuery, arrangement: int) -> QueryFunction:
        codes, values = self._background(ask, arrangement)
        poisoned = np.array([False] * _FIRST + [ask.first == "raise", ask.second == "raise"])
        first, second = self.samples
        if self.game.n <= _TABULATED:
            look_up = values[codes].take
            on_first, on_second = look_up(first).copy, look_up(second).copy

            def query(records: ArrayLike) -> Values:
                if records is first:
                    return on_first()
                return on_second() if records is second else look_up(as_records(records), mode="clip")
        else:

            def query(records: ArrayLike) -> Values:
                return np.asarray(values[codes.take(as_records(records), mode="clip")])

        def raising_query(records: ArrayLike) -> Values:
            if poisoned[codes.take(as_records(records), mode="clip")].any():
                raise ValueError("this query fails on one record")
            return query(records)

        return raising_query if "raise" in (ask.first, ask.second) else query


def submitted(predictions: NDArray[Any]) -> NDArray[Any]:
    """A copy for the leaderboard to keep."""
    return predictions.astype(np.int64 if predictions.dtype == np.int8 else float)


def _leading_ones(share: float, count: int) -> NDArray[np.uint8]:
    ones = np.zeros(count, dtype=np.uint8)
    ones[: round(share * count)] = 1
    return ones


def _spread_evenly(share: float, count: int) -> NDArray[np.uint8]:
    """0s and 1s, with the given share of 1s at even distances."""
    return np.diff(np.arange(count + 1) * round(share * count) // max(count, 1)).astype(np.uint8)
