"""Sums, factorials and binomial coefficients: written out, in closed form, or in terms of each other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, reduce
from operator import add

from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import equal, exp, fn, integer
from ada_verify.kernel.terms import Term, fresh, substitute
from ada_verify.kernel.theorem import Theorem, transitivity
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied, binomial, factorial, product_between, sum_between
from ada_verify.proofs.rules import counting_laws, sequence_laws
from ada_verify.proofs.rules.binomial_theorem import binomial_moment, reciprocal_moment, weight
from ada_verify.proofs.rules.logic import ProofError, where
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.search.closed_forms.antiderivatives import require_divisors, signed_variables
from ada_verify.proofs.search.closed_forms.expansions import exponential_polynomial, tidied
from ada_verify.proofs.search.equations import Equation, unchanged
from ada_verify.proofs.search.goals import Goal, Proof, Undetermined, detach
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.numeric import MOST_TERMS
from ada_verify.proofs.search.polynomials import canonical, constant, is_rational_operation
from ada_verify.proofs.search.sample_points import POSITIVE, Samples
from ada_verify.proofs.search.terms import (
    ONE,
    ZERO,
    conditions,
    constructs_in,
    is_elementary,
    negation,
    parts,
    slack,
    trichotomy,
)

# The binomial theorem is used for polynomials in the index up to this degree.
_HIGHEST_MOMENT = 6
# Two constructs are written in terms of each other only if their counts differ by at most this.
_LARGEST_SHIFT = 12


def whole_constant(term: Term) -> int | None:
    value = constant(term)
    return int(value) if value is not None and value.denominator == 1 else None


def _folded(term: Term) -> Equation:
    return Equation.by_algebra(term, canonical(term))


@cache
def written_out(term: Term) -> Equation:
    """Write out a factorial, binomial coefficient, sum or product, if its count is a small constant."""
    head, arguments = applied(term)
    if head == sum_between:
        f, low, high = arguments
        if (extra := whole_constant(high - low)) is None or extra >= MOST_TERMS:
            return unchanged(term)
        if extra <= 0:
            law = counting_laws.sum_empty() if extra else counting_laws.sum_single()
            return Equation.by_counting(law, f=f, a=low, b=high)
        return _split(f, low, canonical(low + extra // 2), high).then(
            lambda halves: _each(halves, written_out)
        )
    if head == product_between:
        return _product_written_out(term, *arguments)
    *top, count = arguments
    if (times := whole_constant(count)) is None or not 0 <= times <= MOST_TERMS:
        return unchanged(term)
    first, following = counting_laws.binomial_laws() if top else counting_laws.factorial_laws()
    values = dict(zip("n", top, strict=False))
    if times == 0:
        return Equation.by_counting(first, m=count, **values)
    step = Equation.by_counting(following, m=times - 1, c=count, **values)
    return step.then(lambda product: _each(product, written_out)).then(
        _folded if not term.free else unchanged
    )


def _product_written_out(term: Term, f: Term, low: Term, high: Term) -> Equation:
    if (extra := whole_constant(high - low)) is None or extra >= MOST_TERMS:
        return unchanged(term)
    if extra < 0:
        return Equation.by_counting(sequence_laws.product_empty(), f=f, a=low, b=high)
    step = Equation.by_counting(sequence_laws.product_next(), f=f, a=low, b=canonical(high - 1), c=high)
    return step.then(lambda longer: _each(longer, written_out))


def _each(term: Term, change: Callable[[Term], Equation]) -> Equation:
    return Equation.inside(
        term, {part: change(part) for part in constructs_in(term) if applied(part)[0] in COUNTED}
    )


COUNTED = (sum_between, product_between, factorial, binomial)


def _split(f: Term, low: Term, middle: Term, high: Term) -> Equation:
    return Equation.by_counting(
        counting_laws.sum_split(), f=f, a=low, b=middle, c=high, d=canonical(middle + 1)
    )


@dataclass(frozen=True)
class FiniteSum:
    """A sum over the index `i`, whose general term simplifies to `summand`.

    `inside` holds the conditions under which it does: those of the goal, and that `i` is in range.
    """

    term: Term
    low: Term
    high: Term
    i: Term
    inside: Goal
    summand: Term

    @staticmethod
    def of(
        term: Term, given: tuple[Term, ...], simplify: Callable[[Term, tuple[Term, ...]], Term]
    ) -> "FiniteSum":
        f, low, high = applied(term)[1]
        i = fresh("i", REAL, term, *given)
        inside = Goal(f(i) + term + i, (*given, *conditions(counting_laws.within(low, i, high))))
        if not inside.samples.points:
            raise ProofError("the sum is empty")
        return FiniteSum(term, low, high, i, inside, simplify(f(i), inside.given))

    def under_own_index(self, term: Term) -> Term:
        """The term with `i` renamed to the letter that the printed sum has for its index."""
        letter = fresh(
            applied(self.term)[1][0].hint or "i", REAL, self.term, substitute(term, {self.i: ZERO})
        )
        return substitute(term, {self.i: letter})

    def binomial_weight(self) -> tuple[Term, Term, Term] | None:
        """The n, x and y of a factor binomial(n, i) x^i y^(n - i) of the summand."""
        found = (
            arguments for head, arguments in map(applied, constructs_in(self.summand)) if head == binomial
        )
        n = next((top for top, count in found if count == self.i and not top.mentions(self.i)), None)
        if n is None:
            return None
        powers = [
            part.args
            for part in parts(self.summand)
            if part.op == "pow" and not part.args[0].mentions(self.i)
        ]
        x, y = (
            next((base for base, k in powers if is_elementary(k) and constant(k - exponent) == 0), ONE)
            for exponent in (self.i, n - self.i)
        )
        return n, x, y


def by_binomial_theorem(series: FiniteSum, samples: Samples) -> Equation | None:
    """The closed form of a sum of binomial(n, i) x^i y^(n - i) times polynomials and exponentials in i.

    It is None for any other sum, and unless the range is from 0 to n.
    """
    if (found := series.binomial_weight()) is None or (series.low, series.high) != (ZERO, found[0]):
        return None
    (n, x, y), i = found, series.i
    share = series.summand / weight(n, i, x, y)
    if not (numerator := normal_form(share * (i + 1), series.inside.samples).right).mentions(i):
        return _by_reciprocal_moment(series, numerator, n, x, y, samples)
    groups, rest = exponential_polynomial(share, i, series.inside.samples)
    if rest != ZERO or any(e.quadratic != ZERO or max(p) > _HIGHEST_MOMENT for e, p in groups.items()):
        return None
    moments: list[tuple[Term, Theorem]] = []
    for (_, t), polynomial in groups.items():
        tilted = x * exp(t)
        total = tidied(tilted + y, samples)
        for degree, coefficient in polynomial.items():
            chance = {"r": tidied(tilted / total, samples)} if degree else {}
            law = where(binomial_moment(degree), n=n, x=x, y=y, t=t, u=tilted, s=total, **chance)
            moments.append((coefficient, law))

    def combined(side: int) -> Term:
        return reduce(add, (c * law.conclusion.args[1].args[side] for c, law in moments), ZERO)

    def argument(goal: Goal) -> Proof:
        spread = yield from detach(goal, counting_laws.termwise(equal(series.term, combined(0)), ZERO, n))
        values = []
        for _, law in moments:
            values.append((yield from detach(goal, law)))
        return transitivity(spread, replaced(combined(0), *values))

    return Equation(series.term, combined(1), argument, ("by the binomial theorem",))


def _by_reciprocal_moment(
    series: FiniteSum, c: Term, n: Term, x: Term, y: Term, samples: Samples
) -> Equation:
    """For a sum of binomial(n, i) x^i y^(n - i) c/(i + 1)."""
    if not samples.defines(1 / x):
        raise Undetermined(x, trichotomy(x))
    law = where(reciprocal_moment(), n=n, x=x, y=y, s=tidied(x + y, samples))
    whole, value = law.conclusion.args[1].args

    def argument(goal: Goal) -> Proof:
        spread = yield from detach(goal, counting_laws.termwise(equal(series.term, c * whole), ZERO, n))
        return transitivity(spread, replaced(c * whole, (yield from detach(goal, law))))

    return Equation(series.term, c * value, argument, ("by the binomial theorem with one more factor",))


def telescoped(series: FiniteSum, samples: Samples) -> Equation:
    """The sum as F(high + 1) - F(low), where SymPy finds an F for which each term is F(i + 1) - F(i)."""
    from ada_verify.proofs.rules import sympy_bridge

    i, low, high = series.i, series.low, series.high
    require(low <= high + 1, samples)
    points = series.inside.samples
    F = sympy_bridge.antidifference(
        series.summand, i, low, signed=signed_variables(series.summand + low, points)
    )
    require_divisors(F, i, points)
    rule = where(counting_laws.telescoping(equal), f=applied(series.term)[1][0], F=fn(i, F), a=low, b=high)
    working = sentence("each term is F({}) - F({}), where F({}) is {}", i + 1, i, i, F)
    return Equation(series.term, rule.conclusion.args[1].args[1], lambda goal: detach(goal, rule), (working,))


def require(condition: Term, samples: Samples) -> None:
    if not samples.allow(condition):
        raise Undetermined(slack(condition), [condition, negation(condition)])


def aligned(claim: Term, samples: Samples) -> Equation:
    """Write like constructs in terms of each other: beside n!, (n + 1)! becomes n! (n + 1).

    The same is done for sums and binomial coefficients.
    """
    equation = _each(claim, lambda term: _by_factorials(term, samples)).then(lambda t: _each(t, written_out))
    equation = equation.then(_with_factorials_aligned).then(lambda t: _with_sums_aligned(t, samples))
    return equation.then(lambda t: _each(t, lambda term: _if_it_vanishes(term, samples)))


def _if_it_vanishes(term: Term, samples: Samples) -> Equation:
    """A term that was split off a sum may hold a binomial coefficient that is 0."""
    head, arguments = applied(term)
    is_beyond = head == binomial and samples.allow(arguments[1] >= arguments[0] + 1)
    return _by_factorials(term, samples) if is_beyond else unchanged(term)


def _by_factorials(term: Term, samples: Samples) -> Equation:
    head, arguments = applied(term)
    if head != binomial or not samples.allow(integer(arguments[0]) & (arguments[0] >= 0)):
        return unchanged(term)
    n, k = arguments
    if samples.allow(k >= n + 1):
        return Equation.by_counting(counting_laws.binomial_vanishes(), n=n, k=k)
    if not samples.allow(k <= n):
        raise Undetermined(n - k, [k <= n, k >= n + 1])
    return Equation.by_counting(counting_laws.binomial_by_factorials(), n=n, k=k, c=canonical(n - k))


def _extreme(count: Term, others: Iterable[Term], side: int) -> Term:
    """Of the counts within a small integer of this one, the lowest or, if `side` is 1, the highest."""
    gaps = {other: whole_constant(other - count) for other in others}
    near = {other: gap for other, gap in gaps.items() if gap is not None and abs(gap) <= _LARGEST_SHIFT}
    return max(near, key=lambda other: side * near[other])


def _lowered(term: Term, count: Term, lowest: Term, step: Callable[[Term, Term], Equation]) -> Equation:
    """Lower the term's count one step at a time, until it is `lowest`.

    `step(c, m)` writes the term at c as a product whose first factor is the term at m = c - 1.
    """
    if (gap := whole_constant(count - lowest)) == 0:
        return Equation.inside(term, {count: Equation.by_algebra(count, lowest)})
    lower = lowest if gap == 1 else canonical(count - 1)
    return step(count, lower).then(
        lambda t: Equation.inside(t, {t.args[0]: _lowered(t.args[0], lower, lowest, step)})
    )


def _with_factorials_aligned(claim: Term) -> Equation:
    counts = {term: term.args[1] for term in constructs_in(claim) if term.args[0] == factorial}

    def step(count: Term, lower: Term) -> Equation:
        return Equation.by_counting(counting_laws.factorial_laws()[1], m=lower, c=count)

    lowest = {term: _extreme(count, counts.values(), -1) for term, count in counts.items()}
    return Equation.inside(claim, {term: _lowered(term, counts[term], lowest[term], step) for term in counts})


def whole_powers(terms: Iterable[Term], samples: Samples) -> list[Term]:
    """The powers with a whole exponent whose base may be negative or 0. They cannot be written with exp."""
    powers = (p for term in terms for p in parts(term) if p.op == "pow" and not is_rational_operation(p))
    return [
        power
        for power in powers
        if power.args[1].free
        and samples.sign(power.args[0]) != POSITIVE
        and samples.allow(integer(power.args[1]))
    ]


def with_powers_aligned(claim: Term, others: Iterable[Term], samples: Samples) -> Equation:
    """With r^(n + 1) as r^n r, if r^n stands in the claim or in the others."""
    found, equations = whole_powers([claim, *others], samples), {}
    for power in whole_powers([claim], samples):
        base, count = power.args

        def step(count: Term, lower: Term, base: Term = base) -> Equation:
            return Equation.by_counting(counting_laws.power_next(), a=base, m=lower, c=count)

        lowest = _extreme(count, (other.args[1] for other in found if other.args[0] == base), -1)
        if whole_constant(count - lowest):
            equations[power] = _lowered(power, count, lowest, step)
    return Equation.inside(claim, equations)


def _with_sums_aligned(claim: Term, samples: Samples) -> Equation:
    """Sums of one summand are cut down to the range that they share, and their other terms written out."""
    sums = {term: applied(term)[1] for term in constructs_in(claim) if applied(term)[0] == sum_between}
    equations = {}
    for term, (f, low, high) in sums.items():
        alike = [ends for g, *ends in sums.values() if g == f]
        start, end = _extreme(low, (a for a, _ in alike), 1), _extreme(high, (b for _, b in alike), -1)
        if (low, high) != (start, end) and samples.allow(start <= end + 1):
            equations[term] = _around(f, low, start, end, high)
    return Equation.inside(claim, equations)


def _around(f: Term, low: Term, start: Term, end: Term, high: Term) -> Equation:
    law = counting_laws.sum_split()
    first = Equation.by_counting(law, f=f, a=low, b=canonical(start - 1), c=high, d=start)
    equation = first.then(lambda t: Equation.inside(t, {t.args[1]: _split(f, start, end, high)}))
    return equation.then(lambda t: _each(t, written_out))
