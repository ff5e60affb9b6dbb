"""Undoing a function on both sides: squaring, taking logarithms, exponentiating and comparing under Phi."""

from collections.abc import Iterator

from ada_verify.kernel.syntax import Phi, exp, log
from ada_verify.kernel.terms import Term, as_term
from ada_verify.kernel.theorem import Theorem, remark
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, aside, by_cases, deduce, each
from ada_verify.proofs.search.normal_form import identical, normal_form, oriented_factors
from ada_verify.proofs.search.polynomials import atoms, canonical, coefficients, constant
from ada_verify.proofs.search.sample_points import POSITIVE
from ada_verify.proofs.search.tactics.case_splits import on_sign
from ada_verify.proofs.search.tactics.estimates import Decomposition, exponential_terms, log_decompositions
from ada_verify.proofs.search.terms import ZERO, compare


def _sides(goal: Goal) -> Iterator[tuple[Term, Term, Term]]:
    """Each root or exponential that occurs in exactly two powers, and the claim as lesser <= greater.

    Each of those two sides has one of the powers.
    """
    f = goal.claim.args[1]
    for atom in reversed(atoms(f)):
        if atom.op in ("sqrt", "exp") and len(weights := coefficients(f, atom)) == 2:
            low, high = (canonical(weight * atom**k) for k, weight in weights.items())
            for greater, other in ((high, low), (low, high)):
                if goal.samples.sign(greater).direction > 0:
                    yield atom, canonical(-other), greater
                    break
            else:
                yield atom, ZERO, list(weights.values())[1]


def by_inverting(goal: Goal) -> Iterator[Attempt]:
    points, strict = goal.samples, goal.claim.op == "lt"
    sides: dict[tuple[Term, Term], Term] = {}
    for atom, lesser, greater in _sides(goal):
        sides.setdefault((lesser, greater), atom)
    for rank, ((lesser, greater), atom) in enumerate(sides.items()):
        # A logarithm or a Phi on either side would end up inside another function, which seldom helps.
        buries = any(p.op in ("log", "Phi") and p.free for side in (lesser, greater) for p in atoms(side))
        buries = buries or (atom.op == "exp" and len(exponential_terms(goal.claim.args[1])) > 2)
        cost = ((0.9 if buries else 0.3) if atom.free else 2.5) + 0.2 * rank
        squares = compare(lesser**2, greater**2, strict)
        if lesser == ZERO:
            yield Attempt(cost + 1, by_cases(goal, [greater >= 0, greater <= 0]))
        elif atom.op == "sqrt" and points.allow(squares):
            why = "by comparing the squares"
            yield Attempt(cost, _from_sides(goal, lesser, greater, [squares, greater >= 0], why))
        elif not points.sign(lesser).direction:
            yield Attempt(cost + 0.3, by_cases(goal, [lesser > 0, lesser <= 0]))
        elif atom.op == "exp" and atom.free and points.sign(lesser).direction > 0:
            if (vanishing := _vanishing_factor(goal, lesser * greater)) is not None:
                yield Attempt(cost + 0.3, on_sign(goal, vanishing))
            else:
                needed = [compare(log(lesser), log(greater), strict), lesser > 0, greater > 0]
                yield Attempt(cost, _from_sides(goal, lesser, greater, needed, "by taking logarithms"))
    for decomposition in log_decompositions(goal.claim.args[1]):
        sign = points.sign(decomposition.weight)
        if sign.strict:
            is_last = not any(atom.op == "log" and atom.free for atom in atoms(decomposition.rest))
            yield Attempt(0.8 if is_last else 2.5, _exponentiated(goal, decomposition, sign.direction))
    yield from _under_phi(goal)


def _vanishing_factor(goal: Goal, term: Term) -> Term | None:
    found = (factor for factor, _ in oriented_factors(term, goal.samples)[1])
    return next((factor for factor in found if goal.samples.sign(factor) != POSITIVE), None)


def _from_sides(goal: Goal, lesser: Term, greater: Term, needed: list[Term], why: str) -> Proof:
    compared, *signs = yield from each(map(goal.needs, needed))
    facts = [compared, *map(aside, signs)]
    facts += function_laws.order(log(lesser), log(greater)) if needed[0].args[0].op == "log" else []
    compared = deduce(compare(lesser, greater, goal.claim.op == "lt"), *facts, about=[lesser, greater])
    return (yield from _as_claimed(goal, remark(compared, why)))


def _as_claimed(goal: Goal, compared: Theorem, weight: Term | None = None) -> Proof:
    """Prove the goal 0 <= f from a comparison whose slack is f, or f over the positive `weight`."""
    f, (lesser, greater) = goal.claim.args[1], compared.conclusion.args
    facts = [compared] + ([] if weight is None else [(yield goal.needs(weight > 0))])
    identity = yield from identical(
        goal, f, greater - lesser if weight is None else weight * (greater - lesser)
    )
    return deduce(
        goal.claim, identity, *facts, about=[f, lesser, greater, ZERO if weight is None else weight]
    )


def _exponentiated(goal: Goal, decomposition: Decomposition, direction: int) -> Proof:
    strict, (inner,), other = (
        goal.claim.op == "lt",
        decomposition.part.args,
        canonical(-decomposition.rest / decomposition.weight),
    )
    facts = yield from each(map(goal.needs, [compare(exp(other), inner, strict, direction), inner > 0]))
    facts += function_laws.order(decomposition.part, exp(other))
    compared = deduce(compare(other, decomposition.part, strict, direction), *facts, about=[inner, other])
    weight = canonical(direction * decomposition.weight)
    return (yield from _as_claimed(goal, remark(compared, "by exponentiating"), weight))


def _under_phi(goal: Goal) -> Iterator[Attempt]:
    """Compare the arguments, if the claim compares one value of Phi with another or with 1/2."""
    f = goal.claim.args[1]
    arguments = [atom.args[0] for atom in atoms(f) if atom.op == "Phi"]
    if len(arguments) not in (1, 2):
        return
    u, v = [*arguments, ZERO][:2]
    for low, high in ((u, v), (v, u), (u, -v), (-u, v)):
        weight = constant(f / normal_form(Phi(high) - Phi(low), goal.samples).right) if low != high else None
        if weight is not None and weight > 0:
            yield Attempt(0, _by_arguments(goal, low, high, as_term(weight)))


def _by_arguments(goal: Goal, low: Term, high: Term, weight: Term) -> Proof:
    strict = goal.claim.op == "lt"
    facts = [(yield goal.needs(compare(low, high, strict))), *function_laws.order(Phi(low), Phi(high))]
    compared = deduce(compare(Phi(low), Phi(high), strict), *facts, about=[low, high])
    return (yield from _as_claimed(goal, remark(compared, "Phi increases"), weight))
