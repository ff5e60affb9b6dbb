"""The sizes and rules of a game."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from ada_verify.common.arguments import whole_number
from ada_verify.errors import InputError, unknown_name
from ada_verify.game.kinds import LEADERBOARD, QUERIES, GameKind

if TYPE_CHECKING:
    from ada_verify.game.scoring import ScoringRule

ErrorRule: TypeAlias = Literal["each", "best-min", "best-max"]
ERROR_RULES: tuple[ErrorRule, ...] = get_args(ErrorRule)
NeighbourRule: TypeAlias = Literal["add-remove", "replace"]
NEIGHBOUR_RULES: tuple[NeighbourRule, ...] = get_args(NeighbourRule)

MAX_N = 10_000_000
MAX_K = 1_000_000


@dataclass(frozen=True)
class Game:
    """n records and up to k rounds. The analyst sees the first `public` records.

    `score` names what a leaderboard reports. All other code asks `scoring` for what that means.
    """

    n: int
    k: int
    public: int = 0
    leaderboard: bool = False
    error: ErrorRule = "each"
    score: str = "accuracy"
    neighbours: NeighbourRule = "replace"

    def __post_init__(self) -> None:
        self._require_count("n", 1, MAX_N)
        self._require_count("k", 1, MAX_K)
        self._require_count("public", 0, self.n - 1)
        if self.error not in ERROR_RULES:
            raise unknown_name("error rule", str(self.error), ERROR_RULES)
        object.__setattr__(self, "score", self.scoring.name)
        if self.score != "accuracy" and not self.leaderboard:
            raise InputError(f"--score {self.score} is what a leaderboard reports; add --leaderboard")
        if neighbour_rule(self.neighbours) == "add-remove" and self.leaderboard:
            raise InputError(
                "a submission has a prediction for each label, so no label can be added or removed"
            )

    @property
    def kind(self) -> GameKind:
        return LEADERBOARD if self.leaderboard else QUERIES

    @property
    def scoring(self) -> "ScoringRule":
        """A query's answer reads as an accuracy does: it is a mean of values in [0, 1]."""
        # The command line imports this module, and starts without NumPy.
        from ada_verify.game.scoring import scoring_rule

        return scoring_rule(self.score)

    @property
    def board(self) -> "ScoringRule | None":
        """The leaderboard's rule, or None in a game of queries."""
        return self.scoring if self.leaderboard else None

    def _require_count(self, name: str, least: int, most: int) -> None:
        object.__setattr__(self, name, whole_number(name, getattr(self, name), least, most))


def neighbour_rule(name: object) -> NeighbourRule:
    if name not in NEIGHBOUR_RULES:
        raise unknown_name("kind of neighbours", str(name), NEIGHBOUR_RULES)
    return name
