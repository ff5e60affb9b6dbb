"""Finding, for each label of a round, shifts with which the second run gives the same answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ada_verify.kernel.arithmetic import Method
from ada_verify.kernel.syntax import FALSE, TRUE, all_of, equal, implies
from ada_verify.kernel.terms import Term, substitute
from ada_verify.kernel.theorem import Theorem
from ada_verify.proofs.search.terms import ZERO, parts
from ada_verify.verifying.program import CodePath, Draw
from ada_verify.verifying.proof.certificate import Accounting, NoProof
from ada_verify.verifying.proof.statement import answer
from ada_verify.verifying.search.counters import Counters
from ada_verify.verifying.search.differences import Combination, Differences, FieldRelation, written
from ada_verify.verifying.search.labels import Label, labels_of
from ada_verify.verifying.search.setting import mentions_any, tidy, twin
from ada_verify.verifying.search.shifts import candidate_shifts

# For one label, the kernel is asked about this many of the cheapest sets of shifts.
_MOST_TRIES = 30
# If none of those works, it is asked about this many of the dearest.
_LAST_TRIES = 3


@dataclass(frozen=True)
class Shift:
    """`amount` is at most `reach` in size, and a shift of that reach costs `price`."""

    amount: Term
    reach: Term
    price: Term


@dataclass(frozen=True)
class Move:
    """`aligns` proves that the shifts keep the label, the answer and the relation, and are within reach."""

    label: Label
    shifts: Mapping[Term, Shift]
    price: Term
    aligns: Theorem


@dataclass(frozen=True)
class Alignment:
    """`labelling` gives each outcome the place of its move. `related` is the relation, as a term."""

    accounting: Accounting
    relation: Mapping[Term, FieldRelation]
    related: Term
    labelling: Term
    start: Move
    moves: tuple[Move, ...]


def full_price(accounting: Accounting, reach: Term, scale: Term) -> Term:
    return reach / scale if accounting == "pure" else reach**2 / (2 * scale**2)


class Aligner:
    """Looks for an alignment under one accounting and one relation between the states."""

    def __init__(
        self, counters: Counters, accounting: Accounting, relation: Mapping[Term, FieldRelation]
    ) -> None:
        self.counters, self.setting, self.accounting = counters, counters.setting, accounting
        self.differences, stopped = Differences(self.setting, relation), counters.stopped
        self.related = counters.while_going(*(each.between(f, twin(f)) for f, each in relation.items()))
        if stopped != FALSE:
            self.related &= implies(stopped, self.differences.in_second_run(stopped))

    def find(self) -> Alignment | NoProof:
        program, moves = self.setting.program, []
        start = self._move(Label((), [program.start]), TRUE, TRUE, self._related_after([program.start]))
        if start is None:
            return NoProof("found no shift of the first draws that relates the two runs' states", "shift")
        labels, labelling = labels_of(self.counters, self.accounting)
        # The solver is slow with integers, and shifts do not depend on them.
        facts = [fact for fact in self.counters.facts if fact.op != "integer"]
        before, shown = all_of(self.related, self.counters.while_going(*facts)), answer(program)
        kept = equal(shown, self.differences.in_second_run(shown)) & self._related_after(program.paths)
        for place, label in enumerate(labels):
            labelled = equal(place, labelling)
            again = self.differences.in_second_run(labelled) if self.accounting == "pure" else TRUE
            if (move := self._move(label, before, labelled, all_of(again, kept))) is None:
                return self._failure(label)
            moves.append(move)
        return Alignment(
            self.accounting, self.differences.relation, self.related, labelling, start, tuple(moves)
        )

    def _related_after(self, paths: Sequence[CodePath]) -> Term:
        state = self.setting.next_state(paths)
        other = {twin(field): self.differences.in_second_run(value) for field, value in state.items()}
        return substitute(self.related, state | other)

    def _move(self, label: Label, before: Term, labelled: Term, kept: Term) -> Move | None:
        """The cheapest shifts with which `kept` holds on the label. It has twins for the shifted noises."""
        draws = {draw.noise: draw for path in label.guides for draw in path.draws if self._can_shift(draw)}
        guesses = candidate_shifts(self.differences, label, [*draws.values()], self.accounting)
        known = [*self.setting.positive_units]
        if self.setting.program.start not in label.guides:
            known += [*self.setting.placed, *self.differences.bounds_on_products(before)]
        # The dearest guesses shift every draw, which is what many independent answers need.
        for guess in [*guesses[:_MOST_TRIES], *guesses[_MOST_TRIES:][-_LAST_TRIES:]]:
            shifts = {noise: self._priced(draws[noise], shift) for noise, shift in guess.items()}
            second = {twin(x): x + shifts[x].amount if x in shifts else x for x in self.setting.noises}
            within = all_of(*(abs(shift.amount) <= shift.reach for shift in shifts.values()))
            goal = implies(before, within & implies(labelled, substitute(kept, second)))
            if aligns := self.setting.ask(goal, known, *self._methods(label.guides)):
                return Move(label, shifts, tidy(sum((each.price for each in shifts.values()), ZERO)), aligns)
        return None

    def _priced(self, draw: Draw, shift: Combination) -> Shift:
        reach = written(self.differences.reach(shift) or {})
        return Shift(written(shift), reach, tidy(full_price(self.accounting, reach, draw.scale)))

    def _can_shift(self, draw: Draw) -> bool:
        return draw.family == "laplace" or self.accounting == "concentrated"

    def _methods(self, paths: Sequence[CodePath]) -> list[Method]:
        """Linear arithmetic is enough unless a shifted value is compared or stored after a multiplication."""
        offset = [field for field, each in self.differences.relation.items() if each.offset]
        terms = [term for path in paths for term in (*path.conditions, *path.after.values())]
        products = [part for term in terms for part in parts(term) if part.op in ("mul", "div", "pow")]
        is_linear = not any(
            mentions_any(part, [*self.setting.noises, *offset]) and all(x.op != "number" for x in part.args)
            for part in products
        )
        return ["linear"] if is_linear else ["linear", "mixed"]

    def _failure(self, label: Label) -> NoProof:
        place = label.places[0] if label.places else 0
        path = self.setting.program.paths[place]
        reason = f"found no shift of the noise with which a neighbouring sample also answers {path.shape}"
        if not all(map(self._can_shift, path.draws)):
            reason += "; normal noise gives no pure privacy, so claim rho, or epsilon with delta"
        return NoProof(reason, "shift", place)
