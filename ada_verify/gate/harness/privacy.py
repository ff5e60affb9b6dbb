"""Experiments in which an analyst tries to tell two neighbouring samples apart."""

import math
from dataclasses import dataclass, replace

import numpy as np
from hypothesis import strategies as st

from ada_verify.analysts.privacy.analyst import StabilityAnalyst, with_asks
from ada_verify.analysts.privacy.grammar import Loop, Neighbours, PairQuery
from ada_verify.auditing.privacy.measurement import measure_divergence
from ada_verify.auditing.promises import Promise, PromiseName
from ada_verify.game.contract import Factory
from ada_verify.game.rules import Game
from ada_verify.gate.harness.experiments import Experiment, Reading
from ada_verify.strategies import stability_analysts


@dataclass(frozen=True)
class PrivacyCase:
    """An analyst with k queries, who knows two neighbouring samples of n. The first `public` are alike."""

    n: int
    k: int
    analyst: StabilityAnalyst
    public: int = 0

    def __str__(self) -> str:
        public = f", of which {self.public:,} are public" if self.public else ""
        return f"n = {self.n:,}{public}, k = {self.k:,}\n{self.analyst}"


@dataclass(frozen=True, kw_only=True)
class Divergence(Experiment):
    """What a test, learnt from real answers, shows on fresh pairs of runs.

    A better test might show more, so the interval has no upper end.
    """

    duel: PrivacyCase
    mechanism: Factory
    promise: Promise

    def guess(self, rng: np.random.Generator, runs: int) -> float:
        # The cautious figure, since the estimate from a rare event is wild.
        return self.read(rng, runs, false_alarm=0.5).low

    def read(self, rng: np.random.Generator, runs: int, false_alarm: float) -> Reading:
        duel, seed = self.duel, int(rng.integers(2**63))
        game = Game(duel.n, duel.k, duel.public)
        found = measure_divergence(
            self.mechanism,
            duel.analyst,
            game,
            self.promise,
            paired_runs=runs,
            seed=seed,
            false_alarm=false_alarm,
        )
        return Reading(max(found.estimate, found.lower_bound), found.lower_bound, math.inf)


def divergence(
    name: PromiseName, duel: PrivacyCase, mechanism: Factory, *, at_most: float, delta: float = 0.0
) -> Divergence:
    """The transcript's KL, epsilon or mu between the two samples."""
    promise = Promise(name, at_most, delta)
    quantity = f"the transcript's {promise.quantity}" + (f" at delta = {delta:g}" if delta else "")
    return Divergence(quantity=quantity, bound=at_most, duel=duel, mechanism=mechanism, promise=promise)


def duels(*sizes: tuple[int, int], public: int = 0) -> st.SearchStrategy[PrivacyCase]:
    """A generated analyst, in a game of one of these sizes (n, k)."""

    def of_size(n: int, k: int) -> st.SearchStrategy[PrivacyCase]:
        analysts = stability_analysts(n=n, k=k, public=public)
        return (analysts | analysts.map(_all_out)).map(lambda analyst: PrivacyCase(n, k, analyst, public))

    return st.one_of([of_size(n, k) for n, k in sizes])


def _all_out(analyst: StabilityAnalyst) -> StabilityAnalyst:
    """The same program, run for every round, with each query as far apart on the two records as it can be.

    A bound on composition is attained only by such analysts, and few free ones are.
    """

    def widened(ask: PairQuery) -> PairQuery:
        upward = float(ask.first) >= float(ask.second)
        return replace(ask, first=float(upward), second=float(not upward))

    program = with_asks(analyst, widened).program
    open_ended = isinstance(program[-1], Loop) and program[-1].times is None
    return replace(analyst, program=program if open_ended else (Loop(program),))


def plain_duels(n: int, k: int, *, level: float = 0.5, public: int = 0) -> list[PrivacyCase]:
    """Ask about the changed record again and again, which attains the composition bounds, or ask about
    it and its replacement in turn, which cancels any noise that two answers share."""
    up, down = PairQuery(1.0, 0.0, level), PairQuery(0.0, 1.0, level)
    return [
        PrivacyCase(n, k, StabilityAnalyst(Neighbours(n - 1), (Loop(body),)), public)
        for body in [(up,), (up, down)]
    ]
