"""All that a privacy audit needs to know of the neighbours that it may compare."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ada_verify.auditing.call_budget import CallBudget
from ada_verify.auditing.events.distinguishers import Distinguisher
from ada_verify.game.contract import Factory
from ada_verify.game.transcripts import LeafKey, Transcripts
from ada_verify.stats.seeds import Seed

# A pair is plain data that names two neighbouring inputs, and what to ask of the mechanism on each.
Pair = TypeVar("Pair", bound=Hashable)


@dataclass(frozen=True)
class Candidate:
    """A pair to study. With more than one record changed it is amplified, and can prove nothing."""

    pair: Any
    records_changed: int = 1


@dataclass(frozen=True)
class Pace:
    """How a search shares out its calls. The defaults suit millions of them."""

    # A stage gives this share of its calls to the search while no rival is near the claim.
    wide_search: float = 0.75
    # Once a rival is near the claim, fresh runs must decide, and the search gets only this share.
    narrow_search: float = 0.55
    # A rival is near the claim when its cautious forecast reaches this share of it.
    near: float = 0.95
    # The closing phase spends this share of its calls on learning the events once more.
    last_study: float = 0.25
    # The survey gets this share of a stage's search.
    survey_share: float = 0.25
    # The three rungs get these shares of what the survey leaves.
    rungs: tuple[float, float, float] = (0.5, 0.27, 0.23)
    # The first rung takes only as many entrants as can have this many paired runs each.
    entrant_runs: int = 30
    # In shrinking, a variant is studied on this share of the paired runs that confirmed the violation.
    shrinking_share: float = 1.0
    # If that share is fewer paired runs than this, and the calls allow it, the variant gets this many.
    usual_shrinking_runs: int = 300
    # However few calls there are, a variant gets this many paired runs.
    fewest_shrinking_runs: int = 30
    # A gross fault shows in a few dozen paired runs. It gets this many, which make its bound worth reading.
    telling_trials: int = 1000
    # Each step of a program lowers its forecast by this share, so that a longer mutant cannot win by luck.
    penalty_per_step: float = 0.02


class Neighbourhood(ABC, Generic[Pair]):
    """It plays, costs, mutates, shrinks and describes pairs."""

    # A run makes at most this many calls.
    rounds: int
    # The open phase of a default audit makes this many calls.
    scale: int
    pace = Pace()
    # If this is true, events may read the low bits of a float.
    bits = False

    def for_workers(self) -> "Neighbourhood[Pair]":
        """What is pickled into each job. It must `play` as this one does, and needs nothing of the search."""
        return self

    @abstractmethod
    def require_neighbours(self, pair: Pair) -> None:
        """Raise unless the claim is about these two inputs. Every confirmation begins with this."""

    @abstractmethod
    def play(
        self,
        factory: Factory,
        candidate: Candidate,
        runs: int,
        seed: Seed,
        columns: Sequence[LeafKey] | None = None,
    ) -> Transcripts:
        """`runs` runs on the first input, and then as many on the second: see `take_turns` and `Recorder`."""

    @abstractmethod
    def cost(self, pair: Pair) -> int:
        """The calls that one run on each input makes."""

    @abstractmethod
    def starting_points(self, records_changed: int) -> list[Candidate]:
        """The known pairs, the most widely useful first, amplified to this many records if possible."""

    @abstractmethod
    def smallest_pairs(self) -> list[Pair]:
        """Up to three pairs with one call a run, whose inputs are as small and as different as possible."""

    @abstractmethod
    def mutate(self, parent: Candidate, rng: np.random.Generator) -> Candidate: ...

    @abstractmethod
    def complexity(self, pair: Pair) -> tuple[int, int, int]:
        """A key that sorts simple pairs first: the calls of a run, the steps or rows, and lesser details."""

    @abstractmethod
    def simpler(self, pair: Pair) -> list[Pair]:
        """Pairs that are one change simpler, the simplest first."""

    @abstractmethod
    def describe(self, pair: Pair) -> tuple[str, str | None]:
        """The two inputs, and the analyst's program if there is one."""

    @abstractmethod
    def summary(self, tried: Collection[Pair]) -> str:
        """Which neighbours a pass has tried, and which it has not."""

    @abstractmethod
    def contrasts(self) -> list[tuple[Candidate, Candidate]]:
        """Couples of equal cost that differ so widely that any working mechanism should tell them apart."""

    @abstractmethod
    def evidence(self, pair: Pair, distinguisher: Distinguisher) -> object:
        """What a saved file keeps."""

    @abstractmethod
    def survey(self, call_budget: CallBudget, calls: float) -> None:
        """Spend at most about this many calls on finding where the mechanism changes its behaviour."""

    @property
    def most_records_changed(self) -> int:
        """How far a candidate may be amplified."""
        return 1

    def prepare_amplification(self, call_budget: CallBudget, records_changed: int) -> None:
        """Find out whether the mechanism allows this much. If it does not, `most_records_changed` falls."""

    @property
    def has_threshold(self) -> bool:
        """Whether the survey found a level at which the kind of outcome changes."""
        return False

    def rare_outcome_pairs(self) -> list[Pair]:
        """Starting points that show their leak in a rare outcome, and so need more runs than the others."""
        return []

    def edge_pairs(self) -> list[Pair]:
        """Starting points where a count is 0 on one input only. Delta is often spent there."""
        return []

    def gaps(self, pair: Pair) -> Sequence[float]:
        """By how much each of its queries differs between the inputs."""
        return ()
