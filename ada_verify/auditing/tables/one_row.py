"""Tables of one row with many numbers, such as the true answers that sparse vector compares with a threshold.

There are no sizes to search, and all that matters is which numbers rise and which fall. Those patterns are
raced as analysts are. One row has no more records to change, so it is amplified by moving its numbers
further apart than their columns allow.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ada_verify.auditing.call_budget import CallBudget, Job
from ada_verify.auditing.privacy.neighbourhood import Candidate, Pace
from ada_verify.auditing.tables.neighbourhood import GivenTables, TableNeighbourhood
from ada_verify.auditing.tables.pairs import TableRules
from ada_verify.game.contract import Factory
from ada_verify.game.outcomes import Usage
from ada_verify.stats.seeds import Purpose, Seed

# A row has many numbers if it has at least this many.
_MANY_COLUMNS = 3
# Amplification moves the numbers at most this many times as far apart as their columns allow.
_FURTHEST = 12
# This many paired runs show whether the function treats numbers beyond their columns as it does others.
_TRIAL_RUNS = 40


def is_one_wide_row(rules: TableRules) -> bool:
    numbers = sum(column.is_numeric and column.low < column.high for column in rules.columns)
    return rules.neighbours == "replace" and rules.most_rows == 1 and numbers >= _MANY_COLUMNS


class OneRowTables(TableNeighbourhood):
    # Screening cannot tell the patterns apart, so it gets few calls, and they go through all three rungs.
    pace = replace(
        TableNeighbourhood.pace, survey_share=0.15, rungs=Pace.rungs, entrant_runs=Pace.entrant_runs
    )
    # Whether amplification is known to work on this function. It is tried once a search asks for it.
    _amplifies: bool | None = None

    @property
    def most_records_changed(self) -> int:
        return 1 if self._amplifies is False else _FURTHEST

    def starting_points(self, records_changed: int) -> list[Candidate]:
        patterns = [*self._variants.crossings(), *self.smallest_pairs()]
        screened = map(Candidate, self._screening.best(1))
        return list(dict.fromkeys([*(Candidate(pair, records_changed) for pair in patterns), *screened]))

    def mutate(self, parent: Candidate, rng: np.random.Generator) -> Candidate:
        """One column changes its direction."""
        (first,), (second,), at = parent.pair.first, parent.pair.second, rng.integers(len(self.rules.columns))
        first, second = (
            (*ours[:at], theirs[at], *ours[at + 1 :]) for ours, theirs in ((first, second), (second, first))
        )
        return replace(parent, pair=replace(parent.pair, first=(first,), second=(second,)))

    def contrasts(self) -> list[tuple[Candidate, Candidate]]:
        """One row changes noisy answers very little, so the amplified extremes are compared first."""
        pair = self.smallest_pairs()[0]
        far = (
            Candidate(pair, _FURTHEST),
            Candidate(replace(pair, first=pair.second, second=pair.first), _FURTHEST),
        )
        return [far] * bool(self._amplifies) + super().contrasts()

    def prepare_amplification(self, call_budget: CallBudget, records_changed: int) -> None:
        if self._amplifies is None and records_changed > 1:
            candidate, seed = (
                Candidate(self.smallest_pairs()[0], records_changed),
                call_budget.fresh_seed(Purpose.SEARCH),
            )
            task = partial(_takes_far_numbers, self.for_workers(), candidate, seed)
            (self._amplifies,) = call_budget.run([Job(task, 4 * _TRIAL_RUNS, candidate)])


def _takes_far_numbers(
    tables: GivenTables, candidate: Candidate, seed: Seed, factory: Factory
) -> tuple[bool, Usage]:
    """False if the function clips them, and so answers just as before; or if it turns them away."""
    near = tables.play(factory, Candidate(candidate.pair), _TRIAL_RUNS, seed)
    far = tables.play(factory, candidate, _TRIAL_RUNS, seed)
    clips = np.array_equal(near.values, far.values, equal_nan=True)
    return not clips and 2 * far.usage.answered > near.usage.answered, near.usage + far.usage
