"""Proposes the statistics that are worth trying on a mechanism, from a first look at its transcripts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ada_verify.auditing.events.measures import Kind, Measure, Reader, Statistic
from ada_verify.auditing.events.slots import Slots, short
from ada_verify.game.contract import Values
from ada_verify.game.leaves import is_fact
from ada_verify.game.outcomes import Raised
from ada_verify.game.transcripts import ANSWERED, REFUSED, Transcripts

# The answers to each of this many queries are also summarised apart from the others.
_MOST_QUERIES = 4
# This many leaves are summarised over the rounds.
_MOST_LEAVES = 4
# A score is fitted only if each input gave this many answers.
_FEWEST_FOR_A_SCORE = 100
# A score is linear between these knots, which are in standard deviations from the median answer.
_KNOTS = np.array([-7.0, -3, -2, -1, 0, 1, 2, 3, 7])
# A score whose shape is learned may bend at these knots.
_BENDS = np.array([-7.0, -1, 0, 1])
# The log-likelihood ratio of subsampled normal noise bends at about this many standard deviations.
_SUBSAMPLING = 2.5
# An exact value counts as common if it makes up this share of the answers.
_COMMON_SHARE = 0.05
# An exact value counts as lopsided if its counts on the two inputs differ by this many standard errors.
_LOPSIDED = 1.5
_SUMMARIES: tuple[Kind, ...] = ("min", "max", "jitter", "distinct")
_LOW_BITS: tuple[Kind, ...] = ("lowest-bit", "bits")


def propose(
    transcripts: Transcripts, slots: Slots, gaps: Sequence[float], bits: bool = False
) -> list[Statistic]:
    """Statistics, the simplest first. The transcripts hold the first sample's runs and then the second's."""
    reader = Reader(transcripts)
    queries = np.flatnonzero(np.bincount(transcripts.asked.ravel())).tolist()
    scopes: list[int | None] = [None] if transcripts.marks.shape[1] > 1 else []
    if len(queries) > 1:
        scopes += queries[:_MOST_QUERIES]
    # A single reads one leaf in one round. A group reads one leaf in all rounds, or in those of one query.
    singles = slots.telling()
    leaves = list(dict.fromkeys(replace(single, round=None) for single in singles))
    groups = [replace(leaf, query=query) for leaf in leaves[:_MOST_LEAVES] for query in scopes]

    measures = [*_outcomes(reader, [*singles, *groups]), *singles]
    for scope in [*groups, *(each for each in singles if replace(each, round=None) not in groups)]:
        if not is_fact(scope.column) or scope.round is None:
            measures += _summaries(reader, scope, whole=scope.query is None)
    measures += [replace(scope, kind="spread", at=_middle(reader.answers(scope))) for scope in singles[-2:]]
    if bits:
        numbers = [scope for scope in (*singles, *groups) if not is_fact(scope.column)]
        measures += [replace(scope, kind=kind) for kind in _LOW_BITS for scope in numbers]
    statistics: list[Statistic] = [((1.0, measure),) for measure in measures]
    if len(queries) > 1:
        statistics += _signed_sums(
            reader, leaves[0], {query: gaps[query] for query in queries if gaps[query]}
        )
    statistics += [
        *slots.relations(),
        *(each for leaf in leaves[:2] for each in _score_sums(reader, groups, leaf)),
    ]
    return list(dict.fromkeys(statistics))


def _outcomes(reader: Reader, scopes: list[Measure]) -> Iterator[Measure]:
    """Counts of each kind of irregular outcome that occurred."""
    transcripts = reader.transcripts
    kinds: dict[Kind, bool] = {
        "refused": bool((transcripts.marks == REFUSED).any()),
        "raised": bool(transcripts.exceptions),
    }
    for scope in scopes:
        yield from (Measure(kind, scope.round, scope.query) for kind, occurred in kinds.items() if occurred)
        if np.isnan(transcripts.column(scope.column)[transcripts.marks == ANSWERED]).any():
            yield replace(scope, kind="nan")
    if len(by_type := {raised.kind: raised for raised in transcripts.exceptions}) > 1:
        yield from (Measure("raised", exception=Raised(kind, "")) for kind in by_type)


def _score_sums(reader: Reader, groups: list[Measure], leaf: Measure) -> Iterator[Statistic]:
    """Sums over rounds of a score for each answer, which is higher on the first sample."""
    scopes = [scope for scope in groups if replace(scope, query=None) == leaf]
    scores = [found for scope in scopes[1:] or scopes if (found := _scores(reader, scope))]
    for terms in zip(*scores, strict=True):
        yield tuple((1.0, term) for term in terms)


def _scores(reader: Reader, scope: Measure) -> list[Measure]:
    """Two guesses at one answer's log-likelihood ratio, from all rounds together.

    One has the shape that subsampled noise gives, which leaks in one tail. The other is Fisher's discriminant
    among lines with a few bends.
    """
    sides = [side[~np.isnan(side)] for side in np.hsplit(reader.answers(scope), 2)]
    if min(map(len, sides)) < _FEWEST_FOR_A_SCORE:
        return []
    low, middle, high = np.quantile(np.concatenate(sides), [0.16, 0.5, 0.84])
    if not low < middle < high:
        return []
    deviation = (high - low) / 2
    first, second = (((side - middle) / deviation).clip(_KNOTS[0], _KNOTS[-1]) for side in sides)

    def fitted(shapes: Callable[[Values], Values]) -> tuple[float, Measure]:
        ours, theirs = shapes(first), shapes(second)
        shift, covariance = (
            ours.mean(axis=0) - theirs.mean(axis=0),
            np.atleast_2d(np.cov(np.r_[ours, theirs].T)),
        )
        weights = np.linalg.solve(covariance + 1e-6 * np.eye(len(shift)), shift)
        heights = (shapes(_KNOTS) - theirs.mean(axis=0)) @ weights
        knots = zip(middle + deviation * _KNOTS, heights, strict=True)
        return weights @ shift, replace(
            scope, kind="score", knots=tuple((short(x, 8), short(y, 3)) for x, y in knots)
        )

    tails = [fitted(partial(_subsampled, side)) for side in (1, -1)]
    bent = fitted(lambda values: np.maximum(values[:, None] - _BENDS, 0))
    return [max(tails, key=lambda each: each[0])[1], bent[1]]


def _subsampled(side: int, values: Values) -> Values:
    """A curve that is flat in the bulk and rises in one tail: the upper for side 1, the lower for -1."""
    return np.logaddexp(0, side * values[:, None] - _SUBSAMPLING)


def _summaries(reader: Reader, scope: Measure, *, whole: bool) -> Iterator[Measure]:
    """Ways to sum up the answers in this scope. `whole` says that it covers the rounds of all queries."""
    answers = reader.answers(scope)
    if np.isnan(answers).all():
        return
    common, lopsided = _atoms(answers)
    middle = _middle(answers)
    yield scope
    yield from (replace(scope, kind="equal", at=atom) for atom in (*common, *(lopsided if whole else ())))
    yield replace(scope, kind="spread", at=middle)
    if len(answers) > 1:
        yield replace(scope, kind="above", at=middle)
        yield from (replace(scope, kind=kind) for kind in _SUMMARIES)
    if common:
        yield replace(scope, kind="other", at=common[0])


def _middle(answers: Values) -> float:
    """Halfway between the two samples' medians."""
    sides = [np.sort(side[~np.isnan(side)]) for side in np.hsplit(answers, 2)]
    medians = [float(side[len(side) // 2]) for side in sides if len(side)] or [0.0]
    return float(f"{sum(medians) / len(medians):.5g}")


def _atoms(answers: Values) -> tuple[list[float], list[float]]:
    """Exact values that recur: the commonest, and those that favour one sample most."""
    present = ~np.isnan(answers)
    values, which, counts = np.unique(answers[present], return_inverse=True, return_counts=True)
    signs = np.broadcast_to(np.repeat([1.0, -1.0], answers.shape[1] // 2), answers.shape)[present]
    lean = np.abs(np.bincount(which, signs)) / np.sqrt(counts)
    commonest = np.argsort(-counts, kind="stable")[:2]
    lopsided = np.argsort(-lean, kind="stable")[:3]
    common = commonest[counts[commonest] >= max(4, _COMMON_SHARE * counts.sum())]
    return values[common].tolist(), values[lopsided[lean[lopsided] > _LOPSIDED]].tolist()


def _signed_sums(reader: Reader, leaf: Measure, gaps: dict[int, float]) -> Iterator[Statistic]:
    """All answers, each counted in the direction in which its query differs between the samples."""
    middles = {query: _middle(reader.answers(replace(leaf, query=query))) for query in gaps}
    kinds: tuple[Kind, ...] = ("total", "above") if len(gaps) > 1 else ()
    for kind in kinds:
        yield tuple(
            (gap, replace(leaf, kind=kind, query=query, at=middles[query])) for query, gap in gaps.items()
        )
