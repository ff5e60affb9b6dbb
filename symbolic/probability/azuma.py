"""Azuma's inequality for the gap of a query that was picked after looking at the sample."""

from ada_verify.proofs.language import UNIT, Operand, Reason, Term, Theorem, alike, at, averaged, by_induction
from ada_verify.proofs.language import clip, define, equal, exp, fn, for_all, forall, functions, implies
from ada_verify.proofs.language import index, indicator, natural, recursion, show, suppose, theorem, total
from ada_verify.proofs.language import chance, expect, variable

from ..definitions import both_draws, counting, gap, on_population, on_sample, overall, update
from ..variables import OUTCOME, SAMPLE, P, S, T, a, b, c, i, m, pick, q, rate, s, y, z
from .draws import population_value_in_range
from .markov_union_hoeffding import markov

# A weight in [0, 1] that may depend on both the sample and the outcome.
W = variable("W", functions(SAMPLE, OUTCOME, UNIT))

# Replacing record i multiplies W by at most c. With c = 1, the weight does not read that record.
steady = define("steady", [W, i, c], forall([S, z, y], W(update(S, i, z), y) <= c * W(S, y)))

# The records from position s on, and how far q's first m values there add up above its population value.
records_from = define("records_from", [S, s], fn(i, S(s + i)))
_above = q(S(s + i)) - on_population(q, P)
surplus = define("surplus", [q, S, s, m, P], total(i, m, _above))

DRAWS = both_draws(T, y)


def mean(body: Term) -> Term:
    """The mean over the sample S and the outcome y of T(S)."""
    return overall(T, y, body)


def probability(event: Term) -> Term:
    return mean(indicator(event))


def deviation(position: Term) -> Term:
    """How far the picked query's value on one record is above its population value."""
    return pick(y)(S(position)) - on_population(pick(y), P)


def grows_by_at_most(exponent: Term, position: Term) -> Term:
    """Under the weight W, the record at this position has moment generating function <= exp(exponent)."""
    return mean(W(S, y) * exp(rate * deviation(position))) <= exp(exponent) * mean(W(S, y))


@theorem("The records from position 0 on are the sample", shows=equal(records_from(S, 0), S))
def from_the_start() -> list[Reason]:
    return [alike(records_from(S, 0), S, records_from)]


@theorem(
    "The surplus of a block is its size times its gap",
    given=[counting(b)],
    shows=equal(surplus(q, S, s, b, P), b * gap(q, records_from(S, s), b, P)),
)
def surplus_is_gap() -> list[Reason]:
    apart = averaged(equal(total(i, b, _above), total(i, b, q(S(s + i))) - b * on_population(q, P)), [(i, b)])
    return [apart, surplus, gap, on_sample, records_from]


@theorem("Each record adds at most 1 to the surplus", given=[natural(m)], shows=surplus(q, S, s, m, P) <= m)
def surplus_is_small() -> list[Reason]:
    def equation(count: Operand) -> list[Reason]:
        return [recursion(surplus(q, S, s, count, P), surplus), population_value_in_range()]

    return [by_induction(surplus(q, S, s, m, P) <= m, m, base=equation(0), step=lambda r, _: equation(r + 1))]


def _moment(count: Operand) -> Term:
    """exp(lambda surplus) over the first `count` records, scaled to be at most 1."""
    return exp(rate * (surplus(pick(y), S, s, count, P) - count))


_weight = fn([S, y], clip(_moment(m)))


@theorem(
    "The first m records give a weight that does not read the next one",
    given=[natural(m), rate >= 0],
    shows=equal(_weight(S, y), _moment(m)) & steady(_weight, s + m, 1),
)
def weight_so_far() -> list[Reason]:
    so_far = surplus(pick(y), S, s, m, P)
    small = show(
        _moment(m) <= 1,
        show(rate * (so_far - m) <= 0, surplus_is_small(q=pick(y))),
        why="the exponent is not positive, so clipping changes nothing",
    )
    unread = alike(
        surplus(pick(y), update(S, s + m, z), s, m, P),
        so_far,
        surplus,
        update,
        why="the surplus so far does not read the next record",
    )
    same = for_all([S, z, y], show(_weight(update(S, s + m, z), y) <= 1 * _weight(S, y), unread))
    return [small, show(steady(_weight, s + m, 1), same, steady)]


_each_record = forall([i, W], implies(index(i, b) & steady(W, s + i, 1), grows_by_at_most(c, s + i)))


@theorem(
    "One more record multiplies the moment generating function by at most exp(c)",
    given=[index(m, b), rate >= 0, _each_record],
    shows=mean(_moment(m + 1)) <= exp(c - rate) * mean(_moment(m)),
)
def one_more_factor() -> list[Reason]:
    weighted, is_weight = _weight(S, y) * exp(rate * deviation(s + m)), weight_so_far()
    exponent = rate * (surplus(pick(y), S, s, m, P) + deviation(s + m) - (m + 1))
    factored = show(
        equal(_moment(m + 1), exp(-rate) * weighted),
        show(equal(_moment(m + 1), exp(exponent)), recursion(surplus(pick(y), S, s, m + 1, P), surplus)),
        show(equal(exp(exponent), exp(-rate) * exp(exponent + rate))),
        show(equal(exp(exponent + rate), _moment(m) * exp(rate * deviation(s + m)))),
        is_weight,
    )
    split_off = averaged(
        equal(mean(_moment(m + 1)), exp(-rate) * mean(weighted)),
        DRAWS,
        factored,
        why="the earlier records are a weight for the next one",
    )
    bounded = show(
        mean(weighted) <= exp(c) * mean(_moment(m)),
        at(show(_each_record), m, _weight),
        is_weight,
        averaged(equal(mean(_weight(S, y)), mean(_moment(m))), DRAWS, is_weight),
        why="the hypothesis, with that weight",
    )
    return [split_off, bounded, show(equal(exp(c - rate), exp(-rate) * exp(c)))]


@theorem(
    "Bounds on the moment generating function multiply, record by record",
    given=[natural(b), rate >= 0, _each_record],
    shows=mean(_moment(b)) <= exp(b * (c - rate)),
)
def moments_multiply() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        before, after = exp(count * (c - rate)), exp((count + 1) * (c - rate))
        with suppose(count < b) as within:
            so_far = show(mean(_moment(count)) <= before, earlier)
            power = show(equal(after, exp(c - rate) * before))
            return [
                within.close(show(mean(_moment(count + 1)) <= after, one_more_factor(m=count), so_far, power))
            ]

    empty = show(equal(_moment(0), 1), recursion(surplus(pick(y), S, s, 0, P), surplus))
    base = [averaged(mean(_moment(0)) <= 1, DRAWS, empty), show(equal(exp(0 * (c - rate)), 1))]
    goal = implies(m <= b, mean(_moment(m)) <= exp(m * (c - rate)))
    with suppose(natural(m), each=[m]) as scope:
        proved = scope.close(by_induction(goal, m, base=base, step=step, why="induction on the records"))
    return [at(proved, b)]


block_gap = gap(pick(y), records_from(S, s), b, P)


@theorem(
    "Azuma's inequality",
    given=[counting(b), rate >= 0, _each_record],
    shows=probability(block_gap >= a) <= exp(b * (c - rate * a)),
)
def azuma() -> list[Reason]:
    scale, excess = exp(b * rate * (1 - a)), rate * (surplus(pick(y), S, s, b, P) - b * a)
    positive = show(implies(block_gap >= a, excess >= 0), surplus_is_gap(q=pick(y)))
    moment = scale * _moment(b)
    above = show(
        implies(block_gap >= a, moment >= 1),
        show(implies(excess >= 0, exp(excess) >= 1)),
        show(equal(exp(excess), moment)),
        positive,
        why="on the event, the exponent is not negative",
    )
    last_draw = DRAWS[1:]
    each_sample = markov(for_all([y], show(moment >= 0)), D=T(S), g=fn(y, moment), c=1)
    likelier = averaged(chance(y, T(S), block_gap >= a) <= chance(y, T(S), moment >= 1), last_draw, above)
    factored = averaged(equal(expect(y, T(S), moment), scale * expect(y, T(S), _moment(b))), last_draw)
    rare = averaged(
        probability(block_gap >= a) <= scale * mean(_moment(b)),
        DRAWS[:1],
        each_sample,
        likelier,
        factored,
        why="Markov's inequality, on the exponential",
    )
    return [rare, moments_multiply(), show(equal(exp(b * (c - rate * a)), scale * exp(b * (c - rate))))]
