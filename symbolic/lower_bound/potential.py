"""A potential that rises with every accurate round, and yet cannot pass n (tau + 1).

It adds up the scores of the sampled points. An active point outside the sample makes those rise, so the
potential is charged in advance for each round in which such a point may have been dropped.
"""

from fractions import Fraction

from ada_verify.bounds.lower import miss_cost, round_gain
from ada_verify.proofs.language import BOOL, Operand, Range, Reason, Term, Theorem, at_most, averaged, between
from ada_verify.proofs.language import calculate, change_order, clip, conjuncts, define, equal, equals, expect
from ada_verify.proofs.language import first, fn, identity, if_else, index, indicator, nested, real, replaced
from ada_verify.proofs.language import second, show, suppose, theorem, total, variable

from ..definitions import counting
from ..probability.biased_bits import biased_bits, centred_bit, coins
from ..probability.inequalities import times
from ..probability.uniform_points import N
from ..variables import a, alpha, b, c, i, k, m, n, s, u, v, w
from .one_round import (
    IS_BLIND,
    ROUND,
    answer,
    drawn,
    error,
    evidence_square,
    hidden_evidence,
    in_range,
    missed,
)
from .one_round import outcome, point_evidence, replies, round_mean, sampled, small_evidence, total_evidence
from .tracer import BLANK, is_active, new_score, page, reply, tau, traced

# A score moved into [-(tau + 1), tau + 1], which no real score leaves. The form shows it bounded.
capped = define("capped_score", [s, tau], (tau + 1) * (2 * real(clip((s / (tau + 1) + 1) / 2)) - 1))

# How near a point is to being dropped: 0 at the start, and 1 once it is.
drift = define("score_drift", [s, tau], real(clip(s**2 / tau**2)))


@theorem("A capped score is at most its cap", given=[tau > 0], shows=capped(s, tau) <= tau + 1)
def _below_cap() -> list[Reason]:
    return [capped]


@theorem("Capping keeps a small score", given=[tau > 0, abs(s) <= tau + 1], shows=equal(capped(s, tau), s))
def _uncapped() -> list[Reason]:
    middle = (s / (tau + 1) + 1) / 2
    unclipped = show(equal(real(clip(middle)), middle), show(between(-1, s / (tau + 1), 1)))
    return [
        replaced((tau + 1) * (2 * real(clip(middle)) - 1), unclipped),
        identity((tau + 1) * (2 * middle - 1), s),
        capped,
    ]


@theorem(
    "The drift is a square, up to 1",
    given=[tau > 0],
    shows=between(0, drift(s, tau), s**2 / tau**2)
    & equal(drift(s, tau), if_else(is_active(s), s**2 / tau**2, 1)),
)
def _drift_value() -> list[Reason]:
    return [show(s**2 / tau**2 >= 0), show(equal(s**2 / tau**2 < 1, is_active(s))), drift]


def _charge(count: Operand) -> Term:
    return (k - count) / (6 * N)


def _worth(count: Operand, point: Term, score: Term) -> Term:
    return if_else(sampled(point), capped(score, tau), -_charge(count) * drift(score, tau))


def _sum(count: Operand, scores: Term) -> Term:
    return total(u, N, _worth(count, u, scores(u)))


_square = alpha**2 / 6 + round_mean(missed)


def _loss(square: Term = _square) -> Term:
    """The most by which one round's drift raises the charge for one point."""
    return k / (6 * N) * (square / tau**2 + 1 / (3 * N * tau))


@theorem(
    "The charge for an active point grows slowly",
    given=[N > 0, tau > 0, m >= 0, m + 1 <= k, is_active(s), equal(c, -1 / N / 6), w <= b, b >= 0],
    shows=-_charge(m) * (s**2 / tau**2) - _loss(b) <= -_charge(m + 1) * ((s**2 + 2 * s * c + w) / tau**2),
)
def _slow_charge() -> list[Reason]:
    most, before, after = b / tau**2 + 1 / (3 * N * tau), s**2 / tau**2, (s**2 + 2 * s * c + w) / tau**2
    pulled = times(1 / (3 * N), show(-s <= tau))
    grown = times(1 / tau**2, show(2 * s * c + w <= b + tau / (3 * N), pulled))
    bounded = show(
        after <= before + most,
        grown,
        identity(1 / tau**2 * (b + tau / (3 * N)), most),
        identity(after, before + 1 / tau**2 * (2 * s * c + w)),
    )
    charges = [times(1 / (6 * N), show(k - (m + 1) <= limit)) for limit in (k - m, k)]
    parts = (
        times(_charge(m + 1), bounded),
        times(before, show(_charge(m + 1) <= _charge(m), charges[0])),
        times(most, show(_charge(m + 1) <= k / (6 * N), charges[1])),
    )
    expanded = identity(_charge(m + 1) * (before + most), before * _charge(m + 1) + most * _charge(m + 1))
    products = identity(-_charge(m) * before - _loss(b), -(before * _charge(m)) - most * (k / (6 * N)))
    return [*parts, expanded, products, identity(-_charge(m + 1) * after, -(_charge(m + 1) * after))]


def _least_gain(point: Term) -> Term:
    return round_mean(point_evidence(point)) + (1 - indicator(sampled(point))) / (6 * N) - _loss()


def _worth_after(point: Term) -> Term:
    return _worth(m + 1, point, new_score(v, drawn, answer, point))


_ONE_ROUND = [counting(N), tau > 0, m >= 0, m + 1 <= k, IS_BLIND]
_OVER_ROUND: list[Range] = [(outcome, ROUND)]


def _no_gain_in_missing() -> Theorem:
    return show(_square >= 0, averaged(round_mean(missed) >= 0, _OVER_ROUND))


@theorem(
    "One point's worth, after one round",
    given=[*_ONE_ROUND, index(i, N)],
    shows=_worth(m, i, v(i)) + _least_gain(i) <= round_mean(_worth_after(i)),
)
def one_point() -> list[Reason]:
    score, moved, mean = v(i), point_evidence(i), round_mean(point_evidence(i))
    after, goal = round_mean(_worth_after(i)), one_point.statement.conclusion
    loss = _loss_is_positive(_no_gain_in_missing(), b=_square)
    with suppose(~is_active(score)) as dropped:
        unmoved = averaged(equal(after, _worth(m + 1, i, score)), _OVER_ROUND)
        nothing, one = (
            show(equal(mean, 0), hidden_evidence()),
            show(equal(drift(score, tau), 1), _drift_value(s=score)),
        )
        repaid = _repaid(one, a=capped(score, tau), w=drift(score, tau), z=sampled(i))
        if_dropped = dropped.close(
            show(goal, unmoved, nothing, repaid, loss, why="a dropped point's charge falls due")
        )
    with suppose(is_active(score), sampled(i)) as seen:
        small = conjuncts(small_evidence(in_range(), a=centred_bit(drawn, i), r=error))[:2]
        caps = _uncapped(s=score), _uncapped(*small, s=score + moved)
        added = averaged(equal(after, _worth(m, i, score) + mean), _OVER_ROUND, *caps)
        none = show(equal((1 - indicator(sampled(i))) / (6 * N), 0))
        if_seen = seen.close(show(goal, added, none, loss, why="a sampled point gains its evidence"))
    with suppose(is_active(score), ~sampled(i)) as unseen:
        value = show(equal(mean, -1 / N / 6), hidden_evidence())
        slow = _slow_charge(
            value,
            evidence_square(),
            _no_gain_in_missing(),
            s=score,
            c=mean,
            w=round_mean(moved**2),
            b=_square,
        )
        square = times(_charge(m + 1), conjuncts(_drift_value(s=score + moved))[1])
        expanded = -_charge(m + 1) * ((score**2 + 2 * score * moved + moved**2) / tau**2)
        each = show(
            expanded <= _worth_after(i),
            square,
            identity(expanded, -square.conclusion.args[1]),
            identity(-_charge(m + 1) * drift(score + moved, tau), -square.conclusion.args[0]),
        )
        bounded = averaged(slow.conclusion.args[1] <= after, _OVER_ROUND, each)
        now = show(equal(drift(score, tau), score**2 / tau**2), _drift_value(s=score))
        cancelled = show(equal(mean + (1 - indicator(sampled(i))) / (6 * N), 0), value)
        if_unseen = unseen.close(
            show(goal, slow, bounded, now, cancelled, why="any other point drifts slowly")
        )
    return [if_dropped, if_seen, if_unseen]


@theorem("A round's loss is not negative", given=[N > 0, tau > 0, k >= 0, b >= 0], shows=_loss(b) >= 0)
def _loss_is_positive() -> list[Reason]:
    return [show(k / (6 * N) >= 0), show(b / tau**2 + 1 / (3 * N * tau) >= 0)]


_is_sampled = variable("z", BOOL)


@theorem(
    "One round's charge for a dropped point",
    given=[N > 0, equal(w, 1)],
    shows=equal(
        if_else(_is_sampled, a, -_charge(m) * w) + (1 - indicator(_is_sampled)) / (6 * N),
        if_else(_is_sampled, a, -_charge(m + 1) * w),
    ),
)
def _repaid() -> list[Reason]:
    return []


_sample_size = total(u, N, indicator(sampled(u)))
FEW_ARE_SAMPLED = _sample_size <= n
_sum_after = total(u, N, _worth_after(u))


@theorem(
    "The sum of the points' worths, after one round",
    given=[*_ONE_ROUND, alpha >= 0, FEW_ARE_SAMPLED],
    shows=_sum(m, v) + round_gain - miss_cost * round_mean(missed) <= round_mean(_sum_after),
)
def all_points() -> list[Reason]:
    swapped = change_order(total(u, N, round_mean(_worth_after(u))))
    with suppose(index(u, N), each=[u]) as scope:
        each = scope.close(one_point(i=u))

    def lower(evidence: Term, size: Term) -> Term:
        return _sum(m, v) + evidence + (N - size) / (6 * N) - N * _loss()

    least = total_evidence().conclusion.args[0]
    share = times(1 / (6 * N), show(FEW_ARE_SAMPLED))
    shares = (
        identity((N - size) / (6 * N), Fraction(1, 6) - 1 / (6 * N) * size) for size in (n, _sample_size)
    )
    whole = lower(total(u, N, round_mean(point_evidence(u))), _sample_size)
    first_form = all_points.statement.conclusion.args[0]
    return [
        calculate(
            first_form,
            equals(lower(least, n), identity(first_form, lower(least, n))),
            at_most(
                whole,
                total_evidence(),
                share,
                *shares,
                why="the fingerprinting lemma, and few points are sampled",
            ),
            equals(total(u, N, _worth(m, u, v(u)) + _least_gain(u)), over=[(u, N)]),
            at_most(swapped.conclusion.args[0], each, over=[(u, N)], why="each point's own gain"),
            equals(swapped.conclusion.args[1], swapped),
            why="add up the points",
        )
    ]


ceiling = n * (tau + 1)


@theorem(
    "The points' worths add up to at most n (tau + 1)",
    given=[N > 0, tau > 0, m <= k, FEW_ARE_SAMPLED],
    shows=_sum(m, v) <= ceiling,
)
def below_ceiling() -> list[Reason]:
    charged = show(
        -_charge(m) * drift(v(u), tau) <= 0, show(_charge(m) >= 0), conjuncts(_drift_value(s=v(u)))[0]
    )
    summed = averaged(_sum(m, v) <= (tau + 1) * _sample_size, [(u, N)], _below_cap(s=v(u)), charged)
    return [summed, times(tau + 1, show(FEW_ARE_SAMPLED))]


def is_accurate(notes: Term) -> Term:
    return second(notes) <= alpha


def potential(count: Operand, notes: Term) -> Term:
    """While all answers are accurate, the worths less the gain that is due. After a miss, its maximum."""
    return if_else(is_accurate(notes), _sum(count, first(notes)) - count * round_gain, ceiling + miss_cost)


@theorem("The potential begins at 0", given=[tau > 0, alpha >= 0], shows=equal(potential(0, BLANK), 0))
def first_potential() -> list[Reason]:
    still = show(equal(drift(0, tau), 0), _drift_value(s=0))
    return [averaged(equal(_sum(0, first(BLANK)), 0), [(u, N)], _uncapped(s=0), still)]


_next_potential = potential(m + 1, traced(page, coins, second(reply), tau, N))


@theorem(
    "The potential does not fall on average",
    given=[*(fn(v, each)(first(page)) for each in _ONE_ROUND), alpha >= 0, FEW_ARE_SAMPLED, round_gain >= 0],
    shows=potential(m, page)
    <= expect(coins, biased_bits(N), expect(reply, replies(second(coins)), _next_potential)),
)
def potential_rises() -> list[Reason]:
    def on_page(term: Term) -> Term:
        return fn(v, term)(first(page))

    after, due = fn([coins, reply], _next_potential)(drawn, second(outcome)), (m + 1) * round_gain
    with suppose(is_accurate(page)) as accurate:
        highest = below_ceiling(m=m + 1, v=fn(u, on_page(new_score(v, drawn, answer, u))))
        not_negative = times(m + 1, show(round_gain >= 0))
        each = show(
            on_page(_sum_after) - due + miss_cost * on_page(missed) <= after, highest, not_negative, traced
        )
        lower = on_page(round_mean(_sum_after) - due + miss_cost * round_mean(missed))
        rising = calculate(
            potential(m, page),
            at_most(
                lower,
                all_points(v=first(page)),
                identity(due, m * round_gain + round_gain),
                why="the worths rise",
            ),
            at_most(
                round_mean(after),
                each,
                over=_OVER_ROUND,
                why="a miss raises the potential to its largest value",
            ),
            why="while every answer has been accurate",
        )
        if_accurate = accurate.close(rising)
    with suppose(~is_accurate(page)) as failed:
        if_failed = failed.close(averaged(equal(potential(m, page), round_mean(after)), _OVER_ROUND, traced))
    return [if_accurate, if_failed, nested(round_mean(after))]
