"""An audit whose options have all been checked, and which has not yet run.

The code for saving and for accuracy claims is imported only when it is used. It needs pydantic, which takes
longer to import than a gross fault takes to find.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.claim_audit import ClaimAudit
from ada_verify.auditing.command_line import command_line
from ada_verify.auditing.privacy.claim_audit import PrivacyAudit
from ada_verify.auditing.privacy.queries import QueryNeighbourhood
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import AuditResult
from ada_verify.auditing.schedule import default_calls, require_short, scale
from ada_verify.auditing.session import DEFAULT_FALSE_ALARM, Session
from ada_verify.common.arguments import whole_number
from ada_verify.errors import InputError
from ada_verify.game.rules import Game
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose
from ada_verify.targets.project import Project

if TYPE_CHECKING:
    from ada_verify.auditing.saved import SavedClaim

# This holds an option's name in Python, its value, and the default, at which a command line leaves it out.
Option: TypeAlias = tuple[str, object, object]


@dataclass(frozen=True)
class Audit(ABC):
    session: Session
    promises: tuple[Promise, ...]
    bits: bool
    save: Path | None

    def __post_init__(self) -> None:
        if self.save:
            from ada_verify.auditing.saved_file import require_savable

            require_savable(self.save, self.session.target)

    def confined_to(self, project: Project) -> Self:
        """This audit as a statements file may ask for it: one that reaches nothing outside the project."""
        target, options = self.session.target, self.session.options
        for key, value in {"command": target.command, "scheduler": options.scheduler}.items():
            if value is not None:
                raise InputError(f"a statements file may not give a {key}; move this table to pyproject.toml")
        if self.save and not (self.save.suffix == ".json" and project.holds(self.save)):
            raise InputError(f"a statements file may save only to a .json file within {project.root}")
        return replace(self, session=replace(self.session, target=replace(target, confined_to=project)))

    def run(self) -> AuditResult:
        session = self.session
        result, audits = session.run(
            Purpose.CONFIRM, [partial(self._audit_of, each) for each in self.promises]
        )
        result = replace(result, notes=(*self._notes(), *result.notes))
        if self.save is None:
            # Only a default budget grows, so a run that outgrew it is repeated by giving no --calls.
            calls = self._usual_calls if result.calls > session.calls else session.calls
            return replace(result, command=self._command(result.repeat_with_calls or calls))
        from ada_verify.auditing.saved import saved_claim

        self._save(self.save, tuple(map(saved_claim, audits, [claim.verdict for claim in result.claims])))
        return replace(result, command=self._replay_command(os.path.normpath(self.save)))

    @abstractmethod
    def _audit_of(
        self, promise: Promise, call_budget: CallBudget, budget: FalseAlarmBudget
    ) -> ClaimAudit: ...

    @abstractmethod
    def _notes(self) -> Iterator[str]: ...

    @abstractmethod
    def _save(self, path: Path, claims: "tuple[SavedClaim, ...]") -> None: ...

    @abstractmethod
    def _own_options(self) -> list[Option]: ...

    @property
    def _usual_calls(self) -> int | None:
        """The budget without --calls, if that is a fixed number."""
        return None

    def _replay_command(self, file: str) -> str | None:
        target = self.session.target
        if target.command:
            return command_line("replay", file, {"command": target.command})
        if not target.has_name:
            return None
        is_foreign = target.is_plainly_outside(Project.of_a_replay())
        return command_line("replay", file, {"target": target.name} if is_foreign else {})

    def _command(self, calls: int | None) -> str | None:
        """The command line that makes the same runs, if there is one."""
        session, target = self.session, self.session.target
        options: list[Option] = [
            ("command", target.command, None),
            *self._own_options(),
            ("params", target.params, None),
            *((name, value, None) for promise in self.promises for name, value in promise.options.items()),
            ("bits", self.bits, False),
            ("calls", calls, self._usual_calls),
            ("false_alarm", session.false_alarm, DEFAULT_FALSE_ALARM),
            ("seed", session.options.seed, None),
        ]
        unusual = {name: value for name, value, usual in options if value != usual}
        try:
            line = command_line("audit", None if target.command else target.name, unusual)
        except (TypeError, ValueError):
            return None
        return line if target.has_name or target.command else None


@dataclass(frozen=True)
class QueryAudit(Audit):
    """Of a mechanism that answers queries, or of a leaderboard."""

    game: Game
    hostile: bool
    min_answers: int | None

    def __post_init__(self) -> None:
        if self.min_answers is not None:
            whole_number("min-answers", self.min_answers, 1, self.game.k)
        if {promise.name for promise in self.promises} != {"accuracy"}:
            require_short(self.game)
        if (alpha := max(promise.alpha for promise in self.promises)) >= 1 and self.game.scoring.is_bounded:
            raise InputError(f"alpha must be at least 0 and below 1, not {alpha!r}")
        super().__post_init__()

    @property
    def _rounds_wanted(self) -> int:
        return int(self.min_answers or self.game.k)

    def _audit_of(self, promise: Promise, call_budget: CallBudget, budget: FalseAlarmBudget) -> ClaimAudit:
        game = self.game
        rest = promise, budget, scale(game) / len(self.promises)
        if promise.name == "accuracy":
            from ada_verify.auditing.accuracy.claim_audit import AccuracyAudit

            return AccuracyAudit(
                call_budget, game, *rest, min_answers=self._rounds_wanted, hostile=self.hostile
            )
        return PrivacyAudit(
            call_budget, QueryNeighbourhood(game, hostile=self.hostile, bits=self.bits), *rest
        )

    def _notes(self) -> Iterator[str]:
        names = {promise.name for promise in self.promises}
        if "accuracy" not in names and (self.min_answers is not None or self.game.error != "each"):
            yield "--error and --min-answers had no effect: they apply only to --alpha and --beta."
        if self.hostile and "accuracy" in names and not self.game.leaderboard:
            yield "--hostile had no effect on accuracy: a hostile query has no true value."
        if "accuracy" in names and not self.game.scoring.is_bounded:
            yield "Analysts were only as sure as earlier scores warranted. Wild guesses can do worse."
        if names == {"accuracy"} and (self.bits or self.game.neighbours != "replace"):
            yield "--bits and --neighbours had no effect: they do not apply to --alpha and --beta."

    def _save(self, path: Path, claims: "tuple[SavedClaim, ...]") -> None:
        from ada_verify.auditing.saved import SavedAudit
        from ada_verify.auditing.saved_file import save

        save(path, "audit", self.session.target, self.game, SavedAudit(claims, self._rounds_wanted))

    @property
    def _usual_calls(self) -> int:
        return default_calls(self.game)

    def _own_options(self) -> list[Option]:
        game = self.game
        return [
            ("leaderboard", game.leaderboard, False),
            ("score", game.score, "accuracy"),
            ("hostile", self.hostile, False),
            ("n", game.n, None),
            ("k", game.k, None),
            ("neighbours", game.neighbours, "replace"),
            ("public", game.public, 0),
            ("error", game.error, "each"),
            ("min_answers", self._rounds_wanted, game.k),
        ]
