"""The whole search: an alignment, a bound on its cost, and the step from that bound to the claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from ada_verify.kernel.terms import Term
from ada_verify.notation import text
from ada_verify.proofs.search.terms import ZERO
from ada_verify.verifying.program import K, N, PrivacyClaim
from ada_verify.verifying.proof.certificate import Accounting, NoProof
from ada_verify.verifying.reading.evaluation import holds_at, value_at
from ada_verify.verifying.search.alignments import Aligner, Alignment
from ada_verify.verifying.search.ceilings import meters_of
from ada_verify.verifying.search.conversions import Conversion, converted
from ada_verify.verifying.search.costs import CostBound, Costs
from ada_verify.verifying.search.counters import Counters
from ada_verify.verifying.search.relations import relations
from ada_verify.verifying.search.setting import Setting

# The numbers of rounds among which a failure looks for one that shows it.
_ROUNDS_TO_SUGGEST = (1, 2, 3, 5, 10, 20, 50, 100, 1_000)
# A cost of this many times the claim is far enough above it for an audit to see.
_CLEAR_EXCESS = 1.5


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
    meters = meters_of(counters)
    for accounting in _accountings(setting, claim):
        for relation in relations(counters):
            alignment = Aligner(counters, accounting, relation).find()
            if isinstance(alignment, NoProof):
                failures.append(alignment)
                continue
            found.append(Costs(counters, meters, alignment))
            if claim is not None and (plan := _plan_for(claim, found[-1])):
                return plan
        if claim is None and (plan := _best_plan(found, accounting)):
            return plan
    if not found:
        raise failures[-1]
    best = _best_plan(found, found[0].alignment.accounting)
    if claim is None or best is None:
        raise NoProof("the shifts fit, but no bound on their total cost was found", "cost")
    raise _too_costly(setting, claim, best)


def _accountings(setting: Setting, claim: PrivacyClaim | None) -> Sequence[Accounting]:
    """The one in the claim's own unit comes first."""
    families = {draw.family for draw in (*setting.program.start.draws, *setting.program.draws)}
    if claim is not None and claim.rho is None and claim.delta in (None, ZERO):
        return ["pure"]
    if families == {"normal"}:
        return ["concentrated"]
    return ["pure", "concentrated"] if claim is None or claim.rho is None else ["concentrated", "pure"]


def _plan_for(claim: PrivacyClaim, costs: Costs) -> ProofPlan | None:
    accounting = costs.alignment.accounting

    def bounds() -> Iterator[CostBound]:
        if (claimed := _in_unit(claim, accounting)) is not None and (bound := costs.within(claimed)):
            yield bound
        yield from costs.least

    for bound in bounds():
        if conversion := converted(costs.setting, accounting, bound.total, claim):
            return ProofPlan(claim, costs.counters, costs.alignment, bound, conversion)
    return None


def _in_unit(claim: PrivacyClaim, accounting: Accounting) -> Term | None:
    return claim.epsilon if accounting == "pure" else claim.rho


def _best_plan(found: Sequence[Costs], accounting: Accounting) -> ProofPlan | None:
    bounded = [costs for costs in found if costs.alignment.accounting == accounting and costs.least]
    if not bounded:
        return None
    costs = min(bounded, key=lambda each: each.setting.value(each.least[0].total))
    bound = costs.least[0]
    claim = PrivacyClaim(epsilon=bound.total) if accounting == "pure" else PrivacyClaim(rho=bound.total)
    if (conversion := converted(costs.setting, accounting, bound.total, claim)) is None:
        return None
    return ProofPlan(claim, costs.counters, costs.alignment, bound, conversion)


def _too_costly(setting: Setting, claim: PrivacyClaim, best: ProofPlan) -> NoProof:
    unit, total = "epsilon" if best.claim.rho is None else "rho", best.bound.total
    reason = f"the shifts fit and give {unit} = {text(total)}, but the claim does not follow from that"
    if (claimed := _in_unit(claim, best.alignment.accounting)) is None:
        return NoProof(reason, "conversion", provable=best.claim)
    return NoProof(reason, "cost", provable=best.claim, sizes=_telling_sizes(setting, total, claimed))


def _telling_sizes(setting: Setting, total: Term, claimed: Term) -> dict[Term, Fraction]:
    """The fewest rounds in which the cost clearly exceeds the claim, or else those in which it does most."""
    excesses = {}
    for rounds in _ROUNDS_TO_SUGGEST if total.mentions(K) else ():
        point = setting.example | {K: Fraction(rounds)}
        with suppress(ArithmeticError, ValueError):
            excess = float(value_at(total, point) / value_at(claimed, point))
            if excess > 1 and all(holds_at(condition, point) for condition in setting.program.given):
                excesses[point[K]] = min(excess, _CLEAR_EXCESS)
    return {N: setting.example[N], K: max(excesses, key=excesses.__getitem__)} if excesses else {}
