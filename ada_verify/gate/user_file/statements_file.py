"""Checking a user's file: first its proofs, and then its mechanisms' code and its audits."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ada_verify.errors import InputError
from ada_verify.gate.harness.registry import GATE_FALSE_ALARM
from ada_verify.gate.harness.result import PropertyResult
from ada_verify.gate.results import CheckedClaim
from ada_verify.gate.user_file.derived_values import DerivedValues
from ada_verify.gate.user_file.parameters import evaluated, numbers, numbers_in, require_met, require_numbers
from ada_verify.gate.user_file.sequence import judge_all
from ada_verify.gate.user_file.tables import CodeTable, MechanismTable
from ada_verify.gate.user_file.toml_file import load
from ada_verify.kernel.terms import as_term, substitute
from ada_verify.proofs.statements.result import ProveResult
from ada_verify.targets.loading import Target
from ada_verify.targets.project import Project
from ada_verify.targets.run_options import RunOptions
from ada_verify.targets.workers import Workers

if TYPE_CHECKING:
    from ada_verify.gate.user_file.noise_tests import NoiseTests


@dataclass(frozen=True)
class CheckedFile:
    """`claims` has an entry for each of the proofs, and then for each code table or too weak a test."""

    proofs: tuple[ProveResult, ...]
    properties: tuple[PropertyResult, ...]
    audits: tuple[CheckedClaim, ...]
    verified: tuple[CheckedClaim, ...]
    claims: tuple[CheckedClaim, ...]


class UsersFile:
    """Making one reads the file, and raises `InputError` for all that shows without running anything."""

    def __init__(self, path: Path) -> None:
        self.path, self.file, self._folder = path, load(path), path.resolve().parent
        self.mechanisms = [table for table in self.file.tables if isinstance(table, MechanismTable)]
        self._tested = [table for table in self.mechanisms if table.target is not None]
        self._false_alarm = GATE_FALSE_ALARM / max(len(self._tested) + len(self.file.code_tables), 1)
        for table in self._tested:
            with self._blaming(f"mechanism {table.noise.name!r}"):
                self.target(table)
                for parameter in table.noise.parameters:
                    require_numbers(parameter, numbers(table))
                for condition in table.noise.given:
                    require_met(condition, numbers(table), "the params break the condition")
        for code in self.file.code_tables:
            with self._blaming(f"{code.kind} {code.name!r}"):
                for formula in code.formulas.values():
                    require_numbers(formula, numbers_in(code.options))
                code.require_valid()

    @contextmanager
    def _blaming(self, table: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}, {table}: {error}") from error

    def target(self, table: MechanismTable, changed: Mapping[str, float] | None = None) -> Target:
        params, project = {**table.params, **(changed or {})}, Project.of_statements_in(self._folder)
        return Target(table.target or "", params, folder=self._folder, confined_to=project)

    def check(self, *, seed: int, jobs: int, progress: bool) -> CheckedFile:
        values = DerivedValues(self.file.pending)
        results = judge_all(self.file.tables, values, jobs, progress)
        properties: list[PropertyResult] = []
        audits: list[CheckedClaim] = []
        verified: list[CheckedClaim] = []
        for table in self._tested:
            with self._blaming(f"mechanism {table.noise.name!r}"):
                if tests := self._tests_of(table, values):
                    with Workers(self.target(table), RunOptions(seed, min(jobs, 2))) as workers:
                        properties += workers.map(tests.tasks(seed=seed, false_alarm=self._false_alarm))
                    audits += self._if_too_weak(tests, table, values, seed)
        for code in self.file.code_tables:
            with self._blaming(f"{code.kind} {code.name!r}"):
                judged = replace(self._judged(code, values, seed, progress), file=str(self.path))
            (verified if code.kind == "verify" else audits).append(judged)
        optional = {f"{table.noise.name}-{kind}" for table in self.mechanisms for kind in table.noise.risks}
        claims = [
            CheckedClaim.of_statement(
                result, str(self.path), tuple(p for p in properties if p.claim == result.name)
            )
            for result in results
        ]
        claims = [replace(claim, verdict_ok=True) if claim.id in optional else claim for claim in claims]
        return CheckedFile(
            tuple(results), tuple(properties), tuple(audits), tuple(verified), (*claims, *audits, *verified)
        )

    def _tests_of(self, table: MechanismTable, values: DerivedValues) -> "NoiseTests | None":
        from ada_verify.gate.user_file.noise_tests import RISK, NoiseTests

        name = table.noise.name
        kl, error, gap = (values.value(f"{name}-{kind}") for kind in ("kl", "error", "gap"))
        if table.n is None or table.k is None or kl is None:
            return None
        for condition in values.noise(table.noise).given:
            require_met(condition, numbers(table), "the params break the condition")
        formulas, point = {"kl": kl}, numbers(table)
        if error is not None and gap is not None:
            formulas |= {"error": error, "noise": error - gap}
        for kind, risk in table.noise.risks.items():
            if (bound := values.value(f"{name}-{kind}")) is not None:
                formulas[kind] = substitute(bound, {risk: as_term(RISK)})
        return NoiseTests(name, table.n, table.k, {kind: evaluated(f, point) for kind, f in formulas.items()})

    def _if_too_weak(
        self, tests: "NoiseTests", table: MechanismTable, values: DerivedValues, seed: int
    ) -> Iterator[CheckedClaim]:
        """A pass must have been able to fail, so the same test is put to code with half the noise."""
        from ada_verify.gate.user_file.half_noise import with_half_the_noise

        faulty = with_half_the_noise(values.noise(table.noise), numbers(table))
        if not tests.would_catch(faulty, seed=seed, false_alarm=self._false_alarm):
            detail = (
                "even half the noise would pass in this game, "
                f"where the KL bound is {tests.bounds['kl']:.3g}; "
                "choose n, k and params that put it between about 0.1 and 2"
            )
            yield CheckedClaim(f"{tests.name}-test", "undecided", (), (), False, detail, file=str(self.path))

    def _judged(self, code: CodeTable, values: DerivedValues, seed: int, progress: bool) -> CheckedClaim:
        claims, point = {}, numbers_in(code.options)
        for key, formula in code.formulas.items():
            for name in values.unproved_in(formula):
                reason = f"it needs {name}, which is not proved"
                return CheckedClaim(code.name, "undecided", (), (), False, reason)
            for name, condition in values.requirements(formula):
                require_met(condition, point, f"{name} was derived under a condition that fails here:")
            claims[key] = evaluated(values.filled(formula), point)
        result = code.judge(claims, seed=seed, false_alarm=self._false_alarm, progress=progress)
        return replace(result, value=", ".join(f"{key} = {each:.6g}" for key, each in claims.items()) or None)
