"""Bounds on the size of a term near one end of its range, built up from the sizes of its parts.

Each bound is exp(E). The exponent E is much plainer than the term, so the search can compare it with others.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import ceil
from typing import NamedTuple

from ada_verify.kernel.syntax import exp, log
from ada_verify.kernel.terms import Operand, Term, as_term
from ada_verify.kernel.theorem import Theorem, assume, discharge, modus_ponens
from ada_verify.proofs.rules import size_laws as laws
from ada_verify.proofs.rules.logic import ProofError, where
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.goals import Goal, Proof, routine
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import ONE, TRANSCENDENTAL, ZERO, parts

# If a bound's exponent is this much too large at the farthest point, the parts of the term cancel there.
_CANCELLED = 20
# The exponent of the bound on the number 0.
_EXPONENT_OF_ZERO = -1000


class Size(NamedTuple):
    """The term's size is at most exp(`exponent`), or at least that. `parts` prove `law`'s first premises."""

    exponent: Term
    law: Callable[[], Theorem]
    parts: tuple["Size", ...] = ()

    def proof(self, goal: Goal) -> Proof:
        theorem = self.law()
        for part in self.parts:
            theorem = modus_ponens(theorem, (yield from part.proof(goal)))
        while theorem.conclusion.op == "implies":
            theorem = modus_ponens(theorem, (yield from routine(goal, theorem.conclusion.args[0])))
        return theorem


def _by(law: Theorem, exponent: Term, *sizes: Size, **values: Operand) -> Size:
    return Size(exponent, lambda: where(law, **values), sizes)


def claimed(term: Term, exponent: Term, side: int) -> Size:
    """A bound that is left for the search to prove."""
    claim = laws.has_size(term, exponent, side)
    return Size(exponent, lambda: discharge(claim, assume(claim)))


def _has_probabilities(term: Term) -> bool:
    return any(part.op in ("Phi", "erf") for part in parts(term))


def whole_above(term: Term, points: Samples) -> int:
    """A whole number that is above the term at each of the points."""
    highest = max(value.upper() for value in points.values(term))
    if not (all(value.is_finite() for value in points.values(term)) and highest < 1e15):
        raise ProofError("it grows too fast")
    return ceil(max(float(highest), -1e15) + 0.5)


class Sizes:
    """Guesses bounds that hold at `points`, the last of which lies nearest to the end.

    `distance` is the distance to a finite end, or from 0 on the way to an infinite one.
    """

    def __init__(self, points: Samples, distance: Term) -> None:
        self._points, self._distance = points, distance
        self.of = cache(self._of)

    def _far(self, term: Term) -> numeric.Ball:
        return self._points.values(term)[-1].mid()

    def _sign(self, term: Term) -> int:
        if not (direction := self._points.sign(term).direction):
            raise ProofError("a part of it changes sign")
        return direction

    def _of(self, term: Term, side: int) -> Size:
        """A bound from above, or from below if `side` is -1."""
        if not term.free:
            return self._constant(term, side)
        u, v = (term.args[0], term.args[-1]) if term.args else (term, term)
        match term.op:
            case "exp":
                return _by(laws.of_exponential(side), u, a=u)
            case "neg" | "abs":
                return self._like(term, u, side, -1 if term.op == "neg" else self._sign(u))
            case "min" | "max":
                return self._like(term, u if (self._sign(v - u) > 0) == (term.op == "min") else v, side)
            case "mul" | "div":
                first, second = self.of(u, side), self.of(v, side if term.op == "mul" else -side)
                a, b = first.exponent, second.exponent
                law, exponent = (laws.of_product, a + b) if term.op == "mul" else (laws.of_quotient, a - b)
                return _by(law(side), exponent, first, second, u=u, v=v, a=a, b=b)
            case "sqrt":
                return self._like(term, u ** (ONE / 2), side)
            case "pow":
                return self._power(term, side)
            case "Phi" if self._far(u) < -_CANCELLED:
                return claimed(term, -(u**2) / 2 if side > 0 else -(u**2), side)
            case "add" | "sub" | "log" | "Phi" | "erf" if found := self._without_cancelling(term, side):
                return found
        if term.op in ("add", "sub") and _has_probabilities(term):
            plain = normal_form(term, self._points).right
            if plain.op not in ("add", "sub"):
                return self._like(term, plain, side)
        return self._as_a_whole(term, side)

    def _as_a_whole(self, term: Term, side: int) -> Size:
        """A bound that does not come from the term's parts."""
        sign = self._sign(term)
        if term.op == "log" and self._far(abs(term)) > _CANCELLED:
            if side < 0:
                return self._constant(term, side)
            return _by(laws.by_small_power(sign), laws.slow_exponent(term if sign > 0 else -term), u=term)
        is_algebraic = not any(part.free and part.op in TRANSCENDENTAL for part in parts(term))
        if not is_algebraic and (power := self._like_power(term)) is not None:
            factor = side * max(whole_above(side * log(abs(term) / power), self._points), 1)
            plain = as_term(3) ** factor * power
            size = self.of(plain, side)
            return _by(laws.by_comparison(side, sign), size.exponent, size, u=term, v=plain, a=size.exponent)
        return _by(laws.by_logarithm(side, sign), log(term if sign > 0 else -term), u=term)

    def _like_power(self, term: Term) -> Term | None:
        """The power of the distance that keeps in step with the term, as x does with exp(x) - 1 near 0."""
        sizes, distances = (self._points.values(log(abs(each))) for each in (term, self._distance))
        halves = 2 * (sizes[-1] - sizes[-2]) / (distances[-1] - distances[-2])
        if not (abs(halves) < _CANCELLED and abs(halves - (whole := round(float(halves)))) < 1e-4):
            return None
        return self._distance if whole == 2 else self._distance ** Fraction(whole, 2)

    def _constant(self, term: Term, side: int) -> Size:
        if side > 0 and self._points.vanishes(term):
            return claimed(term, as_term(_EXPONENT_OF_ZERO), side)
        return claimed(term, as_term(side * whole_above(side * log(abs(term)), self._points)), side)

    def _like(self, term: Term, other: Term, side: int, sign: int = 1) -> Size:
        size = self.of(other, side)
        return _by(laws.of_equal(side, sign), size.exponent, size, u=term, v=other, a=size.exponent)

    def _power(self, term: Term, side: int) -> Size:
        base, k = term.args
        if k.free:
            return self._like(term, exp(k * log(base)), side)
        if self._sign(base) < 0:
            return self._like(term, (-base) ** k, side, self._sign(term))
        size = self.of(base, side * self._sign(k))
        return _by(laws.of_power(side, self._sign(k)), k * size.exponent, size, u=base, k=k, a=size.exponent)

    def _without_cancelling(self, term: Term, side: int) -> Size | None:
        """The bound from the term's parts, unless the term is far smaller than they are."""
        if term.op in ("Phi", "erf"):
            is_small = not abs(self._far(term)) > 0.5
            return None if is_small else self._constant(term, side) if side < 0 else claimed(term, ZERO, 1)
        if term.op == "log":
            found = self._logarithm(term.args[0]) if side > 0 else None
        elif self._points.values(term)[-1].contains(0) and _has_probabilities(term):
            return None
        else:
            found = self._sum(term, side)
        return None if found is None or (side > 0 and self._is_far_below(term, found)) else found

    def _is_far_below(self, term: Term, size: Size) -> bool:
        """Whether the term falls like a power while its bound does not. An exponential needs no such care."""
        excess = self._points.values(size.exponent - log(abs(term)))
        return bool(_CANCELLED < excess[-1] - excess[0] < 100 * _CANCELLED)

    def _larger(self, a: Term, b: Term) -> Term:
        a, b = (a, b) if self._far(a - b) >= 0 else (b, a)
        return a if a == b else a + max(whole_above(b - a, self._points), 0)

    def _sum(self, term: Term, side: int) -> Size | None:
        u, v = term.args[0], term.args[1] if term.op == "add" else -term.args[1]
        if self._far(abs(u)) < self._far(abs(v)):
            u, v = v, u
        first = self.of(u, side)
        a = first.exponent
        if side < 0 and self._points.sign(u * v).direction > 0:
            size = _by(laws.of_sum_with_one_sign(self._sign(u)), a, first, u=u, v=v, a=a)
        else:
            second = self.of(v, 1)
            b = second.exponent
            if side > 0:
                c = self._larger(a, b)
                size = _by(laws.of_sum(), c + 1, first, second, u=u, v=v, a=a, b=b, c=c)
            elif self._points.allow(b < a - 1):
                size = _by(laws.of_sum_with_small_part(), a - 1, first, second, u=u, v=v, a=a, b=b)
            else:
                return None
        return _by(laws.of_equal(side, 1), size.exponent, size, u=term, v=u + v, a=size.exponent)

    def _logarithm(self, u: Term) -> Size | None:
        below, above = self.of(u, -1), self.of(u, 1)
        a, b = below.exponent, above.exponent
        if log(u) in parts(a + b):
            return None
        first, second = self.of(a, 1), self.of(b, 1)
        c, k = first.exponent, second.exponent
        v = self._larger(c, k)
        return _by(laws.of_logarithm(), v, below, above, first, second, u=u, a=a, b=b, c=c, k=k, v=v)
