"""Terms as ratios of polynomials in their atoms: the parts that are not + - * / or a small whole power."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from operator import mul
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from ada_verify.kernel.arithmetic import LARGEST_EXPANDED_POWER
from ada_verify.kernel.terms import Term, as_term, natural_number
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.terms import ONE, ZERO, simplest_first

# A term that expands to more monomials than this is given up. Partial results may be a few times as long.
_MOST_MONOMIALS = 250

Powers = list[tuple[Term, int]]


def is_rational_operation(term: Term) -> bool:
    if term.op == "pow":
        power = natural_number(term.args[1])
        return power is not None and power <= LARGEST_EXPANDED_POWER
    return term.op in ("add", "sub", "mul", "div", "neg", "number")


@cache
def atoms(term: Term) -> tuple[Term, ...]:
    """The outermost atoms, simplest first."""
    if not is_rational_operation(term):
        return (term,)
    return tuple(sorted({atom for argument in term.args for atom in atoms(argument)}, key=simplest_first))


@dataclass(frozen=True)
class _Ring:
    atoms: tuple[Term, ...]

    def ratio(self, term: Term) -> tuple[Any, Any]:
        """The numerator and the monic denominator, in lowest terms."""
        ring = fmpq_mpoly_ctx.get(("x", len(self.atoms)), "deglex")
        one = ring.constant(1)
        known = {atom: (unknown, one) for atom, unknown in zip(self.atoms, ring.gens(), strict=True)}

        def expand(part: Term) -> tuple[Any, Any]:
            if part.op == "number":
                return ring.constant(fmpq(part.label.numerator, part.label.denominator)), one
            if part not in known:
                known[part] = _combined(part, *map(expand, part.args))
            return known[part]

        top, bottom = expand(term)
        return top / bottom.leading_coefficient(), bottom / bottom.leading_coefficient()

    def term(self, monomials: Iterable[tuple[Sequence[int], Any]]) -> Term:
        """The polynomial as a term. Positive monomials come first, so it seldom starts with a minus sign."""
        total = None
        for exponents, coefficient in sorted(monomials, key=lambda monomial: bool(monomial[1] < 0)):
            weight = abs(_fraction(coefficient))
            summand = product([(atom, int(k)) for atom, k in zip(self.atoms, exponents, strict=True)], weight)
            if total is None:
                total = summand if coefficient > 0 else _negated(summand)
            else:
                total = total + summand if coefficient > 0 else total - summand
        return ZERO if total is None else total


def _combined(term: Term, left: tuple[Any, Any], right: tuple[Any, Any] = (0, 1)) -> tuple[Any, Any]:
    (a, b), (c, d) = left, right
    if term.op == "neg":
        return -a, b
    if term.op == "pow":
        power = int(term.args[1].label)
        if power > 2 and (len(a) + len(b) - 1) * power > 2 * _MOST_MONOMIALS:
            raise ProofError("too large to expand")
        top, bottom = a**power, b**power
    elif term.op in ("mul", "div"):
        top, bottom = (a * c, b * d) if term.op == "mul" else (a * d, b * c)
    else:
        top, bottom = a * d + c * b if term.op == "add" else a * d - c * b, b * d
    if bottom.is_zero() or len(top) + len(bottom) > 4 * _MOST_MONOMIALS:
        raise ProofError("undefined, or too large to expand")
    if bottom.is_constant():
        return top, bottom
    common = top.gcd(bottom)
    return top / common, bottom / common


@cache
def _expanded(term: Term) -> tuple[_Ring, Any, Any]:
    ring = _Ring(atoms(term))
    top, bottom = ring.ratio(term)
    if len(top) + len(bottom) > _MOST_MONOMIALS:
        raise ProofError("too large to expand")
    return ring, top, bottom


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _negated(term: Term) -> Term:
    return as_term(-term.label) if term.op == "number" else -term


def product(powers: Powers, weight: Fraction = Fraction(1)) -> Term:
    """The weight times each base to its power. The bases with negative powers form the divisor."""

    def multiplied(first: list[Term], sign: int) -> Term:
        factors = first + [base if k == sign else base ** (k * sign) for base, k in powers if k * sign > 0]
        return reduce(mul, factors) if factors else ONE

    if not any(k for _, k in powers):
        return as_term(weight)
    top, bottom = (
        multiplied([as_term(whole)] * (whole != 1), sign)
        for whole, sign in ((abs(weight.numerator), 1), (weight.denominator, -1))
    )
    quotient = top if bottom == ONE else top / bottom
    return quotient if weight > 0 else -quotient


@cache
def canonical(term: Term) -> Term:
    """One form for all terms that are the same rational function of their atoms."""
    ring, top, bottom = _expanded(term)
    numerator = ring.term(top.terms())
    return numerator if bottom.is_one() else numerator / ring.term(bottom.terms())


@cache
def factors(term: Term) -> tuple[Fraction, Powers]:
    """A number and irreducible polynomials, simplest first, whose product is the term."""
    ring, top, bottom = _expanded(term)
    if top.is_zero():
        return Fraction(0), []
    (above, upper), (below, lower) = top.factor(), bottom.factor()
    powers = [(ring.term(f.terms()), sign * k) for found, sign in ((upper, 1), (lower, -1)) for f, k in found]
    return _fraction(above / below), sorted(powers, key=lambda power: simplest_first(power[0]))


@cache
def coefficients(term: Term, atom: Term) -> dict[int, Term]:
    """The coefficient of each power of the atom, lowest first. It is empty if the atom is in a divisor."""
    ring, top, bottom = _expanded(term)
    if atom not in ring.atoms:
        return {0: term}
    place = ring.atoms.index(atom)
    if bottom.degrees()[place] > 0:
        return {}
    groups: dict[int, list[tuple[Sequence[int], Any]]] = {}
    for exponents, weight in top.terms():
        groups.setdefault(int(exponents[place]), []).append(
            ((*exponents[:place], 0, *exponents[place + 1 :]), weight)
        )
    found = {power: ring.term(groups[power]) for power in sorted(groups)}
    return found if bottom.is_one() else {k: c / ring.term(bottom.terms()) for k, c in found.items()}


def monomials(polynomial: Term) -> list[tuple[Fraction, Powers]]:
    """Each monomial's coefficient and powers. The list is empty if the term has a divisor with an atom."""
    ring, top, bottom = _expanded(polynomial)
    return [
        (_fraction(weight), [(atom, int(k)) for atom, k in zip(ring.atoms, exponents, strict=True) if k])
        for exponents, weight in (top.terms() if bottom.is_one() else ())
    ]


def constant(term: Term) -> Fraction | None:
    """The number that the term comes to, if its atoms all cancel."""
    _, top, bottom = _expanded(term)
    if not (top.is_constant() and bottom.is_one()):
        return None
    return Fraction(0) if top.is_zero() else _fraction(top.leading_coefficient())


def combinations(terms: Sequence[Term]) -> list[dict[Term, Fraction]]:
    """Each term as a linear combination, with rational weights, of the earliest independent ones."""
    ring = _Ring(tuple(dict.fromkeys(atom for term in terms for atom in atoms(term))))
    ratios = [ring.ratio(term) for term in terms]
    common = reduce(lambda left, right: left * (right / left.gcd(right)), (bottom for _, bottom in ratios))
    columns = [(top * (common / bottom)).to_dict() for top, bottom in ratios]
    rows = dict.fromkeys(monomial for column in columns for monomial in column)
    reduced, rank = fmpq_mat([[column.get(row, 0) for column in columns] for row in rows]).rref()
    table = reduced.tolist()[:rank]
    basis = [terms[next(i for i, entry in enumerate(row) if entry != 0)] for row in table]
    return [
        {base: _fraction(row[i]) for base, row in zip(basis, table, strict=True) if row[i] != 0}
        for i in range(len(terms))
    ]
