"""Bounds on what is left of a series from an index `cut` on, if its terms have factorials or change sign."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from math import ceil
from typing import NamedTuple, Protocol

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import all_of, between, equal, fn, integer
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise, modus_ponens, specialise
from ada_verify.notation import sentence
from ada_verify.notation.reading.constructs import series_from
from ada_verify.proofs.rules import series_tests as tests
from ada_verify.proofs.rules.counting_laws import from_start, power_next
from ada_verify.proofs.rules.logic import both, where
from ada_verify.proofs.rules.series_laws import converges, series_between
from ada_verify.proofs.search.closed_forms.power_series import ratio_of_terms
from ada_verify.proofs.search.closed_forms.series import InfiniteSum, sum_in
from ada_verify.proofs.search.goals import (
    Goal,
    Proof,
    cut_conditions,
    deduce,
    detach,
    linearly,
    routine,
    same,
)
from ada_verify.proofs.search.polynomials import canonical, constant
from ada_verify.proofs.search.terms import ONE, conditions, is_elementary, parts, replace

# The bound on the ratio of two terms is a multiple of one over this.
_GRID = 64
# Neighbouring terms of an alternating series are added together each of these numbers of times.
_PAIRINGS = (1, 3)
_MINUS_ONE = as_term(-1)


class Tail(Protocol):
    @property
    def ends(self) -> tuple[Term, Term]: ...

    def proof(self, goal: Goal) -> Proof:
        """Prove that the series from the cut on converges, and lies between the ends."""

    def in_words(self) -> str: ...


def from_cut(goal: Goal, series: InfiniteSum, cut: Term) -> Goal:
    """The goal's conditions, and that the index is a whole number from the cut on. The claim says so."""
    within = from_start(cut, series.i)
    return Goal(within, (*goal.given, *conditions(within)))


def for_each_index(inner: Goal, series: InfiniteSum, theorem: Theorem) -> Theorem:
    return generalise(series.i, discharge(inner.claim, cut_conditions(theorem, assume(inner.claim))))


class _ByRatio(NamedTuple):
    """Each term is `ratio` times the last, and that is at most `most` in size."""

    series: InfiniteSum
    cut: Term
    ratio: Term
    most: Fraction

    @property
    def ends(self) -> tuple[Term, Term]:
        size = abs(self.series.f(self.cut)) / (1 - self.most)
        return -size, size

    def proof(self, goal: Goal) -> Proof:
        (series, cut, ratio, most), i = self, self.series.i
        inner, here, following = from_cut(goal, series, cut), series.f(i), series.f(i + 1)
        facts = (
            (yield inner.needs(equal(following, ratio * here))),
            (yield inner.needs(between(-most, ratio, most))),
        )
        smaller = deduce(abs(following) <= most * abs(here), *facts, about=[following, here, ratio])
        law = where(tests.ratio_test(), f=series.f, a=cut, r=most, c=self.ends[1])
        size = yield from same(goal, self.ends[1] * (1 - as_term(most)), abs(series.f(cut)))
        whole = yield from routine(goal, integer(cut))
        return modus_ponens(
            law, linearly(law.conclusion.args[0], whole, size, for_each_index(inner, series, smaller))
        )

    def in_words(self) -> str:
        template = "from {} = {} on, each term is at most {} times the last in size"
        return sentence(template, self.series.i, self.cut, as_term(self.most))


class _ByPairs(NamedTuple):
    """The terms have a factor `power`, which is 1 and -1 by turns.

    `sizes` are the size of term i, then the fall in that from i to i + 1, then the fall in that, and so on.
    Adding each term to the next doubles the series but for its first term, and leaves the next of the sizes.
    The last size telescopes. This is Euler's transformation.
    """

    series: InfiniteSum
    cut: Term
    power: Term
    sizes: tuple[Term, ...]

    @property
    def _paired(self) -> list[Term]:
        found = [self.series.f]
        for _ in self.sizes:
            found.append(fn(self.series.i, found[-1](self.series.i) + found[-1](self.series.i + 1)))
        return found

    @property
    def ends(self) -> tuple[Term, Term]:
        low, high = (sum_in(self.series.telescoping(F, self.cut)) for F in (-self.sizes[-1], self.sizes[-1]))
        for terms in reversed(self._paired[:-1]):
            low, high = ((terms(self.cut) + end) / 2 for end in (low, high))
        return low, high

    def proof(self, goal: Goal) -> Proof:
        (series, cut, _, sizes), i, paired = self, self.series.i, self._paired
        inner, g = from_cut(goal, series, cut), fn(i, sizes[0])
        signs = yield from self._signs(inner)
        facts = [(yield goal.needs(converges(g, cut))), (yield from routine(goal, integer(cut)))]
        dominated = linearly(abs(series.f(i)) <= g(i), *signs, (yield inner.needs(g(i) >= 0)))
        facts.append(
            modus_ponens(
                where(tests.series_dominated(), f=series.f, g=g, a=cut),
                for_each_index(inner, series, dominated),
            )
        )
        for terms, longer in pairwise(paired):
            law = where(
                tests.series_of_combination(), f=longer, g=terms, h=tests.advanced(terms), a=cut, b=1, c=1
            )
            each = for_each_index(inner, series, linearly(equal(longer(i), 1 * terms(i) + 1 * terms(i + 1))))
            facts += [law, each, where(tests.series_advanced(), f=terms, a=cut)]
        lower, upper = (series.differences(F) for F in (-sizes[-1], sizes[-1]))
        inside = linearly(
            between(lower(i), paired[-1](i), upper(i)), *signs, (yield inner.needs(upper(i) >= 0))
        )
        rules = [series.telescoping(F, cut) for F in (-sizes[-1], sizes[-1])]
        low, high = map(sum_in, rules)
        facts.append(where(series_between(), f=paired[-1], g=lower, h=upper, a=cut, low=low, high=high))
        for rule in rules:
            facts.append((yield from detach(goal, rule)))
        low, high = self.ends
        claim = converges(series.f, cut) & between(low, series_from(series.f, cut), high)
        return linearly(claim, *facts, for_each_index(inner, series, inside))

    def _signs(self, inner: Goal) -> Generator[Goal, Theorem, list[Theorem]]:
        """Facts by which the terms at i, i + 1 and so on are g and -g by turns."""
        series, i, count = self.series, self.series.i, self.power.args[1]
        sign = series.indices_from(self.cut).sign(replace(series.summand, {self.power: ONE})).direction
        term, size, turn = series.f(i), sign * self.sizes[0], _MINUS_ONE**count
        form = yield inner.needs(equal(term, self.power * size))
        unit = yield from detach(inner, where(tests.alternating_sign(), k=count))
        following = fn(i, count)(i + 1)
        flips = yield from detach(inner, where(power_next(), a=-1, m=count, c=following))
        either = (equal(turn, 1) & equal(term, size)) | (equal(turn, -1) & equal(term, -size))
        alike = linearly(equal(self.power, turn))
        shown = deduce(either, form, unit, alike, about=[term, size, turn, self.power])
        each = for_each_index(inner, series, both(shown, flips))
        facts, index = [], i
        for _ in range(len(self.sizes) + 1):
            facts.append((yield from detach(inner, specialise(each, index))))
            index += 1
        return facts

    def in_words(self) -> str:
        template = "from {} = {} on, the terms alternate in sign and fall steadily in size"
        return sentence(template, self.series.i, self.cut)


def other_tails(series: InfiniteSum, cut: Term) -> list[Tail]:
    """The tails by the ratio test or, failing that, by adding neighbouring terms. Later ones are tighter."""
    points = series.indices_from(cut)
    if (ratio := ratio_of_terms(series, cut)) is not None and points.defines(ratio):
        sizes = [size.upper() for size in points.values(abs(ratio)) if size.is_finite()]
        if sizes and max(sizes) < 1 - 2 / _GRID:
            return [_ByRatio(series, cut, ratio, Fraction(ceil(float(max(sizes)) * _GRID + 0.5), _GRID))]
    with suppress(KernelError):
        return list(_by_pairs(series, cut))
    return []


def _by_pairs(series: InfiniteSum, cut: Term) -> Iterator[Tail]:
    i, points = series.i, series.indices_from(cut)
    powers = [
        p for p in parts(series.summand) if p.op == "pow" and p.mentions(i) and constant(p.args[0]) == -1
    ]
    if len(powers) != 1 or not is_elementary(series.summand) or not points.allow(powers[0].args[1] >= 0):
        return
    g = replace(series.summand, {powers[0]: ONE})
    sizes = [series.with_limit(canonical(points.sign(g).direction * g))[0]]
    for pairings in range(1, _PAIRINGS[-1] + 1):
        difference = series.differences(sizes[-1])(i)
        if not points.allow(all_of(sizes[0] >= 0, difference >= 0)):
            return
        if pairings in _PAIRINGS:
            yield _ByPairs(series, cut, powers[0], tuple(sizes))
        sizes.append(difference)
