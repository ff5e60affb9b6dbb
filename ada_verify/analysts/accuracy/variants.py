"""Variants of an attack: random ones from a seeded generator, and simpler ones."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ada_verify.analysts.accuracy.attack import Attack, attack_if_valid
from ada_verify.analysts.accuracy.grammar import (
    MAX_CELLS,
    Ask,
    Block,
    Constant,
    Decode,
    Digits,
    Divide,
    Drop,
    Extreme,
    Feature,
    Fit,
    Flip,
    Grouped,
    If,
    Keep,
    Malformed,
    Pattern,
    Probe,
    Remember,
    Repeat,
    Statement,
    Vote,
    walk,
)
from ada_verify.analysts.accuracy.populations import OnCube, OnLabels, OnUniverse, Setting
from ada_verify.game.populations import MAX_POINTS
from ada_verify.game.rules import Game

# A program may grow to this many parts. Longer ones were no stronger, and are harder to read.
MAX_GROWN = 24
# A universe whose queries are tables may grow to this many points, as a round takes time in proportion.
MAX_GROWN_TABLE = 2**15
# This share of the mutations changes the population.
_POPULATION_SHARE = 0.15
# This share adds, replaces or drops a statement. The rest change one number in the program.
_RECOMBINING_SHARE = 0.2

_Item = TypeVar("_Item")


class AttackMutator:
    """Retunes one number of an attack or, less often, borrows a statement from another."""

    def __init__(
        self, game: Game, donors: Sequence[Attack], rng: np.random.Generator, *, keep_population: bool = False
    ) -> None:
        self._game, self._rng, self._keep_population = game, rng, keep_population
        self._borrowed = [
            part for donor in donors for part in walk(donor.program) if isinstance(part, Statement)
        ]

    def mutate(self, attack: Attack) -> Attack:
        """A different attack if a few tries find one, and else the same."""
        for _ in range(20):
            population, program = attack.population, attack.program
            draw = self._rng.random()
            if draw < _POPULATION_SHARE and not self._keep_population:
                population = self._retuned_population(attack)
            else:
                change = self._retuned if draw < 1 - _RECOMBINING_SHARE else self._recombined
                if programs := list(rewrites(program, change)):
                    program = self._pick(programs)
            mutant = attack_if_valid(population, program)
            if mutant and mutant != attack and program and mutant.length <= MAX_GROWN:
                return mutant
        return attack

    def _retuned_population(self, attack: Attack) -> Setting:
        match attack.population:
            case OnUniverse(size):
                tables = any(isinstance(part, Constant | Feature | Vote) for part in walk(attack.program))
                return OnUniverse(self._count(size, max(size, MAX_GROWN_TABLE) if tables else MAX_POINTS))
            case OnLabels():
                return OnLabels(self._pick(self._game.scoring.balances))
        return attack.population

    def _recombined(self, statement: Statement) -> Iterator[Block]:
        if self._borrowed:
            borrowed = self._pick(self._borrowed)
            yield self._pick([(borrowed,), (statement, borrowed), (borrowed, statement), ()])

    def _retuned(self, statement: Statement) -> Iterator[Block]:
        k = self._game.k
        match statement:
            case Ask(probe, on_public):
                yield from ((Ask(retuned, on_public),) for retuned in self._retuned_probes(probe))
                if self._game.public:
                    yield (Ask(probe, self._pick([None, 0, 1])),)
            case Repeat(_, times, leave):
                if leave:
                    yield (replace(statement, leave=self._count(leave, k)),)
                if times:
                    yield (replace(statement, times=self._count(times, k)),)
            case If(threshold=threshold):
                moved = threshold + self._rng.normal() * max(
                    abs(threshold) / 2, 0.25 / math.sqrt(self._game.n)
                )
                yield (replace(statement, threshold=_tidy(moved, -1, 1)),)
            case Remember():
                updates: list[Statement] = [Remember(), Remember(1), Remember(-1), Fit(), Fit(None)]
                yield (self._pick(updates),)
            case Fit(rate):
                yield (Fit(_tidy(self._scaled(rate or 0.5), 1e-4, 1)),)
            case Drop(deviations):
                yield (Drop(_tidy(deviations + self._rng.normal() / 2, 0.5, 10)),)
            case Divide(cells):
                yield (Divide(self._count(cells, MAX_CELLS)),)
            case Keep():
                yield (Keep(self._pick([1, 2, 3, 4, 6])),)

    def _retuned_probes(self, probe: Probe) -> Iterator[Probe]:
        match probe:
            case Constant():
                yield Constant(self._level())
            case Feature():
                yield Feature(self._level())
            case Vote(against, _, int(top)):
                yield Vote(against, top=self._count(top, self._game.k))
            case Vote(against, undecided):
                yield Vote(against, _tidy(self._scaled(undecided or 0.05), 0.001, 0.95))
                yield Vote(not against, undecided)
            case Flip(points):
                yield Flip(self._count(points, MAX_GROWN_TABLE))
            case Digits(cells, base):
                yield Digits(self._count(cells, 53), base)
                # The other variant has a new base, and as many digits as fit in the same precision.
                other = self._pick([2, 3, 4, 5, 8])
                yield Digits(min(53, max(1, int(cells * math.log(base, other)))), other)
            case Decode(rows, stake):
                yield Decode(self._count(rows, 53), stake)
            case Extreme(unit, rows):
                yield Extreme(min(max(unit * self._pick([0.5, 2]), 1e-9), 1e15), rows)
                yield Extreme(unit, self._count(rows, 53))
            case Pattern(cycle, width):
                place = self._pick(range(len(cycle)))
                yield Pattern(f"{cycle[:place]}{1 - int(cycle[place])}{cycle[place + 1 :]}", width)
                if width > 1:
                    yield Pattern(cycle, self._count(round(width), self._game.n))
            case Grouped(width, None):
                yield Grouped(self._count(width, self._game.n))
            case Malformed(fault, rows):
                retuned = Malformed(fault, self._count(rows, self._game.n))
                yield probe if retuned.is_one_prediction(self._game.n) else retuned

    def _level(self) -> float:
        """An end of the range, a point where rounding tips over, or any level."""
        return self._pick([0.0, 1.0, 0.5, 0.55, 0.505, round(self._rng.random(), 3)])

    def _scaled(self, value: float) -> float:
        return value * math.exp(self._rng.normal() * self._pick([0.15, 0.6]))

    def _count(self, value: int, most: int) -> int:
        scaled = round(self._scaled(value))
        return min(most, max(1, scaled if scaled != value else value + self._pick([-1, 1])))

    def _pick(self, items: Sequence[_Item]) -> _Item:
        return items[int(self._rng.integers(len(items)))]


def _tidy(value: float, low: float, high: float) -> float:
    """Three significant digits, so that the printed program is the program."""
    return min(high, max(low, float(f"{value:.3g}")))


def simpler_attacks(attack: Attack, *, keep_population: bool = False) -> Iterator[Attack]:
    """Each attack that is one step simpler, in a fixed order. Every chain of such steps ends."""
    programs = sorted(rewrites(attack.program, _simpler_statements), key=lambda program: len(repr(program)))
    candidates = [(attack.population, program) for program in dict.fromkeys(programs) if program]
    if not keep_population:
        candidates += [(population, attack.program) for population in _simpler_populations(attack.population)]
    yield from filter(None, (attack_if_valid(*candidate) for candidate in candidates))


def rewrites(block: Block, replacements: Callable[[Statement], Iterable[Block]]) -> Iterator[Block]:
    """Every program made by replacing one statement, at any depth, with one of its replacements."""
    for position, statement in enumerate(block):
        options = list(replacements(statement))
        if isinstance(statement, Repeat):
            options += [(replace(statement, body=body),) for body in rewrites(statement.body, replacements)]
        if isinstance(statement, If):
            options += [(replace(statement, then=then),) for then in rewrites(statement.then, replacements)]
            options += [
                (replace(statement, otherwise=b),) for b in rewrites(statement.otherwise, replacements)
            ]
        for option in options:
            yield (*block[:position], *option, *block[position + 1 :])


def _simpler_statements(statement: Statement) -> Iterator[Block]:
    yield ()
    match statement:
        case Repeat(body, times, leave):
            yield body
            if leave:
                yield (replace(statement, leave=0),)
            if times is not None:
                yield (replace(statement, times=None),)
        case If(then=then, otherwise=otherwise):
            yield from (then, otherwise)
        case Ask(probe, on_public):
            if on_public is not None:
                yield (Ask(probe),)
            yield from ((Ask(simpler, on_public),) for simpler in _simpler_probes(probe))
        case Fit():
            yield (Remember(),)
        case Keep(parts) if parts > 1:
            yield (Keep(),)


def _simpler_probes(probe: Probe) -> Iterator[Probe]:
    match probe:
        case Feature(mean):
            yield Constant(0.5) if mean == 0.5 else Feature()
        case Constant(level) if round(level, 2) != level:
            yield Constant(round(level, 2))
        case Vote(against, undecided, top) if undecided or top:
            yield Vote(against)
        case Vote():
            yield Feature()
        case Digits(cells) if cells > 1:
            yield Digits()


def _simpler_populations(population: Setting) -> Iterator[Setting]:
    match population:
        case OnCube(dimension, normal=True):
            yield OnCube(dimension)
        case OnLabels(balance) if balance != 0.5:
            yield OnLabels()
