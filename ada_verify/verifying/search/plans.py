"""The whole search: an alignment, a bound on its cost, and the step from that bound to the claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from ada_verify.kernel.terms import Term
from ada_verify.notation import text
from ada_verify.proofs.search.terms import ZERO
from ada_verify.symbolic.stateful.guarantees import close_from_pure, renyi_from_concentrated
from ada_verify.verifying.program import K, N, PrivacyClaim
from ada_verify.verifying.proof.certificate import Accounting, NoProof
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.search.alignments import Aligner, Alignment
from ada_verify.verifying.search.conversions import Conversion, to_approximate
from ada_verify.verifying.search.costs import CostBound, Costs
from ada_verify.verifying.search.counters import Counters
from ada_verify.verifying.search.relations import relations
from ada_verify.verifying.search.setting import Setting

# The numbers of rounds among which a failure looks for one that shows it.
_ROUNDS_TO_SUGGEST = (1, 2, 3, 5, 10, 20, 50, 100, 1_000)


@dataclass(frozen=True)
class ProofPlan:
    claim: PrivacyClaim
    counters: Counters
    alignment: Alignment
    bound: CostBound
    conversion: Conversion


def find_plan(setting: Setting, claim: PrivacyClaim | None) -> ProofPlan:
    """With no claim, the plan for the least pure epsilon, or failing that for the least rho."""
    counters, failures, found = Counters(setting), list[NoProof](), list[Costs]()
    for accounting in _accountings(setting, claim):
        for relation in relations(setting, counters):
            try:
                costs = Costs(setting, counters, Aligner(setting, counters, accounting, relation).find())
            except NoProof as failure:
                if failure.step == "limit":
                    raise
                failures.append(failure)
                continue
            found.append(costs)
            if claim is not None and (plan := _plan_for(claim, costs)):
                return plan
        if claim is None and (plan := _best_plan(found)):
            return plan
    if not found:
        raise failures[-1] if failures[-1].path is not None else failures[0]
    best = _best_plan(
        [costs for costs in found if costs.alignment.accounting == found[-1].alignment.accounting]
    )
    if claim is None or best is None:
        raise NoProof("the shifts fit, but no bound on their total cost was found", "cost")
    raise _too_costly(setting, claim, best)


def _accountings(setting: Setting, claim: PrivacyClaim | None) -> Iterator[Accounting]:
    draws = (*setting.program.start.draws, *setting.program.draws)
    is_all_normal = bool(draws) and all(draw.family == "normal" for draw in draws)
    is_pure = claim is not None and claim.rho is None and claim.delta in (None, ZERO)
    if is_pure or not (is_all_normal or (claim is not None and claim.rho is not None)):
        yield "pure"
    if not is_pure:
        yield "concentrated"


def _plan_for(claim: PrivacyClaim, costs: Costs) -> ProofPlan | None:
    setting, conversion = costs.setting, None
    delta = ZERO if claim.delta is None else claim.delta
    if claim.rho is not None:
        bound, conversion = (
            costs.within(claim.rho),
            Conversion("", renyi_from_concentrated, {"rho": claim.rho}),
        )
    elif claim.epsilon is None:
        raise ValueError("a claim is epsilon, epsilon with delta, or rho")
    elif costs.alignment.accounting == "pure":
        bound, values = (
            costs.within(claim.epsilon),
            {"c": claim.epsilon, "epsilon": claim.epsilon, "delta": delta},
        )
        if is_allowed := setting.follows(delta >= 0):
            conversion = Conversion("", close_from_pure, {**values}, (is_allowed,))
    elif bound := costs.best:
        conversion = to_approximate(setting, bound.total, claim.epsilon, delta)
    return (
        ProofPlan(claim, costs.counters, costs.alignment, bound, conversion) if bound and conversion else None
    )


def _best_plan(found: list[Costs]) -> ProofPlan | None:
    bounded = [(costs, costs.best.total) for costs in found if costs.best]
    if not bounded:
        return None
    costs, total = min(bounded, key=lambda pair: pair[0].setting.value(pair[1]))
    is_pure = costs.alignment.accounting == "pure"
    return _plan_for(PrivacyClaim(epsilon=total) if is_pure else PrivacyClaim(rho=total), costs)


def _too_costly(setting: Setting, claim: PrivacyClaim, best: ProofPlan) -> NoProof:
    unit, total = "epsilon" if best.claim.rho is None else "rho", best.bound.total
    reason = f"the shifts fit and give {unit} = {text(total)}, but the claim does not follow from that"
    claimed = claim.epsilon if best.claim.rho is None else claim.rho
    if claimed is None:
        return NoProof(reason, "conversion", provable=best.claim)
    return NoProof(reason, "cost", provable=best.claim, sizes=_telling_sizes(setting, total, claimed))


def _telling_sizes(setting: Setting, total: Term, claimed: Term) -> dict[Term, Fraction]:
    """The fewest rounds in which the cost is half as much again as the claim, or else the most in excess."""
    example = {letter: value.label for letter, value in setting.program.example.items()}
    excesses = {}
    for point in (example | {K: Fraction(rounds)} for rounds in _ROUNDS_TO_SUGGEST):
        with suppress(ArithmeticError, ValueError):
            if all(holds_at(condition, point) for condition in setting.program.given):
                excesses[point[K]] = min(float(value_at(total, point) / value_at(claimed, point)), 1.5)
    rounds = max(excesses, key=excesses.__getitem__, default=None)
    return (
        {} if rounds is None or excesses[rounds] <= 1 or not total.mentions(K) else {N: example[N], K: rounds}
    )
