"""Bounding what the moves of an alignment cost in all, however many rounds are played."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ada_verify.kernel.syntax import FALSE, TRUE, all_of, implies, larger
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.theorem import Theorem, assume
from ada_verify.proofs.search.terms import ZERO, replace
from ada_verify.verifying.program import K
from ada_verify.verifying.reading.evaluation import holds_at
from ada_verify.verifying.search.alignments import Alignment
from ada_verify.verifying.search.ceilings import Meter, at_the_end, guessed_ceilings
from ada_verify.verifying.search.counters import Counters, Transition, every_one
from ada_verify.verifying.search.setting import CHANGED, ROUND, SPENT, tidy

# At most this many totals are tried for one ceiling.
_MOST_TOTALS = 20


@dataclass(frozen=True)
class Charge:
    """A transition, with the price of the move that goes with it and what its label says of stopping."""

    transition: Transition
    price: Term
    then_stops: bool | None
    is_stopped: bool


@dataclass(frozen=True)
class CostBound:
    """Until the mechanism stops, `facts` hold. After that, and at the end, the cost is within `total`.

    `at_start`, `in_rounds` and `at_end` prove this.
    """

    total: Term
    facts: tuple[Term, ...]
    at_start: tuple[Theorem, ...]
    in_rounds: tuple[Theorem, ...]
    at_end: Theorem


class Costs:
    def __init__(self, counters: Counters, meters: Sequence[Meter], alignment: Alignment) -> None:
        self.counters, self.setting, self.meters, self.alignment = (
            counters,
            counters.setting,
            meters,
            alignment,
        )
        charges = (
            Charge(
                counters.transition(counters.paths[place]),
                move.price,
                move.label.then_stops,
                move.label.is_stopped,
            )
            for move in alignment.moves
            for place in (range(len(counters.paths)) if move.label.is_stopped else move.label.places)
        )
        self.charges = [*dict.fromkeys(charges)]

    def within(self, total: Term) -> CostBound | None:
        """A proof that the cost never exceeds `total`, from one ceiling or else from all of them."""
        ceilings = [*self.ceilings]
        for chosen in [*([each] for each in ceilings), *[ceilings] * (len(ceilings) > 1)]:
            if bound := self._within(total, chosen):
                return bound
        return None

    @cached_property
    def least(self) -> list[CostBound]:
        """For each ceiling, the least total that it gives. The least at the example comes first."""
        bounds = filter(None, map(self._least, self.ceilings))
        return sorted(bounds, key=lambda bound: self.setting.value(bound.total))

    def _least(self, ceiling: Term) -> CostBound | None:
        last_round = self.setting.largest(charge.price for charge in self.charges if charge.then_stops)
        ends = [
            reached + extra for reached in at_the_end(ceiling, self.meters) for extra in (ZERO, last_round)
        ]
        totals = sorted(dict.fromkeys(map(self._for_any_record, ends)), key=self.setting.value)
        start = self._for_any_record(self.alignment.start.price)
        for total in totals[:_MOST_TOTALS]:
            if bound := self._within(total, [ceiling]):
                return bound
            # A limit that may be negative allows no rounds, and the start is paid for all the same.
            if not self.setting.follows(start <= total) and (
                bound := self._within(larger(start, total), [ceiling])
            ):
                return bound
        return None

    @cached_property
    def ceilings(self) -> dict[Term, list[Theorem]]:
        """Each bound on the cost so far that holds, with its proof at the start and then for each charge."""
        going, found = [charge for charge in self.charges if not (charge.is_stopped or charge.then_stops)], {}
        prices = [(charge.transition, charge.price) for charge in going]
        for ceiling in dict.fromkeys(
            guessed_ceilings(self.setting, self.meters, self.alignment.start.price, prices)
        ):
            later = self.counters.while_going(ceiling >= SPENT)
            goals = [
                self._at_start(later),
                *(self._after(charge, [ceiling >= SPENT], later) for charge in going),
            ]
            if proofs := every_one(map(self._proved, goals)):
                found[ceiling] = proofs
        return found

    def _within(self, total: Term, ceilings: Sequence[Term]) -> CostBound | None:
        counters, facts = self.counters, [ceiling >= SPENT for ceiling in ceilings]
        last = substitute(all_of(~counters.stopped, *counters.facts, *facts), {ROUND: K})
        goals = [implies(last, total >= SPENT)]
        if counters.stopped != FALSE:
            paid = implies(counters.stopped, total >= SPENT)
            stopping = [charge for charge in self.charges if charge.then_stops is not False]
            goals += [self._at_start(paid), *(self._after(charge, facts, paid) for charge in stopping)]
        if (proofs := every_one(map(self._proved, goals))) is None:
            return None
        kept = [proofs[1:], *(self.ceilings[each] for each in ceilings), *counters.facts.values()]
        at_start = tuple(first for each in kept for first in each[:1])
        in_rounds = tuple(later for each in kept for later in each[1:])
        return CostBound(total, (*counters.facts, *facts), at_start, in_rounds, proofs[0])

    def _proved(self, goal: Term) -> Theorem | None:
        in_time = [assume(self.setting.in_time)] * goal.mentions(ROUND)
        return self.setting.follows(goal, *self.counters.whole_marks, *in_time)

    def _at_start(self, fact: Term) -> Term:
        later = substitute(self.counters.afterwards(fact), {ROUND: ZERO, SPENT: self.alignment.start.price})
        return implies(self.counters.start.premise, later)

    def _after(self, charge: Charge, facts: Sequence[Term], fact: Term) -> Term:
        """That `fact` holds after the charge. Before it these facts held or, once stopped, `fact` itself."""
        stopped, stops = self.counters.stopped, self.counters.afterwards(self.counters.stopped)
        later = substitute(self.counters.afterwards(fact), {ROUND: ROUND + 1, SPENT: SPENT + charge.price})
        if charge.is_stopped:
            return implies(all_of(stopped, fact, charge.transition.premise), stops & later)
        ending = TRUE if charge.then_stops is None else stops if charge.then_stops else ~stops
        return implies(
            all_of(~stopped, *self.counters.facts, *facts, charge.transition.premise, ending), later
        )

    def _for_any_record(self, cost: Term) -> Term:
        """A bound on a cost that does not say which block holds the changed record."""
        if not cost.mentions(CHANGED):
            return tidy(cost)
        units = [unit for unit in self.setting.units.values() if unit.op == "if"]
        choices = (
            {unit: unit.args[1] if holds_at(unit.args[0], point) else ZERO for unit in units}
            for point in self.setting.points
        )
        return self.setting.largest(tidy(replace(cost, choice)) for choice in choices)
