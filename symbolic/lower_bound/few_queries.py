"""With few queries, the lower bound is that of one: no mechanism tells two nearly fair coins apart."""

from fractions import Fraction

from ada_verify.bounds.lower import LARGEST_ALPHA, LEAST_FAILURE
from ada_verify.proofs.language import FALSE, REAL, UNIT, Operand, Reason, Term, Theorem, arbitrary, as_test
from ada_verify.proofs.language import at, at_most, averaged, between, by_induction, calculate, certain
from ada_verify.proofs.language import chance, define, distributions, equal, equals, exists, exp, expect
from ada_verify.proofs.language import first, fn, forall, functions, identity, image, implies, natural, nested
from ada_verify.proofs.language import pair, pairs, recursion, restated, second, show, suppose, theorem
from ada_verify.proofs.language import transitivity, use, variable

from ..definitions import counting, iid, max_error, on_population, process, update
from ..probability.exponential import tangent_line
from ..probability.fair_bits import HALF, is_one
from ..probability.finite_supports import mean_of_toss, tossed
from ..probability.inequalities import product_of_exponentials, times
from ..probability.resampling import draw_by_draw, one_more_record
from ..probability.worst_query import one_more_error
from ..stateful.definitions import STATE, dialogue, play
from ..variables import alpha, c, j, k, m, n, p, r
from .keys import KEYED, M, begin, history, is_a_chance, record, sample
from .tracer import reply

_population = variable("P", distributions(KEYED))
_analyst = variable("A", functions(REAL, history.sort, distributions(functions(KEYED, UNIT))))


def _game(analyst: Term, count: Operand = k) -> Term:
    return dialogue(analyst, begin(sample), M, count)


def _success(population: Term, analyst: Term, count: Operand = k) -> Term:
    return chance(history, _game(analyst, count), max_error(history, count, population) <= alpha)


_failure = expect(
    sample, iid(_population, n), chance(history, _game(_analyst), max_error(history, k, _population) > alpha)
)
IS_DEFEATED = exists(_population, exists(_analyst, _failure > LEAST_FAILURE))


def usually_succeeds(never_defeated: Theorem, population: Term, analyst: Term) -> Theorem:
    """If no population and analyst defeat the mechanism, then it is likely to be accurate against these."""
    this_population = at(never_defeated, population)
    rare = at(show(this_population.conclusion.args[0].args[0], this_population), analyst)
    success = expect(sample, iid(population, n), _success(population, analyst))
    failure = fn([_population, _analyst], _failure)(population, analyst)
    either = averaged(equal(success, 1 - failure), [(sample, iid(population, n)), (history, _game(analyst))])
    return show(success >= 1 - LEAST_FAILURE, rare, either)


def _side(bit: Operand) -> Term:
    return pair(bit, fn(j, 0))


coin_population = define("coin_population", [p], image(tossed(p), fn(r, _side(r))))
_record_test, _sample_test = (variable("phi", functions(each.sort, UNIT)) for each in (record, sample))


@theorem(
    "A mean over the two sides of a coin",
    given=[between(0, p, 1)],
    shows=equal(
        expect(record, coin_population(p), _record_test(record)),
        (1 - p) * _record_test(_side(0)) + p * _record_test(_side(1)),
    ),
)
def _two_sides() -> list[Reason]:
    drawn = nested(expect(record, coin_population(p), _record_test(record)), coin_population)
    return [drawn, mean_of_toss(a=p, v=fn(r, _record_test(_side(r))))]


def _passes(heads: Operand, count: Operand, test_of_sample: Term = _sample_test) -> Term:
    return expect(sample, iid(coin_population(heads), count), test_of_sample(sample))


# The chi-squared divergence of one toss from a fair one.
_divergence = (2 * p - 1) ** 2


def _is_hard(count: Operand) -> Term:
    compared = 2 * _passes(p, count) <= c * _passes(HALF, count) + exp(count * _divergence) / c
    return forall([_sample_test, c], implies(c > 0, compared))


@theorem("Few tosses do not tell a coin from a fair one", given=[natural(n), p > 0, p < 1], shows=_is_hard(n))
def coins_look_alike() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        after = [as_test(sample, _sample_test(update(sample, m, _side(bit)))) for bit in (0, 1)]

        def by_last_toss(heads: Operand) -> Theorem:
            apart = draw_by_draw(_passes(heads, m + 1), one_more_record(P=coin_population(heads), n=m))
            mixed = (1 - heads) * _passes(heads, m, after[0]) + heads * _passes(heads, m, after[1])
            toss = _two_sides(p=heads, phi=as_test(record, _sample_test(update(sample, m, record))))
            return transitivity(
                apart,
                averaged(
                    equal(apart.conclusion.args[1], mixed), [(sample, iid(coin_population(heads), m))], toss
                ),
            )

        with suppose(c > 0, each=[_sample_test, c]) as scope:
            sides = [
                times(share, use(at(earlier, each, c / (2 * share))))
                for share, each in zip((1 - p, p), after, strict=True)
            ]
            biased, fair, scale = by_last_toss(p), by_last_toss(HALF), exp(m * _divergence) / c
            lows, highs = (sides[0].conclusion.args[end] + sides[1].conclusion.args[end] for end in (0, 1))
            grown = product_of_exponentials((m + 1) * _divergence, m * _divergence, _divergence)
            whole = calculate(
                2 * _passes(p, m + 1),
                equals(lows, biased, identity(2 * biased.conclusion.args[1], lows)),
                at_most(highs, *sides, why="the induction hypothesis, after each side of the last toss"),
                equals(
                    c * fair.conclusion.args[1] + scale * (1 + _divergence),
                    identity(highs, c * fair.conclusion.args[1] + scale * (1 + _divergence)),
                ),
                at_most(
                    c * _passes(HALF, m + 1) + scale * exp(_divergence),
                    fair,
                    times(scale, tangent_line(u=_divergence)),
                ),
                equals(
                    c * _passes(HALF, m + 1) + exp((m + 1) * _divergence) / c,
                    grown,
                    identity(scale * exp(_divergence), grown.conclusion.args[1] / c),
                ),
                why="add one toss",
            )
            return [scope.close(whole)]

    with suppose(c > 0, each=[_sample_test, c]) as start:
        empty = [
            draw_by_draw(_passes(heads, 0), recursion(iid(coin_population(heads), 0), iid, process))
            for heads in (p, HALF)
        ]
        value = _sample_test(arbitrary(sample.sort))
        same = show(2 * value <= c * value + 1 / c), show(equal(exp(0 * _divergence), 1))
        base = start.close(show(_is_hard(0).args[0](_sample_test).args[0](c).args[1], *empty, *same))
    return [by_induction(_is_hard(n), n, base=[base], step=step, why="induction on the tosses")]


_shows_heads = as_test(record, is_one(first(record)))
_asks_for_heads = fn([j, history], certain(_shows_heads))
_BIAS = HALF + 3 * alpha
_COINS = coin_population(_BIAS), coin_population(HALF)
_RANGE = [alpha > 0, alpha <= LARGEST_ALPHA]


@theorem(
    "No answer is accurate for both coins",
    given=[natural(m), *_RANGE],
    shows=_success(_COINS[0], _asks_for_heads, m + 1) + _success(_COINS[1], _asks_for_heads, m + 1) <= 1,
)
def _not_both() -> list[Reason]:
    position = variable("e", pairs(STATE, history.sort))
    before, after = (play(_asks_for_heads, begin(sample), M, count) for count in (m, m + 1))
    by_position = nested(_not_both.statement.conclusion.args[0], dialogue)
    opened = draw_by_draw(by_position.conclusion.args[1], recursion(after, play))
    truths = [
        show(
            equal(on_population(_shows_heads, coin_population(heads)), heads),
            _two_sides(p=heads, phi=_shows_heads),
            on_population,
        )
        for heads in (_BIAS, HALF)
    ]
    errors = [
        one_more_error(t=second(position), k=m, q=_shows_heads, r=second(reply), P=each) for each in _COINS
    ]
    apart = averaged(
        opened.conclusion.args[1] <= 1,
        [(position, before), (reply, M(first(position), _shows_heads))],
        *truths,
        *errors,
        why="their true values are 3 alpha apart",
    )
    return [by_position, opened, apart]


@theorem(
    "No mechanism answers one query from 1/(23 alpha^2) records",
    given=[natural(n), counting(k), *_RANGE, 23 * n * alpha**2 <= 1],
    shows=IS_DEFEATED,
)
def one_query_suffices() -> list[Reason]:
    biased, fair = (_success(each, _asks_for_heads) for each in _COINS)
    test_of_sample = as_test(sample, biased)
    unclipped = show(equal(test_of_sample(sample), biased), is_a_chance(biased))
    exclusive = restated(_not_both(m=k - 1), identity(k - 1 + 1, k))
    alike_coins = use(at(coins_look_alike(p=_BIAS), test_of_sample, 4), why="the coins look alike")
    exponent, most = n * fn(p, _divergence)(_BIAS), Fraction(36, 23)
    bounded = show(
        exp(exponent) <= 5, show(exp(exponent) <= exp(most), show(exponent <= most)), show(exp(most) <= 5)
    )
    samples = [iid(each, n) for each in _COINS]
    means = (
        averaged(
            equal(_passes(_BIAS, n, test_of_sample), expect(sample, samples[0], biased)),
            [(sample, samples[0])],
            unclipped,
        ),
        averaged(
            _passes(HALF, n, test_of_sample) <= 1 - expect(sample, samples[1], fair),
            [(sample, samples[1])],
            unclipped,
            exclusive,
        ),
    )
    with suppose(IS_DEFEATED.args[0]) as never:
        likely = [usually_succeeds(never.supposed, each, _asks_for_heads) for each in _COINS]
        return [
            never.close(
                show(
                    FALSE,
                    *likely,
                    *means,
                    alike_coins,
                    bounded,
                    why="an accurate mechanism would tell them apart",
                )
            )
        ]
