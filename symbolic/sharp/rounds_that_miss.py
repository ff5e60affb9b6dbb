"""A union bound over the rounds, in which each has its own gap and its own fresh noise."""

from ada_verify.proofs.language import Operand, Reason, Term, Theorem, as_term, at_most, averaged
from ada_verify.proofs.language import by_induction, calculate, equal, exp, expect, first, fn, identity
from ada_verify.proofs.language import indicator, integer, joint, natural, normal, pair, recursion, replaced
from ada_verify.proofs.language import show, smaller, sqrt, suppose, theorem

from ..definitions import both_draws, counting, errors, gap, gaussian_transcript, iid, max_error, maximum
from ..definitions import noisy, on_population, on_sample, one_round, overall, process, query_at, transcript
from ..definitions import update
from ..probability.exponential import any_tangent_line
from ..probability.inequalities import times
from ..probability.normal_tail import both_ways, level, miss_factor, normal_miss
from ..probability.resampling import draw_by_draw
from ..probability.worst_query import complement, one_more_error, opposite_gap
from ..variables import A, P, S, a, alpha, b, c, j, k, n, q, r, sigma, t, u, w
from .gap_moment import gap_moment


def _game(count: Operand) -> Term:
    return fn(S, gaussian_transcript(A, S, n, sigma, count))


def _failed(history: Term, count: Operand) -> Term:
    """Whether some answer is off by more than alpha. With no rounds none is, even if alpha is negative."""
    return indicator((as_term(count) >= 1) & (max_error(history, count, P) > alpha))


def chance_of_failure(count: Operand) -> Term:
    return overall(_game(count), t, _failed(t, count))


_longer, _missed = update(t, k, pair(q, r)), indicator(abs(r - on_population(q, P)) > alpha)


@theorem(
    "A run fails earlier or in its last round",
    given=[natural(k)],
    shows=_failed(_longer, k + 1) <= _failed(t, k) + _missed,
)
def earlier_or_last() -> list[Reason]:
    with suppose(equal(k, 0)) as none:
        start = replaced(maximum(k, errors), none.supposed), recursion(maximum(0, errors), maximum)
        empty = none.close(show(equal(maximum(k, errors), 0), *start))
    whole = show(equal(k, 0) | (k >= 1), show(integer(k)), show(integer(0)))
    return [one_more_error(), empty, whole, max_error]


_last_tilt = both_ways(gap(query_at(t, k), S, n, P))


@theorem(
    "One more round adds its own chance of a miss",
    given=[natural(k), level > 0, sigma > 0],
    shows=expect(t, _game(k + 1)(S), _failed(t, k + 1))
    <= expect(t, _game(k)(S), _failed(t, k)) + miss_factor * expect(t, _game(k + 1)(S), _last_tilt),
)
def one_more_round() -> list[Reason]:
    law = normal(on_sample(q, S, n), sigma)
    rounds = one_round(A, fn([j, q], law))
    after, tilt = process(rounds, k + 1), both_ways(gap(first(t(k)), S, n, P))
    fails, tilts = (
        draw_by_draw(expect(t, after, body), recursion(after, process)) for body in (_failed(t, k + 1), tilt)
    )
    new_tilt = fn(t, tilt)(_longer)
    constant = averaged(
        equal(expect(r, law, new_tilt), both_ways(on_sample(q, S, n) - on_population(q, P))),
        [(r, law)],
        replaced(new_tilt, show(equal(_longer(k), pair(q, r)), update)),
        gap,
    )
    union = averaged(
        expect(r, law, _failed(_longer, k + 1)) <= _failed(t, k) + expect(r, law, _missed),
        [(r, law)],
        earlier_or_last(),
    )
    each = show(
        expect(r, law, _failed(_longer, k + 1)) <= _failed(t, k) + miss_factor * expect(r, law, new_tilt),
        union,
        normal_miss(a=on_sample(q, S, n), b=on_population(q, P)),
        constant,
        why="given the sample and the query, the answer is normal around the truth plus the gap",
    )
    so_far = expect(t, process(rounds, k), _failed(t, k))
    before = fails.conclusion.args[1].args[0]
    means = averaged(
        fails.conclusion.args[1] <= expect(t, before, _failed(t, k)) + miss_factor * tilts.conclusion.args[1],
        [(t, before), (q, A(k, t))],
        each,
        why="average over the earlier rounds and the query",
    )
    whole = show(
        fails.conclusion.args[0] <= so_far + miss_factor * tilts.conclusion.args[0],
        means,
        fails,
        tilts,
        joint,
    )
    return [whole, gaussian_transcript, transcript, noisy, query_at, joint]


# In round j, the mean of exp(z gap/sigma) is at most exp(sampling_exponent + slope sqrt(j)).
slope, sampling_exponent = level / (4 * n * sigma**2), level**2 / (8 * n * sigma**2)


@theorem(
    "The last query's gap, on both sides",
    given=[counting(n), natural(k), level > 0, sigma > 0],
    shows=overall(_game(k + 1), t, _last_tilt) <= 2 * exp(sampling_exponent) * exp(slope * sqrt(k + 1)),
)
def last_gap() -> list[Reason]:
    asked, facts = query_at(t, k), (show(level / sigma > 0), show(counting(k + 1)))
    high = gap_moment(*facts, k=k + 1, theta=level / sigma, f=fn(t, asked), why="for the last query")
    low = gap_moment(
        *facts, k=k + 1, theta=level / sigma, f=fn(t, complement(asked)), why="and its complement"
    )
    apart = averaged(
        equal(overall(_game(k + 1), t, _last_tilt), high.conclusion.args[0] + low.conclusion.args[0]),
        both_draws(_game(k + 1), t),
        replaced(exp(level / sigma * gap(complement(asked), S, n, P)), opposite_gap(q=asked)),
    )
    return [
        apart,
        high,
        low,
        show(equal(high.conclusion.args[1], exp(sampling_exponent) * exp(slope * sqrt(k + 1)))),
    ]


def _counted(count: Operand, root: Term, steepness: Term) -> Term:
    return smaller(count, 1 + 2 * root / steepness)


def sum_of_rounds(count: Operand, steepness: Term = slope) -> Term:
    """A bound on the sum of exp(steepness sqrt(j)), for j from 1 to `count`."""
    return _counted(count, sqrt(count), steepness) * exp(steepness * sqrt(count))


@theorem(
    "One more term of a sum that grows like exp(c sqrt(k))",
    given=[c > 0, a >= 0, b >= 0, equal(a**2, k), equal(b**2, k + 1), u > 0, u * (1 + (c * b - c * a)) <= w],
    shows=_counted(k, a, c) * u + w <= _counted(k + 1, b, c) * w,
)
def _one_more_term() -> list[Reason]:
    ordered, gain = show(a <= b), 1 + (c * b - c * a)
    apart = show(2 * b * (b - a) >= 1, why="the root is concave")
    late = calculate(
        u * (1 + 2 * a / c),
        at_most(u * (2 * b / c * gain), times(u, show(1 + 2 * a / c <= 2 * b / c * gain, apart, ordered))),
        at_most(2 * b / c * w, times(2 * b / c, show(u * gain <= w))),
    )
    return [late, times(k, show(u <= w, ordered))]


@theorem(
    "Only the last rounds count",
    given=[k >= 0, c > 0],
    shows=sum_of_rounds(k, c) + exp(c * sqrt(k + 1)) <= sum_of_rounds(k + 1, c),
)
def last_rounds_count() -> list[Reason]:
    now, later = c * sqrt(k), c * sqrt(k + 1)
    return [
        _one_more_term(any_tangent_line(a=now, b=later), a=sqrt(k), b=sqrt(k + 1), u=exp(now), w=exp(later))
    ]


each_round = miss_factor * (2 * exp(sampling_exponent))


@theorem(
    "The chance that any round misses",
    given=[counting(n), natural(k), level > 0, sigma > 0],
    shows=chance_of_failure(k) <= each_round * sum_of_rounds(k),
)
def any_round_misses() -> list[Reason]:
    positive, steep = show(miss_factor > 0), show(slope > 0)

    def step(count: Term, earlier: Theorem) -> list[Reason]:
        tilted, newest = last_gap(k=count), exp(slope * sqrt(count + 1))
        added = each_round * (sum_of_rounds(count) + newest)
        return [
            calculate(
                chance_of_failure(count + 1),
                at_most(
                    chance_of_failure(count) + miss_factor * tilted.conclusion.args[0],
                    one_more_round(k=count),
                    over=[(S, iid(P, n))],
                    why="a run fails earlier or in its last round",
                ),
                at_most(
                    added,
                    earlier,
                    times(miss_factor, tilted, positive),
                    identity(
                        added, each_round * sum_of_rounds(count) + miss_factor * tilted.conclusion.args[1]
                    ),
                    why="the induction hypothesis, and the moment generating function of the last gap",
                ),
                at_most(
                    each_round * sum_of_rounds(count + 1),
                    times(each_round, last_rounds_count(steep, k=count, c=slope), positive),
                ),
                why="add one round",
            )
        ]

    never = averaged(chance_of_failure(0) <= 0, both_draws(_game(0), t))
    base = [never, show(equal(_counted(0, sqrt(0), slope), 0), steep)]
    goal = chance_of_failure(k) <= each_round * sum_of_rounds(k)
    return [by_induction(goal, k, base=base, step=step, why="induction on the rounds")]
