"""Looks at the sample, which no analyst may do, to tell a mechanism's noise from the sample's own error."""

import math
from typing import Any

import numpy as np

from ada_verify.game.contract import Factory, Query, Records
from ada_verify.game.loop import Analyst, QueryBatch, Question, Questions, View


class Observer:
    """Stands between an analyst and a mechanism. Play its `mechanism` and its `analyst` in their place.

    `on_sample` has the exact value on the sample of each question of the latest run. A malformed submission
    has none, and gets NaN.
    """

    def __init__(self, factory: Factory, analyst: Analyst) -> None:
        self._factory, self._analyst = factory, analyst
        self.on_sample: list[float] = []

    def mechanism(self, sample: Records, rng: np.random.Generator) -> Any:
        self._sample, self.on_sample = sample, []
        return self._factory(sample, rng)

    def analyst(self, view: View) -> Questions:
        questions, outcome = self._analyst(view), None
        while True:
            try:
                question = questions.send(outcome)
            except StopIteration:
                return
            # This comes first, since the mechanism may write into the predictions that it is given.
            if isinstance(question, QueryBatch):
                queries = question.queries[: view.game.k - len(self.on_sample)]
                self.on_sample += [self._value(query, view) for query in queries]
            else:
                self.on_sample.append(self._value(question, view))
            outcome = yield question
            del question  # Its arrays are freed before the next one's are made.

    def _value(self, question: Question, view: View) -> float:
        if isinstance(question, Query):
            return float(question(self._sample).mean())
        if question.rejected_by:
            return math.nan
        return view.game.scoring.on_sample(question.predictions, self._sample)
