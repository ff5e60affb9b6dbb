"""`explore`: finds the analyst that makes a mechanism's error largest, and measures that error."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import node
from ada_verify.analysts.accuracy.populations import OnRows, Setting
from ada_verify.analysts.accuracy.runs import Tally, Trial, merged
from ada_verify.auditing.accuracy.costs import cost_of_run
from ada_verify.auditing.accuracy.coverage import Coverage
from ada_verify.auditing.accuracy.jobs import play_trials
from ada_verify.auditing.accuracy.search import find_attack
from ada_verify.auditing.call_budget import MAX_CALLS, CallBudget
from ada_verify.auditing.explore.options import (
    MAX_RUNS,
    choose_attack,
    choose_population,
    fresh_runs,
    points_of,
    require_playable,
    search_runs,
)
from ada_verify.auditing.explore.plots import plot_rounds, plot_sweep
from ada_verify.auditing.explore.result import Exploration, promise_in, summarise
from ada_verify.auditing.saved_file import SavedFile, require_savable, save
from ada_verify.common.arguments import whole_number
from ada_verify.common.figures import require_plottable
from ada_verify.common.files import seen_from
from ada_verify.common.progress import progress_bar
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.rules import ErrorRule, Game
from ada_verify.mechanisms.guarantees import StatedGuarantee
from ada_verify.stats.seeds import Purpose
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import DEFAULT_TIMEOUT, RunOptions
from ada_verify.targets.workers import Workers


@node
class SavedExploration:
    """An array's path is kept as seen from the saved file, so that the two can move together."""

    attack: Attack
    error: Annotated[float, Field(ge=0)]
    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)]


def save_exploration(path: Path, target: Target, game: Game, content: SavedExploration) -> None:
    if isinstance(rows := content.attack.population, OnRows):
        content = _with_rows(content, seen_from(path, Path(rows.file)))
    save(path, "exploration", target, game, content)


def read_exploration(saved: SavedFile, path: Path) -> SavedExploration:
    content = saved.content_as(SavedExploration, path)
    if isinstance(rows := content.attack.population, OnRows):
        return _with_rows(content, (path.resolve().parent / rows.file).resolve())
    return content


def _with_rows(content: SavedExploration, file: Path) -> SavedExploration:
    return replace(content, attack=Attack(OnRows(file.as_posix()), content.attack.program))


# The fresh runs are cut into at least this many jobs. Answers are counted job by job, and that is how a
# mechanism that stops answering is noticed.
_FEWEST_JOBS = 16


def explore(
    target: str | Factory,
    *,
    n: int | None = None,
    k: int | None = None,
    params: Mapping[str, Any] | None = None,
    public: int = 0,
    leaderboard: bool = False,
    score: str = "accuracy",
    hostile: bool = False,
    error: ErrorRule = "each",
    attack: str | Attack | None = None,
    population: str | PathLike[str] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    runs: int | None = None,
    calls: int | None = None,
    plot: str | PathLike[str] | None = None,
    save: str | PathLike[str] | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: bool = False,
) -> Exploration:
    """Search for the analyst with the largest error against `target`, shrink it, and measure it afresh.

    `target` is a built-in's name, "file.py:Name", "module:Name" or a factory. `attack` skips the search: it
    is an attack's name or a value of `strategies.accuracy_analysts`. `sweep`, such as `{"k": [10, 100]}`,
    repeats the exploration for each value of n, k or one parameter. The search asks for at most `calls`
    answers, and `runs` further runs measure the error. `plot` and `save` name files to write.

    The game is set by `n`, `k`, `params`, `public`, `leaderboard`, `score`, `hostile`, `error` and
    `population`. These, and `seed`, `jobs`, `scheduler`, `timeout` and `progress`, are the options of
    `ada-verify explore`. The result has the `error`, which is the mean of each run's largest, and the
    `analyst` as text. Bad input raises `InputError`.

    >>> explore("empirical", n=20, k=201, attack="reconstruction", runs=4).error > 0.85
    True
    """
    swept, points = points_of(
        sweep,
        target,
        params or {},
        n=n,
        k=k,
        public=public,
        leaderboard=leaderboard,
        error=error,
        score=score,
    )
    studies = [_prepare(*point, attack, population, runs, calls, hostile) for point in points]
    plot_path, save_path = (None if path is None else Path(path).expanduser() for path in (plot, save))
    if plot_path:
        require_plottable(plot_path)
    if save_path:
        for study in studies:
            require_savable(save_path, study.target)
        if plot_path and plot_path.resolve() == save_path.resolve():
            raise InputError(f"--plot and --save both name {save_path}")

    outcomes = _run(studies, Purpose.CONFIRM, RunOptions(seed, jobs, scheduler, timeout, progress))
    worst = max(outcomes, key=lambda outcome: outcome.result.error)
    result = worst.result
    if swept is not None:
        result = replace(result, swept=swept, sweep=tuple(outcome.result for outcome in outcomes))
    if save_path:
        content = SavedExploration(worst.attack, result.error, result.runs)
        save_exploration(save_path, worst.study.target, worst.study.game, content)
    if plot_path and swept is not None:
        plot_sweep(plot_path, result)
    elif plot_path:
        plot_rounds(plot_path, result, worst.tally.error_by_round / result.runs)
    return result


def replay_exploration(saved: SavedFile, path: Path, target: Target, options: RunOptions) -> Exploration:
    """Measure a saved analyst on new runs against the target as it is now."""
    content = read_exploration(saved, path)
    assert saved.game
    study = _prepare(target, saved.game, content.attack, None, content.runs, None, False)
    (outcome,) = _run([study], Purpose.REPLAY, options)
    return replace(outcome.result, saved_error=content.error)


@dataclass(frozen=True)
class _Study:
    """One game to explore. With no `attack`, a search of at most `calls` answers finds it."""

    target: Target
    game: Game
    promise: StatedGuarantee | None
    attack: Attack | None
    population: Setting | None
    runs: int
    calls: int
    hostile: bool


@dataclass(frozen=True)
class _Outcome:
    study: _Study
    attack: Attack
    tally: Tally
    result: Exploration


def _prepare(
    target: Target,
    game: Game,
    attack: str | Attack | None,
    population: str | PathLike[str] | None,
    runs: int | None,
    calls: int | None,
    hostile: bool,
) -> _Study:
    """Check all that can be checked before any work is done."""
    require_playable(game)
    if hostile and not game.leaderboard:
        raise InputError("a hostile query has no true value, so --hostile needs --leaderboard")
    if hostile and attack is not None:
        raise InputError("--hostile widens the search, and --attack skips it")
    setting = None if population is None else choose_population(population, game)
    chosen = None if attack is None else choose_attack(attack, setting, game)
    cost = cost_of_run(game, setting)
    runs = fresh_runs(cost) if runs is None else whole_number("runs", runs, 1, MAX_RUNS)
    if calls is None:
        calls = 0 if chosen else search_runs(cost) * game.k
    elif chosen:
        raise InputError("--calls limits the search, and --attack skips it; use --runs")
    else:
        calls = whole_number("calls", calls, game.k, MAX_CALLS)
    return _Study(target, game, promise_in(target, game), chosen, setting, runs, calls, hostile)


def _run(studies: list[_Study], purpose: Purpose, options: RunOptions) -> list[_Outcome]:
    seed = options.seed
    outcomes = []
    total = sum(study.calls + study.runs * study.game.k for study in studies)
    with progress_bar("exploring", total=total, unit="answers", shown=options.progress) as bar:
        for study in studies:
            with Workers(study.target, options) as workers:
                call_budget = CallBudget(
                    workers.map, cap=sys.maxsize, rounds=study.game.k, seed=seed, on_charge=bar.update
                )
                play = partial(play_trials, call_budget, study.game)
                attack, found = study.attack, None
                coverage = Coverage(study.game.k)
                if attack is None:
                    searching = call_budget.fresh_seed(Purpose.SEARCH)
                    found = find_attack(
                        call_budget,
                        study.game,
                        calls=study.calls,
                        seed=searching,
                        population=study.population,
                        hostile=study.hostile,
                        on_tally=coverage.add,
                    )
                    attack = found.attack
                    bar.total = total = total - (study.calls - call_budget.charged)
                runs, size = range(study.runs), -(-study.runs // _FEWEST_JOBS)
                tally = merged(
                    play(
                        [
                            Trial(attack, (seed, purpose), runs[at : at + size], observed=True)
                            for at in runs[::size]
                        ]
                    )
                )
                call_budget.watch.require_answers()
            coverage.add(attack, tally)
            caution = coverage.few_answers() or coverage.constant_answer()
            result = summarise(study.target, study.game, study.promise, attack, tally, found, seed)
            result = replace(result, caution=caution)
            outcomes.append(_Outcome(study, attack, tally, result))
    return outcomes
