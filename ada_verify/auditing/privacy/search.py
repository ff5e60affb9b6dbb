"""The search for the pair of neighbours and the event with the highest bound. It proves nothing.

Each stage is one round of successive halving:

1. A survey looks for the places where the mechanism changes its behaviour.
2. Known starting points, and mutants of the best pairs so far, each get a few runs: the first rung.
3. The best seven get more runs, and then the best two: the second and third rungs.

A rung ranks its candidates by three guesses in turn: a safe forecast of the bound, an optimistic one, and the
separation. This package's docstring explains these words.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest
from typing import Any, TypeVar

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.events.distinguishers import Distinguisher
from ada_verify.auditing.events.learn import Learned, learn
from ada_verify.auditing.events.normal_shift import NormalShift
from ada_verify.auditing.events.scorecards import centred
from ada_verify.auditing.privacy.jobs import pair_job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.promises import Promise
from ada_verify.stats.seeds import Purpose, Seed

T = TypeVar("T")

# This many candidates go on to the second rung.
_SEMI_FINALISTS = 7
# This many go on to the third rung, and are remembered for the next stage.
_FINALISTS = 2
# Each stage enters this many mutants of the best two candidates so far.
_MUTANTS = 10
# A pair whose leak would lie in a rare outcome gets this many times its share of a rung.
_RARE_OUTCOME_WEIGHT = 6
# A candidate's share of a rung grows as this power of its cost: a long one gets more calls but fewer runs.
_COST_EXPONENT = 0.85
# If the mechanism has a threshold, no program gets more runs than one with this many rounds would.
_LONG_PROGRAM = 6
# A rare event is also confirmed if its optimistic forecast is above this share of the claim.
_OPTIMISM_NEEDED = 0.8
# A candidate is also kept if its separation is this many times that of the best by forecast.
_CLEARER = 1.4
# A program's length lowers its forecast by at most this share.
_MOST_PENALTY = 0.2
# Amplification aims at an effect of this size, in epsilon or mu, from a mechanism exactly at its claim.
_AMPLIFIED_EFFECT = 1.25
# No event can be learned from fewer paired runs than this.
FEWEST_PAIRED_RUNS = 9
# A scorecard is centred on this many paired runs. The error in that loses about 1/200 of the divergence.
_PAIRED_RUNS_TO_CENTRE = 200
# A study makes at most this many calls. Its transcripts are all that an audit ever holds in memory.
_MOST_CALLS = 200_000
# A study has at most this many paired runs, however short they are.
MOST_PAIRED_RUNS = 40_000


@dataclass(frozen=True)
class Study:
    """What was learned from some paired runs of one candidate."""

    candidate: Candidate
    learned: Learned
    paired_runs: int


class PrivacySearch:
    def __init__(self, call_budget: CallBudget, neighbourhood: Neighbourhood[Any], promise: Promise) -> None:
        self._call_budget, self.neighbourhood, self.promise = call_budget, neighbourhood, promise
        self._rng = np.random.default_rng(call_budget.fresh_seed(Purpose.SEARCH))
        self._favourites: list[Candidate] = []
        self.times_entered: dict[Candidate, int] = {}
        # For each candidate, the sum of its optimistic forecasts weighted by paired runs, and those runs.
        self._optimistic_totals: dict[Candidate, tuple[float, int]] = {}
        self.records_changed = min(_useful_amplification(promise), neighbourhood.most_records_changed)
        self.longest_played = 0
        # The study with the most runs so far, and those that saw a statistic with normal noise shift.
        self.largest_study: Study | None = None
        self.normal_shifts: list[tuple[NormalShift, Candidate]] = []

    def race(self, calls: float, horizon: float, leader: Candidate | None) -> list[Study]:
        """The few finds that about `calls` calls turn up. Earlier winners join at the second rung."""
        start, pace = self._call_budget.charged, self.neighbourhood.pace
        self.neighbourhood.prepare_amplification(self._call_budget, self.records_changed)
        self.records_changed = min(self.records_changed, self.neighbourhood.most_records_changed)
        self.neighbourhood.survey(self._call_budget, pace.survey_share * calls)
        calls -= self._call_budget.charged - start
        seeded = list(dict.fromkeys([*filter(None, [leader]), *self._favourites]))
        ranked = self._rung(self._entrants(pace.rungs[0] * calls, seeded), pace.rungs[0] * calls, horizon)
        if not ranked:
            return []
        semi_finalists = _alternating([study.candidate for study in ranked], seeded)[:_SEMI_FINALISTS]
        ranked = self._rung(semi_finalists, pace.rungs[1] * calls, horizon) or ranked
        self._favourites = _with_the_clearest(ranked)
        finalists = list(self._favourites)
        if not self.neighbourhood.has_threshold or ranked[0].learned.forecast > self.promise.claimed:
            # Amplification moves exact values and the edge of bounded noise, so an event that rests on
            # one of those must be learned on true neighbours.
            finalists.append(Candidate(finalists[0].pair))
        return self._finds(self._rung(finalists, pace.rungs[2] * calls, horizon) or ranked)

    def final(self, calls: float, horizon: float, leader: Candidate | None) -> list[Study]:
        """Study the best candidates once more, so that their events are learned on more runs."""
        best = [*filter(None, [leader]), *self._favourites]
        ranked = self._rung(best or list(map(Candidate, self.neighbourhood.smallest_pairs())), calls, horizon)
        return self._finds(ranked) if ranked else []

    def _finds(self, ranked: list[Study]) -> list[Study]:
        """What to confirm: the safest event and, unless that already looks like a violation, rare ones."""
        safest, highest = max(ranked, key=self._safety), max(ranked, key=self._optimism)
        if safest.learned.forecast > self.promise.claimed:
            return [safest]
        doubtful = (
            [highest] if highest.learned.optimistic_forecast > _OPTIMISM_NEEDED * self.promise.claimed else []
        )
        if not self.neighbourhood.has_threshold:
            doubtful += _much_clearer(ranked, than=[safest])
        return list(dict.fromkeys([safest, *map(_with_its_rare_event, doubtful)]))

    def for_true_neighbours(self, study: Study) -> Distinguisher:
        """The study's distinguisher, made ready for a confirmation.

        A scorecard from amplified samples may be off by a constant on true neighbours, so it is centred anew.
        """
        found = study.learned.distinguisher
        if found.scorecard is None or study.candidate.records_changed == 1:
            return found
        size, seed = (
            min(study.paired_runs, _PAIRED_RUNS_TO_CENTRE),
            self._call_budget.fresh_seed(Purpose.SEARCH),
        )
        neighbours = Candidate(study.candidate.pair)
        job = pair_job(self.neighbourhood, neighbours, found.tally, size, seed, found.columns)
        (tally,) = self._call_budget.run([job])
        return replace(found, scorecard=centred(found.scorecard, tally[4:]))

    def study(
        self,
        candidates: Iterable[tuple[Candidate, int]],
        horizon: float,
        seed: Seed,
        enough: float = math.inf,
    ) -> list[Study]:
        """Play each candidate on its number of paired runs, and learn events for `horizon` more calls."""
        sized = list(candidates)
        jobs = []
        for candidate, paired_runs in sized:
            learner = partial(
                learn,
                gaps=self.neighbourhood.gaps(candidate.pair),
                promise=self.promise,
                horizon=max(horizon / self._cost(candidate), paired_runs),
                records_changed=candidate.records_changed,
                enough=enough,
                bits=self.neighbourhood.bits,
            )
            jobs.append(pair_job(self.neighbourhood, candidate, learner, paired_runs, seed))
        studies = []
        for (candidate, paired_runs), learned in zip(sized, self._call_budget.run(jobs), strict=True):
            self.longest_played = max(self.longest_played, self._cost(candidate) // 2)
            studies.append(Study(candidate, learned, paired_runs))
            if self.largest_study is None or paired_runs >= self.largest_study.paired_runs:
                self.largest_study = studies[-1]
            if learned.normal_shift:
                self.normal_shifts.append((learned.normal_shift, candidate))
        return studies

    def _entrants(self, calls: float, seeded: list[Candidate]) -> list[Candidate]:
        """As many candidates as the calls can study. Those that have been entered least often come first."""
        known = self.neighbourhood.starting_points(self.records_changed)
        known.sort(key=lambda candidate: self.times_entered.get(candidate, 0))
        parents = (seeded[:2] * _MUTANTS)[:_MUTANTS]
        mutants = [self.neighbourhood.mutate(parent, self._rng) for parent in parents]
        entrants: list[Candidate] = []
        for candidate in dict.fromkeys([*known, *mutants]):
            cost = self._cost(candidate)
            # No audit can pass until some program has played every round, so the first such program is let
            # in even if it can have only a few runs.
            first_to_finish = (
                cost == 2 * self.neighbourhood.rounds > 2 * self.longest_played
                and cost * FEWEST_PAIRED_RUNS <= 2 * calls
            )
            if cost * self.neighbourhood.pace.entrant_runs <= calls or first_to_finish:
                entrants.append(candidate)
                calls -= cost * self.neighbourhood.pace.entrant_runs
                self.times_entered[candidate] = self.times_entered.get(candidate, 0) + 1
        return entrants

    def _rung(self, entrants: list[Candidate], calls: float, horizon: float) -> list[Study]:
        """Share the calls among the entrants, and rank their studies."""
        if not (entrants := list(dict.fromkeys(entrants))):
            return []
        while len(entrants) > 1 and sum(map(self._cost, entrants)) * FEWEST_PAIRED_RUNS > 2 * calls:
            entrants.pop()
        if sum(map(self._cost, entrants)) * FEWEST_PAIRED_RUNS > 3 * calls:
            return []
        rare = self.neighbourhood.rare_outcome_pairs()
        rare += self.neighbourhood.edge_pairs() if self.promise.delta else []
        weights = [
            self._cost(each) ** _COST_EXPONENT * (_RARE_OUTCOME_WEIGHT if each.pair in rare else 1)
            for each in entrants
        ]
        shares = [min(calls * weight / sum(weights), _MOST_CALLS) for weight in weights]
        least_cost = (
            2 * min(self.neighbourhood.rounds, _LONG_PROGRAM) if self.neighbourhood.has_threshold else 1
        )
        sizes = [
            min(max(int(share / max(self._cost(each), least_cost)), FEWEST_PAIRED_RUNS), MOST_PAIRED_RUNS)
            for each, share in zip(entrants, shares, strict=True)
        ]
        # With the same seed for all, analysts that differ in nothing that matters tie, and the simplest wins.
        seed = self._call_budget.fresh_seed(Purpose.SEARCH)
        return self._ranked(self.study(zip(entrants, sizes, strict=True), horizon, seed))

    def _ranked(self, studies: list[Study]) -> list[Study]:
        """The studies from the best down. The rankings by the three guesses take turns to name the next."""
        for study in studies:
            total, paired_runs = self._optimistic_totals.get(study.candidate, (0.0, 0))
            self._optimistic_totals[study.candidate] = (
                total + study.paired_runs * max(study.learned.optimistic_forecast, 0),
                paired_runs + study.paired_runs,
            )
        by_optimism, by_safety = (
            sorted(studies, key=key, reverse=True) for key in (self._optimism, self._safety)
        )
        clearest = max(studies, key=lambda study: study.learned.separation)
        if by_safety[0].learned.forecast > self.promise.claimed:
            return _alternating(by_safety, by_optimism, [clearest])
        return _alternating(by_optimism, by_safety[:1], by_optimism[1:], [clearest])

    def _optimism(self, study: Study) -> tuple[bool, float]:
        """The optimistic forecast, averaged over all the studies of this candidate.

        While amplification is in use, amplified candidates rank first: other forecasts are mostly noise.
        """
        total, paired_runs = self._optimistic_totals[study.candidate]
        amplified = study.candidate.records_changed >= self.records_changed
        return amplified, total / paired_runs * (1 - self._length_penalty(study))

    def _safety(self, study: Study) -> float:
        """The safe forecast, less the penalty for length."""
        return study.learned.forecast - abs(study.learned.forecast) * self._length_penalty(study)

    def _length_penalty(self, study: Study) -> float:
        _, steps, details = self.neighbourhood.complexity(study.candidate.pair)
        return min(self.neighbourhood.pace.penalty_per_step * (steps + details / 2), _MOST_PENALTY)

    def _cost(self, candidate: Candidate) -> int:
        return self.neighbourhood.cost(candidate.pair)


def _with_its_rare_event(study: Study) -> Study:
    return replace(study, learned=replace(study.learned, distinguisher=study.learned.rare_event))


def _with_the_clearest(ranked: list[Study]) -> list[Candidate]:
    best = ranked[:_FINALISTS]
    return [study.candidate for study in (*best, *_much_clearer(ranked, than=best))]


def _much_clearer(studies: list[Study], *, than: list[Study]) -> list[Study]:
    """The study with the highest separation, if that is far above all those of `than`.

    A long program may tell the inputs apart best while it still has too few runs for a good forecast.
    """
    clearest = max(studies, key=lambda study: study.learned.separation)
    to_beat = _CLEARER * max(0, *(each.learned.separation for each in than))
    return [clearest] if clearest.learned.separation > to_beat else []


def _useful_amplification(promise: Promise) -> int:
    """How many records to change at once, so that a mechanism at its claim shows an effect of about 1."""
    effect = math.sqrt(2 * promise.claimed) if promise.quadratic else promise.claimed
    return int(max(1, _AMPLIFIED_EFFECT / max(effect, 1e-9)))


def _alternating(*rankings: list[T]) -> list[T]:
    """The first of each ranking, then the second of each, and so on, without repeats."""
    in_turn = chain.from_iterable(zip_longest(*rankings))
    return [each for each in dict.fromkeys(in_turn) if each is not None]
