"""Bounding a sum with no closed form: by an integral, or by Chernoff's, Chebyshev's or Markov's method."""

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import exp, fn, implies, log
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem, modus_ponens, remark
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import applied, sum_between
from ada_verify.proofs.rules import counting_laws
from ada_verify.proofs.rules.binomial_theorem import weight
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.search.closed_forms.antiderivatives import antiderivative
from ada_verify.proofs.search.closed_forms.evaluation import Evaluation
from ada_verify.proofs.search.closed_forms.expansions import tidied, tidying
from ada_verify.proofs.search.closed_forms.summation import FiniteSum
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, detach, linearly
from ada_verify.proofs.search.polynomials import canonical
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.tactics.constructs import sums_in
from ada_verify.proofs.search.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    is_elementary,
    parts,
    replace,
    slack,
)

# At most this many bounds on each sum are offered to the search.
_MOST_TRIED = 2
# Term i is compared with the integral from i + shift to i + shift + 1, for each of these shifts.
_SHIFTS = [Fraction(0), Fraction(-1), Fraction(-1, 2)]


def _suffices(goal: Goal, series: FiniteSum, bound: Term) -> bool:
    return goal.samples.defines(bound) and goal.samples.allow(replace(goal.claim, {series.term: bound}))


def _from_bound(goal: Goal, bound: Theorem, why: str) -> Proof:
    return modus_ponens((yield goal.needs(implies(bound.conclusion, goal.claim))), remark(bound, why))


def by_integral_test(goal: Goal) -> Iterator[Attempt]:
    """Compare each term of a sum with the summand's integral over a nearby interval of length 1.

    Up to three terms at the start are kept as they are.
    """
    for series in sums_in(goal) if goal.claim.op in COMPARISONS else ():
        if not is_elementary(series.summand):
            continue
        i, points, f = series.i, series.inside.samples, fn(series.i, series.summand)
        G, found = fn(i, tidied(antiderivative(series.summand, i, points), points)), 0
        for first, shift in product(range(4), _SHIFTS):
            start, F = canonical(series.low + first), fn(i, G(canonical(i + shift)))
            later = Goal(series.inside.claim, (*series.inside.given, i >= start)).samples
            bound = reduce(
                operator.add, (f(series.low + j) for j in range(first)), F(series.high + 1) - F(start)
            )
            side = later.sign(F(i + 1) - F(i) - f(i)).direction
            fits = side and goal.samples.allow(start <= series.high + 1) and _suffices(goal, series, bound)
            if fits and found < _MOST_TRIED and goal.samples.sign(_gain(goal, series)).direction == -side:
                rule = where(
                    counting_laws.telescoping(operator.le if side > 0 else operator.ge),
                    f=applied(series.term)[1][0],
                    F=F,
                    a=start,
                    b=series.high,
                )
                why = sentence("comparing each term with {}", series.under_own_index(F(i + 1) - F(i)))
                yield Attempt(found, _telescoping(goal, rule, why))
                found += 1


def _gain(goal: Goal, series: FiniteSum) -> Term:
    """The change in the claim's slack as the sum goes from 1/2 to 1. Its sign says which bound is needed."""
    low, high = (replace(slack(goal.claim), {series.term: as_term(each)}) for each in (Fraction(1, 2), 1))
    return high - low


def _telescoping(goal: Goal, rule: Theorem, why: str) -> Proof:
    return (yield from _from_bound(goal, (yield from detach(goal, rule)), why))


def by_tail_bounds(goal: Goal) -> Iterator[Attempt]:
    """Bound a binomial tail by the mean of a function that is at least 1 on the tail and never negative."""
    for series in sums_in(goal) if goal.claim.op in COMPARISONS else ():
        if (found := series.binomial_weight()) is None:
            continue
        (n, x, y), i, tried = found, series.i, 0
        is_upper = goal.samples.sign(_gain(goal, series)).direction < 0
        share = replace(
            series.summand, {part: ONE for part in parts(weight(n, i, x, y)) if part.op in ("apply", "pow")}
        )
        for name, cover in _covers(goal, series, n, x, y):
            with suppress(KernelError):
                h = cover if is_upper else 1 - cover
                whole = sum_between(fn(i, weight(n, i, x, y) * h), 0, n)
                covers = series.inside.samples.allow(share <= h if is_upper else h <= share)
                value = Evaluation(goal.given).of(whole).right if covers else whole
                if is_elementary(value) and tried < _MOST_TRIED and _suffices(goal, series, value):
                    why = sentence(name, series.under_own_index(tidied(h, series.inside.samples)))
                    yield Attempt(tried, _covered(goal, series, whole, is_upper, why))
                    tried += 1


def _covers(goal: Goal, series: FiniteSum, n: Term, x: Term, y: Term) -> Iterator[tuple[str, Term]]:
    """Functions of the index that are never negative and at least 1 on the tail, each with its method."""
    i, points = series.i, goal.samples
    tests = [part for part in parts(series.summand) if part.op in (*COMPARISONS, "eq")]
    thresholds = [root for test in tests for root in roots(slack(test), i)]
    thresholds += [end for end, whole in ((series.low, ZERO), (series.high, n)) if end != whole]
    mean = n * x / (x + y)
    yield "bounding each term by {}", ONE
    rates: list[Callable[[Term], Term]] = [
        lambda at: log(at * y / ((n - at) * x)),
        lambda at: 4 * (at - mean) / n,
        lambda at: log(at / mean),
        lambda at: log(at * y / (n * x)),
    ]
    for rate in rates if thresholds else ():
        if all(points.defines(rate(at)) for at in thresholds):
            bounds = (exp(tidied(rate(at), points) * (i - at)) for at in thresholds)
            yield "Chernoff's method, with {}", reduce(operator.add, bounds)
    for at in thresholds:
        yield "Markov's method, with {}", i / at
        yield (
            "Chebyshev's method, with {}",
            (i - tidied(mean, points)) ** 2 / tidied((at - mean) ** 2, points),
        )


def _covered(goal: Goal, series: FiniteSum, whole: Term, is_upper: bool, why: str) -> Proof:
    g, _, n = applied(whole)[1]
    low, high, part = series.low, series.high, sum_between(g, series.low, series.high)
    rules = [counting_laws.termwise(series.term <= part if is_upper else part <= series.term, low, high)]
    if part != whole:
        split, before, after = counting_laws.sum_split(), canonical(low - 1), canonical(high + 1)
        rules += [
            where(split, f=g, a=0, b=before, c=n, d=low),
            where(split, f=g, a=low, b=high, c=n, d=after),
        ]
        for start, end in ((ZERO, before), (after, n)):
            outside = sum_between(g, start, end)
            rules.append(counting_laws.termwise(outside >= 0 if is_upper else outside <= 0, start, end))
    facts = []
    for rule in rules:
        facts.append((yield from detach(goal, rule)))
    closed = Evaluation(goal.given).of(whole)
    value = tidying(closed.right, goal.samples)
    facts.append((yield from closed.then(lambda _: value).proof(goal)))
    bound = linearly(series.term <= value.right if is_upper else value.right <= series.term, *facts)
    return (yield from _from_bound(goal, bound, why))
