"""Derived rules of logic, and the assumptions in force while a proof is written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, reduce

from ada_verify.kernel.arithmetic import arithmetic
from ada_verify.kernel.sorts import BOOL, KernelError
from ada_verify.kernel.syntax import TRUE, all_of, implies
from ada_verify.kernel.terms import Operand, Term, as_term, fresh, variable
from ada_verify.kernel.theorem import (
    Theorem,
    assume,
    discharge,
    generalise,
    instantiate,
    modus_ponens,
    specialise,
    symmetry,
    unfold,
)


class ProofError(KernelError):
    """A step could not be shown. `goal` did not follow from `facts`, and `line` is where it was written."""

    def __init__(self, message: str, goal: Term | None = None, facts: Iterable[Theorem] = ()) -> None:
        super().__init__(message)
        self.goal, self.line = goal, ""
        self.facts = tuple(fact.conclusion for fact in (*facts, *facts_in_force()))

    def __str__(self) -> str:
        return f"{self.line}: {self.args[0]}" if self.line else str(self.args[0])


_P, _Q = variable("p", BOOL), variable("q", BOOL)
_in_force: ContextVar[tuple[Theorem, ...]] = ContextVar("facts_in_force", default=())


def facts_in_force() -> tuple[Theorem, ...]:
    return _in_force.get()


def note(*facts: Theorem) -> None:
    """Let every later step of the current scope use these facts."""
    _in_force.set((*_in_force.get(), *(part for fact in facts for part in conjuncts(fact))))


def new_variable(f: Term, goal: Term, facts: Iterable[Theorem]) -> Term:
    """An argument for `f` that neither the goal nor any fact mentions."""
    known = [term for fact in (*facts, *facts_in_force()) for term in (fact.conclusion, *fact.hypotheses)]
    return fresh(f.hint, f.sort.args[0], goal, *known)


@dataclass(frozen=True)
class Scope:
    """`supposed` is the conjunction of the scope's assumptions, as a theorem."""

    supposed: Theorem
    variables: Sequence[Term]

    def close(self, theorem: Theorem) -> Theorem:
        """For all the scope's variables, its assumptions imply the theorem."""
        if self.supposed.conclusion != TRUE:
            theorem = discharge(self.supposed.conclusion, theorem)
        return for_all(self.variables, theorem)


@contextmanager
def suppose(*assumptions: Term, each: Sequence[Term] = (), alone: bool = False) -> Iterator[Scope]:
    """Steps inside may use the assumptions. With `alone` they may use nothing from outside."""
    supposed = assume(all_of(*assumptions))
    token = _in_force.set(() if alone else _in_force.get())
    try:
        if supposed.conclusion != TRUE:
            note(supposed)
        yield Scope(supposed, each)
    finally:
        _in_force.reset(token)


@cache
def _tautology(proposition: Term) -> Theorem:
    return arithmetic(proposition, method="linear")


def _by_tautology(pattern: Term, p: Term, q: Term, *premises: Theorem) -> Theorem:
    return reduce(modus_ponens, premises, instantiate(_tautology(pattern), {_P: p, _Q: q}))


def conjuncts(theorem: Theorem) -> list[Theorem]:
    if theorem.conclusion.op != "and":
        return [theorem]
    p, q = theorem.conclusion.args
    sides = (_by_tautology(implies(_P & _Q, side), p, q, theorem) for side in (_P, _Q))
    return [part for side in sides for part in conjuncts(side)]


def both(left: Theorem, right: Theorem) -> Theorem:
    return _by_tautology(implies(_P, implies(_Q, _P & _Q)), left.conclusion, right.conclusion, left, right)


def for_all(variables: Sequence[Term], theorem: Theorem) -> Theorem:
    return reduce(lambda inner, x: generalise(x, inner), reversed(variables), theorem)


def at(theorem: Theorem, *values: Operand) -> Theorem:
    """A universal theorem, at these values."""
    return reduce(specialise, map(as_term, values), theorem)


def where(theorem: Theorem, **values: Operand) -> Theorem:
    """A law or lemma, with terms put for its free variables by name. `rate` stands for lambda."""
    sorts = dict(theorem.conclusion.free)
    if "rate" in values and "rate" not in sorts:
        values["lambda"] = values.pop("rate")
    if len(sorts) < len(theorem.conclusion.free) or not set(values) <= set(sorts):
        raise ProofError(f"cannot tell the variables {sorted(values)} among {sorted(sorts)}")
    return instantiate(theorem, {variable(name, sorts[name]): as_term(term) for name, term in values.items()})


def arguments(theorem: Theorem) -> list[Term]:
    """The terms of which a theorem states a defined relation."""
    term, found = theorem.conclusion, list[Term]()
    while term.op == "apply":
        term, argument = term.args
        found.insert(0, argument)
    return found


def written_out(theorem: Theorem, *definitions: Term) -> Theorem:
    """The theorem with these definitions unfolded."""
    return modus_ponens(unfold(theorem.conclusion, names(definitions)), theorem)


def folded(goal: Term, theorem: Theorem, *definitions: Term) -> Theorem:
    """`goal`, from a theorem that states it with these definitions unfolded."""
    if goal == theorem.conclusion:
        return theorem
    return modus_ponens(symmetry(unfold(goal, names(definitions))), theorem)


def names(definitions: Iterable[Term]) -> frozenset[str]:
    return frozenset(definition.label for definition in definitions)


def witnessed(existence: Term, witness: Term, theorem: Theorem) -> Theorem:
    """`existence`, from a theorem that says that `witness` has its property."""
    (nowhere,) = existence.args
    refutation = discharge(nowhere, specialise(assume(nowhere), witness))
    return arithmetic(existence, [refutation, theorem], method="linear")


def property_of(existence: Theorem, witness: Term) -> Term:
    """What an existence theorem says of its witness, with a new variable naming that."""
    return existence.conclusion.args[0].args[0](witness).args[0]


def eliminate(existence: Theorem, witness: Term, consequence: Theorem) -> Theorem:
    """From `existence` and "the property of `witness` implies c", where c does not mention it: c."""
    held, goal = consequence.conclusion.args
    contrary = arithmetic(~held, [consequence, assume(~goal)], method="linear")
    return arithmetic(goal, [existence, discharge(~goal, generalise(witness, contrary))], method="linear")


def obtain(existence: Theorem, witness: Term, argument: Callable[[], Theorem]) -> Theorem:
    """What `argument` shows with the witness's property in force. It must not mention the witness."""
    with suppose(property_of(existence, witness)) as scope:
        consequence = scope.close(argument())
    return eliminate(existence, witness, consequence)
