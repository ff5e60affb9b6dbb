"""Two tables as a pair of neighbours, for the one privacy audit."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from textwrap import wrap
from typing import Literal, Self

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.events.distinguishers import Distinguisher
from ada_verify.auditing.privacy.neighbourhood import Candidate, Neighbourhood, Pace
from ada_verify.auditing.schedule import open_calls
from ada_verify.auditing.tables.columns import Column
from ada_verify.auditing.tables.pairs import TablePair, TableRules, Unit
from ada_verify.auditing.tables.playing import play
from ada_verify.auditing.tables.printing import difference_text, pair_text, rules_text
from ada_verify.auditing.tables.real_records import RealRecords
from ada_verify.auditing.tables.screening import Screening
from ada_verify.auditing.tables.variants import TableVariants
from ada_verify.game.contract import Factory
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.seeds import Seed
from ada_verify.targets.table_data import Cell

# A default audit makes this many calls. A call of a real library takes from 1 to 100 ms.
DEFAULT_CALLS = 40_000
# It stops after this many seconds, if that comes sooner.
DEFAULT_SECONDS = 180.0
# Each stage studies this many of the pairs that did best in the screening.
_SHORTLIST = 2
# The check that answers depend on the data compares tables with this many rows.
_CONTRAST_ROWS = 500


@dataclass(frozen=True)
class TableEvidence:
    pair: TablePair
    distinguisher: Distinguisher
    kind: Literal["tables"] = "tables"


class GivenTables(Neighbourhood[TablePair]):
    """One pair, which is played as it is."""

    rounds, scale = 1, open_calls(DEFAULT_CALLS)
    # For tables, the survey has already screened and mutated the pairs. So one rung is enough, in which the
    # events of the best few are learned.
    pace = Pace(
        wide_search=0.35,
        narrow_search=0.4,
        near=0.85,
        last_study=0.1,
        survey_share=0.5,
        rungs=(1.0, 0.0, 0.0),
        entrant_runs=50,
        shrinking_share=0.3,
        usual_shrinking_runs=15,
        fewest_shrinking_runs=15,
        telling_trials=100,
        # The screening has already held a table's size against it.
        penalty_per_step=0.0,
    )

    def __init__(self, rules: TableRules, pairs: Sequence[TablePair], *, bits: bool = False) -> None:
        self.rules, self._pairs, self.bits = rules, list(pairs), bits
        self._records: RealRecords | None = None

    def hiding(self, records: RealRecords | None) -> Self:
        """From now on, its descriptions name the values of these records by their lines."""
        self._records = records
        return self

    def for_workers(self) -> "GivenTables":
        return GivenTables(self.rules, ())

    def require_neighbours(self, pair: TablePair) -> None:
        self.rules.require_neighbours(pair)

    def play(
        self,
        factory: Factory,
        candidate: Candidate,
        runs: int,
        seed: Seed,
        columns: Sequence[LeafKey] | None = None,
    ) -> Transcripts:
        pair = candidate.pair if candidate.records_changed == 1 else _amplified(self.rules, candidate)
        return play(factory, self.rules.tables(pair), runs, seed, columns)

    def cost(self, pair: TablePair) -> int:
        return 2

    def starting_points(self, records_changed: int) -> list[Candidate]:
        return list(map(Candidate, self._pairs))

    def smallest_pairs(self) -> list[TablePair]:
        return self._pairs

    def mutate(self, parent: Candidate, rng: np.random.Generator) -> Candidate:
        return parent

    def complexity(self, pair: TablePair) -> tuple[int, int, int]:
        return 2, (3 * max(pair.sizes)).bit_length(), min(len({*pair.shared, pair.first, pair.second}), 8)

    def simpler(self, pair: TablePair) -> list[TablePair]:
        return []

    def describe(self, pair: TablePair) -> tuple[str, None]:
        return pair_text(self.rules, pair, self._records), None

    def evidence(self, pair: TablePair, distinguisher: Distinguisher) -> TableEvidence:
        return TableEvidence(pair, distinguisher)

    def survey(self, call_budget: CallBudget, calls: float) -> None:
        pass

    def summary(self, tried: Collection[TablePair]) -> str:
        return f"only the two given tables, which differ by {difference_text(self.rules)}"

    def contrasts(self) -> list[tuple[Candidate, Candidate]]:
        """Low values close together against high ones far apart, and in more rows if the size is private."""
        variants = TableVariants(self.rules)

        def table(fill: Sequence[Unit], rows: int) -> Candidate:
            return Candidate(variants.pair(fill, rows, fill[0][:1], fill[0][:1]))

        fewer = min(_CONTRAST_ROWS, self.rules.most_rows) // (
            10 if self.rules.neighbours == "add-remove" else 1
        )
        return [
            (table(variants.band(0.45, 1), _CONTRAST_ROWS), table(variants.band(0, 0.1), fewer)),
            (table(variants.mixed, _CONTRAST_ROWS), table([(variants.bottom,)], _CONTRAST_ROWS)),
        ]


def _amplified(rules: TableRules, candidate: Candidate) -> TablePair:
    """The candidate's one row on each side, with their numbers `records_changed` times as far apart."""
    pair: TablePair = candidate.pair
    (first,), (second,) = pair.first, pair.second

    def moved(column: Column, ours: Cell, theirs: Cell) -> Cell:
        if not (column.is_numeric and isinstance(ours, int | float) and isinstance(theirs, int | float)):
            return ours
        step = (candidate.records_changed - 1) * (ours - theirs) / 2
        return ours + (round(step) if isinstance(ours, int) and math.isfinite(step) else step)

    rows = [
        tuple(map(moved, rules.columns, ours, theirs)) for ours, theirs in ((first, second), (second, first))
    ]
    return replace(pair, first=(rows[0],), second=(rows[1],))


class TableNeighbourhood(GivenTables):
    """All the pairs that the rules allow. `sample` holds the units of a user's own table, if any."""

    # A given pair needs only its event to be learned, so most calls confirm. Here the pair must be found too.
    pace = replace(GivenTables.pace, wide_search=0.75)

    def __init__(self, rules: TableRules, sample: Sequence[Unit] = (), *, bits: bool = False) -> None:
        self._variants = TableVariants(rules, sample)
        super().__init__(rules, self._variants.anchors(), bits=bits)
        self._screening = Screening(rules, self._variants, bits=bits)

    def starting_points(self, records_changed: int) -> list[Candidate]:
        """The smallest tables are always among them, since a rare outcome does not show in the screening."""
        best, anchors = self._screening.best(_SHORTLIST), self._pairs
        # The other small pairs take turns. Screening overlooks a crossing that leaks through shared noise.
        turns = [*anchors, *self._variants.crossings()]
        other = turns[(self._screening.stages // 2) % len(turns) :][:1] if turns else []
        return list(map(Candidate, dict.fromkeys([*best[:1], *anchors[:1], *best, *other])))

    def simpler(self, pair: TablePair) -> list[TablePair]:
        return self._variants.simpler(pair)

    def survey(self, call_budget: CallBudget, calls: float) -> None:
        self._screening.run(call_budget, calls)

    def summary(self, tried: Collection[TablePair]) -> str:
        count = len({*tried, *self._screening.tried})
        scanned = ", and a scan from the fewest rows to the most" * bool(self._screening.walked)
        other = "replacing" if self.rules.neighbours == "add-remove" else "adding or removing"
        untried = [
            f"{other} rows",
            *["--dirty values"] * (not self.rules.dirty),
            *["--bits"] * (not self.bits),
        ]
        rules = rules_text(self.rules, self._records)
        lines = wrap(f"{count:,} pairs of {rules}{scanned}", 90, break_on_hyphens=False)
        return "\n".join([*lines, f"not tried: {', '.join(untried)}"])
