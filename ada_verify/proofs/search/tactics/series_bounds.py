"""A series with no closed form: add up its first terms, and put the rest between two that telescope."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from itertools import islice, pairwise, takewhile
from operator import add
from typing import NamedTuple

from flint import arb

from ada_verify.kernel import syntax
from ada_verify.kernel.calculus import derivative, mean_value
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import between, fn, implies, integer
from ada_verify.kernel.terms import Term, as_term, fresh
from ada_verify.kernel.theorem import modus_ponens, remark
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied, series_from
from ada_verify.proofs.rules.logic import ProofError, both, conjuncts, eliminate, property_of, where
from ada_verify.proofs.rules.series_laws import converges, series_between, series_next
from ada_verify.proofs.search import numeric
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.closed_forms.power_series import known_sum
from ada_verify.proofs.search.closed_forms.series import InfiniteSum, sum_in
from ada_verify.proofs.search.closed_forms.summation import whole_constant
from ada_verify.proofs.search.goals import (
    Attempt,
    Goal,
    Proof,
    aside,
    deduce,
    detach,
    linearly,
    routine,
)
from ada_verify.proofs.search.polynomials import canonical, constant
from ada_verify.proofs.search.tactics.bounded_values import for_any_values, holds_between
from ada_verify.proofs.search.tactics.decide import is_algebraic
from ada_verify.proofs.search.tactics.series_tails import Tail, for_each_index, from_cut, other_tails
from ada_verify.proofs.search.terms import (
    ZERO,
    compare,
    constructs_in,
    is_elementary,
    negation,
    replace,
)

# The terms before each of these indices are added up in turn, until the bounds are close enough.
_CUTS = (0, 1, 2, 4, 8, 16, 32, 64)
# A series with variables is cut no later than this, since its first terms stay in the goal.
_LAST_CUT_WITH_VARIABLES = 2
# At most this many pairs of bounds are offered to the search.
_MOST_TRIED = 3
# The bounds on a series without variables are rounded outward to this many significant digits.
_DIGITS = 15
# The power at which the terms fall is read off at this index.
_FAR = arb(2) ** 120


class _Telescoping(NamedTuple):
    """From the cut on, each term lies between the differences of `lower` and of `upper`."""

    series: InfiniteSum
    cut: Term
    lower: Term
    upper: Term

    @property
    def ends(self) -> tuple[Term, Term]:
        low, high = (sum_in(self.series.telescoping(F, self.cut)) for F in (self.lower, self.upper))
        return low, high

    def proof(self, goal: Goal) -> Proof:
        series, cut = self.series, self.cut
        low, high = (series.telescoping(F, cut) for F in (self.lower, self.upper))
        g, h = map(series.differences, (self.lower, self.upper))
        rule = where(series_between(), f=series.f, g=g, h=h, a=cut, low=sum_in(low), high=sum_in(high))
        for each in (low, high):
            rule = modus_ponens(rule, (yield from detach(goal, each)))
        inner = from_cut(goal, series, cut)
        sides = both(
            (yield from _compared(inner, series, self.lower, -1)),
            (yield from _compared(inner, series, self.upper, 1)),
        )
        return modus_ponens(
            rule, both((yield from routine(goal, integer(cut))), for_each_index(inner, series, sides))
        )

    def in_words(self) -> str:
        series, cut = self.series, self.cut
        shown = (tidied(F, series.indices_from(cut)) for F in (self.lower, self.upper))
        template = "from {} = {} on, each term lies between the falls of {} and of {} from {} to {}"
        return sentence(template, series.i, cut, *shown, series.i, series.i + 1)


class _Enclosure(NamedTuple):
    """The terms before the last of `indices` are added up, and `tail` bounds the rest."""

    series: InfiniteSum
    indices: tuple[Term, ...]
    tail: Tail

    @property
    def exact_bounds(self) -> tuple[Term, Term]:
        low, high = (reduce(add, map(self.series.f, self.indices[:-1]), rest) for rest in self.tail.ends)
        return low, high

    def bounds(self) -> tuple[Term, Term]:
        low, high = self.exact_bounds
        if self.series.term.free:
            low, high = (Evaluation(self.series.given, is_lenient=True).of(end).right for end in (low, high))
            return tidied(low, self.series.parameters), tidied(high, self.series.parameters)
        return _rounded(low, -1), _rounded(high, 1)

    def proof(self, goal: Goal) -> Proof:
        """Prove that the series converges, and lies between the exact bounds."""
        series, (low, high) = self.series, self.exact_bounds
        facts = [(yield from self.tail.proof(goal))]
        for index, following in pairwise(self.indices):
            step = where(series_next(), f=series.f, a=index, c=following)
            facts.append(modus_ponens(step, (yield from routine(goal, step.conclusion.args[0]))))
        return aside(linearly(converges(series.f, series.start) & between(low, series.term, high), *facts))


def _compared(goal: Goal, series: InfiniteSum, F: Term, side: int) -> Proof:
    """Prove that term i is at most F(i) - F(i + 1), or at least that if `side` is -1.

    In the integral test that difference is a nearby value of the summand, by the mean value theorem.
    """
    i = series.i
    claim = compare(series.f(i), series.differences(F)(i), strict=False, direction=side)
    if F not in _by_integral_test(series) or is_algebraic(F):
        return (yield goal.needs(claim))
    somewhere = yield from detach(goal, mean_value(fn(i, F), i, i + 1))
    y = fresh("y", REAL, claim, *goal.given)
    found, slope = property_of(somewhere, y), fn(i, derivative(F, i))(y)
    nearby = compare(series.f(i), -slope, strict=False, direction=side)
    monotone = yield goal.needs(implies(found.args[0], nearby))
    shown = deduce(implies(found, claim), monotone, about=[series.f(i), slope, F, fn(i, F)(i + 1)])
    return eliminate(somewhere, y, shown)


@cache
def _rounded(bound: Term, side: int) -> Term:
    """A decimal just beyond the bound on this side. A short fraction may be tight, so it is kept."""
    value = numeric.value(bound)
    exact = constant(tidied(bound, Goal(bound).samples)) if is_elementary(bound) else None
    if exact is not None and exact.denominator < 10**_DIGITS:
        return as_term(exact)
    beside = numeric.decimal_beside(value, side, _DIGITS)
    return bound if beside is None else as_term(beside)


@cache
def _candidates(series: InfiniteSum) -> list[Term]:
    """Functions F with a finite limit whose differences may bound the terms. The plainest come first."""
    i, term = series.i, series.summand
    found = [ZERO, *_with_limits(series, [2 * term, *_by_leading_power(series)]), *_by_integral_test(series)]
    if series.area is not None:
        found += _with_limits(series, [series.area + term / 2, fn(i, series.area)(i - Fraction(1, 2))])
    return found


@cache
def _by_integral_test(series: InfiniteSum) -> list[Term]:
    area = series.area
    return [] if area is None else _with_limits(series, [area, fn(series.i, area)(series.i - 1)])


def _with_limits(series: InfiniteSum, guesses: list[Term]) -> list[Term]:
    found = []
    for guess in guesses:
        with suppress(KernelError):
            form, end = series.with_limit(guess)
            found += [form] * isinstance(end, Term)
    return found


def _by_leading_power(series: InfiniteSum) -> list[Term]:
    """If the terms fall like c/i^p, multiples of the integral of that from near i on."""
    if series.f.free:
        return []
    near, far = (numeric.evaluator(series.summand)({series.i.label: at}) for at in (_FAR, 2 * _FAR))
    power = numeric.simple_fraction((near / far).log() / arb(2).log(), 1e-12)
    if power is None or power <= 1:
        return []
    scale = numeric.simple_fraction(near * _FAR ** numeric.ball(power), 1e-12)
    shapes = [(2, 0), (1, 1), (1, 0), (1, -1)] if scale else []
    return [times * (scale or 0) / (power - 1) / (series.i + shift) ** (power - 1) for times, shift in shapes]


@cache
def _enclosures(series: InfiniteSum, cut: int) -> list[_Enclosure]:
    """The enclosures from the first candidate, from the first two, and so on. Later ones are tighter."""
    first = whole_constant(series.start)
    count = cut if first is None or abs(first) > _CUTS[-1] else max(cut - first, 0)
    indices = (series.start, *(canonical(series.start + j + 1) for j in range(count)))
    if not series.is_smooth:
        return [_Enclosure(series, indices, tail) for tail in other_tails(series, indices[-1])]
    points, sides, found = series.indices_from(indices[-1]), dict[int, Term](), []
    for F in _candidates(series):
        fall = series.differences(F)(series.i)
        if series.parameters.defines(fn(series.i, F)(indices[-1])):
            sides |= {side: F for side in (-1, 1) if points.allow(side * series.summand <= side * fall)}
        found += [_Telescoping(series, indices[-1], sides[-1], sides[1])] if len(sides) == 2 else []
    tails = dict.fromkeys(found) or other_tails(series, indices[-1])
    return [_Enclosure(series, indices, tail) for tail in tails]


def _cuts(*series: InfiniteSum) -> list[int]:
    return [cut for cut in _CUTS if cut <= _LAST_CUT_WITH_VARIABLES or not any(s.term.free for s in series)]


def series_in(claim: Term) -> list[Term]:
    return [term for term in constructs_in(claim) if applied(term)[0] == series_from]


def series_to_converge(claim: Term) -> Term | None:
    """The series, if the claim says that one converges."""
    if claim.op != "integrable" or claim.args[1].sort.args[0] != REAL:
        return None
    x = fresh("i", REAL, claim)
    match claim.args[1](x):
        case Term("div", (Term("if", (Term("le", (start, _)), body, _)), _)) if not start.mentions(x):
            f = fn(x, replace(body, {syntax.floor(x): x}))
            return series_from(f, start) if converges(f, start) == claim else None
    return None


def by_comparison_test(goal: Goal) -> Iterator[Attempt]:
    if (term := series_to_converge(goal.claim)) is None:
        return
    series = Evaluation(goal.given).infinite_series(term)
    if known := known_sum(series):
        yield Attempt(0, _first_part(known.argument(goal)))
        return
    if series.exact is not None:
        yield Attempt(0, _first_part(series.summed(goal, series.exact)))
        return
    found = (each for cut in _CUTS for each in _enclosures(series, cut)[:1])
    for cost, enclosure in enumerate(islice(found, _MOST_TRIED)):
        yield Attempt(cost, _first_part(enclosure.proof(goal)))


def _first_part(proof: Proof) -> Proof:
    return conjuncts((yield from proof))[0]


def by_series_bounds(goal: Goal) -> Iterator[Attempt]:
    series = [Evaluation(goal.given).infinite_series(term) for term in series_in(goal.claim)]
    choices = (
        [each[min(rank, len(each) - 1)] for each in found]
        for found in ([_enclosures(each, cut) for each in series] for cut in _cuts(*series))
        for rank in range(max(map(len, found)) if all(found) else 0)
    )
    opposite = Goal(negation(goal.claim), goal.given)
    hopeful = takewhile(lambda choice: not _suffice(opposite, choice), choices)
    for cost, enclosures in enumerate(islice((c for c in hopeful if _suffice(goal, c)), _MOST_TRIED)):
        yield Attempt(cost, _from_enclosures(goal, enclosures))


def series_bounds(term: Term) -> tuple[Term, Term]:
    """The closest bounds that `by_series_bounds` can prove on a series with no variables."""
    series = Evaluation(()).infinite_series(term)
    if not (found := [each.bounds() for each in _enclosures(series, _CUTS[-1])]):
        raise ProofError("no bounds on the series were found")
    return min(found, key=lambda ends: numeric.value(ends[1] - ends[0]).mid())


def _suffice(goal: Goal, enclosures: list[_Enclosure]) -> bool:
    return holds_between(goal, {each.series.term: each.bounds() for each in enclosures})


def _from_enclosures(goal: Goal, enclosures: list[_Enclosure]) -> Proof:
    facts = []
    for each in enclosures:
        term, (low, high) = each.series.term, each.bounds()
        exact = yield from each.proof(goal)
        below = yield goal.needs(low <= each.exact_bounds[0])
        above = yield goal.needs(each.exact_bounds[1] <= high)
        shown = linearly(between(low, term, high), exact, aside(below), aside(above))
        facts.append(remark(shown, each.tail.in_words()))
    return (yield from for_any_values(goal, facts))
