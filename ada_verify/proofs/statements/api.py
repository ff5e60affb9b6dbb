"""`prove` and `derive`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ada_verify.errors import InputError, unknown_name
from ada_verify.kernel.terms import variable
from ada_verify.notation.reading.lexer import plain
from ada_verify.notation.reading.statements import read_statement
from ada_verify.proofs.statements.result import Derivation, DeriveResult, Problem, ProveResult, bare, derived
from ada_verify.proofs.statements.worker import in_worker

_NOTHING = "neither a proof nor a counterexample was found"


def prove(
    statement: str,
    *,
    given: str | Sequence[str] = (),
    integer: str | Sequence[str] = (),
    timeout: float | None = None,
) -> ProveResult:
    """Prove or refute an inequality or identity, for all real values of its variables that satisfy `given`.

    `integer` names the variables that take whole values only. The verdict is "undecided" after a fixed
    amount of work, or after `timeout` seconds if that is given. Unreadable text raises `InputError`.
    The result has the `verdict` on the `statement`, with a `witness` if it is refuted, and prints its proof.

    >>> prove("log(x) <= x - 1", given="x > 0").verdict
    'proved'
    """
    return judge(Problem(read_statement(statement, given, integer), timeout))


def derive(
    expression: str,
    *,
    given: str | Sequence[str] = (),
    integer: str | Sequence[str] = (),
    minimise: str | None = None,
    maximise: str | None = None,
    timeout: float | None = None,
) -> DeriveResult:
    """Find and prove the closed form of an expression, or its optimum over the variable that is named.

    An optimum is proved to be global and attained. `given`, `integer` and `timeout` are as in `prove`.
    The result has the `value` of the `expression` and, with `minimise` or `maximise`, where it is `at`.
    An optimum with no closed form has an `enclosure` instead of a `value`.

    >>> derive("a/s + b*s", minimise="s", given="s > 0, a > 0, b > 0").value
    '2*sqrt(a*b)'
    """
    if minimise is not None and maximise is not None:
        raise InputError("give minimise or maximise, not both")
    problem = Problem(read_statement(expression, given, integer, kind="number"), timeout)
    over = maximise if minimise is None else minimise
    derivation = derivation_of(problem, over, 1 if minimise is None else -1)
    return judge_derivation(replace(derivation, needs_a_formula=False))


def derivation_of(problem: Problem, over: str | None, direction: int) -> Derivation:
    if over is None:
        return Derivation(problem)
    names = sorted(name for name, sort in problem.statement.conclusion.free if not sort.args)
    if not isinstance(over, str) or plain(over) not in names:
        raise unknown_name(
            "variable to optimise over", str(over), names or ["(the expression has no variables)"]
        )
    return Derivation(problem, direction, variable(plain(over)))


def judge(problem: Problem) -> ProveResult:
    first = (
        bare(problem, "assumed", "taken on trust")
        if problem.assumed
        else bare(problem, "undecided", _NOTHING)
    )
    return in_worker(_verdicts, problem, (first,), problem.timeout)[0]


def judge_derivation(derivation: Derivation) -> DeriveResult:
    first = derived(derivation, bare(derivation.problem, "undecided", "nothing was found"))
    return in_worker(_derivations, derivation, (first,), derivation.problem.timeout)[0]


def _verdicts(problem: Problem, rounds: int | None) -> Iterator[ProveResult]:
    """The search is slow to import, so only the worker imports it."""
    from ada_verify.proofs.statements.judge import results

    return results(problem, rounds)


def _derivations(derivation: Derivation, rounds: int | None) -> Iterator[DeriveResult]:
    from ada_verify.proofs.statements.derivation import results

    return results(derivation, rounds)
