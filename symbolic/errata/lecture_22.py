"""False as written in Lecture 22.

Each is a slip, or a reading that the notes do not intend. It stands beside its repair, and the main results
stand.
"""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import FALSE, REAL, UNIT, Claim, Operand, Reason, Term, alike, as_term, at
from ada_verify.proofs.language import averaged, ceil, certain, chance, clip, distributions, equal, exists
from ada_verify.proofs.language import expect, first, floor, fn, for_all, forall, functions, implies
from ada_verify.proofs.language import indicator, larger, log, make, natural, nested, pairs, refutation
from ada_verify.proofs.language import second, show, sqrt, suppose, theorem, total, variable

from ..baselines.sample_splitting import splitting
from ..baselines.boost_rule import (
    LABELLED,
    D,
    agreements,
    boost_is_right,
    d,
    kept,
    label,
    overfits,
    random_labels,
    record,
)
from ..definitions import (
    answer_at,
    counting,
    gap,
    iid,
    max_error,
    maximum,
    on_population,
    on_sample,
    query_at,
    transcript,
)
from ..probability.azuma import records_from
from ..probability.draws import mean_of_constant
from ..probability.fair_bits import FAIR_BIT, HALF, fair_masses
from ..probability.finite_supports import added_up, for_each, mean_of_toss
from ..sources import LECTURE
from ..variables import a, c, delta, i, j, k, n, v
from .small_examples import first_round, maximum_of_one, two_records

other = variable("z", LABELLED)
_is_one = fn(record, clip(indicator(equal(first(record), 1))))


@theorem("On two records, Wacky Boost always predicts 1", shows=equal(boost_is_right(D, 2, d), _is_one))
def constant_prediction() -> list[Reason]:
    on_two = fn(n, agreements)(2)
    none = show(
        equal(kept(D, 2, j), 0),
        averaged(on_two <= 2, [(i, 2)]),
        show(1 / sqrt(2) > HALF),
        kept,
        why="the threshold is above 1, so no feature can pass",
    )
    votes, voters = total(j, d, kept(D, 2, j) * second(record)(j)), total(j, d, kept(D, 2, j))
    empty = [averaged(equal(count, 0), [(j, d)], none) for count in (votes, voters)]
    right = show(
        equal(make("apply", boost_is_right(D, 2, d), record), make("apply", _is_one, record)),
        *empty,
        boost_is_right,
        why="with no voters the vote is a tie, and a tie predicts 1",
    )
    return [alike(boost_is_right(D, 2, d), _is_one, for_all([record], right))]


_of_label = variable("phi", functions(REAL, UNIT))


@theorem(
    "The label is a fair bit",
    shows=equal(
        expect(record, random_labels(d), _of_label(first(record))), (_of_label(0) + _of_label(1)) / 2
    ),
)
def fair_label() -> list[Reason]:
    drawn = nested(expect(record, random_labels(d), _of_label(first(record))), random_labels)
    unread = mean_of_constant(D=iid(FAIR_BIT, d), c=_of_label(label))
    label_alone = alike(
        drawn.conclusion.args[1], expect(label, FAIR_BIT, _of_label(label)), for_all([label], unread)
    )
    return [drawn, label_alone, mean_of_toss(a=HALF, v=fn(label, _of_label(label)))]


@theorem("On two records, Wacky Boost overfits half the time", shows=equal(overfits(2, d), HALF))
def half_the_time() -> list[Reason]:
    population = random_labels(d)

    def alike_labels(one: Term, another: Operand) -> Term:
        return clip(indicator(equal(equal(one, 1), equal(another, 1))))

    true_accuracy = fair_label(
        phi=fn(label, clip(indicator(equal(label, 1)))), why="the true accuracy is 1/2"
    )
    constant_gap = show(
        equal(gap(_is_one, D, 2, population), (_is_one(D(0)) + _is_one(D(1))) / 2 - HALF),
        true_accuracy,
        *added_up(fn(i, _is_one(D(i)))),
        gap,
        on_sample,
        on_population,
    )
    agree = fn([record, other], alike_labels(first(record), first(other)))
    by_labels = averaged(
        equal(overfits(2, d), expect(D, iid(population, 2), agree(D(0), D(1)))),
        [(D, iid(population, 2))],
        constant_prediction(),
        constant_gap,
        why="the gap is 1/2 if the two labels agree, and otherwise 0",
    )
    whatever_the_first = averaged(
        equal(expect(record, population, expect(other, population, agree(record, other))), HALF),
        [(record, population)],
        fair_label(phi=fn(label, alike_labels(first(record), label))),
        why="the second label agrees with the first half the time",
    )
    return [by_labels, two_records(P=population, phi=agree), whatever_the_first]


def _enough_features(records: Operand, risk: Operand) -> Term:
    """Wacky Boost's theorem at the constant c, for one number d of features."""
    many = counting(d) & (d >= c * larger(records, log(1 / as_term(risk))))
    return implies(many, overfits(records, d) >= 1 - as_term(risk))


# Here c may even depend on n and delta, which the lecture does not allow.
@refutation(
    "Wacky Boost overfits for every n, given enough features",
    given=[counting(n), delta > 0, delta < 1],
    shows=exists(c, forall(d, _enough_features(n, delta))),
    witness={n: 2, delta: Fraction(1, 4)},
)
def two_records_never_suffice() -> list[Reason]:
    promise = forall(d, _enough_features(2, Fraction(1, 4)))
    needed = c * larger(2, log(1 / as_term(Fraction(1, 4))))
    features = ceil(abs(needed) + 1)
    with suppose(promise) as scope:
        broken = scope.close(
            show(FALSE, at(scope.supposed, features), half_the_time(d=features, why="which is less than 3/4"))
        )
    return [for_all([c], show(~promise, broken)), *fair_masses()]


WACKY_BOOST = Claim(
    "wacky-boost-as-written",
    "Wacky Boost overfits for every n",
    [two_records_never_suffice],
    LECTURE,
    comment="It is an edge case: below n = 4 the threshold 1/2 + 1/sqrt(n) exceeds 1.",
    repair="wacky-boost",
    fault="slip",
    idea="On two records no feature can pass the threshold, so the prediction is constant. The gap is then "
    "large only if the two labels agree, which happens half the time, however many features there are.",
    key_lemmas=[half_the_time],
)

# The sketch bounds each of the k gaps v(j) at this width, and ends with a union bound.
G = variable("G", distributions(v.sort))
_sketch_width, _stated_width = sqrt(log(2 * k / delta) / n), bounds.nonadaptive_error.at(beta=delta)
_RISK = [k >= 1, delta > 0, delta < 1]


@theorem(
    "The logarithm in both widths is positive",
    given=_RISK,
    shows=(2 * k / delta > 1) & (log(2 * k / delta) > 0),
)
def positive_logarithm() -> list[Reason]:
    return [show(2 * k / delta > 1)]


@theorem(
    "The sketch's width is always above the theorem's",
    given=[n > 0, *_RISK],
    shows=_stated_width < _sketch_width,
    example={n: 2, k: 1, delta: HALF},
    aside=lambda: [positive_logarithm.proof],
)
def sketch_is_wider() -> list[Reason]:
    return [positive_logarithm()]


_between_widths = fn(j, Fraction(7, 10))


@refutation(
    "The sketch's bound on each gap gives the theorem's bound on the largest",
    given=[
        counting(n),
        counting(k),
        delta > 0,
        delta < 1,
        for_each(j, k, chance(v, G, abs(v(j)) > _sketch_width) <= delta / k),
    ],
    shows=chance(v, G, maximum(k, fn(j, abs(v(j)))) <= _stated_width) >= 1 - delta,
    witness={n: 2, k: 1, delta: HALF, G: certain(_between_widths)},
)
def gap_between_the_widths() -> list[Reason]:
    gaps = certain(_between_widths)
    sketch, stated = (fn([n, k, delta], width)(2, 1, HALF) for width in (_sketch_width, _stated_width))
    each = chance(v, gaps, abs(v(j)) > sketch)
    largest = chance(v, gaps, maximum(1, fn(j, abs(v(j)))) <= stated)
    within = show(equal(each, 0), nested(each), why="a gap of 0.7 is within the sketch's width, about 0.83")
    beyond = show(
        equal(largest, 0),
        nested(largest),
        maximum_of_one(v=fn(j, abs(_between_widths(j)))),
        why="and beyond the theorem's, about 0.59",
    )
    return [for_all([j], within), beyond]


NONADAPTIVE_SKETCH = Claim(
    "nonadaptive-sketch-as-written",
    "The proof sketch for fixed queries",
    [gap_between_the_widths, sketch_is_wider],
    LECTURE,
    comment="The sketch has n where it needs 2n. The sketch's bound and the theorem are each true, but the "
    "first does not give the second.",
    repair="nonadaptive-bound",
    fault="slip",
    idea="The sketch bounds each gap at a width that is larger than the theorem's. A gap between the two "
    "widths satisfies the sketch and breaks the theorem.",
)

# The game on records that are numbers.
_QUERY = functions(REAL, UNIT)
_ROUND = pairs(_QUERY, REAL)
S, P, t = (
    variable("S", functions(REAL, REAL)),
    variable("P", distributions(REAL)),
    variable("t", functions(REAL, _ROUND)),
)
A = variable("A", functions(REAL, t.sort, distributions(_QUERY)))

_played = transcript(A, splitting(S, floor(n / k)), k)
_accurate = expect(S, iid(P, n), chance(t, _played, max_error(t, k, P) <= sqrt(k * log(k) / n)))
_heads = fn(a, clip(indicator(equal(a, 1))))
_asks_heads = fn([j, t], certain(_heads))


@refutation(
    "Sample splitting always has error at most sqrt(k log(k)/n)",
    given=[natural(n), counting(k), n >= k],
    shows=equal(_accurate, 1),
    witness={n: 1, k: 1, P: FAIR_BIT, A: _asks_heads},
)
def one_record_is_not_exact() -> list[Reason]:
    accurate = fn([n, k, P, A], _accurate)(1, 1, FAIR_BIT, _asks_heads)
    one, e = as_term(1), variable("e", _ROUND)
    size, width = floor(one / 1), sqrt(one * log(1) / 1)
    error = fn(e, abs(second(e) - on_population(first(e), FAIR_BIT)))
    exact = fn(e, clip(indicator(error(e) <= 0)))
    played = transcript(_asks_heads, splitting(S, size), 1)

    one_round = first_round(A=_asks_heads, M=splitting(S, size), phi=exact)
    as_event, as_answer = one_round.conclusion.args
    needs_exact = averaged(
        equal(chance(t, played, max_error(t, 1, FAIR_BIT) <= width), as_event),
        [(t, played)],
        maximum_of_one(v=fn(j, error(t(j)))),
        show(equal(width, 0)),
        max_error,
        query_at,
        answer_at,
        why="at k = 1 the bound is 0",
    )
    answered = nested(as_answer, splitting)
    block = records_from(S, 0 * size)
    zero_or_one = show(
        equal(on_sample(_heads, block, size), _heads(block(0))),
        show(equal(size, 1)),
        *added_up(fn(i, _heads(block(i)))),
        on_sample,
        why="the answer is 0 or 1",
    )
    half = show(
        equal(on_population(_heads, FAIR_BIT), HALF),
        mean_of_toss(a=HALF, v=fn(a, _heads(a))),
        on_population,
        why="the true value is 1/2",
    )
    never = averaged(
        equal(accurate, 0), [(S, iid(FAIR_BIT, 1))], needs_exact, one_round, answered, zero_or_one, half
    )
    return [never, *fair_masses()]


SPLITTING = Claim(
    "splitting-as-written",
    "Sample splitting, with no failure probability",
    [one_record_is_not_exact],
    LECTURE,
    comment="The slide gives only the order of the error, and is read here as exact and certain. The repair "
    "has a failure probability, and log(2k/beta) for log k.",
    repair="sample-splitting",
    fault="reading",
    idea="At k = 1 the bound is 0. One fair bit answers 0 or 1, and the true value is 1/2.",
)
