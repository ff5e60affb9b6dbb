"""Finding, for each label of a round, shifts with which the second run gives the same answer."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ada_verify.kernel.arithmetic import Method
from ada_verify.kernel.syntax import FALSE, TRUE, all_of, equal, if_else, implies
from ada_verify.kernel.terms import Term, as_term, substitute
from ada_verify.kernel.theorem import Theorem
from ada_verify.proofs.search.terms import ZERO, parts
from ada_verify.verifying.program import CodePath, Draw
from ada_verify.verifying.proof.certificate import Accounting, NoProof
from ada_verify.verifying.proof.statement import answer, by_path
from ada_verify.verifying.search.counters import Counters
from ada_verify.verifying.search.differences import Differences, FieldRelation, written
from ada_verify.verifying.search.setting import Setting, mentions_any, tidy, twin
from ada_verify.verifying.search.shifts import Shifts, candidate_shifts

# For one label, the kernel is asked about at most this many sets of shifts.
_MOST_TRIES = 30


@dataclass(frozen=True)
class Shift:
    """`amount` is at most `reach` in size, and a shift of that reach costs `price`."""

    amount: Term
    reach: Term
    price: Term


@dataclass(frozen=True)
class Label:
    """The outcomes on the paths at these places. If `then_stops` is set, only those that do, or do not."""

    places: tuple[int, ...]
    then_stops: bool | None = None
    is_stopped: bool = False


# The first draws are all moved alike, so they have one label.
START = Label(())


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
        self,
        setting: Setting,
        counters: Counters,
        accounting: Accounting,
        relation: Mapping[Term, FieldRelation],
    ) -> None:
        self.setting, self.counters, self.accounting = setting, counters, accounting
        self.program, self.differences = setting.program, Differences(setting, relation)
        stopped = counters.stopped
        self.related = counters.while_going(*(each.between(f, twin(f)) for f, each in relation.items()))
        if stopped != FALSE:
            self.related &= implies(stopped, self.differences.in_second_run(stopped))

    def find(self) -> Alignment:
        program = self.program
        start = self._move(START, [program.start], TRUE, TRUE, [program.start])
        labels, labelling = self._labels()
        facts = [fact for fact in self.counters.facts[0] if fact.op != "integer"]
        before = all_of(self.related, self.counters.while_going(*facts))
        moves = [
            self._move(
                label,
                [program.paths[i] for i in label.places],
                before,
                equal(place, labelling),
                program.paths,
            )
            for place, label in enumerate(labels)
        ]
        relation = self.differences.relation
        return Alignment(self.accounting, relation, self.related, labelling, start, tuple(moves))

    def _labels(self) -> tuple[list[Label], Term]:
        """Paths share a label if they compute the same answer and state. The stopped ones have their own."""
        paths, stopped = self.program.paths, self.counters.stopped
        groups: dict[Hashable, list[int]] = {}
        for place, path in enumerate(paths):
            groups.setdefault(None if self.counters.is_stopped(path) else self._kind(path), []).append(place)
        labels = [Label(tuple(groups.pop(None, ())), is_stopped=True)] * (stopped != FALSE)
        going, stopping = [ZERO] * len(paths), [ZERO] * len(paths)
        for places in map(tuple, groups.values()):
            redraws = any(map(self.differences.is_noisy, paths[places[0]].after.values()))
            is_split = redraws and stopped != FALSE and self.accounting == "pure"
            added = [Label(places, False), Label(places, True)] if is_split else [Label(places)]
            for place in places:
                going[place], stopping[place] = as_term(len(labels)), as_term(len(labels) + is_split)
            labels += added
        labelling = by_path(paths, going)
        if going != stopping:
            labelling = if_else(self._afterwards(stopped, paths), by_path(paths, stopping), labelling)
        return labels, labelling if stopped == FALSE else if_else(stopped, 0, labelling)

    def _kind(self, path: CodePath) -> Hashable:
        if self.accounting == "concentrated":  # Here a shift must not depend on the round's own noise.
            return tuple(takewhile(lambda test: not self.differences.is_noisy(test), path.conditions))
        related = [f for f, each in self.differences.relation.items() if each.offset is not None]
        return path.tag, path.numbers, tuple(path.after[field] for field in related)

    def _afterwards(self, term: Term, paths: Sequence[CodePath]) -> Term:
        return substitute(term, self._next_state(paths))

    def _next_state(self, paths: Sequence[CodePath]) -> dict[Term, Term]:
        return {field: by_path(paths, [path.after[field] for path in paths]) for field in self.setting.fields}

    def _move(
        self, label: Label, own: Sequence[CodePath], before: Term, labelled: Term, paths: Sequence[CodePath]
    ) -> Move:
        """The cheapest shifts that work for the label's `own` paths, among all the `paths` of its method."""
        draws = [*dict.fromkeys(draw for path in own for draw in path.draws if self._can_shift(draw))]
        guesses: list[Shifts] = [{}]
        if not label.is_stopped:
            guesses = candidate_shifts(self.differences, own, draws, keeps_state=not label.then_stops)
        known, shown = list[Theorem](), TRUE
        if label != START:
            known, shown = (
                [*self.setting.placed, *self.differences.bounds_on_products(before)],
                answer(self.program),
            )
        known += self.setting.positive_units
        state = self._next_state(paths)
        methods = self._methods(own)
        for guess in guesses[:_MOST_TRIES]:
            amounts = {noise: written(shift) for noise, shift in guess.items()}
            reaches = {noise: written(self.differences.reach(shift) or {}) for noise, shift in guess.items()}

            def second(term: Term, amounts: Mapping[Term, Term] = amounts) -> Term:
                return self.differences.in_second_run(term, {x: x + by for x, by in amounts.items()})

            related = substitute(self.related, state | {twin(f): second(value) for f, value in state.items()})
            kept = all_of(
                second(labelled) if self.accounting == "pure" else TRUE, equal(shown, second(shown)), related
            )
            within = all_of(*(abs(amounts[noise]) <= reaches[noise] for noise in guess))
            if aligns := self.setting.ask(implies(before, within & implies(labelled, kept)), known, *methods):
                prices = {
                    d.noise: tidy(full_price(self.accounting, reaches[d.noise], d.scale))
                    for d in draws
                    if d.noise in guess
                }
                shifts = {noise: Shift(amounts[noise], reaches[noise], prices[noise]) for noise in guess}
                return Move(label, shifts, tidy(sum(prices.values(), ZERO)), aligns)
        raise self._failure(label, own)

    def _can_shift(self, draw: Draw) -> bool:
        return draw.family == "laplace" or self.accounting == "concentrated"

    def _methods(self, paths: Sequence[CodePath]) -> list[Method]:
        """Linear arithmetic is enough unless noise or a noisy field is multiplied by a parameter."""
        relation = self.differences.relation
        shifted = [*self.setting.noises, *(field for field, each in relation.items() if each.offset)]
        for path in paths:
            for part in (part for term in (*path.conditions, *path.after.values()) for part in parts(term)):
                is_product = part.op in ("mul", "div", "pow") and part.args[1].op != "number"
                if is_product and part.args[0].op != "number" and mentions_any(part, shifted):
                    return ["linear", "mixed"]
        return ["linear"]

    def _failure(self, label: Label, paths: Sequence[CodePath]) -> NoProof:
        if label == START:
            return NoProof("found no shift of the first draws that relates the two runs' states", "shift")
        reason = f"found no shift of the noise with which a neighbouring sample also answers {paths[0].shape}"
        if not all(self._can_shift(draw) for path in paths for draw in path.draws):
            reason += "; normal noise gives no pure privacy, so claim rho, or epsilon with delta"
        return NoProof(reason, "shift", label.places[0])
