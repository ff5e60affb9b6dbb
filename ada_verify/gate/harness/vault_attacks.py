"""Analysts that know the vault's policy, and choose their open scores to suit themselves.

Some rows have a fair coin for a label, and every model gets the other rows right. So all models are equally
good, and the truth is known exactly.
"""

from typing import Literal, NamedTuple

import numpy as np

from ada_verify.vault.account import Account

# Boosting learns from all the rows at once. Block flips learn about each of k blocks whether to flip it.
Method = Literal["boosting", "block flips"]
# Aiming a cell's centre at the expected score is cheap. Aiming an edge there gets one bit from each answer.
Aim = Literal["centre", "edge"]


class AttackedVault(NamedTuple):
    """Whether every statement was true, and the last model's overfit and interval."""

    all_true: bool
    overfit: float
    half_width: float


def overfit(
    method: Method, aim: Aim, rng: np.random.Generator, *, n: int, k: int, beta: float, coins: float = 1.0
) -> AttackedVault:
    """Measure k changes to a model, keep those that seem to help, and close with the result.

    `coins` is the share of rows whose label is a coin. A change is scored 1 where it is right, 0 where it is
    wrong and 1/2 where it does nothing, so its true score is 1/2.
    """
    account, all_true = Account.opened(n, beta), True
    labels = rng.choice([-1, 1], n) * (rng.random(n) < coins)
    blocks, votes = rng.integers(k, size=n), rng.normal(0, 1e-9, n)
    for block in range(k):
        change = np.sign(rng.random(n) - 0.5) if method == "boosting" else 1.0 * (blocks == block)
        stated = account.measure(_open_score(account, aim), (1 + change * labels) / 2)
        # The vault never refuses. If it did, that would be as good a clue as an answer.
        clue = 1.0 if stated is None else (stated.low + stated.high) / 2 - 0.5
        votes += change * (clue if aim == "centre" else np.sign(clue))
        all_true &= stated is None or stated.low <= 0.5 <= stated.high
    correct, truth = 1.0 * (votes * labels >= 0), 1 - coins / 2
    ((low, high),) = account.close([correct])
    return AttackedVault(all_true and low <= truth <= high, float(correct.mean()) - truth, (high - low) / 2)


def _open_score(account: Account, aim: Aim) -> float:
    """The one that puts the centre of the expected cell, or its upper edge, at 1/2."""
    centred = score = 0.5 - account.offset
    for _ in range(6 if aim == "edge" else 0):  # The radius moves a little with the guess.
        score = centred - account.cells(score)[1]
    return score


def finds_a_false_gain(rng: np.random.Generator, *, n: int, k: int, beta: float) -> bool:
    """Whether any of k random models is shown to beat its opposite, which is just as good."""
    account, disagree = Account.opened(n, beta), np.ones(n)
    models = 1.0 * (rng.random((k, n)) < 0.5)
    return any(account.better(disagree, correct, 1 - correct, 0.0) for correct in models)
