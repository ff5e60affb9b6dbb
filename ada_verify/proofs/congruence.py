"""Equations between terms of one shape, from equations between their parts."""

from contextlib import suppress

from ada_verify.kernel.averages import pointwise
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import equal, index
from ada_verify.kernel.terms import Term, make
from ada_verify.kernel.theorem import (
    Theorem,
    congruence,
    extensionality,
    modus_ponens,
    symmetry,
    unfold,
)
from ada_verify.proofs.rules.logic import both, conjuncts, new_variable, suppose
from ada_verify.proofs.steps import Reason, establish, instances, show, with_reasons


def alike(left: Term, right: Term, *by: Reason, why: str | None = None) -> Theorem:
    """Two terms of one shape are equal if their parts are. Universal reasons apply under the binders."""

    def descend(goal: Term, facts: list[Theorem]) -> Theorem:
        u, v = goal.args
        if u == v:
            return unfold(u)
        for fact in (part for whole in facts for part in conjuncts(whole)):
            if fact.conclusion in (goal, equal(v, u)):
                return fact if fact.conclusion == goal else symmetry(fact)
        if "lambda" in (u.op, v.op):
            x = new_variable(u if u.op == "lambda" else v, goal, facts)
            at_x = equal(make("apply", u, x), make("apply", v, x))
            return extensionality(x, descend(at_x, facts + instances(facts, x)))
        if u.op == v.op and any(_has_binder(side) for side in (u, v)):
            with suppress(KernelError):
                if u.op == "sum" and u.args[0] == v.args[0]:
                    return term_by_term(goal, facts)
                return congruence(
                    u.op, [descend(equal(*sides), facts) for sides in zip(u.args, v.args, strict=True)]
                )
        return establish(goal, facts)

    def term_by_term(goal: Term, facts: list[Theorem]) -> Theorem:
        (n, f), (_, g) = (side.args for side in goal.args)
        i = new_variable(f, goal, facts)
        with suppose(index(i, n), each=[i]) as scope:
            termwise = scope.close(descend(equal(f(i), g(i)), facts + instances(facts, i)))
        rule = pointwise(goal, i, n)
        return modus_ponens(rule, both(termwise, show(rule.conclusion.args[0].args[1])))

    return with_reasons(equal(left, right), by, descend, why)


def _has_binder(term: Term) -> bool:
    return term.op == "lambda" or (term.op != "defined" and any(map(_has_binder, term.args)))
