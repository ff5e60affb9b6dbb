"""Bits that share a bias, itself drawn uniformly from [0, 1], and the fingerprinting lemma about them."""

from fractions import Fraction

from ada_verify.proofs.language import UNIT, Operand, Range, Reason, Term, Theorem, alike, all_of, arbitrary
from ada_verify.proofs.language import as_term, as_test, at, averaged, between, by_antiderivative
from ada_verify.proofs.language import by_induction, calculate, clip, define, density, derivative, equal
from ada_verify.proofs.language import equals, expect, first, fn, for_all, forall, functions, has_integral
from ada_verify.proofs.language import identity, if_else, image, implies, index, integral, is_density, joint
from ada_verify.proofs.language import laws, natural, nested, pairs, phi, real, recursion, replaced, restated
from ada_verify.proofs.language import second, show, suppose, theorem, total, transitivity, use, variable

from ..definitions import iid, process, update
from ..variables import a, b, i, n, r, s
from .fair_bits import Y, is_one
from .finite_supports import added_up, coin, mean_of_toss, tossed
from .resampling import draw_by_draw, one_more_record, redraw
from .sequences import one_more_term

_DENSITY = fn(r, if_else(between(0, r, 1), 1, 0))
uniform_bias = define("uniform_bias", [], image(density(_DENSITY), fn(r, clip(r))))

bias = variable("p", UNIT)
_p = real(bias)


def _bits(count: Operand) -> Term:
    return iid(tossed(_p), count)


# A bias, and n independent bits that are each 1 with that probability.
biased_bits = define("biased_bits", [n], joint(uniform_bias, fn(bias, _bits(n))))
coins = variable("c", pairs(UNIT, Y.sort))


def centred_bit(drawn: Term, position: Term) -> Term:
    return is_one(second(drawn)(position)) - real(first(drawn))


@theorem("The uniform density has mass 1", shows=is_density(r, _DENSITY(r)))
def is_uniform() -> list[Reason]:
    return [by_antiderivative(r, _DENSITY(r), 0, 1, r)]


def bias_is_defined() -> list[Theorem]:
    """Why a statement about biased bits is defined."""
    return [is_uniform(), for_all([bias], *added_up(coin(_p)))]


@theorem(
    "A power of a probability is a probability",
    given=[natural(n), between(0, r, 1)],
    shows=between(0, r**n, 1),
)
def _power_in_range() -> list[Reason]:
    return [by_induction(between(0, r**n, 1), n, base=[], step=lambda m, _: [use(laws.NEXT_POWER, a=r, n=m)])]


def _likelihood(ones: Operand, zeros: Operand) -> Term:
    """The chance of a given sequence with this many ones and zeros. The clipping shows it bounded."""
    return real(clip(_p**ones * (1 - _p) ** zeros))


def _slope(ones: Operand, zeros: Operand, chance_of_one: Term = _p) -> Term:
    """Times the likelihood, this is the derivative of p^(ones + 1) (1 - p)^(zeros + 1)."""
    return (as_term(ones) + 1) * (1 - chance_of_one) - (as_term(zeros) + 1) * chance_of_one


_COUNTS = [natural(a), natural(b)]


@theorem(
    "A likelihood needs no clipping", given=_COUNTS, shows=equal(_likelihood(a, b), _p**a * (1 - _p) ** b)
)
def _unclipped() -> list[Reason]:
    powers = _power_in_range(n=a, r=_p), _power_in_range(n=b, r=1 - _p)
    return [show(between(0, _p**a * (1 - _p) ** b, 1), *powers)]


@theorem(
    "One more bit multiplies the likelihood by its chance",
    given=_COUNTS,
    shows=equal(_likelihood(a + 1, b), _p * _likelihood(a, b))
    & equal(_likelihood(a, b + 1), (1 - _p) * _likelihood(a, b)),
)
def _one_more_bit() -> list[Reason]:
    powers = use(laws.NEXT_POWER, a=_p, n=a), use(laws.NEXT_POWER, a=1 - _p, n=b)
    goals = _one_more_bit.statement.conclusion.args
    plain = [replaced(goal, _unclipped(), _unclipped(a=a + 1), _unclipped(b=b + 1)) for goal in goals]
    return [*plain, *(show(each.conclusion.args[1], *powers) for each in plain)]


@theorem(
    "A derivative that vanishes at both ends has mean 0",
    given=_COUNTS,
    shows=equal(expect(bias, uniform_bias, _likelihood(a, b) * _slope(a, b)), 0),
)
def _no_drift() -> list[Reason]:
    body = _likelihood(a, b) * _slope(a, b)
    drawn = nested(expect(bias, uniform_bias, body), uniform_bias)
    value = fn(r, fn(bias, body)(clip(r)))
    plain = if_else(between(0, r, 1), r**a * (1 - r) ** b * _slope(a, b, r), 0)
    with suppose(between(0, r, 1)) as inside:
        unclipped = replaced(value(r), _unclipped(p=clip(r)))
        within = inside.close(
            transitivity(unclipped, replaced(unclipped.conclusion.args[1], show(equal(real(clip(r)), r))))
        )
    weighted = show(equal(value(r) * _DENSITY(r), plain), within)
    same = alike(fn(r, value(r) * _DENSITY(r) / phi(r)), fn(r, plain / phi(r)), for_all([r], weighted))
    powers = use(laws.NEXT_POWER, a=r, n=a), use(laws.NEXT_POWER, a=1 - r, n=b)
    antiderivative = r ** (a + 1) * (1 - r) ** (b + 1)
    with suppose(r > 0, r < 1, each=[r]) as scope:
        derived = replaced(derivative(antiderivative, r), *powers)
        slope = scope.close(
            show(
                equal(plain, derivative(antiderivative, r)),
                derived,
                identity(derived.conclusion.args[1], plain.args[1]),
            )
        )
    rise = by_antiderivative(r, plain, 0, 1, antiderivative, slope)
    ends = (use(laws.POWER_OF_ZERO, b=count + 1) for count in (a, b))
    area = show(
        has_integral(r, plain) & equal(integral(r, plain), 0),
        rise,
        *ends,
        why="the fundamental theorem of calculus",
    )
    return [drawn, use(laws.MEAN_BY_DENSITY, is_uniform(), area, same, p=_DENSITY, v=value), area, same]


@theorem("The mean variance of a bit", shows=equal(expect(bias, uniform_bias, _p * (1 - _p)), Fraction(1, 6)))
def _mean_variance() -> list[Reason]:
    first_two = [_no_drift(a=ones, b=0) for ones in (0, 1)]
    plain, weighted = (fact.conclusion.args[0] for fact in first_two)
    combined = averaged(
        equal(expect(bias, uniform_bias, _p * (1 - _p)), (1 - plain + 2 * weighted) / 6),
        [(bias, uniform_bias)],
        *(_unclipped(a=ones, b=0) for ones in (0, 1)),
    )
    return [combined, *first_two]


# Any function of the bits into [-1, 1] is 2 phi - 1, for a test phi.
bits_test = variable("phi", functions(Y.sort, UNIT))


def signed(bits: Term, tested: Term = bits_test) -> Term:
    return 2 * tested(bits) - 1


def _correlation(count: Operand, ones: Operand, zeros: Operand, tested: Term = bits_test) -> Term:
    centred = total(i, count, is_one(Y(i)) - _p)
    return expect(Y, _bits(count), signed(Y, tested) * (centred + _slope(ones, zeros)))


def _weighted(count: Operand, ones: Operand, zeros: Operand, tested: Term = bits_test) -> Term:
    return expect(bias, uniform_bias, _likelihood(ones, zeros) * _correlation(count, ones, zeros, tested))


def _balances(count: Operand) -> Term:
    return forall([a, b, bits_test], implies(all_of(*_COUNTS), equal(_weighted(count, a, b), 0)))


@theorem("The fingerprinting lemma, after any bits already seen", given=[natural(n)], shows=_balances(n))
def _after_any_bits() -> list[Reason]:
    def step(m: Term, earlier: Theorem) -> list[Reason]:
        after_zero, after_one = (as_test(Y, bits_test(update(Y, m, bit))) for bit in (0, 1))
        cases = (m, a, b + 1, after_zero), (m, a + 1, b, after_one)
        whole = _correlation(m + 1, a, b)
        apart = draw_by_draw(whole, one_more_record(P=tossed(_p), n=m))
        sums = [one_more_term(g=fn(r, is_one(r) - _p), h=Y, n=m, y=bit) for bit in (0, 1)]
        toss = mean_of_toss(a=_p, v=fn(r, whole.args[1](update(Y, m, r))))
        mixed = (1 - _p) * _correlation(*cases[0]) + _p * _correlation(*cases[1])
        by_last_bit = averaged(equal(apart.conclusion.args[1], mixed), [(Y, _bits(m))], restated(toss, *sums))
        with suppose(*_COUNTS, each=[a, b, bits_test]) as scope:
            absorbed = averaged(
                equal(_weighted(m + 1, a, b), _weighted(*cases[0]) + _weighted(*cases[1])),
                [(bias, uniform_bias)],
                transitivity(apart, by_last_bit),
                _one_more_bit(),
                why="the last bit joins those already seen",
            )
            zeros = [use(at(earlier, *case[1:])) for case in cases]
            return [scope.close(show(equal(_weighted(m + 1, a, b), 0), absorbed, *zeros))]

    with suppose(*_COUNTS, each=[a, b, bits_test]) as start:
        empty = draw_by_draw(_correlation(0, a, b), recursion(_bits(0), iid, process))
        nothing, drift = arbitrary(Y.sort), _no_drift()
        constant = averaged(
            equal(_weighted(0, a, b), signed(nothing) * drift.conclusion.args[0]),
            [(bias, uniform_bias)],
            restated(empty, recursion(total(i, 0, is_one(nothing(i)) - _p))),
        )
        base = start.close(show(equal(_weighted(0, a, b), 0), constant, drift))
    return [by_induction(_balances(n), n, base=[base], step=step, why="induction on the bits")]


_DRAWS: list[Range] = [(bias, uniform_bias), (Y, _bits(n))]
coin_bias = real(first(coins))


def coins_mean(body: Term) -> Term:
    return expect(coins, biased_bits(n), body)


def _bias_first(body: Term) -> Theorem:
    return nested(coins_mean(body), biased_bits)


_tested = signed(second(coins))
_balance = _tested * (total(i, n, centred_bit(coins, i)) + (1 - 2 * coin_bias))


@theorem("The fingerprinting lemma", given=[natural(n)], shows=equal(coins_mean(_balance), 0))
def fingerprinting_lemma() -> list[Reason]:
    drawn = _bias_first(_balance)
    same = averaged(equal(drawn.conclusion.args[1].args[1](bias), _correlation(n, 0, 0)), _DRAWS[1:])
    unseen = averaged(equal(drawn.conclusion.args[1], _weighted(n, 0, 0)), _DRAWS[:1], same)
    return [drawn, unseen, use(at(_after_any_bits(), 0, 0, bits_test))]


_variance = coin_bias * (1 - coin_bias)


@theorem("Biased bits have variance 1/6 on average", shows=equal(coins_mean(_variance), Fraction(1, 6)))
def bit_variance() -> list[Reason]:
    drawn = _bias_first(_variance)
    return [
        drawn,
        averaged(equal(drawn.conclusion.args[1], expect(bias, uniform_bias, _p * (1 - _p))), _DRAWS),
        _mean_variance(),
    ]


_moves_by = forall(Y, equal(signed(update(Y, i, 1)), signed(update(Y, i, 0)) + s))


@theorem(
    "The covariance of a bit with a function that it moves by a fixed amount",
    given=[natural(n), index(i, n), _moves_by],
    shows=equal(coins_mean(centred_bit(coins, i) * _tested), s / 6),
)
def bit_covariance() -> list[Reason]:
    body = fn(Y, (is_one(Y(i)) - _p) * signed(Y))
    anew = redraw(for_all([Y], show(between(-1, body(Y), 1))), P=tossed(_p), g=body, c=1)
    entries = [show(equal(update(Y, i, bit)(i), bit), update) for bit in (0, 1)]
    toss = restated(mean_of_toss(a=_p, v=fn(r, body(update(Y, i, r)))), *entries, at(show(_moves_by), Y))
    given_bias = calculate(
        expect(Y, _bits(n), body(Y)),
        equals(anew.conclusion.args[1], anew, why="draw the bit again"),
        equals(s * (_p * (1 - _p)), toss, over=_DRAWS[1:]),
        why="fix the bias",
    )
    drawn = _bias_first(centred_bit(coins, i) * _tested)
    whole = averaged(
        equal(drawn.conclusion.args[1], s * expect(bias, uniform_bias, _p * (1 - _p))), _DRAWS[:1], given_bias
    )
    return [drawn, whole, _mean_variance()]


@theorem(
    "A centred bit has mean square 1/6",
    given=[natural(n), index(i, n)],
    shows=equal(coins_mean(centred_bit(coins, i) ** 2), Fraction(1, 6)),
)
def centred_bit_square() -> list[Reason]:
    itself = as_test(Y, is_one(Y(i)))
    flips = show(equal(signed(update(Y, i, 1), itself), signed(update(Y, i, 0), itself) + 2), update)
    covariance = bit_covariance(for_all([Y], flips), phi=itself, s=2)
    square = coins_mean(centred_bit(coins, i) ** 2)
    parts = averaged(
        equal(square, covariance.conclusion.args[0] - coins_mean(_variance)), [(coins, biased_bits(n))]
    )
    return [parts, covariance, bit_variance()]
