"""Takes the noise off an answer, as far as a `Cancel` statement says that it can be foreseen."""

import math
from collections.abc import Callable, Generator
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np

from ada_verify.analysts.accuracy.grammar import (
    Batches,
    Cancel,
    GridNoise,
    KnownNoise,
    RepeatingNoise,
    SteadyNoise,
)
from ada_verify.game.contract import Query, Submission, Values
from ada_verify.game.loop import QueryBatch, Question, View
from ada_verify.game.outcomes import Outcome
from ada_verify.game.populations import Labels
from ada_verify.game.scoring import ScoringRule

# Asks some questions, and gives a number.
Asking: TypeAlias = Generator[Question, Outcome, float]
# Asks one batch, and gives a number for each question that was wanted.
AskingSeveral: TypeAlias = Generator[QueryBatch, Outcome, list[float]]
# Turns the answer to what was sent into the answer that was wanted.
_Reading: TypeAlias = Callable[[float], float]

# A query is moved up by this much, because a mechanism may clip an answer that its noise takes below 0.
_LIFT = 0.25
# It is first multiplied by this, so that it stays clear of 1 as well.
SHRINKAGE = 0.5
# A `Digits` query sums to less than this over the sample, but for a rare crowded cell.
_LARGEST_DIGITS_TOTAL = 8
# As a rule it sums to less than this. A narrower range makes a change in the noise likelier to be noticed.
_USUAL_DIGITS_TOTAL = 4
# A remainder starts this share of a grid's step below 0, so that rounding errors do not wrap a 0 around.
GRID_MARGIN = 1 / 16


class Rounds(Protocol):
    """What a canceller needs of the run that it serves."""

    @property
    def played(self) -> int: ...

    @property
    def spare(self) -> int:
        """How many rounds the present loop may still use."""

    def put(self, question: Question) -> Asking: ...

    def put_together(self, queries: list[Query]) -> AskingSeveral: ...


def grid_shrinkage(step: float, largest_mean: float) -> float:
    """The power of 2 that brings a query's mean on the sample below one step of the grid."""
    return min(SHRINKAGE, 2.0 ** math.floor(math.log2((1 - 2 * GRID_MARGIN) * step / largest_mean)))


def largest_digits_mean(n: int) -> float:
    return min(1.0, _LARGEST_DIGITS_TOTAL / n)


def with_scaled_weights(submission: Submission, factor: float, view: View) -> Submission:
    """The probabilities under which each label has `factor` times the weight in the score."""
    rule, population = view.game.scoring, view.population
    assert isinstance(population, Labels)
    return population.submission(rule.with_extra_loss(factor * _weights(submission, rule)), rule)


def can_scale_weights(rule: ScoringRule) -> bool:
    return rule.largest_extra_loss(1) > 0


def _weights(submission: Submission, rule: ScoringRule) -> Values:
    """How much more each prediction costs on a 1 than on a 0."""
    zeros = np.zeros(len(predictions := submission.predictions), dtype=np.int64)
    return rule.losses(predictions, zeros + 1) - rule.losses(predictions, zeros)


def _remainder(value: float, step: float, margin: float = GRID_MARGIN) -> float:
    """The value less a multiple of the step. It lies at most `margin` steps below 0."""
    return value - step * math.floor(value / step + margin) if math.isfinite(value / step) else math.nan


class Canceller:
    """Asks a question, with any further rounds that it takes to know that answer's noise."""

    def __init__(self, view: View, rounds: Rounds) -> None:
        self._view, self._rounds = view, rounds
        self._noise: KnownNoise | RepeatingNoise | SteadyNoise | None = None
        self._grid: GridNoise | None = None
        self._batches: Batches | None = None
        # The noise that has been measured: by its place in the cycle, or for steady noise by the round.
        self._measured: dict[int, float] = {}
        self._latest = self._first_score = math.nan

    def add(self, statement: Cancel) -> None:
        if isinstance(statement, GridNoise):
            self._grid = statement
        elif isinstance(statement, Batches):
            self._batches = statement
        else:
            self._noise, self._measured = statement, {}

    @property
    def has_batch(self) -> bool:
        """Whether the next rounds go in a batch. A lone round is left to `ask`."""
        return self._batches is not None and self._rounds.spare > 1

    def ask(self, question: Question, *, is_digits: bool) -> Asking:
        """The answer that the question would have had without noise, or NaN if that cannot be told."""
        noise = self._noise
        sent, reading = self._rescaled(question, is_digits=is_digits)
        if is_digits and isinstance(noise, SteadyNoise) and noise.on_demand:
            highest = _LIFT + SHRINKAGE * _USUAL_DIGITS_TOTAL / self._view.game.n
            return reading((yield from self._within(sent, _LIFT - noise.tolerance, highest)))
        return reading((yield from self._without_noise(sent)))

    def ask_together(self, next_question: Callable[[], Question], *, is_digits: bool) -> AskingSeveral:
        """As `ask`, for the questions that fill one batch. Measuring a draw takes one of its places."""
        assert self._batches
        start, is_exact = self._rounds.played, self._batches.noise in ("faint", "none")
        places = range(start, start + min(self._batches.size, self._rounds.spare))
        measuring: dict[int, int] = {}
        readings: dict[int, _Reading] = {}
        queries = []
        for place in places:
            draw = self._draw_in(place, start)
            if draw is not None and draw not in self._measured and draw not in measuring:
                measuring[draw], query = place, self._constant()
            elif is_exact:
                query, readings[place] = next_question(), float
            else:
                query, readings[place] = self._rescaled(next_question(), is_digits=is_digits)
            assert isinstance(query, Query)
            queries.append(query)
        answers = dict(zip(places, (yield from self._rounds.put_together(queries)), strict=False))
        noises = {draw: answers.get(place, math.nan) - _LIFT for draw, place in measuring.items()}
        self._measured |= {draw: noise for draw, noise in noises.items() if math.isfinite(noise)}
        return [
            reading(answers.get(place, math.nan) - self._noise_in(place, start))
            for place, reading in readings.items()
        ]

    def _draw_in(self, round_index: int, batch_start: int | None = None) -> int | None:
        """Which draw serves this round, if one must be measured. That of a batch has a negative number."""
        if batch_start is not None and self._batches and self._batches.noise == "shared":
            return -1 - batch_start
        return self._noise.draw_in(round_index) if isinstance(self._noise, RepeatingNoise) else None

    def _noise_in(self, round_index: int, batch_start: int | None = None) -> float:
        if (draw := self._draw_in(round_index, batch_start)) is not None:
            return self._measured.get(draw, math.nan)
        if not isinstance(self._noise, KnownNoise):
            return 0.0
        return self._noise.by_round[round_index] if round_index < len(self._noise.by_round) else math.nan

    def _rescaled(self, question: Question, *, is_digits: bool) -> tuple[Question, _Reading]:
        """What to send in the question's place, and how to turn its answer into that of the question."""
        step = self._grid and self._grid.step
        if not isinstance(question, Query):
            return self._within_a_step(question, step) if step else (question, float)
        largest = largest_digits_mean(self._view.game.n) if is_digits else 1
        shrinkage = grid_shrinkage(step, largest) if step else SHRINKAGE
        moved = Query(
            lambda records: _LIFT + shrinkage * question(records), _LIFT + shrinkage * question.true_value
        )
        return (
            moved,
            lambda answer: (_remainder(answer - _LIFT, step) if step else answer - _LIFT) / shrinkage,
        )

    def _within_a_step(self, submission: Submission, step: float) -> tuple[Submission, _Reading]:
        """Probabilities are moved toward 1/2, until no labels can change their score by a whole step."""
        rule, n = self._view.game.scoring, self._view.game.n
        if submission.rejected_by or not can_scale_weights(rule):
            return submission, partial(self._nearest_to_the_first, step)
        weights, zeros = _weights(submission, rule), np.zeros(n, dtype=np.int64)
        shrinkage = grid_shrinkage(step, float(np.abs(weights).mean()) or 1.0)
        sent = with_scaled_weights(submission, shrinkage, self._view)
        # The lowest score that each of the two submissions can have.
        lowest = rule.on_sample(submission.predictions, zeros) + float(weights.clip(max=0).mean())
        lowest_sent = rule.on_sample(sent.predictions, zeros) + shrinkage * float(weights.clip(max=0).mean())
        return sent, lambda score: lowest + _remainder(score - lowest_sent, step) / shrinkage

    def _nearest_to_the_first(self, step: float, score: float) -> float:
        """0s and 1s cannot be scaled, so the program must keep them within half a step of its first ones.

        The first score's own noise then shifts all the scores alike.
        """
        if math.isnan(self._first_score):
            self._first_score = score
        return self._first_score + _remainder(score - self._first_score, step, 1 / 2)

    def _without_noise(self, question: Question) -> Asking:
        rounds = self._rounds
        if isinstance(self._noise, SteadyNoise):
            return (yield from self._between_measurements(question, self._noise.tolerance))
        if isinstance(repeating := self._noise, RepeatingNoise):
            while repeating.draw_in(rounds.played) not in self._measured and rounds.spare > 1:
                yield from self._measure(repeating.draw_in)
        noise = self._noise_in(rounds.played)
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
