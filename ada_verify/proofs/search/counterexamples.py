"""Looking for a point at which a claim fails: by drawing points, then by coordinate descent from the best."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice
from random import Random

from flint import arb

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, equal
from ada_verify.kernel.terms import Term, as_term, make
from ada_verify.proofs.search.goals import Goal
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.numeric import Ball, Point, evaluator, fraction, is_about_zero, value
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.sample_points import Axis, axes, draws, edges
from ada_verify.proofs.search.terms import (
    COMPARISONS,
    ZERO,
    conditions,
    negation,
    parts,
    replace,
    slack,
    variables,
)

Witness = dict[Term, Term]


def exact_point(order: Sequence[Axis], point: Point, is_good: Callable[[Point], bool]) -> Witness | None:
    """Exact values near the point, each with as few digits as still satisfy `is_good`.

    A value that lies on the boundary of a condition may instead become the term for that boundary.
    """
    witness, current = Witness(), dict(point)
    boundaries = {
        axis.x: edge
        for axis in order
        for condition in axis.conditions
        for edge in edges(condition, axis.x)
        if is_about_zero(evaluator(edge)(point) - point[axis.x.label])
    }
    for place, axis in enumerate(order):
        on_edge = [replace(boundaries[axis.x], witness)] if axis.x in boundaries else []
        for candidate in (*_short_numbers(current[axis.x.label]), *on_edge):
            trial = {**current, axis.x.label: value(candidate)}
            for later in order[place + 1 :]:
                if later.x in boundaries:
                    trial[later.x.label] = evaluator(boundaries[later.x])(trial)
            if is_good(trial):
                witness[axis.x], current = candidate, trial
                break
        else:
            return None
    return witness


def _short_numbers(near: Ball) -> Iterator[Term]:
    """Numbers that approach `near`, from the shortest to the longest."""
    if not near.is_finite():
        return
    if not (near.contains(0) or 1e-40 < abs(near) < 1e40):
        yield from map(as_term, (1, 0))
        power = int((abs(near).log() / arb(10).log()).mid().floor().unique_fmpz())
        scale = as_term(10) ** power
        yield from (short * scale for short in _short_numbers(near / arb(10) ** power))
        return
    exact = fraction(near)
    yield from map(as_term, dict.fromkeys([1, 0, round(exact)] if abs(exact) < 10 else [1, 0]))
    magnitude = len(str(abs(exact.numerator))) - len(str(exact.denominator))
    for digits in range(40):
        unit = Fraction(10) ** (magnitude - digits)
        yield from (
            as_term(whole * unit)
            for whole in dict.fromkeys([round(exact / unit), exact // unit, exact // unit + 1])
        )
        if 0 < digits < 7:
            yield as_term(exact.limit_denominator(10**digits))


Line = Callable[[Ball], Point]

# Each round draws 200 points at scales from 10^-5 to 10^5, 150 from 10^-16 to 10^16, and so on.
_DRAWS = {5: 200, 16: 150, 50: 60, 300: 30, 6000: 30}
# This many points are tried as an example that satisfies the conditions.
_EXAMPLES = 6
# This many of the failing points are made exact and given to the kernel.
_WITNESSES = 3
# This many points are drawn on each curve where a term is 0.
_ZEROS = 20
# Each pass of a descent searches along at most this many lines.
_MOST_MOVES = 6
# At most this many terms are examined for a narrow region of failure.
_MOST_SPIKES = 8
# A golden-section search takes this many steps, which narrows its interval about 10^14 times.
_REFINEMENTS = 70
# The closest point is sought among those whose values' logarithms are at most this far from 0 in total.
_FARTHEST = 40
_GOLDEN = (3 - 5**0.5) / 2
# A line search tries shifts of these sizes. They lie closer together near 1.
_STEPS = [arb(10) ** (k / 2) for k in (*range(-60, -12, 4), *range(-12, 12), *range(12, 60, 3))]
# When it scales instead, it tries the factors that have these logarithms.
_RATIOS = [arb(2) ** (k / 2) for k in (*range(-120, -12, 12), *range(-12, 30))]
_INFINITY = arb("inf")


class CounterexampleSearch:
    """A search for points where `given` and `defined` hold and `claim` does not."""

    def __init__(self, given: tuple[Term, ...], claim: Term, defined: Term) -> None:
        self._goal, self._defined = Goal(claim, given), defined
        claim = _with_small_tails(self._goal)
        self._allowed = evaluator(all_of(*given, defined))
        self._fails = evaluator(negation(claim))
        self._axes = axes(given, self._goal.variables)
        self._random = Random(0)
        self._comparisons = [part for part in parts(claim) if part.op in (*COMPARISONS, "eq")]
        self._claim = claim

    def is_counterexample(self, point: Point) -> bool:
        return bool(self._allowed(point) and self._fails(point))

    def drawn(self, round_: int) -> list[Point]:
        points: list[Point | None] = []
        for reach, number in _DRAWS.items():
            found = draws(self._goal.given, self._goal.variables, seed=round_, reach=reach)
            points += islice(found, number if self._axes else 1)
        return [point for point in points if point is not None]

    def among(self, points: Sequence[Point]) -> list[Point]:
        """The points that fail. Clear failures come before ties, and ordinary sizes before extreme ones."""
        return sorted(
            filter(self.is_counterexample, points), key=lambda p: (self._is_tie(p), _log_distance(p))
        )

    def _is_tie(self, point: Point) -> bool:
        return any(evaluator(slack(comparison))(point).contains(0) for comparison in self._comparisons)

    def local_minima(self, points: Sequence[Point], descents: int) -> Iterator[Point]:
        """Where descents on each comparison's slack end.

        One starts from the lowest of the points, and the others from random ones, half of them of ordinary
        size.
        """
        for comparison in self._comparisons if self._axes else ():
            can_be_relative = all(side != ZERO for side in comparison.args)
            ordinary = sorted(points, key=_log_distance)[: len(points) // 3 + 1]
            for descent in range(descents if comparison.op != "eq" and points else 0):
                height = self._height(comparison, can_be_relative and descent % 4 != 3)
                start = (
                    min(points, key=height)
                    if descent == 1
                    else self._random.choice(points if descent % 2 else ordinary)
                )
                yield self._descend(start, height)

    def _height(self, comparison: Term, is_relative: bool) -> Callable[[Point], Ball]:
        """The function that a descent lowers: the slack, or the slack relative to the size of the sides.

        The relative one is not drawn to places where both sides are merely small.
        """
        left, right = map(evaluator, comparison.args)

        def height(point: Point) -> Ball:
            if not self._allowed(point):
                return _INFINITY
            low, high = left(point), right(point)
            gap = (high - low) / (abs(high) + abs(low)) if is_relative else high - low
            # Where the sides are equal the height has no slope to follow, so such points are avoided.
            return gap.mid() if gap.is_finite() and not gap.contains(0) else _INFINITY

        return height

    def _descend(self, point: Point, height: Callable[[Point], Ball]) -> Point:
        singles = [(axis.x.label,) for axis in self._axes]
        pairs = [(a.x.label, b.x.label) for a, b in combinations(self._axes, 2)]
        for moves in (singles, pairs + singles) if pairs else (singles,):
            for names in self._random.sample(moves, min(len(moves), _MOST_MOVES)):
                for scaling in (False, True) if len(singles) == 1 else (self._random.random() < 0.4,):
                    point = _line_search(
                        self._line(point, names, scaling), height, _RATIOS if scaling else _STEPS
                    )
                    if height(point) < 0:
                        return point
        return point

    def _line(self, start: Point, names: tuple[str, ...], scaling: bool) -> Line:
        """The points reached by shifting or scaling these variables together.

        A variable that lay on the boundary of a condition follows that boundary.
        """
        pinned = {
            axis.x.label: evaluator(edge)
            for axis in self._axes
            if axis.x.label not in names or any(c.op == "eq" for c in axis.conditions)
            for condition in axis.conditions
            for edge in edges(condition, axis.x)
            if edge.free and is_about_zero(evaluator(edge)(start) - start[axis.x.label])
        }

        def at(step: Ball) -> Point:
            point = dict(start)
            for axis in self._axes:
                name = axis.x.label
                if name in pinned:
                    point[name] = pinned[name](point)
                elif name in names:
                    moved = (start[name] * step.exp() if scaling else start[name] + step).mid()
                    point[name] = (moved + 0.5).floor() if axis.whole else moved
            return point

        return at

    def exact(self, point: Point, is_good: Callable[[Point], bool]) -> Witness | None:
        return exact_point(self._axes, point, is_good)

    def closest(self, points: Sequence[Point]) -> tuple[Ball, Witness, Ball] | None:
        """The point where a comparison of the claim has the least slack relative to its sides.

        This gives the relative slack, the point with as few digits as leave it about as close, and the slack.
        """
        required = [
            part
            for part in conditions(self._claim)
            if part.op in COMPARISONS and part.free and part not in self._goal.given
        ]
        heights = {part: self._height(part, ZERO not in part.args) for part in required}
        found = [(height(point), part, point) for part, height in heights.items() for point in points]
        found = [each for each in found if 0 < each[0] < _INFINITY and _log_distance(each[2]) < _FARTHEST]
        if not found:
            return None
        least, part, point = min(found, key=lambda each: each[0])
        if (exact := self.exact(point, lambda near: bool(heights[part](near) <= 2 * least))) is None:
            return None
        return least, exact, value(replace(slack(part), exact))

    def examples(self, points: Sequence[Point]) -> Iterator[Witness]:
        """Exact points that satisfy the conditions."""
        found = (self.exact(point, self._allowed) for point in sorted(points, key=_log_distance)[:_EXAMPLES])
        return (example for example in found if example is not None)

    def witnesses(self, points: Sequence[Point]) -> Iterator[Witness]:
        """Exact counterexamples from the best of these points."""
        found = (self.exact(point, self.is_counterexample) for point in self.among(points)[:_WITNESSES])
        return (witness for witness in found if witness is not None)

    def where_zero(self, systems: Iterable[Sequence[Term]]) -> Iterator[Witness]:
        """Counterexamples at which all terms of one system are 0. Drawing would seldom land on one."""
        for system in systems:
            given = (*self._goal.given, *(equal(term, 0) for term in system))
            search = CounterexampleSearch(given, self._goal.claim, self._defined)
            found = draws(given, search._goal.variables, seed=0, reach=min(_DRAWS))
            yield from search.witnesses([point for point in islice(found, _ZEROS) if point is not None])

    def ties(self) -> Iterator[Witness]:
        """Counterexamples where the sides of a strict comparison are equal, which drawing would miss."""
        strict = [slack(part) for part in self._comparisons if part.op != "le"]
        yield from self.where_zero([gap] for gap in strict)
        with suppress(KernelError):
            yield from self.where_zero([derivative(gap, x)] for gap in strict for x in variables(gap)[:2])

    def spikes(self) -> Iterator[Witness]:
        """Counterexamples in a region too narrow to be drawn.

        Such a region usually lies where a function's argument, a divisor or the slack is 0 or stationary.
        """
        found = parts(self._goal.claim)
        inner = [
            part.args[-1] for part in found if part.op in ("exp", "log", "Phi", "erf", "sqrt", "abs", "div")
        ]
        inner = [term for term in (*inner, *map(slack, self._comparisons)) if term.free and term.args]
        for term in list(dict.fromkeys(inner))[-_MOST_SPIKES:]:
            with suppress(KernelError):
                yield from self.where_zero([[term], [derivative(term, x) for x in variables(term)]])

    def after_cancelling(self, points: Sequence[Point]) -> Iterator[Witness]:
        """Counterexamples that show only once the terms common to both sides are cancelled.

        Before that, the sides may agree to more digits than the working precision has.
        """
        with suppress(KernelError, RecursionError):
            gaps = {part: normal_form(slack(part), self._goal.samples).right for part in self._comparisons}
            claim = replace(self._claim, {part: make(part.op, ZERO, gap) for part, gap in gaps.items()})
            yield from CounterexampleSearch(self._goal.given, claim, self._defined).witnesses(points)


def _with_small_tails(goal: Goal) -> Term:
    """The claim with 1 - Phi(x) as Phi(-x). Far out, no precision could tell the first from 0."""
    found = [part for part in parts(goal.claim) if part.op in ("Phi", "erf")]
    comparisons = [part for part in parts(goal.claim) if part.op in (*COMPARISONS, "eq")] if found else []
    with suppress(KernelError, RecursionError):
        tails = {part: normal_form(part, goal.samples).right for part in found}
        sides = {
            side: canonical(replace(side, tails)) for comparison in comparisons for side in comparison.args
        }
        return replace(goal.claim, sides)
    return goal.claim


def _log_distance(point: Point) -> float:
    """How many orders of magnitude the point's values are from 1, in total."""
    return sum(abs(float(abs(x).log())) for x in point.values() if not x.contains(0))


def _line_search(line: Line, height: Callable[[Point], Ball], sizes: list[Ball]) -> Point:
    """Scan the line at every scale, and then refine the two lowest local minima."""
    steps = [*(-step for step in reversed(sizes)), arb(0), *sizes]
    heights = [height(line(step)) for step in steps]
    dips = [i for i in range(1, len(steps) - 1) if heights[i - 1] > heights[i] <= heights[i + 1]]
    best = min(zip(heights, steps, strict=True), key=lambda pair: pair[0])
    for i in sorted(dips, key=heights.__getitem__)[:2]:
        if best[0] < 0:
            break
        found = _golden_section(
            lambda step: height(line(step)), steps[i - 1], steps[i], steps[i + 1], heights[i]
        )
        best = min(best, found, key=lambda pair: pair[0])
    return line(best[1] if best[0] < _INFINITY else arb(0))


def _golden_section(
    height: Callable[[Ball], Ball], low: Ball, middle: Ball, high: Ball, least: Ball
) -> tuple[Ball, Ball]:
    """Golden-section search. SciPy's works in doubles, which cannot see a dip of 1e-30."""
    for _ in range(_REFINEMENTS):
        far = high if (high - middle).mid() > (middle - low).mid() else low
        probe = (middle + _GOLDEN * (far - middle)).mid()
        if (there := height(probe)) < least:
            low, high = (middle, high) if far is high else (low, middle)
            middle, least = probe, there
        else:
            low, high = (low, probe) if far is high else (probe, high)
    return least, middle
