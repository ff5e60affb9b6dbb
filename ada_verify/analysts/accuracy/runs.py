"""Plays some runs of one attack, and tallies their errors."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.observer import Observer
from ada_verify.game.contract import Factory, Values
from ada_verify.game.loop import Transcript, play
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.stats.seeds import Seed


@dataclass(frozen=True)
class Trial:
    """A run's randomness depends on the seed and its number alone, however the runs are shared out.

    If `observed`, each run's error is also split into overfitting and noise, which takes longer.
    """

    attack: Attack
    seed: Seed
    runs: range
    observed: bool = False


@dataclass(frozen=True, kw_only=True)
class Tally:
    """What came of a trial. The arrays have an entry for each run, apart from `error_by_round`.

    `reported` and `true_values` are those of the round with the largest error, and NaN if none was answered.
    `overfitting` is the part of that error by which the sample itself is off, or NaN if it is not known.
    `lowest` and `highest` span all the answers, and `says_more` is whether any held more than one number.
    `takes_batches` is whether the mechanism has `answer_many`.
    """

    errors: Values
    reported: Values
    true_values: Values
    last_answered: Values
    overfitting: Values
    # Its two rows are sums over the runs: of each round's error, and of the largest error up to that round.
    error_by_round: Values
    usage: Usage
    lowest: float
    highest: float
    says_more: bool
    takes_batches: bool


def transcripts(
    attack: Attack, factory: Factory, game: Game, *, runs: int, rng: np.random.Generator
) -> Iterator[Transcript]:
    """Independent runs, each on a sample of its own."""
    population = attack.population.build()
    return (play(factory, population, attack, game, rng) for _ in range(runs))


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
    lowest, highest, says_more, takes_batches = math.inf, -math.inf, False, False
    rngs = (np.random.default_rng([*trial.seed, run]) for run in trial.runs)
    overfitting = np.full(len(trial.runs), 0.0 if trial.observed else np.nan)
    population, observer = trial.attack.population.build(), Observer(factory, trial.attack)
    mechanism, analyst = (observer.mechanism, observer.analyst) if trial.observed else (factory, trial.attack)
    for row, rng in enumerate(rngs):
        transcript = play(mechanism, population, analyst, game, rng)
        errors = np.zeros(game.k)
        errors[: len(transcript.outcomes)] = transcript.errors(game.error)
        by_round += errors, np.maximum.accumulate(errors)
        if len(rounds := np.flatnonzero(transcript.answered)):
            worst = rounds[errors[rounds].argmax()]
            largest[row], last_answered[row] = errors[worst], rounds[-1] + 1
            reported[row] = transcript.reported[worst]
            true_values[row] = transcript.targets(game.error)[worst]
            if trial.observed:
                overfitting[row] = _overfitting(transcript, observer.on_sample, game)[worst]
            lowest = np.fmin.reduce(transcript.reported, initial=lowest)
            highest = np.fmax.reduce(transcript.reported, initial=highest)
        usage += transcript.usage
        says_more |= transcript.says_more
        takes_batches |= transcript.takes_batches
    return Tally(
        errors=largest,
        reported=reported,
        true_values=true_values,
        last_answered=last_answered,
        overfitting=overfitting,
        error_by_round=by_round,
        usage=usage,
        lowest=lowest,
        highest=highest,
        says_more=says_more,
        takes_batches=takes_batches,
    )


def _overfitting(transcript: Transcript, on_sample: list[float], game: Game) -> Values:
    """How far an exact answer would have been from the truth in each round, in the direction of its error."""
    if transcript.states_intervals:
        return np.full(len(on_sample), np.nan)
    truth = transcript.targets(game.error)
    exact = replace(transcript, true_values=np.array(on_sample)).targets(game.error)
    direction = np.where(np.isfinite(transcript.reported), np.sign(transcript.reported - truth), 0.0)
    return np.asarray(direction * (exact - truth))


def merged(tallies: Iterable[Tally]) -> Tally:
    """The tally of one trial, from those of its pieces in order."""
    parts, by_round, usage = [], np.zeros((2, 1)), Usage()
    lowest, highest, says_more, takes_batches = math.inf, -math.inf, False, False
    for tally in tallies:
        lowest, highest = min(lowest, tally.lowest), max(highest, tally.highest)
        says_more |= tally.says_more
        takes_batches |= tally.takes_batches
        # The rounds are summed as the pieces arrive, since those of a long game would not all fit in memory.
        by_round, usage = by_round + tally.error_by_round, usage + tally.usage
        parts.append(
            [tally.errors, tally.reported, tally.true_values, tally.last_answered, tally.overfitting]
        )
    errors, reported, true_values, last_answered, overfitting = np.hstack(parts)
    return Tally(
        errors=errors,
        reported=reported,
        true_values=true_values,
        last_answered=last_answered,
        overfitting=overfitting,
        error_by_round=by_round,
        usage=usage,
        lowest=lowest,
        highest=highest,
        says_more=says_more,
        takes_batches=takes_batches,
    )
