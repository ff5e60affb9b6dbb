"""Points that satisfy some conditions. The search tries to prove only what seems to hold at them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import cycle, islice, pairwise
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from flint import arb

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, integer
from ada_verify.kernel.terms import Term
from ada_verify.proofs.search.numeric import OPERATIONS, Ball, Point, ball, evaluator, is_about_zero
from ada_verify.proofs.search.polynomials import factors
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.terms import COMPARISONS, connected, parts, signed, slack, variables

# Claims are often tight or undefined at these values, so draws favour them. A repeat doubles the chance.
_SPECIAL_VALUES = [arb(value) for value in (0, 0, 1, 1, -1, 0.5, 2)]
# A variable is drawn at most this many times before the whole point is given up.
_TRIES = 6

Cell = tuple[Ball | None, Ball | None]  # an open interval; None is an infinite end


def edges(condition: Term, x: Term) -> list[Term]:
    """The values of x at which the condition may turn from true to false, as terms in the other variables."""
    found: list[Term] = []
    for part in parts(condition):
        if part.op in ("le", "lt", "eq") and part.mentions(x):
            others = [side for side in part.args if side != x]
            if len(others) == 1 and not others[0].mentions(x):
                found += others
                continue
            found += roots(slack(part), x)
            with suppress(KernelError):
                found += [root for f, k in factors(slack(part))[1] if k < 0 for root in roots(f, x)]
    return found


@dataclass(frozen=True)
class Axis:
    """A variable, with the conditions that can be tested once it and the earlier variables have values."""

    x: Term
    conditions: tuple[Term, ...]

    @cached_property
    def whole(self) -> bool:
        return integer(self.x) in self.conditions

    @cached_property
    def _solved(self) -> tuple[Term, list[Term]]:
        found = {condition: edges(condition, self.x) for condition in self.conditions}
        ends = [edge for some in found.values() for edge in some]
        return all_of(*(condition for condition in found if found[condition])), list(dict.fromkeys(ends))

    @cached_property
    def _all(self) -> Term:
        return all_of(*self.conditions)

    @cached_property
    def _fixed_layout(self) -> tuple[list[Cell], list[Ball]] | None:
        return self._layout({}) if len(self._solved[0].free) <= 1 else None

    def allows(self, point: Point, value: Ball) -> bool:
        return bool(evaluator(self._all)({**point, self.x.label: value}))

    def layout(self, point: Point) -> tuple[list[Cell], list[Ball]]:
        """The intervals and the single values that x may take, as far as its conditions can be solved."""
        return self._fixed_layout or self._layout(point)

    def _layout(self, point: Point) -> tuple[list[Cell], list[Ball]]:
        solved, terms = self._solved
        holds = evaluator(solved)
        ends = sorted((end for term in terms if (end := evaluator(term)(point)).is_finite()), key=arb.mid)
        cells = [
            (low, high)
            for low, high in pairwise([None, *ends, None])
            if (low is None or high is None or low < high)
            and holds({**point, self.x.label: _middle(low, high)})
        ]
        return cells, [end for end in ends if holds({**point, self.x.label: end})]

    def draw(self, point: Point, random: Random, reach: float) -> Ball | None:
        cells, ends = self.layout(point)
        for _ in range(_TRIES if cells or ends else 0):
            if ends and (not cells or random.random() < 0.12):
                value = random.choice(ends)
            else:
                value = _inside(*random.choice(cells), [*_SPECIAL_VALUES, *point.values()], random, reach)
            for candidate in (value.mid().floor(), value.mid().ceil()) if self.whole else (value,):
                if self.allows(point, candidate):
                    return candidate
        return None


def axes(given: Sequence[Term], unknowns: Sequence[Term]) -> list[Axis]:
    """The variables in the order in which they are drawn.

    The order lets as many conditions as possible be solved for their last variable. Any other condition can
    only be met by drawing again.
    """
    remaining, left, order = list(given), list(unknowns), list[Axis]()

    def unsolved(x: Term) -> tuple[float, ...]:
        own = [condition for condition in remaining if condition.mentions(x)]
        shared = [condition for condition in own if len(condition.free) > 1]
        # An equation fixes its last variable, which then cannot meet a second equation.
        equations = sum(condition.op == "eq" and integer(x) not in own for condition in shared)
        return (
            sum(not edges(condition, x) for condition in shared),
            -1 if equations == 1 else equations,
            sum(x not in condition.args for condition in shared),
            len(own) - len(shared),
        )

    while left:
        last = min(reversed(left), key=unsolved)
        order.insert(0, Axis(last, tuple(condition for condition in remaining if condition.mentions(last))))
        remaining = [condition for condition in remaining if not condition.mentions(last)]
        left.remove(last)
    return order


def draws(
    given: Sequence[Term], unknowns: Sequence[Term], *, seed: int, reach: float
) -> Iterator[Point | None]:
    """Endless tries at a point, None for each that fails. Scales run from 10^-reach to 10^reach."""
    random = Random(seed)
    order = axes(given, variables(*given, *unknowns))
    possible = all(evaluator(condition)({}) for condition in given if not condition.free)
    while True:
        point: dict[str, Ball] = {}
        for axis in order:
            if (value := axis.draw(point, random, reach)) is None:
                break
            point[axis.x.label] = value
        yield point if possible and len(point) == len(order) else None


def _power_of_ten(exponent: float) -> Ball:
    return arb(10.0**exponent) if abs(exponent) < 300 else (arb(10) ** exponent).mid()


def _middle(low: Ball | None, high: Ball | None) -> Ball:
    if low is None:
        return arb(0) if high is None else high - 1 - abs(high)
    return low + 1 + abs(low) if high is None else (low + high) / 2


def _inside(low: Ball | None, high: Ball | None, marks: list[Ball], random: Random, reach: float) -> Ball:
    """A random value in the interval. It is uniform, or one of `marks`, or near an end or a mark."""

    def contains(value: Ball) -> bool:
        return bool((low is None or low < value) and (high is None or value < high))

    width = None if low is None or high is None else high - low
    kind = random.random()
    if width is not None and kind < (0.55 if width < 100 else 0.2):
        return (low + width * random.random()).mid()
    inner = [mark for mark in (*marks, _middle(low, high)) if contains(mark)]
    if kind > 0.9 and inner:
        return random.choice(inner)
    ends = [end for end in (low, high) if end is not None]
    centre = random.choice(ends if ends and (not inner or random.random() < 0.6) else inner)
    exponent = random.gauss(0, 0.7) if kind < 0.65 else random.uniform(-reach, reach)
    step = _power_of_ten(exponent)
    if width is not None and not step < width:
        step = width * _power_of_ten(-abs(exponent))
    value = centre + random.choice((1, -1)) * step
    return (value if contains(value) else 2 * centre - value).mid()


# A goal has 130 points at scales from 10^-7 to 10^7, and 30 at scales from 10^-25 to 10^25.
_POINTS_BY_REACH = {7: 130, 25: 30}
_POINTS = sum(_POINTS_BY_REACH.values())
# A quick test looks at only this many of them.
_FEW = 30
_PARTIAL = ("div", "log", "sqrt", "pow")


class Sign(NamedTuple):
    """`direction` is 1 or -1, or 0 for a term that takes both signs. One that is always 0 counts as 1."""

    direction: int
    strict: bool

    def of(self, term: Term) -> Term:
        return signed(term, self.direction, self.strict)


POSITIVE = Sign(1, True)


class Samples:
    """Sample points, with the value of each term at each of them."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self._values: dict[Term, list[Any]] = {}
        self._signs: dict[Term, Sign] = {}
        # A value that cannot be told from 0 is taken for 0 only at a point of moderate size. At an extreme
        # point it may just be very small.
        self._moderate = [all(x.is_zero() or 0.01 < abs(x) < 9 for x in p.values()) for p in points]

    def values(self, term: Term) -> list[Any]:
        if (found := self._values.get(term)) is None:
            if term.op == "var":
                found = [point[term.label] for point in self.points]
            elif term.op == "number":
                found = [ball(term.label)] * len(self.points)
            elif term.op == "apply":
                found = list(map(evaluator(term), self.points))
            elif not term.free:
                once = [OPERATIONS[term.op](*row) for row in self._first_row(term)]
                found = once * len(self.points)
            else:
                found = list(map(OPERATIONS[term.op], *map(self.values, term.args)))
            self._values[term] = found
        return found

    def _first_row(self, term: Term) -> list[list[Ball]]:
        return [[self.values(argument)[0] for argument in term.args]] if self.points else []

    def sign(self, term: Term) -> Sign:
        if term not in self._signs:
            values = self.values(term)
            above, below = any(value > 0 for value in values), any(value < 0 for value in values)
            touches = any(
                value.is_zero() or (moderate and is_about_zero(value))
                for value, moderate in zip(values, self._moderate, strict=True)
            )
            mixed = above and below
            self._signs[term] = Sign(0 if mixed else -1 if below else 1, not (touches or mixed))
        return self._signs[term]

    def vanishes(self, term: Term) -> bool:
        """Whether the term seems to be 0 at every point."""
        values = self.values(term)
        return not any(value > 0 or value < 0 for value in values) and any(map(is_about_zero, values))

    def defines(self, term: Term) -> bool:
        """Whether no operation leaves its domain. Overflow, and an operand lost in rounding, do not count."""
        if all(value.is_finite() for value in self.values(term)):
            return True
        return not any(self._leaves_domain(part) for part in parts(term) if part.op in _PARTIAL)

    def _leaves_domain(self, part: Term) -> bool:
        operands = self.values(part.args[part.op == "div"])
        return any(
            operand.is_zero() or (operand < 0 and part.op != "div") or (moderate and is_about_zero(operand))
            for value, operand, moderate in zip(self.values(part), operands, self._moderate, strict=True)
            if not value.is_finite()
        )

    def allow(self, claim: Term) -> bool:
        """Whether no point contradicts the claim."""
        if claim.op in COMPARISONS:
            sign = self.sign(slack(claim))
            return sign.direction > 0 and (sign.strict or claim.op == "le") and self.defines(slack(claim))
        if claim.op == "eq":
            return not any(value > 0 or value < 0 for value in self.values(slack(claim)))
        if claim.op == "and":
            return all(map(self.allow, claim.args))
        failures = [m for holds, m in zip(self.values(claim), self._moderate, strict=True) if not holds]
        return not any(failures) and len(failures) <= len(self.points) // 2

    def with_variable(self, x: Term, meaning: Term, *, few: bool = False) -> "Samples":
        """The same points, where x has the value of `meaning`. With `few`, only the first ones are kept."""
        pairs = zip(self.points[: _FEW if few else None], self.values(meaning), strict=False)
        return Samples([{**point, x.label: value} for point, value in pairs])


@cache
def samples(given: tuple[Term, ...], unknowns: tuple[Term, ...]) -> Samples:
    """Sample points for the conditions.

    Variables that no condition links are drawn separately, so that other goals can reuse those draws.
    """
    groups = {(connected(given, x), variables(x, *connected(given, x))): None for x in unknowns}
    columns = [_points(*group) for group in groups]
    columns.append(_points(tuple(condition for condition in given if not condition.free), ()))
    rows = islice(zip(*map(cycle, columns), strict=False), _POINTS if unknowns else 1)
    return Samples([{name: value for point in row for name, value in point.items()} for row in rows])


@cache
def _points(given: tuple[Term, ...], unknowns: tuple[Term, ...]) -> list[Point]:
    seed = crc32(" ".join(x.label for x in unknowns).encode())
    points: list[Point] = []
    for reach, number in _POINTS_BY_REACH.items():
        tries = islice(draws(given, unknowns, seed=seed, reach=reach), 5 * number if unknowns else 1)
        points += islice((point for point in tries if point is not None), number)
    return points
