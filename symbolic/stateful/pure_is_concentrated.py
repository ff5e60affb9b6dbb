"""Pure privacy at epsilon is concentrated privacy at epsilon^2/2 (Bun and Steinke 2016, Proposition 1.4)."""

from ada_verify.proofs.language import UNIT, Reason, Term, Theorem, alike, arguments, as_term, as_test, at
from ada_verify.proofs.language import averaged, between, equal, exp, expect, fn, for_all, forall, functions
from ada_verify.proofs.language import identity, implies, index, restated, show, split, suppose, theorem, use
from ada_verify.proofs.language import variable, written_out

from ..definitions import close, private, update
from ..probability.exponential import coin_mgf
from ..probability.sample_means import neighbour
from ..transfer.approximate import constant_is_private
from ..variables import D, Q, S, T, a, b, c, epsilon, g, i, m, n, rate, rho, test, u, w, y, z
from .alignments import B, aligned, allowance, concentrated, hidden, made_equal, primed, respects
from .definitions import concentrated_from, private_from
from .guarantees import renyi_from_concentrated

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


_other_test = primed(test)
_BOTH_WAYS = [rate > 0, epsilon > 0, close(D, Q, epsilon, 0), close(Q, D, epsilon, 0)]


def costs(rule: Term, one: Term, other: Term, price: Term) -> Term:
    """Whatever follows the two draws, making them equal adds only this price to its budget."""
    u, f = variable("u", one.sort.args[0]), variable("f", functions(one.sort.args[0], UNIT))
    means = expect(u, one, f(u)), expect(u, other, primed(f)(u))
    return forall([f, primed(f), w], implies(forall(u, rule(w, f(u), primed(f)(u))), rule(w + price, *means)))


@theorem("A positive factor keeps a sign", given=[b > 0, u >= 0], shows=b * u >= 0)
def _scaled_sign() -> list[Reason]:
    return []


@theorem("A factor above 1 keeps a sign", given=[c > 1, (c**2 - 1) * u >= 0], shows=u >= 0)
def _same_sign() -> list[Reason]:
    return []


@theorem(
    "Under concentrated privacy, two runs that are purely private cost epsilon^2/2",
    given=_BOTH_WAYS,
    shows=costs(concentrated(rate), D, Q, epsilon**2 / 2),
)
def pure_costs_its_square() -> list[Reason]:
    def compared(one: Term, other: Term, level: Term, excused: Theorem) -> Theorem:
        """The rule's slack at this level is not negative, so privacy compares its two means."""
        weight, spare = rate * exp(level), allowance(w, level)
        slack = weight * _other_test(y) - (rate + 1) * test(y) + spare
        in_range = for_all([y], show(between(0, slack, weight + spare), at(excused, level)))
        sides = [
            weight * expect(y, law, _other_test(y)) - (rate + 1) * expect(y, law, test(y)) + spare
            for law in (one, other)
        ]
        means = [
            averaged(equal(expect(y, law, slack), side), [(y, law)])
            for law, side in zip((one, other), sides, strict=True)
        ]
        whole = bounded_means(
            in_range, show(weight + spare > 0), D=one, Q=other, b=weight + spare, g=fn(y, slack)
        )
        return restated(whole, *means)

    one, other, spare = expect(y, D, test(y)), expect(y, Q, _other_test(y)), allowance(w, a)
    with suppose(
        forall(y, concentrated(rate, w, test(y), _other_test(y))), each=[test, _other_test, w]
    ) as scope:
        excused = written_out(at(scope.supposed, y), concentrated)
        factors = (
            show(equal(exp(a + epsilon), exp(a) * _odds)),
            show(equal(exp(a - epsilon), exp(a) / _odds), show(equal(exp(a - epsilon) * _odds, exp(a)))),
            show(equal(allowance(w, a + epsilon), spare * exp(-rate * epsilon))),
            show(
                equal(allowance(w, a - epsilon), spare * exp((rate + 1) * epsilon) / _odds),
                show(equal(allowance(w, a - epsilon), spare * exp(rate * epsilon))),
                show(equal(exp((rate + 1) * epsilon), exp(rate * epsilon) * _odds)),
            ),
        )
        ways = [
            restated(compared(*runs, excused), *factors)
            for runs in ((D, Q, a + epsilon), (Q, D, a - epsilon))
        ]
        first, second = (way.conclusion.args[1] - way.conclusion.args[0] for way in ways)
        room = rate * exp(a) * other + spare * _coin_moment - (rate + 1) * one
        added = identity(
            first + _odds * second, (_odds**2 - 1) * room, why="add the two, with weights 1 and exp(epsilon)"
        )
        weighted = _scaled_sign(ways[1], b=_odds, u=second)
        fits = _same_sign(added, ways[0], weighted, show(_odds > 1), c=_odds, u=room)
        growth, price = coin_loss.statement.conclusion.args[1], w + epsilon**2 / 2
        small = _scaled_sign(coin_loss(), b=spare, u=growth - _coin_moment)
        paid = (
            show(equal(allowance(price, a), spare * growth)),
            identity(spare * (growth - _coin_moment), spare * growth - spare * _coin_moment),
        )
        each = show((rate + 1) * one <= rate * exp(a) * other + allowance(price, a), fits, small, *paid)
        return [scope.close(show(concentrated(rate, price, one, other), for_all([a], each), concentrated))]


@theorem("Two runs are hidden at their price", given=[costs(B, D, Q, c)], shows=hidden(B, D, Q, c))
def hidden_at_cost() -> list[Reason]:
    with suppose(respects(B, made_equal(D), test, _other_test), each=[test, _other_test]) as tests:
        each = for_all([y], use(at(tests.supposed, y, y, 0)))
        means = use(at(show(costs(B, D, Q, c)), test, _other_test, 0), each)
        return [tests.close(show(B(c, *arguments(means)[1:]), means)), aligned]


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
        with suppose(rate > 0, each=[rate]) as any_rate:
            priced = pure_costs_its_square(*ways, D=T(S), Q=T(neighbour))
            each = hidden_at_cost(priced, B=concentrated(rate), D=T(S), Q=T(neighbour), c=epsilon**2 / 2)
        each = renyi_from_concentrated(any_rate.close(each), D=T(S), Q=T(neighbour), b=epsilon**2 / 2)
        return [scope.close(each), concentrated_from]
