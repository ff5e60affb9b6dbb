"""Where a search starts: short programs that are known to expose whole kinds of fault."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import (
    HOSTILE_VALUES,
    Loop,
    Neighbours,
    PairQuery,
    Step,
    has_batch,
    length_of,
)
from ada_verify.game.rules import Game

Program = tuple[Step, ...]

# In a long game few runs can play every round, so some programs stop after this many.
_MEDIUM_LENGTH = 24
# A ramp passes through this many levels.
_RAMP_STAGES = 5


class Jump(NamedTuple):
    """A position and a query, asked after `before`, at which one record changes the response sharply."""

    position: int
    ask: PairQuery
    before: Program = ()


@dataclass(frozen=True)
class Landmarks:
    """What a survey has found out about a mechanism.

    `levels` are where its response has made a small part, half and most of its change from level 0 to 1.
    With `threshold`, what changes is which kind of outcome occurs.
    """

    levels: tuple[float, float, float] = (0.15, 0.5, 0.85)
    threshold: bool = False
    jumps: tuple[Jump, ...] = ()


def down(ask: PairQuery) -> PairQuery:
    """The query that moves the other way between the samples."""
    return replace(ask, first=ask.second, second=ask.first)


def repeated(*body: Step, times: int | None = None) -> Program:
    if times is not None and times <= 1:
        return body * times
    return (Loop(body, times),)


def in_one_call(*body: Step, times: int | None = 1) -> Program:
    return (Loop(body, times, "batch"),)


def fitted(analyst: StabilityAnalyst, game: Game) -> StabilityAnalyst:
    """The analyst without the steps that the game never reaches, so that like analysts compare equal."""
    program, left = list[Step](), game.k
    for step in analyst.program:
        if not (length := length_of((step,), left)):
            break
        left -= length
        if not isinstance(step, Loop) or (length <= len(step.body) and not has_batch((step,))):
            program += replace(analyst, program=(step,)).rounds(length)
        else:
            program.append(replace(step, times=None) if left == 0 else step)
    return replace(analyst, program=tuple(program))


def known_shapes(game: Game, landmarks: Landmarks, *, hostile: bool) -> list[StabilityAnalyst]:
    """The analysts to start from. The most widely useful come first, since a small budget stops early."""
    return list(dict.fromkeys(fitted(shape, game) for shape in _shapes(game, landmarks, hostile)))


def single_queries(game: Game) -> tuple[StabilityAnalyst, StabilityAnalyst]:
    """One query that tells the changed record, and is 0 on all others; and one that is 1 on all others."""
    return (
        StabilityAnalyst(Neighbours(game.n - 1), (PairQuery(),)),
        StabilityAnalyst(Neighbours(game.public), (PairQuery(level=1.0),)),
    )


def shapes_with_batches(game: Game, landmarks: Landmarks, *, hostile: bool) -> list[StabilityAnalyst]:
    """Analysts for a mechanism that has `answer_many`."""
    middle = PairQuery(level=landmarks.levels[1])
    varied = replace(middle, layout="shuffled")
    programs = [
        # Noise that a batch shares cancels in the difference of two answers that move in opposite ways.
        in_one_call(middle, down(middle)),
        # A budget may be charged once for a whole batch, or be checked only before it.
        in_one_call(varied, times=None),
        repeated(*in_one_call(varied, times=2)),
        (varied, *in_one_call(varied, times=None)),
        in_one_call(middle),
        # A quota of answers above a threshold may go unchecked within a batch.
        in_one_call(PairQuery(level=1.0), times=None),
        in_one_call(middle, down(middle), times=None),
    ]
    if hostile:
        programs += [in_one_call(PairQuery(value), PairQuery()) for value in HOSTILE_VALUES[:3]]
    shapes = (StabilityAnalyst(Neighbours(game.n - 1), program) for program in programs)
    return list(dict.fromkeys(fitted(shape, game) for shape in shapes))


def shapes_at_jumps(game: Game, landmarks: Landmarks) -> list[StabilityAnalyst]:
    """Analysts at the survey's jumps. Each needs one exact position or level, so none may be amplified."""
    shapes = [
        StabilityAnalyst(Neighbours(position), program)
        for position, ask, before in landmarks.jumps
        for program in ((*before, ask), repeated(ask))
    ]
    for position, *_ in landmarks.jumps[:1]:
        shapes.append(
            StabilityAnalyst(Neighbours(position), repeated(PairQuery(level=0.5, layout="shuffled")))
        )
    return list(dict.fromkeys(fitted(shape, game) for shape in shapes))


def shapes_for_a_threshold(game: Game, landmarks: Landmarks) -> list[StabilityAnalyst]:
    """Analysts around a threshold. Their leak lies in a rare outcome, so they need more runs than others."""
    programs = _around_a_threshold(game, landmarks) if landmarks.threshold else ()
    return [fitted(StabilityAnalyst(Neighbours(game.n - 1), program), game) for program in programs]


def _around_a_threshold(game: Game, landmarks: Landmarks) -> Iterator[Program]:
    """A run of answers on one side of a threshold, and then one on the other, pins down its noise."""
    low, middle, high = landmarks.levels
    under, over = (round(0.65 * middle + 0.35 * end, len(str(game.n - 1))) for end in (low, high))
    for early, late in ((middle, middle), (under, middle), (under, over), (middle, over)):
        yield *repeated(PairQuery(level=early), times=game.k - 1), down(PairQuery(level=late))


def _shapes(game: Game, landmarks: Landmarks, hostile: bool) -> Iterator[StabilityAnalyst]:
    last, first = Neighbours(game.n - 1), Neighbours(game.public)
    middle = PairQuery(level=landmarks.levels[1])
    # A mechanism may rightly repeat its answer to a repeated query, so only new ones use up a budget.
    varied = repeated(replace(middle, layout="shuffled"))
    bottom, top = single_queries(game)
    yield from (bottom, StabilityAnalyst(last, varied), top)
    if hostile:
        for ask in (
            *(PairQuery(value) for value in HOSTILE_VALUES),
            PairQuery(1e6, -1e6),
            PairQuery(1.0, -1.0),
        ):
            yield StabilityAnalyst(last, (ask, PairQuery())[: game.k])
    if game.leaderboard:
        for balance in (0.0, 1.0, 0.03, 0.97):
            yield StabilityAnalyst(replace(last, balance=balance), (middle,))
    for program in _programs(game, landmarks):
        yield StabilityAnalyst(last, program)
    yield StabilityAnalyst(first, varied)
    if game.leaderboard:
        yield from (StabilityAnalyst(replace(last, balance=balance), varied) for balance in (0.03, 0.97))
    else:
        yield StabilityAnalyst(replace(first, alike=True), repeated(middle))
    if hostile:
        for value in HOSTILE_VALUES[:3]:
            yield StabilityAnalyst(first, repeated(PairQuery(value, level=1.0)))


def _programs(game: Game, landmarks: Landmarks) -> Iterator[Program]:
    k = game.k
    low, middle, high = (PairQuery(level=level) for level in landmarks.levels)
    bottom, top = PairQuery(), PairQuery(level=1.0)
    # Noise that two answers share cancels in their difference.
    yield middle, down(middle)
    if game.public:
        # A reusable holdout speaks only when the public records disagree with the others.
        yield repeated(replace(top, public_level=0.0))
        yield repeated(replace(bottom, public_level=1.0))
        yield (replace(middle, public_level=0.0),)
    # Repeating the highest or the lowest query uses up any quota of answers above, or below, a threshold.
    yield repeated(top)
    yield repeated(bottom)
    yield from _around_a_threshold(game, landmarks)
    yield repeated(middle, down(middle))
    yield (middle,)
    if k > 2 * _MEDIUM_LENGTH:
        varied = replace(middle, layout="shuffled")
        yield from (repeated(ask, times=_MEDIUM_LENGTH) for ask in (varied, top, bottom))
        yield *repeated(middle, times=_MEDIUM_LENGTH), down(middle)
        yield repeated(middle, down(middle), times=_MEDIUM_LENGTH // 2)
    # Two queries that agree on just one of the samples expose a cache whose key depends on the data.
    if game.leaderboard:
        yield bottom, down(PairQuery(level=min(1.0, 1 / max(game.n - game.public - 1, 1))))
    else:
        yield middle, replace(middle, first=0.0)
        yield repeated(replace(middle, layout="flat"))
    yield repeated(middle)
    yield repeated(low)
    yield repeated(high)
    yield *repeated(high, times=k - 1), down(middle)
    yield repeated(bottom, top)
    yield *repeated(top, times=k // 2), *repeated(middle)
    # A mechanism that reports only improvements needs levels that keep rising, or falling.
    stages = min(k, _RAMP_STAGES)
    ramp = [PairQuery(level=round((stage + 0.5) / stages, 2)) for stage in range(stages)]
    for asks in (ramp, ramp[::-1]):
        yield tuple(step for ask in asks for step in repeated(ask, times=-(-k // stages)))
