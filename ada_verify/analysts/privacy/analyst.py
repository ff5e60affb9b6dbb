"""A stability analyst: two neighbouring samples, and a short program of queries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from ada_verify.analysts.privacy.grammar import (
    Loop,
    Neighbours,
    PairQuery,
    Round,
    Step,
    length_of,
    queries_in,
    unrolled,
)
from ada_verify.analysts.privacy.printing import describe
from ada_verify.errors import InputError
from ada_verify.game.rules import Game


@dataclass(frozen=True)
class StabilityAnalyst:
    neighbours: Neighbours
    program: tuple[Step, ...]

    def __post_init__(self) -> None:
        if not self.program:
            raise InputError("an analyst needs at least one step")

    def rounds(self, k: int) -> list[Round]:
        """The program unrolled, and cut off after k rounds."""
        return list(islice(unrolled(self.program), k))

    def length(self, k: int) -> int:
        """How many rounds it plays, of at most k."""
        return length_of(self.program, k)

    @property
    def asks(self) -> list[PairQuery]:
        """The distinct queries, in the order in which the program mentions them."""
        return queries_in(self.program)

    def require_fit(self, game: Game) -> None:
        if not game.public <= self.neighbours.position < game.n:
            raise InputError(f"position {self.neighbours.position} is not that of a protected record")

    def __str__(self) -> str:
        return describe(self.neighbours, self.program)


def with_asks(analyst: StabilityAnalyst, change: Callable[[PairQuery], Round]) -> StabilityAnalyst:
    """The analyst with each query, at any depth, replaced by what `change` makes of it."""

    def in_round(step: Round) -> Round:
        if isinstance(step, PairQuery):
            return change(step)
        return replace(step, then=in_round(step.then), otherwise=in_round(step.otherwise))

    def in_step(step: Step) -> Step:
        return (
            replace(step, body=tuple(map(in_step, step.body))) if isinstance(step, Loop) else in_round(step)
        )

    return replace(analyst, program=tuple(map(in_step, analyst.program)))
