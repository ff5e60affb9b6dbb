"""From a concentrated budget to differential privacy."""

from fractions import Fraction

from ada_verify import bounds
from ada_verify.proofs.language import Claim, Reason, as_term, at, averaged, equal, exp, expect, for_all
from ada_verify.proofs.language import identity, log, note, show, sqrt, suppose, theorem, use, written_out

from ..definitions import close
from ..variables import D, Q, a, delta, epsilon, m, rate, rho, test, u, w, y
from .alignments import allowance, concentrated
from .guarantees import compared, hidden_at_every_rate, identical_runs, renyi_from_concentrated, young
from .pure_is_concentrated import concentrated_from_pure

_HIDDEN = hidden_at_every_rate(D, Q, rho)
_one, _other = expect(y, D, test(y)), expect(y, Q, test(y))


@theorem("A chance excuses itself", given=[rate > 0, w >= 0], shows=concentrated(rate, w, test(y), test(y)))
def excuses_itself() -> list[Reason]:
    ones = show(equal(exp(rate * 0), 1) & equal(exp((rate + 1) * 0), 1))
    at_one = show(rate + 1 <= rate * exp(a) + allowance(w, a), young(u=0, epsilon=a), ones)
    scaled = show((rate + 1) * test(y) <= rate * exp(a) * test(y) + allowance(w, a), at_one)
    return [for_all([a], scaled), concentrated]


# With the largest u allowed, this is the conversion of Canonne, Kamath and Steinke (2020).
@theorem(
    "A concentrated budget gives differential privacy, through any one rate",
    given=[_HIDDEN, rate > 0, u <= log(1 + 1 / rate), allowance(rho, epsilon + u) <= (rate + 1) * delta],
    shows=close(D, Q, epsilon, delta),
)
def close_at_rate() -> list[Reason]:
    with suppose(w >= 0) as scope:
        excused = scope.close(excuses_itself())
    means = compared(concentrated(rate), rho, (test, test), use(at(show(_HIDDEN), rate)), excused)
    level = at(written_out(means, concentrated), epsilon + u)
    positive = show(1 + 1 / rate > 0)
    spare = show(exp(u) <= 1 + 1 / rate, positive, show(exp(u) <= exp(log(1 + 1 / rate))))
    product = show(equal(exp(epsilon + u), exp(epsilon) * exp(u)))
    weight = show(rate * exp(epsilon + u) <= (rate + 1) * exp(epsilon), spare, product)
    whole = show(
        _one <= exp(epsilon) * _other + delta,
        level,
        weight,
        averaged(_other >= 0, [(y, Q)]),
        why="take the rule at the level epsilon + u, and divide by lambda + 1",
    )
    return [for_all([test], whole), close]


@theorem(
    "A small exponent gives differential privacy",
    given=[_HIDDEN, rate > 0, exp(rate * ((rate + 1) * rho - epsilon)) <= (rate + 1) * delta],
    shows=close(D, Q, epsilon, delta),
)
def close_from_exponent() -> list[Reason]:
    same = show(equal(allowance(rho, epsilon + 0), allowance(rho, epsilon)))
    return [close_at_rate(same, show(log(1 + 1 / rate) >= 0, show(1 + 1 / rate >= 1)), u=0)]


@theorem(
    "Concentrated privacy gives differential privacy at every delta",
    given=[_HIDDEN, rho >= 0, delta > 0, delta < 1, bounds.concentrated_epsilon.at() <= epsilon],
    shows=close(D, Q, epsilon, delta),
    example={Q: D, rho: 1, delta: Fraction(1, 2), epsilon: 3},
    aside=lambda: [*identical_runs(1), show(log(1 / as_term(Fraction(1, 2))) < 1)],
)
def close_from_concentrated() -> list[Reason]:
    risk, room = log(1 / delta), epsilon - rho
    note(show(risk > 0, show(1 / delta > 1)))
    enough = show((room >= 0) & (4 * rho * risk <= room**2), show(sqrt(rho * risk) >= 0))
    with suppose(room > 0) as usual:
        best = 2 * risk / room
        exponent = allowance(rho, epsilon, best).args[0]
        value = identity(exponent, risk * (4 * rho * risk) / room**2 - 2 * risk)
        share = show(risk * (4 * rho * risk) / room**2 <= risk, enough)
        small = show(exp(exponent) <= exp(-risk), show(exponent <= -risk, value, share))
        undone = show(equal(exp(-risk), delta), show(equal(exp(-risk) * exp(risk), 1)), show(1 / delta > 0))
        positive = show(best > 0)
        within = show(exp(exponent) <= (best + 1) * delta, small, undone, positive)
        if_room = usual.close(
            close_from_exponent(
                within, positive, rate=best, why="take the rate 2 log(1/delta)/(epsilon - rho)"
            )
        )
    with suppose(equal(room, 0)) as free:
        exponent = allowance(rho, epsilon, 1 / delta).args[0]
        one = show(equal(exp(exponent), 1), show(equal(exponent, 0), show(equal(rho, 0), enough)))
        if_free = free.close(close_from_exponent(one, rate=1 / delta, why="otherwise rho is 0"))
    return [enough, if_room, if_free]


_risk = log(5 * m / (4 * delta))


# At m = 1 this is the noise of Dwork and Roth (2014), Theorem A.1. At other m it is that noise, calibrated
# to epsilon/m and delta/m, in each of m answers.
@theorem(
    "The classical calibration of normal noise is private",
    given=[
        _HIDDEN,
        m >= 1,
        epsilon > 0,
        epsilon <= m,
        delta > 0,
        delta <= m,
        4 * m * rho * _risk <= epsilon**2,
    ],
    shows=close(D, Q, epsilon, delta),
    example={Q: D, rho: 0, m: 1, epsilon: 1, delta: 1},
    aside=lambda: identical_runs(0),
)
def close_from_calibration() -> list[Reason]:
    ratio, least = 5 * m / (4 * delta), Fraction(1, 5)
    large = show(ratio >= Fraction(5, 4))
    note(show(_risk >= least, large, show(log(Fraction(5, 4)) >= least)))
    best, spent = 2 * _risk / epsilon, 4 * m * rho * _risk / epsilon**2
    exponent = allowance(rho, epsilon, best).args[0]
    value = identity(exponent, spent * (_risk / m + epsilon / (2 * m)) - 2 * _risk)
    shares = (
        show(spent <= 1),
        show((_risk / m > 0) & (_risk / m <= _risk)),
        show((epsilon / (2 * m) > 0) & (epsilon / (2 * m) <= Fraction(1, 2))),
    )
    product = show(spent * (_risk / m + epsilon / (2 * m)) <= _risk / m + epsilon / (2 * m), *shares)
    top = Fraction(1, 2) - _risk
    small = show(exp(exponent) <= exp(top), show(exponent <= top, value, product, *shares))
    root = show(
        exp(top) * exp(_risk) <= Fraction(5, 3), show(equal(exp(top) * exp(_risk), exp(Fraction(1, 2))))
    )
    undone = show(equal(exp(_risk), ratio), large)
    plain = show(exp(top) <= 4 * delta / (3 * m), root, undone)
    spare = show(4 * delta / (3 * m) <= (best + 1) * delta, show(best >= 2 * least / m))
    within = show(exp(exponent) <= (best + 1) * delta, small, plain, spare)
    return [
        close_from_exponent(
            within, show(best > 0), rate=best, why="take the rate 2 log(1.25 m/delta)/epsilon"
        )
    ]


CONCENTRATED_PRIVACY = Claim(
    "concentrated-privacy",
    "A concentrated budget gives both usual forms of privacy",
    [renyi_from_concentrated, close_from_concentrated, close_from_calibration, concentrated_from_pure],
    "Bun and Steinke (2016); Canonne, Kamath and Steinke (2020)",
    "An alignment yields no likelihood ratio, so the Renyi divergence is stated through bounded functions. "
    "That form is equivalent to the usual one. The kernel does not prove the equivalence.",
    idea=r"The concentrated rule at the rate $\lambda$ is Young's inequality for the Renyi divergence of "
    r"order $\lambda + 1$. Applied to two powers of one bounded function, it bounds that divergence. Applied "
    "to one test, it gives differential privacy, and the rate is chosen to make delta small.",
    key_lemmas=[close_at_rate],
)
