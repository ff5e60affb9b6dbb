"""`replay`: runs a saved analyst again, on the code as it is now."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ada_verify.auditing.accuracy.claim_audit import AccuracyConfirmation, AccuracyEvidence, beyond_reach
from ada_verify.auditing.accuracy.coverage import Coverage
from ada_verify.auditing.call_budget import MAX_CALLS, CallBudget
from ada_verify.auditing.claim_audit import ClaimAudit, Steps
from ada_verify.auditing.command_line import command_line
from ada_verify.auditing.confirmation import Confirmation
from ada_verify.auditing.events.measures import Statistic
from ada_verify.auditing.explore.api import replay_exploration
from ada_verify.auditing.explore.result import Exploration
from ada_verify.auditing.privacy.dependence import NO_DEPENDENCE, seen_to_depend
from ada_verify.auditing.privacy.neighbourhood import Neighbourhood
from ada_verify.auditing.privacy.normal_noise import PILOT_RUNS, normal_rival
from ada_verify.auditing.privacy.queries import QueryNeighbourhood, StabilityEvidence
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.results import AuditResult
from ada_verify.auditing.saved import SavedAudit, SavedClaim, SavedTables
from ada_verify.auditing.saved_file import SavedFile, read_saved
from ada_verify.auditing.schedule import default_calls
from ada_verify.auditing.session import DEFAULT_FALSE_ALARM, Session
from ada_verify.auditing.tables.audit import table_target
from ada_verify.auditing.tables.neighbourhood import DEFAULT_CALLS, TableEvidence, TableNeighbourhood
from ada_verify.auditing.tables.pairs import TableRules
from ada_verify.auditing.tables.real_records import RealRecords
from ada_verify.auditing.tables.redaction import without_showing
from ada_verify.auditing.tables.saved_records import unsealed
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory
from ada_verify.game.leaves import is_fact
from ada_verify.game.rules import Game
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose
from ada_verify.targets.functions import FunctionTarget
from ada_verify.targets.loading import Target
from ada_verify.targets.run_options import DEFAULT_TIMEOUT, RunOptions

# A violation or a doubt may have only just shown, so a replay gets this many times the calls that it took.
_SAFETY = 8
# Each wave of a replay adds this share of the calls made so far.
_WAVE_GROWTH = 0.3
# If the noise's shape may be tested too, the saved event takes this share of the false-alarm budget.
_EVENT_SHARE = 0.5


def replay(
    file: str | os.PathLike[str],
    *,
    target: str | Factory | None = None,
    command: str | None = None,
    params: Mapping[str, Any] | None = None,
    show_data: bool = False,
    calls: int | None = None,
    seconds: float | None = None,
    false_alarm: float = DEFAULT_FALSE_ALARM,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: bool = False,
) -> AuditResult | Exploration:
    """Play the analyst that `audit` or `explore` saved on fresh runs, with no search.

    This imports the target that the file names, unless `target` names another. A program runs only if it
    is given as `command`. `params` are laid over the saved ones. `show_data` prints real records.
    `calls`, `seconds`, `false_alarm`, `seed`, `jobs`, `scheduler`, `timeout` and `progress` are as in
    `audit`. The result is that of `audit` or of `explore`, whichever saved the `file`.

    >>> _ = audit("laplace", params={"scale": 0.001}, n=100, k=1, epsilon=1, save="leak.json")
    >>> replay("leak.json").verdict
    'violated'
    """
    path, options = Path(file), RunOptions(seed, jobs, scheduler, timeout, progress)
    saved = read_saved(path)
    rules: Game | TableRules
    hidden = None
    if saved.game is None:
        if saved.kind == "sealed tables":
            saved, records = unsealed(saved, path)
            hidden = None if show_data else records
        tables = saved.content_as(SavedTables, path)
        located = _table_target(saved, tables, path, target, command, params, options.timeout)
        claims, rules, min_answers, usual_calls = tables.claims, tables.rules, 1, DEFAULT_CALLS
    elif command is not None:
        raise InputError(f"{path} is not of a function of a table, so --command does not apply")
    else:
        located = saved.locate(path, target, params, partial(Target, board=saved.game.board))
        if saved.kind == "exploration":
            if calls is not None or seconds is not None:
                raise InputError(
                    f"{path} holds an exploration, and --calls and --seconds apply only to an audit"
                )
            return replay_exploration(saved, path, located, options)
        content, rules = saved.content_as(SavedAudit, path), saved.game
        claims, min_answers, usual_calls = content.claims, content.min_answers, default_calls(rules)
    try:
        for claim in claims:
            claim.require_fit(rules)
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if calls is None:
        needs = [claim.calls * (1 if claim.verdict == "passed" else _SAFETY) for claim in claims]
        calls = min(max(max(needs) * len(needs), usual_calls // 10, 1), MAX_CALLS)
    session = Session(located, saved.game, rules.neighbours, calls, seconds, false_alarm, options)
    opener = partial(ReplayAudit, rules=rules, min_answers=min_answers, hidden=hidden)
    openers = [partial(opener, claim=claim) for claim in claims]
    result = without_showing(hidden, session, lambda session: session.run(Purpose.REPLAY, openers)[0])
    if result.verdict != "violated":
        tried = "analyst was" if saved.game else "tables were"
        return replace(
            result, notes=(*result.notes, f"Only the saved {tried} tried; an audit searches for others.")
        )
    again = command_line("replay", str(path), {"command": command} if command else {})
    return replace(result, command=again if target is None and not params else None)


def _table_target(
    saved: SavedFile,
    tables: SavedTables,
    path: Path,
    source: str | Factory | None,
    command: str | None,
    params: Mapping[str, Any] | None,
    timeout: float,
) -> Target:
    form = tables.rules.form
    if command is not None:
        all_params = {**saved.params, **(params or {})}
        return table_target(source, command, all_params, form if tables.command else "rows", timeout)
    if source is None and tables.command is not None:
        raise InputError(
            f"{path} was saved from the command {tables.command!r}. "
            "A file never runs one, so give it again with --command"
        )
    return saved.locate(path, source, params, partial(FunctionTarget, form=form, timeout=timeout))


class ReplayAudit(ClaimAudit):
    """A confirmation of the saved evidence, with no search.

    Under a delta, the saved event may be a tail of normal noise, which is too rare to show much by itself. So
    the shape of that noise is tested again, as the audit tested it.
    """

    def __init__(
        self,
        call_budget: CallBudget,
        budget: FalseAlarmBudget,
        *,
        rules: Game | TableRules,
        claim: SavedClaim,
        min_answers: int,
        hidden: RealRecords | None,
    ) -> None:
        super().__init__(call_budget, claim.promise, budget, claim.calls)
        self._coverage = Coverage(min_answers)
        self._neighbourhood: Neighbourhood[Any] = (
            QueryNeighbourhood(rules) if isinstance(rules, Game) else TableNeighbourhood(rules).hiding(hidden)
        )
        self._depends: bool | None = None
        self._untested_noise = _noisy_sum(claim)
        rest = claim.promise, budget.take(_EVENT_SHARE if self._untested_noise else 1), Purpose.REPLAY
        match claim.evidence, rules:
            case StabilityEvidence(pair, distinguisher) | TableEvidence(pair, distinguisher), _:
                saved = self._neighbourhood, pair, distinguisher
                self._confirmations.append(Rival(*saved, call_budget, *rest))
            case AccuracyEvidence() as evidence, Game() as game:
                self._confirmations.append(
                    AccuracyConfirmation(evidence, call_budget, game, self._coverage, *rest)
                )

    def steps(self) -> Steps:
        return self.closing_steps(math.inf)

    def closing_steps(self, calls: float) -> Steps:
        end = self.spent + calls
        while self._confirmations and not self.violated:
            saved, *of_shape = self._confirmations
            doubting = [each for each in of_shape if not each.trials or each.doubt()]
            open_tests = [*[saved] * (not self._is_over(saved)), *doubting]
            test = min(open_tests, key=lambda each: each.calls, default=None)
            if test is None or self.spent + test.cost > end:
                return
            first_wave = min(self._share, self._neighbourhood.pace.telling_trials * test.cost)
            test.extend(min(max(_WAVE_GROWTH * test.calls, first_wave), end - self.spent))
            if isinstance(test, AccuracyConfirmation):
                test.fill_coverage()
            elif isinstance(test, Rival) and not test.violated:
                self._look_further(test)
            yield

    def _is_over(self, saved: Confirmation) -> bool:
        """A privacy test that cannot fail any more still gets a default audit's calls, for a sharp bound."""
        least = 0 if self.promise.name == "accuracy" else max(self._share, self._neighbourhood.scale)
        return saved.calls >= least and saved.settled

    def _look_further(self, rival: Rival) -> None:
        if self._depends is None:
            # A fix may rightly turn the saved analyst away, so ordinary queries are asked too.
            left = self._call_budget.cap - self._call_budget.charged
            self._depends = rival.lower_bound() > 0 or seen_to_depend(
                self._call_budget, self._neighbourhood, left / 2
            )
        left = self._call_budget.cap - self._call_budget.charged
        if (statistic := self._untested_noise) and left > 2 * PILOT_RUNS * rival.cost:
            self._untested_noise = None
            found = normal_rival(
                self._neighbourhood, rival.pair, statistic, self._call_budget, self.promise, self._budget
            )
            self._confirmations += filter(None, [found])

    def _vacuous(self) -> str | None:
        confirmation = self._confirmations[0]
        if isinstance(confirmation, AccuracyConfirmation):
            return beyond_reach(self.promise, confirmation.game) or self._coverage.doubt()
        return None if self._depends or confirmation.lower_bound() > 0 else NO_DEPENDENCE

    def _neighbours_tried(self) -> str | None:
        return None if self.promise.name == "accuracy" else "only the saved pair"


def _noisy_sum(claim: SavedClaim) -> Statistic | None:
    """The event's statistic, if it is a sum of the answers' own numbers, and the claim has a delta."""
    if not (claim.promise.delta and isinstance(claim.evidence, StabilityEvidence | TableEvidence)):
        return None
    statistic = claim.evidence.distinguisher.event[-1].statistic
    is_a_sum = all(each.kind in ("mean", "total") and not is_fact(each.column) for _, each in statistic)
    return statistic if is_a_sum else None
