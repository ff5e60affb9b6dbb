"""Plays some runs of one attack, and tallies their errors."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.game.contract import Factory, Values
from ada_verify.game.loop import Transcript, play
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.stats.seeds import Seed


@dataclass(frozen=True)
class Trial:
    """A run's randomness depends on the seed and its number alone, however the runs are shared out."""

    attack: Attack
    seed: Seed
    runs: range


@dataclass(frozen=True)
class Tally:
    """What came of a trial. The arrays have an entry for each run, apart from `error_by_round`.

    `reported` and `true_values` are those of the round with the largest error, and NaN if none was answered.
    `lowest` and `highest` span all the answers, and `says_more` is whether any held more than one number.
    """

    errors: Values
    reported: Values
    true_values: Values
    last_answered: Values
    # Its two rows are sums over the runs: of each round's error, and of the largest error up to that round.
    error_by_round: Values
    usage: Usage
    lowest: float
    highest: float
    says_more: bool


def _played(
    attack: Attack, factory: Factory, game: Game, rngs: Iterable[np.random.Generator]
) -> Iterator[Transcript]:
    population = attack.population.build()
    return (play(factory, population, attack, game, rng) for rng in rngs)


def transcripts(
    attack: Attack, factory: Factory, game: Game, *, runs: int, rng: np.random.Generator
) -> Iterator[Transcript]:
    """Independent runs, each on a sample of its own."""
    return _played(attack, factory, game, repeat(rng, runs))


def largest_errors(
    attack: Attack, factory: Factory, game: Game, *, runs: int, rng: np.random.Generator
) -> Values:
    """Each run's largest error against the population. Their mean is the error that `explore` reports."""
    played = transcripts(attack, factory, game, runs=runs, rng=rng)
    return np.array([transcript.largest_error(game.error) for transcript in played])


def run_trial(factory: Factory, game: Game, trial: Trial) -> Tally:
    largest, last_answered = np.zeros((2, len(trial.runs)))
    reported, true_values = np.full((2, len(trial.runs)), np.nan)
    by_round, usage = np.zeros((2, game.k)), Usage()
    lowest, highest, says_more = math.inf, -math.inf, False
    rngs = (np.random.default_rng([*trial.seed, run]) for run in trial.runs)
    for row, transcript in enumerate(_played(trial.attack, factory, game, rngs)):
        errors = np.zeros(game.k)
        errors[: len(transcript.outcomes)] = transcript.errors(game.error)
        by_round += errors, np.maximum.accumulate(errors)
        if len(rounds := np.flatnonzero(transcript.answered)):
            worst = rounds[errors[rounds].argmax()]
            largest[row], last_answered[row] = errors[worst], rounds[-1] + 1
            reported[row] = transcript.reported[worst]
            true_values[row] = transcript.targets(game.error)[worst]
            lowest = np.fmin.reduce(transcript.reported, initial=lowest)
            highest = np.fmax.reduce(transcript.reported, initial=highest)
        usage += transcript.usage
        says_more |= transcript.says_more
    return Tally(largest, reported, true_values, last_answered, by_round, usage, lowest, highest, says_more)


def merged(tallies: Iterable[Tally]) -> Tally:
    """The tally of one trial, from those of its pieces in order."""
    parts, by_round, usage = [], np.zeros((2, 1)), Usage()
    lowest, highest, says_more = math.inf, -math.inf, False
    for tally in tallies:
        lowest, highest = min(lowest, tally.lowest), max(highest, tally.highest)
        says_more |= tally.says_more
        # The rounds are summed as the pieces arrive, since those of a long game would not all fit in memory.
        by_round, usage = by_round + tally.error_by_round, usage + tally.usage
        parts.append([tally.errors, tally.reported, tally.true_values, tally.last_answered])
    errors, reported, true_values, last_answered = np.hstack(parts)
    return Tally(errors, reported, true_values, last_answered, by_round, usage, lowest, highest, says_more)
