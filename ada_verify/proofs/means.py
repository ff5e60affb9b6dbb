"""Steps about sums and expectations."""

from collections.abc import Sequence

from ada_verify.kernel import laws
from ada_verify.kernel.averages import pointwise
from ada_verify.kernel.notions import image, joint
from ada_verify.kernel.sorts import REAL
from ada_verify.kernel.syntax import clip, equal, expect, fn, index, integrable
from ada_verify.kernel.terms import Operand, Term, as_term, make
from ada_verify.kernel.theorem import Theorem, discharge, modus_ponens, remark, transitivity, unfold
from ada_verify.notation import text
from ada_verify.proofs.rules.logic import (
    ProofError,
    both,
    conjuncts,
    for_all,
    names,
    suppose,
    where,
    written_out,
)
from ada_verify.proofs.rules.rewriting import rewrite
from ada_verify.proofs.steps import Reason, establish, instances, integrable_too, show, use, with_reasons

# A variable, and the distribution that it is drawn from or the length of the sum that it indexes.
Range = tuple[Term, Operand]


def averaged(goal: Term, over: Sequence[Range], *by: Reason, why: str | None = None) -> Theorem:
    """A <= or = between means, from the same comparison at each point of the ranges, outermost first.

    The reasons may mention the ranges' variables, and may assume of an index that it is in its range.
    """

    def descend(current: Term, ranges: Sequence[Range], facts: list[Theorem]) -> Theorem:
        if not ranges:
            return establish(current, facts)
        (x, extent), *inner = ranges
        rule = pointwise(current, x, as_term(extent))
        everywhere, conditions = rule.conclusion.args[0].args
        summed = as_term(extent).sort == REAL
        at_x = everywhere.args[0](x)
        with suppose(*([index(x, extent)] if summed else []), each=[x]) as scope:
            shown = descend(at_x.args[1] if summed else at_x, inner, facts + instances(facts, x))
            shown = scope.close(_without_assumptions_on(x, shown))
        return modus_ponens(rule, both(shown, establish(conditions, facts)))

    return with_reasons(goal, by, lambda opened, facts: descend(opened, over, facts), why)


def nested(term: Term, *by: Reason, why: str | None = None) -> Theorem:
    """`term` equals itself with each mean over a compound distribution taken one draw at a time."""

    def one_draw(part: Term) -> Theorem | None:
        if part.op != "expect":
            return None
        law, f = part.args
        if law.op == "certain":
            return conjuncts(where(laws.MEAN_OF_CERTAIN, x=law.args[0], f=f))[1]
        if law.op == "bind":
            return use(laws.MEAN_OF_TWO_DRAWS, *facts, P=law.args[0], F=law.args[1], h=f)
        return None

    definitions = [joint, image, *(reason for reason in by if isinstance(reason, Term))]
    facts = [written_out(reason, *definitions) for reason in by if isinstance(reason, Theorem)]
    opened = unfold(term, names(definitions))
    equation = transitivity(opened, rewrite(opened.conclusion.args[1], one_draw))
    return remark(equation, why) if why else equation


def as_test(x: Term, number: Term) -> Term:
    """The function from `x` into [0, 1] that gives `number`, clipped unless its form puts it there."""
    return fn(x, number.args[0] if number.op == "real" else clip(number))


def has_mean(x: Term, law: Term, body: Term, value: Operand) -> Term:
    return integrable(x, law, body) & equal(expect(x, law, body), value)


def mean_at_most(x: Term, law: Term, body: Term, bound: Operand) -> Term:
    return integrable(x, law, body) & (expect(x, law, body) <= bound)


def split(x: Term, law: Term, body: Term, combination: Term, *by: Reason, why: str | None = None) -> Theorem:
    """`body` equals a linear combination of integrable parts, so its mean is that combination of theirs."""
    known = {part.conclusion for reason in by if isinstance(reason, Theorem) for part in conjuncts(reason)}

    def of_means(part: Term) -> Term:
        if not part.mentions(x):
            return part
        if integrable(x, law, part) in known:
            return expect(x, law, part)
        varying = [argument.mentions(x) for argument in part.args]
        scaled = (part.op == "mul" and not all(varying)) or (part.op == "div" and not varying[1])
        if scaled or part.op in ("add", "sub", "neg"):
            return make(part.op, *map(of_means, part.args))
        return expect(x, law, part)

    same = show(equal(combination, body), *_at(x, by))
    finite = integrable_too(show(integrable(x, law, combination), *by), x, same)
    value = averaged(
        equal(expect(x, law, body), of_means(combination)), [(x, law)], same, finite, *by, why=why
    )
    return both(finite, value)


def dominated(x: Term, law: Term, small: Term, large: Term, *by: Reason) -> Theorem:
    """`small` is integrable, because its absolute value is at most `large`, which is."""
    below = for_all([x], show(abs(small) <= large, *_at(x, by)))
    above = show(integrable(x, law, large), *by)
    return use(laws.INTEGRABLE_IF_DOMINATED, below, above, P=law, f=fn(x, small), g=fn(x, large))


def sum_of_means(i: Term, n: Term, x: Term, law: Term, body: Term, *by: Reason) -> Theorem:
    """A finite sum is integrable, and its mean is the sum of its terms' means."""
    return use(laws.SUM_OF_MEANS, *by, P=law, n=n, family=fn([i, x], body))


def _at(x: Term, by: Sequence[Reason]) -> list[Reason]:
    return [*by, *instances([reason for reason in by if isinstance(reason, Theorem)], x)]


def _without_assumptions_on(x: Term, theorem: Theorem) -> Theorem:
    """Replace what the theorem assumes of `x` by proofs from the facts in force."""
    for hypothesis in theorem.hypotheses:
        if hypothesis.mentions(x):
            try:
                theorem = modus_ponens(discharge(hypothesis, theorem), show(hypothesis))
            except ProofError:
                raise ProofError(f"{x.label} is not arbitrary: a step assumes {text(hypothesis)}") from None
    return theorem
