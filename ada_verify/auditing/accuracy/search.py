"""The search for the attack with the largest error.

1. Scouting: a few runs show what the answers hold beside their first number, what part of their noise can
   be foreseen and, on a leaderboard, which orders of the rows and which malformed submissions score far from
   the truth. Each find adds attacks.
2. Those and the known attacks race by successive halving: the worse half is dropped, and the rest get twice
   the runs.
3. Hill climbing: the winner races its own mutants, until several generations bring no gain.
4. Shrinking: a simpler variant is taken for as long as one loses next to nothing.

A *shape* is an attack that the search starts from. Rivals play on the same seeds, so their difference is
measured more sharply than either. Every figure here is biased by selection: whoever uses the winner must
measure it again on other seeds.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ada_verify.analysts.accuracy import board_starts, named
from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import Ask, Probe
from ada_verify.analysts.accuracy.noise_survey import FEWEST_ROUNDS, NOISE_RUNS, shapes_cancelling
from ada_verify.analysts.accuracy.populations import OnLabels, Setting
from ada_verify.analysts.accuracy.runs import Tally, Trial
from ada_verify.analysts.accuracy.starts import known_shapes, shapes_ending_early, shapes_that_persist
from ada_verify.analysts.accuracy.survey import can_survey, survey_runs
from ada_verify.analysts.accuracy.variants import AttackMutator, simpler_attacks
from ada_verify.auditing.accuracy.jobs import noise_survey_job, play_trials, survey_job
from ada_verify.auditing.call_budget import CallBudget
from ada_verify.game.contract import Values
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.stats.seeds import Seed

# The opening race may spend this share of the budget.
_OPENING = 0.45
# Hill climbing ends when this share of the budget is spent, which leaves the rest for shrinking.
_IMPROVING = 0.85
# The race within one generation may spend this share of the budget.
_GENERATION = 0.1
# Each kind of scouting may spend this share of the budget.
_SCOUTING = 0.2
# Each generation has this many mutants.
_MUTANTS = 6
# Hill climbing gives up after this many generations without a gain.
_PATIENCE = 6
# A change to the best attack, and each part that it adds, must gain this share of the error.
_NEGLIGIBLE = 0.005
# Answers with this error are worthless, so the search stops there.
_USELESS_ERROR = 0.98
# Given alpha, the search stops at an attack whose error exceeds it in this share of the runs.
_RELIABLE = 0.9
# A race starts with at most this many runs of each attack.
_FIRST_RUNS = 8
# It ends at this many runs of each, which tell any two attacks apart that differ enough to matter.
_MOST_RUNS = 256
# A simpler variant is compared with the best attack on this many runs in turn, until it is seen to be worse.
_SHRINKING_RUNS = (1, 3, 12, 48)
# One run gives no standard error, so its margin of error is taken to be this share of the error.
_MARGIN_OF_ONE_RUN = 0.3
# One scouting run submits this many probes, which is about as many as a program can hold.
_PROBES_A_RUN = 96
# This many probes of each kind, those with the largest errors, are built into attacks.
_PROBES_KEPT = 3
# If an answer holds a more exact number than its first, this many starting attacks are also tried on that.
_SHAPES_REREAD = 10


@dataclass(frozen=True)
class Found:
    """The winner, its error during the search, and what the search spent."""

    attack: Attack
    error: float
    usage: Usage


def find_attack(
    call_budget: CallBudget,
    game: Game,
    *,
    calls: int,
    seed: Seed,
    alpha: float | None = None,
    population: Setting | None = None,
    hostile: bool = False,
    on_tally: Callable[[Attack, Tally], object] = lambda *_: None,
) -> Found:
    """The attack with the largest mean error, within `calls` answers or, if that is more, one run.

    Given `alpha`, it is the attack whose error most often exceeds that, and one that mostly does is enough.
    """
    search = _Search(call_budget, game, max(1, calls // game.k), seed, alpha, population, on_tally)
    best = search.open(hostile)
    if search.spent.answered:
        best = search.improve(best)
    if search.mean_error(best):  # With no error to keep, shrinking would leave an attack that tries nothing.
        best = search.shrink(best)
    return Found(best, search.mean_error(best), search.spent)


class _Search:
    def __init__(
        self,
        call_budget: CallBudget,
        game: Game,
        runs: int,
        seed: Seed,
        alpha: float | None,
        population: Setting | None,
        on_tally: Callable[[Attack, Tally], object],
    ) -> None:
        self._call_budget, self._game, self._budget, self._seed = call_budget, game, runs, seed
        self._alpha, self._population, self._on_tally = alpha, population, on_tally
        self._shapes = self._on_population(known_shapes(game))
        self._errors: dict[Attack, Values] = {}
        self._answered: set[Attack] = set()
        self.spent = Usage()

    def open(self, hostile: bool) -> Attack:
        """Race the known shapes, fitted to what one run shows of the mechanism."""
        (first,) = self._play([Trial(self._shapes[0], self._seed, range(1))])
        self._note(self._shapes[0], first)
        if first.usage.answered:
            fitted = self._on_population(_shapes_for(first, self._game))
            self._shapes = list(dict.fromkeys(fitted + self._shapes))
        scouted = self._on_population(list(self._scout(first, hostile)))
        self._shapes = list(dict.fromkeys([self._shapes[0], *scouted, *self._shapes]))
        allowed = _OPENING * self._budget + self.spent.runs - 1
        # A small budget is better spent on seeing each shape once than on anything that comes later.
        entrants = self._shapes[: max(1, self._budget - self.spent.runs)]
        runs = min(_FIRST_RUNS, max(1, int(_OPENING * self._budget / (3 * len(entrants)))))
        for start in range(0, len(entrants), 4):
            if not self._measure(entrants[start : start + 4], runs):
                return self._shapes[0]
            if enough := list(filter(self._suffices, entrants[start : start + 4])):
                return max(enough, key=self.mean_error if self._alpha is None else lambda each: -each.length)
        favourite, *rivals = self._race(entrants, runs, allowed)
        # If the race ran out of runs before it was decided, a rival that is well ahead is the better guess.
        return rivals[0] if rivals and self._beats(rivals[0], favourite, margins=1 / 3) else favourite

    def improve(self, best: Attack) -> Attack:
        rng = np.random.default_rng(self._seed).spawn(1)[0]
        mutator = AttackMutator(self._game, self._shapes, rng, keep_population=self._population is not None)
        allowed = _IMPROVING * self._budget
        runs = min(_FIRST_RUNS, max(2, self._budget // 150))
        stale = 0
        while stale < _PATIENCE and not self._suffices(best):
            drawn = dict.fromkeys(mutator.mutate(best) for _ in range(2 * _MUTANTS))
            rivals = [best, *[mutant for mutant in drawn if mutant not in self._errors][:_MUTANTS]]
            if not self._measure(rivals, runs, allowed):
                break
            winner = self._race(rivals, runs, min(allowed, self.spent.runs + _GENERATION * self._budget))[0]
            best, stale = winner, stale + 1 if winner == best else 0
        return best

    def shrink(self, best: Attack) -> Attack:
        """Take simpler variants for as long as one is shown to lose next to nothing."""
        while True:
            variants = simpler_attacks(best, keep_population=self._population is not None)
            simpler = next((variant for variant in variants if self._as_good(variant, best)), None)
            if simpler is None:
                return best
            best = simpler

    def mean_error(self, attack: Attack) -> float:
        return float(self._errors[attack].mean()) if attack in self._errors else 0.0

    def _scout(self, first: Tally, hostile: bool) -> Iterator[Attack]:
        game = self._game
        population = next((each.population for each in self._shapes if can_survey(each.population)), None)
        if first.says_more and population and survey_runs(game) <= 2 * _SCOUTING * self._budget:
            ((reads, usage),) = self._call_budget.run([survey_job(game, population, self._seed)])
            self.spent += usage
            for read in reads:
                if read.form == "mean":
                    yield from (board_starts.reading(read, shape) for shape in self._shapes[:_SHAPES_REREAD])
                else:
                    yield from board_starts.shapes_reading(read, game)
        if population and first.last_answered[0] >= FEWEST_ROUNDS and _SCOUTING * self._budget >= NOISE_RUNS:
            job = noise_survey_job(game, population, self._seed, batches=first.takes_batches)
            ((fits, usage),) = self._call_budget.run([job])
            self.spent += usage
            yield from (shape for fit in fits for shape in shapes_cancelling(fit, game))
        if not game.leaderboard:
            return
        rounds = int(first.last_answered[0]) or game.k
        # A pattern within four standard errors of the truth found no order, and would only dilute the race.
        found = self._furthest_off(board_starts.row_orders(game), rounds, min(0.2, 2 / math.sqrt(game.n)))
        if hostile:
            yield from board_starts.extreme_shapes(game)
            found = self._furthest_off(board_starts.malformed_submissions(game), rounds, 0.0) + found
        for probe in found:
            yield from board_starts.shapes_around(probe, game)

    def _furthest_off(self, probes: list[Probe], rounds: int, least: float) -> list[Probe]:
        """Submit each probe once, as far as the runs allow. Those with the largest errors above `least`."""
        size = min(_PROBES_A_RUN, rounds)
        runs = min(math.ceil(_SCOUTING * self._budget), (self._budget - self.spent.runs) // 2)
        batches = [probes[at : at + size] for at in range(0, len(probes), size)][:runs]
        population = self._population or OnLabels()
        trials = [Trial(Attack(population, tuple(map(Ask, each))), self._seed, range(1)) for each in batches]
        errors = {
            probe: error
            for batch, tally in zip(batches, self._play(trials), strict=True)
            for probe, error in zip(batch, tally.error_by_round[0], strict=False)
            if error > least
        }
        return sorted(errors, key=lambda probe: -min(errors[probe], _USELESS_ERROR))[:_PROBES_KEPT]

    def _play(self, trials: Sequence[Trial]) -> list[Tally]:
        tallies = play_trials(self._call_budget, self._game, trials) if trials else []
        for trial, tally in zip(trials, tallies, strict=True):
            self._on_tally(trial.attack, tally)
            self.spent += tally.usage
        return tallies

    def _race(self, entrants: Sequence[Attack], runs: int, allowed: float) -> list[Attack]:
        """Successive halving. Gives the winner, and then the rivals not yet shown to be worse, best first.

        The first entrant is the favourite, and only a clear gain displaces it.
        """
        favourite, *rivals = entrants
        while True:
            rivals.sort(key=lambda attack: -self._merits(attack)[:runs].mean())
            rivals = rivals[: (len(rivals) + 1) // 2]
            while rivals and runs > 1 and self._beats(rivals[0], favourite, margins=1):
                favourite = rivals.pop(0)
            rivals = [rival for rival in rivals if self._beats(rival, favourite, margins=-1)]
            if not rivals or runs >= _MOST_RUNS or not self._measure([favourite, *rivals], 2 * runs, allowed):
                return [favourite, *rivals]
            runs *= 2

    def _beats(self, rival: Attack, favourite: Attack, *, margins: float) -> bool:
        """Whether the rival is ahead by this many margins of error. At -1: whether it may still be ahead."""
        gain, margin = self._gain(rival, favourite)
        return gain - margins * margin > self._price(rival, favourite)

    def _as_good(self, variant: Attack, best: Attack) -> bool:
        shown = False
        for runs in _SHRINKING_RUNS:
            if not self._measure([best, variant], runs):
                break
            if variant not in self._answered:
                return False
            if self._alpha is not None and self._suffices(best):
                if not (self._errors[variant] > self._alpha).all():
                    return False
                shown = runs > 1
            else:
                gain, margin = self._gain(variant, best)
                tolerated = -self._price(best, variant)
                if gain + margin < tolerated or gain < -0.5 * self._merits(best).mean():
                    return False
                shown = gain - margin >= tolerated
            # Three runs can miss a variant that fails now and then, so see more while the budget lasts.
            if shown and runs > 3:
                break
        return shown

    def _suffices(self, attack: Attack) -> bool:
        if attack not in self._errors:
            return False
        if self._alpha is None:
            return self.mean_error(attack) >= _USELESS_ERROR
        return bool((self._errors[attack] > self._alpha).mean() >= _RELIABLE)

    def _merits(self, attack: Attack) -> Values:
        """Each run's error, with a bonus of 1 if it exceeds alpha."""
        errors = self._errors[attack]
        return errors if self._alpha is None else errors + (errors > self._alpha)

    def _price(self, attack: Attack, other: Attack) -> float:
        """The gain over `other` that makes `attack` worth having in its place."""
        return _NEGLIGIBLE * self.mean_error(other) * (1 + max(0, attack.length - other.length))

    def _differences(self, attack: Attack, other: Attack) -> Values:
        ours, theirs = self._merits(attack), self._merits(other)
        return ours[: len(theirs)] - theirs[: len(ours)]

    def _gain(self, attack: Attack, other: Attack) -> tuple[float, float]:
        """The difference in merit, and a rough margin of error. They only steer the search."""
        differences = self._differences(attack, other)
        runs = len(differences)
        if runs == 1:
            margin = _MARGIN_OF_ONE_RUN * max(self.mean_error(attack), self.mean_error(other))
        else:
            # The factor approximates the 97.5% quantile of Student's t, which is large when the runs are few.
            margin = (2 + 8 / (runs - 1) ** 2) * float(differences.std(ddof=1)) / math.sqrt(runs)
        return float(differences.mean()), margin

    def _measure(self, attacks: Sequence[Attack], runs: int, allowed: float = math.inf) -> bool:
        """Bring each attack up to this many runs, unless that would overspend."""
        trials = [
            Trial(attack, self._seed, range(played, runs))
            for attack in attacks
            if (played := len(self._errors.get(attack, ()))) < runs
        ]
        if self.spent.runs + sum(len(trial.runs) for trial in trials) > min(allowed, self._budget):
            return False
        for trial, tally in zip(trials, self._play(trials), strict=True):
            self._note(trial.attack, tally)
        return True

    def _note(self, attack: Attack, tally: Tally) -> None:
        self._errors[attack] = np.concatenate([self._errors.get(attack, ()), tally.errors])
        if tally.usage.answered:
            self._answered.add(attack)

    def _on_population(self, shapes: list[Attack]) -> list[Attack]:
        if self._population is None:
            return shapes
        moved = (shape.moved_to(self._population) for shape in shapes)
        return list(dict.fromkeys(filter(None, moved)))


def _shapes_for(run: Tally, game: Game) -> list[Attack]:
    """The shapes to try first on a mechanism that played this run. The first is the favourite."""
    last, answered = int(run.last_answered[0]), run.usage.answered
    if answered < last:
        return shapes_that_persist(game, min(game.k // 2, game.k - last + 8 * last // answered))
    if last < run.usage.calls:
        return shapes_ending_early(game, last)
    # If the largest error is hardly above that of the late rounds, there is no noise for a repeated vote to
    # gain from, and those rounds are better spent on learning.
    late_error = run.error_by_round[0, -max(1, game.k // 10) :].mean()
    return [named.weighted_majority(game)] if run.errors[0] < 1.1 * late_error else []
