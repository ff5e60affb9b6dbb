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

# Plain data that names two neighbouring inputs, and what to ask of the mechanism on each.
Pair = TypeVar("Pair", bound=Hashable)


@dataclass(frozen=True)
class Candidate:
    """A pair, to be studied with its difference made `width` times. Only a width of 1 can prove anything."""

    pair: Any
    width: int = 1


@dataclass(frozen=True)
class Pace:
    """How a search shares out its calls. The defaults suit millions of them. A pair is of runs here."""

    # The share of a stage that for search: less once a rival is so `near` the claim that runs must decide.
    wide_search: float = 0.75
    narrow_search: float = 0.55
    near: float = 0.95
    # The share of the closing phase in which the events are learned once more.
    last_study: float = 0.25
    # The share of a stage's search for the survey, and the shares of the rest for the three rungs.
    survey_share: float = 0.25
    rungs: tuple[float, float, float] = (0.5, 0.27, 0.23)
    # The pairs that an entrant needs in the first rung.
    useful_pairs: int = 30
    # The pairs that a variant gets in shrinking: at least, as a rule, and over those of the violation.
    shrinking_pairs: tuple[int, int, float] = (30, 300, 1.0)
    # A gross fault is confirmed in a few dozen pairs, and a few more make its bound worth reading.
    telling_pairs: int = 1000


class Neighbourhood(ABC, Generic[Pair]):
    """It plays, costs, mutates, shrinks and describes pairs. It is pickled into every job."""

    # The most calls in a run, and the calls in the open phase of a default audit.
    rounds: int
    scale: int
    pace = Pace()
    # Whether events may read the low bits of a float.
    bits = False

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
    def starting_points(self, width: int) -> list[Candidate]:
        """What to try without a parent, the most widely useful first."""

    @abstractmethod
    def mutate(self, parent: Candidate, rng: np.random.Generator) -> Candidate: ...

    @abstractmethod
    def complexity(self, pair: Pair) -> tuple[int, int, int]:
        """The calls of a run, then the steps or rows to read, then lesser details."""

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
        """Candidates of equal cost that differ in all that a working mechanism could depend on."""

    @abstractmethod
    def evidence(self, pair: Pair, distinguisher: Distinguisher) -> object:
        """What a saved file keeps."""

    @abstractmethod
    def survey(self, call_budget: CallBudget, calls: float) -> None:
        """Spend at most about this many calls on finding where the mechanism changes its behaviour."""

    @property
    def widest(self) -> int:
        """The largest width that a candidate may have."""
        return 1

    @property
    def has_threshold(self) -> bool:
        """Whether the survey found a level at which the kind of outcome changes."""
        return False

    def rare_outcome_pairs(self) -> list[Pair]:
        """Starting points that show their leak in a rare outcome, and so need more runs than the others."""
        return []

    def edge_pairs(self) -> list[Pair]:
        """Starting points at which a count leaves 0, as for the rare outcomes that delta must cover."""
        return []

    def gaps(self, pair: Pair) -> Sequence[float]:
        """By how much each of its queries differs between the inputs."""
        return ()
