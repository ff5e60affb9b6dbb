"""Variants of a stability analyst: random ones from a seeded generator, and simpler ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np

from ada_verify.analysts.privacy.analyst import StabilityAnalyst, with_asks
from ada_verify.analysts.privacy.grammar import (
    HOSTILE_VALUES,
    Branch,
    Layout,
    Loop,
    Memory,
    Neighbours,
    PairQuery,
    Step,
    has_batch,
    nodes,
)
from ada_verify.analysts.privacy.starts import Landmarks, down, fitted, in_one_call, repeated
from ada_verify.game.rules import Game

T = TypeVar("T")

# A mutant may have at most this many steps, at any depth.
_MOST_NODES = 16


class AnalystMutator:
    def __init__(
        self,
        game: Game,
        landmarks: Landmarks,
        rng: np.random.Generator,
        *,
        hostile: bool,
        batches: bool = False,
    ) -> None:
        """`batches` says whether the mechanism has `answer_many`."""
        self._batches = batches
        self._game, self._landmarks, self._rng, self._hostile = game, landmarks, rng, hostile

    def mutate(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        changes: list[Callable[[StabilityAnalyst], StabilityAnalyst]] = [
            *[self._shift_levels] * 2,
            *[self._change_one_query] * 3,
            self._change_samples,
        ]
        if self._game.k > 1:
            changes += [self._insert, self._recount, self._split, self._branch]
        if self._batches:
            changes += [self._batch] * 2
        mutant = fitted(self._pick(changes)(analyst), self._game)
        return mutant if len(list(nodes(mutant.program))) <= _MOST_NODES else analyst

    def _shift_levels(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        shift = self._shift()
        return with_asks(analyst, lambda ask: replace(ask, level=self._on_grid(ask.level + shift)))

    def _change_one_query(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        old = self._pick(analyst.asks)
        new = self._varied(old)
        return with_asks(analyst, lambda ask: new if ask == old else ask)

    def _change_samples(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        game, old = self._game, analyst.neighbours
        positions = [
            int(self._rng.integers(game.public, game.n)),
            *(jump.position for jump in self._landmarks.jumps),
        ]
        options = [replace(old, position=position) for position in positions]
        if game.leaderboard:
            options += [replace(old, balance=round(self._rng.beta(0.4, 0.4), 2)) for _ in range(3)]
        else:
            options.append(replace(old, alike=not old.alike))
        return replace(analyst, neighbours=self._pick(options))

    def _insert(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        program, place = analyst.program, int(self._rng.integers(len(analyst.program) + 1))
        times = self._pick([1, self._count(), None if place == len(program) else 1])
        new = repeated(self._varied(self._pick(analyst.asks)), times=times)
        return replace(analyst, program=(*program[:place], *new, *program[place:]))

    def _recount(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        def recounted(step: Step) -> tuple[Step, ...]:
            body = step.body if isinstance(step, Loop) else (step,)
            return repeated(*body, times=self._pick([self._count(), None]))

        return self._with_one_step(analyst, recounted)

    def _split(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        def split(step: Step) -> tuple[Step, ...]:
            if not (isinstance(step, Loop) and len(step.body) == 1 and isinstance(step.body[0], PairQuery)):
                return step, self._varied(self._pick(analyst.asks))
            total = step.times or self._game.k
            early = self._pick([total - 1, max(total // 2, 1), 1])
            late = step.times and total - early
            return *repeated(*step.body, times=early), *repeated(self._varied(step.body[0]), times=late)

        return self._with_one_step(analyst, split)

    def _batch(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        """The analyst with one step, or else its whole program, sent in one call."""
        if self._rng.random() < 0.5:
            return replace(analyst, program=in_one_call(*analyst.program))
        return self._with_one_step(analyst, in_one_call)

    def _branch(self, analyst: StabilityAnalyst) -> StabilityAnalyst:
        old = self._pick(analyst.asks)
        memory: Memory = self._pick(get_args(Memory))
        above = 0.0 if memory == "change" else self._pick([0.5, round(old.level, 4)])
        branch = Branch(memory, above, self._varied(old), old)
        if analyst.length(2) == 1:
            return replace(analyst, program=(old, branch))
        return with_asks(analyst, lambda ask: branch if ask == old else ask)

    def _with_one_step(
        self, analyst: StabilityAnalyst, change: Callable[[Step], tuple[Step, ...]]
    ) -> StabilityAnalyst:
        program, place = analyst.program, int(self._rng.integers(len(analyst.program)))
        return replace(analyst, program=(*program[:place], *change(program[place]), *program[place + 1 :]))

    def _varied(self, ask: PairQuery) -> PairQuery:
        known = [0.0, 1.0, *self._landmarks.levels, *(jump.ask.level for jump in self._landmarks.jumps)]
        options = [
            *(replace(ask, level=self._on_grid(ask.level + self._shift())) for _ in range(4)),
            replace(ask, level=self._pick(known)),
            replace(ask, layout=self._pick(get_args(Layout))),
            down(ask),
        ]
        if not self._game.leaderboard:
            options.append(replace(ask, first=self._pick([0.0, 0.01, 0.5, 1.0])))
        if self._game.public:
            options += [replace(ask, public_level=self._on_grid(self._rng.random())) for _ in range(2)]
        if self._hostile:
            options += [replace(ask, first=self._pick(HOSTILE_VALUES)) for _ in range(2)]
        return self._pick(options)

    def _shift(self) -> float:
        low, _, high = self._landmarks.levels
        return float(self._rng.normal(0, max((high - low) / 3, 1 / self._game.n)))

    def _on_grid(self, level: float) -> float:
        """A level in [0, 1] with no more digits than the sample can tell apart."""
        return round(min(max(level, 0.0), 1.0), max(2, len(str(self._game.n - 1))))

    def _count(self) -> int:
        return round(float(self._game.k ** self._rng.random()))

    def _pick(self, options: Sequence[T]) -> T:
        return options[int(self._rng.integers(len(options)))]


def complexity(analyst: StabilityAnalyst, game: Game) -> tuple[int, int, int]:
    """A key that sorts simple analysts first: the rounds played, the steps written, and unusual details."""
    neighbours = analyst.neighbours
    details = [neighbours.position != game.n - 1, neighbours.alike, neighbours.balance != 0.5]
    details.append(has_batch(analyst.program))
    for ask in analyst.asks:
        details += [ask.layout != "step", ask.public_level is not None, ask.level != 0, ask.hostile]
        details += [ask.level not in (0, 0.5, 1), {ask.first, ask.second} != {0, 1}]
    return analyst.length(game.k), len(list(nodes(analyst.program))), sum(details)


def simpler_analysts(analyst: StabilityAnalyst, game: Game) -> list[StabilityAnalyst]:
    """Analysts that are one change simpler, the simplest first."""
    variants = dict.fromkeys(fitted(variant, game) for variant in _variants(analyst, game))
    ranked = sorted((complexity(variant, game), place, variant) for place, variant in enumerate(variants))
    return [variant for size, _, variant in ranked if size < complexity(analyst, game)]


def _variants(analyst: StabilityAnalyst, game: Game) -> Iterator[StabilityAnalyst]:
    program = analyst.program
    yield StabilityAnalyst(Neighbours(game.n - 1), repeated(PairQuery(), times=analyst.length(game.k)))
    for ask in analyst.asks[:3]:
        yield replace(analyst, program=(ask,))
        yield replace(analyst, program=repeated(ask, times=analyst.length(game.k)))
    for place, step in enumerate(program):
        for steps in _simpler_steps(step, game.k):
            if shorter := (*program[:place], *steps, *program[place + 1 :]):
                yield replace(analyst, program=shorter)
    yield with_asks(analyst, lambda ask: replace(ask, layout="step"))
    yield with_asks(analyst, lambda ask: replace(ask, public_level=None))
    yield with_asks(analyst, lambda ask: replace(ask, level=0.0, layout="step"))
    yield with_asks(analyst, lambda ask: replace(ask, level=round(2 * ask.level) / 2))
    yield with_asks(analyst, lambda ask: ask if {ask.first, ask.second} == {0, 1} else _plain_gap(ask))
    yield replace(analyst, neighbours=Neighbours(game.n - 1))
    yield replace(analyst, neighbours=Neighbours(analyst.neighbours.position))


def _plain_gap(ask: PairQuery) -> PairQuery:
    return replace(ask, first=1.0, second=0.0)


def _simpler_steps(step: Step, k: int) -> Iterator[tuple[Step, ...]]:
    yield ()
    if isinstance(step, Branch):
        yield from ((step.then,), (step.otherwise,))
    elif isinstance(step, Loop):
        times = step.times or -(-k // len(step.body))
        if step.op == "batch":
            yield repeated(*step.body, times=times)
        for fewer in dict.fromkeys([1, 2, times // 4, times // 2, 3 * times // 4, times - 1]):
            if 0 < fewer < times:
                yield (
                    (replace(step, times=fewer),) if step.op == "batch" else repeated(*step.body, times=fewer)
                )
        for place, inner in enumerate(step.body):
            for steps in _simpler_steps(inner, k):
                if body := (*step.body[:place], *steps, *step.body[place + 1 :]):
                    yield (replace(step, body=body),)
