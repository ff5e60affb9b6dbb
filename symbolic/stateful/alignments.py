"""Alignments: two runs can be brought into a relation, at a cost that is paid from a budget."""

from typing import Any

from ada_verify.proofs.language import BOOL, REAL, UNIT, Operand, Reason, Term, Theorem, alike, any_sort
from ada_verify.proofs.language import as_test, at, averaged, bind, define, distributions, equal, exp, expect
from ada_verify.proofs.language import fn, for_all, forall, functions, image, implies, nested, show, suppose
from ada_verify.proofs.language import theorem, use, variable, written_out

from ..probability.draws import mean_is_a_test
from ..variables import a, b, c, epsilon, rate, w


def primed(letter: Term) -> Term:
    """The letter that stands for the same thing in the second run."""
    return variable(f"{letter.label}'", letter.sort)


def in_both(**values: tuple[Operand, Operand]) -> dict[str, Any]:
    """Values for letters of the first run and for their primed twins, to pass to a lemma."""
    return {name + mark: both[run] for name, both in values.items() for run, mark in enumerate(("", "'"))}


ONE, TWO = any_sort("one"), any_sort("two")
x, y = variable("x", ONE), variable("y", TWO)
D = variable("D", distributions(ONE))
F, G = variable("F", functions(ONE, distributions(TWO))), variable("G", functions(ONE, TWO))
f, g = variable("f", functions(ONE, UNIT)), variable("g", functions(TWO, UNIT))
x2, D2, F2, G2, f2, g2, left = map(primed, [x, D, F, G, f, g, w])
R, Q = variable("R", functions(ONE, ONE, REAL, BOOL)), variable("Q", functions(TWO, TWO, REAL, BOOL))
move = variable("move", functions(ONE, ONE))

# B(w, a, b) says that the budget w excuses a chance a in one run by a chance b in the other. There are two
# such rules. The second is Young's form of a^(lambda + 1) <= (exp((lambda + 1) w) b)^lambda.
B = variable("B", functions(REAL, REAL, REAL, BOOL))
pure = define("pure_rule", [w, a, b], a <= exp(w) * b)


def allowance(budget: Term, level: Term, at_rate: Term = rate) -> Term:
    return exp(at_rate * ((at_rate + 1) * budget - level))


concentrated = define(
    "concentrated_rule",
    [rate, w, a, b],
    forall(epsilon, (rate + 1) * a <= rate * exp(epsilon) * b + allowance(w, epsilon)),
)


def respects(rule: Term, relation: Term, test: Term, other: Term) -> Term:
    """Wherever the relation holds, what is left of the budget excuses one test's value by the other's."""
    u = variable("u", test.sort.args[0])
    related = relation(u, primed(u), left)
    return forall([u, primed(u), left], implies(related, rule(left, test(u), other(primed(u)))))


_means = expect(x, D, f(x)), expect(x, D2, f2(x))

# From the budget c, draws from D and D' can be brought into the relation R with what is then left of it.
aligned = define("aligned", [B, D, D2, R, c], forall([f, f2], implies(respects(B, R, f, f2), B(c, *_means))))

# For the price c, the second run's draw from D can be made to be the first run's, moved.
_after_the_move = forall(x, B(w - c, f(x), f2(move(x))))
movable = define(
    "movable",
    [B, D, move, c],
    forall([f, f2, w], implies(_after_the_move, B(w, _means[0], expect(x, D, f2(x))))),
)


def shareable(rule: Term, law: Term) -> Term:
    """Both runs can have the same draw for nothing."""
    u = variable("u", law.sort.args[0])
    return movable(rule, law, fn(u, u), 0)


def tested(alignment: Theorem, test: Term, other: Term, *by: Reason) -> Theorem:
    return use(at(written_out(alignment, aligned), test, other), *by)


def moved(movability: Theorem, test: Term, other: Term, budget: Term, *by: Reason) -> Theorem:
    return use(at(written_out(movability, movable), test, other, budget), *by)


def flattened(law: Term, test: Term) -> Theorem:
    u = variable("u", test.sort.args[0])
    return nested(expect(u, law, test(u)))


def unclipped(point: Term, law: Term, inner: Term, same: Theorem) -> Theorem:
    """A mean of `inner` made into a test is the mean of `inner`, if `same` shows that it is one already."""
    as_a_test = as_test(point, inner)(point)
    return alike(expect(point, law, as_a_test), expect(point, law, inner), for_all([point], same))


@theorem("Under pure privacy, a shared draw is free", shows=shareable(pure, D))
def pure_shares() -> list[Reason]:
    with suppose(forall(x, pure(w - 0, f(x), f2(x))), each=[f, f2, w]) as scope:
        goal = pure(w, expect(x, D, f(x)), expect(x, D, f2(x)))
        return [scope.close(averaged(goal, [(x, D)], at(scope.supposed, x), pure)), movable]


@theorem("Under concentrated privacy, a shared draw is free", shows=shareable(concentrated(rate), D))
def concentrated_shares() -> list[Reason]:
    with suppose(forall(x, concentrated(rate, w - 0, f(x), f2(x))), each=[f, f2, w]) as scope:
        here = at(written_out(at(scope.supposed, x), concentrated), epsilon)
        one, other = (expect(x, D, test(x)) for test in (f, f2))
        bound = rate * exp(epsilon) * other + allowance(w, epsilon)
        each = for_all([epsilon], averaged((rate + 1) * one <= bound, [(x, D)], here))
        return [scope.close(show(concentrated(rate, w, one, other), each, concentrated)), movable]


@theorem(
    "A move aligns a draw with itself",
    given=[movable(B, D, move, c), forall(x, R(x, move(x), w - c))],
    shows=aligned(B, D, D, R, w),
)
def by_one_move() -> list[Reason]:
    with suppose(respects(B, R, f, f2), each=[f, f2]) as tests:
        related = at(show(forall(x, R(x, move(x), w - c))), x)
        each = for_all([x], use(at(tests.supposed, x, move(x), w - c), related))
        return [tests.close(moved(show(movable(B, D, move, c)), f, f2, w, each)), aligned]


_each_follows = forall([x, x2, w], implies(R(x, x2, w), aligned(B, F(x), F2(x2), Q, w)))


@theorem(
    "Alignments follow one another",
    given=[aligned(B, D, D2, R, c), _each_follows],
    shows=aligned(B, bind(x, D, F(x)), bind(x, D2, F2(x)), Q, c),
)
def in_sequence() -> list[Reason]:
    runs = bind(x, D, F(x)), bind(x, D2, F2(x))
    later, later2 = expect(y, F(x), g(y)), expect(y, F2(x), g2(y))
    is_test, is_test2 = mean_is_a_test(D=F(x), phi=g), mean_is_a_test(D=F2(x), phi=g2)
    test, test2 = as_test(x, later), as_test(x, later2)
    with suppose(respects(B, Q, g, g2), each=[g, g2]) as tests:
        with suppose(R(x, x2, w), each=[x, x2, w]) as related:
            inner = tested(use(at(show(_each_follows), x, x2, w)), g, g2)
            each = show(B(w, test(x), test2(x2)), inner, is_test, at(for_all([x], is_test2), x2))
        outer = tested(show(aligned(B, D, D2, R, c)), test, test2, related.close(each))
        plain = unclipped(x, D, later, is_test), unclipped(x, D2, later2, is_test2)
        goal = B(c, expect(y, runs[0], g(y)), expect(y, runs[1], g2(y)))
        whole = show(goal, outer, *plain, flattened(runs[0], g), flattened(runs[1], g2))
    return [tests.close(whole), aligned]


_carried = forall([x, x2, w], implies(R(x, x2, w), Q(G(x), G2(x2), w)))


@theorem(
    "An alignment passes through functions",
    given=[aligned(B, D, D2, R, c), _carried],
    shows=aligned(B, image(D, G), image(D2, G2), Q, c),
)
def through_functions() -> list[Reason]:
    with suppose(respects(B, Q, g, g2), each=[g, g2]) as tests:
        with suppose(R(x, x2, w), each=[x, x2, w]) as related:
            facts = at(show(_carried), x, x2, w), at(tests.supposed, G(x), G2(x2), w)
            each = related.close(show(B(w, g(G(x)), g2(G2(x2))), *facts))
        outer = tested(show(aligned(B, D, D2, R, c)), as_test(x, g(G(x))), as_test(x, g2(G2(x))), each)
        goal = B(c, expect(y, image(D, G), g(y)), expect(y, image(D2, G2), g2(y)))
        whole = show(goal, outer, flattened(image(D, G), g), flattened(image(D2, G2), g2))
    return [tests.close(whole), aligned]


_each_draw = forall(x, aligned(B, F(x), F2(x), Q, c))


@theorem(
    "An alignment survives a draw that both runs share",
    given=[shareable(B, D), _each_draw],
    shows=aligned(B, bind(x, D, F(x)), bind(x, D, F2(x)), Q, c),
)
def after_shared_draw() -> list[Reason]:
    same = fn([x, x2, w], equal(x, x2) & equal(w, c))
    shared = by_one_move(R=same, move=fn(x, x), c=0, w=c)
    with suppose(same(x, x2, w), each=[x, x2, w]) as related:
        follows = related.close(show(aligned(B, F(x), F2(x2), Q, w), at(show(_each_draw), x)))
    return [in_sequence(shared, follows, R=same, **in_both(D=(D, D)))]


def made_equal(law: Term) -> Term:
    """The relation that two outcomes of this sort are equal, and that the budget is not overspent."""
    u = variable("u", law.sort.args[0])
    return fn([u, primed(u), left], equal(u, primed(u)) & (left >= 0))


def hidden(rule: Term, one: Term, other: Term, budget: Operand) -> Term:
    return aligned(rule, one, other, made_equal(one), budget)
