"""A mechanism's class as it was read: finitely many paths, written in the kernel's terms.

Every variable here is a real number, apart from the roundings, which are unknown real functions.
A term is called public if it mentions only n and the parameters.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ada_verify.kernel.terms import Term, variable

# The number of records, and the number of rounds.
N, K = variable("n"), variable("k")
# The query's value on one record. No parameter can have a space in its name.
VALUE = variable("query value")

Family = Literal["laplace", "normal"]


class SourceLine(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Block:
    """The records i with low <= i < high. `mean` stands for the mean of this round's query over them.

    The ends are public whole numbers, and the conditions given imply 0 <= low < high <= n. If the code first
    does something to each of the query's values, `entry` is what it makes of `VALUE`, also in [0, 1].
    """

    mean: Term
    low: Term
    high: Term
    entry: Term = VALUE


@dataclass(frozen=True)
class Draw:
    """`noise` stands for one draw centred at 0. The scale is public, and the conditions make it positive."""

    noise: Term
    family: Family
    scale: Term


@dataclass(frozen=True)
class StateField:
    """A number that is kept between rounds. A truth value is kept as 0 or 1, and is `whole`."""

    variable: Term
    whole: bool


@dataclass(frozen=True)
class CodePath:
    """One way through a method.

    `conditions` are the comparisons that the code decided on the way, in order. `after` has the next value
    of every state field. The answer is the text `shape` with `numbers` in its holes, as in "(float, True)".
    The last `sources` of the numbers fill no hole: Python computes the answer or the state from them, and its
    rounding may show them, so the proof treats them as answered too. Two paths have the same `tag` exactly
    when they have the same shape and types, and compute from their numbers in the same way.
    """

    conditions: tuple[Term, ...]
    draws: tuple[Draw, ...]
    after: Mapping[Term, Term]
    tag: int
    shape: str
    numbers: tuple[Term, ...]
    ends_at: SourceLine
    sources: int = 0


@dataclass(frozen=True)
class Program:
    """What `__init__` and `answer` do, for all values of n and the parameters that satisfy `given`.

    `given` begins with the conditions on n and k, and says which parameters are whole. `example` gives n, k
    and each parameter a value that satisfies it. Records before position `public` are not protected.

    `start` has no conditions and no answer, and mentions no mean. The conditions of `paths` form a decision
    tree, so exactly one path applies at any values. Paths share their draws: a round makes each of `draws`
    once and independently, and a path ignores those that it does not list.
    """

    name: str
    parameters: tuple[Term, ...]
    given: tuple[Term, ...]
    example: Mapping[Term, Term]
    public: Term
    state: tuple[StateField, ...]
    blocks: tuple[Block, ...]
    roundings: tuple[Term, ...]
    start: CodePath
    paths: tuple[CodePath, ...]

    @property
    def draws(self) -> tuple[Draw, ...]:
        return tuple(dict.fromkeys(draw for path in self.paths for draw in path.draws))


@dataclass(frozen=True)
class PrivacyClaim:
    """Epsilon alone, epsilon with delta, or rho alone. Each is a term in n, k and the parameters."""

    epsilon: Term | None = None
    delta: Term | None = None
    rho: Term | None = None
