"""Tallies that count the pairs in a block have the ratio of a single pair, which is how AUC is measured.

On a slice, a block is longer, and only the pairs among its first few records of the slice are counted.
"""

from ada_verify.proofs.language import BOOL, REAL, UNIT, Operand, Reason, Term, Theorem, alike, all_of
from ada_verify.proofs.language import as_term, as_test, at, averaged, both, by_induction, define, equal
from ada_verify.proofs.language import expect, first, fn, for_all, forall, functions, implies, indicator
from ada_verify.proofs.language import integrable, natural, pair, recursion, second, show, split, sum_of_means
from ada_verify.proofs.language import suppose, theorem, total, use, variable, where

from ..definitions import iid, update
from ..probability.draws import mean_is_a_test
from ..variables import RECORD, P, c, i, j, q, r, x, z
from .blocks import U, d, next_record
from .ratios import BLOCKS, model, ratio
from .tails import rival as q_bad

# For AUC, h is 1 on a positive record and a negative one in the right order, and h' in the wrong one.
h, h_bad = (variable(name, functions(RECORD, RECORD, UNIT)) for name in ("h", "h'"))
in_slice, weight = variable("E", functions(RECORD, BOOL)), variable("w", functions(REAL, UNIT))

# How many of the first d records are in the slice. A pair is weighed by that count at its later record.
seen = define("seen", [in_slice, U, d], total(j, d, indicator(in_slice(U(j)))))
over_pairs = define(
    "over_pairs",
    [h, in_slice, weight, U, d],
    total(i, d, weight(seen(in_slice, U, i)) * total(j, i, h(U(j), U(i)))),
)
on_a_pair = define("on_a_pair", [h, P], expect(z, P, expect(x, P, h(z, x))))


def _unchanged(count: Term, summed: Term) -> Theorem:
    """A sum over the first records is as it was when a later record is drawn."""
    return alike(fn(U, summed)(update(U, count, x)), summed, update, seen)


def _weighted(query: Term, count: Operand, by: Term = weight) -> Term:
    return by(seen(in_slice, U, count)) * total(j, count, query(U(j)))


def _in_proportion(good: Term, bad: Term, law: Term, right: Term, wrong: Term) -> Term:
    finite = integrable(U, law, good) & integrable(U, law, bad)
    return finite & equal(expect(U, law, good) * wrong, expect(U, law, bad) * right)


_MEANS = expect(x, P, q(x)), expect(x, P, q_bad(x))
_vanish_outside = forall(x, in_slice(x) | (equal(q(x), 0) & equal(q_bad(x), 0)))


def _records_in_proportion(count: Operand) -> Term:
    return _in_proportion(_weighted(q, count), _weighted(q_bad, count), iid(P, count), *_MEANS)


@theorem(
    "Weights that only count the slice keep two sums over it in proportion",
    given=[natural(d), _vanish_outside],
    shows=_records_in_proportion(d),
)
def sums_in_proportion() -> list[Reason]:
    def step(count: Term, earlier: Theorem) -> list[Reason]:
        longer, law, so_far = update(U, count, x), iid(P, count), seen(in_slice, U, count)
        after = weight(r + indicator(in_slice(x)))
        later = as_test(r, expect(x, P, after))
        is_mean = at(for_all([r], mean_is_a_test(D=P, phi=as_test(x, after))), so_far)
        newest = show(equal(longer(count), x), update)
        counted = show(
            equal(seen(in_slice, longer, count + 1), so_far + indicator(in_slice(x))),
            recursion(seen(in_slice, longer, count + 1), seen),
            _unchanged(count, so_far),
            newest,
        )
        reasons: list[Reason] = [before := at(earlier, later)]
        for query, mean in zip((q, q_bad), _MEANS, strict=True):
            whole, summed = fn(U, _weighted(query, count + 1)), total(j, count, query(U(j)))
            added = show(
                equal(total(j, count + 1, query(longer(j))), summed + query(x)),
                recursion(total(j, count + 1, query(longer(j)))),
                _unchanged(count, summed),
                newest,
            )
            parts = summed * fn(r, after)(so_far) + weight(so_far + 1) * query(x)
            pointwise = show(equal(parts, whole(longer)), added, counted, at(show(_vanish_outside), x))
            inner = split(x, P, whole(longer), parts, pointwise)
            left = _weighted(query, count, later) + mean * weight(so_far + 1)
            outer = split(U, law, expect(x, P, whole(longer)), left, inner, is_mean, before)
            signs = for_all(
                [U], show(whole(U) >= 0, averaged(total(j, count + 1, query(U(j))) >= 0, [(j, count + 1)]))
            )
            reasons += [next_record(signs, for_all([U], inner), outer, n=count, F=whole), outer]
        return [for_all([weight], show(_records_in_proportion(count + 1), *reasons))]

    nothing = [
        split(U, iid(P, 0), _weighted(query, 0), as_term(0), recursion(total(j, 0, query(U(j)))))
        for query in (q, q_bad)
    ]
    base = for_all([weight], show(_records_in_proportion(0), *nothing))
    goal = forall(weight, _records_in_proportion(d))
    return [
        at(
            by_induction(goal, d, base=[base], step=step, why="induction on the records, for every weight"),
            weight,
        )
    ]


_RIGHT, _WRONG = on_a_pair(h, P), on_a_pair(h_bad, P)
_pairs_lie_inside = forall([z, x], in_slice(z) | (equal(h(z, x), 0) & equal(h_bad(z, x), 0)))


def _pairs_in_proportion(count: Operand) -> Term:
    good, bad = (over_pairs(kind, in_slice, weight, U, count) for kind in (h, h_bad))
    return _in_proportion(good, bad, iid(P, count), _RIGHT, _WRONG)


@theorem(
    "A block's two sums over pairs are in the proportion of one pair",
    given=[natural(d), _pairs_lie_inside],
    shows=_pairs_in_proportion(d),
)
def pairs_in_proportion() -> list[Reason]:
    against = {kind: as_test(z, expect(x, P, kind(z, x))) for kind in (h, h_bad)}
    is_mean = {kind: for_all([z], mean_is_a_test(D=P, phi=as_test(x, kind(z, x)))) for kind in against}
    one_pair = [
        alike(expect(z, P, against[kind](z)), on_a_pair(kind, P), is_mean[kind], on_a_pair)
        for kind in against
    ]
    with suppose(~in_slice(z)) as outside:
        zeros = [
            averaged(equal(expect(x, P, kind(z, x)), 0), [(x, P)], at(show(_pairs_lie_inside), z))
            for kind in against
        ]
        vanish = outside.close(both(*zeros))
    vanish = for_all([z], show(in_slice(z) | (equal(against[h](z), 0) & equal(against[h_bad](z), 0)), vanish))

    def summed(kind: Term, count: Operand) -> Term:
        return fn(U, over_pairs(kind, in_slice, weight, U, count))

    def step(count: Term, earlier: Theorem) -> list[Reason]:
        longer, law, now = update(U, count, x), iid(P, count), weight(seen(in_slice, U, count))
        new = use(
            where(sums_in_proportion.proof, d=count, q=against[h], **{"q'": against[h_bad]}),
            vanish,
            why="the last record makes a pair with each earlier one",
        )
        reasons: list[Reason] = [new, *one_pair]
        for kind in against:
            whole, newest = summed(kind, count + 1), total(j, count, kind(U(j), x))
            added = show(
                equal(summed(kind, count)(U) + now * newest, whole(longer)),
                recursion(whole(longer), over_pairs),
                alike(summed(kind, count)(longer), summed(kind, count)(U), over_pairs, seen, update),
                _unchanged(count, seen(in_slice, U, count)),
                alike(total(j, count, kind(longer(j), longer(count))), newest, update),
            )
            swapped, each = sum_of_means(j, count, x, P, kind(U(j), x)), total(j, count, against[kind](U(j)))
            termwise = averaged(
                equal(total(j, count, expect(x, P, kind(U(j), x))), each),
                [(j, count)],
                at(is_mean[kind], U(j)),
            )
            inner = split(x, P, whole(longer), summed(kind, count)(U) + now * newest, added, swapped)
            left = summed(kind, count)(U) + _weighted(against[kind], count)
            outer = split(U, law, expect(x, P, whole(longer)), left, inner, swapped, termwise, earlier, new)
            signs = for_all([U], _never_negative(kind, count + 1))
            reasons += [next_record(signs, for_all([U], inner), outer, n=count, F=whole), outer]
        return reasons

    base = [
        split(U, iid(P, 0), summed(kind, 0)(U), as_term(0), recursion(summed(kind, 0)(U), over_pairs))
        for kind in against
    ]
    return [by_induction(_pairs_in_proportion(d), d, base=base, step=step, why="induction on the records")]


def _never_negative(kind: Term, count: Term) -> Theorem:
    each = averaged(total(j, i, kind(U(j), U(i))) >= 0, [(j, i)])
    return averaged(over_pairs(kind, in_slice, weight, U, count) >= 0, [(i, count)], each, over_pairs)


_TALLIES = [(first(model), h), (second(model), h_bad)]
_count_pairs = forall(
    U, all_of(*(equal(tally(U), over_pairs(kind, in_slice, weight, U, d) / c) for tally, kind in _TALLIES))
)
_some_pair_counts = expect(U, BLOCKS, first(model)(U)) + expect(U, BLOCKS, second(model)(U)) > 0

# Tallies of nothing show that the hypotheses can be met.
_NO_TALLY, _NO_PAIR = as_test(U, as_term(0)), fn(z, as_test(x, as_term(0)))


def _nothing_is_counted() -> list[Reason]:
    no_pair = averaged(equal(total(j, i, _NO_PAIR(U(j), U(i))), 0), [(j, i)])
    counted = over_pairs(_NO_PAIR, in_slice, weight, U, 8)
    return [for_all([U], averaged(equal(counted, 0), [(i, 8)], no_pair, over_pairs))]


@theorem(
    "Tallies of the pairs in a block have the ratio of one pair",
    given=[natural(d), c > 0, _pairs_lie_inside, _count_pairs],
    shows=implies(_some_pair_counts, equal(ratio(model, BLOCKS) * (_RIGHT + _WRONG), _RIGHT)),
    example={d: 8, c: 16, model: pair(_NO_TALLY, _NO_TALLY), h: _NO_PAIR, h_bad: _NO_PAIR},
    aside=_nothing_is_counted,
)
def ratio_of_pairs() -> list[Reason]:
    proportion, counted = pairs_in_proportion(why="each pair has the same mean"), at(show(_count_pairs), U)
    scaled = [
        split(U, BLOCKS, tally(U), over_pairs(kind, in_slice, weight, U, d) / c, counted, proportion)
        for tally, kind in _TALLIES
    ]
    return [proportion, *scaled, ratio]
