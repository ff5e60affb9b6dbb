"""Hypothesis strategies for stability analysts."""

from typing import get_args

from hypothesis import strategies as st

from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import (
    HOSTILE_VALUES,
    Branch,
    Layout,
    Loop,
    Memory,
    Neighbours,
    PairQuery,
    Round,
    Step,
    Value,
)
from ada_verify.game.rules import Game

_SHARES = st.sampled_from([0.0, 0.5, 1.0]) | st.integers(0, 100).map(lambda percent: percent / 100)


def stability_analysts(game: Game, *, hostile: bool = False) -> st.SearchStrategy[StabilityAnalyst]:
    """Two neighbouring samples, and an adaptive program of queries by an analyst who knows both.

    They shrink toward one query that is 1 on the first sample's own record and 0 on all others. With
    `hostile`, a query may also be out of range, NaN or infinite on one record, or raise there.
    """
    gaps: st.SearchStrategy[tuple[Value, Value]] = st.sampled_from([(1.0, 0.0), (0.0, 1.0)])
    if not game.leaderboard:
        gaps = st.one_of(gaps, st.tuples(st.just(1.0), _SHARES), st.tuples(_SHARES, _SHARES))
        if hostile:
            gaps |= st.tuples(st.sampled_from(HOSTILE_VALUES), _SHARES)
    asks = st.builds(
        lambda gap, *rest: PairQuery(*gap, *rest),
        gaps,
        _SHARES,
        st.none() | _SHARES if game.public else st.none(),
        st.sampled_from(get_args(Layout)),
    )

    def branches(inner: st.SearchStrategy[Round]) -> st.SearchStrategy[Round]:
        return st.builds(Branch, st.sampled_from(get_args(Memory)), _SHARES, inner, inner)

    rounds = asks | branches(asks | branches(asks))
    bodies = st.lists(rounds, min_size=1, max_size=3).map(tuple)
    steps: st.SearchStrategy[Step] = rounds | st.builds(Loop, bodies, st.integers(1, game.k))
    # Only a program that spends every round can come near a bound, so most end in an open repeat.
    endings = st.one_of(st.just(()), *[st.tuples(st.builds(Loop, bodies))] * 3)
    programs = st.builds(lambda start, end: (*start, *end), st.lists(steps, max_size=2), endings)
    neighbours = st.builds(
        Neighbours,
        st.integers(game.public, game.n - 1),
        st.just(False) if game.leaderboard else st.booleans(),
        _SHARES if game.leaderboard else st.just(0.5),
    )
    return st.builds(StabilityAnalyst, neighbours, programs.map(lambda program: program or (PairQuery(),)))
