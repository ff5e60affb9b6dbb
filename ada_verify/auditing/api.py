"""`audit` and `assert_keeps_promise`: from the options to the result."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from ada_verify.auditing.audits import Audit, QueryAudit
from ada_verify.auditing.promises import promises_from
from ada_verify.auditing.results import AuditResult
from ada_verify.auditing.schedule import default_calls, spare_calls
from ada_verify.auditing.session import DEFAULT_FALSE_ALARM, Session
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.rules import ErrorRule, Game, NeighbourRule
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import DEFAULT_TIMEOUT, RunOptions
from ada_verify.targets.table_data import Form

P = ParamSpec("P")
R = TypeVar("R")


def prepare_audit(
    target: str | Factory | None = None,
    *,
    n: int | None = None,
    k: int | None = None,
    columns: str | Sequence[str] | Mapping[str, Any] | None = None,
    data: str | os.PathLike[str] | None = None,
    pair: Sequence[str | os.PathLike[str]] | None = None,
    command: str | None = None,
    neighbours: NeighbourRule | None = None,
    rows: str | Sequence[int] | None = None,
    unit: str | None = None,
    as_: Form | None = None,
    dirty: bool = False,
    show_data: bool = False,
    bits: bool = False,
    params: Mapping[str, Any] | None = None,
    public: int = 0,
    leaderboard: bool = False,
    score: str = "accuracy",
    error: ErrorRule = "each",
    kl: float | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    mu: float | None = None,
    rho: float | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    min_answers: int | None = None,
    hostile: bool = False,
    calls: int | None = None,
    seconds: float | None = None,
    false_alarm: float = DEFAULT_FALSE_ALARM,
    save: str | os.PathLike[str] | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: bool = False,
) -> Audit:
    """Look for neighbouring inputs, or an analyst, against which a mechanism breaks a claim.

    With `n` and `k`, `target` is a factory, called as `target(sample, rng, **params)`, that answers queries.
    With `columns`, `data` or `pair`, it is a function `target(data, **params)` of a table, or else `command`
    names a program. A target may be given by name: a built-in's, `file.py:Name` or `module:Name`.

    The claims are any of `kl`, `epsilon` with `delta`, `mu`, `rho`, and `alpha` with `beta`. The other
    arguments are the options of `ada-verify audit` that bear their names:

    - for queries: `public`, `leaderboard`, `score`, `error`, `min_answers` and `hostile`;
    - for tables: `neighbours`, `rows`, `unit`, `as_`, `dirty` and `show_data`;
    - for both: `params`, `bits`, `false_alarm` and `save`, the budgets `calls` and `seconds`, and `seed`,
      `jobs`, `scheduler`, `timeout` and `progress`.

    The result has the `verdict`, and `claims` with each one's `lower_bound` and counterexample. Printing it
    tells the whole story. Bad input raises `InputError`.

    >>> audit("laplace", params={"scale": 0.001}, n=100, k=1, epsilon=1).verdict
    'violated'
    """
    flags = {
        "leaderboard": leaderboard,
        "hostile": hostile,
        "dirty": dirty,
        "bits": bits,
        "show-data": show_data,
    }
    for name, value in flags.items():
        if value not in (True, False):
            raise InputError(f"{name} must be true or false, not {value!r}")
    if not isinstance(save, str | os.PathLike | None):
        raise InputError(f"save must be the name of a file, not {save!r}")
    claims = partial(
        promises_from, kl=kl, epsilon=epsilon, delta=delta, mu=mu, rho=rho, alpha=alpha, beta=beta
    )
    params, file = {} if params is None else params, None if save is None else Path(save)
    options = RunOptions(seed, jobs, scheduler, timeout, progress)

    if columns is None and data is None and pair is None:
        of_tables = {"command": command, "rows": rows, "unit": unit, "as": as_, "dirty": dirty or None}
        _refuse(of_tables, "is for a function of a table; describe the table with --column, --data or --pair")
        if target is None or n is None or k is None:
            raise InputError(_what_is_missing(target, n, k))
        game = Game(n, k, public, bool(leaderboard), error, score, neighbours or "replace")
        promises, located = claims(), Target(target, params, game.board)
        calls, spare = (
            (default_calls(game), spare_calls(default_calls(game))) if calls is None else (calls, 0)
        )
        session = Session(located, game, game.neighbours, calls, seconds, false_alarm, options, spare)
        return QueryAudit(session, promises, bool(bits), file, game, bool(hostile), min_answers)

    from ada_verify.auditing.tables.audit import TableAudit, budget_for, table_target
    from ada_verify.auditing.tables.options import table_setup

    of_queries = {
        "n": n,
        "k": k,
        "public": public or None,
        "leaderboard": leaderboard or None,
        "score": None if score == "accuracy" else score,
        "error": None if error == "each" else error,
        "min-answers": min_answers,
        "alpha": alpha,
    }
    _refuse(
        of_queries, "is for a mechanism that answers queries, and does not go with --column, --data or --pair"
    )
    _refuse({"hostile": hostile or None}, "is for queries; for a function of a table, use --dirty")
    form = as_ or (command and "rows")
    setup = table_setup(columns, data, pair, neighbours, rows, unit, form, bool(dirty), bool(show_data))
    located = table_target(target, command, params, setup.rules.form, options.timeout)
    most_calls, most_seconds = budget_for(calls, seconds)
    budget, spare = (most_calls, most_seconds), spare_calls(most_calls) if calls is None else 0
    session = Session(located, None, setup.rules.neighbours, *budget, false_alarm, options, spare)
    return TableAudit(session, claims(), bool(bits), file, setup, calls is None and seconds is None)


def _refuse(options: Mapping[str, object], why: str) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"--{given[0]} {why}")


def _what_is_missing(target: object, n: int | None, k: int | None) -> str:
    if target is None:
        return "name a TARGET: a built-in's name, file.py:Name or module:Name"
    missing = " and ".join(f"--{name}" for name, size in (("n", n), ("k", k)) if size is None)
    return (
        f"give {missing}: a game has n records and up to k queries. "
        "For a function of a table, give --column, --data or --pair"
    )


def prepared_and_run(prepare: Callable[P, Any], name: str, result: type[R]) -> Callable[P, R]:
    """A public function with the arguments of `prepare`, so that they are written once."""

    def run(*args: P.args, **options: P.kwargs) -> R:
        return cast("R", prepare(*args, **options).run())

    vars(run)["__signature__"] = inspect.signature(prepare).replace(return_annotation=result)
    run.__doc__, run.__module__ = prepare.__doc__, prepare.__module__
    run.__name__ = run.__qualname__ = name
    return run


audit = prepared_and_run(prepare_audit, "audit", AuditResult)


def assert_keeps_promise(target: str | Factory | None = None, **options: Any) -> AuditResult:
    """Audit with the arguments of `audit`, and fail with the whole story unless every claim passed.

    An undecided claim fails too: a test that could not have failed must not pass. `target` and the `options`
    are those of `audit`, and so is the result.

    >>> assert_keeps_promise("laplace", params={"scale": 0.02}, n=100, k=1, epsilon=1, calls=20_000).verdict
    'passed'
    """
    __tracebackhide__ = True
    result = audit(target, **options)
    if result.verdict != "passed":
        raise AssertionError(str(result))
    return result
