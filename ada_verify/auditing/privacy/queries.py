"""Neighbouring samples of opaque records, which an analyst questions for up to k rounds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from ada_verify.analysts.privacy.analyst import StabilityAnalyst
from ada_verify.analysts.privacy.grammar import Neighbours, PairQuery, has_batch
from ada_verify.analysts.privacy.printing import program_lines, sample_lines
from ada_verify.analysts.privacy.runs import play
from ada_verify.analysts.privacy.script import Script
from ada_verify.analysts.privacy.starts import (
    Landmarks,
    fitted,
    known_shapes,
    repeated,
    shapes_at_jumps,
    shapes_for_a_threshold,
    shapes_with_batches,
    single_queries,
)
from ada_verify.analysts.privacy.variants import AnalystMutator, complexity, simpler_analysts
from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.events.distinguishers import Distinguisher
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood
from ada_verify.auditing.privacy.survey import locate_threshold, survey, survey_runs
from ada_verify.auditing.schedule import scale
from ada_verify.game.batches import takes_batches
from ada_verify.game.contract import Factory, read_only
from ada_verify.game.outcomes import Usage
from ada_verify.game.rules import Game
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.seeds import Seed

# A survey is repeated once it can have this many times the runs of the last one.
_SURVEY_GROWTH = 2.8
# Once a survey with this many runs at each point has found a threshold, no further survey is made.
_RUNS_TO_LOCATE = 100
# A threshold is gradual if its noise spreads it over more than this share of the levels.
_GRADUAL = 0.25
# A gradual threshold is located from a few levels alone, until this many calls have been allowed for that.
_CALLS_TO_LOCATE = 5000
# New levels replace the old ones only if one has moved by this share of their span.
_LEAST_MOVE = 0.1
# Amplification changes at most one in this many of the protected records.
_AMPLIFIED_ONE_IN = 8


@dataclass(frozen=True)
class StabilityEvidence:
    analyst: StabilityAnalyst
    distinguisher: Distinguisher
    kind: Literal["stability"] = "stability"


class QueryNeighbourhood(Neighbourhood[StabilityAnalyst]):
    def __init__(self, game: Game, *, hostile: bool = False, bits: bool = False) -> None:
        self._game, self._hostile, self.bits = game, hostile, bits
        self.rounds, self.scale = game.k, scale(game)
        self._landmarks, self._surveyed_with = Landmarks(), 0
        # Whether the mechanism has `answer_many`. The first survey finds that out.
        self._takes_batches: bool | None = False if game.leaderboard else None
        # Whether the threshold is gradual, and the calls that were allowed when it was last located.
        self._gradual, self._located_with = False, 0.0

    def require_neighbours(self, pair: StabilityAnalyst) -> None:
        pair.require_fit(self._game)

    def play(
        self,
        factory: Factory,
        candidate: Candidate,
        runs: int,
        seed: Seed,
        columns: Sequence[LeafKey] | None = None,
    ) -> Transcripts:
        return play(
            factory, Script(candidate.pair, self._game, candidate.records_changed), runs, seed, columns
        )

    def cost(self, pair: StabilityAnalyst) -> int:
        return 2 * pair.length(self._game.k)

    def starting_points(self, records_changed: int) -> list[Candidate]:
        shapes = known_shapes(self._game, self._landmarks, hostile=self._hostile)
        if self._takes_batches:
            shapes[1:1] = shapes_with_batches(self._game, self._landmarks, hostile=self._hostile)
        at_jumps = shapes_at_jumps(self._game, self._landmarks)
        return [*map(Candidate, at_jumps), *(_amplified(shape, records_changed) for shape in shapes)]

    def mutate(self, parent: Candidate, rng: np.random.Generator) -> Candidate:
        mutator = AnalystMutator(
            self._game, self._landmarks, rng, hostile=self._hostile, batches=bool(self._takes_batches)
        )
        return _amplified(mutator.mutate(parent.pair), parent.records_changed)

    def complexity(self, pair: StabilityAnalyst) -> tuple[int, int, int]:
        return complexity(pair, self._game)

    def simpler(self, pair: StabilityAnalyst) -> list[StabilityAnalyst]:
        return simpler_analysts(pair, self._game)

    def describe(self, pair: StabilityAnalyst) -> tuple[str, str]:
        samples = sample_lines(pair.neighbours, self._game)
        return "\n".join(samples), "\n".join(program_lines(pair.neighbours, pair.program, self._game))

    def summary(self, tried: Collection[StabilityAnalyst]) -> str:
        game, positions = self._game, len({pair.neighbours.position for pair in tried})
        change = game.kind.change
        scanned = ", and a scan of all positions" if self._surveyed_with else ""
        untried = "an added or removed record"
        if game.neighbours == "add-remove":
            change, untried = "one record removed", "a replaced record"
        if any(has_batch(pair.program) for pair in tried):
            scanned += "; some sent batches"
        elif self._takes_batches:
            untried += ", batches"
        untried += ", --hostile queries" * (not self._hostile) + ", --bits" * (not self.bits)
        return (
            f"samples of {game.n:,} with {change}: {len(tried):,} analyst{'s' * (len(tried) != 1)} "
            f"at {positions:,} position{'s' * (positions != 1)}{scanned}\nnot tried: {untried}"
        )

    def contrasts(self) -> list[tuple[Candidate, Candidate]]:
        def asking(level: float, times: int | None, balance: float = 0.5) -> Candidate:
            ask = PairQuery(float(level > 0), float(level > 0), level)
            neighbours = Neighbours(self._game.n - 1, balance=balance)
            analyst = fitted(StabilityAnalyst(neighbours, repeated(ask, times=times)), self._game)
            return Candidate(analyst, 1 if level else self.most_records_changed)

        found = [(asking(level, times), asking(0, times, 0.1)) for times in (1, None) for level in (1, 0.5)]
        return list(dict.fromkeys(found))

    def evidence(self, pair: StabilityAnalyst, distinguisher: Distinguisher) -> StabilityEvidence:
        return StabilityEvidence(pair, distinguisher)

    def survey(self, call_budget: CallBudget, calls: float) -> None:
        if self._takes_batches is None:
            (self._takes_batches,) = call_budget.run([Job(partial(_has_answer_many, self._game.n), 0, None)])
        old = self._landmarks
        due = self._located_with < _CALLS_TO_LOCATE and calls >= _SURVEY_GROWTH * self._located_with
        if due and (curve := locate_threshold(call_budget, self._game, calls / 2)):
            self._located_with = calls
            self._gradual = curve.threshold and curve.levels[2] - curve.levels[0] > _GRADUAL
            self._landmarks = replace(curve, jumps=old.jumps) if self._gradual else old
        runs = survey_runs(self._game, calls)
        placed = self._landmarks.threshold and self._surveyed_with >= _RUNS_TO_LOCATE / (
            4 if self._gradual else 1
        )
        if runs and runs >= _SURVEY_GROWTH ** (1 + self._gradual) * self._surveyed_with and not placed:
            new = survey(call_budget, self._game, runs)
            # Levels that have hardly moved are kept, so that what is known about their analysts still counts.
            moved = max(abs(now - before) for now, before in zip(new.levels, old.levels, strict=True))
            if self._gradual:
                new = replace(self._landmarks, jumps=new.jumps)
            elif moved <= _LEAST_MOVE * (old.levels[2] - old.levels[0]):
                new = replace(new, levels=old.levels)
            self._landmarks, self._surveyed_with = new, runs

    @property
    def most_records_changed(self) -> int:
        return max(1, (self._game.n - self._game.public) // _AMPLIFIED_ONE_IN)

    @property
    def has_threshold(self) -> bool:
        return self._landmarks.threshold

    def rare_outcome_pairs(self) -> list[StabilityAnalyst]:
        return shapes_for_a_threshold(self._game, self._landmarks)

    def edge_pairs(self) -> list[StabilityAnalyst]:
        return self.smallest_pairs()

    def smallest_pairs(self) -> list[StabilityAnalyst]:
        return list(single_queries(self._game))

    def gaps(self, pair: StabilityAnalyst) -> list[float]:
        return [ask.gap for ask in pair.asks]


def _has_answer_many(n: int, factory: Factory) -> tuple[bool, Usage]:
    return takes_batches(factory(read_only(np.arange(n)), np.random.default_rng(0))), Usage(runs=1)


def _amplified(analyst: StabilityAnalyst, records_changed: int) -> Candidate:
    """A hostile query shows its fault on one record, so it is never amplified."""
    return Candidate(analyst, 1 if any(ask.hostile for ask in analyst.asks) else records_changed)
