"""An integral over the whole line: cut it where the integrand changes form, and integrate each piece."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

from flint import arb

from ada_verify.kernel.integrals import Extended, SignedInfinity, fundamental_theorem, inside, limit
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, fn
from ada_verify.kernel.terms import Term, fresh
from ada_verify.kernel.theorem import Theorem
from ada_verify.notation import sentence, text
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.closed_forms.antiderivatives import (
    GrowingIntegrand,
    antiderivative,
    clear_sign,
    forms,
)
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.closed_forms.exponential_ratios import (
    is_exponential_ratio,
    ratio_antiderivative,
)
from ada_verify.proofs.search.goals import NoValue, Undetermined
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.numeric import evaluator
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.sample_points import Samples, samples
from ada_verify.proofs.search.terms import ZERO, conditions, parts, trichotomy, variables

# A resolver gives a term's elementary form under some conditions, with no abs, min or max of the variable.
Resolver = Callable[[Term, tuple[Term, ...], Term], Term]

# A piece of the line may be cut in two at most this many times over.
_MOST_CUTS_DEEP = 8


@dataclass(frozen=True)
class _Piece:
    low: Extended
    high: Extended
    integrand: Term
    points: Samples


@cache
def integration(f: Term, given: tuple[Term, ...], resolve: Resolver) -> tuple[Theorem, tuple[str, ...]]:
    """The fundamental theorem of calculus for f, and the working in words. Its premise is not yet proved."""
    integral = Integral(f, given, resolve)
    pieces = list(integral.pieces(SignedInfinity.NEGATIVE, SignedInfinity.POSITIVE))
    found = [integral.antiderivative(piece) for piece in pieces]
    cuts = [piece.high for piece in pieces if isinstance(piece.high, Term)]
    rule = fundamental_theorem(f, cuts, [fn(integral.x, F) for F in found], integral.guess)
    working = (
        sentence(
            "for {} the integrand {} has the antiderivative {}",
            integral.range(piece),
            *(tidied(term, piece.points) for term in (piece.integrand, F)),
        )
        for piece, F in zip(pieces, found, strict=True)
        if F != ZERO
    )
    return rule, tuple(working)


class UnknownRoot(ProofError):
    """Where `given` holds, the integrand changes form at a zero of `term` that has no closed form."""

    def __init__(self, term: Term, given: tuple[Term, ...]) -> None:
        super().__init__(f"the points at which {text(term)} changes sign were not found")
        self.term, self.given = term, given


class Integral:
    def __init__(self, f: Term, given: tuple[Term, ...], resolve: Resolver) -> None:
        self._f, self._given, self._resolve = f, given, resolve
        self.x = fresh(f.hint.rstrip("'"), REAL, f, *given)
        self._parameters = samples(given, variables(f, *given))
        self.guess = partial(clear_sign, samples=self._parameters)

    def range(self, piece: _Piece) -> Term | str:
        is_whole_line = (piece.low, piece.high) == (SignedInfinity.NEGATIVE, SignedInfinity.POSITIVE)
        return sentence("all {}", self.x) if is_whole_line else inside(piece.low, self.x, piece.high)

    def _points(self, given: tuple[Term, ...]) -> Samples:
        return samples(given, variables(self._f, self.x, *given))

    def pieces(self, low: Extended, high: Extended, depth: int = 0) -> Iterator[_Piece]:
        given = (*self._given, *conditions(inside(low, self.x, high)))
        try:
            piece = _Piece(low, high, self._resolve(self._f(self.x), given, self.x), self._points(given))
        except Undetermined as open_question:
            if not open_question.term.mentions(self.x):
                raise
            if depth > _MOST_CUTS_DEEP:
                raise ProofError("the integrand has too many pieces") from None
            cut = self._cut(open_question.term, low, high, given)
            yield from self.pieces(low, cut, depth + 1)
            yield from self.pieces(cut, high, depth + 1)
        else:
            self._require_defined(piece)
            if not depth and is_exponential_ratio(piece.integrand, self.x, piece.points):
                # Its antiderivative needs another form at each end of the line.
                yield from self.pieces(low, ZERO, 1)
                yield from self.pieces(ZERO, high, 1)
            else:
                yield piece

    def _cut(self, term: Term, low: Extended, high: Extended, given: tuple[Term, ...]) -> Term:
        """A zero of the term inside the piece.

        If whether there is one depends on the parameters, this raises `Undetermined` with cases for them.
        """
        for root in self._roots(term, self._points(given)):
            if self._is_inside(root, low, high):
                return root
        parameters = [x for x in variables(term) if x != self.x]
        for split in (*parameters, *(u - v for u, v in combinations(parameters, 2))):
            is_open = not self._parameters.sign(split).strict and not self._parameters.vanishes(split)
            halves = (self._points((*given, case)) for case in trichotomy(split)[:2])
            if is_open and all(half.sign(term).direction for half in halves):
                raise Undetermined(split, trichotomy(split))
        raise UnknownRoot(term, given)

    def _roots(self, term: Term, points: Samples) -> list[Term]:
        found = roots(term, self.x) or roots(normal_form(term, points).right, self.x)
        return [tidied(root, self._parameters) if self._parameters.defines(root) else root for root in found]

    def _is_inside(self, root: Term, low: Extended, high: Extended) -> bool:
        points = self._parameters
        if not points.defines(root):
            for part in (part for part in parts(root) if part.op in ("div", "log", "sqrt")):
                if not points.defines(part) and points.defines(part.args[-1]):
                    clear_sign(part.args[-1], points)
            return False
        gaps = [b - a for a, b in ((low, root), (root, high)) if isinstance(a, Term) and isinstance(b, Term)]
        if any(points.vanishes(gap) or points.sign(gap).direction < 0 for gap in gaps):
            return False
        for gap in (tidied(gap, points) for gap in gaps if not points.sign(gap).direction):
            raise Undetermined(gap, [gap >= 0, gap <= 0])
        return True

    def _require_defined(self, piece: _Piece) -> None:
        for part in (part for part in parts(piece.integrand) if part.op in ("div", "log", "sqrt", "pow")):
            operand = part.args[part.op == "div"]
            if not operand.mentions(self.x):
                if not piece.points.defines(part) and not piece.points.vanishes(operand):
                    clear_sign(operand, piece.points)
            elif part.op in ("div", "log"):
                for root in self._roots(operand, piece.points):
                    if self._is_inside(root, piece.low, piece.high) and piece.points.with_variable(
                        self.x, root
                    ).vanishes(operand):
                        raise NoValue(
                            f"has a singularity at {text(self.x)} = {text(root)}, where it may diverge"
                        )
            if not piece.points.defines(part):
                raise NoValue(f"has an integrand that is undefined for {self._words(piece)}")

    def _words(self, piece: _Piece) -> str:
        within = self.range(piece)
        return within if isinstance(within, str) else text(within)

    def antiderivative(self, piece: _Piece) -> Term:
        x, ends = self.x, (piece.low, piece.high)
        diverges = NoValue(f"diverges over {self._words(piece)}")
        try:
            side = -1 if piece.low == SignedInfinity.NEGATIVE else 1
            is_ratio = is_exponential_ratio(piece.integrand, x, piece.points)
            guess = partial(ratio_antiderivative, side=side) if is_ratio else antiderivative
            found = guess(piece.integrand, x, piece.points)
        except GrowingIntegrand:
            if not all(isinstance(end, Term) for end in ends):
                raise diverges from None
            raise
        for form in forms(found, x, piece.points):
            premises: list[Term] = []
            try:
                limits = [limit(form, x, end, self.guess, premises) for end in ends]
            except Undetermined:
                raise
            except KernelError:
                continue
            if self._parameters.allow(all_of(*premises)):
                if not all(isinstance(each, Term) for each in limits):
                    raise diverges
                return form
        if any(self._seems_unbounded(found, end, side) for end, side in zip(ends, (-1, 1), strict=True)):
            raise diverges
        raise ProofError(f"the limits of the antiderivative {text(found)} were not found")

    def _seems_unbounded(self, term: Term, end: Extended, side: int) -> bool:
        """Whether, at some sample point, the term keeps changing by as much as ever on its way to the end."""
        for point in self._parameters.points[:20]:
            scales = [arb(10) ** digits for digits in (10, 20, 40)]
            near = [evaluator(end)(point) - side / s if isinstance(end, Term) else side * s for s in scales]
            a, b, c = (evaluator(term)({**point, self.x.label: at}) for at in near)
            if abs(c - b) > 0.9 * abs(b - a) > 1e-3:
                return True
        return False
