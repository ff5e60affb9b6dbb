"""An integral over the whole line, as the sum of bounded stretches and of the margins beside them."""

import heapq
import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from ada_verify.kernel.enclosure import interval
from ada_verify.kernel.integrals import Extended, fundamental_theorem, inside
from ada_verify.kernel.quadrature import area, enclosed_integral
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import fn
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise, modus_ponens
from ada_verify.proofs.rules.integral_laws import integral_of_sum, is_within
from ada_verify.proofs.rules.logic import ProofError, where
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.goals import Goal, Proof, aside, cut_conditions, linearly
from ada_verify.proofs.search.integrals.margins import End, Margin, by_pieces, margin, over_a_jump, window
from ada_verify.proofs.search.integrals.pieces import Piece, pieces_of
from ada_verify.proofs.search.terms import ZERO, conditions, parts

# A bounded stretch is cut into at most this many pieces for each digit that is wanted.
_PIECES_A_DIGIT = 300
# If the integrand cannot be bounded on a piece this narrow, it is taken to be singular there.
_NARROWEST = Fraction(1, 2**210)
# The bounds are written with this many more digits than are wanted.
_SPARE_DIGITS = 2
# The size of an integral is guessed from the integrand at these depths from each end.
_SURVEYED = range(-24, 25)


class _Stretch(NamedTuple):
    """The kernel's quadrature on these cuts puts the integral of `body` within `bounds`."""

    body: Term
    x: Term
    cuts: tuple[Fraction, ...]
    bounds: tuple[Term, Term]

    @property
    def value(self) -> numeric.Ball:
        return arb.union(*map(numeric.value, self.bounds))

    @property
    def ends(self) -> tuple[Extended, Extended]:
        return as_term(self.cuts[0]), as_term(self.cuts[-1])

    def theorem(self) -> Theorem:
        return enclosed_integral(fn(self.x, self.body), self.cuts, *self.bounds)


@dataclass
class Enclosure:
    """The integral of f lies within `bounds`. Outside the `spans`, f(x) is 0."""

    f: Term
    x: Term
    pieces: list[Piece]
    spans: list[_Stretch | Margin]
    bounds: tuple[Term, Term]
    _theorem: Theorem | None = None

    def in_words(self) -> str:
        count = sum(len(span.cuts) - 1 for span in self.spans if isinstance(span, _Stretch))
        has_margins = any(isinstance(span, Margin) for span in self.spans)
        pieces = f"{count} pieces" if count != 1 else "one piece"
        near_ends = "; near the ends the integrand is at most a power that has an integral" * has_margins
        return f"by Taylor's theorem in interval arithmetic, on {pieces}{near_ends}"

    def proof(self, goal: Goal) -> Proof:
        """The theorem has no hypothesis, so it is kept for later goals."""
        if self._theorem is None:
            self._theorem = yield from self._argument(goal)
        return self._theorem

    def _argument(self, goal: Goal) -> Proof:
        """Add up the spans. What is left of f is 0 except at their ends, so its integral is 0."""
        x, forms, shown = self.x, [], []
        for low, high, equation in self.pieces:
            within = inside(low, x, high)
            form = yield from equation.proof(Goal(within, tuple(conditions(within))))
            forms.append(discharge(within, cut_conditions(form, assume(within))))
        for span in self.spans:
            shown.append(span.theorem() if isinstance(span, _Stretch) else (yield from span.proof(goal)))
        windows = [window(span.body, x, *span.ends) for span in self.spans]
        rests = [self.f]
        for each in windows:
            rests.append(fn(x, rests[-1](x) - each(x)))
        ends = [*(end for span in self.spans for end in span.ends), *(high for _, high, _ in self.pieces)]
        cuts = sorted(
            {end for end in ends if isinstance(end, Term)}, key=lambda cut: numeric.value(cut).mid()
        )
        rule = fundamental_theorem(rests[-1], cuts, [fn(x, 0)] * (len(cuts) + 1), lambda _: 1)
        total = linearly(is_within(rests[-1], ZERO, ZERO), (yield from by_pieces(goal, rule, x, *forms)))
        for (f, g), h, part in reversed(list(zip(pairwise(rests), windows, shown, strict=True))):
            (a, b), (c, d) = _bounds_in(total), _bounds_in(part)
            law = where(integral_of_sum(), f=f, g=g, h=h, a=a, b=b, c=c, d=d)
            law = modus_ponens(modus_ponens(law, total), part)
            total = modus_ponens(law, generalise(x, linearly(law.conclusion.args[0].args[0](x))))
        (low, high), (least, most) = self.bounds, _bounds_in(total)
        rounding = (yield goal.needs(low <= least)), (yield goal.needs(most <= high))
        return aside(linearly(is_within(self.f, low, high), total, *rounding))


def _bounds_in(theorem: Theorem) -> tuple[Term, Term]:
    below, above = theorem.conclusion.args[1].args
    return below.args[0], above.args[1]


@cache
def enclosure_of(f: Term, digits: int) -> Enclosure:
    """Bounds on the integral of f. They agree to about this many digits if the work allowed is enough."""
    x, pieces = pieces_of(f)
    plain = [piece for piece in pieces if not piece.holds_a_jump and piece.form.right != ZERO]
    ranges = [(form.right, End(low, -1), End(high, 1)) for low, high, form in plain]
    masses = (
        end.mass_near(body, x, depth)
        for body, low, high in ranges
        for end in (low, high)
        for depth in _SURVEYED
        if _is_inside(end.point(depth), low, high)
    )
    allowed = max((mass for mass in masses if mass.is_finite()), default=arb(0)) / 10 ** (digits + 1)
    spans: list[_Stretch | Margin] = [over_a_jump(f(x), x, p.low, p.high) for p in pieces if p.holds_a_jump]
    for body, *ends in ranges:
        edges = []
        for end in ends:
            if isinstance(end.at, Term) and end.at.op == "number" and _is_regular(body, x, end):
                edges.append(end.at.label)
            else:
                spans.append(near := margin(body, x, end, _limit(body, x, end, *ends), allowed))
                edges.append(near.edge)
        spans.append(_stretch(body, x, edges[0], edges[1], digits))
    total = sum((span.value for span in spans), arb(0))
    return Enclosure(f, x, pieces, spans, numeric.decimals_around(total, digits + _SPARE_DIGITS))


def _is_inside(point: numeric.Ball, low: End, high: End) -> bool:
    return all(
        end.side * (numeric.value(end.at) - point) > 0 for end in (low, high) if isinstance(end.at, Term)
    )


def _is_regular(body: Term, x: Term, end: End) -> bool:
    """Whether interval arithmetic bounds the integrand right up to this rational end."""
    assert isinstance(end.at, Term)
    low, high = sorted([end.at.label, end.at.label - end.side * Fraction(1, 2**60)])
    with suppress(KernelError):
        return bool(interval(body, {x: (low, high)}))
    return False


def _limit(body: Term, x: Term, end: End, low: End, high: End) -> numeric.Ball:
    """The margin at `end` must lie beyond this, so that it holds no peak and leaves room for a stretch."""
    finite = [numeric.value(each.at) for each in (low, high) if isinstance(each.at, Term)]
    if isinstance(end.at, Term):
        return sum(finite) / 2 if len(finite) == 2 else finite[0] - end.side
    centres = [numeric.secant_root(part, x, {}) for part in parts(body) if part.op in ("add", "sub")]
    return end.side * (2 * max([arb(1), *(abs(at).mid() for at in (*finite, *centres) if at.is_finite())]))


def _area(body: Term, x: Term, a: Fraction, b: Fraction) -> numeric.Ball:
    try:
        return area(body, x, a, b)
    except KernelError:
        if b - a < _NARROWEST:
            raise
        return arb(0, arb("inf"))


def _stretch(body: Term, x: Term, start: Fraction, end: Fraction, digits: int) -> _Stretch:
    """Halve the piece with the widest bounds until they are narrow together. No peak can be missed."""

    def entry(a: Fraction, b: Fraction) -> tuple[float, Fraction, Fraction, numeric.Ball]:
        found = _area(body, x, a, b)
        return math.inf if found.is_exact() else -float(found.rad().log()), a, b, found

    heap = [entry(start, end)]
    while True:
        areas = [found for *_, found in heap]
        total, mass = sum(areas, arb(0)), sum(each.abs_lower() for each in areas)
        if total.rad() * 10**digits <= mass or len(heap) > _PIECES_A_DIGIT * digits:
            break
        for _ in range(1 + len(heap) // 8):
            _, a, b, _ = heapq.heappop(heap)
            heapq.heappush(heap, entry(a, (a + b) / 2))
            heapq.heappush(heap, entry((a + b) / 2, b))
    if not total.is_finite():
        raise ProofError("the integrand could not be bounded")
    return _Stretch(
        body,
        x,
        (*sorted(a for _, a, _, _ in heap), end),
        numeric.decimals_around(total, digits + 2 * _SPARE_DIGITS),
    )
