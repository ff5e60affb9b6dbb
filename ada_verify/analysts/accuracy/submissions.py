"""The scores that an analyst keeps for a leaderboard's rows, and the submissions that it builds from them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ada_verify.analysts.accuracy.decoding import ExtremeDecoder, decoder_for
from ada_verify.analysts.accuracy.feedback import Indices, RowShares
from ada_verify.analysts.accuracy.grammar import Decode, Extreme, Fault, Weighing
from ada_verify.analysts.accuracy.scores import WILD, ListedScores
from ada_verify.analysts.accuracy.weighing import Weighings
from ada_verify.game.contract import Submission, Values
from ada_verify.game.loop import Question, View
from ada_verify.game.populations import Labels
from ada_verify.game.scoring import LogLoss

_SPOILED: dict[Fault, Any] = {"blank": None, "nan": math.nan, "infinite": math.inf, "high": 2, "low": -1}


class LabelScores(ListedScores):
    """The points are the positions of a leaderboard's labels, and the game's rule submits a table."""

    def __init__(self, view: View, labels: Labels) -> None:
        super().__init__(view, view.game.n)
        self._labels, self._rule = labels, view.game.scoring
        self._groups: list[slice | Indices] = [slice(None)]
        # Each kind of probe has a solver for each group. The pending ones wait for the latest score.
        self._solvers: dict[type, list[Any]] = {}
        self._pending: list[Any] = []
        self._extremes = ExtremeDecoder(self._rule, self._size)
        self._stake, self._noise, self._shown_right = 1.0, 0.0, 0.5

    def constant(self, level: float) -> Question:
        return super().constant(level if self._rule.takes_probabilities else float(level >= 0.5))

    def pattern(self, cycle: str, width: float) -> Question:
        stretches = (np.arange(self._size) / width).astype(np.intp)
        return self._ask(np.array(list(cycle), dtype=float).take(stretches % len(cycle)))

    def grouped(self, width: int, period: int | None) -> Question:
        width = min(width, self._size)
        stretches = -(-self._size // width)
        coins = np.resize(self._coins(min(period or stretches, stretches)), stretches)
        return self._ask(coins.repeat(width)[: self._size])

    def read_by_group(self, groups: Indices | None, count: int) -> None:
        """From now on, weigh and decode each of these groups of rows on its own, or else all rows as one."""
        self._groups, self._solvers, self._pending = [slice(None)], {}, []
        if groups is not None:
            members = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum())[:count]
            self._groups = [rows for rows in members if len(rows)]

    def coded(self, probe: Weighing | Decode) -> Question:
        if not self._rule.takes_probabilities and isinstance(probe, Decode):
            probe = Weighing()
        self.forget_question()
        table = np.full(self._size, 0.5 if self._rule.takes_probabilities else 0.0)
        if type(probe) not in self._solvers:
            sizes = [len(table[rows]) for rows in self._groups]
            self._solvers[type(probe)] = [
                Weighings(size) if isinstance(probe, Weighing) else decoder_for(self._rule, size)
                for size in sizes
            ]
        for rows, solver in zip(self._groups, self._solvers[type(probe)], strict=True):
            table[rows] = solver.next_table(probe)
        question = self._ask(table, probe.stake if isinstance(probe, Decode) else 1.0)
        self._pending = self._solvers[type(probe)]
        return question

    def extreme(self, probe: Extreme) -> Question:
        if self._rule.largest_extra_loss(probe.unit) < probe.unit:
            return self.coded(Decode())
        self._table, self._pending = None, [self._extremes]
        truth = self._rule.expected(np.empty(0), self._size, self._labels.balance)
        return Submission(self._extremes.next_predictions(probe), truth, lambda _: True)

    def solve(self, scores: Iterable[float]) -> None:
        """Note each group's score in the last submission, if that was a weighing or a code."""
        for rows, solver, score in zip(self._groups, self._pending, scores, strict=False):
            if isinstance(solver, ExtremeDecoder):
                solver.record(score, self._scores)
            elif self._table is not None and abs(score) < WILD:
                table, evidence = self._table[rows], self._scores[rows]
                if isinstance(solver, Weighings):
                    solver.record(table, self._rule.share_right(score), evidence)
                else:
                    solver.record(self._rule.predictions(table, self._stake), score, evidence)
                self._scores[rows] = evidence
        self._pending = []

    def note_excess(self, excess: float) -> None:
        """Estimate the share of the last guesses that was right, for `calibrated`.

        An excess beyond what those guesses could have gained or lost must be the board's noise. Twice the
        largest noise seen is taken off, so that noise alone never makes the analyst confident.
        """
        if not self._rule.is_bounded and self._table is not None:
            guessed = 2 * self._stake * float(np.abs(self._table - 0.5).mean())
            self._noise = max(self._noise, abs(excess) - guessed / 2)
            gain = abs(excess) - 2 * self._noise
            self._shown_right = min(0.5 + gain / guessed, LogLoss.SUREST) if gain > 0 and guessed else 0.5

    def calibrated(self) -> Question:
        """The last table, at the log-odds of the share of its guesses that its score showed to be right."""
        if self._table is None:
            return self.constant(0.5)
        return self._ask(self._table, max(1.0, math.log(self._shown_right / (1 - self._shown_right))))

    def malformed(self, fault: Fault, rows: int) -> Question:
        """The vote, with its last rows spoiled, left out or sent twice. There is nothing to learn from it."""
        self._table, self._pending = None, []
        whole = self._rule.predictions(self._signs(against=False))
        rows = min(rows, self._size)
        valid = whole if fault == "long" else whole[: self._size - rows]
        if fault in ("short", "long"):
            sent = valid if fault == "short" else np.concatenate([whole, whole[-rows:]])
        else:
            sent = np.concatenate([valid, np.full(rows, _SPOILED[fault])])
        truth = self._rule.expected(valid, self._size, self._labels.balance)
        if fault == "long":
            # A board may charge what it likes for extra rows, so any score worse than the truth rejects them.
            share_right = self._rule.share_right
            return Submission(sent, truth, lambda score: share_right(score) < share_right(truth))
        return Submission(sent, truth, lambda score: self._rule.rejects(score, truth))

    def learn_rows(self, news: RowShares, *, of_labels: bool, fit: bool) -> None:
        """As `remember` and `fit` do with the whole score, with the share right in each group of rows."""
        if self._table is None:
            return
        direction = np.ones(self._size) if of_labels else np.sign(self._table - 0.5)
        excess = np.append(news.shares - 0.5, np.nan)
        if fit:
            sizes, predicted, guessed = (
                np.bincount(news.groups, weights, minlength=len(excess))
                for weights in (None, direction * self._scores, direction**2)
            )
            excess = (excess * sizes - predicted) / np.maximum(guessed, 1)
        self._scores += direction * np.nan_to_num(excess)[news.groups]

    def on_public(self, question: Question, level: int) -> Question:
        if self._table is None:
            return question
        known, table = self._view.public_records, self._table.copy()
        table[: len(known)] = known == level
        return self._ask(table)

    def public_mean(self, question: Question) -> float:
        if self._table is None:
            return math.nan
        known = self._view.public_records
        return self._rule.on_sample(self._rule.predictions(self._table[: len(known)], self._stake), known)

    def _signs(self, against: bool) -> Values:
        return self._rule.vote(-self._scores if against else self._scores)

    def _ask(self, table: Values, stake: float = 1.0) -> Question:
        self._stake, self._pending = stake, []
        return super()._ask(table)

    def _question(self, table: Values) -> Submission:
        return self._labels.submission(self._rule.predictions(table, self._stake), self._rule)

    def _centred(self, table: Values) -> Values:
        return table - 0.5
