"""The union bound over all subsets of n numbers."""

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, at, averaged
from ada_verify.proofs.language import by_induction, chance, clip, equal, exp, fn, for_all, forall, functions
from ada_verify.proofs.language import implies, laws, log, make, natural, recursion, replaced, show, smaller
from ada_verify.proofs.language import suppose, theorem, total, use, variable

from ..definitions import update
from ..variables import OUTCOME, D, b, g, i, n, u, y
from .inequalities import product_of_exponentials

# A weight in [0, 1] for each position. A subset is the case of weights 0 and 1.
weights = variable("omega", functions(REAL, UNIT))
_value = variable("V", functions(OUTCOME, REAL, REAL))


def _weighted(count: Operand, chosen: Term = weights) -> Term:
    return total(i, count, chosen(i) * _value(y, i))


def _least(count: Operand) -> Term:
    """The least sum of any subset, which is that of the negative numbers."""
    return total(i, count, smaller(_value(y, i), 0))


def _each_is_rare(count: Operand, level: Term) -> Term:
    return forall(weights, chance(y, D, _weighted(count) <= level) <= b)


def _all_are_rare(count: Operand, level: Term) -> Term:
    return chance(y, D, _least(count) <= level) <= exp(count * log(2)) * b


def _claim(count: Operand) -> Term:
    return forall(g, implies(_each_is_rare(count, g(y)), _all_are_rare(count, g(y))))


@theorem("The union bound over subsets, at every level", given=[natural(n)], shows=_claim(n))
def _at_every_level() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        def with_last_weight(bit: int, level: Term) -> Theorem:
            extended = update(weights, m, clip(bit))
            longer = _weighted(m + 1, extended)
            parts = recursion(longer), alike(_weighted(m, extended), _weighted(m), update)
            entry = show(equal(make("apply", extended, m), clip(bit)), update)
            last = replaced(extended(m) * _value(y, m), entry)
            added = show(equal(longer, _weighted(m) + bit * _value(y, m)), *parts, last)
            same = averaged(
                equal(chance(y, D, _weighted(m) <= level), chance(y, D, longer <= g(y))), [(y, D)], added
            )
            each = show(chance(y, D, _weighted(m) <= level) <= b, same, at(scope.supposed, extended))
            return use(at(earlier, fn(y, level)), for_all([weights], each))

        with suppose(_each_is_rare(m + 1, g(y)), each=[g]) as scope:
            levels = g(y), g(y) - _value(y, m)
            left_out, taken = (chance(y, D, _least(m) <= level) for level in levels)
            either = averaged(
                chance(y, D, _least(m + 1) <= g(y)) <= left_out + taken,
                [(y, D)],
                recursion(_least(m + 1)),
                why="the last number is left out or taken",
            )
            doubled = show(
                equal(exp((m + 1) * log(2)), 2 * exp(m * log(2))),
                product_of_exponentials((m + 1) * log(2), log(2), m * log(2)),
                use(laws.EXP_OF_LOG, a=2),
            )
            halves = [with_last_weight(bit, level) for bit, level in enumerate(levels)]
            return [scope.close(show(_all_are_rare(m + 1, g(y)), either, *halves, doubled))]

    with suppose(_each_is_rare(0, g(y)), each=[g]) as empty:
        sums = _weighted(0), _least(0)
        same = averaged(
            equal(*(chance(y, D, each <= g(y)) for each in sums)), [(y, D)], *map(recursion, sums)
        )
        one = show(equal(exp(0 * log(2)), 1))
        base = empty.close(show(_all_are_rare(0, g(y)), same, at(empty.supposed, weights), one))
    return [by_induction(_claim(n), n, base=[base], step=step, why="induction on the numbers")]


@theorem("The union bound over subsets", given=[natural(n), _each_is_rare(n, u)], shows=_all_are_rare(n, u))
def over_subsets() -> list[Reason]:
    return [at(_at_every_level(), fn(y, u))]
