"""Where a search starts on a leaderboard: the order of its rows, malformed submissions, and its feedback."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import get_args

import numpy as np

from ada_verify.analysts.accuracy import named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import (
    Ask,
    Block,
    Decode,
    Extreme,
    Fault,
    Feature,
    Fit,
    Grouped,
    Malformed,
    Pattern,
    Probe,
    Read,
    Remember,
    Repeat,
    Solve,
    Vote,
)
from ada_verify.analysts.accuracy.populations import OnLabels
from ada_verify.game.rules import Game
from ada_verify.game.scoring import AreaUnderCurve

# People tend to choose these numbers of rows for a block of equal labels. The likeliest come first.
_ROUND_WIDTHS = (50, 100, 10, 5, 25, 20, 64, 128, 250, 256, 500, 512)
# These are tried after them.
_RARER_WIDTHS = (40, 60, 75, 80, 125, 150, 200, 1000, 1024)
# A cycle of labels up to this long is written out row by row.
_SHORT_PERIOD = 16
# Extreme predictions are sized for scores that are rounded, or noisy, to each of these steps.
_SCORE_STEPS = (0.01, 0.1, 1e-3, 1.0, 1e-5)


def decoding_shapes(game: Game) -> Iterator[Attack]:
    """Bolder probabilities fit more labels in a rounded score, unless the board clips them."""
    yield named.decoding(game)
    if not game.scoring.is_bounded:
        # A bold guess has a large loss on any board, so the stake must stay small beside n.
        yield from (
            named.decoding(game, Decode(stake=stake)) for stake in (16, 4.5, 1) if 50 * stake <= game.n
        )
    # A board with slight noise shows many digits, but the last are useless. Try smaller batches too.
    yield from (named.decoding(game, Decode(rows)) for rows in (20, 10, 5, 2))


def extreme_shapes(game: Game) -> Iterator[Attack]:
    """For a board that does not check its predictions. A label must move the score by more than one step."""
    for step in _SCORE_STEPS:
        unit = 2.0 ** math.ceil(math.log2(1.05 * step * game.n))
        if unit <= game.scoring.largest_extra_loss(unit):
            yield named.on_board(game, (Repeat((Ask(Extreme(unit)), Solve()), leave=1),))


def row_orders(game: Game) -> list[Probe]:
    """Patterns that sorted, blocked or periodic labels would follow. The likeliest come first."""
    n = game.n
    parts = [n / count for count in (2, 4, 10, 20, 8, 6, 16, 40, *range(3, 41))]
    periods = [period / 2 for period in range(2, 65)]
    likely = [width for each in zip_longest(parts, periods, _ROUND_WIDTHS + _RARER_WIDTHS) for width in each]
    # Over many rows, a width that is slightly off drifts out of step, so a large board gets more widths.
    between = [*range(33, min(n // 40, 100)), *(n / count for count in range(41, min(n // 100, 100)))]
    widths = dict.fromkeys(round(width, 3) for width in likely + between if width and 1 <= width < n)
    # A short cycle need not look like two halves, so some arbitrary ones are tried for each length.
    rng = np.random.default_rng(0)
    cycles = [rng.permutation(period) % 2 for _ in range(3) for period in range(3, min(n, _SHORT_PERIOD) + 1)]
    return [
        *(Pattern(cycle, width) for width in widths for cycle in _either_way(game)),
        *dict.fromkeys(Pattern("".join(map(str, cycle))) for cycle in cycles),
    ]


def malformed_submissions(game: Game) -> list[Probe]:
    """Each kind of fault on several numbers of rows: first on nearly all, and last on one and on all."""
    n = game.n
    counts = dict.fromkeys(max(1, rows) for rows in (n - 2, n // 2, n * 9 // 10, n // 5, n // 10, 1, n))
    probes = (Malformed(fault, rows) for rows in counts for fault in get_args(Fault))
    return [probe for probe in probes if not probe.is_one_prediction(n)]


def shapes_around(probe: Probe, game: Game) -> Iterator[Attack]:
    """Attacks that build on a probe with a large error. A pattern may match only part of the rows' order."""
    yield _submitting(game, probe)
    if not isinstance(probe, Pattern):
        return
    if 2 < (period := len(probe.cycle) * probe.width) == int(period):
        if period <= _SHORT_PERIOD:
            # Spelled out row by row, it can be refined by mutation.
            cycle = "".join(probe.cycle[int(row / probe.width)] for row in range(int(period)))
            yield _submitting(game, Pattern(cycle))
        yield _learning(game, Grouped(1, int(period)), Fit())
    for width in (round(probe.width), game.n // 10, game.n // 20, game.n // 50):
        if width > 1:
            yield _learning(game, Grouped(width), Fit())


def shapes_reading(read: Read, game: Game) -> Iterator[Attack]:
    """Attacks on feedback about single rows or groups of rows, which may be exact, noisy or partial."""
    low = named.seeks_low_answers(game)
    shapes = [
        _learning(game, Feature(), Remember()),
        named.on_board(game, (Ask(Feature()), Fit(), Repeat((Ask(Vote(low)), Fit()), leave=1))),
        _learning(game, Feature(), Fit()),
        _learning(game, Vote(low, undecided=0.7), Fit()),
    ]
    if 0 < read.scored_groups < game.n and not isinstance(game.scoring, AreaUnderCurve):
        shapes.append(named.coin_weighing(game, read.scored_groups))
        shapes += decoding_shapes(game) if game.scoring.takes_probabilities else ()
    return (reading(read, shape) for shape in shapes)


def reading(read: Read, shape: Attack) -> Attack:
    return replace(shape, program=(read, *shape.program))


def _either_way(game: Game) -> tuple[str, ...]:
    """A score that is too low is as wrong as one too high, unless only the best so far is shown."""
    return ("01",) if game.error == "each" else ("01", "10")


def _learning(game: Game, probe: Probe, update: Remember | Fit) -> Attack:
    return named.on_board(game, (Repeat((Ask(probe), update), leave=1),))


def _submitting(game: Game, probe: Probe) -> Attack:
    again: Block = named.bolder(game) if isinstance(probe, Pattern) else ()
    return Attack(OnLabels(), (Ask(probe), *again))
