"""A function that lies above its tangents is least where its derivative is 0.

The function is compared with its tangent at a new variable w, and the minimiser is put for w only at the end.
That keeps the minimiser's square roots out of the comparison.
"""

from collections.abc import Iterator
from contextlib import suppress

from ada_verify.kernel.calculus import derivative
from ada_verify.kernel.sorts import KernelError
from ada_verify.kernel.syntax import fn, integer
from ada_verify.kernel.terms import Term
from ada_verify.kernel.theorem import instantiate, remark
from ada_verify.notation import sentence
from ada_verify.proofs.search.closed_forms.expansions import tidied
from ada_verify.proofs.search.goals import Attempt, Goal, Proof, aside, cut, linearly
from ada_verify.proofs.search.normal_form import identical, normal_form
from ada_verify.proofs.search.polynomials import is_rational_operation
from ada_verify.proofs.search.roots import roots
from ada_verify.proofs.search.terms import compare, parts, replace, unused_variable, variables


def may_be_an_optimum(claim: Term) -> bool:
    """Whether it looks like 2 sqrt(a b) <= a/s + b s: a root on one side, a further variable opposite."""
    return claim.op == "le" and any(
        other.free - bound.free
        and part.free
        and part.op in ("sqrt", "pow")
        and not is_rational_operation(part)
        for bound, other in (claim.args, claim.args[::-1])
        for part in parts(bound)
    )


def by_tangent(goal: Goal) -> Iterator[Attempt]:
    points = goal.samples
    for side, (bound, function) in ((1, goal.claim.args), (-1, goal.claim.args[::-1])):
        for x in (x for x in variables(function) if not bound.mentions(x)):
            w, f = unused_variable("wvu", [goal.claim, *goal.given]), fn(x, function)
            with suppress(KernelError):
                slope = fn(x, tidied(derivative(function, x), points))
                found = (
                    root for root in roots(normal_form(slope(x), points).right, x) if points.defines(root)
                )
                for root in (tidied(root, points) for root in found if points.vanishes(f(root) - bound)):
                    tangent = f(w) + slope(w) * (x - w)
                    own = (replace(c, {x: w}) for c in goal.given if c.mentions(x) and c != integer(x))
                    kept = [c for c in own if points.allow(replace(c, {w: root}))]
                    beside = goal.needs(compare(tangent, function, strict=False, direction=side), *kept)
                    if kept and beside.is_plausible:
                        why = sentence(
                            "the tangent at {} = {} is flat, and has the height {}", w, root, bound
                        )
                        yield Attempt(
                            0, _from_tangent(goal, beside, {w: root}, replace(tangent, {w: root}), bound, why)
                        )


def _from_tangent(
    goal: Goal, beside: Goal, at: dict[Term, Term], tangent: Term, bound: Term, why: str
) -> Proof:
    theorem = instantiate((yield beside), at)
    for hypothesis in theorem.hypotheses:
        theorem = cut(theorem, aside((yield goal.needs(hypothesis))))
    return remark(linearly(goal.claim, theorem, (yield from identical(goal, tangent, bound))), why)
