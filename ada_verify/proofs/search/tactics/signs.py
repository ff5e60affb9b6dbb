"""The sign of a term from the signs of its parts, and factoring a term so that it has such parts."""

from fractions import Fraction

from ada_verify.kernel.syntax import equal
from ada_verify.kernel.terms import Term, natural_number
from ada_verify.kernel.theorem import remark
from ada_verify.notation import sentence
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import Goal, Proof, aside, deduce, each, supposing
from ada_verify.proofs.search.normal_form import normal_form, oriented_factors
from ada_verify.proofs.search.polynomials import canonical, is_rational_operation, product
from ada_verify.proofs.search.sample_points import Samples
from ada_verify.proofs.search.terms import COMPARISONS, ONE, ZERO, compare, signed, size, slack

# Rearranging a claim is a printed step only if the claim has at least this many parts.
_WORTH_SHOWING = 12


def by_form(goal: Goal) -> Proof | None:
    """Prove a comparison of a term with 0 from the signs of the term's operands."""
    claim = goal.claim
    if claim.op not in COMPARISONS or ZERO not in claim.args:
        return None
    direction, strict = 1 if claim.args[0] == ZERO else -1, claim.op == "lt"
    term = claim.args[direction > 0]
    if term.op in ("mul", "div") and not goal.is_plausible:
        return None
    needed = _signs_needed(term, direction, strict, goal.samples)
    if needed is not None and all(map(goal.samples.allow, needed)):
        return _from_parts(goal, term, needed)
    if term.op in ("mul", "div") and not strict:
        return _by_sign_of_one(goal, term, direction)
    return None


def _signs_needed(term: Term, direction: int, strict: bool, samples: Samples) -> list[Term] | None:
    match term.op, term.args:
        case "neg", (u,):
            return [signed(u, -direction, strict)]
        case "add" | "sub", (u, v):
            first_is_strict = strict and samples.sign(u).strict
            second = direction if term.op == "add" else -direction
            return [signed(u, direction, first_is_strict), signed(v, second, strict and not first_is_strict)]
        case "mul" | "div", (u, v):
            second = samples.sign(v).direction or 1
            return [signed(u, direction * second, strict), signed(v, second, strict or term.op == "div")]
        case "pow", (u, power) if is_rational_operation(term) and (k := natural_number(power)):
            if k % 2:
                return [signed(u, direction, strict)]
            return None if direction < 0 else [~equal(u, 0)] * strict
        case "log", (u,):
            return [compare(ONE, u, strict)] if direction > 0 else [u > 0, compare(u, ONE, strict)]
        case "sqrt", (u,) if direction > 0:
            return [signed(u, 1, strict)]
        case "abs", (u,) if direction > 0:
            return [~equal(u, 0)] * strict
        case "exp" | "Phi", _ if direction > 0:
            return []
    return None


def _from_parts(goal: Goal, term: Term, needed: list[Term]) -> Proof:
    facts = yield from each(map(goal.needs, needed))
    if term.op == "div" or (needed and needed[-1].op == "not"):
        facts[-1] = aside(facts[-1])
    facts += function_laws.against_origin(term) if term.op == "log" else []
    return deduce(goal.claim, *facts, about=term.args[:1] if term.op == "pow" else term.args)


def _by_sign_of_one(goal: Goal, term: Term, direction: int) -> Proof:
    """Split on the sign of the simpler factor, and prove the other factor's sign where that one is not 0."""
    known, other = sorted(term.args, key=size) if term.op == "mul" else term.args[::-1]
    usual = goal.samples.sign(known).direction
    facts = [(yield goal.needs(signed(known, usual, strict=False)))] if usual else []
    for side in (usual,) if usual else (1, -1):
        case = signed(known, side, strict=True)
        facts.append((yield from supposing(goal, case, signed(other, side * direction, strict=False))))
    if term.op == "div":
        facts.append((yield goal.needs(~equal(known, 0))))
    return remark(deduce(goal.claim, *facts, about=term.args), "by the signs of the two factors")


def _is_unsigned(term: Term, samples: Samples) -> bool:
    return not samples.sign(term).direction or samples.vanishes(term)


def factored(term: Term, samples: Samples) -> tuple[Fraction, Term]:
    """A positive number and a product of irreducible factors, which multiply to the term."""
    weight, powers = oriented_factors(term, samples)
    if weight == 0:
        return Fraction(1), ZERO
    changing = [i for i, (f, k) in enumerate(powers) if k % 2 and _is_unsigned(f, samples)]
    if weight < 0 and changing:
        factor, k = powers[changing[-1]]
        powers[changing[-1]], weight = (canonical(-factor), k), -weight
    return abs(weight), product(powers, Fraction(1 if weight > 0 else -1))


def by_factoring(goal: Goal) -> Proof | None:
    """Bring a comparison to normal form: 0 against a product of irreducible polynomials in the atoms."""
    if goal.claim.op not in COMPARISONS:
        return None
    _, factors = factored(normal_form(slack(goal.claim), goal.samples).right, goal.samples)
    return None if goal.claim.args == (ZERO, factors) else _rearranged(goal, factors)


def _rearranged(goal: Goal, factors: Term) -> Proof:
    theorem = yield from through_normal_form(goal)
    if size(goal.claim) < _WORTH_SHOWING:
        return theorem
    if factors == ZERO:
        return remark(theorem, "the two sides are equal")
    if factors.op in ("add", "sub") and size(factors) > _WORTH_SHOWING:
        return remark(theorem, "by bringing all to one side")
    return remark(theorem, sentence("the difference of the sides has the sign of {}", factors))


def through_normal_form(goal: Goal) -> Proof:
    equation = normal_form(slack(goal.claim), goal.samples)
    weight, factors = factored(equation.right, goal.samples)
    shown = yield goal.needs(compare(ZERO, factors, goal.claim.op == "lt"))
    scaled = factors if weight == 1 or factors == ZERO else weight * factors
    identity = yield from equation.then(lambda t: Equation.by_algebra(t, scaled)).proof(goal)
    if scaled == factors:
        return deduce(goal.claim, identity, shown, about=[*goal.claim.args, factors])
    shown = deduce(
        compare(ZERO, scaled, goal.claim.op == "lt"), (yield Goal(weight > ZERO)), shown, about=scaled.args
    )
    return deduce(goal.claim, identity, shown, about=[*goal.claim.args, scaled])
