"""Which bets to make about a ratio. Only the open half and earlier answers decide, so no proof needs this."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ada_verify.bounds.compiled import rational
from ada_verify.game.contract import Values
from ada_verify.vault.account import LARGEST_LOSS, Account, StatedInterval
from ada_verify.vault.ratios import Bet, PairedBets, Tallies, exceeds, final_lower_end, rounded

# The first bet allows the vault to fall short of the guess by this many standard errors for each unit of
# sqrt(2 balance). That is 1.5 standard errors in a new vault, and more as surprises come to matter more.
_SLACK = 0.62
# After a lost bet, the next is this many slacks further out. Each later step is twice the one before.
_FIRST_STEP = 1.2
# A bet that follows a lost one is given this share.
_STEP_HIT = 0.75
# Once a bet has won, the last step is halved until it is no longer than this many slacks.
_LONGEST_GAP = 2.0
# A lost bet shows on which side of a value the vault lies. The other end starts this many slacks beyond it.
_CUSHION = 0.25
# That bet is nearly sure to win, and is given this share.
_SURE_HIT = 0.95
# A comparison allows a ratio to lie this many standard errors from the open half's, on top of a bet's reach.
_ROOM = 4.5


@dataclass(frozen=True)
class Outlook:
    """What the open half says about a ratio in a vault of n units.

    `weight` is the mean of good + bad, and `square` the mean of its square. `variance` is that of
    good - ratio (good + bad). `fall` and `rise` are the usual sizes of its moves down and up, which are large
    if much of the variance comes from a few rows.
    """

    n: int
    opened: int
    ratio: float
    weight: float
    square: float
    variance: float
    fall: float
    rise: float

    @classmethod
    def of(cls, tallies: Tallies, n: int) -> "Outlook":
        weights, ratio, opened = tallies.good + tallies.bad, tallies.ratio, len(tallies.good)
        moves = tallies.good - ratio * weights
        squares = np.square(moves)
        spread = float(squares.sum())
        fall, rise = (float(squares @ (sign * moves).clip(0)) / (spread or 1) for sign in (-1, 1))
        weight, square = max(float(weights.mean()), 1 / opened**2), float(weights @ weights) / opened
        return cls(n, opened, ratio, weight, square, spread / opened, fall, rise)

    @property
    def swapped(self) -> "Outlook":
        return replace(self, ratio=1 - self.ratio, fall=self.rise, rise=self.fall)

    def variance_at(self, guess: float) -> float:
        """If the ratio is really `guess`. A little is added, since the open half may show no spread."""
        unseen = self.square * guess * (1 - guess) + 1 / self.opened
        moved = min(
            self.variance + self.square * (guess - self.ratio) ** 2, self.square * guess * (1 - guess)
        )
        return max(self.variance, moved) + unseen / self.opened

    def error_at(self, guess: float) -> float:
        """The standard error of the vault's ratio, or more if the open half is the smaller."""
        return math.sqrt(self.variance_at(guess) * (1 / self.n + 1 / self.opened) / 2) / self.weight

    def bet_at(self, guess: float, need: float) -> Bet:
        """The bet with the highest level that gains the factor exp(need) if the vault's ratio is `guess`."""
        variance = self.variance_at(guess)
        # Variance that the open half does not show is put down to rows that lose all they can.
        seen = self.variance / variance
        fall = max(min(seen * self.fall + (1 - seen) * guess, guess), 1 / self.n)
        # Large falls hurt a product more than their variance says, as in Bennett's inequality.
        stake = 1 / (math.sqrt(self.n * variance / (2 * need)) + fall * 2 / 3)
        stake = min(stake, LARGEST_LOSS / max(guess, 1 / self.n))
        drag = variance * (-math.log1p(-stake * fall) - stake * fall) / fall**2
        return Bet(stake, guess - (need / self.n + drag) / (stake * self.weight))


class _End(NamedTuple):
    """A stated lower end. The vault's own ratio seems to be above `won`, and below `lost` if a bet lost."""

    level: float
    won: float
    lost: float | None


def measure_ratio(
    account: Account, outlook: Outlook, guess: float, tallies: Tallies
) -> tuple[StatedInterval, float]:
    """An interval, from bets that step outwards from the guess until they win, and a better guess."""
    slack, hit = _slack(account, outlook, guess), 1 - account.miss_chance / 2

    def lower(start: float, hit: float) -> _End:
        return _lower_end(account, outlook, tallies, start, hit)

    def upper(start: float, hit: float) -> _End:
        return _lower_end(account, outlook.swapped, tallies.swapped, 1 - start, hit)

    low = lower(guess - slack, hit)
    if low.lost is not None:
        high, guess = upper(low.lost + _CUSHION * slack, _SURE_HIT), (low.won + low.lost) / 2
    elif (high := upper(guess + slack, hit)).lost is not None:
        guess = 1 - (high.won + high.lost) / 2
        low = max(low, lower(1 - high.lost - _CUSHION * slack, _SURE_HIT), key=lambda end: end.level)
    account.measured += 1
    account.missed += low.lost is not None or high.lost is not None
    return _interval(low.level, high.level), guess


def next_half_width(account: Account, outlook: Outlook, guess: float) -> float:
    """Of the interval that `measure_ratio` would state if its first two bets won."""
    slack, cost = _slack(account, outlook, guess), -math.log(1 - account.miss_chance / 2)
    low = outlook.bet_at(_within_unit(guess - slack), account.balance + cost).level
    high = outlook.swapped.bet_at(_within_unit(1 - guess - slack), account.balance + 2 * cost).level
    return (1 - _within_unit(high) - _within_unit(low)) / 2


def final_interval(account: Account, outlook: Outlook, guess: float, tallies: Tallies) -> StatedInterval:
    """An interval around the vault's own ratio. The caller must ask this account nothing afterwards."""
    half = account.part(fmpq(1, 2))
    return _interval(
        final_lower_end(half, tallies, outlook.bet_at(guess, half.balance).stake),
        final_lower_end(half, tallies.swapped, outlook.swapped.bet_at(1 - guess, half.balance).stake),
    )


def open_differences(new: Tallies, old: Tallies) -> Values:
    """For each unit, its part in the difference of the ratios. Their mean is that difference."""

    def influence(tallies: Tallies) -> Values:
        weights = tallies.good + tallies.bad
        return tallies.ratio + (tallies.good - tallies.ratio * weights) / (float(weights.mean()) or 1)

    return influence(new) - influence(old)


def paired_stake(new: Outlook, old: Outlook, differences: Values, margin: float, need: float) -> float:
    """The stake on the difference of two ratios. Each ratio's own stake is this over its weight."""
    square = (float(np.square(differences - margin).sum()) + 1 / new.weight) / len(differences)
    best = math.sqrt(2 * need / (new.n * square))
    return min(best, LARGEST_LOSS * min(new.weight, old.weight) / (1 + max(margin, 0)))


def plan_comparison(
    new: Outlook, old: Outlook, differences: Values, margin: float, need: float
) -> PairedBets:
    below = new.bet_at(_within_unit(new.ratio - _ROOM * new.error_at(new.ratio)), need)
    above = old.swapped.bet_at(_within_unit(1 - old.ratio - _ROOM * old.error_at(old.ratio)), need)
    exact = rational(margin)
    least, most = max(fmpq(0), -exact), min(fmpq(1), 1 - exact)
    high = min(max(1 - rational(above.level), least), most)
    low = min(max(rational(below.level) - exact, least), high)
    stake = paired_stake(new, old, differences, margin, need)
    return PairedBets(
        exact,
        low,
        high,
        stake_below=LARGEST_LOSS / max(float(low + exact), LARGEST_LOSS / below.stake),
        stake_above=LARGEST_LOSS / max(float(1 - high), LARGEST_LOSS / above.stake),
        stake=stake / new.weight,
        rival_stake=stake / old.weight,
    )


def _slack(account: Account, outlook: Outlook, guess: float) -> float:
    return _SLACK * math.sqrt(2 * account.balance) * outlook.error_at(guess)


def _lower_end(account: Account, outlook: Outlook, tallies: Tallies, start: float, hit: float) -> _End:
    def level_shown(guess: float, hit: float) -> float | None:
        """A level of 0 needs no bet."""
        bet = outlook.bet_at(guess, account.balance - math.log(hit))
        if bet.level <= 0:
            return 0.0
        return float(bet.level) if exceeds(account, tallies, bet, hit) else None

    guess, lost, step = _within_unit(start), None, 0.0
    while (level := level_shown(guess, hit)) is None:
        step = max(2 * step, _FIRST_STEP * _slack(account, outlook, guess))
        guess, lost, hit = _within_unit(guess - step), guess, _STEP_HIT
    while lost is not None and lost - guess > _LONGEST_GAP * _slack(account, outlook, guess):
        middle = (guess + lost) / 2
        if (higher := level_shown(middle, 1 / 2)) is None:
            lost = middle
        else:
            guess, level = middle, max(level, higher)
    return _End(level, guess, lost)


def _interval(low: float, low_of_swapped: float) -> StatedInterval:
    return StatedInterval(low, rounded(1 - rational(low_of_swapped), math.inf))


def _within_unit(number: float | fmpq) -> float:
    return min(max(float(number), 0.0), 1.0)
