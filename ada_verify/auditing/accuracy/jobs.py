"""The work that an accuracy search or confirmation sends to workers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from ada_verify.analysts.accuracy.grammar import Read
from ada_verify.analysts.accuracy.noise_survey import NoiseFit, survey_calls, survey_noise
from ada_verify.analysts.accuracy.populations import Setting
from ada_verify.analysts.accuracy.runs import Tally, Trial, merged, run_trial
from ada_verify.analysts.accuracy.survey import survey, survey_runs
from ada_verify.auditing.accuracy.costs import cost_of_run
from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.game.contract import Factory
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.stats.seeds import Seed

T = TypeVar("T")

# A job holds this much work, in the units of `cost_of_run`. That is about 50 ms, far more than sending it.
_TASK_COST = 2000


def play_trials(call_budget: CallBudget, game: Game, trials: Sequence[Trial]) -> list[Tally]:
    """Cuts trials into jobs by the game's size alone, so that the number of workers changes no result."""
    size = max(1, int(_TASK_COST / cost_of_run(game)))
    cut = [
        [replace(trial, runs=trial.runs[at : at + size]) for at in range(0, len(trial.runs), size)]
        for trial in trials
    ]
    tallies = call_budget.run([trial_job(piece, game) for pieces in cut for piece in pieces])
    return [merged(islice(tallies, len(pieces))) for pieces in cut]


def trial_job(trial: Trial, game: Game) -> Job[Tally]:
    return Job(partial(_play_trial, game, trial), len(trial.runs) * game.k, trial.attack)


def survey_job(game: Game, population: Setting, seed: Seed) -> Job[tuple[list[Read], Usage]]:
    return Job(
        partial(_with_usage, partial(survey, game, population, seed)), survey_runs(game) * game.k, survey
    )


def noise_survey_job(
    game: Game, population: Setting, seed: Seed, *, batches: bool
) -> Job[tuple[list[NoiseFit], Usage]]:
    task = partial(survey_noise, game, population, seed, batches=batches)
    return Job(partial(_with_usage, task), survey_calls(game, batches=batches), survey_noise)


def _with_usage(
    task: Callable[[Factory], tuple[T, Usage]], factory: Factory
) -> tuple[tuple[T, Usage], Usage]:
    """The call budget keeps a job's usage, and the search needs it too."""
    found, usage = task(factory)
    return (found, usage), usage


def _play_trial(game: Game, trial: Trial, factory: Factory) -> tuple[Tally, Usage]:
    tally = run_trial(factory, game, trial)
    return tally, tally.usage
