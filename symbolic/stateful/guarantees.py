"""From two runs that can be made equal within a budget to the usual forms of privacy."""

from ada_verify.proofs.language import (
    Operand,
    Reason,
    Term,
    Theorem,
    as_test,
    at,
    averaged,
    equal,
    exp,
)
from ada_verify.proofs.language import expect, fn, for_all, forall, implies, show
from ada_verify.proofs.language import restated, suppose, theorem, use, written_out

from ..definitions import close
from ..probability.exponential import any_tangent_line
from ..variables import D, Q, alpha, b, c, delta, epsilon, rate, rho, test, u, w, y
from .alignments import allowance, by_one_move, concentrated, concentrated_shares, hidden, primed, pure
from .alignments import pure_shares, tested
from .definitions import at_every_order, renyi_close

_other, _means = primed(y), (expect(y, D, test(y)), expect(y, Q, test(y)))


def hidden_at_every_rate(one: Term, other: Term, budget: Operand) -> Term:
    return forall(rate, implies(rate > 0, hidden(concentrated(rate), one, other, budget)))


def compared(
    rule: Term, budget: Term, tests: tuple[Term, Term], alignment: Theorem, excused: Theorem
) -> Theorem:
    """The rule holds between the means of two tests, if `excused` says that it holds at y when w >= 0."""
    with suppose(equal(y, _other) & (w >= 0), each=[y, _other, w]) as scope:
        each = scope.close(show(rule(w, tests[0](y), tests[1](_other)), excused))
    return tested(alignment, *tests, each)


def identical_runs(budget: Operand) -> list[Reason]:
    """A run is hidden from itself, which shows that the hypotheses below can hold."""
    same = fn([y, _other, w], equal(y, _other) & (w >= 0))
    for_pure, for_rate = (
        by_one_move(free, B=rule, D=D, R=same, move=fn(y, y), c=0, w=budget)
        for rule, free in ((pure, pure_shares(D=D)), (concentrated(rate), concentrated_shares(D=D)))
    )
    return [for_pure, for_all([rate], for_rate), at(for_all([rate], for_rate), 1)]


@theorem(
    "A pure budget gives differential privacy",
    given=[hidden(pure, D, Q, c), c <= epsilon, delta >= 0],
    shows=close(D, Q, epsilon, delta),
    example={Q: D, c: 1, epsilon: 1, delta: 0},
    aside=lambda: identical_runs(1),
)
def close_from_pure() -> list[Reason]:
    with suppose(w >= 0) as scope:
        excused = scope.close(show(pure(w, test(y), test(y)), show(exp(w) >= 1), pure))
    means = compared(pure, c, (test, test), show(hidden(pure, D, Q, c)), excused)
    facts = means, show(exp(c) <= exp(epsilon)), averaged(_means[1] >= 0, [(y, Q)])
    return [for_all([test], show(_means[0] <= exp(epsilon) * _means[1] + delta, *facts, pure)), close]


@theorem(
    "Young's inequality, in exponents",
    given=[rate > 0, w >= 0],
    shows=(rate + 1) * exp(rate * u) <= rate * exp(epsilon) * exp((rate + 1) * u) + allowance(w, epsilon),
)
def young() -> list[Reason]:
    high, low = epsilon + (rate + 1) * u, -rate * epsilon
    tangents = [any_tangent_line(a=rate * u, b=end) for end in (high, low)]
    convex = show((rate + 1) * exp(rate * u) <= rate * exp(high) + exp(low), *tangents)
    spare = show(exp(low) <= allowance(w, epsilon), show(low <= allowance(w, epsilon).args[0]))
    return [convex, spare, show(equal(exp(high), exp(epsilon) * exp((rate + 1) * u)))]


_hidden = hidden_at_every_rate(D, Q, b)


@theorem(
    "A concentrated budget bounds every Renyi divergence",
    given=[_hidden, b <= rho],
    shows=at_every_order(D, Q, rho),
    example={Q: D, b: 1, rho: 1},
    aside=lambda: identical_runs(1),
)
def renyi_from_concentrated() -> list[Reason]:
    bounded, top = u + c * test(y), u + abs(c)
    with suppose(rate > 0, each=[rate]) as any_rate:
        orders, below = (rate, rate + 1), show(bounded - top <= 0)
        values = [exp(order * (bounded - top)) for order in orders]
        tests = as_test(y, values[0]), as_test(y, values[1])
        unclipped = [
            show(equal(each(y), value), show(value <= 1, show(value.args[0] <= 0, below)))
            for each, value in zip(tests, values, strict=True)
        ]
        with suppose(w >= 0) as scope:
            each = for_all([epsilon], young(u=bounded - top))
            excused = show(concentrated(rate, w, *values), each, concentrated)
            excused = scope.close(show(concentrated(rate, w, tests[0](y), tests[1](y)), excused, *unclipped))
        means = compared(concentrated(rate), b, tests, use(at(show(_hidden), rate)), excused)
        means = at(written_out(means, concentrated), top)
        scaled = [
            averaged(
                equal(expect(y, law, exp(order * bounded)), exp(order * top) * expect(y, law, each(y))),
                [(y, law)],
                same,
                show(equal(exp(order * bounded), exp(order * top) * exp(order * (bounded - top)))),
                why="divide by the largest value, to get a test",
            )
            for law, order, each, same in zip((D, Q), orders, tests, unclipped, strict=True)
        ]
        products = (
            show(equal(exp((rate + 1) * top), exp(rate * top) * exp(top))),
            show(equal(exp(rate * ((rate + 1) * b)), exp(rate * top) * allowance(b, top))),
        )
        one, other = (fact.conclusion.args[0] for fact in scaled)
        spent, allowed = (rate * ((rate + 1) * budget) for budget in (b, rho))
        bound = show((rate + 1) * one - rate * other <= exp(spent), means, *scaled, *products)
        spare = show(exp(spent) <= exp(allowed), show(spent <= allowed))
        at_rate = any_rate.close(show(bound.conclusion.args[0] <= exp(allowed), bound, spare))
    with suppose(alpha > 1, each=[alpha]) as any_order:
        order = show(equal(alpha - 1 + 1, alpha))
        each = for_all([test, u, c], restated(use(at(at_rate, alpha - 1)), order))
        return [any_order.close(show(renyi_close(D, Q, alpha, alpha * rho), each, renyi_close))]
