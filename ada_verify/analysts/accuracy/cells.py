"""The cells of a universe that may still hold a record, and the queries that narrow them down."""

import math
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ada_verify.analysts.accuracy.grammar import MAX_CELLS
from ada_verify.game.contract import Query
from ada_verify.game.populations import Universe

Cell = tuple[int, int]


class Cells:
    """A queue of ranges of points: first equal shares of the universe, then the parts of those kept."""

    def __init__(self, universe: Universe, count: int) -> None:
        self._universe = universe
        self._count = min(count, universe.size)
        self._next_share = 0
        self._waiting: deque[Cell] = deque()
        self._settled: list[Cell] = []
        self._asked: list[Cell] = []
        self._base = 2

    def digits(self, count: int, base: int) -> Query:
        self._settled += self._asked
        first, self._next_share = self._next_share, min(self._count, self._next_share + count)
        self._asked = list(pairwise(self._edge(share) for share in range(first, self._next_share + 1)))
        while self._waiting and len(self._asked) < count:
            self._asked.append(self._waiting.popleft())
        self._base = base
        return self._query(self._asked, [float(base) ** -place for place in range(len(self._asked))])

    def keep(self, total: float, parts: int) -> None:
        """Read the cells' counts from the last query's total over the sample, or with NaN ask again."""
        packed = total * float(self._base) ** (len(self._asked) - 1)
        if not math.isfinite(packed):
            self._waiting += self._asked
            self._asked = []
            return
        number = max(0, round(packed))
        occupied = []
        for place, cell in reversed(list(enumerate(self._asked))):
            # The leading digit has nothing to carry into, so it may exceed the base.
            number, digit = divmod(number, self._base) if place else (0, number)
            if digit:
                occupied.append(cell)
        for start, stop in reversed(occupied):
            pieces = min(parts, stop - start)
            if pieces == 1 or len(self._waiting) > MAX_CELLS:
                self._settled.append((start, stop))
            else:
                self._waiting += pairwise(start + (stop - start) * i // pieces for i in range(pieces + 1))
        self._asked = []

    def set_aside(self) -> Callable[[], None]:
        """Put off the last query's cells while others are asked about. The result takes them up again."""
        asked, base, self._asked = self._asked, self._base, []

        def take_up() -> None:
            self._settled += self._asked
            self._asked, self._base = asked, base

        return take_up

    def kept(self) -> Query:
        cells = [*self._settled, *self._asked, *self._waiting]
        if self._next_share < self._count:
            cells.append((self._edge(self._next_share), self._universe.size))
        return self._query(cells, [1.0] * len(cells))

    def _edge(self, share: int) -> int:
        return self._universe.size * share // self._count

    def _query(self, cells: list[Cell], heights: list[float]) -> Query:
        starts, stops = np.array(cells, dtype=np.int64).reshape(-1, 2).T
        return self._universe.step_query(starts, stops, np.array(heights))
