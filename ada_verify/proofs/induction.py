"""Induction on the naturals, and the equations of recursive definitions."""

from collections.abc import Callable, Sequence

from ada_verify.kernel import laws
from ada_verify.kernel.syntax import fn, natural
from ada_verify.kernel.terms import Term, as_term, fresh, make
from ada_verify.kernel.theorem import Theorem, remark, symmetry, transitivity, unfold
from ada_verify.proofs.rules.logic import names, suppose, where
from ada_verify.proofs.rules.rewriting import replaced
from ada_verify.proofs.steps import Reason, show, use


def by_induction(
    goal: Term,
    n: Term,
    *,
    base: Sequence[Reason],
    step: Callable[[Term, Theorem], Sequence[Reason]],
    why: str | None = None,
) -> Theorem:
    """`goal`, by induction on its variable `n`, which must be known to be natural.

    `base` are the reasons for n = 0. `step(m, hypothesis)` gives the reasons for n = m + 1.
    """
    m = fresh("m", n.sort, goal)
    claim = fn(n, goal)
    start = show(claim(0), *base)
    with suppose(natural(m), claim(m), each=[m]) as scope:
        hypothesis = show(claim(m), scope.supposed)
        following = scope.close(show(claim(m + 1), *step(m, hypothesis), hypothesis))
    proved = use(laws.INDUCTION, start, following, claim=claim, n=n)
    return remark(proved, why) if why else proved


def recursion(term: Term, *definitions: Term) -> Theorem:
    """The defining equation of a sum or of a recursive definition, whose count is 0 or of the form m + 1.

    The right side speaks of the definition by name, at m.
    """
    opened = unfold(term, names(definitions))
    count, *rest = opened.conclusion.args[1].args
    summed = opened.conclusion.args[1].op == "sum"
    parts = dict(zip(["v"] if summed else ["x", "step"], rest, strict=True))
    if count == as_term(0):
        return transitivity(opened, where(laws.SUM_START if summed else laws.ITERATE_START, **parts))
    equation = transitivity(
        opened, use(where(laws.SUM_NEXT if summed else laws.ITERATE_NEXT, n=count.args[0], **parts))
    )
    if not definitions:
        return equation
    by_name = symmetry(unfold(_with_count(term, count), names(definitions)))
    return transitivity(equation, replaced(equation.conclusion.args[1], by_name))


def _with_count(term: Term, count: Term) -> Term:
    """The application `term`, with its argument m + 1 lowered to m."""
    if term.op != "apply":
        return term
    head, argument = term.args
    return make("apply", _with_count(head, count), count.args[0] if argument == count else argument)
