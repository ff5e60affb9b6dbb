"""Checking a user's file: first its proofs, and then its mechanisms' code and its audits."""

import math
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ada_verify.common.arguments import is_number
from ada_verify.errors import InputError
from ada_verify.gate.harness.registry import GATE_FALSE_ALARM
from ada_verify.gate.harness.result import PropertyResult
from ada_verify.gate.results import CheckedClaim
from ada_verify.gate.user_file.sequence import FileProofs
from ada_verify.gate.user_file.tables import AuditTable, MechanismTable
from ada_verify.gate.user_file.toml_file import load
from ada_verify.kernel.precision import working_precision
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.terms import Term, as_term, substitute, variable
from ada_verify.kernel.verdicts import Statement
from ada_verify.notation import text
from ada_verify.notation.reading.parser import parse
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.terms import constructs_in
from ada_verify.proofs.statements.api import judge, judge_derivation
from ada_verify.proofs.statements.result import Derivation, Problem, ProveResult
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import RunOptions
from ada_verify.targets.workers import Workers

if TYPE_CHECKING:
    from ada_verify.auditing.audits import Audit
    from ada_verify.gate.user_file.noise_tests import NoiseTests


@dataclass(frozen=True)
class CheckedFile:
    """`claims` has an entry for each of the proofs, and then for each audit or test that was too weak."""

    proofs: tuple[ProveResult, ...]
    properties: tuple[PropertyResult, ...]
    audits: tuple[CheckedClaim, ...]
    claims: tuple[CheckedClaim, ...]


class UsersFile:
    """Making one reads the file, and raises `InputError` for all that shows without running anything."""

    def __init__(self, path: Path) -> None:
        self.path, self.file, self._folder = path, load(path), path.resolve().parent
        self.mechanisms = [table for table in self.file.tables if isinstance(table, MechanismTable)]
        self._tested = [table for table in self.mechanisms if table.target is not None]
        self._false_alarm = GATE_FALSE_ALARM / max(len(self._tested) + len(self.file.audits), 1)
        for table in self._tested:
            with self._blaming(f"mechanism {table.noise.name!r}"):
                self.target(table)
                for parameter in table.noise.parameters:
                    _require_numbers(parameter, numbers(table))
                for condition in table.noise.given:
                    _require(condition, numbers(table), "the params break the condition")
        for audit in self.file.audits:
            with self._blaming(f"audit {audit.name!r}"):
                for formula in audit.formulas.values():
                    _require_numbers(formula, _numbers(audit.options))
                self._prepared(audit, dict.fromkeys(audit.formulas, 0.5), {})

    @contextmanager
    def _blaming(self, table: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}, {table}: {error}") from error

    def target(self, table: MechanismTable, changed: Mapping[str, float] | None = None) -> Target:
        return Target(table.target or "", {**table.params, **(changed or {})}, folder=self._folder)

    def check(self, *, seed: int, jobs: int, progress: bool) -> CheckedFile:
        proofs = FileProofs(self.file, "ada_verify.gate.user_file.noise_bounds:results")
        results = proofs.judge_all(jobs, progress)
        properties: list[PropertyResult] = []
        audits: list[CheckedClaim] = []
        for table in self._tested:
            with self._blaming(f"mechanism {table.noise.name!r}"):
                if tests := self._tests_of(table, proofs):
                    with Workers(self.target(table), RunOptions(seed, min(jobs, 2))) as workers:
                        properties += workers.map(tests.tasks(seed=seed, false_alarm=self._false_alarm))
                    audits += self._if_too_weak(tests, table, proofs, seed)
        for audit in self.file.audits:
            with self._blaming(f"audit {audit.name!r}"):
                audits.append(self._audited(audit, proofs, {"seed": seed, "progress": progress}))
        claims = [
            CheckedClaim.of_statement(
                result, str(self.path), tuple(p for p in properties if p.claim == result.name)
            )
            for result in results
        ]
        return CheckedFile(tuple(results), tuple(properties), tuple(audits), (*claims, *audits))

    def _tests_of(self, table: MechanismTable, proofs: FileProofs) -> "NoiseTests | None":
        from ada_verify.gate.user_file.noise_tests import NoiseTests

        name = table.noise.name
        bounds = [
            bound for kind in ("kl", "error", "gap") if (bound := proofs.value(f"{name}-{kind}")) is not None
        ]
        if table.n is None or table.k is None or len(bounds) < 3:
            return None
        for condition in proofs.conditions_of(table.noise):
            _require(condition, numbers(table), "the params break the condition")
        kl, error, gap = bounds
        return NoiseTests(
            name, table.n, table.k, *(evaluated(bound, numbers(table)) for bound in (kl, error, error - gap))
        )

    def _if_too_weak(
        self, tests: "NoiseTests", table: MechanismTable, proofs: FileProofs, seed: int
    ) -> Iterator[CheckedClaim]:
        """A pass must have been able to fail, so the same test is put to code with half the noise."""
        from ada_verify.mechanisms import Gaussian, Laplace

        half = evaluated(proofs.filled(table.noise.parameters[-1]), numbers(table)) / 2
        faulty = (
            partial(Gaussian, sigma=half) if table.noise.family == "Normal" else partial(Laplace, scale=half)
        )
        if not tests.would_catch(faulty, seed=seed, false_alarm=self._false_alarm):
            detail = (
                f"even half the noise would pass in this game, where the KL bound is {tests.kl:.3g}; "
                "choose n, k and params that put it between about 0.1 and 2"
            )
            yield CheckedClaim(f"{tests.name}-test", "undecided", (), (), False, detail, file=str(self.path))

    def _prepared(self, audit: AuditTable, claims: Mapping[str, float], usual: Mapping[str, Any]) -> "Audit":
        from ada_verify.auditing.api import prepare_audit
        from ada_verify.auditing.pyproject import table_options

        options = {"false_alarm": self._false_alarm, **usual, **table_options({**audit.options, **claims})}
        with chdir(self._folder):
            return prepare_audit(**options)

    def _audited(self, audit: AuditTable, proofs: FileProofs, usual: Mapping[str, Any]) -> CheckedClaim:
        claims, values = {}, _numbers(audit.options)
        entry = partial(CheckedClaim, audit.name, rests_on=(), properties=(), file=str(self.path))
        for key, formula in audit.formulas.items():
            for name in proofs.unproved_in(formula):
                return entry("undecided", verdict_ok=False, detail=f"it needs {name}, which is not proved")
            for name, condition in proofs.requirements(formula):
                _require(condition, values, f"{name} was derived under a condition that fails here:")
            claims[key] = evaluated(proofs.filled(formula), values)
        prepared = self._prepared(audit, claims, usual)
        with chdir(self._folder):
            result = prepared.run()
        shown = ", ".join(f"{key} = {value:.6g}" for key, value in claims.items()) or None
        return entry(result.verdict, verdict_ok=result.verdict == "passed", detail=str(result), value=shown)


def numbers(table: MechanismTable) -> dict[Term, Term]:
    return _numbers({"params": table.params, "n": table.n, "k": table.k})


def _numbers(options: Mapping[str, Any]) -> dict[Term, Term]:
    """The values of the variables that a formula may have. A decimal is read as it was typed."""
    params = options.get("params", options.get("param"))
    game = {key: options[key] for key in ("n", "k") if options.get(key) is not None}
    named = (params if isinstance(params, dict) else {}) | game
    finite = {name: value for name, value in named.items() if is_number(value) and abs(value) < math.inf}
    return {variable(name): as_term(Fraction(str(value))) for name, value in finite.items()}


def _require_numbers(term: Term, values: Mapping[Term, Term]) -> None:
    for name in sorted(name for name, sort in substitute(term, values).free if sort == REAL):
        raise InputError(f"{name} has no value; give it a number in params")


def _require(condition: Term, values: Mapping[Term, Term], complaint: str) -> None:
    closed = substitute(condition, values)
    if closed.free:
        return
    if constructs_in(closed):
        holds = judge(Problem(Statement((), closed))).verdict != "refuted"
    else:
        with working_precision(numeric.BITS):
            holds = numeric.value(closed)
    if not holds:
        raise InputError(f"{complaint} {text(condition)}")


def evaluated(formula: Term, values: Mapping[Term, Term]) -> float:
    closed = substitute(formula, values)
    if constructs_in(closed):
        result = judge_derivation(Derivation(Problem(Statement((), closed))))
        if result.value is None:
            raise InputError(f"cannot evaluate {text(formula)}: {result.reason}")
        closed = parse(result.value, "number").term
    with working_precision(numeric.BITS):
        if not (ball := numeric.value(closed)).is_finite():
            raise InputError(f"{text(formula)} is undefined at these values")
    return float(ball)
