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
from ada_verify.verifying.program import Draw, Family, N, SourceLine
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.building import replaced
from ada_verify.verifying.reading.values import ZERO, Number, Unreadable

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


class PathCondition(NamedTuple):
    """A condition of a path, in real numbers and as Python computes it."""

    term: Term
    in_python: Term
    line: SourceLine | None

    @property
    def sides(self) -> tuple[Term, ...]:
        return (self.term.args[0] if self.term.op == "not" else self.term).args

    @property
    def sides_in_python(self) -> tuple[Term, ...]:
        return self._replace(term=self.in_python).sides


@dataclass
class Vocabulary:
    """What all paths of one class share. No Python name has a space in it, so these variables are new.

    `computed` has the line of each number that the code computes, under the public conditions of its path.
    """

    letters: frozenset[Term]
    given: tuple[Term, ...]
    is_building: bool = False
    means: dict[tuple[Term, Term, Term, Term], Term] = field(default_factory=dict)
    roundings: dict[int, Term] = field(default_factory=dict)
    noises: dict[_Position, Term] = field(default_factory=dict)
    computed: dict[tuple[Number, tuple[Term, ...]], SourceLine] = field(default_factory=dict)

    def is_public(self, term: Term) -> bool:
        """Whether n and the parameters alone decide it."""
        return floats.variables_of(term) <= self.letters

    def with_fixed_n(self, term: Term) -> Term:
        """The term, with the value of n put in if it is fixed."""
        for condition in self.given:
            if condition.op == "eq" and condition.args[0] == N and condition.args[1].op == "number":
                return replaced(term, N, condition.args[1])
        return term

    def is_exact(self, value: Number | PathCondition) -> bool:
        """Whether Python computes it without rounding."""
        return value.in_python == value.term or value.in_python == self.with_fixed_n(value.term)

    def may_jump(self, value: Number | PathCondition) -> bool:
        """Whether rounding may move it by a whole step, as it does math.ceil(0.07*100)."""
        steps = floats.steps_of(value.term) | floats.steps_of(self.with_fixed_n(value.term))
        return not floats.steps_of(value.in_python) <= steps


class Walk:
    """Decides each comparison when it is met, so that a truth value is always a plain bool.

    `choices` settle the first open comparisons. Later ones are taken as true, and noted in `untaken`.
    `doubt` is set if real numbers rule out a branch that floats may take. In `__init__` that branch is
    followed, and is harmless if it turns the parameters away.
    """

    def __init__(self, shared: Vocabulary, facts: Sequence[Term], choices: Sequence[bool]) -> None:
        self.shared, self._facts, self._choices = shared, [*shared.given, *facts], list(choices)
        self._chosen = 0
        self.comparisons: list[PathCondition] = []
        self.draws: list[Draw] = []
        self.untaken: list[list[bool]] = []
        self.doubt: Unreadable | None = None
        # Python's own form of each comparison that decides the type of a minimum or a maximum.
        self.type_tests: dict[Term, Term] = {}
        # The line and the column of the expression that was last read.
        self.line: SourceLine | None = None
        self.column = 0

    @property
    def conditions(self) -> list[Term]:
        return [each.term for each in self.comparisons]

    @property
    def is_public(self) -> bool:
        """Whether only n and the parameters have been tested on this path."""
        return all(map(self.shared.is_public, self.conditions))

    @property
    def is_at_start(self) -> bool:
        return self.shared.is_building and self.is_public

    def note(self, value: Number, line: SourceLine) -> None:
        self.shared.computed.setdefault((value, tuple(filter(self.shared.is_public, self.conditions))), line)

    def knows(self, condition: Term) -> bool:
        """Whether a quick argument shows that the condition holds here."""
        claim = implies(all_of(*self._facts, *self.conditions), condition)
        return _quickly(claim, "linear") or (
            self.shared.is_public(condition) and _quickly(claim, "polynomial")
        )

    def _knows_in_python(self, condition: Term, in_python: Term) -> bool:
        """Whether a condition that holds here in real numbers also holds however Python rounds."""
        if all(map(self.shared.is_exact, [*self.comparisons, PathCondition(condition, in_python, None)])):
            return True
        tested = [each.in_python for each in self.comparisons]
        roundings = floats.facts_about([*tested, in_python], self.shared.letters)
        claim = implies(all_of(*self._facts, *tested, *roundings), in_python)
        return _quickly(claim, "linear") or _quickly(claim, "polynomial")

    def decide(self, condition: Term, in_python: Term) -> bool:
        for outcome, stated, tested in ((True, condition, in_python), (False, ~condition, ~in_python)):
            if not self.knows(stated):
                continue
            if self._knows_in_python(stated, tested):
                return outcome
            is_followed = self.is_at_start and self.shared.is_public(condition)
            if is_followed and self._choose():
                return outcome
            self.doubt = self.doubt or Unreadable(
                "in real numbers this comparison has only one outcome, but rounding may give it the other; "
                "leave it out, or compare whole numbers",
                self.line,
            )
            return outcome != is_followed
        taken = self._choose()
        self.comparisons.append(
            PathCondition(condition if taken else ~condition, in_python if taken else ~in_python, self.line)
        )
        return taken

    def _choose(self) -> bool:
        if self._chosen == len(self._choices):
            self.untaken.append([*self._choices, False])
            self._choices.append(True)
        self._chosen += 1
        return self._choices[self._chosen - 1]

    def require_of(self, value: Number, test: Callable[[Term], Term], danger: str) -> None:
        """Python raises unless the test holds. `precision` checks the rounding of a public value."""
        self.require(test(value.term), danger)
        if not (
            self.shared.is_public(value.term)
            or self._knows_in_python(test(value.term), test(value.in_python))
        ):
            raise Unreadable(f"after rounding, {danger}; rule that case out with an if, or with max")

    def require(self, condition: Term, danger: str, *, on_every_path: bool = False) -> None:
        if not follows(condition, self.shared.given if on_every_path else [*self._facts, *self.conditions]):
            if self.shared.is_public(condition):
                raise Unreadable(f"{danger}; add a --given that implies {text(condition)}")
            raise Unreadable(f"{danger}; rule that case out with an if, or with max")

    def draw(self, family: Family, scale: Term) -> Term:
        if not self.shared.is_public(scale):
            raise Unreadable("only n and the parameters may decide the scale of noise")
        # NumPy raises at a scale of -0.0, so 0 is read only before any test of the data or the state.
        if self.is_public and self.knows(equal(scale, 0)):
            return ZERO
        self.require(scale > 0, "the scale of this noise may not be positive", on_every_path=True)
        position = _Position(tuple(self.conditions), len(self.draws), self.shared.is_building)
        noise = self.shared.noises.setdefault(position, variable(f"draw {len(self.shared.noises)}"))
        self.draws.append(Draw(noise, family, scale))
        return noise

    def mean(self, low: Term, high: Term, entry: Term, in_python: Term) -> Term:
        """Arrays that Python computes differently get two variables, so their means cannot cancel."""
        means = self.shared.means
        mean = means.setdefault((low, high, entry, in_python), variable(f"mean {len(means)}"))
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
