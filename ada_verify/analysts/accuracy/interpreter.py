"""Runs a program as an analyst."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ada_verify.analysts.accuracy.cancelling import Asking, AskingSeveral, Canceller
from ada_verify.analysts.accuracy.cells import Cells
from ada_verify.analysts.accuracy.feedback import RowShares, meaning_of, row_groups
from ada_verify.analysts.accuracy.grammar import (
    Accuse,
    Adopt,
    Ask,
    Batches,
    Block,
    BoardProbe,
    Calibrated,
    Constant,
    Decode,
    Digits,
    Divide,
    Drop,
    Extreme,
    Feature,
    Fit,
    Flip,
    GridNoise,
    Grouped,
    If,
    Keep,
    Kept,
    KnownNoise,
    Malformed,
    Pattern,
    Probe,
    Read,
    Reading,
    Remember,
    Repeat,
    RepeatingNoise,
    Solve,
    SteadyNoise,
    Vote,
    Weighing,
)
from ada_verify.analysts.accuracy.scores import WILD, CubeScores, ListedScores, UniverseScores
from ada_verify.analysts.accuracy.submissions import LabelScores
from ada_verify.game.contract import Query
from ada_verify.game.cube import Cube
from ada_verify.game.loop import QueryBatch, Question, Questions, View
from ada_verify.game.outcomes import Outcome
from ada_verify.game.populations import Labels, Universe

# Comparisons allow this rounding error, so that 0.51 - 0.5 >= 0.01 holds in floating point as on paper.
_ROUNDING = 1e-12
# The fitted ratio of answers to true values adapts at this rate, and so reflects about the last 30 answers.
_TREND_RATE = 0.1


class Interpreter:
    """The state of one run. A reading that does not exist, before any answer or after a refusal, is NaN.

    Answers and true values are read as shares of rows that are right, whatever a leaderboard's score.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._scores = _blank_scores(view)
        self._share_right = view.game.scoring.share_right
        self._source: Read | None = None
        self._row_shares: RowShares | None = None
        self._rounds_left = view.game.k
        # The loops that are running leave this many rounds for later.
        self._reserved = 0
        self._canceller: Canceller | None = None
        self._question: Question | None = None
        self._public_excess: float | None = None
        self._score = self._answer = self._earlier_answer = self._excess = self._residual = math.nan
        self._slope = 1.0

    def run(self, block: Block) -> Questions:
        for statement in block:
            match statement:
                case Ask(probe):
                    self._question = None  # On a large sample, two would take too much memory.
                    self._question = self._question_of(statement)
                    if self._canceller and self._reserved:
                        is_digits = isinstance(probe, Digits)
                        answer = yield from self._canceller.ask(self._question, is_digits=is_digits)
                    else:
                        answer = self._number_in((yield self._question))
                        self._rounds_left -= 1
                    self._observe(self._question.true_value, answer)
                case Remember() | Fit() if self._row_shares and self._source:
                    assert isinstance(self._scores, LabelScores)
                    fit = isinstance(statement, Fit)
                    self._scores.learn_rows(self._row_shares, of_labels=self._source.of_labels, fit=fit)
                case Remember(weight):
                    amount = self._read(weight) if isinstance(weight, str) else weight
                    if not math.isnan(self._excess + amount):
                        self._scores.remember(amount)
                case If(then=then, otherwise=otherwise):
                    yield from self.run(then if self._holds(statement) else otherwise)
                case Keep(parts):
                    self._cells.keep(self._answer * self._view.game.n, parts)
                case Fit(rate):
                    if not math.isnan(self._excess):
                        self._scores.fit(self._excess, rate)
                case Adopt():
                    assert isinstance(self._scores, ListedScores)
                    self._scores.adopt()
                case Drop(deviations):
                    assert isinstance(self._scores, ListedScores)
                    self._scores.drop(deviations)
                case Accuse(threshold):
                    assert isinstance(self._scores, ListedScores)
                    if not math.isnan(self._excess):
                        overshoot = self._answer - min(max(self._answer, 0.0), 1.0)
                        self._scores.trace(self._excess - overshoot, threshold)
                case Divide(cells):
                    self._cells = Cells(self._universe, cells)
                case Solve():
                    assert isinstance(self._scores, LabelScores)
                    self._scores.solve(self._group_scores())
                case Read():
                    self._start_reading(statement)
                case Repeat():
                    yield from self._repeat(statement)
                case KnownNoise() | RepeatingNoise() | SteadyNoise() | GridNoise() | Batches():
                    self._canceller = self._canceller or Canceller(self._view, self)
                    self._canceller.add(statement)

    @property
    def played(self) -> int:
        return self._view.game.k - self._rounds_left

    @property
    def spare(self) -> int:
        return self._rounds_left - self._reserved

    def put(self, question: Question) -> Asking:
        """Spend a round, and give the number that came back."""
        outcome = yield question
        self._rounds_left -= 1
        return self._number_in(outcome)

    def put_together(self, queries: list[Query]) -> AskingSeveral:
        """Spend a round on each query, in one call, and give the numbers that came back."""
        yield (batch := QueryBatch(queries))
        self._rounds_left -= len(queries)
        return list(map(self._number_in, batch.outcomes))

    def _repeat(self, loop: Repeat) -> Questions:
        outer, self._reserved = self._reserved, max(self._reserved, loop.leave)
        for _ in range(loop.times or self._rounds_left):
            rounds_before = self._rounds_left
            if rounds_before <= loop.leave:
                break
            match loop.body:
                case (Ask() as ask, *rest) if loop.leave and self._canceller and self._canceller.has_batch:
                    yield from self._run_batch(self._canceller, ask, tuple(rest))
                case body:
                    yield from self.run(body)
            if self._rounds_left == rounds_before:
                break
        self._reserved = outer

    def _run_batch(self, canceller: Canceller, ask: Ask, rest: Block) -> Questions:
        """Several passes of a loop at once. All their queries are built before any answer is known."""
        waiting: list[tuple[Question, list[Callable[[], None]]]] = []

        def next_question() -> Question:
            question = self._question_of(ask)
            cells = [self._cells.set_aside()] if is_digits else []
            waiting.append((question, [self._scores.set_aside(), *cells]))
            return question

        is_digits = isinstance(ask.probe, Digits)
        answers = yield from canceller.ask_together(next_question, is_digits=is_digits)
        for (question, set_aside), answer in zip(waiting, answers, strict=True):
            for take_up in set_aside:
                take_up()
            self._question = question
            self._observe(question.true_value, answer)
            yield from self.run(rest)

    def _question_of(self, ask: Ask) -> Question:
        question = self._build(ask.probe)
        return question if ask.on_public is None else self._scores.on_public(question, ask.on_public)

    def _build(self, probe: Probe) -> Question:
        match probe:
            case Feature(mean):
                return self._scores.feature(self._view.rng.random() if mean is None else mean)
            case Vote(against, undecided, top):
                if isinstance(self._scores, CubeScores):
                    return self._scores.vote(against, top)
                return self._scores.vote(against, undecided)
            case Flip(points):
                assert isinstance(self._scores, ListedScores)
                return self._scores.flip(points)
            case Constant(level):
                return self._scores.constant(level)
            case Digits() | Kept():
                assert isinstance(self._scores, ListedScores)
                self._scores.forget_question()
                return (
                    self._cells.kept()
                    if isinstance(probe, Kept)
                    else self._cells.digits(probe.cells, probe.base)
                )
            case _:
                assert isinstance(self._scores, LabelScores)
                return self._submission(probe, self._scores)

    def _submission(self, probe: BoardProbe, scores: LabelScores) -> Question:
        match probe:
            case Weighing() | Decode():
                return scores.coded(probe)
            case Extreme():
                return scores.extreme(probe)
            case Calibrated():
                return scores.calibrated()
            case Pattern(cycle, width):
                return scores.pattern(cycle, width)
            case Grouped(width, period):
                return scores.grouped(width, period)
            case Malformed(fault, rows):
                return scores.malformed(fault, rows)

    def _start_reading(self, source: Read) -> None:
        self._source, self._row_shares = source, None
        if isinstance(self._scores, LabelScores):
            n, count = self._view.game.n, source.scored_groups
            self._scores.read_by_group(row_groups(source, count, n) if count else None, count)

    def _group_scores(self) -> list[float]:
        if not (self._source and self._source.scored_groups):
            return [self._score]
        # `share_right` is its own inverse, so it also turns shares back into scores.
        return list(map(self._share_right, self._row_shares.shares)) if self._row_shares else []

    def _number_in(self, outcome: Outcome) -> float:
        """The number that stands for the answer. What the outcome says of the rows is kept aside."""
        if self._source:
            n = self._view.game.n
            numbers = meaning_of(self._source, outcome, n)
            if self._source.form == "mean":
                return float(numbers[0])
            shares = np.where(np.abs(numbers) < WILD, numbers, np.nan)
            groups = row_groups(self._source, len(shares), n)
            self._row_shares = None if outcome is None else RowShares(groups, shares)
        return outcome[0] if isinstance(outcome, tuple) else math.nan

    def _observe(self, true_value: float, answer: float) -> None:
        self._public_excess = None
        if not math.isnan(self._answer):
            self._earlier_answer = self._answer
        self._score, truth = answer, self._share_right(true_value)
        self._answer = self._share_right(answer) if abs(answer) < WILD else math.nan
        self._excess = self._answer - truth
        if isinstance(self._scores, LabelScores):
            self._scores.note_excess(self._excess)
        self._residual = self._answer - self._slope * truth
        if not math.isnan(self._residual):
            self._slope += _TREND_RATE * self._residual * truth

    def _read(self, reading: Reading) -> float:
        if reading == "excess":
            return self._excess
        if reading == "residual":
            return self._residual
        if reading == "change":
            return self._answer - self._earlier_answer
        if self._question is None or not self._view.game.public:
            return math.nan
        if self._public_excess is None:
            public, truth = self._scores.public_mean(self._question), self._question.true_value
            self._public_excess = self._share_right(public) - self._share_right(truth)
        return self._public_excess

    def _holds(self, branch: If) -> bool:
        margin = self._read(branch.reading) - branch.threshold
        return margin >= -_ROUNDING if branch.relation == ">=" else margin <= _ROUNDING

    @property
    def _universe(self) -> Universe:
        assert isinstance(self._view.population, Universe)
        return self._view.population

    @cached_property
    def _cells(self) -> Cells:
        return Cells(self._universe, self._universe.size)


def _blank_scores(view: View) -> CubeScores | UniverseScores | LabelScores:
    match view.population:
        case Cube() as cube:
            return CubeScores(view, cube)
        case Labels() as labels:
            return LabelScores(view, labels)
        case Universe() as universe:
            return UniverseScores(view, universe)
    raise TypeError(f"no analyst can play on {view.population!r}")
