"""Following one path through a method: the comparisons decided on the way, and the noise drawn."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ada_verify.kernel.arithmetic import Method, arithmetic
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, between, equal, implies
from ada_verify.kernel.terms import Term, variable
from ada_verify.notation import text
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.steps import show
from ada_verify.verifying.program import Draw, Family
from ada_verify.verifying.reading.values import ZERO, Unreadable

T = TypeVar("T")

# A method with more paths than this is refused, since the proof has a step for each pair of paths.
MOST_PATHS = 64
# How many of z3's steps may go into ruling out one branch. A branch that is not ruled out is read.
_EFFORT = 20_000


class _Position(NamedTuple):
    """A place in the tree of paths at which noise is drawn."""

    conditions: tuple[Term, ...]
    earlier_draws: int
    is_building: bool


@dataclass
class Vocabulary:
    """What all paths of one class share. No Python name has a space in it, so these variables are new."""

    letters: frozenset[Term]
    given: tuple[Term, ...]
    is_building: bool = False
    means: dict[tuple[Term, Term, Term], Term] = field(default_factory=dict)
    roundings: dict[int, Term] = field(default_factory=dict)
    noises: dict[_Position, Term] = field(default_factory=dict)

    def is_public(self, term: Term) -> bool:
        """Whether n and the parameters alone decide it."""
        return all(variable(name, sort) in self.letters for name, sort in term.free)


class Walk:
    """Decides each comparison when it is met, so that a truth value is always a plain bool.

    `choices` settle the first open comparisons. Later ones are taken as true, and noted in `untaken`.
    """

    def __init__(self, shared: Vocabulary, facts: Sequence[Term], choices: Sequence[bool]) -> None:
        self.shared, self._facts, self._choices = shared, [*shared.given, *facts], list(choices)
        self.conditions: list[Term] = []
        self.draws: list[Draw] = []
        self.untaken: list[list[bool]] = []

    @property
    def is_at_start(self) -> bool:
        """Whether this is a path of `__init__` on which only n and the parameters have been tested."""
        return self.shared.is_building and all(map(self.shared.is_public, self.conditions))

    def knows(self, condition: Term) -> bool:
        """Whether a quick argument shows that the condition holds here."""
        claim = implies(all_of(*self._facts, *self.conditions), condition)
        return _quickly(claim, "linear") or (
            self.shared.is_public(condition) and _quickly(claim, "polynomial")
        )

    def decide(self, condition: Term) -> bool:
        if self.knows(condition):
            return True
        if self.knows(~condition):
            return False
        if len(self.conditions) == len(self._choices):
            self.untaken.append([*self._choices, False])
            self._choices.append(True)
        taken = self._choices[len(self.conditions)]
        self.conditions.append(condition if taken else ~condition)
        return taken

    def require(self, condition: Term, danger: str, *, on_every_path: bool = False) -> None:
        if not follows(condition, self.shared.given if on_every_path else [*self._facts, *self.conditions]):
            if self.shared.is_public(condition):
                raise Unreadable(f"{danger}; add a --given that implies {text(condition)}")
            raise Unreadable(f"{danger}; rule that case out with an if, or with max")

    def draw(self, family: Family, scale: Term) -> Term:
        if not self.shared.is_public(scale):
            raise Unreadable("only n and the parameters may decide the scale of noise")
        # NumPy raises at a scale of -0.0, so 0 is read only before any test of the data or the state.
        if all(map(self.shared.is_public, self.conditions)) and self.knows(equal(scale, 0)):
            return ZERO
        self.require(scale > 0, "the scale of this noise may not be positive", on_every_path=True)
        position = _Position(tuple(self.conditions), len(self.draws), self.shared.is_building)
        noise = self.shared.noises.setdefault(position, variable(f"draw {len(self.shared.noises)}"))
        self.draws.append(Draw(noise, family, scale))
        return noise

    def mean(self, low: Term, high: Term, entry: Term) -> Term:
        mean = self.shared.means.setdefault((low, high, entry), variable(f"mean {len(self.shared.means)}"))
        self._facts.append(between(0, mean, 1))
        return mean


def every_path(shared: Vocabulary, facts: Sequence[Term], follow: Callable[[Walk], T]) -> Iterator[T]:
    """What `follow` makes of each path, depth first."""
    waiting: list[list[bool]] = [[]]
    for _ in range(MOST_PATHS):
        walk = Walk(shared, facts, waiting.pop())
        yield follow(walk)
        waiting += walk.untaken
        if not waiting:
            return
    raise Unreadable(f"there are more than {MOST_PATHS} paths through this method; make fewer comparisons")


def follows(condition: Term, facts: Sequence[Term]) -> bool:
    """Whether the kernel derives the condition from the facts, with the laws of exp and log."""
    return _thoroughly(implies(all_of(*facts), condition))


@lru_cache(maxsize=4096)
def _quickly(claim: Term, method: Method) -> bool:
    with suppress(KernelError):
        return not arithmetic(claim, method=method, effort=_EFFORT).hypotheses
    return False


@lru_cache(maxsize=1024)
def _thoroughly(claim: Term) -> bool:
    with suppress(ProofError):
        return _quickly(claim, "linear") or _quickly(claim, "polynomial") or not show(claim).hypotheses
    return False
