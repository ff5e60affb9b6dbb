"""Which tactics are tried on which kind of goal, and at what cost."""

from itertools import islice

from ada_verify.kernel.terms import Term
from ada_verify.proofs.search.goals import Goal, Proof, Tactic
from ada_verify.proofs.search.sequences import tactics as sequences
from ada_verify.proofs.search.sequences.letters import is_about_sequences
from ada_verify.proofs.search.tactics import constructs
from ada_verify.proofs.search.tactics.boxes import by_boxes
from ada_verify.proofs.search.tactics.case_splits import (
    by_other_cases,
    by_special_points,
    by_tails,
    by_turning_points,
)
from ada_verify.proofs.search.tactics.change_of_variable import by_change_of_variable
from ada_verify.proofs.search.tactics.conditions import by_simpler_conditions
from ada_verify.proofs.search.tactics.connectives import by_both_inequalities, by_contradiction, by_logic
from ada_verify.proofs.search.tactics.constructs import (
    by_closed_sums,
    by_smaller_powers,
    by_unknowns,
    by_whole_powers,
)
from ada_verify.proofs.search.tactics.decide import by_arithmetic, is_algebraic
from ada_verify.proofs.search.tactics.derivatives import by_concavity, by_monotonicity
from ada_verify.proofs.search.tactics.estimates import by_estimates
from ada_verify.proofs.search.tactics.induction import by_induction
from ada_verify.proofs.search.tactics.integers import by_integers, by_rounding
from ada_verify.proofs.search.tactics.integral_bounds import by_integral_bounds, closed_integrals_in
from ada_verify.proofs.search.tactics.inverses import by_inverting
from ada_verify.proofs.search.tactics.limits import by_limit
from ada_verify.proofs.search.tactics.piecewise import by_alternatives, by_pieces, by_substitution
from ada_verify.proofs.search.tactics.series_bounds import (
    by_comparison_test,
    by_series_bounds,
    series_in,
    series_to_converge,
)
from ada_verify.proofs.search.tactics.signs import by_factoring
from ada_verify.proofs.search.tactics.sum_bounds import by_integral_test, by_tail_bounds
from ada_verify.proofs.search.tactics.tangents import by_tangent, may_be_an_optimum
from ada_verify.proofs.search.terms import COMPARISONS, is_elementary

# Each of these replaces a goal by equivalent ones, so the first that applies is started at once.
_SIMPLIFICATIONS = (
    by_logic,
    by_substitution,
    by_alternatives,
    by_smaller_powers,
    by_whole_powers,
    by_simpler_conditions,
    by_pieces,
    by_factoring,
)

# The tactics for each kind of goal, with their costs. The search turns to the cheaper ones first.
_BESIDE_A_SIMPLIFICATION: list[tuple[float, Tactic]] = [
    (1.5, by_arithmetic),
    (1, by_boxes),
    (2.5, by_change_of_variable),
]
_FOR_OTHER_CLAIMS: list[tuple[float, Tactic]] = [
    (0, by_arithmetic),
    (0, by_both_inequalities),
    (0, by_contradiction),
    (1, by_induction),
]
_FOR_CONSTRUCTS: list[tuple[float, Tactic]] = [
    (0, by_unknowns),
    (0, by_tail_bounds),
    (0.2, by_induction),
    (2, by_closed_sums),
    (2.5, by_integral_test),
]
_FOR_SEQUENCES: list[tuple[float, Tactic]] = [
    (0, sequences.by_implications),
    (0, sequences.by_usual_facts),
    (2, sequences.by_inequalities),
    (4, sequences.by_expanding),
    (5, sequences.by_induction),
]
_FOR_NORMAL_FORMS: list[tuple[float, Tactic]] = [
    (0, by_boxes),
    (0, by_rounding),
    (0, by_integers),
    (0, by_inverting),
    (0, by_monotonicity),
    (0.35, by_special_points),
    (0.5, by_estimates),
    (0.5, by_change_of_variable),
    (0.4, by_concavity),
    (0.5, by_turning_points),
    (0.3, by_limit),
    (0.7, by_other_cases),
    (1.0, by_tails),
    (1.0, by_induction),
]


def _for_constructs(claim: Term) -> list[tuple[float, Tactic]]:
    if claim.op == "integrable" and not claim.free:
        return [(0, by_integral_bounds)]
    bounds = [by_series_bounds] * bool(series_in(claim)) + [by_integral_bounds] * bool(
        closed_integrals_in(claim)
    )
    return [*((0, tactic) for tactic in bounds), *_FOR_CONSTRUCTS]


def plan(goal: Goal, failures: int) -> tuple[Proof | None, list[tuple[float, Tactic]]]:
    """A simplification to start on now, if there is one, and the tactics to try later, each with its cost.

    `failures` counts the simplifications that have already failed on this goal. They are skipped.
    """
    if is_about_sequences(goal):
        proof = None if failures else sequences.simplification(goal)
        return proof, [] if proof else _FOR_SEQUENCES
    if series_to_converge(goal.claim) is not None:
        return None, [(0, by_comparison_test)]
    if not is_elementary(goal.claim):
        proof = None if failures else constructs.simplification(goal)
        return proof, [] if proof else _for_constructs(goal.claim)
    proofs = (
        simplify(goal) for simplify in (_SIMPLIFICATIONS if goal.samples.points else _SIMPLIFICATIONS[:3])
    )
    for proof in islice(filter(None, proofs), failures, None):
        if not goal.samples.points:
            return proof, _FOR_OTHER_CLAIMS
        return proof, _BESIDE_A_SIMPLIFICATION + [(-2.0, by_tangent)] * may_be_an_optimum(goal.claim)
    if goal.claim.op not in COMPARISONS or not goal.samples.points:
        return None, _FOR_OTHER_CLAIMS
    if goal.claim.args[1].op in ("mul", "div", "pow", "neg"):
        # A product has been split into one goal for each factor, and the other tactics work on those.
        return None, [(0, by_arithmetic)]
    wait = 0.3 if is_algebraic(goal.claim) else 0
    return None, [(0, by_arithmetic), *((delay + wait, tactic) for delay, tactic in _FOR_NORMAL_FORMS)]
