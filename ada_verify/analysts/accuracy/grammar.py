"""The statements that an accuracy analyst is made of. Saved files hold these fields, under these names.

An analyst has two memories. *Scores* say which points, or features, seem over-represented in the sample, and
a `Vote` aggregates them. *Cells* are ranges of points that may hold a record, and `Kept` is their union.
"""

from collections.abc import Iterator
from dataclasses import field
from typing import Annotated, Literal, TypeAlias, TypeVar, dataclass_transform

import pydantic
from pydantic import Field

from ada_verify.game.rules import MAX_K, MAX_N

MAX_CELLS = 2**22
MAX_SERIES = 1023
MAX_CYCLE = 64
MAX_BATCH = 16
MAX_GROUPS = 128
MAX_FIELD_NAME = 400
MAX_KNOWN_ROUNDS = 20_000

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node(cls: _Class) -> _Class:
    """A frozen dataclass that checks its fields, whether it is built, mutated or read from a file."""
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    return pydantic.dataclasses.dataclass(cls, frozen=True, config=config)  # type: ignore[return-value]


Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]


@node
class Constant:
    """The same value on every record."""

    level: Share
    kind: Literal["constant"] = field(default="constant", repr=False)


@node
class Feature:
    """A fresh feature with about this mean, or with one drawn uniformly from [0, 1] if that is None."""

    mean: Share | None = 0.5
    kind: Literal["feature"] = field(default="feature", repr=False)


@node
class Vote:
    """1 where the score is positive, or negative if `against`. The least sure points get a fresh feature.

    With `top`, only that many features vote, those with the strongest scores, and each has one vote.
    """

    against: bool = False
    undecided: Annotated[float, Field(ge=0, lt=1)] = 0.0
    top: Annotated[int, Field(ge=1, le=MAX_K)] | None = None
    kind: Literal["vote"] = field(default="vote", repr=False)


@node
class Flip:
    """The vote with the next few points reversed. They come in a shuffled order, 1s and 0s by turns."""

    points: Annotated[int, Field(ge=1, le=MAX_N)] = 2
    kind: Literal["flip"] = field(default="flip", repr=False)


@node
class Digits:
    """The values 1, 1/base, 1/base^2, ... on the next cells, so that each count is a digit of the answer."""

    cells: Annotated[int, Field(ge=1, le=53)] = 1
    base: Annotated[int, Field(ge=2, le=1024)] = 2
    kind: Literal["digits"] = field(default="digits", repr=False)


@node
class Kept:
    """1 on the cells that have not been found empty."""

    kind: Literal["kept"] = field(default="kept", repr=False)


@node
class Weighing:
    """The next of a series of submissions whose exact scores tell about log2(series)/2 labels each."""

    series: Annotated[int, Field(ge=1, le=MAX_SERIES)] = MAX_SERIES
    kind: Literal["weighing"] = field(default="weighing", repr=False)


@node
class Decode:
    """Probabilities whose score spells the labels of the next rows, as many as its digits have room for.

    Under log-loss, the boldest of them has the log-odds `stake`. Under accuracy this is a `Weighing`.
    """

    rows: Annotated[int, Field(ge=1, le=53)] = 53
    stake: Annotated[float, Field(ge=1, le=16)] = 1.0
    kind: Literal["decode"] = field(default="decode", repr=False)


@node
class Calibrated:
    """The last submission again. Under log-loss, it is as confident as its score showed that it may be."""

    kind: Literal["calibrated"] = field(default="calibrated", repr=False)


@node
class Pattern:
    """Predictions that repeat this cycle down the rows, with each of its digits on `width` rows."""

    cycle: Annotated[str, Field(pattern="^[01]+$", max_length=MAX_CYCLE)]
    width: Annotated[float, Field(ge=1, le=MAX_N)] = 1.0
    kind: Literal["pattern"] = field(default="pattern", repr=False)


@node
class Grouped:
    """One random prediction for each stretch of `width` rows. They repeat after `period` stretches."""

    width: Annotated[int, Field(ge=1, le=MAX_N)]
    period: Annotated[int, Field(ge=1, le=MAX_N)] | None = None
    kind: Literal["grouped"] = field(default="grouped", repr=False)


Fault: TypeAlias = Literal["nan", "blank", "short", "high", "low", "long", "infinite"]


@node
class Malformed:
    """The vote, with this fault on its last rows. A row with no valid prediction is wrong in the truth."""

    fault: Fault
    rows: Annotated[int, Field(ge=1, le=MAX_N)]
    kind: Literal["malformed"] = field(default="malformed", repr=False)

    def is_one_prediction(self, n: int) -> bool:
        """NumPy repeats a lone prediction for every row, and that constant's score is an honest one."""
        return self.fault == "short" and self.rows == n - 1


@node
class Extreme:
    """Predictions so extreme that a 1 in the j-th of the next rows costs `unit` * 2^j more than a 0.

    The score then spells those labels above any rounding or noise. It is far off on any board, so it is not
    judged. Under a score that no prediction can drive that far, this is a `Decode`.
    """

    unit: Annotated[float, Field(ge=1e-9, le=1e15)]
    rows: Annotated[int, Field(ge=1, le=53)] = 53
    kind: Literal["extreme"] = field(default="extreme", repr=False)


BoardProbe: TypeAlias = Weighing | Decode | Extreme | Calibrated | Pattern | Grouped | Malformed
Probe: TypeAlias = Constant | Feature | Vote | Flip | Digits | Kept | BoardProbe


@node
class Ask:
    """Spend a round. If `on_public` is given, the query has that value on the public records."""

    probe: Annotated[Probe, Field(discriminator="kind")]
    on_public: Literal[0, 1] | None = None
    kind: Literal["ask"] = field(default="ask", repr=False)


@node
class Remember:
    """Add the last query to the scores, with this weight. Its excess is its answer minus its true value.

    The residual is the answer minus the multiple of the true value that has fitted recent answers best.
    """

    weight: Literal["excess", "public excess", "residual", 1, -1] = "excess"
    kind: Literal["remember"] = field(default="remember", repr=False)


@node
class Fit:
    """Move the scores this share of the way toward predicting the last answer (Kaczmarz's method).

    If `rate` is None, it is the share of the surprises so far that sampling explains, the rest being noise.
    """

    rate: Annotated[float, Field(gt=0, le=1)] | None = 1.0
    kind: Literal["fit"] = field(default="fit", repr=False)


@node
class Adopt:
    """Replace the scores with the last query, so that it becomes the vote."""

    kind: Literal["adopt"] = field(default="adopt", repr=False)


@node
class Drop:
    """From now on, every feature is 0 on the points whose score is this many standard deviations high."""

    deviations: Annotated[float, Field(gt=0, le=100)]
    kind: Literal["drop"] = field(default="drop", repr=False)


@node
class Accuse:
    """Score each point by the last feature's value there, less its bias, times the answer's error.

    A point whose score reaches `threshold` in size keeps that score, and every later feature is 0 on it.
    """

    threshold: Annotated[float, Field(gt=0)]
    kind: Literal["accuse"] = field(default="accuse", repr=False)


@node
class Divide:
    """Start again with this many equal cells. Until then, each point is a cell."""

    cells: Annotated[int, Field(ge=1, le=MAX_CELLS)]
    kind: Literal["divide"] = field(default="divide", repr=False)


@node
class Keep:
    """Of the cells last asked about, keep those whose digit is not 0, each split into parts to ask again."""

    parts: Annotated[int, Field(ge=1, le=16)] = 1
    kind: Literal["keep"] = field(default="keep", repr=False)


@node
class Solve:
    """Set the scores to the labels that the last `Decode` tells, or a series of weighings at its end."""

    kind: Literal["solve"] = field(default="solve", repr=False)


@node
class Read:
    """From now on, learn from these leaves of each answer (a field, as in `feedback.py`).

    Take `count` of the field's numbers: every `step`-th, after the first `skip`. Under the form

    - `mean`, their mean stands for the answer;
    - `blocks`, each is about the next `rows` rows, or an equal share of them if that is None;
    - `interleaved`, the j-th is about the rows j, j + count, j + 2 count, ...

    The other forms number the rows from `skip`. Under

    - `keyed`, each number is about the row that its key names, or else its partner in the field `ids`;
    - `present` and `listed`, a row has 1 if a key, or a number, names it, and else 0.

    A number about some rows is `offset + scale * x`, where x is the share of them that were right, or with
    `of_labels` the share that are 1s. For a mean, x is the answer on the sample.
    """

    leaves: Annotated[str, Field(max_length=MAX_FIELD_NAME)]
    form: Literal["mean", "blocks", "interleaved", "keyed", "present", "listed"]
    skip: Annotated[int, Field(ge=0, le=2**53)] = 0
    step: Annotated[int, Field(ge=1, le=MAX_N)] = 1
    count: Annotated[int, Field(ge=1, le=MAX_N)] | None = None
    rows: Annotated[int, Field(ge=1, le=2 * MAX_N)] | None = None
    ids: Annotated[str, Field(max_length=MAX_FIELD_NAME)] | None = None
    of_labels: bool = False
    offset: float = 0.0
    scale: float = 1.0
    kind: Literal["read"] = field(default="read", repr=False)

    @property
    def scored_groups(self) -> int:
        """How many groups of rows get a score of their own, if they are few enough to solve one by one."""
        is_scored = self.form in ("blocks", "interleaved") and not self.of_labels
        return self.count if is_scored and self.count and self.count <= MAX_GROUPS else 0


@node
class KnownNoise:
    """Every run has this noise in each round, so it can be learned in advance."""

    by_round: Annotated[tuple[float, ...], Field(max_length=MAX_KNOWN_ROUNDS)]
    kind: Literal["known noise"] = field(default="known noise", repr=False)


@node
class RepeatingNoise:
    """A draw serves `hold` rounds, and the first `shift` fewer. The draws repeat after `period` of them."""

    period: Annotated[int, Field(ge=1, le=MAX_K)] | None = None
    hold: Annotated[int, Field(ge=1, le=MAX_K)] = 1
    shift: Annotated[int, Field(ge=0, le=MAX_K)] = 0
    kind: Literal["repeating noise"] = field(default="repeating noise", repr=False)

    def draw_in(self, round_index: int) -> int:
        draw = (round_index + self.shift) // self.hold
        return draw % self.period if self.period else draw


@node
class SteadyNoise:
    """Where the noise of the rounds on either side agrees within `tolerance`, a round has their mean.

    With `on_demand`, a `Digits` query keeps the last noise measured, until that gives an impossible answer.
    """

    tolerance: Annotated[float, Field(ge=0)]
    on_demand: bool = False
    kind: Literal["steady noise"] = field(default="steady noise", repr=False)


@node
class GridNoise:
    """The noise is a multiple of `step`, so an answer's remainder is exact."""

    step: Annotated[float, Field(ge=1e-15, le=1e6)]
    kind: Literal["grid noise"] = field(default="grid noise", repr=False)


@node
class Batches:
    """A loop that starts with a query sends `size` of them to `answer_many`, and goes on for each answer.

    `noise` says how the noise of a batch falls short: one draw is `shared` by all its answers, it is `faint`
    beside that of `answer`, or there is `none`. If it is None, another statement says what is wrong.
    """

    size: Annotated[int, Field(ge=2, le=MAX_BATCH)]
    noise: Literal["shared", "faint", "none"] | None = None
    kind: Literal["batches"] = field(default="batches", repr=False)


# From such a statement on, that noise is taken off the answers in every loop that leaves rounds for later.
# `GridNoise` and `Batches` may join each other, and one of the rest.
Cancel: TypeAlias = KnownNoise | RepeatingNoise | SteadyNoise | GridNoise | Batches
Reading: TypeAlias = Literal["excess", "public excess", "residual", "change"]


@node
class If:
    """Branch on the last round. The condition is false when its reading is missing, as after a refusal.

    The public excess is the query's mean on the public records minus its true value. The change is the
    answer minus the one before.
    """

    reading: Reading
    relation: Literal[">=", "<="]
    threshold: Annotated[float, Field(ge=-1, le=1)]
    then: "Block"
    otherwise: "Block" = ()
    kind: Literal["if"] = field(default="if", repr=False)


@node
class Repeat:
    """Loop until only `leave` rounds remain, at most `times` times. A pass that asks nothing is the last."""

    body: "Block"
    times: Annotated[int, Field(ge=1, le=MAX_K)] | None = None
    leave: Annotated[int, Field(ge=0, le=MAX_K)] = 0
    kind: Literal["repeat"] = field(default="repeat", repr=False)


Statement: TypeAlias = (
    Ask | Remember | Fit | Adopt | Drop | Accuse | Divide | Keep | Solve | Read | Cancel | If | Repeat
)
Block: TypeAlias = tuple[Annotated[Statement, Field(discriminator="kind")], ...]


def walk(block: Block) -> Iterator[Statement | Probe]:
    """Every statement and probe, from top to bottom."""
    for statement in block:
        yield statement
        match statement:
            case Ask(probe):
                yield probe
            case If(then=then, otherwise=otherwise):
                yield from walk(then + otherwise)
            case Repeat(body):
                yield from walk(body)
