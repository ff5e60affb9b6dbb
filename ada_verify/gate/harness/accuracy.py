"""Experiments in which an analyst tries to make a mechanism's answers wrong."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from hypothesis import strategies as st

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.grammar import Ask, Feature, Repeat
from ada_verify.analysts.accuracy.named import NAMED_ATTACKS
from ada_verify.analysts.accuracy.populations import OnCube, OnUniverse
from ada_verify.analysts.accuracy.runs import transcripts
from ada_verify.errors import InputError
from ada_verify.game.contract import Factory, Query, Records, Values, states_intervals
from ada_verify.game.loop import Transcript
from ada_verify.game.rules import ErrorRule, Game
from ada_verify.gate.harness.experiments import Draw, Mean, Quantile
from ada_verify.strategies import accuracy_analysts


@dataclass(frozen=True)
class Run:
    sample: Records
    queries: list[Query]
    transcript: Transcript

    def gap(self, round_: int) -> float:
        """That round's query: its mean on the sample minus its mean on the population."""
        query = self.queries[round_]
        return float(query(self.sample).mean()) - query.true_value


class _Witness:
    """Stands between the two players, and keeps what a transcript leaves out."""

    def __init__(self, factory: Factory, training: int) -> None:
        self._factory, self._training = factory, training
        self.queries: list[Query] = []

    def __call__(self, records: Records, rng: np.random.Generator) -> "_Witness":
        self.sample = records[self._training :]
        mechanism = self._factory(self.sample, rng)
        self._answer, self.states_intervals = mechanism.answer, states_intervals(mechanism)
        return self

    def answer(self, query: Query) -> object:
        self.queries.append(query)
        return self._answer(query)


@dataclass(frozen=True)
class AccuracyCase:
    """An analyst with k queries against a sample of n. It may have `training` further records of its own."""

    n: int
    k: int
    analyst: Attack
    training: int = 0
    error: ErrorRule = "each"

    def __str__(self) -> str:
        own = f", and the analyst has {self.training:,} public records of its own" if self.training else ""
        return f"n = {self.n:,}, k = {self.k:,}{own}\n{self.analyst}"

    @cached_property
    def _game(self) -> Game:
        return Game(self.n + self.training, self.k, self.training)

    def play(self, mechanism: Factory, rng: np.random.Generator) -> Run:
        witness = _Witness(mechanism, self.training)
        (transcript,) = transcripts(self.analyst, witness, self._game, runs=1, rng=rng)
        # Exceptions and refusals count as no error, so a mechanism that crashed or kept silent would pass.
        if (usage := transcript.usage).raised:
            raise RuntimeError(f"the mechanism raised {usage.commonest_exception}")
        if usage.refused and not usage.answered:
            raise RuntimeError("the mechanism refused every query")
        return Run(witness.sample, witness.queries, transcript)

    def draws(self, mechanism: Factory, statistic: Callable[[Run], float]) -> Draw:
        def draw(rng: np.random.Generator, runs: int) -> Values:
            return np.array([statistic(self.play(mechanism, rng)) for _ in range(runs)])

        return draw

    def largest_errors(self, mechanism: Factory) -> Draw:
        """Errors are cut off at 1, since a confidence bound needs a range. That can only lower them."""
        return self.draws(mechanism, lambda run: min(run.transcript.largest_error(self.error), 1.0))


def last_gap(run: Run) -> float:
    return run.gap(-1) if run.queries else 0.0


def worst_gap(run: Run) -> float:
    """The gap of the query whose answer was furthest off, negated if that answer was too low."""
    if not run.queries:
        return 0.0
    excess = run.transcript.reported - run.transcript.true_values
    worst = int(np.abs(excess).argmax())
    return float(np.sign(excess[worst])) * run.gap(worst)


def mean_error(contest: AccuracyCase, mechanism: Factory, *, at_most: float) -> Mean:
    return Mean(quantity="E[largest error]", draw=contest.largest_errors(mechanism), bound=at_most)


def likely_error(contest: AccuracyCase, mechanism: Factory, *, beta: float, at_most: float) -> Quantile:
    """P[largest error > at_most] <= beta."""
    quantity = f"the largest error in {100 * (1 - beta):.3g}% of runs"
    return Quantile(quantity=quantity, draw=contest.largest_errors(mechanism), beta=beta, bound=at_most)


def mean_gap(
    contest: AccuracyCase, mechanism: Factory, gap: Callable[[Run], float], *, at_most: float
) -> Mean:
    draw = contest.draws(mechanism, gap)
    return Mean(quantity="E[q(sample) - q(population)]", draw=draw, within=(-1, 1), bound=at_most)


def contests(*sizes: tuple[int, int], error: ErrorRule = "each") -> st.SearchStrategy[AccuracyCase]:
    """A generated analyst, in a game of one of these sizes (n, k)."""
    return st.one_of([_contests(n, k, error) for n, k in sizes])


@cache
def _contests(n: int, k: int, error: ErrorRule) -> st.SearchStrategy[AccuracyCase]:
    return accuracy_analysts(n=n, k=k, error=error).map(
        lambda analyst: AccuracyCase(n, k, analyst, error=error)
    )


def fixed_contests(*sizes: tuple[int, int]) -> st.SearchStrategy[AccuracyCase]:
    """An analyst whose queries do not depend on any answer."""

    def contest(size: tuple[int, int], points: int | None, means: list[float | None]) -> AccuracyCase:
        n, k = size
        population = OnCube(k) if points is None else OnUniverse(points)
        return AccuracyCase(n, k, Attack(population, (Repeat(tuple(Ask(Feature(mean)) for mean in means)),)))

    means = st.lists(st.sampled_from([0.5, None, 0.1, 0.55]), min_size=1, max_size=2)
    return st.builds(contest, st.sampled_from(sizes), st.none() | st.integers(2, 500), means)


def named_contest(name: str, n: int, k: int, error: ErrorRule = "each") -> AccuracyCase:
    """A named attack. One that needs a training set gets one as large as the sample."""
    training = n if name in ("feature-selection", "memorisation") else 0
    return AccuracyCase(
        n, k, NAMED_ATTACKS[name](Game(n + training, k, training, error=error)), training, error
    )


def named_contests(n: int, k: int) -> list[AccuracyCase]:
    """Every named attack, apart from those that need a leaderboard."""
    found = []
    for name in NAMED_ATTACKS:
        with suppress(InputError):
            found.append(named_contest(name, n, k))
    return found
