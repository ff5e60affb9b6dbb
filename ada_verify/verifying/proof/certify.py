"""Proving that a program keeps a claim, or the best claim that can be found, as one theorem of the kernel."""

from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import FALSE, TRUE, index
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem, assume, discharge, remark
from ada_verify.kernel.verdicts import accept
from ada_verify.proofs.rules.logic import arguments, folded, for_all, note, suppose
from ada_verify.proofs.search.terms import ZERO
from ada_verify.proofs.steps import show
from ada_verify.proofs.theorems import Lemma
from ada_verify.symbolic.definitions import private
from ada_verify.symbolic.stateful.definitions import concentrated_from, private_from
from ada_verify.symbolic.stateful.pure_is_concentrated import concentrated_from_pure
from ada_verify.symbolic.variables import S, z
from ada_verify.verifying.program import N, PrivacyClaim, Program
from ada_verify.verifying.proof.assembly import RATE, Assembly, applied, cut
from ada_verify.verifying.proof.certificate import Certificate, NoProof, PathMove
from ada_verify.verifying.proof.definedness import definedness
from ada_verify.verifying.proof.statement import privacy_statement
from ada_verify.verifying.search.alignments import Move
from ada_verify.verifying.search.conversions import Conversion, from_pure
from ada_verify.verifying.search.plans import ProofPlan, find_plan
from ada_verify.verifying.search.setting import CHANGED, Setting, twin


def certify(program: Program, claim: PrivacyClaim | None = None) -> Certificate:
    """Raises `NoProof` if the search fails. Whatever it finds, only the kernel's acceptance is believed."""
    setting = Setting(program)
    with suppose(*program.given, alone=True) as scope:
        note(*setting.public_facts)
        plan = find_plan(setting, claim)
        statement = privacy_statement(program, plan.claim)
        try:
            conclusion = _claimed(statement.conclusion, plan)
        except KernelError as error:
            raise NoProof("the kernel did not accept the proof that the search found", "limit") from error
    theorem, point = scope.close(conclusion), program.example
    try:
        is_defined = definedness(statement.definedness, program, setting.public_facts)
    except KernelError as error:
        raise NoProof(f"the claim or the code may be undefined: {error}", "definedness") from error
    with suppose(alone=True):
        example = show(statement.satisfied_at(point))
    accept(statement, theorem, definedness=is_defined, point=point, example=example)
    title = f"{program.name} is private"
    lemma = Lemma(title, statement, lambda: [conclusion], point, lambda: [is_defined, example])
    relation = [each.between(field, twin(field)) for field, each in plan.alignment.relation.items()]
    return Certificate(
        claim=plan.claim,
        statement=statement,
        theorem=theorem,
        lemma=lemma,
        accounting=plan.alignment.accounting,
        total=plan.bound.total,
        conversion=plan.conversion.words,
        start=(_shown(None, plan.alignment.start),),
        moves=tuple(
            sorted(
                (_shown(place, move) for move in plan.alignment.moves for place in move.label.places),
                key=lambda move: move.path or 0,
            )
        ),
        invariant=tuple(part for part in (*relation, *plan.bound.facts) if part != TRUE),
        stopped=None if plan.counters.stopped == FALSE else plan.counters.stopped,
    )


def _claimed(claimed: Term, plan: ProofPlan) -> Theorem:
    """One lemma turns pure privacy into concentrated privacy. It needs every pair of neighbours at once."""
    way, public, total = plan.conversion, plan.counters.setting.program.public, plan.bound.total
    if way.lemma is not concentrated_from_pure:
        return _for_all_neighbours(claimed, plan, way)
    algorithm = arguments(assume(claimed))[0]
    purely = _for_all_neighbours(private_from(algorithm, N, public, total, 0), plan, from_pure(total, total))
    return remark(applied(way.lemma, purely, *way.facts, T=algorithm, m=public, **way.values), way.words)


def _for_all_neighbours(claimed: Term, plan: ProofPlan, way: Conversion) -> Theorem:
    setting, assembly = plan.counters.setting, Assembly(plan.counters, plan.alignment, plan.bound)
    if plan.alignment.accounting == "pure":
        hidden = at_one_rate = assembly.hidden()
    else:
        with suppose(RATE > 0, each=[RATE]) as any_rate:
            hidden = any_rate.close(at_one_rate := assembly.hidden())
    one, other = arguments(at_one_rate)[1:3]
    hidden = remark(hidden, "so the two dialogues can be made equal within the budget, whoever the analyst")
    close = remark(applied(way.lemma, hidden, *way.facts, D=one, Q=other, **way.values), way.words)
    protected = setting.position
    if setting.program.public == ZERO and plan.claim.rho is None:  # `private` has no public part.
        protected = index(CHANGED, N)
        close = cut(close, show(setting.position, assume(protected)))
    every = for_all([S, CHANGED, z], discharge(protected, close))
    return folded(claimed, every, private, private_from, concentrated_from)


def _shown(place: int | None, move: Move) -> PathMove:
    shifts = {noise: shift.amount for noise, shift in move.shifts.items()}
    return PathMove(place, bool(move.label.then_stops), shifts, move.price)
