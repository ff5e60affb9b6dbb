"""Adaptive queries need sqrt(k)/alpha samples, whatever the mechanism."""

from fractions import Fraction
from typing import Any

from ada_verify import bounds
from ada_verify.bounds.lower import LARGEST_ALPHA, LEAST_FAILURE, miss_cost, round_gain
from ada_verify.proofs.language import FALSE, REAL, UNIT, Claim, Point, Range, Reason, Term, alike, all_of
from ada_verify.proofs.language import at_most, averaged, between, calculate, change_order, clip, conjuncts
from ada_verify.proofs.language import define, distributions, equal, equals, expect, fn, for_all, functions
from ada_verify.proofs.language import if_else, index, integer, make, natural, note, sentence, show, sqrt
from ada_verify.proofs.language import suppose, theorem, variable

from ..definitions import counting, iid, on_population, update
from ..probability.biased_bits import bias_is_defined, fingerprinting_lemma
from ..probability.fair_bits import Y, fair_masses
from ..probability.inequalities import times
from ..probability.uniform_points import (
    N,
    U,
    equal_masses,
    holds_few_points,
    holds_its_records,
    in_sample,
    mean_over_points,
    uniform_points,
)
from ..sources import NOTES
from ..stateful.definitions import STATE, state
from ..variables import a, alpha, b, c, i, j, k, n, r, s, u, v
from .few_queries import IS_DEFEATED, one_query_suffices, usually_succeeds
from .keys import M, begin, decrypts, encrypted, keyed_population, keys, one_time_pad, noted_accurate_with
from .keys import points_first, random_keys, rarely_accurate_with_keys, sample
from .potential import all_points, ceiling
from .tracer import Z, fingerprint, is_active, reply, tau, tracer, true_value
from .tracing import SIZES, accurate_run, all_coins, noted_accurate, notes_are_true, rarely_accurate

_EXAMPLE: Point = {n: 1, k: 1, N: 100, tau: 1, alpha: Fraction(1, 20)}
_POINTS = iid(uniform_points(N), n)


def _is_defined() -> list[Reason]:
    with suppose(*SIZES) as scope:
        stake = scope.close(
            show(k * round_gain + miss_cost > 0, times(k, show(round_gain >= 0)), show(k / (6 * tau**2) >= 0))
        )
    return [*bias_is_defined(), *fair_masses(), equal_masses.proof, stake]


# A natural mechanism has any state and coins, but is told only a query's values on its sample.
_values = variable("q", functions(REAL, UNIT))
reader = variable("M", functions(STATE, _values.sort, distributions(reply.sort)))
natural_mechanism = define(
    "natural_mechanism",
    [reader, U, n],
    fn([state, _values], reader(state, fn(i, if_else(index(i, n), make("apply", _values, U(i)), clip(0))))),
)
first_state = variable("start", functions(U.sort, distributions(STATE)))
_natural, _first_state = natural_mechanism(reader, U, n), first_state(U)
in_the_clear = fn([j, v, Y], fingerprint(v, Y, tau))
_natural_success = accurate_run(in_the_clear, _first_state, _natural, uniform_points(N))


@theorem(
    "The tracer defeats every natural mechanism",
    given=[natural(n), *SIZES],
    shows=expect(Z, all_coins(), expect(U, _POINTS, _natural_success)) <= bounds.tracing_success.at(),
    example=_EXAMPLE,
    aside=_is_defined,
)
def natural_mechanisms() -> list[Reason]:
    asked = fingerprint(v, Y, tau)
    truth = show(
        equal(on_population(asked, uniform_points(N)), true_value(v, Y)),
        mean_over_points(v=fn(u, asked(u))),
        on_population,
    )
    with suppose(index(u, N) & ~(in_sample(U, n, u) & is_active(v(u))), each=[state, j, v, u, Y, r]) as scope:
        replies = (_natural(state, fingerprint(v, bits, tau)) for bits in (update(Y, u, r), Y))
        held = for_all([i], holds_its_records(j=i))
        blind = scope.close(alike(*replies, held, natural_mechanism, fingerprint, update))
    game: dict[str, Any] = {"ask": in_the_clear, "start": _first_state, "M": _natural}
    swapped = change_order(expect(Z, all_coins(), expect(U, _POINTS, noted_accurate(*game.values()))))
    return [
        calculate(
            expect(Z, all_coins(), expect(U, _POINTS, _natural_success)),
            at_most(
                swapped.conclusion.args[0],
                notes_are_true(for_all([j, v, Y], truth), P=uniform_points(N), **game),
                over=[(Z, all_coins()), (U, _POINTS)],
                why="the tracer knows each query's true value",
            ),
            equals(swapped.conclusion.args[1], swapped),
            at_most(
                bounds.tracing_success.at(),
                rarely_accurate(blind, holds_few_points(), sampled=in_sample(U, n), **game),
                over=[(U, _POINTS)],
                why="on any sample, the mechanism sees only the bits of its own active points",
            ),
            why="fix the sample",
        )
    ]


_population, _asking = keyed_population(keys, N), encrypted(keys, tau, N)
_analyst = tracer(_asking)
_DRAWS: list[Range] = [(Z, all_coins()), (keys, random_keys), (sample, iid(_population, n))]


def _overall(body: Term) -> Term:
    return expect(Z, all_coins(), expect(keys, random_keys, expect(sample, iid(_population, n), body)))


_success = _overall(accurate_run(_asking, begin(sample), M, _population))


@theorem(
    "With encrypted queries, the tracer defeats every mechanism",
    given=[natural(n), *SIZES],
    shows=_success <= bounds.tracing_success.at(),
    example=_EXAMPLE,
    aside=_is_defined,
)
def every_mechanism() -> list[Reason]:
    noted = notes_are_true(
        for_all([j, v, Y], decrypts()), ask=_asking, start=begin(sample), M=M, P=_population
    )
    inner = change_order(expect(keys, random_keys, points_first().conclusion.args[1]))
    outer = change_order(expect(Z, all_coins(), inner.conclusion.args[1]))
    return [
        calculate(
            _success,
            at_most(
                _overall(noted_accurate_with(keys, sample)),
                noted,
                over=_DRAWS,
                why="the tracer knows each query's true value",
            ),
            equals(expect(Z, all_coins(), inner.conclusion.args[0]), points_first(), over=_DRAWS[:2]),
            equals(outer.conclusion.args[0], inner, over=_DRAWS[:1]),
            equals(
                outer.conclusion.args[1],
                outer,
                why="the sample's points are independent of the keys and the coins",
            ),
            at_most(
                bounds.tracing_success.at(),
                rarely_accurate_with_keys(),
                over=[(U, _POINTS)],
                why="the keys hide the other points",
            ),
            why="fix the sample's points",
        )
    ]


_TOO_MANY = [natural(n), counting(k), alpha > 0, alpha <= LARGEST_ALPHA, k >= bounds.too_many_queries.at()]
_FEW_ROWS: Point = {n: 1, k: 400, alpha: LARGEST_ALPHA}
_SIZES_SUFFICE = all_of(*SIZES) & (bounds.tracing_success.at() < 1 - LEAST_FAILURE)


@theorem(
    "The tracer's sizes, in terms of the root s of k",
    given=[
        n >= 0,
        alpha > 0,
        alpha <= LARGEST_ALPHA,
        equal(s**2, k),
        equal(tau, alpha * s),
        tau >= 1,
        23 * n * alpha <= s,
        20 * s <= N * alpha,
    ],
    shows=(N > 0) & (round_gain >= 0) & (bounds.tracing_success.at() < 1 - LEAST_FAILURE),
)
def _in_terms_of_the_root() -> list[Reason]:
    note(show(s >= 20))
    note(show(N > 0), show(k >= 400))
    spread = show(equal(k * alpha**2, tau**2))
    losses = (
        show(n / N <= Fraction(1, 460), show(460 * n <= N)),
        show(equal(k * alpha**2 / (36 * tau**2), Fraction(1, 36)), spread),
        show(
            k / (18 * N * tau) <= Fraction(1, 360),
            show(20 * k <= N * tau, times(s, show(20 * s <= N * alpha))),
        ),
    )
    gain = show(round_gain >= Fraction(53, 500), *losses, why="each accurate round gains at least this")
    room = show(
        ceiling <= 2 * k / 23,
        show(23 * n * tau <= k, times(s, show(23 * n * alpha <= s))),
        times(n, show(tau >= 1)),
    )
    cost = show(between(0, k / (6 * tau**2), k / 6), show(tau**2 >= 1), show(k >= 0))
    stake = k * round_gain + miss_cost
    short = show(
        (stake > 0) & (ceiling + miss_cost < (1 - LEAST_FAILURE) * stake), times(k, gain), room, cost
    )
    return [gain, _small_quotient(short, a=ceiling + miss_cost, b=stake, c=1 - LEAST_FAILURE)]


@theorem("A quotient below a level", given=[b > 0, a < c * b], shows=a / b < c)
def _small_quotient() -> list[Reason]:
    return []


_threshold, _points = bounds.tracing_threshold.at(), bounds.tracing_points.at()


def _at_these_sizes(term: Term) -> Term:
    return fn([tau, N], term)(_threshold, _points)


@theorem(
    "With too many queries, the tracer's bound leaves a fixed chance of a miss",
    given=[*_TOO_MANY, k * alpha**2 >= 1],
    shows=_at_these_sizes(_SIZES_SUFFICE),
)
def too_many() -> list[Reason]:
    squares = show(k * alpha**2 >= 1), show(k >= (23 * n * alpha) ** 2)
    root = show(equal(sqrt(k) ** 2, k) & (sqrt(k) >= 0))
    sizes = _in_terms_of_the_root(
        root,
        show(_threshold >= 1, squares[0], root),
        show(23 * n * alpha <= sqrt(k), squares[1], root),
        show(20 * sqrt(k) <= _points * alpha, show(20 * sqrt(k) / alpha <= _points)),
        s=sqrt(k),
        tau=_threshold,
        N=_points,
    )
    return [
        sizes,
        show(_threshold >= 1, squares[0], root),
        show(counting(_points), conjuncts(sizes)[0], show(integer(0)), show(integer(_points))),
    ]


@theorem(
    "Some choice of the keys and the coins does as well as the average",
    given=[natural(n), _SIZES_SUFFICE],
    shows=IS_DEFEATED,
)
def _some_choice() -> list[Reason]:
    with suppose(IS_DEFEATED.args[0]) as never:
        each = usually_succeeds(never.supposed, _population, _analyst)
        likely = averaged(
            _success >= 1 - LEAST_FAILURE, _DRAWS[:2], each, why="if no choice did, the mean would be high"
        )
        return [never.close(show(FALSE, likely, every_mechanism()))]


@theorem(
    "No mechanism answers k adaptive queries from sqrt(k)/(23 alpha) records",
    given=_TOO_MANY,
    shows=IS_DEFEATED,
    example=_FEW_ROWS,
)
def lower_bound() -> list[Reason]:
    with suppose(k * alpha**2 >= 1) as many:
        sizes = too_many(why=sentence("take the threshold {} and {} points", _threshold, _points))
        if_many = many.close(
            _some_choice(
                sizes, tau=_threshold, N=_points, why="some keys and coins do as well as the average"
            )
        )
    with suppose(k * alpha**2 < 1) as few:
        squared = times(alpha**2, show((23 * n * alpha) ** 2 <= k))
        small = show(23 * n * alpha**2 <= 1, show((23 * n * alpha**2) ** 2 <= 1, squared))
        if_few = few.close(one_query_suffices(small, why="with few queries, one of them is already too many"))
    return [if_many, if_few]


LOWER_BOUND = Claim(
    "lower-bound",
    "Adaptive queries need about sqrt(k) samples",
    [natural_mechanisms, every_mechanism, lower_bound],
    f"{NOTES}, section 4; after Hardt and Ullman (2014), and Steinke and Ullman (2015)",
    comment=r"The last theorem says that $n > \sqrt{k}/(23\alpha)$ is needed, for every $\alpha \le 1/20$. "
    r"The tracer shows that from $k = 1/\alpha^2$ on. Below that, two nearly fair coins are enough. The "
    "mechanism may keep any state, toss coins and compute without limit."
    "\n\n"
    r"A record of the population is one of $N = \lceil 20\sqrt{k}/\alpha \rceil$ points with a key of k "
    r"bits, so a universe of $N 2^k$ points is enough. For a natural mechanism the N points suffice.",
    idea="The analyst asks for random bits with a random bias, and scores each point by how its bit goes "
    "with the answer's error. By the fingerprinting lemma, an accurate answer adds about 1/6 to the sampled "
    "points' scores, while the others only drift. A point is dropped once its score reaches "
    r"$\alpha\sqrt{k}$, so the sample can pay for only about $6n\alpha\sqrt{k}$ accurate rounds. One-time "
    "pads keep the other points' bits from a mechanism that reads the whole query.",
    key_lemmas=[fingerprinting_lemma, all_points, rarely_accurate, one_time_pad],
)
