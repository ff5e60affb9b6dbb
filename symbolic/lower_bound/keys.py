"""Encrypting the tracer's queries, so that a mechanism which reads all of a query still sees little.

Each point has a secret key, with one bit for each round. A record is a point together with its key, so the
mechanism holds the keys of its sample and no others.
"""

from ada_verify.bounds.lower import tracing_success
from ada_verify.proofs.language import BOOL, REAL, UNIT, Reason, Term, Theorem, alike, at_most, averaged
from ada_verify.proofs.language import between, both, calculate, change_order, clip, define, distributions
from ada_verify.proofs.language import equal, equals, expect, first, fn, for_all, forall, functions, if_else
from ada_verify.proofs.language import image, index, indicator, natural, nested, pair, pairs, replaced
from ada_verify.proofs.language import restated, second, show, suppose, theorem, transitivity, use, variable

from ..definitions import counting, iid, on_population, update
from ..probability.fair_bits import FAIR_BIT, HALF, Y
from ..probability.finite_supports import mean_of_toss
from ..probability.mapped_draws import each_draw_changed, mapped
from ..probability.uniform_points import (
    N,
    U,
    holds_few_points,
    holds_its_records,
    in_sample,
    mean_over_points,
    uniform_points,
)
from ..stateful.definitions import STATE, dialogue, state
from ..variables import i, j, k, m, n, r, u, v
from .tracer import Z, fingerprint, is_active, reply, same_play, tau, tracer, transcript_of, true_value
from .tracing import SIZES, all_coins, noted_accurate, rarely_accurate

KEYED = pairs(REAL, Y.sort)
keys, record = variable("K", functions(REAL, Y.sort)), variable("x", KEYED)
random_keys = iid(iid(FAIR_BIT, k), N)
keyed_population = define("keyed_population", [keys, N], image(uniform_points(N), fn(u, pair(u, keys(u)))))

# Any mechanism on such records. It draws its first state from the sample, and may read all of each query.
sample = variable("S", functions(REAL, KEYED))
begin = variable("start", functions(sample.sort, distributions(STATE)))
M = variable("M", functions(STATE, functions(KEYED, UNIT), distributions(reply.sort)))


def _either_not_both(one: Term, other: Term) -> Term:
    return ~equal(one, other)


def _query(message: Term) -> Term:
    """On an active point, `message` encrypted by that point's key and decrypted by the record's."""
    point = first(record)
    cipher = _either_not_both(message, equal(keys(point)(j), 1))
    decrypted = _either_not_both(cipher, equal(second(record)(j), 1))
    return fn(record, clip(indicator(index(point, N) & is_active(v(point)) & decrypted)))


_bit = equal(Y(first(record)), 1)
encrypted = define("encrypted", [keys, tau, N, j, v, Y], _query(_bit))
history = transcript_of(_query(_bit))

# The same with the bits of all points outside the sample left out.
_blinded = fn([j, v, Y], _query(in_sample(U, n, first(record)) & _bit))


@theorem(
    "On the population, an encrypted query is the fingerprint",
    given=[counting(N)],
    shows=equal(on_population(encrypted(keys, tau, N, j, v, Y), keyed_population(keys, N)), true_value(v, Y)),
)
def decrypts() -> list[Reason]:
    asked = encrypted(keys, tau, N, j, v, Y)
    by_point = nested(expect(record, keyed_population(keys, N), asked(record)), keyed_population)
    summed = mean_over_points(v=fn(u, asked(pair(u, keys(u)))))
    same = averaged(
        equal(summed.conclusion.args[1], true_value(v, Y)),
        [(u, N)],
        encrypted,
        fingerprint,
        why="the keys cancel",
    )
    return [by_point, summed, same, on_population]


def _flipped(bit: Term, condition: Term) -> Term:
    return if_else(condition, indicator(~equal(bit, 1)), bit)


def _changed(condition: Term, all_keys: Term = keys) -> Term:
    """The keys, with bit j of point u flipped where the condition holds."""
    return mapped(fn([u, Y], mapped(fn([j, r], _flipped(r, condition)), Y, k)), all_keys, N)


_condition = variable("C", functions(REAL, REAL, BOOL))
_value = variable("g", functions(keys.sort, REAL))


@theorem(
    "Flipping fixed bits of random keys gives random keys",
    given=[natural(k), natural(N), forall(keys, between(0, _value(keys), 1))],
    shows=equal(
        expect(keys, random_keys, _value(keys)), expect(keys, random_keys, _value(_changed(_condition(u, j))))
    ),
)
def one_time_pad() -> list[Reason]:
    bit_test, key_test = variable("phi", functions(REAL, UNIT)), variable("phi", functions(Y.sort, UNIT))
    flip = fn([j, r], _flipped(r, _condition(u, j)))
    sides = fn(r, bit_test(r)), fn(r, bit_test(flip(j, r)))
    tosses = (mean_of_toss(a=HALF, v=side) for side in sides)
    one_bit = show(
        equal(*(expect(r, FAIR_BIT, side(r)) for side in sides)), *tosses, why="a flipped fair bit is fair"
    )
    one_key = each_draw_changed(
        for_all([j, bit_test], one_bit), D=FAIR_BIT, Q=FAIR_BIT, G=flip, g=fn(Y, key_test(Y)), n=k
    )
    key = iid(FAIR_BIT, k)
    return [
        each_draw_changed(
            for_all([u, key_test], one_key), D=key, Q=key, G=fn([u, Y], mapped(flip, Y, k)), g=_value, n=N
        )
    ]


# The keys of the points outside the sample U, flipped by those points' own bits.
_is_padded = ~in_sample(U, n, u) & equal(second(Z(j))(u), 1)
_padded = _changed(_is_padded)
_unpadded = mapped(fn([u, Y], mapped(fn([j, r], r), Y, k)), keys, N)


def records(all_keys: Term) -> Term:
    return mapped(fn([i, u], pair(u, all_keys(u))), U, n)


@theorem(
    "The sample's own keys are not flipped",
    given=[natural(n)],
    shows=equal(records(_padded), records(_unpadded)),
)
def _same_records() -> list[Reason]:
    with suppose(index(i, n)) as scope:
        same_key = alike(_padded(U(i)), _unpadded(U(i)), use(holds_its_records(j=i)), mapped)
        inside = scope.close(replaced(pair(U(i), _padded(U(i))), same_key))
    each = show(equal(records(_padded)(i), records(_unpadded)(i)), inside, mapped)
    return [alike(fn(i, records(_padded)(i)), fn(i, records(_unpadded)(i)), for_all([i], each), mapped)]


@theorem(
    "Under the flipped keys, a query holds nothing of the other points' bits",
    given=[index(m, k)],
    shows=equal(encrypted(_padded, tau, N, m, v, second(Z(m))), _blinded(m, v, second(Z(m)))),
)
def _same_query() -> list[Reason]:
    point, flip = first(record), fn([u, j, r], _flipped(r, _is_padded))
    key = mapped(flip(point), keys(point), k)
    with suppose(index(point, N)) as scope:
        outer = replaced(_padded(point)(m), show(equal(_padded(point), key), mapped))
        inner = show(equal(key(m), flip(point, m, keys(point)(m))), mapped)
        bit = scope.close(transitivity(outer, inner))
    return [alike(*_same_query.statement.conclusion.args, for_all([record], bit), encrypted)]


def noted_accurate_with(all_keys: Term, given_sample: Term) -> Term:
    return noted_accurate(encrypted(all_keys, tau, N), begin(given_sample), M)


def is_a_chance(mean: Term) -> Theorem:
    """The chance of an event about the transcript is in [0, 1]."""
    return both(*(averaged(side, [(history, mean.args[0])]) for side in between(0, mean, 1).args))


_with_keys = noted_accurate_with(keys, records(keys))
_without_bits = noted_accurate(_blinded, begin(records(_unpadded)), M)


@theorem(
    "Secret keys hide the bits of the points outside the sample",
    given=[natural(n), natural(k), natural(N)],
    shows=equal(expect(keys, random_keys, _with_keys), expect(keys, random_keys, _without_bits)),
)
def keys_hide() -> list[Reason]:
    padded = one_time_pad(
        for_all([keys], is_a_chance(_with_keys)), g=fn(keys, _with_keys), C=fn([u, j], _is_padded)
    )
    analysts, first_state = (tracer(encrypted(_padded, tau, N)), tracer(_blinded)), begin(records(_unpadded))
    with suppose(index(m, k), each=[m]) as scope:
        rounds = [analyst(m) for analyst in analysts]
        asked = _same_query(v=rounds[0](history).args[0].args[0].args[1])
        agreement = scope.close(alike(*rounds, for_all([history], replaced(rounds[0](history), asked))))
    games = [dialogue(analyst, first_state, M, k) for analyst in analysts]
    same_game = show(equal(*games), same_play(*analysts, agreement, start=first_state, M=M), dialogue)
    same_sample = replaced(fn(keys, _with_keys)(_padded), _same_records())
    return [
        calculate(
            expect(keys, random_keys, _with_keys),
            equals(padded.conclusion.args[1], padded, why="flip the other points' keys by their own bits"),
            equals(
                expect(keys, random_keys, _without_bits),
                restated(same_sample, same_game),
                over=[(keys, random_keys)],
                why="each of those bits is then added twice, and cancels",
            ),
            why="fix the sample's points and the tracer's coins",
        )
    ]


@theorem(
    "On any sample's points, a mechanism is rarely accurate for random keys",
    given=[natural(n), *SIZES],
    shows=expect(Z, all_coins(), expect(keys, random_keys, _with_keys)) <= tracing_success.at(),
)
def rarely_accurate_with_keys() -> list[Reason]:
    hidden = ~(in_sample(U, n, u) & is_active(v(u)))
    with suppose(index(u, N) & hidden, each=[state, j, v, u, Y, r]) as scope:
        same = alike(_blinded(j, v, update(Y, u, r)), _blinded(j, v, Y), update)
        blind = scope.close(replaced(M(state, same.conclusion.args[0]), same))
    each = rarely_accurate(
        blind, holds_few_points(), ask=_blinded, start=begin(records(_unpadded)), M=M, sampled=in_sample(U, n)
    )
    swapped = change_order(expect(Z, all_coins(), expect(keys, random_keys, _without_bits)))
    return [
        calculate(
            expect(Z, all_coins(), expect(keys, random_keys, _with_keys)),
            equals(
                swapped.conclusion.args[0],
                keys_hide(),
                over=[(Z, all_coins())],
                why="the keys hide the other bits",
            ),
            equals(swapped.conclusion.args[1], swapped),
            at_most(
                tracing_success.at(), each, over=[(keys, random_keys)], why="so the mechanism sees little"
            ),
            why="average over the keys",
        )
    ]


@theorem(
    "A keyed sample is a sample of points, each with its key",
    given=[natural(n)],
    shows=equal(
        expect(sample, iid(keyed_population(keys, N), n), noted_accurate_with(keys, sample)),
        expect(U, iid(uniform_points(N), n), _with_keys),
    ),
)
def points_first() -> list[Reason]:
    record_test, value = variable("phi", functions(KEYED, UNIT)), noted_accurate_with(keys, sample)
    one_record = nested(expect(record, keyed_population(keys, N), record_test(record)), keyed_population)
    return [
        each_draw_changed(
            for_all([i, record_test], one_record),
            for_all([sample], is_a_chance(value)),
            D=uniform_points(N),
            Q=keyed_population(keys, N),
            G=fn([i, u], pair(u, keys(u))),
            g=fn(sample, value),
        )
    ]
