"""Finds out what the rest of a mechanism's answer means, on samples that the search may look at.

It asks random questions, and fits a straight line from each reading of each field to what was true. The best
readings become `Read` statements. They hold only the answer's format, so they work on a sample unseen.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ada_verify.analysts.accuracy.attack import Attack, attack_if_valid
from ada_verify.analysts.accuracy.feedback import (
    NO_VALUES,
    FieldValues,
    fields_of,
    leaves_in,
    names_of,
    numbers_read,
    row_groups,
    values_of,
)
from ada_verify.analysts.accuracy.grammar import MAX_FIELD_NAME, Ask, Feature, Read, Repeat
from ada_verify.analysts.accuracy.populations import Setting
from ada_verify.game.contract import Factory, Records, Submission, Values
from ada_verify.game.leaves import Leaves
from ada_verify.game.loop import QueryBatch, Question, Questions, View, play
from ada_verify.game.outcomes import Outcome, Usage
from ada_verify.game.rules import Game
from ada_verify.stats.seeds import Seed

# A survey asks this many random questions, over as many runs as that takes.
_ROUNDS = 24
# To save memory, the truth about single rows is kept for at most this many rows in all, or for four rounds.
_ROWS_KEPT = 2_000_000
# This many fields, those with the most leaves, are tried as feedback about rows.
_LONG_FIELDS = 24
# This many leaves at each end of an answer are tried as a more exact score.
_END_LEAVES = 64
# A fitted slope counts if it is this many standard errors from 0. One that passes by luck only wastes runs.
_SIGNIFICANT = 6.0


def survey_runs(game: Game) -> int:
    return max(2, math.ceil(_ROUNDS / game.k))


def can_survey(population: Setting) -> bool:
    """A random question is a table of the whole universe, which a very large one cannot have."""
    return attack_if_valid(population, (Ask(Feature()),)) is not None


def survey(game: Game, population: Setting, seed: Seed, factory: Factory) -> tuple[list[Read], Usage]:
    """The readings that tell most about the sample, if any tell more than the answer itself."""
    runs = survey_runs(game)
    attack = Attack(population, (Repeat((Ask(Feature()),), times=math.ceil(_ROUNDS / runs)),))
    log, usage = _Log(game, attack, factory), Usage()
    for run in range(runs):
        rng = np.random.default_rng([*seed, run])
        usage += play(log.mechanism, population.build(), log.analyst, game, rng).usage
    with np.errstate(all="ignore"):
        return [*_row_readings(log, game.n), *_score_readings(log)], usage


@dataclass(frozen=True)
class _Round:
    fields: dict[str, FieldValues]
    answer: float
    on_sample: float

    def field(self, name: str) -> FieldValues:
        return self.fields.get(name, NO_VALUES)


class _Log:
    """Stands between an attack and a mechanism, and notes each outcome beside what was true."""

    def __init__(self, game: Game, attack: Attack, factory: Factory) -> None:
        self._game, self._attack, self._factory = game, attack, factory
        self.rounds: list[_Round] = []
        # For each early round of a leaderboard, this says which rows were right and which have the label 1.
        self.rows: list[tuple[NDArray[np.bool_], NDArray[np.bool_]]] = []
        self.sizes: Counter[str] = Counter()
        self.end_leaves: dict[str, None] = {}

    def mechanism(self, sample: Records, rng: np.random.Generator) -> Any:
        self._sample = sample
        return self._factory(sample, rng)

    def analyst(self, view: View) -> Questions:
        questions, outcome = self._attack(view), None
        while True:
            try:
                question = questions.send(outcome)
            except StopIteration:
                return
            assert not isinstance(question, QueryBatch)
            # The mechanism may write into the predictions that it is given.
            on_sample, right = self._truth(question)
            outcome = yield question
            if leaves := leaves_in(outcome):
                self._note(leaves, outcome, on_sample)
                if right is not None and len(self.rows) < max(4, _ROWS_KEPT / self._game.n):
                    self.rows.append((right, self._sample == 1))

    def _truth(self, question: Question) -> tuple[float, NDArray[np.bool_] | None]:
        if isinstance(question, Submission):
            right = (question.predictions > 0.5) == self._sample
            return self._game.scoring.on_sample(question.predictions, self._sample), right
        return float(question(self._sample).mean()), None

    def _note(self, leaves: Leaves, outcome: Outcome, on_sample: float) -> None:
        names = names_of(leaves.layout)
        ends = [
            *names[:_END_LEAVES],
            *(name for name in names if name.startswith("len(")),
            *names[-_END_LEAVES:],
        ]
        self.end_leaves |= dict.fromkeys(ends[: 3 * _END_LEAVES])
        members = defaultdict(list)
        for name, value in zip(names, values_of(leaves).tolist(), strict=True):
            for field, key in fields_of(name).items():
                if len(field) <= MAX_FIELD_NAME and (field != name or name in self.end_leaves):
                    members[field].append((key, value))
        self.sizes.update({field: len(each) for field, each in members.items() if "*" in field})
        fields = {field: FieldValues(*np.array(each, dtype=float).T) for field, each in members.items()}
        self.rounds.append(_Round(fields, outcome[0] if isinstance(outcome, tuple) else math.nan, on_sample))

    @property
    def long_fields(self) -> list[str]:
        return [field for field, _ in self.sizes.most_common(_LONG_FIELDS)]

    def numbers(self, read: Read, rounds: int) -> Values:
        return np.array([numbers_read(read, each.field, self._game.n) for each in self.rounds[:rounds]])


class _Line(NamedTuple):
    """A reading with its line. `noise` is the error left in what it tells, and `information` is in nats."""

    read: Read
    noise: float
    information: float


def _fitted(read: Read, truths: Values, numbers: Values) -> _Line | None:
    finite = np.isfinite(truths) & (np.abs(numbers) < 1e100)
    x, y = truths[finite], numbers[finite]
    if len(x) < 8 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    slope = float(((x - x.mean()) * (y - y.mean())).mean() / x.var())
    residual = max(float((y - slope * x).std()), 1e-12 * abs(slope))
    slope_error = residual / (float(x.std()) * math.sqrt(len(x) - 2))
    if not abs(slope) > _SIGNIFICANT * slope_error:
        return None
    scale = _roundest(slope, 4 * slope_error)
    offset = _roundest(float((y - scale * x).mean()), 4 * residual / math.sqrt(len(x)))
    information = len(x) * math.log(min(float(y.std()) / residual, 1e3))
    return _Line(replace(read, offset=offset, scale=scale), residual / abs(slope), information)


def _roundest(value: float, tolerance: float) -> float:
    """The number with the fewest digits within the tolerance, since a format's true line is mostly round."""
    candidates = (0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 18)))
    return next(each for each in candidates if abs(each - value) <= tolerance)


def _score_readings(log: _Log) -> list[Read]:
    """A leaf, or the mean of a field, that follows the sample's own score more closely than the answer."""
    truths = np.array([each.on_sample for each in log.rounds])
    reads = [Read(name, "mean") for name in log.end_leaves if len(name) <= MAX_FIELD_NAME]
    reads += [Read(field, "mean", skip) for field in log.long_fields for skip in range(3)]
    lines = (_fitted(read, truths, log.numbers(read, len(truths)).ravel()) for read in reads)
    best = min(filter(None, lines), key=lambda line: line.noise, default=None)
    if best is None or np.std([each.answer for each in log.rounds] - truths) < 1.5 * best.noise:
        return []
    return [best.read]


def _row_readings(log: _Log, n: int) -> list[Read]:
    """For each of the two fields that tell most about single rows or groups, the best way to read it."""
    truths: dict[tuple[str, int, int | None], Values] = {}
    best: dict[str, _Line] = {}
    for field in log.long_fields if log.rows else ():
        for read in _ways_to_read(field, log, n):
            numbers = log.numbers(read, len(log.rows))
            count = numbers.shape[1]
            if (key := (read.form if read.count else "rows", count, read.rows)) not in truths:
                truths[key] = _shares(log, row_groups(read, count, n), count)
            for of_labels in (False, True):
                line = _fitted(read, truths[key][:, int(of_labels)].ravel(), numbers.ravel())
                if line and (field not in best or line.information > 1.001 * best[field].information):
                    best[field] = line._replace(read=replace(line.read, of_labels=of_labels))
    return [line.read for line in sorted(best.values(), key=lambda line: -line.information)[:2]]


def _shares(log: _Log, groups: NDArray[np.intp], count: int) -> Values:
    """By round, the share of each group's rows that were right, and the share that have the label 1."""
    sizes = np.bincount(groups, minlength=count + 1)
    sums = [[np.bincount(groups, rows, minlength=count + 1) for rows in pair] for pair in log.rows]
    return np.asarray((np.array(sums) / sizes)[:, :, :count])


def _ways_to_read(field: str, log: _Log, n: int) -> Iterator[Read]:
    """Each way that a field might map to rows. Other numbers may come before, between and after them."""
    seen = [each.fields[field] for each in log.rounds if field in each.fields]
    keys, values = np.hstack(seen)
    for form, ids in (("listed", values), ("present", keys), ("keyed", keys)):
        # Rows may be numbered from 0, from 1, or from the lowest id.
        lowest = int(
            ids[(ids >= 1) & (ids < 2**53) & (ids > np.nanmax(ids, initial=0) - n)].min(initial=2**53)
        )
        yield from (Read(field, form, first) for first in dict.fromkeys((0, 1, lowest)))  # type: ignore[arg-type]
    partners = (other for other in log.long_fields if other != field and log.sizes[other] == log.sizes[field])
    yield from (Read(field, "keyed", first, ids=other) for other in islice(partners, 4) for first in (0, 1))
    shortest, longest = min(len(each.keys) for each in seen), max(len(each.keys) for each in seen)
    if longest > shortest + 8:
        return
    for step, skip in product((1, 2, 3, 4), range(min(shortest, 8))):
        available = len(range(skip, shortest, step))
        for count in [n] if available >= n else range(available, max(1, available - 4 // step), -1):
            usual = {
                1,
                n // count,
                -(-n // count),
                2 ** math.ceil(math.log2(n / count)),
                10 * -(-n // (10 * count)),
            }
            yield Read(field, "blocks", skip, step, count)
            if count < n:
                yield Read(field, "interleaved", skip, step, count)
                sizes = (rows for rows in sorted(usual) if rows * (count - 1) < n != rows * count)
                yield from (Read(field, "blocks", skip, step, count, rows) for rows in sizes)
    if shortest >= n + 8:
        yield Read(field, "blocks", shortest - n, 1, n)
