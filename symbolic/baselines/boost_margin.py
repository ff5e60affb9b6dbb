"""The margin of Wacky Boost's vote on its own records, built up one feature at a time."""

from ada_verify.proofs.language import REAL, UNIT, Operand, Reason, Term, Theorem, alike, at, at_most
from ada_verify.proofs.language import averaged, both, by_induction, calculate, chance, change_order, clip
from ada_verify.proofs.language import conjuncts, define, equal, equals, exp, expect, first, fn, for_all
from ada_verify.proofs.language import forall, functions, implies, index, indicator, natural, nested, pair
from ada_verify.proofs.language import recursion, replaced, second, show, suppose, theorem, total, use
from ada_verify.proofs.language import variable, where, written_out

from ..definitions import counting, iid, on_sample, update
from ..probability.fair_bits import FAIR_BIT, HALF, Y
from ..probability.finite_supports import mean_of_toss
from ..probability.independent_draws import in_parts
from ..probability.inequalities import product_of_exponentials, times
from ..probability.resampling import draw_by_draw, one_more_record
from ..probability.subsets import weights
from ..variables import b, i, j, n, r, rate, u
from .feature_votes import agrees, columns, is_kept, vote
from .boost_rule import (
    LABELLED,
    D,
    X,
    agreements,
    boost_is_right,
    d,
    features,
    kept,
    label,
    ones,
    random_labels,
    record,
    voters,
)

_query = variable("q", functions(LABELLED, UNIT))


def _with_feature(old: Term, agreement: Term) -> Term:
    """The record with a feature d that equals its label if `agreement` is 1, and otherwise differs."""
    return pair(
        first(old), update(second(old), d, indicator(equal(equal(agreement, 1), equal(first(old), 1))))
    )


@theorem(
    "A new feature agrees with the label by a fair toss",
    given=[natural(d)],
    shows=equal(
        expect(record, random_labels(d + 1), _query(record)),
        expect(record, random_labels(d), expect(r, FAIR_BIT, _query(_with_feature(record, r)))),
    ),
)
def one_more_feature() -> list[Reason]:
    drawn = nested(expect(record, random_labels(d + 1), _query(record)), random_labels)
    last = draw_by_draw(drawn.conclusion.args[1], one_more_record(P=FAIR_BIT, n=d))
    by_agreement = nested(
        expect(record, random_labels(d), expect(r, FAIR_BIT, _query(_with_feature(record, r)))), random_labels
    )
    records = pair(label, update(features, d, r)), _with_feature(pair(label, features), r)
    same = averaged(
        equal(last.conclusion.args[1], by_agreement.conclusion.args[1]),
        [(label, FAIR_BIT), (features, iid(FAIR_BIT, d))],
        *(mean_of_toss(a=HALF, v=fn(r, _query(each))) for each in records),
        why="whatever the label, both values of the feature are as likely",
    )
    return [drawn, last, by_agreement, same]


# The margin on record i is the number of right votes less the number of wrong ones.
label_sign = 2 * indicator(equal(first(D(i)), 1)) - 1
margin = define("margin", [D, n, d, i], total(j, d, kept(D, n, j) * ((2 * second(D(i))(j) - 1) * label_sign)))
has_bit_labels = define(
    "has_bit_labels", [D, n], forall(i, implies(index(i, n), equal(first(D(i)), 0) | equal(first(D(i)), 1)))
)
_extends = forall(i, implies(index(i, n), equal(D(i), _with_feature(X(i), Y(i)))))


def _entry(position: Term) -> list[Theorem]:
    """The label and the features of one record of D."""
    whole = use(at(show(_extends), position))
    return [replaced(part(D(position)), whole) for part in (first, second)]


@theorem(
    "A new feature adds its vote to the margin",
    given=[counting(n), natural(d), index(i, n), _extends, has_bit_labels(X, n)],
    shows=has_bit_labels(D, n) & equal(margin(D, n, d + 1, i), margin(X, n, d, i) + vote),
)
def one_more_vote() -> list[Reason]:
    position = variable("l")
    with suppose(index(position, n), each=[position]) as scope:
        is_bit = use(at(written_out(show(has_bit_labels(X, n)), has_bit_labels), position))
        new, old = D(position), X(position)
        same_label, longer = _entry(position)
        labels = scope.close(show(equal(first(new), 0) | equal(first(new), 1), same_label, is_bit))
        feature = replaced(second(new)(j), longer)
        earlier = scope.close(
            show(
                equal(first(new), first(old)) & implies(j < d, equal(second(new)(j), second(old)(j))),
                same_label,
                feature,
                update,
            )
        )
        latest = show(
            equal(indicator(equal(second(new)(d), first(new))), agrees(Y(position))),
            same_label,
            where(feature, j=d),
            is_bit,
            update,
        )
        as_vote = show(
            equal((2 * second(new)(d) - 1) * fn(i, label_sign)(position), 2 * agrees(Y(position)) - 1),
            same_label,
            where(feature, j=d),
            update,
        )
        latest, as_vote = scope.close(latest), scope.close(as_vote)

    with suppose(index(j, d), each=[j]) as scope:
        counts = averaged(equal(agreements, fn(D, agreements)(X)), [(position, n)], earlier)
        still_kept = show(equal(kept(D, n, j), kept(X, n, j)), counts, kept)
        old_votes = [
            kept(each, n, j) * ((2 * second(each(i))(j) - 1) * fn(D, label_sign)(each)) for each in (D, X)
        ]
        same_vote = scope.close(show(equal(*old_votes), still_kept, at(earlier, i)))
    same_votes = averaged(equal(total(j, d, old_votes[0]), total(j, d, old_votes[1])), [(j, d)], same_vote)
    count = averaged(equal(fn(j, agreements)(d), total(i, n, agrees(Y(i)))), [(position, n)], latest)
    now_kept = show(
        equal(kept(D, n, d), is_kept), count, kept, on_sample, why="the new feature is kept if its tosses are"
    )
    added = show(
        equal(margin(D, n, d + 1, i), margin(X, n, d, i) + vote),
        recursion(total(j, d + 1, old_votes[0])),
        same_votes,
        now_kept,
        at(as_vote, i),
        margin,
        why="the earlier features vote as before",
    )
    return [show(has_bit_labels(D, n), labels, has_bit_labels), added]


@theorem(
    "A wrong prediction has no positive margin",
    given=[index(i, n), has_bit_labels(D, n)],
    shows=1 - boost_is_right(D, n, d)(D(i)) <= indicator(margin(D, n, d, i) <= 0),
)
def wrong_has_no_margin() -> list[Reason]:
    its_ones = fn(record, ones)(D(i))
    counted = averaged(equal(margin(D, n, d, i), label_sign * (2 * its_ones - voters)), [(j, d)], margin)
    return [counted, use(at(written_out(show(has_bit_labels(D, n)), has_bit_labels), i)), boost_is_right]


weighted_votes = total(i, n, weights(i) * vote)


def _margins(sample: Term, count: Operand) -> Term:
    return total(i, n, weights(i) * margin(sample, n, count, i))


def is_low(sample: Term, count: Operand, level: Term) -> Term:
    return ~has_bit_labels(sample, n) | (_margins(sample, count) <= level)


def _rarely_low(count: Operand, level: Term) -> Term:
    return chance(D, iid(random_labels(count), n), is_low(D, count, level)) <= exp(rate * level + count * b)


@theorem(
    "The labels are bits",
    given=[natural(n)],
    shows=chance(D, iid(random_labels(d), n), ~has_bit_labels(D, n)) <= 0,
)
def labels_are_bits() -> list[Reason]:
    rounded, rest = pair(indicator(equal(label, 1)), features), variable("F", functions(REAL, features.sort))
    drawn = nested(expect(record, random_labels(d), _query(record)), random_labels)
    given_label = [
        fn(label, expect(features, iid(FAIR_BIT, d), _query(each)))
        for each in (pair(label, features), rounded)
    ]
    same = [alike(given_label[0](bit), given_label[1](bit)) for bit in (0, 1)]
    tosses = [mean_of_toss(a=HALF, v=each) for each in given_label]
    parts = show(
        equal(drawn.conclusion.args[0], expect(label, FAIR_BIT, given_label[1](label))), drawn, *same, *tosses
    )
    made = fn([label, features], rounded)
    with suppose(
        forall(i, implies(index(i, n), equal(D(i), made(Y(i), rest(i))))), each=[D, Y, rest]
    ) as scope:
        with suppose(index(i, n), each=[i]) as each_record:
            one = replaced(first(D(i)), use(at(scope.supposed, i)))
            bits = each_record.close(show(equal(first(D(i)), 0) | equal(first(D(i)), 1), one))
        never = fn([Y, rest], clip(0))
        fails = fn(D, clip(indicator(~has_bit_labels(D, n))))
        bounded = scope.close(
            show(fails(D) <= never(Y, rest), show(has_bit_labels(D, n), bits, has_bit_labels))
        )
    compared = in_parts(
        for_all([_query], parts),
        bounded,
        P=random_labels(d),
        U=FAIR_BIT,
        V=iid(FAIR_BIT, d),
        G=made,
        phi=fails,
        chi=never,
    )
    samples = iid(random_labels(d), n)
    return [
        calculate(
            chance(D, samples, ~has_bit_labels(D, n)),
            equals(compared.conclusion.args[0], over=[(D, samples)]),
            at_most(compared.conclusion.args[1], compared),
            equals(0, over=[(Y, columns), (rest, iid(iid(FAIR_BIT, d), n))]),
        )
    ]


_moment_is_small = expect(Y, columns, exp(-rate * weighted_votes)) <= exp(b)


@theorem(
    "Chernoff's bound for a weighted sum of margins",
    given=[counting(n), natural(d), rate >= 0, _moment_is_small],
    shows=_rarely_low(d, u),
)
def margins_are_high() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        fewer, more = iid(random_labels(m), n), iid(random_labels(m + 1), n)
        low, was_low = is_low(D, m + 1, u), is_low(X, m, u - weighted_votes)
        tests = fn(D, clip(indicator(low))), fn([X, Y], clip(indicator(was_low)))
        with suppose(fn(d, _extends)(m), each=[D, X, Y]) as scope:
            with suppose(has_bit_labels(X, n)) as labelled:
                with suppose(index(i, n), each=[i]) as each_record:
                    each = each_record.close(one_more_vote(d=m))
                summed = averaged(equal(_margins(D, m + 1), _margins(X, m) + weighted_votes), [(i, n)], each)
                added = labelled.close(both(conjuncts(use(at(each, 0)))[0], summed))
            bounded = scope.close(show(tests[0](D) <= tests[1](X, Y), added))
        compared = in_parts(
            for_all([_query], one_more_feature(d=m)),
            bounded,
            P=random_labels(m + 1),
            U=random_labels(m),
            V=FAIR_BIT,
            G=fn([record, r], fn(d, _with_feature(record, r))(m)),
            phi=tests[0],
            chi=tests[1],
        )
        swapped = change_order(compared.conclusion.args[1])
        by_column = expect(Y, columns, chance(X, fewer, was_low))
        apart = calculate(
            chance(D, more, low),
            equals(compared.conclusion.args[0], over=[(D, more)]),
            at_most(swapped.conclusion.args[1], compared, swapped),
            equals(by_column, over=[(Y, columns), (X, fewer)]),
        )
        so_far, factor = rate * u + m * b, exp(-rate * weighted_votes)
        product = product_of_exponentials(rate * (u - weighted_votes) + m * b, so_far, -rate * weighted_votes)
        whole = calculate(
            chance(D, more, low),
            at_most(by_column, apart, why="the last feature's agreements Y are independent of all else"),
            at_most(
                exp(so_far) * expect(Y, columns, factor),
                at(earlier, u - weighted_votes),
                product,
                over=[(Y, columns)],
                why="the induction hypothesis",
            ),
            at_most(exp(so_far) * exp(b), times(exp(so_far), show(_moment_is_small))),
            equals(exp(rate * u + (m + 1) * b), product_of_exponentials(rate * u + (m + 1) * b, so_far, b)),
            why="add one feature",
        )
        return [for_all([u], whole)]

    samples, start = iid(random_labels(0), n), exp(rate * u + 0 * b)
    at_least_one = show(implies(u >= 0, start >= 1), show(implies(u >= 0, rate * u + 0 * b >= 0)))
    no_votes = averaged(
        chance(D, samples, is_low(D, 0, u)) <= chance(D, samples, ~has_bit_labels(D, n)) + start,
        [(D, samples)],
        averaged(equal(_margins(D, 0), 0), [(i, n)], recursion(margin(D, n, 0, i), margin)),
        at_least_one,
    )
    base = for_all([u], show(_rarely_low(0, u), no_votes, labels_are_bits(d=0)))
    return [
        at(
            by_induction(
                forall(u, _rarely_low(d, u)), d, base=[base], step=step, why="induction on the features"
            ),
            u,
        )
    ]
