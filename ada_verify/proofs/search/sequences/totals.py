"""Sums and products over one range, their general terms, and the facts about them that are always used."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import NamedTuple, TypeAlias

from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import all_of, equal, fn, implies, integer
from ada_verify.kernel.terms import Term, fresh, make
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise, remark
from ada_verify.notation.reading.constructs import applied, product_between, sum_between
from ada_verify.notation.reading.sequences import is_entry
from ada_verify.proofs.rules import counting_laws, sequence_laws
from ada_verify.proofs.rules.counting_laws import within
from ada_verify.proofs.rules.logic import where
from ada_verify.proofs.rules.sequence_laws import ONES, combined
from ada_verify.proofs.search.closed_forms.summation import whole_constant, written_out
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import Goal, Proof, aside, cut_conditions, linearly
from ada_verify.proofs.search.polynomials import canonical, factors
from ada_verify.proofs.search.sample_points import POSITIVE, Sign
from ada_verify.proofs.search.sequences.letters import Lettered, SequenceFact, conditions_on_totals, entailed
from ada_verify.proofs.search.terms import ONE, ZERO, conditions, constructs_in, parts

# A sum or a product of at most this many terms is written out, and not treated as a whole.
SHORT = 6


class Total(NamedTuple):
    """`value` is the sum or the product of `f` over the range. For the sum of ones, it is their number."""

    value: Term
    f: Term
    low: Term
    high: Term

    @staticmethod
    def sum_of(f: Term, low: Term, high: Term) -> "Total":
        return Total(canonical(high - low + 1) if f == ONES else sum_between(f, low, high), f, low, high)

    @property
    def is_product(self) -> bool:
        return applied(self.value)[0] == product_between

    @property
    def length(self) -> int | None:
        return whole_constant(self.high - self.low + 1)


Combination: TypeAlias = Sequence[tuple[Term, Total]]


Method: TypeAlias = Callable[[Goal], Proof]


def directly(goal: Goal) -> Proof:
    return (yield goal)


def totals_in(*terms: Term) -> list[Total]:
    found = ((part, *applied(part)) for term in terms for part in constructs_in(term))
    kept = (
        Total(part, *arguments) for part, head, arguments in found if head in (sum_between, product_between)
    )
    return list(dict.fromkeys(kept))


def weighted(pairs: Sequence[tuple[Term, Term]]) -> Term:
    """The sum of the values with these weights, without factors of 1."""
    first, *rest = [v if c == ONE else c if v == ONE else c * v for c, v in pairs] or [ZERO]
    return sum(rest, first)


class IndexSet:
    """The range of some totals, which is not empty, with samples of their general terms.

    The samples also meet the usual facts about the totals in `also`, such as that no term exceeds its sum.
    """

    def __init__(self, goal: Goal, totals: Sequence[Total], also: Sequence[Term] = ()) -> None:
        self.goal, self.low, self.high = goal, totals[0].low, totals[0].high
        self.count = Total.sum_of(ONES, self.low, self.high)
        hint = next((each.f.hint for each in totals if each.f != ONES and each.f.hint != "x"), "i")
        self.i = fresh(hint.rstrip("'"), REAL, goal.claim, *goal.given, *(each.value for each in totals))
        self._in_range = within(self.low, self.i, self.high)
        terms = [each.f(self.i) for each in totals]
        self.inside = Goal(all_of(*(equal(each, each) for each in terms)), self._given(()))
        self.letters = Lettered(
            self.inside, [*terms, self.i], list(usual_facts(self.inside, [*terms, *also]))
        )
        self.samples = self.letters.samples()

    def _given(self, also: Sequence[Term]) -> tuple[Term, ...]:
        return (*self.goal.given, *also, *conditions(self._in_range))

    def term(self, total: Total) -> Term:
        """The general term, with variables for its entries."""
        return self.letters.of(total.f(self.i))

    def sign(self, term: Term) -> Sign:
        """The samples may miss the zeros of (p - q)^2 or of |p - q|, so such a sign is not called strict."""
        sign = self.samples.sign(term)
        inner = [part.args[0] for part in parts(term) if part.op in ("abs", "pow")]
        with suppress(KernelError):
            inner += [factor for factor, _ in factors(term)[1]]
        return Sign(sign.direction, sign.strict and all(self.samples.sign(each).strict for each in inner))

    def varies(self, term: Term) -> bool:
        return self.letters.back(term).mentions(self.i)

    def each(
        self, claim: Term, stronger: Term | None = None, also: Sequence[Term] = (), method: Method = directly
    ) -> Proof:
        """That the claim holds for each index in range. It must follow linearly from `stronger`."""
        theorem = yield from method(Goal.of(claim if stronger is None else stronger, self._given(also)))
        theorem = cut_conditions(linearly(claim, theorem), assume(self._in_range))
        return generalise(self.i, discharge(self._in_range, theorem))

    def compared(
        self,
        left: Combination,
        op: str,
        right: Combination,
        also: Sequence[Term] = (),
        method: Method = directly,
    ) -> Proof:
        """Prove `comparison(left, op, right)`. `method` proves it of each term, where `also` holds."""
        sides = [[(c, total.f(self.i)) for c, total in side] for side in (left, right)]
        if op == "lt":
            gap = Total.sum_of(fn(self.i, weighted(sides[1]) - weighted(sides[0])), self.low, self.high)
            rest = yield from self.compared([*left, (ONE, gap)], "eq", right, also)
            theorem = linearly(comparison(left, op, right), aside(rest), (yield from self.positive(gap)))
            return remark(theorem, "term by term")
        exactly = make(op, *(combined([c for c, _ in side], [v for _, v in side]) for side in sides))
        each = yield from self.each(exactly, make(op, *map(weighted, sides)), also, method)
        pairs = dict(enumerate((*left, *right)))
        values = {f"c_{j}": c for j, (c, _) in pairs.items()} | {f"f_{j}": t.f for j, (_, t) in pairs.items()}
        rule = sequence_laws.combinations_compared(op, len(left), len(right))
        theorem = self._with(comparison(left, op, right), rule, values, each)
        return remark(theorem, "term by term")

    def _with(self, claim: Term, rule: Theorem, values: dict[str, Term], *facts: Theorem) -> Theorem:
        count = where(sequence_laws.sum_of_ones(), a=self.low, b=self.high)
        ends = entailed(all_of(integer(self.low), integer(self.high), self.low <= self.high), self.goal.given)
        instance = where(rule, a=self.low, b=self.high, **values)
        return linearly(claim, instance, count, *facts, *filter(None, [ends]))

    def from_law(self, claim: Term, rule: Theorem, each: Term, **values: Term) -> Proof:
        """The claim from a law whose premise is that `each` holds for every index."""
        return self._with(claim, rule, values, (yield from self.each(each)))

    def positive(self, total: Total, weights: Total | None = None) -> Proof:
        """The sum is positive, since each term is, or is so wherever `weights` with a positive sum are."""
        w = weights or self.count
        value = total.f(self.i)
        each = yield from self.each(
            (value >= 0) & implies(w.f(self.i) > 0, value > 0), None if weights else value > 0
        )
        facts = [each, *map(assume, conditions_on_totals(self.goal) if weights else ())]
        theorem = self._with(
            total.value > 0, sequence_laws.positive_where(), {"f": total.f, "w": w.f}, *facts
        )
        return aside(theorem)

    def known_sums(self) -> dict[Total, Term]:
        """The sums over this range that a condition sets equal to something with no sum in it."""
        equations = [each.args for each in conditions_on_totals(self.goal) if each.op == "eq"]
        return {
            total: value
            for left, right in equations
            for side, value in ((left, right), (right, left))
            for total in totals_in(side)
            if (total.value, total.low, total.high) == (side, self.low, self.high)
            and not (total.is_product or totals_in(value))
        }


def comparison(left: Combination, op: str, right: Combination) -> Term:
    return make(op, *(weighted([(c, total.value) for c, total in side]) for side in (left, right)))


def index_sets(
    goal: Goal, totals: Sequence[Total], also: Sequence[Term] = ()
) -> Iterator[tuple[IndexSet, list[Total]]]:
    """The totals by their range, leaving out any range that may be empty."""
    for low, high in dict.fromkeys((each.low, each.high) for each in totals):
        if entailed(all_of(integer(low), integer(high), low <= high), goal.given):
            own = [each for each in totals if (each.low, each.high) == (low, high)]
            yield IndexSet(goal, own, also), own


def usual_facts(goal: Goal, terms: Sequence[Term]) -> Iterator[SequenceFact]:
    """For each total in the terms: its value if it is short or has a neighbour, and otherwise its sign."""
    totals = totals_in(*terms)
    values = dict(_values(goal, totals))
    for equation in values.values():
        yield SequenceFact(
            equal(equation.left, equation.right), partial(equation.proof, goal), is_definition=True
        )
    entries = [part for term in terms for part in constructs_in(term) if is_entry(part)]
    for indices, own in index_sets(goal, [each for each in totals if each not in values]):
        for total in own if indices.samples.points else ():
            yield from (
                _of_a_product(indices, total) if total.is_product else _of_a_sum(indices, total, own, entries)
            )


def _values(goal: Goal, totals: Sequence[Total]) -> Iterator[tuple[Total, Equation]]:
    for total in totals:
        laws = (sequence_laws.product_empty, counting_laws.sum_empty)
        if total.length is not None and total.length <= SHORT:
            yield total, written_out(total.value)
        elif entailed(total.high + 1 <= total.low, goal.given):
            yield (
                total,
                Equation.by_counting(laws[not total.is_product](), f=total.f, a=total.low, b=total.high),
            )
    for longer, shorter in permutations(totals, 2):
        is_alike = (longer.f, longer.low, longer.is_product) == (shorter.f, shorter.low, shorter.is_product)
        is_next = is_alike and whole_constant(longer.high - shorter.high) == 1
        if is_next and entailed(longer.low <= longer.high, goal.given):
            law = sequence_laws.product_next() if longer.is_product else counting_laws.sum_next()
            yield longer, Equation.by_counting(law, f=longer.f, a=longer.low, b=shorter.high, c=longer.high)


def _of_a_product(indices: IndexSet, total: Total) -> Iterator[SequenceFact]:
    for holds in sequence_laws.KEPT_BY_PRODUCTS:
        term = indices.term(total)
        if indices.samples.allow(holds(term)) and (holds(term).op != "lt" or indices.sign(term).strict):
            claim, rule = holds(total.value), sequence_laws.product_keeps(holds)
            proof = partial(indices.from_law, claim, rule, holds(total.f(indices.i)), f=total.f)
            yield SequenceFact(claim, _aside(proof))


def _of_a_sum(
    indices: IndexSet, total: Total, others: Sequence[Total], entries: Sequence[Term]
) -> Iterator[SequenceFact]:
    term, whole = indices.term(total), [(ONE, total)]
    sign = indices.sign(term)
    weights = (
        w
        for w, value in indices.known_sums().items()
        if w in others and value.op == "number" and value.label > 0
    )
    fitting = (
        w for w in weights if w != total and indices.sign(canonical(term / indices.term(w))) == POSITIVE
    )
    if sign == POSITIVE:
        yield SequenceFact(total.value > 0, partial(indices.positive, total))
    elif sign.direction > 0 and (w := next(fitting, None)):
        yield SequenceFact(total.value > 0, partial(indices.positive, total, w))
    elif sign.direction:
        left, right = ([], whole) if sign.direction > 0 else (whole, [])
        op = "lt" if sign.strict else "le"
        yield SequenceFact(comparison(left, op, right), _aside(partial(indices.compared, left, op, right)))
    for k in dict.fromkeys(entry.args[1] for entry in entries if sign.direction > 0):
        if in_range := entailed(within(total.low, k, total.high), indices.goal.given):
            yield SequenceFact(total.f(k) <= total.value, partial(_one_term, indices, total, k, in_range))


def _one_term(indices: IndexSet, total: Total, k: Term, in_range: Theorem) -> Proof:
    claim, rule = total.f(k) <= total.value, sequence_laws.term_at_most_sum()
    general = implies(in_range.conclusion, claim)
    theorem = yield from indices.from_law(general, rule, total.f(indices.i) >= 0, f=total.f, k=k)
    return remark(linearly(claim, theorem, in_range), "no term of the sum is negative")


def _aside(proof: Callable[[], Proof]) -> Callable[[], Proof]:
    def unprinted() -> Proof:
        return aside((yield from proof()))

    return unprinted
