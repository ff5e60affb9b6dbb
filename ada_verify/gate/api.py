"""`check`: proofs and properties, run side by side."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from joblib import cpu_count

from ada_verify.common.arguments import MAX_JOBS, MAX_SEED, whole_number
from ada_verify.common.files import require_writable
from ada_verify.common.junit import write_junit
from ada_verify.common.processes import in_parallel
from ada_verify.common.progress import progress_bar
from ada_verify.errors import InputError, unknown_name
from ada_verify.gate.claims import Judgement, all_claims, judge_each
from ada_verify.gate.harness.registry import discover_properties, false_alarm_share, run_property
from ada_verify.gate.harness.result import PropertyResult
from ada_verify.gate.results import CheckedClaim, CheckResult, PromiseResult, junit_cases
from ada_verify.gate.user_file.statements_file import UsersFile

# More workers than this save little time, and each holds its own SymPy and SciPy.
_MOST_JOBS_BY_DEFAULT = 4


def check(
    *targets: str | os.PathLike[str],
    seed: int = 0,
    jobs: int | None = None,
    junit: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> CheckResult:
    """Judge and test the claims with these ids and the statements in these files; by default, every claim.

    `targets` are those ids and paths. `junit` names a file to write, and `progress` shows a bar. The result
    has `ok`, and `claims` with each one's `verdict` and `properties`. It depends on `seed`, and not on
    `jobs`. Bad input raises `InputError` before any work starts.

    >>> [(claim.id, claim.verdict) for claim in check("markov", jobs=1).claims]
    [('markov', 'proved')]
    """
    seed = whole_number("seed", seed, 0, MAX_SEED)
    jobs = job_count(jobs)
    if junit is not None:
        require_writable(Path(junit))
    files = list(map(UsersFile, files_among(targets)))
    names = [str(target) for target in targets if not is_file_name(target)]
    ids = [] if files and not names else _ids(names)

    claims, promises = _check_ids(ids, seed, jobs, progress) if ids else ([], [])
    for file in files:
        claims += file.check(seed=seed, jobs=jobs, progress=progress).claims
    result = CheckResult(tuple(claims), tuple(promises), seed)
    if junit is not None:
        write_junit(Path(junit), "ada-verify check", junit_cases(result))
    return result


def job_count(jobs: int | None) -> int:
    return (
        min(cpu_count(), _MOST_JOBS_BY_DEFAULT) if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)
    )


def _ids(names: Sequence[str]) -> list[str]:
    known = dict.fromkeys([*all_claims(), *(prop.claim for prop in discover_properties())])
    return ids_among(names, known) if names else list(known)


def _check_ids(
    ids: list[str], seed: int, jobs: int, progress: bool
) -> tuple[list[CheckedClaim], list[PromiseResult]]:
    claim_ids = [each for each in ids if each in all_claims()]
    properties = [prop for prop in discover_properties() if prop.claim in ids]
    # Neighbouring claims share lemmas, which a worker proves once, so each worker gets a long run of them.
    run_length = -(-len(claim_ids) // max(jobs // 2, 1)) or 1
    tasks: list[Callable[[], Any]] = [
        partial(judge_each, claim_ids[at : at + run_length]) for at in range(0, len(claim_ids), run_length)
    ]
    tasks += [
        partial(run_property, prop.name, seed=seed, false_alarm=false_alarm_share()) for prop in properties
    ]

    judged: dict[str, Judgement] = {}
    tested: dict[str, PropertyResult] = {}
    with progress_bar(
        "checking", total=len(claim_ids) + len(properties), unit="checks", shown=progress
    ) as bar:
        for _, outcome in in_parallel(tasks, jobs):
            if isinstance(outcome, PropertyResult):
                tested[outcome.name] = outcome
            else:
                judged |= outcome
            bar.update(len(judged) + len(tested) - bar.n)

    def tests_of(claim_id: str) -> tuple[PropertyResult, ...]:
        return tuple(tested[prop.name] for prop in properties if prop.claim == claim_id)

    return (
        [CheckedClaim.of_claim(each, judged[each], tests_of(each)) for each in claim_ids],
        [PromiseResult(each, tests_of(each)) for each in ids if each not in judged],
    )


def is_file_name(target: str | os.PathLike[str]) -> bool:
    """An id has no dot or slash, so a stray file in the working folder cannot stand in for a claim."""
    return not isinstance(target, str) or any(mark in target for mark in "./\\")


def files_among(targets: Iterable[str | os.PathLike[str]]) -> list[Path]:
    return list(dict.fromkeys(Path(target) for target in targets if is_file_name(target)))


def ids_among(names: Iterable[str], known: Collection[str]) -> list[str]:
    """The known ids that are named, in order. Case is ignored, and `_` or a space reads as `-`."""
    wanted = set()
    for name in names:
        for each in [part.strip() for part in name.split(",") if part.strip()] or [name]:
            spelled = "-".join(each.lower().replace("_", " ").split())
            if spelled not in known and Path(each).is_file():
                raise InputError(f"unknown claim {each!r}; to check the file of that name, write ./{each}")
            if spelled not in known:
                raise unknown_name("claim", each, known)
            wanted.add(spelled)
    return [claim_id for claim_id in known if claim_id in wanted]
