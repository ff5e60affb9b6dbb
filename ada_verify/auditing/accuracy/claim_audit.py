"""The audit of a claim that no answer strays more than alpha from the population, but with chance beta."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.runs import Trial
from ada_verify.analysts.accuracy.starts import every_level, known_shapes
from ada_verify.auditing.accuracy.coverage import Coverage
from ada_verify.auditing.accuracy.jobs import play_trials, trial_job
from ada_verify.auditing.accuracy.search import Found, find_attack
from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.claim_audit import ClaimAudit, Steps
from ada_verify.auditing.confirmation import Confirmation
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.results import ClaimResult
from ada_verify.auditing.schedule import milestones, scale
from ada_verify.game.rules import Game
from ada_verify.stats.betting import mean_upper_bound, proportion_lower_bound
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose

# An error must exceed alpha by this much, so that a rounding error alone is no failure.
_ROUNDING = 1e-9
# A replay makes up to this many runs of an ordinary analyst, to see that the mechanism still answers.
_ORDINARY_RUNS = 4
# An attack is given up once its failure rate is below the claim, with this chance of being wrong about that.
_GIVING_UP_RISK = 1e-3
# A stage that searches may spend this share of its calls on the search.
_SEARCH = 0.6
# The attack that it finds is then tested with this share of what is left. The leading attack gets the rest.
_FIRST_TEST = 0.4
# An attack is far from failing the claim while none of its runs has had an error of this share of alpha.
_FAR = 0.8
# Each stage is this many times the size of the one before.
_GROWTH = 4
# A search has found nothing new if its attack's mean error is below this multiple of the earlier attacks'.
_NEW_GAIN = 1.1
# A stage with room for fewer runs than this is skipped, since it could confirm nothing.
_FEWEST_RUNS = 7


@dataclass(frozen=True)
class AccuracyEvidence:
    attack: Attack
    kind: Literal["accuracy"] = "accuracy"


class AccuracyConfirmation(Confirmation):
    evidence: AccuracyEvidence

    def __init__(
        self,
        evidence: AccuracyEvidence,
        call_budget: CallBudget,
        game: Game,
        coverage: Coverage,
        promise: Promise,
        false_alarm: float,
        purpose: Purpose = Purpose.CONFIRM,
    ) -> None:
        super().__init__(call_budget, scale(game), promise, false_alarm, purpose)
        self.evidence, self.cost, self.game = evidence, game.k, game
        self._coverage, self._ordinary_runs = coverage, _ORDINARY_RUNS
        self._failures, self._total_error, self._largest_error = 0, 0.0, 0.0
        self._example: tuple[float, float] | None = None

    @property
    def mean_error(self) -> float:
        return self._total_error / self.trials

    @property
    def settled(self) -> bool:
        counts = [self.trials - self._failures, self._failures]
        at_most = mean_upper_bound([0, 1], counts, high=1.0, false_alarm=_GIVING_UP_RISK)
        return at_most < self._promise.claimed < self.detectable()

    @property
    def far_from_failing(self) -> bool:
        return self.trials > 0 and self._largest_error < _FAR * self._promise.alpha

    def fill_coverage(self) -> None:
        """If this analyst got too few answers to judge by, see whether an ordinary one gets enough."""
        while self._ordinary_runs and not self.violated and self._coverage.doubt():
            self._ordinary_runs -= 1
            trial = Trial(every_level(self.game), self._call_budget.fresh_seed(Purpose.SEARCH), range(1))
            self._coverage.add(trial.attack, *play_trials(self._call_budget, self.game, [trial]))

    def _run(self, sizes: list[int]) -> None:
        trials = [
            Trial(self.evidence.attack, self._call_budget.fresh_seed(self._purpose), range(runs))
            for runs in sizes
        ]
        for tally in self._call_budget.run([trial_job(trial, self.game) for trial in trials]):
            failed = np.flatnonzero(tally.errors > self._promise.alpha + _ROUNDING)
            self.trials += len(tally.errors)
            self._failures += len(failed)
            self._total_error += float(np.minimum(tally.errors, 1e100).sum())
            self._largest_error = max(self._largest_error, float(tally.errors.max()))
            self._coverage.add(self.evidence.attack, tally)
            if len(failed) and self._example is None:
                self._example = float(tally.reported[failed[0]]), float(tally.true_values[failed[0]])

    def _present_bound(self) -> float:
        return proportion_lower_bound(self._failures, self.trials, false_alarm=self._false_alarm)

    def detectable(self) -> float:
        return proportion_lower_bound(self.trials, self.trials, false_alarm=self._false_alarm)

    def catchable(self) -> float:
        """The share of failures that would have shown a violation, plus its standard error."""

        def bound(failures: int) -> float:
            return proportion_lower_bound(failures, self.trials, false_alarm=self._false_alarm)

        share = bisect_right(range(self.trials), self._promise.claimed, key=bound) / self.trials
        return share + math.sqrt(share * (1 - share) / self.trials)

    def outlook(self, calls: float) -> float:
        scale = 1 + calls / self.calls
        failures, trials = int(max(self._failures - 0.5, 0) * scale), int(self.trials * scale)
        return proportion_lower_bound(failures, trials, false_alarm=self._false_alarm)

    def described(self, result: ClaimResult) -> ClaimResult:
        truth = "its true value" if self.game.error == "each" else "the best true value so far"
        event = f"an answer is more than {self._promise.alpha:g} from {truth}"
        if self._example:
            event += f"\n(in one run it was {self._example[0]:.4g}, against {self._example[1]:.4g})"
        return replace(
            result,
            estimate=self._failures / self.trials,
            runs=self.trials,
            samples=self.evidence.attack.population.describe(),
            analyst=self.evidence.attack.text_under(self.game.scoring),
            event=event,
            frequencies=(self._failures / self.trials,),
            mean_error=self.mean_error,
        )


def beyond_reach(promise: Promise, game: Game) -> str | None:
    """Why no analyst could break this claim by overfitting, if none could."""
    if promise.alpha < (most := game.scoring.largest_overfit):
        return None
    return (
        f"an analyst who knew every label could not move the {game.score} by more than {most:.3g}, "
        "so even an exact board would pass; claim a smaller --alpha"
    )


class AccuracyAudit(ClaimAudit):
    def __init__(
        self,
        call_budget: CallBudget,
        game: Game,
        promise: Promise,
        budget: FalseAlarmBudget,
        share: float,
        *,
        min_answers: int,
        hostile: bool,
    ) -> None:
        super().__init__(call_budget, promise, budget, share)
        self._game, self._hostile, self._coverage = game, hostile, Coverage(min_answers)
        self._by_attack: dict[AccuracyEvidence, AccuracyConfirmation] = {}

    def steps(self) -> Steps:
        for milestone in milestones(self._share, growth=_GROWTH):
            if (left := milestone - self.spent) < _FEWEST_RUNS * self._game.k:
                continue
            converged, earlier = False, list(self._by_attack.values())
            if not any(each.outlook(left) > self.promise.claimed for each in self._confirmations):
                found = self._search(int(_SEARCH * left))
                converged = found.usage.runs * self._game.k < _SEARCH * left / 2
                rival = self._confirmation(AccuracyEvidence(found.attack), milestone)
                yield
                yield from self._confirm(rival, max(_FIRST_TEST * (milestone - self.spent), 2 * rival.cost))
            leader = self._leader(milestone)
            is_late = milestone * _GROWTH >= self._share
            if is_late or not leader.far_from_failing:
                yield from self._confirm(leader, milestone - self.spent)
            if leader.violated or (leader.settled and converged and milestone >= self._share):
                return
            # The last stage takes most of the calls. It is left out if the one before it has found nothing
            # new, and every attack so far falls well short of alpha.
            if is_late and leader.settled and self._has_stalled(earlier):
                return

    def _has_stalled(self, earlier: list[AccuracyConfirmation]) -> bool:
        tested = [each for each in self._by_attack.values() if each.trials]
        before = max((each.mean_error for each in earlier if each.trials), default=0.0)
        return all(each.far_from_failing and each.mean_error < _NEW_GAIN * before for each in tested)

    def closing_steps(self, calls: int) -> Steps:
        if not self._by_attack:
            self._confirmation(AccuracyEvidence(known_shapes(self._game)[0]), self._share)
        yield from self._confirm(self._leader(calls), calls)

    def _leader(self, horizon: float) -> AccuracyConfirmation:
        def prospects(each: AccuracyConfirmation) -> tuple[bool, bool, float, float]:
            seen = (each.outlook(horizon), each.mean_error) if each.trials else (1.0, 1.0)
            return each.violated, not each.settled, *seen

        return max(self._by_attack.values(), key=prospects)

    def _search(self, calls: int) -> Found:
        seed = self._call_budget.fresh_seed(Purpose.SEARCH)
        return find_attack(
            self._call_budget,
            self._game,
            calls=calls,
            seed=seed,
            alpha=self.promise.alpha,
            hostile=self._hostile,
            on_tally=self._coverage.add,
        )

    def _confirmation(self, evidence: AccuracyEvidence, milestone: float) -> AccuracyConfirmation:
        """An attack that a later search finds again keeps its confirmation, and the runs counted so far."""
        if evidence not in self._by_attack:
            false_alarm = self._false_alarm_for(milestone)
            self._by_attack[evidence] = AccuracyConfirmation(
                evidence, self._call_budget, self._game, self._coverage, self.promise, false_alarm
            )
            self._confirmations.append(self._by_attack[evidence])
        return self._by_attack[evidence]

    def _merit(self, confirmation: Confirmation) -> tuple[float, float]:
        assert isinstance(confirmation, AccuracyConfirmation)
        return confirmation.lower_bound(), confirmation.mean_error

    def _vacuous(self) -> str | None:
        return beyond_reach(self.promise, self._game) or self._coverage.doubt()
