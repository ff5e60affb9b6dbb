"""What it costs to shift Laplace noise and normal noise."""

from ada_verify import bounds
from ada_verify.proofs.language import REAL, UNIT, Reason, Term, Theorem, as_term, as_test, at, averaged
from ada_verify.proofs.language import density, distributions, dominated, equal, exp, expect, fn, for_all
from ada_verify.proofs.language import forall, functions, gaussian_integral, has_mean, identity, image
from ada_verify.proofs.language import integrated, is_density, laws, mean_at_most, normal, phi, show, split
from ada_verify.proofs.language import suppose, theorem, use, variable, written_out

from ..probability.draws import mean_of_constant
from ..probability.exponential import hoeffding_lemma
from ..variables import b, c, epsilon, r, rate, w
from .alignments import B, allowance, concentrated, flattened, movable, moved, primed, pure
from .definitions import LAPLACE_DENSITY, laplace_noise, normal_noise

d, D, f = variable("d"), variable("D", distributions(REAL)), variable("f", functions(REAL, UNIT))
f2, loss = primed(f), variable("L", functions(REAL, REAL))
LAPLACE, NORMAL = density(LAPLACE_DENSITY), normal(0, 1)
_LAPLACE_LOSS, _NORMAL_LOSS = fn(r, abs(r + d) - abs(r)), fn(r, d * r + d**2 / 2)


def shiftable(rule: Term, law: Term, shift: Term, price: Term) -> Term:
    return movable(rule, law, fn(r, r + shift), price)


def _has_loss(law: Term, log_ratio: Term) -> Term:
    """The density at r is exp(log_ratio(r)) times the density at r + d."""
    return forall(f, has_mean(r, law, f(r + d) * exp(-log_ratio(r)), expect(r, law, f(r))))


@theorem("The Laplace density is a density", shows=is_density(r, LAPLACE_DENSITY(r)))
def laplace_is_density() -> list[Reason]:
    return [integrated(r, LAPLACE_DENSITY(r), as_term(1))]


@theorem("The privacy loss of a shift of Laplace noise", shows=_has_loss(LAPLACE, _LAPLACE_LOSS))
def laplace_loss() -> list[Reason]:
    height, weighted = LAPLACE_DENSITY, f(r + d) * exp(-_LAPLACE_LOSS(r))
    known, positive = laplace_is_density(), show(phi(r) > 0)
    finite = dominated(r, NORMAL, f(r) * height(r) / phi(r), height(r) / phi(r), positive, known)
    slid = use(laws.INTEGRAL_OF_SHIFT, finite, v=fn(r, f(r) * height(r)), a=d, why="slide the integral by d")
    ratio = show(equal(exp(-_LAPLACE_LOSS(r)) * exp(-abs(r)), exp(-abs(r + d))))
    same = split(r, NORMAL, weighted * height(r) / phi(r), f(r + d) * height(r + d) / phi(r), ratio, slid)
    means = [use(laws.MEAN_BY_DENSITY, known, finite, same, p=height, v=fn(r, v)) for v in (f(r), weighted)]
    return [for_all([f], show(has_mean(r, LAPLACE, weighted, expect(r, LAPLACE, f(r))), *means, same, slid))]


@theorem("The privacy loss of a shift of normal noise", shows=_has_loss(NORMAL, _NORMAL_LOSS))
def normal_loss() -> list[Reason]:
    weighted, positive = f(r + d) * exp(-_NORMAL_LOSS(r)), show(phi(r) > 0)
    plain = split(r, NORMAL, f(r) * phi(r) / phi(r), f(r), identity(f(r) * phi(r) / phi(r), f(r), positive))
    slid = use(laws.INTEGRAL_OF_SHIFT, plain, v=fn(r, f(r) * phi(r)), a=d, why="slide the integral by d")
    here, there = exp(-(r**2) / 2), exp(-((r + d) ** 2) / 2)
    ratio = show(equal(exp(-_NORMAL_LOSS(r)) * here, there))
    cancelled = identity(f(r + d) * phi(r + d) / phi(r), f(r + d) * there / here, positive)
    pointwise = show(
        equal(f(r + d) * phi(r + d) / phi(r), weighted),
        cancelled,
        show(equal(f(r + d) * there / here, weighted), ratio),
    )
    same = split(r, NORMAL, weighted, f(r + d) * phi(r + d) / phi(r), pointwise, slid)
    return [for_all([f], show(has_mean(r, NORMAL, weighted, expect(r, NORMAL, f(r))), same, slid, plain))]


_reweighted = f2(r + d) * exp(-loss(r))


@theorem(
    "Under pure privacy, a shift costs its largest loss",
    given=[_has_loss(D, loss), forall(r, loss(r) <= c)],
    shows=shiftable(pure, D, d, c),
)
def pure_shift() -> list[Reason]:
    same = at(show(_has_loss(D, loss)), f2)
    larger = show(exp(w - c) <= exp(w - loss(r)), at(show(forall(r, loss(r) <= c)), r))
    product = show(equal(exp(w - loss(r)), exp(w) * exp(-loss(r))))
    with suppose(forall(r, pure(w - c, f(r), f2(r + d))), each=[f, f2, w]) as scope:
        here = show(f(r) <= exp(w) * _reweighted, at(scope.supposed, r), larger, product, pure)
        mean = averaged(expect(r, D, f(r)) <= exp(w) * expect(r, D, _reweighted), [(r, D)], here, same)
        whole = show(pure(w, expect(r, D, f(r)), expect(r, D, f2(r))), mean, same, pure)
    return [scope.close(whole), movable]


def _small_moment(law: Term, log_ratio: Term, price: Term) -> Term:
    return mean_at_most(r, law, exp(rate * log_ratio(r)), exp(rate * (rate + 1) * price))


@theorem(
    "Under concentrated privacy, a shift costs the moment of its loss",
    given=[_has_loss(D, loss), _small_moment(D, loss, c)],
    shows=shiftable(concentrated(rate), D, d, c),
)
def concentrated_shift() -> list[Reason]:
    same, rest, moment = at(show(_has_loss(D, loss)), f2), allowance(w - c, epsilon), exp(rate * loss(r))
    factors = (
        show(equal(allowance(w - c, epsilon - loss(r)), rest * moment)),
        show(equal(exp(epsilon - loss(r)), exp(epsilon) * exp(-loss(r)))),
    )
    paid = show(equal(allowance(w, epsilon), rest * exp(rate * (rate + 1) * c)))
    affordable = show(rest * expect(r, D, moment) <= allowance(w, epsilon), paid)
    one, other, weight = expect(r, D, f(r)), expect(r, D, f2(r)), rate * exp(epsilon)
    with suppose(forall(r, concentrated(rate, w - c, f(r), f2(r + d))), each=[f, f2, w]) as scope:
        here = at(written_out(at(scope.supposed, r), concentrated), epsilon - loss(r))
        here = show(
            (rate + 1) * f(r) <= weight * _reweighted + rest * moment,
            here,
            *factors,
            why="at each point, lower epsilon by the loss",
        )
        bound = weight * expect(r, D, _reweighted) + rest * expect(r, D, moment)
        mean = averaged((rate + 1) * one <= bound, [(r, D)], here, same)
        each = show((rate + 1) * one <= weight * other + allowance(w, epsilon), mean, same, affordable)
        whole = show(concentrated(rate, w, one, other), for_all([epsilon], each), concentrated)
    return [scope.close(whole), movable]


_scaled = image(D, fn(r, b * r))


@theorem(
    "A shift of scaled noise is a smaller shift of the standard noise",
    given=[b > 0, shiftable(B, D, d / b, c)],
    shows=shiftable(B, _scaled, d, c),
)
def scaled_shift() -> list[Reason]:
    test, test2 = as_test(r, f(b * r)), as_test(r, f2(b * r))
    with suppose(forall(r, B(w - c, f(r), f2(r + d))), each=[f, f2, w]) as scope:
        same = identity(b * (r + d / b), b * r + d)
        each = for_all([r], show(B(w - c, test(r), test2(r + d / b)), at(scope.supposed, b * r), same))
        standard = moved(show(shiftable(B, D, d / b, c)), test, test2, w, each)
        goal = B(w, expect(r, _scaled, f(r)), expect(r, _scaled, f2(r)))
        whole = show(goal, standard, flattened(_scaled, f), flattened(_scaled, f2))
    return [scope.close(whole), movable]


def _within_price(exponent: Term, *by: Reason) -> Theorem:
    allowed = rate * (rate + 1) * c
    return show(exp(exponent) <= exp(allowed), show(exponent <= allowed, *by))


@theorem(
    "The moment of the loss of normal noise",
    given=[rate > 0, d**2 / 2 <= c],
    shows=_small_moment(NORMAL, _NORMAL_LOSS, c),
)
def normal_moment() -> list[Reason]:
    rule = use(gaussian_integral(as_term(0), as_term(1), power=0, rate=rate * d))
    basic, factor = r**0 * exp(rate * d * r), exp(rate * d**2 / 2)
    pointwise = show(equal(factor * basic, exp(rate * _NORMAL_LOSS(r))))
    mean = split(r, NORMAL, exp(rate * _NORMAL_LOSS(r)), factor * basic, pointwise, rule)
    value = show(equal(factor * rule.conclusion.args[1].args[1], exp(rate * (rate + 1) * (d**2 / 2))))
    return [mean, rule, value, _within_price(rate * (rate + 1) * (d**2 / 2))]


@theorem(
    "The moment of the loss of Laplace noise",
    given=[rate > 0, d**2 / 2 <= c],
    shows=_small_moment(LAPLACE, _LAPLACE_LOSS, c),
)
def laplace_moment() -> list[Reason]:
    width, actual = 2 * abs(d), _LAPLACE_LOSS(r)
    test = as_test(r, (actual + abs(d)) / width)
    middle = expect(r, LAPLACE, test(r))
    mean_loss = width * middle - abs(d)
    rescaled = show(equal(width * test(r) - abs(d), actual), why="the loss lies between -|d| and |d|")

    def exponent(order: Term) -> Term:
        return order * mean_loss + (order * width) ** 2 / 8

    def moment(order: Term) -> Theorem:
        centred, factor = exp(order * width * (test(r) - middle)), exp(order * mean_loss)
        product = show(equal(factor * centred, exp(order * (width * test(r) - abs(d)))))
        pointwise = show(equal(factor * centred, exp(order * actual)), product, rescaled)
        mean = split(r, LAPLACE, exp(order * actual), factor * centred, pointwise)
        light = hoeffding_lemma(D=LAPLACE, phi=test, rate=order * width)
        joined = show(equal(factor * bounds.hoeffding_mgf.at(rate=order * width), exp(exponent(order))))
        bounded = mean_at_most(r, LAPLACE, exp(order * actual), exp(exponent(order)))
        return show(bounded, mean, light, joined, why="Hoeffding's lemma")

    one, back = as_test(r, as_term(1)), as_term(-1)
    mass, backwards = at(laplace_loss(), one), moment(back)
    same = equal(expect(r, LAPLACE, exp(back * actual)), expect(r, LAPLACE, one(r + d) * exp(-actual)))
    facts = (
        backwards,
        averaged(same, [(r, LAPLACE)], mass, backwards),
        mass,
        mean_of_constant(D=LAPLACE, c=one(r)),
    )
    positive = show(exponent(back) >= 0, show(exp(exponent(back)) >= 1, *facts))
    small_mean = show(mean_loss <= d**2 / 2, positive, why="at the order -1 the moment is 1")
    return [moment(rate), _within_price(exponent(rate), small_mean)]


@theorem(
    "Under pure privacy, shifting Laplace noise of scale b by d costs |d|/b",
    given=[b > 0, abs(d) / b <= c],
    shows=shiftable(pure, laplace_noise(b), d, c),
    example={b: 1, d: 1, c: 1},
    aside=lambda: [laplace_is_density()],
)
def pure_laplace() -> list[Reason]:
    loses = at(for_all([d], laplace_loss()), d / b)
    log_ratio = fn(d, _LAPLACE_LOSS)(d / b)
    largest = for_all([r], show(log_ratio(r) <= c, show(abs(d / b) <= c)))
    standard = pure_shift(loses, largest, D=LAPLACE, L=log_ratio, d=d / b)
    return [scaled_shift(standard, B=pure, D=LAPLACE), laplace_noise]


_SQUARED_PRICE = [rate > 0, b > 0, d**2 / (2 * b**2) <= c]
_EXAMPLE = {rate: 1, b: 1, d: 1, c: 1}


def _squared_price(law: Term, log_ratio: Term, loses: Theorem, moment: Theorem) -> Theorem:
    standard = concentrated_shift(
        at(for_all([d], loses), d / b), moment, D=law, L=fn(d, log_ratio)(d / b), d=d / b
    )
    return scaled_shift(standard, B=concentrated(rate), D=law)


@theorem(
    "Under concentrated privacy, shifting normal noise of scale b by d costs d^2/(2 b^2)",
    given=_SQUARED_PRICE,
    shows=shiftable(concentrated(rate), normal_noise(b), d, c),
    example=_EXAMPLE,
)
def concentrated_normal() -> list[Reason]:
    moment = normal_moment(identity((d / b) ** 2 / 2, d**2 / (2 * b**2)), d=d / b)
    return [_squared_price(NORMAL, _NORMAL_LOSS, normal_loss(), moment), normal_noise]


@theorem(
    "Under concentrated privacy, shifting Laplace noise of scale b by d costs d^2/(2 b^2)",
    given=_SQUARED_PRICE,
    shows=shiftable(concentrated(rate), laplace_noise(b), d, c),
    example=_EXAMPLE,
    aside=lambda: [laplace_is_density()],
)
def concentrated_laplace() -> list[Reason]:
    moment = laplace_moment(identity((d / b) ** 2 / 2, d**2 / (2 * b**2)), d=d / b)
    return [_squared_price(LAPLACE, _LAPLACE_LOSS, laplace_loss(), moment), laplace_noise]
