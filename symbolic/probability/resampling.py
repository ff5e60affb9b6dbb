"""Drawing one record of a sample again changes nothing, and what follows for stable algorithms."""

from ada_verify.proofs.language import REAL, UNIT, Operand, Range, Reason, Term, Theorem, alike, as_term
from ada_verify.proofs.language import as_test, at, averaged, between, both, by_induction, change_order, clip
from ada_verify.proofs.language import equal, expect, first, fn, for_all, forall, functions, image, implies
from ada_verify.proofs.language import index, joint, natural, nested, pairs, recursion, replaced, second, show
from ada_verify.proofs.language import suppose, theorem, total, transitivity, use, variable

from ..definitions import both_draws, counting, iid, on_neighbours, on_population, on_sample, overall, process
from ..definitions import update
from ..variables import RECORD, SAMPLE, P, S, T, a, b, c, delta, i, n, pick, test, x, y, z
from .draws import mean_is_a_test, mean_of_constant

score, value = variable("phi", functions(SAMPLE, UNIT)), variable("g", functions(SAMPLE, REAL))
_pair = variable("e", pairs(SAMPLE, RECORD))


@theorem(
    "A larger sample is a sample and one more record",
    given=[natural(n)],
    shows=equal(
        iid(P, n + 1), image(joint(iid(P, n), fn(S, P)), fn(_pair, update(first(_pair), n, second(_pair))))
    ),
)
def one_more_record() -> list[Reason]:
    return [recursion(iid(P, n + 1), iid, process), iid, process]


def draw_by_draw(mean: Term, *samples: Theorem) -> Theorem:
    """A bounded mean, one draw at a time, once these equations have taken its samples apart."""
    opened = replaced(mean, *samples)
    return transitivity(opened, nested(opened.conclusion.args[1]))


def last_record(count: Term, body: Term) -> Theorem:
    """The mean of a bounded `body` over count + 1 records, with the last one drawn on its own."""
    return draw_by_draw(expect(S, iid(P, count + 1), body), one_more_record(n=count))


def _redrawing(f: Term, count: Term) -> Term:
    return equal(expect(S, iid(P, count), f(S)), expect(S, iid(P, count), expect(z, P, f(update(S, i, z)))))


@theorem("Drawing a record again, for a test", given=[natural(n), index(i, n)], shows=_redrawing(score, n))
def redraw_for_test() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        def mean(inner: Term) -> Term:
            return expect(S, iid(P, m), inner)

        with_last = expect(x, P, score(update(S, m, x)))
        then_redrawn = expect(x, P, expect(z, P, score(update(update(S, m, x), i, z))))
        sides = last_record(m, score(S)), last_record(m, expect(z, P, score(update(S, i, z))))
        with suppose(equal(i, m)) as last:
            overwritten = alike(then_redrawn, expect(x, P, with_last), update)
            unused = for_all([S], transitivity(overwritten, mean_of_constant(D=P, c=with_last)))
            same = alike(
                mean(then_redrawn), mean(with_last), unused, why="the new record overwrites the last one"
            )
            if_last = last.close(show(_redrawing(score, m + 1), *sides, same))
        with suppose(i < m) as inner:
            redrawn_first = expect(z, P, fn(S, with_last)(update(S, i, z)))
            swapped = change_order(then_redrawn)
            commuted = transitivity(swapped, alike(swapped.conclusion.args[1], redrawn_first, update))
            reordered = alike(
                mean(then_redrawn), mean(redrawn_first), for_all([S], commuted), why="the two draws commute"
            )
            averaged_out = as_test(S, with_last)
            unclipped = mean_is_a_test(D=P, phi=as_test(x, score(update(S, m, x))))
            hypothesis = at(show(forall(score, _redrawing(score, m)), earlier), averaged_out)
            plain = _same_redrawing(averaged_out, fn(S, with_last), m, unclipped)
            if_inner = inner.close(show(_redrawing(score, m + 1), *sides, reordered, hypothesis, *plain))
        return [for_all([score], show(implies(i < m + 1, _redrawing(score, m + 1)), if_last, if_inner))]

    goal = implies(i < n, forall(score, _redrawing(score, n)))
    proved = by_induction(goal, n, base=[], step=step, why="induction on the size of the sample")
    return [at(show(goal.args[1], proved), score)]


def _same_redrawing(f: Term, same: Term, count: Term, equal_at_sample: Theorem) -> list[Theorem]:
    """Both sides of `_redrawing` keep their values when `f` gives way to a function that equals it."""
    everywhere = for_all([S], equal_at_sample)
    redrawn = for_all([S, z], at(everywhere, update(S, i, z)))
    sides = zip(_redrawing(f, count).args, _redrawing(same, count).args, strict=True)
    return [alike(left, right, everywhere, redrawn) for left, right in sides]


@theorem(
    "Drawing a record again changes no bounded mean",
    given=[natural(n), index(i, n), c > 0, forall(S, between(-c, value(S), c))],
    shows=_redrawing(value, n),
)
def redraw() -> list[Reason]:
    scaled = fn(S, clip((value(S) + c) / (2 * c)))
    restored = fn(S, 2 * c * scaled(S) - c)
    same = show(
        equal(restored(S), value(S)),
        at(show(forall(S, between(-c, value(S), c))), S),
        why="rescale g into [0, 1], and back",
    )
    ranges = [(S, iid(P, n)), (z, P)]
    linear = [
        averaged(equal(whole, 2 * c * part - c), ranges[:depth])
        for depth, whole, part in zip(
            (1, 2), _redrawing(restored, n).args, _redrawing(scaled, n).args, strict=True
        )
    ]
    return [redraw_for_test(phi=scaled), *linear, *_same_redrawing(restored, value, n, same)]


def redrawn(mean: Term, ranges: list[Range], limit: Operand = 1, *by: Reason) -> Theorem:
    """Record i drawn again, in a `mean` over `ranges` whose body depends on S and is within `limit` of 0."""
    bounded = both(averaged(-as_term(limit) <= mean, ranges, *by), averaged(mean <= limit, ranges, *by))
    return redraw(for_all([S], bounded), g=fn(S, mean), c=limit)


def _over_sample(body: Term) -> Term:
    return expect(S, iid(P, n), body)


def _with_record(body: Term) -> Term:
    """The mean of `body` when record i is a fresh draw x, and the algorithm runs on that sample."""
    return expect(x, P, expect(y, T(update(S, i, x)), body))


def _record_by_record(body: Term, limit: Operand, *by: Reason) -> list[Theorem]:
    """The overall mean of the sum of `body` over the records x, and each of its terms with x drawn anew."""
    at_record = fn(x, body)(S(i))
    inner = change_order(expect(y, T(S), total(i, n, at_record)))
    inside = alike(
        overall(T, y, total(i, n, at_record)), _over_sample(inner.conclusion.args[1]), for_all([S], inner)
    )
    outside = transitivity(inside, change_order(inside.conclusion.args[1]))
    with suppose(index(i, n), each=[i]) as scope:
        anew = redrawn(expect(y, T(S), at_record), [(y, T(S))], limit, *by)
        each = scope.close(
            transitivity(anew, alike(anew.conclusion.args[1], _over_sample(_with_record(body)), update))
        )
    termwise = alike(outside.conclusion.args[1], total(i, n, _over_sample(_with_record(body))), each)
    return [
        show(
            equal(inside.conclusion.args[0], termwise.conclusion.args[1]),
            outside,
            termwise,
            why="draw each record anew",
        )
    ]


@theorem("Putting a record back undoes a replacement", shows=equal(update(update(S, i, z), i, S(i)), S))
def put_back() -> list[Reason]:
    return [alike(update(update(S, i, z), i, S(i)), S, update)]


_sampled, _true = on_sample(pick(y), S, n), on_population(pick(y), P)

# The picked query's mean value at x, when x is record i of the sample, and when it is no part of the sample.
seen, unseen = (expect(y, T(sample), pick(y)(x)) for sample in (update(S, i, x), S))
BY_RECORD: list[Range] = [(i, n), (S, iid(P, n)), (x, P)]


def record_mean(value: Term) -> Term:
    """The mean of `value` over the position i, the sample S and a fresh record x."""
    return total(i, n, _over_sample(expect(x, P, value))) / n


@theorem(
    "The picked query's sample value, one record at a time",
    given=[counting(n)],
    shows=equal(overall(T, y, _sampled), record_mean(seen)),
)
def sample_value() -> list[Reason]:
    whole = averaged(
        equal(overall(T, y, _sampled), overall(T, y, total(i, n, pick(y)(S(i)))) / n),
        both_draws(T, y),
        on_sample,
        why="a sample value is a mean over the records",
    )
    return [whole, *_record_by_record(pick(y)(x), 1)]


@theorem(
    "The picked query's true value is its value at a record that the algorithm has not seen",
    given=[counting(n)],
    shows=equal(record_mean(unseen), overall(T, y, _true)),
)
def true_value() -> list[Reason]:
    swapped = change_order(expect(x, P, unseen))
    return [averaged(equal(record_mean(unseen), overall(T, y, _true)), BY_RECORD[:2], swapped, on_population)]


_stable = on_neighbours(
    forall(test, a * expect(y, T(S), test(y)) - b * expect(y, T(update(S, i, z)), test(y)) <= delta)
)


@theorem(
    "What holds for tests between neighbours holds between sample and population",
    given=[counting(n), _stable],
    shows=a * overall(T, y, _sampled) - b * overall(T, y, _true) <= delta,
)
def ghost_sample() -> list[Reason]:
    with suppose(index(i, n), each=[i]) as scope:
        compared = at(use(at(show(_stable), update(S, i, x), i, S(i))), as_test(y, pick(y)(x)))
        each = show(
            a * seen - b * unseen <= delta,
            compared,
            put_back(z=x),
            why="the hypothesis, with the picked query's value at x as the test",
        )
        each = averaged(
            a * _over_sample(expect(x, P, seen)) - b * _over_sample(expect(x, P, unseen)) <= delta,
            BY_RECORD[1:],
            each,
        )
    whole = averaged(
        a * record_mean(seen) - b * record_mean(unseen) <= delta,
        BY_RECORD[:1],
        scope.close(each),
        why="average over the records",
    )
    return [whole, sample_value(), true_value()]
