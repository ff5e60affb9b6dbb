"""Puts a scored model to an account: by cells if its scores are like coin tosses, and otherwise by bets."""

import math
from collections.abc import Sequence
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

from flint import fmpq

from ada_verify.game.contract import Values
from ada_verify.vault import ratio_policy
from ada_verify.vault.account import LARGEST_LOSS, Account, StatedInterval
from ada_verify.vault.ratio_policy import Outlook
from ada_verify.vault.ratios import Tallies, outranks

# Cells assume the variance of a coin. For scores with less than this share of it, bets are narrower.
_COIN_LIKE = 0.8
# The screen turns a comparison away if the open half gives it less than this chance of being shown.
_LEAST_CHANCE = 0.05
# A comparison that passes the screen with less than this chance is a long shot.
_LONG_SHOT = 0.35
# However likely a comparison is, a no keeps the rest of this share.
_LARGEST_SHARE = 0.9
# With several finalists, closing spends this share of the wealth on comparing them with each other.
_COMPARING_SHARE = fmpq(1, 10)


class Halves(NamedTuple):
    """A model's tallies on each half, on a scale from 0 to 1.

    `kind` names the metric and the slice, and `guess` is the metric on the open half. If the metric
    `is_mean`, good + bad is 1 for every unit, so the ratio is just the mean of `good`.
    """

    kind: str
    is_mean: bool
    guess: float
    open: Tallies
    vault: Tallies

    @classmethod
    def of_scores(cls, opened: Values, kept: Values, kind: str = "score") -> "Halves":
        return cls(kind, True, float(opened.mean()), Tallies(opened, 1 - opened), Tallies(kept, 1 - kept))

    @property
    def suits_cells(self) -> bool:
        return self.is_mean and float(self.open.good.var()) >= _COIN_LIKE * self.guess * (1 - self.guess)

    @property
    def outlook(self) -> Outlook:
        return Outlook.of(self.open, len(self.vault.good))

    def expected(self, account: Account) -> float:
        """The vault's ratio, as the open half and the earlier surprises predict it."""
        return min(max(self.guess + account.ratio_offsets.get(self.kind, 0.0), 0.0), 1.0)


def measure(account: Account, model: Halves) -> StatedInterval:
    if model.suits_cells:
        return account.measure(model.guess, model.vault.good)
    stated, guess = ratio_policy.measure_ratio(account, model.outlook, model.expected(account), model.vault)
    account.ratio_offsets = account.ratio_offsets | {model.kind: guess - model.guess}
    return stated


def next_half_width(account: Account, model: Halves) -> float:
    """Half the width of the next interval, for a like model that holds no surprise."""
    if model.suits_cells:
        return account.next_half_width(model.guess)
    return ratio_policy.next_half_width(account, model.outlook, model.expected(account))


def is_higher(account: Account, first: Halves, second: Halves, margin: float, hit: float) -> bool:
    """Whether the first model's metric is shown to be above the second's by more than the margin."""
    if first.is_mean:
        gains = first.open.good - second.open.good
        return account.better(gains, first.vault.good, second.vault.good, margin, hit)
    gains, need = ratio_policy.open_differences(first.open, second.open), account.balance - math.log(hit)
    plan = ratio_policy.plan_comparison(first.outlook, second.outlook, gains, margin, need)
    return outranks(account, first.vault, second.vault, plan, hit)


def screened_share(account: Account, first: Halves, second: Halves, margin: float) -> float | None:
    """The share to give "shown", or None if the open half leaves the comparison little chance.

    The two halves differ by chance, so a gain that looks too small on one is often confirmed on the other.
    """
    gains = ratio_policy.open_differences(first.open, second.open)
    n, need = len(first.vault.good), account.balance - math.log(account.show_chance)
    weight = min(first.outlook.weight, second.outlook.weight)
    variance = float(gains.var()) + 1 / len(gains) ** 2
    stake = min(math.sqrt(2 * need / (n * variance)), LARGEST_LOSS * weight)
    needed = margin + need / (n * stake) + stake * variance / 2
    gain = first.guess - second.guess
    chance = NormalDist(needed, math.sqrt(variance * (1 / n + 1 / len(gains)))).cdf(gain)
    if gain <= margin or chance < _LEAST_CHANCE:
        return None
    # A long shot gets a small share, so that its likely no costs little. A near certainty gets a large one,
    # unless earlier comparisons have shown that the open half flatters.
    long_shot = account.show_chance * min(1, chance / _LONG_SHOT)
    return min(max(long_shot, _LARGEST_SHARE * chance * min(1, 2 * account.show_chance)), _LARGEST_SHARE)


def close(
    account: Account, models: Sequence[Halves]
) -> tuple[list[StatedInterval], list[tuple[int, int]], float]:
    """Each model's interval, the pairs whose first is shown to be the higher, and the last balance.

    Every statement has its own part of the wealth. The caller must ask nothing afterwards.
    """
    pairs = list(permutations(range(len(models)), 2))
    comparing = _COMPARING_SHARE if pairs else fmpq(0)
    share = (1 - comparing) / len(models)
    intervals = [
        account.part(share).close([model.vault.good])[0]
        if model.suits_cells
        else ratio_policy.final_interval(
            account.part(share), model.outlook, model.expected(account), model.vault
        )
        for model in models
    ]
    higher = [
        (first, second)
        for first, second in pairs
        if is_higher(account.part(comparing / len(pairs)), models[first], models[second], 0.0, 1.0)
    ]
    return intervals, higher, account.part(share / 2).balance
