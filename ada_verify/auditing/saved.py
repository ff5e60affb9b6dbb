"""What `audit --save` keeps of each claim."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field, with_config

from ada_verify.auditing.accuracy.claim_audit import AccuracyEvidence
from ada_verify.auditing.claim_audit import ClaimAudit
from ada_verify.auditing.privacy.queries import StabilityEvidence
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import Verdict
from ada_verify.auditing.schedule import require_short
from ada_verify.auditing.tables.neighbourhood import TableEvidence
from ada_verify.auditing.tables.pairs import TableRules
from ada_verify.auditing.tables.real_records import RecordFiles
from ada_verify.errors import InputError
from ada_verify.game.rules import Game


@dataclass(frozen=True)
class SavedClaim:
    """`calls` were made with the evidence, and size a replay. `lower_bound` is only for a reader."""

    promise: Promise
    verdict: Verdict
    lower_bound: float
    calls: Annotated[int, Field(ge=0)]
    evidence: (
        Annotated[StabilityEvidence | AccuracyEvidence | TableEvidence, Field(discriminator="kind")] | None
    )

    def __post_init__(self) -> None:
        if self.evidence and isinstance(self.evidence, AccuracyEvidence) != (self.promise.name == "accuracy"):
            raise InputError("the analyst is of the wrong kind for the claim")

    def require_fit(self, rules: Game | TableRules) -> None:
        """An event that cannot occur would pass any mechanism, and tables far apart would fail any."""
        match self.evidence, rules:
            case (None, _) | (AccuracyEvidence(), Game()):
                return
            case StabilityEvidence(analyst, distinguisher), Game() as game:
                require_short(game)
                analyst.require_fit(game)
                rounds, queries = analyst.length(game.k), len(analyst.asks)
            case TableEvidence(pair, distinguisher), TableRules() as table_rules:
                table_rules.require_neighbours(pair)
                rounds = queries = 1
            case _:
                raise InputError("the evidence is of the wrong kind for the file")
        if self.promise.quadratic:
            distinguisher.scores_for(self.promise)
        if any(
            (each.round or 0) >= rounds or (each.query or 0) >= queries for each in distinguisher.measures
        ):
            raise InputError("the event reads a round or a query that the analyst does not have")


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class SavedAudit:
    claims: Annotated[tuple[SavedClaim, ...], Field(min_length=1, max_length=5)]
    min_answers: Annotated[int, Field(ge=1)]


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class SavedTables:
    """`command` is only for a reader: a replay runs none but the one that it is given."""

    claims: Annotated[tuple[SavedClaim, ...], Field(min_length=1, max_length=4)]
    rules: TableRules
    command: str | None


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class SealedTables:
    """`SavedTables` that only the records of these `files` open. It is new in version 3.

    `story` is only for a reader, and names the records by their lines. `saved_records.py` has the method.
    """

    files: RecordFiles
    story: tuple[str, ...]
    sealed: str


def saved_claim(audit: ClaimAudit, verdict: Verdict) -> SavedClaim:
    if (best := audit.best) is None:
        return SavedClaim(audit.promise, verdict, 0.0, 0, None)
    return SavedClaim(audit.promise, verdict, best.lower_bound(), best.calls, best.evidence)
