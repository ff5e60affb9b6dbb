"""Hypothesis strategies for accuracy analysts."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from hypothesis import strategies as st

from ada_verify.analysts.accuracy import grammar
from ada_verify.analysts.accuracy.attack import Attack, attack_if_valid, unmet_need
from ada_verify.analysts.accuracy.grammar import Ask, Block, If, Probe, Repeat, Statement
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnUniverse, Setting
from ada_verify.analysts.accuracy.starts import known_shapes, repeated_vote
from ada_verify.game.rules import ErrorRule, Game

_Value = TypeVar("_Value")
_Part = TypeVar("_Part", bound=Statement | Probe)

_SHARES = st.integers(0, 100).map(lambda percent: percent / 100)


def accuracy_analysts(
    *,
    n: int,
    k: int,
    public: int = 0,
    leaderboard: bool = False,
    score: str = "accuracy",
    error: ErrorRule = "each",
) -> st.SearchStrategy[Attack]:
    """Adaptive analysts, each with its population, that try to make an answer wrong.

    Some are known attacks sized for the game, some are those with statements added and left out, and some are
    free programs of the grammar. Each prints as a few lines, and `explore(attack=...)` plays it.
    `n`, `k`, `public`, `leaderboard`, `score` and `error` set the game, as in `explore`. The result is a
    Hypothesis strategy.

    >>> from hypothesis import find
    >>> "ask" in str(find(accuracy_analysts(n=100, k=10), lambda analyst: True))
    True
    """
    game = Game(n, k, public, leaderboard, error, score)
    # Shrinking moves toward the front: to the best-known attack, and failing that to a short one.
    classic = repeated_vote(game)
    known = sorted(known_shapes(game), key=lambda shape: (shape != classic, shape.length))
    shapes = st.sampled_from(range(len(known))).map(lambda index: known[index])
    free = _populations(game).flatmap(
        lambda population: _blocks(game, population).map(lambda program: attack_if_valid(population, program))
    )
    return st.one_of(shapes, shapes.flatmap(lambda shape: _edited(game, shape)), free).filter(bool)  # type: ignore[return-value]


def _built(make: Callable[..., _Value], *arguments: st.SearchStrategy[Any]) -> st.SearchStrategy[_Value]:
    # st.builds would infer strategies of its own from the fields' constraints.
    return st.tuples(*arguments).map(lambda values: make(*values))


def _populations(game: Game) -> st.SearchStrategy[Setting]:
    if game.leaderboard:
        return _built(
            OnLabels,
            st.sampled_from(
                [0.5, 0.1, 0.9, 0.0, 1.0] if game.scoring.is_bounded_mean else game.scoring.balances
            ),
        )
    sizes = st.integers(1, 4 * game.k)
    return _built(OnUniverse, sizes) | _built(OnCube, sizes, st.booleans())


@st.composite
def _edited(draw: st.DrawFn, game: Game, shape: Attack) -> Attack | None:
    """A known attack with one stretch of its statements replaced."""
    start = draw(st.integers(0, len(shape.program)))
    stop = draw(st.integers(start, min(start + 1, len(shape.program))))
    inserted = draw(_blocks(game, shape.population))
    return attack_if_valid(shape.population, shape.program[:start] + inserted + shape.program[stop:])


def _blocks(game: Game, population: Setting) -> st.SearchStrategy[Block]:
    def block(statements: st.SearchStrategy[Statement], least: int = 1) -> st.SearchStrategy[Block]:
        return st.lists(statements, min_size=least, max_size=3).map(tuple)

    def control(inner: st.SearchStrategy[Statement]) -> st.SearchStrategy[Statement]:
        # Thresholds are multiples of half a standard error, since a test far from that scale never changes.
        thresholds = st.integers(-4, 4).map(lambda steps: round(steps / (4 * math.sqrt(game.n)), 6))
        readings = st.sampled_from(["excess", "change", *(["public excess"] if game.public else [])])
        rounds = st.integers(1, game.k)
        return _built(Repeat, block(inner), st.none() | rounds, st.just(1) | st.just(0) | rounds) | _built(
            If, readings, st.sampled_from([">=", "<="]), thresholds, block(inner), block(inner, 0)
        )

    asks = _built(
        Ask, _fitting(population, _PROBES), st.sampled_from([None, 0, 1] if game.public else [None])
    )
    statements = st.recursive(asks | _fitting(population, _UPDATES), control, max_leaves=8)
    # A program that asks nothing tests nothing.
    loops = _built(lambda ask, rest: Repeat((ask, *rest), leave=1), asks, block(statements, 0))
    return _built(lambda first, rest: (first, *rest), asks | loops, block(statements, 0))


def _fitting(population: Setting, choices: dict[_Part, st.SearchStrategy[_Part]]) -> st.SearchStrategy[_Part]:
    """The choices whose example can run on this population."""
    fitting = [strategy for example, strategy in choices.items() if unmet_need(example, population) is None]
    return st.one_of(fitting)


_PROBES: dict[Probe, st.SearchStrategy[Probe]] = {
    grammar.Feature(): _built(grammar.Feature, st.just(0.5) | st.none() | _SHARES),
    grammar.Vote(): _built(grammar.Vote, st.booleans()),
    grammar.Constant(0): _built(grammar.Constant, _SHARES),
    grammar.Vote(undecided=0.5): _built(grammar.Vote, st.booleans(), st.sampled_from([0.5, 0.1, 0.9])),
    grammar.Digits(): _built(grammar.Digits, st.integers(1, 24), st.integers(2, 4)),
    grammar.Vote(top=1): _built(grammar.Vote, st.booleans(), st.just(0.0), st.integers(1, 100)),
    grammar.Flip(): _built(grammar.Flip, st.integers(1, 64)),
    grammar.Weighing(): _built(grammar.Weighing, st.integers(1, 63)),
    grammar.Decode(): _built(grammar.Decode, st.integers(1, 53)),
    grammar.Calibrated(): st.just(grammar.Calibrated()),
    grammar.Pattern("01"): _built(
        grammar.Pattern, st.text("01", min_size=1, max_size=8), st.integers(1, 500)
    ),
    grammar.Grouped(1): _built(grammar.Grouped, st.integers(1, 100), st.none() | st.integers(2, 16)),
    grammar.Kept(): st.just(grammar.Kept()),
}
_UPDATES: dict[Statement, st.SearchStrategy[Statement]] = {
    grammar.Remember(): _built(
        grammar.Remember, st.sampled_from(["excess", 1, -1, "public excess", "residual"])
    ),
    grammar.Fit(): _built(grammar.Fit, st.sampled_from([1.0, None, 0.5, 0.1])),
    grammar.Adopt(): st.just(grammar.Adopt()),
    grammar.Solve(): st.just(grammar.Solve()),
    grammar.Keep(): _built(grammar.Keep, st.integers(1, 4)),
    grammar.Divide(1): _built(grammar.Divide, st.integers(1, 1000)),
    grammar.Drop(1): _built(grammar.Drop, st.sampled_from([3.0, 2.0, 1.0])),
}
