"""The vault's questions about ratios of means, such as F1. The claim `vault-sound` is about this file.

Levels and stakes are policy, which `ratio_policy.py` chooses without reading the vault's rows.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from ada_verify.bounds import vault as formulas
from ada_verify.bounds.compiled import compiled, rational
from ada_verify.game.contract import Values
from ada_verify.vault.account import Account

_bet_factor = compiled(formulas.bet_factor)

_COLUMNS = ("good", "bad", "rival_good", "rival_bad")
# One operation on floats is off by less than this share of its result.
_ROUNDING = 2.0**-52
# A row's factor takes twelve roundings, so this many cover it with room to spare.
_ROUNDINGS_IN_A_FACTOR = 16
# A product of this many numbers between 1/2 and 1 cannot underflow.
_FACTORS_AT_ONCE = 512
# Closing halves the range of levels this many times.
_HALVINGS = 32
# Its search asks a bet to gain this much more on each unit, so that rounding cannot fail the check.
_SPARE_PER_UNIT = 1e-9


class Tallies(NamedTuple):
    """Two numbers in [0, 1] for each independent unit, which is a row, a group or a block of them.

    The metric is the mean of `good` over the mean of `good + bad`.
    """

    good: Values
    bad: Values

    @property
    def swapped(self) -> "Tallies":
        """The tallies of 1 minus the ratio."""
        return Tallies(self.bad, self.good)

    @property
    def ratio(self) -> float:
        """On these units. It is 0 if none of them counts."""
        good = float(self.good.sum())
        return good and good / (good + float(self.bad.sum()))


class Bet(NamedTuple):
    """A stake on a ratio being above a level, and one on a rival's being below its own."""

    stake: float
    level: float | fmpq
    rival_stake: float = 0.0
    rival_level: float | fmpq = 0.0


class PairedBets(NamedTuple):
    """The plan for showing that a ratio is above a rival's by more than `margin`.

    The rival's ratio is thought to be between the levels `low` and `high`. One bet rules out that it is
    higher, and one settles the matter if it is lower. Two more, at those levels, cover all that is between.
    """

    margin: fmpq
    low: fmpq
    high: fmpq
    stake_below: float
    stake_above: float
    stake: float
    rival_stake: float


def exceeds(account: Account, tallies: Tallies, bet: Bet, hit: float) -> bool:
    """Whether the ratio is shown to be above the bet's level. Nothing else is learnt from the tallies."""
    alone = Bet(bet.stake, bet.level)
    return account.settle(lambda wealth: wins(alone, tallies, tallies, wealth), hit)


def outranks(account: Account, new: Tallies, old: Tallies, plan: PairedBets, hit: float) -> bool:
    """Whether `new` is shown to be above `old` by more than the margin. That needs every bet to win."""
    bets = [Bet(plan.stake, end + plan.margin, plan.rival_stake, end) for end in (plan.low, plan.high)]
    bets.append(Bet(plan.stake_below, plan.low + plan.margin))
    if plan.high < 1:
        bets.append(Bet(0.0, 0.0, plan.stake_above, plan.high))
    shown = account.settle(lambda wealth: all(wins(bet, new, old, wealth) for bet in bets), hit)
    return account.count_comparison(shown)


def final_lower_end(account: Account, tallies: Tallies, stake: float) -> float:
    """The highest level at which this stake wins. The caller must ask this account nothing afterwards.

    Floats find the level, and the bet itself checks it. A level of 0 needs no check.
    """
    good, weights = stake * tallies.good, stake * (tallies.good + tallies.bad)
    won, lost, need = 0.0, min(1.0, 1 / stake), account.balance + _SPARE_PER_UNIT * len(good)
    for _ in range(_HALVINGS):
        level = (won + lost) / 2
        won, lost = (level, lost) if np.log1p(good - level * weights).sum() > need else (won, level)
    return won if won and exceeds(replace(account), tallies, Bet(stake, won), 1.0) else 0.0


def wins(bet: Bet, tallies: Tallies, rival: Tallies, wealth: arb) -> bool:
    """Whether the bet certainly multiplies what it holds by 1/wealth.

    The factor is linear in a unit's tallies, so the exact formula gives its slopes. Floats then give each
    unit's factor, less more than they can have rounded it by.
    """
    at_zero = dict.fromkeys(_COLUMNS, 0) | bet._asdict()
    base = _bet_factor(**at_zero)
    slopes = [float(_bet_factor(**at_zero | {name: 1}) - base) for name in _COLUMNS]
    rounding = _ROUNDINGS_IN_A_FACTOR * _ROUNDING * (float(base) + sum(map(abs, slopes)))
    factors = np.full(len(tallies.good), float(base) - rounding)
    for slope, column in zip(slopes, (*tallies, *rival), strict=True):
        if slope:
            factors += slope * column
    return bool(factors.min() > 0 and product_at_least(factors) * wealth >= 1)


def product_at_least(factors: Values) -> arb:
    """A lower bound on the product of positive floats. Powers of 2 are kept apart, so nothing overflows."""
    shrinking = 1 - len(factors) * rational(_ROUNDING)
    fractions, powers = np.frexp(factors)
    power = int(powers.sum(dtype=np.int64))
    while len(fractions) > 1:
        starts = np.arange(0, len(fractions), _FACTORS_AT_ONCE)
        fractions, powers = np.frexp(np.multiply.reduceat(fractions, starts))
        power += int(powers.sum(dtype=np.int64))
    return arb(float(fractions[0])) * arb(2) ** power * shrinking


def rounded(number: fmpq, towards: float) -> float:
    """The float nearest to a rational on the side of `towards`, which is plus or minus infinity."""
    nearest = int(number.p) / int(number.q)
    is_beyond = rational(nearest) >= number if towards > 0 else rational(nearest) <= number
    return nearest if is_beyond else math.nextafter(nearest, towards)
