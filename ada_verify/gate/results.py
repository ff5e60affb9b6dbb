"""What the gate found: as data, as a table for people, and as JUnit cases for CI."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from textwrap import indent
from typing import Any

from tabulate import tabulate

from ada_verify.common.junit import Case
from ada_verify.gate.claims import Judgement
from ada_verify.gate.harness.result import Measurement, PropertyResult
from ada_verify.proofs.statements.result import DeriveResult, ProveResult


@dataclass(frozen=True)
class CheckedClaim:
    """`ok` means that the verdict is an acceptable one, and that every property passed.

    A claim of the ledger is undecided when the kernel does not accept its proof. `detail` then says why.
    For a user's statement, `detail` gives the witness or the reason for no verdict, and `value` and `at`
    are as `derive` gives them. `statement` and `given` are its claim and its conditions as they were read.
    A file's audit is passed, violated or undecided, with its output in `detail`.
    """

    id: str
    verdict: str
    rests_on: tuple[str, ...]
    properties: tuple[PropertyResult, ...]
    verdict_ok: bool
    detail: str | None = None
    witness: dict[str, str] | None = None
    file: str | None = None
    value: str | None = None
    at: str | None = None
    statement: str | None = None
    given: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.verdict_ok and all(result.passed for result in self.properties)

    @classmethod
    def of_claim(
        cls, claim_id: str, judged: Judgement, properties: tuple[PropertyResult, ...]
    ) -> "CheckedClaim":
        return cls(claim_id, judged.verdict, judged.rests_on, properties, not judged.failure, judged.failure)

    @classmethod
    def of_statement(
        cls, result: ProveResult, file: str, properties: tuple[PropertyResult, ...] = ()
    ) -> "CheckedClaim":
        at = ", ".join(f"{name} = {value}" for name, value in (result.witness or {}).items())
        where = f"false at {at}" if at and result.verdict == "refuted" else ""
        surprise = "it was expected to be refuted" * (result.expects_refutation and not result.ok)
        why = ": ".join(filter(None, [surprise, where, result.reason]))
        detail = "\n".join(filter(None, [why, *result.leads])) or None
        found = (result.value, result.at) if isinstance(result, DeriveResult) else (None, None)
        return cls(
            result.name,
            result.verdict,
            result.rests_on,
            properties,
            result.ok,
            detail,
            result.witness,
            file,
            *found,
            *result.as_read,
        )


@dataclass(frozen=True)
class PromiseResult:
    """A built-in mechanism against its own promise. It is tested only, so it has no verdict."""

    id: str
    properties: tuple[PropertyResult, ...]

    @property
    def ok(self) -> bool:
        return all(result.passed for result in self.properties)


@dataclass(frozen=True)
class CheckResult:
    claims: tuple[CheckedClaim, ...]
    promises: tuple[PromiseResult, ...]
    seed: int

    @property
    def entries(self) -> tuple[CheckedClaim | PromiseResult, ...]:
        return (*self.claims, *self.promises)

    @property
    def ok(self) -> bool:
        return all(entry.ok for entry in self.entries)

    @property
    def only_undecided(self) -> bool:
        """Whether all that is wrong is that some of a user's statements got no verdict."""
        red = [claim for claim in self.claims if not claim.ok]
        open_questions = all(claim.file is not None and claim.verdict == "undecided" for claim in red)
        return bool(red) and open_questions and all(promise.ok for promise in self.promises)

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "seed": self.seed,
            "claims": [
                {
                    "id": claim.id,
                    "ok": claim.ok,
                    "verdict": claim.verdict,
                    "rests_on": list(claim.rests_on),
                    "detail": claim.detail,
                    "witness": claim.witness,
                    "file": claim.file,
                    "value": claim.value,
                    "at": claim.at,
                    "statement": claim.statement,
                    "given": list(claim.given),
                    "properties": list(map(_property_json, claim.properties)),
                }
                for claim in self.claims
            ],
            "promises": [
                {
                    "id": promise.id,
                    "ok": promise.ok,
                    "properties": list(map(_property_json, promise.properties)),
                }
                for promise in self.promises
            ],
        }


def _property_json(result: PropertyResult) -> dict[str, Any]:
    measured = asdict(result.measurement) if result.measurement else {}
    shown = {key: measured.get(key) for key in ("measured", "interval", "relation", "bound", "case")}
    return {"name": result.name, "passed": result.passed, **shown, "failure": result.failure}


_HEADINGS = ["claim", "verdict", "measured/bound", "closest case", "gate", "rests on"]
_ESTIMATES = "~ marks an estimate. It fails only when its whole confidence interval is past the bound."

# An upper bound says the most about how hard a claim was pressed, and an equation the least.
_INTEREST = {"<=": 0, "<": 0, ">=": 1, "=": 2}


def summary(result: CheckResult) -> str:
    """One row for each claim, then each failure in full, then the outcome in a line."""
    rows = [_row(entry) for entry in result.entries]
    filled = [column for column in range(len(_HEADINGS)) if any(row[column] for row in rows)]
    headings, *rows = [[row[column] for column in filled] for row in (_HEADINGS, *rows)]
    table = tabulate(rows, headings, disable_numparse=True)
    failures = [
        f"FAILED {case.group}: {case.name}\n{indent(problem, '  ')}"
        for case in junit_cases(result)
        if (problem := case.failure or case.undecided)
    ]
    estimated = any(not shown.exact for entry in result.entries if (shown := closest(entry.properties)))
    return "\n\n".join(
        [
            table,
            *filter(None, ["\n".join(line for claim in result.claims for line in _as_read(claim))]),
            *([_ESTIMATES] if estimated else []),
            *failures,
            _outcome(result),
        ]
    )


def _as_read(claim: CheckedClaim) -> Iterator[str]:
    """A user's statement or derived value, with the conditions under which it holds."""
    if claim.value is not None:
        yield f"{claim.id}: {claim.value}" + (
            f", at {claim.at}" if claim.at not in (None, claim.value) else ""
        )
    if claim.statement is not None:
        yield f"{claim.id}: {claim.statement}" if claim.value is None else f"  for {claim.statement}"
    if claim.given:
        yield f"  given {', '.join(claim.given)}"


def junit_cases(result: CheckResult) -> Iterator[Case]:
    for claim in result.claims:
        problem = None if claim.verdict_ok else f"{claim.verdict}: {claim.detail}"
        if claim.file is None:
            yield Case(claim.id, "proof", failure=problem)
        elif claim.verdict == "undecided":
            yield Case(claim.file, claim.id, undecided=problem)
        else:
            yield Case(claim.file, claim.id, failure=problem)
        yield from _property_cases(claim.properties)
    for promise in result.promises:
        yield from _property_cases(promise.properties)


def _property_cases(results: Sequence[PropertyResult]) -> Iterator[Case]:
    for each in results:
        yield Case(
            each.claim, each.name, failure=None if each.passed else each.failure or str(each.measurement)
        )


def _row(entry: CheckedClaim | PromiseResult) -> list[str]:
    verdict, rests_on = (
        (entry.verdict, entry.rests_on) if isinstance(entry, CheckedClaim) else ("(tested)", ())
    )
    ratio = case = ""
    if shown := closest(entry.properties):
        ratio = "" if shown.ratio is None else f"{shown.ratio:.2f}"
        case = f"{'' if shown.exact else '~'}{shown.measured:.4g} {shown.relation} {shown.bound:.4g}"
    return [entry.id, verdict, ratio, case, "ok" if entry.ok else "FAILED", ", ".join(rests_on)]


def closest(results: Sequence[PropertyResult]) -> Measurement | None:
    """A failed measurement if there is one, or else the one that came nearest to its bound."""
    measurements = [result.measurement for result in results if result.measurement]
    return min(
        measurements, key=lambda m: (m.passed, _INTEREST[m.relation], abs((m.ratio or 0) - 1)), default=None
    )


def _outcome(result: CheckResult) -> str:
    red = [entry.id for entry in result.entries if not entry.ok]
    counts = Counter(claim.verdict for claim in result.claims)
    tested = [each for entry in result.entries for each in entry.properties]
    facts = [", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())]
    if tested:
        facts.append(
            f"{sum(each.passed for each in tested)} of {len(tested)} properties pass with seed {result.seed}"
        )
    details = "; ".join(filter(None, facts))
    return f"The gate is red: {', '.join(red)}. ({details})" if red else f"The gate is green: {details}."
