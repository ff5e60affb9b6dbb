"""The closing phase's checks for leaks that a race would overlook, because they lie in rare outcomes."""

from typing import Any

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.events.sightings import one_sided_outcome
from ada_verify.auditing.privacy.jobs import pair_job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.privacy.normal_noise import PILOT_RUNS, NormalRival, breaks_the_claim, normal_rival
from ada_verify.auditing.privacy.rival import Rival
from ada_verify.auditing.privacy.search import MOST_PAIRED_RUNS, PrivacySearch
from ada_verify.auditing.promises import Promise
from ada_verify.stats.budget import FalseAlarmBudget
from ada_verify.stats.seeds import Purpose

# This many of the statistics with the largest normal shifts are tried on true neighbours.
_SHIFTS_TRIED = 2
# That is done only if the calls would pay for this many times the runs of such a trial.
_ROOM_FOR_PILOTS = 3
# The watch for a one-sided outcome plays this many paired runs in each job.
_RUNS_AT_ONCE = 2000
# An outcome that the watch finds takes this share of the false-alarm budget that is left.
_SIGHTING_SHARE = 0.9


def too_little_normal_noise(
    search: PrivacySearch, call_budget: CallBudget, budget: FalseAlarmBudget, calls: float
) -> NormalRival | None:
    """A rival, with no runs yet, for the largest shift that the search saw in normal noise."""
    neighbourhood, promise = search.neighbourhood, search.promise
    for shift, candidate in sorted(search.normal_shifts, key=lambda each: -each[0].mu)[:_SHIFTS_TRIED]:
        affordable = _ROOM_FOR_PILOTS * PILOT_RUNS * neighbourhood.cost(candidate.pair) <= calls
        if affordable and breaks_the_claim(shift.mu, promise):
            found = normal_rival(neighbourhood, candidate.pair, shift.statistic, call_budget, promise, budget)
            if found:
                return found
    return None


def rare_one_sided_outcome(
    neighbourhood: Neighbourhood[Any],
    call_budget: CallBudget,
    promise: Promise,
    budget: FalseAlarmBudget,
    calls: float,
) -> Rival | None:
    """A rival, with no runs yet, for an outcome that only one input of the smallest pair gives.

    A key that a single row brings into the answer, with a chance far above delta, is the usual case.
    """
    for pair in neighbourhood.smallest_pairs()[:1]:
        left, played = min(int(calls / neighbourhood.cost(pair)), MOST_PAIRED_RUNS), 0
        while size := min(left - played, _RUNS_AT_ONCE):
            seed, played = call_budget.fresh_seed(Purpose.SEARCH), played + size
            (sighting,) = call_budget.run(
                [pair_job(neighbourhood, Candidate(pair), one_sided_outcome, size, seed)]
            )
            if sighting and sighting.tally[2] > promise.delta * played:
                rival = Rival(
                    neighbourhood,
                    pair,
                    sighting.distinguisher,
                    call_budget,
                    promise,
                    budget.take(_SIGHTING_SHARE),
                )
                rival.sighted = sighting.tally
                rival.sighted[0] += played - size
                return rival
    return None
