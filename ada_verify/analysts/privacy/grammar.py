"""The parts of a stability analyst, as data: two neighbouring samples, and the steps of a program."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ada_verify.errors import InputError

# What a query does on one record. Anything but a number in [0, 1] is hostile.
Value: TypeAlias = float | Literal["nan", "inf", "-inf", "raise"]
# Where the 1s of a query lie: on the first records, spread as a constant, or elsewhere in each round.
Layout: TypeAlias = Literal["step", "flat", "shuffled"]
# What an analyst remembers of the answers so far. `change` is the last answer minus the one before.
Memory: TypeAlias = Literal["last", "first", "mean", "change"]

HOSTILE_VALUES: tuple[Value, ...] = (1e6, "nan", "raise", "inf", "-inf", -1e6, 2.0, -1.0)


@dataclass(frozen=True)
class PairQuery:
    """One query, by its value on the record that only the first or only the second sample holds.

    `level` is its mean on the other protected records, and `public_level`, if that differs, on the public
    ones. On a leaderboard a value of 1 is a right prediction, and `first` alone settles the changed label's.
    """

    first: Value = 1.0
    second: Value = 0.0
    level: float = 0.0
    public_level: float | None = None
    layout: Layout = "step"
    op: Literal["ask"] = "ask"

    def __post_init__(self) -> None:
        if not (0 <= self.level <= 1 and 0 <= (self.public_level or 0) <= 1):
            raise InputError("the level of a query must lie in [0, 1]")

    @property
    def prediction(self) -> float:
        """What a leaderboard is given for the changed label. A submission cannot raise."""
        value = float("nan" if self.first == "raise" else self.first)
        return float(value == 1) if 0 <= value <= 1 else value

    @property
    def gap(self) -> float:
        """How much more it is on the first sample's record, or 0 if either value is no number."""
        return (
            0.0 if isinstance(self.first, str) or isinstance(self.second, str) else self.first - self.second
        )

    @property
    def hostile(self) -> bool:
        return any(isinstance(value, str) or not 0 <= value <= 1 for value in (self.first, self.second))


@dataclass(frozen=True)
class Branch:
    """One round whose query depends on earlier answers. With none to recall, it takes `otherwise`."""

    memory: Memory
    above: float
    then: "Round"
    otherwise: "Round"
    op: Literal["branch"] = "branch"


@dataclass(frozen=True)
class Loop:
    """Steps done `times` times, or for all the rounds that are left.

    A batch sends all those rounds' queries to `answer_many` in one call, so none sees another's answer.
    """

    body: "tuple[Step, ...]"
    times: int | None = None
    op: Literal["repeat", "batch"] = "repeat"

    def __post_init__(self) -> None:
        if not self.body or (self.times is not None and self.times < 1):
            raise InputError("a repeat needs at least one step and a count of at least 1")


Round: TypeAlias = PairQuery | Branch
Step: TypeAlias = PairQuery | Branch | Loop


@dataclass(frozen=True)
class Neighbours:
    """Two samples that differ at `position`.

    With `alike`, the other protected records are copies of one record. On a leaderboard, `balance` is the
    share of the other labels that are 1.
    """

    position: int
    alike: bool = False
    balance: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.balance <= 1:
            raise InputError("the class balance must lie in [0, 1]")


def nodes(steps: tuple[Step, ...]) -> Iterator[Step]:
    """Every step, at any depth."""
    for step in steps:
        yield step
        if isinstance(step, Loop):
            yield from nodes(step.body)
        elif isinstance(step, Branch):
            yield from nodes((step.then, step.otherwise))


def queries_in(steps: tuple[Step, ...]) -> list[PairQuery]:
    """The distinct queries, in the order in which the steps mention them."""
    return list(dict.fromkeys(node for node in nodes(steps) if isinstance(node, PairQuery)))


def has_batch(steps: tuple[Step, ...]) -> bool:
    return any(isinstance(node, Loop) and node.op == "batch" for node in nodes(steps))


def batch_sizes(steps: tuple[Step, ...], most: int) -> Iterator[int | None]:
    """For each call that plays the first `most` rounds: the size of its batch, or None for a single query."""
    for step in steps:
        if not (length := length_of((step,), most)):
            return
        most -= length
        if not isinstance(step, Loop):
            yield None
        elif step.op == "batch":
            yield length
        else:
            while length:
                sizes = list(batch_sizes(step.body, length))
                length -= sum(size or 1 for size in sizes)
                yield from sizes


def length_of(steps: tuple[Step, ...], most: int) -> int:
    """How many rounds the steps play, if they are cut off after `most`."""
    lengths = (
        (step.times or most) * length_of(step.body, most) if isinstance(step, Loop) else 1 for step in steps
    )
    return min(sum(lengths), most)


def unrolled(steps: tuple[Step, ...]) -> Iterator[Round]:
    """The rounds in the order in which they are played. A repeat with no count never ends."""
    for step in steps:
        if isinstance(step, Loop):
            done = 0
            while step.times is None or done < step.times:
                yield from unrolled(step.body)
                done += 1
        else:
            yield step
