"""The audit of a function or a program that is given a whole table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ada_verify.auditing.audits import Audit, Option
from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.claim_audit import ClaimAudit
from ada_verify.auditing.privacy.claim_audit import PrivacyAudit
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import AuditResult
from ada_verify.auditing.session import Session
from ada_verify.auditing.silence import NeverAnsweredError
from ada_verify.auditing.tables.neighbourhood import (
    DEFAULT_CALLS,
    DEFAULT_SECONDS,
    GivenTables,
    TableNeighbourhood,
)
from ada_verify.auditing.tables.one_row import OneRowTables, is_one_wide_row
from ada_verify.auditing.tables.options import TableSetup
from ada_verify.auditing.tables.redaction import without_showing
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.targets.functions import FunctionTarget
from ada_verify.targets.loading import Target
from ada_verify.targets.programs import ProgramTarget
from ada_verify.targets.table_data import Form

if TYPE_CHECKING:
    from ada_verify.auditing.saved import SavedClaim

_FORMS_IN_WORDS = {"array": "an array", "frame": "a DataFrame", "rows": "a list of rows, by column name"}


def budget_for(calls: int | None, seconds: float | None) -> tuple[int, float | None]:
    """A slow target must not run for hours unless it was told to."""
    if calls is None:
        return DEFAULT_CALLS, DEFAULT_SECONDS if seconds is None else seconds
    return calls, seconds


def table_target(
    source: str | Factory | None, command: str | None, params: Mapping[str, Any], form: Form, timeout: float
) -> Target:
    if source is not None and command is None:
        return FunctionTarget(source, params, form=form, timeout=timeout)
    if command is not None and source is None:
        return ProgramTarget(command, params, form=form, timeout=timeout)
    raise InputError("give one thing to audit: a function as file.py:name or module:name, or else --command")


@dataclass(frozen=True)
class TableAudit(Audit):
    setup: TableSetup
    has_default_budget: bool

    def run(self) -> AuditResult:
        return without_showing(self.setup.records, self.session, self._run)

    def _run(self, session: Session) -> AuditResult:
        try:
            return Audit.run(replace(self, session=session))
        except NeverAnsweredError as error:
            given = _FORMS_IN_WORDS[self.setup.rules.form]
            raise InputError(f"{error}. Its data was {given}; --as array|frame|rows sets the form") from None

    def _audit_of(self, promise: Promise, call_budget: CallBudget, budget: FalseAlarmBudget) -> ClaimAudit:
        setup = self.setup
        if setup.given:
            neighbourhood = GivenTables(setup.rules, [setup.given], bits=self.bits)
        else:
            kind = OneRowTables if is_one_wide_row(setup.rules) else TableNeighbourhood
            neighbourhood = kind(setup.rules, setup.sample, bits=self.bits)
        neighbourhood.hiding(setup.records)
        return PrivacyAudit(
            call_budget, neighbourhood, promise, budget, neighbourhood.scale / len(self.promises)
        )

    def _notes(self) -> Iterator[str]:
        if self.has_default_budget:
            budget = f"{DEFAULT_CALLS:,} calls or {DEFAULT_SECONDS:g} seconds, whichever ends first"
            yield f"The budget was the default: {budget}."

    def _save(self, path: Path, claims: "tuple[SavedClaim, ...]") -> None:
        from ada_verify.auditing.saved import SavedTables
        from ada_verify.auditing.saved_file import save
        from ada_verify.auditing.tables.saved_records import sealed

        target, records = self.session.target, self.setup.records
        content = SavedTables(claims, self.setup.rules, target.command)
        if records:
            save(path, "sealed tables", target, None, sealed(content, records))
        else:
            save(path, "tables", target, None, content)

    def _own_options(self) -> list[Option]:
        return [(name, value, None) for name, value in self.setup.options]
