"""Cutting the line into pieces on each of which an integrand with no variables keeps one form."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ada_verify.kernel.integrals import Extended, SignedInfinity, inside
from ada_verify.kernel.terms import Term, as_term
from ada_verify.notation import text
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation
from ada_verify.proofs.search.closed_forms.integration import Integral, UnknownRoot
from ada_verify.proofs.search.equations import Equation, unchanged
from ada_verify.proofs.search.goals import Goal
from ada_verify.proofs.search.polynomials import canonical, constant
from ada_verify.proofs.search.terms import ZERO, conditions, constructs_in, is_elementary

# A jump whose place has no closed form is put between two decimals with this many digits.
_DIGITS_OF_A_JUMP = 20
# Its place is found by halving an interval this many times.
_HALVINGS = 250
# At most this many such jumps are looked for.
_MOST_JUMPS = 6


class Piece(NamedTuple):
    """Between the ends, `form` gives the integrand in elementary form. A tiny piece may hold a jump."""

    low: Extended
    high: Extended
    form: Equation

    @property
    def holds_a_jump(self) -> bool:
        return not is_elementary(self.form.right)


@cache
def pieces_of(f: Term) -> tuple[Term, list[Piece]]:
    """A variable for f, and the pieces in order."""
    integral = Integral(f, (), _with_kinks)
    x = integral.x

    def between(low: Extended, high: Extended, jumps: int) -> Iterator[Piece]:
        try:
            found = list(integral.pieces(low, high))
        except UnknownRoot as unknown:
            if jumps == _MOST_JUMPS:
                raise
            before, after = _around_root(unknown.term, x, unknown.given)
            yield from between(low, before, jumps + 1)
            yield Piece(before, after, unchanged(f(x)))
            yield from between(after, high, jumps + 1)
        else:
            yield from (_piece(f(x), x, _as_number(each.low), _as_number(each.high)) for each in found)

    return x, list(between(SignedInfinity.NEGATIVE, SignedInfinity.POSITIVE, 0))


def _with_kinks(term: Term, given: tuple[Term, ...], _: Term) -> Term:
    """The term in elementary form. An abs, min or max may stay, since quadrature copes with a kink."""
    value = Evaluation(given).of(term).right
    if not is_elementary(value):
        raise ProofError(f"{text(constructs_in(value)[0])} has no closed form")
    return value


def _as_number(end: Extended) -> Extended:
    exact = constant(canonical(end)) if isinstance(end, Term) else None
    return end if exact is None else as_term(exact)


def _piece(integrand: Term, x: Term, low: Extended, high: Extended) -> Piece:
    form = Evaluation(tuple(conditions(inside(low, x, high)))).of(integrand)
    if canonical(form.right) == ZERO:
        form = form.then(lambda body: Equation.by_algebra(body, ZERO))
    return Piece(low, high, form)


def _around_root(term: Term, x: Term, given: tuple[Term, ...]) -> tuple[Term, Term]:
    """Two close decimals between which the term changes sign."""

    def value(at: numeric.Ball) -> numeric.Ball:
        return numeric.evaluator(term)({x.label: at})

    points = sorted(point[x.label].mid() for point in Goal(term, given).samples.points)
    for left, right in pairwise(at for at in points if not value(at).contains(0)):
        if value(left) * value(right) < 0:
            for _ in range(_HALVINGS):
                middle = ((left + right) / 2).mid()
                left, right = (middle, right) if value(left) * value(middle) > 0 else (left, middle)
            unit = Fraction(1, 10**_DIGITS_OF_A_JUMP)
            nearest = round(numeric.fraction(left) / unit)
            return as_term((nearest - 1) * unit), as_term((nearest + 1) * unit)
    raise ProofError(f"the points at which {text(term)} changes sign were not found")
