"""Showing that a statement about a program is defined: no divisor is 0, and each density is a density."""

from collections.abc import Sequence
from contextlib import suppress

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.terms import Term, fresh, variable
from ada_verify.kernel.theorem import Theorem, assume, discharge, generalise
from ada_verify.proofs.rules.logic import both, conjuncts, note, suppose
from ada_verify.proofs.steps import show
from ada_verify.symbolic.stateful.noise import laplace_is_density
from ada_verify.verifying.program import Program


def definedness(obligation: Term, program: Program, public_facts: Sequence[Theorem]) -> Theorem:
    """The obligation is a large tree in which a few small conditions recur, so each is shown only once."""
    known = {fact.conclusion: fact for fact in public_facts}
    if any(draw.family == "laplace" for draw in (*program.start.draws, *program.draws)):
        known |= {part.conclusion: part for part in conjuncts(laplace_is_density.proof)}

    def holds_under(theorem: Theorem, assumed: Sequence[Term]) -> bool:
        return all(hypothesis in assumed for hypothesis in theorem.hypotheses)

    def proved(goal: Term, assumed: tuple[Term, ...]) -> Theorem:
        if goal in known and holds_under(known[goal], assumed):
            return known[goal]
        if goal.op == "and":
            known[goal] = both(*(proved(side, assumed) for side in goal.args))
        elif goal.op == "implies":
            known[goal] = discharge(goal.args[0], proved(goal.args[1], (*assumed, goal.args[0])))
        elif goal.op == "forall":
            x = fresh(f"any {goal.args[0].hint}", goal.args[0].sort.args[0], goal, *assumed)
            known[goal] = generalise(x, proved(goal.args[0](x), assumed))
        else:
            known[goal] = shown(goal, assumed)
        return known[goal]

    def shown(goal: Term, assumed: tuple[Term, ...]) -> Theorem:
        """From the given conditions alone if they suffice, since that proof can be used again."""
        with suppose(*assumed[:1], alone=True):
            note(*(fact for fact in public_facts if holds_under(fact, assumed)))
            if all(variable(name, sort) in program.example for name, sort in goal.free):
                with suppress(KernelError):
                    return show(goal)
            return show(goal, *map(assume, assumed))

    return proved(obligation, ())
