"""Replacing equals by equals, under binders too."""

from collections.abc import Callable

from ada_verify.kernel.terms import Term, make
from ada_verify.kernel.theorem import (
    Theorem,
    congruence,
    extensionality,
    modus_ponens,
    transitivity,
    unfold,
)
from ada_verify.proofs.rules.logic import new_variable, note, suppose

# Gives an equation whose left side is the term, or None.
Rule = Callable[[Term], Theorem | None]


def rewrite(term: Term, rule: Rule, *, again: bool = True) -> Theorem:
    """`term` equals itself with `rule` applied from the outside in; with `again`, to its results too."""
    done: dict[Term, Theorem | None] = {}

    def walk(part: Term) -> Theorem | None:
        if part not in done:
            done[part] = step(part)
        return done[part]

    def step(part: Term) -> Theorem | None:
        if (equation := rule(part)) is not None:
            further = walk(equation.conclusion.args[1]) if again else None
            return transitivity(equation, further) if further else equation
        if part.op == "lambda":
            x = new_variable(part, part, [])
            body = walk(make("apply", part, x))
            return body and extensionality(x, body)
        inner = [walk(argument) for argument in part.args if part.op != "defined"]
        if not any(inner):
            return None
        return congruence(
            part.op, [known or unfold(old) for known, old in zip(inner, part.args, strict=True)]
        )

    return walk(term) or unfold(term)


def replaced(term: Term, *equations: Theorem) -> Theorem:
    """`term` equals itself with each equation's left side, wherever it stands, replaced by its right."""
    by_left = {equation.conclusion.args[0]: equation for equation in equations}
    # Bound variables are opened under names that no equation mentions.
    with suppose():
        note(*equations)
        return rewrite(term, by_left.get, again=False)


def restated(theorem: Theorem, *equations: Theorem) -> Theorem:
    return modus_ponens(replaced(theorem.conclusion, *equations), theorem)
