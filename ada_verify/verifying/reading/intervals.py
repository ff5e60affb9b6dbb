"""How large each number can be, and how far rounding can move it, at given sizes and parameters."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from ada_verify.game.rules import MAX_K, MAX_N
from ada_verify.kernel.terms import Term
from ada_verify.verifying.program import VALUE, Draw, N
from ada_verify.verifying.reading import floats
from ada_verify.verifying.reading.evaluation import OPERATIONS, holds_at
from ada_verify.verifying.reading.walk import Vocabulary

# One operation on floats is off by at most this share of its result.
_UNIT_ERROR = 2.0**-53
# NumPy's generators never draw more than this many times the scale.
_LARGEST_DRAW = 40
# A number of this size counts as having overflowed. It also stands for an error that has no bound.
OVERFLOW = 1e300
# A quotient by a noisy number, and a state that is not multiplied up, are taken to be no larger than this.
_LARGE = 1e30
# The state is followed for this many rounds, and its growth from then on is judged by the next two.
_ROUNDS = 30
# Growth counts as speeding up if one round adds this many times as much as the last.
_FASTER = 1 + 1e-9

_IN_FLOATS: dict[str, Callable[..., float]] = OPERATIONS | {"pow": math.pow, "and": min, "or": max}


class Interval(NamedTuple):
    """`error` is the part of the rounding error that may differ from run to run."""

    low: float
    high: float
    error: float = 0.0

    @property
    def size(self) -> float:
        return max(-self.low, self.high)

    @property
    def width(self) -> float:
        return self.high - self.low


class Intervals:
    """An interval for every term, at one `point` for n and the parameters. Public terms are worked out."""

    def __init__(self, point: Mapping[Term, Fraction], known: Mapping[Term, Interval]) -> None:
        self.point, self.known = point, dict(known)
        # These variables can come as close to 0 as a float can, without being 0.
        self.tiny: set[Term] = set()

    def of(self, term: Term) -> Interval:
        if term.op == "number":
            return _within_limits(term.label, term.label, 0.0)
        if term.op == "var":
            # The flags of an attribute are 0 or 1, or nearly as small.
            return self.known.get(term, Interval(0.0, 1.0))
        if floats.is_wrapped(term):
            return self.of(term.args[1])
        if term.op == "apply":  # This rounds to some digits.
            return self.of(term.args[1])._replace(error=1.0)
        parts = [self.of(each) for each in term.args]
        if term.op == "if":
            test, chosen, otherwise = parts
            if not (test.width or test.error):
                return chosen if test.low else otherwise
            both = _hull(chosen, otherwise)
            return both._replace(error=both.error + both.width * bool(test.error))
        is_fixed = not any(each.width or each.error for each in parts)
        if term.op in ("le", "lt", "eq", "not", "and", "or") and not is_fixed:
            return Interval(0.0, 1.0, max(each.error for each in parts))
        try:
            if is_fixed:
                value = _IN_FLOATS[term.op](*(each.low for each in parts))
                return _within_limits(value, value, 0.0)
            if term.op == "div" and parts[1].low <= 0 <= parts[1].high and self._may_be_tiny(term.args[1]):
                raise OverflowError("the divisor may be tiny")
            return _within_limits(*_operated(term, parts))
        except (ArithmeticError, ValueError):
            return Interval(-OVERFLOW, OVERFLOW, OVERFLOW)

    def _may_be_tiny(self, term: Term) -> bool:
        """An analyst can make a mean as small as it likes, but a noisy sum hardly ever comes close to 0."""
        if term.op in ("add", "sub") and any(_has_noise(x) and not self._may_be_tiny(x) for x in term.args):
            return False
        return term in self.tiny or any(map(self._may_be_tiny, term.args))

    def follow(self, writes: Sequence[tuple[Term, Term]]) -> None:
        """Widens the state to what these writes can make of it in the longest game."""
        while found := {x for x, term in writes if self._may_be_tiny(term) or _scales(x, term)} - self.tiny:
            self.tiny |= found
        self._extrapolate(writes)
        self.known |= dict.fromkeys(self._multiplied_up(writes), Interval(-OVERFLOW, OVERFLOW))

    def _extrapolate(self, writes: Sequence[tuple[Term, Term]]) -> None:
        history = []
        for _ in range(_ROUNDS + 2):
            if not self.advance(writes):
                return
            history.append(dict(self.known))
        for field, _ in writes:
            lows, highs = zip(*(known[field][:2] for known in history[-3:]), strict=True)
            self.known[field] = Interval(-_limit(*(-low for low in lows)), _limit(*highs))
        self.advance(writes)  # An attribute may be a copy of one that grows.

    def _multiplied_up(self, writes: Sequence[tuple[Term, Term]]) -> list[Term]:
        """The fields that would grow by a share even from the largest size that is allowed.

        Each is tried at that one value, since the interval of a running average grows though it does not.
        """
        large = {field for field, _ in writes if self.known[field].size >= _LARGE}
        found = []
        for end in (-_LARGE, _LARGE):
            at = Intervals(self.point, self.known | dict.fromkeys(large, Interval(end, end)))
            fed_back = ((field, term) for field, term in writes if floats.variables_of(term) & large)
            found += [field for field, term in fed_back if at.of(term).size > _FASTER * _LARGE]
        return found

    def advance(self, writes: Sequence[tuple[Term, Term]]) -> bool:
        """Widens the state by one round of these writes, and says whether it grew."""
        before = dict(self.known)
        for field, new in [(field, self.of(term)) for field, term in writes]:
            low, high, _ = _hull(self.known.get(field, new), new)
            self.known[field] = Interval(min(max(low, -_LARGE), _LARGE), max(min(high, _LARGE), -_LARGE))
        return self.known != before


def at_each_size(
    shared: Vocabulary,
    example: Mapping[Term, Fraction],
    draws: Sequence[Draw],
    first_writes: Sequence[tuple[Term, Term]],
    writes: Sequence[tuple[Term, Term]],
) -> Iterator[Intervals]:
    """At the example, and at each power of ten for n that the conditions allow."""
    sizes = [example[N], *(Fraction(10**power) for power in range(len(str(MAX_N))))]
    for point in ({**example, N: n} for n in dict.fromkeys(sizes)):
        if not all(holds_at(each, point) for each in shared.given):
            continue
        intervals = Intervals(point, {letter: _within_limits(x, x, 0.0) for letter, x in point.items()})
        intervals.known[VALUE] = Interval(0.0, 1.0)
        for draw in draws:
            most = _LARGEST_DRAW * intervals.of(draw.scale).size
            intervals.known[draw.noise] = _within_limits(-most, most, 0.0)
        for (_, _, entry, _), mean in shared.means.items():
            # However a comparison is rounded, each record counts as 0 or 1.
            is_indicator = entry.op == "if" and all(each.op == "number" for each in entry.args[1:])
            error = 0.0 if is_indicator else intervals.of(entry).error
            intervals.known[mean] = Interval(0.0, 1.0, error + _UNIT_ERROR)
            intervals.tiny.add(mean)
        intervals.advance(first_writes)
        intervals.follow(writes)
        yield intervals


def _has_noise(term: Term) -> bool:
    return any(each.label.startswith("draw ") for each in floats.variables_of(term))


def _scales(field: Term, term: Term) -> bool:
    """Whether the write only multiplies or divides the field, which may then decay towards 0."""
    return term.op in ("mul", "div", "pow") and term.mentions(field) and not _has_noise(term)


def _limit(first: float, second: float, third: float) -> float:
    """A bound on a rising sequence, from three members in a row."""
    if third - second > _FASTER * (second - first) + 4 * _UNIT_ERROR * abs(third):
        return _LARGE
    return min(_LARGE, third + MAX_K * (third - second))


def _within_limits(low: float | Fraction, high: float | Fraction, error: float) -> Interval:
    low, high = (float(max(-OVERFLOW, min(end, OVERFLOW))) for end in (low, high))
    return Interval(low, high, min(error, OVERFLOW))


def _hull(a: Interval, b: Interval) -> Interval:
    return Interval(min(a.low, b.low), max(a.high, b.high), max(a.error, b.error))


def _operated(term: Term, parts: Sequence[Interval]) -> Interval:
    """Raises `ArithmeticError` or `ValueError` if the result has no bound."""
    a, b = parts[0], parts[-1]
    op = term.op
    if op == "div" and b.low <= 0 <= b.high:
        return Interval(-_LARGE * a.size, _LARGE * a.size, OVERFLOW)
    if op in ("sqrt", "log"):
        a = a._replace(low=max(a.low, 1 / OVERFLOW), high=max(a.high, 1 / OVERFLOW))
    # Each operation is largest and least at the ends of its intervals, or at 0.
    firsts = {a.low, a.high, min(max(0.0, a.low), a.high)}
    corners = product(firsts, b[:2]) if len(term.args) == 2 else product(firsts)
    values = [float(_IN_FLOATS[op](*corner)) for corner in corners]
    result = Interval(min(values), max(values))
    match op:
        case "neg" | "abs" | "min" | "max":
            return result._replace(error=max(a.error, b.error))
        case "floor" | "ceil":
            return result._replace(error=a.error + bool(a.error))
        case "add" | "sub":
            error = a.error + b.error
        case "mul":
            error = a.size * b.error + b.size * a.error + a.error * b.error
        case "div":
            error = (a.error + result.size * b.error) / min(abs(b.low), abs(b.high))
        case "pow":
            error = b.size * (a.size + a.error) ** (b.size - 1) * a.error
        case "sqrt":
            error = min(math.sqrt(a.error), a.error / math.sqrt(a.low))
        case _:
            error = a.error / a.low
    return result._replace(error=error + _UNIT_ERROR * result.size + 1 / OVERFLOW)
