"""The audit of a claim about neighbouring inputs: KL, (epsilon, delta), Gaussian DP or zCDP.

Each stage searches, and opens a confirmation of what it found. The best few confirmations, the rivals, go on
from stage to stage, and each wave of fresh runs goes to the one whose confidence bound is forecast highest.
This package's docstring explains these words.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from ada_verify.auditing.call_budget import MAX_CALLS, CallBudget
from ada_verify.auditing.claim_audit import ClaimAudit, Steps
from ada_verify.auditing.events.distinguishers import largest_certifiable
from ada_verify.auditing.events.wording import describe_left_out
from ada_verify.auditing.privacy.dependence import NO_DEPENDENCE, seen_to_depend
from ada_verify.auditing.privacy.first_look import FIRST_LOOK_CALLS, look_at
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.privacy.quiet_leaks import rare_one_sided_outcome, too_little_normal_noise
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.privacy.search import PrivacySearch, Study
from ada_verify.auditing.privacy.shrinking import CONFIRMING_AGAIN, shrink
from ada_verify.auditing.promises import Promise
from ada_verify.auditing.schedule import milestones
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose

# A new find is first given this share of the calls that its stage has left.
_FIRST_WAVE_SHARE = 0.12
# That first wave has at most this many times the runs of the study that made the find.
_FIRST_WAVE_STUDIES = 4
# A wave has at least this many paired runs.
_SMALLEST_WAVE = 6
# Each later wave adds at least this share to the calls that its rival has had.
_WAVE_GROWTH = 0.2
# A find that is likely to be a violation takes this share of the false-alarm budget that is left.
_LIKELY_SHARE = 0.25
# No find is given that much until a stage ends after this share of the default budget.
_LIKELY_FROM = 1 / 32
# A find whose optimistic forecast is below this share of the claim is unlikely to be a violation.
_UNLIKELY = 0.7
# An unlikely find gets this many times less of the false-alarm budget than an ordinary one.
_UNLIKELY_DIVISOR = 4
# The last confirmations of an audit share this much of the false-alarm budget that is left.
_LAST_SHARE = 0.9
# This many rivals go on to the next stage.
_RIVALS_KEPT = 2
# A rival that puts off the search must promise a violation again at each of these shares of the stage.
_CHECKPOINTS = (1 / 8, 1 / 4, 1 / 2)
# Stages that end within this share of the default budget give most calls to the search in any case.
_ALWAYS_WIDE = 1 / 8
# Waves choose their rival at these cautions in turn: one goes to the safest, and two to the most hopeful.
_CAUTIONS = (1.5, -1.0, -1.0)
# The closing phase brings even a rival far below the claim to this many paired runs, for a sharp bound.
_SHARP_TRIALS = 50_000
# The horizon is this many times the calls so far, since the audit may well go on.
_AHEAD = 3
# A promising rival puts off the search for at most this many stages in a row.
_STAGES_WITHOUT_SEARCH = 2
# The check that answers depend on the data may use this share of the closing phase.
_DEPENDENCE_SHARE = 1 / 3
# A gross fault that the first look finds takes this share of the false-alarm budget.
_GROSS_SHARE = 0.5
# It is confirmed in waves of this many paired runs.
_GROSS_WAVE = 5
# Each check for a quiet leak may use this share of the calls that the closing phase has left.
_QUIET_SHARE = 0.75
# The watch for rare outcomes is left out only for a rival that promises a violation at this caution. Code
# that is exactly at its claim often seems to be a little above it.
_SURE = 2.0
# What such a check finds gets its calls in this many waves.
_PURSUING_WAVES = 6
# Beyond the default budget, the calls that a doubt needs are made in at most about this many waves.
_OVERTIME_WAVES = 10
# Shrinking may use this share of the calls so far, or of the default budget if that is more.
_SHRINKING_SHARE = 0.1


class PrivacyAudit(ClaimAudit):
    def __init__(
        self,
        call_budget: CallBudget,
        neighbourhood: Neighbourhood[Any],
        promise: Promise,
        budget: FalseAlarmBudget,
        share: float,
    ) -> None:
        super().__init__(call_budget, promise, budget, share)
        self._neighbourhood, self._search = neighbourhood, PrivacySearch(call_budget, neighbourhood, promise)
        self._contrast_showed = False
        self._searches_skipped = 0
        self._rivals: list[Rival] = []
        self._origins: dict[Rival, Study] = {}
        self._first_rival: Rival | None = None
        self._constant_when_small = False

    def steps(self) -> Steps:
        yield from self._first_look()
        if self._found:
            if self._neighbourhood.simpler(self._found.pair):
                yield from self._shrink(self._found)
            return
        # The first look is no part of any stage.
        self.spent = 0
        for milestone in milestones(self._share, growth=2):
            yield from self._follow_promising_rivals(milestone)
            if self._needs_search(_AHEAD * milestone):
                self._searches_skipped = 0
                yield from self._search_for_rivals(milestone)
            else:
                self._searches_skipped += 1
            yield from self._extend_rivals(milestone, closing=False)
            if self._found:
                yield from self._shrink(self._found)
                return

    def closing_steps(self, calls: int) -> Steps:
        end = self.spent + calls
        if self._first_rival and not self._found:
            yield from self._confirm_gross_fault(self._first_rival, min(end, FIRST_LOOK_CALLS))
            calls = end - self.spent
        if not self._depends:
            allowed = _DEPENDENCE_SHARE * calls
            self._contrast_showed = seen_to_depend(self._call_budget, self._neighbourhood, allowed)
            yield
            calls = end - self.spent
        if self._needs_search(calls):
            studies = self._search.final(
                self._neighbourhood.pace.last_study * calls, calls, self._leader(calls)
            )
            shares = [self._budget.take(_LAST_SHARE / waiting) for waiting in range(len(studies), 0, -1)]
            yield from self._first_waves(studies, end, shares)
        if not (self._found or self.promise.quadratic):
            yield from self._seek_quiet_leaks(end)
        yield from self._extend_rivals(end, closing=True)
        if self._found and self._found in self._origins and self.best is self._found:
            yield from self._shrink(self._found)

    def overtime_steps(self, calls: int) -> Steps:
        end = self.spent + calls
        while self._rivals and not self.violated:
            wanted = {rival: doubt.calls_worth_making for rival in self._rivals if (doubt := rival.doubt())}
            if max(each.detectable() for each in self._confirmations) <= self.promise.claimed:
                leader = max(self._rivals, key=lambda rival: rival.outlook(calls))
                wanted[leader] = leader.calls_to_decide()
            rival = min(wanted, key=wanted.__getitem__, default=None)
            if rival is None or wanted[rival] > end - self.spent:
                return
            rival.extend(min(max(_WAVE_GROWTH * rival.calls, wanted[rival] / _OVERTIME_WAVES), wanted[rival]))
            yield

    def _first_look(self) -> Steps:
        for index in range(len(self._neighbourhood.smallest_pairs())):
            look = look_at(self._neighbourhood, index, self._call_budget, self.promise)
            self._constant_when_small |= look.constant and index == 0
            yield
            if look.gross:
                self._first_rival = self._rival_from(look.study, self._budget.take(_GROSS_SHARE))
                yield from self._confirm_gross_fault(self._first_rival, FIRST_LOOK_CALLS)
                return

    def _confirm_gross_fault(self, rival: Rival, end: float) -> Steps:
        """Its waves are tiny, since slow code may run out of time at any moment."""
        while self.spent + rival.cost <= end and not rival.settled:
            yield from self._wave(rival, min(_GROSS_WAVE * rival.cost, end - self.spent))

    def _seek_quiet_leaks(self, end: float) -> Steps:
        audit = self._call_budget, self.promise, self._budget
        rival: Rival | None = too_little_normal_noise(
            self._search, self._call_budget, self._budget, end - self.spent
        )
        yield
        yield from self._pursue(rival, self.spent + _QUIET_SHARE * (end - self.spent))
        # A reply that is always the same, or a delta, is the mark of a threshold that hides small groups.
        if (
            (self.promise.delta or self._constant_when_small)
            and not self._found
            and not self._promising(end - self.spent)
        ):
            rival = rare_one_sided_outcome(self._neighbourhood, *audit, _QUIET_SHARE * (end - self.spent))
            yield
            yield from self._pursue(rival, end)

    def _pursue(self, rival: Rival | None, end: float) -> Steps:
        """Give a new rival waves of runs for as long as it raises a doubt."""
        if rival is None:
            return
        self._confirmations.append(rival)
        wave = (end - self.spent) / _PURSUING_WAVES
        while self.spent + rival.cost <= end and (not rival.trials or rival.doubt()):
            yield from self._wave(rival, min(wave, end - self.spent))

    def _promising(self, calls: float) -> bool:
        """Whether a rival is sure to break the claim within these calls, or has raised a clear doubt."""
        clear = any(doubt.clear for doubt in self._doubts().values())
        return clear or any(rival.outlook(calls, _SURE) > self.promise.claimed for rival in self._rivals)

    def _wave(self, rival: Rival, calls: float) -> Steps:
        try:
            rival.extend(calls)
        finally:  # The calls may run out within the wave, and the runs that were made still count.
            if rival.trials and rival not in self._rivals:
                self._rivals.append(rival)
        yield

    def _in_play(self) -> list[Rival]:
        return self._rivals

    def _limits(self) -> Iterator[str]:
        if study := self._search.largest_study:
            longest = max(self._rivals, key=lambda rival: rival.trials)
            yield longest.limit_on_rare_outcomes(study.paired_runs)
            rounds = self._neighbourhood.cost(study.candidate.pair) // 2
            yield from describe_left_out(study.learned.left_out, rounds)
        for doubt in self._doubts().values():
            if doubt.calls <= MAX_CALLS:
                yield f"unsettled, and perhaps chance: {doubt.evidence}"

    @property
    def _found(self) -> Rival | None:
        return next((rival for rival in self._rivals if rival.violated), None)

    def _vacuous(self) -> str | None:
        k = self._neighbourhood.rounds
        at_most = largest_certifiable(self.promise, self.spent // (2 * k), self._budget.total)
        if self._search.longest_played < k or at_most <= self.promise.claimed:
            return f"too few runs could last for all {k:,} rounds; allow more --calls"
        return None if self._depends else NO_DEPENDENCE

    @property
    def _depends(self) -> bool:
        """Whether any answer has been seen to depend on the query or the data."""
        return self._contrast_showed or any(each.lower_bound() > 0 for each in self._confirmations)

    def _neighbours_tried(self) -> str:
        return self._neighbourhood.summary({candidate.pair for candidate in self._search.times_entered})

    def _needs_search(self, calls: float) -> bool:
        """A rival that should break the claim within these calls puts the search off, but not for ever."""
        if self._found:
            return False
        overdue = self._searches_skipped >= _STAGES_WITHOUT_SEARCH
        return overdue or not any(rival.outlook(calls) > self.promise.claimed for rival in self._rivals)

    def _follow_promising_rivals(self, milestone: float) -> Steps:
        """Code at its claim often promises a violation by luck, so this stops once the promise fades."""
        start = self.spent
        for share in _CHECKPOINTS:
            if self._needs_search(_AHEAD * milestone):
                return
            yield from self._extend_rivals(start + share * (milestone - start), closing=False)

    def _leader(self, horizon: float) -> Candidate | None:
        """Drop all but the best few rivals, and give the candidate from which the very best came."""
        self._rivals.sort(key=lambda rival: rival.outlook(horizon), reverse=True)
        del self._rivals[_RIVALS_KEPT:]
        return self._origins[self._rivals[0]].candidate if self._rivals else None

    def _search_for_rivals(self, milestone: float) -> Steps:
        leader, pace = self._leader(_AHEAD * milestone), self._neighbourhood.pace
        far = leader is None or self._rivals[0].forecast(1.0) < pace.near * self.promise.claimed
        early = milestone <= _ALWAYS_WIDE * self._share
        search_share = pace.wide_search if far or early else pace.narrow_search
        studies = self._search.race(search_share * (milestone - self.spent), _AHEAD * milestone, leader)
        shares = [self._false_alarm_of(study, milestone, len(studies)) for study in studies]
        yield from self._first_waves(studies, milestone, shares)

    def _false_alarm_of(self, study: Study, milestone: float, finds: int) -> float:
        """Take a share of the false-alarm budget for one of a stage's finds. A likelier find gets more."""
        if self._likely(study) and milestone > _LIKELY_FROM * self._share:
            return self._budget.take(_LIKELY_SHARE)
        unlikely = study.learned.optimistic_forecast < _UNLIKELY * self.promise.claimed
        return self._false_alarm_for(milestone, finds * (_UNLIKELY_DIVISOR if unlikely else 1))

    def _likely(self, study: Study) -> bool:
        """Whether amplified samples point to a violation, which true neighbours will be slow to show."""
        learned = study.learned
        optimistic = (
            learned.distinguisher == learned.rare_event and learned.optimistic_forecast > self.promise.claimed
        )
        return study.candidate.records_changed > 1 and optimistic

    def _first_waves(self, studies: list[Study], milestone: float, false_alarms: list[float]) -> Steps:
        """Give each find a first few fresh runs, which make it a rival."""
        yield
        for study, false_alarm in zip(studies, false_alarms, strict=True):
            rival = self._rival_from(study, false_alarm)
            studied = study.paired_runs * rival.cost
            calls = max(_FIRST_WAVE_SHARE * (milestone - self.spent), _SMALLEST_WAVE * rival.cost)
            if self._likely(study):
                calls = min(milestone - self.spent, study.candidate.records_changed * studied)
            else:
                calls = min(calls, _FIRST_WAVE_STUDIES * studied)
            yield from self._wave(rival, calls)
            if rival.violated:
                return

    def _extend_rivals(self, milestone: float, *, closing: bool) -> Steps:
        """Give waves of runs to the rivals with the best prospects. What none can use is left unspent."""
        least_wave = (milestone - self.spent) / 8
        for caution in cycle((0.0,) if closing else _CAUTIONS):
            left, unsettled = milestone - self.spent, [rival for rival in self._rivals if not rival.settled]
            horizon = left if closing else _AHEAD * milestone
            rival = max(
                unsettled or self._rivals, key=lambda each: each.outlook(horizon, caution), default=None
            )
            if rival is None or self._found or left < rival.cost:
                return
            if not unsettled and (not closing or rival.trials >= _SHARP_TRIALS):
                return
            wave = max(_WAVE_GROWTH * rival.calls, min(least_wave, rival.calls), _SMALLEST_WAVE * rival.cost)
            rival.extend(min(wave, left))
            yield

    def _shrink(self, found: Rival) -> Steps:
        """Look for a simpler analyst and event. They are reported only if fresh runs confirm them too."""
        calls = _SHRINKING_SHARE * max(self.spent, self._share)
        telling_trials = self._neighbourhood.pace.telling_trials
        seed = self._call_budget.fresh_seed(Purpose.SEARCH)
        best = shrink(self._search, self._origins[found], found, calls, seed)
        yield
        if best:
            simpler = self._rival_from(best, self._budget.take(_LAST_SHARE))
            first_wave = min(telling_trials * simpler.cost, calls / 4)
            simpler.extend(first_wave)
            yield from self._confirm(simpler, max(CONFIRMING_AGAIN * found.calls, 4 * first_wave))
        if self.best is found and found.trials < telling_trials:
            found.extend(min((telling_trials - found.trials) * found.cost, calls / 4))

    def _rival_from(self, study: Study, false_alarm: float) -> Rival:
        found = self._neighbourhood, study.candidate.pair, self._search.for_true_neighbours(study)
        rival = Rival(*found, self._call_budget, self.promise, false_alarm, spare=self._budget)
        self._confirmations.append(rival)
        self._origins[rival] = study
        return rival
