"""Takes the noise off an answer, as far as a `Cancel` statement says that it can be foreseen."""

import math
from collections.abc import Callable, Generator
from typing import Protocol, TypeAlias

import numpy as np

from ada_verify.analysts.accuracy.grammar import Cancel, GridNoise, KnownNoise, RepeatingNoise, SteadyNoise
from ada_verify.game.contract import Query
from ada_verify.game.loop import Question, View
from ada_verify.game.outcomes import Outcome
from ada_verify.game.populations import Labels

# Asks some questions, and gives a number.
Asking: TypeAlias = Generator[Question, Outcome, float]

# A query is moved up by this much, because a mechanism may clip an answer that its noise takes below 0.
_LIFT = 0.25
# It is first multiplied by this, so that it stays clear of 1 as well.
SHRINKAGE = 0.5
# A `Digits` query sums to less than this over the sample, but for a rare crowded cell.
_LARGEST_DIGITS_TOTAL = 8
# As a rule it sums to less than this. A narrower range makes a change in the noise likelier to be noticed.
_USUAL_DIGITS_TOTAL = 4
# A remainder starts this share of a grid's step below 0, so that rounding errors do not wrap a 0 around.
_GRID_MARGIN = 1 / 16


class Rounds(Protocol):
    """What a canceller needs of the run that it serves."""

    @property
    def played(self) -> int: ...

    @property
    def spare(self) -> int:
        """How many rounds the present loop may still use."""

    def put(self, question: Question) -> Asking: ...


def grid_shrinkage(step: float, largest_mean: float) -> float:
    """The power of 2 that brings a query's mean on the sample below one step of the grid."""
    return min(SHRINKAGE, 2.0 ** math.floor(math.log2((1 - 2 * _GRID_MARGIN) * step / largest_mean)))


def largest_digits_mean(n: int) -> float:
    return min(1.0, _LARGEST_DIGITS_TOTAL / n)


class Canceller:
    """Asks a question, with any further rounds that it takes to know that answer's noise."""

    def __init__(self, noise: Cancel, view: View, rounds: Rounds) -> None:
        self._noise, self._view, self._rounds = noise, view, rounds
        # The noise that has been measured: by its place in the cycle, or for steady noise by the round.
        self._measured: dict[int, float] = {}
        self._latest = math.nan

    def ask(self, question: Question, *, is_digits: bool) -> Asking:
        """The answer that the question would have had without noise, or NaN if that cannot be told."""
        noise = self._noise
        if not isinstance(question, Query):
            return (yield from self._without_noise(question))
        shrinkage = SHRINKAGE
        if isinstance(noise, GridNoise):
            shrinkage = grid_shrinkage(noise.step, largest_digits_mean(self._view.game.n) if is_digits else 1)
        moved = Query(
            lambda records: _LIFT + shrinkage * question(records), _LIFT + shrinkage * question.true_value
        )
        if is_digits and isinstance(noise, SteadyNoise) and noise.on_demand:
            highest = _LIFT + shrinkage * _USUAL_DIGITS_TOTAL / self._view.game.n
            answer = (yield from self._within(moved, _LIFT - noise.tolerance, highest)) - _LIFT
        else:
            answer = (yield from self._without_noise(moved)) - _LIFT
        if isinstance(noise, GridNoise) and math.isfinite(answer):
            answer -= noise.step * math.floor(answer / noise.step + _GRID_MARGIN)
        return answer / shrinkage

    def _without_noise(self, question: Question) -> Asking:
        rounds = self._rounds
        match self._noise:
            case KnownNoise(by_round):
                noise = by_round[rounds.played] if rounds.played < len(by_round) else math.nan
            case RepeatingNoise() as repeating:
                while repeating.draw_in(rounds.played) not in self._measured and rounds.spare > 1:
                    yield from self._measure(repeating.draw_in)
                noise = self._measured.get(repeating.draw_in(rounds.played), math.nan)
            case SteadyNoise(tolerance):
                return (yield from self._between_measurements(question, tolerance))
            case GridNoise():
                noise = 0.0
        return (yield from rounds.put(question)) - noise

    def _between_measurements(self, question: Question, tolerance: float) -> Asking:
        """One measurement serves both the question before it and the one after."""
        rounds = self._rounds
        if rounds.played - 1 not in self._measured and rounds.spare > 2:
            yield from self._measure(int)
        before = self._measured.pop(rounds.played - 1, math.nan)
        answer = yield from rounds.put(question)
        after = (yield from self._measure(int)) if rounds.spare > 0 else math.nan
        return answer - (before + after) / 2 if abs(after - before) <= tolerance else math.nan

    def _within(self, question: Question, lowest: float, highest: float) -> Asking:
        """An answer outside its possible range shows that the noise has changed, so it is measured again."""
        answer = yield from self._rounds.put(question)
        if not lowest <= answer - self._latest <= highest and self._rounds.spare > 0:
            self._latest = yield from self._measure(int)
        return answer - self._latest if lowest <= answer - self._latest <= highest else math.nan

    def _measure(self, key_of_round: Callable[[int], int]) -> Asking:
        """Spend a round on a constant, whose answer holds nothing but the noise."""
        key, constant = key_of_round(self._rounds.played), self._constant()
        noise = (yield from self._rounds.put(constant)) - constant.true_value
        if math.isfinite(noise):
            self._measured[key] = noise
        return noise

    def _constant(self) -> Question:
        """A constant's accuracy still depends on the labels. That shifts all later scores alike."""
        game, population = self._view.game, self._view.population
        if isinstance(population, Labels):
            return population.submission(game.scoring.predictions(np.full(game.n, 0.5)), game.scoring)
        return Query(lambda records: np.full(len(records), _LIFT), _LIFT)
