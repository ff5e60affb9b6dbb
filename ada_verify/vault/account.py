"""The vault's balance, and its questions about means. The claim `vault-sound` is about this file.

Guesses, radii, stakes and shares are policy: the theorem holds for any that do not read the vault's rows,
so they are plain floats. Everything else is a formula of `bounds/vault.py`, evaluated exactly or rounded
against the analyst.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from ada_verify.bounds import vault as formulas
from ada_verify.bounds.compiled import compiled, rational
from ada_verify.game.contract import Values
from ada_verify.kernel.precision import working_precision

_cell_of = compiled(formulas.cell_of)
_lower_edge = compiled(formulas.lower_edge)
_upper_edge = compiled(formulas.upper_edge)
_cell_share = compiled(formulas.cell_share)
_chernoff_tail = compiled(formulas.chernoff_tail)
_log_gain = compiled(formulas.log_gain)
_bet_share = compiled(formulas.bet_share)
_rounded_down = compiled(formulas.rounded_down)
_closing_share = compiled(formulas.closing_share)

_BITS = 128
# A cell's radius is this share of the half-width that the balance alone would give an interval.
_RADIUS = 0.6
# The chance of a surprise is expected to fall as this power of the number of measurements.
_MISS_DECAY = 1.5
# No row may cost a bet more than this share of what it holds.
LARGEST_LOSS = 0.9
# Closing rounds the sum of the scores to a multiple of 1/this, which leaves a count as it is.
_GRID_PER_ROW = 2**20


class StatedInterval(NamedTuple):
    low: float
    high: float


@dataclass
class Account:
    """All that a vault of n rows remembers. None of it is secret.

    `balance` is at least ln(1/wealth). It starts at ln(1/beta), and each answer adds its surprise.
    `offset` is how far the vault's means have been found to lie above the open half's, and `ratio_offsets`
    holds the same for each metric that is measured by bets.
    """

    n: int
    balance: float
    offset: float = 0.0
    measured: int = 0
    missed: int = 0
    compared: int = 0
    shown: int = 0
    ratio_offsets: dict[str, float] = field(default_factory=dict)

    @classmethod
    def opened(cls, n: int, beta: float) -> "Account":
        return cls(n, _after_paying(0.0, rational(beta)))

    @property
    def miss_chance(self) -> float:
        """How likely the next measurement is thought to be a surprise."""
        return float((self.missed + 1) / (self.measured + 2) ** _MISS_DECAY)

    @property
    def show_chance(self) -> float:
        """How likely the next comparison is thought to be shown."""
        return (self.shown + 1) / (self.compared + 2)

    def part(self, share: fmpq) -> "Account":
        """An account with this share of the wealth, for one of the statements that are made at closing."""
        return replace(self, balance=_after_paying(self.balance, share))

    def settle(self, wins: Callable[[arb], bool], hit: float) -> bool:
        """Pay for a yes or a no. `wins` gets the wealth that a yes leaves; a false yes must be as rare."""
        with working_precision(_BITS):
            shown = wins(_wealth(self.balance) * rational(hit))
        self.balance = _after_paying(self.balance, _bet_share(answer=int(shown), hit=hit))
        return shown

    def count_comparison(self, shown: bool) -> bool:
        self.compared += 1
        self.shown += shown
        return shown

    def measure(self, open_score: float, scores: Values) -> StatedInterval:
        """All that is learnt from the vault's `scores` is the cell that holds their mean."""
        guess, radius = self.cells(open_score)
        return self._state(int(_cell_of(mean=exact_mean(scores), guess=guess, radius=radius)), guess, radius)

    def cells(self, open_score: float) -> tuple[float, float]:
        """The middle and the radius of the cell in which the vault's mean is expected."""
        guess = min(max(open_score + self.offset, 0.0), 1.0)
        variance = max(guess * (1 - guess), self.balance / self.n)
        return guess, _RADIUS * math.sqrt(2 * self.balance * variance / self.n)

    def next_half_width(self, open_score: float) -> float:
        """Half the width of the next interval, for a model with this open score that holds no surprise."""
        low, high = replace(self)._state(0, *self.cells(open_score))
        return (high - low) / 2

    def _state(self, cell: int, guess: float, radius: float) -> StatedInterval:
        self.balance = _after_paying(self.balance, _cell_share(cell=cell, miss=self.miss_chance))
        self.measured += 1
        if cell:
            self.missed += 1
            self.offset += (2 * cell - math.copysign(1, cell)) * radius
        lower, upper = (edge(cell=cell, guess=guess, radius=radius) for edge in (_lower_edge, _upper_edge))
        return stated_interval(self.n, lower, upper, self.balance)

    def better(
        self, open_differences: Values, new: Values, old: Values, margin: float, hit: float | None = None
    ) -> bool:
        """All that is learnt from the vault's scores is whether a bet on new - old > margin wins."""
        hit = self.show_chance if hit is None else hit
        square = (float(np.square(open_differences).sum()) + 1) / len(open_differences)
        best_stake = math.sqrt(2 * (self.balance - math.log(hit)) / (self.n * square))
        stake = min(best_stake, LARGEST_LOSS / (1 + abs(margin)))
        pairs, counts = np.unique(new + 1j * old, return_counts=True)

        def wins(wealth: arb) -> bool:
            winnings = arb(0)
            for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
                difference = rational(pair.real) - rational(pair.imag)
                winnings += count * _log_gain(difference=difference, margin=margin, stake=stake)
            # Arb's comparison is true only when it is certain.
            return bool((-winnings).exp() <= wealth)

        return self.count_comparison(self.settle(wins, hit))

    def close(self, finalists: Sequence[Values]) -> list[StatedInterval]:
        """Intervals around the exact means. The caller must ask nothing afterwards."""
        self.balance = _after_paying(self.balance, _closing_share(k=len(finalists)))
        grid = self.n * _GRID_PER_ROW
        return [
            stated_interval(
                self.n,
                _rounded_down(mean=mean, grid=grid),
                1 - _rounded_down(mean=1 - mean, grid=grid),
                self.balance,
            )
            for mean in map(exact_mean, finalists)
        ]


def exact_mean(scores: Values) -> fmpq:
    """Adds up 32 binary digits of every score at a time, so that nothing is rounded."""
    total, unit, rest = fmpq(0), fmpq(1, len(scores)), scores
    while rest.any():
        rest = rest * 2.0**32
        digits = rest.astype(np.int64)
        unit /= 2**32
        total += int(digits.sum()) * unit
        rest -= digits
    return total


def stated_interval(n: int, lower_edge: fmpq, upper_edge: fmpq, balance: float) -> StatedInterval:
    """What may be said of the truth, from a mean between these edges."""
    of_complement = _lower_end(n, 1 - upper_edge, balance)
    return StatedInterval(_lower_end(n, lower_edge, balance), min(math.nextafter(1 - of_complement, 2), 1.0))


def _lower_end(n: int, edge: fmpq, balance: float) -> float:
    """Floats find an end and a tilt, and Chernoff's bound checks them. An end of 0 needs no check."""
    mean = min(float(edge), 1 - 1e-12)
    if mean <= 0 or not (end := _end_at_divergence(mean, balance / n * (1 + 1e-9) + 1e-14)):
        return 0.0
    tilt = math.log(mean / (1 - mean)) - math.log(end / (1 - end))
    with working_precision(_BITS):
        return end if _chernoff_tail(n=n, edge=edge, end=end, tilt=tilt) <= _wealth(balance) else 0.0


def _end_at_divergence(mean: float, divergence: float) -> float:
    """The p below `mean` with kl(mean, p) = divergence, by Newton's method on log p, which stays below it."""
    entropy = -mean * math.log(mean) - (1 - mean) * math.log1p(-mean)
    end = max(math.exp(-(entropy + divergence) / mean), mean - math.sqrt(divergence / 2))
    while end > 1e-300:
        excess = -mean * math.log(end) - (1 - mean) * math.log1p(-end) - entropy - divergence
        if excess < 1e-10 * divergence + 1e-15:
            return end
        closer = end * math.exp(excess * (1 - end) / (mean - end))
        if closer <= end:
            return end
        end = closer
    return 0.0


def _wealth(balance: float) -> arb:
    return arb(-balance).exp()


def _after_paying(balance: float, share: fmpq) -> float:
    if not share:
        return math.inf
    with working_precision(_BITS):
        return math.nextafter(float((balance - arb(share).log()).upper()), math.inf)
