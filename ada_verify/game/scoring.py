"""The scores that a leaderboard may report. All that differs between them is here.

An analyst thinks in *tables*: one number in [0, 1] for each row, 1 if it takes the label for a 1. A rule
turns a table into predictions, and a score back into the share of rows that a table of 0s and 1s got right.
So an attack on one score is an attack on all of them.
"""

import math
import re
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ada_verify.errors import unknown_name
from ada_verify.game.contract import Records, Values

Predictions = NDArray[Any]


class ScoringRule(ABC):
    name: str
    # Whether lower is better.
    is_loss = False
    takes_probabilities = True
    # Whether it lies in [0, 1]. If not, a higher stake on the same table makes for a larger error.
    is_bounded = True
    # How to read an analyst's program under this score.
    note = ""
    # Whether it is a mean over the rows of a value in [0, 1], as the built-ins' promises assume.
    is_bounded_mean = True
    # No analyst can drive an exact score further than this from the truth.
    largest_overfit = 1.0
    # The shares of 1s among the labels that a search tries.
    balances: tuple[float, ...] = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)

    def predictions(self, table: Values, stake: float = 1.0) -> Predictions:
        """What to submit. A `stake` above 1 asks for more confidence."""
        return table.copy()

    def vote(self, evidence: Values) -> Values:
        """The table that scores best if the sign of each row's evidence tells its label."""
        return (evidence > 0).astype(float)

    def certain(self, labels: Predictions) -> Predictions:
        """The predictions that all but rule out any other labels."""
        return labels.astype(float)

    @abstractmethod
    def losses(self, predictions: Predictions, labels: Records) -> Values:
        """One value for each row. Their mean is the score if that is a loss, and else 1 minus the score."""

    @abstractmethod
    def expected(self, valid: Predictions, n: int, balance: float) -> float:
        """The mean score on n fresh labels. The rows beyond the `valid` predictions count as wrong."""

    def on_sample(self, predictions: Predictions, labels: Records) -> float:
        return self.from_loss(float(self.losses(predictions, labels).mean()))

    def from_loss(self, loss: float) -> float:
        return loss if self.is_loss else 1 - loss

    def share_right(self, score: float) -> float:
        """The share of its rows that a table of 0s and 1s with this score got right."""
        return 1 - score if self.is_loss else score

    def rejects(self, score: float, truth: float) -> bool:
        """Whether this score turns a malformed submission away.

        For a loss, a board may charge what it likes for an invalid row. Otherwise the score must be 0.
        """
        return score > truth if self.is_loss else score == 0

    def largest_extra_loss(self, unit: float) -> float:
        """How much more an extreme prediction can cost on a 1 than on a 0, with the score exact to `unit`."""
        return 0.0

    def with_extra_loss(self, extra: Values) -> Predictions:
        """The predictions that cost this much more on a 1 than on a 0, up to `largest_extra_loss`."""
        raise NotImplementedError(f"no prediction has an extra loss under {self.name}")


class AccuracyScore(ScoringRule):
    name = "accuracy"
    takes_probabilities = False

    def predictions(self, table: Values, stake: float = 1.0) -> Predictions:
        return (table >= 0.5).astype(np.int64)

    def certain(self, labels: Predictions) -> Predictions:
        return labels

    def losses(self, predictions: Predictions, labels: Records) -> Values:
        return np.asarray(predictions != labels, dtype=float)

    def expected(self, valid: Predictions, n: int, balance: float) -> float:
        ones = np.count_nonzero(valid) / n
        return float(ones * balance + (len(valid) / n - ones) * (1 - balance))


class BrierScore(ScoringRule):
    name = "brier"
    is_loss = True
    note = "a lower Brier score counts as a higher answer"

    def losses(self, predictions: Predictions, labels: Records) -> Values:
        return np.asarray((predictions - labels) ** 2, dtype=float)

    def expected(self, valid: Predictions, n: int, balance: float) -> float:
        squares = float(np.einsum("i,i", valid, valid))
        return (squares - 2 * balance * float(valid.sum()) + balance * len(valid) + n - len(valid)) / n

    def largest_extra_loss(self, unit: float) -> float:
        """The loss is about the square of this, and a float keeps 53 bits of it."""
        return 2**25 * math.sqrt(unit)

    def with_extra_loss(self, extra: Values) -> Predictions:
        return (1 - extra) / 2


class LogLoss(ScoringRule):
    """In natural logarithms. It has no bound, so wild enough guesses are far off on any sample.

    That says nothing about a board. So a table's 0 and 1 are the log-odds -1 and 1, at which a wrong row
    costs 1 more than a right one, as under the other scores. No usual clipping reaches that far.
    """

    name = "log-loss"
    is_loss = True
    is_bounded_mean = False
    is_bounded = False
    note = "a lower log-loss counts as a higher answer; 0s and 1s are sent as 0.27 and 0.73"
    _WRONG = math.log1p(math.e)
    _CLIP = 1e-15
    # No analyst is surer of a label than this, since a float cannot come much closer to 1.
    SUREST = 1 - _CLIP
    # The surest guesses, all of them right, score 0 on the sample and this much on fresh labels.
    largest_overfit = -math.log(_CLIP) / 2

    def predictions(self, table: Values, stake: float = 1.0) -> Predictions:
        exponent = stake - 2 * stake * table
        return np.asarray(1 / (1 + np.exp(exponent, out=exponent)))

    def vote(self, evidence: Values) -> Values:
        return np.asarray((1 + np.sign(evidence)) / 2)

    def certain(self, labels: Predictions) -> Predictions:
        return np.where(labels, 1 - self._CLIP, self._CLIP)

    def losses(self, predictions: Predictions, labels: Records) -> Values:
        likelihood = np.where(labels, predictions, 1.0 - predictions)
        return np.asarray(-np.log(likelihood.clip(self._CLIP, out=likelihood), out=likelihood))

    def expected(self, valid: Predictions, n: int, balance: float) -> float:
        total = -balance * np.log(valid).sum() - (1 - balance) * np.log1p(-valid).sum()
        return (float(total) + self._WRONG * (n - len(valid))) / n

    def share_right(self, score: float) -> float:
        return self._WRONG - score

    def largest_extra_loss(self, unit: float) -> float:
        return 700.0  # A probability below exp(-700) is too small for a float.

    def with_extra_loss(self, extra: Values) -> Predictions:
        return np.asarray(1 / (1 + np.exp(extra)))


class AreaUnderCurve(ScoringRule):
    """The share of the pairs of a 1 and a 0 in which the 1 is ranked higher. A tie counts as half."""

    name = "auc"
    is_bounded_mean = False
    largest_overfit = 0.5
    # With a rare class it rests on a few rows, and is far off on any sample.
    balances = (0.5,)
    note = "a vote ranks the rows by their scores"

    def predictions(self, table: Values, stake: float = 1.0) -> Predictions:
        """They stay clear of 0 and 1, so that a board can rank a blank row beyond them all."""
        return 0.25 + table / 2

    def vote(self, evidence: Values) -> Values:
        return np.asarray(0.5 + evidence / (2 * (np.abs(evidence).max() or 1.0)))

    def losses(self, predictions: Predictions, labels: Records) -> Values:
        """It is no mean over rows, so each row gets the loss of the whole: 1/2 if there is no pair."""
        ones, zeros = np.sort(predictions[labels == 1]), np.sort(predictions[labels == 0])
        won = int(zeros.searchsorted(ones, "left").sum() + zeros.searchsorted(ones, "right").sum()) / 2
        pairs = len(ones) * len(zeros)
        return np.full(len(labels), 1 - won / pairs if pairs else 0.5)

    def expected(self, valid: Predictions, n: int, balance: float) -> float:
        """Swapping two fresh labels turns a pair that is won into one that is lost."""
        return 0.5 if len(valid) == n else len(valid) * (len(valid) - 1) / (2 * n * max(n - 1, 1))


ACCURACY = AccuracyScore()
SCORING_RULES = {rule.name: rule for rule in (ACCURACY, BrierScore(), LogLoss(), AreaUnderCurve())}


def scoring_rule(name: object) -> ScoringRule:
    """The rule of this name, however it is spelled: `log-loss`, `log_loss` or `LogLoss`."""
    if isinstance(name, str) and name in SCORING_RULES:
        return SCORING_RULES[name]
    letters = re.sub(r"[\s_-]", "", str(name).lower())
    for rule in SCORING_RULES.values():
        if letters == rule.name.replace("-", ""):
            return rule
    raise unknown_name("score", str(name), SCORING_RULES)
