"""Estimates the work in one run of a game, in units of one round on a tiny sample."""

from ada_verify.analysts.accuracy.attack import MAX_LISTED
from ada_verify.analysts.accuracy.populations import Setting, points_in
from ada_verify.game.rules import Game

# A round on this many records takes twice as long as a round on a tiny sample.
_RECORDS_PER_ROUND = 5000
# Setting up a run takes as long as this many rounds.
_SET_UP = 8
# A query's table of values costs too little to count until the universe has more points than this.
_LARGE_TABLE = 10_000


def cost_of_run(game: Game, population: Setting | None = None) -> float:
    """A query on a small enough universe is a table, which takes several passes to make."""
    points = points_in(population) if population else 0
    tables = 3 * points if _LARGE_TABLE < points <= MAX_LISTED else 0
    return (game.k + _SET_UP) * (1 + (game.n + tables) / _RECORDS_PER_ROUND)
