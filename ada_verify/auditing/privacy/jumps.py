"""Finds the steps of a long walk at which the answers jump, by splitting the stretches that look uneven.

A walk leads from one input to a far one, and each of its steps is a pair of neighbours. The walks over
queries and those over tables each have their own way to visit a point, and to judge a stretch.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

Seen = TypeVar("Seen")


class Stretch(NamedTuple):
    """The part of a walk between two visited points that have no visited point between them."""

    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class JumpFinder:
    """It splits `at_once` stretches at a time, each into `parts`, until `most_points` have been visited."""

    at_once: int
    parts: int
    most_points: int

    def narrow_down(
        self,
        first_points: Iterable[int],
        visit: Callable[[list[int]], Mapping[int, Seen]],
        suspects: Callable[[Mapping[int, Seen]], list[Stretch]],
    ) -> dict[int, Seen]:
        """What was seen at each point that it visited, in the order of the walk.

        `visit` plays some points. `suspects` names the stretches that may hold a jump, the likeliest first.
        """
        seen: dict[int, Seen] = {}
        wanted = set(first_points)
        while wanted and len(seen) < self.most_points:
            seen = dict(sorted({**seen, **visit(sorted(wanted))}.items()))
            long = [stretch for stretch in suspects(seen) if stretch.length > 1][: self.at_once]
            cuts = range(1, self.parts)
            wanted = {each.start + each.length * cut // self.parts for each in long for cut in cuts} - set(
                seen
            )
        return seen
