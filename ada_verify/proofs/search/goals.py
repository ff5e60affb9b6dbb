"""Goals, and the pieces from which tactics build proofs.

A proof in progress is a generator. It yields each goal that it needs, is sent that goal's theorem once the
search has one, and returns its own.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import NamedTuple, TypeAlias

from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import Method, arithmetic
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE, implies
from ada_verify.kernel.terms import Term, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    discharge,
    instantiate,
    modus_ponens,
    remark,
    unfold,
)
from ada_verify.notation import sentence, text
from ada_verify.proofs.rules.counting_laws import linearly as linearly
from ada_verify.proofs.rules.counting_laws import with_integers
from ada_verify.proofs.rules.logic import ProofError, conjuncts
from ada_verify.proofs.search.effort import steps_allowed
from ada_verify.proofs.search.sample_points import Samples, samples
from ada_verify.proofs.search.terms import ZERO, conditions, connected, replace, simplest_first, variables


@dataclass(frozen=True)
class Goal:
    """To prove `claim`, with no hypothesis outside `given`."""

    claim: Term
    given: tuple[Term, ...] = ()

    @staticmethod
    def of(claim: Term, given: Iterable[Term]) -> "Goal":
        """The goal with only the conditions that bear on its claim. A claim of `FALSE` keeps them all."""
        if claim == FALSE:
            return Goal(claim, tuple(sorted(dict.fromkeys(given), key=simplest_first)))
        return Goal(claim, connected(given, claim))

    def needs(self, claim: Term, *also: Term) -> "Goal":
        """A goal for another claim, under the same conditions and the further ones in `also`."""
        return Goal.of(claim, (*self.given, *also))

    def without(self, *dropped: Term) -> tuple[Term, ...]:
        return tuple(condition for condition in self.given if condition not in dropped)

    @cached_property
    def variables(self) -> tuple[Term, ...]:
        return variables(self.claim, *self.given)

    @cached_property
    def samples(self) -> Samples:
        return samples(self.given, self.variables)

    @property
    def is_plausible(self) -> bool:
        return self.samples.allow(self.claim)

    def __str__(self) -> str:
        return f"{text(self.claim)} given {', '.join(map(text, self.given))}"


Proof: TypeAlias = Generator[Goal, Theorem, Theorem]


class Attempt(NamedTuple):
    """One way to prove a goal. The higher its cost, the later the search turns to it and to its subgoals.

    A proof that is sure to have many side conditions brings `extra_steps` for the search to spend on them.
    """

    cost: float
    proof: Proof
    extra_steps: int = 0


Tactic: TypeAlias = Callable[[Goal], Iterator[Attempt]]


class Undetermined(ProofError):
    """The next step depends on the sign of `term`. Splitting the goal into `cases` would settle that sign."""

    def __init__(self, term: Term, cases: Sequence[Term]) -> None:
        super().__init__(f"it depends on whether {' or '.join(map(text, cases))}")
        self.term, self.cases = term, tuple(cases)


class NoValue(ProofError):
    """A sum or an integral has no value. The message says why, and is printed after the term's text."""


class NoDistribution(NoValue):
    """The body of a `Density` is negative somewhere, or its mass is 0 or infinite."""


def deduce(claim: Term, *facts: Theorem, about: Sequence[Term] = ()) -> Theorem:
    """`claim` follows from the facts, whatever the terms in `about` are.

    z3 sees letters in their place, which keeps the step small and lets one answer serve many steps.
    """
    with suppress(KernelError):
        return abstracted(claim, facts, about, _schema)
    return abstracted(claim, facts, (), _schema)


def abstracted(
    claim: Term, facts: Sequence[Theorem], hidden: Sequence[Term], prove: Callable[[Term], Theorem]
) -> Theorem:
    """Prove that the facts imply the claim with a letter for each hidden term, then put the terms back."""
    chain = reduce(lambda then, fact: implies(fact.conclusion, then), reversed(facts), claim)
    letters = {term: variable(f"_{i}", term.sort) for i, term in enumerate(hidden) if term != ZERO}
    instance = instantiate(prove(replace(chain, letters)), {letter: term for term, letter in letters.items()})
    return reduce(modus_ponens, facts, instance)


@cache
def _schema(proposition: Term) -> Theorem:
    with suppress(KernelError):
        return arithmetic(proposition, method="linear", effort=50_000)
    return nonlinearly(proposition, effort=50_000)


def nonlinearly(
    claim: Term, facts: Iterable[Theorem] = (), *, method: Method = "polynomial", effort: int
) -> Theorem:
    """By z3, in at most `effort` of its steps, and in fewer if each step would be slow."""
    facts = tuple(facts)
    if not (allowed := steps_allowed([claim, *(fact.conclusion for fact in facts)])):
        raise ProofError("the degree is too high for z3")
    return arithmetic(claim, facts, method=method, effort=min(effort, allowed))


def each(goals: Iterable[Goal]) -> Generator[Goal, Theorem, list[Theorem]]:
    theorems = []
    for goal in goals:
        theorems.append((yield goal))
    return theorems


def cut(theorem: Theorem, *facts: Theorem) -> Theorem:
    """The theorem, without the hypotheses that the facts prove."""
    for fact in facts:
        if fact.conclusion in theorem.hypotheses and fact.rule != "assume":
            theorem = modus_ponens(discharge(fact.conclusion, theorem), fact)
    return theorem


def cut_conditions(theorem: Theorem, *facts: Theorem) -> Theorem:
    """The theorem, without each hypothesis that is one of the facts or a conjunct of one."""
    for part in (part for fact in facts for part in conjuncts(fact)):
        for condition in conditions(part.conclusion):
            if condition in theorem.hypotheses:
                theorem = cut(theorem, part if condition == part.conclusion else linearly(condition, part))
    return theorem


def aside(theorem: Theorem) -> Theorem:
    """Mark a side condition or a standard fact, so that the printed proof leaves out its steps."""
    return theorem if theorem.rule == "assume" else remark(theorem, "", rule="lemma")


def detach(goal: Goal, rule: Theorem) -> Proof:
    """The conclusion of a rule, once its premise is proved under the goal's conditions."""
    return modus_ponens(rule, aside((yield goal.needs(rule.conclusion.args[0]))))


def routine(goal: Goal, claim: Term) -> Proof:
    """Prove a side condition. Most follow linearly from the conditions, and need no goal of their own."""
    needed = goal.needs(claim)
    with suppress(KernelError):
        return with_integers(claim, *map(assume, needed.given))
    return aside((yield needed))


def same(goal: Goal, left: Term, right: Term) -> Proof:
    """Prove that two terms are the same rational function, where the goal's conditions hold."""
    return unfold(left) if left == right else (yield from detach(goal, algebra(left, right)))


def under(claim: Term, given: Sequence[Term]) -> Proof:
    """Prove the claim under new conditions, or else show that these contradict each other."""
    impossible = Goal.of(FALSE, given)
    if impossible.samples.points or claim == FALSE:
        return (yield Goal.of(claim, given))
    return deduce(claim, (yield impossible), about=[claim])


def supposing(goal: Goal, case: Term, claim: Term) -> Proof:
    """Prove that `case` implies `claim`, under the goal's conditions."""
    theorem = yield from under(claim, (*goal.given, *conditions(case)))
    return discharge(case, cut_conditions(theorem, assume(case)))


def by_cases(goal: Goal, cases: Sequence[Term], why: str | None = None) -> Proof:
    """Prove the goal in each case. That the cases cover its conditions must follow by linear arithmetic."""
    proved = []
    for case in cases:
        proved.append((yield from supposing(goal, case, goal.claim)))
        if all(hypothesis in goal.given for hypothesis in proved[-1].premises[0].hypotheses):
            return proved[-1].premises[0]  # This proof holds without its case.
    try:
        theorem = linearly(goal.claim, *proved)
    except KernelError:
        theorem = linearly(goal.claim, *proved, *map(assume, goal.given))
    return remark(theorem, why or cases_named(cases))


def cases_named(cases: Iterable[Term]) -> str:
    return listing("by the cases {}", cases, "; ")


def listing(template: str, items: Iterable[Term | str], between: str) -> str:
    """The template with all the items in place of its {}, and `between` between them."""
    items = list(items)
    return sentence(template.replace("{}", between.join(["{}"] * len(items))), *items)


def general(theorem: Theorem, x: Term) -> Theorem:
    """Turn each hypothesis that mentions x into a premise, so that any term can then be put for x."""
    return reduce(
        lambda inner, h: discharge(h, inner) if h.mentions(x) else inner, theorem.hypotheses, theorem
    )
