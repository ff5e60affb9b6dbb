"""Whether the answers seen were enough to judge a mechanism's accuracy. Refusals have no error."""

import math

from ada_verify.analysts.accuracy.attack import Attack
from ada_verify.analysts.accuracy.runs import Tally

# A mechanism that answers less than this share of the rounds it should has not been tested for accuracy.
_FAIR_SHARE = 0.25


class Coverage:
    """What came of the runs so far, for a mechanism that is meant to answer `rounds` rounds."""

    def __init__(self, rounds: int) -> None:
        self._rounds = rounds
        self._last_answered = self._long_runs = self._answers_in_long_runs = 0
        self._lowest, self._highest = math.inf, -math.inf

    def add(self, attack: Attack, tally: Tally) -> None:
        usage = tally.usage
        self._last_answered = max(self._last_answered, int(tally.last_answered.max()))
        self._lowest, self._highest = min(self._lowest, tally.lowest), max(self._highest, tally.highest)
        # An analyst that stops early, or is rightly turned away, says nothing of how much is answered.
        if usage.calls >= usage.runs * self._rounds and not attack.is_hostile:
            self._long_runs += usage.runs
            self._answers_in_long_runs += usage.answered

    def doubt(self) -> str | None:
        """Why a small error would mean nothing, if it would, and what to change."""
        if self._last_answered < self._rounds:
            return (
                f"no run was answered beyond round {self._last_answered:,}, and refusals have no error; "
                "if the mechanism is meant to stop there, say so with "
                f"--min-answers {max(self._last_answered, 1)}"
            )
        if few := self.few_answers():
            answers = self._answers_in_long_runs / self._long_runs
            if answers < _FAIR_SHARE:
                return f"{few}; make the mechanism answer more of them"
            budget = f"--min-answers {math.ceil(answers)}"
            return f"{few}; make the mechanism answer more of them or, if that is its budget, give {budget}"
        return self.constant_answer()

    def few_answers(self) -> str | None:
        wanted = self._long_runs * self._rounds
        if self._answers_in_long_runs >= _FAIR_SHARE * wanted:
            return None
        return (
            f"only {100 * self._answers_in_long_runs / wanted:.2g}% of the rounds were answered, "
            "and a refusal or an exception has no error"
        )

    def constant_answer(self) -> str | None:
        if self._lowest != self._highest:
            return None
        return (
            f"every answer was {self._lowest:g}, whatever the query and the sample; "
            "check that the first number returned is the estimate"
        )
