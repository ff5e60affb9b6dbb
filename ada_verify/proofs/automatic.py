"""The automatic prover, as one step of a written proof."""

from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem, assume, remark
from ada_verify.proofs.rules.logic import ProofError, conjuncts, facts_in_force
from ada_verify.proofs.search.goals import cut
from ada_verify.proofs.search.prover import search
from ada_verify.proofs.steps import Reason, with_reasons


def automatically(goal: Term, *by: Reason, why: str | None = None) -> Theorem:
    """Prove `goal` as `ada-verify prove` would. Its search counts steps, so no clock decides the outcome.

    A mean, a sum or a function's value is an unknown number to it.
    """

    def searched(opened: Term, facts: list[Theorem]) -> Theorem:
        known = [part for fact in (*facts, *facts_in_force()) for part in conjuncts(fact)]
        try:
            found = search(opened, *(assume(fact.conclusion) for fact in known))
        except ProofError as error:
            raise ProofError(f"the automatic prover fails: {error}", opened, facts) from None
        # A report prints none of the search's own steps, and all of those that it was given.
        return cut(remark(found, "", rule="search"), *known)

    return with_reasons(goal, by, searched, why)
