"""`show`, which proves one step of an argument from the facts that it is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from ada_verify.kernel import laws
from ada_verify.kernel.algebra import algebra
from ada_verify.kernel.arithmetic import Method, arithmetic
from ada_verify.kernel.averages import bounded_is_integrable
from ada_verify.kernel.sorts import REAL, KernelError
from ada_verify.kernel.syntax import equal, fn, integrable
from ada_verify.kernel.terms import Operand, Term, make, subterms, unfolded
from ada_verify.kernel.theorem import (
    Theorem,
    congruence,
    extensionality,
    generalise,
    modus_ponens,
    remark,
    specialise,
    unfold,
)
from ada_verify.notation import text
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.rules.logic import (
    ProofError,
    both,
    conjuncts,
    facts_in_force,
    folded,
    names,
    new_variable,
    suppose,
    where,
    witnessed,
    written_out,
)

# A theorem to use, or a definition to write out.
Reason: TypeAlias = Theorem | Term

_QUICK, _THOROUGH = 20_000, 400_000


def show(goal: Term, *by: Reason, why: str | None = None) -> Theorem:
    """Prove `goal` from the reasons and the facts in force. With `why`, reports print the step."""
    return with_reasons(goal, by, establish, why)


def use(theorem: Theorem, *by: Reason, why: str | None = None, **values: Operand) -> Theorem:
    """The conclusion of a law or lemma at these values, once its premises are shown."""
    instance = where(theorem, **values) if values else theorem
    if instance.conclusion.op == "implies":
        instance = modus_ponens(instance, show(instance.conclusion.args[0], *by))
    return remark(instance, why) if why else instance


def identity(left: Term, right: Operand, *by: Reason, why: str | None = None) -> Theorem:
    """An identity of rational functions. The reasons only show that no divisor is 0."""
    goal = equal(left, right)
    try:
        rule = algebra(*goal.args)
    except KernelError as error:
        raise ProofError(f"cannot show {text(goal)}: {error}", goal) from None
    return use(rule, *by, why=why)


def exhibit(goal: Term, definition: Term, witness: Term, *by: Reason) -> Theorem:
    """`goal`, whose definition says that something exists, because `witness` is such a thing."""
    existence = unfolded(goal, names([definition]))
    wanted = existence.args[0].args[0](witness).args[0]
    return folded(goal, witnessed(existence, witness, show(wanted, *by)), definition)


def with_reasons(
    goal: Term, by: Sequence[Reason], prove: Callable[[Term, list[Theorem]], Theorem], why: str | None
) -> Theorem:
    """Run `prove` on the goal and the facts, with the definitions among the reasons written out."""
    definitions = [reason for reason in by if isinstance(reason, Term)]
    facts = [reason for reason in by if isinstance(reason, Theorem)]
    opened = unfolded(goal, names(definitions))
    if definitions:
        changed = [f for f in facts_in_force() if unfolded(f.conclusion, names(definitions)) != f.conclusion]
        facts = [written_out(fact, *definitions) for fact in facts + changed]
    theorem = folded(goal, prove(opened, facts), *definitions)
    return remark(theorem, why) if why else theorem


def establish(goal: Term, facts: list[Theorem]) -> Theorem:
    """Take quantifiers and integrability apart, and leave the rest to arithmetic."""
    for fact in (*facts, *facts_in_force()):
        if fact.conclusion == goal:
            return fact
    if not any(part.op in ("forall", "integrable") for part in subterms(goal)):
        return _by_arithmetic(goal, facts)
    with suppress(KernelError):
        return arithmetic(goal, _relevant(goal, facts), method="linear", effort=_QUICK)
    if goal.op == "and":
        return both(*(establish(side, facts) for side in goal.args))
    if goal.op == "implies":
        with suppose(goal.args[0]) as scope:
            shown = scope.close(establish(goal.args[1], facts))
        return shown if shown.conclusion == goal else arithmetic(goal, [shown], method="linear")
    if goal.op == "forall":
        x = new_variable(goal.args[0], goal, facts)
        return generalise(x, establish(goal.args[0](x), facts + instances(facts, x)))
    if goal.op == "integrable":
        return _integrability(goal, facts)
    return _by_arithmetic(goal, facts)


def instances(facts: Iterable[Theorem], x: Term) -> list[Theorem]:
    """Each universal fact that ranges over the sort of `x`, at `x`."""
    parts = [part for fact in facts for part in conjuncts(fact)] + list(facts_in_force())
    universal = [part for part in parts if part.conclusion.op == "forall"]
    return [specialise(fact, x) for fact in universal if fact.conclusion.args[0].sort.args[0] == x.sort]


def _by_arithmetic(goal: Term, facts: list[Theorem]) -> Theorem:
    facts = _relevant(goal, facts)
    for extra, method, effort in _attempts(goal, [goal, *(fact.conclusion for fact in facts)]):
        with suppress(KernelError):
            return arithmetic(goal, facts + extra, method=method, effort=effort)
    for method in ("linear", "polynomial"):  # A fact about other variables may still bear on these.
        with suppress(KernelError):
            return arithmetic(goal, [*facts, *facts_in_force()], method=method, effort=_QUICK)
    raise ProofError(f"cannot show {text(goal)}", goal, facts)


def _attempts(goal: Term, mentioned: list[Term]) -> Iterator[tuple[list[Theorem], Method, int]]:
    """Cheap methods and few facts first."""
    yield [], "linear", _QUICK
    extra: list[Theorem] = []
    if goal.op in ("eq", "le") and goal.args[0].sort == REAL:
        with suppress(KernelError):
            extra.append(algebra(*goal.args))
    yield from _quick_attempts(extra)
    for laws_for in (function_laws.equations, function_laws.comparisons):
        if added := laws_for(mentioned):
            extra = extra + added
            yield from _quick_attempts(extra)
    yield extra, "polynomial", _THOROUGH
    yield extra, "mixed", _THOROUGH


def _quick_attempts(extra: list[Theorem]) -> Iterator[tuple[list[Theorem], Method, int]]:
    if extra:
        yield extra, "linear", _QUICK
    yield extra, "mixed", _QUICK
    yield extra, "polynomial", _QUICK


def _relevant(goal: Term, facts: list[Theorem]) -> list[Theorem]:
    """The facts given, and those in force that speak only of variables which the step mentions."""
    mentioned = goal.free.union(*(fact.conclusion.free for fact in facts))
    near = [fact for fact in facts_in_force() if not fact.conclusion.free.isdisjoint(mentioned)]
    mentioned = mentioned.union(*(fact.conclusion.free for fact in near if _is_plain(fact.conclusion)))
    return facts + [fact for fact in facts_in_force() if fact.conclusion.free <= mentioned]


def _is_plain(proposition: Term) -> bool:
    """Whether it compares variables and numbers, as i < n does, and so costs z3 nothing."""
    return all(not side.args for side in proposition.args)


def _integrability(goal: Term, facts: list[Theorem]) -> Theorem:
    """A bounded function is integrable, and so is a linear combination or finite sum of integrable ones."""
    law, f = goal.args
    with suppress(KernelError):
        return bounded_is_integrable(law, f)
    x = new_variable(f, goal, facts)
    body = f(x)
    if body.op == "sum" and not body.args[0].mentions(x):
        i = new_variable(body.args[1], body, facts)
        summed = where(laws.SUM_OF_MEANS, P=law, n=body.args[0], family=fn([i, x], body.args[1](i)))
        return conjuncts(use(summed, *facts))[0]
    match body.op, body.args:
        case "add" | "sub", (left, right):
            weights: tuple[Operand, Operand] = 1, 1 if body.op == "add" else -1
        case "neg", (left,):
            right, weights = left, (-1, 0)
        case "mul", (factor, left) if not factor.mentions(x):
            right, weights = left, (factor, 0)
        case "mul" | "div", (left, factor) if not factor.mentions(x):
            right, weights = left, (make(body.op, 1, factor), 0)
        case _:
            raise ProofError(f"cannot show {text(goal)}")
    parts = [establish(integrable(x, law, part), facts) for part in dict.fromkeys((left, right))]
    combined = use(
        laws.INTEGRABLE_COMBINATION, *parts, P=law, a=weights[0], b=weights[1], f=fn(x, left), g=fn(x, right)
    )
    return integrable_too(combined, x, show(equal(combined.conclusion.args[1](x), body)))


def integrable_too(known: Theorem, x: Term, same_at_x: Theorem) -> Theorem:
    """A function that everywhere equals an integrable one is integrable."""
    law = unfold(known.conclusion.args[0])
    return modus_ponens(congruence("integrable", [law, extensionality(x, same_at_x)]), known)
