"""Goals that the kernel settles in one step: by z3, or by an enclosure."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from ada_verify.kernel.arithmetic import Method, arithmetic
from ada_verify.kernel.enclosure import enclosure
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import TRUE
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import Theorem, assume, modus_ponens, remark
from ada_verify.notation import sentence
from ada_verify.proofs.rules import function_laws
from ada_verify.proofs.rules.logic import ProofError
from ada_verify.proofs.search.effort import FEW_STEPS, MOST_STEPS
from ada_verify.proofs.search.equations import Equation
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, abstracted, cut, deduce, nonlinearly
from ada_verify.proofs.search.normal_form import normal_form
from ada_verify.proofs.search.polynomials import canonical, coefficients, is_rational_operation
from ada_verify.proofs.search.sample_points import samples
from ada_verify.proofs.search.terms import COMPARISONS, TRANSCENDENTAL, compare, parts, size, slack

# z3 is told each irrational constant to this many digits.
_DIGITS = 24
_IRRATIONAL = (*TRANSCENDENTAL, "pi", "pow", "sqrt")
# z3 is told the order of each pair of values of exp, log and Phi only if there are at most this many.
_MOST_PAIRED = 5


def at_once(goal: Goal) -> Theorem | None:
    """A proof that costs almost nothing, if there is one: a condition, an enclosure or linear arithmetic."""
    claim = goal.claim
    if claim in goal.given:
        return assume(claim)
    if claim == TRUE:
        return deduce(claim)
    if claim.op == "le" and (strict := claim.args[0] < claim.args[1]) in goal.given:
        return deduce(claim, assume(strict), about=claim.args)
    if claim.op in COMPARISONS and not claim.free:
        return by_enclosure(claim)
    if claim.op in COMPARISONS and _is_linear(claim):
        with suppress(KernelError):
            return arithmetic(claim, [assume(c) for c in goal.given], method="linear", effort=FEW_STEPS)
    return None


def by_enclosure(comparison: Term) -> Theorem | None:
    for bits in (128, 1024, 8192):
        with suppress(KernelError):
            return enclosure(comparison, bits=bits)
    return None


def _is_linear(comparison: Term) -> bool:
    return all(
        part.op in ("var", "number", "add", "sub", "neg")
        or (part.op == "mul" and any(argument.op == "number" for argument in part.args))
        or (part.op == "div" and part.args[1].op == "number")
        for part in parts(comparison)[:-1]
    )


def is_algebraic(term: Term) -> bool:
    """Whether z3 understands every part of it that varies."""
    return not any(
        part.free and (part.op in TRANSCENDENTAL or (part.op == "pow" and not is_rational_operation(part)))
        for part in parts(term)
    )


def by_arithmetic(goal: Goal) -> Iterator[Attempt]:
    algebraic = is_algebraic(goal.claim)
    linked = not algebraic and not all(map(is_algebraic, goal.given))
    # z3 could often remove an exponential by itself, but a step that takes logarithms is easier to read.
    linked = linked and not any(part.op == "exp" and part.free for part in parts(goal.claim))
    yield Attempt(0 if algebraic or linked or size(goal.claim) < 12 else 1.5, _explained(goal, FEW_STEPS))
    yield Attempt(3 if algebraic else 7, _explained(goal, MOST_STEPS))


def _explained(goal: Goal, effort: int) -> Proof:
    theorem = yield from decided(goal, effort)
    if size(goal.claim) < 10:
        return theorem
    for condition in goal.given:
        with suppress(KernelError):
            return (yield from _by_squaring(goal, condition))
    return remark(theorem, "by real arithmetic")


def _by_squaring(goal: Goal, condition: Term) -> Proof:
    """Prove the goal by squaring a condition that has a root, as a printed step of its own.

    z3 could do without that step, but a reader could not.
    """
    roots = [part for part in parts(condition) if part.op == "sqrt" and part.free]
    if condition.op not in COMPARISONS or len(roots) != 1 or roots[0] in parts(goal.claim):
        raise ProofError("there is no root to remove")
    weights = coefficients(canonical(slack(condition)), roots[0])
    if list(weights) != [0, 1]:
        raise ProofError("the root cannot be isolated")
    sides = weights[0] ** 2, canonical(weights[1] ** 2) * roots[0].args[0]
    squared = compare(*sides, condition.op == "lt", goal.samples.sign(weights[1]).direction)
    fact = yield from decided(Goal(squared, goal.given), FEW_STEPS)
    rest = yield from decided(Goal(goal.claim, (*goal.without(condition), squared)), FEW_STEPS)
    why = sentence("by isolating the root in {}, and squaring", condition)
    return remark(cut(rest, remark(fact, why)), "by real arithmetic")


def decided(goal: Goal, effort: int = 5 * FEW_STEPS) -> Proof:
    """Prove the goal by z3, which is told that exp, log and Phi increase, and their values at constants."""
    facts = [assume(condition) for condition in goal.given]
    with suppress(KernelError):
        return _by_z3(goal.claim, facts, effort)
    restated = []
    for condition in goal.given:
        restated.append((yield from _in_normal_form(goal, condition)))
    if [fact.conclusion for fact in restated] == list(goal.given):
        raise ProofError("z3 does not decide it")
    return _by_z3(goal.claim, restated, effort)


def _in_normal_form(goal: Goal, condition: Term) -> Proof:
    if condition.op not in (*COMPARISONS, "eq"):
        return assume(condition)
    others = Goal(condition, goal.without(condition))
    points = samples(others.given, goal.variables)
    sides = {side: normal_form(side, points) for side in condition.args if _has_functions(side)}
    return modus_ponens((yield from Equation.inside(condition, sides).proof(others)), assume(condition))


def _has_functions(term: Term) -> bool:
    return any(part.args and not is_rational_operation(part) for part in parts(term))


def _by_z3(claim: Term, facts: list[Theorem], effort: int) -> Theorem:
    found = dict.fromkeys(part for term in (claim, *(f.conclusion for f in facts)) for part in parts(term))
    irrational = [p for p in found if p.op in _IRRATIONAL and not p.free and not is_rational_operation(p)]
    known = [fact for constant in irrational for fact in function_laws.enclosed(constant, _DIGITS)]
    ordered = _order(found)
    whole = any(part.op in ("integer", "floor", "ceil") for part in found)
    methods: list[Method] = ["polynomial", "mixed"] if whole else ["polynomial"]
    roots = [part for part in found if part.op == "sqrt" and not part.free]
    if roots:  # Exact roots make z3 slow, and are seldom needed.
        with suppress(KernelError):
            return abstracted(claim, facts + known + ordered, roots, partial(nonlinearly, effort=effort))
    for method in methods if not roots or is_algebraic(claim) else ():
        with suppress(KernelError):
            return nonlinearly(claim, facts + known + ordered, method=method, effort=effort)
    raise ProofError("z3 does not decide it")


def _order(found: Iterable[Term]) -> list[Theorem]:
    values = [part for part in found if part.op in ("exp", "log", "Phi")]
    facts = [fact for atom in values if atom.free for fact in function_laws.against_origin(atom)]
    pairs = [(u, v) for u, v in combinations(values, 2) if u.free or v.free]
    if len(values) <= _MOST_PAIRED:
        facts += [fact for pair in pairs for fact in function_laws.order(*pair)]
    return facts
