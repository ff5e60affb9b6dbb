"""Finite sums and maxima."""

from ada_verify.proofs.language import REAL, Operand, Reason, Term, Theorem, alike, at, averaged, by_induction
from ada_verify.proofs.language import equal, forall, functions, if_else, implies, index, indicator, iterate
from ada_verify.proofs.language import natural, recursion, replaced, show, suppose, theorem, total, variable

from ..definitions import argmax, counting, h, maximum, update
from ..variables import OUTCOME, c, g, i, j, k, m, n, v, y


@theorem("A sum of equal terms", given=[natural(n)], shows=equal(total(i, n, c), n * c))
def constant_sum() -> list[Reason]:
    def equation(count: Operand) -> list[Reason]:
        return [recursion(total(i, count, c))]

    return [
        by_induction(equal(total(i, n, c), n * c), n, base=equation(0), step=lambda m, _: equation(m + 1))
    ]


@theorem(
    "A sum over a sequence with one more entry",
    given=[natural(n)],
    shows=equal(total(i, n + 1, g(update(h, n, y)(i))), total(i, n, g(h(i))) + g(y)),
)
def one_more_term() -> list[Reason]:
    longer = update(h, n, y)
    earlier = alike(total(i, n, g(longer(i))), total(i, n, g(h(i))), update)
    return [recursion(total(i, n + 1, g(longer(i)))), earlier, show(equal(g(longer(n)), g(y)), update)]


@theorem(
    "A sum with one term that is not zero",
    given=[natural(n), natural(j)],
    shows=equal(total(i, n, if_else(equal(i, j), c, 0)), if_else(j < n, c, 0)),
)
def single_term() -> list[Reason]:
    def up_to(count: Term | int) -> Term:
        return total(i, count, if_else(equal(i, j), c, 0))

    goal = equal(up_to(n), if_else(j < n, c, 0))
    return [by_induction(goal, n, base=[recursion(up_to(0))], step=lambda m, _: [recursion(up_to(m + 1))])]


@theorem(
    "A sum of non-negative terms is at least each of them",
    given=[natural(n), index(j, n), forall(i, implies(index(i, n), v(i) >= 0))],
    shows=v(j) <= total(i, n, v(i)),
)
def term_below_sum() -> list[Reason]:
    rest_dropped = averaged(total(i, n, if_else(equal(i, j), v(j), 0)) <= total(i, n, v(i)), [(i, n)])
    return [rest_dropped, single_term(c=v(j))]


@theorem("A maximum is at least each entry", given=[natural(k), index(j, k)], shows=v(j) <= maximum(k, v))
def below_maximum() -> list[Reason]:
    goal = implies(j < k, v(j) <= maximum(k, v))
    return [by_induction(goal, k, base=[], step=lambda m, _: [recursion(maximum(m + 1, v), maximum)])]


@theorem(
    "A maximum of non-negative entries is one of them",
    given=[counting(k), forall(j, v(j) >= 0)],
    shows=index(argmax(k, v), k) & equal(maximum(k, v), v(argmax(k, v))),
)
def maximum_is_attained() -> list[Reason]:
    def equations(count: Term | int) -> list[Reason]:
        return [recursion(maximum(count, v), maximum), recursion(argmax(count, v), argmax)]

    attained = index(argmax(k, v), k) & equal(maximum(k, v), v(argmax(k, v)))
    empty = equal(argmax(k, v), 0) & equal(maximum(k, v), 0)
    goal = if_else(equal(k, 0), empty, attained)

    def step(m: Term, _: Theorem) -> list[Reason]:
        best, later = argmax(m, v), argmax(m + 1, v)
        with suppose(equal(later, m)) as new:
            if_new = new.close(show(index(later, m + 1), replaced(index(later, m + 1), new.supposed)))
        with suppose(equal(later, best)) as old:
            same = replaced(index(later, m + 1), old.supposed)
            if_old = old.close(show(equal(m, 0) | index(later, m + 1), same))
        either = show(equal(later, m) | (equal(later, best) & ~equal(m, 0)), *equations(m + 1))
        is_index = show(index(later, m + 1), either, if_new, if_old)
        is_largest = show(
            equal(maximum(m + 1, v), v(later)), *equations(m + 1), at(show(forall(j, v(j) >= 0)), m)
        )
        return [is_index, is_largest]

    why = "induction: each new entry is the largest so far, or changes nothing"
    return [by_induction(goal, k, base=equations(0), step=step, why=why)]


_other = variable("v'", v.sort)
_agree = forall(j, implies(j < k, equal(v(j), _other(j))))


@theorem(
    "A maximum depends only on its own entries",
    given=[natural(k), _agree],
    shows=equal(maximum(k, v), maximum(k, _other)),
)
def same_maximum() -> list[Reason]:
    def equations(count: Operand) -> list[Reason]:
        return [recursion(maximum(count, each), maximum) for each in (v, _other)]

    def step(count: Term, _: Theorem) -> list[Reason]:
        return [*equations(count + 1), at(show(_agree), count)]

    goal = implies(m <= k, equal(maximum(m, v), maximum(m, _other)))
    with suppose(natural(m), each=[m]) as scope:
        proved = scope.close(by_induction(goal, m, base=equations(0), step=step))
    return [at(proved, k)]


_rule, _other_rule = (variable(name, functions(REAL, OUTCOME, OUTCOME)) for name in ("F", "F'"))
_same_steps = forall(j, implies(index(j, k), equal(_rule(j), _other_rule(j))))


@theorem(
    "A recursion depends only on the steps that it takes",
    given=[natural(k), _same_steps],
    shows=equal(iterate(k, y, _rule), iterate(k, y, _other_rule)),
)
def same_recursion() -> list[Reason]:
    def equations(count: Operand) -> list[Reason]:
        return [recursion(iterate(count, y, each)) for each in (_rule, _other_rule)]

    def step(count: Term, _: Theorem) -> list[Reason]:
        return [*equations(count + 1), at(show(_same_steps), count)]

    goal = implies(m <= k, equal(iterate(m, y, _rule), iterate(m, y, _other_rule)))
    with suppose(natural(m), each=[m]) as scope:
        proved = scope.close(by_induction(goal, m, base=equations(0), step=step))
    return [at(proved, k)]


@theorem(
    "A number equals at most one index",
    given=[natural(n)],
    shows=total(i, n, indicator(equal(c, i))) <= indicator(c <= n - 1),
)
def at_most_one_index() -> list[Reason]:
    def equation(count: Operand) -> list[Reason]:
        return [recursion(total(i, count, indicator(equal(c, i))))]

    goal = total(i, n, indicator(equal(c, i))) <= indicator(c <= n - 1)
    return [by_induction(goal, n, base=equation(0), step=lambda count, _: equation(count + 1))]
