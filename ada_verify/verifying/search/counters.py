"""The state fields that neither noise nor data flows into: how they move, and what stays true of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE, TRUE, all_of, equal, implies, integer
from ada_verify.kernel.terms import Term, substitute, variable
from ada_verify.kernel.theorem import Theorem, assume, discharge
from ada_verify.proofs.search.polynomials import coefficients
from ada_verify.proofs.search.terms import ZERO, parts
from ada_verify.verifying.program import CodePath
from ada_verify.verifying.search.setting import Setting, mentions_any, tidy, whole_if_equal


def following(letter: Term) -> Term:
    """The variable for the counter's value after the round."""
    return variable(f"next {letter.label}")


def any_of(propositions: Iterable[Term]) -> Term:
    distinct = list(dict.fromkeys(propositions))
    return reduce(or_, distinct) if distinct else FALSE


def every_one(attempts: Iterable[Theorem | None]) -> list[Theorem] | None:
    """All the proofs, or None as soon as one attempt fails."""
    proofs = []
    for proof in attempts:
        if proof is None:
            return None
        proofs.append(proof)
    return proofs


def fields_fed_by(setting: Setting, sources: Sequence[Term]) -> list[Term]:
    """The state fields whose values are computed from these variables, in one round or in several."""
    paths, fed = (setting.program.start, *setting.program.paths), list[Term]()
    while more := [
        field
        for field in setting.fields
        if field not in fed and any(mentions_any(path.after[field], [*sources, *fed]) for path in paths)
    ]:
        fed += more
    return fed


def possible_steps(counter: Term, after: Term) -> list[Term]:
    """How far the counter moves to its new value. One that is clamped, as by max(0, ...), has two ways."""
    return [tidy(value - counter) for value in (after.args if after.op in ("min", "max") else [after])]


@dataclass(frozen=True)
class Transition:
    """Where the counters meet `conditions`, a round may move them to `after`."""

    conditions: tuple[Term, ...]
    after: tuple[tuple[Term, Term], ...]

    @property
    def premise(self) -> Term:
        return all_of(*self.conditions, *(equal(following(counter), value) for counter, value in self.after))


class Counters:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.paths = setting, setting.program.paths
        fed = fields_fed_by(setting, [*setting.noises, *setting.means])
        self.letters = [field for field in setting.fields if field not in fed]
        self._others = [*fed, *setting.noises, *setting.means]
        self.start = self.transition(setting.program.start)

    def transition(self, path: CodePath) -> Transition:
        conditions = tuple(each for each in path.conditions if not mentions_any(each, self._others))
        return Transition(conditions, tuple((counter, path.after[counter]) for counter in self.letters))

    def afterwards(self, term: Term) -> Term:
        return substitute(term, {counter: following(counter) for counter in self.letters})

    @cached_property
    def flags(self) -> dict[Term, list[Term]]:
        """The counters that are only ever set to fixed numbers, and those numbers."""
        paths, found = (self.setting.program.start, *self.paths), {}
        for counter in self.letters:
            values = [*dict.fromkeys(path.after[counter] for path in paths if path.after[counter] != counter)]
            if all(value.op == "number" for value in values):
                found[counter] = values
        return found

    @cached_property
    def stopped(self) -> Term:
        """A condition on the counters that lasts once it holds, and under which the answer tells nothing."""
        telling = [*self.setting.fields, *self.setting.noises, *self.setting.units]
        tests = dict.fromkeys(test for path in self.paths for test in self.transition(path).conditions)
        silent, answers = list[Term](), set[tuple[int, tuple[Term, ...]]]()
        for test in tests:
            paths = [path for path in self.paths if not any(_are_opposite(test, c) for c in path.conditions)]
            shown = answers | {(path.tag, path.numbers) for path in paths}
            is_silent = len(shown) == 1 and not any(mentions_any(x, telling) for x in paths[0].numbers)
            if is_silent and mentions_any(test, self.letters) and self._lasts(test, paths):
                silent, answers = [*silent, test], shown
        return any_of(silent)

    def is_stopped(self, path: CodePath) -> bool:
        """Whether the path is taken only by a mechanism that has stopped."""
        goal = implies(all_of(*self.transition(path).conditions), self.stopped)
        return self.stopped != FALSE and self.setting.ask(goal, [], "linear") is not None

    def while_going(self, *facts: Term) -> Term:
        return all_of(*facts) if self.stopped == FALSE else implies(~self.stopped, all_of(*facts))

    def _lasts(self, test: Term, paths: Sequence[CodePath]) -> bool:
        steps = any_of(self.transition(path).premise for path in paths)
        return self.setting.follows(implies(test & steps, self.afterwards(test))) is not None

    @cached_property
    def landmarks(self) -> dict[Term, list[Term]]:
        """For each counter, the values near which the code tests it. It usually ends at one of them."""
        found: dict[Term, list[Term]] = {}
        for counter in self.letters:
            moves = [move for path in self.paths for move in possible_steps(counter, path.after[counter])]
            steps = [step for step in dict.fromkeys(moves) if self.setting.is_public(step) and step != ZERO]
            marks = [
                tidy(mark + sign * step)
                for mark in self._thresholds(counter)
                for step in (ZERO, *steps)
                for sign in (1, -1)
            ]
            found[counter] = self.flags.get(counter) or [*dict.fromkeys(marks)]
        return found

    def _thresholds(self, counter: Term) -> Iterator[Term]:
        for test in dict.fromkeys(test for path in self.paths for test in self.transition(path).conditions):
            left, right = (test.args[0] if test.op == "not" else test).args
            try:
                line = coefficients(left - right, counter)
            except KernelError:
                continue
            if max(line, default=0) == 1 and all(map(self.setting.is_public, line.values())):
                yield tidy(-line.get(0, ZERO) / line[1])

    @cached_property
    def whole_marks(self) -> list[Theorem]:
        """Told that a landmark is whole, the solver knows that a whole counter is at it or 1 away."""
        marks = dict.fromkeys(mark for counter in self.letters for mark in self._thresholds(counter))
        return [fact for mark in marks if (fact := self.setting.whole(mark))]

    @cached_property
    def transitions(self) -> list[Transition]:
        return [*dict.fromkeys(self.transition(path) for path in self.paths if not self.is_stopped(path))]

    @cached_property
    def facts(self) -> dict[Term, list[Theorem]]:
        """What holds of the counters until the mechanism stops, with proofs at the start and for each step.

        The search starts from many candidates, and drops those that a step can break until none is dropped.
        """
        starts = {fact: proof for fact in self._candidates() if (proof := self._kept(fact, TRUE, self.start))}
        while True:
            before = all_of(~self.stopped, *starts)
            kept = {
                fact: every_one(self._kept(fact, before, each) for each in self.transitions)
                for fact in starts
            }
            lasting = {fact: [starts[fact], *proofs] for fact, proofs in kept.items() if proofs is not None}
            if len(lasting) == len(starts):
                return lasting
            starts = {fact: starts[fact] for fact in lasting}

    def _candidates(self) -> Iterator[Term]:
        whole = [field.variable for field in self.setting.program.state if field.whole]
        for counter, first in self.start.after:
            if counter in self.flags:
                yield any_of(equal(counter, value) for value in self.flags[counter])
            elif self.landmarks[counter]:
                yield from [integer(counter)] * (counter in whole)
                for mark in dict.fromkeys([first, *self._last_values(counter)]):
                    yield from (counter <= mark, counter >= mark)

    def _last_values(self, counter: Term) -> list[Term]:
        """A condition that stops the mechanism by an inequality already bounds its counter."""
        is_bounded = self.stopped.mentions(counter) and all(part.op != "eq" for part in parts(self.stopped))
        return [] if is_bounded else self.landmarks[counter]

    def _kept(self, fact: Term, before: Term, transition: Transition) -> Theorem | None:
        later = self.afterwards(fact)
        if fact.op != "integer":
            goal = implies(all_of(before, transition.premise, ~self.afterwards(self.stopped)), later)
            return self.setting.follows(goal, *self.whole_marks)
        value, known = dict(transition.after)[fact.args[0]], [assume(fact)] * (before != TRUE)
        if (is_whole := self.setting.whole(value, known)) is None:
            return None
        facts = discharge(fact, is_whole) if known else is_whole, whole_if_equal(later.args[0], value)
        return self.setting.ask(implies(all_of(before, transition.premise), later), facts, "polynomial")


def _are_opposite(one: Term, other: Term) -> bool:
    return one == ~other or other == ~one
