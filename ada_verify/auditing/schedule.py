"""How an audit spaces out its work. Stages depend on the game, and never on the cap or the workers."""

import math
from collections.abc import Iterator
from fractions import Fraction

from ada_verify.errors import InputError
from ada_verify.game.rules import Game

# The open phase may use this share of a cap on the calls.
OPEN_SHARE = Fraction(3, 5)
# While its verdict is in doubt, a default budget may grow to this many times its size.
_MOST_GROWTH = 10
# A study holds a few whole transcripts in memory, so a privacy claim may cover at most this many rounds.
MAX_STABILITY_K = 100_000
# A default audit of queries makes this many calls.
_DEFAULT_CALLS = 2_000_000
# A call costs time in proportion to n, so above this n the default falls in proportion.
_DEFAULT_UP_TO_N = 1000
# Stages are planned for at least this many calls however large n is, since a handful of calls show nothing.
_SMALLEST_SCALE = 4800
# The first stage ends after this many calls, or up to a stage's growth times as many.
_FIRST_MILESTONE = 500
# One job makes at most the open phase's calls divided by this.
_JOBS_IN_A_PHASE = 60
# A wave has at most this many jobs.
_MOST_JOBS = 32


def default_calls(game: Game) -> int:
    return _DEFAULT_CALLS * _DEFAULT_UP_TO_N // max(game.n, _DEFAULT_UP_TO_N)


def spare_calls(default: int) -> int:
    return (_MOST_GROWTH - 1) * default


def require_short(game: Game) -> None:
    if game.k > MAX_STABILITY_K:
        raise InputError(f"k must be at most {MAX_STABILITY_K:,} for --kl, --epsilon, --mu and --rho")


def open_calls(calls: int) -> int:
    """The part of a cap that the open phase may use. The rest is kept to confirm whatever that found."""
    return math.floor(calls * OPEN_SHARE)


def cap_for(open_phase: int) -> int:
    """The least cap whose open phase has this many calls."""
    return max(1, math.ceil(open_phase / OPEN_SHARE))


def scale(game: Game) -> int:
    """The calls of the open phase at the default budget. Stages and jobs are sized by this."""
    return max(open_calls(default_calls(game)), _SMALLEST_SCALE)


def milestones(share: float, *, growth: int) -> Iterator[float]:
    """The calls by which each stage ends. One falls on `share`, so no default audit is cut mid-search."""
    milestone = share
    while milestone / growth >= _FIRST_MILESTONE:
        milestone /= growth
    while True:
        yield milestone
        milestone *= growth


def job_sizes(trials: int, cost: int, scale: int) -> list[int]:
    """One wave of trials, cut into an even number of jobs that each take a moment and little memory."""
    most = max(1, scale // (_JOBS_IN_A_PHASE * cost))
    trials = min(trials, most * _MOST_JOBS)
    jobs = 1 if trials * 10 <= most else min(trials, 2 * -(-trials // (2 * most)))
    return [(trials + index) // jobs for index in range(jobs)]
