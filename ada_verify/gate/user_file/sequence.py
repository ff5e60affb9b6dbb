"""Judging the tables of a file, each once the results that it names or uses are known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from joblib import Parallel, delayed

from ada_verify.common.progress import progress_bar
from ada_verify.gate.user_file.derived_values import DerivedValues
from ada_verify.gate.user_file.tables import MechanismTable, Table
from ada_verify.proofs.statements.api import judge, judge_derivation
from ada_verify.proofs.statements.result import DeriveResult, Noise, Problem, ProveResult, bare, derived
from ada_verify.proofs.statements.worker import in_worker


def judge_all(tables: Sequence[Table], values: DerivedValues, jobs: int, progress: bool) -> list[ProveResult]:
    """The results in the order of the tables. Each is also entered in `values`."""
    waiting, done = dict(enumerate(tables)), {}
    needs = {place: set(_needs(table, values)) for place, table in waiting.items()}
    with progress_bar("proving", total=len(waiting), unit="statements", shown=progress) as bar:
        while ready := [place for place in waiting if values.results.keys() >= needs[place]]:
            # Each is judged in a process of its own, so threads are enough to wait on several.
            tasks = [delayed(_judged)(waiting.pop(place), values) for place in ready]
            judged = Parallel(jobs, prefer="threads", return_as="generator")(tasks)
            for place, results in zip(ready, judged, strict=True):
                done[place] = results
                values.results |= {result.name: result for result in results}
                bar.update()
    return [result for place in sorted(done) for result in done[place]]


def _needs(table: Table, values: DerivedValues) -> list[str]:
    if isinstance(table, MechanismTable):
        return values.named_in(*table.noise.parameters, *table.noise.given)
    problem = table if isinstance(table, Problem) else table.problem
    arguments = (value for use in problem.lemmas for _, value in use.values)
    used = [*(each.name for each in problem.uses), *(use.problem.name for use in problem.lemmas)]
    return used + values.named_in(
        *problem.statement.given, problem.statement.conclusion, *problem.hints, *arguments
    )


def _judged(table: Table, values: DerivedValues) -> list[ProveResult]:
    failed = [values.results[name] for name in _needs(table, values) if not values.results[name].ok]
    reason = "".join(f"it needs {each.name}, which is {each.verdict}" for each in failed[:1])
    if isinstance(table, MechanismTable):
        noise = values.noise(table.noise)
        known = tuple(noise.results(reason or "nothing was derived").values())
        return list(known if failed else in_worker(_noise_results, noise, known, noise.timeout))
    problem = values.problem(table if isinstance(table, Problem) else table.problem)
    if isinstance(table, Problem):
        return [bare(problem, "undecided", reason) if failed else judge(problem)]
    table = replace(table, problem=problem)
    return [derived(table, bare(problem, "undecided", reason)) if failed else judge_derivation(table)]


def _noise_results(noise: Noise, _rounds: int | None) -> Iterator[DeriveResult]:
    """The general theorems take a second to import, so only the worker imports them."""
    from ada_verify.gate.user_file.noise_bounds import results

    return results(noise)
