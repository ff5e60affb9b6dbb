"""Pure privacy at epsilon is concentrated privacy at epsilon^2/2 (Bun and Steinke 2016, Proposition 1.4)."""

from ada_verify.proofs.language import (
    Reason,
    Term,
    Theorem,
    alike,
    as_term,
    as_test,
    at,
    averaged,
    between,
    equal,
    exp,
)
from ada_verify.proofs.language import expect, fn, for_all, forall, identity, index, restated, show, split
from ada_verify.proofs.language import suppose, theorem, use, written_out

from ..definitions import close, private, update
from ..probability.exponential import coin_mgf
from ..probability.sample_means import neighbour
from ..transfer.approximate import constant_is_private
from ..variables import D, Q, S, T, alpha, b, c, epsilon, g, i, m, n, rate, rho, test, u, y, z
from .alignments import allowance
from .definitions import concentrated_from, private_from, renyi_close
from .guarantees import young

_odds = exp(epsilon)


@theorem(
    "Pure privacy bounds the mean of any bounded function that is not negative",
    given=[close(D, Q, epsilon, 0), b > 0, forall(y, between(0, g(y), b))],
    shows=expect(y, D, g(y)) <= _odds * expect(y, Q, g(y)),
)
def bounded_means() -> list[Reason]:
    scaled = as_test(y, g(y) / b)
    same = show(equal(b * scaled(y), g(y)), at(show(forall(y, between(0, g(y), b))), y))
    tests = at(written_out(show(close(D, Q, epsilon, 0)), close), scaled)
    return [tests, *(split(y, law, g(y), b * scaled(y), same) for law in (D, Q))]


_coin_moment = (exp(-rate * epsilon) + exp((rate + 1) * epsilon)) / (1 + _odds)


@theorem(
    "The moment of the privacy loss of randomised response",
    given=[rate > 0, epsilon > 0],
    shows=_coin_moment <= exp(rate * (rate + 1) * epsilon**2 / 2),
)
def coin_loss() -> list[Reason]:
    truth = _odds / (1 + _odds)
    bias, in_range = 2 * truth - 1, show(between(0, truth, 1))

    def moment(order: Term) -> Theorem:
        light, factor = coin_mgf(in_range, p=truth, rate=2 * order * epsilon), exp(-order * epsilon)
        bound = exp(order * epsilon * bias + (order * epsilon) ** 2 / 2)
        grown = exp(2 * order * epsilon)
        joined = show(equal(factor * light.conclusion.args[1], bound))
        both = (
            show(equal(factor * grown, exp(order * epsilon))),
            show(equal(_odds * exp(order * epsilon), exp((order + 1) * epsilon))),
        )
        value = show(equal(factor * light.conclusion.args[0], fn(rate, _coin_moment)(order)), *both)
        scaled = show(factor * light.conclusion.args[0] <= factor * light.conclusion.args[1], light)
        return show(fn(rate, _coin_moment)(order) <= bound, scaled, value, joined, why="Hoeffding's lemma")

    backwards = moment(-as_term(1))
    one = show(equal(backwards.conclusion.args[0], 1))
    exponent = backwards.conclusion.args[1].args[0]
    small = show(
        bias <= epsilon / 2,
        show(exponent >= 0, show(exp(exponent) >= 1, backwards, one)),
        why="at the order -1 the moment is 1",
    )
    forwards = moment(rate)
    exponent, allowed = forwards.conclusion.args[1].args[0], rate * (rate + 1) * epsilon**2 / 2
    return [forwards, show(exp(exponent) <= exp(allowed), show(exponent <= allowed, small))]


_bounded = u + c * test(y)
_low, _high = exp(rate * _bounded), exp((rate + 1) * _bounded)
_divergence = (rate + 1) * expect(y, D, _low) - rate * expect(y, Q, _high)


@theorem(
    "Among purely private pairs of runs, randomised response has the largest divergence",
    given=[rate > 0, epsilon > 0, close(D, Q, epsilon, 0), close(Q, D, epsilon, 0)],
    shows=_divergence <= _coin_moment,
)
def worst_is_coin() -> list[Reason]:
    top = exp((rate + 1) * (u + abs(c)))
    below = show(
        _high <= top, show((rate + 1) * _bounded <= (rate + 1) * (u + abs(c)), show(_bounded <= u + abs(c)))
    )

    def compared(one: Term, other: Term, level: Term) -> Theorem:
        """Young's inequality makes a function that is not negative, and privacy compares its two means."""
        weight, spare = rate * exp(level), allowance(as_term(0), level)
        slack, most = weight * _high - (rate + 1) * _low + spare, weight * top + spare
        in_range = for_all([y], show(between(0, slack, most), young(u=_bounded, epsilon=level, w=0), below))
        means = [
            averaged(
                equal(
                    expect(y, law, slack),
                    weight * expect(y, law, _high) - (rate + 1) * expect(y, law, _low) + spare,
                ),
                [(y, law)],
            )
            for law in (one, other)
        ]
        whole = bounded_means(in_range, show(most > 0), D=one, Q=other, b=most, g=fn(y, slack))
        return show(means[0].conclusion.args[1] <= _odds * means[1].conclusion.args[1], whole, *means)

    one_way, other_way = compared(D, Q, epsilon), compared(Q, D, -epsilon)
    spares = [allowance(as_term(0), level) for level in (epsilon, -epsilon)]
    inverse = show(equal(_odds * exp(-epsilon), 1))
    first, second = (fact.conclusion.args[1] - fact.conclusion.args[0] for fact in (one_way, other_way))
    room = (spares[0] + _odds * spares[1]) / (1 + _odds) - _divergence
    leftover = rate * (_odds * exp(-epsilon) - 1) * (_odds * expect(y, D, _high) - expect(y, Q, _high))
    total = identity(
        first + _odds * second,
        (_odds**2 - 1) * room + leftover,
        why="add the two, with weights 1 and exp(epsilon)",
    )
    positive = show(
        room >= 0, show((_odds**2 - 1) * room >= 0, total, inverse, one_way, other_way), show(_odds > 1)
    )
    same = (
        show(equal(spares[0], exp(-rate * epsilon))),
        show(equal(_odds * spares[1], exp((rate + 1) * epsilon))),
    )
    return [positive, *same]


@theorem(
    "Pure privacy is concentrated privacy",
    given=[epsilon > 0, epsilon**2 / 2 <= rho, private_from(T, n, m, epsilon, 0)],
    shows=concentrated_from(T, n, m, rho),
    example={T: fn(S, D), n: 2, m: 0, epsilon: 1, rho: 1},
    aside=lambda: [constant_is_private(n=2, epsilon=1, delta=0), private, private_from],
)
def concentrated_from_pure() -> list[Reason]:
    is_private = written_out(show(private_from(T, n, m, epsilon, 0)), private_from)
    with suppose(index(i, n) & (i >= m), each=[S, i, z]) as scope:
        restored = alike(update(neighbour, i, S(i)), S, update)
        ways = use(at(is_private, S, i, z)), restated(use(at(is_private, neighbour, i, S(i))), restored)
        with suppose(alpha > 1, each=[alpha]) as any_order:
            order = show(equal(alpha - 1 + 1, alpha))
            worst = restated(worst_is_coin(*ways, D=T(S), Q=T(neighbour), rate=alpha - 1), order)
            coin = restated(coin_loss(rate=alpha - 1), order)
            exponent, allowed = coin.conclusion.args[1].args[0], (alpha - 1) * (alpha * rho)
            spare = show(exp(exponent) <= exp(allowed), show(exponent <= allowed))
            each = for_all([test, u, c], show(worst.conclusion.args[0] <= exp(allowed), worst, coin, spare))
            each = any_order.close(
                show(renyi_close(T(S), T(neighbour), alpha, alpha * rho), each, renyi_close)
            )
        return [scope.close(each), concentrated_from]
