"""What an exploration found."""

import json
import math
from dataclasses import dataclass, fields, replace
from textwrap import indent
from typing import Any

import numpy as np
from tabulate import tabulate

from ada_verify import bounds
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.runs import Tally
from ada_verify.auditing.accuracy.search import Found
from ada_verify.auditing.explore.options import PARAMETER_PREFIX, SIZES
from ada_verify.common.notebook import bullets, code, code_block, paragraphs, short_repr, table, words
from ada_verify.game.rules import Game
from ada_verify.game.scoring import ACCURACY, SCORING_RULES
from ada_verify.mechanisms.guarantees import BETA, StatedGuarantee, promise_in_game
from ada_verify.mechanisms.registry import BUILT_INS
from ada_verify.targets.loading import Target


@dataclass(frozen=True)
class Exploration:
    """An analyst and its error, measured on `runs` runs that the search never saw.

    `error` is the mean of each run's largest error against the population. `reported` and `true_value` are
    averaged over the rounds with those errors, in the runs that err in the commoner direction; `reported` is
    None if those answers were NaN or infinite. The counts from `calls` to `raised` are of the same runs.
    The error is the sum of `overfitting`, by which an exact answer on the sample would have been off in those
    rounds, and `noise`, which the mechanism added. Both are None for intervals and malformed submissions.
    `cause` says what is wrong with the noise, if the analyst cancels it.
    `promise` is what a built-in mechanism promises, and `bound` the error in it, if it has one for this game.
    `nonadaptive_bound` is what the sample mean keeps, in 95% of runs, for queries fixed in advance.
    `caution` says why a small error would mean little: few rounds were answered, or all with one number.
    After a sweep, `sweep` has a result for each value of `swept`, and the other fields are the worst one's.
    """

    error: float
    standard_error: float | None
    analyst: str
    population: str
    population_description: str
    reported: float | None
    true_value: float | None
    bound: float | None
    promise: str | None
    nonadaptive_bound: float
    target: str
    params: dict[str, Any]
    n: int
    k: int
    public: int
    leaderboard: bool
    error_rule: str
    runs: int
    search_runs: int
    calls: int
    answered: int
    refused: int
    raised: int
    exception: str | None
    seed: int
    saved_error: float | None = None
    swept: str | None = None
    sweep: tuple["Exploration", ...] = ()
    score: str = "accuracy"
    caution: str | None = None
    overfitting: float | None = None
    noise: float | None = None
    cause: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        document = {field.name: getattr(self, field.name) for field in fields(self)}
        return document | {"sweep": [point.to_json() for point in self.sweep]}

    def __repr__(self) -> str:
        return short_repr(self, "target", "error", "swept")

    def _repr_markdown_(self) -> str:
        return paragraphs(
            *([] if self.swept is None else [table(*_sweep(self)), "The worst:"]),
            code(title_of(replace(self, swept=None))),
            f"{_whose(self)}:",
            code_block(self.analyst),
            bullets(f"**{label}:** {words(text)}" for label, text in _facts(self).items()),
        )

    def __str__(self) -> str:
        if self.swept is None:
            return _story(self)
        headers, rows = _sweep(self)
        points = tabulate(rows, headers, disable_numparse=True, stralign="right")
        return f"{points}\n\nThe worst:\n\n{_story(self)}"


def swept_value(point: Exploration, name: str) -> Any:
    return getattr(point, name) if name in SIZES else point.params[name.removeprefix(PARAMETER_PREFIX)]


def as_typed(value: Any) -> str:
    """A parameter's value as `--param` takes it."""
    return value if isinstance(value, str) else json.dumps(value, default=repr)


def title_of(result: Exploration) -> str:
    """The target and the game, apart from what a sweep varies."""
    varied = result.swept if result.swept in SIZES else None
    params = ", ".join(
        f"{name}={as_typed(value)}"
        for name, value in result.params.items()
        if varied or name != (result.swept or "").removeprefix(PARAMETER_PREFIX)
    )
    sizes = [f"{size} = {getattr(result, size):,}" for size in SIZES if size != varied]
    public = [f"{result.public:,} public"] if result.public else []
    score = [] if result.score == ACCURACY.name else [f"scored by {result.score}"]
    return ", ".join([f"{result.target} ({params})" if params else result.target, *sizes, *public, *score])


def _sweep(result: Exploration) -> tuple[tuple[str, ...], list[list[str]]]:
    """The headers and the rows of a sweep's table."""
    assert result.swept is not None
    rows = [
        [
            as_typed(swept_value(point, result.swept)),
            *map(_figure, (point.error, point.standard_error, point.reported, point.true_value, point.bound)),
        ]
        for point in result.sweep
    ]
    return (result.swept, "error", "standard error", "reported", "true value", "promised"), rows


def _whose(result: Exploration) -> str:
    runs = result.search_runs
    return f"The strongest analyst found in {_count(runs, 'run')}" if runs else "The analyst"


def _story(result: Exploration) -> str:
    return "\n\n".join(
        [
            title_of(replace(result, swept=None)),
            f"{_whose(result)}:\n{indent(result.analyst, '    ')}",
            "\n".join(f"{label:<12}{text}" for label, text in _facts(result).items()),
        ]
    )


def _facts(result: Exploration) -> dict[str, str]:
    spread = "" if result.standard_error is None else f" +/- {_figure(result.standard_error)}"
    best = {"best-min": ", the lowest so far", "best-max": ", the highest so far"}.get(result.error_rule, "")
    facts = {
        "population": f"{result.population_description} ({result.population})",
        "reported": "NaN or infinite"
        if result.answered and result.reported is None
        else _figure(result.reported),
        "true value": _figure(result.true_value) + best,
        "error": f"{_figure(result.error)}{spread}: each run's largest, averaged over "
        + _count(result.runs, "fresh run"),
    }
    if result.overfitting is not None:
        facts["of which"] = (
            f"{_figure(result.overfitting)} is overfitting, and {_figure(result.noise)} is noise"
        )
    if result.cause:
        facts["cause"] = f"{result.cause}, and so the analyst gets around the noise"
    if result.saved_error is not None:
        facts["when saved"] = _figure(result.saved_error)
    facts["promised"] = result.promise or "unknown; state a promise, and `ada-verify audit` will test it"
    if result.bound != result.nonadaptive_bound and SCORING_RULES[result.score].is_bounded_mean:
        facts["to compare"] = (
            f"on queries fixed in advance, the sample mean is within {result.nonadaptive_bound:.3g} "
            "in 95% of runs"
        )
    if result.refused or result.raised:
        facts["unanswered"] = f"{result.refused:,} refused and {result.raised:,} raised, of {result.calls:,}"
    if result.exception:
        facts["exception"] = result.exception
    if result.caution:
        facts["caution"] = result.caution
    return facts


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:z.4f}" if abs(value) < 1e6 else f"{value:.4g}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def promise_in(target: Target, game: Game) -> StatedGuarantee | None:
    """What a built-in promises in this game. Asking checks its parameters too."""
    if target.name not in BUILT_INS:
        return None
    target.load()
    return promise_in_game(target.name, target.params, game)


def summarise(
    target: Target,
    game: Game,
    promise: StatedGuarantee | None,
    attack: Attack,
    tally: Tally,
    found: Found | None,
    seed: int,
) -> Exploration:
    runs = len(tally.errors)
    reported, true_value = _typical_worst_round(tally)
    usage, error, overfitting = tally.usage, float(tally.errors.mean()), float(tally.overfitting.mean())
    return Exploration(
        error=error,
        standard_error=float(tally.errors.std(ddof=1)) / math.sqrt(runs) if runs > 1 else None,
        analyst=attack.text_under(game.scoring),
        population=str(attack.population),
        population_description=attack.population.describe(),
        reported=reported,
        true_value=true_value,
        bound=promise.bound if promise and promise.error == game.error else None,
        promise=None if promise is None else str(promise),
        nonadaptive_bound=bounds.nonadaptive_error(n=game.n, k=game.k, beta=BETA),
        target=target.name,
        params=dict(target.params),
        n=game.n,
        k=game.k,
        public=game.public,
        leaderboard=game.leaderboard,
        error_rule=game.error,
        runs=runs,
        search_runs=found.usage.runs if found else 0,
        calls=usage.calls,
        answered=usage.answered,
        refused=usage.refused,
        raised=usage.raised,
        exception=str(usage.commonest_exception) if usage.commonest_exception else None,
        seed=seed,
        score=game.score,
        overfitting=None if math.isnan(overfitting) else overfitting,
        noise=None if math.isnan(overfitting) else error - overfitting,
        cause=attack.noise_fault,
    )


def _typical_worst_round(tally: Tally) -> tuple[float | None, float | None]:
    """Answers too high and too low would cancel, so average only those that err the commoner way."""
    if not tally.usage.answered:
        return None, None
    answered = tally.last_answered > 0
    reported, true_values = tally.reported[answered], tally.true_values[answered]
    finite = np.isfinite(reported)
    ways = [finite & (reported >= true_values), finite & (reported < true_values), ~finite]
    chosen = max(ways, key=np.count_nonzero)
    mean = float((reported[chosen] / np.count_nonzero(chosen)).sum())
    return mean if math.isfinite(mean) else None, float(true_values[chosen].mean())
