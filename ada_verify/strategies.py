"""Hypothesis strategies that generate adaptive analysts. Their values print readably, and shrink."""

from hypothesis.strategies import SearchStrategy

from ada_verify.analysts.accuracy.strategies import accuracy_analysts
from ada_verify.analysts.privacy import strategies as _stability
from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.game.rules import Game

__all__ = ["accuracy_analysts", "stability_analysts"]


def stability_analysts(
    *, n: int, k: int, public: int = 0, leaderboard: bool = False, hostile: bool = False
) -> SearchStrategy[StabilityAnalyst]:
    """Two neighbouring samples, and an adaptive analyst who knows both and tries to tell them apart.

    With `hostile`, a query may also be out of range, NaN or infinite on one record, or raise there.
    `n`, `k`, `public` and `leaderboard` set the game, as in `audit`. The result is a Hypothesis strategy.

    >>> from hypothesis import find
    >>> "ask" in str(find(stability_analysts(n=10, k=2), lambda analyst: True))
    True
    """
    return _stability.stability_analysts(Game(n, k, public, leaderboard), hostile=hostile)


def __dir__() -> list[str]:
    return __all__
