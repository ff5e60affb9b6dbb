"""Bounding what the moves of an alignment cost in all, however many rounds are played."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, product

from ada_verify.kernel.syntax import FALSE, TRUE, all_of, equal, implies, larger
from ada_verify.kernel.terms import Term, as_term, substitute
from ada_verify.kernel.theorem import Theorem, assume
from ada_verify.proofs.search.terms import ONE, ZERO, replace
from ada_verify.verifying.program import K
from ada_verify.verifying.reading.evaluation import holds_at
from ada_verify.verifying.search.alignments import Alignment, Move
from ada_verify.verifying.search.counters import Counters, Transition
from ada_verify.verifying.search.setting import CHANGED, ROUND, SPENT, Setting, tidy

# A ceiling charges the cost to at most this many counters, the number of rounds among them.
_MOST_METERS = 3
# At most this many systems of equations are solved for the rates of a ceiling.
_MOST_SYSTEMS = 200
# With no claim to aim at, at most this many totals are tried for one alignment.
_MOST_TOTALS = 40
# Two values at the example that differ by less than this share are taken to be equal.
_TIE = 1e-9


@dataclass(frozen=True)
class Charge:
    """A transition, with the price of the move that goes with it."""

    transition: Transition
    price: Term
    then_stops: bool | None
    is_stopped: bool


@dataclass(frozen=True)
class CostBound:
    """Until the mechanism stops, `facts` hold. After that, and at the end, the cost is within `total`.

    `steps` prove this of the start and of each charge, and `ends` proves it of the end.
    """

    total: Term
    facts: tuple[Term, ...]
    steps: tuple[Theorem, ...]
    ends: Theorem


class Costs:
    def __init__(self, setting: Setting, counters: Counters, alignment: Alignment) -> None:
        self.setting, self.counters, self.alignment = setting, counters, alignment
        self.charges = [*dict.fromkeys(charge for move in alignment.moves for charge in self._charges(move))]

    def _charges(self, move: Move) -> Iterator[Charge]:
        paths, label = self.setting.program.paths, move.label
        for path in paths if label.is_stopped else [paths[place] for place in label.places]:
            yield Charge(self.counters.transition(path), move.price, label.then_stops, label.is_stopped)

    def within(self, total: Term) -> CostBound | None:
        """A proof that the cost never exceeds `total`, with as few ceilings as will do."""
        ceilings = [*self.ceilings]
        for chosen in [*([each] for each in ceilings), *[ceilings] * (len(ceilings) > 1)]:
            if bound := self._within(total, chosen):
                return bound
        return None

    @cached_property
    def best(self) -> CostBound | None:
        """The least total that can be proved, as judged at the example."""
        totals = [(total, each) for each in self.ceilings for total in self._totals(each)]
        totals = [pair for pair in dict.fromkeys(totals) if self.setting.value(pair[0]) >= 0]
        totals.sort(key=lambda pair: self.setting.value(pair[0]))
        for total, ceiling in totals[:_MOST_TOTALS]:
            if bound := self._within(total, [ceiling]):
                return bound
            # A limit that may be negative allows no rounds, and the start is paid for all the same.
            floor = self._for_any_record(self.alignment.start.price)
            if not self.setting.follows(floor <= total) and (
                bound := self._within(larger(floor, total), [ceiling])
            ):
                return bound
        return None

    @cached_property
    def ceilings(self) -> dict[Term, list[Theorem]]:
        """Each bound on the cost so far that every round keeps, with the proofs that it does."""
        found = {}
        for ceiling in dict.fromkeys(self._guessed_ceilings()):
            fact = ceiling >= SPENT
            later = self.counters.while_going(fact)
            going = [charge for charge in self.charges if not (charge.is_stopped or charge.then_stops)]
            if proofs := self._each(
                [self._at_start(later), *(self._after(each, [fact], later) for each in going)]
            ):
                found[ceiling] = proofs
        return found

    def _within(self, total: Term, ceilings: Sequence[Term]) -> CostBound | None:
        stopped, facts = self.counters.stopped, [ceiling >= SPENT for ceiling in ceilings]
        last = substitute(all_of(~stopped, *self.counters.facts[0], *facts), {ROUND: K})
        goals = [implies(last, total >= SPENT)]
        if stopped != FALSE:
            paid = implies(stopped, total >= SPENT)
            goals += [
                self._after(charge, facts, paid, total)
                for charge in self.charges
                if charge.then_stops is not False
            ]
            goals.append(self._at_start(paid))
        if (proofs := self._each(goals)) is None:
            return None
        steps = [*proofs[1:], *self.counters.facts[1], *(p for each in ceilings for p in self.ceilings[each])]
        return CostBound(total, (*self.counters.facts[0], *facts), tuple(steps), proofs[0])

    def _each(self, goals: Sequence[Term]) -> list[Theorem] | None:
        proofs = []
        for goal in goals:
            in_time = [assume(self.setting.in_time)] * goal.mentions(ROUND)
            if (proof := self.setting.follows(goal, *self.counters.whole_marks, *in_time)) is None:
                return None
            proofs.append(proof)
        return proofs

    def _at_start(self, fact: Term) -> Term:
        later = substitute(self.counters.afterwards(fact), {ROUND: ZERO, SPENT: self.alignment.start.price})
        return implies(self.counters.start.premise, later)

    def _after(self, charge: Charge, facts: Sequence[Term], fact: Term, total: Term = ZERO) -> Term:
        """That `fact` holds after the charge, if these facts held before it."""
        stopped, stops = self.counters.stopped, self.counters.afterwards(self.counters.stopped)
        later = substitute(self.counters.afterwards(fact), {ROUND: ROUND + 1, SPENT: SPENT + charge.price})
        if charge.is_stopped:
            return implies(all_of(stopped, total >= SPENT, charge.transition.premise), stops & later)
        ending = TRUE if charge.then_stops is None else stops if charge.then_stops else ~stops
        return implies(
            all_of(~stopped, *self.counters.facts[0], *facts, charge.transition.premise, ending), later
        )

    def _guessed_ceilings(self) -> Iterator[Term]:
        """The start's price, plus a rate for each meter times how far it has moved.

        Every step must be charged at least its price. The tightest rates charge some steps exactly that.
        """
        first, prices = {ROUND: ZERO, **dict(self.counters.start.after)}, self._step_prices()
        if all(price == ZERO for price in prices.values()):
            yield self.alignment.start.price
            return
        meters = [
            m for place, m in enumerate(self._meters) if all(step[place] is not None for step in prices)
        ]
        systems = (
            (chosen, exact)
            for count in range(1, _MOST_METERS + 1)
            for chosen in combinations(meters, count)
            for exact in combinations(prices, count)
        )
        for chosen, exact in islice(systems, _MOST_SYSTEMS):
            rows = {step: [_entry(step, self._meters.index(meter)) for meter in chosen] for step in prices}
            rates = self._solved([rows[step] for step in exact], [prices[step] for step in exact])
            if rates and all(self._covers(rates, rows[step], price) for step, price in prices.items()):
                moved = [meter if first[meter] == ZERO else meter - first[meter] for meter in chosen]
                yield _added([self.alignment.start.price, *map(_times, rates, moved)])
        yield _added([self.alignment.start.price, _times(self.setting.largest(prices.values()), ROUND)])

    @cached_property
    def _meters(self) -> list[Term]:
        return [*(counter for counter in self.counters.letters if self.counters.landmarks[counter]), ROUND]

    def _step_prices(self) -> dict[tuple[Term | None, ...], Term]:
        """For each way in which a round can move the meters, its highest price. None is an unknown move."""
        prices: dict[tuple[Term | None, ...], list[Term]] = {}
        for charge in self.charges:
            if not (charge.is_stopped or charge.then_stops):
                moves = [self._moves(meter, charge.transition) for meter in self._meters]
                for step in product(*moves):
                    prices.setdefault(step, []).append(charge.price)
        return {step: self.setting.largest(each) for step, each in prices.items()}

    def _moves(self, meter: Term, transition: Transition) -> list[Term | None]:
        if meter == ROUND:
            return [ONE]
        after = dict(transition.after)[meter]
        if self.setting.is_public(step := tidy(after - meter)):
            return [step]
        if meter not in self.counters.flags:
            return [None]
        tested = all_of(*transition.conditions)
        possible = [
            v
            for v in self.counters.flags[meter]
            if not self.setting.ask(~(tested & equal(meter, v)), [], "linear")
        ]
        return [as_term(after.label - value.label) for value in possible]

    def _solved(self, rows: list[list[Term]], prices: list[Term]) -> list[Term] | None:
        """The rates with which each row is charged exactly its price, by Cramer's rule. None may be 0."""
        if (divisor := tidy(_determinant(rows))) == ZERO:
            return None
        rates = []
        for column in range(len(rows)):
            replaced = [
                [*row[:column], price, *row[column + 1 :]] for row, price in zip(rows, prices, strict=True)
            ]
            rates.append(tidy(_determinant(replaced) / divisor))
        return None if ZERO in rates else rates

    def _covers(self, rates: Sequence[Term], moves: Sequence[Term], price: Term) -> bool:
        charged = self.setting.value(_added([*map(_times, rates, moves)]))
        return charged >= (1 - _TIE) * self.setting.value(price)

    def _totals(self, ceiling: Term) -> Iterator[Term]:
        """The ceiling with each counter at one of its landmarks, and perhaps a last, cheaper round."""
        counters = [counter for counter in self.counters.letters if ceiling.mentions(counter)]
        last_round = self.setting.largest(charge.price for charge in self.charges if charge.then_stops)
        for marks in product(*(self.counters.landmarks[counter] for counter in counters)):
            reached = substitute(ceiling, {ROUND: K, **dict(zip(counters, marks, strict=True))})
            yield from (self._for_any_record(reached + extra) for extra in dict.fromkeys([ZERO, last_round]))

    def _for_any_record(self, cost: Term) -> Term:
        """A bound on a cost that does not say which block holds the changed record."""
        if not cost.mentions(CHANGED):
            return tidy(cost)
        units = [unit for unit in self.setting.units.values() if unit.op == "if"]
        return self.setting.largest(
            tidy(
                replace(cost, {unit: unit.args[1 if holds_at(unit.args[0], point) else 2] for unit in units})
            )
            for point in self.setting.points
        )


def _entry(step: tuple[Term | None, ...], place: int) -> Term:
    entry = step[place]
    return ZERO if entry is None else entry


def _times(rate: Term, amount: Term) -> Term:
    return ZERO if ZERO in (rate, amount) else rate * amount


def _added(terms: Sequence[Term]) -> Term:
    first, *rest = [term for term in terms if term != ZERO] or [ZERO]
    return sum(rest, first)


def _determinant(rows: Sequence[Sequence[Term]]) -> Term:
    if not rows:
        return ONE
    minors = [[[*row[:column], *row[column + 1 :]] for row in rows[1:]] for column in range(len(rows))]
    return sum(
        ((-1) ** place * rows[0][place] * _determinant(minor) for place, minor in enumerate(minors)), ZERO
    )
