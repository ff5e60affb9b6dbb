"""The loop in which an analyst questions a mechanism, and the record of one run."""

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ada_verify.errors import InputError
from ada_verify.game.batches import ask_together, takes_batches
from ada_verify.game.contract import Factory, Query, Records, Submission, Values, read_only, states_intervals
from ada_verify.game.outcomes import Outcome, Raised, Usage, WholeAnswer, grouped, read_answer, read_exception
from ada_verify.game.populations import Population
from ada_verify.game.rules import ErrorRule, Game

# Keeps the mean and the variance of errors finite.
_LARGEST_ERROR = 1e100


@dataclass(frozen=True)
class Transcript:
    """Each round's outcome, beside the query's value on the population.

    Only the numbers that are judged are kept. `says_more` is whether any outcome held more than one, and
    `takes_batches` whether the mechanism has `answer_many`.
    """

    outcomes: tuple[Outcome, ...]
    true_values: Values
    states_intervals: bool = False
    says_more: bool = False
    takes_batches: bool = False

    @cached_property
    def answered(self) -> NDArray[np.bool_]:
        return np.array([isinstance(outcome, tuple) for outcome in self.outcomes], dtype=bool)

    @property
    def refused(self) -> int:
        return self.outcomes.count(None)

    @property
    def raised(self) -> list[Raised]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Raised)]

    @property
    def usage(self) -> Usage:
        raised = self.raised
        return Usage(1, int(self.answered.sum()), self.refused, len(raised), grouped(Counter(raised).items()))

    @cached_property
    def reported(self) -> Values:
        """Each answer's first number, and NaN where there was no answer."""
        return np.array([outcome[0] if isinstance(outcome, tuple) else np.nan for outcome in self.outcomes])

    def targets(self, rule: ErrorRule = "each") -> Values:
        """What each answer should have been. A query that got no answer does not count as the best so far."""
        if rule == "each":
            return self.true_values
        best = np.fmin if rule == "best-min" else np.fmax
        return best.accumulate(np.where(self.answered, self.true_values, np.nan))

    def errors(self, rule: ErrorRule = "each") -> Values:
        """Each round's error: 0 for a refusal or an exception, and 1 for a NaN or an infinity."""
        low, high = self._intervals() if self.states_intervals else (self.reported, self.reported)
        targets = self.targets(rule)
        distances = np.nan_to_num(np.maximum(low - targets, targets - high).clip(0), nan=1.0, posinf=1.0)
        return np.where(self.answered, np.minimum(distances, _LARGEST_ERROR), 0.0)

    def _intervals(self) -> Values:
        answers = [outcome if isinstance(outcome, tuple) else (np.nan,) * 3 for outcome in self.outcomes]
        if any(len(answer) < 3 for answer in answers):
            raise InputError("a mechanism with states_intervals must answer (value, low, high)")
        return np.reshape([answer[1:3] for answer in answers], (-1, 2)).T

    def largest_error(self, rule: ErrorRule = "each") -> float:
        return float(self.errors(rule).max(initial=0.0))


@dataclass(frozen=True)
class View:
    """All that an accuracy analyst knows at the start. The rest of the sample is not in it."""

    game: Game
    population: Population
    public_records: Records
    rng: np.random.Generator


@dataclass
class QueryBatch:
    """Queries for one call of `answer_many`. Each takes a round, and the loop fills in their `outcomes`."""

    queries: list[Query]
    outcomes: list[Outcome] = field(default_factory=list)


Question: TypeAlias = Query | Submission
# Yields each question, and is sent its outcome. After a batch it is sent None.
Questions: TypeAlias = Generator[Question | QueryBatch, Outcome, None]
Analyst: TypeAlias = Callable[[View], Questions]


def play(
    factory: Factory, population: Population, analyst: Analyst, game: Game, rng: np.random.Generator
) -> Transcript:
    """One run on a fresh sample. The sample, the analyst and the mechanism have independent randomness."""
    _keep_freed_memory()
    sample_rng, analyst_rng, mechanism_rng = rng.spawn(3)
    sample = population.draw(game.n, sample_rng)
    view = View(game, population, read_only(sample[: game.public].copy()), analyst_rng)
    return interact(factory(sample, mechanism_rng), analyst(view), game)


@cache
def _keep_freed_memory() -> None:
    """Makes a run on a large sample up to five times faster, by sparing it page faults in every round.

    glibc hands freed memory back to the system unless it has once freed a larger block: see the dynamic
    M_MMAP_THRESHOLD in mallopt(3). The block is never touched, so it takes up no memory.
    """
    np.empty(30_000_000, dtype=np.uint8)


def interact(mechanism: Any, questions: Questions, game: Game) -> Transcript:
    """Pass questions and outcomes back and forth until the analyst stops or k rounds are over."""
    reply = game.kind.reply_method(mechanism)
    outcomes: list[Outcome] = []
    true_values: list[float] = []
    outcome: Outcome = None
    says_more = False
    while len(outcomes) < game.k:
        try:
            question = questions.send(outcome)
        except StopIteration:
            break
        if isinstance(question, QueryBatch):
            queries, outcome = question.queries[: game.k - len(outcomes)], None
            question.outcomes = _batch_outcomes(mechanism, queries)
            true_values += [query.true_value for query in queries]
            outcomes += map(_as_judged, queries, question.outcomes)
            continue
        true_values.append(question.true_value)
        try:
            answer = reply(question.predictions if isinstance(question, Submission) else question)
        except Exception as error:
            outcome = read_exception(error)
        else:
            outcome = read_answer(answer)
        says_more = says_more or (type(outcome) is not tuple and _holds_more_than_a_number(outcome))
        outcomes.append(_as_judged(question, outcome))
        del question  # Its arrays are freed before the next one's are made.
    batches = not game.leaderboard and takes_batches(mechanism)
    return Transcript(tuple(outcomes), np.array(true_values), states_intervals(mechanism), says_more, batches)


def _batch_outcomes(mechanism: Any, queries: list[Query]) -> list[Outcome]:
    if isinstance(answers := ask_together(mechanism, queries), Exception):
        return [read_exception(answers)] * len(queries)
    return list(map(read_answer, answers))


def _holds_more_than_a_number(outcome: Outcome) -> bool:
    return len(outcome.leaves.values) > 1 if isinstance(outcome, WholeAnswer) else isinstance(outcome, Raised)


def _as_judged(question: Question, outcome: Outcome) -> Outcome:
    """An answer's value and interval, without the rest. A score that rejects a submission is a refusal."""
    if not isinstance(outcome, tuple):
        return outcome
    if isinstance(question, Submission) and question.rejected_by and question.rejected_by(outcome[0]):
        return None
    return outcome[:3]
